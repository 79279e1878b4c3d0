"""A query run over a corpus or a bag: the sentences that match, counts, and suggestions."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.constraints.names import alternatives
from lfgdop.dop.bag import Bag, store
from lfgdop.errors import UsageError
from lfgdop.files import StrPath, numbered_lines
from lfgdop.formats.jsonl import Record, from_record, to_record
from lfgdop.lfg import MEMBERS, PRED, Representation
from lfgdop.query.constraints import for_constraint
from lfgdop.query.matching import Description, read_query
from lfgdop.query.records import CAT, FN, WORD, Matches, StoredRecord, nodes
from lfgdop.query.words import Words
from lfgdop.running.runtime import no_collection
from lfgdop.views.captions import counted
from lfgdop.views.marks import MARKED, Mark

Corpus = Bag | formats.Paths | Iterable[Representation | Result]
_COULD_MATCH = """could_match(text || ' ' ||
    iif(instr(record, '"multiwords"'), ifnull(json_extract(record, '$.text'), ''), ''))"""
"""Only a multiword token is spelled otherwise in the text than in the words."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A sentence, with each place in it where the query matches."""

    id: str
    words: Sequence[str]
    matches: Matches
    _record: Record | str = field(repr=False)

    @property
    def representation(self) -> Representation:
        record = self._record
        return from_record(json.loads(record) if isinstance(record, str) else record)

    @property
    def marks(self) -> list[Mark]:
        return list(self.matches.words_at)

    @property
    def marked_words(self) -> set[int]:
        return set[int]().union(*self.matches.words_at.values())

    def result(self) -> Result:
        """The corpus entry, with the marks that every view draws and the variables' values."""
        matches = [{"unit": m.unit, "words": list(m.words), **m.values} for m in self.matches]
        details = {"matches": matches, MARKED: self.marks}
        return replace(Result.of(self.representation), details=details)


@dataclass(frozen=True, slots=True)
class Found(Sequence[Hit]):
    """The sentences that match, of ``searched``. ``hints`` name what no sentence has."""

    hits: Sequence[Hit]
    searched: int
    variables: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: Any) -> Any:
        return self.hits[index]

    def __str__(self) -> str:
        matches = counted(sum(len(hit.matches) for hit in self.hits), "match", "matches")
        return f"{matches} in {len(self):,} of {counted(self.searched, 'sentence')}"

    def __repr__(self) -> str:
        return "\n".join([str(self), *self.hints])

    def table(self, *variables: str) -> Counter[tuple[str, ...]]:
        """How many matches give the variables each combination of values."""
        names = ["%" + name.removeprefix("%") for name in variables]
        if unknown := [name for name in names if name not in self.variables]:
            raise UsageError(f"the query has no variable {unknown[0]}")
        values = [values for hit in self.hits for _, values, _ in hit.matches.found]
        return Counter([tuple(map(each.get, names, repeat(""))) for each in values])


def search(corpus: Corpus, query: str, trees: formats.Paths | None = None) -> Found:
    """The sentences that have some words, or in which some unit satisfies an f-description."""
    wanted = read_query(query)
    with no_collection():
        if isinstance(corpus, str | PathLike) and formats.format_of(corpus) == "json":
            # What is not a plain corpus record fails here, and the reader then says why.
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                return _search(_InJsonLines(corpus), wanted)
        return _search(_source(corpus, trees), wanted)


def _search(source: _Source, wanted: Words | Description) -> Found:
    hits = [
        Hit(str(record["id"]), record["words"], matches, kept)
        for record, kept in source.records(wanted)
        if (matches := wanted.matches(record))
    ]
    if isinstance(wanted, Description):
        hints = _hints(wanted.names, source)
    else:
        hints = () if hits else _as_description(wanted.text, source)
    return Found(hits, source.size, wanted.variables, hints)


def _as_description(text: str, source: _Source) -> tuple[str, ...]:
    """The query that someone may have meant who typed a constraint, a category or an attribute."""
    if meant := for_constraint(text):
        return (f"That is a constraint on one sentence. As a search, write {meant}",)
    if not re.fullmatch(r"[A-Z][\w\[\],-]*", text):
        return ()
    kinds = [(CAT, "a category", f"@(CAT ^ {text})"), (None, "an attribute", f"(^ {text})")]
    return tuple(
        f"That was taken as a word. For {what}, write {query}"
        for kind, what, query in kinds
        if not _hints([(kind, text)], source)
    )


def suggestions(
    corpus: Corpus, category: str | None = None, *functions: str | None
) -> tuple[str, ...]:
    """What to try in place of a category or a function that the corpus does not have."""
    given = [(CAT, category), *((None, function) for function in functions)]
    names = [(kind, name) for kind, name in given if name]
    with no_collection():
        return _hints(names, _source(corpus, None)) if names else ()


class _InMemory:
    def __init__(self, corpus: Iterable[Representation]) -> None:
        self._records = list(map(to_record, corpus))
        self.size = len(self._records)

    def records(self, query: Words | Description) -> Iterator[tuple[Record, Record | str]]:
        return ((record, record) for record in self._records)


class _InJsonLines:
    def __init__(self, path: StrPath) -> None:
        self._lines = [line for _, line in numbered_lines(path) if line.strip()]
        self.size = len(self._lines)

    def records(self, query: Words | Description) -> Iterator[tuple[Record, Record | str]]:
        for line in self._lines:
            if "fstructure" not in (record := json.loads(line)):
                raise ValueError("not a corpus record")
            if all(
                p.could_match(" ".join(record["words"]) + record.get("text", ""))
                for p in query.phrases
            ):
                yield record, line


class _InBag:
    """SQLite passes over the sentences that lack an attribute."""

    def __init__(self, bag: Bag) -> None:
        self._path, self.size = Path(bag.path), bag.stats()["sentences"]

    def records(self, query: Words | Description) -> Iterator[tuple[Record, Record | str]]:
        needed = [f'"{name}"' for name in set(query.needed) if json.dumps(name)[1:-1] == name]
        tests = ["instr(record, ?)"] * len(needed)
        if query.phrases:
            tests.append(_COULD_MATCH)
        with store.reading(self._path) as database:
            database.create_function(
                "could_match", 1, lambda text: all(p.could_match(text) for p in query.phrases)
            )
            where = " AND ".join(tests) or "TRUE"
            rows = database.execute(
                f"SELECT id, record FROM sentences WHERE {where} ORDER BY number", needed
            )
            yield from ((StoredRecord(id, text, self._path), text) for id, text in rows)


_Source = _InMemory | _InJsonLines | _InBag


def is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _source(corpus: Corpus, trees: formats.Paths | None) -> _Source:
    if isinstance(corpus, Bag):
        return _InBag(corpus)
    given: list[Any] = [corpus] if isinstance(corpus, str | PathLike) else list(corpus)
    if not given or not all(isinstance(each, str | PathLike) for each in given):
        entries = (each if isinstance(each, Result) else Result.of(each) for each in given)
        return _InMemory(formats.corpus_of(entries))
    if len(given) == 1 and is_sqlite(Path(given[0])):
        return _InBag(Bag(given[0]))
    return _InMemory(formats.read_corpus(given, trees))


def _hints(names: Iterable[tuple[str | None, str]], source: _Source) -> tuple[str, ...]:
    """For each attribute (under None) or value that no sentence has, those that some have."""
    names = list(dict.fromkeys(names))
    kinds = {kind for kind, _ in names}
    known: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    everything = Description("^=^")
    known[None].update([WORD, CAT, FN, MEMBERS])
    for record, _ in source.records(everything):
        known[WORD].update(map(str.casefold, record["words"] if WORD in kinds else ()))
        known[CAT].update(span.cat for span, _, _ in (nodes(record) if CAT in kinds else ()))
        units = record["fstructure"]
        known[None].update([name for unit in units for name in unit])
        for kind in kinds - {None, WORD, CAT}:
            values = [unit[kind] for unit in units if kind in unit]
            values = [each for v in values for each in (v if type(v) is list else [v])]
            known[kind].update(
                v["lemma"] if type(v) is dict else v for v in values if type(v) is not int
            )
        names = [
            (kind, name)
            for kind, name in names
            if (name.casefold() if kind == WORD else name) not in known[kind]
        ]
        if not names:
            break
    what = {None: "attribute", CAT: "category", WORD: "word", PRED: "PRED"}
    return tuple(
        f"The corpus has no {what.get(kind, kind)} {name}. {alternatives(name, known[kind])}"
        for kind, name in names
        if kind is None or kind in known[None]
    )

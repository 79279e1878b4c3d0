"""Reading a corpus as sentences with their DAGs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lfgdop import formats
from lfgdop.analysis import Analysis, Result, Sentence
from lfgdop.dag.graph import Dag
from lfgdop.dag.notations import FSTRUCTURE, GRAPH, LATER_DRS, SBN, Notation, notation_of
from lfgdop.dag.settings import COLUMNS
from lfgdop.errors import InputError
from lfgdop.files import StrPath
from lfgdop.formats.meanings import split_words
from lfgdop.formats.sentences import read_sentences
from lfgdop.lfg import governable_functions
from lfgdop.limits import MAX_WORDS
from lfgdop.meaning import Drs
from lfgdop.meaning.wellformed import LATER_ARGUMENTS, release_of
from lfgdop.running.progress import notice
from lfgdop.text import normalize


class Entry(NamedTuple):
    sentence: Sentence
    analysis: Analysis


@dataclass(frozen=True, slots=True)
class Example:
    sentence: Sentence
    dag: Dag


def tokens_file(path: StrPath) -> Path:
    """Where the tokens of ``NAME.txt`` are looked for, with their tags."""
    return Path(path).with_suffix(".tokens.conllu")


def read_entries(
    paths: Sequence[StrPath], trees: Sequence[StrPath] = (), tagged: bool = False
) -> list[Entry]:
    """The sentences of a corpus with their analyses. Those that have none are named.

    A meaning's sentence is its raw text or, if ``tagged``, what its tokens file holds.
    """
    files = formats.files_in(paths)
    if not tagged or trees:
        return entries_of(formats.read(paths, trees or None))
    entries = []
    for path in files:
        results = list(formats.read([path]))
        source = path if formats.format_of(path) == "conllu" else tokens_file(path)
        sentences = list(read_sentences(source)) if source.is_file() else None
        if sentences is not None and len(sentences) != len(results):
            cause = f"{len(sentences)} sentences, but {path.name} has {len(results)}"
            raise InputError(cause, source)
        entries += entries_of(results, sentences)
    return entries


def entries_of(
    results: Iterable[Result], sentences: Sequence[Sentence] | None = None
) -> list[Entry]:
    entries = []
    for number, result in enumerate(map(formats.settle, results)):
        sentence = sentences[number] if sentences else Sentence(result.id, _words(result))
        if not result.analyses:
            notice(f"left out {result.id}: {result.error}")
        elif not 0 < len(sentence.words) <= MAX_WORDS:
            notice(f"left out {result.id}: a sentence must have 1 to {MAX_WORDS} words")
        else:
            entries.append(Entry(sentence, result.analyses[0]))
    return entries


def _words(result: Result) -> tuple[str, ...]:
    is_meaning = any(analysis.meaning for analysis in result.analyses)
    text = result.details.get("text")
    return split_words(text) if text and is_meaning else result.words


def common_notation(entries: Sequence[Entry]) -> Notation:
    names = {notation_of(entry.analysis) for entry in entries}
    if names == {SBN, GRAPH}:
        names = {GRAPH}
    if len(names) > 1:
        raise InputError(f"a model learns one notation, not {' and '.join(sorted(names))}")
    drss = [entry.analysis.meaning for entry in entries if isinstance(entry.analysis.meaning, Drs)]
    if release_of(drss) is LATER_ARGUMENTS:
        return Notation(LATER_DRS)
    if names != {FSTRUCTURE}:
        return Notation(names.pop())
    representations = (entry.analysis.representation for entry in entries)
    return Notation(FSTRUCTURE, governable_functions(filter(None, representations)))


def examples_of(entries: Iterable[Entry], notation: Notation) -> Iterator[Example]:
    changed = []
    for sentence, analysis in entries:
        try:
            yield Example(normalized(sentence), notation.to_dag(analysis, sentence.words))
        except InputError as fault:
            notice(f"left out {sentence.id}: {fault.cause}")
        else:
            if not notation.holds_exactly(analysis):
                changed.append(sentence.id)
    if changed:
        notice(f"a clause is moved or dropped to make a graph of: {', '.join(changed)}")


def normalized(sentence: Sentence) -> Sentence:
    return replace(sentence, words=tuple(map(normalize, sentence.words)))


def has_input(sentence: Sentence, name: str) -> bool:
    """Whether any token has a value in the CoNLL-U column that this input is read from."""
    return any(value != "_" for value in sentence.columns.get(COLUMNS[name], ()))

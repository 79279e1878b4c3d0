"""What a query is held against, and what it finds there.

A sentence is searched as its JSON record, since building a `Representation` of each would take
several times as long as the search. So a set is a list, and a semantic form a dict.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from lfgdop.errors import InputError
from lfgdop.formats.jsonl import Record, surface_of
from lfgdop.lfg import Surface
from lfgdop.lfg.representation import make
from lfgdop.text import normalize
from lfgdop.views.marks import Mark, Span

WORD, CAT, FN = "WORD", "CAT", "FN"
"""Attributes that need not be there: a unit's words and categories, and a form's lemma."""
_OPENINGS = {"words": '"words":[', "cstructure": '"cstructure":{', "fstructure": '"fstructure":['}
_decode = json.JSONDecoder().raw_decode


class Match(NamedTuple):
    """``unit`` is ``^``, ``values`` spell out the variables, and ``words`` count from 0."""

    unit: int | None
    values: Mapping[str, str]
    words: tuple[int, ...]
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Matches(Sequence[Match]):
    """One sentence's matches, in word order. Counts, tables and lists need none to be built.

    ``found`` has each one's unit, values and marks. ``words_at`` has the words of every mark.
    """

    found: Sequence[tuple[int | None, Mapping[str, str], tuple[Mark, ...]]]
    words_at: Mapping[Mark, Sequence[int]]

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, index: Any) -> Any:
        return self._built[index]

    def __repr__(self) -> str:
        return repr(self._built)

    @cached_property
    def _built(self) -> list[Match]:
        built = []
        for unit, values, marks in self.found:
            words = {word for mark in marks for word in self.words_at[mark]}
            built.append(Match(unit, values, tuple(sorted(words)), tuple(dict.fromkeys(marks))))
        return sorted(built, key=attrgetter("words"))


class StoredRecord(dict[str, Any]):
    """A record as a bag spells it. Most queries need few fields, so each is decoded on demand."""

    def __init__(self, id: str, text: str, bag: Path) -> None:
        self["id"], self.text, self.bag = id, text, bag

    def __missing__(self, field: str) -> Any:
        # Inside a string the quotes would be escaped, and the bracket rules out a key of MISC.
        opening = _OPENINGS[field]
        if (start := self.text.find(opening)) >= 0:
            self[field] = self._decoded(start + len(opening) - 1)
        elif field in (whole := self.whole()):
            self[field] = whole[field]
        else:
            raise self._damaged()
        return self[field]

    def whole(self) -> Record:
        return self._decoded(max(self.text.find("{"), 0))

    def _decoded(self, start: int) -> Any:
        try:
            return _decode(self.text, start)[0]
        except ValueError:
            raise self._damaged() from None

    def _damaged(self) -> InputError:
        return InputError(f"a damaged bag: sentence {self['id']} cannot be read", self.bag)


def nodes(record: Record) -> list[tuple[Span, int, str | None]]:
    """Each node of a record's tree with its unit and its word, daughters first."""
    found: list[tuple[Span, int, str | None]] = []

    def visit(node: Record, start: int) -> int:
        end = start + ("children" not in node)
        for child in node.get("children", ()):
            end = visit(child, end)
        found.append((make(Span, (node["cat"], start, end)), node["f"], node.get("word")))
        return end

    if tree := _tree(record):
        visit(tree, 0)
    return found


def leaf_spans(record: Record) -> list[Span]:
    """The node over each word. With no tree, it has no category."""
    if not (tree := _tree(record)):
        return [Span("", at, at + 1) for at in range(len(record["words"]))]
    leaves, stack = [], [tree]
    while stack:
        node = stack.pop()
        if "children" in node:
            stack += node["children"]
        else:
            leaves.append(node)
    placed = enumerate(reversed(leaves))
    return [make(Span, (leaf["cat"], at, at + 1)) for at, leaf in placed if "word" in leaf]


def _tree(record: Record) -> Record | None:
    return record["cstructure"] if type(record) is StoredRecord else record.get("cstructure")


def multiword_surface(record: Record) -> Surface | None:
    """The sentence as it was written, if some token there is several words."""
    if type(record) is StoredRecord:
        record = record.whole() if '"multiwords"' in record.text else {}
    return surface_of(record, tuple(record["words"])) if "multiwords" in record else None


def listed(value: Any) -> list[Any]:
    return value if type(value) is list else [value]


@lru_cache(maxsize=1 << 16)
def folded(text: str) -> str:
    return normalize(text).casefold()

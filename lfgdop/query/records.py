"""What a query is held against, and what it finds there.

A sentence is searched as its JSON record, since building a `Representation` of each would take
several times as long as the search. So a set is a list, and a semantic form a dict.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lfgdop.errors import InputError
from lfgdop.formats.jsonl import Record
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


class StoredRecord(dict[str, Any]):
    """A record as a bag spells it. Most queries need few fields, so each is decoded on demand."""

    def __init__(self, id: str, text: str, bag: Path) -> None:
        self["id"], self.text, self.bag = id, text, bag

    def __missing__(self, field: str) -> Any:
        # Inside a string the quotes would be escaped, and the bracket rules out a key of MISC.
        opening = _OPENINGS[field]
        try:
            if (start := self.text.find(opening)) < 0:
                self[field] = json.loads(self.text)[field]
            else:
                self[field] = _decode(self.text, start + len(opening) - 1)[0]
        except (ValueError, LookupError, TypeError):
            cause = f"a damaged bag: sentence {self['id']} cannot be read"
            raise InputError(cause, self.bag) from None
        return self[field]


def nodes(record: Record) -> list[tuple[Span, int, str | None]]:
    """Each node of a record's tree with its unit and its word, daughters first."""
    found: list[tuple[Span, int, str | None]] = []

    def visit(node: Record, start: int) -> int:
        end = start + ("children" not in node)
        for child in node.get("children", ()):
            end = visit(child, end)
        found.append((Span(node["cat"], start, end), node["f"], node.get("word")))
        return end

    if tree := record["cstructure"] if type(record) is StoredRecord else record.get("cstructure"):
        visit(tree, 0)
    return found


def listed(value: Any) -> list[Any]:
    return value if type(value) is list else [value]


def folded(text: str) -> str:
    return normalize(text).casefold()

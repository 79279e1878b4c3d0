"""What a picture highlights, folds away and leaves out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from lfgdop.analysis import Analysis, Result
from lfgdop.lfg import Node

MARKED, FOLDED, NUMBER, LISTED = "marked", "folded", "number", "listed"
"""The ``details`` that every view obeys: marks, folded units, and "Analysis 3 of 9"."""
BLAMED = "blamed"
"""The detail of a result that has the places of the words to blame in its first analysis."""
WITH_CHECK = "check"
"""The detail that asks for the features under CHECK."""


class Span(NamedTuple):
    """A node, known by its category and the leaves from ``start`` up to ``end``."""

    cat: str
    start: int
    end: int


Mark = int | tuple[int, str] | tuple[int, str, int | str] | Span
"""A unit, a unit's attribute, one member of the set at that attribute, or a node."""


class Look(NamedTuple):
    """A ``folded`` unit shows only its PRED, and its phrases only their words.

    A CHECK bundle is shown only if ``check`` asks for it, or something in it is marked.
    """

    preds_only: bool = False
    marked: frozenset[Mark] = frozenset()
    folded: frozenset[int] = frozenset()
    check: bool = False

    @classmethod
    def of(
        cls, preds_only: bool = False, marked: Iterable[Any] = (), folded: Iterable[int] = ()
    ) -> Look:
        """Marks may be lists, as JSON has them. A member's mark also marks its attribute."""
        marks = {tuple(mark) if isinstance(mark, list) else mark for mark in marked}
        attributes = {m[:2] for m in marks if isinstance(m, tuple) and type(m[0]) is int}
        return cls(preds_only, frozenset(marks | attributes), frozenset(folded))

    @classmethod
    def at(cls, result: Result, analysis: Analysis, preds_only: bool = False) -> Look:
        """What the details of an analysis, or else of its result, ask for."""
        details = {**result.details, **analysis.details}
        marked, folded = (_well_formed(details.get(name)) for name in (MARKED, FOLDED))
        if MARKED not in details and any(analysis is first for first in result.analyses[:1]):
            marked = _words_at(analysis, _well_formed(details.get(BLAMED)))
        look = cls.of(preds_only, marked, (unit for unit in folded if type(unit) is int))
        return look._replace(check=details.get(WITH_CHECK) is True)


def _words_at(analysis: Analysis, places: list[Any]) -> list[Span]:
    tree = analysis.representation.cstructure if analysis.representation and places else None
    leaves = [span for node, span in spans(tree) if not node.children] if tree else []
    return [span for span in leaves if span.start in places]


def _well_formed(marks: object) -> list[Any]:
    """A record from elsewhere may use the same field for something else."""
    return [
        mark
        for mark in (marks if isinstance(marks, list | tuple | set) else ())
        if type(mark) is int
        or (isinstance(mark, list | tuple) and mark and all(type(p) in (int, str) for p in mark))
    ]


def spans(tree: Node) -> Iterator[tuple[Node, Span]]:
    """Every node with its span, daughters before their mother."""
    position = 0
    stack: list[tuple[Node, int | None]] = [(tree, None)]
    while stack:
        node, start = stack.pop()
        if start is None:
            stack += [(node, position), *((child, None) for child in node.children[::-1])]
        else:
            position += not node.children
            yield node, Span(node.cat, start, position)

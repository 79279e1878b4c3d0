"""Constraints inside the search. They bar arcs, spans, categories and entries before any pruning,
so that the beams fill with analyses that can meet them. The finished analyses are tested too.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from lfgdop.constraints import Bracket, Constraint, Constraints, Feature, Function
from lfgdop.dop.annotated.descriptions import SELF, Description
from lfgdop.dop.annotated.subtrees import NONE, Array, Kind, decoded
from lfgdop.dop.chart.arcs import Arcs
from lfgdop.dop.chart.model import Model

BARRED = -np.inf


@dataclass(frozen=True)
class Steering:
    constraints: Constraints = field(default_factory=Constraints)
    attachments: Mapping[int, int] = field(default_factory=dict)
    """The head that some words must have. A required function may also be met by control, a gap
    or a conjunct, so which arcs it takes is for the caller to say."""
    word_categories: Mapping[int, int] = field(default_factory=dict)
    """The category that some words must have."""

    def _all(self, kind: type) -> list[tuple[Constraint, bool]]:
        """Each constraint of a kind, and whether it is required."""
        sides = (self.constraints.required, True), (self.constraints.forbidden, False)
        return [(each, wanted) for side, wanted in sides for each in side if type(each) is kind]

    @property
    def _brackets(self) -> list[Bracket]:
        return [each for each in self.constraints.required if type(each) is Bracket]

    def heads(self, scores: Array) -> Array:
        """[dependent, head]"""
        for dependent, head in self.attachments.items():
            scores[dependent, np.arange(len(scores)) != head] = BARRED
        return scores

    def reach(self, n: int) -> Array:
        """[head, end]: no phrase from outside a bracket ends in the middle of it."""
        reach = np.zeros((n, n))
        for _, start, end in self._brackets:
            reach[:start, start : end - 1] = reach[end:, start + 1 : end] = BARRED
        return reach

    def spans(self, n: int) -> Array:
        """[start, end]: nothing crosses a bracket."""
        spans = np.ones((n + 1, n + 1), bool)
        for _, start, end in self._brackets:
            spans[:start, start + 1 : end] = spans[start + 1 : end, end + 1 :] = False
        return spans

    def annotations(self, model: Model, arcs: Arcs, scores: Array) -> Array:
        """[arcs, labels]. The last label stands for many annotations, so it stays."""
        for each, wanted in self._all(Function):
            assert type(each) is Function
            own = (arcs.dependents == each.dependent) & (arcs.heads == each.head)
            if not wanted or self.attachments.get(each.dependent) == each.head:
                gives = _giving(tuple(model.scorer.labels["annotation"][:-1]), each.path[-1])
                scores[:, :-1][np.ix_(own, gives != wanted)] = BARRED
        return scores

    def categories(self, model: Model, counts: Array) -> Array:
        """[words, categories]: whether each word may have each."""
        allowed = counts > 0
        for word, category in self.word_categories.items():
            allowed[word] &= np.arange(len(model.categories)) == category
        for each, wanted in self._all(Bracket):
            assert type(each) is Bracket
            if each.end == each.start + 1 and each.category in model.categories:
                allowed[each.start] &= (np.array(model.categories) == each.category) == wanted
        return allowed

    def parts(self, model: Model, scores: Array) -> Array:
        """[words, kinds, parts]: no inflection says what a feature constraint rules out."""
        for each, wanted in self._all(Feature):
            assert type(each) is Feature
            place = SELF, each.path[:-1], each.path[-1]
            values = [model.description(part).atoms().get(place) for part in model.parts]
            stated = np.array([value is not None for value in values])
            same = np.array([value == each.value for value in values])
            scores[each.word, 1, stated & (same != wanted)] = BARRED
            # Another word may give the feature, but those that do so themselves come first.
            scores[each.word, 1, ~stated] -= 3.0 * wanted
        return scores

    def edges(self, model: Model, chart: Array, scores: Array) -> Array:
        """[edges]: a required bracket is a whole node, and a forbidden one is none."""
        for each, wanted in self._all(Bracket):
            assert type(each) is Bracket
            symbols, names = model.grammar.symbols[chart["symbol"]], model.grammar.categories
            here = (chart["start"] == each.start) & (chart["end"] == each.end)
            named = np.array([each.category in (None, name) for name in names])
            nodes = here & (symbols["kind"] == Kind.NODE) & named[symbols["category"]]
            if not wanted:
                scores[nodes] = BARRED
                continue
            # Only an item that is such a node, or over one, may be part of a longer span.
            lacks = np.zeros(chart["item"].max() + 2, bool)
            lacks[chart["item"][here]] = True
            for edge, is_node in zip(chart[here], nodes[here], strict=True):
                is_unary = edge["sister"] == NONE != edge["head"]
                lacks[edge["item"]] &= not (is_node or (is_unary and not lacks[edge["head"]]))
            scores[(lacks[chart["head"]] | lacks[chart["sister"]]) & ~here] = BARRED
            scores[lacks[chart["head"]] & (symbols["kind"] == Kind.TOP)] = BARRED
        return scores


@lru_cache(maxsize=64)
def _giving(labels: tuple[str, ...], function: str) -> Array:
    return np.array([_gives(decoded(label), function) for label in labels], bool)


def _gives(annotation: Description, function: str) -> bool:
    return any(
        name.endswith(function)
        for name in annotation.role().split("&")
        if name[-len(function) - 1 :] in (function, f"*{function}")
    )

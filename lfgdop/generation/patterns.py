"""The function words that go with a head.

A *pattern* is the categories of a phrase's auxiliaries, such as HAVE[fin] BE[perf] before a
V[pass]. A word that the input names, as ``PFORM on`` does, is in no pattern, and neither is a
question mark. A cell's *kind* leaves out its agreement and its clause type, so *is* and *are* are
of one kind.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache
from math import log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.generation.examples import Examples, is_mark
from lfgdop.generation.features import union
from lfgdop.generation.lexicon import FREQUENT, Cell, Lexicon

PRIOR = 0.3
"""Added to what is seen and to what is expected, in comparing the two."""
UNUSUAL = 0.005
"""A pattern that is this rare beside the commonest does not show that a head takes auxiliaries."""


class Pattern(NamedTuple):
    """``weight`` is its log count."""

    weight: float
    slots: tuple[str, ...]


class Shape(NamedTuple):
    """The names of what a governor selects, and of that with the head's kind.

    A governor selects the kind of the first auxiliary, or else the head's category.
    """

    outer: Any
    whole: Any


class Patterns:
    def __init__(self, examples: Examples, lexicon: Lexicon) -> None:
        self.features, self.names = lexicon.features, examples.names
        self.counts, self._totals = lexicon.paradigms[""], lexicon.totals
        self._variable = self.features.agreement | self.features.force | lexicon.shared
        top, cats, phrases = examples.top, examples.setting.cat, examples.phrases
        heads, words = (examples.words[examples.has_form[examples.words] == b] for b in (1, 0))
        listed = words[~(examples.is_mark | examples.is_named)[words] & (cats[top[words]] > 0)]
        listed = listed[np.argsort(top[listed], kind="stable")]
        cells = np.zeros_like(cats)
        cells[examples.words] = examples.numbered(
            lexicon.cell_of.get, examples.leaf[examples.words]
        )
        known = examples.known()
        kinds = examples.numbered(lambda n: self._kind(known[n]) if n else "", cells)

        slots = examples.sequences(top[listed], examples.cat[listed])
        self.of: dict[str, list[Pattern]] = defaultdict(list)
        """By the head's category, the commonest first."""
        for (cat, pattern), count in examples.counted(cats[phrases], slots[phrases]).most_common():
            self.of[cat].append(Pattern(log(count), pattern))

        first, outer, inner = listed[np.diff(top[listed], prepend=-1) > 0], cats.copy(), cats.copy()
        for column, chosen in (outer, first), (inner, heads):
            column[top[chosen]] = examples.numbered(lambda n: self._shown(known[n]), cells[chosen])
        self.shapes = Shape(outer, examples.numbered(lambda *pair: pair, inner, outer))
        """Columns over the nodes."""

        self._beside = examples.counted(cats[top[words]], cells[words])
        self._in_pattern = examples.counted(cats[top[words]], slots[top[words]], kinds[words])
        beside = examples.sequences(top[listed], kinds[listed])[top[heads]]
        self._heads = examples.counted(kinds[heads], examples.force[heads])
        self._together = examples.counted(kinds[heads], examples.force[heads], beside)
        self._usual = examples.counted(examples.cat[heads], beside)

        marks = {lexicon.cell_of[leaf] for leaf in np.unique(examples.leaf[examples.is_mark])}
        self.marks = {c for c in marks if c.gives and all(map(is_mark, lexicon.words[c][""]))}
        """Those that say something."""
        self.marked = union(cell.gives for cell in self.marks)
        self.loose = self.marks | {c for c in self.counts if c.gives & self.features.named}
        self.sayable = union(cell.gives for cell in self.counts)
        self.shape, self.affinity = cache(self._shape), cache(self._affinity)
        self.sayable_beside = cache(self._sayable_beside)
        self.fillers, self.sayers = cache(self._fillers), cache(self._sayers)

    def _kind(self, cell: Cell) -> Cell:
        return Cell(cell.cat, cell.gives & ~self._variable)

    def _shown(self, cell: Cell) -> Cell:
        return Cell(cell.cat, cell.gives & ~self._variable & ~self.features.hidden)

    def _shape(self, cat: str, head: Cell | None, cells: tuple[Cell, ...]) -> Shape:
        outer = self.names.get(self._shown(cells[0]) if cells else cat, 0)
        inner = self.names.get(self._shown(head) if head else cat, 0)
        return Shape(outer, self.names.get((inner, outer), 0))

    def _affinity(self, head: Cell | None, rest: int, cells: tuple[Cell, ...]) -> float:
        """The log factor for some words beside this very entry: an imperative has no *to*."""
        if not head:
            return 0.0
        forces = [each.value for _, each in self.features.of_mask(rest & self.features.force)]
        entry, beside = (self._kind(head), *(forces or [""])), tuple(map(self._kind, cells))
        expected = self._heads[entry] * self._usual[head.cat, beside] / self._totals[head.cat]
        return log((self._together[*entry, beside] + PRIOR) / (expected + PRIOR))

    def _fillers(self, cat: str, slots: tuple[str, ...], slot: str) -> list[tuple[Cell, float]]:
        """The cells for a slot, with log P(kind | pattern) · P(cell | kind)."""
        cells = {c: self._kind(c) for c in self.counts if c.cat == slot and c not in self.loose}
        kinds = Counter[Cell]()
        for cell, kind in cells.items():
            kinds[kind] += self.counts[cell]
        here = {k: self._in_pattern[cat, slots, k] + n / kinds.total() for k, n in kinds.items()}
        total = sum(here.values())
        return [(c, log(here[k] / total * self.counts[c] / kinds[k])) for c, k in cells.items()]

    def _sayable_beside(self, cat: str) -> int:
        slots = {slot for pattern in self.of[cat] for slot in pattern.slots}
        return union(cell.gives for cell in self.counts if cell.cat in slots)

    def rate(self, cat: str, cell: Cell) -> float:
        """The log share of a category's phrases that have a word, in any pattern or in none."""
        return log((self._beside[cat, cell] + PRIOR) / (self._totals.get(cat, 0) + FREQUENT))

    def _sayers(self, cat: str, bit: int) -> list[tuple[Cell, float]]:
        """The cells that say an atom, each with its log share beside such a head."""
        least = self.of[cat][0].weight + log(UNUSUAL) if self.of[cat] else 0
        slots = {slot for each in self.of[cat] if each.weight > least for slot in each.slots}
        cells = [c for c in self.counts if c.gives & bit and (c in self.loose or c.cat in slots)]
        total = sum(self.counts[cell] for cell in cells)
        weights = {cell: self._beside[cat, cell] + self.counts[cell] / total for cell in cells}
        return [(cell, log(weight / sum(weights.values()))) for cell, weight in weights.items()]

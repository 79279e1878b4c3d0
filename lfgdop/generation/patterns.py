"""The function words that go with a head.

A *pattern* is the categories of a phrase's auxiliaries, such as HAVE[fin] BE[perf] before a
V[pass]. A phrase's *shape* is its first such word, or else its head's category: that is
what a governor selects. A word that the input names, as ``PFORM on`` does, is in no pattern, and neither is a question mark.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache
from math import log
from typing import NamedTuple

import numpy as np

from lfgdop.generation.examples import Examples, is_mark
from lfgdop.generation.features import union
from lfgdop.generation.lexicon import Cell, Lexicon

UNUSUAL = 0.005
"""A pattern that is this rare beside the commonest does not show that a head takes auxiliaries."""


class Pattern(NamedTuple):
    """``weight`` is its log count."""

    weight: float
    slots: tuple[str, ...]


class Patterns:
    def __init__(self, examples: Examples, lexicon: Lexicon) -> None:
        self.features, self.counts = lexicon.features, lexicon.paradigms[""]
        words, cats = examples.words[~examples.has_form[examples.words]], examples.setting.cat
        is_listed = ~(examples.is_mark | examples.is_named)[words] & (cats[examples.top[words]] > 0)
        listed = words[is_listed][np.argsort(examples.top[words[is_listed]], kind="stable")]
        slots = examples.sequences(examples.top[listed], examples.cat[listed])
        names = examples.known()
        first = listed[np.diff(examples.top[listed], prepend=-1) > 0]
        self.names, self.shapes = examples.names, cats.copy()
        """[nodes]: each phrase's shape."""
        self.shapes[examples.top[first]] = examples.numbered(
            lambda leaf: self._shape(lexicon.cell_of[leaf]), examples.leaf[first]
        )

        self.of: dict[str, list[Pattern]] = defaultdict(list)
        """By the head's category, the commonest first."""
        counts = examples.counted(cats[examples.phrases], slots[examples.phrases])
        for (cat, pattern), count in counts.most_common():
            self.of[cat].append(Pattern(log(count), pattern))

        self._beside, self._kinds = Counter[tuple[str, Cell]](), Counter[tuple]()
        owners = examples.top[words]
        uses = zip(
            cats[owners].tolist(),
            slots[owners].tolist(),
            examples.leaf[words].tolist(),
            strict=True,
        )
        for (cat, pattern, leaf), count in Counter(uses).items():
            self._beside[names[cat], lexicon.cell_of[leaf]] += count
            self._kinds[names[cat], names[pattern], self._kind(lexicon.cell_of[leaf])] += count

        marks = {lexicon.cell_of[leaf] for leaf in np.unique(examples.leaf[examples.is_mark])}
        self.marks = {c for c in marks if c.gives and all(map(is_mark, lexicon.words[c][""]))}
        """Those that say something."""
        self.loose = self.marks | {c for c in self.counts if c.gives & self.features.named}
        self.sayable = union(cell.gives for cell in self.counts)
        self.fillers, self.sayers = cache(self._fillers), cache(self._sayers)

    def shape(self, cat: str, cells: tuple[Cell, ...]) -> int:
        return self.names.get(self._shape(cells[0]) if cells else cat, 0)

    def _shape(self, cell: Cell) -> Cell:
        return Cell(cell.cat, self._kind(cell).gives & ~self.features.hidden)

    def _kind(self, cell: Cell) -> Cell:
        """*Is* and *are* are of one kind, in statements and in questions."""
        return Cell(cell.cat, cell.gives & ~(self.features.agreement | self.features.force))

    def _fillers(self, cat: str, slots: tuple[str, ...], slot: str) -> list[tuple[Cell, float]]:
        """The cells for a slot, with log P(kind | pattern) · P(cell | kind)."""
        cells = {c: n for c, n in self.counts.items() if c.cat == slot and c not in self.loose}
        kinds = Counter[Cell]()
        for cell, count in cells.items():
            kinds[self._kind(cell)] += count
        here = {
            kind: self._kinds[cat, slots, kind] + n / kinds.total() for kind, n in kinds.items()
        }
        total = sum(here.values())
        return [
            (cell, log(here[kind] / total * count / kinds[kind]))
            for cell, count in cells.items()
            for kind in [self._kind(cell)]
        ]

    def _sayers(self, cat: str, bit: int) -> list[tuple[Cell, float]]:
        """The cells that say an atom, each with its log share beside such a head."""
        usual = self.of[cat][0].weight + log(UNUSUAL) if self.of[cat] else 0
        slots = {
            slot for pattern in self.of[cat] if pattern.weight > usual for slot in pattern.slots
        }
        counts = {
            cell: count
            for cell, count in self.counts.items()
            if cell.gives & bit and (cell in self.loose or cell.cat in slots)
        }
        total = sum(counts.values())
        weights = {cell: self._beside[cat, cell] + n / total for cell, n in counts.items()}
        return [(cell, log(weight / sum(weights.values()))) for cell, weight in weights.items()]

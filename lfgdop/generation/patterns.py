"""The function words that go with a head.

A *pattern* is the categories of a phrase's auxiliaries, such as HAVE[fin] BE[perf] before a
V[pass]. A word that the input names, as ``PFORM on`` does, is in no pattern, and neither is a
question mark. A cell's *kind* leaves out its agreement and its clause type, so *is* and *are* are
of one kind. A phrase's *shape* is what its governor selects: the kind of its first auxiliary, or
else its head's category.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise
from math import log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Array
from lfgdop.generation.examples import Examples, is_mark
from lfgdop.generation.features import union
from lfgdop.generation.lexicon import FREQUENT, Cell, Lexicon
from lfgdop.lfg import MEMBERS

UNSEEN = 0.3
"""The count of a word that the corpus never has beside some head."""
UNUSUAL = 0.005
"""A pattern that is this rare beside the commonest does not show that a head takes auxiliaries."""


class Pattern(NamedTuple):
    """``weight`` is its log count."""

    weight: float
    slots: tuple[str, ...]


def lift(seen: Counter[Any] | None, outcome: Any, usual: float, doubt: float = 1.0) -> float:
    """How much likelier an outcome is than its ``usual`` share, given those seen in a context.

    It is the log of Witten and Bell's estimate over that share.
    """
    if not seen:
        return 0.0
    unseen, evidence = doubt * len(seen), seen[outcome] / usual if usual else 0
    return log((evidence + unseen) / (seen.total() + unseen))


class Patterns:
    def __init__(self, examples: Examples, lexicon: Lexicon) -> None:
        self.features, self.names = lexicon.features, examples.names
        self.counts, self._totals = lexicon.paradigms[""], lexicon.totals
        self._variable = self.features.agreement | self.features.force | lexicon.shared
        cells = np.zeros_like(examples.cat)
        cells[examples.words] = examples.numbered(
            lexicon.cell_of.get, examples.leaf[examples.words]
        )
        self._count_patterns(examples, cells)
        self._read_shapes(examples, cells)

        marks = {lexicon.cell_of[leaf] for leaf in np.unique(examples.leaf[examples.is_mark])}
        self.marks = {c for c in marks if c.gives and all(map(is_mark, lexicon.words[c][""]))}
        """Those that say something, as a question mark does."""
        self.marked = union(cell.gives for cell in self.marks)
        self.loose = self.marks | {c for c in self.counts if c.gives & self.features.named}
        """The words that are in no pattern."""
        self.sayable = union(cell.gives for cell in self.counts)
        self.shape, self.affinity = cache(self._shape), cache(self._affinity)
        self.sayable_beside = cache(self._sayable_beside)
        self.fillers, self.sayers = cache(self._fillers), cache(self._sayers)

    def _count_patterns(self, examples: Examples, cells: Array) -> None:
        top, cats, known = examples.top, examples.setting.cat, examples.known()
        heads, helpers, phrases = examples.heads, examples.helpers, examples.phrases
        kinds = examples.numbered(lambda n: self._kind(known[n]) if n else "", cells)

        slots = examples.sequences(top[helpers], examples.cat[helpers])
        self.of: dict[str, list[Pattern]] = defaultdict(list)
        """By the head's category, the commonest first."""
        for (cat, pattern), count in examples.counted(cats[phrases], slots[phrases]).most_common():
            self.of[cat].append(Pattern(log(count), pattern))
        self._chain(examples.counted(slots[phrases]))

        words = examples.words[~examples.has_form[examples.words]]
        self._beside = examples.counted(cats[top[words]], cells[words])
        self._in_pattern = examples.counted(cats[top[words]], slots[top[words]], kinds[words])

        beside = examples.sequences(top[helpers], kinds[helpers])[top[heads]]
        self._with_category = examples.counted(examples.cat[heads], beside)
        self._with_entry: dict[tuple, Counter[tuple]] = defaultdict(Counter)
        together = examples.counted(kinds[heads], examples.force[heads], beside)
        for (kind, force, others), count in together.items():
            self._with_entry[kind, force][others] = count

    def _chain(self, counts: Counter[tuple]) -> None:
        """What often precedes an auxiliary may do so in any pattern: *to* + *have been singing*."""
        uses, before = Counter[str](), defaultdict[str, Counter[str]](Counter)
        for (slots,), count in counts.items():
            uses.update(dict.fromkeys(slots, count))
            for first, second in pairwise(slots):
                before[second][first] += count
        for patterns in self.of.values():
            known = {each.slots for each in patterns}
            for weight, slots in patterns:
                for first, count in before[slots[0]].items() if slots else ():
                    if count >= FREQUENT and first not in slots and (first, *slots) not in known:
                        known.add(longer := (first, *slots))
                        patterns.append(Pattern(weight + log(count / uses[slots[0]]), longer))

    def _read_shapes(self, examples: Examples, cells: Array) -> None:
        top, known, firsts = examples.top, examples.known(), examples.first_helpers
        self.shapes = examples.setting.cat.copy()
        """[nodes]: each phrase's. A set with no auxiliary has its first conjunct's."""
        self.shapes[top[firsts]] = examples.numbered(lambda n: self._shown(known[n]), cells[firsts])
        bare = np.setdiff1d(examples.sets, top[firsts])
        self.shapes[bare] = self.shapes[examples.first[bare]]

        words = np.append(examples.heads, examples.helpers)
        words = words[np.argsort(top[words], kind="stable")]
        shown = examples.numbered(lambda n: self._shown(known[n]), cells[words])
        sequences, known = examples.sequences(top[words], shown), examples.known()
        self.said = examples.numbered(lambda n: (union(c.gives for c in known[n]),), sequences)
        """[nodes]: names the atoms that a phrase's head and auxiliaries say, less agreement."""

    def _kind(self, cell: Cell) -> Cell:
        return Cell(cell.cat, cell.gives & ~self._variable)

    def _shown(self, cell: Cell) -> Cell:
        return Cell(cell.cat, cell.gives & ~self._variable & ~self.features.hidden)

    def _shape(self, cat: str, cells: tuple[Cell, ...]) -> int:
        """That of a set with no auxiliary is 0, since it depends on the first conjunct."""
        if cells:
            return self.names.get(self._shown(cells[0]), -1)
        return 0 if cat.startswith(MEMBERS) else self.names.get(cat, -1)

    def _affinity(self, head: Cell | None, rest: int, cells: tuple[Cell, ...]) -> float:
        """The log factor for some words beside this very entry: an imperative has no *to*."""
        if not head:
            return 0.0
        forces = [each.value for _, each in self.features.of_mask(rest & self.features.force)]
        beside = tuple(map(self._kind, cells))
        usual = self._with_category[head.cat, beside] / self._totals[head.cat]
        return lift(self._with_entry.get((self._kind(head), *(forces or [""]))), beside, usual)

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
        return log((self._beside[cat, cell] + UNSEEN) / (self._totals.get(cat, 0) + FREQUENT))

    def _sayers(self, cat: str, bit: int) -> list[tuple[Cell, float]]:
        """The cells that say an atom, each with its log share beside such a head."""
        least = self.of[cat][0].weight + log(UNUSUAL) if self.of[cat] else 0
        slots = {slot for each in self.of[cat] if each.weight > least for slot in each.slots}
        cells = [c for c in self.counts if c.gives & bit and (c in self.loose or c.cat in slots)]
        total = sum(self.counts[cell] for cell in cells)
        weights = {cell: self._beside[cat, cell] + self.counts[cell] / total for cell in cells}
        return [(cell, log(weight / sum(weights.values()))) for cell, weight in weights.items()]

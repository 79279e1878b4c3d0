"""From a phrase's items in order to its piece of c-structure."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from heapq import nlargest
from itertools import pairwise
from math import inf, log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.descriptions import GAPPED
from lfgdop.generation.examples import ROOT, Examples, rows
from lfgdop.lfg import MEMBERS

Spine = tuple[str, ...]
Kind = tuple[str, str]
"""An item's role and category."""

UNSEEN, ELSEWHERE = 0.01, 10
"""The count of a new step, for each of up to so many with its mother and its role."""
SPINES = 16
"""How many of a category's commonest spines are tried."""


class Branch(NamedTuple):
    """A node over other nodes, and over the places of a phrase's items."""

    cat: str
    children: tuple[Branch | int, ...]


class Trees:
    """The head takes one of the corpus's spines, and each other item joins it at some level."""

    def __init__(self, examples: Examples) -> None:
        cat, mother, top, counted = examples.cat, examples.mother, examples.top, examples.counted
        heads, head_of = np.flatnonzero(examples.is_head), np.full(len(cat), -1)
        head_of[mother[heads]] = heads
        below = np.where(head_of >= 0, cat[head_of], 0)
        self.roots = Counter({name: count for (name,), count in counted(cat[mother < 0]).items()})

        is_gapped = examples.annotated(lambda annotation: annotation == GAPPED)
        self.gapped = next((name for (name,), _ in counted(cat[is_gapped]).most_common(1)), "S")
        """The category of a conjunct that lacks its verb."""

        on_spine = np.flatnonzero(examples.peak == top)[::-1]
        on_spine = on_spine[np.argsort(top[on_spine], kind="stable")]
        spines, phrases = examples.sequences(top[on_spine], cat[on_spine]), examples.phrases
        # A coordination's spine starts at its first conjunct, which has a unit of its own.
        bases = below[on_spine[top[on_spine].searchsorted(phrases)]]
        self.spines: dict[str, Counter[Spine]] = defaultdict(Counter)
        self.roles = Counter[tuple[str, Spine]]()
        for (role, base, spine), n in counted(
            examples.role[phrases], bases, spines[phrases]
        ).items():
            spine = (base, *spine) if base else spine
            self.spines[MEMBERS + base if base else spine[0]][spine] += n
            self.roles[role, spine] += n

        nodes = examples.item_nodes
        joins = np.where(examples.item_is_word, examples.peak[nodes], nodes)
        is_sister = ~examples.is_head[joins] & (joins != examples.item_phrases)
        joins, items = joins[is_sister], rows(examples.items, is_sister)
        above = mother[joins]
        sides = np.where(joins > head_of[above], examples.names["right"], examples.names["left"])
        self.steps = counted(cat[above], below[above], sides, items.role, items.cat)
        self.wide = counted(cat[above], sides, items.role)
        inner = np.flatnonzero(below)
        lone = inner[np.bincount(mother[mother >= 0], minlength=len(cat))[inner] == 1]
        self.sizes, self.alone = counted(cat[inner], below[inner]), counted(cat[lone], below[lone])
        remember: Callable = lru_cache(maxsize=1 << 14)
        self.built, self._spines = remember(self._built), remember(self._find_spines)
        self._levels, self._weights = remember(self._find_levels), remember(self._find_weights)

    def _built(
        self, kinds: tuple[tuple[str, str], ...], head: int, is_word: bool, role: str
    ) -> Branch | int:
        """``kinds`` has each item's role and category."""
        cat = kinds[head][1]
        best = -inf, (cat, f"{cat}P"), [1] * head, [1] * (len(kinds) - head - 1)
        for prior, spine in self._spines(cat if is_word else MEMBERS + cat, role):
            if prior < best[0]:
                break
            if len(spine) == 1 and (len(kinds) > 1 or not is_word):
                continue
            left, before = self._levels(spine, "left", kinds[:head][::-1])
            right, after = self._levels(spine, "right", kinds[head + 1 :])
            score = prior + left + right
            for level in range(1, len(spine) if score > best[0] else 0):
                pair = spine[level], spine[level - 1]
                alone = (self.alone.get(pair, 0) + UNSEEN) / (self.sizes.get(pair, 0) + 2 * UNSEEN)
                score += log(1 - alone if level in before or level in after else alone)
            if score > best[0]:
                best = score, spine, before, after
        _, spine, before, after = best
        levels = [*before[::-1], 0, *after]
        node: Branch | int = head
        if role == ROOT and spine[-1] not in self.roots:
            spine = (*spine, self.roots.most_common(1)[0][0])
        for level in range(1, len(spine)):
            children = [node if n == head else n for n, at in enumerate(levels) if at in (0, level)]
            node = Branch(spine[level], tuple(children))
        return node

    def _find_spines(self, cat: str, role: str) -> list[tuple[float, Spine]]:
        """The likeliest first, with their log counts in a role."""
        spines = self.spines.get(cat, Counter())
        total = spines.total()
        return nlargest(
            SPINES, [(log(self.roles[role, s] + n / total), s) for s, n in spines.items()]
        )

    def _find_levels(
        self, spine: Spine, side: str, sisters: tuple[Kind, ...]
    ) -> tuple[float, list[int]]:
        """The best level for each sister, going outward, with the log weight of them all."""
        best: list[tuple[float, Any]] = [(0.0, None)] * max(len(spine) - 1, 1)
        for sister in sisters:
            reached = best[0]
            for n, weight in enumerate(self._weights(spine, side, sister)):
                reached = best[n] if best[n][0] > reached[0] else reached
                best[n] = reached[0] + weight, (n + 1, reached[1])
        score, chain = max(best, key=lambda each: each[0])
        levels = []
        while chain:
            level, chain = chain
            levels.append(level)
        return score, levels[::-1]

    def _find_weights(self, spine: Spine, side: str, sister: Kind) -> list[float]:
        """At each level, the log share of such nodes that have such a sister."""
        weights = []
        for under, top in pairwise(spine):
            elsewhere = min(self.wide.get((top, side, sister[0]), 0), ELSEWHERE)
            count = self.steps.get((top, under, side, *sister), 0) + UNSEEN * (elsewhere + UNSEEN)
            weights.append(log(count / (self.sizes.get((top, under), 0) + 1)))
        return weights

"""The order of one phrase's items: each takes a side of the head, and a place on that side.

Both follow from the odds that one item precedes another. The log odds are a sum of weights, one
for each context of the pair, fitted to the corpus's pairs by logistic regression.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate, count, product
from math import exp, log
from typing import Any

import numpy as np

from lfgdop.dop.annotated.subtrees import LEFT, RIGHT, Array
from lfgdop.generation.examples import HEAD, LAST, ROOT, Examples, Item, Setting, rows
from lfgdop.generation.votes import hash_of, hashed
from lfgdop.lfg import MEMBERS

Orders = list[tuple[float, list[int]]]

COMPARED = 12
"""Each item is compared with at most so many, which keeps a long list of adjuncts quick."""
WIDTH, MARGIN = 6, 7.0
"""How many orders are kept, and how far below the best in log probability."""
BITS, PASSES, RIDGE, LONGEST_STEP = 18, 3, 1.0, 3.0
"""Of the regression: contexts are hashed to so many bits; its passes; its prior; its steps."""
CERTAIN = 50.0
"""The log odds for the order of conjuncts."""
WITH_HEAD = 0
"""The side of a pair that has the head in it."""


def _contexts(side: Any, a: Item, b: Item, force: Any, is_root: Any) -> list[tuple[Any, ...]]:
    roles = side, a.role, b.role
    return [
        (side, a.role, a.cat),
        (side, b.role, b.cat),
        roles,
        (*roles, a.cat, b.cat),
        (*roles, force, is_root),
        (*roles, force, is_root, a.cat, b.cat),
        (*roles, a.size, b.size),
        (*roles, a.key),
        (*roles, b.key),
        (*roles, a.key, b.key),
    ]


class Order:
    def __init__(self, examples: Examples) -> None:
        self.names, items = examples.names, examples.items
        spoken = np.flatnonzero(~(examples.is_mark[examples.item_nodes] & examples.item_is_word))
        phrases = examples.item_phrases[spoken]
        # The head is the word with the form, or else the first conjunct, or else the first item.
        ranks = np.select(
            [items.role[spoken] == self.names[name] for name in (HEAD, MEMBERS)], [0, 1], 2
        )
        by_rank = np.lexsort((ranks, phrases))
        heads = by_rank[phrases.searchsorted(phrases)]
        places = np.arange(len(spoken))
        sides = np.sign(places - heads)
        others = np.flatnonzero(sides)
        first, second = [np.minimum(heads, places)[others]], [np.maximum(heads, places)[others]]
        for gap in range(1, COMPARED):
            is_pair = (phrases[:-gap] == phrases[gap:]) & (sides[:-gap] == sides[gap:])
            first.append(np.flatnonzero(is_pair))
            second.append(first[-1] + gap)
        a, b = np.concatenate(first), np.concatenate(second)
        # A pair is learnt with the lower role first, or both ways round if the roles are the same.
        a, b = np.append(a, b), np.append(b, a)
        kept = items.role[spoken[a]] <= items.role[spoken[b]]
        a, b = a[kept], b[kept]
        setting = rows(examples.setting, phrases[a])
        pair = rows(items, spoken[a]), rows(items, spoken[b])
        side = (sides[a] == sides[b]) * sides[a]
        contexts = _contexts(side, *pair, setting.force, setting.function == self.names[ROOT])
        slots = [(hashed(each, len(a)) >> np.uint64(64 - BITS)).astype(int) for each in contexts]
        self.weights = [each.data for each in _fitted(slots, a < b)]
        self._weight = lru_cache(maxsize=1 << 16)(self._find_weight)
        self.best = lru_cache(maxsize=1 << 10)(self._best)

    def _find_weight(self, kind: int, context: tuple[Any, ...]) -> float:
        return self.weights[kind][hash_of(context, self.names) >> 64 - BITS]

    def _odds(self, side: int, a: Item, b: Item, setting: Setting) -> float:
        """The log odds that a precedes b. Of two conjuncts, a is the earlier, unless it is LAST."""
        if a.role in (MEMBERS, LAST) and b.role in (MEMBERS, LAST):
            return -CERTAIN if a.role == LAST else CERTAIN
        if self.names.get(a.role, 0) > self.names.get(b.role, 0):
            return -self._odds(side, b, a, setting)
        contexts = _contexts(side, a, b, setting.force, setting.function == ROOT)
        return sum(map(self._weight, count(), contexts))

    def _best(self, items: tuple[Item, ...], setting: Setting) -> Orders:
        """Orders with their log probabilities. The head is first, and each other joins in turn."""
        orders: Orders = [(0.0, [0])]
        followers: dict[int, list[int]] = {}
        for new, item in enumerate(items[1:], 1):
            after = self._odds(WITH_HEAD, items[0], item, setting)
            found = []
            for side in LEFT, RIGHT:
                if (weight := -log(1 + exp(-side * after))) < -MARGIN:
                    continue
                odds: dict[int, float] = {}
                for score, order in orders:
                    middle = order.index(0)
                    start, end = (0, middle) if side == LEFT else (middle + 1, len(order))
                    for old in set(order[start:end]).difference(odds):
                        odds[old] = self._odds(side, items[old], item, setting)
                    sums = [0.0, *accumulate(map(odds.__getitem__, order[start:end]))]
                    score += weight - log(sum(map(exp, sums)))
                    found += [(score + more, at, order) for at, more in enumerate(sums, start)]
            found.sort(key=lambda each: (-each[0], -each[1]))
            if new < COMPARED:
                least = found[0][0] - MARGIN
                orders = [(s, [*o[:at], new, *o[at:]]) for s, at, o in found[:WIDTH] if s > least]
            else:
                score, at, order = next(each for each in found if each[2] is orders[0][1])
                orders = [(score, order)]
                followers.setdefault(order[at - 1] if at else -1, []).append(new)
        return [
            (score, [n for at in (-1, *order) for n in (at, *followers.get(at, ()))][1:])
            for score, order in orders
        ]


def _fitted(slots: list[Array], outcomes: Array) -> Array:
    """A Newton step for each kind of context in turn."""
    size = 1 << BITS
    weights, odds = np.zeros((len(slots), size), np.float32), np.zeros(len(outcomes), np.float32)
    for _, (own, slot) in product(range(PASSES), zip(weights, slots, strict=True)):
        chances = 0.5 + 0.5 * np.tanh(odds / 2)
        slope = np.bincount(slot, outcomes - chances, size) - RIDGE * own
        step = slope / (np.bincount(slot, chances * (1 - chances), size) + RIDGE)
        step = step.clip(-LONGEST_STEP, LONGEST_STEP).astype(np.float32)
        own += step
        odds += step[slot]
    return weights

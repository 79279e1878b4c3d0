"""The order of one phrase's items: each takes a side of the head, and a place on that side.

Both follow from the odds that one item precedes another. Those are fitted to the corpus's pairs by
`regression`.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate, product
from math import exp, log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.descriptions import SUBJECT
from lfgdop.dop.annotated.subtrees import LEFT, RIGHT, Array
from lfgdop.generation.examples import HEAD, LAST, QUESTION, ROOT, Examples, Item, rows
from lfgdop.generation.regression import Weights
from lfgdop.lfg import MEMBERS

Orders = list[tuple[float, list[int]]]

COMPARED = 12
"""Each item is compared with at most so many, which keeps a long list of adjuncts quick."""
WIDTH, MARGIN = 6, 7.0
"""How many orders are kept, and how far below the best in log probability."""
CERTAIN = 50.0
"""The log odds for the order of conjuncts."""
WITH_HEAD = 0
"""The side of a pair that has the head in it."""


class Whole(NamedTuple):
    """The phrase that a pair is in. Its ``shape`` tells *ne part pas* from *n'est pas parti*."""

    force: Any
    is_root: Any
    function: Any
    shape: Any
    frame: Any


NO_OPENER = Item("", "", "", 0)


def _contexts(
    side: Any, a: Item, b: Item, whole: Whole, is_asked: Any, opener: Item
) -> list[tuple[Any, ...]]:
    """``is_asked`` marks the subject of a question, for which statements are no model.

    A subject's place also depends on the ``opener``, the first of the other items: *so did Kim*.
    """
    roles = side, a.role, b.role
    alike = *roles, is_asked
    return [
        (side, a.role, a.cat),
        (side, b.role, b.cat),
        roles,
        (*roles, a.cat, b.cat),
        (*roles, whole.force, whole.is_root, whole.frame),
        (*roles, whole.force, whole.is_root, a.cat, b.cat),
        (*alike, whole.function, whole.shape, a.cat, b.cat),
        (*alike, a.size, b.size),
        (*alike, a.key),
        (*alike, b.key),
        (*alike, a.key, a.cat, whole.shape),
        (*alike, b.key, b.cat, whole.shape),
        (*alike, a.key, b.key),
        (*alike, opener.role, opener.cat, whole.function, whole.force),
        (*alike, opener.role, opener.key, a.cat, b.cat),
        (side, is_asked, opener.role, opener.key),
    ]


class Order:
    def __init__(self, examples: Examples, shapes: Array) -> None:
        self.names, setting = examples.names, examples.setting
        spoken = np.flatnonzero(~(examples.is_mark[examples.item_nodes] & examples.item_is_word))
        items, phrases = rows(examples.items, spoken), examples.item_phrases[spoken]
        a, b, sides = self._pairs(items.role, phrases)
        is_root = setting.function == self.names[ROOT]
        wholes = Whole(setting.force, is_root, setting.function, shapes, examples.own_frame)
        first, second, wholes = rows(items, a), rows(items, b), rows(wholes, phrases[a])
        subject, question = (self.names.get(name, -1) for name in (SUBJECT, QUESTION))
        has_subject = (first.role == subject) | (second.role == subject)
        is_asked = has_subject & wholes.is_root & (wholes.force == question)
        others = np.flatnonzero(items.role != subject)
        openers = others[phrases[others].searchsorted(phrases[a]).clip(max=len(others) - 1)]
        opener = Item(*(column[openers] * has_subject for column in items))
        contexts = _contexts(sides, first, second, wholes, is_asked, opener)
        self.weights = Weights.for_pairs(contexts, a < b, self.names)
        self.best = lru_cache(maxsize=1 << 10)(self._best)

    def _pairs(self, roles: Array, phrases: Array) -> tuple[Array, Array, Array]:
        """Each item with its head, and with those on its own side. Also gives each pair's side."""
        # The head is the word with the form, or else the first conjunct, or else the first item.
        ranks = np.select([roles == self.names[HEAD], roles == self.names[MEMBERS]], [0, 1], 2)
        heads = np.lexsort((ranks, phrases))[phrases.searchsorted(phrases)]
        sides = np.sign(np.arange(len(roles)) - heads)
        first, second = [np.flatnonzero(sides)], [heads[sides != 0]]
        for gap in range(1, COMPARED):
            is_pair = (phrases[:-gap] == phrases[gap:]) & (sides[:-gap] == sides[gap:])
            first.append(np.flatnonzero(is_pair))
            second.append(first[-1] + gap)
        # A pair is learnt with the lower role first, or both ways round if the roles are the same.
        a, b = np.concatenate(first + second), np.concatenate(second + first)
        is_kept = roles[a] <= roles[b]
        a, b = a[is_kept], b[is_kept]
        return a, b, np.where(sides[a] == sides[b], sides[a], WITH_HEAD)

    def _odds(self, side: int, a: Item, b: Item, whole: Whole, opener: Item) -> float:
        """The log odds that a precedes b. Of two conjuncts, a is the earlier, unless it is LAST."""
        if a.role in (MEMBERS, LAST) and b.role in (MEMBERS, LAST):
            return -CERTAIN if a.role == LAST else CERTAIN
        if self.names.get(a.role, 0) > self.names.get(b.role, 0):
            return -self._odds(side, b, a, whole, opener)
        is_asked = whole.is_root and whole.force == QUESTION and SUBJECT in (a.role, b.role)
        return self.weights.total(_contexts(side, a, b, whole, is_asked, opener))

    def _best(self, items: tuple[Item, ...], whole: Whole) -> Orders:
        """Orders with their log probabilities. The head is first, and each other joins in turn."""
        orders: Orders = [(0.0, [0])]
        joining = range(1, min(len(items), COMPARED))
        for new in sorted(joining, key=lambda each: items[each].role == SUBJECT):
            found = self._places(items, new, orders, whole)[:WIDTH]
            orders = [
                (score, [*order[:at], new, *order[at:]])
                for score, at, order in found
                if score > found[0][0] - MARGIN
            ]
        if len(items) <= COMPARED:
            return orders

        # Each of the rest follows one of those, or comes before them all.
        score, order = orders[0]
        followers: list[list[int]] = [[], *([each] for each in order)]
        for new in range(COMPARED, len(items)):
            score, at, _ = self._places(items, new, [(score, order)], whole)[0]
            followers[at].append(new)
        return [(score, [each for group in followers for each in group])]

    def _places(
        self, items: tuple[Item, ...], new: int, orders: Orders, whole: Whole
    ) -> list[tuple[float, int, list[int]]]:
        """Each place in each order where a new item could go, with its score. The best is first."""
        found, is_subject = [], items[new].role == SUBJECT
        known: dict[tuple[int, int, Item], float] = {}

        def odds(side: int, old: int, opener: Item) -> float:
            if (side, old, opener) not in known:
                known[side, old, opener] = self._odds(side, items[old], items[new], whole, opener)
            return known[side, old, opener]

        for side, (score, order) in product((LEFT, RIGHT), orders):
            opener = items[order[0]] if is_subject else NO_OPENER
            if (weight := -log(1 + exp(-side * odds(WITH_HEAD, 0, opener)))) < -MARGIN:
                continue
            middle = order.index(0)
            start, end = (0, middle) if side == LEFT else (middle + 1, len(order))
            # Each step to the right has one more item precede the new one.
            sums = [0.0, *accumulate([odds(side, old, opener) for old in order[start:end]])]
            score += weight - log(sum(map(exp, sums)))
            found += [(score + more, at, order) for at, more in enumerate(sums, start)]
        return sorted(found, key=lambda each: (-each[0], -each[1]))

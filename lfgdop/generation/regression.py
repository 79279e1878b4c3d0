"""Weights for contexts, fitted to the corpus's choices by logistic regression.

An option's score is a sum of weights, one for each of its contexts. Contexts that say the same
thing share the credit, so a strong cue is not drowned by many weak ones.

A context is a tuple of features. The function that lists an option's contexts is given columns of
the corpus to fit them, and single values to ask.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import accumulate, product
from operator import getitem, mul
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Array

Context = tuple[Any, ...]
_Kind = tuple[Array | slice, Context]
"""The rows that have a kind of context, and its columns."""

BITS = 18
"""A context is hashed to so many bits."""
PASSES, RIDGE, LONGEST_STEP = 3, 1.0, 3.0
"""The passes over the corpus, the pull of each weight towards 0, and the limit on one step."""
RIVALS = 10
"""How many of a group's commonest outcomes are compared."""
REMEMBERED = 1 << 13
_MULTIPLIER, _WORD = 0x9E3779B97F4A7C15, (1 << 64) - 1
_POWERS = [_MULTIPLIER**n & _WORD for n in range(1, 16)]
_ONES = [0, *accumulate(_POWERS)]
"""With these, `hashed` for a single context is one sum of products."""


class Rivals(NamedTuple):
    """A row for each case and each outcome that it could have had, with that one's log count."""

    case: Array
    outcome: Array
    is_chosen: Array
    prior: Array

    @classmethod
    def of(cls, groups: Array, outcomes: Array) -> Rivals:
        """A case could have had any outcome in its group. One with no choice has no rows."""
        size = outcomes.max(initial=0) + 1
        pairs, own, counts = np.unique(
            groups * size + outcomes, return_inverse=True, return_counts=True
        )
        order = np.lexsort((-counts, pairs // size))
        own, pairs, counts = np.argsort(order)[own], pairs[order], counts[order]
        start, end = ((pairs // size).searchsorted(groups, side) for side in ("left", "right"))
        widths = np.minimum(end - start, RIVALS)
        widths[(widths < 2) | (own >= start + widths)] = 0
        case = np.repeat(np.arange(len(groups)), widths)
        rival = start[case] + np.arange(len(case)) - case.searchsorted(case)
        return cls(case, pairs[rival] % size, rival == own[case], np.log(counts[rival]))

    def chances(self, scores: Array) -> Array:
        weights = np.exp(self.prior + scores)
        return weights / np.bincount(self.case, weights)[self.case]


class Weights:
    def __init__(self, table: Array, names: Mapping[Hashable, int]) -> None:
        number = _Numbers(names).__getitem__
        self._kinds = [_WeightsOfKind(each.data, number) for each in table]

    @classmethod
    def for_pairs(
        cls, contexts: Sequence[Context], is_chosen: Array, names: Mapping[Hashable, int]
    ) -> Weights:
        """Each row is a choice between yes and no, and its score is the log odds of yes."""
        kinds = [(slice(None), each) for each in contexts]
        return cls(_fitted(kinds, is_chosen, lambda odds: 0.5 + 0.5 * np.tanh(odds / 2), 1), names)

    @classmethod
    def for_rivals(
        cls,
        contexts: Sequence[Context],
        rivals: Rivals,
        names: Mapping[Hashable, int],
        repeated: Sequence[tuple[Array, Context]] = (),
    ) -> Weights:
        """A row may have several of a ``repeated`` kind of context, which comes with its rows."""
        kinds: list[_Kind] = [(slice(None), each) for each in contexts]
        kinds += repeated
        # As one rival gains another loses, so a full step would go twice as far as it should.
        return cls(_fitted(kinds, rivals.is_chosen, rivals.chances, 0.5), names)

    def total(self, contexts: Sequence[Context], first_kind: int = 0) -> float:
        return sum(map(getitem, self._kinds[first_kind:], contexts))


class _WeightsOfKind(dict[Context, float]):
    """Those of the contexts that were asked for lately."""

    def __init__(self, weights: Sequence[Any], number: Callable[[Hashable], int]) -> None:
        self._weights, self._number = weights, number

    def __missing__(self, context: Context) -> float:
        if len(self) == REMEMBERED:
            self.clear()
        key = sum(map(mul, map(self._number, reversed(context)), _POWERS), _ONES[len(context)])
        weight = self[context] = self._weights[(key & _WORD) >> 64 - BITS]
        return weight


class _Numbers(dict[Hashable, int]):
    """What stands for a single value in a column."""

    def __init__(self, names: Mapping[Hashable, int]) -> None:
        self._names = names

    def __missing__(self, value: Hashable) -> int:
        if not isinstance(value, int) and value not in self._names:
            return -2
        return self.setdefault(value, value if isinstance(value, int) else self._names[value])


def hashed(columns: Context, size: int) -> Array:
    """The hash of each row. Its high bits are the good ones."""
    hashes = np.zeros(size, np.uint64)
    for column in columns:
        hashes += column.astype(np.uint64) + 1
        hashes *= np.uint64(_MULTIPLIER)
    return hashes


def _fitted(
    kinds: Sequence[_Kind],
    is_chosen: Array,
    chances_of: Callable[[Array], Array],
    pace: float,
) -> Array:
    """[kinds, slots]: a Newton step for each kind of context in turn."""
    size, scores = 1 << BITS, np.zeros(len(is_chosen), np.float32)
    table = np.zeros((len(kinds), size), np.float32)
    # Only the slots that are used are worked on.
    used = []
    for rows, columns in kinds:
        slots = (hashed(columns, len(scores[rows])) >> np.uint64(64 - BITS)).astype(int)
        is_used, places = np.zeros(size, bool), np.empty(size, int)
        is_used[slots] = True
        distinct = np.flatnonzero(is_used)
        places[distinct] = np.arange(len(distinct))
        used.append((rows, distinct, places[slots]))
    for _, (weights, (rows, slots, places)) in product(
        range(PASSES), zip(table, used, strict=True)
    ):
        chances = chances_of(scores)[rows]
        slope = np.bincount(places, is_chosen[rows] - chances) - RIDGE * weights[slots]
        curve = np.bincount(places, chances * (1 - chances)) + RIDGE
        step = (pace * slope / curve).clip(-LONGEST_STEP, LONGEST_STEP).astype(np.float32)
        weights[slots] += step
        if isinstance(rows, slice):
            scores += step[places]
        else:
            scores += np.bincount(rows, step[places], len(scores))
    return table

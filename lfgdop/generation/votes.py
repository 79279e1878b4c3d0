"""How the corpus's examples decide a choice: those that are like the case in hand vote.

A *context* is a tuple of features, and a *chain* is a list of ever narrower contexts. Each is
smoothed towards the one before, by Witten and Bell's method. Say that the XCOMPs of *want* are 99
with *to* and one without: that is N = 100 examples of T = 2 kinds. If *to* has the estimate p among
all XCOMPs, it has (99 + aT · p) / (N + aT) among these. The larger a is, the less a context counts.

The first chain gives an estimate. Each other chain starts from that, and the factor by which it
changes it is the evidence that it adds.

The function that lists a case's chains is given columns of the corpus to count them, and single
values to ask.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from operator import mul, truediv
from typing import Any

import numpy as np

Context = tuple[Any, ...]
Chains = Sequence[Sequence[Context]]
_Counter = Callable[[Context], tuple[dict[int, int], int]]
"""Gives the count of each outcome in a context, and their total."""

UNSEEN = 0.01
"""The estimate of any option, before the corpus is asked."""
_MULTIPLIER, _WORD = 0x9E3779B97F4A7C15, (1 << 64) - 1
_OUTCOME = (1 << 22) - 1
"""A key has the hash of a context in its high bits, and an outcome in these."""


class Votes:
    """``names`` has the number for each string in the corpus's columns. ``doubt`` is the a."""

    def __init__(
        self, chains: Chains, outcomes: np.ndarray, names: Mapping[Hashable, int], doubt: float
    ) -> None:
        self.doubt = doubt
        self._counts = [[_counter(each, outcomes, names) for each in chain] for chain in chains]

    def seen(self, chains: Chains) -> Mapping[int, int]:
        """The outcomes in a case's widest context, with their counts."""
        return self._counts[0][0](chains[0][0])[0]

    def weights(self, chains: Chains, options: Sequence[int]) -> list[float]:
        """Each option's estimate, with all the evidence."""
        return list(map(mul, *self._voted(chains, options)))

    def factors(self, chains: Chains, options: Sequence[int]) -> list[float]:
        """The evidence alone, for a caller that has an estimate of its own."""
        return self._voted(chains, options)[1]

    def _voted(self, chains: Chains, options: Sequence[int]) -> tuple[list[float], list[float]]:
        (counters, chain), *others = zip(self._counts, chains, strict=True)
        first = self._smoothed(counters, chain, options, [UNSEEN] * len(options))
        factors = [1.0] * len(options)
        for counters, chain in others:
            shares = self._smoothed(counters, chain, options, first)
            if shares is not first:
                factors = list(map(mul, factors, map(truediv, shares, first)))
        return first, factors

    def _smoothed(
        self,
        counters: list[_Counter],
        chain: Sequence[Context],
        options: Sequence[int],
        shares: list[float],
    ) -> list[float]:
        for counter, context in zip(counters, chain, strict=True):
            seen, total = counter(context)
            if not total:
                break
            unseen = self.doubt * len(seen)
            shares = [
                (seen.get(option, 0) + unseen * share) / (total + unseen)
                for option, share in zip(options, shares, strict=True)
            ]
        return shares


def hashed(columns: tuple[Any, ...], size: int) -> np.ndarray:
    """The hash of each row. Its high bits are the good ones."""
    hashes = np.zeros(size, np.uint64)
    for column in columns:
        hashes += column.astype(np.uint64) + 1
        hashes *= np.uint64(_MULTIPLIER)
    return hashes


def hash_of(context: tuple[Any, ...], names: Mapping[Hashable, int]) -> int:
    """That of a single case, whose strings are not numbered yet."""
    key = 0
    for value in context:
        number = value if isinstance(value, int) else names.get(value, -2)
        key = (key + 1 + number) * _MULTIPLIER & _WORD
    return key


def _counter(columns: Context, outcomes: np.ndarray, names: Mapping[Hashable, int]) -> _Counter:
    """Count the outcomes by context. Only the contexts that are asked for become dicts."""
    keys = hashed(columns, len(outcomes)) & np.uint64(_WORD - _OUTCOME) | outcomes.astype(np.uint64)
    keys, counts = np.unique(keys, return_counts=True)
    sorted_keys, totals = keys.data, counts.data

    @lru_cache(maxsize=1 << 15)
    def counter(context: tuple[Any, ...]) -> tuple[dict[int, int], int]:
        key = hash_of(context, names)
        place, found = bisect_left(sorted_keys, key & ~_OUTCOME), {}
        while place < len(keys) and sorted_keys[place] <= key | _OUTCOME:
            found[sorted_keys[place] & _OUTCOME] = totals[place]
            place += 1
        return found, sum(found.values())

    return counter

"""How the corpus's examples decide a choice: those that are like the case in hand vote.

A *context* is a tuple of features, and a *chain* is a list of ever narrower contexts. Where an
option is seen n times in a context, and E times would be expected from the wider one, its estimate
is multiplied by (n + a) / (E + a). The first chain gives an estimate p. Each other chain starts
from that, and its factors are the evidence that it adds.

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

Chains = Sequence[Sequence[tuple[Any, ...]]]

_MULTIPLIER, _WORD = 0x9E3779B97F4A7C15, (1 << 64) - 1
_OUTCOME = (1 << 22) - 1
"""A key has the hash of a context in its high bits, and an outcome in these."""


class Votes:
    """``names`` has the number for each string in the corpus's columns. ``prior`` is the a."""

    def __init__(
        self, chains: Chains, outcomes: np.ndarray, names: Mapping[Hashable, int], prior: float
    ) -> None:
        self.prior = prior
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
        first, factors = [1 / len(options)] * len(options), [1.0] * len(options)
        prior = self.prior
        for counters, chain in zip(self._counts, chains, strict=True):
            shares = first
            for counter, context in zip(counters, chain, strict=True):
                seen, total = counter(context)
                if not total:
                    break
                shares = [
                    share * (seen.get(option, 0) + prior) / (total * share + prior)
                    for option, share in zip(options, shares, strict=True)
                ]
            if counters is self._counts[0]:
                first = shares
            elif shares is not first:
                factors = list(map(mul, factors, map(truediv, shares, first)))
        return first, factors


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


def _counter(
    columns: tuple[Any, ...], outcomes: np.ndarray, names: Mapping[Hashable, int]
) -> Callable[[tuple[Any, ...]], tuple[dict[int, int], int]]:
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

"""How the corpus's examples decide a choice: those that are like the case in hand vote.

A *context* is a tuple of features, and a *chain* is a list of ever narrower contexts. Each one's
counts are smoothed towards the one before. The first chain gives an estimate p, and each other
chain starts from that and gives its own q. An option weighs p · Π (q / p).

The function that lists a case's chains is given columns of the corpus to count them, and single
values to ask.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

Chains = Sequence[Sequence[tuple[Any, ...]]]

SMOOTHING, FEW = 3.0, 2.0
"""A wider context is worth so many examples for each rival outcome; and so many are few."""
_MULTIPLIER, _WORD = 0x9E3779B97F4A7C15, (1 << 64) - 1
_OUTCOME = (1 << 22) - 1
"""A key has the hash of a context in its high bits, and an outcome in these."""


class Votes:
    """``names`` has the number that stands for each string in the corpus's columns."""

    def __init__(self, chains: Chains, outcomes: np.ndarray, names: Mapping[Hashable, int]) -> None:
        self._counts = [[_counter(each, outcomes, names) for each in chain] for chain in chains]

    def seen(self, chains: Chains) -> Mapping[int, int]:
        """The outcomes in a case's widest context, with their counts."""
        return self._counts[0][0](chains[0][0])

    def shares(self, chains: Chains, options: Sequence[int]) -> list[float]:
        weights = self._weights(chains, options)[1]
        total = sum(weights)
        return [weight / total for weight in weights]

    def factors(self, chains: Chains, options: Sequence[int]) -> list[float]:
        """Π (q / p): what the other chains say, for a caller that has its own p."""
        return [weight / share for share, weight in zip(*self._weights(chains, options))]  # noqa: B905

    def _weights(self, chains: Chains, options: Sequence[int]) -> tuple[list[float], list[float]]:
        weights = first = [1 / len(options)] * len(options)
        places = range(len(options))
        for counters, chain in zip(self._counts, chains, strict=True):
            shares = first
            for counter, context in zip(counters, chain, strict=True):
                if not (seen := counter(context)):
                    break
                counts = [seen.get(option, 0) for option in options]
                if total := sum(counts):
                    # Many examples that agree are trusted, and a single one hardly at all.
                    prior = SMOOTHING * (len(counts) - counts.count(0) - 1 + FEW / total)
                    shares = [(counts[n] + prior * shares[n]) / (total + prior) for n in places]
            if counters is self._counts[0]:
                weights = first = shares
            elif shares is not first:
                weights = [weights[n] * shares[n] / first[n] for n in places]
        return first, weights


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
        key = (key + 1 + (value if isinstance(value, int) else names.get(value, -2))) * _MULTIPLIER
    return key & _WORD


def _counter(
    columns: tuple[Any, ...], outcomes: np.ndarray, names: Mapping[Hashable, int]
) -> Callable[[tuple[Any, ...]], dict[int, int]]:
    """Count the outcomes by context. Only the contexts that are asked for become dicts."""
    keys = hashed(columns, len(outcomes)) & np.uint64(_WORD - _OUTCOME) | outcomes.astype(np.uint64)
    keys, counts = np.unique(keys, return_counts=True)
    sorted_keys, totals = memoryview(keys), memoryview(counts)

    @lru_cache(maxsize=1 << 15)
    def counter(context: tuple[Any, ...]) -> dict[int, int]:
        key = hash_of(context, names)
        place, found = bisect_left(sorted_keys, key & ~_OUTCOME), {}
        while place < len(keys) and sorted_keys[place] <= key | _OUTCOME:
            found[sorted_keys[place] & _OUTCOME] = totals[place]
            place += 1
        return found

    return counter

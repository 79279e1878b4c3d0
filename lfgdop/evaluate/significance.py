"""The paired bootstrap (Efron & Tibshirani): every system is scored on the same resamples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lfgdop.evaluate.counts import Counts

RESAMPLES = 10_000
_CELLS = 1 << 20


@dataclass(frozen=True, slots=True)
class Interval:
    """A figure on all the sentences, and the middle 95% of its resampled values."""

    value: float
    low: float
    high: float


class Bootstrap:
    """``systems`` holds, for each system, the counts of the same sentences in the same order."""

    def __init__(
        self, systems: Sequence[Sequence[Counts]], seed: int = 0, resamples: int = RESAMPLES
    ) -> None:
        self.scores = [sum(counts, Counts()).f1 for counts in systems]
        matched, sizes = np.array([[c.fraction for c in counts] for counts in systems], float).T
        generator, sentences = np.random.default_rng(seed), len(matched)
        step = max(1, _CELLS // sentences)
        parts = []
        for done in range(0, resamples, step):
            drawn = generator.integers(sentences, size=(min(step, resamples - done), sentences))
            times = np.array([np.bincount(row, minlength=sentences) for row in drawn], float)
            parts.append(100 * (times @ matched) / np.maximum(times @ sizes, 1))
        self.resampled = np.concatenate(parts).T

    def score(self, system: int) -> Interval:
        return _interval(self.scores[system], self.resampled[system])

    def difference(self, system: int, baseline: int) -> Interval:
        gains = self.resampled[system] - self.resampled[baseline]
        return _interval(self.scores[system] - self.scores[baseline], gains)

    def p(self, system: int, baseline: int) -> float:
        """Two-sided: twice the share of resamples on the rarer side of no difference."""
        gains = (self.resampled[system] - self.resampled[baseline]).round(9)
        rarer = min(np.sum(gains <= 0), np.sum(gains >= 0))
        return min(1.0, 2 * (int(rarer) + 1) / (len(gains) + 1))


class MeanOfSeeds(Bootstrap):
    """Each system has counts for each of its seeds. The seeds are resampled as the sentences are.

    Systems with as many seeds share their resamples, so the first seed of one goes with that of
    another.
    """

    def __init__(self, systems: Sequence[Sequence[Sequence[Counts]]], seed: int = 0) -> None:
        super().__init__([counts for runs in systems for counts in runs], seed)
        ends = np.cumsum([len(runs) for runs in systems])[:-1]
        self.scores = [float(own.mean()) for own in np.split(np.array(self.scores), ends)]
        means = []
        for own in np.split(self.resampled, ends):
            drawn = np.random.default_rng([seed, len(own)]).integers(len(own), size=own.shape)
            means.append(np.take_along_axis(own, drawn, axis=0).mean(axis=0))
        self.resampled = np.array(means)


def _interval(value: float, resampled: np.ndarray) -> Interval:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Interval(value, float(low), float(high))

"""Matched, predicted and gold counts, and the scores that follow from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import add
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Counts:
    """Scores run from 0 to 100. Adding counts micro-averages them."""

    matched: float = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, gold: Sequence[T] | Counter[T], predicted: Sequence[T] | Counter[T]) -> Counts:
        """An item that repeats is matched as often as both sides have it."""
        if type(gold) is list and type(predicted) is list:
            distinct = set(gold)
            if len(distinct) == len(gold):
                return cls(len(distinct.intersection(predicted)), len(predicted), len(gold))
        gold, predicted = Counter(gold), Counter(predicted)
        return cls((gold & predicted).total(), predicted.total(), gold.total())

    @classmethod
    def share(cls, holds: bool) -> Counts:
        """One sentence of a measure that is a share of sentences; its three scores agree."""
        return cls(int(holds), 1, 1)

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.matched + other.matched, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return 100 * self.matched / (self.predicted or 1)

    @property
    def recall(self) -> float:
        return 100 * self.matched / (self.gold or 1)

    @property
    def f1(self) -> float:
        numerator, denominator = self.fraction
        return 100 * numerator / (denominator or 1)

    @property
    def fraction(self) -> tuple[float, int]:
        """F1 as a numerator and a denominator, each of which adds up over sentences."""
        return 2 * self.matched, self.predicted + self.gold

    def to_json(self) -> dict[str, float]:
        names = ("precision", "recall", "f1", "matched", "predicted", "gold")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class MeanCounts(Counts):
    """Counts whose scores are means over sentences. ``sums`` has their precision, recall and F1."""

    sentences: int = 0
    sums: tuple[float, ...] = (0, 0, 0)

    @classmethod
    def of_sentence(cls, counts: Counts) -> MeanCounts:
        scores = counts.precision, counts.recall, counts.f1
        return cls(counts.matched, counts.predicted, counts.gold, 1, scores)

    def __add__(self, other: Counts) -> Counts:
        if not isinstance(other, MeanCounts):
            other = MeanCounts(other.matched, other.predicted, other.gold)
        total, sums = Counts.__add__(self, other), tuple(map(add, self.sums, other.sums))
        sentences = self.sentences + other.sentences
        return MeanCounts(total.matched, total.predicted, total.gold, sentences, sums)

    def __radd__(self, other: Counts) -> Counts:
        return self + other

    @property
    def precision(self) -> float:
        return self.sums[0] / (self.sentences or 1)

    @property
    def recall(self) -> float:
        return self.sums[1] / (self.sentences or 1)

    @property
    def fraction(self) -> tuple[float, int]:
        return self.sums[2] / 100, self.sentences


def counts_by(
    kind: Callable[[T], str], matched: Iterable[T], predicted: Iterable[T], gold: Iterable[T]
) -> dict[str, Counts]:
    """The counts for each kind of item."""
    hits, guesses, truths = (Counter(map(kind, items)) for items in (matched, predicted, gold))
    return {name: Counts(hits[name], guesses[name], truths[name]) for name in truths | guesses}

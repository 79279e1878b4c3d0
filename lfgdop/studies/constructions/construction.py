"""A construction, with what is said of it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lfgdop.dop.sums.fragments import Shape, fragment_of
from lfgdop.lfg import Representation


class Slot(NamedTuple):
    """``name`` is its function or, for a head or a conjunct, its category."""

    name: str
    fillers: tuple[tuple[str, int], ...]
    """The commonest head words of what fills it, with their counts."""


class Keyness(NamedTuple):
    """A count beside that in another corpus, both taken per word."""

    other_count: int
    log_ratio: float
    """Positive if it is commoner here. Each 1 is a doubling, and a count of 0 is taken as ½."""
    g2: float
    """The log-likelihood statistic G²."""
    p: float

    @classmethod
    def of(cls, counts: Sequence[int], words: Sequence[int]) -> Keyness:
        rate = sum(counts) / sum(words)
        pairs = list(zip(counts, words, strict=True))
        g2 = max(0.0, 2 * sum(n * math.log(n / (size * rate)) for n, size in pairs if n))
        here, there = ((n or 0.5) / size for n, size in pairs)
        return cls(counts[1], math.log2(here / there), g2, math.erfc(math.sqrt(g2 / 2)))


@dataclass(frozen=True)
class Construction:
    """A maximal recurring fragment. ``line`` has its words and open slots: *a lot of OBJ*."""

    line: str
    category: str
    count: int
    expected: float
    """The count that its parts predict. In a contrast, that is for both corpora."""
    log_ratio: float
    """How many doublings commoner it is than that."""
    score: float
    slots: tuple[Slot, ...]
    example: str
    sources: tuple[str, ...]
    shape: Shape = field(repr=False)
    keyness: Keyness | None = None

    @cached_property
    def fragment(self) -> Representation:
        return fragment_of(self.shape)

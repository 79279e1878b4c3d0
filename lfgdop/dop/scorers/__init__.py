"""Scorers: networks that read a whole sentence, and guide the chart through it.

In *Kim sleeps*, a scorer should give *Kim* the head *sleeps*, the word label ``category`` N and
the arc label ``annotation`` (^ SUBJ)=!. It knows labels only as names, and nothing of LFG.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from numpy import ndarray as Array

RARE = "?"
"""The last label of each kind. It stands for all those that are not listed."""


class Example(NamedTuple):
    """A corpus sentence as a scorer learns it. Each list has a value for each word."""

    words: tuple[str, ...]
    heads: list[int]
    """Counted from 0. The root is its own head."""
    word_labels: Mapping[str, list[str]]
    """By kind, such as ``category``. An empty label is one that the corpus does not give."""
    arc_labels: Mapping[str, list[str]]
    """By kind, such as ``annotation``: the label of the arc from each word's head."""


class Scores(Protocol):
    """Log probabilities for a sentence of n words."""

    heads: Array
    """[n, n]: heads[d, h] is for h being the head of d, and heads[d, d] for d being the root."""
    words: Mapping[str, Array]
    """By kind, [n, labels]."""

    def arcs(self, dependents: Array, heads: Array) -> Mapping[str, Array]:
        """By kind, [m, labels]: the labels of m arcs, given that they are arcs."""


class Scorer(Protocol):
    batch_size: int
    """How many sentences it should be given at once, for speed."""

    @property
    def encoder(self) -> str | None:
        """The name of the pretrained model that it was tuned from, if any."""

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        """The columns of each kind's scores."""

    def score(self, sentences: Iterable[Sequence[str]]) -> Iterator[Scores]:
        """A sentence's scores do not depend on those that come with it, but for rounding."""

"""Scorers read a whole sentence, and guide the chart through it.

In *Kim sleeps*, a scorer should give *Kim* the head *sleeps*, the word label ``category`` N and
the arc label ``annotation`` (^ SUBJ)=!. It knows labels only as names, and nothing of LFG.

    votes      what the chart sees: the corpus's `instances` vote, by how far they are `matching`
    network    what the votes fall back on where the corpus has seen nothing like a word's context
    tuned      the same with a pretrained encoder, whose large matrices stay `quantised` on a CPU
    counts     the same with no network
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from numpy import ndarray as Array

WORD_KINDS = ("category", "frame", "inflection", "pro", "tag")
ARC_KINDS = ("annotation", "phrases")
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
    spines: Sequence[list[int]] = ()
    """The numbers of the symbols that each word heads. Only the votes learn these."""

    def labels(self, kind: str) -> list[str]:
        return self.word_labels.get(kind) or self.arc_labels[kind]


class Scores(Protocol):
    """Log probabilities for a sentence of n words."""

    @property
    def heads(self) -> Array:
        """[n, n]: heads[d, h] is for h being the head of d, and heads[d, d] for the root."""

    @property
    def words(self) -> Mapping[str, Array]:
        """By kind, [n, labels]."""

    def arcs(self, dependents: Array, heads: Array) -> Mapping[str, Array]:
        """By kind, [m, labels]: the labels of m arcs, given that they are arcs."""


class Scorer(Protocol):
    @property
    def encoder(self) -> str | None:
        """The name of the pretrained model that it was tuned from, if any."""

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        """The columns of each kind's scores."""

    def score(self, words: Sequence[str]) -> Scores: ...


class Trained(NamedTuple):
    scorer: Scorer
    untaught: Scorer
    """The same, as it was before it saw the sentences that were held out."""
    held_out: Array
    """Their numbers."""

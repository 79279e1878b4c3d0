"""Fitting the weights of votes to sentences that the scorer has not seen."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers import Example, Scores
from lfgdop.dop.scorers.instances import KINDS, MARGIN
from lfgdop.dop.scorers.votes import DISSENT, Votes
from lfgdop.dop.weights import Arc, Context, Weights

Loss = Callable[[Array], tuple[float, Array]]
"""Gives a negative log likelihood and its gradient."""
SPREAD = 0.7
"""The standard deviation of a vote's weight around its default."""
_LABELS = ("category", "frame", "inflection")


def most_likely(loss: Loss, default: Sequence[float] | Array, spread: float) -> list[float]:
    """The weights of least loss under a Gaussian prior: little evidence moves them little."""
    from scipy.optimize import minimize

    def with_prior(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        distances = (weights - default) / spread
        return value + distances @ distances / 2, gradient + distances / spread

    found = minimize(with_prior, default, jac=True, method="L-BFGS-B", tol=1e-6)
    return found.x.round(3).tolist()


class _Ballots(NamedTuple):
    """Votes on some questions about each word."""

    features: Array
    """[votes, weights]"""
    words: Array
    """[votes]"""
    right: Array
    """[votes, questions]"""
    scorer: Array
    """[words, questions]: the scorer's probability of the right answer."""

    @classmethod
    def joined(cls, sentences: Sequence[_Ballots]) -> _Ballots:
        starts = np.cumsum([0, *(len(each.scorer) for each in sentences[:-1])])
        moved = [e._replace(words=e.words + at) for e, at in zip(sentences, starts, strict=True)]
        return cls(*map(np.concatenate, zip(*moved, strict=True)))

    def loss(self, weights: Array) -> tuple[float, Array]:
        votes = np.exp(self.features @ weights.astype(np.float32), dtype=float)
        cast = np.bincount(self.words, votes, len(self.scorer))
        totals = 1 + (1 + DISSENT) * cast
        value, slopes = 0.0, np.zeros(len(votes))
        for right, scorer in zip(self.right.T, self.scorer.T, strict=True):
            won = np.bincount(self.words, votes * right, len(cast)) + scorer * (1 + DISSENT * cast)
            value += np.log(totals / won).sum()
            slopes += ((1 + DISSENT) / totals - DISSENT * scorer / won)[self.words]
            slopes -= right / won[self.words]
        return value, (slopes * votes).astype(np.float32) @ self.features


def fit_votes(votes: Votes, held_out: Sequence[Example], scored: Sequence[Scores]) -> Weights:
    """``held_out`` are the corpus's last sentences. Each is matched with all but itself."""
    instances, default = votes.instances, Weights()
    starts, on_labels, on_arcs = instances.starts[-len(held_out) - 1 :], [], []
    for example, own, start, end in zip(held_out, scored, starts, starts[1:], strict=False):
        scores, matches = votes.matched(example.words, own, range(start, end))
        words = np.arange(end - MARGIN - start)
        gold = dict(zip(KINDS, instances.labels[start + words].T, strict=True))
        voted = dict(zip(KINDS, instances.labels[matches.rows].T, strict=True))
        right = {kind: voted[kind] == gold[kind][matches.words] for kind in KINDS}
        logs = [scores.words[kind][words, gold[kind]] for kind in _LABELS]
        on_labels.append(
            _Ballots(
                matches.contexts,
                matches.words,
                np.column_stack([right[kind] for kind in _LABELS]),
                np.exp(np.column_stack(logs), dtype=float),
            )
        )
        heads, dependents = words + instances.offsets[start + words], matches.words[matches.owners]
        labelled = scores.arcs(words, heads)["annotation"][words, gold["annotation"]]
        on_arcs.append(
            _Ballots(
                np.hstack([matches.contexts[matches.owners], matches.arcs]),
                dependents,
                np.c_[right["annotation"][matches.owners] & (matches.heads == heads[dependents])],
                np.c_[np.exp(scores.heads[words, heads] + labelled, dtype=float)],
            )
        )
    labels = most_likely(_Ballots.joined(on_labels).loss, default.labels, SPREAD)
    both = [*default.dependents, *default.heads]
    arcs = most_likely(_Ballots.joined(on_arcs).loss, both, SPREAD)
    return default._replace(
        labels=Context(*labels),
        dependents=Context(*arcs[: len(labels)]),
        heads=Arc(*arcs[len(labels) :]),
    )

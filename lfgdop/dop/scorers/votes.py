"""The corpus proposes: each match votes for its own head, function, category and entry.

    P(label) = (the votes for it + the scorer's probability) / (all votes + 1)

A vote is exp(weights · the ways in which it matches), so a large fragment outweighs the scorer,
and where the corpus has seen nothing of the kind, the scorer decides.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from lfgdop.dop.kernel import Array, kernel
from lfgdop.dop.scorers import ARC_KINDS, RARE, WORD_KINDS, Example, Scorer, Scores
from lfgdop.dop.scorers.instances import BLANK, KINDS, MARGIN, Index, Instances, spellings_of
from lfgdop.dop.scorers.matching import Matches, Query, find_matches
from lfgdop.dop.weights import Weights

DISSENT = 1e-4
"""The scorer's least share. An example may be wrong, or its words may have another reading."""
GRAMMAR = 300
"""The vote of the corpus's counts on a word's phrases. Small matches would only mislead there."""


class Votes:
    """A `Scorer` with a column for every label of the corpus."""

    def __init__(
        self, scorer: Scorer, instances: Instances, index: Index, weights: Weights
    ) -> None:
        self.fallback, self.instances, self.index, self.weights = scorer, instances, index, weights
        self.encoder = scorer.encoder
        self.labels = {kind: [*names, RARE] for kind, names in instances.names.items()}
        self._columns = {kind: self._columns_of(kind) for kind in KINDS}

    def _columns_of(self, kind: str) -> _Columns:
        """The labels that the scorer does not list share its `RARE` by their counts."""
        columns = columns_of(self.fallback, kind, self.labels[kind])
        labels = self.instances.labels[:, KINDS.index(kind)]
        counts = np.bincount(labels[labels != BLANK], minlength=len(columns)).clip(1)
        shares = counts / np.bincount(columns, counts)[columns]
        return _Columns(columns, np.log(shares, dtype=np.float32))

    def score(self, words: Sequence[str]) -> VotedScores:
        return self.voted(*self.matched(words, self.fallback.score(words)))

    def matched(
        self, words: Sequence[str], scores: Scores, hidden: range = range(0)
    ) -> tuple[Unvoted, Matches]:
        """A sentence's scores in the corpus's columns, and its matches."""
        unvoted = Unvoted(scores, self._columns)
        logs = unvoted.words["category"]
        categories = np.zeros((len(logs) + 2 * MARGIN, logs.shape[1]), np.float32)
        np.exp(logs, out=categories[MARGIN:-MARGIN])
        categories[:MARGIN, BLANK] = categories[-MARGIN:, BLANK] = 1.0
        query = Query(spellings_of(words), categories, np.exp(scores.heads))
        return unvoted, find_matches(self.instances, self.index, query, hidden)

    def voted(self, unvoted: Unvoted, matches: Matches) -> VotedScores:
        return VotedScores(unvoted, matches, self.instances, self.weights)


class _Columns(NamedTuple):
    """For each label of the corpus, the scorer's column and the label's log share of it."""

    places: Array
    shares: Array

    def of(self, scores: Array) -> Array:
        return scores.take(self.places, axis=1) + self.shares


class _Scores:
    """The labels of the arcs that a search asked for are kept, for weighing what it finds."""

    heads: Array
    _asked: tuple[Array, dict[str, Array]] | None = None

    def arcs(self, dependents: Array, heads: Array) -> dict[str, Array]:
        """The arcs must differ."""
        numbers = np.full(self.heads.shape, BLANK)
        numbers[dependents, heads] = np.arange(len(heads))
        self._asked = numbers, self._arcs(dependents, heads, numbers)
        return self._asked[1]

    def arcs_among(self, dependents: Array, heads: Array) -> tuple[dict[str, Array], Array]:
        """The labels of some arcs that include these, and the row of each of these."""
        if not self._asked or self._asked[0][dependents, heads].min() == BLANK:
            n = len(self.heads)
            self.arcs(*np.divmod(np.unique(dependents * n + heads), n))
        assert self._asked
        return self._asked[1], self._asked[0][dependents, heads]

    def spines(self, symbols: int) -> tuple[Array, Array]:
        """[words, symbols]: the share of a word's votes from corpus words that head each symbol.
        And [words]: the log share that the votes leave."""
        return np.zeros((len(self.heads), symbols), np.float32), np.zeros(len(self.heads))

    def _arcs(self, dependents: Array, heads: Array, numbers: Array) -> dict[str, Array]:
        raise NotImplementedError


class Unvoted(_Scores):
    """The scorer's own `Scores`."""

    def __init__(self, scores: Scores, columns: Mapping[str, _Columns]) -> None:
        self._scores, self._columns, self.heads = scores, columns, scores.heads
        self.words = {kind: columns[kind].of(scores.words[kind]) for kind in WORD_KINDS}
        self.lemmas = ("",) * len(self.heads)
        """Those that came with the input."""

    @property
    def unvoted(self) -> Unvoted:
        return self

    def _arcs(self, dependents: Array, heads: Array, numbers: Array) -> dict[str, Array]:
        scores = self._scores.arcs(dependents, heads)
        return {kind: self._columns[kind].of(scores[kind]) for kind in ARC_KINDS}


class VotedScores(_Scores):
    def __init__(
        self, unvoted: Unvoted, matches: Matches, instances: Instances, weights: Weights
    ) -> None:
        self.unvoted, self.matches, self._instances = unvoted, matches, instances
        self.labels = labels = instances.labels[matches.rows]
        """[matches, kinds]: those of the corpus words."""
        n, words = len(unvoted.heads), matches.words
        self.lemmas = unvoted.lemmas
        self.label_votes = _exp(matches.contexts @ np.array(weights.labels, np.float32))
        as_dependents = matches.contexts @ np.array(weights.dependents, np.float32)
        self.arc_votes = _exp(
            as_dependents[matches.owners] + matches.arcs @ np.array(weights.heads, np.float32)
        )

        own = _scorers_vote(words, self.label_votes, n)
        self.words = {
            kind: _mixed(unvoted.words[kind], own, words, labels[:, column], self.label_votes)
            for column, kind in enumerate(WORD_KINDS)
        }
        self._dependents = words[matches.owners]
        self._own = _scorers_vote(self._dependents, self.arc_votes, n)
        self.heads = _mixed(
            unvoted.heads, self._own, self._dependents, matches.heads, self.arc_votes
        )

    def spines(self, symbols: int) -> tuple[Array, Array]:
        n, instances, (words, rows, *_) = len(self.heads), self._instances, self.matches
        found, cast = np.zeros((n, symbols), np.float32), np.bincount(words, self.label_votes, n)
        own = GRAMMAR + DISSENT * cast
        shares = self.label_votes / (own + cast)[words]
        _add_to_spines(instances.spines, instances.spine_ends, words, rows, shares, found)
        return found, np.log(own / (own + cast))

    def _arcs(self, dependents: Array, heads: Array, numbers: Array) -> dict[str, Array]:
        """The scorer has as much say on each as it has faith in the arc."""
        arcs = numbers[self._dependents, self.matches.heads]
        labels = self.labels[self.matches.owners]
        own = self._own[dependents] + self.unvoted.heads[dependents, heads]
        return {
            kind: _mixed(scores, own, arcs, labels[:, KINDS.index(kind)], self.arc_votes)
            for kind, scores in self.unvoted.arcs(dependents, heads).items()
        }


def _exp(logs: Array) -> Array:
    return np.exp(logs, dtype=float)


def _scorers_vote(words: Array, votes: Array, n: int) -> Array:
    """[n]: its log."""
    return np.log1p(DISSENT * np.bincount(words, votes, n))


def _mixed(scores: Array, own: Array, rows: Array, columns: Array, votes: Array) -> Array:
    """[rows, columns] of log probabilities, from the scorer's with its ``own`` log vote in each."""
    mixed, cast = np.empty_like(scores), np.zeros((len(scores), scores.shape[1] + 1))
    _mix(scores, own, rows, columns.astype(int), votes, cast, mixed)
    return mixed


@kernel
def _mix(
    scores: Array, own: Array, rows: Array, columns: Array, votes: Array, cast: Array, mixed: Array
) -> None:
    """The first column of ``cast`` is for each row's total. A vote in row -1 is left out."""
    totals, by_cell = cast[:, 0], cast[:, 1:]
    for vote in range(len(votes)):
        if rows[vote] >= 0:
            totals[rows[vote]] += votes[vote]
            by_cell[rows[vote], columns[vote]] += votes[vote]
    for row in range(len(scores)):
        totals[row] = np.logaddexp(own[row], np.log(totals[row]))
        share, given, out = np.float32(own[row] - totals[row]), scores[row], mixed[row]
        for column in range(len(out)):
            out[column] = given[column] + share
    for vote in range(len(votes)):
        cell = rows[vote], columns[vote]
        if rows[vote] >= 0 and by_cell[cell]:
            mixed[cell] = np.logaddexp(mixed[cell], np.log(by_cell[cell]) - totals[rows[vote]])
            by_cell[cell] = 0.0


@kernel
def _add_to_spines(
    spines: Array, ends: Array, words: Array, rows: Array, shares: Array, found: Array
) -> None:
    for match in range(len(rows)):
        for place in range(ends[rows[match] - 1], ends[rows[match]]):
            found[words[match], spines[place]] += shares[match]


def columns_of(scorer: Scorer, kind: str, labels: Iterable[str]) -> Array:
    """A scorer's column for each label. The last is for those that it does not list."""
    known = dict(zip(scorer.labels[kind], count()))
    return np.array([known.get(label, len(known) - 1) for label in labels], int)


def surprises(
    scorer: Scorer, examples: Sequence[Example], scored: Iterable[Scores]
) -> Iterator[Array]:
    """[words, 2] for each: the scorer's chance of a wrong category or entry, and of a wrong arc."""
    for example, scores in zip(examples, scored, strict=True):
        words, heads = np.arange(len(example.words)), np.array(example.heads)
        logs = {
            kind: each[words, columns_of(scorer, kind, example.labels(kind))]
            for kind, each in {**scores.words, **scores.arcs(words, heads)}.items()
        }
        labels = logs["category"] + logs["frame"] + logs["inflection"]
        yield -np.expm1(np.column_stack([labels, scores.heads[words, heads] + logs["annotation"]]))

"""The output layers, which both scorers share: from a vector for each word to `Scores`.

A word's vector has six parts of H. One is for its own labels, three are for `arc_scores`, and
two are for the labels of arcs, as their dependent and as their head (Kiperwasser and Goldberg
2016).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers import RARE, Example, Scorer
from lfgdop.dop.scorers.layers import (
    BUCKETS,
    NO_LABEL,
    F,
    Matrix,
    arc_scores,
    distance_buckets,
    head_errors,
    linear,
    log_softmax,
    softmax_errors,
    sum_by,
)

Labels = dict[str, list[str]]
"""By kind. In an output layer, the kinds' columns stand side by side in this order."""
PARTS = 6
MOST_LABELS, LEAST_SHARE = 1000, 1 / 30_000
"""A label that is rarer than this in its kind is not learned well enough to be worth its time."""
MOST_HELD_OUT = 300
WORD_WEIGHT = 0.5
"""Of the loss for a word's own labels, against that for its head and for its arc's labels."""
_TEMPERATURES = np.geomspace(0.8, 3.2, 15)
_UNFITTED, _PRIOR_WEIGHT = 1.5, 10
"""The temperature if no sentence is held out, and how strongly fitted ones are drawn to it."""


def parts(vectors: Any) -> tuple[Any, Any, Any, Any]:
    """Views of [..., 6H]: for word labels, arcs, and arc labels as dependent and as head."""
    h = vectors.shape[-1] // PARTS
    return (
        vectors[..., :h],
        vectors[..., h : 4 * h],
        vectors[..., 4 * h : 5 * h],
        vectors[..., 5 * h :],
    )


@dataclass
class Outputs:
    word_labels: Labels
    arc_labels: Labels
    temperatures: dict[str, float]
    """By which the scores of ``heads`` and of each kind are divided, to fit unseen text."""
    distances: Matrix
    """[BUCKETS, H]"""
    label_distances: Matrix
    words: Matrix
    """[H + 1, word labels]"""
    arcs: Matrix
    """[H + 1, arc labels]"""

    @classmethod
    def untrained(
        cls, examples: Sequence[Example], width: int, random: np.random.Generator
    ) -> Outputs:
        words = common_labels(example.word_labels for example in examples)
        arcs = common_labels(example.arc_labels for example in examples)
        shapes = [(BUCKETS, width)] * 2
        shapes += [(width + 1, sum(map(len, labels.values()))) for labels in (words, arcs)]
        temperatures = dict.fromkeys(["heads", *words, *arcs], 1.0)
        return cls(words, arcs, temperatures, *(Matrix.random(*shape, random) for shape in shapes))

    @property
    def matrices(self) -> list[Matrix]:
        return [self.distances, self.label_distances, self.words, self.arcs]

    def targets(self, examples: Sequence[Example]) -> Array:
        """[words, 1 + kinds]: the head, then each label's place in its kind or `NO_LABEL`."""
        targets = [[head for example in examples for head in example.heads]]
        for kind, names in (self.word_labels | self.arc_labels).items():
            numbers = {name: number for number, name in enumerate(names)} | {"": NO_LABEL}
            given = (example.labels(kind) for example in examples)
            targets.append([numbers.get(label, len(names) - 1) for own in given for label in own])
        return np.array(targets).T

    def arc_hidden(self, vectors: Array, dependents: Array, heads: Array, buckets: Array) -> Array:
        """[arcs, H], from which their labels are scored."""
        *_, as_dependent, as_head = parts(vectors)
        hidden = as_dependent[dependents] + as_head[heads] + self.label_distances.weights[buckets]
        return np.maximum(hidden, 0, out=hidden)

    def backward(self, vectors: Array, lengths: Array, targets: Array) -> Array:
        """The cross-entropy's gradient for a batch's vectors [N, 6H]. It sets the matrices' too."""
        gradient = np.empty_like(vectors)
        word, arc, *_ = parts(vectors)
        by_word, by_arc, by_dependent, by_head = parts(gradient)
        heads, *labels = targets.T.copy()

        scores, backward = linear(np.maximum(word, 0), self.words)
        errors = _label_errors(scores, self.word_labels, labels)
        errors *= F(WORD_WEIGHT)
        by_word[:] = backward(errors) * (word > 0)

        scores, backward = arc_scores(arc, lengths, self.distances)
        by_arc[:] = backward(head_errors(scores, heads))

        rows, head_places = np.arange(len(vectors)), heads.clip(0)
        places, sentences = divmod(rows, len(lengths))
        head_rows = head_places * len(lengths) + sentences
        buckets = distance_buckets(scores.shape[1])[places, head_places]
        hidden = self.arc_hidden(vectors, rows, head_rows, buckets)
        scores, backward = linear(hidden, self.arcs)
        errors = _label_errors(scores, self.arc_labels, labels[len(self.word_labels) :])
        by_dependent[:] = by_hidden = backward(errors) * (hidden > 0)
        by_head[:] = sum_by(head_rows, by_hidden, len(rows))
        self.label_distances.gradient[:] = sum_by(buckets, by_hidden, BUCKETS)
        return gradient

    def calibrate(self, held_out: Sequence[Example], scorer: Scorer) -> None:
        """Set the temperatures, from 1, to those that fit these sentences (Guo et al. 2017)."""
        prior = _PRIOR_WEIGHT * np.log(_TEMPERATURES / _UNFITTED) ** 2
        losses = {kind: prior.copy() for kind in self.temperatures}
        for example in held_out:
            scores, targets = scorer.score(example.words), self.targets([example]).T
            arcs = scores.arcs(np.arange(len(example.words)), targets[0])
            kinds = {"heads": scores.heads, **scores.words, **arcs}
            for (kind, own), gold in zip(kinds.items(), targets, strict=True):
                given = np.flatnonzero(gold != NO_LABEL)
                cooled = log_softmax(own / _TEMPERATURES.astype(F)[:, None, None])
                losses[kind] -= cooled[:, given, gold[given]].sum(1)
        self.temperatures = {k: float(_TEMPERATURES[loss.argmin()]) for k, loss in losses.items()}


class SentenceScores:
    def __init__(self, outputs: Outputs, vectors: Array) -> None:
        self._outputs, self._vectors = outputs, vectors
        word, arc, *_ = parts(vectors)
        scores, _ = arc_scores(arc, np.array([len(vectors)]), outputs.distances)
        self.heads = log_softmax(scores[0] / outputs.temperatures["heads"])
        self.words = self._labelled(np.maximum(word, 0), outputs.words, outputs.word_labels)

    def arcs(self, dependents: Array, heads: Array) -> Mapping[str, Array]:
        buckets = distance_buckets(len(self._vectors))[dependents, heads]
        hidden = self._outputs.arc_hidden(self._vectors, dependents, heads, buckets)
        return self._labelled(hidden, self._outputs.arcs, self._outputs.arc_labels)

    def _labelled(self, hidden: Array, matrix: Matrix, labels: Labels) -> Mapping[str, Array]:
        scores, _ = linear(hidden, matrix)
        return {
            kind: log_softmax(scores[:, own] / self._outputs.temperatures[kind])
            for kind, own in columns(labels).items()
        }


def held_out_of(examples: Sequence[Example], share: float) -> Array:
    """The numbers of sentences to fit weights on: in runs, so that their topics are new too."""
    run = min(int(share * len(examples)), MOST_HELD_OUT) // 5
    return np.add.outer(np.arange(1, 10, 2) * len(examples) // 10, np.arange(run)).ravel()


def batches_of(
    sentences: Array, lengths: Array, words: int, random: np.random.Generator
) -> list[Array]:
    """Shuffled batches of about this many words, in sentences of like length to save padding."""
    order = sentences[np.argsort(lengths[sentences] + random.random(len(sentences)))]
    numbers = (np.cumsum(lengths[order]) - 1) // words
    batches = np.split(order, np.flatnonzero(np.diff(numbers)) + 1)
    return [batches[number] for number in random.permutation(len(batches))]


def _label_errors(scores: Array, labels: Labels, targets: list[Array]) -> Array:
    for own, gold in zip(columns(labels).values(), targets, strict=False):
        softmax_errors(scores, own.start, own.stop, gold)
    return scores


def common_labels(sentences: Iterable[Mapping[str, list[str]]]) -> Labels:
    counts: dict[str, Counter[str]] = {}
    for sentence in sentences:
        for kind, labels in sentence.items():
            counts.setdefault(kind, Counter()).update(labels)
    common = {}
    for kind, seen in counts.items():
        least = LEAST_SHARE * seen.total()
        del seen[""], seen[RARE]
        common[kind] = [*(label for label, n in seen.most_common(MOST_LABELS) if n >= least), RARE]
    return common


def columns(labels: Labels) -> dict[str, slice]:
    ends = accumulate(map(len, labels.values()))
    return {
        kind: slice(end - len(labels[kind]), end) for kind, end in zip(labels, ends, strict=True)
    }

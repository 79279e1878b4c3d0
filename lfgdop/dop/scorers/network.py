"""The built-in scorer: a small BiLSTM that reads the spelling of words.

*sleeps* goes in as the sum of embeddings for ``sleeps``, ``-s``, ``-ps``, ``sle-``, ``eep`` and so
on. After the BiLSTM, each word has one vector for its own labels, and others for its part as
a dependent and as a head, from which arcs and their labels are scored (Kiperwasser and Goldberg
2016).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple
from zlib import crc32

import numpy as np

from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers.labels import BUCKETS, Labels, columns, distance_buckets, log_softmax
from lfgdop.dop.scorers.layers import Backward, F, Matrix, arc_scores, bilstm, embed, linear
from lfgdop.text import normalize

FEATURES = 24
"""The most that a word has. The first is the word itself."""


@lru_cache(maxsize=20_000)
def word_features(word: str) -> Array:
    """[FEATURES] hashes, padded with zeros."""
    word = normalize(word)
    lower = word.lower()
    kinds = (
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in word
    )
    parts = [f"={lower}", "#" + "".join(kind for kind, _ in groupby(kinds))[:5]]
    parts += [f">{lower[-n:]}" for n in range(1, min(len(lower), 6))]
    parts += [f"<{lower[:n]}" for n in range(1, min(len(lower) + 1, 7))]
    parts += [f"~{lower[n : n + 3]}" for n in range(len(lower) - 4, 0, -1)[: FEATURES - len(parts)]]
    hashes = np.zeros(FEATURES, np.uint32)
    hashes[: len(parts)] = [crc32(part.encode(errors="replace")) for part in parts]
    return hashes


class Vectors(NamedTuple):
    """What the output layers know of each word. H is the network's width."""

    word: Array
    """[N, H], for the word's own labels."""
    dependent: Array
    """[N, 2H], for choosing its head."""
    head: Array
    """[N, H], for being chosen."""
    label_dependent: Array
    """[N, H], for the labels of the arc from its head."""
    label_head: Array
    """[N, H], for the labels of arcs to its dependents."""

    @classmethod
    def of(cls, joined: Array) -> Vectors:
        h = joined.shape[1] // 6
        return cls(*(joined[:, a * h : b * h] for a, b in ((0, 1), (1, 3), (3, 4), (4, 5), (5, 6))))


@dataclass
class Network:
    word_labels: Labels
    arc_labels: Labels
    depth: int
    features: Array
    """The hashes of the features that have an embedding, in order, after a zero."""
    embeddings: Array
    """[features, H]"""
    weights: Array
    """The `matrices`, end to end."""
    temperatures: dict[str, float]
    """By which the scores of ``heads`` and of each kind are divided, to fit unseen text."""

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.word_labels | self.arc_labels

    def shapes(self) -> dict[str, tuple[int, int]]:
        h = self.embeddings.shape[1]
        shapes = {}
        for layer in range(self.depth):
            shapes[f"entry {layer}"] = (2 * h if layer else h) + 1, 6 * h
            shapes[f"rightward {layer}"] = shapes[f"leftward {layer}"] = h, 3 * h
        return shapes | {
            "vectors": (2 * h + 1, 6 * h),
            "distances": (BUCKETS, h),
            "label distances": (BUCKETS, h),
            "word labels": (h + 1, sum(map(len, self.word_labels.values()))),
            "arc labels": (h + 1, sum(map(len, self.arc_labels.values()))),
        }

    @cached_property
    def matrices(self) -> dict[str, Matrix]:
        shapes = self.shapes()
        ends = list(accumulate(rows * width for rows, width in shapes.values()))
        parts = zip(shapes.items(), np.split(self.weights, ends), strict=False)
        return {name: Matrix(part.reshape(shape)) for (name, shape), part in parts}

    def lookup(self, words: Iterable[str]) -> Array:
        """[words, FEATURES]: rows of `embeddings`."""
        hashes = np.array([word_features(word) for word in words])
        places = self.features.searchsorted(hashes, "right") - 1
        return places * (self.features[places] == hashes)

    def encode(
        self, features: Array, lengths: Array, dropout: Callable[[Array], Array] | None = None
    ) -> tuple[Vectors, Backward]:
        """The backward pass ends at the sums of embeddings. ``dropout`` gives a mask."""
        matrices, tape = self.matrices, []
        states = embedded = embed(features, self.embeddings)
        for layer in range(self.depth):
            mask = dropout(states) if dropout else F(1)
            recurrent = matrices[f"rightward {layer}"], matrices[f"leftward {layer}"]
            added, backward = bilstm(states * mask, lengths, matrices[f"entry {layer}"], recurrent)
            states = states + added if layer else added
            tape.append((mask, backward))
        last_mask = dropout(states) if dropout else F(1)
        joined, vectors_backward = linear(states * last_mask, matrices["vectors"])
        vectors = Vectors.of(joined)
        np.maximum(vectors.word + embedded, 0, out=vectors.word)

        def encode_backward(by_joined: Array) -> Array:
            by_word = Vectors.of(by_joined).word
            by_word *= vectors.word > 0
            gradient = vectors_backward(by_joined) * last_mask
            for layer, (mask, backward) in reversed(list(enumerate(tape))):
                gradient = backward(gradient) * mask + (gradient if layer else by_word)
            return gradient

        return vectors, encode_backward

    def arc_inputs(self, vectors: Vectors, lengths: Array) -> tuple[Array, Array, Array, Array]:
        """The first arguments of `arc_scores`."""
        steps = len(vectors.head) // len(lengths)
        dependents, heads = (
            each.copy().reshape(steps, len(lengths), -1)
            for each in (vectors.dependent, vectors.head)
        )
        return dependents, heads, self.matrices["distances"].weights, distance_buckets(steps)

    def arc_hidden(
        self, vectors: Vectors, dependents: Array, heads: Array, buckets: Array
    ) -> Array:
        """[arcs, H], from which their labels are scored."""
        hidden = vectors.label_dependent[dependents] + vectors.label_head[heads]
        hidden += self.matrices["label distances"].weights[buckets]
        return np.maximum(hidden, 0, out=hidden)

    def score(self, sentences: Iterable[Sequence[str]]) -> Iterator[NetworkScores]:
        return (NetworkScores(self, words) for words in sentences)


class NetworkScores:
    def __init__(self, network: Network, words: Sequence[str]) -> None:
        lengths = np.array([len(words)])
        self._network = network
        self._vectors, _ = network.encode(network.lookup(words), lengths)
        dependents, heads, distances, self._buckets = network.arc_inputs(self._vectors, lengths)
        scores = arc_scores(dependents, heads, distances, self._buckets, lengths)[0]
        self.heads = log_softmax(scores / network.temperatures["heads"])
        self.words = self._labelled(self._vectors.word, "word labels", network.word_labels)

    def arcs(self, dependents: Array, heads: Array) -> Mapping[str, Array]:
        buckets = self._buckets[dependents, heads]
        hidden = self._network.arc_hidden(self._vectors, dependents, heads, buckets)
        return self._labelled(hidden, "arc labels", self._network.arc_labels)

    def _labelled(self, hidden: Array, layer: str, labels: Labels) -> Mapping[str, Array]:
        scores, _ = linear(hidden, self._network.matrices[layer])
        return {
            kind: log_softmax(scores[:, own] / self._network.temperatures[kind])
            for kind, own in columns(labels).items()
        }

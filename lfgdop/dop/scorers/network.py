"""The built-in scorer: a small network that reads the spelling of words.

*sleeps* goes in as the sum of embeddings for ``sleeps``, ``-s``, ``-ps``, ``sle-`` and so on.
A BiLSTM reads the sentence, and each word makes a first guess at its head. It then hears from
that head and from its own likely dependents, and a second BiLSTM reads the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from zlib import crc32

import numpy as np

from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers.layers import (
    Attention,
    Backward,
    BiLSTM,
    F,
    Matrix,
    attend,
    bilstm,
    embed,
    linear,
)
from lfgdop.dop.scorers.outputs import Outputs, SentenceScores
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


@dataclass
class Network:
    """H is its width."""

    features: Array
    """The hashes of the features that have an embedding, in order, after a zero."""
    embeddings: Array
    """[features, H]"""
    lower: BiLSTM
    attention: Attention
    upper: BiLSTM
    vectors: Matrix
    """[2H + 1, 6H]"""
    outputs: Outputs

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.outputs.word_labels | self.outputs.arc_labels

    def score(self, sentences: Iterable[Sequence[str]]) -> Iterator[SentenceScores]:
        for words in sentences:
            vectors, _ = self.encode(self.lookup(words), np.array([len(words)]))
            yield SentenceScores(self.outputs, vectors)

    def lookup(self, words: Iterable[str]) -> Array:
        """[words, FEATURES]: rows of `embeddings`."""
        hashes = np.array([word_features(word) for word in words])
        places = self.features.searchsorted(hashes, "right") - 1
        return places * (self.features[places] == hashes)

    def encode(
        self,
        features: Array,
        lengths: Array,
        heads: Array | None = None,
        masks: Sequence[Array | F] = (F(1),) * 4,
    ) -> tuple[Array, Backward]:
        """[N, FEATURES] → [N, 6H]. The backward pass ends at the sums of embeddings.

        Training gives the gold ``heads``, and dropout's ``masks`` for the input of each layer.
        """
        width = self.embeddings.shape[1]
        embedded = embed(features, self.embeddings) * masks[0]
        states, lower_backward = bilstm(embedded, lengths, self.lower)
        heard, attention_backward = attend(states * masks[1], lengths, self.attention, heads)
        states = states + heard
        added, upper_backward = bilstm(states * masks[2], lengths, self.upper)
        vectors, vectors_backward = linear((states + added) * masks[3], self.vectors)
        vectors[:, :width] += embedded

        def backward(by_vectors: Array) -> Array:
            gradient = vectors_backward(by_vectors) * masks[3]
            gradient += upper_backward(gradient) * masks[2]
            gradient += attention_backward(gradient) * masks[1]
            return (lower_backward(gradient) + by_vectors[:, :width]) * masks[0]

        return vectors, backward

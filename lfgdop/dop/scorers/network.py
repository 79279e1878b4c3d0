"""The built-in scorer: a small network that reads the spelling of words.

*sleeps* goes in as the sum of embeddings for ``sleeps``, ``-s``, ``-ps``, ``sle-`` and so on.
A BiLSTM reads the sentence, and each word makes a first guess at its head. It then hears from
that head and from its own likely dependents, and a second BiLSTM reads the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers.features import Dictionary, places_in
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


@dataclass
class Network:
    """H is its width."""

    dictionary: Dictionary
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

    encoder = None

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.outputs.word_labels | self.outputs.arc_labels

    def score(self, words: Sequence[str]) -> SentenceScores:
        vectors, _ = self.encode(self.lookup(words), np.array([len(words)]))
        return SentenceScores(self.outputs, vectors)

    def lookup(self, words: Iterable[str]) -> Array:
        """[words, FEATURES]: rows of `embeddings`."""
        return places_in(self.features, self.dictionary.features(words))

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

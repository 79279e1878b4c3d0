"""Training the built-in network: seeded, on one thread, so that a corpus always gives the same."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lfgdop.dop.kernel import Array, kernel
from lfgdop.dop.scorers import Example, Trained
from lfgdop.dop.scorers.features import Dictionary
from lfgdop.dop.scorers.layers import BUCKETS, NO_LABEL, Attention, BiLSTM, F, Matrix
from lfgdop.dop.scorers.network import Network
from lfgdop.dop.scorers.outputs import PARTS, Outputs, batches_of, held_out_of
from lfgdop.running.progress import track
from lfgdop.running.runtime import one_blas_thread

MOST_FEATURES = 30_000


class Plan(NamedTuple):
    width: int = 64
    epochs: int = 5
    batch_words: int = 300
    learning_rate: float = 0.0033
    embedding_rate: float = 0.07
    weight_decay: float = 0.5
    dropout: float = 0.03
    input_dropout: float = 0.08
    rarity: float = 4
    """A feature that is seen so many times is dropped half of the time."""


def plan_for(words: int) -> Plan:
    if words < 300:
        return Plan(16, 12, learning_rate=0.02, embedding_rate=0.2)
    if words < 5000:
        return Plan(32, 20, 200, learning_rate=0.005, dropout=0.2, input_dropout=0.25, rarity=2)
    if words < 100_000:
        return Plan(
            epochs=min(24, 700_000 // words),
            learning_rate=0.0025,
            weight_decay=1,
            dropout=0.2,
            input_dropout=0.2,
            rarity=8,
        )
    return Plan()


def train_network(examples: Sequence[Example], plan: Plan | None = None) -> Trained:
    """The held-out sentences wait until the last quarter of the epochs."""
    lengths = np.array([len(example.words) for example in examples])
    plan, random = plan or plan_for(lengths.sum()), np.random.default_rng(0)
    trainer = Trainer(examples, plan, random)
    everything, held_out = np.arange(len(examples)), held_out_of(examples, 0.1)
    late = max(1, plan.epochs // 4)
    early, last = (
        [b for _ in range(epochs) for b in batches_of(own, lengths, plan.batch_words, random)]
        for own, epochs in (
            (np.delete(everything, held_out), plan.epochs - late),
            (everything, late),
        )
    )
    network, batches = trainer.network, early + last
    with one_blas_thread():
        for step, sentences in enumerate(track(batches, "Training the scorer")):
            if step == len(early):
                unseen = [examples[number] for number in held_out]
                network.outputs.calibrate(unseen, network)
                untaught = deepcopy(network)
            done = (step + 0.5) / len(batches)
            trainer.step(step, sentences, min(done / 0.03, 1, (1 - done) / 0.7))
    return Trained(network, untaught, held_out)


def untrained(
    examples: Sequence[Example], dictionary: Dictionary, features: Array, h: int, random: Generator
) -> Network:
    def matrix(rows: int, columns: int) -> Matrix:
        return Matrix.random(rows, columns, random)

    lower, upper = (
        BiLSTM(matrix(inputs + 1, 6 * h), matrix(h, 3 * h), matrix(h, 3 * h))
        for inputs in (h, 2 * h)
    )
    for layer in (lower, upper):
        # Cells start by keeping most of what they hold.
        layer.entry.weights[-1].reshape(2, 3, h)[:, 1] += 0.5
    return Network(
        dictionary,
        features,
        0.02 * random.standard_normal((len(features), h), F),
        lower,
        Attention(matrix(2 * h + 1, 3 * (h // 2) + 2 * h), matrix(BUCKETS, h // 2)),
        upper,
        matrix(2 * h + 1, PARTS * h),
        Outputs.untrained(examples, h, random),
    )


class Trainer:
    """The corpus is in arrays with a row for each word, and a last row for padding."""

    def __init__(self, examples: Sequence[Example], plan: Plan, random: Generator) -> None:
        self.plan, self.random = plan, random
        self.lengths = np.array([len(example.words) for example in examples])
        self.starts = np.cumsum(self.lengths) - self.lengths
        types = Counter(word for example in examples for word in example.words)
        dictionary = Dictionary.for_corpus(types)
        hashes = dictionary.features(types)
        seen, places = np.unique(np.append(np.uint32(0), hashes), return_inverse=True)
        counts = np.bincount(places[1:], np.repeat(list(types.values()), hashes.shape[1]))
        counts[0] = np.inf
        common = np.sort(np.argsort(-counts, kind="stable")[:MOST_FEATURES])
        self.network = network = untrained(examples, dictionary, seen[common], plan.width, random)

        numbers = {word: number for number, word in enumerate(types)}
        self.tokens = np.array([*(numbers[word] for e in examples for word in e.words), -1])
        padding = (0, 1), (0, 0)
        self.features = np.pad(network.lookup(types), padding)
        self.targets = np.pad(network.outputs.targets(examples), padding, constant_values=NO_LABEL)
        self.chances = (0.95 / (1 + plan.rarity / counts[common]))[self.features].astype(F)
        """[word types, FEATURES]: of a feature being kept in a step."""
        self.chances[:, 0] *= 0.95

        # Random numbers are slow, so masks are cut from two long ones.
        noise = random.random(min(1 << 20, 8 * len(self.tokens) * plan.width), F)
        self.masks = [(noise > rate) / F(1 - rate) for rate in (plan.input_dropout, plan.dropout)]
        self.squares = np.zeros(len(common), F)
        lower, upper = network.lower, network.upper
        shares = [
            (0.4, [*lower[1:], *upper[1:]]),
            (1.0, [lower.entry, upper.entry, *network.attention, network.vectors]),
            (2.0, network.outputs.matrices),
        ]
        self.optimisers = [
            (share, Shampoo(m)) for share, own in shares for m in own if m.weights.size
        ]

    def step(self, step: int, sentences: Array, schedule: float) -> None:
        network, plan, lengths = self.network, self.plan, self.lengths[sentences]
        places = np.arange(lengths.max())[:, None]
        rows = np.where(places < lengths, self.starts[sentences] + places, -1).ravel()
        tokens, targets = self.tokens[rows], self.targets[rows]
        features = self.features[tokens]
        features *= self.random.random(features.shape, F) < self.chances[tokens]
        masks = [self._mask(self.masks[0], len(rows), plan.width)]
        masks += [self._mask(self.masks[1], len(rows), 2 * plan.width) for _ in range(3)]

        vectors, backward = network.encode(features, lengths, targets[:, 0], masks)
        by_embedded = backward(network.outputs.backward(vectors, lengths, targets))

        for share, optimiser in self.optimisers:
            optimiser.step(step, share * schedule * plan.learning_rate, plan.weight_decay)
        self.squares *= F(0.995)
        rate = F(plan.embedding_rate * schedule**0.5)
        _adagrad(network.embeddings, self.squares, features, by_embedded, rate)

    def _mask(self, masks: Array, rows: int, columns: int) -> Array:
        start = self.random.integers(max(1, len(masks) - rows * columns))
        return np.resize(masks[start : start + rows * columns], (rows, columns))


class Shampoo:
    """Momentum, whitened over a matrix's rows (Gupta et al. 2018, on one side), at a fixed norm."""

    MOMENTUM, DAMPING = F(0.8), F(0.1)

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self.momentum = matrix, np.zeros_like(matrix.weights)
        self.covariance = np.zeros((len(matrix.weights),) * 2, F)

    def step(self, step: int, rate: float, decay: float) -> None:
        weights, gradient = self.matrix.weights, self.matrix.gradient
        gradient *= F(1 / (np.linalg.norm(gradient) + 1e-12))
        self.momentum *= self.MOMENTUM
        self.momentum += gradient
        if step % 4 == 0:
            self.covariance += F(0.05) * (gradient @ gradient.T - self.covariance)
        if step in (4, 12) or step % 48 == 0:
            values, vectors = np.linalg.eigh(self.covariance)
            values = values.clip(0) / (values.mean() + F(1e-20)) + self.DAMPING
            self.whitening = (vectors / np.sqrt(values)) @ vectors.T
        update = self.whitening @ self.momentum
        update *= F(rate * weights.size**0.5 / (np.linalg.norm(update) + 1e-12))
        weights *= F(1 - rate * decay)
        weights -= update


@kernel
def _adagrad(embeddings: Array, squares: Array, features: Array, gradient: Array, rate: F) -> None:
    """One step for the embeddings in use, with one sum of squares for each."""
    for word in range(len(features)):
        own, square = gradient[word], F(0)
        for n in range(len(own)):
            square += own[n] * own[n]
        for feature in features[word]:
            if feature:
                squares[feature] += square / len(own)
                row, step = embeddings[feature], rate / np.sqrt(squares[feature] + F(0.05))
                for n in range(len(own)):
                    row[n] -= step * own[n]

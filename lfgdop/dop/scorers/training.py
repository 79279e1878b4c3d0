"""Training the built-in network: seeded, on one thread, so that a corpus always gives the same."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lfgdop.dop.kernel import Array, kernel
from lfgdop.dop.scorers import Example
from lfgdop.dop.scorers.labels import BUCKETS, NO_LABEL, Labels, columns, common_labels, numbered
from lfgdop.dop.scorers.layers import F, Matrix, arc_scores, arc_scores_backward, linear
from lfgdop.dop.scorers.network import Network, Vectors, word_features
from lfgdop.progress import track
from lfgdop.runtime import one_blas_thread

MOST_FEATURES = 30_000


class Plan(NamedTuple):
    width: int = 64
    depth: int = 3
    epochs: float = 5
    batch_words: int = 400
    rate: float = 0.004
    embedding_rate: float = 0.1
    dropout: float = 0.1
    feature_dropout: float = 0.1
    word_dropout: float = 0.2
    momentum: float = 0.9
    decay: float = 0.0
    power: float = 0.5
    damping: float = 1e-3


def plan_for(words: int) -> Plan:
    if words < 300:
        return Plan(16, 1, 15, rate=0.03)
    if words < 5000:
        return Plan(32, 2, 15, 200, rate=0.01, dropout=0.2)
    return Plan(epochs=min(20, max(5, 600_000 / words)), dropout=0.1 if words > 1e5 else 0.25)


class Batch(NamedTuple):
    """N = T·B rows, as in `layers`. Padding has no features, and `NO_LABEL` for each target."""

    lengths: Array
    features: Array
    heads: Array
    word_labels: Array
    arc_labels: Array


class Corpus:
    """The examples as arrays with a row for each word, and a last row for padding."""

    def __init__(self, examples: Sequence[Example], network: Network) -> None:
        lengths = [len(example.words) for example in examples]
        self.lengths, self.starts = np.array(lengths), np.cumsum([0, *lengths[:-1]])
        types: dict[str, int] = {}
        tokens = [types.setdefault(word, len(types)) for e in examples for word in e.words]
        self.tokens = np.array([*tokens, -1])
        self.features = np.pad(network.lookup(types), ((0, 1), (0, 0)))
        self.heads = np.array([*(head for e in examples for head in e.heads), NO_LABEL])
        self.word_labels, self.arc_labels = (
            np.pad(numbered(labels, given, lengths), ((0, 1), (0, 0)), constant_values=NO_LABEL)
            for labels, given in (
                (network.word_labels, [example.word_labels for example in examples]),
                (network.arc_labels, [example.arc_labels for example in examples]),
            )
        )

    def batch(self, sentences: Array) -> Batch:
        lengths = self.lengths[sentences]
        places = np.arange(lengths.max())[:, None]
        rows = np.where(places < lengths, self.starts[sentences] + places, -1).ravel()
        features = self.features[self.tokens[rows]]
        return Batch(
            lengths, features, self.heads[rows], self.word_labels[rows], self.arc_labels[rows]
        )

    def epoch(self, sentences: Array, words: int, random: np.random.Generator) -> list[Array]:
        """Batches of about this many words, in sentences of like length, to save padding."""
        order = sentences[np.argsort(self.lengths[sentences] + random.random(len(sentences)))]
        numbers = (np.cumsum(self.lengths[order]) - 1) // words
        batches = np.split(order, np.flatnonzero(np.diff(numbers)) + 1)
        return [batches[number] for number in random.permutation(len(batches))]


def train_network(examples: Sequence[Example], plan: Plan | None = None) -> Network:
    plan = plan or plan_for(sum(len(example.words) for example in examples))
    random = np.random.default_rng(0)
    network = untrained(examples, plan, random)
    corpus = Corpus(examples, network)
    everything = np.arange(len(examples))
    epochs = [
        corpus.epoch(everything, plan.batch_words, random) for _ in range(int(plan.epochs) + 1)
    ]
    batches = [batch for epoch in epochs for batch in epoch][: round(plan.epochs * len(epochs[0]))]
    optimisers = [
        Shampoo(matrix, plan) for matrix in network.matrices.values() if matrix.weights.size
    ]
    squares = np.zeros(len(network.features), F)
    noise = random.random(min(1 << 20, 64 * len(corpus.tokens) * plan.width), F)
    masks = (noise > plan.dropout) / F(1 - plan.dropout)

    def dropout(states: Array) -> Array:
        if states.size >= len(masks):
            return np.resize(masks, states.shape)
        start = random.integers(len(masks) - states.size)
        return masks[start : start + states.size].reshape(states.shape)

    with one_blas_thread():
        for step, sentences in enumerate(track(batches, "Training the scorer")):
            batch = corpus.batch(sentences)
            chances = random.random(batch.features.shape, F)
            batch.features[chances < plan.feature_dropout] = 0
            batch.features[chances[:, 0] < plan.word_dropout, 0] = 0
            by_embedded = backpropagate(network, batch, dropout)
            done = (step + 0.5) / len(batches)
            schedule = min(done / 0.03, 1, (1 - done) / 0.7)
            for optimiser in optimisers:
                optimiser.step(step, plan.rate * schedule)
            rate = F(plan.embedding_rate * schedule**0.5)
            _adagrad(network.embeddings, squares, batch.features, by_embedded, rate)
    return network


def untrained(examples: Sequence[Example], plan: Plan, random: np.random.Generator) -> Network:
    hashes = np.array([word_features(word) for example in examples for word in example.words])
    seen, counts = np.unique(hashes[hashes > 0], return_counts=True)
    common = seen[np.argsort(-counts, kind="stable")[:MOST_FEATURES]]
    features = np.sort(np.append(np.uint32(0), common))
    word_labels = common_labels(example.word_labels for example in examples)
    arc_labels = common_labels(example.arc_labels for example in examples)
    embeddings = 0.02 * random.standard_normal((len(features), plan.width), F)
    temperatures = dict.fromkeys(["heads", *word_labels, *arc_labels], 1.0)
    network = Network(
        word_labels, arc_labels, plan.depth, features, embeddings, np.zeros(0), temperatures
    )
    network.weights = np.concatenate(
        [
            random.standard_normal(rows * width, F) * F(0.5 * rows**-0.5)
            for rows, width in network.shapes().values()
        ]
    )
    return network


def backpropagate(
    network: Network, batch: Batch, dropout: Callable[[Array], Array] | None = None
) -> Array:
    """Set each matrix's gradient for the cross-entropy. Gives that of the summed embeddings."""
    matrices, size = network.matrices, len(batch.lengths)
    vectors, encode_backward = network.encode(batch.features, batch.lengths, dropout)
    by_joined = np.zeros((len(batch.heads), 6 * vectors.word.shape[1]), F)
    by = Vectors.of(by_joined)

    scores, backward = linear(vectors.word, matrices["word labels"])
    by.word[:] = backward(_label_errors(scores, network.word_labels, batch.word_labels))

    inputs = dependents, heads, _, buckets = network.arc_inputs(vectors, batch.lengths)
    errors = arc_scores(*inputs, batch.lengths)
    gold = batch.heads.reshape(-1, size).T.ravel()
    _softmax_errors(errors.reshape(len(gold), -1), 0, len(buckets), gold)
    by_dependents, by_heads = np.zeros_like(dependents), np.zeros_like(heads)
    matrices["distances"].gradient.fill(0)
    arc_scores_backward(errors, *inputs, by_dependents, by_heads, matrices["distances"].gradient)
    by.dependent[:] = by_dependents.reshape(len(gold), -1)
    by.head[:] = by_heads.reshape(len(gold), -1)

    rows = np.arange(len(gold))
    places, head_places = rows // size, batch.heads.clip(0)
    head_rows, own_buckets = head_places * size + rows % size, buckets[places, head_places]
    hidden = network.arc_hidden(vectors, rows, head_rows, own_buckets)
    scores, backward = linear(hidden, matrices["arc labels"])
    by_hidden = backward(_label_errors(scores, network.arc_labels, batch.arc_labels)) * (hidden > 0)
    by.label_dependent[:] = by_hidden
    by.label_head[:] = _sum_by(head_rows, by_hidden, len(rows))
    matrices["label distances"].gradient[:] = _sum_by(own_buckets, by_hidden, BUCKETS)
    return encode_backward(by_joined)


def _label_errors(scores: Array, labels: Labels, targets: Array) -> Array:
    for own, gold in zip(columns(labels).values(), targets.T.copy(), strict=True):
        _softmax_errors(scores, own.start, own.stop, gold)
    return scores


@kernel
def _softmax_errors(scores: Array, start: int, stop: int, gold: Array) -> None:
    """Turn these columns of each row into the cross-entropy's gradient."""
    for row in range(len(scores)):
        own = scores[row][start:stop]
        top, total = own[0], F(0)
        for n in range(len(own)):
            top = max(top, own[n])
        for n in range(len(own)):
            # exp(x) = exp(x / 16) ** 16, and a short series is enough for that.
            x = max(own[n] - top, F(-20)) * F(1 / 16)
            x = F(1) + x * (F(1) + x * (F(1 / 2) + x * (F(1 / 6) + x * F(1 / 24))))
            x *= x
            x *= x
            x *= x
            own[n] = x * x
            total += x * x
        scale = F(gold[row] != NO_LABEL) / total
        for n in range(len(own)):
            own[n] *= scale
        if gold[row] != NO_LABEL:
            own[gold[row]] -= 1


@kernel
def _sum_by(groups: Array, rows: Array, count: int) -> Array:
    sums = np.zeros((count, rows.shape[1]), F)
    for row in range(len(rows)):
        total, own = sums[groups[row]], rows[row]
        for n in range(len(own)):
            total[n] += own[n]
    return sums


class Shampoo:
    """Momentum, whitened over the rows and over blocks of columns (Gupta et al. 2018)."""

    def __init__(self, matrix: Matrix, plan: Plan) -> None:
        self.matrix, self.plan = matrix, plan
        rows, width = matrix.weights.shape
        blocks = -(-width // plan.width)
        self.padded = np.zeros((rows, blocks * plan.width), F)
        self.momentum = self.padded[:, :width]
        self.covariances = np.zeros((rows, rows), F), np.zeros((blocks, plan.width, plan.width), F)

    def _blocks(self, padded: Array) -> Array:
        return padded.reshape(len(padded), -1, self.plan.width).transpose(1, 0, 2)

    def step(self, step: int, rate: float) -> None:
        weights, gradient = self.matrix.weights, self.matrix.gradient
        self.momentum *= F(self.plan.momentum)
        self.momentum += gradient
        if step < 20 or step % 4 == 0:
            padded = np.zeros_like(self.padded)
            padded[:, : gradient.shape[1]] = gradient
            blocks = self._blocks(padded)
            news = gradient @ gradient.T, blocks.transpose(0, 2, 1) @ blocks
            for covariance, new in zip(self.covariances, news, strict=True):
                covariance += F(0.05) * (new - covariance)
        if step in (0, 4, 12) or step % 32 == 0:
            self.left, self.right = map(self._inverse_root, self.covariances)
        update = np.empty_like(self.padded)
        np.matmul(self._blocks(self.left @ self.padded), self.right, out=self._blocks(update))
        update *= F(rate * weights.size**0.5 / (np.linalg.norm(update) + 1e-12))
        weights -= update[:, : weights.shape[1]]

    def _inverse_root(self, covariance: Array) -> Array:
        values, vectors = np.linalg.eigh(covariance)
        values = values.clip(0) / (values.mean() + F(1e-20)) + F(self.plan.damping)
        return (vectors * values[..., None, :] ** F(-self.plan.power)) @ vectors.swapaxes(-1, -2)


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

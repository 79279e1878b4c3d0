"""The layers of the built-in network. Each returns its output and its backward pass.

A batch is B sentences, padded to T words, and its N = T·B rows are in the order of a [T, B]
array. A backward pass takes the gradient of the output, gives that of the input, and writes that
of the weights into their ``gradient``.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from lfgdop.dop.kernel import Array, kernel

Backward = Callable[[Array], Array]
F = np.float32
HALF, ONE = F(0.5), F(1)
NO_LABEL = -1
_DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25])
BUCKETS = 2 * len(_DISTANCES) + 1


@dataclass
class Matrix:
    weights: Array

    @cached_property
    def gradient(self) -> Array:
        return np.zeros_like(self.weights)

    @classmethod
    def random(cls, rows: int, columns: int, random: np.random.Generator) -> Self:
        return cls(random.standard_normal((rows, columns), F) * F(0.5 * rows**-0.5))


class BiLSTM(NamedTuple):
    """The input and forget gates are coupled (Greff et al. 2017), so a state has three gates."""

    entry: Matrix
    """[inputs + 1, 6H]"""
    rightward: Matrix
    """[H, 3H]"""
    leftward: Matrix


class Attention(NamedTuple):
    """For a first guess at each word's head, with vectors of A."""

    vectors: Matrix
    """[2H + 1, 3A + 2H]: as a dependent (2A), as a head (A), and what it tells each (2H)."""
    distances: Matrix
    """[BUCKETS, A]"""


def linear(inputs: Array, matrix: Matrix) -> tuple[Array, Backward]:
    """[N, i] → [N, o], by weights [i + 1, o] whose last row is the bias."""
    outputs = inputs @ matrix.weights[:-1]
    outputs += matrix.weights[-1]

    def backward(gradient: Array) -> Array:
        np.matmul(inputs.T, gradient, out=matrix.gradient[:-1])
        np.matmul(np.ones(len(gradient), F), gradient, out=matrix.gradient[-1])
        return gradient @ matrix.weights[:-1].T

    return outputs, backward


def bilstm(inputs: Array, lengths: Array, layer: BiLSTM) -> tuple[Array, Backward]:
    """[N, i] → [N, 2H]"""
    entry, *recurrent = layer
    size, batch = len(recurrent[0].weights), len(lengths)
    steps = len(inputs) // batch
    summed, entry_backward = linear(inputs, entry)
    gates = summed.reshape(steps, batch, 2, 3 * size)
    # Word t is at t + 1, so that both directions start from zeros.
    cells, states = np.zeros((2, steps + 2, batch, 2, size), F)
    fed = np.zeros((2, batch, 3 * size), F)
    for step in range(steps):
        if step:
            np.matmul(states[step, :, 0], recurrent[0].weights, out=fed[0])
            np.matmul(states[-1 - step, :, 1], recurrent[1].weights, out=fed[1])
        _lstm_step(step, lengths, fed, gates, cells, states)

    def backward(gradient: Array) -> Array:
        by_output = gradient.reshape(steps, batch, 2, size)
        by_cell, by_state = np.zeros((2, 2, batch, size), F)
        transposed = [matrix.weights.T.copy() for matrix in recurrent]
        for step in reversed(range(steps)):
            _lstm_step_backward(step, lengths, by_output, by_state, by_cell, gates, cells)
            np.matmul(gates[step, :, 0], transposed[0], out=by_state[0])
            np.matmul(gates[-1 - step, :, 1], transposed[1], out=by_state[1])
        for way, before in enumerate((states[:-2], states[2:])):
            earlier, later = before.reshape(-1, 2, size), gates.reshape(-1, 2, 3 * size)
            np.matmul(earlier[:, way].T, later[:, way], out=recurrent[way].gradient)
        return entry_backward(summed)

    return states[1:-1].reshape(-1, 2 * size), backward


def arc_scores(vectors: Array, lengths: Array, distances: Matrix) -> tuple[Array, Backward]:
    """[N, 3A] → [B, dependent, head], by Σ gate · relu(dependent + head + distance).

    A word's vector holds its terms as a dependent, its gates, and its terms as a head.
    """
    shaped = np.ascontiguousarray(vectors).reshape(-1, len(lengths), vectors.shape[1])
    buckets = distance_buckets(len(shaped))

    def backward(gradient: Array) -> Array:
        by_vectors = np.zeros_like(shaped)
        distances.gradient.fill(0)
        _arcs_backward(gradient, shaped, distances.weights, buckets, by_vectors, distances.gradient)
        return by_vectors.reshape(vectors.shape)

    return _arcs(shaped, distances.weights, buckets, lengths), backward


def attend(
    inputs: Array, lengths: Array, layer: Attention, heads: Array | None
) -> tuple[Array, Backward]:
    """[N, 2H] → [N, 2H]: what each word's likely head tells it, and what its dependents do.

    The backward pass adds the gradient of half the cross-entropy of the gold ``heads`` [N]
    (syntax-aware attention: Strubell et al. 2018).
    """
    size, arc_size = inputs.shape[1] // 2, 3 * layer.distances.weights.shape[1]
    vectors, vectors_backward = linear(inputs, layer.vectors)
    scores, scores_backward = arc_scores(vectors[:, :arc_size], lengths, layer.distances)
    weights = np.exp(log_softmax(scores))
    # The root attends to nothing, and neither does padding.
    steps = len(inputs) // len(lengths)
    real = (np.arange(steps) < lengths[:, None])[..., None] * (1 - np.eye(steps, dtype=F)) * HALF
    up = weights * real
    told = _by_sentence(np.maximum(vectors[:, arc_size:], 0), lengths)
    to_dependents, to_heads = told[..., :size], told[..., size:]

    def backward(gradient: Array) -> Array:
        assert heads is not None
        by_heard = _by_sentence(gradient, lengths)
        from_heads, from_dependents = by_heard[..., :size], by_heard[..., size:]
        by_told = np.concatenate([up.mT @ from_heads, up @ from_dependents], -1) * (told > 0)
        by_weights = (from_heads @ to_dependents.mT + to_heads @ from_dependents.mT) * real
        by_scores = weights * (by_weights - (by_weights * weights).sum(-1, keepdims=True))
        by_scores += HALF * head_errors(scores, heads)
        return vectors_backward(np.hstack([scores_backward(by_scores), _by_row(by_told)]))

    return _by_row(np.concatenate([up @ to_dependents, up.mT @ to_heads], -1)), backward


def _by_sentence(rows: Array, lengths: Array) -> Array:
    """[N, i] → [B, T, i]"""
    return rows.reshape(-1, len(lengths), rows.shape[1]).swapaxes(0, 1)


def _by_row(sentences: Array) -> Array:
    return sentences.swapaxes(0, 1).reshape(-1, sentences.shape[2])


@lru_cache(maxsize=128)
def distance_buckets(length: int) -> Array:
    """[dependent, head]: a number below `BUCKETS` for the arc's direction and rough length."""
    offsets = np.arange(length) - np.arange(length)[:, None]
    return len(_DISTANCES) + np.sign(offsets) * _DISTANCES.searchsorted(abs(offsets), "right")


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(-1, keepdims=True))
    return shifted


def head_errors(scores: Array, heads: Array) -> Array:
    """Turn `arc_scores` into the gradient of the cross-entropy of ``heads`` [N]."""
    gold = heads.reshape(-1, len(scores)).T.ravel()
    softmax_errors(scores.reshape(len(gold), -1), 0, scores.shape[2], gold)
    return scores


@kernel
def _tanh(x: F) -> F:
    """Lambert's continued fraction, good to 1e-4. Unlike the library's, it is vectorised."""
    x = min(max(x, F(-4.9)), F(4.9))
    s = x * x
    above = x * (F(135135) + s * (F(17325) + s * (F(378) + s)))
    return above / (F(135135) + s * (F(62370) + s * (F(3150) + s * F(28))))


@kernel
def _lstm_step(
    step: int, lengths: Array, fed: Array, gates: Array, cells: Array, states: Array
) -> None:
    """One word each way. ``gates`` [T, B, 2, 3H] turn from sums into activations."""
    size = cells.shape[3]
    for way in range(2):
        t = len(gates) - 1 - step if way else step
        for b in range(len(lengths)):
            if t >= lengths[b]:
                continue
            gate, more = gates[t, b, way], fed[way, b]
            for n in range(3 * size):
                gate[n] = _tanh(gate[n] + more[n])
            new, forget, output = gate[:size], gate[size:], gate[2 * size :]
            old, cell, state = (
                cells[t + 2 * way, b, way],
                cells[t + 1, b, way],
                states[t + 1, b, way],
            )
            for n in range(size):
                cell[n] = new[n] + HALF * (ONE + forget[n]) * (old[n] - new[n])
            for n in range(size):
                state[n] = (ONE + output[n]) * cell[n]


@kernel
def _lstm_step_backward(
    step: int,
    lengths: Array,
    by_output: Array,
    by_state: Array,
    by_cell: Array,
    gates: Array,
    cells: Array,
) -> None:
    """``gates`` turn from activations into the gradients of their sums."""
    size = cells.shape[3]
    for way in range(2):
        t = len(gates) - 1 - step if way else step
        for b in range(len(lengths)):
            gate = gates[t, b, way]
            if t >= lengths[b]:
                for n in range(3 * size):
                    gate[n] = 0
                continue
            new, forget, output = gate[:size], gate[size:], gate[2 * size :]
            old, cell = cells[t + 2 * way, b, way], cells[t + 1, b, way]
            above, later, flow = by_output[t, b, way], by_state[way, b], by_cell[way, b]
            for n in range(size):
                total = above[n] + later[n]
                flow[n] += total * (ONE + output[n])
                output[n] = total * cell[n] * (ONE - output[n] * output[n])
            for n in range(size):
                kept = HALF * (ONE + forget[n])
                forget[n] = flow[n] * (old[n] - new[n]) * HALF * (ONE - forget[n] * forget[n])
                new[n] = flow[n] * (ONE - kept) * (ONE - new[n] * new[n])
                flow[n] *= kept


@kernel
def embed(features: Array, embeddings: Array) -> Array:
    """[N, features] → [N, E]: the sum of each word's embeddings. Feature 0 is none."""
    sums = np.zeros((len(features), embeddings.shape[1]), F)
    for word in range(len(features)):
        total = sums[word]
        for feature in features[word]:
            if feature:
                row = embeddings[feature]
                for n in range(len(row)):
                    total[n] += row[n]
    return sums


@kernel
def _arcs(vectors: Array, distances: Array, buckets: Array, lengths: Array) -> Array:
    steps, size = len(vectors), distances.shape[1]
    scores = np.full((len(lengths), steps, steps), F(-1e4))
    for b in range(len(lengths)):
        for d in range(lengths[b]):
            own, gates = vectors[d, b], vectors[d, b, size:]
            for h in range(lengths[b]):
                head, distance, total = vectors[h, b, 2 * size :], distances[buckets[d, h]], F(0)
                for n in range(size):
                    total += gates[n] * max(own[n] + head[n] + distance[n], F(0))
                scores[b, d, h] = total
    return scores


@kernel
def _arcs_backward(
    gradient: Array,
    vectors: Array,
    distances: Array,
    buckets: Array,
    by_vectors: Array,
    by_distances: Array,
) -> None:
    """Adds to the last two. Most arcs are so unlikely that they can be skipped."""
    steps, size = len(vectors), distances.shape[1]
    passed = np.empty(size, F)
    for b in range(len(gradient)):
        for d in range(steps):
            own, gates = vectors[d, b], vectors[d, b, size:]
            by_own, by_gates = by_vectors[d, b], by_vectors[d, b, size:]
            for h in range(steps):
                error = gradient[b, d, h]
                if abs(error) < 1e-4:
                    continue
                head, distance = vectors[h, b, 2 * size :], distances[buckets[d, h]]
                by_head, by_distance = by_vectors[h, b, 2 * size :], by_distances[buckets[d, h]]
                for n in range(size):
                    hidden = max(own[n] + head[n] + distance[n], F(0))
                    by_gates[n] += error * hidden
                    passed[n] = error * gates[n] * F(hidden > 0)
                for n in range(size):
                    by_own[n] += passed[n]
                    by_head[n] += passed[n]
                    by_distance[n] += passed[n]


@kernel
def softmax_errors(scores: Array, start: int, stop: int, gold: Array) -> None:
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
def sum_by(groups: Array, rows: Array, count: int) -> Array:
    sums = np.zeros((count, rows.shape[1]), F)
    for row in range(len(rows)):
        total, own = sums[groups[row]], rows[row]
        for n in range(len(own)):
            total[n] += own[n]
    return sums

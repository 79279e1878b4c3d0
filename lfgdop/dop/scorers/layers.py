"""The layers of the built-in network. Each returns its output and its backward pass.

A batch is B sentences, padded to T words, and its N = T·B rows are in the order of a [T, B]
array. A backward pass takes the gradient of the output, gives that of the input, and writes that
of the weights into their ``gradient``.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lfgdop.dop.kernel import Array, kernel

Backward = Callable[[Array], Array]
F = np.float32
HALF, ONE = F(0.5), F(1)


@dataclass
class Matrix:
    weights: Array

    @cached_property
    def gradient(self) -> Array:
        return np.zeros_like(self.weights)


def linear(inputs: Array, matrix: Matrix) -> tuple[Array, Backward]:
    """[N, i] → [N, o], by weights [i + 1, o] whose last row is the bias."""
    outputs = inputs @ matrix.weights[:-1]
    outputs += matrix.weights[-1]

    def backward(gradient: Array) -> Array:
        np.matmul(inputs.T, gradient, out=matrix.gradient[:-1])
        np.matmul(np.ones(len(gradient), F), gradient, out=matrix.gradient[-1])
        return gradient @ matrix.weights[:-1].T

    return outputs, backward


def bilstm(
    inputs: Array, lengths: Array, entry: Matrix, recurrent: tuple[Matrix, Matrix]
) -> tuple[Array, Backward]:
    """[N, i] → [N, 2H]. The input and forget gates are coupled (Greff et al. 2017)."""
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
def arc_scores(
    dependents: Array, heads: Array, distances: Array, buckets: Array, lengths: Array
) -> Array:
    """[B, T, T], from each word's vectors [T, B, A] as a dependent and as a head.

    An arc scores the sum of gate · relu(dependent + head + distance). The dependent's vector is
    followed by its gates. ``distances`` is [buckets, A], and ``buckets`` is [T, T].
    """
    steps, batch, size = heads.shape
    scores = np.full((batch, steps, steps), F(-1e4))
    for b in range(batch):
        for d in range(lengths[b]):
            own, gates = dependents[d, b], dependents[d, b, size:]
            for h in range(lengths[b]):
                head, distance, total = heads[h, b], distances[buckets[d, h]], F(0)
                for n in range(size):
                    total += gates[n] * max(own[n] + head[n] + distance[n], F(0))
                scores[b, d, h] = total
    return scores


@kernel
def arc_scores_backward(
    gradient: Array,
    dependents: Array,
    heads: Array,
    distances: Array,
    buckets: Array,
    by_dependents: Array,
    by_heads: Array,
    by_distances: Array,
) -> None:
    """Adds to the last three. Most arcs are so unlikely that they can be skipped."""
    steps, batch, size = heads.shape
    passed = np.empty(size, F)
    for b in range(batch):
        for d in range(steps):
            own, gates = dependents[d, b], dependents[d, b, size:]
            by_own, by_gates = by_dependents[d, b], by_dependents[d, b, size:]
            for h in range(steps):
                error = gradient[b, d, h]
                if abs(error) < 1e-4:
                    continue
                head, distance = heads[h, b], distances[buckets[d, h]]
                by_head, by_distance = by_heads[h, b], by_distances[buckets[d, h]]
                for n in range(size):
                    hidden = max(own[n] + head[n] + distance[n], F(0))
                    by_gates[n] += error * hidden
                    passed[n] = error * gates[n] * F(hidden > 0)
                for n in range(size):
                    by_own[n] += passed[n]
                    by_head[n] += passed[n]
                    by_distance[n] += passed[n]

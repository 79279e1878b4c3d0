"""A linear classifier that corrects a first guess.

A decision is yes when the guess plus the weights of its features is positive. A guess of 1 or -1
already has the margin, so weights come only from where a corpus disagrees with the guesses, and
a small corpus changes little.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, repeat
from typing import NamedTuple

Weights = dict[str, float]

_NEWTON_STEPS, _GRADIENT_STEPS = 8, 12
_SMALLEST_WEIGHT = 0.005


class Question(NamedTuple):
    guess: float
    features: Sequence[str]


Example = tuple[Question, bool, int]
"""A question, its answer, and how often it was asked."""


def score(weights: Mapping[str, float], question: Question) -> float:
    return sum(map(weights.get, question.features, repeat(0.0)), question.guess)


def train(examples: Iterable[Example], cost: float) -> Weights:
    """A support vector machine: the w that minimises |w|² + cost · Σ max(0, 1 − margin)².

    It is found by Newton's method on the examples inside the margin (Keerthi and DeCoste 2005).
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows, columns, bounds = [], list[int](), [0]
    for (guess, features), yes, times in examples:
        rows.append((guess, 1 if yes else -1, cost * times))
        columns += map(numbers.__getitem__, features)
        bounds.append(len(columns))
    if all(guess * sign >= 1 for guess, sign, _ in rows):
        return {}

    import numpy as np
    from scipy.sparse import csr_array, diags_array
    from scipy.sparse.linalg import LinearOperator, cg

    guesses, signs, costs = np.array(rows).T  # each (examples,)
    matrix = csr_array((np.ones(len(columns)), columns, bounds))  # (examples, features)
    weights = np.zeros(len(numbers))

    def shortfall(weights: np.ndarray) -> np.ndarray:
        return np.maximum(0, 1 - signs * (guesses + matrix @ weights))

    def loss(weights: np.ndarray) -> float:
        return weights @ weights + costs @ shortfall(weights) ** 2

    for _ in range(_NEWTON_STEPS):
        short = shortfall(weights)
        active, paid = matrix[short > 0], costs[short > 0]
        used = np.flatnonzero(active.T @ paid)
        active = active[:, used]
        hessian = LinearOperator(
            (len(used), len(used)), lambda v, x=active, c=paid: v + x.T @ (c * (x @ v)), dtype=float
        )
        target = np.zeros(len(numbers))
        target[used], _ = cg(
            hessian,
            active.T @ (costs * (signs - guesses))[short > 0],
            weights[used],
            maxiter=_GRADIENT_STEPS,
            M=diags_array(1 / (1 + active.T @ paid)),
        )
        weights = min((weights + (target - weights) / 2**n for n in range(5)), key=loss)
    return {
        name: weight
        for name, weight in zip(numbers, weights.round(3).tolist(), strict=True)
        if abs(weight) > _SMALLEST_WEIGHT
    }

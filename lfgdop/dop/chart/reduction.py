"""The sum over all the derivations of a tree, without listing a fragment (Goodman 1996).

For a step of the tree and a corpus subtree with the same rule, match[step, subtree] is the
weight of all ways to derive the step's words with a fragment that starts at that subtree:

    match[step, subtree] = Π over parts (cut · sum[part] + keep · match[part, the subtree's part])
    sum[step]            = Σ over subtrees of weight[subtree] · match[step, subtree] / total

``cut`` and ``keep`` are the estimator's factors for ending a fragment at a part, or going on.
"""

from __future__ import annotations

import numpy as np

from lfgdop.dop.chart.estimator import Reduction
from lfgdop.dop.chart.forest import Trees, mixed
from lfgdop.dop.kernel import Array, kernel
from lfgdop.errors import LimitError
from lfgdop.limits import MAX_WEIGHED_CELLS

STEP = np.dtype(
    [
        # Earlier steps or -1, and the rule or -1 for a step that the corpus lacks.
        *((name, np.int64) for name in ("head", "sister", "rule")),
        # For a word, the corpus subtree with its entry, or -1.
        ("subtree", np.int64),
        # For a word or a step that the corpus lacks, the log of its relative frequency.
        ("score", np.float64),
        # The forest's edge.
        ("edge", np.int64),
    ]
)


def steps_of(forest: Array, trees: Trees, subtree_of_entry: Array) -> tuple[Array, Array]:
    """The distinct steps of some trees, parts first, and the step at each tree's root."""
    steps = np.empty(len(trees.edges), STEP)
    roots = _share_steps(forest, trees, subtree_of_entry, steps)
    return steps[: roots.max() + 1], roots


@kernel
def _share_steps(forest: Array, trees: Trees, subtree_of_entry: Array, steps: Array) -> Array:
    numbers, roots = {0: -1}, np.empty(len(trees.starts) - 1, np.int64)
    for tree in range(len(roots)):
        stack = [0][:0]
        for number in trees.edges[trees.starts[tree] : trees.starts[tree + 1]][::-1]:
            edge = forest[number]
            head = stack.pop() if edge.head >= 0 else -1
            sister = stack.pop() if edge.sister >= 0 else -1
            key = mixed(mixed(mixed(head, sister), edge.symbol), edge.entry)
            if key not in numbers:
                step = steps[len(numbers) - 1]
                numbers[key] = len(numbers) - 1
                step.head, step.sister, step.rule, step.edge = head, sister, edge.rule, number
                step.subtree = subtree_of_entry[edge.entry] if head < 0 else -1
                step.score = edge.step
            stack.append(numbers[key])
        roots[tree] = stack[0]
    return roots


def sum_derivations(reduction: Reduction, factors: Array, steps: Array) -> Array:
    """[steps]: the log of each step's sum. ``factors`` is a `factor_table`."""
    rules = steps["rule"]
    sizes = reduction.starts[rules + 1] - reduction.starts[rules]
    sizes = np.where(steps["head"] < 0, steps["subtree"] >= 0, sizes * (rules >= 0))
    if sizes.sum() > MAX_WEIGHED_CELLS:
        raise LimitError("too many analyses to weigh; drop --exact, or ask for fewer")
    return _sum_derivations(reduction, factors, steps, sizes, np.empty(sizes.sum()))


@kernel
def _sum_derivations(
    reduction: Reduction, factors: Array, steps: Array, sizes: Array, cells: Array
) -> Array:
    """A step's matches are a run of ``cells``. The true value is a cell times exp(scale)."""
    ends, firsts = np.cumsum(sizes), np.zeros(len(steps), np.int64)
    scales, sums = np.zeros(len(steps) + 1), np.zeros(len(steps) + 1)
    sums[-1] = 1.0
    for number, step in enumerate(steps):
        match, rule = cells[ends[number] - sizes[number] : ends[number]], step.rule
        match[:] = 1.0
        if step.head < 0:
            firsts[number] = step.subtree
            sums[number] = np.exp(step.score) * reduction.nodes[rule] / reduction.total[rule]
            continue
        if rule < 0:
            sums[number] = 1.0
            scales[number] = step.score + scales[step.head] + scales[step.sister]
            scales[number] += np.log(sums[step.head] * sums[step.sister])
            continue
        first = firsts[number] = reduction.starts[rule]
        for side, part in enumerate((step.head, step.sister)):
            if part >= 0:
                # Dividing by the part's sum keeps any estimator within floating point.
                scale = sums[part] or 1.0
                scales[number] += scales[part] + np.log(scale)
                table = factors[reduction.kinds[rule, 0], reduction.kinds[rule, 1 + side]]
                _times_part(
                    match,
                    reduction.parts[side, first:],
                    reduction.bonds[side, first:],
                    table[:, 0] * (sums[part] / scale),
                    table[:, 1] / scale,
                    cells[ends[part] - sizes[part] : ends[part]],
                    firsts[part],
                )
        weight, total = reduction.weight[first:], 0.0
        for subtree in range(len(match)):
            total += weight[subtree] * match[subtree]
        sums[number] = total / reduction.total[rule]
    return (scales + np.log(sums))[:-1]


@kernel
def _times_part(
    match: Array, parts: Array, bonds: Array, cut: Array, keep: Array, below: Array, first: int
) -> None:
    for subtree in range(len(match)):
        # Unsigned, so that one comparison finds whether the part has the rule of the step below.
        place, bond = np.uint64(parts[subtree] - first), bonds[subtree]
        factor = cut[bond]
        if place < np.uint64(len(below)):
            factor += keep[bond] * below[place]
        match[subtree] *= factor

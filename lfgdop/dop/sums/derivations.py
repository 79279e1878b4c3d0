"""The best derivations of annotated trees, as sequences of fragment types.

A type's probability sums over all the corpus subtrees that it matches. So each step keeps its best
*open* fragments, those that start there and could be part of a larger one, and for each corpus
subtree with its rule, a list of the open fragments that match it. The subtrees that `runs_of` does
not list all match alike, so they share one list.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Kind
from lfgdop.dop.kernel import Array, Record, inner, kernel
from lfgdop.dop.sums.estimator import Reduction
from lfgdop.dop.sums.reduction import runs_of

KEPT = 3
"""How many derivations of a step may be put in at a cut."""
ANNOTATED, TOP = int(Kind.ANNOTATED), int(Kind.TOP)

FRAGMENT = np.dtype(
    [
        # What stands at the head and at the sister: n for the part's nth fragment as more of
        # this one, and -1 - n for a cut at which that fragment starts a derivation.
        ("choices", np.int64, 2),
        # The number of fragments and their log probability, for those under it and with it.
        *((name, np.int64) for name in ("length_below", "length")),
        *((name, np.float64) for name in ("below", "score")),
    ]
)


class Fragment(NamedTuple):
    """The nth best fragment of a step."""

    step: int
    n: int


class Derived:
    """The best derivations of every step, the likeliest or the shortest first."""

    def __init__(
        self, reduction: Reduction, factors: Array, steps: Array, width: int, shortest: bool
    ) -> None:
        self.steps, self.fragments = steps, np.zeros((len(steps), width), FRAGMENT)
        self.fragments["score"] = -np.inf
        runs, _ = runs_of(reduction, steps)
        _derive(reduction, factors, steps, runs, 1e6 * shortest, self.fragments)

    def best(self, step: int) -> list[Fragment]:
        scores = self.fragments["score"][step, :KEPT]
        return [Fragment(step, n) for n in np.flatnonzero(scores > -np.inf).tolist()]

    def parts(self, fragment: Fragment) -> list[tuple[Fragment, bool]]:
        """The head's fragment and the sister's, each with whether it is cut off."""
        step, choices = self.steps[fragment.step], self.fragments[fragment]["choices"].tolist()
        pairs = zip((int(step["head"]), int(step["sister"])), choices, strict=True)
        return [(Fragment(part, max(n, -1 - n)), n < 0) for part, n in pairs if part >= 0]

    def cuts(self, fragment: Fragment) -> Iterator[Fragment]:
        """The fragments that are put in at its frontier, heads before sisters."""
        for part, is_cut in self.parts(fragment):
            yield from [part] if is_cut else self.cuts(part)


@kernel
def _derive(
    reduction: Reduction,
    factors: Array,
    steps: Array,
    runs: Array,
    length_cost: float,
    fragments: Array,
) -> None:
    width = fragments.shape[1]
    # For each step: where each subtree's matches start, their fragments, and their weights.
    missing = (np.zeros(1, np.int32), np.zeros(0, np.uint16), np.zeros(0))
    of_a_word = (np.arange(2).astype(np.int32), np.zeros(1, np.uint16), np.ones(1))
    matches, sizes = [missing] * (len(steps) + 1), np.zeros(len(steps) + 1, np.int64)
    for number, step in enumerate(steps):
        rule, own = step.rule, fragments[number]
        if step.head < 0:
            own[0].score = step.score + np.log(reduction.nodes[rule] / reduction.total[rule])
            own[0].length, sizes[number] = 1, 1
            matches[number] = of_a_word
            continue
        # The last line and column are for a cut.
        mass, uses = np.zeros((width + 1, width + 1)), np.zeros((width + 1, width + 1), np.int64)
        mass[width, width], names_only = np.exp(step.score), False
        chosen, room = np.full(uses.shape, -1), 0
        run, parts = runs[number], (matches[step.head], matches[step.sister])
        if rule >= 0:
            mass[width, width] = 0.0
            _match(reduction, factors, step, run, runs, parts, mass, uses, chosen, missing)
            mass /= reduction.total[rule]
            names_only = reduction.kinds[rule, 0] == ANNOTATED or reduction.kinds[rule, 0] == TOP

        options = [(0.0, 0, 0, 0, 0.0, 0.0)][:0]
        sisters = (
            _choices(fragments[step.sister], sizes[step.sister])
            if step.sister >= 0
            else [(-1, 0, 0.0)]
        )
        for a, head_length, head_score in _choices(fragments[step.head], sizes[step.head]):
            for b, sister_length, sister_score in sisters:
                cell = (a if a >= 0 else width, b if b >= 0 else width)
                if mass[cell] or uses[cell]:
                    length, below = head_length + sister_length, head_score + sister_score
                    score = below + np.log(mass[cell])
                    # One that roots nothing within the maximum depth may still be part of another.
                    cost = length_cost * (length + (a >= 0 or not names_only)) - max(
                        score, below - 1e9
                    )
                    options.append((cost, a, b, length, below, score))
        for place in np.argsort(np.array([option[0] for option in options]))[:width]:
            _, a, b, length, below, score = options[place]
            fragment, cell = own[sizes[number]], (a if a >= 0 else width, b if b >= 0 else width)
            fragment.choices[0], fragment.choices[1] = a, b
            fragment.length_below, fragment.below, fragment.score = length, below, score
            fragment.length = length + (a >= 0 or not names_only)
            # Only the best way to fill its frontier goes on into larger fragments.
            if chosen[cell] < 0:
                chosen[cell], room = sizes[number], room + uses[cell]
            sizes[number] += 1
        if rule >= 0 and run.needed:
            starts = np.zeros(run.high - run.low + 2, np.int32)
            found = matches[number] = starts, np.empty(room, np.uint16), np.empty(room)
            _match(reduction, factors, step, run, runs, parts, mass, uses, chosen, found)


@kernel
def _choices(fragments: Array, size: int) -> list[tuple[int, int, float]]:
    """The ways to keep a part or to cut it, each with the length and the score that it brings."""
    kept = [(n, fragments[n].length_below, fragments[n].below) for n in range(size)]
    rooted = [n for n in range(min(size, KEPT)) if fragments[n].score > -np.inf]
    return kept + [(-1 - n, fragments[n].length, fragments[n].score) for n in rooted]


@inner
def _match(
    reduction: Reduction,
    factors: Array,
    step: Record,
    run: Record,
    runs: Array,
    parts: tuple,
    mass: Array,
    uses: Array,
    chosen: Array,
    found: tuple,
) -> None:
    """For each pair of the parts' open fragments or cuts, sum the subtrees that it matches.

    Or, if ``found`` has room, list there the matches of each pair with a ``chosen`` number.
    """
    cut, size, kinds = np.uint16(len(mass) - 1), 0, reduction.kinds[step.rule]
    (head_starts, heads, head_weights), (sister_starts, sisters, sister_weights) = parts
    head_run, sister_run = runs[step.head], runs[step.sister]
    head_table, sister_table = factors[kinds[0], kinds[1]], factors[kinds[0], kinds[2]]
    starts, numbers, weights = found
    is_listing = len(starts) > 1
    unlisted, has_rest = reduction.rule_weight[step.rule], run.high - run.low < run.last - run.first
    for place in range(run.high - run.low + has_rest):
        subtree = run.low + place
        if subtree < run.high:
            weight = reduction.weight[subtree]
            unlisted -= weight
            low, high = _list_of(reduction.parts[0, subtree], head_run, head_starts)
        else:
            subtree, weight = run.first, max(unlisted, 0.0)
            low, high = (head_starts[-2], head_starts[-1]) if run.rest else (0, 0)
        start, end = _list_of(reduction.parts[1, subtree], sister_run, sister_starts)
        head_bond, sister_bond = reduction.bonds[0, subtree], reduction.bonds[1, subtree]
        sister_cut = sister_table[sister_bond, 0] if step.sister >= 0 else 1.0
        for i in range(low, high + 1):
            a, left = (
                (heads[i], head_table[head_bond, 1] * head_weights[i])
                if i < high
                else (cut, head_table[head_bond, 0])
            )
            for j in range(start, end + 1):
                if j < end:
                    b, factor = sisters[j], left * sister_table[sister_bond, 1] * sister_weights[j]
                else:
                    b, factor = cut, left * sister_cut
                if factor and not is_listing:
                    mass[a, b] += weight * factor
                    uses[a, b] += 1
                elif factor and chosen[a, b] >= 0:
                    numbers[size], weights[size] = chosen[a, b], factor
                    size += 1
        if is_listing:
            starts[place + 1] = starts[-1] = size


@inner
def _list_of(subtree: int, run: Record, starts: Array) -> tuple[int, int]:
    """Where a part's matches with a subtree start and end."""
    if not run.first <= subtree < run.last:
        return 0, 0
    place = subtree - run.low if run.low <= subtree < run.high else run.high - run.low
    return starts[place] + 0, starts[place + 1] + 0

"""The best derivations of annotated trees, as sequences of fragment types.

A type's probability sums over all the corpus subtrees that it matches. So each step keeps its best
*open* fragments, those that start there and could be part of a larger one, and for each corpus
subtree with its rule, a list of the open fragments that match it. Thousands of subtrees have only
a few different lists, so those whose parts have the same lists are worked on as one *group*.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Kind
from lfgdop.dop.beams import Contest, mixed, offer, settle
from lfgdop.dop.cuts import Bond
from lfgdop.dop.kernel import Array, Record, inner, kernel
from lfgdop.dop.sums.estimator import Reduction
from lfgdop.dop.sums.reduction import runs_of

KEPT = 3
"""How many derivations of a step may be put in at a cut."""
ANNOTATED, TOP = int(Kind.ANNOTATED), int(Kind.TOP)
_BONDS, _MOST_LISTS = len(Bond), 1 << 28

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
_GROUP = np.dtype(
    [
        # Those of the head and of the sister.
        *((name, np.int64, 2) for name in ("lists", "bonds")),
        # The sum over its subtrees.
        ("weight", np.float64),
    ]
)


class _Matches(NamedTuple):
    """Those of one step. List 0 is empty."""

    groups: Array
    """That of each subtree that `runs_of` lists, and then that of the rest."""
    lists: Array
    """[groups]"""
    starts: Array
    """[lists + 1]"""
    fragments: Array
    weights: Array


def _constant(*numbers: list[int]) -> _Matches:
    groups, lists, starts, fragments = (np.array(each, np.int32) for each in numbers)
    return _Matches(groups, lists, starts, fragments, np.ones(1))


_OF_A_WORD = _constant([1, 0], [0, 1], [0, 0, 1], [0])
"""A word's one fragment matches its own subtree alone."""
_NO_MATCHES = _constant([0], [0], [0, 0], [0])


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
        room = (runs["high"] - runs["low"]).max() + 2
        scratch = (_OF_A_WORD, _NO_MATCHES), np.empty(room, _GROUP), Contest.with_room(room)
        _derive(reduction, factors, steps, runs, 1e6 * shortest, *scratch, self.fragments)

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
    given: tuple[_Matches, _Matches],
    scratch: Array,
    known: Contest,
    fragments: Array,
) -> None:
    width, (of_a_word, missing) = fragments.shape[1], given
    matches, sizes = [missing] * (len(steps) + 1), np.zeros(len(steps) + 1, np.int64)
    for number, step in enumerate(steps):
        rule, own, run = step.rule, fragments[number], runs[number]
        if step.head < 0:
            own[0].score = step.score + np.log(reduction.nodes[rule] / reduction.total[rule])
            own[0].length, sizes[number] = 1, 1
            matches[number] = of_a_word
            continue
        # The last line and column are for a cut.
        mass, uses = np.zeros((width + 1, width + 1)), np.zeros((width + 1, width + 1), np.int64)
        chosen, room, kinds = np.full(uses.shape, -1), 0, reduction.kinds[rule]
        parts = matches[step.head], matches[step.sister]
        tables = factors[kinds[0], kinds[1]], factors[kinds[0], kinds[2]]
        members = np.zeros(run.high - run.low + 1, np.int32)
        groups = scratch[: _group(reduction, step, run, runs, parts, known, members, scratch)]
        _match(groups, tables, parts, step.sister >= 0, mass, uses, chosen, known, missing)
        if rule >= 0:
            mass /= reduction.total[rule]
        else:
            mass[width, width] = np.exp(step.score)
        names_only = rule >= 0 and (kinds[0] == ANNOTATED or kinds[0] == TOP)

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
                    cost = length_cost * (length + (a >= 0 or not names_only))
                    options.append((cost - max(score, below - 1e9), a, b, length, below, score))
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
            lists, starts = np.zeros(len(groups) + 2, np.int32), np.zeros(len(groups) + 2, np.int32)
            found = _Matches(members, lists, starts, np.empty(room, np.int32), np.empty(room))
            _match(groups, tables, parts, step.sister >= 0, mass, uses, chosen, known, found)
            matches[number] = found


@kernel
def _choices(fragments: Array, size: int) -> list[tuple[int, int, float]]:
    """The ways to keep a part or to cut it, each with the length and the score that it brings."""
    kept = [(n, fragments[n].length_below, fragments[n].below) for n in range(size)]
    rooted = [n for n in range(min(size, KEPT)) if fragments[n].score > -np.inf]
    return kept + [(-1 - n, fragments[n].length, fragments[n].score) for n in rooted]


@inner
def _group(
    reduction: Reduction,
    step: Record,
    run: Record,
    runs: Array,
    parts: tuple[_Matches, _Matches],
    known: Contest,
    members: Array,
    groups: Array,
) -> int:
    """Fill in the groups of a step's subtrees, and count them."""
    unlisted, has_rest = reduction.rule_weight[step.rule], run.high - run.low < run.last - run.first
    size, number, last_key = 0, 0, -1
    for place in range(run.high - run.low + has_rest):
        subtree = run.low + place
        if subtree < run.high:
            weight = reduction.weight[subtree]
            unlisted -= weight
            head = _list_of(reduction.parts[0, subtree], runs[step.head], parts[0])
        else:
            subtree, weight = run.first, max(unlisted, 0.0)
            head = parts[0].lists[parts[0].groups[-1]] if run.rest else 0
        sister = _list_of(reduction.parts[1, subtree], runs[step.sister], parts[1])
        head_bond, sister_bond = reduction.bonds[0, subtree], reduction.bonds[1, subtree]
        key = ((head * _MOST_LISTS + sister) * _BONDS + head_bond) * _BONDS + sister_bond
        if key != last_key:
            number, last_key = offer(known, mixed(key, 0), 0.0, 0.0), key
        group, members[place] = groups[number], number
        if number == size:
            group.lists[0], group.lists[1], group.weight = head, sister, 0.0
            group.bonds[0], group.bonds[1], size = head_bond, sister_bond, size + 1
        group.weight += weight
    if not has_rest:
        members[-1] = size
    settle(known, 0)
    return size


@inner
def _list_of(subtree: int, run: Record, matches: _Matches) -> int:
    """That of a part's matches with a subtree."""
    if not run.first <= subtree < run.last:
        return 0
    place = subtree - run.low if run.low <= subtree < run.high else -1
    return matches.lists[matches.groups[place]]


@inner
def _match(
    groups: Array,
    tables: tuple[Array, Array],
    parts: tuple[_Matches, _Matches],
    has_sister: bool,
    mass: Array,
    uses: Array,
    chosen: Array,
    known: Contest,
    found: _Matches,
) -> None:
    """For each pair of the parts' open fragments or cuts, sum the groups that it matches.

    Or, if ``found`` has room, list there the matches of each pair with a ``chosen`` number.
    """
    cut, is_listing, (heads, sisters) = len(mass) - 1, len(found.lists) > 1, parts
    # Equal lists are kept once, and the empty one is the first.
    lists = offer(known, 0, 0.0, 0.0) + 1
    for number in range(len(groups)):
        group, size, key = groups[number], found.starts[lists], 0
        head_factors, sister_factors = tables[0][group.bonds[0]], tables[1][group.bonds[1]]
        low, high = heads.starts[group.lists[0]], heads.starts[group.lists[0] + 1]
        start, end = sisters.starts[group.lists[1]], sisters.starts[group.lists[1] + 1]
        for i in range(low, high + 1):
            a, left = cut, head_factors[0]
            if i < high:
                a, left = heads.fragments[i], head_factors[1] * heads.weights[i]
            for j in range(start, end + 1):
                b, factor = cut, left * (sister_factors[0] if has_sister else 1.0)
                if j < end:
                    b, factor = sisters.fragments[j], left * sister_factors[1] * sisters.weights[j]
                if factor and not is_listing:
                    mass[a, b] += group.weight * factor
                    uses[a, b] += 1
                elif factor and chosen[a, b] >= 0:
                    found.fragments[size], found.weights[size] = chosen[a, b], factor
                    key += mixed(chosen[a, b], int(np.float64(factor).view(np.int64)))
                    size += 1
        if is_listing:
            found.lists[number] = offer(known, key, 0.0, 0.0)
            if found.lists[number] == lists:
                lists += 1
                found.starts[lists] = size
    settle(known, 0)

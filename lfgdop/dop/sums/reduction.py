"""The sum over all the derivations of a tree, without listing a fragment (Goodman 1996).

For a step of the tree and a corpus subtree with the same rule, match[step, subtree] is the
weight of all ways to derive the step's words with a fragment that starts at that subtree:

    match[step, subtree] = Π over parts (cut · sum[part] + keep · match[part, the subtree's part])
    sum[step]            = Σ over subtrees of weight[subtree] · match[step, subtree] / total

``cut`` and ``keep`` are the estimator's factors for ending a fragment at a part, or going on.
"""

from __future__ import annotations

import numpy as np

from lfgdop.dop.annotated.subtrees import Kind
from lfgdop.dop.beams import Contest, mixed, offer
from lfgdop.dop.forest import Trees
from lfgdop.dop.kernel import Array, Record, bisected, inner, kernel
from lfgdop.dop.sums.estimator import Reduction
from lfgdop.errors import LimitError
from lfgdop.limits import MAX_WEIGHED_CELLS

ANNOTATED = int(Kind.ANNOTATED)
UNKNOWN, UNMATCHED = -1, -2
STEP = np.dtype(
    [
        # Earlier steps or -1, and the rule or -1 for a step that the corpus lacks.
        *((name, np.int64) for name in ("head", "sister", "rule")),
        # For a word, its entry, and the corpus subtree with that or -1.
        *((name, np.int64) for name in ("entry", "subtree")),
        # For a word or a step that the corpus lacks, the log of its relative frequency.
        ("score", np.float64),
        # The forest's edge.
        ("edge", np.int64),
    ]
)


def steps_of(forest: Array, trees: Trees, entries: Array, subtrees: Array) -> tuple[Array, Array]:
    """The distinct steps of some trees, parts first, and the step at each tree's root.

    ``entries`` are the log probabilities of those that edges name, and ``subtrees`` the corpus's.
    """
    steps, stack = np.empty(len(trees.edges), STEP), np.empty(len(trees.edges), np.int64)
    known = Contest.with_room(len(steps))
    _share_steps(forest, trees.edges, entries, subtrees, known, steps, stack)
    roots = stack[: len(trees.starts) - 1][::-1]
    return steps[: roots.max() + 1], roots


@kernel
def _share_steps(
    forest: Array,
    edges: Array,
    entries: Array,
    subtrees: Array,
    known: Contest,
    steps: Array,
    stack: Array,
) -> None:
    """The roots are left on the stack, the last one first."""
    size = 0
    for place in range(len(edges) - 1, -1, -1):
        edge, above = forest[edges[place]], place
        # A word's entry is named by an edge on the way down to it.
        while edge.head < 0 and forest[edges[above]].entry < 0:
            above -= 1
        entry = forest[edges[above]].entry if edge.head < 0 else -1
        head = stack[size - 1] if edge.head >= 0 else -1
        sister = stack[size - 2] if edge.sister >= 0 else -1
        size += 1 - (head >= 0) - (sister >= 0)
        stack[size - 1] = offer(
            known, mixed(mixed(head, sister), mixed(edge.symbol, entry)), 0.0, 0.0
        )
        step = steps[stack[size - 1]]
        step.head, step.sister, step.rule, step.edge = head, sister, edge.rule, edges[place]
        step.entry, step.subtree, step.score = entry, subtrees[entry], edge.step
        step.score += entries[entry] * (entry >= 0) - entries[edge.entry] * (edge.entry >= 0)


_MATCHES = np.dtype(
    [
        # The subtrees with the step's rule, those of them that are listed, and where that list is.
        *((name, np.int64) for name in ("first", "last", "low", "high", "place")),
        # The last step that has this one as a part.
        ("needed", np.int64),
        # The match of the others, and the step's sum. All are divided by exp(scale).
        *((name, np.float64) for name in ("rest", "sum", "scale")),
    ]
)


def runs_of(reduction: Reduction, steps: Array) -> tuple[Array, int]:
    """Each step's runs of subtrees, with an empty one last, and the room that their matches need.

    ``rest`` is 1 if the subtrees that are not listed have heads that are not listed either.
    """
    matches = np.zeros(len(steps) + 1, _MATCHES)
    if (cells := _find_runs(reduction, steps, matches)) > MAX_WEIGHED_CELLS:
        raise LimitError("too many analyses to weigh; drop --exact, or ask for fewer")
    return matches, cells


def sum_derivations(reduction: Reduction, factors: Array, steps: Array) -> Array:
    """[steps]: the log of each step's sum. ``factors`` is a `factor_table`."""
    matches, cells = runs_of(reduction, steps)
    sums, by_bond = np.empty(len(steps)), np.empty((2, *factors.shape[2:]))
    _sum_derivations(reduction, factors, steps, matches, np.empty(cells), by_bond, sums)
    return sums


@kernel
def _find_runs(reduction: Reduction, steps: Array, matches: Array) -> int:
    """Find the subtrees whose matches must be listed, and count them.

    Under a unary step, the others have a part with another rule, which can only be cut, or a part
    that is not listed itself. So they all match alike, if their bonds do not differ.
    """
    longest = 0
    for number in range(len(steps)):
        step, own, rule = steps[number], matches[number], steps[number].rule
        matches[step.head].needed = matches[step.sister].needed = number
        if step.head < 0:
            own.low = own.first = max(step.subtree, 0)
            own.high = own.last = step.subtree + 1
        elif rule >= 0:
            own.low = own.first = reduction.starts[rule]
            own.high = own.last = reduction.starts[rule + 1]
            if step.sister < 0 and reduction.one_bond[rule]:
                own.low, own.high = _with_head(reduction, rule, steps[step.head].rule)
                head = matches[step.head]
                if _is_all_alike(reduction, own, rule) and steps[steps[step.head].head].head >= 0:
                    own.low, own.high = _with_head_in(reduction, rule, head.low, head.high)
                    own.rest = 1.0
        longest = max(longest, own.high - own.low + 1)
    # Most are needed only by the next step. They take turns in two runs, which stay in the cache.
    cells = 2 * longest
    for number in range(len(steps)):
        own = matches[number]
        if own.needed <= number + 1:
            own.place = number % 2 * longest
        else:
            own.place, cells = cells, cells + own.high - own.low + 1
    return cells


@inner
def _is_all_alike(reduction: Reduction, own: Record, rule: int) -> bool:
    """Whether all the heads have one rule, and stand in the order of their own heads' rules."""
    is_whole = own.low == own.first and own.high == own.last
    return is_whole and reduction.kinds[rule, 1] == ANNOTATED


@inner
def _with_head(reduction: Reduction, rule: int, head_rule: int) -> tuple[int, int]:
    """The run of a rule's subtrees whose head has some rule."""
    starts = reduction.starts
    return _with_head_in(reduction, rule, starts[max(head_rule, 0)], starts[head_rule + 1])


@inner
def _with_head_in(reduction: Reduction, rule: int, low: int, high: int) -> tuple[int, int]:
    first, last, heads = reduction.starts[rule], reduction.starts[rule + 1], reduction.parts[0]
    return bisected(heads, low, first, last), bisected(heads, high, first, last)


@kernel
def _sum_derivations(
    reduction: Reduction,
    factors: Array,
    steps: Array,
    matches: Array,
    cells: Array,
    by_bond: Array,
    sums: Array,
) -> None:
    """A step's listed matches are a run of ``cells``, and its rest comes after them."""
    matches[-1].sum = 1.0
    for number in range(len(steps)):
        step, own, rule = steps[number], matches[number], steps[number].rule
        head, sister = matches[step.head], matches[step.sister]
        # Dividing by the parts' sums keeps any estimator within floating point.
        own.scale = head.scale + sister.scale + np.log((head.sum or 1.0) * (sister.sum or 1.0))
        if step.head < 0:
            own.sum = np.exp(step.score) * reduction.nodes[rule] / reduction.total[rule]
            cells[own.place] = 1.0
        elif rule < 0:
            own.sum, own.scale = np.sign(head.sum * sister.sum), own.scale + step.score
        else:
            for side, part in enumerate((head, sister)):
                table = factors[reduction.kinds[rule, 0], reduction.kinds[rule, 1 + side]]
                for bond in range(len(table)):
                    by_bond[side, bond, 0] = table[bond, 0] * (part.sum > 0)
                    by_bond[side, bond, 1] = table[bond, 1] / (part.sum or 1.0)
            match = cells[own.place : own.place + own.high - own.low]
            _match(reduction, step, own, head, sister, by_bond, cells, match)
            total, listed = _weighted(reduction.weight[own.low :], match)
            bond = reduction.bonds[0, own.first]
            own.rest = by_bond[0, bond, 0] + own.rest * by_bond[0, bond, 1] * head.rest
            if own.high - own.low < own.last - own.first:
                total += own.rest * max(reduction.rule_weight[rule] - listed, 0.0)
            own.sum = total / reduction.total[rule]
        cells[own.place + own.high - own.low] = own.rest
        sums[number] = own.scale + np.log(own.sum)


@inner
def _match(
    reduction: Reduction,
    step: Record,
    own: Record,
    head: Record,
    sister: Record,
    by_bond: Array,
    cells: Array,
    match: Array,
) -> None:
    """Fill in a step's listed matches."""
    heads, has_one_bond = reduction.parts[0, own.low :], reduction.one_bond[step.rule]
    cut, keep = 1.0, 0.0
    first = last = len(match)
    if has_one_bond:
        # The heads that could match are then a run, and need no look at their bonds.
        bond = reduction.bonds[0, own.first]
        cut, keep = by_bond[0, bond, 0], by_bond[0, bond, 1]
        first, last = 0, len(match)
        if step.sister >= 0:
            first, last = _with_head_in(reduction, step.rule, head.first, head.last)
            first, last = first - own.low, last - own.low
    for n in range(np.uint64(first)):
        match[n] = cut
    low, listed, matches = head.low, np.uint64(head.high - head.low), cells[head.place :]
    for n in range(np.uint64(first), np.uint64(last)):
        match[n] = cut + keep * matches[min(np.uint64(heads[n] - low), listed)]
    for n in range(np.uint64(last), np.uint64(len(match))):
        match[n] = cut
    for side in range(has_one_bond, 1 + (step.sister >= 0)):
        parts, bonds = reduction.parts[side, own.low :], reduction.bonds[side, own.low :]
        _multiply(match, sister if side else head, parts, bonds, by_bond[side], cells)


@inner
def _multiply(
    match: Array, part: Record, subtrees: Array, bonds: Array, by_bond: Array, cells: Array
) -> None:
    # Unsigned, so that one comparison finds whether a subtree lies in a run.
    size, listed = np.uint64(part.last - part.first), np.uint64(part.high - part.low)
    first, low, matches = part.first, part.low, cells[part.place :]
    for n in range(np.uint64(len(match))):
        own = matches[min(np.uint64(subtrees[n] - low), listed)]
        own *= np.uint64(subtrees[n] - first) < size
        match[n] *= by_bond[bonds[n], 0] + by_bond[bonds[n], 1] * own


@inner
def _weighted(weights: Array, match: Array) -> tuple[float, float]:
    """The weighted sum of some matches, and the sum of their weights."""
    total = listed = 0.0
    for n in range(np.uint64(len(match))):
        total, listed = total + weights[n] * match[n], listed + weights[n]
    return total, listed


def is_derivable(
    reduction: Reduction, cuttable: Array, steps: Array, root: int, covers: Array
) -> bool:
    """Whether a tree has a derivation that cuts only the kinds of bond that are ``cuttable``.

    It has if at each step some corpus subtree matches down to the nearest such bonds.
    ``covers[step]`` keeps that subtree for other trees with the step. It starts as `UNKNOWN`.
    """
    stack, is_used = np.empty((len(steps) + 1, 2), np.int64), np.zeros(len(steps) + 1, bool)
    is_used[root] = True
    return _is_derivable(reduction, cuttable, steps, is_used, stack, covers)


@kernel
def _is_derivable(
    reduction: Reduction, cuttable: Array, steps: Array, is_used: Array, stack: Array, covers: Array
) -> bool:
    for number in range(len(steps) - 1, -1, -1):
        rule, head = steps[number].rule, steps[number].head
        if not is_used[number]:
            continue
        is_used[head] = is_used[steps[number].sister] = True
        # A step that the corpus lacks is cut off all round, and is for the caller to judge.
        if head < 0 or rule < 0 or covers[number] >= 0:
            continue
        low, high = reduction.starts[rule], reduction.starts[rule + 1]
        if reduction.one_bond[rule] and not cuttable[reduction.bonds[0, low]]:
            low, high = _with_head(reduction, rule, steps[head].rule)
        size = 0
        while low < high and not size and covers[number] == UNKNOWN:
            size, low = _matching(reduction, cuttable, steps, number, low, stack), low + 1
        if not size:
            covers[number] = UNMATCHED
            return False
        for place in range(size):
            covers[stack[place, 0]] = stack[place, 1]
    return True


@inner
def _matching(
    reduction: Reduction, cuttable: Array, steps: Array, root: int, subtree: int, pairs: Array
) -> int:
    """Pair steps with subtrees down to the nearest cuts. Returns how many, or 0 if they differ."""
    pairs[0, 0], pairs[0, 1], size, done = root, subtree, 1, 0
    while done < size:
        step, subtree, done = steps[pairs[done, 0]], pairs[done, 1], done + 1
        starts = reduction.starts
        if step.rule < 0 or not starts[step.rule] <= subtree < starts[step.rule + 1]:
            return 0
        for side in range((step.head >= 0) + (step.sister >= 0)):
            if not cuttable[reduction.bonds[side, subtree]]:
                pairs[size, 0] = step.sister if side else step.head
                pairs[size, 1], size = reduction.parts[side, subtree], size + 1
    return size

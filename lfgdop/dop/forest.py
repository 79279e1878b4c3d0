"""Packed forests: their sums, their pruning, and their best trees.

A forest is an array of edges. Each builds an *item* from a head and a sister, which are items or
-1. An item's edges come before any that use it, and the last item is the root. Scores are logs.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lfgdop.dop.beams import NOTHING, Beam, Contest, begin, is_wanted, mixed, offer, settle
from lfgdop.dop.kernel import Array, Record, inner, kernel

EDGE = np.dtype(
    [
        *((name, np.int32) for name in ("item", "head", "sister")),
        # The item's symbol, span and head word.
        *((name, np.int32) for name in ("symbol", "start", "end", "word")),
        # The rule of the reduction, or -1 for a step that the corpus lacks.
        ("rule", np.int32),
        # A word's entry, and the clashes that the step lets pass.
        *((name, np.int32) for name in ("entry", "clashes")),
        # The step as a fragment of depth 1, the factors of back-off, and the scorer's.
        *((name, np.float64) for name in ("step", "backoff", "scorer")),
        # How far the best tree through it falls short of the best of all.
        ("loss", np.float64),
        # Summed over a tree, these tell apart predicate-argument structures and representations.
        *((name, np.int64) for name in ("structure", "identity")),
    ],
    align=True,
)


class Trees(NamedTuple):
    edges: Array
    """Each tree's edges in preorder, heads before sisters, end to end."""
    starts: Array
    """[trees + 1]"""

    def tree(self, number: int) -> Array:
        return self.edges[self.starts[number] : self.starts[number + 1]]

    def sums(self, by_edge: Array) -> Array:
        return np.add.reduceat(by_edge[self.edges], self.starts[:-1])

    def only(self, numbers: Iterable[int]) -> Trees:
        starts = self.starts.tolist()
        trees = [self.edges[starts[number] : starts[number + 1]] for number in numbers]
        return Trees(np.concatenate(trees), np.cumsum([0, *map(len, trees)]))

    def joined(self, other: Trees) -> Trees:
        starts = np.concatenate([self.starts, other.starts[1:] + len(self.edges)])
        return Trees(np.concatenate([self.edges, other.edges]), starts)


def log_sum(logs: Sequence[float]) -> float:
    """For a few, where numpy would be slow."""
    top = max(logs)
    return top + math.log(sum([math.exp(each - top) for each in logs]))


class Sums:
    """Sums over the trees of a forest."""

    def __init__(self, forest: Array, scores: Array) -> None:
        self.forest, self._chances = forest, np.empty(len(forest))
        self._sums = np.full(forest["item"][-1] + 2, -np.inf)
        self.total = _inside(forest, scores, self._sums, self._chances)

    def shares(self, keys: Array, trees: Trees) -> Array:
        """[trees]: the log share of the forest's trees that have no key but 0 and this tree's."""
        found, numbers = np.zeros(len(trees.starts) - 1), np.sort(keys).searchsorted(keys)
        numbers[keys == 0] = -1
        allowed, sums = np.full(len(keys) + 1, len(found)), np.ones(len(self._sums))
        _masked_sums(self.forest, self._chances, numbers, trees, allowed, sums, found)
        return np.log(np.maximum(found, 1e-300))


@kernel
def _inside(forest: Array, scores: Array, sums: Array, chances: Array) -> float:
    """Each item's sum, with the last for -1, and each edge's share of that. Returns the root's."""
    sums[-1] = 0.0
    for number in range(len(forest)):
        edge = forest[number]
        score, old = scores[number] + sums[edge.head] + sums[edge.sister], sums[edge.item]
        chances[number], sums[edge.item] = (
            score,
            score if old == -np.inf else np.logaddexp(old, score),
        )
    for number in range(len(forest)):
        chances[number] = np.exp(chances[number] - sums[forest[number].item])
    return sums[-2]


@kernel
def _masked_sums(
    forest: Array,
    chances: Array,
    keys: Array,
    trees: Trees,
    allowed: Array,
    sums: Array,
    out: Array,
) -> None:
    for tree in range(len(out)):
        allowed[-1] = tree
        for place in range(trees.starts[tree], trees.starts[tree + 1]):
            allowed[keys[trees.edges[place]]] = tree
        for item in range(len(sums) - 1):
            sums[item] = 0.0
        for number in range(len(forest)):
            if allowed[keys[number]] == tree:
                edge = forest[number]
                sums[edge.item] += chances[number] * sums[edge.head] * sums[edge.sister]
        out[tree] = sums[-2]


_ITEM = np.dtype(
    [
        # Its best tree, and the best of all that can stand around it.
        *((name, np.float64) for name in ("inside", "outside")),
        # How much more its trees may lose, or under 0 if it is not kept.
        ("left", np.float64),
        # The edge above it in its best tree; its number among those kept; where their edges go.
        *((name, np.int64) for name in ("use", "number", "place")),
        # A hash of its start and end.
        ("span", np.int64),
    ]
)


def find_losses(forest: Array, power: float) -> Array:
    """Set each edge's ``loss``, with this weight for all but the scorer. Returns the items."""
    items = np.empty(forest["item"][-1] + 2, _ITEM)
    _find_losses(forest, power, items)
    return items


@inner
def _score(edge: Record, power: float) -> float:
    return power * (edge.step + edge.backoff) + edge.scorer


@kernel
def _find_losses(forest: Array, power: float, items: Array) -> None:
    for number in range(len(items)):
        item = items[number]
        item.inside, item.outside, item.left, item.use, item.place = -np.inf, -np.inf, -1.0, -1, 0
    items[-1].inside = 0.0
    for number in range(len(forest)):
        edge = forest[number]
        score = _score(edge, power) + items[edge.head].inside + items[edge.sister].inside
        items[edge.item].inside = max(items[edge.item].inside, score)
        items[edge.item].span = mixed(edge.start, edge.end)
    items[-2].outside = -max(items[-2].inside, NOTHING)
    for number in range(len(forest) - 1, -1, -1):
        edge = forest[number]
        head, sister = items[edge.head], items[edge.sister]
        above = items[edge.item].outside + _score(edge, power)
        edge.loss = -(above + head.inside + sister.inside)
        if above + sister.inside > head.outside:
            head.outside, head.use = above + sister.inside, number
        if above + head.inside > sister.outside:
            sister.outside, sister.use = above + head.inside, number


def pruned(forest: Array, power: float, beam: Beam, slack: float) -> Array:
    """The best tree through each of the best ``structure`` keys, and its variants that lose at
    most ``slack``. They come in order of item. No edges are left if there is no tree.

    A key names something that matters, such as an arc, or is 0. It counts once for each span that
    its daughter may have. A threshold on edges alone would spend the beam on variants.
    """
    items, kept = find_losses(forest, power), np.zeros(len(forest), bool)
    contest = Contest.with_room(len(forest))
    out = np.empty(_keep(forest, items, contest, beam, min(slack, -NOTHING), kept), EDGE)
    _renumber(forest, items, kept, out)
    return out


@kernel
def _keep(
    forest: Array, items: Array, contest: Contest, beam: Beam, slack: float, kept: Array
) -> int:
    """Mark the edges to keep, and count them."""
    now, size = contest.round, 0
    begin(now, beam.margin)
    for number in range(len(forest) - 1, -1, -1):
        edge, merit = forest[number], -forest[number].loss
        if is_wanted(now, merit):
            span = items[edge.sister if edge.sister >= 0 else edge.item].span
            key = mixed(edge.structure, span) if edge.structure else 0
            best = contest.offers[offer(contest, key, merit, merit)]
            if best.merit == merit:
                best.edge = number
    settle(contest, beam.size)
    for rank in range(now.winners):
        number = contest.winners[rank].edge
        while number >= 0 and not kept[number]:
            kept[number], item = True, items[forest[number].item]
            item.left, number = slack, item.use
    for number in range(len(forest) - 1, -1, -1):
        edge, item = forest[number], items[forest[number].item]
        rest = slack if kept[number] else item.left - (edge.loss + item.inside + item.outside)
        if rest > -1e-9:
            kept[number], size = True, size + 1
            item.place += 1
            for part in (edge.head, edge.sister):
                items[part].left = max(items[part].left, rest, 0.0)
    return size


@kernel
def _renumber(forest: Array, items: Array, kept: Array, out: Array) -> None:
    count = place = 0
    for number in range(len(items)):
        item, edges = items[number], items[number].place
        item.number, item.place = count if edges else -1, place
        count, place = count + (edges > 0), place + edges
    for number in range(len(forest)):
        if kept[number]:
            item = items[forest[number].item]
            out[item.place] = forest[number]
            edge, item.place = out[item.place], item.place + 1
            edge.item, edge.head = item.number, items[edge.head].number
            edge.sister = items[edge.sister].number


@inner
def edges_of(forest: Array, first: int) -> tuple[int, float]:
    """In a forest that is in order of item: where an item's edges end, and their least loss."""
    last, loss = first, np.inf
    while last < len(forest) and forest[last].item == forest[first].item:
        last, loss = last + 1, min(loss, forest[last].loss)
    return last, loss


def best_trees(forest: Array, scores: Array, keys: Array, beam: Beam) -> Trees:
    """The best trees of a pruned forest whose sums of ``keys`` differ (Huang and Chiang 2005)."""
    room, runs = 16 * len(forest), np.empty((forest["item"][-1] + 2, 2), np.int64)
    while not _best_trees(forest, scores, keys, beam, contest := Contest.with_room(room), runs):
        room *= 8
    return Trees(*_unpacked(contest.winners, *runs[-2].tolist()))


@kernel
def _best_trees(
    forest: Array, scores: Array, keys: Array, beam: Beam, contest: Contest, runs: Array
) -> bool:
    """Each item's trees are a run of the winners. False if there is no room for them."""
    offers, trees, _, now = contest
    first, runs[-1, 0], runs[-1, 1] = 0, -1, 0
    for item in range(len(runs) - 1):
        last, _ = edges_of(forest, first)
        begin(now, beam.margin)
        for number in range(first, last):
            heads, sisters = runs[forest[number].head], runs[forest[number].sister]
            for a in range(heads[0], heads[1]):
                # So many pairs are at least as good as the last of these.
                most = beam.size // (1 + a - heads[0])
                for b in range(sisters[0], min(sisters[1], sisters[0] + most)):
                    score = scores[number] + trees[a].score + trees[b].score
                    if not is_wanted(now, score):
                        break
                    if now.winners + now.keys >= len(offers):
                        return False
                    key = keys[number] + trees[a].key + trees[b].key
                    best = offers[offer(contest, key, score, score)]
                    if best.merit == score:
                        best.edge, best.head, best.sister = number, a, b
        runs[item, 0], first = now.winners, last
        settle(contest, beam.size)
        runs[item, 1] = now.winners
    return True


@kernel
def _unpacked(trees: Array, first: int, last: int) -> tuple[Array, Array]:
    edges, starts = [0][:0], [0]
    for root in range(first, last):
        stack = [root]
        while stack:
            tree = trees[stack.pop()]
            if tree.edge >= 0:
                edges.append(tree.edge)
                stack.append(tree.sister)
                stack.append(tree.head)
        starts.append(len(edges))
    return np.array(edges), np.array(starts)

"""The first pruning: the arcs between words that lie in the best trees, and the forest of those.

Eisner's (1996) algorithm gives each arc the score of the best projective tree that has it. Under
any threshold, the arcs that are left still make a whole tree.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import LEFT, RIGHT
from lfgdop.dop.beams import Beam
from lfgdop.dop.forest import EDGE, find_losses
from lfgdop.dop.kernel import Array, inner, kernel


class Arcs(NamedTuple):
    dependents: Array
    """[arcs]"""
    heads: Array
    """[arcs]. The root is its own head."""
    reach: Array
    """[n, n]: whether a phrase may have the first word as its head and end at the second."""


def likely_arcs(scores: Array, reach: Array, beam: Beam) -> Arcs:
    """``scores[d, h]`` is for h being the head of d. ``reach`` is 0, or -inf to bar a phrase."""
    half, arc, half_outside, arc_outside = tables = np.full((4, *scores.shape), -np.inf)
    _inside_and_outside(scores, reach, tables)
    arcs = (arc + arc_outside).T
    floor = beam.floor(arcs.ravel())
    dependents, heads = np.nonzero(arcs >= floor)
    return Arcs(dependents, heads, half + half_outside >= floor)


@kernel
def _inside_and_outside(scores: Array, reach: Array, tables: Array) -> None:
    """Of the half phrases [head, end] and the arcs [head, dependent], with the root's at [h, h].

    half[h, e] = max over d from h to e of arc[h, d] + half[d, e]
    arc[h, d]  = max over m from h to d of half[h, m] + half[d, the word after m] + scores[d, h]
    """
    half, arc, half_outside, arc_outside = tables[0], tables[1], tables[2], tables[3]
    n = len(scores)
    for word in range(n):
        half[word, word] = 0.0
    for width in range(1, n):
        for left in range(n - width):
            right, joined = left + width, -np.inf
            for middle in range(left, right):
                joined = max(joined, half[left, middle] + half[right, middle + 1])
            for head, end, step in ((left, right, 1), (right, left, -1)):
                arc[head, end] = joined + scores[end, head]
                for last in range(head + step, end + step, step):
                    whole = arc[head, last] + half[last, end] + reach[head, end]
                    half[head, end] = max(half[head, end], whole)

    for root in range(n):
        arc[root, root] = scores[root, root] + half[root, 0] + half[root, n - 1]
        arc_outside[root, root] = 0.0
        half_outside[root, 0] = scores[root, root] + half[root, n - 1]
        half_outside[root, n - 1] = scores[root, root] + half[root, 0]
        half_outside[root, root] = np.inf
    for width in range(n - 1, 0, -1):
        for left in range(n - width):
            right, joined = left + width, -np.inf
            for head, end, step in ((left, right, 1), (right, left, -1)):
                above = half_outside[head, end] + reach[head, end]
                for last in range(head + step, end + step, step):
                    arc_outside[head, last] = max(arc_outside[head, last], above + half[last, end])
                    half_outside[last, end] = max(half_outside[last, end], above + arc[head, last])
                joined = max(joined, arc_outside[head, end] + scores[end, head])
            for middle in range(left, right):
                for head, end, other in (
                    (left, middle, half[right, middle + 1]),
                    (right, middle + 1, half[left, middle]),
                ):
                    half_outside[head, end] = max(half_outside[head, end], joined + other)


def dependency_forest(
    arcs: Arcs, scores: Array, spans: Array, margin: float, room: int
) -> Array | None:
    """The ways to join the arcs, if ``room`` is enough. A loss past the ``margin`` is infinite.

    An item is a *cell*: a span with its head word. An edge's ``rule`` is the number of its arc,
    and -1 for a word alone. Its ``symbol`` is the sister's side. ``spans[start, end]`` says
    whether a cell may be there.
    """
    n, forest = len(arcs.reach), np.empty(room, EDGE)
    numbers, cells = np.full((n, n), -1), np.zeros((n + 1, n + 1, 2), np.int64)
    numbers[arcs.dependents, arcs.heads] = np.arange(len(scores))
    size = _join(numbers, scores, arcs.reach, spans, cells, np.empty(room, np.int64), forest)
    if size >= room:
        return None
    if not size or forest["word"][size - 1] >= 0:
        return forest[:0]
    find_losses(forest[:size], 0.0)
    losses = forest["loss"][:size]
    losses[losses > margin] = np.inf
    return forest[:size]


@kernel
def _join(
    arcs: Array, scores: Array, reach: Array, spans: Array, cells: Array, words: Array, out: Array
) -> int:
    """``cells[start, end]`` is a run of items, and ``words`` are their heads. Counts the edges."""
    n, size, item = len(arcs), 0, 0
    for width in range(1, n + 1):
        for start in range(n - width + 1):
            end = start + width
            cells[start, end, 0] = item
            for word in range(start, end if spans[start, end] else start):
                if not (reach[word, start] and reach[word, end - 1]):
                    continue
                if size + 2 * width * width + n >= len(out):
                    return len(out)
                before = size
                if width == 1:
                    size = _write(out, size, (item, -1, -1), (start, end, word), -1, 0.0)
                for split in range(start + 1, end):
                    heads, sisters = cells[start, split], cells[split, end]
                    if word >= split:
                        heads, sisters = sisters, heads
                    for head in range(heads[0], heads[1]):
                        for sister in range(sisters[0], sisters[1] if words[head] == word else 0):
                            arc = arcs[words[sister], word]
                            if arc >= 0:
                                parts, place = (item, head, sister), (start, end, word)
                                out[size].symbol = LEFT if word >= split else RIGHT
                                size = _write(out, size, parts, place, arc, scores[arc])
                words[item] = word
                item += size > before
            cells[start, end, 1] = item
    for head in range(cells[0, n, 0], cells[0, n, 1]):
        arc = arcs[words[head], words[head]]
        if arc >= 0:
            size = _write(out, size, (item, head, -1), (0, n, -1), arc, scores[arc])
    return size


@inner
def _write(out: Array, size: int, parts: tuple, place: tuple, arc: int, score: float) -> int:
    edge = out[size]
    edge.item, edge.head, edge.sister = parts
    edge.start, edge.end, edge.word = place
    edge.rule, edge.step, edge.backoff, edge.scorer = arc, 0.0, 0.0, score
    return size + 1

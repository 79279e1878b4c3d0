"""The corpus as one row of nodes, mothers first. A node's subtree runs from it to its ``end``.

    node    0  1   2     3   4  5   6
            S  NP  John  VP  V  NP  Mary
    end     7  3   3     7   5  7   7

So the fragment *NP saw NP* occurs at the nodes 0, 1 and 5: its root, and then its frontier.
Where `sisters` is off, a head with some of its sisters is a node too.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import LEFT, NONE, Kind, Subtrees
from lfgdop.dop.cuts import Bond, cut_points
from lfgdop.dop.kernel import Array, kernel
from lfgdop.dop.settings import Settings


class Trees(NamedTuple):
    """Each array has a value for each node."""

    subtree: Array
    slot: Array
    """Its symbol as a daughter, which has its category and its annotation. A root has only
    the category."""
    bond: Array
    mother: Array
    end: Array
    level: Array
    """The number of edges above it."""
    leaf: Array
    sentence: Array
    is_cut_point: Array
    is_site: Array
    """Whether any node with its slot is a cut point. The others always come with their mothers."""
    rule: Array
    """A hash of what expanding it brings: a word, or the nodes under it as far as the sites."""
    height: Array
    """The depth of that."""
    smallest: Array
    """A hash of its smallest fragment, which goes as far as the cut points."""
    context: Array
    """A hash of its mother's smallest fragment, and of which daughter it is."""


def trees_of(subtrees: Subtrees, settings: Settings) -> Trees:
    allowed = np.array(cut_points(settings))
    is_left = np.array([symbol.side == LEFT for symbol in subtrees.symbols])
    tops = subtrees.occurrences[subtrees.kinds[subtrees.occurrences] == Kind.TOP]
    subtree, slot, bond, mother, end, level, place = _laid_out(
        subtrees.table,
        subtrees.kinds == Kind.INTERMEDIATE,
        is_left,
        tops.astype(np.int64),
        allowed[Bond.SISTER],
        len(subtrees.occurrences),
    )
    symbol, leaf = subtrees.columns.symbol[subtree], subtrees.columns.leaf[subtree]
    slot = np.where(mother == NONE, symbol, slot)
    is_cut_point = allowed[bond]
    is_site = np.bincount(slot, is_cut_point)[slot] > 0
    rule, height = _rules(symbol, leaf, slot, end, level, is_site)
    smallest, _ = _rules(symbol, leaf, slot, end, level, is_cut_point)
    context = np.where(mother == NONE, np.arange(len(mother)), smallest[mother] + place)
    sentence = np.cumsum(mother == NONE) - 1
    return Trees(
        *(subtree, slot, bond, mother, end, level, leaf, sentence),
        *(is_cut_point, is_site, rule, height, smallest, context),
    )


@kernel
def _laid_out(
    table: Array, is_state: Array, is_left: Array, tops: Array, keeps_states: bool, most: int
) -> Array:
    """[7, nodes]: the first six fields of `Trees`, and each node's place among its sisters."""
    columns = np.zeros((8, most), np.int32)
    subtree, slot, bond, mother, end, level, place, daughters = columns
    size = 0
    waiting = [(top, 0, NONE) for top in tops[::-1]]
    while waiting:
        row, held_by, above = waiting.pop()
        inner = row if is_state[row] else table[row, 1]
        if keeps_states or not is_state[row]:
            subtree[size], slot[size] = inner, table[row, 0]
            bond[size], mother[size] = held_by, above
            if above != NONE:
                level[size] = level[above] + (not is_state[row])
                place[size] = daughters[above]
                daughters[above] += 1
            above, size = size, size + 1
        symbol, head, head_bond, sister, sister_bond, _ = table[inner]
        if sister != NONE and not is_left[symbol]:
            waiting.append((sister, sister_bond, above))
        if head != NONE:
            waiting.append((head, head_bond, above))
        if sister != NONE and is_left[symbol]:
            waiting.append((sister, sister_bond, above))
    for node in range(size - 1, -1, -1):
        end[node] = max(end[node], node + 1)
        if mother[node] != NONE:
            end[mother[node]] = max(end[mother[node]], end[node])
    return columns[:7, :size].copy()


@kernel
def _rules(
    symbol: Array, leaf: Array, slot: Array, end: Array, level: Array, stops: Array
) -> tuple[Array, Array]:
    """A hash and the depth of the nodes under each one, as far as those where it ``stops``."""
    hashes, heights = np.zeros(len(slot), np.int64), np.ones(len(slot), np.int32)
    for node in range(len(slot) - 1, -1, -1):
        value, daughter = mixed(mixed(1, symbol[node]), leaf[node]), node + 1
        while daughter < end[node]:
            value = mixed(value, slot[daughter])
            if not stops[daughter]:
                value = mixed(value, hashes[daughter])
                below = heights[daughter] + level[daughter] - level[node]
                heights[node] = max(heights[node], below)
            daughter = end[daughter]
        hashes[node] = value
    return hashes, heights


@kernel
def mixed(first: int, second: int) -> Any:
    """A 64-bit hash of two numbers, with the multipliers of SplitMix64."""
    value = np.uint64(first) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(second)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(value ^ (value >> np.uint64(31)))

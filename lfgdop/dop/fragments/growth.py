"""Growing fragments from the root down, over all the places in the corpus that they match.

Each open site of a fragment is either cut, or expanded by one of the rules that its matches have
there. That can only lose matches, so taking up the best-matched fragment first finds them in order
of their counts, without listing the rest.

A fragment is *maximal* if no larger one has the same occurrences. Once all the matches agree above
the root or under a cut, so will any part of them, and no maximal fragment can grow from there.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import NONE
from lfgdop.dop.fragments.trees import Trees
from lfgdop.dop.kernel import Array, kernel

ANY = 1 << 30
"""No bound on a depth or a number."""


class Wanted(NamedTuple):
    needs: Array
    """[needs, nodes]. A fragment must expand every node of some stretch of each need, such as a
    phrase. A stretch's last node has its first here, and other nodes have `NONE`."""
    depth: int = ANY
    is_that_deep: bool = False
    least_count: int = 1
    is_maximal: bool = False
    limit: int = ANY


class Found(NamedTuple):
    """The matches of some fragments, one table after another, since lists leave a kernel slowly."""

    cells: Array
    starts: Array
    widths: Array

    def each(self) -> Iterator[Array]:
        return map(self.at, range(len(self.widths)))

    def at(self, number: int) -> Array:
        """[matches, the root and the frontier]"""
        first, end = self.starts[number], self.starts[number + 1]
        return self.cells[first:end].reshape(-1, self.widths[number])


@kernel
def grow(trees: Trees, roots: Array, wanted: Wanted) -> Found:
    """The fragments that are wanted, commonest first."""
    # At first the root is the one open site.
    start, uncut = np.stack((roots, roots), axis=1), np.zeros(2, np.bool_)
    fragments = [(_viable(trees, start, uncut, wanted), uncut)]
    # Among equals the latest goes first, so that something gets finished.
    queue = [(0, 0)] * min(len(fragments[0][0]), 1)
    found = []
    while queue:
        number = -heappop(queue)[1]
        matches, is_cut = fragments[number]
        fragments[number] = start, uncut
        site = _next_site(trees, matches, is_cut, wanted)
        if site == NONE:
            found.append(matches)
            if len(found) == wanted.limit:
                break
            continue
        for grown, cuts in _steps(trees, matches, is_cut, site, wanted):
            if not (wanted.is_maximal and _can_grow(trees, grown, cuts)):
                heappush(queue, (-len(grown), -len(fragments)))
                fragments.append((grown, cuts))
    return _packed(found)


@kernel
def _packed(found: list[Array]) -> Found:
    starts = np.array([0] + [matches.size for matches in found]).cumsum()
    cells = np.empty(starts[-1], np.int32)
    for number, matches in enumerate(found):
        for place, node in enumerate(matches.flat):
            cells[starts[number] + place] = node
    return Found(cells, starts, np.array([matches.shape[1] for matches in found]))


@kernel
def _steps(
    trees: Trees, matches: Array, is_cut: Array, site: int, wanted: Wanted
) -> list[tuple[Array, Array]]:
    """The fragments that expand a site, and then the one that cuts it."""
    steps = []
    nodes = matches[:, site]
    order = np.argsort(trees.rule[nodes], kind="mergesort")
    rules, first = trees.rule[nodes[order]], 0
    for after in range(1, len(order) + 1):
        if after < len(order) and rules[after] == rules[first]:
            continue
        root, node = matches[order[first], 0], nodes[order[first]]
        depth = trees.level[node] - trees.level[root] + trees.height[node]
        if after - first >= wanted.least_count and depth <= wanted.depth:
            steps.append(_expanded(trees, matches[order[first:after]], is_cut, site))
        first = after
    if nodes[0] != matches[0, 0]:
        cuts = is_cut.copy()
        cuts[site] = True
        left = _viable(trees, matches[trees.is_cut_point[nodes]], cuts, wanted)
        if len(left) >= wanted.least_count:
            steps.append((left, cuts))
    return steps


@kernel
def _expanded(trees: Trees, matches: Array, is_cut: Array, site: int) -> tuple[Array, Array]:
    """The sites of a rule take the place of the site that it expands."""
    new, node = 0, matches[0, site] + 1
    while node < trees.end[matches[0, site]]:
        new += trees.is_site[node]
        node = trees.end[node] if trees.is_site[node] else node + 1
    width = len(is_cut) + new - 1
    grown, cuts = np.empty((len(matches), width), np.int32), np.zeros(width, np.bool_)
    for old in range(len(is_cut)):
        if old != site:
            column = old if old < site else old + new - 1
            cuts[column] = is_cut[old]
            for row in range(len(matches)):
                grown[row, column] = matches[row, old]
    for row in range(len(matches)):
        node = matches[row, site] + 1
        for column in range(site, site + new):
            while not trees.is_site[node]:
                node += 1
            grown[row, column], node = node, trees.end[node]
    return grown, cuts


@kernel
def _can_grow(trees: Trees, matches: Array, is_cut: Array) -> bool:
    """Whether all the matches agree above the root, or under some cut."""
    for column in range(len(is_cut)):
        if column == 0 or is_cut[column]:
            kinds, row = trees.smallest if column else trees.context, 1
            while row < len(matches) and kinds[matches[row, column]] == kinds[matches[0, column]]:
                row += 1
            if row == len(matches):
                return True
    return False


@kernel
def _viable(trees: Trees, matches: Array, is_cut: Array, wanted: Wanted) -> Array:
    """The matches in which the cuts leave a stretch of each need whole."""
    for need in range(len(wanted.needs) + wanted.is_that_deep):
        matches = matches[_stretches(trees, matches, is_cut, wanted, need)[:, 0] != NONE]
    return matches


@kernel
def _next_site(trees: Trees, matches: Array, is_cut: Array, wanted: Wanted) -> int:
    """An open site. One that a need depends on goes first, so a hopeless fragment fails early."""
    for need in range(len(wanted.needs) + wanted.is_that_deep):
        first, last = _stretches(trees, matches[:1], is_cut, wanted, need)[0]
        for site in range(1, len(is_cut)):
            if matches[0, site] <= last and first < trees.end[matches[0, site]]:
                return site
    for site in range(1, len(is_cut)):
        if not is_cut[site]:
            return site
    return NONE


@kernel
def _stretches(trees: Trees, matches: Array, is_cut: Array, wanted: Wanted, need: int) -> Array:
    """[matches, 2]: the ends of a stretch that is still whole. The last need is the depth."""
    found = np.full((len(matches), 2), NONE)
    level, end, needs = trees.level, trees.end, wanted.needs
    for row in range(len(matches)):
        root, site = matches[row, 0], 1
        node = whole_from = root
        deepest = level[root] + wanted.depth - 1
        while node < end[root]:
            is_site = site < len(is_cut) and node == matches[row, site]
            site += is_site
            if level[node] > deepest or (is_site and is_cut[site - 1]):
                node = whole_from = end[node]
                continue
            at_depth = node if level[node] == deepest else NONE
            first = needs[need, node] if need < len(needs) else at_depth
            if first >= whole_from:
                found[row, 0], found[row, 1] = first, node
                break
            node += 1
    return found

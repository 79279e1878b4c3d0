"""Taking derivations out of a chart: by number, or best first under a caller's scores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from lfgdop.lfg import MEMBERS, PRED, SemanticForm, links
from lfgdop.rules.chart import Item, Step, Way, counts_of
from lfgdop.rules.lattice import Lattice
from lfgdop.rules.store import ANONYMOUS, FORM, anchor


class Derivation(NamedTuple):
    """One way of an item, with a derivation of each item that the way joins."""

    way: Way
    left: Derivation | None
    daughter: Derivation | None
    cost: int


def numbered(item: Item, cost: int, index: int) -> Derivation:
    """The derivation that is number ``index`` among an item's of one cost."""
    for way in item.ways:
        left, daughter = way.job.left, way.job.daughter
        for left_cost, left_count in counts_of(left).items():
            rest = cost - way.cost - left_cost
            many = counts_of(daughter).get(rest, 0)
            if index < left_count * many:
                return Derivation(
                    way,
                    numbered(left, left_cost, index // many) if left else None,
                    numbered(daughter, rest, index % many) if daughter else None,
                    cost,
                )
            index -= left_count * many
    raise IndexError(index)


def in_order(item: Item) -> Iterator[Derivation]:
    """All derivations, the most optimal first."""
    for cost in sorted(item.counts):
        yield from (numbered(item, cost, index) for index in range(item.counts[cost]))


class Attachment(NamedTuple):
    """One daughter in a local tree, or a ``word`` under its category, which has no ``daughter``.

    The mother starts at word ``start``, and the daughter covers ``split`` up to ``end``. ``sister``
    is the category before it. ``function`` is empty for a head and ``$`` for a conjunct. ``head``
    and ``dependent`` are the words that give the two units their PREDs, where they have them yet.
    """

    mother: str
    sister: str
    daughter: str
    word: str
    function: str
    start: int
    split: int
    end: int
    head: int | None
    dependent: int | None


def attachment(way: Way, lattice: Lattice) -> Attachment | None:
    """None for an empty category, for the root, and for the inside of a word."""
    job, step, positions = way.job, way.step, lattice.positions
    part, last = job.part, job.constituent
    if job.schema is None or part.start in lattice.inside or part.end in lattice.inside:
        return None
    start, end = positions[part.start], positions[part.end]
    leaf = job.leaf or (
        last.leaves[0] if last and last.leaves and last.start in lattice.inside else None
    )
    if leaf:
        return Attachment(part.category, "", "", leaf.token.word, "", start, start, end, None, None)
    if not last or last.start in lattice.inside:
        return None
    sister = job.left.ways[0].job.constituent if job.left else None
    head, dependent = (_anchor(step, unit, positions) for unit in (0, step.daughter[0]))
    return Attachment(
        *(part.category, sister.category if sister else "", last.category, "", _function(step)),
        *(start, positions[last.start], end, head, dependent),
    )


def _function(step: Step) -> str:
    units, daughter = step.state.units + step.closed, step.daughter[0]
    held = [(n, *link) for n, unit in enumerate(units) if FORM not in unit for link in links(unit)]
    held += [(holder, MEMBERS, member) for holder, member in step.members]
    for holder, attribute, value in held if daughter else ():
        if value == daughter and attribute[0] != " ":
            names = (name for _, name, inner in held if inner == holder)
            return next(names, attribute) if attribute == MEMBERS and holder else attribute
    return ""


def _anchor(step: Step, unit: int, positions: list[int]) -> int | None:
    units = step.state.units + step.closed
    form = units[held].get(FORM) if type(held := units[unit].get(PRED)) is int else None
    return (
        positions[anchor(form)] if type(form) is SemanticForm and form.word != ANONYMOUS else None
    )


_Candidate = tuple[float, int, int, int]
"""A negated score, the number of a way, and the ranks of the derivations of its two items."""


class BestFirst:
    """Derivations in the order of their summed scores (Huang and Chiang 2005, algorithm 3)."""

    def __init__(self, score: Callable[[Way], float]) -> None:
        self._score = score
        self._found: dict[Item, list[tuple[float, Derivation]]] = {}
        self._heaps: dict[Item, list[_Candidate]] = {}
        self._last: dict[Item, _Candidate] = {}

    def of(self, item: Item) -> Iterator[Derivation]:
        for rank in count():
            if not (found := self._ranked(item, rank)) or not found[1]:
                return
            yield found[1]

    def _ranked(self, item: Item | None, rank: int) -> tuple[float, Derivation | None] | None:
        if item is None:
            return None if rank else (0, None)
        if item not in self._found:
            firsts = [self._candidate(item, way, 0, 0) for way in range(len(item.ways))]
            self._found[item], self._heaps[item] = [], list(filter(None, firsts))
            heapify(self._heaps[item])
        found, heap = self._found[item], self._heaps[item]
        while len(found) <= rank:
            if last := self._last.pop(item, None):
                _, way, i, j = last
                # Each pair of ranks has one predecessor, so none is pushed twice.
                for ranks in [(i, j + 1), (i + 1, j)][: 1 if j else 2]:
                    if candidate := self._candidate(item, way, *ranks):
                        heappush(heap, candidate)
            if not heap:
                return None
            loss, number, i, j = self._last[item] = heappop(heap)
            chosen = item.ways[number]
            left = self._found[chosen.job.left][i][1] if chosen.job.left else None
            daughter = self._found[chosen.job.daughter][j][1] if chosen.job.daughter else None
            cost = chosen.cost + sum(each.cost for each in (left, daughter) if each)
            found.append((-loss, Derivation(chosen, left, daughter, cost)))
        return found[rank]

    def _candidate(self, item: Item, number: int, i: int, j: int) -> _Candidate | None:
        way = item.ways[number]
        left, daughter = self._ranked(way.job.left, i), self._ranked(way.job.daughter, j)
        return left and daughter and (-(self._score(way) + left[0] + daughter[0]), number, i, j)

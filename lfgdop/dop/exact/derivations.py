"""From the composer's items to readings, each with its derivations.

Where Discard's choices were left open, one item holds many readings. An item whose subject is
offered ``NUM sg`` twice gives 3/4 of its weight to the singular, and 1/4 to the unmarked reading.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from lfgdop.analysis import FragmentUse
from lfgdop.dop.exact.compose import UNPRUNED, BackPointer, Composer, Item
from lfgdop.dop.exact.estimators import Relaxed
from lfgdop.dop.exact.fragments import (
    NEVER,
    Atom,
    Atoms,
    Fragment,
    log,
    log_sum,
    outcomes,
    tree_of,
)
from lfgdop.dop.objectives import preds_structure
from lfgdop.dop.readings import Reading
from lfgdop.lfg import Clash, FStructure, Node, Representation, Unit, canonical, renumber
from lfgdop.lfg.canonical import canonical_numbers

SHOWN = 3
"""Derivations in an explanation."""
OUTCOMES = 64
"""Choices among Discard's offers that a pruned search follows for one analysis."""
Slot = tuple[int, str]
"""A unit and an attribute."""
LookUp = Callable[[Representation], FragmentUse]


class Member(NamedTuple):
    """An item of a family, with its units' numbers there, and how it may fill the open slots."""

    item: Item
    numbers: dict[int, int]
    ways: dict[Slot, dict[str | None, int]]

    def share(self, slot: Slot, value: str | None) -> float:
        ways = self.ways.get(slot, {None: 1})
        return ways.get(value, 0) / sum(ways.values())


class Family(NamedTuple):
    """Items that differ only in the atoms that Discard leaves open."""

    tree: Node
    fstructure: FStructure
    members: list[Member]


class Path(NamedTuple):
    """One derivation of an item."""

    weight: float
    length: int
    back: BackPointer
    fillers: tuple[Path, ...]


class Outcomes:
    """The readings that a sentence's valid items give."""

    def __init__(
        self,
        composer: Composer,
        items: Sequence[Item],
        look_up: LookUp,
        stochastic: Callable[[Representation], float],
    ) -> None:
        self.stochastic = stochastic
        self.composer, self.estimator, self.look_up = composer, composer.estimator, look_up
        self.families: dict[tuple, Family] = {}
        self._tree = cache(tree_of)
        for item in items:
            units = list(zip(item.skeleton.units, item.atoms, strict=True))
            if not any(atom.attribute in unit for unit, atoms in units for atom in atoms):
                key, family, member = self._placed(item)
                self.families.setdefault(key, family).members.append(member)
        self.total = log_sum(m.item.weight for f in self.families.values() for m in f.members)
        self.paths, self.count = cache(self._paths), cache(self._count)

    def _placed(self, item: Item) -> tuple[tuple, Family, Member]:
        is_open = self.estimator.settings.discards if self.estimator.factored else lambda _: False
        tree = self._tree(item.skeleton)
        units: list[Unit] = [
            {a.attribute: a.value for a in sorted(atoms) if not is_open(a.attribute)} | unit
            for unit, atoms in zip(item.skeleton.units, item.atoms, strict=True)
        ]
        numbers = canonical_numbers(tuple(units), [node.f for node in tree.walk()])
        fstructure = tuple([renumber(units[unit], numbers.__getitem__) for unit in numbers])
        tree = tree.renumbered(numbers.__getitem__)
        ways = {
            (numbers[unit], name): found
            for unit, atoms in enumerate(item.atoms if self.estimator.factored else ())
            for name, found in outcomes(atoms).items()
            if is_open(name)
        }
        key = tree, tuple([frozenset(unit.items()) for unit in fstructure])
        return key, Family(tree, fstructure, []), Member(item, numbers, ways)

    def of(self, candidate: Fragment) -> Reading | None:
        """The reading that is this candidate."""
        words, (skeleton, atoms) = iter(self.composer.words), candidate
        shape = tuple([n._replace(word=next(words)) if n.word else n for n in skeleton.shape])
        key, _, given = self._placed(Item(replace(skeleton, shape=shape), atoms, Relaxed()))
        if not (family := self.families.get(key)):
            return None
        chosen = {slot: value for slot, ways in given.ways.items() for value in ways}
        weights = [
            m.item.weight + sum(log(m.share(slot, chosen.get(slot))) for slot in m.ways | chosen)
            for m in family.members
        ]
        sharing = [m for m, weight in zip(family.members, weights, strict=True) if weight > NEVER]
        return self._reading(family, chosen, log_sum(weights), sharing) if sharing else None

    def by_structure(self, likeliest: int) -> Iterator[Reading]:
        """So many readings, and then the likeliest of each other predicate-argument structure."""
        groups: dict[Hashable, list[Family]] = {}
        for family in self.families.values():
            analysis = Representation(self.composer.words, family.tree, family.fstructure)
            groups.setdefault(preds_structure(analysis), []).append(family)
        sums = {
            key: log_sum(m.item.weight for f in groups[key] for m in f.members) for key in groups
        }
        left = dict(sums)
        for reading in islice(self.readings(self.families.values()), likeliest):
            left.pop(key := preds_structure(reading.representation), None)
            yield reading._replace(preds_weight=sums[key])
        for key in sorted(left, key=lambda key: -sums[key]):
            yield next(self.readings(groups[key]))._replace(preds_weight=sums[key])

    def readings(self, families: Iterable[Family]) -> Iterator[Reading]:
        """Their readings, heaviest first. A family is expanded only once it could be next."""
        order = count()
        heap: list[tuple] = [
            (-log_sum([member.item.weight for member in family.members]), next(order), family, None)
            for family in families
        ]
        heapq.heapify(heap)
        while heap:
            cost, _, family, outcome = heapq.heappop(heap)
            if outcome:
                yield self._reading(family, outcome[0], -cost, outcome[1])
                continue
            for weight, *outcome in self._expand(family):
                heapq.heappush(heap, (-weight, next(order), family, outcome))

    def check(self) -> None:
        """Refuse, or note as pruned, a family with more readings than can be followed."""
        for family in self.families.values():
            size = math.prod(map(len, _values(family).values()))
            if self.composer.beam is UNPRUNED:
                self.composer.spend((size - 1) * (1 + len(family.members) // 100))
            self.composer.pruned |= self.composer.beam is not UNPRUNED and size > OUTCOMES

    def _expand(self, family: Family) -> Iterator[tuple[float, dict, list[Member]]]:
        """Fill one slot at a time. A row of ``shares`` [choices, members] is one choice so far."""
        members, most = family.members, None if self.composer.beam is UNPRUNED else OUTCOMES
        heaviest = max(member.item.weight for member in members)
        shares = np.exp([[member.item.weight - heaviest for member in members]])
        chosen: list[dict[Slot, str | None]] = [{}]
        for slot, values in _values(family).items():
            ways = np.array([[member.share(slot, value) for member in members] for value in values])
            shares = (shares[:, None, :] * ways).reshape(-1, len(members))
            sums = shares.sum(axis=1)
            rows = np.argsort(-sums, kind="stable")[: np.count_nonzero(sums)][:most].tolist()
            chosen = [chosen[r // len(values)] | {slot: values[r % len(values)]} for r in rows]
            shares = shares[rows]
        for atoms, row in zip(chosen, shares, strict=True):
            yield heaviest + log(float(row.sum())), atoms, [members[n] for n in np.flatnonzero(row)]

    def _reading(
        self, family: Family, chosen: dict[Slot, str | None], weight: float, members: list[Member]
    ) -> Reading:
        units = [dict(unit) for unit in family.fstructure]
        for (unit, name), value in chosen.items():
            units[unit] |= {name: value} if value else {}
        whole = canonical(Representation(self.composer.words, family.tree, tuple(units)))
        derivations = ExactDerivations(self, members, tuple(units), whole)
        return Reading(
            whole, weight, derivations, faults=() if self._excused else derivations.faults()
        )

    @cached_property
    def _excused(self) -> bool:
        """Without back-off, a sentence is grammatical if any of its derivations has no clash."""
        return self.estimator.settings.backoff == "none" and any(
            "discard" not in member.item.relaxed and all(len(w) <= 2 for w in member.ways.values())
            for family in self.families.values()
            for member in family.members
        )

    def _count(self, item: Item) -> int:
        return sum(math.prod(map(self.count, back.fillers)) for back in item.back)

    def _paths(self, item: Item, most: int, shortest: bool) -> list[Path]:
        """An item's likeliest or shortest derivations."""
        found = []
        for back in item.back:
            paths = [Path(back.use.single + back.cost, 1, back, ())]
            for filler in back.fillers:
                rests = self.paths(filler, most, shortest)
                longer = [
                    Path(a.weight + b.weight, a.length + b.length, back, (*a.fillers, b))
                    for a in paths
                    for b in rests
                ]
                paths = _first(longer, most, shortest)
            found += paths
        return _first(found, most, shortest)


def _first(paths: list[Path], most: int, shortest: bool) -> list[Path]:
    return sorted(paths, key=lambda path: (shortest * path.length, -path.weight))[:most]


def _values(family: Family) -> dict[Slot, list[str | None]]:
    found: dict[Slot, set[str | None]] = {}
    for member in family.members:
        for slot, ways in member.ways.items():
            found.setdefault(slot, {None}).update(ways)
    return {slot: [*sorted(filter(None, found[slot])), None] for slot in sorted(found)}


@dataclass(eq=False)
class ExactDerivations:
    """The derivations of one reading, as `lfgdop.dop.readings.Derivations` describes them."""

    outcomes: Outcomes
    members: list[Member]
    fstructure: FStructure
    """The reading's, as the members number its units."""
    representation: Representation

    @property
    def exact(self) -> bool:
        """Whether the reading's weight has every one of them."""
        return not self.outcomes.composer.pruned

    @cached_property
    def _relaxed(self) -> tuple[str, ...]:
        needs = []
        for item, _, ways in self.members:
            offers = [(slot, value) for slot, values in ways.items() for value in values if value]
            deletes = any(
                self.fstructure[unit].get(name) != value for (unit, name), value in offers
            )
            needs.append(sorted(item.relaxed.union(["discard"] * deletes)))
        return tuple(min(needs, key=lambda names: (len(names), names)))

    def relaxed(self) -> tuple[str, ...]:
        return self._relaxed

    def likeliest(self) -> float:
        return self._paths(1)[0][0].weight

    def shortest(self) -> int:
        return self._paths(1, shortest=True)[0][0].length

    def stochastic(self) -> float:
        return self.outcomes.stochastic(self.representation)

    def count(self) -> int | None:
        if self.outcomes.estimator.factored or not self.exact:
            return None
        return sum(self.outcomes.count(member.item) for member in self.members)

    def best(self, shortest: bool) -> list[tuple[float, tuple[FragmentUse, ...]]]:
        found = {}
        for path, numbers in self._paths(SHOWN, shortest):
            steps = list(_steps(path, numbers))
            fragments = tuple([self._spelled(back.use.fragment, units) for back, units in steps])
            uses, weight = [], 0.0
            for fragment, (back, _) in zip(fragments, steps, strict=True):
                use, own = self.outcomes.look_up(fragment.representation), back.use.single
                if not use.sources:
                    use = replace(use, probability=math.exp(own))
                elif self.outcomes.estimator.factored and use.probability:
                    own = math.log(use.probability)
                uses.append(use)
                weight += own + back.cost
            found[fragments] = weight, tuple(uses)
        return sorted(found.values(), key=lambda pair: (shortest * len(pair[1]), -pair[0]))

    def faults(self) -> tuple[str, ...]:
        """The clashes that Discard or back-off gets round in the likeliest derivation."""
        if {"discard", "agreement"}.isdisjoint(self._relaxed):
            return ()
        values: dict[Slot, str] = {}
        clashes = [
            str(Clash(unit, name, values[unit, name], value))
            for back, units in _steps(*self._paths(1)[0])
            for unit, atoms in zip(units, back.use.intact, strict=True)
            for name, value, _ in sorted(atoms)
            if values.setdefault((unit, name), value) != value
        ]
        return tuple(dict.fromkeys(clashes))

    def _paths(self, most: int, shortest: bool = False) -> list[tuple[Path, list[int]]]:
        found = [
            (path, [numbers[unit] for unit in range(len(numbers))])
            for item, numbers, _ in self.members
            for path in self.outcomes.paths(item, most, shortest)
        ]
        return sorted(found, key=lambda pair: (shortest * pair[0].length, -pair[0].weight))[:most]

    def _spelled(self, fragment: Fragment, units: list[int]) -> Fragment:
        """Of the types that a fragment stands for, the fullest that suits the reading."""

        def kept(atoms: Atoms, unit: Unit) -> Atoms:
            return frozenset(Atom(a, v) for a, v, offers in atoms if not offers or unit.get(a) == v)

        there = [self.fstructure[unit] for unit in units]
        return Fragment(fragment.skeleton, tuple(map(kept, fragment.atoms, there)))


def _steps(path: Path, numbers: list[int]) -> Iterator[tuple[BackPointer, list[int]]]:
    """A derivation's fragments in order, each with where its units are in the reading."""
    own, *others = [[numbers[unit] for unit in units] for units in path.back.places]
    yield path.back, own
    for filler, units in zip(path.fillers, others, strict=True):
        yield from _steps(filler, units)

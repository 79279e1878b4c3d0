"""Fragments as the composer holds them: a skeleton, and the atoms of each of its units.

The entry ``[V walks (^ PRED)='walk<SUBJ>' (^ SUBJ NUM)=sg]`` has the skeleton
``[PRED walk<SUBJ>, SUBJ []]`` and the atoms ``({}, {NUM sg})``. Thousands of fragments share a
skeleton and thousands of units the same atoms, so the unification of each is done once.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lfgdop.lfg import Clash, FStructure, Node, Representation, Unit, canonical, renumber
from lfgdop.lfg.canonical import canonical_numbers
from lfgdop.text import normalize

NEVER = -math.inf
"""Weights are logarithms: a long derivation's probability is too small for a float."""


class Label(NamedTuple):
    """A node in a tree's list of nodes. With no daughters and no word it is on the frontier."""

    cat: str
    daughters: int = 0
    word: str | None = None
    partial: bool = False


class Atom(NamedTuple):
    """A feature. With ``offers``, it stays unless Discard deletes it from that many fragments."""

    attribute: str
    value: str
    offers: int = 0


Atoms = frozenset[Atom]
NO_ATOMS: Atoms = frozenset()


@dataclass(eq=False, slots=True)
class Skeleton:
    """A tree's nodes, mothers first, with φ and an f-structure that has no atoms.

    Equal skeletons have equal keys. `Skeletons` makes them one object.
    """

    shape: tuple[Label, ...]
    phi: tuple[int, ...]
    units: FStructure

    @property
    def key(self) -> tuple:
        return self.shape, self.phi, tuple([frozenset(unit.items()) for unit in self.units])


class Skeletons(dict[tuple, Skeleton]):
    def add(
        self, shape: tuple[Label, ...], phi: Sequence[int], units: Sequence[Unit]
    ) -> tuple[Skeleton, dict[int, int]]:
        """The skeleton, with its units in canonical order, and the new number of each."""
        numbers = canonical_numbers(tuple(units), phi)
        renamed = tuple([renumber(units[unit], numbers.__getitem__) for unit in numbers])
        skeleton = Skeleton(shape, tuple([numbers[unit] for unit in phi]), renamed)
        return self.setdefault(skeleton.key, skeleton), numbers


class Fragment(NamedTuple):
    """A fragment type, whose anchors count its own words.

    With atoms that are only offered, it stands for the types that have each subset of them.
    """

    skeleton: Skeleton
    atoms: tuple[Atoms, ...]

    @classmethod
    def of(cls, given: Representation, governable: Container[str], known: Skeletons) -> Fragment:
        """An atom stays in the skeleton if it fills a governable function: validity reads it."""
        assert given.cstructure
        nodes = list(given.cstructure.walk())
        shape = [Label(n.cat, len(n.children), n.word and normalize(n.word)) for n in nodes]
        atoms = [
            {a: v for a, v in unit.items() if type(v) is str and a not in governable}
            for unit in given.fstructure
        ]
        bare = [
            {name: value for name, value in unit.items() if name not in own}
            for unit, own in zip(given.fstructure, atoms, strict=True)
        ]
        skeleton, numbers = known.add(tuple(shape), [node.f for node in nodes], bare)
        return cls(
            skeleton, tuple([frozenset(Atom(*a) for a in atoms[u].items()) for u in numbers])
        )

    @property
    def fstructure(self) -> FStructure:
        pairs = zip(self.skeleton.units, self.atoms, strict=True)
        return tuple([{a.attribute: a.value for a in sorted(own)} | unit for unit, own in pairs])

    @property
    def representation(self) -> Representation:
        """As users see it: a partial node shows only as the root or on the frontier."""
        words = tuple([label.word for label in self.skeleton.shape if label.word is not None])
        return canonical(Representation(words, tree_of(self.skeleton), self.fstructure))


def tree_of(skeleton: Skeleton) -> Node:
    labels: Iterator[tuple[Label, int]] = zip(skeleton.shape, skeleton.phi, strict=True)

    def build(top: bool) -> tuple[Node, ...]:
        label, unit = next(labels)
        daughters: tuple[Node, ...] = ()
        for _ in range(label.daughters):
            daughters += build(False)
        if label.partial and daughters and not top:
            return daughters
        return (Node(label.cat, unit, daughters, label.word),)

    return build(True)[0]


class Unified(NamedTuple):
    """Two units' atoms as one.

    ``weight`` is the log of the share of Discard's choices that do not clash. Of two atoms that
    clash outright the first stays. ``deleted`` says that an offer had to give way.
    """

    atoms: Atoms
    weight: float = 0.0
    clashes: tuple[Clash, ...] = ()
    deleted: bool = False


@lru_cache(1 << 16)
def unify_atoms(first: Atoms, second: Atoms) -> Unified:
    firm: dict[str, str] = {}
    clashes = []
    for name, value, offers in (*sorted(first), *sorted(second)):
        if not offers and firm.setdefault(name, value) != value:
            clashes.append(Clash(0, name, firm[name], value))
    offered: dict[tuple[str, str], int] = {}
    settled, deleted = 0, False
    for name, value, offers in (*first, *second):
        if offers and name not in firm:
            offered[name, value] = offered.get((name, value), 0) + offers
        elif offers:
            settled += offers * (firm[name] == value)
            deleted |= firm[name] != value
    atoms = frozenset(
        [*(Atom(*a) for a in firm.items()), *(Atom(*a, k) for a, k in offered.items())]
    )
    weight = settled * math.log(2) + choices(atoms) - choices(first) - choices(second)
    return Unified(atoms, weight, tuple(clashes), deleted)


def outcomes(atoms: Atoms) -> dict[str, dict[str | None, int]]:
    """In how many ways each attribute gets each value, or stays away (None).

    A value that k fragments offer survives unless all of them lose it: 2^k - 1 ways.
    """
    found: dict[str, dict[str | None, int]] = {}
    for name, value, offers in atoms:
        found.setdefault(name, {None: 1} if offers else {})[value] = 2**offers - 1 or 1
    return found


@lru_cache(1 << 16)
def choices(atoms: Atoms) -> float:
    """The log of the number of ways to choose among a unit's offers without a clash."""
    return sum(math.log(sum(ways.values())) for ways in outcomes(atoms).values())


def log(weight: float) -> float:
    return math.log(weight) if weight > 0 else NEVER


def log_add(first: float, second: float) -> float:
    high, low = (first, second) if first > second else (second, first)
    return high if low == NEVER else high + math.log1p(math.exp(low - high))


def log_sum(weights: Iterable[float]) -> float:
    weights = list(weights)
    high = max(weights, default=NEVER)
    if high == NEVER:
        return NEVER
    return high + math.log(math.fsum([math.exp(weight - high) for weight in weights]))

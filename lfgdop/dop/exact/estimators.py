"""The four estimators. Tokens are counted by dynamic programming, and never listed to be counted.

``(S (NP John) (VP fell))`` has 2 × 2 cuts at S and one at each word: 6 tokens. Discard of NUM
doubles each that keeps the subject. A token's log probability is the rate of its root node, plus
the weight of its cut, plus the share of its Discard subset.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from itertools import combinations
from random import Random
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.cuts import RESTRICTION_OF, Bond, bond_weights
from lfgdop.dop.exact.cut_points import FAR, CorpusNode, CorpusTree, bits
from lfgdop.dop.exact.fragments import NEVER, Atom, Atoms, Fragment, log, log_add
from lfgdop.dop.exact.index import FRONTIER, Index, Pattern, Tables, TablesBuilder, Types
from lfgdop.dop.settings import Settings
from lfgdop.errors import LimitError
from lfgdop.limits import MAX_DISCARD_STATES

MAX_SPELLED_ATOMS = 6
"""Discard's subsets are spelled out if no corpus sentence has more atoms than this to lose."""
MOST_LISTED, SAMPLED = 1_000_000, 10_000
"""Tokens that `discounted` lists to find the singletons, and that it samples if there are more."""
Relaxed = frozenset[str]


@dataclass
class Summary:
    """A corpus, indexed and counted."""

    tables: Tables
    rates: np.ndarray  # [nodes]
    tokens: int
    shares: list[float]
    """The log weights of a token that lost no atom, and of one that did."""
    categories: dict[str, float]
    """The log of the probability that each root category's fragments have together."""
    most_atoms: int
    """That Discard can delete from one sentence."""


def summarise(
    trees: Iterable[CorpusTree], governable: frozenset[str], settings: Settings
) -> Summary:
    builder = TablesBuilder(governable)
    tokens, most_atoms = 0, 0
    counts: list[int] = []
    sums: list[Decimal] = []
    totals: dict[str, list[Any]] = {}
    for tree in trees:
        builder.add(tree)
        census = _Census(tree, settings, governable)
        most_atoms = max(most_atoms, sum(census.sizes))
        for node, (cuts, every, weight, with_discard) in zip(tree.nodes, census, strict=True):
            counts.append(cuts)
            tokens += every
            if weight:
                total = totals.setdefault(node.cat, [0, 0, 0])
                total[:] = total[0] + 1, total[1] + weight, total[2] + with_discard - weight
            if settings.estimator == "damped":
                sums.append(weight)
    index, intact = Index(builder.tables(), settings), sum(counts)
    shares = [Decimal(1), Decimal(1)]
    if settings.estimator == "discounted" and tokens > intact:
        mass = _unseen_mass(index, counts)
        shares = [(1 - mass) / intact, mass / (tokens - intact)]
    masses = {
        cat: _log(nodes if settings.estimator == "damped" else shares[0] * whole + shares[1] * part)
        for cat, (nodes, whole, part) in totals.items()
    }
    everything = float(np.logaddexp.reduce(list(masses.values())))
    divisors = dict.fromkeys(masses, everything) if settings.estimator == "bag" else masses
    rates = np.array([-divisors.get(cat, math.inf) for cat, _ in index.rules])[index.arrays.rule]
    if sums:
        rates -= np.log([float(weight) or 1.0 for weight in sums])
    categories = {cat: mass - divisors[cat] for cat, mass in masses.items()}
    return Summary(index.tables, rates, tokens, list(map(_log, shares)), categories, most_atoms)


def _log(number: Decimal | int) -> float:
    """Counts can be too large for a float."""
    return float(Decimal(number).ln())


class _Census:
    """Sums over the cuts at each node of one tree."""

    def __init__(self, tree: CorpusTree, settings: Settings, governable: frozenset[str]) -> None:
        self.tree, self.settings = tree, settings
        # A fragment's *content* has a bit for each of its units, then for each atom of its words.
        self.sizes = [0] * len(tree.fstructure)
        """How many atoms each bit brings that Discard may delete."""
        spoken: dict[int, int] = {}
        for number, unit in enumerate(tree.fstructure if settings.discard else ()):
            for name, value in unit.items():
                if type(value) is str and settings.discards(name) and name not in governable:
                    owners = tree.owners.get((number, name), ())
                    spoken |= {word: spoken.get(word, 0) | 1 << len(self.sizes) for word in owners}
                    self.sizes += [1] * bool(owners)
                    self.sizes[number] += not owners
        self.content = {
            node: node.keeps | (0 if node.children else spoken.get(node.start, 0))
            for node in tree.nodes
        }
        self.height: dict[CorpusNode, int] = {}
        self.reach: dict[CorpusNode, int] = {}
        """How far up a fragment's root can be and still change the cuts under a node."""
        for node in reversed(tree.nodes):
            height, reach = 1, 0
            for each in node.children:
                height = max(height, self.height[each] + (not each.partial))
                reach = max(reach, self.reach[each] - 1, each.chain % FAR - 1)
            self.height[node], self.reach[node] = height, reach

    def __iter__(self) -> Iterator[tuple[int, int, Any, Any]]:
        """Each node's tokens without and with Discard, and then their weights.

        Weights include the cuts that only back-off makes, which are no tokens of the bag.
        """
        settings, discards = self.settings, any(self.sizes)
        counting, weighing = _factors(settings)
        cuts = self._sums(counting, False)
        every = self._sums(counting, True) if discards else cuts
        weights, with_discard = cuts, every
        if weighing != counting:
            weights = with_discard = self._sums(weighing, False)
            if discards and settings.estimator != "damped":
                with_discard = self._sums(weighing, True)
        for node, *sums in zip(self.tree.nodes, cuts, every, weights, with_discard, strict=True):
            counted = not (node.partial and "sisters" in settings.restrictions)
            yield sums[0] * counted, sums[1] * counted, sums[2], sums[3]

    def _sums(self, factors: Sequence[tuple[Any, Any]], discard: bool) -> list[Any]:
        """At each node, the sum over its cuts of their factors' product, times Discard's subsets.

        An atom is counted once nothing further up can bring it again. Until then, cuts are held
        apart by their content.
        """
        shared = self._shared() if discard else {}
        deleted = cache(lambda content: sum([self.sizes[bit] for bit in bits(content)]))
        memo: dict[tuple, dict[int, Any]] = {}

        def under(node: CorpusNode, depth: int, level: int) -> dict[int, Any]:
            key = node, min(depth, self.height[node]), min(level, self.reach[node])
            if key in memo:
                return memo[key]
            found = {self.content[node] if discard else 0: 1}
            for daughter in node.children:
                cut, keep = factors[daughter.bond(level + 1)]
                options = [(0, cut)] if cut else []
                if left := depth - (not daughter.partial):
                    options += [(c, keep * w) for c, w in under(daughter, left, level + 1).items()]
                if len(found) * len(options) > MAX_DISCARD_STATES:
                    raise LimitError(
                        f"sentence {self.tree.id} shares too many units to count its fragments "
                        "with Discard; use --max-depth 1 or --discard none"
                    )
                joined: dict[int, Any] = {}
                for content, weight in found.items():
                    for more, factor in options:
                        joined[content | more] = joined.get(content | more, 0) + weight * factor
                found = joined
            if discard:
                found, before = {}, found
                for content, weight in before.items():
                    content = self._bridged(content)
                    rest, done = content & shared[node], content & ~shared[node]
                    found[rest] = found.get(rest, 0) + weight * 2 ** deleted(done)
            memo[key] = found
            return found

        whole = self.settings.max_depth or FAR
        cuts = [{} if node.fixed else under(node, whole, 0) for node in self.tree.nodes]
        return [sum([w * 2 ** deleted(content) for content, w in each.items()]) for each in cuts]

    def _bridged(self, content: int) -> int:
        before = 0
        while content != before:
            before = content
            for start, end, unit in self.tree.bridges:
                content |= (content >> start & content >> end & 1) << unit
        return content

    def _shared(self) -> dict[CorpusNode, int]:
        """For each node, the content that nodes outside it can bring, or have a bridge to."""
        inside: dict[CorpusNode, int] = {}
        for node in reversed(self.tree.nodes):
            inside[node] = self.content[node]
            for daughter in node.children:
                inside[node] |= inside[daughter]
        shared = {self.tree.nodes[0]: 0}
        bridges = [1 << start | 1 << end | 1 << unit for start, end, unit in self.tree.bridges]
        for node in self.tree.nodes:
            for daughter in node.children:
                outside, before = shared[node] | self.content[node], 0
                for sister in node.children:
                    outside |= inside[sister] * (sister is not daughter)
                while outside != before:
                    before = outside
                    for bridge in bridges:
                        outside |= bridge if bridge & outside else 0
                shared[daughter] = outside
        return shared


@cache
def _factors(settings: Settings) -> tuple[list[tuple[Any, Any]], list[tuple[Any, Any]]]:
    """For cutting and for keeping each bond: what counts tokens, and what weighs them."""
    barred = [b is Bond.FIXED or RESTRICTION_OF.get(b) in settings.restrictions for b in Bond]
    weights = [bond_weights(bond, settings) for bond in Bond]
    return [(int(not no), 1) for no in barred], [(Decimal(a), Decimal(b)) for a, b in weights]


def corpus_types(index: Index, depth: int, most: int) -> Iterator[Types] | None:
    """The types of every pattern down to a depth, or None if they have over ``most`` tokens."""
    bonds, roots, tokens = index.arrays.bond, dict[Pattern, list[int]](), 0
    for node in np.flatnonzero((bonds != Bond.FIXED) & ~index.restricted[bonds]).tolist():
        for pattern in index.patterns(node, depth):
            roots.setdefault(pattern, []).append(node)
            if (tokens := tokens + 1) > most:
                return None
    return (index.types(pattern, np.array(nodes)) for pattern, nodes in roots.items())


def _unseen_mass(index: Index, counts: list[int]) -> Decimal:
    """min(n₁/N, ½), where n₁ of the N tokens are the only ones of their type (Bod 2000).

    Where there are too many to list, n₁/N is taken from a uniform sample. That is nearly always
    far over ½, since most tokens come from a few large trees.
    """
    total, depth = sum(counts), index.settings.max_depth or FAR
    listed = corpus_types(index, depth, total) if total <= MOST_LISTED else None
    if listed is not None:
        singletons = sum(int((np.bincount(found.types) == 1).sum()) for found in listed)
        return min(Decimal(singletons) / total, Decimal("0.5"))
    random, singletons = Random(0), 0
    roots = random.choices(range(len(counts)), [count / total for count in counts], k=SAMPLED)
    tokens = cache(lambda *at: math.prod(a + b for _, a, b, _ in choices(*at)))

    def choices(node: int, depth: int, level: int) -> Iterator[tuple[int, int, int, int]]:
        """Each daughter, with the tokens that cut her and that expand her, and the depth left."""
        for daughter, may_cut, left in index.daughters(node, depth, level):
            yield daughter, may_cut, left and tokens(daughter, left, level + 1), left

    def draw(node: int, depth: int, level: int) -> Iterator[int]:
        yield int(index.arrays.rule[node])
        for daughter, cut, expanded, left in choices(node, depth, level):
            is_cut = random.randrange(cut + expanded) < cut
            yield from [FRONTIER] if is_cut else draw(daughter, left, level + 1)

    for root in roots:
        pattern = tuple(draw(root, depth, 1))
        if len(nodes := index.matching(pattern)) > 1:
            found = index.types(pattern, nodes)
            nodes = found.roots[
                (found.types == found.types[found.roots == root]) & (found.broken == 0)
            ]
        if 2 * (singletons := singletons + (len(nodes) == 1)) >= SAMPLED:
            break
    return Decimal(singletons) / SAMPLED


class Weighted(NamedTuple):
    """A fragment type with its log probability, and the least that any of its tokens needs.

    If it stands for several types, ``weight`` sums them and ``single`` is the fullest one's.
    ``intact`` are its atoms before Discard.
    """

    fragment: Fragment
    weight: float
    single: float
    relaxed: Relaxed
    intact: tuple[Atoms, ...]


def least(first: Relaxed, second: Relaxed) -> Relaxed:
    return first if first == second else min(first, second, key=lambda r: (len(r), sorted(r)))


def merged(types: Iterator[Weighted]) -> list[Weighted]:
    """Equal types as one, heaviest first."""
    found: dict[Fragment, Weighted] = {}
    for new in types:
        if (old := found.setdefault(new.fragment, new)) is not new:
            weights = log_add(old.weight, new.weight), log_add(old.single, new.single)
            kept = old if least(old.relaxed, new.relaxed) == old.relaxed else new
            found[new.fragment] = Weighted(new.fragment, *weights, kept.relaxed, kept.intact)
    return sorted(found.values(), key=lambda each: -each.weight)


class Estimator:
    def __init__(self, summary: Summary, settings: Settings) -> None:
        self.summary, self.settings = summary, settings
        self.index = Index(summary.tables, settings)
        self.factored = summary.most_atoms > MAX_SPELLED_ATOMS
        """Whether Discard's choices are left open until an analysis is whole."""
        self.weighted: Callable[..., list[Weighted]] = lru_cache(5_000)(self._weighted)
        self._offered = cache(self._offer)

    @cached_property
    def stochastic(self) -> Estimator:
        """The corpus as a stochastic grammar, whose rules are its pieces, by relative frequency.

        Head chains must go, since they forbid a rule such as S → NP VP.
        """
        arrays, kept = self.index.arrays, set(self.settings.restrictions) - {"head-chains"}
        cats = np.unique([cat for cat, _ in self.index.rules], return_inverse=True)[1][arrays.rule]
        rates = -np.log(np.maximum(np.bincount(cats, arrays.bond != Bond.FIXED), 1))[cats]
        categories = dict.fromkeys(self.summary.categories, 0.0)
        settings = replace(
            self.settings, restrictions=tuple(kept), estimator="damped", max_depth=None
        )
        grammar = Estimator(replace(self.summary, rates=rates, categories=categories), settings)
        grammar.index.keep = np.where(np.isfinite(grammar.index.cut), NEVER, 0.0)
        grammar.index.cut = np.where(np.isfinite(grammar.index.cut), 0.0, NEVER)
        return grammar

    def share(self, discardable: int, deleted: int) -> float:
        """The log weight of one of a cut's Discard subsets."""
        if self.settings.estimator == "damped":
            return -discardable * math.log(2)
        return self.summary.shares[deleted > 0]

    def weights(self, found: Types) -> list[float]:
        """Each type's log probability, before its share."""
        weights = np.full(len(found.fragments), NEVER)
        np.logaddexp.at(weights, found.types, found.weights + self.summary.rates[found.roots])
        return weights.tolist()

    def discardable(self, fragment: Fragment) -> list[tuple[int, Atom]]:
        units = enumerate(fragment.atoms if self.settings.discard else ())
        return [(u, a) for u, atoms in units for a in atoms if self.settings.discards(a.attribute)]

    def subsets(self, fragment: Fragment) -> Iterator[tuple[Fragment, float]]:
        """The token for each subset of atoms deleted, with its share. The first lost nothing."""
        found = self.discardable(fragment)
        for size in range(len(found) + 1):
            for deleted in combinations(found, size):
                atoms = list(fragment.atoms)
                for unit, atom in deleted:
                    atoms[unit] -= {atom}
                yield Fragment(fragment.skeleton, tuple(atoms)), self.share(len(found), size)

    def _weighted(
        self, pattern: Pattern, mask: int, lemmas: frozenset[str] | None
    ) -> list[Weighted]:
        """The types that the composer uses for a pattern, heaviest first."""
        found = self.index.types(pattern, self.index.nodes(pattern[0], mask), lemmas)
        broken = np.full(len(found.fragments), 1 << len(Bond))
        np.minimum.at(broken, found.types, found.broken)
        typed = zip(found.fragments, self.weights(found), broken.tolist(), strict=True)
        return merged(
            each for f, w, bonds in typed for each in self._variants(f, w, _broken(bonds))
        )

    def _variants(self, fragment: Fragment, weight: float, relaxed: Relaxed) -> Iterator[Weighted]:
        """A type's Discard subsets, which are spelled out only where they are few."""
        intact = fragment.atoms
        offered = [self._offered(atoms) for atoms in intact] if self.settings.discard else []
        size = sum([count for _, count in offered])
        whole, part = weight + self.share(size, 0), weight + self.share(size, 1)
        if not size or part == NEVER:
            yield Weighted(fragment, whole, whole, relaxed, intact)
        elif not self.factored or part > whole:  # A reduced token is heavier only if few exist.
            for token, share in self.subsets(fragment):
                needs = relaxed if token == fragment else relaxed | {"discard"}
                yield Weighted(token, weight + share, weight + share, needs, intact)
        else:
            every = Fragment(fragment.skeleton, tuple([atoms for atoms, _ in offered]))
            yield Weighted(every, part + size * math.log(2), part, relaxed, intact)
            if (rest := whole + log(-math.expm1(part - whole))) > NEVER:
                yield Weighted(fragment, rest, whole, relaxed, intact)

    def _offer(self, atoms: Atoms) -> tuple[Atoms, int]:
        found = [
            Atom(a.attribute, a.value, int(self.settings.discards(a.attribute))) for a in atoms
        ]
        return frozenset(found), sum(atom.offers for atom in found)


@cache
def _broken(bonds: int) -> Relaxed:
    return frozenset([RESTRICTION_OF[Bond(bond)] for bond in bits(bonds)])

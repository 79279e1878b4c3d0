"""From a forest to its readings and their weights.

The forest's scores treat each step as a fragment of its own, so they sum exactly over any set of
trees. A fixed number of *candidates*, the best trees of the best predicate-argument structures
and representations, are then weighed by all their derivations. Every other tree gains as much as
the candidates with its structure do, or else as all of them do. None of this depends on how many
analyses are asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, starmap
from typing import NamedTuple

import numpy as np
from numpy import logaddexp

from lfgdop.constraints import Constraints
from lfgdop.dop.chart.assembly import Dangling
from lfgdop.dop.chart.forest import EVERYTHING, Beam, Trees, best_trees, inside, shares
from lfgdop.dop.chart.given import given_lemmas
from lfgdop.dop.chart.search import Found, Search, too_many_for_exact
from lfgdop.dop.chart.signatures import CLASH
from lfgdop.dop.chart.subtrees import NONE, Array
from lfgdop.dop.chart.trees import Leaves, Tree, TreeDerivations, Weighed
from lfgdop.dop.explain import Obstacle
from lfgdop.dop.readings import Reading, Readings
from lfgdop.lfg import Clash, Representation, identity, violations
from lfgdop.limits import MAX_READINGS

MOST_LISTED = 2000
"""The analyses of a pruned forest that are given when all are asked for."""


class Request(NamedTuple):
    """``n`` is how many readings will be taken, or None for all. 0 is for the candidates alone."""

    n: int | None
    by_structure: bool = False
    exact: bool = False
    constraints: Constraints = Constraints()


class _Listed(NamedTuple):
    """Trees with distinct representations, and logs for each."""

    weighed: Weighed
    numbers: Array
    identities: Array
    structures: Array
    tree: Array
    representation: Array
    structure: Array
    """The weight of the tree itself, of its representation and of its structure."""

    def gaining(self, own: Array, by_structure: Array) -> _Listed:
        return self._replace(
            tree=self.tree + own,
            representation=self.representation + own,
            structure=self.structure + by_structure,
        )


class _Option(NamedTuple):
    """A structure or a representation, and the arguments of `_reading` for its best trees."""

    weight: float
    key: int
    trees: list[tuple]


class Candidates:
    def __init__(self, search: Search, found: Found, request: Request) -> None:
        self.search, self.model, self.request = search, search.model, request
        self.forest, self.beams, self.power = found.forest, found.beams, self.model.power
        self.leaves = Leaves(self.model, search.words, found.entries, given_lemmas(search.scores))
        self.plain = self.forest["step"] + self.forest["backoff"]
        self.scores = self.model.scores(self.forest)
        self.sums = inside(self.forest, self.scores, False)
        self.obstacles: list[Obstacle] = []

    def readings(self) -> Readings | None:
        """None if the forest holds nothing valid."""
        return self._pruned() if self.beams.prune else self._exact()

    def _exact(self) -> Readings | None:
        forest = self.forest
        count = inside(forest, np.zeros(len(forest)), False)[-2]
        if count > np.log(MAX_READINGS):
            raise too_many_for_exact(self.model)
        keys = np.random.default_rng(0).integers(1 << 62, size=len(forest))
        weighed = Weighed(
            self.leaves, forest, best_trees(forest, self.scores, keys, EVERYTHING), True
        )
        gains = weighed.sums - weighed.trees.sums(forest["step"])
        weights = weighed.trees.sums(self.scores) + self.power * gains
        plain, paid = weighed.trees.sums(self.plain) + gains, weighed.trees.sums(forest["clashes"])
        readings: dict[object, Reading] = {}
        log_probability = -np.inf
        for number in np.argsort(-weights, kind="stable")[: np.isfinite(weights).sum()].tolist():
            if reading := self._reading(weighed, number, weights[number], weights[number], None):
                assert isinstance(reading.derivations, TreeDerivations)
                tree = reading.derivations.trees[0]
                # The signatures see only the commonest features. The unifier sees them all.
                unpaid = len(tree.clashes) - paid[number]
                cost = unpaid * self.model.clash_cost if unpaid else 0.0
                tree = tree._replace(weight=tree.weight + self.power * cost)
                log_probability = logaddexp(log_probability, plain[number] + cost)
                blank = reading._replace(weight=-np.inf, derivations=TreeDerivations([]))
                first = readings.get(key := identity(reading.representation), blank)
                first.derivations.trees.append(tree)  # type: ignore[attr-defined]
                readings[key] = first._replace(weight=logaddexp(first.weight, tree.weight))
        found = sorted(readings.values(), key=lambda each: -each.weight)
        total = logaddexp.reduce([each.weight for each in found], initial=-np.inf)
        return Readings(found, total, True, float(log_probability)) if found else None

    def _pruned(self) -> Readings | None:
        trees = self._best("structure", self.beams.structures)
        trees = trees.joined(self._best("identity", self.beams.representations))
        listed = self._listed(trees, ())
        gains = (listed.weighed.sums - trees.sums(self.forest["step"]))[listed.numbers]
        if gains.max() == -np.inf:
            return None
        candidates, total, gain_of = self._reweighed(listed, self.power * gains)
        plain = trees.sums(self.plain)[listed.numbers]
        plain_gain = logaddexp.reduce(plain + gains) - logaddexp.reduce(plain)
        log_probability = float(inside(self.forest, self.plain, False)[-2] + plain_gain)

        # The first reading settles the total, so the others are listed only if they must be.
        others = cache(lambda: self._others(candidates, gain_of))
        refused = -np.inf
        for first in chain.from_iterable(
            self._ranked([each()]) for each in (lambda: candidates, others)
        ):
            if best := self._first_valid(first):
                break
            refused = logaddexp(refused, first.weight)
        else:
            return None
        if self.request.constraints:
            allowed = [o.weight for o in self._ranked([candidates], True) if self._first_valid(o)]
            total = logaddexp.reduce(allowed, initial=-np.inf)
        else:
            total += np.log(max(1 - np.exp(refused - total), 1e-9))
        total = max(total, best.preds_weight or best.weight)

        def readings() -> Iterator[Reading]:
            yield best
            sources = [candidates] if self.request.n == 0 else [candidates, others()]
            later = [each for each in self._ranked(sources) if each.key != first.key]
            yield from filter(None, map(self._first_valid, later))

        return Readings(readings(), float(total), False, log_probability)

    def _reweighed(self, listed: _Listed, gains: Array) -> tuple[_Listed, float, Callable]:
        """The candidates with their gains, the forest's total, and the gain for each structure."""
        weights = listed.representation + gains
        structures, first, group = np.unique(listed.structures, True, True)
        by_structure = _log_sums(weights, group) - _log_sums(listed.representation, group)
        overall = logaddexp.reduce(weights) - logaddexp.reduce(listed.representation)
        unlisted = max(1 - np.exp(listed.structure[first] - self.sums[-2]).sum(), 1e-300)
        rest = self.sums[-2] + np.log(unlisted) + overall
        total = logaddexp.reduce(listed.structure[first] + by_structure, initial=rest)

        def gain_of(keys: Array) -> Array:
            places = structures.searchsorted(keys).clip(max=len(structures) - 1)
            return np.where(structures[places] == keys, by_structure[places], overall)

        return listed.gaining(gains, by_structure[group]), total, gain_of

    def _others(self, candidates: _Listed, gain_of: Callable[[Array], Array]) -> _Listed:
        # More than are wanted, since the unifier or a constraint may refuse some.
        n, spare = self.request.n, 40 if self.request.constraints else 2
        beam = Beam(np.inf, MOST_LISTED if n is None else min(2 * n + spare, MAX_READINGS))
        trees = self._best("structure" if self.request.by_structure else "identity", beam)
        listed = self._listed(trees, candidates.identities)
        gains = gain_of(listed.structures)
        return listed.gaining(gains, gains)

    def _best(self, key: str, beam: Beam) -> Trees:
        return best_trees(self.forest, self.scores, self.forest[key].copy(), beam)

    def _listed(self, trees: Trees, known: Array | tuple) -> _Listed:
        """With the forest's own scores, and without the representations that are ``known``."""
        forest, total = self.forest, self.sums[-2]
        identities = trees.sums(forest["identity"])
        distinct, numbers = np.unique(identities, return_index=True)
        numbers = np.sort(numbers[~np.isin(distinct, known)] if len(known) else numbers)
        representation, structure = (
            total + shares(forest, self.scores, self.sums, forest[key], trees)[numbers]
            for key in ("identity", "structure")
        )
        return _Listed(
            Weighed(self.leaves, forest, trees, False),
            numbers,
            identities[numbers],
            trees.sums(forest["structure"])[numbers],
            trees.sums(self.scores)[numbers],
            representation,
            structure,
        )

    def _ranked(self, sources: list[_Listed], by_structure: bool = False) -> list[_Option]:
        """The structures or the representations, heaviest first."""
        by_structure |= self.request.by_structure
        options: dict[int, _Option] = {}
        for listed in sources:
            keys = listed.structures if by_structure else listed.identities
            weights = listed.structure if by_structure else listed.representation
            for n in np.argsort(-listed.representation, kind="stable").tolist():
                if listed.representation[n] > -np.inf:
                    option = options.setdefault(keys[n], _Option(weights[n], keys[n], []))
                    logs = listed.tree[n], listed.representation[n], listed.structure[n]
                    option.trees.append((listed.weighed, listed.numbers[n], *logs))
        return sorted(options.values(), key=lambda option: -option.weight)

    def _first_valid(self, option: _Option) -> Reading | None:
        return next(filter(None, starmap(self._reading, option.trees)), None)

    def _reading(
        self, among: Weighed, number: int, own: float, weight: float, whole: float | None
    ) -> Reading | None:
        """A tree's reading, if the unifier finds it valid and it meets the constraints."""
        edges, words = self.forest[among.trees.tree(number)], self.search.words
        try:
            built, clashes = self.leaves.built(edges)
        except Clash as clash:
            self.obstacles.append(Obstacle(words, clash))
            return None
        except Dangling:
            return None
        if violation := next(violations(built, self.model.governable), None):
            self.obstacles.append(Obstacle(words, violation))
            return None
        if not self.request.constraints.allow(built):
            return None
        faults = [str(clash) for clash in clashes]
        if self.model.lexicon.smoothed:
            faults += [f"a word breaks {unit[CLASH]}" for unit in built.fstructure if CLASH in unit]
        tree = Tree(among, number, own, list(faults))
        faults += self._missing_arguments(edges)
        return Reading(
            self._tagged(built, edges), weight, TreeDerivations([tree]), whole, tuple(faults)
        )

    def _missing_arguments(self, edges: Array) -> Iterator[str]:
        entries = self.leaves.entries[edges["entry"][edges["head"] == NONE]]
        for entry in entries[entries["lexeme"] == NONE]:
            yield from self.model.missing_arguments(int(entry["lemma"]), int(entry["parts"][0]))

    def _tagged(self, built: Representation, edges: Array) -> Representation:
        model, own = self.model, np.sort(edges[edges["head"] == NONE][["start", "symbol", "entry"]])
        categories = model.preterminals[own["symbol"]].tolist()
        inflections = self.leaves.entries["parts"][own["entry"], 1].tolist()
        columns = zip(
            built.words, categories, inflections, self.search.scores.words["tag"], strict=True
        )
        return replace(built, morphology=tuple([model.morphology(*each) for each in columns]))


def _log_sums(logs: Array, groups: Array) -> Array:
    sums = np.full(groups.max() + 1, -np.inf)
    logaddexp.at(sums, groups, logs)
    return sums

"""From a forest to its readings and their weights.

The *candidates* are the best trees of the forest's best predicate-argument structures, and a few
more of its best trees. Each is weighed by all the factors, and so by all its derivations. Any other
tree gains from large fragments what the candidates with its structure do.

With fitted weights, a structure weighs what its best candidate does, and the representations that
have it share that. Without, a representation weighs Kaplan's P(R), and a structure their sum.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
from numpy import logaddexp

from lfgdop.constraints import Constraints
from lfgdop.dop.annotated.assembly import Dangling
from lfgdop.dop.annotated.subtrees import Array
from lfgdop.dop.beams import EVERYTHING, Beam
from lfgdop.dop.chart.search import Found, too_many_for_exact
from lfgdop.dop.chart.trees import Leaves, Tree, TreeDerivations, Weighed
from lfgdop.dop.explain import Obstacle
from lfgdop.dop.forest import Sums, Trees, best_trees, log_sum
from lfgdop.dop.readings import Reading, Readings
from lfgdop.lfg import Clash, Representation, identity, violations
from lfgdop.limits import MAX_READINGS

VARIANTS, UNFITTED_VARIANTS = Beam(3.0, 8), Beam(10.0, 80)
"""The best representations that are candidates too, with fitted weights and without."""
SPARE = 2
"""How many times as many trees are taken as are wanted, since the unifier may refuse some."""


class _Listed(NamedTuple):
    """A tree that stands for its representation. Weights are logs."""

    among: Weighed
    number: int
    identity: int
    structure: int
    own: float
    """The weight of the tree itself."""
    weight: float
    """That of all the trees that build its representation."""
    gain: float
    """What these have beyond their scores in the forest."""


class Structure(NamedTuple):
    key: int
    weight: float
    gain: float
    """What its trees weigh beyond their scores in the forest."""
    shift: float
    """What is then added to each, so that together they have its weight."""
    candidates: list[_Listed]
    """Heaviest first."""


def signs_of_unlisted(weights: Array, words: int) -> Array:
    """[fields of `Unlisted`], from the log weights of a sentence's structures."""
    logs = weights - logaddexp.reduce(weights)
    return np.array([1.0, np.log(words), -np.exp(logs) @ logs])


class Candidates:
    def __init__(self, leaves: Leaves, found: Found) -> None:
        self.leaves, self.model, self.constraints = leaves, leaves.model, Constraints()
        self.forest, self.beams = found.forest, found.beams
        self.plain = self.forest["step"] + self.forest["backoff"]
        self.scores = self.model.sharpness * self.model.scores(self.forest)
        self.sums = Sums(self.forest, self.scores)
        self.obstacles: list[Obstacle] = []
        self.structures: list[Structure] = []
        """Heaviest first."""
        self._readings: dict[int, Reading | None] = {}

    def weigh(self, known: Collection[int]) -> None:
        """Find the `structures`, without those that are ``known`` from another search."""
        forest, is_fitted = self.forest, self.model.is_fitted
        trees = self._best("structure", self.beams.structures)
        trees = trees.joined(self._best("identity", VARIANTS if is_fitted else UNFITTED_VARIANTS))
        keys = zip(
            *(trees.sums(forest[k]).tolist() for k in ("identity", "structure")), strict=True
        )
        distinct = {own: number for number, (own, key) in enumerate(keys) if key not in known}
        if not distinct:
            return
        weighed = self._weighed = Weighed(self.leaves, forest, trees.only(distinct.values()))
        wholes, heights = self._sums_like("structure", weighed.trees), weighed.weights.tolist()
        gains = self.model.sharpness * weighed.weights - weighed.trees.sums(self.scores)
        groups: dict[int, list[_Listed]] = {}
        for each in self._listed(weighed, gains):
            groups.setdefault(each.structure, []).append(each)
        for key, group in groups.items():
            gain = log_sum([e.weight for e in group]) - log_sum([e.weight - e.gain for e in group])
            whole = wholes[group[0].number] + gain
            shift = max(heights[each.number] for each in group) - whole if is_fitted else 0.0
            self.structures.append(Structure(key, whole + shift, gain, shift, group))
        self.structures.sort(key=lambda each: -each.weight)

    def keep(self, constraints: Constraints) -> bool:
        """Drop the structures that have no reading, and say whether any is left.

        Building a reading is slow, so without constraints only the leading ones are tried.
        """
        self.constraints = constraints
        left = dropwhile(lambda each: not self.best_of(each), self.structures)
        self.structures = list(filter(self.best_of, left) if constraints else left)
        return bool(self.structures)

    @property
    def weight(self) -> float:
        return log_sum([each.weight for each in self.structures])

    @property
    def unlisted(self) -> float:
        """The log weight of "none of these"."""
        weights = np.array([each.weight for each in self.structures])
        return (
            self.weight + signs_of_unlisted(weights, len(self.leaves.words)) @ self.model.unlisted
        )

    def share_of(self, structure: Structure, sharpness: float) -> float:
        """The log share that its first candidate would have, by the forest's scores alone."""
        sums = Sums(self.forest, sharpness * self.model.scores(self.forest))
        tree = self._weighed.trees.only([structure.candidates[0].number])
        own, whole = (sums.shares(self.forest[key], tree)[0] for key in ("identity", "structure"))
        return own - whole

    def log_probability(self) -> float:
        """Of the sentence, by the fragments alone. The forest gains as much as the candidates."""
        weighed = self._weighed
        steps = weighed.trees.sums(self.plain)
        gain = logaddexp.reduce(weighed.factors[:, 0]) - logaddexp.reduce(steps)
        return float(Sums(self.forest, self.plain).total + gain)

    def best_of(self, structure: Structure) -> Reading | None:
        """Its heaviest candidate that is valid and meets the constraints."""
        readings = (self._listed_reading(each, structure) for each in structure.candidates)
        return next(filter(None, readings), None)

    def readings(self, n: int, by_structure: bool) -> Iterator[Reading]:
        """Heaviest first: one for each structure, or else with the variants among the n best."""
        if by_structure:
            return filter(None, map(self.best_of, self.structures))
        structures = {each.key: each for each in self.structures}
        listed = {e.identity: e for structure in self.structures for e in structure.candidates}
        trees = self._best("identity", Beam(np.inf, SPARE * n))
        keys = trees.sums(self.forest["structure"]).tolist()
        gains = np.array([structures[k].gain if k in structures else -np.inf for k in keys])
        weighed = Weighed(self.leaves, self.forest, trees)
        listed = {each.identity: each for each in self._listed(weighed, gains)} | listed
        heaviest = sorted(listed.values(), key=lambda e: -e.weight - structures[e.structure].shift)
        readings = (self._listed_reading(each, structures[each.structure]) for each in heaviest)
        return filter(None, readings)

    def every_reading(self, constraints: Constraints) -> Readings | None:
        """Those of a forest that was not pruned. None if it holds nothing valid."""
        forest, power = self.forest, self.model.powers.fragments
        if Sums(forest, np.zeros(len(forest))).total > np.log(MAX_READINGS):
            raise too_many_for_exact(self.model)
        keys = np.random.default_rng(0).integers(1 << 62, size=len(forest))
        trees = best_trees(forest, self.scores, keys, EVERYTHING)
        weighed, paid = Weighed(self.leaves, forest, trees, True), trees.sums(forest["clashes"])
        weights, log_probability = weighed.weights, -np.inf
        readings: dict[object, Reading] = {}
        for number in np.argsort(-weights, kind="stable")[: np.isfinite(weights).sum()].tolist():
            reading = self._reading(weighed, number, weights[number])
            if reading and constraints.allow(reading.representation):
                assert isinstance(reading.derivations, TreeDerivations)
                tree = reading.derivations.trees[0]
                # The signatures see only the commonest features. The unifier sees them all.
                unpaid = len(tree.clashes) - paid[number]
                cost = unpaid * self.model.clash_cost if unpaid else 0.0
                tree = tree._replace(weight=tree.weight + power * cost)
                log_probability = logaddexp(log_probability, weighed.factors[number, 0] + cost)
                blank = reading._replace(weight=-np.inf, derivations=TreeDerivations([]))
                first = readings.get(key := identity(reading.representation), blank)
                first.derivations.trees.append(tree)  # type: ignore[attr-defined]
                readings[key] = first._replace(weight=logaddexp(first.weight, tree.weight))
        found = sorted(readings.values(), key=lambda each: -each.weight)
        total = logaddexp.reduce([each.weight for each in found], initial=-np.inf)
        return Readings(found, total, True, float(log_probability)) if found else None

    def _best(self, key: str, beam: Beam) -> Trees:
        beam = beam._replace(margin=beam.margin * self.model.sharpness)
        return best_trees(self.forest, self.scores, self.forest[key].copy(), beam)

    def _sums_like(self, key: str, trees: Trees) -> Array:
        """[trees]: the summed scores of the forest's trees with the same ``key``."""
        return self.sums.total + self.sums.shares(self.forest[key], trees)

    def _listed(self, weighed: Weighed, gains: Array) -> list[_Listed]:
        """The trees that have a derivation, heaviest first."""
        trees = weighed.trees
        keys = [trees.sums(self.forest[key]).tolist() for key in ("identity", "structure")]
        own, weights = trees.sums(self.scores) + gains, self._sums_like("identity", trees) + gains
        rows = enumerate(zip(*keys, own.tolist(), weights.tolist(), gains.tolist(), strict=True))
        listed = [_Listed(weighed, number, *row) for number, row in rows]
        return sorted((e for e in listed if e.weight > -np.inf), key=lambda each: -each.weight)

    def _listed_reading(self, listed: _Listed, structure: Structure) -> Reading | None:
        if listed.identity not in self._readings:
            reading = self._reading(listed.among, listed.number, listed.own + structure.shift)
            self._readings[listed.identity] = reading and reading._replace(
                weight=listed.weight + structure.shift, preds_weight=structure.weight
            )
        reading = self._readings[listed.identity]
        return reading if reading and self.constraints.allow(reading.representation) else None

    def _reading(self, among: Weighed, number: int, weight: float) -> Reading | None:
        """A tree's reading, if the unifier finds it valid."""
        edges, words = among.edges(number), self.leaves.words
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
        tree = Tree(among, number, weight, clashes)
        return Reading(self._tagged(built, edges), weight, TreeDerivations([tree]), tree=tree)

    def _tagged(self, built: Representation, edges: Array) -> Representation:
        entries, tags = self.leaves.chosen(edges), self.leaves.scores.words["tag"]
        return replace(built, morphology=tuple(self.model.morphology(built.words, entries, tags)))

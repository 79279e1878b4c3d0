"""Composition: the derivations of each node of a forest, summed by the f-structure that they give.

For *John walked*, the NP has an *item* ``[PRED John, NUM sg]``. At S, each way of cutting the tree
is a pattern, the index gives that pattern's fragments, and each is unified with an item at every
frontier node. ``(S (NP) (VP walked))`` from *people walked* has a plural subject and clashes;
with NUM discarded it gives an item of S.
"""

from __future__ import annotations

import heapq
import math
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import islice
from operator import or_
from typing import NamedTuple

from lfgdop.dop.cuts import AGREEMENT_COST
from lfgdop.dop.exact.estimators import Estimator, Relaxed, Weighted, least, merged
from lfgdop.dop.exact.forest import Forest, ForestNode
from lfgdop.dop.exact.fragments import (
    NEVER,
    NO_ATOMS,
    Atoms,
    Fragment,
    Skeleton,
    Skeletons,
    log_add,
    log_sum,
    unify_atoms,
)
from lfgdop.dop.exact.index import FRONTIER, Pattern
from lfgdop.dop.explain import Obstacle
from lfgdop.errors import LimitError
from lfgdop.lfg import (
    PRED,
    Clash,
    Representation,
    SemanticForm,
    Unifier,
    Unit,
    Violation,
    forms,
    links,
    violations,
)
from lfgdop.limits import MAX_STEPS

PASSED_CLASH = math.log(AGREEMENT_COST)
Path = tuple[str, ...]
LONGEST_PATH = 3
"""How far into an item the quick look for clashes goes."""


class Beam(NamedTuple):
    """The most that is kept at one node. As many again are kept for variety."""

    cuts: int = 16
    compositions: int = 100
    items: int = 16


UNPRUNED = Beam(sys.maxsize, sys.maxsize, sys.maxsize)


class Cut(NamedTuple):
    """A pattern laid over the forest: its ``nodes``, and the corpus nodes that match it.

    ``inside`` is the summed weight of the items at its frontier.
    """

    pattern: Pattern
    nodes: tuple[ForestNode, ...]
    mask: int
    depth: int
    inside: float


class Layout(NamedTuple):
    """Where a cut's frontier nodes are among its nodes, and its words in the sentence."""

    holes: tuple[int, ...]
    words: tuple[int, ...]
    nodes: tuple[ForestNode, ...]


class BackPointer(NamedTuple):
    """A fragment with an item at each frontier node. ``cost`` is for the clashes that passed.

    ``places[k]`` renumbers the units of the fragment (k = 0) or of a filler as the result's.
    """

    use: Weighted
    fillers: tuple[Item, ...]
    cost: float
    places: list[list[int]]


@dataclass(eq=False, slots=True)
class Item:
    """The derivations of a node that give one tree and f-structure. Anchors are the sentence's."""

    skeleton: Skeleton
    atoms: tuple[Atoms, ...]
    relaxed: Relaxed
    weight: float = NEVER
    score: float = NEVER
    """What pruning goes by."""
    back: list[BackPointer] = field(default_factory=list)


class Choice(NamedTuple):
    """A fragment with the scored items that may fit each frontier node, and its best score."""

    score: float
    use: Weighted
    layout: Layout
    fillers: list[list[tuple[float, Item]]]


class Site:
    """The items that can fill a frontier node, as they look from above. A set of them is a mask."""

    def __init__(self, items: list[Item]) -> None:
        self.items, self.inside = items, log_sum([item.weight for item in items])
        self.skeletons: dict[Skeleton, tuple[dict[Path, int], int]] = {}
        self.atoms: dict[Path, dict[str, dict[str, int]]] = {}
        """The items that have each firm value of each attribute, at the end of each path."""
        for place, item in enumerate(items):
            paths, mask = self.skeletons.get(item.skeleton) or (_near(item.skeleton, 0), 0)
            self.skeletons[item.skeleton] = paths, mask | 1 << place
            for path, unit in paths.items():
                attributes = self.atoms.setdefault(path, {})
                for name, value, offers in item.atoms[unit]:
                    values = attributes.setdefault(name, {})
                    values[value] = values.get(value, 0) | (not offers) << place
        self.clashes, self.scored = cache(self._clashes), cache(self._scored)

    def _clashes(self, path: Path, atoms: Atoms) -> list[int]:
        """For each atom that clashes with any item, those items."""
        there = self.atoms[path]
        found = [
            (there[name], value) for name, value, offers in atoms if not offers and name in there
        ]
        return [
            mask for values, own in found if (mask := sum(values.values()) - values.get(own, 0))
        ]

    def _scored(self, fitting: int, *clashes: int) -> list[tuple[float, Item]]:
        """These items, best first, each with its weight less the cost of its clashes."""
        found = [
            (item.weight + PASSED_CLASH * sum([mask >> place & 1 for mask in clashes]), item)
            for place, item in enumerate(self.items)
            if fitting >> place & 1
        ]
        return sorted(found, key=lambda pair: -pair[0])


class Composer:
    """Derives one sentence. Any unanchored form must have one of the ``lemmas``."""

    def __init__(
        self,
        estimator: Estimator,
        beam: Beam,
        borrowed: Callable[[int, str], Sequence[Weighted]],
        lemmas: frozenset[str] | None = None,
    ) -> None:
        self.estimator, self.index, self.settings = estimator, estimator.index, estimator.settings
        self.beam, self.borrowed, self.lemmas = beam, borrowed, lemmas
        self.steps, self.pruned = 0, False
        self.items: dict[ForestNode, list[Item]] = {}
        self.noted: list[tuple[ForestNode, Clash | Violation]] = []
        self.words: tuple[str, ...] = ()
        self._cuts: dict[ForestNode, list[Cut]] = {}
        self._sites: dict[ForestNode, Site] = {}
        self._meet, self._open = cache(self._meeting), cache(_open_units)

    def spend(self, steps: int) -> None:
        """Call before doing the work, so that too much of it is refused and not begun."""
        self.steps += steps
        if self.steps > MAX_STEPS:
            remedy = "leave out --exact" if self.beam is UNPRUNED else "use the treebank preset"
            raise LimitError(
                f"the sentence takes more than {MAX_STEPS:,} steps under these settings; "
                f"{remedy}, or build the bag with a lower --max-depth or less Discard"
            )

    def derive(self, forest: Forest) -> list[Item]:
        """The valid items over all the words."""
        self.words = forest.words
        used, sites = set(forest.tops), set(forest.tops)
        for node in reversed(forest.nodes):
            for rule, daughters in node.expansions if node in used else ():
                used.update(daughters)
                sites.update(d for at, d in enumerate(daughters) if self.index.cuttable(rule, at))
        for node in filter(used.__contains__, forest.nodes):
            self._cuts[node] = self._cuts_at(node)
            if node in sites:
                items = self._items_at(node, is_top=node in forest.tops)
                self.items[node] = items if node in forest.tops else self._narrowed(items)
                self._sites[node] = Site([] if node in forest.tops else self.items[node])
        return [item for top in forest.tops for item in self.items[top]]

    def obstacles(self) -> list[Obstacle]:
        """What stopped the widest phrases. An analysis that unified came nearer than a clash."""
        noted = [(node, cause) for node, cause in self.noted if not self.items[node]]
        widest = max((node.end - node.start for node, _ in noted), default=0)
        return [
            Obstacle(self.words[node.start : node.end], cause)
            for node, cause in sorted(noted, key=lambda note: type(note[1]) is Clash)
            if node.end - node.start == widest
        ]

    def _cuts_at(self, node: ForestNode) -> list[Cut]:
        """The ways to expand a node that some corpus node matches."""
        index, deepest, every = self.index, self.settings.max_depth or math.inf, []
        for rule, daughters in node.expansions:
            found = [Cut((rule,), (node,), index.all(rule), 1, 0.0)]
            for place, daughter in enumerate(daughters):
                options = []
                if self.items.get(daughter):
                    mask = index.cuttable(rule, place)
                    options.append(
                        Cut((FRONTIER,), (daughter,), mask, 1, self._sites[daughter].inside)
                    )
                for pattern, nodes, mask, depth, inside in self._cuts[daughter]:
                    if (depth := depth + (daughter.cat not in index.partial)) <= deepest:
                        mask = index.over(rule, place, pattern[0], mask)
                        options += [Cut(pattern, nodes, mask, depth, inside)] if mask else []
                self.spend(len(found) * len(options) // 20)
                found = self._best_cuts(
                    [
                        Cut(a[0] + b[0], a[1] + b[1], mask, max(a[3], b[3]), a[4] + b[4])
                        for a in found
                        for b in options
                        if (mask := a.mask & b.mask)
                    ]
                )
            every += found
        return self._best_cuts(every)

    def _best_cuts(self, found: list[Cut]) -> list[Cut]:
        """The heaviest, and the smallest: those hold the fewest atoms that could clash."""
        if len(found) <= 2 * self.beam.cuts:
            return found
        self.pruned = True
        found.sort(key=lambda cut: -cut.inside - math.log(cut.mask.bit_count()))
        rest = sorted(
            found[self.beam.cuts :], key=lambda cut: len(cut.pattern) - cut.pattern.count(FRONTIER)
        )
        return found[: self.beam.cuts] + rest[: self.beam.cuts]

    def _narrowed(self, items: list[Item]) -> list[Item]:
        """The heaviest items, and the heaviest with each other look from outside."""
        looks: dict[Hashable, Item] = {}
        for item in items:
            top = item.skeleton.units[0]
            frame = tuple([(form.args, form.nonthematic) for form in forms(top)])
            looks.setdefault((item.atoms[0], frozenset(top), frame), item)
        varied = set(islice(looks.values(), min(self.beam.items, len(looks))))
        kept = [item for n, item in enumerate(items) if n < self.beam.items or item in varied]
        self.pruned |= len(kept) < len(items)
        return kept

    def _uses(self, node: ForestNode) -> Iterator[tuple[Layout, Sequence[Weighted]]]:
        entries = list(self.borrowed(node.start, node.cat)) if node.preterminal else []
        for pattern, nodes, mask, _, _ in self._cuts[node]:
            uses = self.estimator.weighted(pattern, mask, self.lemmas)
            if not self.index.arrays.arity[pattern[0]]:
                entries += uses
            elif uses:
                shape = list(enumerate(uses[0].fragment.skeleton.shape))
                holes = [at for at, rule in enumerate(pattern) if rule == FRONTIER]
                words = [nodes[at].start for at, label in shape if label.word is not None]
                yield Layout(tuple(holes), tuple(words), nodes), uses
        # A borrowed entry may be one of the word's own.
        known = Skeletons()
        same = (
            use._replace(fragment=Fragment(known.setdefault(skeleton.key, skeleton), atoms))
            for use in entries
            for skeleton, atoms in [use.fragment]
        )
        yield Layout((), (node.start,), (node,)), merged(same)

    def _items_at(self, node: ForestNode, is_top: bool) -> list[Item]:
        items: dict[tuple, Item] = {}
        known = Skeletons()
        fault = cache(lambda skeleton: self._fault(skeleton, is_top))

        @cache
        def unified(
            skeleton: Skeleton, layout: Layout, fillers: tuple[Skeleton, ...]
        ) -> tuple[Skeleton, list[list[int]]] | None:
            try:
                result = self._unify(skeleton, layout, fillers, known)
            except Clash as clash:
                self.noted.append((node, clash.with_traceback(None)))
                return None
            if violation := fault(result[0]):
                self.noted.append((node, violation))
            return None if violation else result

        for use, layout, fillers in self._picks(node):
            skeletons = tuple([filler.skeleton for filler in fillers])
            if result := unified(use.fragment.skeleton, layout, skeletons):
                try:
                    self._add(items, use, fillers, *result)
                except Clash as clash:
                    self.noted.append((node, clash.with_traceback(None)))
        return sorted(self._scored(items.values(), is_top), key=lambda item: -item.score)

    def _scored(self, items: Iterable[Item], is_top: bool) -> Iterator[Item]:
        for item in items:
            item.score = item.weight
            yield item

    def _picks(self, node: ForestNode) -> list[tuple[Weighted, Layout, tuple[Item, ...]]]:
        """The heaviest ways to fill the node's fragments, and the heaviest for other fragments."""
        found: list[Choice] = []
        laid = [(layout, uses) for layout, uses in self._uses(node) if uses]
        for layout, uses in laid:
            self.spend(len(uses) // 20)
            found += filter(None, [self._choice(use, layout) for use in uses])
        if laid and not found:  # The unifier names the clash that was only foreseen.
            layout, uses = min(laid, key=lambda pair: len(pair[0].nodes))
            return [
                (uses[0], layout, tuple([self.items[layout.nodes[h]][0] for h in layout.holes]))
            ]
        total = sum(math.prod(map(len, choice.fillers)) for choice in found)
        most = self.beam.compositions
        self.spend(min(total, 2 * most))
        found.sort(key=lambda choice: -choice.score)
        picks = dict.fromkeys(islice(_heaviest(found), total if total <= 2 * most else most))
        if len(picks) < total:
            self.pruned = True
            skeletons = {each.use.fragment.skeleton: n for n, each in [*enumerate(found)][::-1]}
            others = dict.fromkeys([*sorted(skeletons.values()), *range(len(found))])
            firsts = ((n, (0,) * len(found[n].fillers)) for n in others)
            picks |= dict.fromkeys(islice((pick for pick in firsts if pick not in picks), most))
        return [
            (use, layout, tuple([each[at][1] for each, at in zip(fillers, places, strict=True)]))
            for number, places in picks
            for _, use, layout, fillers in [found[number]]
        ]

    def _choice(self, use: Weighted, layout: Layout) -> Choice | None:
        """The fragment with the items that show no clash with it at a quick look."""
        (skeleton, atoms), fillers, score = use.fragment, [], use.weight
        for hole in layout.holes:
            site = self._sites[layout.nodes[hole]]
            fitting, near = self._meet(site, skeleton, skeleton.phi[hole])
            clashes = [mask for path, unit in near for mask in site.clashes(path, atoms[unit])]
            if self.settings.backoff != "all":
                fitting, clashes = fitting & ~reduce(or_, clashes, 0), []
            if not fitting:
                return None
            fillers.append(site.scored(fitting, *clashes))
            score += fillers[-1][0][0]
        return Choice(score, use, layout, fillers)

    def _meeting(
        self, site: Site, above: Skeleton, unit: int
    ) -> tuple[int, list[tuple[Path, int]]]:
        """The items whose skeletons may unify with a unit, and the units where they meet it."""
        near = [(path, own) for path, own in _near(above, unit).items() if path in site.atoms]
        fitting = 0
        for below, (paths, items) in site.skeletons.items():
            pairs = [(above.units[own], below.units[paths[p]]) for p, own in near if p in paths]
            fitting |= items * all(map(self._may_unify, *zip(*pairs, strict=True)))
        return fitting, near

    def _may_unify(self, first: Unit, second: Unit) -> bool:
        old, new = first.get(PRED), second.get(PRED)
        if type(old) is SemanticForm and type(new) is SemanticForm:
            return old.anchored_at(None) == new.anchored_at(None)
        return not self._is_incoherent(first | second)

    def _is_incoherent(self, unit: Unit) -> bool:
        """Whether it has a function that its PRED does not govern, which nothing can mend."""
        form = unit.get(PRED)
        if type(form) is not SemanticForm or not self.index.only_preds_govern:
            return False
        return not self.index.governable.intersection(unit).issubset(form.governed)

    def _unify(
        self, skeleton: Skeleton, layout: Layout, fillers: Sequence[Skeleton], known: Skeletons
    ) -> tuple[Skeleton, list[list[int]]]:
        """The composed skeleton, and where each ingredient's units are in it. Raises `Clash`."""
        unifier, words = Unifier(), iter(layout.words)
        bases = [unifier.add(skeleton.units, layout.words.__getitem__)]
        own = [n._replace(word=self.words[next(words)]) if n.word else n for n in skeleton.shape]
        shape, phi, done = [], [], 0
        for hole, filler in zip(layout.holes, fillers, strict=True):
            bases.append(base := unifier.add(filler.units))
            unifier.unify(skeleton.phi[hole], base)
            shape += [*own[done:hole], *filler.shape]
            phi += [*skeleton.phi[done:hole], *[base + unit for unit in filler.phi]]
            done = hole + 1
        units, frozen = unifier.freeze()
        phi = [frozen[unit] for unit in (*phi, *skeleton.phi[done:])]
        result, numbers = known.add((*shape, *own[done:]), phi, units)
        final = [numbers[unit] for unit in frozen]
        places = [final[start:end] for start, end in zip(bases, [*bases[1:], None], strict=True)]
        return result, places

    def _add(
        self,
        items: dict[tuple, Item],
        use: Weighted,
        fillers: tuple[Item, ...],
        skeleton: Skeleton,
        places: list[list[int]],
    ) -> None:
        """Unify the atoms. Where back-off lets a clash pass, the atom that came first stays."""
        atoms, weight, relaxed, passed = (
            [NO_ATOMS] * len(skeleton.units),
            use.weight,
            use.relaxed,
            0,
        )
        ingredients = [use.fragment.atoms, *[filler.atoms for filler in fillers]]
        for ingredient, units in zip(ingredients, places, strict=True):
            for new, unit in zip(ingredient, units, strict=True):
                if not atoms[unit]:
                    atoms[unit] = new
                elif new:
                    atoms[unit], share, clashes, deleted = unify_atoms(atoms[unit], new)
                    weight += share
                    relaxed = relaxed | {"discard"} if deleted else relaxed
                    for clash in clashes:
                        # Discard is the way round a clash in the attributes that it covers.
                        if self.settings.backoff != "all" or self.settings.discards(
                            clash.attribute
                        ):
                            raise clash
                        passed, relaxed = passed + 1, relaxed | {"agreement"}
        for filler in fillers:
            weight += filler.weight
            relaxed = relaxed | filler.relaxed if filler.relaxed else relaxed
        key, cost = (skeleton, tuple(atoms)), passed * PASSED_CLASH
        item = items.get(key) or items.setdefault(key, Item(*key, relaxed))
        item.relaxed = least(item.relaxed, relaxed)
        item.weight = log_add(item.weight, weight + cost)
        item.back.append(BackPointer(use, fillers, cost, places))

    def _fault(self, skeleton: Skeleton, is_top: bool) -> Violation | None:
        """A violation that nothing unified with the root's unit could mend."""
        units, governable = skeleton.units, self.index.governable
        exposed = () if is_top else self._open(skeleton, 0)
        for violation in violations(Representation((), None, units), governable):
            if violation.condition == "coherence" and self._is_incoherent(units[violation.unit]):
                return violation
            reached = [violation.unit]
            for number in reached if violation.unit not in exposed else ():
                reached += [to for _, to in links(units[number]) if to not in reached]
            if set(reached).isdisjoint(exposed):
                return violation
        return None


def _near(skeleton: Skeleton, unit: int) -> dict[Path, int]:
    """The units that short attribute paths lead to from one, each by its first path."""
    paths: dict[int, Path] = {unit: ()}
    for number in (queue := [unit]):
        for name, value in sorted(skeleton.units[number].items()):
            if type(value) is int and value not in paths and len(paths[number]) < LONGEST_PATH:
                paths[value] = (*paths[number], name)
                queue.append(value)
    return {path: number for number, path in paths.items()}


def _open_units(skeleton: Skeleton, unit: int) -> list[int]:
    """The units that unifying with this one can change: those that attribute paths lead to."""
    found = [unit]
    for number in found:
        found += {v for v in skeleton.units[number].values() if type(v) is int}.difference(found)
    return found


def _heaviest(found: list[Choice]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Every pick from every choice, as places in their lists. The choices come heaviest first."""
    heap = [(-each.score, n, (0,) * len(each.fillers), 0) for n, each in enumerate(found)]
    while heap:
        cost, number, places, free = heapq.heappop(heap)
        yield number, places
        # Advancing only from the last list advanced reaches each pick once.
        for at, fillers in enumerate(found[number].fillers[free:], free):
            if (place := places[at]) + 1 < len(fillers):
                loss = fillers[place][0] - fillers[place + 1][0]
                advanced = (*places[:at], place + 1, *places[at + 1 :])
                heapq.heappush(heap, (cost + loss, number, advanced, at))

"""Weighing an analysis that comes from elsewhere.

Its annotated tree is a forest with one path, whose leaves are the entries that fit each word. If
some choice of them builds exactly the analysis, it weighs what parsing would give it. If none
does, each word takes its nearest entry at a cost, and so does each step that the corpus lacks.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.assembly import Dangling, Disagreement
from lfgdop.dop.annotated.descriptions import WORD, Address, Description, Path, Start
from lfgdop.dop.annotated.subtrees import (
    LEFT,
    NONE,
    Array,
    Kind,
    Numbering,
    Subtree,
    Subtrees,
    Tally,
    decoded,
)
from lfgdop.dop.beams import EVERYTHING, Beam
from lfgdop.dop.chart.factors import labelling_of_example
from lfgdop.dop.chart.lexicon import ENTRY
from lfgdop.dop.chart.model import Model
from lfgdop.dop.chart.search import DOUBT
from lfgdop.dop.chart.splitting import Costs, Variants, split
from lfgdop.dop.chart.trees import Leaves, Tree, TreeDerivations, Weighed
from lfgdop.dop.forest import EDGE, Trees, best_trees, pruned
from lfgdop.dop.readings import Reading, Underived
from lfgdop.dop.scorers.votes import VotedScores
from lfgdop.dop.sums.estimator import rule_keys, rule_symbols
from lfgdop.lfg import MEMBERS, Clash, Node, Representation, identity

MISMATCH = np.log(0.1)
"""The log factor for each thing that an entry says and the analysis does not, or the reverse."""
FORBIDDEN_CUT = 0.01
"""The weight of a cut that the restrictions forbid, in an analysis that has no derivation."""
MOST_TREES = 200
"""The choices of an entry for each word that are all tried. Past this, a weight is not exact."""
ROOM = 200_000

Atom = tuple[int, str]
"""The unit and attribute at which an analysis has an atom."""


class _Fit(NamedTuple):
    """How each of the lexicon's parts, taken as a word's inflection, agrees with the analysis."""

    atoms: list[Atom | None]
    """[features]: where each feature leads from the word, if to an atom."""
    right: Array
    """[parts, features]"""
    wrong: Array
    """[parts, features]"""


class Ranker:
    def __init__(self, model: Model) -> None:
        self.model, compiled = model, model.compiled
        self.descriptions = {text: number for number, text in enumerate(compiled.descriptions)}
        self.symbols = {symbol: number for number, symbol in enumerate(compiled.symbols)}
        self.features, self.numbers, self.values = _inflections(model)
        self.skeletons = Numbering[Description]()
        self.skeleton_of = [
            self.skeletons[model.description(n).without_atoms()] for n in model.parts
        ]

    def attachment_score(self, scores: VotedScores, attachment: Any) -> float:
        """By the scorer's arcs, and by how often the mother has a daughter of that kind."""
        weights, kind = self.model.guide, (attachment.mother, attachment.daughter)
        score = weights.fragments * self._daughters.get((*kind, attachment.function), 3 * MISMATCH)
        ends = attachment.dependent, attachment.head
        if attachment.function and None not in ends and max(ends) < len(scores.heads):
            score += weights.heads * float(scores.heads[ends])
        return score if attachment.daughter else 0.0

    @cached_property
    def _daughters(self) -> dict[tuple[str, str, str], float]:
        """The log number of daughters with each category and function, for one such mother."""
        reduction, symbols = self.model.compiled.reduction, self.model.compiled.symbols
        uses = self.model.rule_uses.tolist()
        counts, mothers = Counter[tuple[str, str, str]](), Counter[str]()
        for mother, head, sister, count in zip(*rule_symbols(reduction.rules), uses, strict=True):
            cat, daughter = symbols[mother].cat, symbols[head if sister == NONE else sister]
            if symbols[mother].kind == Kind.INTERMEDIATE and count:
                role = self.model.description(daughter.annotation).role()
                counts[cat, daughter.cat, role.replace("=", "").split("&")[-1]] += count
                mothers[cat] += count * (sister == NONE)
        return {key: np.log(count / max(mothers[key[0]], count)) for key, count in counts.items()}


class Candidate:
    def __init__(self, ranker: Ranker, given: Representation, scores: VotedScores) -> None:
        self.ranker, self.model, self.given, self.scores = ranker, ranker.model, given, scores
        tally = Tally(Subtrees(), self.model.settings, self.model.governable)
        self.example = tally.add(given)
        self.subtrees = tally.result()
        self.edges: list[tuple] = []
        self.lemmas: list[str] = []
        self.is_known = True
        """Whether the bag can take every step."""
        self._add(len(self.subtrees.table) - 1, 0)
        self.forest = np.array(self.edges, EDGE)

    def _add(self, subtree: int, start: int) -> tuple[int, int, int, int]:
        """Add a subtree's edges. Returns its item, its symbol in the bag, its end and its word."""
        own = Subtree(*self.subtrees.table[subtree].tolist())
        symbol = self.subtrees.symbols[own.symbol]
        head = sister = NONE, NONE, start + 1, start
        if own.sister != NONE and symbol.side == LEFT:
            sister = self._add(own.sister, start)
            head = self._add(own.head, sister[2])
        elif own.head != NONE:
            head = self._add(own.head, start)
            sister = self._add(own.sister, head[2]) if own.sister != NONE else sister
        else:
            self.lemmas.append(self.subtrees.leaves[own.leaf].lemma)
        if symbol.annotation != NONE:
            text = self.subtrees.descriptions[symbol.annotation]
            symbol = symbol._replace(annotation=self.ranker.descriptions.get(text, -2))
        number = self.ranker.symbols.get(symbol, NONE)
        number, rule, step = self._step(number, symbol.side, head, sister)
        item, end = len(self.edges), max(head[2], sister[2])
        self.edges.append(
            (
                item,
                head[0],
                sister[0],
                number,
                start,
                end,
                head[3],
                rule,
                NONE,
                0,
                step,
                0,
                0,
                0,
                0,
                0,
            )
        )
        return item, number, end, head[3]

    def _step(self, symbol: int, side: int, head: tuple, sister: tuple) -> tuple[int, int, float]:
        """The symbol that a step leads to, its rule in the reduction, or else its log weight."""
        keys, symbols, rules = self.model.compiled.reduction.rules, *self.model.grammar[:2]
        parts = [part[1] for part in (head, sister) if part[0] != NONE]
        key = rule_keys(symbol, head[1], sister[1])
        rule = min(int(keys.searchsorted(key)), len(keys) - 1)
        if NONE not in parts and keys[rule] == key:
            return symbol, rule, 0.0
        if parts and NONE not in parts and symbols["kind"][head[1]] == Kind.INTERMEDIATE:
            source, escape = symbols[head[1]], 0.0
            if side and source["fallback"] != NONE:
                source, escape = symbols[source["fallback"]], source["escape"]
            for each in rules[source["unary"] : source["end"]]:
                same = each["sister"] == sister[1] and symbols["side"][each["mother"]] == side
                if same and each["reduced"] == NONE:
                    return int(each["mother"]), NONE, escape + each["score"]
        self.is_known = False
        # A new step costs a mismatch, and its last part is as likely as it is common.
        share = symbols["prior"][parts[-1]] if parts and parts[-1] != NONE else 0.0
        return symbol, NONE, MISMATCH + share - symbols["prior"].max()

    def reading(self) -> Reading | None:
        """The analysis with the weight of all the annotated trees that build it, if any do."""
        model, entries = self.model, self._sufficient() if self.is_known else None
        if entries is None:
            return None
        doubt = DOUBT / model.guide.fragments * model.is_fitted
        costs = Costs((0.0, doubt, doubt), model.clash_cost, 1.0)
        lines, signatures = model.lines[self.forest["symbol"]], model.compiled.signatures
        forest = split(self._with_words(), entries, lines, signatures, costs, Variants(), ROOM)
        if forest is None or not len(forest):
            return None
        forest = pruned(forest, 1.0, EVERYTHING, np.inf)
        scores, keys = (
            model.scores(forest),
            np.random.default_rng(0).integers(1 << 62, size=len(forest)),
        )
        trees = best_trees(forest, scores, keys, Beam(np.inf, MOST_TREES))
        exact = len(trees.starts) <= MOST_TREES
        weighed = self._weighed(entries, forest, trees, exact)
        weights, power = weighed.weights, model.powers.fragments
        found = [
            Tree(weighed, number, weights[number] + power * unpaid, clashes)
            for number, clashes, unpaid in self._building(weighed)
            if weights[number] > -np.inf
        ]
        if not found:
            return None
        if model.is_fitted:
            # Derivations are found for all the trees that are weighed together.
            best = max(found, key=lambda tree: tree.weight)
            found = [best._replace(among=weighed.alone(best.number), number=0)]
        weight = float(np.logaddexp.reduce([tree.weight for tree in found]))
        return Reading(self.given, weight, TreeDerivations(found, exact), tree=found[0])

    def _weighed(
        self, entries: Array, forest: Array, trees: Trees, exact: bool, cuts: Array | None = None
    ) -> Weighed:
        leaves = Leaves(self.model, self.given.words, entries, self.scores)
        own = labelling_of_example(self.model, self.example)
        return Weighed(leaves, forest, trees, exact, own, cuts)

    def _building(self, weighed: Weighed) -> Iterator[tuple[int, list[Disagreement], float]]:
        """The trees that build the analysis, with their clashes and the cost of unseen ones."""
        forest, trees, wanted = weighed.forest, weighed.trees, identity(self.given)
        paid, verdicts = trees.sums(forest["clashes"]), dict[tuple, list[Disagreement] | None]()
        for number, key in enumerate(zip(trees.sums(forest["identity"]), paid, strict=True)):
            if key not in verdicts or key[1]:
                verdicts[key] = None
                with suppress(Clash, Dangling):
                    built, clashes = weighed.leaves.built(weighed.edges(number), self.lemmas)
                    verdicts[key] = clashes if identity(built) == wanted else None
            if (passed := verdicts[key]) is not None:
                unpaid = max(len(passed) - paid[number], 0)
                yield number, passed, unpaid * self.model.clash_cost if unpaid else 0.0

    def nearest(self) -> Reading:
        """An analysis that has no derivation, with each word's nearest entry for its own."""
        model, penalties = self.model, []
        for at, fit in enumerate(self._fits):
            own = [n for n, atom in enumerate(fit.atoms) if atom and self._owners[atom] == at]
            lacking = len(own) - fit.right[:, own].sum(axis=1)
            penalties.append(fit.wrong.sum(axis=1) + lacking)
        wrong = np.stack([2 * ~self._same("frame"), penalties, ~self._same("pro")], axis=1)
        entries = self._entries(MISMATCH * model.guide.fragments * wrong, Beam(20.0, 1))
        forest, chosen = self._with_words(), np.zeros(len(self.given.words), ENTRY)
        words = np.flatnonzero(forest["head"] == NONE)
        chosen["word"], chosen["lexeme"], chosen["score"] = range(len(words)), NONE, 2 * MISMATCH
        merits = model.guide.fragments * entries["score"] + entries["scorer"]
        best = entries[np.argsort(merits)]
        chosen[best["word"]] = best
        forest["entry"][words] = range(len(words))
        forest["step"][words] += chosen["score"]
        # The last edge is the root, and each edge's number is its item.
        order, stack = [], [len(forest) - 1]
        while stack:
            order.append(stack.pop())
            stack += [part for part in forest[order[-1]][["sister", "head"]].item() if part != NONE]
        trees = Trees(np.array(order), np.array([0, len(order)]))
        mismatches = wrong[np.arange(len(words))[:, None], range(3), chosen["parts"]]
        forest["backoff"][words] = MISMATCH * mismatches.sum(axis=1)
        cuts = model.factors.copy()
        cuts[..., 0] = cuts[..., 0].clip(FORBIDDEN_CUT)
        weighed = self._weighed(chosen, forest, trees, False, cuts)
        tree = Tree(weighed, 0, float(weighed.factors[0] @ model.guide), ())
        return Reading(self.given, tree.weight, Underived(), tree=tree)

    def _with_words(self) -> Array:
        """The forest, with the weight of each word in its category."""
        model, forest = self.model, self.forest.copy()
        for edge in np.flatnonzero((forest["head"] == NONE) & (forest["rule"] != NONE)).tolist():
            at, category = int(forest["start"][edge]), model.preterminals[forest["symbol"][edge]]
            count = model.lexicon.counts(self.given.words[at], not at)[category]
            forest["step"][edge] = np.log(
                max(count, 1e-3 * (not count)) / model.compiled.vocabulary.nodes[category]
            )
            score = self.scores.words["category"][at, model.category_labels[category]]
            forest["scorer"][edge] = model.guide.category * score
        return forest

    def _entries(self, penalties: Array, beam: Beam) -> Array:
        model, forest = self.model, self.forest
        edges = np.flatnonzero((forest["head"] == NONE) & (forest["rule"] != NONE))
        columns = edges, forest["start"][edges], model.preterminals[forest["symbol"][edges]]
        sites = list(zip(*(column.tolist() for column in columns), strict=True))
        scores = (model.part_scores(self.scores) + penalties).astype(np.float32)
        return model.lexicon.entries(self.given.words, sites, scores, model.guide.fragments, beam)

    def _same(self, kind: str) -> Array:
        """[words, parts]: whether each part is the word's own of this kind, but for its atoms."""
        own = [_skeleton(text) for text in self.example.word_labels[kind]]
        numbers = [self.ranker.skeletons.get(each, NONE) for each in own]
        return np.array(numbers)[:, None] == self.ranker.skeleton_of

    @cached_property
    def _fits(self) -> list[_Fit]:
        assert self.given.cstructure
        features, numbers, values = self.ranker.features, self.ranker.numbers, self.ranker.values
        fits = []
        for word, units in zip(
            self.given.words, _units_above(self.given.cstructure, ()), strict=True
        ):
            atoms = [_atom(self.given, units, *feature) for feature in features]
            there = [atom and self.given.fstructure[atom[0]][atom[1]] for atom in atoms]
            right = values == np.array([numbers.get(value, NONE) for value in there], np.int16)
            if word.lower() in there:
                right |= (values == numbers[WORD]) & (np.array(there, object) == word.lower())
            fits.append(_Fit(atoms, right, (values > 0) & ~right))
        return fits

    @cached_property
    def _owners(self) -> dict[Atom, int]:
        """The word that stands nearest to each atom."""
        ways = [
            (address.up + len(path), at, atom)
            for at, fit in enumerate(self._fits)
            for (address, path, _), atom in zip(self.ranker.features, fit.atoms, strict=True)
            if atom
        ]
        return {atom: at for _, at, atom in sorted(ways, reverse=True)}

    def _sufficient(self) -> Array | None:
        """The entries that fit and say each atom that no other word can, if each word has some."""
        fits, lenient = self._fits, self.model.lenient
        usable = np.array(
            [
                ~fit.wrong[:, [not (lenient and atom) for atom in fit.atoms]].any(axis=1)
                for fit in fits
            ]
        )
        allowed = np.stack([usable & self._same("frame"), usable, usable & self._same("pro")], 1)
        entries = self._entries(np.where(allowed, 0.0, -np.inf), EVERYTHING)
        entries = entries[entries["scorer"] > -np.inf]
        by_word = [entries[entries["word"] == at] for at in range(len(fits))]
        rights = [
            fit.right[own["parts"]].any(axis=1) for fit, own in zip(fits, by_word, strict=True)
        ]
        stated = [
            {fit.atoms[n] for n in np.flatnonzero(right.any(axis=0))}
            for fit, right in zip(fits, rights, strict=True)
        ]
        sources = Counter(atom for atoms in stated for atom in atoms)
        chosen = []
        for fit, own, right, atoms in zip(fits, by_word, rights, stated, strict=True):
            # A word may lose a clash only to another word.
            alone = [sources[atom] <= (atom in atoms) for atom in fit.atoms]
            kept = ~fit.wrong[:, alone][own["parts"]].any(axis=(1, 2))
            for atom in (each for each in atoms if sources[each] == 1):
                kept &= right[:, [each == atom for each in fit.atoms]].any(axis=1)
            chosen.append(own[kept])
        if not all(map(len, chosen)):
            return None
        entries = np.concatenate(chosen)
        return entries[np.argsort(entries["edge"], kind="stable")]


@lru_cache(maxsize=1 << 12)
def _skeleton(part: str) -> Description:
    return decoded(part).without_atoms()


def _inflections(model: Model) -> tuple[list[tuple[Address, Path, str]], dict[Any, int], Array]:
    """The features that entries speak of, their values' numbers, and [parts, features] of those."""
    stated = [model.description(part).atoms() for part in model.parts]
    features = sorted({feature for atoms in stated for feature in atoms})
    numbers = Numbering[str]({"": 0, WORD: 1})
    rows = [[numbers[atoms.get(feature, "")] for feature in features] for atoms in stated]
    return features, numbers, np.array(rows, np.int16).reshape(len(stated), len(features))


def _units_above(node: Node, above: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """For each word, its own unit and then each different one on the way to the root."""
    units = above if above[:1] == (node.f,) else (node.f, *above)
    if not node.children:
        yield units
    for child in node.children:
        yield from _units_above(child, units)


def _atom(
    given: Representation, units: tuple[int, ...], address: Address, path: Path, attribute: str
) -> Atom | None:
    if address.start != Start.SELF or address.up >= len(units):
        return None
    unit = units[address.up]
    for step in path:
        holder = given.fstructure[unit]
        # A function that conjuncts share is written in each of them.
        while (
            step not in holder
            and type(members := holder.get(MEMBERS)) is tuple
            and members
            and type(members[0]) is int
        ):
            holder = given.fstructure[members[0]]
        if type(inner := holder.get(step)) is not int:
            return None
        unit = inner
    return (unit, attribute) if type(given.fstructure[unit].get(attribute)) is str else None

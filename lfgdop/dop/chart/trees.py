"""Some annotated trees of a sentence: their sums, their representations, and their derivations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lfgdop.analysis import FragmentUse
from lfgdop.dop.annotated.assembly import Disagreement, assemble
from lfgdop.dop.annotated.descriptions import HEAD, AnnotatedNode
from lfgdop.dop.annotated.subtrees import NONE, Array, Kind, Symbol
from lfgdop.dop.chart.factors import OF_THE_TREE, SCORED, label_logs, labelling_of_trees
from lfgdop.dop.chart.grammar import FRAGMENTS
from lfgdop.dop.chart.model import Model
from lfgdop.dop.forest import Trees
from lfgdop.dop.scorers.votes import VotedScores
from lfgdop.dop.sums.derivations import KEPT, Derived, Fragment
from lfgdop.dop.sums.estimator import rule_symbols
from lfgdop.dop.sums.fragments import Shape, Word, fragment_of, matching
from lfgdop.dop.sums.reduction import UNKNOWN, is_derivable, steps_of, sum_derivations
from lfgdop.lfg import Representation, identity

OPEN_FRAGMENTS, EXACT_OPEN_FRAGMENTS = 6, 200
_NODE, _NO_WORD = int(Kind.NODE), Word("", "", ())


@dataclass(frozen=True)
class Leaves:
    """A sentence with the entries that its words may have."""

    model: Model
    words: tuple[str, ...]
    entries: Array
    scores: VotedScores

    @cached_property
    def subtrees(self) -> Array:
        """[entries]: the corpus subtree of each, or -1 for a borrowed one."""
        lexemes = self.entries["lexeme"]
        return np.where(lexemes >= 0, self.model.lexicon.lexemes["subtree"][lexemes], NONE)

    def chosen(self, edges: Array) -> Array:
        """The entry that each word has in a tree."""
        numbers = edges["entry"]
        own = self.entries.take(numbers[numbers != NONE])
        return own.take(own["word"].argsort())

    def words_of(self, entries: Array) -> Iterator[Word]:
        model, vocabulary = self.model, self.model.compiled.vocabulary
        leaves = model.lexicon.lexemes["leaf"][entries["lexeme"]].tolist()
        columns = [
            entries[name].tolist() for name in ("word", "category", "lexeme", "lemma", "parts")
        ]
        for at, category, lexeme, lemma, parts, leaf in zip(*columns, leaves, strict=True):
            entry, word = (
                tuple([model.description(model.parts[part]) for part in parts]),
                self.words[at],
            )
            if lexeme == NONE:
                given = self.scores.lemmas[at]
                yield Word(word, model.lexicon.lemma_given(word, not at, category, given), entry)
            else:
                yield Word(vocabulary.keys[lexeme][:0:-1], vocabulary.lemmas[lemma], entry, leaf)

    def borrowing(self, at: int) -> str:
        """What a borrowed entry adds to ``relaxed``."""
        is_known = self.model.lexicon.find(self.words[at], not at)
        return f"{'unseen entry' if is_known else 'unknown word'}: {self.words[at]}"

    def built(
        self, edges: Array, lemmas: Sequence[str] = ()
    ) -> tuple[Representation, list[Disagreement]]:
        """The representation of a tree, given as its edges in preorder. Raises as `assemble`.

        A word that borrows an entry takes its lemma from ``lemmas``, if they are given.
        """
        model, nodes, annotation = self.model, list[tuple](), HEAD
        words, names = list(self.words_of(self.chosen(edges))), model.grammar.categories
        symbols = model.grammar.symbols.take(edges["symbol"])
        columns = [symbols[name].tolist() for name in ("kind", "category", "annotation")]
        columns += [edges[name].tolist() for name in ("start", "end", "head")]
        for kind, category, number, start, end, head in zip(*columns, strict=True):
            if number >= 0:
                annotation = model.description(number)
            elif kind == _NODE:
                word = words[start] if head < 0 else _NO_WORD
                lemma = lemmas[start] if lemmas and word.leaf == NONE else word.lemma
                cat = names[category]
                nodes.append((start, -end, len(nodes), cat, annotation, lemma, word.entry))
        tree: list[AnnotatedNode] = []
        for start, negative_end, _, cat, annotation, lemma, entry in sorted(nodes):
            mother = len(tree) - 1
            while mother >= 0 and tree[mother].end <= start:
                mother = tree[mother].mother
            tree.append(AnnotatedNode(cat, mother, start, -negative_end, annotation, entry, lemma))
        return assemble(tree, self.words, model.lenient)


class Weighed:
    """Trees of one forest, which share the work on their common steps."""

    def __init__(
        self,
        leaves: Leaves,
        forest: Array,
        trees: Trees,
        exact: bool = False,
        given: Array | None = None,
        cuts: Array | None = None,
    ) -> None:
        """A tree from elsewhere has a ``given`` labelling, and may need freer ``cuts``."""
        self.leaves, self.model, self.forest, self.trees = leaves, leaves.model, forest, trees
        self.steps, self.roots = steps_of(forest, trees, leaves.entries["score"], leaves.subtrees)
        self._given, self._cuts = given, self.model.factors if cuts is None else cuts
        self._exact, self._width = exact, EXACT_OPEN_FRAGMENTS if exact else OPEN_FRAGMENTS
        # Plain dictionaries: a cache of a bound method is a cycle, and would keep the forest alive.
        self._derived: dict[bool, Derived] = {}
        self._uses: dict[tuple[Fragment, bool], FragmentUse | None] = {}
        self._covers: dict[tuple[str, ...], Array] = {}

    def edges(self, tree: int) -> Array:
        return self.forest.take(self.trees.tree(tree))

    @cached_property
    def sums(self) -> Array:
        """[trees]: the log of the summed probability of each one's derivations."""
        return sum_derivations(self.model.compiled.reduction, self._cuts, self.steps)[self.roots]

    @cached_property
    def labelling(self) -> Array:
        labelling = labelling_of_trees(self.model, self.forest, self.trees, self.leaves.entries)
        if self._given is not None:
            labelling[..., OF_THE_TREE] = self._given[..., OF_THE_TREE]
        return labelling

    @cached_property
    def label_logs(self) -> Array:
        """[trees, words, factors but the fragments]"""
        return label_logs(self.labelling, self.leaves.scores)

    @cached_property
    def factors(self) -> Array:
        """[trees, fields of `Powers`]: logs."""
        fragments = self.sums + self.trees.sums(self.forest["backoff"])
        return np.column_stack([fragments, self.label_logs.sum(axis=1)])

    @cached_property
    def weights(self) -> Array:
        """[trees]: logs."""
        return self.factors @ self.model.powers

    @cached_property
    def stochastic(self) -> Array:
        """[trees]: each one's log probability by relative frequencies at depth 1."""
        reduction = self.model.compiled.reduction
        counts = reduction.counts.astype(float)
        counted = reduction._replace(
            weight=counts,
            total=reduction.nodes.clip(1),
            rule_weight=self.model.rule_uses.astype(float),
        )
        return sum_derivations(counted, self.model.stochastic_factors, self.steps)[self.roots]

    def is_derivable(self, tree: int, broken: tuple[str, ...]) -> bool:
        """Whether it is without breaking any restriction but these."""
        if broken not in self._covers:
            self._covers[broken] = np.full(len(self.steps), UNKNOWN)
        reduction, cuttable = self.model.compiled.reduction, self.model.cuttable(broken)
        return is_derivable(reduction, cuttable, self.steps, self.roots[tree], self._covers[broken])

    def alone(self, tree: int) -> Weighed:
        edges = self.trees.tree(tree)
        only = Trees(edges, np.array([0, len(edges)]))
        return Weighed(self.leaves, self.forest, only, self._exact, self._given, self._cuts)

    def derived(self, shortest: bool) -> Derived:
        if shortest not in self._derived:
            reduction, factors = self.model.compiled.reduction, self.model.factors
            self._derived[shortest] = Derived(reduction, factors, self.steps, self._width, shortest)
        return self._derived[shortest]

    def uses(self, first: Fragment, shortest: bool) -> Iterator[FragmentUse]:
        """A derivation's fragments, in the order of leftmost substitution."""
        derived = self.derived(shortest)
        if (first, shortest) not in self._uses:
            self._uses[first, shortest] = self._fragment_use(first, shortest)
        if use := self._uses[first, shortest]:
            yield use
        starts = self.forest["start"][self.steps["edge"]]
        for cut in sorted(derived.cuts(first), key=lambda each: starts[each.step]):
            yield from self.uses(cut, shortest)

    def _fragment_use(self, fragment: Fragment, shortest: bool) -> FragmentUse | None:
        """None for one that only names a category, or joins the pieces under FRAGMENTS."""
        derived = self.derived(shortest)
        shape = self._shape(derived, fragment, False)
        if shape.symbol.kind in (Kind.ANNOTATED, Kind.TOP):
            shape = shape.parts[0]
        if shape.symbol.cat == FRAGMENTS or not (shape.parts or shape.word):
            return None
        subtrees, ids, _ = self.model.corpus()
        found, own = matching(subtrees, shape), derived.fragments[fragment]
        return FragmentUse(
            fragment_of(shape),
            int(subtrees.counts[found].sum()),
            float(np.exp(own["score"] - own["below"])),
            tuple([ids[n] for n in subtrees.sentences_with(found).tolist()]),
        )

    def _shape(self, derived: Derived, fragment: Fragment, is_cut: bool) -> Shape:
        model, edge = self.model, self.forest[self.steps[fragment.step]["edge"]]
        kind, category, number, side, *_ = model.grammar.symbols[edge["symbol"]].item()
        symbol = Symbol(kind, model.grammar.categories[category], number, side=side)
        if edge["rule"] != NONE:
            symbol = model.compiled.symbols[
                rule_symbols(model.compiled.reduction.rules[edge["rule"]])[0]
            ]
        shape = Shape(symbol, model.description(number) if number >= 0 else HEAD)
        if is_cut:
            return shape
        if edge["head"] == NONE:
            entries = self.leaves.entries[[self.steps[fragment.step]["entry"]]]
            return shape._replace(word=next(self.leaves.words_of(entries)))
        parts = [self._shape(derived, *part) for part in derived.parts(fragment)]
        return shape._replace(parts=tuple(parts))


class Tree(NamedTuple):
    """One of the trees that build a reading, with its log weight and its unifier's clashes."""

    among: Weighed
    number: int
    weight: float
    clashes: Sequence[Disagreement]

    @property
    def scores(self) -> VotedScores:
        return self.among.leaves.scores

    @property
    def labels(self) -> tuple[Array, dict[str, Array]]:
        """Each word's head, and by kind, the scorer's column for each word's label."""
        heads, *columns = self.among.labelling[self.number].T
        return heads, dict(zip(SCORED[1:], columns, strict=True))

    @property
    def factors(self) -> Array:
        return self.among.factors[self.number]

    def unvoted_factors(self) -> Array:
        """All but the fragments, by the scorer alone."""
        return label_logs(self.among.labelling, self.scores.unvoted)[self.number].sum(axis=0)

    def scaled(self, score: float) -> float:
        """The weight of derivations with this log probability: their share of the tree's."""
        return self.weight + score - self.among.sums[self.number]


@dataclass(frozen=True)
class TreeDerivations:
    """The `Derivations` of the annotated trees that build one representation."""

    trees: list[Tree]
    exact: bool = False

    def relaxed(self) -> tuple[str, ...]:
        return min([tuple(_relaxed(tree)) for tree in self.trees], key=len)

    def likeliest(self) -> float:
        return self._ranked(False)[0][1]

    def shortest(self) -> int:
        return self._ranked(True)[0][0]

    def stochastic(self) -> float:
        def weight(tree: Tree) -> float:
            loss = tree.among.stochastic[tree.number] - tree.among.sums[tree.number]
            return tree.weight + tree.among.model.powers.fragments * loss

        return max(map(weight, self.trees))

    def best(self, shortest: bool) -> list[tuple[float, tuple[FragmentUse, ...]]]:
        # Derivations that differ only in the kinds of site that they fill are shown as one.
        merged: dict[tuple, tuple[float, tuple[FragmentUse, ...]]] = {}
        for _, weight, tree, first in self._ranked(shortest)[: 2 * KEPT]:
            uses = tuple(tree.among.uses(first, shortest))
            key = tuple([identity(use.fragment) for use in uses])
            earlier, uses = merged.get(key, (-np.inf, uses))
            merged[key] = float(np.logaddexp(earlier, weight)), uses
        return list(merged.values())[:KEPT]

    def count(self) -> None:
        return None

    def _ranked(self, shortest: bool) -> list[tuple[int, float, Tree, Fragment]]:
        found = []
        for tree in self.trees:
            derived = tree.among.derived(shortest)
            for first in derived.best(int(tree.among.roots[tree.number])):
                own = derived.fragments[first]
                found.append((int(own["length"]), float(tree.scaled(own["score"])), tree, first))
        return sorted(found, key=lambda each: (each[0] * shortest, -each[1]))


def _relaxed(tree: Tree) -> list[str]:
    leaves, model = tree.among.leaves, tree.among.model
    edges = tree.among.edges(tree.number)
    borrowed = np.flatnonzero(leaves.chosen(edges)["lexeme"] == NONE).tolist()
    relaxed = list(map(leaves.borrowing, borrowed))
    last = ["agreement"] * bool(tree.clashes)
    if edges["rule"][0] == NONE:
        return [*relaxed, "fragments", *last]
    needed = ("sisters",) if (edges["rule"] == NONE).any() else ()
    # Fewest first. With every restriction broken the tree is known to be derivable.
    choices = (c for n in range(len(model.breakable)) for c in combinations(model.breakable, n))
    derivable = (c for c in choices if tree.among.is_derivable(tree.number, c))
    return [*relaxed, *sorted({*needed, *next(derivable, model.breakable)}), *last]

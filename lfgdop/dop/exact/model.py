"""A corpus and its settings: its fragments, and the readings that they give a sentence."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from lfgdop.analysis import FragmentUse
from lfgdop.dop.annotated.credits import with_credits
from lfgdop.dop.exact.compose import UNPRUNED, Beam, Composer
from lfgdop.dop.exact.cut_points import FAR, CorpusTree
from lfgdop.dop.exact.derivations import Outcomes
from lfgdop.dop.exact.estimators import Estimator, Summary, Weighted, corpus_types, summarise
from lfgdop.dop.exact.forest import Forest, ForestNode, Grammar
from lfgdop.dop.exact.fragments import NEVER, Fragment, Skeletons, log
from lfgdop.dop.exact.index import FRONTIER, Pattern, Types
from lfgdop.dop.exact.ranking import Ranker
from lfgdop.dop.readings import Reading, Readings
from lfgdop.dop.settings import Settings
from lfgdop.lfg import Representation, forms, governable_functions, identity
from lfgdop.running.progress import track

MAX_LISTED_TOKENS = 50_000
"""`types` is known for a bag of up to this many tokens."""
Borrowed = Callable[[int, str], Iterable[tuple[Representation, float, str]]]
"""Back-off's entries for the word at a position under a category. Each has its probability given
that category, and what it adds to ``relaxed``."""


def no_back_off(position: int, category: str) -> Iterable[tuple[Representation, float, str]]:
    return ()


class ExactModel:
    """LFG-DOP under any settings. Given its `summary`, it never reads the corpus."""

    def __init__(
        self, corpus: Sequence[Representation], settings: Settings, summary: Summary | None = None
    ) -> None:
        self.corpus, self.settings, self._summary = corpus, settings, summary

    def summary(self) -> Summary:
        if self._summary is None:
            corpus = with_credits(self.corpus) if self.settings.features == "words" else self.corpus
            trees = map(self.tree, track(corpus, "Counting fragments"))
            self._summary = summarise(trees, governable_functions(corpus), self.settings)
        return self._summary

    def tree(self, representation: Representation) -> CorpusTree:
        return CorpusTree(representation, self.settings)

    @cached_property
    def _estimator(self) -> Estimator:
        return Estimator(self.summary(), self.settings)

    @cached_property
    def _grammar(self) -> Grammar:
        return Grammar(self._estimator.index)

    @property
    def tokens(self) -> int:
        return self.summary().tokens

    @cached_property
    def types(self) -> int | None:
        """The number of fragment types, if the bag is small enough to list."""
        return len(self.fragments(self.tokens)[1]) if self.tokens <= MAX_LISTED_TOKENS else None

    def parse(
        self,
        words: Sequence[str],
        trees: Sequence[Representation] | None,
        borrowed: Borrowed = no_back_off,
        exact: bool | None = None,
        likeliest: int | None = None,
    ) -> Readings:
        """The readings that have one of these c-structures, or any if ``trees`` is None.

        With ``exact``, the default for no trees, every f-structure is followed, and a sentence
        with too many raises `LimitError`. Otherwise each phrase keeps its likeliest. After the
        ``likeliest`` readings, if that is given, come only new predicate-argument structures.
        """
        entries = _entries(self._estimator, borrowed)
        beam = UNPRUNED if exact or (exact is None and trees is None) else Beam()
        forest = Forest(self._grammar, words, entries)
        composer = Composer(self._estimator, beam, entries, self._lemmas(forest, trees, entries))
        if trees is None:
            forest.recognise(composer.spend)
        for each in trees or ():
            if each.cstructure and each.cstructure.cat in self.summary().tables.roots:
                forest.add(each.cstructure)
        outcomes = self._outcomes(composer, forest, borrowed)
        outcomes.check()
        complete = trees is None and not composer.pruned
        total = outcomes.total if outcomes.families else None
        every = outcomes.readings(outcomes.families.values())
        readings = every if likeliest is None else outcomes.by_structure(likeliest)
        return Readings(readings, outcomes.total, complete, total, composer.obstacles())

    def weigh(
        self, candidate: Representation, borrowed: Borrowed = no_back_off, exact: bool = False
    ) -> Reading | None:
        """A candidate with the summed weight of its derivations, if it has any."""
        return self._weigh(self._estimator, candidate, borrowed, exact)

    def _outcomes(self, composer: Composer, forest: Forest, borrowed: Borrowed) -> Outcomes:
        def stochastic(analysis: Representation) -> float:
            reading = self._weigh(self._estimator.stochastic, analysis, borrowed, False)
            return reading.derivations.likeliest() if reading else NEVER

        return Outcomes(composer, composer.derive(forest), self.look_up, stochastic)

    def _weigh(
        self, estimator: Estimator, candidate: Representation, borrowed: Borrowed, exact: bool
    ) -> Reading | None:
        if not candidate.cstructure or candidate.cstructure.cat not in self.summary().tables.roots:
            return None
        entries = _entries(estimator, borrowed)
        forest = Forest(self._grammar, candidate.words, entries)
        forest.add(candidate.cstructure, with_units=True)
        lemmas = None if self._is_lexical else frozenset(_lemmas(candidate.fstructure))
        beam = UNPRUNED if exact else Beam(*[4 * size for size in Beam()])
        whole, found = Fragment.of(candidate, self._estimator.index.governable, Skeletons()), []
        for bonus in (0.0, 1000.0):  # Each pruned search gives a lower bound.
            ranker = Ranker(estimator, beam, entries, lemmas, candidate, bonus)
            found.append(self._outcomes(ranker, forest, borrowed).of(whole))
            if not ranker.pruned:
                break
        reading = max(filter(None, found), key=lambda each: each.weight, default=None)
        return reading and reading._replace(representation=candidate)

    @property
    def _is_lexical(self) -> bool:
        return "lexical-predicates" in self.settings.restrictions

    def _lemmas(
        self,
        forest: Forest,
        trees: Sequence[Representation] | None,
        entries: Callable[[int, str], list[Weighted]],
    ) -> frozenset[str] | None:
        """The lemmas that the words could anchor. No fragment with another can be completed."""
        if self._is_lexical:
            return None
        index, found = self._estimator.index, set()
        tags = {(p, cat) for p in range(len(forest.words)) for cat in self._grammar.preterminals}
        if trees is not None:
            leaves = [each.cstructure.leaves() for each in trees if each.cstructure]
            tags = {(position, leaf.cat) for row in leaves for position, leaf in enumerate(row)}
        for position, cat in tags:
            for use in entries(position, cat):
                found |= _lemmas(use.fragment.skeleton.units)
            for word in forest.spellings[position]:
                if (rule := index.numbers.get((cat, word))) is not None:
                    found |= index.anchored(rule)
        return frozenset(found)

    def fragments(self, limit: int) -> tuple[int | None, list[FragmentUse]]:
        """The types down to the depth that has at most ``limit`` tokens; None if that is all.

        The most frequent come first.
        """
        if self.tokens <= limit:
            return None, self._listed(self._types(self.settings.max_depth or FAR, limit) or [])
        depth, found = 0, []
        while (deeper := self._types(depth + 1, limit)) is not None:
            depth, found = depth + 1, deeper
        return depth, self._listed(found)

    def _types(self, depth: int, limit: int) -> list[Types] | None:
        estimator, tokens, found = self._estimator, 0, []
        if (patterns := corpus_types(estimator.index, depth, limit)) is None:
            return None
        for types in patterns:
            subsets = [2 ** len(estimator.discardable(fragment)) for fragment in types.fragments]
            if (tokens := tokens + sum([subsets[n] for n in types.types.tolist()])) > limit:
                return None
            found.append(types)
        return found

    def _listed(self, patterns: list[Types]) -> list[FragmentUse]:
        estimator, listed = self._estimator, dict[Hashable, _Tally]()
        for types in patterns:
            tallies: dict[Fragment, _Tally] = {}
            for fragment, weight, count, sentences in self._tallies(types):
                for token, share in estimator.subsets(fragment):
                    if token not in tallies:
                        shown = token.representation
                        tallies[token] = listed.setdefault(identity(shown), _Tally(shown))
                    tallies[token].add(weight + share, count, sentences)
        ids = self.summary().tables.ids
        return sorted([tally.use(ids) for tally in listed.values()], key=lambda use: -use.count)

    def _tallies(self, types: Types) -> Iterator[tuple[Fragment, float, int, list[int]]]:
        """Each type with its weight, its count, and its sentences. Back-off's cuts do not count."""
        counts = Counter(types.types[types.broken == 0].tolist())
        sentences: list[list[int]] = [[] for _ in types.fragments]
        found = self._estimator.index.arrays.sentence[types.roots]
        for number, sentence in zip(types.types.tolist(), found.tolist(), strict=True):
            sentences[number].append(sentence)
        for n, weight in enumerate(self._estimator.weights(types)):
            yield types.fragments[n], weight, counts[n], sentences[n]

    def look_up(self, fragment: Representation) -> FragmentUse:
        """A fragment of any depth, with its count, probability and source sentences."""
        index, tally = self._estimator.index, _Tally(fragment)
        if fragment.cstructure is None:
            return tally.use([])
        words = [leaf.word for leaf in fragment.cstructure.leaves() if leaf.word is not None]
        forest = Forest(self._grammar, words, lambda position, cat: False, lower_case=False)
        forest.add(fragment.cstructure)
        known = Skeletons()
        wanted = Fragment.of(fragment, index.governable, known)
        for pattern, mask, depth in (each for top in forest.tops for each in self._patterns(top)):
            if pattern[0] == FRONTIER or depth > (self.settings.max_depth or FAR):
                continue
            types = index.types(pattern, index.nodes(pattern[0], mask))
            for found, weight, count, sentences in self._tallies(types):
                # Atoms are compared only once the number of each has been seen to allow it.
                if len(found.atoms) == len(wanted.atoms) and _features(wanted) <= _features(found):
                    found = Fragment.of(found.representation, index.governable, known)
                    share = self._share(found, wanted)
                    if share > NEVER:
                        tally.add(weight + share, count, sentences)
        return tally.use(self.summary().tables.ids)

    def _share(self, found: Fragment, wanted: Fragment) -> float:
        """The weight of the Discard subset that makes one fragment into the other, if any does."""
        if found.skeleton is not wanted.skeleton or not all(
            map(frozenset.__le__, wanted.atoms, found.atoms)
        ):
            return NEVER
        discardable = self._estimator.discardable(found)
        deleted = sum(atom not in wanted.atoms[unit] for unit, atom in discardable)
        if deleted < sum(map(len, found.atoms)) - sum(map(len, wanted.atoms)):
            return NEVER
        return self._estimator.share(len(discardable), deleted)

    def _patterns(self, node: ForestNode) -> Iterator[tuple[Pattern, int, int]]:
        """Each pattern of a fragment's whole tree, with the nodes that match it, and its depth."""
        index = self._estimator.index
        if not node.expansions:
            yield (FRONTIER,), -1, 0
        for rule, daughters in node.expansions:
            found: list[tuple[Pattern, int, int]] = [((rule,), index.all(rule), 1)]
            for place, daughter in enumerate(daughters):
                step = daughter.cat not in index.partial
                found = [
                    (pattern + below, both, max(depth, deep + step))
                    for below, matches, deep in self._patterns(daughter)
                    for pattern, mask, depth in found
                    if (both := mask & (index.over(rule, place, below[0], matches) if deep else -1))
                ]
            yield from found


def _entries(estimator: Estimator, borrowed: Borrowed) -> Callable[[int, str], list[Weighted]]:
    governable, categories = estimator.index.governable, estimator.summary.categories

    @cache
    def entries(position: int, cat: str) -> list[Weighted]:
        found = []
        for entry, probability, label in borrowed(position, cat):
            if (weight := log(probability) + categories.get(cat, NEVER)) > NEVER:
                fragment = Fragment.of(entry, governable, Skeletons())
                relaxed = frozenset([label] if label else [])
                found.append(Weighted(fragment, weight, weight, relaxed, fragment.atoms))
        return found

    return entries


def _lemmas(fstructure: Iterable[dict]) -> set[str]:
    return {form.lemma for unit in fstructure for form in forms(unit)}


def _features(fragment: Fragment) -> frozenset:
    return frozenset().union(*fragment.atoms)


@dataclass(slots=True)
class _Tally:
    fragment: Representation
    count: int = 0
    probability: float = 0.0
    sentences: set[int] = field(default_factory=set)

    def add(self, weight: float, count: int, sentences: list[int]) -> None:
        self.count += count
        self.probability += math.exp(weight)
        self.sentences.update(sentences)

    def use(self, ids: Sequence[str]) -> FragmentUse:
        sources = dict.fromkeys([ids[sentence] for sentence in sorted(self.sentences)])
        return FragmentUse(self.fragment, self.count, self.probability, tuple(sources))

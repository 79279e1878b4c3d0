"""A bag's chart tables and its scorer, opened for use: what every sentence's search shares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from lfgdop.dop.chart.compiled import Compiled
from lfgdop.dop.chart.descriptions import Description
from lfgdop.dop.chart.estimator import factor_table, rule_keys
from lfgdop.dop.chart.lexicon import Lexicon
from lfgdop.dop.chart.subtrees import NONE, PARTS, Array, Kind, Subtrees, arc_label, decoded
from lfgdop.dop.chart.vocabulary import ACTIVE
from lfgdop.dop.chart.word_lists import WordLists
from lfgdop.dop.cuts import AGREEMENT_COST, RESTRICTION_OF, Bond
from lfgdop.dop.scorers import Scorer, Scores
from lfgdop.dop.settings import Settings
from lfgdop.lfg import Morphology
from lfgdop.text.model import TextModel


class Weights(NamedTuple):
    """The power of each factor in an analysis's weight.

    They start from the fit of benchmarks/weights.py. The scorer's are then raised, since they also
    prune, as far as attachment scores do not suffer.
    """

    fragments: float = 0.3
    heads: float = 0.55
    annotation: float = 0.65
    phrases: float = 0.4
    category: float = 0.4
    frame: float = 0.15
    inflection: float = 0.25
    pro: float = 0.6


FITTED = Weights()
TEMPERATURE = 1.4
"""Log weights are divided by it, so that a probability of 0.8 is right four times in five."""
LOST_PER_WORD = 0.012
"""The chance that pruning, or something that the bag has never seen, loses the right analysis."""
HALF_TRUSTED = 4000
"""The size of corpus, in words, at which the scorer counts for half."""
TAG_POWER = 0.3
"""The weight of an entry's evidence for a treebank tag, beside the scorer's."""
WELL_ATTESTED = 5
"""The uses of a lemma that show an argument to be obligatory, if all have it."""
SMALL = 20_000
"""Under this many words, a scorer is weak and sums are cheap, so the search is wider."""


class Model:
    def __init__(
        self,
        compiled: Compiled,
        scorer: Scorer,
        text: TextModel,
        settings: Settings,
        governable: Iterable[str],
        corpus: Callable[[], tuple[Subtrees, Sequence[str]]],
    ) -> None:
        """``corpus`` gives the subtrees and their sentences' ids, which only explanations need."""
        # Freeing one large block teaches glibc to keep the kernels' scratch memory between
        # sentences. Getting it from the system each time takes a quarter of the parsing time.
        np.empty(31 << 20, np.uint8)
        self.compiled, self.scorer, self.text, self.settings = compiled, scorer, text, settings
        self.governable, self.corpus = frozenset(governable), cache(corpus)
        self.grammar, vocabulary = compiled.grammar, compiled.vocabulary
        self.categories = [compiled.symbols[symbol].cat for symbol in vocabulary.symbols]
        self.parts = np.flatnonzero(compiled.signatures.places[:, 1] >= 0).tolist()
        """The description of each of the signatures' parts."""
        self.lexicon = Lexicon(
            vocabulary,
            WordLists(vocabulary, self.parts, compiled.descriptions),
            settings.backoff != "none",
            lambda word, category: text.morphology(word, self.categories[category]).lemma,
        )
        words = vocabulary.habits.lexemes["count"].sum()
        self.is_small, trust = words < SMALL, words / (words + HALF_TRUSTED)
        self.weights = Weights(1 - trust * (1 - FITTED.fragments), *(trust * w for w in FITTED[1:]))
        self.scorer_counts = settings.tagger and settings.backoff != "none"
        """Whether the scorer is a factor in probabilities. It always guides the pruning."""
        self.scorer_power = self.scorer_counts / (1 + trust * (TEMPERATURE - 1))
        self.power = self.weights.fragments * self.scorer_power or 1.0
        """The weights of the fragments and of the scorer in probabilities."""
        self.loss = trust * LOST_PER_WORD
        self.lenient = settings.backoff == "all" or bool(settings.discard)
        """Whether atoms may clash. Under Discard, the exact composer decides what that costs."""
        self.clash_cost = np.log(AGREEMENT_COST) if self.lenient else -np.inf
        self.factors = factor_table(settings)
        on = [name for name in RESTRICTION_OF.values() if name in settings.restrictions]
        self.breakable = tuple(on) if settings.backoff == "all" else ()

        places, symbols = compiled.signatures.places, self.grammar.symbols
        self.lines = np.where(symbols["annotation"] >= 0, places[symbols["annotation"], 0], NONE)
        """[symbols]: the signatures' line for each one's annotation, or -1."""
        self.preterminals = np.full(len(symbols), NONE)
        self.preterminals[vocabulary.symbols] = range(len(vocabulary.symbols))
        keys = rule_keys(vocabulary.symbols, NONE, NONE)
        self.word_rules = compiled.reduction.rules.searchsorted(keys)

        texts = compiled.descriptions
        self.category_labels = self.columns("category", self.categories)
        self.part_labels = [self.columns(kind, [texts[n] for n in self.parts]) for kind in PARTS]
        labels = [arc_label(text) for text in [*texts, ""]]
        self.annotation_labels = self.columns("annotation", labels)[symbols["annotation"]]
        names = self.grammar.categories
        pairs = self.columns("phrases", [f"{mother} {cat}" for mother in names for cat in names])
        self.phrase_labels = pairs.reshape(len(names), len(names))
        listed = self.phrase_labels < len(scorer.labels["phrases"]) - 1
        self.phrase_categories = np.full((len(scorer.labels["phrases"]) - 1, 2), len(names) - 1)
        self.phrase_categories[self.phrase_labels[listed]] = np.argwhere(listed)
        self.tag_scores, self.cuttable = cache(self._tag_scores), cache(self._cuttable)

    def scores(self, forest: Array) -> Array:
        """[edges]: the log weights that probabilities are made of."""
        plain = forest["step"] + forest["backoff"]
        return self.power * plain + self.scorer_power * forest["scorer"]

    def description(self, number: int) -> Description:
        return decoded(self.compiled.descriptions[number])

    def columns(self, kind: str, labels: Sequence[str]) -> Array:
        """The scorer's column for each label. The last is for those that it does not know."""
        known = {label: column for column, label in enumerate(self.scorer.labels[kind])}
        return np.array([known.get(label, len(known) - 1) for label in labels])

    def part_scores(self, scores: Scores) -> Array:
        """[words, 3, parts]: the scorer's factor for each frame, inflection and pro."""
        kinds = zip(PARTS, self.part_labels, strict=True)
        by_kind = [(scores.words[k] * getattr(self.weights, k)).take(at, axis=1) for k, at in kinds]
        return np.stack(by_kind, axis=1)

    def _cuttable(self, broken: tuple[str, ...]) -> Array:
        """[bonds]: where a cut breaks no restriction other than these."""
        upheld = set(self.settings.restrictions) - set(broken)
        return np.array([b != Bond.FIXED and RESTRICTION_OF.get(b) not in upheld for b in Bond])

    @cached_property
    def stochastic_factors(self) -> Array:
        """Those under which each fragment is one rule, or one step if sisters may be cut."""
        factors = np.zeros_like(self.factors)
        factors[..., 0] = 1.0
        if not self.factors[Kind.NODE, Kind.INTERMEDIATE, Bond.SISTER, 0]:
            factors[:, Kind.INTERMEDIATE] = 0.0, 1.0
        return factors

    @cached_property
    def unary_categories(self) -> int:
        """How many categories have a phrase with one daughter, and so may stand in one chain."""
        symbols, rules = self.grammar.symbols, self.grammar.rules
        heads = symbols[rules["head"][symbols["kind"][rules["mother"]] == Kind.NODE]]
        return len(np.unique(heads["category"][heads["side"] == 0]))

    def missing_arguments(self, lemma: int, frame: int) -> list[str]:
        """What an active frame lacks, of the arguments that its lemma always has in the corpus."""
        vocabulary = self.compiled.vocabulary
        habits, form = vocabulary.habits, self.description(self.parts[frame]).form()
        lexemes = habits.by_lemma[habits.lemma_starts[lemma] : habits.lemma_starts[lemma + 1]]
        own = habits.lexemes[lexemes][habits.voices[habits.lexemes["parts"][lexemes, 0]] == ACTIVE]
        frames = set(own["parts"][:, 0].tolist())
        if not (form and own["count"].sum() >= WELL_ATTESTED and habits.voices[frame] == ACTIVE):
            return []
        known = [
            set(each.governed) for n in frames if (each := self.description(self.parts[n]).form())
        ]
        return [
            f"'{vocabulary.lemmas[lemma]}' lacks the {function} that it always has in the corpus"
            for function in sorted(set.intersection(*known) - set(form.governed))
        ]

    def morphology(self, word: str, category: int, inflection: int, scores: Array) -> Morphology:
        """A word's treebank columns. ``scores`` are the scorer's, for its tags."""
        if not self.compiled.tags or not len(scores):
            return self.text.morphology(word, self.categories[category])
        tags, columns, fits = self.tag_scores(category, inflection)
        upos, feats = tags[(scores[columns] + fits).argmax()].split(" ", 1)
        return self.text.morphology(word, self.categories[category], upos, feats)

    def _tag_scores(self, category: int, inflection: int) -> tuple[list[str], Array, Array]:
        """The tags of a category, each with its column and how well it fits an inflection."""
        by_inflection = self._tags_by_category.get(self.categories[category], {"": {"X _": 1}})
        counts: dict[str, float] = defaultdict(float)
        for tags in by_inflection.values():
            for tag, count in tags.items():
                counts[tag] += count
        own, total = by_inflection.get(str(self.parts[inflection]), {}), sum(counts.values())
        shares = np.array([own.get(tag, 0) + count / total for tag, count in counts.items()])
        return list(counts), self.columns("tag", list(counts)), TAG_POWER * np.log(shares)

    @cached_property
    def _tags_by_category(self) -> dict[str, dict[str, dict[str, int]]]:
        found: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        for key, count in self.compiled.tags.items():
            inflection, category, tag = key.split("\t")
            found[category][inflection][tag] = count
        return found

"""A bag's chart tables and its scorer, opened for use: what every sentence's search shares."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.descriptions import Description
from lfgdop.dop.annotated.subtrees import NONE, PARTS, Array, Kind, Subtrees, arc_label, decoded
from lfgdop.dop.chart.cky import Backbone
from lfgdop.dop.chart.compiled import Compiled
from lfgdop.dop.chart.grammar import FRAGMENTS, RULE
from lfgdop.dop.chart.lexicon import Lexicon
from lfgdop.dop.cuts import AGREEMENT_COST, RESTRICTION_OF, Bond
from lfgdop.dop.scorers import RARE, Scores
from lfgdop.dop.scorers.votes import Votes, columns_of
from lfgdop.dop.settings import Settings
from lfgdop.dop.sums.estimator import factor_table, rule_keys
from lfgdop.dop.weights import FRAGMENTS_ALONE, NOTHING_UNLISTED
from lfgdop.lfg import Morphology
from lfgdop.text.model import TextModel

TAG_POWER = 0.3
"""The weight of an entry's evidence for a treebank tag, beside the scorer's."""


class Corpus(NamedTuple):
    """What only explanations need."""

    subtrees: Subtrees
    ids: Sequence[str] = ()
    texts: Sequence[str] = ()


class Model:
    def __init__(
        self,
        compiled: Compiled,
        scorer: Votes,
        text: TextModel,
        settings: Settings,
        governable: Iterable[str],
        corpus: Callable[[], Corpus],
    ) -> None:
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
            settings.backoff != "none",
            lambda word, category: text.morphology(word, self.categories[category]).lemma,
        )
        self.guide = scorer.weights.powers
        """The powers by which the search prunes."""
        self.is_fitted = settings.is_fitted
        self.powers = self.guide if self.is_fitted else FRAGMENTS_ALONE
        """Those in probabilities."""
        self.unlisted = scorer.weights.unlisted if self.is_fitted else NOTHING_UNLISTED
        self.allows_for_misses = self.unlisted != NOTHING_UNLISTED
        """Whether probability is set aside for what a search misses. If not, it must be wide."""
        self.sharpness = scorer.weights.variants.sharpness if self.is_fitted else 1.0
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
        self.category_priors = symbols["prior"][vocabulary.symbols]
        keys = rule_keys(vocabulary.symbols, NONE, NONE)
        word_rules = np.zeros(len(keys), RULE)
        word_rules["mother"] = vocabulary.symbols
        word_rules["reduced"] = compiled.reduction.rules.searchsorted(keys)

        texts = compiled.descriptions
        self.category_labels = self.columns("category", self.categories)
        part_texts = [texts[n] for n in self.parts]
        self.part_labels = np.array([self.columns(kind, part_texts) for kind in PARTS])
        labels = [arc_label(text) for text in [*texts, ""]]
        self.annotation_labels = self.columns("annotation", labels)[symbols["annotation"]]
        names = self.grammar.categories
        self.pieces = names.index(FRAGMENTS)
        pairs = self.columns("phrases", [f"{mother} {cat}" for mother in names for cat in names])
        self.phrase_labels = pairs.reshape(len(names), len(names))
        listed = self.phrase_labels < len(scorer.labels["phrases"]) - 1
        paired = np.full((len(scorer.labels["phrases"]) - 1, 2), len(names) - 1)
        paired[self.phrase_labels[listed]] = np.argwhere(listed)
        self.backbone = Backbone(
            symbols,
            self.grammar.rules,
            word_rules,
            self.annotation_labels,
            self.phrase_labels,
            paired,
        )
        self.tag_scores, self.cuttable = cache(self._tag_scores), cache(self._cuttable)

    def scores(self, forest: Array) -> Array:
        """[edges]: the log weights that probabilities are made of."""
        plain = forest["step"] + forest["backoff"]
        return self.powers.fragments * plain + self.is_fitted * forest["scorer"]

    def description(self, number: int) -> Description:
        return decoded(self.compiled.descriptions[number])

    def columns(self, kind: str, labels: Sequence[str]) -> Array:
        return columns_of(self.scorer, kind, labels)

    def part_scores(self, scores: Scores) -> Array:
        """[words, 3, parts]: the scorer's factor for each frame, inflection and pro."""
        kinds = zip(PARTS, self.part_labels, strict=True)
        by_kind = [(scores.words[k] * getattr(self.guide, k)).take(at, axis=1) for k, at in kinds]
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

    @cached_property
    def rule_uses(self) -> Array:
        """[rules of the reduction]"""
        return np.add.reduceat(self.compiled.reduction.counts, self.compiled.reduction.starts[:-1])

    def morphology(self, words: Sequence[str], entries: Array, scores: Array) -> list[Morphology]:
        """The words' treebank columns, given their entries and the scorer's logs for their tags."""
        categories, names = entries["category"].tolist(), [*self.scorer.labels["tag"][:-1], "X _"]
        tags = ["_ _"] * len(words)
        if self.compiled.tags:
            fits = list(map(self.tag_scores, categories, entries["parts"][:, 1].tolist()))
            tags = [names[tag] for tag in (scores + fits).argmax(axis=1).tolist()]
        return [
            self.text.morphology(word, self.categories[category], *tag.split(" ", 1))
            for word, category, tag in zip(words, categories, tags, strict=True)
        ]

    def _tag_scores(self, category: int, inflection: int) -> Array:
        """[tags]: how well each of a category's fits an inflection."""
        by_inflection = self._tags_by_category.get(self.categories[category], {"": {RARE: 1}})
        counts = Counter[str]()
        for tags in by_inflection.values():
            counts.update(tags)
        own, total = by_inflection.get(str(self.parts[inflection]), {}), counts.total()
        fits = np.full(len(self.scorer.labels["tag"]), -np.inf, np.float32)
        shares = [own.get(tag, 0) + count / total for tag, count in counts.items()]
        fits[self.columns("tag", list(counts))] = TAG_POWER * np.log(shares)
        return fits

    @cached_property
    def _tags_by_category(self) -> dict[str, dict[str, dict[str, int]]]:
        found: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        for key, count in self.compiled.tags.items():
            inflection, category, tag = key.split("\t")
            found[category][inflection][tag] = count
        return found

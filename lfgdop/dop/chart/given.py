"""Tags, features and lemmas that come with the input, as evidence beside the scorer's.

A tag makes each category and inflection as likely as the corpus's words that have it do. So
VERB with Tense=Past speaks for VBD and VBN, and a tag that the corpus lacks speaks for nothing.
"""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lfgdop.analysis import Result, Sentence
from lfgdop.dop.annotated.subtrees import Array
from lfgdop.dop.chart.model import Model
from lfgdop.dop.scorers.votes import VotedScores
from lfgdop.errors import InputError
from lfgdop.lfg import Morphology
from lfgdop.text import normalize
from lfgdop.text.dictionary import is_irregular_plural

WRONG_TAG, WRONG_FEATURE, UNSTATED_FEATURE = 1e-6, 0.01, 0.2
"""The factors on a corpus tag that has another UPOS or XPOS, lacks a given feature, or has more."""
PLURAL, UNSTATED = Morphology("", "NOUN", "NNS", "Number=Plur"), Morphology("", "", "", "")


def given_columns(sentence: Sentence) -> list[Morphology]:
    """Each word's, with the empty string for what is not given.

    In a sentence that has FEATS, a word with a UPOS and no FEATS is known to have none.
    """
    if not sentence.columns.keys() & set(Morphology._fields):
        raise InputError("--tagged needs CoNLL-U, and this sentence has only words")
    blank = ("_",) * len(sentence.words)
    columns = [sentence.columns.get(name, blank) for name in Morphology._fields]
    if any(len(each) != len(blank) for each in columns):
        raise InputError("a column must have one value for each word")
    found = [Morphology(*(v * (v != "_") for v in row)) for row in zip(*columns, strict=True)]
    if any(each.feats for each in found):
        return [each._replace(feats=each.feats or "_" * bool(each.upos)) for each in found]
    return found


def dictionary_columns(model: Model, words: tuple[str, ...]) -> list[Morphology]:
    """What the dictionary says of new words whose endings would mislead, if there are any."""
    if not (model.text.is_english and model.compiled.tags and model.is_fitted):
        return []
    known, spellings = model.text.vocabulary, [words[0].lower(), *words[1:]]
    found = [
        word not in known and word.islower() and is_irregular_plural(word) for word in spellings
    ]
    return [PLURAL if each else UNSTATED for each in found] if any(found) else []


def with_columns(result: Result, given: list[Morphology]) -> Result:
    """The result with the given columns in place of the predicted ones."""

    def merged(predicted: tuple[Morphology, ...]) -> tuple[Morphology, ...]:
        pairs = zip(given, predicted or [Morphology()] * len(given), strict=True)
        return tuple([Morphology(*(a or b for a, b in zip(*each, strict=True))) for each in pairs])

    analyses = [
        replace(each, representation=replace(shown, morphology=merged(shown.morphology)))
        for each in result.analyses
        if (shown := each.representation)
    ]
    return replace(result, analyses=tuple(analyses), morphology=() if analyses else merged(()))


class TagEvidence:
    """The corpus's tags, in a row for each inflection, category and tag that go together."""

    def __init__(self, model: Model) -> None:
        self.model, tags = model, model.compiled.tags
        rows = [key.split("\t") for key in tags]
        self.counts = np.array(list(tags.values()), float)
        self.columns = {
            kind: model.columns(kind, labels).astype(int)
            for kind, labels in (
                ("inflection", [model.compiled.descriptions[int(row[0])] for row in rows]),
                ("category", [row[1] for row in rows]),
                ("tag", [row[2] for row in rows]),
            )
        }
        self.tags, self.places = np.unique([row[2] for row in rows], return_inverse=True)
        self.upos = np.array([row[2].split(" ")[0] for row in rows], object)
        self.features = [_features(tag.split(" ", 1)[1]) for tag in self.tags]
        self.xpos: dict[str, set[str]] = {}
        for tag in model.text.lexicon:
            *_, category, xpos = tag.split("\t")
            self.xpos.setdefault(xpos, set()).add(category)
        self.factors = lru_cache(maxsize=2000)(self._factors)

    def applied(self, scores: VotedScores, given: list[Morphology]) -> VotedScores:
        factors, words = [self.factors(*each[1:]) for each in given], dict(scores.words)
        for kind in self.columns:
            # A weak scorer has little weight, but the evidence is as good as ever.
            weight = getattr(self.model.guide, kind, 1.0)
            words[kind] = words[kind] + np.array([each[kind] for each in factors]) / weight
        tagged = copy(scores)
        tagged.words, tagged.lemmas = words, tuple([normalize(each.lemma) for each in given])
        return tagged

    def _factors(self, upos: str, xpos: str, feats: str) -> dict[str, Array]:
        """By kind, [labels]: the log likelihood of a word's columns, less that of the best."""
        stated = _features(feats)
        by_tag = [
            WRONG_FEATURE ** len(stated - own) * UNSTATED_FEATURE ** len(own - stated)
            for own in self.features
        ]
        is_evidence = feats == "_" or any(stated & own for own in self.features)
        by_feats = np.array(by_tag)[self.places] ** is_evidence
        by_upos = np.where(self.upos == upos, 1.0, WRONG_TAG)
        by_category = self._named(xpos, upos)
        fitting = self.counts * by_upos * by_category[self.columns["category"]]
        found = {
            "category": self._means("category", by_upos * by_feats, self.counts) * by_category,
            "inflection": self._means("inflection", by_feats, fitting),
            "tag": self._means("tag", by_upos * by_feats, self.counts),
        }
        return {
            kind: np.log((each / each.max()).clip(WRONG_TAG**2)).astype(np.float32)
            for kind, each in found.items()
        }

    def _named(self, xpos: str, upos: str) -> Array:
        """[category labels]: those that the corpus has with an XPOS, or else that a tag spells."""
        names = self.xpos.get(xpos) or {xpos, upos * (upos not in self.upos)}
        found = np.full(len(self.model.scorer.labels["category"]), WRONG_TAG)
        found[self.model.category_labels[[name in names for name in self.model.categories]]] = 1.0
        return found

    def _means(self, kind: str, values: Array, weights: Array) -> Array:
        """[labels]: the mean over each one's rows. One with none is as bad as the worst."""
        columns, size = self.columns[kind], len(self.model.scorer.labels[kind])
        sums, totals = (np.bincount(columns, each, size) for each in (values * weights, weights))
        least = np.full(size, values.min(initial=1.0))
        return np.divide(sums, totals, out=least, where=totals > 0)


def _features(feats: str) -> set[str]:
    return set(feats.split("|")) - {"_", ""}

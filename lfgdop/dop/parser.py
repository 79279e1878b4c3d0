"""A bag as a parser: search, merge, order, cut short and explain.

The chart finds the readings. Where a fragment holds more than its words' entries and its nodes'
annotations say, as under the published settings, the chart only proposes trees, and the exact
composer finds the readings that those have.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import compress, islice
from operator import not_
from typing import TYPE_CHECKING, Any

from numpy import logaddexp

from lfgdop.analysis import (
    DEFAULTS,
    OBJECTIVES,
    Analysis,
    Derivation,
    Options,
    Parser,
    Result,
    Sentence,
)
from lfgdop.constraints import Constraints, require_known
from lfgdop.constraints.names import Names
from lfgdop.dop.bag.names import names_in
from lfgdop.dop.chart import parsing
from lfgdop.dop.chart.given import TagEvidence, dictionary_columns, given_columns, with_columns
from lfgdop.dop.chart.model import Model
from lfgdop.dop.chart.parsing import Request
from lfgdop.dop.explain import why_no_analysis
from lfgdop.dop.judging import Judge, Objection, Parsed, verdict
from lfgdop.dop.judging.choices import Choices, Usage
from lfgdop.dop.objectives import FIGURES, Relations, ordered
from lfgdop.dop.odds import why_first
from lfgdop.dop.readings import Reading, Readings
from lfgdop.dop.scorers.votes import VotedScores
from lfgdop.errors import InputError, LimitError, UsageError
from lfgdop.files import StrPath
from lfgdop.lfg import Representation, identity
from lfgdop.lfg.ignoring import without
from lfgdop.limits import MAX_READINGS, MAX_WORDS
from lfgdop.running.runtime import one_blas_thread
from lfgdop.text import Tokenizer
from lfgdop.text.capitals import with_words

if TYPE_CHECKING:
    from lfgdop.dop.chart.rank import Ranker
    from lfgdop.dop.exact.model import Borrowed, ExactModel

REORDERED = 12
"""How many of the likeliest analyses the other objectives choose among, without --exact."""
PROPOSED = 10
"""How many trees the chart proposes to the exact composer."""
COMPOSED_UNAIDED = 20_000
"""Under this many corpus words, the composer without back-off needs no proposals."""
RELATIONS = 0.5
"""The power of the relations model, in ranking analyses that the fragments cannot all derive."""
SHORTLISTED = 30
"""How many of a grammar's analyses are built and weighed, at the least."""


class BagParser:
    """A bag as it was when it was opened."""

    def __init__(
        self,
        model: Model,
        composer: ExactModel | None,
        corpus: Callable[[], Iterable[Representation]],
        choices: Choices | None = None,
    ) -> None:
        self.model, self.composer, self.settings = model, composer, (composer or model).settings
        self._relations = cache(lambda: Relations(corpus()))
        self.judge = Judge(
            Usage(choices or {}), model.text.is_english, self.settings.backoff != "none"
        )

    @classmethod
    def open(cls, path: StrPath) -> BagParser:
        from lfgdop.dop.bag.opening import open_models

        return cls(*open_models(path))

    @property
    def tokenizer(self) -> Tokenizer:
        return self.model.text.tokenizer

    @cached_property
    def names(self) -> Names:
        return names_in(self.model.compiled.symbols, self.model.compiled.descriptions)

    def tokenize(self, text: str) -> Sequence[str]:
        return self.tokenizer(text)

    def parse(self, sentences: Iterable[Sentence], options: Options = DEFAULTS) -> Iterator[Result]:
        by_structure = self.settings.features == "words" and not options.exact
        options = self._with_objective(options, "preds" if by_structure else "representation")
        if options.tagged and (self.composer or not self.model.is_fitted):
            raise UsageError("--tagged needs a bag with back-off and --features words")
        if options.require or options.forbid:
            require_known([*options.require, *options.forbid], self.names)
        for sentence in sentences:
            try:
                with one_blas_thread():
                    result = self._parse_sentence(sentence, options)
            except (LimitError, InputError) as error:
                result = Result(sentence.id, sentence.words, exact=False, error=str(error))
            yield result

    def _recased(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """The words as the search is to see them. The published settings take them as they are."""
        is_open = self.model.lexicon.smoothed and not self.composer
        return self.model.text.capitals.restored(words) if is_open else words

    def rank(self, result: Result, options: Options = DEFAULTS) -> Result:
        """Order a sentence's candidate analyses by P(R) among them. Identical ones are merged."""
        options = self._with_objective(options, "representation")
        if result.error or not result.analyses:
            return result
        try:
            with one_blas_thread():
                return self._rank(result, options)
        except (LimitError, InputError) as error:
            return replace(result, analyses=(), exact=False, error=str(error))

    def _with_objective(self, options: Options, default: str) -> Options:
        if options.objective not in (None, *OBJECTIVES):
            raise UsageError(
                f"unknown objective {options.objective!r}; choose from {', '.join(OBJECTIVES)}"
            )
        if options.objective == "scorer" and not self.settings.tagger:
            raise UsageError(
                "the objective scorer needs a network, and this bag was built with none"
            )
        return replace(options, objective=options.objective or default)

    def scores(self, words: tuple[str, ...]) -> VotedScores:
        if not words:
            raise LimitError("the sentence has no words")
        if len(words) > MAX_WORDS:
            raise LimitError(f"{len(words)} words, and the limit is {MAX_WORDS}")
        return self.model.scorer.score(self._recased(words))

    def attachment_scores(self, words: tuple[str, ...]) -> Callable[[Any], float]:
        """A quick guess at the log weight of each step in a grammar's analyses of some words."""
        if not 0 < len(words) <= MAX_WORDS:
            return lambda attachment: 0.0
        return partial(self._ranker.attachment_score, self.scores(words))

    def _parse_sentence(self, sentence: Sentence, options: Options) -> Result:
        scores = self.scores(sentence.words)
        if options.tagged:
            given = given_columns(sentence)
            scores = self._tag_evidence.applied(scores, given)
            return with_columns(self._parse(sentence, scores, options), given)
        if not self.composer and (given := dictionary_columns(self.model, sentence.words)):
            scores = self._tag_evidence.applied(scores, given)
        return self._parse(sentence, scores, options)

    @cached_property
    def _tag_evidence(self) -> TagEvidence:
        return TagEvidence(self.model)

    def _parse(self, sentence: Sentence, scores: VotedScores, options: Options) -> Result:
        words = self._recased(sentence.words)
        constraints = Constraints.read(options.require, options.forbid, sentence.words)
        wanted = _needed(options)
        if options.objective not in ("representation", "preds"):
            wanted = None if options.exact else wanted and max(wanted, REORDERED)
        by_structure, unvoted = options.objective == "preds", options.objective == "scorer"
        request = Request(wanted, by_structure, options.exact, constraints, unvoted)
        if self.composer:
            # Variants in features would fill the list that another objective chooses from.
            varied = options.objective != "representation" and not (constraints or options.exact)
            likeliest = (1 if by_structure else wanted) if varied else None
            found = self._composed(words, scores, request, likeliest)
            wanted = None if by_structure else wanted and wanted + REORDERED * varied
        else:
            found = parsing.parse(self.model, words, scores, request)
            wanted = wanted if found.exact and not by_structure else None
        # The last is only to tell whether there are more.
        readings = list(
            islice(found.readings, wanted + found.exact if wanted else MAX_READINGS + 1)
        )
        if len(readings) > MAX_READINGS:
            raise LimitError(f"the sentence has over {MAX_READINGS:,} analyses; lower --n-best")
        if words != sentence.words:
            readings = [
                each._replace(representation=with_words(each.representation, sentence.words))
                for each in readings
            ]
        result = Result(sentence.id, sentence.words, exact=found.exact)
        if not readings:
            return self._failure(result, found, constraints)
        result = self._presented(result, readings, {}, found.total, options)
        details = {"log_probability": found.log_probability, **self._judgement(readings)}
        return replace(result, details={**details, **result.details})

    def _judgement(self, readings: Sequence[Reading]) -> dict[str, Any]:
        """The published theory asks for any derivation that is free of faults. Back-off always has
        one, however far-fetched, so there the best reading decides."""
        judged = readings[:1] if self.judge.backs_off else readings
        return verdict(min(map(self._objections, judged), key=len))

    def _objections(self, reading: Reading) -> list[Objection]:
        if not (tree := reading.tree):
            return [Objection(True, fault, ()) for fault in reading.faults]
        logs = tree.among.label_logs[tree.number].tolist()
        return self.judge.objections(Parsed(reading.representation, tree.clashes, logs))

    def _composed(
        self, words: tuple[str, ...], scores: VotedScores, request: Request, likeliest: int | None
    ) -> Readings:
        assert self.composer
        trees = None
        is_small = self.model.lexicon.lexemes["count"].sum() < COMPOSED_UNAIDED
        if not (request.exact or (is_small and self.model.settings.backoff == "none")):
            proposing = Request(PROPOSED, True, False, request.constraints)
            proposals = parsing.parse(self.model, words, scores, proposing).readings
            trees = [each.representation for each in islice(proposals, PROPOSED)]
        borrowed = self._borrowed(words, scores)
        found = self.composer.parse(words, trees, borrowed, request.exact, likeliest)
        if request.constraints:
            allowed = [r for r in found.readings if request.constraints.allow(r.representation)]
            total = logaddexp.reduce([each.weight for each in allowed], initial=-math.inf)
            found = replace(found, readings=allowed, total=total)
        if found.total == -math.inf and self.settings.backoff == "all":
            return parsing.Parse(self.model, words, scores).last_resort(request) or found
        with_morphology = self.model.text.with_morphology
        tagged = (
            r._replace(representation=with_morphology(r.representation)) for r in found.readings
        )
        return replace(found, readings=tagged)

    def _borrowed(self, words: tuple[str, ...], scores: VotedScores) -> Borrowed:
        if self.settings.backoff == "none":
            return lambda position, category: ()
        return cache(lambda *site: list(parsing.borrowed(self.model, words, scores, *site)))

    def _failure(self, result: Result, found: Readings, constraints: Constraints) -> Result:
        lexicon = self.model.lexicon
        unknown = [word for at, word in enumerate(result.words) if not lexicon.find(word, not at)]
        reasons = why_no_analysis(
            () if lexicon.smoothed else unknown, found.obstacles, not found.exact
        )
        details: dict[str, Any] = {
            "log_probability": None,
            "grammatical": False,
            "blame": list(reasons),
        }
        if constraints:
            reasons, details = ("no analysis that was found meets the constraints",), {}
        return replace(result, explanation=reasons, details=details | {"complete": found.exact})

    def _rank(self, result: Result, options: Options) -> Result:
        from lfgdop.dop.chart.rank import Candidate

        analyses = self._candidates(result, options)
        given = [each.representation for each in analyses if each.representation]
        if not given:
            return replace(result, analyses=(), explanation=("no analysis meets the constraints",))
        scores = cache(self.scores)
        candidates = [Candidate(self._ranker, each, scores(each.words)) for each in given]
        if composer := self.composer:
            found = [
                composer.weigh(each, self._borrowed(each.words, scores(each.words)), options.exact)
                for each in given
            ]
        else:
            found = [each.reading() for each in candidates]
        readings = [r or each.nearest() for each, r in zip(candidates, found, strict=True)]
        if not all(found):
            readings = self._backed_off(readings, list(map(bool, found)))
        exact = all(each and each.derivations.exact for each in found)
        total = float(logaddexp.reduce([each.weight for each in readings]))
        by_id = {id(each.representation): each for each in analyses}
        ranked = self._presented(replace(result, exact=exact), readings, by_id, total, options)
        return replace(ranked, details=result.details)

    def _backed_off(self, readings: list[Reading], are_derived: list[bool]) -> list[Reading]:
        """Where fragments cannot derive all the candidates, their relations are weighed too.

        Fragments punish a new construction at every step that it touches, and relations once.
        """
        relations = self._relations().log_probability
        weighed = [r.shifted(RELATIONS * relations(r.representation)) for r in readings]
        if not any(are_derived) or (self.model.is_fitted and not self.composer):
            return weighed
        # Kaplan's model gives an analysis with no derivation no weight.
        underived = sorted(compress(weighed, map(not_, are_derived)), key=lambda r: -r.weight)
        return [*compress(readings, are_derived), *(r.shifted(-math.inf) for r in underived)]

    def _candidates(self, result: Result, options: Options) -> list[Analysis]:
        """The distinct analyses that meet the constraints, as the bag's corpus would hold them."""
        merged: dict[Hashable, Analysis] = {}
        for analysis in result.analyses:
            given = analysis.representation
            if given is None or given.cstructure is None:
                raise InputError("a bag ranks only analyses that have a c-structure")
            if fault := given.frontier_fault:
                raise InputError(fault)
            if Constraints.read(options.require, options.forbid, given.words).allow(given):
                stripped = without(given, self.settings.ignore_features)
                first = merged.get(
                    key := identity(stripped), replace(analysis, representation=stripped)
                )
                merged[key] = replace(first, selected=first.selected or analysis.selected)
        return list(merged.values())

    def _by_scorer(self, reading: Reading) -> float:
        """The log probability of its heads and labels, by the network alone."""
        from lfgdop.dop.chart.rank import Candidate

        given, tree = reading.representation, reading.tree
        tree = tree or Candidate(self._ranker, given, self.scores(given.words)).nearest().tree
        assert tree
        return float(tree.unvoted_factors().sum())

    @cached_property
    def _ranker(self) -> Ranker:
        from lfgdop.dop.chart.rank import Ranker

        return Ranker(self.model)

    def _presented(
        self,
        result: Result,
        readings: Sequence[Reading],
        given: dict[int, Analysis],
        total: float,
        options: Options,
    ) -> Result:
        """The result with the best readings. ``given`` are analyses, by representation's id."""
        objective = options.objective or ""
        pairs = ordered(readings, total, objective, self._relations, self._by_scorer)
        analyses, is_derived = [], options.explain or options.derivations
        for reading, figure in pairs[: _needed(options)]:
            analysis = given.get(id(reading.representation), Analysis(reading.representation))
            details, derivations = dict(analysis.details), reading.derivations
            if result.exact and (count := derivations.count()) is not None:
                details["derivations"] = count
            if figure is not None:
                details[FIGURES[objective]] = min(figure, 1.0) if objective == "preds" else figure
            # A grammar's marks stay. What an earlier bag had to relax does not.
            marks = [m for m in analysis.relaxed if m in details.get("marks", ())]
            best = derivations.best(objective == "shortest") if is_derived else ()
            analyses.append(
                replace(
                    analysis,
                    probability=min(math.exp(reading.weight - total), 1.0),
                    relaxed=tuple(dict.fromkeys([*marks, *derivations.relaxed()])),
                    best_derivations=tuple(
                        [Derivation(uses, math.exp(w - total)) for w, uses in best]
                    ),
                    details=details,
                )
            )
        explanation: tuple[str, ...] = ()
        if options.explain and len(analyses) > 1:
            both = [reading for reading, _ in pairs[:2]]
            field = "preds_probability" if objective == "preds" else ""
            first, second = (a.details.get(field, a.probability) for a in analyses[:2])
            odds = math.log(max(first, 1e-300)) - math.log(max(second, 1e-300))
            explanation = tuple(why_first(self.model, analyses[:2], [r.tree for r in both], odds))
        if options.derivations is False:
            analyses = [replace(each, best_derivations=()) for each in analyses]
        listed = tuple(analyses[: options.n_best])
        details = {"complete": bool(result.exact) and len(listed) == len(pairs)}
        return replace(result, analyses=listed, explanation=explanation, details=details)


def _needed(options: Options) -> int | None:
    """An explanation compares the best two readings, even if only one is wanted."""
    return options.n_best and max(options.n_best, 2 * options.explain)


@dataclass(frozen=True)
class Ranked:
    """A parser, such as a grammar, whose analyses a bag puts in order."""

    parser: Parser
    bag: BagParser

    @property
    def tokenizer(self) -> Tokenizer | None:
        return getattr(self.parser, "tokenizer", None)

    def tokenize(self, text: str) -> Sequence[str]:
        return self.parser.tokenize(text)

    def parse(self, sentences: Iterable[Sentence], options: Options = DEFAULTS) -> Iterator[Result]:
        everything = replace(options, n_best=None, objective=None, explain=False)
        best = getattr(self.parser, "best", None)
        if not best or not options.n_best or options.exact:
            yield from (self.bag.rank(r, options) for r in self.parser.parse(sentences, everything))
            return
        # A grammar can search its own forest, so only its likeliest analyses need be built.
        for sentence in sentences:
            size = max(SHORTLISTED, options.n_best)
            found = best(sentence, size, self.bag.attachment_scores(sentence.words), everything)
            ranked = self.bag.rank(found, options)
            is_whole = found.details.get("optimal", 0) <= len(found.analyses)
            yield replace(ranked, exact=ranked.exact and is_whole)

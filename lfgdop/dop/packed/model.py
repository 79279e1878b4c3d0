"""Parsing and ranking with the packed bag: prune, weigh, unify, and build the best analyses."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lfgdop.analysis import DEFAULTS, Analysis, Options, Result, Sentence
from lfgdop.dop.credits import with_credits
from lfgdop.dop.explain import Obstacle, what_decides, why_no_analysis
from lfgdop.dop.objectives import BY_DERIVATION, Scored, order
from lfgdop.dop.packed.archive import Archive
from lfgdop.dop.packed.candidates import find_candidates
from lfgdop.dop.packed.compiled import compile_model, tagger_for
from lfgdop.dop.packed.derivations import Deriver
from lfgdop.dop.packed.engine import Engine, Factors
from lfgdop.dop.packed.explaining import derivations_of, explained, length
from lfgdop.dop.packed.pruning import Beams, attempts, diagnosis, prune
from lfgdop.dop.packed.readings import Reading, back_off, build_readings
from lfgdop.dop.packed.source import Source
from lfgdop.dop.packed.subtrees import Subtrees
from lfgdop.dop.settings import Settings
from lfgdop.lfg import Representation, governable_functions, identity

if TYPE_CHECKING:
    from lfgdop.dop.packed.ranking import Ranker

MOST_LISTED = 1000
"""The candidates tried when all analyses are asked for, but the parse is not exact."""
REORDERED = 16
"""How many of the likeliest analyses another objective chooses among."""
_NO_LENGTH = 10**6
"""Stands for the length of a derivation that was not sought or not found."""


class PackedModel:
    def __init__(self, source: Source) -> None:
        self.source, self.engine = source, source.engine

    @classmethod
    def of(cls, corpus: Iterable[Representation], settings: Settings) -> PackedModel:
        """The model of a corpus, in memory."""
        credited, subtrees = with_credits(corpus), Subtrees(settings)
        starts, samples = [], []
        for each in credited:
            starts.append(len(subtrees.occurrences))
            samples.append(subtrees.add(each)[1])
        tagger = tagger_for(samples, settings)
        compiled = compile_model(subtrees, governable_functions(credited), tagger)
        ids = [each.id for each in credited]
        engine = Engine(compiled, tagger, settings)
        return cls(Source(engine, lambda: credited, lambda: (Archive.of(subtrees, starts), ids)))

    def parse(self, sentence: Sentence, options: Options = DEFAULTS) -> Result:
        if options.objective == "stochastic":
            return self._stochastic.parse(sentence, replace(options, objective="derivation"))
        engine, words = self.engine, sentence.words
        factors = engine.factors(words)
        for beams in attempts(engine, options.exact):
            # Over a pruned forest, consensus is a search of its own and needs no reordering.
            searching = options.objective == "consensus" and not beams.exact
            reorders = options.objective not in (None, "representation") and not searching
            wanted = None if reorders and beams.exact else options.n_best
            if wanted and (reorders or options.explain):
                wanted = max(wanted, REORDERED if reorders else 2)
            readings, total = self._search(words, factors, beams, wanted, searching, [])
            if readings:
                result = Result(sentence.id, words, exact=beams.exact)
                given = [Analysis(each.representation) for each in readings[:wanted]]
                return self._ordered(result, given, readings, total, options, reorders)
        reasons = self._why_not(words, factors, options.exact)
        return Result(sentence.id, words, exact=options.exact, explanation=reasons)

    def rank(self, result: Result, options: Options = DEFAULTS) -> Result:
        """Order a result's analyses by P(R), normalised over them. Identical ones are merged."""
        if options.objective == "stochastic":
            return self._stochastic.rank(result, replace(options, objective="derivation"))
        merged: dict[Hashable, Analysis] = {}
        for analysis in result.analyses:
            assert analysis.representation
            key = identity(analysis.representation)
            first = merged.get(key, analysis)
            merged[key] = replace(first, selected=first.selected or analysis.selected)
        given = list(merged.values())
        weighed = [self._ranker.weigh(each.representation) for each in given if each.representation]
        readings = [reading for reading, _ in weighed]
        if not all(each.trees for each in readings):
            back_off(readings, self.source.relations)
        total = float(np.logaddexp.reduce([each.log_weight for each in readings]))
        result = replace(result, exact=all(exact for _, exact in weighed))
        return self._ordered(result, given, readings, total, options, reorders=True)

    @cached_property
    def _ranker(self) -> Ranker:
        from lfgdop.dop.packed.ranking import Ranker

        return Ranker(self.engine)

    @cached_property
    def _stochastic(self) -> PackedModel:
        return PackedModel(self.source.stochastic())

    def _search(
        self,
        words: tuple[str, ...],
        factors: Factors,
        beams: Beams,
        wanted: int | None,
        consensus: bool,
        obstacles: list[Obstacle],
    ) -> tuple[list[Reading], float]:
        pruned = prune(self.engine, words, factors, beams)
        # The first few analyses are all chosen from the same candidates, so that they agree.
        trees = None if beams.exact else max(beams.candidates, 2 * (wanted or MOST_LISTED))
        found = pruned and find_candidates(self.engine, pruned, beams, trees, consensus)
        if not found:
            return [], 0.0
        return build_readings(self.engine, found, words, wanted, obstacles, not consensus)

    def _why_not(self, words: tuple[str, ...], factors: Factors, exact: bool) -> tuple[str, ...]:
        unknown = [w for at, w in enumerate(words) if not self.engine.lexicon.find(w, at == 0)]
        obstacles: list[Obstacle] = []
        self._search(words, factors, diagnosis(self.engine), 1, False, obstacles)
        return why_no_analysis(
            () if self.engine.lexicon.smoothed else unknown, obstacles, not exact
        )

    def _ordered(
        self,
        result: Result,
        given: Sequence[Analysis],
        readings: Sequence[Reading],
        log_total: float,
        options: Options,
        reorders: bool,
    ) -> Result:
        """The result with its analyses scored, in the objective's order, and explained if asked."""
        engine = self.engine
        deriver = Deriver(engine, bool(result.exact), options.objective == "shortest")

        def scored(analysis: Analysis, reading: Reading) -> Scored:
            probability = min(float(np.exp(reading.log_weight - log_total)), 1.0)
            analysis = replace(analysis, probability=probability)
            if options.objective in BY_DERIVATION and (
                best := derivations_of(deriver, reading, log_total)
            ):
                return Scored(analysis, best[0][0], length(engine, *best[0][1:]))
            return Scored(analysis, probability, _NO_LENGTH)

        def described(analysis: Analysis) -> Analysis:
            reading = reading_of[id(analysis.representation)]
            relaxed = reading.relaxed(engine) if reading.trees else ("no derivation",)
            if not options.explain:
                return replace(analysis, relaxed=relaxed)
            best = derivations_of(deriver, reading, log_total)
            derivations = explained(self.source, best, reading.representation.words)
            return replace(analysis, relaxed=relaxed, best_derivations=derivations)

        pairs = list(zip(given, readings, strict=False))
        reading_of = {id(analysis.representation): reading for analysis, reading in pairs}
        scores = [scored(*pair) for pair in pairs]
        if reorders:
            relations = self.source.relations if options.objective == "relations" else None
            ordered = order(scores, options.objective, relations)
        else:
            ordered = [each.analysis for each in scores]
        # An explanation compares the best two, even if only one is wanted.
        wanted = max(options.n_best, 2 * options.explain) if options.n_best else None
        analyses = [described(analysis) for analysis in ordered[:wanted]]
        explanation = what_decides(analyses) if options.explain else ()
        return replace(result, analyses=tuple(analyses[: options.n_best]), explanation=explanation)

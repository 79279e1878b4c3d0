"""Parsing one sentence, and ranking its candidates, with a chart."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

from lfgdop.analysis import Analysis, Options, Result, Sentence
from lfgdop.dop.explain import why_no_analysis
from lfgdop.dop.listed.chart import Chart, Sketch
from lfgdop.dop.listed.effort import NARROW, UNPRUNED, WIDER, Beam, Effort
from lfgdop.dop.listed.guide import Guide
from lfgdop.dop.listed.knowledge import Knowledge
from lfgdop.dop.listed.last_resort import valid_pieces
from lfgdop.dop.listed.logs import NEVER, log_sum
from lfgdop.dop.listed.presentation import Found, present
from lfgdop.dop.listed.readings import Readings
from lfgdop.dop.listed.trees import require_tree
from lfgdop.errors import LimitError
from lfgdop.lfg import Representation, identity
from lfgdop.limits import MAX_READINGS

SHORTLIST = 200
"""The likeliest readings of a pruned chart, among which the other objectives choose."""
UNDERIVED = 1e-3
"""What the candidates with no derivation share, as a part of the least likely one with any."""


def parse(known: Knowledge, sentence: Sentence, options: Options) -> Result:
    if not sentence.words:
        return Result(sentence.id, (), exact=True, explanation=why_no_analysis())
    beam = _beam(known, options)
    sketch = Sketch(known, sentence.words, Effort(beam))
    chart, readings = _fill(sketch, beam)
    if not readings.families and chart.effort.pruned:
        chart, readings = _fill(sketch, beam.widened(WIDER))
    if not readings.families:
        return _failure(chart, Result(sentence.id, sentence.words))
    ranked = readings.all(chart.effort)
    if options.n_best and options.objective in (None, "representation"):
        ranked = ranked[: max(2, options.n_best)]
    elif options.n_best and not options.exact:
        ranked = chart.effort.first(ranked, max(SHORTLIST, options.n_best))
    if len(ranked) > MAX_READINGS:
        raise LimitError(f"the sentence has over {MAX_READINGS:,} analyses; lower --n-best")
    found = [
        Found(
            Analysis(each.representation(sentence.id), math.exp(each.weight - readings.total)), each
        )
        for each in ranked
    ]
    result = Result(sentence.id, sentence.words, exact=not chart.effort.pruned)
    return present(known, result, found, readings.total, options)


def rank(known: Knowledge, result: Result, options: Options) -> Result:
    candidates = _merged(result.analyses)
    if not candidates:
        return result
    beam = _beam(known, options).widened(WIDER)
    found, exact = [], True
    for analysis, candidate in candidates:
        sketch = Sketch(known, candidate.words, Effort(beam), Guide(candidate, known.grammar))
        chart, readings = _fill(sketch, beam)
        reading = readings.of(candidate)
        exact &= reading is not None and not chart.effort.pruned
        unknown = [f"unknown word: {word}" for word in dict.fromkeys(sketch.unknown)]
        found.append(Found(replace(analysis, relaxed=(*unknown, "no derivation")), reading))
    weights = [reading.weight if reading else NEVER for _, reading in found]
    total = log_sum(weights)
    if underived := [place for place, weight in enumerate(weights) if weight == NEVER]:
        guesses = [_guess(known, candidates[place][1]) for place in underived]
        lightest = min((weight for weight in weights if weight > NEVER), default=0.0)
        scale = lightest + math.log(UNDERIVED) - log_sum(guesses)
        for place, guess in zip(underived, guesses, strict=True):
            weights[place] = guess + scale
    whole = log_sum(weights)
    found = [
        Found(replace(analysis, probability=math.exp(weight - whole)), reading)
        for (analysis, reading), weight in zip(found, weights, strict=True)
    ]
    return present(known, replace(result, exact=exact), found, total, options)


def _guess(known: Knowledge, candidate: Representation) -> float:
    """Resemblance sees the tree and its functions; relations see the rest of the f-structure."""
    return known.resemblance.log_weight(candidate) + known.relations.log_probability(candidate)


def _beam(known: Knowledge, options: Options) -> Beam:
    if options.exact:
        return UNPRUNED
    return NARROW if known.estimator.settings.backoff == "all" else Beam()


def _fill(sketch: Sketch, beam: Beam) -> tuple[Chart, Readings]:
    effort = Effort(beam)
    chart = Chart(sketch, sketch.recogniser.forest(effort), effort)
    return chart, Readings(chart.analyses(), sketch.known.estimator)


def _failure(chart: Chart, result: Result) -> Result:
    sketch, pruned = chart.sketch, chart.effort.pruned
    backoff = sketch.known.estimator.settings.backoff
    unknown = sketch.unknown if backoff == "none" else ()
    reasons = why_no_analysis(unknown, chart.deriver.obstacles(), pruned)
    result = replace(result, exact=not pruned, explanation=reasons)
    if backoff == "all" and all(sketch.tags):
        return replace(result, analyses=(valid_pieces(sketch, result.id),), exact=False)
    return result


def _merged(analyses: Sequence[Analysis]) -> list[tuple[Analysis, Representation]]:
    merged: dict[Hashable, tuple[Analysis, Representation]] = {}
    for analysis in analyses:
        candidate = require_tree(analysis.representation)
        key = identity(candidate)
        first, candidate = merged.get(key, (analysis, candidate))
        merged[key] = replace(first, selected=first.selected or analysis.selected), candidate
    return list(merged.values())

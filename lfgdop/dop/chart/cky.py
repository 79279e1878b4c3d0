"""The backbone chart: CKY over the cells of the dependency forest.

A cell holds the items with one span and one head word. Joining a sister to a head is an arc
between their head words, so only the joins of `arcs.py` are tried. An item's *merit* is its best
score with an estimate of what lies outside it, and a cell keeps those of most merit.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Kind
from lfgdop.dop.beams import Beam, Contest, begin, is_wanted, mixed, offer, settle
from lfgdop.dop.forest import EDGE, edges_of
from lfgdop.dop.kernel import Array, Record, inner, kernel

NODE, ANNOTATED, INTERMEDIATE, TOP = map(int, Kind)
PHRASES, UNLABELLED = 0.2, -1.0
"""In outside estimates: the weight of the scorer's pairs of mother and daughter, and the score of a
phrase that no such pair speaks for."""
PROPOSED, UNPROPOSED = 0.5, 0.25
"""How far a step's score moves up to its share of the votes, or else down by the share that they
leave. All the way, the steps of an example would cost nothing, in any number and order."""
SHRINKING, LEAST_MARGIN = 0.5, 0.4
"""A cell's margin falls by this share of its arcs' loss, down to this share of itself."""


class Guide(NamedTuple):
    """How merits are made, and what a cell keeps."""

    power: float
    """The weight of the grammar's scores."""
    phrases: float
    spines: float
    arcs: float
    beam: Beam
    height: int
    """The most unary steps."""


class Backbone(NamedTuple):
    """The grammar, and the scorer's column for each of its things."""

    symbols: Array
    rules: Array
    words: Array
    """[categories]: the rule that makes each of a word."""
    labels: Array
    """[symbols]: columns of `Evidence.annotations`."""
    pairs: Array
    """[categories, categories]: columns of `Evidence.phrases`, for a mother and a daughter."""
    paired: Array
    """[columns of `Evidence.phrases`, 2]: the mother and the daughter."""


class Evidence(NamedTuple):
    """What the lexicon and the scorer say of a sentence."""

    counts: Array
    """[words, categories]: the log probability of the word in each, or -inf to leave it out."""
    categories: Array
    """[words, categories]: the scorer's weighted log."""
    annotations: Array
    """[arcs, labels]: the same for the arc with each annotation."""
    phrases: Array
    """[arcs, labels]: the unweighted log of each pair of mother and daughter."""
    spines: Array
    """[words, symbols]: the share of the votes for a word's heading each."""
    unvoted: Array
    """[words]: the log share that the votes leave."""


class Outside(NamedTuple):
    """Estimates of what lies outside an item, beside the best of its cell."""

    annotations: Array
    """[cells, labels]: for a daughter with each annotation."""
    categories: Array
    """[cells, categories]: for a phrase of each category."""


def fill_chart(
    backbone: Backbone, joins: Array, evidence: Evidence, guide: Guide, room: int
) -> Array | None:
    """The chart's edges, if ``room`` is enough. ``joins`` is the dependency forest."""
    cells = joins["item"][-1] + 1
    outside = Outside(
        np.full((cells, evidence.annotations.shape[1]), -np.inf, np.float32),
        np.full((cells, len(backbone.pairs)), UNLABELLED, np.float32),
    )
    ends = np.full((len(evidence.phrases), 2, len(backbone.pairs)), -np.inf, np.float32)
    _estimate(joins, evidence, backbone.paired, guide, np.zeros(cells), ends, outside)
    chart = _Chart(np.empty(room, EDGE), np.zeros(1, np.int64), Contest.with_room(room))
    _fill(backbone, joins, evidence, outside, guide, np.empty((cells, 2), int), chart)
    return chart.edges[: chart.size[0]] if chart.size[0] < room - 1 else None


class _Chart(NamedTuple):
    edges: Array
    size: Array
    contest: Contest
    """An offer's key is its symbol."""


@kernel
def _estimate(
    joins: Array,
    evidence: Evidence,
    paired: Array,
    guide: Guide,
    losses: Array,
    ends: Array,
    outside: Outside,
) -> None:
    """``losses`` get each cell's, and ``ends[arc]`` the best for each mother and each daughter."""
    for arc in range(len(ends)):
        for label in range(len(paired)):
            score = PHRASES * evidence.phrases[arc, label]
            for end in range(2 if score > UNLABELLED else 0):
                ends[arc, end, paired[label, end]] = max(ends[arc, end, paired[label, end]], score)
    first = 0
    for cell in range(len(losses)):
        first, losses[cell] = edges_of(joins, first)
    for number in range(len(joins)):
        join = joins[number]
        if join.rule < 0 or join.loss == np.inf:
            continue
        dependent = join.sister if join.sister >= 0 else join.head
        for end, cell in ((0, join.head), (1, dependent)):
            doubt = guide.arcs * (join.loss - losses[cell])
            _raise_to(outside.categories[cell], ends[join.rule, end], np.float32(doubt))
        doubt = join.scorer + guide.arcs * (join.loss - losses[dependent])
        _raise_to(
            outside.annotations[dependent], evidence.annotations[join.rule], np.float32(doubt)
        )


@inner
def _raise_to(best: Array, scores: Array, doubt: np.float32) -> None:
    for n in range(np.uint64(len(best))):
        best[n] = best[n] if best[n] > scores[n] - doubt else scores[n] - doubt


@kernel
def _fill(
    backbone: Backbone,
    joins: Array,
    evidence: Evidence,
    outside: Outside,
    guide: Guide,
    runs: Array,
    chart: _Chart,
) -> None:
    """Each cell's items are a run of the winners. The last cell is the root's."""
    now, first, beam, height = chart.contest.round, 0, guide.beam, guide.height
    for cell in range(len(runs)):
        last, loss = edges_of(joins, first)
        begin(now, max(beam.margin - SHRINKING * loss, LEAST_MARGIN * beam.margin))
        for number in range(first, last):
            join = joins[number]
            if join.loss == np.inf:
                continue
            if join.head < 0:
                _offer_words(backbone, evidence, guide, join, chart)
            elif join.sister < 0:
                _offer_tops(backbone, evidence, guide, join, runs, chart)
            else:
                _offer_sisters(backbone, evidence, guide, join, runs, chart)
        runs[cell, 0] = now.winners
        for step in range(height):
            newest = now.winners
            settle(chart.contest, beam.size)
            if step < height - 1 and newest < now.winners:
                _offer_mothers(backbone, evidence, outside, guide, joins[first], newest, chart)
            if not now.keys:
                break
        runs[cell, 1], first = now.winners, last
        if chart.size[0] == len(chart.edges) - 1:
            return


@inner
def _add(chart: _Chart, join: Record, rule: Record, merit: float, score: float) -> int:
    """Offer an edge, and return its number for the caller to finish. A full chart has no more."""
    number = chart.size[0]
    if number < len(chart.edges) - 1:
        chart.size[0] += 1
        place = offer(chart.contest, rule.mother, merit, score)
        edge = chart.edges[number]
        edge.item, edge.head, edge.sister = chart.contest.offers[place].item, -1, -1
        edge.symbol, edge.start, edge.end, edge.word = rule.mother, join.start, join.end, join.word
        edge.rule, edge.entry, edge.structure = rule.reduced, -1, 0
        edge.step, edge.backoff, edge.scorer = rule.score, 0.0, 0.0
    return number


@inner
def _offer_words(
    backbone: Backbone, evidence: Evidence, guide: Guide, join: Record, chart: _Chart
) -> None:
    for category in range(len(backbone.words)):
        rule, step = backbone.words[category], evidence.counts[join.word, category]
        scorer = evidence.categories[join.word, category]
        score = guide.power * step + scorer
        merit = score + guide.power * backbone.symbols[rule.mother].prior
        if is_wanted(chart.contest.round, merit):
            edge = chart.edges[_add(chart, join, rule, merit, score)]
            edge.step, edge.scorer = step, scorer


@inner
def _offer_sisters(
    backbone: Backbone,
    evidence: Evidence,
    guide: Guide,
    join: Record,
    runs: Array,
    chart: _Chart,
) -> None:
    """Join each intermediate node of the head's cell with each daughter of the sister's."""
    symbols, rules, _, labels, pairs, _ = backbone
    _, items, _, now = chart.contest
    arc, side = join.rule, join.symbol
    for b in range(runs[join.sister, 0], runs[join.sister, 1]):
        daughter = items[b]
        if symbols[daughter.key].kind != ANNOTATED:
            continue
        category = symbols[daughter.key].category
        labelled = evidence.annotations[arc, labels[daughter.key]]
        for a in range(runs[join.head, 0], runs[join.head, 1]):
            symbol, escape = symbols[items[a].key], 0.0
            if symbol.kind != INTERMEDIATE:
                continue
            paired = evidence.phrases[arc, pairs[symbol.category, category]]
            below = items[a].score + daughter.score + guide.arcs * labelled
            below += guide.phrases * paired
            # No step is more common than its head.
            if not is_wanted(now, below + guide.power * symbol.prior):
                continue
            first, last = _rules_for(symbols, rules, symbol, daughter.key, side)
            if first == last and symbol.fallback >= 0:
                escape, symbol = symbol.escape, symbols[symbol.fallback]
                first, last = _rules_for(symbols, rules, symbol, daughter.key, side)
            for number in range(first, last):
                rule, mother = rules[number], symbols[rules[number].mother]
                step = rule.score + escape
                gain, prior = _proposed(evidence, join.word, rule, step, symbol, mother)
                score = below + guide.power * step + guide.spines * gain
                merit = score + guide.power * prior
                if mother.side == side and is_wanted(now, merit):
                    edge = chart.edges[_add(chart, join, rule, merit, score)]
                    edge.head, edge.sister, edge.step = items[a].item, daughter.item, step
                    edge.scorer = labelled + guide.phrases * paired + guide.spines * gain
                    edge.structure = mixed(arc, symbols[daughter.key].annotation)


@inner
def _proposed(
    evidence: Evidence, word: int, rule: Record, step: float, head: Record, mother: Record
) -> tuple[float, float]:
    """What a step gains or loses by the votes, and the log count of its mother with them."""
    share = evidence.spines[word, rule.mother]
    voted = np.log(share) if share else -np.inf
    gain = max(PROPOSED * (voted - step), UNPROPOSED * evidence.unvoted[word])
    return gain, max(head.prior + voted, mother.prior)


@inner
def _rules_for(
    symbols: Array, rules: Array, head: Record, sister: int, side: int
) -> tuple[int, int]:
    """The run of rules with this head and sister, if any of them has the sister on this side."""
    first, top = head.binary + 0, head.end + 0
    while first < top:
        middle = (first + top) >> 1
        first, top = (middle + 1, top) if rules[middle].sister < sister else (first, middle)
    last, found = first, False
    while last < head.end and rules[last].sister == sister:
        found |= symbols[rules[last].mother].side == side
        last += 1
    return first, last if found else first


@inner
def _offer_mothers(
    backbone: Backbone,
    evidence: Evidence,
    outside: Outside,
    guide: Guide,
    join: Record,
    first: int,
    chart: _Chart,
) -> None:
    """Take each unary step from the winners from ``first`` on."""
    symbols, rules, _, labels, _, _ = backbone
    _, items, _, now = chart.contest
    annotations, categories = outside.annotations[join.item], outside.categories[join.item]
    for head in range(first, now.winners):
        symbol = symbols[items[head].key]
        for number in range(symbol.unary, symbol.binary):
            rule, mother = rules[number], symbols[rules[number].mother]
            gain, prior = _proposed(evidence, join.word, rule, rule.score, symbol, mother)
            score = items[head].score + guide.power * rule.score + guide.spines * gain
            merit = score + guide.power * prior
            if mother.kind == INTERMEDIATE:
                merit += categories[mother.category]
            elif mother.kind == ANNOTATED and mother.unary == mother.binary:
                # The votes know better than the corpus's counts how likely this function is.
                merit = score + guide.power * symbol.prior + annotations[labels[rule.mother]]
            if mother.kind != TOP and is_wanted(now, merit):
                edge = chart.edges[_add(chart, join, rule, merit, score)]
                edge.head, edge.scorer = items[head].item, guide.spines * gain


@inner
def _offer_tops(
    backbone: Backbone,
    evidence: Evidence,
    guide: Guide,
    join: Record,
    runs: Array,
    chart: _Chart,
) -> None:
    """Make a root of each node of a cell over the whole sentence."""
    symbols, rules, _, labels, pairs, _ = backbone
    for head in range(runs[join.head, 0], runs[join.head, 1]):
        item = chart.contest.winners[head]
        for number in range(symbols[item.key].unary, symbols[item.key].binary):
            rule, top = rules[number], symbols[rules[number].mother]
            if top.kind == TOP:
                pair = pairs[top.category, symbols[item.key].category]
                edge = chart.edges[_add(chart, join, rule, 0.0, 0.0)]
                edge.head, edge.structure = item.item, mixed(join.rule, -1)
                edge.scorer = evidence.annotations[join.rule, labels[rule.mother]]
                edge.scorer += guide.phrases * evidence.phrases[join.rule, pair]

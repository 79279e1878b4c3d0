"""The backbone chart: CKY over items that know their head word.

A cell holds the items with one span and one head word. Joining a sister to a head is an arc
between their head words, so only the arcs that survived `arcs.py` are tried.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lfgdop.dop.chart.forest import EDGE, Beam, pack
from lfgdop.dop.chart.subtrees import LEFT, RIGHT, Kind
from lfgdop.dop.kernel import Array, kernel

ITEM = np.dtype([*((name, np.int32) for name in ("symbol", "kind", "word")), ("best", np.float64)])
NODE, ANNOTATED, INTERMEDIATE, TOP = map(int, Kind)


class Evidence(NamedTuple):
    """What the lexicon and the scorer say of a sentence of n words."""

    words: Array
    """The edges that build preterminals, in order of word."""
    arcs: Array
    """[n, n]: the number of the arc to a dependent from a head, or -1."""
    reach: Array
    """[n, n]: whether a phrase with the first word as its head may end at the second."""
    spans: Array
    """[n + 1, n + 1]: whether an item may have this start and end."""
    annotations: Array
    """[arcs, labels]: the score of the arc with each annotation."""
    phrases: Array
    """[arcs, labels]: the score of each pair of mother and daughter."""
    outlook: Array
    """[n, labels]: the best score of each annotation, given any of the word's arcs."""
    annotation_labels: Array
    """[symbols]: columns of ``annotations``."""
    phrase_labels: Array
    """[categories, categories]: columns of ``phrases``, for a mother and a daughter."""
    power: float
    """The weight of the grammar's scores beside the scorer's."""


class Chart(NamedTuple):
    edges: Array
    items: Array
    offers: Array
    """The edges that are proposed for the cell at hand."""
    spans: Array
    """[n + 1, n + 1, 2]: the run of items with each start and end, in order of head word."""
    sizes: Array
    """The numbers of edges, items and offers so far."""

    @classmethod
    def blank(cls, words: int, room: int) -> Chart:
        spans = np.zeros((words + 1, words + 1, 2), np.int64)
        items = np.empty(room + 1, ITEM)
        # The last item stands for a missing part.
        items["best"][-1] = 0.0
        return cls(np.empty(room, EDGE), items, np.empty(room, EDGE), spans, np.zeros(3, np.int64))


EDGES, ITEMS, OFFERS = range(3)


@kernel
def fill_chart(
    symbols: Array, rules: Array, evidence: Evidence, beam: Beam, height: int, chart: Chart
) -> bool:
    """False if the chart has too little room. ``height`` bounds the unary steps in a cell."""
    n, sizes, word_edge = len(evidence.arcs), chart.sizes, 0
    for width in range(1, n + 1):
        for start in range(n - width + 1):
            end = start + width
            chart.spans[start, end] = sizes[ITEMS]
            for word in range(start, end if evidence.spans[start, end] else start):
                if not (evidence.reach[word, start] and evidence.reach[word, end - 1]):
                    continue
                while word_edge < len(evidence.words) and evidence.words[word_edge].word == word:
                    chart.offers[sizes[OFFERS]] = evidence.words[word_edge]
                    sizes[OFFERS], word_edge = sizes[OFFERS] + 1, word_edge + 1
                _offer_sisters(symbols, rules, evidence, chart, start, end, word, beam.margin)
                top = -np.inf
                for _ in range(height):
                    if not sizes[OFFERS]:
                        break
                    if sizes[EDGES] + sizes[OFFERS] >= len(chart.edges):
                        return False
                    first = sizes[ITEMS]
                    top = _admit(symbols, evidence, chart, (start, end, word), beam, top)
                    _offer_mothers(symbols, rules, evidence, chart, first, False)
                sizes[OFFERS] = 0
            chart.spans[start, end, 1] = sizes[ITEMS]
    _offer_mothers(symbols, rules, evidence, chart, chart.spans[0, n, 0], True)
    if sizes[EDGES] + sizes[OFFERS] >= len(chart.edges):
        return False
    _admit(symbols, evidence, chart, (0, n, -1), beam, -np.inf)
    return True


@kernel
def _offer(
    offers: Array, count: int, rule: np.record, head: int, sister: int, scorer: float
) -> np.record:
    edge = offers[min(count, len(offers) - 1)]
    edge.symbol, edge.head, edge.sister, edge.rule = rule.mother, head, sister, rule.reduced
    edge.step, edge.backoff, edge.scorer, edge.entry = rule.score, 0.0, scorer, -1
    return edge


@kernel
def _offer_sisters(
    symbols: Array,
    rules: Array,
    evidence: Evidence,
    chart: Chart,
    start: int,
    end: int,
    word: int,
    margin: float,
) -> None:
    """Join each intermediate node of this head word with each daughter next to it."""
    items, spans, offers, count = chart.items, chart.spans, chart.offers, chart.sizes[OFFERS]
    top = -np.inf
    for split in range(start + 1, end):
        side = RIGHT if word < split else LEFT
        own, other = (
            ((start, split), (split, end)) if side == RIGHT else ((split, end), (start, split))
        )
        low, high = spans[own[0], own[1], 0], spans[own[0], own[1], 1]
        while low < high and items[low].word != word:
            low += 1
        for sister in range(
            spans[other[0], other[1], 0], spans[other[0], other[1], 1] * (low < high)
        ):
            daughter = items[sister]
            arc = evidence.arcs[daughter.word, word]
            if arc < 0 or daughter.kind != ANNOTATED:
                continue
            labelled = evidence.annotations[arc, evidence.annotation_labels[daughter.symbol]]
            for head in range(low, high):
                if items[head].word != word:
                    break
                if items[head].kind != INTERMEDIATE:
                    continue
                symbol = symbols[items[head].symbol]
                pair = evidence.phrase_labels[symbol.category, symbols[daughter.symbol].category]
                scorer, escape = labelled + evidence.phrases[arc, pair], 0.0
                merit = items[head].best + daughter.best + scorer + evidence.power * symbol.prior
                if merit < top - 2 * margin:
                    continue
                first, last = _rules_for(symbols, rules, symbol, daughter.symbol, side)
                if first == last and symbol.fallback >= 0:
                    escape, symbol = symbol.escape, symbols[symbol.fallback]
                    first, last = _rules_for(symbols, rules, symbol, daughter.symbol, side)
                elif first < last:
                    top = max(top, merit)
                for rule in range(first, last):
                    if symbols[rules[rule].mother].side == side:
                        _offer(offers, count, rules[rule], head, sister, scorer).step += escape
                        count += 1
    chart.sizes[OFFERS] = count


@kernel
def _rules_for(
    symbols: Array, rules: Array, head: np.record, sister: int, side: int
) -> tuple[int, int]:
    """The run of rules with this head and sister, if any of them has the sister on this side."""
    first, top = int(head.binary), int(head.end)
    while first < top:
        middle = (first + top) >> 1
        first, top = (middle + 1, top) if rules[middle].sister < sister else (first, middle)
    last, found = first, False
    while last < head.end and rules[last].sister == sister:
        found |= symbols[rules[last].mother].side == side
        last += 1
    return first, last if found else first


@kernel
def _offer_mothers(
    symbols: Array, rules: Array, evidence: Evidence, chart: Chart, first: int, at_top: bool
) -> None:
    """Take each unary step from the items from ``first`` on."""
    items, offers, count = chart.items, chart.offers, 0
    for head in range(first, chart.sizes[ITEMS]):
        symbol, word = symbols[items[head].symbol], items[head].word
        arc, scorer = evidence.arcs[word, word], 0.0
        for number in range(symbol.unary, symbol.binary):
            rule = rules[number]
            if (symbols[rule.mother].kind == TOP) != at_top or (at_top and arc < 0):
                continue
            if at_top:
                pair = evidence.phrase_labels[symbols[rule.mother].category, symbol.category]
                scorer = evidence.annotations[arc, evidence.annotation_labels[rule.mother]]
                scorer += evidence.phrases[arc, pair]
            _offer(offers, count, rule, head, -1, scorer)
            count += 1
    chart.sizes[OFFERS] = count


@kernel
def _admit(
    symbols: Array,
    evidence: Evidence,
    chart: Chart,
    cell: tuple[int, int, int],
    beam: Beam,
    top: float,
) -> float:
    """Make items of the best offers. ``top`` is the cell's best merit, before and after."""
    items, sizes = chart.items, chart.sizes
    offers = chart.offers[: sizes[OFFERS]]
    keys, (best, merits) = np.empty(len(offers), np.int64), np.empty((2, len(offers)))
    for number, edge in enumerate(offers):
        edge.start, edge.end, edge.word = cell
        symbol, keys[number] = symbols[edge.symbol], edge.symbol
        best[number] = items[edge.head].best + items[edge.sister].best
        best[number] += evidence.power * edge.step + edge.scorer
        merits[number] = best[number] + evidence.power * symbol.prior
        if symbol.kind == ANNOTATED and symbol.unary == symbol.binary:
            merits[number] += evidence.outlook[edge.word, evidence.annotation_labels[edge.symbol]]
        top = max(top, merits[number])
    out = chart.edges[sizes[EDGES] :]
    leaders, edges = pack(offers, keys, merits, top - beam.margin, beam.size, out, sizes[ITEMS])
    for number in leaders:
        item, symbol = items[sizes[ITEMS]], offers[number].symbol
        item.symbol, item.kind, item.word = symbol, symbols[symbol].kind, cell[2]
        item.best = best[number]
        sizes[ITEMS] += 1
    sizes[EDGES] += edges
    return top

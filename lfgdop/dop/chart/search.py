"""One sentence's search: from the scorer's arcs to a pruned forest of valid annotated trees."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lfgdop.dop.chart.arcs import likely_arcs
from lfgdop.dop.chart.cky import Evidence, fill_chart, outlook_of
from lfgdop.dop.chart.forest import EDGE, EVERYTHING, Beam, pruned
from lfgdop.dop.chart.given import given_lemmas
from lfgdop.dop.chart.grammar import PIECE, PIECED, PIECED_TOP, PIECES
from lfgdop.dop.chart.lexicon import ENTRY
from lfgdop.dop.chart.model import Model
from lfgdop.dop.chart.steering import Steering
from lfgdop.dop.chart.subtrees import BARE_NUMBER, NONE, UNATTACHED_NUMBER, Array, Kind
from lfgdop.dop.chart.unify import Costs, unified
from lfgdop.dop.scorers import Scores
from lfgdop.errors import LimitError
from lfgdop.limits import MAX_CHART_EDGES

PIECE_COST = -25.0
"""The log factor for each piece under FRAGMENTS, and twice for a word that is left bare."""
DOUBT = -7.0
"""The weighted one for a step that the signatures take for invalid, and leave to the unifier."""
UNLABELLED = -1.0
"""The outlook of a phrase that no arc's label speaks for."""
NARROW, WIDE, _ = WIDTHS = 1, 4, 12
HEIGHT = 11
"""The most unary steps in a cell of a pruned chart: enough for three phrases over one another."""


class Beams(NamedTuple):
    """What each stage keeps. Margins are in the weighted logs that rank analyses."""

    arcs: Beam = EVERYTHING
    cell: Beam = EVERYTHING
    backbone: Beam = EVERYTHING
    entries: Beam = EVERYTHING
    signatures: Beam = EVERYTHING
    forest: Beam = EVERYTHING
    slack: float = np.inf
    """The backbone and the forest count labelled arcs, and keep variants that lose this much."""
    structures: Beam = EVERYTHING
    representations: Beam = EVERYTHING
    """Those of each that are weighed by all their derivations."""

    @property
    def prune(self) -> bool:
        return self != Beams()

    @classmethod
    def of(cls, words: int, width: int, is_small: bool = False) -> Beams:
        """Those for a sentence of some length. ``width`` is 1 at the narrowest.

        The sums of a corpus that ``is_small`` are cheap, so it weighs more candidates.
        """
        more, root = np.log2(width), np.sqrt(width)
        # Splitting a long sentence's forest widely takes much memory, and seldom finds more.
        split = width if words <= 40 else min(width, max(2, 240 // words))
        return cls(
            arcs=Beam(6.0 + (2 + 20 / words) * more, int((10 + 1.25 * words) * root)),
            cell=Beam(3.8 + 6 / words * more + max(more - 2, 0), int(9 + 20 / words * more)),
            backbone=Beam(9.0 + 5 * more, (8 + 3 * words // 2) * width),
            entries=Beam(5.0 + np.log2(split), 14 * split),
            signatures=Beam(6.5 + np.log2(split), 14 * split),
            forest=Beam(5.0 + 7 * more, (10 + 3 * words) * width),
            slack=1.8 + 4 / words * more,
            structures=Beam(12.0, 50) if is_small else Beam(2.0 + more, 2 + 2 * width),
            representations=Beam(10.0, 80) if is_small else Beam(0.5 + more / 2, 1 + width),
        )


class Found(NamedTuple):
    """A forest whose words' edges each name one of ``entries``."""

    forest: Array
    entries: Array
    beams: Beams


@dataclass
class Search:
    model: Model
    words: tuple[str, ...]
    scores: Scores
    steering: Steering = field(default_factory=Steering)

    def attempts(self, least: int) -> Iterator[Found]:
        """Ever wider searches from some width on. Each is tried only if it is asked for."""
        model, n = self.model, len(self.words)
        # Where restrictions hold, few of the trees that the scorer likes can be derived.
        widths = [*WIDTHS, *[4 * WIDTHS[-1]] * (model.settings.backoff != "all")]
        with suppress(LimitError):
            for width in [each for each in widths if each >= least]:
                # A large corpus shows the signatures nearly all that they need to know.
                doubt = DOUBT if model.is_small or width > WIDE else -np.inf
                if found := self.run(Beams.of(n, width, model.is_small), doubt):
                    yield found

    def last_resort(self) -> Iterator[Found]:
        """Valid pieces under FRAGMENTS, and if the unifier will have none of those, bare words."""
        beams = Beams.of(len(self.words), 2)
        chart = self._chart(beams)
        beams = beams._replace(backbone=Beam(np.inf, 2000), slack=4.0, signatures=Beam(np.inf, 100))
        for edges in (chart, chart[chart["head"] == NONE]) if len(chart) else ():
            with suppress(LimitError):
                if found := self._unified(
                    self._in_pieces(chart, edges), beams, -np.inf, -np.inf, True
                ):
                    yield found

    def run(self, beams: Beams, doubt: float, failure: float = -np.inf) -> Found | None:
        """``doubt`` and ``failure`` are the log factors for the steps that look invalid."""
        chart = self._chart(beams)
        has_root = len(chart) and chart["word"][-1] == NONE
        return self._unified(chart, beams, doubt, failure, False) if has_root else None

    def _chart(self, beams: Beams) -> Array:
        model, n = self.model, len(self.words)
        weights, steering = model.weights, self.steering
        heads = steering.heads(self.scores.heads * np.float64(weights.heads))
        dependents, governors, margins, reach = likely_arcs(heads, steering.reach(n), beams.arcs)
        if not len(dependents):
            return np.zeros(0, EDGE)
        arcs = np.full((n, n), NONE)
        arcs[dependents, governors] = np.arange(len(dependents))
        labels = self.scores.arcs(dependents, governors)
        annotations = labels["annotation"] * np.float64(weights.annotation)
        annotations = steering.annotations(model, arcs, annotations)
        phrases = labels["phrases"] * np.float64(weights.phrases)
        evidence = Evidence(
            self._word_edges(beams.cell.margin),
            arcs,
            reach,
            steering.spans(n),
            annotations + heads[dependents, governors, None],
            phrases,
            model.annotation_labels,
            model.phrase_labels,
        )
        size, (symbols, rules, _) = (n, len(model.phrase_labels)), model.grammar
        outlook = outlook_of(
            dependents,
            governors,
            margins,
            annotations,
            phrases,
            model.phrase_categories,
            size,
            UNLABELLED,
        )
        height = HEIGHT if beams.prune else 3 * model.unary_categories + 5
        for room in _rooms(n):
            chart = fill_chart(
                symbols, rules, evidence, outlook, weights.fragments, beams.cell, height, room
            )
            if chart is not None:
                return chart
        raise self._too_large(beams)

    def _word_edges(self, margin: float) -> Array:
        model, vocabulary = self.model, self.model.compiled.vocabulary
        counts = np.array(
            [model.lexicon.counts(word, not at) for at, word in enumerate(self.words)]
        )
        allowed = self.steering.categories(model, counts)
        scores = model.weights.category * self.scores.words["category"][:, model.category_labels]
        best = np.where(allowed, scores, -np.inf).max(axis=1, keepdims=True)
        # A category that the word does not have in the corpus must be likelier.
        word, category = np.nonzero(allowed & (scores >= best - margin * (0.5 + (counts >= 1))))
        edges = np.zeros(len(word), EDGE)
        edges["head"] = edges["sister"] = NONE
        edges["word"], edges["symbol"] = word, vocabulary.symbols[category]
        edges["rule"] = model.word_rules[category]
        edges["step"] = np.log(counts[word, category] / vocabulary.nodes[category])
        edges["scorer"] = scores[word, category]
        return edges

    def _unified(
        self, chart: Array, beams: Beams, doubt: float, failure: float, bare: bool
    ) -> Found | None:
        model, power = self.model, self.model.weights.fragments
        scores = self.steering.edges(model, chart, power * chart["step"] + chart["scorer"])
        if not len(
            forest := pruned(chart, scores, self._arcs_of(chart), beams.backbone, beams.slack)
        ):
            return None
        edges = np.flatnonzero(forest["head"] == NONE)
        categories = model.preterminals[forest["symbol"][edges]]
        sites = list(
            zip(edges.tolist(), forest["word"][edges].tolist(), categories.tolist(), strict=True)
        )
        part_scores = self.steering.parts(model, model.part_scores(self.scores))
        if doubt == -np.inf and not bare:
            part_scores[:, 0][self._hopeless(forest)] = -np.inf
        entries = model.lexicon.entries(
            self.words, sites, part_scores, power, beams.entries, given_lemmas(self.scores)
        )
        if bare:
            entries = self._with_bare_entries(entries, edges)
        costs = Costs(
            np.array([0.0, doubt, failure]) / power, max(model.clash_cost, failure), power
        )
        lines, signatures = model.lines[forest["symbol"]], model.compiled.signatures
        for room in _rooms(len(self.words)):
            split = unified(forest, entries, lines, signatures, costs, beams.signatures, room)
            if split is not None:
                if not len(split):
                    return None
                scores = power * (split["step"] + split["backoff"]) + split["scorer"]
                return Found(
                    pruned(split, scores, split["structure"], beams.forest, beams.slack),
                    entries,
                    beams,
                )
        raise self._too_large(beams)

    def _hopeless(self, forest: Array) -> Array:
        """[words, parts]: the frames with an argument that nothing in the forest could supply."""
        signatures, n = self.model.compiled.signatures, len(self.words)
        lines, table = self.model.lines[forest["symbol"]], signatures.annotations
        daughters = np.flatnonzero(lines >= 0)
        supplies = np.zeros(forest["item"][-1] + 2, np.int64)
        supplies[forest["item"][daughters]] = table["above"]["present"][lines[daughters]]
        offered = np.zeros(n, np.int64)
        np.bitwise_or.at(offered, forest["word"], supplies[forest["sister"]])
        # A conjunct may share the arguments of another. Any word may lack a subject, or have a gap.
        conjuncts = forest["word"][daughters[table["is_conjunct"][lines[daughters]] > 0]]
        offered[conjuncts] = np.bitwise_or.reduce(offered[conjuncts])
        fillers = (table["above"]["filler"] | table["below"]["filler"])[lines[daughters]]
        offered |= np.bitwise_or.reduce(fillers, initial=signatures.masks.subject)
        frames = signatures.parts["signature"]
        return frames["needed"] & ~frames["present"] & ~offered[:, None] != 0

    def _arcs_of(self, chart: Array) -> Array:
        """[edges]: a number for each pair of words with each annotation, and 0 for a unary edge."""
        n, built = len(self.words), np.zeros(chart["item"][-1] + 2, np.int64)
        built[chart["item"]] = (self.model.lines[chart["symbol"]] + 1) * n + chart["word"]
        return (built[chart["sister"]] * n + chart["word"]) * (chart["sister"] != NONE)

    def _in_pieces(self, chart: Array, edges: Array) -> Array:
        """The chart, with any row of the nodes that ``edges`` build under a FRAGMENTS root."""
        symbols = self.model.grammar.symbols
        nodes = edges[symbols["kind"][edges["symbol"]] == Kind.NODE]
        nodes = nodes[np.unique(nodes["item"], return_index=True)[1]]
        nodes = nodes[np.argsort(nodes["end"], kind="stable")]
        pieces, n = nodes.copy(), len(self.words)
        pieces["item"], pieces["head"] = (
            chart["item"][-1] + 1 + np.arange(len(nodes)),
            nodes["item"],
        )
        pieces["sister"], pieces["symbol"] = NONE, len(symbols) + PIECE
        # A piece may be of any category, so it pays that category's share of the corpus.
        pieces["step"] = PIECE_COST + symbols["prior"][nodes["symbol"]] - symbols["prior"].max()
        # The row of pieces up to each word is an item.
        rows, before = pieces.copy(), pieces["item"][-1]
        is_first = pieces["start"] == 0
        rows["item"], rows["symbol"], rows["step"] = (
            before + pieces["end"],
            len(symbols) + PIECES,
            0,
        )
        rows["head"] = np.where(is_first, pieces["item"], before + pieces["start"])
        rows["sister"], rows["start"], rows["word"] = np.where(is_first, NONE, pieces["item"]), 0, 0
        tops = rows[[-1, -1]]
        tops["item"], tops["head"], tops["sister"] = (
            before + n + np.arange(1, 3),
            before + n + np.arange(2),
            NONE,
        )
        tops["symbol"] = len(symbols) + PIECED, len(symbols) + PIECED_TOP
        added = np.concatenate([pieces, rows, tops])
        added["rule"], added["entry"], added["scorer"] = NONE, NONE, 0.0
        return np.concatenate([chart, added])

    def _with_bare_entries(self, entries: Array, edges: Array) -> Array:
        """Let each word stand for itself, with a form that governs nothing."""
        bare, places = np.zeros(len(edges), ENTRY), self.model.compiled.signatures.places
        bare["edge"], bare["lexeme"], bare["score"] = edges, NONE, PIECE_COST
        bare["parts"] = places[[BARE_NUMBER, UNATTACHED_NUMBER, UNATTACHED_NUMBER], 1]
        entries = np.concatenate([entries, bare])
        return entries[np.argsort(entries["edge"], kind="stable")]

    def _too_large(self, beams: Beams) -> LimitError:
        if beams.prune:
            return LimitError(f"the chart has over {MAX_CHART_EDGES:,} edges; split the sentence")
        return too_many_for_exact(self.model)


def too_many_for_exact(model: Model) -> LimitError:
    advice = ", or build the bag with --backoff none: back-off lets any word take any entry"
    return LimitError(f"too many analyses to list; drop --exact{advice * model.lexicon.smoothed}")


def _rooms(words: int) -> Iterator[int]:
    room = 8000 + 500 * words
    while room < MAX_CHART_EDGES:
        yield room
        room *= 6
    yield MAX_CHART_EDGES

"""One sentence's search: from the scorer's arcs to a pruned forest of valid annotated trees."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import BARE_NUMBER, NONE, UNATTACHED_NUMBER, Array, Kind
from lfgdop.dop.beams import EVERYTHING, NOTHING, Beam
from lfgdop.dop.chart.arcs import dependency_forest, likely_arcs
from lfgdop.dop.chart.cky import Evidence, Guide, fill_chart
from lfgdop.dop.chart.grammar import PIECE, PIECED, PIECED_TOP, PIECES
from lfgdop.dop.chart.lexicon import ENTRY
from lfgdop.dop.chart.model import Model
from lfgdop.dop.chart.splitting import Costs, Variants, split
from lfgdop.dop.chart.steering import Steering
from lfgdop.dop.forest import EDGE, pruned
from lfgdop.dop.scorers.votes import Unvoted, VotedScores
from lfgdop.errors import LimitError
from lfgdop.limits import MAX_CHART_EDGES

PIECE_COST = -25.0
"""The log factor for each piece under FRAGMENTS, and twice for a word that is left bare."""
LONGEST_PIECES = 24, 10, 4, 1
DOUBT = -7.0
"""The weighted one for a step that the signatures take for invalid, and leave to the unifier."""
FIRST_WIDTHS: tuple[float, ...] = 1, 0.4, 0.1
LATER_WIDTHS: tuple[float, ...] = 3, 7, 16
MOST_WIDTH_WORDS = 260
"""A search whose width times the sentence's length is more than this could pass the limit."""
LATER_ROOM = 4
"""A later search is given up if its chart is this many times as large as a first one may be."""

# The first search's beams. Margins are in the weighted logs that rank analyses.
ARCS, BACKBONE, FOREST = Beam(3.0, 4), Beam(5.0, 5), Beam(7.0, 10)
"""Over a whole sentence. Their sizes are for each word."""
SHORT_ALLOWANCE = 8
"""Words that are added in that count, since a short sentence is cheap."""
SIGNATURES, STRUCTURES = Beam(3.5, 96), Beam(7.0, 16)
"""For the variants of an item, and for the candidates that are weighed by all the factors."""
LAST_STRUCTURES = Beam(np.inf, 400)
"""The candidates that the widest forest gives, if still more readings are wanted."""
EARLY_RIVALS, RIVALS, RIVAL_STRUCTURES = 2, 24, Beam(7.0, 3)
"""How many searches give one word another category, before the wider searches and in all, and the
candidates of each. As many again do so for two neighbours."""
PAIR_TRUST = 0.25
"""The scorer's arcs suit its own categories, so with two others the fragments guide the search."""
CELL, ENTRIES, SLACK = Beam(2.0, 24), Beam(2.8, 11), 1.0
"""For rivals that seldom mean anything else: in a cell, for a word, and around a kept tree."""
CATEGORIES, NEW_CATEGORY = 12.0, 1 / 3
"""The margin of a word's categories in unweighted logs, and its share for one that is new to it."""
ARC_MERIT = 0.6
"""The weight of arcs in a cell's merits. It is under 1, since rival arcs are real ambiguities."""
HEIGHT = 11
"""The most unary steps in a cell of a pruned chart: enough for three phrases over one another."""


class Beams(NamedTuple):
    """What each stage keeps."""

    categories: float = np.inf
    arcs: Beam = EVERYTHING
    arc_merit: float = 1.0
    cell: Beam = EVERYTHING
    backbone: Beam = EVERYTHING
    entries: Beam = EVERYTHING
    signatures: Beam = EVERYTHING
    forest: Beam = EVERYTHING
    slack: float = np.inf
    """The backbone and the forest count labelled arcs, and keep variants that lose this much."""
    structures: Beam = EVERYTHING
    edges: int = MAX_CHART_EDGES

    @property
    def prune(self) -> bool:
        return self != Beams()

    @classmethod
    def of(cls, words: int, width: float) -> Beams:
        """Those for a sentence of some length, in a search ``width`` times as wide as the first."""
        length, root = words + SHORT_ALLOWANCE, width**0.5
        return cls(
            categories=CATEGORIES * root,
            arcs=ARCS.wider(width, length),
            arc_merit=ARC_MERIT / max(root, 1),
            cell=CELL.wider(root),
            backbone=BACKBONE.wider(width, length * root),
            entries=ENTRIES.wider(root),
            signatures=SIGNATURES.wider(width, 1 / max(root, 1)),
            forest=FOREST.wider(width, length * root),
            slack=SLACK * max(width / 2.3, 1),
            structures=STRUCTURES.wider(width),
        )


class Found(NamedTuple):
    """A forest whose words' edges each name one of ``entries``."""

    forest: Array
    entries: Array
    beams: Beams

    def giving(self, structures: Beam) -> Found:
        return self._replace(beams=self.beams._replace(structures=structures))


@dataclass
class Search:
    model: Model
    words: tuple[str, ...]
    scores: VotedScores | Unvoted
    steering: Steering = field(default_factory=Steering)
    trust: float = 1.0
    """The share of their weight that arcs' scores have in guiding it. Ranking is not affected."""
    takes_proposals: bool = True
    allowance: Iterator[bool] = field(default_factory=lambda: repeat(True))
    """Each run takes one. Several searches may share it."""

    def attempts(self) -> Iterator[Found]:
        """Ever wider searches. Each is tried only if it is asked for.

        Where the scorer is unsure of much, the first narrows until its chart is small.
        """
        n, widths = len(self.words), FIRST_WIDTHS
        if not self.model.allows_for_misses:
            widths = (*LATER_WIDTHS[::-1], *widths)
        elif self.steering.constraints:
            # The scorer knows nothing of the constraints, so it is a worse guide.
            widths = (LATER_WIDTHS[0], *widths)
        found = None
        for first in widths:
            room = MAX_CHART_EDGES if first == widths[-1] else _usual_room(n)
            with suppress(LimitError):
                if found := self.run(Beams.of(n, first)._replace(edges=room), DOUBT):
                    yield found
                break
        # An example's own phrases would keep its rivals out of the later searches too.
        later = replace(self, takes_proposals=False)
        rivals = later._with_other_categories()
        yield from islice(rivals, EARLY_RIVALS if found else 0)
        with suppress(LimitError):
            for width in sorted({min(each, MOST_WIDTH_WORDS / n) for each in LATER_WIDTHS}):
                beams = Beams.of(n, width)._replace(edges=LATER_ROOM * _usual_room(n))
                if width > first and (wider := later.run(beams, DOUBT)):
                    yield (found := wider)
        if found:
            # Where the widest search is out of reach, a narrower forest has more to give.
            yield found.giving(STRUCTURES.wider(max(LATER_WIDTHS, default=1)))
            yield from rivals
            yield found.giving(LAST_STRUCTURES)

    def _with_other_categories(self) -> Iterator[Found]:
        """A search for each of the likeliest rivals of a word's best category: *duck* as a verb.

        Then come those of two neighbours: *flies* as a noun, with *like* as a verb. Wide beams fill
        with variants of what is likely, and seldom reach such readings.
        """
        model = self.model
        counts, scores = self._categories(np.inf)
        merits = model.guide.fragments * (counts + model.category_priors) + scores
        losses = merits.max(axis=1, keepdims=True).clip(NOTHING) - merits
        losses[losses <= 0] = np.inf
        with suppress(LimitError):
            for word, category in _least(losses):
                yield from self._given({word: category}, LATER_WIDTHS[0])
            wary = replace(self, trust=PAIR_TRUST)
            for word, category, following in _least(losses[:-1, :, None] + losses[1:, None, :]):
                yield from wary._given({word: category, word + 1: following}, 1)

    def _given(self, categories: dict[int, int], width: float) -> Iterator[Found]:
        """The search in which some words have these categories, if it finds anything."""
        n, steering = len(self.words), replace(self.steering, word_categories=categories)
        beams = Beams.of(n, width)._replace(structures=RIVAL_STRUCTURES, edges=_usual_room(n))
        if found := replace(self, steering=steering).run(beams, DOUBT):
            yield found

    def in_pieces(self) -> Iterator[Found]:
        """Valid pieces under FRAGMENTS. They get shorter each time, down to bare words."""
        beams = Beams.of(len(self.words), 1)
        chart = self._chart(beams)
        beams = beams._replace(backbone=Beam(np.inf, 2000), slack=4.0, signatures=Beam(np.inf, 100))
        beams = beams._replace(forest=beams.forest._replace(margin=np.inf))
        n, lengths = len(self.words), chart["end"] - chart["start"]
        for longest in [n, *(each for each in LONGEST_PIECES if each < n)] if len(chart) else ():
            pieced = self._under_fragments(chart, chart[lengths <= longest])
            with suppress(LimitError):
                if found := self._unified(pieced, beams, -np.inf, -np.inf, True):
                    yield found

    def run(self, beams: Beams, doubt: float, failure: float = -np.inf) -> Found | None:
        """``doubt`` and ``failure`` are the log factors for the steps that look invalid."""
        if not next(self.allowance, False):
            return None
        chart = self._chart(beams)
        has_root = len(chart) and chart["word"][-1] == NONE
        return self._unified(chart, beams, doubt, failure, False) if has_root else None

    def _chart(self, beams: Beams) -> Array:
        model, n = self.model, len(self.words)
        weights, steering = model.guide, self.steering
        weights = weights._replace(
            heads=self.trust * weights.heads,
            annotation=self.trust * weights.annotation,
            phrases=self.trust * weights.phrases,
        )
        heads = steering.heads(self.scores.heads * np.float64(weights.heads))
        arcs = likely_arcs(heads, steering.reach(n), beams.arcs)
        if not len(arcs.heads):
            return np.zeros(0, EDGE)
        labels = self.scores.arcs(arcs.dependents, arcs.heads)
        annotations = labels["annotation"] * weights.annotation
        annotations += heads[arcs.dependents, arcs.heads, None]
        annotations = steering.annotations(model, arcs, annotations)
        best, spans = annotations.max(axis=1), steering.spans(n)
        chart = dependency_forest(arcs, best, spans, beams.arcs.margin, beams.edges)
        if chart is not None and len(chart):
            voters = self.scores if self.takes_proposals else self.scores.unvoted
            spines = voters.spines(len(model.grammar.symbols))
            evidence = Evidence(
                *self._categories(beams.categories), annotations, labels["phrases"], *spines
            )
            height = HEIGHT if beams.prune else 3 * model.unary_categories + 5
            # Proposals are votes, and they stand in for the weights of steps.
            proposals = min(weights.fragments, weights.heads)
            powers = weights.fragments, weights.phrases, proposals
            guide = Guide(*powers, beams.arc_merit, beams.cell, height)
            chart = fill_chart(model.backbone, chart, evidence, guide, beams.edges)
        if chart is None:
            raise self._too_large(beams)
        return chart

    def _categories(self, margin: float) -> tuple[Array, Array]:
        """The first two fields of `Evidence`."""
        model, nodes = self.model, self.model.compiled.vocabulary.nodes
        counts = np.array(
            [model.lexicon.counts(word, not at) for at, word in enumerate(self.words)]
        )
        allowed = self.steering.categories(model, counts)
        scores = self.scores.words["category"].take(model.category_labels, axis=1)
        best = np.where(allowed, scores, -np.inf).max(axis=1, keepdims=True)
        allowed &= scores >= best - margin * np.where(counts >= 1, 1, NEW_CATEGORY)
        logs = np.log(counts / nodes, out=np.full(counts.shape, -np.inf), where=allowed)
        return logs, scores * np.float64(model.guide.category)

    def _unified(
        self, chart: Array, beams: Beams, doubt: float, failure: float, bare: bool
    ) -> Found | None:
        model, power = self.model, self.model.guide.fragments
        self.steering.edges(model, chart, chart["scorer"])
        if not len(forest := pruned(chart, power, beams.backbone, beams.slack)):
            return None
        edges = np.flatnonzero(forest["head"] == NONE)
        categories = model.preterminals[forest["symbol"][edges]]
        sites = list(
            zip(edges.tolist(), forest["word"][edges].tolist(), categories.tolist(), strict=True)
        )
        part_scores = self.steering.parts(model, model.part_scores(self.scores))
        entries = model.lexicon.entries(
            self.words, sites, part_scores, power, beams.entries, self.scores.lemmas
        )
        if bare:
            entries = self._with_bare_entries(entries, sites)
        costs = Costs((0.0, doubt / power, failure / power), max(model.clash_cost, failure), power)
        lines, signatures = model.lines[forest["symbol"]], model.compiled.signatures
        variants = Variants(
            beams.signatures.size, beams.forest.margin, beams.slack, beams.signatures.margin
        )
        valid = split(forest, entries, lines, signatures, costs, variants, beams.edges)
        if valid is None:
            raise self._too_large(beams)
        if not len(valid):
            return None
        return Found(pruned(valid, power, beams.forest, beams.slack), entries, beams)

    def _under_fragments(self, chart: Array, edges: Array) -> Array:
        """The chart, with any row of the nodes that ``edges`` build under a FRAGMENTS root."""
        symbols = self.model.grammar.symbols
        nodes = edges[symbols["kind"][edges["symbol"]] == Kind.NODE]
        nodes = nodes[np.unique(nodes["item"], return_index=True)[1]]
        nodes = nodes[np.argsort(nodes["end"], kind="stable")]
        pieces, n = nodes.copy(), len(self.words)
        pieces["item"], pieces["head"] = (
            chart["item"].max() + 1 + np.arange(len(nodes)),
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
        added["structure"] = added["item"]
        return np.concatenate([chart, added])

    def _with_bare_entries(self, entries: Array, sites: list[tuple[int, int, int]]) -> Array:
        """Let each word stand for itself, with a form that governs nothing."""
        bare, places = np.zeros(len(sites), ENTRY), self.model.compiled.signatures.places
        bare["edge"], bare["word"], bare["category"] = zip(*sites, strict=True)
        bare["lexeme"], bare["score"] = NONE, PIECE_COST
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


def _least(losses: Array) -> list[list[int]]:
    """The indices of the least that are finite, in order."""
    places = np.argwhere(losses < np.inf)
    return places[losses[*places.T].argsort()[:RIVALS]].tolist()


def _usual_room(words: int) -> int:
    return 20_000 + 2000 * words

"""The second pass: split the backbone's items by signature, and drop what cannot be valid.

A word's entry is chosen late, when the largest phrase that shares its unit becomes a daughter. By
then its arguments are known, so the frames that do not fit them never enter the chart. The edge of
that step names the entry, and has its scores.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lfgdop.dop.beams import Contest, begin, is_wanted, mixed, offer, settle
from lfgdop.dop.chart.signatures import BRINGS, IS_SET, OWN, SIGNATURE, Masks, Signatures
from lfgdop.dop.chart.unify import DOUBTFUL, FAILS, SOUND, Elsewhere, close, key_of, merge
from lfgdop.dop.forest import EDGE, edges_of
from lfgdop.dop.kernel import Array, Record, inner, kernel

AS_HEAD, AS_SISTER = range(2)
"""A daughter that shares her mother's unit takes her entry only if she is a sister of the head."""
_BACKBONE = np.dtype(
    [
        # By role: whether an item has it, and the run of winners that are its variants there.
        ("roles", np.int64, 2),
        ("runs", np.int64, (2, 2)),
        # Its head word, and for a preterminal, the run of its entries.
        *((name, np.int64) for name in ("word", "first_entry", "last_entry")),
    ]
)


class Costs(NamedTuple):
    """Log factors."""

    verdicts: tuple[float, float, float]
    clash: float
    power: float
    """The weight of the grammar's scores beside the scorer's."""


class Variants(NamedTuple):
    """How many variants of an item are kept, and how far below its best they may be."""

    size: int = 1 << 40
    whole: float = np.inf
    """The margin for a whole tree, which the item's own loss comes out of."""
    least: float = np.inf
    most: float = np.inf


class _Tables(NamedTuple):
    masks: Masks
    lines: Array
    parts: Array
    entries: Array
    costs: Costs


class _Chart(NamedTuple):
    backbone: Array
    edges: Array
    size: Array
    signatures: Array
    """By new item. The last is blank."""
    contest: Contest
    """An offer's ``edge`` is the preterminal that still waits for its entry, or -1."""


def split(
    forest: Array,
    entries: Array,
    lines: Array,
    signatures: Signatures,
    costs: Costs,
    beam: Variants,
    room: int,
) -> Array | None:
    """The split forest, or None if it needs over ``room`` edges. It is empty if none is valid.

    ``lines[edge]`` is a line of the signatures' annotations, or -1. ``entries`` name their edges,
    and are in that order.
    """
    backbone = np.zeros(forest["item"][-1] + 2, _BACKBONE)
    units, contest = np.empty(room + 1, SIGNATURE), Contest.with_room(room)
    chart = _Chart(backbone, np.empty(room, EDGE), np.zeros(1, np.int64), units, contest)
    units[-1] = 0
    has_root = _split(forest, lines, _Tables(*signatures[:3], entries, costs), beam, chart)
    return chart.edges[: chart.size[0] * has_root] if chart.size[0] < room - 1 else None


@kernel
def _split(forest: Array, lines: Array, tables: _Tables, beam: Variants, chart: _Chart) -> bool:
    items, now, first = chart.backbone, chart.contest.round, 0
    elsewhere = _survey(forest, lines, tables, items)
    for number in range(len(items) - 1):
        item, (last, loss) = items[number], edges_of(forest, first)
        is_head = lines[first] >= 0 and tables.lines[lines[first]].is_head
        for role in range(2 if is_head else 1):
            # An item that is far behind already has little left to lose.
            begin(now, min(max(beam.whole - loss, beam.least), beam.most))
            for at in range(first, last if item.roles[role] or not is_head else first):
                edge, head = forest[at], items[forest[at].head]
                for variant in range(head.runs[AS_HEAD, 0], head.runs[AS_HEAD, 1]):
                    if edge.sister >= 0:
                        _join(edge, at, variant, tables, chart)
                    elif lines[at] < 0 or (is_head and role == AS_HEAD):
                        _pass_on(edge, at, variant, tables, chart)
                    else:
                        _attach(edge, at, variant, lines[at], elsewhere, tables, chart)
            low = now.winners
            settle(chart.contest, beam.size)
            for each in range(role, 2):
                item.runs[each, 0], item.runs[each, 1] = low, now.winners
        first = last
        if chart.size[0] == len(chart.edges) - 1:
            break
    return items[-2].runs[AS_HEAD, 1] > items[-2].runs[AS_HEAD, 0]


@inner
def _survey(forest: Array, lines: Array, tables: _Tables, items: Array) -> Elsewhere:
    """Note what the items are. No unit need leave a gap that nothing in the sentence could fill."""
    fillers = reaches = 0
    items[-1].runs[AS_HEAD, 0] = -1
    for number in range(len(forest)):
        edge = forest[number]
        items[edge.item].word = edge.word
        items[edge.head].roles[AS_HEAD] = items[edge.sister].roles[AS_SISTER] = True
        if lines[number] >= 0:
            line = tables.lines[lines[number]]
            fillers |= line.above.filler | line.below.filler
            reaches |= line.reaches
    for number in range(len(tables.entries)):
        entry = tables.entries[number]
        item = items[forest[entry.edge].item]
        item.first_entry, item.last_entry = (
            item.first_entry if item.last_entry else number,
            number + 1,
        )
        for kind in range(3):
            fillers |= tables.parts[entry.parts[kind]].signature.filler
            reaches |= tables.parts[entry.parts[kind]].reaches
    return Elsewhere(fillers, DOUBTFUL if reaches else FAILS)


@inner
def _draft(edge: Record, number: int, head: Record, chart: _Chart) -> int:
    """Start the next edge, and the signature of the next item. Returns that item."""
    item = chart.contest.round.earlier + chart.contest.round.keys
    chart.edges[chart.size[0]], chart.signatures[item] = edge, chart.signatures[head.item]
    new = chart.edges[chart.size[0]]
    new.head, new.clashes, new.structure, new.identity = head.item, 0, 0, mixed(number, 0)
    return item


@inner
def _finish(
    item: int, below: float, verdict: int, waiting: int, costs: Costs, chart: _Chart
) -> None:
    """Offer the draft. ``below`` is the score of its parts. A full chart takes no more."""
    new, contest = chart.edges[chart.size[0]], chart.contest
    new.backoff += costs.verdicts[verdict] + (new.clashes * costs.clash if new.clashes else 0.0)
    merit = below + costs.power * (new.step + new.backoff) + new.scorer
    if is_wanted(contest.round, merit) and chart.size[0] < len(chart.edges) - 1:
        is_root = new.item == len(chart.backbone) - 2
        key = 0 if is_root else mixed(key_of(chart.signatures[item]), waiting)
        best = contest.offers[offer(contest, key, merit, merit)]
        new.item, best.edge = best.item, waiting
        chart.size[0] += 1


@inner
def _pass_on(edge: Record, number: int, variant: int, tables: _Tables, chart: _Chart) -> None:
    """A word, or a unary step within one unit."""
    head, below = chart.contest.winners[variant], chart.contest.winners[variant].score
    item = _draft(edge, number, head, chart)
    chart.signatures[item].formed &= ~BRINGS
    _finish(item, below, SOUND, edge.item if edge.head < 0 else head.edge, tables.costs, chart)


@inner
def _join(edge: Record, number: int, variant: int, tables: _Tables, chart: _Chart) -> None:
    head, sisters = chart.contest.winners[variant], chart.backbone[edge.sister]
    own = tables.costs.power * edge.step + edge.scorer
    for place in range(sisters.runs[AS_SISTER, 0], sisters.runs[AS_SISTER, 1]):
        sister = chart.contest.winners[place]
        if not is_wanted(chart.contest.round, head.score + sister.score + own):
            break
        item = _draft(edge, number, head, chart)
        new, unit = chart.edges[chart.size[0]], chart.signatures[item]
        new.sister, other = sister.item, chart.signatures[sister.item]
        if other.formed & BRINGS:
            new.structure = mixed(2 * edge.word + (unit.formed & IS_SET > 0), sisters.word)
        # If the sister has the form, the tree with her as its head says the same.
        verdict = max(merge(tables.masks, unit, other, new), DOUBTFUL * (other.formed & OWN))
        _finish(item, head.score + sister.score, verdict, head.edge, tables.costs, chart)


@inner
def _attach(
    edge: Record,
    number: int,
    variant: int,
    annotation: int,
    elsewhere: Elsewhere,
    tables: _Tables,
    chart: _Chart,
) -> None:
    """Make a daughter of a phrase: with each entry if it waits for one, and with each gap."""
    head, line, costs = chart.contest.winners[variant], tables.lines[annotation], tables.costs
    word, waiting = chart.backbone[edge.head].word, chart.backbone[head.edge]
    may_have_gap = not (line.is_head or line.is_conjunct) and line.gap_step > -np.inf
    own = head.score + costs.power * edge.step + edge.scorer
    for entry in range(waiting.first_entry, waiting.last_entry) if head.edge >= 0 else range(-1, 0):
        chosen = tables.entries[max(entry, 0)]
        merit = own + (costs.power * chosen.score + chosen.scorer if entry >= 0 else 0.0)
        gap = gaps = 0
        while is_wanted(chart.contest.round, merit):
            item = _draft(edge, number, head, chart)
            new, unit = chart.edges[chart.size[0]], chart.signatures[item]
            new.entry, new.word = entry, word
            verdict = _enter(tables, chosen, unit, new) if entry >= 0 else SOUND
            if costs.verdicts[verdict] == -np.inf:
                break
            if not gap:
                gaps = unit.needed & ~unit.present & elsewhere.fillers * may_have_gap
            label = 2 * annotation + (unit.formed & IS_SET > 0)
            verdict = max(verdict, close(tables.masks, line, gap, elsewhere, unit, new))
            if unit.formed & BRINGS and not line.is_head:
                new.structure += mixed(mixed(word, label), gap)
            _finish(item, head.score, verdict, -1, costs, chart)
            gap, gaps = gaps & -gaps, gaps & gaps - 1
            if not gap:
                break


@inner
def _enter(tables: _Tables, entry: Record, unit: Record, edge: Record) -> int:
    edge.step += entry.score
    edge.scorer += entry.scorer
    edge.structure, edge.identity = edge.word, mixed(edge.identity, entry.lemma)
    verdict = SOUND
    for kind in range(3):
        part = tables.parts[entry.parts[kind]]
        verdict = max(verdict, merge(tables.masks, unit, part.signature, edge))
        edge.clashes += part.clashes
        edge.structure = mixed(edge.structure, part.structure)
        edge.identity = mixed(edge.identity, part.identity)
    return verdict

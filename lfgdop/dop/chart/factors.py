"""The factors of an analysis's weight that its words give: each one's head and labels.

A *labelling* is some analyses of a sentence as a scorer sees them. It is an array of
[analyses, words, `SCORED`], with the word's head and then the scorer's column for each label.
"""

from __future__ import annotations

import numpy as np

from lfgdop.dop.annotated.subtrees import NONE, Array, Kind
from lfgdop.dop.chart.cky import Backbone
from lfgdop.dop.chart.model import Model
from lfgdop.dop.forest import Trees
from lfgdop.dop.kernel import kernel
from lfgdop.dop.scorers import ARC_KINDS, Example
from lfgdop.dop.scorers.votes import Unvoted, VotedScores
from lfgdop.dop.weights import Powers

SCORED = Powers._fields[1:]
"""All the factors but the fragments."""
HEAD, CATEGORY, FRAME, _, _, ANNOTATION, PHRASES = range(len(SCORED))
OF_THE_TREE = [HEAD, CATEGORY, ANNOTATION, PHRASES]
"""Those that do not depend on the entries."""
TOP = int(Kind.TOP)


def labelling_of_example(model: Model, example: Example) -> Array:
    columns = [model.columns(kind, example.labels(kind)) for kind in SCORED[1:]]
    return np.column_stack([example.heads, *columns])[None]


def labelling_of_trees(model: Model, forest: Array, trees: Trees, entries: Array) -> Array:
    """A piece under FRAGMENTS is a root of its own, with no known label."""
    out = np.full((len(trees.starts) - 1, forest["end"][-1], len(SCORED)), NONE)
    out[..., HEAD] = np.arange(out.shape[1])
    edges = np.empty(forest["item"][-1] + 1, np.int64)
    edges[forest["item"]] = np.arange(len(forest))
    labels = model.category_labels, model.part_labels
    _label(forest, edges, trees, entries, model.backbone, labels, model.pieces, out)
    return out


@kernel
def _label(
    forest: Array,
    edge_of_item: Array,
    trees: Trees,
    entries: Array,
    backbone: Backbone,
    labels: tuple[Array, Array],
    pieces: int,
    out: Array,
) -> None:
    symbols, (categories, parts) = backbone.symbols, labels
    for tree in range(len(out)):
        for place in range(trees.starts[tree], trees.starts[tree + 1]):
            edge = forest[trees.edges[place]]
            if edge.entry >= 0:
                entry = entries[edge.entry]
                out[tree, entry.word, CATEGORY] = categories[entry.category]
                for kind in range(len(parts)):
                    out[tree, entry.word, FRAME + kind] = parts[kind, entry.parts[kind]]
            mother, is_top = symbols[edge.symbol].category, symbols[edge.symbol].kind == TOP
            if (is_top or edge.sister >= 0) and mother != pieces:
                daughter = forest[edge_of_item[edge.head if is_top else edge.sister]]
                own = out[tree, daughter.word]
                own[HEAD] = daughter.word if is_top else edge.word
                own[ANNOTATION] = backbone.labels[edge.symbol if is_top else daughter.symbol]
                own[PHRASES] = backbone.pairs[mother, symbols[daughter.symbol].category]


def label_logs(labelling: Array, scores: VotedScores | Unvoted) -> Array:
    """The log probability of each head and label."""
    words, heads = np.arange(labelling.shape[1]), labelling[..., HEAD]
    by_arc, arcs = scores.arcs_among(words, heads)
    logs = np.empty(labelling.shape)
    logs[..., HEAD] = scores.heads[words, heads]
    for place, kind in enumerate(SCORED[1:], 1):
        table, rows = (by_arc[kind], arcs) if kind in ARC_KINDS else (scores.words[kind], words)
        logs[..., place] = table[rows, labelling[..., place]]
    return logs

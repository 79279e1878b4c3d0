"""Why one reading beats another: each factor's share of the odds, and the examples behind them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lfgdop.analysis import Analysis, FragmentUse
from lfgdop.dop.explain import deciding_fragments
from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers.instances import KINDS
from lfgdop.lfg import Node
from lfgdop.views.contrast import Parts, contrast

if TYPE_CHECKING:
    from lfgdop.dop.chart.model import Model
    from lfgdop.dop.chart.trees import Tree

EVEN = 0.05
"""Log odds under this are not worth a mention."""
LEAST_VOTE = 0.05
"""The share of some word's votes that a corpus sentence must have to be named."""
MOST_EXAMPLES, WORDS_QUOTED = 2, 14


def why_first(
    model: Model, analyses: Sequence[Analysis], trees: Sequence[Tree | None], odds: float
) -> Iterator[str]:
    """A few lines on two analyses, which have their best derivations. ``odds`` is a log."""
    first, second = (Parts(each.representation) for each in analyses if each.representation)
    yield f"Analysis 2 differs from the first ({contrast(second, first).gist()})."
    yield f"The odds are {_odds(odds)}."
    one, other = trees if model.is_fitted else (None, None)
    if one and other:
        shares = _shares(model, one, other)
        shares["variants in trees and features"] = odds - sum(shares.values())
        for name, share in shares.items():
            if abs(share) >= EVEN or not name.startswith("variants"):
                yield f"  From {name}: {_odds(share)}."
    for number, (own, rival) in enumerate([(0, 1), (1, 0)], 1):
        for use in deciding_fragments(analyses[own], analyses[rival])[:1]:
            yield from _fragment_lines(model, number, use)
        if one and other:
            for sentence, row in _voters(model, *[one, other][:: 1 - 2 * own]):
                yield f"For analysis {number}: the vote of {_quoted(model, sentence, row)}"


def _odds(log: float) -> str:
    if abs(log) < EVEN:
        return "even"
    ratio = float(np.exp(min(abs(log), 700)))
    if ratio > 1e6:
        return f"over a million to 1 for analysis {1 if log > 0 else 2}"
    return f"{ratio:,.{int(ratio < 10)}f} to 1 for analysis {1 if log > 0 else 2}"


def _shares(model: Model, one: Tree, other: Tree) -> dict[str, float]:
    """The votes' share is what they change in the scorer's."""
    powers = np.array(model.powers)
    fragments, *voted = (one.factors - other.factors) * powers
    unvoted = (one.unvoted_factors() - other.unvoted_factors()) @ powers[1:]
    scorer = "the network" if model.settings.tagger else "the counts of categories"
    return {
        "the fragments": fragments,
        "the examples' votes": sum(voted) - unvoted,
        scorer: unvoted,
    }


def _fragment_lines(model: Model, number: int, use: FragmentUse) -> Iterator[str]:
    if use.sources and use.fragment.cstructure:
        times = "once" if use.count == 1 else f"{use.count:,} times"
        yield f"For analysis {number}: {_outline(use.fragment.cstructure)}, {times} in the corpus"
        yield f"  as in {_quoted(model, model.corpus().ids.index(use.sources[0]), 0)}"


def _outline(node: Node) -> str:
    """A fragment's tree on one line, with its words and its open slots."""
    if node.word is not None:
        return node.word
    cat = node.cat.partition("|")[0]
    if not node.children:
        return cat + "…" * (cat != node.cat)
    return f"[{cat} {' '.join(map(_outline, node.children))}]"


def _voters(model: Model, tree: Tree, rival: Tree) -> list[tuple[int, int]]:
    """The corpus sentences whose votes most favour a tree over its rival, each with its word."""
    scores, (heads, labels), (rival_heads, rival_labels) = tree.scores, tree.labels, rival.labels
    if len(heads) != len(rival_heads):
        return []
    matches, voted = scores.matches, dict(zip(KINDS, scores.labels.T, strict=True))

    def for_arcs(heads: Array, labels: dict[str, Array]) -> Array:
        is_same = voted["annotation"] == labels["annotation"][matches.words]
        return is_same[matches.owners] & (matches.heads == heads[matches.words[matches.owners]])

    def for_words(labels: dict[str, Array]) -> Array:
        same = [voted[kind] == labels[kind][matches.words] for kind in ("category", "frame")]
        return np.all(same, axis=0)

    ballots = [
        (
            matches.owners,
            scores.arc_votes,
            for_arcs(heads, labels),
            for_arcs(rival_heads, rival_labels),
        ),
        (
            np.arange(len(matches.rows)),
            scores.label_votes,
            for_words(labels),
            for_words(rival_labels),
        ),
    ]
    starts, by_row = model.scorer.instances.starts, Counter[int]()
    for owners, votes, own, others in ballots:
        words = matches.words[owners]
        shares = votes / (1 + np.bincount(words, votes, len(heads)))[words]
        for vote in np.flatnonzero(own & ~others & (shares >= LEAST_VOTE)):
            by_row[matches.rows[owners[vote]]] += shares[vote]
    places: dict[int, int] = {}
    for row, _ in by_row.most_common():
        sentence = int(starts.searchsorted(row, "right")) - 1
        places.setdefault(sentence, int(row - starts[sentence]))
    return list(places.items())[:MOST_EXAMPLES]


def _quoted(model: Model, sentence: int, word: int) -> str:
    """A corpus sentence, or of a long one, the part around a word."""
    corpus = model.corpus()
    words = corpus.texts[sentence].split(" ")
    start = max(0, min(word - WORDS_QUOTED // 2, len(words) - WORDS_QUOTED))
    end = start + WORDS_QUOTED
    shown = ["…"] * (start > 0) + words[start:end] + ["…"] * (end < len(words))
    return f"{corpus.ids[sentence]}, “{' '.join(shown)}”"

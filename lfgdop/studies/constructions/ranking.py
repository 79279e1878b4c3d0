"""Finding the maximal recurring fragments, putting them in order, and describing each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter

import numpy as np

from lfgdop.dop.annotated.descriptions import UNCERTAIN
from lfgdop.dop.annotated.subtrees import LEFT, NONE, Array, Kind, Numbering, Subtrees, Symbol
from lfgdop.dop.fragments.queries import Query
from lfgdop.dop.fragments.search import FragmentSearch
from lfgdop.dop.settings import Settings
from lfgdop.dop.sums.fragments import Shape, label
from lfgdop.lfg import MEMBERS
from lfgdop.studies.constructions.association import LEAST_EXPECTED, Parts, associations, parts_of
from lfgdop.studies.constructions.construction import Construction, Keyness, Slot
from lfgdop.studies.constructions.subcorpus import Subcorpus

FILLERS_KEPT = 3
CONTEXT = 5
"""The words that an example shows on each side of the construction's own."""
EXAMPLE_WORDS = 10
"""A sentence of about this length makes the best example."""
LEAST_SCORE, LEAST_INDEPENDENCE = 3.0, 0.25
"""A contrast tests only fragments that are some two standard errors above what their parts predict,
and that are not nearly always part of another."""


def with_open_heads(settings: Settings) -> Settings:
    """Constructions have any depth, and cut a head chain if the parser may: *going to VP*."""
    relaxed = {"head-chains"} if settings.backoff == "all" else set()
    restrictions = tuple([name for name in settings.restrictions if name not in relaxed])
    return replace(settings, restrictions=restrictions, max_depth=None)


class Ranking:
    """The constructions of a corpus. With an ``other``, those of both, in order of keyness."""

    def __init__(self, corpus: Subcorpus, settings: Settings, other: Subcorpus | None) -> None:
        subtrees, ids, self._texts = corpus.followed_by(other) if other else corpus
        self._search = FragmentSearch(subtrees, with_open_heads(settings), ids)
        self._trees = trees = self._search.trees
        self._slot_names = [_slot_name(subtrees, symbol) for symbol in subtrees.symbols]
        self._spellings = [leaf.word for leaf in subtrees.leaves]
        self._head_words = np.array(self._spellings, object)[_head_leaves(subtrees)[trees.subtree]]

        words_before = np.append(0, np.cumsum(trees.leaf != NONE))
        self._first_other = int(trees.sentence.searchsorted(len(corpus.ids)))
        self._sizes = np.diff(words_before[[0, self._first_other, -1]]).tolist()
        starts = words_before[np.append(trees.mother == NONE, True)]
        self._firsts = words_before[:-1] - starts[trees.sentence]
        self._widths = words_before[trees.end] - words_before[:-1]
        self._lengths = np.diff(starts)
        self._unsuited = self._widths + abs(self._lengths - EXAMPLE_WORDS)[trees.sentence]

    def ranked(self, query: Query, min_words: int) -> Iterator[Construction]:
        found = self._search.matches(query, is_maximal=True)
        scores, expected, words, independence = associations(self._trees, self._parts(), found)
        order = [n for n in np.argsort(-scores, kind="stable").tolist() if words[n] >= min_words]
        keyness: dict[int, Keyness] = {}
        if self._first_other < len(self._trees.end):
            is_tested = (scores >= LEAST_SCORE) & (independence >= LEAST_INDEPENDENCE)
            keyness = {n: self._keyness(found.at(n)) for n in order if is_tested[n]}
            order = sorted(keyness, key=lambda number: -keyness[number].g2)
        for n in order:
            construction = self._described(found.at(n), expected[n], scores[n], keyness.get(n))
            if not query.functions or query.admits(construction.fragment):
                yield construction

    def _parts(self) -> Parts:
        words, names, trees = Numbering[str](), Numbering[str](), self._trees
        is_word = [any(map(str.isalnum, word)) for word in self._spellings]
        return parts_of(
            trees,
            np.array([*is_word, False])[trees.leaf],
            np.array([words[word.lower()] for word in self._spellings])[trees.leaf],
            np.array([names[name] for name in self._slot_names])[trees.slot],
        )

    def _keyness(self, matches: Array) -> Keyness:
        here = int(matches[:, 0].searchsorted(self._first_other))
        return Keyness.of((here, len(matches) - here), self._sizes)

    def _described(
        self, matches: Array, expected: float, score: float, keyness: Keyness | None
    ) -> Construction:
        trees, shape = self._trees, self._search.shape(matches[0])
        own = matches[: len(matches) - keyness.other_count] if keyness else matches
        # The example and the fillers come from where it is commoner.
        typical = matches[len(own) :] if keyness and keyness.log_ratio < 0 else own
        typical = typical if len(typical) else matches
        names = [self._slot_names[slot] for slot in trees.slot[matches[0, 1:]].tolist()]
        heads = self._head_words[typical[:, 1:].T].tolist()
        return Construction(
            " ".join(_line(shape, iter(names))),
            self._search.labels[trees.slot[matches[0, 0]]],
            len(own),
            float(expected),
            math.log2(len(matches) / (expected + LEAST_EXPECTED)),
            float(score),
            tuple(map(Slot, names, map(_commonest, heads))),
            self._example(typical[:, 0]),
            self._search.sources(own[:, 0]),
            shape,
            keyness,
        )

    def _example(self, roots: Array) -> str:
        """A short occurrence, between « and », with a few words on each side."""
        trees, root = self._trees, roots[self._unsuited[roots].argmin()]
        sentence, first = trees.sentence[root], int(self._firsts[root])
        words, end = self._texts[sentence].split(" "), first + int(self._widths[root])
        if len(words) != self._lengths[sentence]:  # Some word has a space in it.
            words = self._head_words[(trees.sentence == sentence) & (trees.leaf != NONE)].tolist()
        before = ["…"] * (first > CONTEXT) + words[:first][-CONTEXT:]
        after = words[end:][:CONTEXT] + ["…"] * (len(words) - end > CONTEXT)
        return " ".join([*before, f"«{' '.join(words[first:end])}»", *after])


def _line(shape: Shape, names: Iterator[str]) -> list[str]:
    if not shape.parts:
        return [shape.word.spelling if shape.word else next(names)]
    parts = shape.parts[:: -1 if shape.symbol.side == LEFT else 1]
    return [item for part in parts for item in _line(part, names)]


def _commonest(words: list[str]) -> tuple[tuple[str, int], ...]:
    # Most slots have two or three fillers, for which a Counter is slow to make.
    counts: dict[str, int] = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return tuple(sorted(counts.items(), key=itemgetter(1), reverse=True)[:FILLERS_KEPT])


def _slot_name(subtrees: Subtrees, symbol: Symbol) -> str:
    role = subtrees.description(symbol.annotation).role() if symbol.kind == Kind.ANNOTATED else ""
    functions = dict.fromkeys(each.removeprefix(UNCERTAIN) for each in role.split("&"))
    named = [function for function in functions if function not in ("", "=", MEMBERS)]
    return "=".join(named) or label(symbol)


def _head_leaves(subtrees: Subtrees) -> Array:
    """Each subtree's head word, found by following the heads down in steps that double."""
    table = subtrees.columns
    below = np.where(table.leaf == NONE, table.head, np.arange(len(table.head)))
    while (table.leaf[below] == NONE).any():
        below = below[below]
    return table.leaf[below]

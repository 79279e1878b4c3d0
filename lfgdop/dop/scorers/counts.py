"""The scorer of a bag with no network: counts of categories, and of the arcs between them.

A word's possible heads start as equally likely. Then each circumstance of a pair, such as *a
determiner two words before a noun*, multiplies that by observed / expected: how many such pairs the
corpus links, over how many the circumstances before it predict. That is iterative scaling over the
contexts of Collins (1996). A word's categories are found in the same way, from the words around it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lfgdop.dop.kernel import Array, kernel
from lfgdop.dop.scorers import ARC_KINDS, RARE, WORD_KINDS, Example, Trained
from lfgdop.dop.scorers.features import places_in
from lfgdop.dop.scorers.instances import (
    BLANK,
    ENDING,
    KINDS,
    MARGIN,
    WORD,
    Instances,
    spellings_of,
)
from lfgdop.dop.scorers.layers import log_softmax
from lfgdop.dop.scorers.outputs import held_out_of

SIDE, DISTANCE, RIVALS, OBSTACLE = range(4)
"""Facts about a word and a possible head. Rivals are words between them with the head's category,
and the obstacle is the category between them that has most dependents in the corpus."""
CATEGORY, SPELLING, BEFORE, AFTER, WORD_BEFORE, TWO_WORDS_BEFORE = range(4, 10)
HEAD, HEAD_SPELLING, BEFORE_HEAD, AFTER_HEAD = range(10, 14)
CIRCUMSTANCES = (
    (DISTANCE,),
    (CATEGORY, HEAD, SIDE),
    (CATEGORY, SIDE, OBSTACLE),
    (CATEGORY, HEAD, SIDE, RIVALS),
    (CATEGORY, HEAD, DISTANCE),
    (CATEGORY, HEAD, SIDE, BEFORE),
    (CATEGORY, HEAD, SIDE, AFTER),
    (CATEGORY, HEAD, SIDE, BEFORE_HEAD),
    (CATEGORY, HEAD, SIDE, AFTER_HEAD),
    (CATEGORY, HEAD, SIDE, OBSTACLE),
    (SPELLING, HEAD, SIDE),
    (CATEGORY, HEAD_SPELLING, SIDE),
    (WORD_BEFORE, HEAD, SIDE),
    (TWO_WORDS_BEFORE, HEAD, SIDE),
    (SPELLING, HEAD_SPELLING, SIDE),
    (CATEGORY, HEAD, DISTANCE),
)
SMOOTHING = 1.5
"""The count that is added to what is observed and to what is expected."""
WINDOWS = (
    ((ENDING, 0),),
    ((WORD, 0),),
    *(((WORD, offset),) for offset in (-1, 1, -2, 2)),
    *(((ENDING, offset),) for offset in (-1, 1)),
    *(((view, 0), (WORD, offset)) for view in (ENDING, WORD) for offset in (-1, 1)),
    ((WORD, 0), (ENDING, 1)),
)
"""The circumstances of a category: spellings at some distances from the word."""
WINDOW_PASSES, WINDOW_SMOOTHING = 2, 0.5


def count(examples: Sequence[Example]) -> Trained:
    held_out = held_out_of(examples, 0.1)
    taught = [each for number, each in enumerate(examples) if number not in held_out]
    return Trained(Counts.of(examples), Counts.of(taught), held_out)


@dataclass
class Counts:
    """C is the number of categories. The last is that of the margins."""

    names: dict[str, list[str]]
    windows: Array
    """The hashes of the corpus's `WINDOWS`, in order, after a zero."""
    by_window: Array
    """[windows, C]: log observed / expected."""
    strengths: Array
    """[C]: the mean number of dependents."""
    ratios: Array
    """[circumstances, slots]: log observed / expected, by a hash of the facts."""
    by_category: dict[str, Array]
    """By kind, P(label | category): [C, labels], or for an arc [its two ends, C, side, labels]."""

    encoder = None

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Counts:
        corpus = Instances().extended(examples)
        names = {kind: [*each, RARE] for kind, each in corpus.names.items()}
        words, size = corpus.words, len(names["category"])
        categories, heads = corpus.labels[:, 0], words + corpus.offsets[words]
        own = categories[words]

        by_category = {}
        for kind, labels in zip(KINDS, corpus.labels[words].T, strict=True):
            if kind in WORD_KINDS:
                by_category[kind] = _conditional((size, len(names[kind])), own, labels)
                continue
            shape, sides = (size, 3, len(names[kind])), np.sign(heads - words)
            ends = [_conditional(shape, categories[end], sides, labels) for end in (words, heads)]
            by_category[kind] = np.stack(ends)

        dependents, uses = (np.bincount(each, minlength=size) for each in (categories[heads], own))
        strengths = dependents / uses.clip(1)
        windows = _window_ratios(_windows(corpus.spellings, words), own, size)
        return cls(names, *windows, strengths, _ratios(corpus, strengths), by_category)

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.names

    def score(self, words: Sequence[str]) -> CountedScores:
        return CountedScores(self, spellings_of(words))

    def categories(self, spellings: Array) -> Array:
        """[words, C]: probabilities."""
        hashes = _windows(spellings, np.arange(MARGIN, len(spellings) - MARGIN))
        logs = self.by_window[places_in(self.windows, hashes)].sum(axis=0, dtype=np.float32)
        return np.exp(log_softmax(logs))


class CountedScores:
    def __init__(self, counts: Counts, spellings: Array) -> None:
        self._counts, self._categories = counts, counts.categories(spellings)
        self.words = {k: _log(self._categories @ counts.by_category[k]) for k in WORD_KINDS}
        self.words["category"] = _log(self._categories)

        likeliest = np.pad(self._categories.argmax(axis=1), MARGIN, constant_values=BLANK)
        sentence = spellings, likeliest.astype(np.int32), np.array([MARGIN, len(spellings)])
        logs = [
            ratios[_slots(*sentence, counts.strengths, np.array(facts), len(ratios))]
            for facts, ratios in zip(CIRCUMSTANCES, counts.ratios, strict=True)
        ]
        self.heads = log_softmax(np.sum(logs, axis=0).reshape(len(self._categories), -1))

    def arcs(self, dependents: Array, heads: Array) -> dict[str, Array]:
        """What the two ends say of a label is taken to be independent."""
        sides, found = np.sign(heads - dependents), {}
        for kind in ARC_KINDS:
            tables = self._counts.by_category[kind]
            as_dependent, as_head = np.tensordot(self._categories, tables, (1, 1)).swapaxes(0, 1)
            joint = as_dependent[dependents, sides] * as_head[heads, sides]
            found[kind] = _log(_normalised(joint / tables[0].mean(axis=0)[sides]))
        return found


def _normalised(weights: Array) -> Array:
    return weights / weights.sum(axis=-1, keepdims=True)


def _log(chances: Array) -> Array:
    return np.log(chances.clip(1e-30)).astype(np.float32)


def _conditional(shape: tuple[int, ...], *events: Array) -> Array:
    """P(the last of the events | the others), smoothed by one count of its own frequency."""
    counts = np.zeros(shape, np.float32)
    np.add.at(counts, events, 1)
    return _normalised(counts + _normalised(counts.reshape(-1, shape[-1]).sum(axis=0) + 0.1))


def _windows(spellings: Array, words: Array) -> Array:
    """[`WINDOWS`, words]: hashes."""
    hashes = np.tile(np.arange(1, len(WINDOWS) + 1, dtype=np.uint64)[:, None], len(words))
    for own, window in zip(hashes, WINDOWS, strict=True):
        for view, offset in window:
            own *= np.uint64(0x9E3779B97F4A7C15)
            own += spellings[words + offset, view]
    return hashes


def _window_ratios(hashes: Array, categories: Array, size: int) -> tuple[Array, Array]:
    """The first two arrays of `Counts`. A window of two words is kept only if it recurs."""
    from scipy.sparse import csr_array

    observed = np.eye(size, dtype=np.float32)[categories]
    chances, tables = np.full_like(observed, 1 / size), []
    for own, window in zip(hashes, WINDOWS, strict=True):
        keys, places, uses = np.unique(own, return_inverse=True, return_counts=True)
        members = csr_array((np.ones(len(own), np.float32), (places, np.arange(len(own)))))
        is_kept = uses >= len(window)
        tables.append(
            (keys[is_kept], members[is_kept], np.zeros((is_kept.sum(), size), np.float32))
        )
    for _, members, logs in tables * WINDOW_PASSES:
        seen, expected = (members @ each + WINDOW_SMOOTHING for each in (observed, chances))
        logs += np.log(seen / expected)
        chances = _normalised(chances * (1 + members.T @ (seen / expected - 1)))
    keys = np.concatenate([np.zeros(1, np.uint64), *(each[0] for each in tables)])
    logs = np.concatenate([np.zeros((1, size)), *(each[2] for each in tables)], dtype=np.float16)
    return np.sort(keys), logs[keys.argsort()]


def _ratios(corpus: Instances, strengths: Array) -> Array:
    words, lengths = corpus.words, np.diff(corpus.starts) - MARGIN
    choices = lengths.repeat(lengths)
    firsts = choices.cumsum() - choices
    linked = firsts + words + corpus.offsets[words] - corpus.starts[:-1].repeat(lengths)
    text = corpus.spellings, corpus.labels[:, 0].copy(), corpus.starts
    ratios = np.zeros((len(CIRCUMSTANCES), 2 * len(words) + 1), np.float32)
    chances = np.ones(choices.sum(), np.float32)
    for facts, own in zip(CIRCUMSTANCES, ratios, strict=True):
        chances /= np.add.reduceat(chances, firsts).repeat(choices)
        slots = _slots(*text, strengths, np.array(facts), len(own))
        observed = np.bincount(slots[linked], minlength=len(own))
        own[:] = (observed + SMOOTHING) / (np.bincount(slots, chances, len(own)) + SMOOTHING)
        chances *= own[slots]
    return np.log(ratios)


@kernel
def _slots(
    spellings: Array, categories: Array, starts: Array, strengths: Array, wanted: Array, size: int
) -> Array:
    """A hash of the ``wanted`` facts, for each word of each sentence with each possible head."""
    slots = np.empty(((starts[1:] - starts[:-1] - MARGIN) ** 2).sum(), np.int32)
    facts, seen, done = np.zeros(AFTER_HEAD + 1, np.int64), np.zeros(len(strengths), np.int64), 0
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1] - MARGIN
        for word in range(start, end):
            facts[CATEGORY], facts[SPELLING] = categories[word], spellings[word, WORD]
            facts[BEFORE], facts[AFTER] = categories[word - 1], categories[word + 1]
            facts[WORD_BEFORE] = spellings[word - 1, WORD]
            facts[TWO_WORDS_BEFORE] = spellings[word - 2, WORD]
            for step, last in ((-1, start - 1), (1, end)):
                seen[:], facts[OBSTACLE] = 0, BLANK
                for head in range(word, last, step):
                    distance, category = abs(head - word), categories[head]
                    facts[SIDE] = step * min(distance, 1)
                    facts[DISTANCE] = step * int(np.sqrt(6 * min(distance, 25)))
                    facts[RIVALS] = min(seen[category], 2)
                    facts[HEAD], facts[HEAD_SPELLING] = category, spellings[head, WORD]
                    facts[BEFORE_HEAD] = categories[head - 1]
                    facts[AFTER_HEAD] = categories[head + 1]
                    key: Any = 0
                    for fact in wanted:
                        key = (key + facts[fact] + 2) * -7046029254386353131
                    slots[done + head - start] = (key >> 32 & 0x7FFFFFFF) * size >> 31
                    if distance:
                        seen[category] += 1
                        if strengths[category] > strengths[facts[OBSTACLE]]:
                            facts[OBSTACLE] = category
            done += end - start
    return slots

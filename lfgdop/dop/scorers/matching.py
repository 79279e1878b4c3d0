"""The corpus fragments that match a sentence, and how far each one matches.

For *bucket* in *Lee will kick the bucket*, the *bucket* of *Kim kicked the bucket* is a match: a
word with those around it, and with the arc from its head *kicked*. That arc is laid over each word
that could stand for *kicked*. Words that differ are open slots, which match by category, and so is
whatever lies between the arc's ends.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lfgdop.dop.beams import Contest, begin, offer, settle
from lfgdop.dop.kernel import Array, Record, inner, kernel
from lfgdop.dop.scorers.instances import ENDING, MARGIN, STEM, WORD, Index, Instances
from lfgdop.dop.weights import Arc, Context

MOST_MATCHES = 20
"""For each word."""
NEAR, STRETCH = 6, 2
"""A dependent counts under so many words away. The sentence may put so many more between."""
POSSIBLE_CATEGORY, LIKELY_HEAD = 0.05, 0.2
"""A word may stand for a match's head if it has this chance of the category, or of being head."""
_CONTEXT, _ARC = (
    np.dtype([(name, np.float32) for name in kind._fields]) for kind in (Context, Arc)
)


class Query(NamedTuple):
    """A sentence, with what the scorer makes of it."""

    spellings: Array
    """[n + margins, 3]"""
    categories: Array
    """[n + margins, categories + 1]: probabilities. A margin has the last."""
    heads: Array
    """[n, n]: probabilities."""


class Matches(NamedTuple):
    words: Array
    """[matches]: a word of the sentence."""
    rows: Array
    """[matches]: the corpus word that it matches."""
    contexts: Array
    """[matches, fields of `Context`]"""
    owners: Array
    """[arcs]: the match whose arc it is."""
    heads: Array
    """[arcs]: the word of the sentence that it leads to."""
    arcs: Array
    """[arcs, fields of `Arc`]"""


class _Corpus(NamedTuple):
    spellings: Array
    categories: Array
    offsets: Array
    surprises: Array
    rarities: Array
    first_new: int


def find_matches(instances: Instances, index: Index, query: Query, hidden: range) -> Matches:
    """``hidden`` rows match nothing, so that a corpus sentence can be parsed as a new one."""
    corpus = _Corpus(
        instances.spellings,
        instances.categories,
        instances.offsets,
        instances.surprises,
        index.rarities,
        index.first_new,
    )
    likeliest = query.categories.argmax(axis=1).astype(np.int32)
    likeliest[:MARGIN] = likeliest[-MARGIN:] = -1
    near, n = index.neighbours(query.spellings, likeliest), len(query.heads)
    if hidden:
        near[(near >= hidden.start) & (near < hidden.stop)] = -1
    words, rows = np.empty((2, n * MOST_MATCHES), np.int64)
    owners, heads = np.empty((2, n * len(rows)), np.int64)
    contexts, arcs = np.zeros(len(rows), _CONTEXT), np.empty(len(heads), _ARC)
    described, closest = np.empty(near.shape[1], _CONTEXT), Contest.with_room(near.size)
    scratch = described, _as_matrix(described)
    size = _match_words(query, corpus, likeliest, near, scratch, closest, words, rows, contexts)
    words, rows = words[:size], rows[:size]
    count = _match_arcs(query, corpus, likeliest, words, rows, owners, heads, arcs)
    contexts, arcs = _as_matrix(contexts[:size]), _as_matrix(arcs[:count])
    return Matches(words, rows, contexts, owners[:count], heads[:count], arcs)


def _as_matrix(records: Array) -> Array:
    return records.view(np.float32).reshape(-1, records.itemsize // 4)


@kernel
def _match_words(
    query: Query,
    corpus: _Corpus,
    likeliest: Array,
    near: Array,
    scratch: tuple[Array, Array],
    closest: Contest,
    words: Array,
    rows: Array,
    contexts: Array,
) -> int:
    """Of each word's ``near`` rows, which are in order, keep those that match in most ways."""
    (described, ways), now = scratch, closest.round
    for word in range(len(near)):
        begin(now, np.inf)
        for place in range(near.shape[1]):
            row = near[word, place]
            if row >= 0 and not (place and row == near[word, place - 1]):
                match = described[now.keys]
                match.certainty = query.categories[word + MARGIN, likeliest[word + MARGIN]]
                _describe_context(query, corpus, word + MARGIN, row, match)
                closeness = 0.0
                for way in range(ways.shape[1]):
                    closeness += ways[now.keys, way]
                offer(closest, row, closeness, closeness)
        first, earlier = now.winners, now.earlier
        settle(closest, MOST_MATCHES)
        for number in range(first, now.winners):
            winner = closest.winners[number]
            words[number], rows[number] = word, winner.key
            contexts[number] = described[winner.item - earlier]
    return now.winners


@inner
def _describe_context(query: Query, corpus: _Corpus, at: int, row: int, match: Record) -> None:
    ours, chances = query.spellings, query.categories
    theirs, categories, rarities = corpus.spellings, corpus.categories, corpus.rarities
    match.constant = 1
    match.word = ours[at, WORD] == theirs[row, WORD]
    match.rare_word = match.word * rarities[row]
    match.stem = ours[at, STEM] == theirs[row, STEM]
    match.ending = ours[at, ENDING] == theirs[row, ENDING]
    match.category = chances[at, categories[row]]
    match.word_before = (ours[at - 1, WORD] == theirs[row - 1, WORD]) * rarities[row - 1]
    match.word_after = (ours[at + 1, WORD] == theirs[row + 1, WORD]) * rarities[row + 1]
    match.category_before = chances[at - 1, categories[row - 1]]
    match.category_after = chances[at + 1, categories[row + 1]]
    match.farther_categories = chances[at - 2, categories[row - 2]]
    match.farther_categories += chances[at + 2, categories[row + 2]]
    match.run = ends = 0
    for step in (-1, 1):
        misses, distance = 1 - match.word, step
        while misses <= 1 and ours[at + distance, WORD] and theirs[row + distance, WORD]:
            if ours[at + distance, STEM] == theirs[row + distance, STEM]:
                match.run += rarities[row + distance]
            else:
                misses += 1
            distance += step
        ends += misses <= 1 and ours[at + distance, WORD] == theirs[row + distance, WORD]
    match.whole_sentence = (ends == 2) * min(match.run, 2.0)
    match.new_word = match.word * (row >= corpus.first_new)
    match.label_surprise, match.arc_surprise = corpus.surprises[row, 0], corpus.surprises[row, 1]
    match.dependents = match.idiom = match.broken_idiom = 0
    for step in (-1, 1):
        for other in range(row + step, row + step * NEAR, step):
            if not theirs[other, WORD]:
                break
            _describe_neighbour(ours, corpus, at, row, other, match)


@inner
def _describe_neighbour(
    ours: Array, corpus: _Corpus, at: int, row: int, other: int, match: Record
) -> None:
    """Count a corpus word near the matched one, if it is part of the same fragment.

    An idiom shows as a word and its head that both surprise the scorer, as *bucket* and *kicked*
    do. The lower one's common dependents that stand between them, here *the*, belong to it.
    """
    offsets, surprises, rarity = corpus.offsets, corpus.surprises[:, 0], corpus.rarities[other]
    head, stem = other + offsets[other], corpus.spellings[other, STEM]
    if (head == row or row + offsets[row] == other) and _is_near(ours, at, other - row, stem):
        match.dependents += (head == row) * rarity
        match.idiom += match.stem * rarity * surprises[row] * surprises[other]
    top = head + offsets[head]
    is_inside = min(head, top) < other < max(head, top) and row in (head, top)
    if is_inside and surprises[row] and not _is_near(ours, at, other - row, stem):
        match.broken_idiom -= (1 - rarity) * surprises[head] * surprises[top]


@inner
def _is_near(ours: Array, at: int, offset: int, stem: int) -> bool:
    """Whether the sentence has a stem on that side of a word, and not much farther off."""
    step = 1 if offset > 0 else -1
    for place in range(at + step, at + offset + step * (STRETCH + 1), step):
        if not ours[place, WORD] or ours[place, STEM] == stem:
            return ours[place, STEM] == stem
    return False


@kernel
def _match_arcs(
    query: Query,
    corpus: _Corpus,
    likeliest: Array,
    words: Array,
    rows: Array,
    owners: Array,
    heads: Array,
    arcs: Array,
) -> int:
    """Pair each match with each word, on the same side, that could stand for its head."""
    n, size = len(query.heads), 0
    for number in range(len(rows)):
        word, row, offset = words[number], rows[number], corpus.offsets[rows[number]]
        first = word + 1 if offset > 0 else word if offset == 0 else 0
        last = n if offset > 0 else word + 1 if offset == 0 else word
        stem, category = corpus.spellings[row + offset, STEM], corpus.categories[row + offset]
        for head in range(first, last):
            if (
                head - word == offset
                or query.spellings[head + MARGIN, STEM] == stem
                or query.categories[head + MARGIN, category] > POSSIBLE_CATEGORY
                or query.heads[word, head] > LIKELY_HEAD
            ):
                owners[size], heads[size] = number, head
                _describe_arc(query, corpus, likeliest, word, row, head, arcs[size])
                size += 1
    return size


@inner
def _describe_arc(
    query: Query, corpus: _Corpus, likeliest: Array, word: int, row: int, to: int, arc: Record
) -> None:
    ours, chances = query.spellings, query.categories
    theirs, categories, rarities = corpus.spellings, corpus.categories, corpus.rarities
    offset = corpus.offsets[row]
    at, head = to + MARGIN, row + offset
    arc.scorer, arc.root = query.heads[word, to], offset == 0
    arc.rare_word = arc.ending = arc.category = arc.stretch = arc.obstacles = 0
    arc.words_beside = arc.categories_beside = 0
    if offset == 0:
        return
    arc.rare_word = (ours[at, STEM] == theirs[head, STEM]) * rarities[head]
    arc.ending = ours[at, ENDING] == theirs[head, ENDING]
    arc.category = chances[at, categories[head]]
    for step in (-1, 1):
        is_same = ours[at + step, WORD] == theirs[head + step, WORD]
        arc.words_beside += is_same * rarities[head + step]
        arc.categories_beside += chances[at + step, categories[head + step]]
    arc.stretch = abs(np.log((to - word) / offset))
    between = _between(likeliest, word + MARGIN, at) & ~_between(categories, row, head)
    while between:
        arc.obstacles += 1
        between &= between - 1
    arc.obstacles = np.sqrt(arc.obstacles)


@inner
def _between(categories: Array, one: int, other: int) -> int:
    """The categories between two places, as a bit set."""
    found = 0
    for place in range(min(one, other) + 1, max(one, other)):
        found |= 1 << (categories[place] & 63)
    return found

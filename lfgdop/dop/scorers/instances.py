"""The corpus's words in their contexts: the instance base of memory-based learning.

Each word is a row, with its spelling, its labels and the place of its head. `MARGIN` blank rows
stand on both sides of a sentence, so that a context never runs into the next one. An `Index`
finds the rows whose contexts are most like that of a word in a new sentence.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from lfgdop.dop.kernel import Array, kernel
from lfgdop.dop.scorers import ARC_KINDS, WORD_KINDS, Example
from lfgdop.text import normalize

KINDS = (*WORD_KINDS, *ARC_KINDS)
MARGIN = 3
BLANK = -1
"""The label of a margin, or of a word that the corpus gives none."""
WORD, STEM, ENDING, CATEGORY = range(4)
"""The ways to see a word. The first three are its `spellings`."""
ORDERS = (
    ((WORD, 0), (WORD, 1), (WORD, -1), (WORD, 2), (WORD, -2)),
    ((WORD, 0), (WORD, -1), (WORD, -2), (WORD, 1), (WORD, 2)),
    ((STEM, 0), (CATEGORY, 0), (CATEGORY, 1), (CATEGORY, -1), (CATEGORY, 2)),
    ((ENDING, 0), (CATEGORY, -1), (CATEGORY, 1), (CATEGORY, -2), (WORD, -1)),
    ((WORD, 1), (WORD, -1), (CATEGORY, 0), (WORD, 2), (WORD, -2)),
    ((WORD, -1), (CATEGORY, 0), (CATEGORY, 1), (WORD, -2), (WORD, 1)),
)
"""The index sorts the rows in each of these orders: by a word, then by the next word, and so on."""
REACH = 4
"""How many rows on each side of a context's place in an order are its neighbours."""
_FIRST_BITS, _LATER_BITS = 23, 9
_ORDERS, _AROUND = np.array(ORDERS), np.arange(-REACH, REACH)


@dataclass(frozen=True)
class Instances:
    """Labels are numbered in order of first occurrence, so more sentences only append."""

    names: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    """The labels of each kind."""
    spellings: Array = field(default_factory=lambda: spellings_of([])[:MARGIN])
    """[rows, 3]"""
    labels: Array = field(default_factory=lambda: np.full((MARGIN, len(KINDS)), BLANK, np.int32))
    """[rows, kinds]"""
    offsets: Array = field(default_factory=lambda: np.zeros(MARGIN, np.int32))
    """[rows]: how many rows on the head is. The root has 0."""
    surprises: Array = field(default_factory=lambda: np.zeros((MARGIN, 2), np.float32))
    """[rows, 2]: the scorer's chance of getting the word's labels wrong, and its arc.
    It is 0 in the sentences that the scorer was trained on."""
    starts: Array = field(default_factory=lambda: np.array([MARGIN]))
    """[sentences + 1]: each one's first row."""
    spines: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """The symbols that each word heads, end to end."""
    spine_ends: Array = field(default_factory=lambda: np.zeros(MARGIN, np.int32))
    """[rows]"""

    def extended(self, examples: Sequence[Example], surprises: Iterable[Array] = ()) -> Instances:
        """With more sentences, and the ``surprises`` of each if it is new to the scorer."""
        lengths = np.array([len(example.words) for example in examples], int)
        starts = np.append(self.starts, self.starts[-1] + np.cumsum(lengths + MARGIN))
        rows = np.arange(lengths.sum()) + MARGIN * np.arange(len(examples)).repeat(lengths)
        rows += self.starts[-1]

        def longer(old: Array, new: Sequence | Array, blank: int = 0) -> Array:
            whole = np.full((starts[-1], *old.shape[1:]), blank, old.dtype)
            whole[: len(old)] = old
            if len(new):
                whole[rows] = new
            return whole

        names, labels = {}, []
        for kind in KINDS:
            numbers = {name: number for number, name in enumerate(self.names[kind])}
            given = [label for example in examples for label in example.labels(kind)]
            labels.append([numbers.setdefault(x, len(numbers)) if x else BLANK for x in given])
            names[kind] = list(numbers)
        spines = [dict.fromkeys(spine) for example in examples for spine in example.spines]
        heights = longer(np.diff(self.spine_ends, prepend=0), list(map(len, spines)))
        return Instances(
            names,
            longer(self.spellings, [_spelling(word) for e in examples for word in e.words]),
            longer(self.labels, np.transpose(labels), BLANK),
            longer(self.offsets, [head - at for e in examples for at, head in enumerate(e.heads)]),
            longer(self.surprises, [row for each in surprises for row in each]),
            starts,
            np.append(self.spines, np.fromiter(chain.from_iterable(spines), np.int32)),
            heights.cumsum(dtype=np.int32),
        )

    def before(self, sentence: int) -> Instances:
        end = self.starts[sentence]
        sizes = self.labels[:end].max(axis=0) + 1
        return Instances(
            {kind: self.names[kind][:size] for kind, size in zip(KINDS, sizes, strict=True)},
            self.spellings[:end],
            self.labels[:end],
            self.offsets[:end],
            self.surprises[:end],
            self.starts[: sentence + 1],
            self.spines[: self.spine_ends[end - 1]],
            self.spine_ends[:end],
        )

    @cached_property
    def categories(self) -> Array:
        return self.labels[:, 0].copy()

    @property
    def words(self) -> Array:
        """The rows that are no margin."""
        return np.flatnonzero(self.spellings[:, WORD])


class Index(NamedTuple):
    keys: Array
    """Sorted. Each row has one for each of the `ORDERS`."""
    rows: Array
    """That of each key."""
    rarities: Array
    """[rows]: the information in the word, from 1 if it occurs once to 0 if it is every word."""
    first_new: int
    """From this row on, the sentences are new to the scorer."""

    @classmethod
    def of(cls, instances: Instances, taught_sentences: int) -> Index:
        rows, first_new = instances.words, int(instances.starts[taught_sentences])
        keys = _keys(instances.spellings, instances.categories, rows, first_new)
        order = np.argsort(keys.ravel(), kind="stable")
        _, words, counts = np.unique(
            instances.spellings[:, WORD], return_inverse=True, return_counts=True
        )
        rarities = 1 - np.log(counts[words]) / np.log(len(words))
        sorted_rows = rows[order // len(ORDERS)].astype(np.int32)
        return cls(keys.ravel()[order], sorted_rows, rarities.astype(np.float32), first_new)

    def neighbours(self, spellings: Array, categories: Array) -> Array:
        """[words, neighbours]: rows in order, some twice, for a sentence with its margins.

        New sentences are searched by themselves, or the many old ones would crowd them out.
        """
        words = np.arange(MARGIN, len(spellings) - MARGIN)
        keys = _keys(spellings, categories, words, len(spellings))
        if self.first_new < len(self.rarities):
            keys = np.hstack([keys, _keys(spellings, categories, words, 0)])
        places = self.keys.searchsorted(keys)[..., None] + _AROUND
        return np.sort(self.rows.take(places, mode="clip").reshape(len(words), -1))


def spellings_of(words: Iterable[str]) -> Array:
    """[MARGIN + words + MARGIN, 3]: hashes, and 0 in the margins."""
    margin = [(0, 0, 0)] * MARGIN
    return np.array([*margin, *map(_spelling, words), *margin], np.uint32)


@lru_cache(maxsize=20_000)
def _spelling(word: str) -> tuple[int, ...]:
    """*Kicked* has the word ``kicked``, the stem ``kick`` and the ending ``A-ed``."""
    word = normalize(word)
    lower = word.lower()
    shape = "0" if any(map(str.isdigit, word)) else "A" if word[:1].isupper() else "a"
    views = lower, lower[:4], f"{shape}-{lower[-2:]}"
    return tuple([crc32(view.encode(errors="replace")) or 1 for view in views])


def _keys(spellings: Array, categories: Array, rows: Array, first_new: int) -> Array:
    """[rows, orders]: the order, whether the row is new, and the last bits of each field."""
    keys = np.empty((len(rows), len(ORDERS)), np.int64)
    _write_keys(spellings, categories, rows, first_new, _ORDERS, keys)
    return keys


@kernel
def _write_keys(
    spellings: Array, categories: Array, rows: Array, first_new: int, orders: Array, keys: Array
) -> None:
    for number in range(len(rows)):
        for order in range(len(orders)):
            key = 2 * order + (rows[number] >= first_new)
            for place in range(orders.shape[1]):
                view, row = orders[order, place, 0], rows[number] + orders[order, place, 1]
                field = categories[row] if view == CATEGORY else spellings[row, view]
                size = 1 << (_LATER_BITS if place else _FIRST_BITS)
                key = key * size + (field & size - 1)
            keys[number, order] = key

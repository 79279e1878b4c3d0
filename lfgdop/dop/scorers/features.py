"""What the built-in network sees of a word, as hashes.

*Sleeping* has itself in lower case, its shape ``Aa``, the endings ``g`` to ``eping``, the
beginnings ``s`` to ``sleepi``, the inner trigrams ``lee``, ``eep``, ``epi`` and ``pin``, and, in
English, its dictionary class: a form of a verb.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy import ndarray as Array

from lfgdop.text import normalize

FEATURES = 24
_WORD, _SHAPE, _CLASS = range(3)
_LEAST_WORDS = 1000
"""A smaller corpus would learn little from a dictionary, and is quicker built without."""


class Dictionary(NamedTuple):
    """It is kept in the bag, so that the network sees what it was trained on."""

    words: Array
    """Hashes, in order, after a zero."""
    classes: Array
    """A number for each word's parts of speech. Words that are not listed have 0."""

    @staticmethod
    def for_corpus(words: Counter[str]) -> "Dictionary":
        total = words.total()
        if total >= _LEAST_WORDS and words["the"] + words["The"] > 0.015 * total:
            return _english()
        return Dictionary(np.zeros(1, np.uint32), np.zeros(1, np.uint8))

    def features(self, words: Iterable[str]) -> Array:
        """[words, FEATURES], padded with zeros."""
        hashes = np.array([_spelling(word) for word in words])
        if len(self.words) > 1:
            classes = self.classes[places_in(self.words, hashes[:, _WORD])]
            hashes[:, _CLASS] = hashes[:, _SHAPE] + 1 + classes
        return hashes


def places_in(known: Array, hashes: Array) -> Array:
    """Where each hash is in a sorted array that starts with 0, or else 0."""
    places = known.searchsorted(hashes, "right") - 1
    return places * (known[places] == hashes)


@lru_cache(maxsize=20_000)
def _spelling(word: str) -> Array:
    word = normalize(word)
    lower = word.lower()
    kinds = (
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in word
    )
    parts = [f"={lower}", "#" + "".join(kind for kind, _ in groupby(kinds))[:5], ""]
    parts += [f">{lower[-n:]}" for n in range(1, min(len(lower), 6))]
    parts += [f"<{lower[:n]}" for n in range(1, min(len(lower) + 1, 7))]
    parts += [f"~{lower[n : n + 3]}" for n in range(len(lower) - 4, 0, -1)[: FEATURES - len(parts)]]
    hashes = np.zeros(FEATURES, np.uint32)
    hashes[: len(parts)] = [crc32(part.encode(errors="replace")) for part in parts]
    return hashes


@cache
def _english() -> Dictionary:
    from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec
    from lemminflect.config import lemma_lu_fn

    uses: dict[int, frozenset[tuple[str, bool, bool]]] = {0: frozenset()}
    for form, lemmas in LemmaLUCodec.load(lemma_lu_fn).items():
        key = crc32(f"={form.lower()}".encode())
        own = {(upos, form[0].isupper(), form in lemmas[upos]) for upos in lemmas}
        uses[key] = uses.get(key, uses[0]) | own
    numbers: dict[object, int] = {}
    words = sorted(uses)
    classes = [numbers.setdefault(uses[word], len(numbers)) for word in words]
    return Dictionary(
        np.array(words, np.uint32), np.array(classes, np.min_scalar_type(len(numbers)))
    )

"""From words to text: spaces, contractions such as *du*, and the first word's capital."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from lfgdop.generation.examples import Examples, is_mark
from lfgdop.generation.lexicon import Word
from lfgdop.lfg import Span, Surface
from lfgdop.text import normalize, word_offsets


class Spacing:
    """Spaces are learnt from a sample's text. With none, a closing mark joins the word before."""

    def __init__(
        self,
        examples: Examples,
        sample: Iterable[tuple[Sequence[str], Surface | None]],
        multiwords: dict[str, dict[str, int]],
    ) -> None:
        pairs, self.capitals = Counter[tuple[str, str, bool]](), 0
        for words, surface in sample:
            self.capitals += words[0][:1].isupper() - words[0][:1].islower()
            keys = [normalize(word).lower() for word in words]
            for place, (a, b) in enumerate(pairwise(surface.offsets if surface else ())):
                # Words such as the "de le" of "du" have one place in the text.
                pairs[keys[place], keys[place + 1], a[1] < b[0]] += a != b
        self.spaces = Counter[tuple[tuple, bool]]()
        for (left, right, is_spaced), count in pairs.items():
            for context in _contexts(left, right):
                self.spaces[context, is_spaced] += count
        self._read_multiwords(examples, multiwords)
        self.has_space = lru_cache(maxsize=1 << 16)(self._has_space)

    def _read_multiwords(self, examples: Examples, multiwords: dict[str, dict[str, int]]) -> None:
        """Keep the token for two words that are mostly written as one, with the second's category.

        That tells the article in *de le*, which is *du*, from the pronoun.
        """
        self.tokens: dict[tuple[str, str], tuple[str, object]] = {}
        names, known = examples.names, list(examples.names)
        words, cats = examples.word[examples.words], examples.cat[examples.words]
        pairs = words[:-1] * len(names) + words[1:]
        order = np.argsort(pairs)
        pairs, cats = pairs[order], cats[1:][order]
        uses = [
            (n, token, text.split("\t")) for token, c in multiwords.items() for text, n in c.items()
        ]
        for count, token, (first, *rest) in sorted(uses):
            is_slip = count == 1 and token == first + "".join(rest)
            if len(rest) == 1 and first in names and rest[0] in names and not is_slip:
                key = names[first] * len(names) + names[rest[0]]
                seen = cats[slice(*pairs.searchsorted([key, key + 1]))]
                if 0 < len(seen) < 2 * count:
                    self.tokens[first, rest[0]] = token, known[np.bincount(seen).argmax()]

    def capitalised(self, words: list[str]) -> list[str]:
        first = next((place for place, word in enumerate(words) if not is_mark(word)), 0)
        if self.capitals > 0 and words[first].islower():
            words[first] = words[first][0].title() + words[first][1:]
        return words

    def surface(self, words: Sequence[str], entries: Sequence[Word]) -> Surface:
        text, offsets, multiwords = "", list[Span](), []
        keys = [*(word.lower() for word in words), ""]
        while (place := len(offsets)) < len(words):
            text += " " * (place > 0 and self.has_space(keys[place - 1], keys[place]))
            token, cat = self.tokens.get((keys[place], keys[place + 1]), ("", None))
            if token and _joins(entries[place + 1], cat):
                if token == keys[place] + keys[place + 1]:
                    token = words[place] + words[place + 1]
                elif words[place][0].isupper():
                    token = token.capitalize()
                multiwords.append((place, place + 2))
                offsets += word_offsets(token, words[place : place + 2], len(text))
            else:
                token = words[place]
                offsets.append((len(text), len(text) + len(token)))
            text += token
        return Surface(text, tuple(offsets), tuple(multiwords))

    def _has_space(self, left: str, right: str) -> bool:
        letters, *sides, pair = _contexts(left, right)
        closes = (
            right[0] in ".,;:!?" or right in ("'s", "n't") or unicodedata.category(right[0]) == "Pe"
        )
        usual = self._share(letters, float(not closes and unicodedata.category(left[-1]) != "Ps"))
        # Either word may insist on what its letters do not suggest.
        share = max((self._share(side, usual) for side in sides), key=lambda p: abs(p - usual))
        return self._share(pair, share) > 0.5

    def _share(self, context: tuple, prior: float) -> float:
        spaced, joined = self.spaces.get((context, True), 0), self.spaces.get((context, False), 0)
        return (spaced + 2 * prior) / (spaced + joined + 2)


def _joins(second: Word, cat: object) -> bool:
    """A word in a fixed expression may have any category, as *le* has in *au moins*."""
    return second.cell.cat == cat or (second.is_fixed and not second.lemma)


def _contexts(left: str, right: str) -> list[tuple]:
    end, start = (unicodedata.category(c) if c.isalnum() else c for c in (left[-1:], right[:1]))
    # That "does" joins "n't" says nothing of "does that".
    start += "'" * (right[1:2] == "'")
    return [(end, start), (left, start, "left"), (end, right, "right"), (left, right, "both")]

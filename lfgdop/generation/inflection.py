"""A lemma's form in a cell.

A form that the corpus lacks is made by analogy with the lemmas that end as this one does: *blicked*
like *kicked*. It is made from another of the lemma's forms where the two nearly always differ in
one way, as *parcouru* and *parcourue* do, and otherwise from the lemma.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache, partial
from heapq import nlargest
from os.path import commonprefix

from lfgdop.generation.lexicon import FREQUENT, OPEN_CLASS, Cell, Lexicon
from lfgdop.text.dictionary import english_dictionary
from lfgdop.text.lemmas import analogy

REGULAR, FEWEST = 0.9, 3
"""One cell follows from another if this share of their lemmas agree, and at least so many."""
BARE = 0.95
"""The share of a cell's forms that must be their lemmas, or be in a dictionary under one tag."""
SAMPLE = 100
"""About how many of a cell's lemmas are compared."""
VOWELS = frozenset("aeiouy\u0131")

Change = tuple[str, str]
"""An ending, and what takes its place."""
SAME = ("", "")


class Inflection:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.words = lexicon, lexicon.words
        self.forms = lru_cache(maxsize=1 << 15)(self._forms)
        self._analogy, self._change = cache(self._find_analogy), cache(self._find_change)
        self._models, self._is_bare = cache(self._find_models), cache(self._find_is_bare)
        self._votes, self._uses_of_tag = cache(self._find_votes), cache(self._find_uses_of_tag)

    def _forms(self, lemma: str, cell: Cell) -> dict[str, int]:
        """Each form in lower case, the commonest first. There is none if no analogy applies."""
        known = self.words[cell].get(lemma)
        total = known.total() if known else 0
        # A form that is seen once, where another is expected, is a slip of the pen.
        if total < 2 and lemma not in ("", "pro") and self._is_bare(cell):
            return {lemma.lower(): 1}
        if known:
            usual = {form: n for form, n in known.most_common() if n > 1 or total < FREQUENT}
            return usual or dict(known)
        guess = self._guess(lemma, cell)
        return {guess: 1} if guess else {}

    def nearest(self, lemma: str, cell: Cell) -> str:
        """Where no analogy applies, the lemma's form in the cell that is most like this one."""
        paradigm = self.lexicon.paradigms.get(lemma, ())
        other = min(paradigm, key=lambda each: (each.gives ^ cell.gives).bit_count(), default=None)
        return self._usual(lemma, other) if other else lemma.lower()

    def _guess(self, lemma: str, cell: Cell) -> str | None:
        lower, paradigm = lemma.lower(), self.lexicon.paradigms.get(lemma, ())
        # No analogy leads from "hide" to "hid", so English has the lemmatiser's dictionary too.
        if self.lexicon.is_english and (listed := _dictionary(lower)):
            if tags := [tag for tag in listed if self._has_tag(cell, tag)]:
                # Regular verbs cannot tell "ate" from "eaten", but the whole category can.
                return listed[max(tags, key=partial(self._uses_of_tag, cell.cat))][0]
            # It lists the adjectives that have degrees, and "beautiful" is not one.
            if "JJ" in listed and (self._has_tag(cell, "JJR") or self._has_tag(cell, "JJS")):
                return None
        changes = [(change, other) for other in paradigm if (change := self._change(other, cell))]
        for (old, new), other in sorted(changes, key=lambda each: len("".join(each[0]))):
            if (form := self._usual(lemma, other)).endswith(old):
                return form.removesuffix(old) + new
        # An ending may harmonise with the last vowel, so the lemmas that share it are asked first.
        return self._analogy(cell, _last_vowel(lower))(lower) or self._analogy(cell, None)(lower)

    def _usual(self, lemma: str, cell: Cell) -> str:
        forms = self.words[cell][lemma]
        return max(forms, key=forms.__getitem__)

    def _find_analogy(self, cell: Cell, vowel: str | None) -> Callable[[str], str | None]:
        return analogy((a, b) for a, b, last in self._models(cell) if vowel in (last, None))

    def _find_models(self, cell: Cell) -> list[tuple[str, str, str]]:
        """Its lemmas, each with its form and its last vowel.

        A cell with few also learns from those of its category that are spelled alike.
        """
        cells = [cell]
        if len(self.words[cell]) < OPEN_CLASS:
            cells += [c for c in self.lexicon.cells[cell.cat] if self._change(c, cell) == SAME]
        return [
            (lemma.lower(), self._usual(lemma, each), _last_vowel(lemma.lower()))
            for each in cells
            for lemma in self.words[each]
        ]

    def _find_is_bare(self, cell: Cell) -> bool:
        """Whether its forms are just their lemmas."""
        same = [lemma.lower() in forms for lemma, forms in self.words[cell].items()]
        return sum(same) >= BARE * len(same)

    def _find_change(self, source: Cell, cell: Cell) -> Change | None:
        """The one that leads from a cell's forms to another's, if there is one."""
        shared = sorted(self.words[source].keys() & self.words[cell].keys())
        least = min(len(self.words[cell]), FEWEST)
        if not shared or len(shared) < least:
            return None
        changes = Counter(
            _difference(self._usual(lemma, source), self._usual(lemma, cell))
            for lemma in _sample(shared)
        )
        change, count = changes.most_common(1)[0]
        is_regular = count >= REGULAR * changes.total() and (count >= FEWEST or change == SAME)
        return change if is_regular else None

    def _has_tag(self, cell: Cell, tag: str) -> bool:
        """Whether a cell's forms are those that the English dictionary has under some tag."""
        votes, least = self._votes(cell, tag), min(len(self.words[cell]), FEWEST)
        return len(votes) >= least and sum(votes) >= BARE * len(votes)

    def _find_uses_of_tag(self, cat: str, tag: str) -> int:
        largest = nlargest(FEWEST, self.lexicon.cells[cat], lambda cell: len(self.words[cell]))
        return sum(sum(self._votes(cell, tag)) for cell in largest)

    def _find_votes(self, cell: Cell, tag: str) -> list[bool]:
        return [
            self._usual(lemma, cell) in listed
            for lemma in _sample(list(self.words[cell]))
            if (listed := _dictionary(lemma).get(tag))
        ]


def _sample(lemmas: list[str]) -> list[str]:
    return lemmas[:: len(lemmas) // SAMPLE + 1]


@lru_cache(maxsize=1 << 14)
def _difference(old: str, new: str) -> Change:
    size = len(commonprefix([old, new]))  # noqa: RUF071
    return old[size:], new[size:]


def _last_vowel(word: str) -> str:
    for letter in reversed(word):
        if unicodedata.normalize("NFD", letter)[0] in VOWELS:
            return letter
    return ""


@lru_cache(maxsize=1 << 12)
def _dictionary(lemma: str) -> dict[str, tuple[str, ...]]:
    listed = english_dictionary().getAllInflections(lemma)
    # It leaves out a participle that is spelled as the past tense is, or one of its spellings.
    is_like_past = "VBD" in listed and set(listed.get("VBN", ())) < set(listed["VBD"])
    return listed | {"VBN": listed["VBD"]} if is_like_past else listed

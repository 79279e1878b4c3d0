"""A lemma's form in a cell.

A form that the corpus lacks comes from another cell that is always spelled alike (*eaten*, passive
or perfect), and otherwise from the lemmas that end as this one does (*blicked*, like *kicked*).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container
from functools import cache, lru_cache
from os.path import commonprefix

from lfgdop.generation.lexicon import FREQUENT, OPEN_CLASS, Cell, Lexicon
from lfgdop.text.lemmas import analogy

ALIKE = 0.95
"""Two cells are spelled alike if this share of their lemmas are."""
SAMPLE = 200
"""About how many of a cell's lemmas are compared with the dictionary."""


class Inflection:
    def __init__(self, lexicon: Lexicon, is_english: bool) -> None:
        self.lexicon, self.words, self.is_english = lexicon, lexicon.words, is_english
        self.forms = lru_cache(maxsize=1 << 15)(self._forms)
        self._analogy, self._is_alike = cache(self._find_analogy), cache(self._find_is_alike)
        self._is_bare = cache(self._find_is_bare)

    def _forms(self, lemma: str, cell: Cell) -> dict[str, int]:
        """Each form in lower case, the commonest first. There is none if no analogy applies."""
        known, lower = self.words[cell].get(lemma, Counter()), lemma.lower()
        # A form that is seen once, where another is expected, is a slip of the pen.
        if known.total() < 2 and lemma not in ("", "pro") and self._is_bare(cell):
            return {lower: 1}
        if known:
            return {
                form: n for form, n in known.most_common() if n > 1 or known.total() < FREQUENT
            } or dict(known)
        for other, _ in self.lexicon.paradigms.get(lemma, Counter()).most_common():
            if self._is_alike(other, cell):
                return self.forms(lemma, other)
        guess = self._analogy(cell)(lower)
        if self.is_english and guess != lower:
            for tag, listed in _dictionary(lower).items():
                if self._is_alike(tag, cell):
                    return {listed[0]: 1}
        return {guess: 1} if guess else {}

    def nearest(self, lemma: str, cell: Cell) -> str:
        """Where no analogy applies, the lemma's form in the cell that is most like this one."""
        paradigm = self.lexicon.paradigms.get(lemma, ())
        other = min(paradigm, key=lambda each: (each.gives ^ cell.gives).bit_count(), default=None)
        return self._usual(lemma, other) if other else lemma.lower()

    def spelled(self, lemma: str, form: str) -> str:
        """A form with its lemma's capitals or, for a pronoun or a function word, its usual ones."""
        if known := self.lexicon.spellings.get((lemma, form)):
            return max(known, key=known.__getitem__)
        if form == lemma.lower():
            return lemma
        size = len(commonprefix([lemma.lower(), form]))  # noqa: RUF071
        return lemma[:size] + form[size:]

    def _usual(self, lemma: str, cell: Cell) -> str:
        forms = self.words[cell][lemma]
        return max(forms, key=forms.__getitem__)

    def _find_analogy(self, cell: Cell) -> Callable[[str], str | None]:
        """A cell with few lemmas also learns from those of its category that are spelled alike."""
        cells = [cell]
        if len(self.words[cell]) < OPEN_CLASS:
            cells += [each for each in self.lexicon.cells[cell.cat] if self._is_alike(each, cell)]
        return analogy(
            (lemma.lower(), self._usual(lemma, c)) for c in cells for lemma in self.words[c]
        )

    def _find_is_bare(self, cell: Cell) -> bool:
        """Whether its forms are just their lemmas."""
        same = [lemma.lower() in forms for lemma, forms in self.words[cell].items()]
        return sum(same) >= ALIKE * len(same)

    def _find_is_alike(self, source: Cell | str, cell: Cell) -> bool:
        """``source`` is a cell, or a tag in the English dictionary."""
        lemmas = list(self.words[cell])
        others: dict[str, Container[str] | None]
        if isinstance(source, str):
            others = {
                each: _dictionary(each).get(source) for each in lemmas[:: len(lemmas) // SAMPLE + 1]
            }
        else:
            others = {each: self.words[source].get(each) for each in lemmas}
        votes = [self._usual(lemma, cell) in forms for lemma, forms in others.items() if forms]
        return len(votes) >= min(len(lemmas), 3) and sum(votes) >= ALIKE * len(votes)


@lru_cache(maxsize=1 << 12)
def _dictionary(lemma: str) -> dict[str, tuple[str, ...]]:
    """No analogy leads from *hide* to *hid*, so English has the lemmatiser's dictionary too."""
    from lemminflect import getAllInflections

    listed = getAllInflections(lemma)
    # It leaves out a participle that is spelled as the past tense is.
    return {"VBN": listed["VBD"]} | listed if "VBD" in listed else listed

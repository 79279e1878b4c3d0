"""The corpus's words, looked up by what they say.

A *cell* is a place in a paradigm: a category with an inflection. A lemma that the corpus lacks in
a cell takes its form from another cell that is always spelled alike (*eaten*, passive or perfect),
and otherwise from the lemmas that end as it does (*blicked*, like *kicked*).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import product
from math import log
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.descriptions import STEM
from lfgdop.generation.examples import Examples, Frame, is_mark
from lfgdop.generation.features import Features, union
from lfgdop.text.lemmas import analogy

BORROWING = 3.0
"""The count that a lemma's unseen cells in a category share."""
OPEN_CLASS = 20
"""A cell with so many lemmas takes a new one freely."""
FREQUENT = 10
"""A lemma with so many tokens has shown what it demands."""
ALIKE = 0.95
"""Two cells are spelled alike if this share of their lemmas are."""
RARE = 1e-4
"""The weight of what the corpus gives no reason to expect."""
OFTEN = 0.05
"""An attribute may be left to other phrases if they have this share of its uses."""
INITIAL = 0.01
"""How far the first word of a sentence shows a word's capitals."""


class Cell(NamedTuple):
    cat: str
    gives: int


class Word(NamedTuple):
    """A word in a sentence. The input may have fixed its form, as ``PFORM on`` does."""

    cell: Cell
    gives: int
    lemma: str
    form: str
    is_fixed: bool


class Lexicon:
    def __init__(self, examples: Examples, features: Features, is_english: bool) -> None:
        self.features, self.is_english = features, is_english
        self.words: dict[Cell, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        """By cell and lemma. A word with no semantic form has the lemma ""."""
        self.paradigms: dict[str, Counter[Cell]] = defaultdict(Counter)
        self.cells: dict[str, Counter[Cell]] = defaultdict(Counter)
        """Those of the words with a semantic form, by category."""
        self.rests: dict[Cell | str, Counter[tuple[Frame, int, int]]] = defaultdict(Counter)
        """The rest of an entry, by cell and by category: its frame, objects' case and pro."""
        self.cell_of = self._read(examples)
        self.totals = {cat: cells.total() for cat, cells in self.cells.items()}
        features.close()
        self._lend_clause_types()
        self.openness = {
            cell: min(1.0, len(self.words[cell]) / OPEN_CLASS) ** 2 * count / self.totals[cat]
            for cat, cells in self.cells.items()
            for cell, count in cells.items()
        }
        """Each cell's share of the new lemmas in its category."""
        rests = {rest for each in self.rests.values() for rest in each}
        self.pros, self.shared = union(pro for _, _, pro in rests), self._shared()
        self.governed = {name for frame, _, _ in rests for part in frame for name in part}
        self.endings = cache(self._endings)
        remember: Callable = lru_cache(maxsize=1 << 15)
        self.forms, self.chance = remember(self._forms), remember(self._chance)
        self.analogy, self.is_alike = cache(self._analogy), cache(self._is_alike)
        self.lemmas, self.is_bare = cache(self._lemmas), cache(self._is_bare)
        self.kinship, self.twins = cache(self._kinship), remember(self._twins)

    def _read(self, examples: Examples) -> dict[int, Cell]:
        """Returns the cell of each leaf that has no semantic form."""
        subtrees, features, words = examples.subtrees, self.features, examples.words
        uses = examples.leaf[words] * len(examples.names) + examples.cat[words]
        uses, inverse, counts = np.unique(uses, return_inverse=True, return_counts=True)
        inside = np.bincount(inverse, np.where(examples.is_initial, INITIAL, 1.0))

        mask = cache(lambda part, lemma: features.mask(subtrees.description(part), lemma))

        @cache
        def read(entry: int, lemma: str) -> tuple[int, tuple[Frame, int, int] | None]:
            frame, inflection, pro = (mask(part, lemma) for part in subtrees.parts[entry].tolist())
            gives, form = frame | inflection | pro, subtrees.description(entry).form()
            if not form:
                return gives, None
            case = sum(bit for bit, each in features.of_mask(frame) if each.attribute == "CASE")
            return gives & ~(case | pro), ((form.args, form.nonthematic), case, pro)

        self.spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        names, found, entries = list(examples.names), {}, Counter[tuple]()
        has_stems = [text.count(STEM) > ('[0, "PRED"' in text) for text in subtrees.descriptions]
        for use, count, weight in zip(uses.tolist(), counts.tolist(), inside.tolist(), strict=True):
            leaf, cat = divmod(use, len(names))
            word, lemma, entry = subtrees.leaves[leaf]
            gives, rest = read(entry, lemma * has_stems[entry])
            cell, lemma = Cell(str(names[cat]), gives), lemma if rest else ""
            self.words[cell][lemma][word.lower()] += count
            self.paradigms[lemma][cell] += count
            if lemma in ("", "pro"):
                self.spellings[lemma, word.lower()][word] += weight
            if rest:
                entries[cell, rest] += count
            else:
                found[leaf] = cell
        for (cell, rest), count in entries.items():
            self.cells[cell.cat][cell] += count
            self.rests[cell][rest] += count
            self.rests[cell.cat][rest] += count
        return found

    def _lend_clause_types(self) -> None:
        """Any auxiliary may be in a question, though the corpus has *am* only in statements."""
        known = self.paradigms[""]
        types = self.features.force
        seen = {(cell.cat, cell.gives & types) for cell in known if cell.gives & types}
        for (cell, count), (cat, bit) in product(list(known.items()), sorted(seen)):
            other = Cell(cat, cell.gives & ~types | bit)
            if cell.cat == cat and cell.gives & types and count >= FREQUENT and other not in known:
                known[other], self.words[other] = 1, self.words[cell]

    def spelled(self, lemma: str, form: str) -> str:
        """A form with the capitals that it usually has."""
        if known := self.spellings.get((lemma, form)):
            return max(known, key=known.__getitem__)
        size = next((n for n, (a, b) in enumerate(zip(lemma.lower(), form)) if a != b), len(form))  # noqa: B905
        return lemma[:size] + form[min(size, len(lemma)) :]

    def _chance(self, lemma: str, cell: Cell) -> float:
        """log P(cell | its category, lemma), less for a category unlike those that the lemma has."""
        paradigm, share, total, kinship = (
            self.paradigms.get(lemma, {}),
            self.openness[cell],
            0,
            RARE**2,
        )
        for other, count in paradigm.items():
            kinship = max(kinship, self.kinship(other.cat, cell.cat))
            if other.cat == cell.cat:
                total += count
                if count >= FREQUENT and other != cell and not cell.gives & ~other.gives:
                    share = self.openness[cell] * RARE  # It only drops a demand, as in "a dogs".
        chance = (paradigm.get(cell, 0) + BORROWING * share) / (total + BORROWING)
        return log(chance * kinship if paradigm else chance)

    def _endings(self, frame: Frame, cell: Cell) -> list[tuple[float, int]]:
        """The rests that a cell may have in a frame, with log P(frame, case and pro | cell).

        That is backed off to the category's frames and pros. The likeliest is first.
        """
        own, usual = self.rests[cell], self.rests[cell.cat]
        cases, pros, total = {0: RARE}, {0: RARE}, self.totals[cell.cat]
        for (other, case, pro), count in usual.items():
            pros[pro] = pros.get(pro, 0) + count / total
            if other == frame:
                cases[case] = cases.get(case, 0) + count / total
        size = self.cells[cell.cat][cell] + 1
        weights = [
            (log((own.get((frame, case, pro), 0) + cases[case] * pros[pro]) / size), case | pro)
            for case, pro in product(cases, pros)
        ]
        return sorted(weights, reverse=True)

    def _shared(self) -> int:
        """The bits of the attributes that other phrases often say, as a verb does a noun's CASE."""
        features, uses, outside = self.features, Counter[str](), Counter[str]()
        entries = [(cell.gives, count) for cell, count in self.paradigms[""].items()]
        for cell in self.openness:
            entries += [
                (cell.gives | a | b, count) for (_, a, b), count in self.rests[cell].items()
            ]
        for gives, count in entries:
            for bit, feature in features.of_mask(gives):
                uses[feature.attribute] += count
                outside[feature.attribute] += count * bool(bit & features.agreement)
        return features.with_attribute(
            {name for name in uses if outside[name] > OFTEN * uses[name]}
        )

    def _lemmas(self, cat: str) -> set[str]:
        return {lemma for cell in self.cells[cat] for lemma in self.words[cell]}

    def _kinship(self, first: str, second: str) -> float:
        """How far two categories have the same lemmas."""
        lemmas = self.lemmas(first), self.lemmas(second)
        return max(len(lemmas[0] & lemmas[1]) / min(map(len, lemmas)), RARE) ** 2

    def _forms(self, lemma: str, cell: Cell) -> dict[str, int]:
        """Each form in lower case, with its count. There is none if no analogy applies."""
        known = self.words[cell].get(lemma)
        if (not known or known.total() == 1) and lemma not in ("", "pro") and self.is_bare(cell):
            return {lemma.lower(): 1}
        if known:
            most = max(known.values())
            # What is rare beside another form, and seen once, is a slip of the pen.
            return {form: n for form, n in known.most_common() if n > 1 or most < FREQUENT}
        for other, _ in self.paradigms.get(lemma, Counter()).most_common():
            if self.is_alike(other, cell):
                return self.forms(lemma, other)
        guess = self.analogy(cell)(lemma.lower())
        if self.is_english and guess != lemma.lower() and not is_mark(lemma):
            for tag, listed in _dictionary(lemma.lower()).items():
                if self.is_alike(tag, cell):
                    return {listed[0]: 1}
        return {guess: 1} if guess else {}

    def nearest(self, lemma: str, cell: Cell) -> str:
        """Where no analogy applies, the lemma's form in the cell that is most like this one."""
        paradigm = self.paradigms.get(lemma, ())
        other = min(paradigm, key=lambda each: (each.gives ^ cell.gives).bit_count(), default=None)
        return self._usual(lemma, other) if other else lemma.lower()

    def _usual(self, lemma: str, cell: Cell) -> str:
        forms = self.words[cell][lemma]
        return max(forms, key=forms.__getitem__)

    def _analogy(self, cell: Cell) -> Callable[[str], str | None]:
        return analogy((lemma.lower(), self._usual(lemma, cell)) for lemma in self.words[cell])

    def _is_bare(self, cell: Cell) -> bool:
        """Whether its forms are just their lemmas."""
        same = [lemma.lower() in forms for lemma, forms in self.words[cell].items()]
        return sum(same) >= ALIKE * len(same)

    def _is_alike(self, source: Cell | str, cell: Cell) -> bool:
        """``source`` is a cell, or a tag in the English dictionary."""
        lemmas, votes = list(self.words[cell]), []
        if isinstance(source, str):
            for lemma in lemmas[:: len(lemmas) // 200 + 1]:
                if listed := _dictionary(lemma).get(source):
                    votes.append(self._usual(lemma, cell) in listed)
        else:
            for lemma in (each for each in lemmas if each in self.words[source]):
                votes.append(self._usual(lemma, cell) in self.words[source][lemma])
        return len(votes) > 2 and sum(votes) >= ALIKE * len(votes)

    def _twins(self, lemma: str, cell: Cell) -> list[Cell]:
        """The lemma's cells that say only part of what one does, as *l'* does of *la*."""
        return [
            other
            for other in self.paradigms.get(lemma, ())
            if other.cat == cell.cat and other != cell and not other.gives & ~cell.gives
        ]


@lru_cache(maxsize=1 << 12)
def _dictionary(lemma: str) -> dict[str, tuple[str, ...]]:
    """No analogy leads from *hide* to *hid*, so English has the lemmatiser's dictionary too."""
    from lemminflect import getAllInflections

    return getAllInflections(lemma)

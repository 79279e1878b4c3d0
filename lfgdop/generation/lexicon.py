"""The corpus's words, looked up by what they say.

A *cell* is a place in a paradigm: a category with an inflection, such as N with NUM pl.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import product
from math import log
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.descriptions import SELF, STEM, WORD
from lfgdop.generation.examples import Examples, Frame
from lfgdop.generation.features import Features, union
from lfgdop.lfg import SemanticForm

BORROWING = 3.0
"""The count that a lemma's unseen cells in a category share."""
OPEN_CLASS = 20
"""A cell with so many lemmas takes a new one freely."""
FREQUENT = 10
"""A lemma with so many tokens has shown what it demands."""
ATTESTED = 3
"""What the corpus has so often is no slip."""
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
        self.examples, self.features, self.is_english = examples, features, is_english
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
        self.openness = self._openness()
        """Each cell's share of the new lemmas in its category."""
        rests = {rest for each in self.rests.values() for rest in each}
        self.pros = union(pro for _, _, pro in rests)
        self.shared = self._shared() & ~features.force
        self.endings = cache(self._endings)
        remember: Callable = lru_cache(maxsize=1 << 15)
        self.chance, self.twins = remember(self._chance), remember(self._twins)
        self.dropped, self.is_idiom = remember(self._dropped), remember(self._is_idiom)
        self._categories = remember(self._find_categories)
        self._lemmas, self._kinship = cache(self._find_lemmas), cache(self._find_kinship)

    def _read(self, examples: Examples) -> dict[int, Cell]:
        """Returns the cell of each leaf."""
        subtrees, features, words = examples.subtrees, self.features, examples.words
        uses = examples.leaf[words] * len(examples.names) + examples.cat[words]
        uses, inverse, counts = np.unique(uses, return_inverse=True, return_counts=True)
        inside = np.bincount(inverse, np.where(examples.is_initial, INITIAL, 1.0))

        mask = cache(lambda part, lemma: features.mask(subtrees.description(part), lemma))

        @cache
        def has_stem(entry: int) -> bool:
            """Whether the lemma is another unit's, as in ``(^ SPEC DET PRED)='the'``."""
            whole = subtrees.description(entry)
            others = [
                value for holder, _, value in whole.equations if holder != whole.variable(SELF)
            ]
            return any(type(value) is SemanticForm and value.lemma == STEM for value in others)

        @cache
        def read(entry: int, lemma: str) -> tuple[int, tuple[Frame, int, int] | None]:
            frame, inflection, pro = (mask(part, lemma) for part in subtrees.parts[entry].tolist())
            gives, form = frame | inflection | pro, subtrees.description(entry).form()
            if not form:
                return gives, None
            case = sum(bit for bit, each in features.of_mask(frame) if each.attribute == "CASE")
            return gives & ~(case | pro), ((form.args, form.nonthematic), case, pro)

        self.spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        names, found, entries = examples.known(), {}, Counter[tuple]()
        for use, count, weight in zip(uses.tolist(), counts.tolist(), inside.tolist(), strict=True):
            leaf, cat = divmod(use, len(names))
            word, lemma, entry = subtrees.leaves[leaf]
            gives, rest = read(entry, lemma * has_stem(entry))
            cell, lemma = Cell(names[cat], gives), lemma if rest else ""
            self.words[cell][lemma][word.lower()] += count
            self.paradigms[lemma][cell] += count
            if lemma in ("", "pro") or lemma.isupper():
                self.spellings[lemma, word.lower()][word] += weight
            if rest:
                entries[cell, rest] += count
            found[leaf] = cell
        for (cell, rest), count in entries.items():
            self.cells[cell.cat][cell] += count
            self.rests[cell][rest] += count
            self.rests[cell.cat][rest] += count
        return found

    def _lend_clause_types(self) -> None:
        """Any auxiliary may be in a question, though the corpus has *am* only in statements.

        It takes the clause types of those with the same attributes, and has the same forms in all.
        """
        features, known = self.features, self.paradigms[""]
        variants, types = defaultdict(list), defaultdict(set)
        for cell in known:
            if bit := cell.gives & features.force:
                own = features.of_mask(cell.gives & ~features.agreement & ~features.hidden)
                group = cell.cat, frozenset(each.attribute for _, each in own)
                variants[group, cell.gives & ~bit].append(cell)
                types[group].add(bit)
        for (group, gives), cells in variants.items():
            forms = sum((self.words[cell][""] for cell in cells), Counter[str]())
            if forms.total() >= ATTESTED:
                cells += [Cell(cells[0].cat, gives | bit) for bit in sorted(types[group])]
            for cell in cells:
                known[cell], self.words[cell][""] = max(known[cell], 1), forms

    def _openness(self) -> dict[Cell, float]:
        """A cell is as open as those that differ from it only in agreement are together."""
        own = ~self.features.agreement
        lemmas: dict[Cell, set[str]] = defaultdict(set)
        cells = {cell: count for each in self.cells.values() for cell, count in each.items()}
        for cell in cells:
            lemmas[Cell(cell.cat, cell.gives & own)].update(self.words[cell])
        found = {}
        for cell, count in cells.items():
            size = len(lemmas[Cell(cell.cat, cell.gives & own)])
            found[cell] = min(1.0, size / OPEN_CLASS) ** 2 * count / self.totals[cell.cat]
        return found

    def usual_category(self, lemma: str) -> str:
        paradigm = self.paradigms.get(lemma) if lemma else None
        return max(paradigm, key=paradigm.__getitem__).cat if paradigm else ""

    def spelled(self, lemma: str, form: str) -> str:
        """A form with its lemma's capitals or, for a pronoun or a function word, its usual ones."""
        if known := self.spellings.get((lemma, form)):
            return max(known, key=known.__getitem__)
        if form == lemma.lower():
            return lemma
        size = len(commonprefix([lemma.lower(), form]))  # noqa: RUF071
        return lemma[:size] + form[size:]

    def atoms(self, cell: Cell, word: str = "") -> dict[str, str]:
        """Those that a word gives to its own unit."""
        return {
            attribute: word if value == WORD else value
            for _, (place, attribute, value) in self.features.of_mask(cell.gives)
            if place == (0, ()) and type(value) is str
        }

    def marker(self, role: str) -> dict[str, str]:
        """The atoms of the word that most often marks a function, as *by* does an agent."""
        examples, words = self.examples, self.examples.words
        is_marker = examples.is_named[words] & ~examples.has_form[words]
        in_role = examples.role[examples.top[words]] == examples.names.get(role, -1)
        if not len(markers := words[is_marker & in_role]):
            return {}
        leaf = int(np.bincount(examples.leaf[markers]).argmax())
        return self.atoms(self.cell_of[leaf], examples.subtrees.leaves[leaf].word.lower())

    def _is_idiom(self, word: str, cell: Cell, following: str) -> bool:
        """Whether the corpus often has an entry before some word, as in *a few dogs*."""
        examples, names = self.examples, self.examples.names
        forms = examples.word[examples.words]
        is_pair = (forms[:-1] == names.get(word, -1)) & (forms[1:] == names.get(following, -1))
        leaves = examples.leaf[examples.words[:-1][is_pair]]
        return sum(self.cell_of[leaf] == cell for leaf in leaves) > 2

    def _chance(self, lemma: str, cell: Cell) -> float:
        """log P(cell | category, lemma), less for a category that the lemma seldom has."""
        paradigm, borrowed = self.paradigms.get(lemma), BORROWING * self.openness[cell]
        if not paradigm:
            return log(self.openness[cell])
        counts, usual = self._categories(lemma)
        # The lemma's rate in this category, beside its rate in its commonest.
        rate = (counts.get(cell.cat, 0) + BORROWING) / self.totals[cell.cat]
        suits = min(1.0, rate / usual) * max([self._kinship(cat, cell.cat) for cat in counts])
        chance = (paradigm.get(cell, 0) + borrowed) / (counts.get(cell.cat, 0) + BORROWING)
        return log(suits * chance * (RARE if self.dropped(lemma, cell) else 1))

    def _find_categories(self, lemma: str) -> tuple[dict[str, int], float]:
        """A lemma's count in each category, and its share of the one that it has most often."""
        counts = Counter[str]()
        for cell, count in self.paradigms[lemma].items():
            counts[cell.cat] += count
        cat, count = counts.most_common(1)[0]
        return counts, count / self.totals[cat]

    def _dropped(self, lemma: str, cell: Cell) -> int:
        """The agreement that a cell lacks and the lemma nearly always has, as in *a dogs*."""
        features, paradigm = self.features, self.paradigms.get(lemma) if lemma else None
        if not paradigm:
            return 0
        usual, count = paradigm.most_common(1)[0]
        if count < FREQUENT * (2 * paradigm[cell] + 1):
            return 0
        differing = (usual.gives ^ cell.gives) & ~features.hidden
        if not differing & (cell.gives | ~self.shared):
            return differing
        # What a determiner demands of its noun, it demands in any cell that it borrows.
        attested = cell.gives & union(each.gives for each in paradigm)
        return usual.gives & features.upward & ~cell.gives & ~features.bars(attested)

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
                outside[feature.attribute] += count * bool(bit & features.agreement & ~self.pros)
        return features.with_attribute(
            {name for name in uses if outside[name] > OFTEN * uses[name]}
        )

    def _find_lemmas(self, cat: str) -> set[str]:
        return {lemma for cell in self.cells[cat] for lemma in self.words[cell]}

    def _find_kinship(self, first: str, second: str) -> float:
        """How far two categories have the same lemmas."""
        lemmas = self._lemmas(first), self._lemmas(second)
        return max(len(lemmas[0] & lemmas[1]) / min(map(len, lemmas)), RARE) ** 2

    def _twins(self, lemma: str, cell: Cell) -> list[Cell]:
        """The lemma's cells that say only part of what one does, as *l'* does of *la*."""
        cells = (each for each in self.paradigms.get(lemma, ()) if each.cat == cell.cat)
        return [each for each in cells if each != cell and not each.gives & ~cell.gives]

"""A word's form among its neighbours.

*A* and *an* have one entry, as have *not* and *n't*. A form is weighed by its count, and by the
*clues* around it: *an* comes before certain letters, and *n't* after an auxiliary.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Array
from lfgdop.generation.examples import Examples, rows
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Word
from lfgdop.generation.plan import Phrase
from lfgdop.generation.regression import Context, Rivals, Weights

WIDTH, LEAST = 4, 0.02
"""How many spellings of a sentence are kept, and the least share that a form must have."""
START = 3
"""How many letters of the next word are a clue."""
TWIN = 0.2
"""The weight of a form that says less than the chosen one, as *l'* does beside *la*."""


class _Clues(NamedTuple):
    """``next_start`` tells *a unit* from *an uncle*. Only a function word has a ``head``."""

    next_letter: Any
    next_start: Any
    next_word: Any
    cat_before: Any
    letter_before: Any
    word_before: Any
    role: Any
    head: Any


def _contexts(form: Any, first: Any, last: Any, cat: Any, clues: _Clues) -> list[Context]:
    """Forms with the same ``first`` or ``last`` letter share what they learn: those that begin as
    *'m* does need a word before them, and those that end as *l'* does precede a vowel."""
    shared = (first, clues.letter_before), (last, clues.next_letter)
    return [*shared, (form, cat), *((form, clue) for clue in clues)]


class Spelling:
    def __init__(self, examples: Examples, inflection: Inflection) -> None:
        self.inflection, words, known = inflection, examples.words, examples.known()
        cats, forms, has_form = examples.cat[words], examples.word[words], examples.has_form[words]
        phrases, is_inside = examples.top[words], ~examples.is_initial
        following = np.roll(forms * is_inside, -1)
        before = np.roll(forms, 1) * is_inside
        clues = _Clues(
            examples.numbered(lambda n: known[n][:1], following),
            examples.numbered(lambda n: known[n][:START], following),
            following,
            np.roll(cats, 1) * is_inside,
            examples.numbered(lambda n: known[n][-1:], before),
            before,
            examples.role[phrases],
            examples.setting.key[phrases] * ~has_form,
        )
        free = self._with_a_choice(examples)
        lemmas = (examples.key[words] * has_form)[free]
        rivals = Rivals.of(lemmas * len(known) + cats[free], forms[free])
        first = examples.numbered(lambda n: known[n][:1], rivals.outcome)
        last = examples.numbered(lambda n: known[n][-1:], rivals.outcome)
        cases = free[rivals.case]
        contexts = _contexts(rivals.outcome, first, last, cats[cases], rows(clues, cases))
        self.weights = Weights.for_rivals(contexts, rivals, examples.names)

    def _with_a_choice(self, examples: Examples) -> Array:
        """The places of the words whose entry has other forms too, or may have a twin."""
        lexicon, words = self.inflection.lexicon, examples.words
        is_free = np.zeros(len(examples.subtrees.leaves), bool)
        for leaf, cell in lexicon.cell_of.items():
            lemma = examples.subtrees.leaves[leaf].lemma
            forms = lexicon.words[cell].get(lemma) or lexicon.words[cell].get("") or ()
            is_free[leaf] = len(forms) > 1 or bool(cell.gives & lexicon.features.upward)
        is_fixed = examples.is_mark | (examples.is_named & ~examples.has_form)
        return np.flatnonzero(is_free[examples.leaf[words]] & ~is_fixed[words])

    def best(
        self, words: Sequence[Word], phrases: Sequence[Phrase], spare: Sequence[int]
    ) -> list[tuple[float, list[Word]]]:
        """The likeliest spellings, found from the right. The word before has its commonest form.

        ``phrases`` has each word's phrase, and ``spare`` its bits that another word says too.
        """
        found = [(0.0, list(words))]
        for place, word in reversed(list(enumerate(words))):
            if len(options := self._options(word, spare[place])) < 2:
                continue
            longer = []
            for score, spelled in found:
                clues = _clues(spelled, place, phrases)
                weights = {
                    each: count * self._factor(each, clues) for each, count in options.items()
                }
                total, least = sum(weights.values()), LEAST * max(weights.values())
                longer += [
                    (score + log(weight / total), spelled, each)
                    for each, weight in weights.items()
                    if weight > least
                ]
            longer.sort(key=lambda each: -each[0])
            found = [(s, [*old[:place], new, *old[place + 1 :]]) for s, old, new in longer[:WIDTH]]
        return found

    def _factor(self, word: Word, clues: _Clues) -> float:
        form = word.form
        return exp(self.weights.total(_contexts(form, form[0], form[-1], word.cell.cat, clues)))

    def _options(self, word: Word, spare: int) -> dict[Word, float]:
        """Its forms with their counts, or nothing if there is no choice."""
        forms = {} if word.is_fixed else self.inflection.forms(word.lemma, word.cell)
        twins = self.inflection.lexicon.twins(word.lemma, word.cell) if word.lemma and spare else ()
        if not forms or len(forms) + len(twins) == 1:
            return {}
        options = {word._replace(form=form): float(count) for form, count in forms.items()}
        for twin in twins:
            if not (dropped := word.cell.gives & ~twin.gives) & ~spare:
                for form, count in self.inflection.forms(word.lemma, twin).items():
                    if form not in forms and count > 1:
                        other = word._replace(cell=twin, gives=word.gives & ~dropped, form=form)
                        options[other] = TWIN * count
        return options


def _clues(words: Sequence[Word], place: int, phrases: Sequence[Phrase]) -> _Clues:
    following = words[place + 1].form.lower() if place + 1 < len(words) else ""
    cat, before = (words[place - 1].cell.cat, words[place - 1].form.lower()) if place else ("", "")
    head = "" if words[place].lemma else phrases[place].key
    return _Clues(
        following[:1],
        following[:START],
        following,
        cat,
        before[-1:],
        before,
        phrases[place].role,
        head,
    )

"""A word's form among its neighbours.

*A* and *an* have one entry, as have *not* and *n't*. A form is weighed by its count, and by how
likely it makes each *clue* around it: after *an*, the next letter is seldom *d*, and before *n't*
there is seldom a name.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.generation.examples import Examples
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Word
from lfgdop.generation.plan import Phrase
from lfgdop.generation.votes import Context, Votes

DOUBT = 1.0
WIDTH, LEAST = 4, 0.02
"""How many spellings of a sentence are kept, and the least share that a form must have."""
TWIN = 0.2
"""The weight of a form that says less than the chosen one, as *l'* does beside *la*."""


class _Form(NamedTuple):
    cat: Any
    form: Any
    first: Any
    last: Any


class _Clues(NamedTuple):
    """The word before is known by its lemma, if it has one. Only a function word has a ``head``."""

    next_letter: Any
    next_word: Any
    cat_before: Any
    word_before: Any
    role: Any
    head: Any


def _chains(word: _Form, clues: _Clues) -> list[list[Context]]:
    """For each clue, what it is predicted from. All that end as *l'* does precede a vowel."""
    cat, form, first, last = word
    return [
        [(), (last,), (cat, form)],
        [(clues.next_letter,), (clues.next_letter, cat, form)],
        [(), (first,), (cat, form)],
        [(clues.cat_before,), (clues.cat_before, cat, form)],
        [(cat,), (cat, form)],
        [(cat,), (cat, form)],
    ]


class Spelling:
    def __init__(self, examples: Examples, inflection: Inflection) -> None:
        self.inflection, self.names, words = inflection, examples.names, examples.words
        known, cats, forms = examples.known(), examples.cat[words], examples.word[words]
        first = examples.numbered(lambda n: known[n][:1], forms)
        last = examples.numbered(lambda n: known[n][-1:], forms)
        has_form, phrases = examples.has_form[words], examples.top[words]
        keys, is_inside = np.where(has_form, examples.key[words], forms), ~examples.is_initial
        clues = _Clues(
            np.roll(first * is_inside, -1),
            np.roll(forms * is_inside, -1),
            np.roll(cats, 1) * is_inside,
            np.roll(keys, 1) * is_inside,
            examples.role[phrases],
            examples.setting.key[phrases] * ~has_form,
        )
        chains = _chains(_Form(cats, forms, first, last), clues)
        self.votes = [
            Votes([chain], clue, self.names, DOUBT)
            for chain, clue in zip(chains, clues, strict=True)
        ]
        self._likelihood = lru_cache(maxsize=1 << 14)(self._find_likelihood)

    def best(
        self, words: Sequence[Word], phrases: Sequence[Phrase], spare: Sequence[int]
    ) -> list[tuple[float, list[Word]]]:
        """The likeliest spellings, found from the right.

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
                    each: count * self._likelihood(each.cell.cat, each.form, clues)
                    for each, count in options.items()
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

    def _find_likelihood(self, cat: str, form: str, clues: _Clues) -> float:
        likelihood, chains = 1.0, _chains(_Form(cat, form, form[:1], form[-1:]), clues)
        for votes, chain, clue in zip(self.votes, chains, clues, strict=True):
            likelihood *= votes.chance(chain, self.names.get(clue, -1))
        return likelihood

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
    cat, before = "", ""
    if place:
        cat = words[place - 1].cell.cat
        before = phrases[place - 1].key if words[place - 1].lemma else words[place - 1].form
    head = "" if words[place].lemma else phrases[place].key
    return _Clues(following[:1], following, cat, before, phrases[place].role, head)

"""A word's form among its neighbours.

*A* and *an* have one entry, as have *not* and *n't*. The next word and the one before choose.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log
from typing import Any

import numpy as np

from lfgdop.generation.examples import Examples
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Word
from lfgdop.generation.votes import Chains, Votes

PRIOR = 0.5
WIDTH, LEAST = 4, 0.02
"""How many spellings of a sentence are kept, and the least share that a form must have."""
TWIN = 0.2
"""The weight of a form that says less than the chosen one, as *l'* does beside *la*."""
STARTS = (1, 2, None)
"""How many letters of the next word are looked at."""


def _chains(cat: Any, starts: Sequence[Any], before: Sequence[Any], head: Any) -> Chains:
    """``before`` is a category, a last letter and a lemma. A function word has a ``head``."""
    return [
        [(cat,)],
        [(cat, start) for start in starts],
        [(cat, *before[:size]) for size in (1, 2, 3)],
        [(cat, head)],
    ]


class Spelling:
    def __init__(self, examples: Examples, inflection: Inflection) -> None:
        self.inflection, self.names, words = inflection, examples.names, examples.words
        known, cat, forms = examples.known(), examples.cat[words], examples.word[words]
        following = np.roll(forms * ~examples.is_initial, -1)
        starts = [examples.numbered(lambda n, end=end: known[n][:end], following) for end in STARTS]
        final = examples.numbered(lambda n: known[n][-1:], forms)
        before = np.roll([cat, final, (examples.key * examples.has_form)[words]], 1, axis=1)
        head = examples.setting.key[examples.top[words]] * ~examples.has_form[words]
        chains = _chains(cat, starts, list(before * ~examples.is_initial), head)
        self.votes = Votes(chains, forms, self.names, PRIOR)

    def best(
        self, words: Sequence[Word], keys: Sequence[str], spare: Sequence[int]
    ) -> list[tuple[float, list[Word]]]:
        """The likeliest spellings, found from the right.

        ``keys`` has the lemma of each word's phrase, and ``spare`` its bits that another says too.
        """
        found = [(0.0, list(words))]
        for place, word in reversed(list(enumerate(words))):
            if len(options := self._options(word, spare[place])) < 2:
                continue
            last, head = words[place - 1], None if word.lemma else keys[place] or None
            before = (last.cell.cat, last.form[-1], last.lemma and keys[place - 1])
            numbers, longer = [self.names.get(each.form, 0) for each in options], []
            for score, spelled in found:
                following = spelled[place + 1].form if place + 1 < len(words) else ""
                starts = [following[:end] for end in STARTS]
                chains = _chains(word.cell.cat, starts, before if place else ("",) * 3, head)
                factors = self.votes.factors(chains, numbers)
                weights = [a * b for a, b in zip(options.values(), factors, strict=True)]
                longer += [
                    (score + log(weight / sum(weights)), spelled, each)
                    for each, weight in zip(options, weights, strict=True)
                    if weight > LEAST * max(weights)
                ]
            longer.sort(key=lambda each: -each[0])
            found = [(s, [*old[:place], new, *old[place + 1 :]]) for s, old, new in longer[:WIDTH]]
        return found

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

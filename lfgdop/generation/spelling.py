"""A word's form among its neighbours.

*A* and *an* have one entry, as have *not* and *n't*. The next word and the one before choose.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log
from typing import Any

import numpy as np

from lfgdop.generation.examples import Examples
from lfgdop.generation.lexicon import Lexicon, Word
from lfgdop.generation.votes import Chains, Votes

WIDTH, LEAST = 4, 0.02
"""How many spellings of a sentence are kept, and the least share that a form must have."""
TWIN = 0.2
"""The weight of a form that says less than the chosen one, as *l'* does beside *la*."""


def _chains(
    cat: Any,
    initial: Any,
    following: Any,
    cat_before: Any,
    lemma_before: Any,
    final: Any,
    head: Any,
) -> Chains:
    return [
        [(cat,)],
        [(cat, initial), (cat, following)],
        [(cat, cat_before), (cat, cat_before, final), (cat, cat_before, final, lemma_before)],
        [(cat, head)],
    ]


class Spelling:
    def __init__(self, examples: Examples, lexicon: Lexicon) -> None:
        self.lexicon, self.names, words = lexicon, examples.names, examples.words
        known, cat = list(self.names), examples.cat[words]
        following = np.append(examples.word[words[1:]], 0)
        initial = examples.numbered(lambda n: str(known[n])[:1], following)
        final = examples.numbered(lambda n: str(known[n])[-1:], examples.word[words])
        before = np.roll([cat, (examples.key * examples.has_form)[words], final], 1, axis=1)
        before *= ~examples.is_initial
        head = examples.setting.key[examples.top[words]] * ~examples.has_form[words]
        chains = _chains(cat, initial, following, *before, head)
        self.votes = Votes(chains, examples.word[words], self.names)

    def best(
        self, words: Sequence[Word], keys: Sequence[str], spare: Sequence[int]
    ) -> list[tuple[float, list[Word]]]:
        """The likeliest spellings, found from the right.

        ``keys`` has the lemma of each word's phrase, and ``spare`` its bits that another says too.
        """
        found: list[tuple[float, Any]] = [(0.0, None)]
        for place in reversed(range(len(words))):
            options = self._options(words[place], spare[place])
            if len(options) == 1:
                found = [(score, (words[place], rest)) for score, rest in found]
                continue
            word, longer = words[place], []
            last = words[place - 1]
            before = (
                (last.cell.cat, last.lemma and keys[place - 1], last.form[-1])
                if place
                else ("",) * 3
            )
            numbers = [self.names.get(each.form, 0) for each in options]
            for score, rest in found:
                following = rest[0].form if rest else ""
                head = "" if word.lemma else keys[place]
                chains = _chains(word.cell.cat, following[:1], following, *before, head or None)
                factors = self.votes.factors(chains, numbers)
                weights = [a * b for a, b in zip(options.values(), factors, strict=True)]
                total = sum(weights)
                for each, weight in zip(options, weights, strict=True):
                    if weight > LEAST * max(weights):
                        longer.append((score + log(weight / total), (each, rest)))
            found = sorted(longer, key=lambda each: -each[0])[:WIDTH]
        return [(score, _listed(rest)) for score, rest in found]

    def _options(self, word: Word, spare: int) -> dict[Word, float]:
        if word.is_fixed:
            return {word: 1.0}
        forms = self.lexicon.forms(word.lemma, word.cell)
        options = (
            {word._replace(form=form): float(n) for form, n in forms.items()}
            if len(forms) > 1
            else {word: float(forms.get(word.form, 1))}
        )
        for twin in self.lexicon.twins(word.lemma, word.cell) if word.lemma and spare else ():
            if not (dropped := word.cell.gives & ~twin.gives) & ~spare:
                for form, count in self.lexicon.forms(word.lemma, twin).items():
                    if form not in forms and count > 1:
                        options[Word(twin, word.gives & ~dropped, word.lemma, form, False)] = (
                            TWIN * count
                        )
        return options


def _listed(chain: Any) -> list[Word]:
    words = []
    while chain:
        word, chain = chain
        words.append(word)
    return words

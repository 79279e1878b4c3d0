"""Phrases that are said after the word above their head: *more chairs than we need*."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Mapping

import numpy as np

from lfgdop.dop.annotated.descriptions import MOTHER, SELF, Description
from lfgdop.generation.examples import LAST, Examples
from lfgdop.generation.options import Choice
from lfgdop.generation.plan import Phrase
from lfgdop.lfg import MEMBERS, links

FEWEST = 3
"""How many examples show that a word's phrase is extraposed."""


class Extraposition:
    """A modifier's daughter is extraposed if the corpus mostly does that with its word, under
    a head of the same category. Only a modifier that precedes its head shows the difference."""

    def __init__(self, examples: Examples, governable: frozenset[str]) -> None:
        self._staying = {*governable, MEMBERS, LAST}
        daughters, owner, setting = examples.daughters, examples.owner, examples.setting
        head = np.zeros_like(owner)
        head[examples.top[examples.heads]] = examples.heads
        precedes = np.arange(len(owner)) < head[owner]
        before, after = (
            examples.counted(setting.cat[each], setting.cat[owner[each]])
            for each in (daughters[precedes[daughters]], daughters[~precedes[daughters]])
        )
        self._preceding = set(before - after)
        """The categories of a modifier and of a head that it mostly precedes."""

        is_far = examples.annotated(lambda each: _is_far(each, examples.roles))[daughters]
        far, near = daughters[is_far], daughters[~is_far & precedes[owner[daughters]]]
        moved = examples.counted(setting.key[far], setting.cat[far], setting.cat[owner[far]])
        self._usual = Counter({kind: count for kind, count in moved.items() if count >= FEWEST})
        staying = [examples.names[role] for role in self._staying]
        near = near[~np.isin(examples.role[owner[near]], staying)]
        kinds = setting.key[near], setting.cat[near], setting.cat[owner[owner[near]]]
        self._usual -= examples.counted(*kinds)

    def among(self, choices: Mapping[Phrase, Choice]) -> Iterator[Phrase]:
        for phrase in choices:
            if (mother := phrase.mother) and mother.mother and mother.role not in self._staying:
                cat, modifier, head = (
                    choices[each].setting.cat for each in (phrase, mother, mother.mother)
                )
                is_usual = (phrase.key, cat, head) in self._usual
                if is_usual and (modifier, head) in self._preceding and mother.form and phrase.form:
                    yield phrase


def _is_far(annotation: Description, functions: Container[str]) -> bool:
    """Whether a daughter has her function in another phrase than her mother's."""
    own, paths = annotation.variable(SELF), annotation.paths(annotation.variable(MOTHER))
    near = {at for path, at in paths if not any(step in functions for step in path)}
    holders = {
        holder
        for holder, name, value in annotation.equations
        if any(target == own for _, target in links({name: value}))
    }
    return bool(holders) and near.isdisjoint(holders)

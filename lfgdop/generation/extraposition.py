"""Phrases that are said after the word above their head: *more chairs than we need*."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping

from lfgdop.dop.annotated.descriptions import MOTHER, SELF, Description
from lfgdop.generation.examples import LAST, Examples
from lfgdop.generation.options import Choice
from lfgdop.generation.plan import Phrase
from lfgdop.lfg import MEMBERS, links

FEWEST = 3
"""How many examples show that a word's phrase is extraposed."""


class Extraposition:
    """A modifier's daughter is extraposed if the corpus mostly does that with its lemma, under
    a head of the same category."""

    def __init__(self, examples: Examples, governable: frozenset[str]) -> None:
        self._staying = {*governable, MEMBERS, LAST}
        daughters, owner, setting = examples.daughters, examples.owner, examples.setting
        is_far = examples.annotated(lambda each: _is_far(each, examples.roles))[daughters]
        far, near = daughters[is_far], daughters[~is_far]
        moved = examples.counted(setting.key[far], setting.cat[owner[far]])
        self._usual = {kind: count for kind, count in moved.items() if count >= FEWEST}
        above = examples.role[owner[near]], setting.cat[owner[owner[near]]]
        for (key, role, cat), count in examples.counted(setting.key[near], *above).items():
            if (key, cat) in self._usual and role not in self._staying:
                self._usual[key, cat] -= count

    def among(self, choices: Mapping[Phrase, Choice]) -> Iterator[Phrase]:
        for phrase in choices:
            if (mother := phrase.mother) and mother.mother and mother.role not in self._staying:
                kind = phrase.key, choices[mother.mother].setting.cat
                if self._usual.get(kind, 0) > 0 and mother.form and phrase.form:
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

"""How the corpus's phrases vote on the shape of a phrase like them.

Its function and its governor select a shape: the XCOMP of *want* has *to*. A later conjunct's is
selected by the first one's, as in *singing and dancing*. Its daughters hint at one: *not* brings
*do*. Each vote is a log factor.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Array
from lfgdop.generation.examples import ROOT, Examples, rows
from lfgdop.generation.patterns import Shape
from lfgdop.generation.votes import Chains, Votes

SELECTION, HINT = 2.0, 6.0
"""How far the votes are doubted. Daughters are many, and each says little."""
ANY = "(any)"
"""The clause type of an input that has none, which leaves it open."""


class Selector(NamedTuple):
    """For a later conjunct, ``function`` is the first one's shape, and ``frame`` their function."""

    force: Any
    function: Any
    frame: Any
    governor: Any


class Daughter(NamedTuple):
    role: Any
    cat: Any
    key: Any


def _function_chains(force: Any, function: Any) -> Chains:
    """The first chain's estimate is not used, since entries weigh the clause type themselves."""
    return [[(force,)], [(force, function)]]


def _governor_chains(selector: Selector) -> Chains:
    return [[selector[:1], selector[:2]], [selector[:3], selector[:4]]]


def _daughter_chains(force: Any, is_root: Any, daughter: Daughter) -> Chains:
    return [[(force,), (force, is_root)], [(force, is_root, *daughter[:n]) for n in (1, 2, 3)]]


class Selection:
    def __init__(self, examples: Examples, shapes: Shape, governable: frozenset[str]) -> None:
        self.plain = governable | {"ADJUNCT"}
        self._count_selectors(examples, shapes.outer)
        self._count_daughters(examples, shapes.whole)
        self._hint = lru_cache(maxsize=1 << 14)(self._find_hint)

    def _count_selectors(self, examples: Examples, shapes: Array) -> None:
        """A first conjunct is no example, since its set stands for it."""
        phrases = examples.phrases[
            examples.first[examples.owner[examples.phrases]] != examples.phrases
        ]
        places, force = _under_each_force(examples, phrases)
        phrases = phrases[places]
        setting, is_later = rows(examples.setting, phrases), examples.is_conjunct[phrases]
        selector = Selector(
            force,
            np.where(is_later, shapes[examples.first[examples.owner[phrases]]], setting.function),
            np.where(is_later, setting.function, setting.frame),
            np.where(is_later, 0, setting.governor),
        )
        counted = shapes[phrases], examples.names, SELECTION
        self._functions = Votes(_function_chains(force, selector.function), *counted)
        self._governors = Votes(_governor_chains(selector), *counted)

    def _count_daughters(self, examples: Examples, shapes: Array) -> None:
        """That a clause has only arguments and adjuncts, and no filler or tag, is a hint too."""
        daughters, setting, names = examples.daughters, examples.setting, examples.names
        is_plain = np.isin(examples.role[daughters], [names.get(name, 0) for name in self.plain])
        plain = np.setdiff1d(np.flatnonzero(setting.force), examples.owner[daughters[~is_plain]])
        columns = examples.role, setting.cat, setting.key
        hints = Daughter(*(np.append(each[daughters], np.zeros_like(plain)) for each in columns))
        mothers = np.append(examples.owner[daughters], plain)

        places, force = _under_each_force(examples, mothers)
        mothers = mothers[places]
        is_root = setting.function[mothers] == names[ROOT]
        chains = _daughter_chains(force, is_root, rows(hints, places))
        self._daughters = Votes(chains, shapes[mothers], names, HINT)

    def by_function(self, force: str, function: str | int, outers: Sequence[int]) -> list[float]:
        return list(map(log, self._functions.factors(_function_chains(force, function), outers)))

    def by_governor(self, selector: Selector, outers: Sequence[int]) -> list[float]:
        """What the governor adds to the function."""
        return list(map(log, self._governors.factors(_governor_chains(selector), outers)))

    def by_daughters(
        self, force: str, is_root: bool, daughters: list[Daughter], wholes: tuple[int, ...]
    ) -> list[float]:
        hints = dict.fromkeys(daughters)
        if force != ANY and all(each.role in self.plain for each in daughters):
            hints[Daughter("", "", "")] = None
        votes = [self._hint(force, is_root, hint, wholes) for hint in hints]
        return [sum(each[place] for each in votes) for place in range(len(wholes))]

    def _find_hint(
        self, force: str, is_root: bool, daughter: Daughter, wholes: tuple[int, ...]
    ) -> list[float]:
        chains = _daughter_chains(force, is_root, daughter)
        return list(map(log, self._daughters.factors(chains, wholes)))


def _under_each_force(examples: Examples, phrases: Array) -> tuple[Array, Array]:
    """A phrase is an example under any clause type, and again under its own if it has one.

    Returns each example's place among the phrases, and its clause type.
    """
    own = examples.setting.force[phrases]
    typed = np.flatnonzero(own)
    places = np.append(np.arange(len(phrases)), typed)
    return places, np.append(np.full(len(phrases), examples.names[ANY]), own[typed])

"""The weights that each bag fits when it is built, and the values that a small one stays near.

The defaults of votes are about what small bags fit (benchmarks/weights.py). Those of the powers lie
between that and what large ones fit.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Context(NamedTuple):
    """The ways in which a corpus word can match a word of the sentence. Each has a log weight.

    A word counts by its rarity, and a category by the scorer's probability of it.
    """

    constant: float = -6.1
    word: float = 0.7
    rare_word: float = 3.4
    stem: float = 0.3
    ending: float = 1.6
    category: float = 1.3
    word_before: float = 1.1
    word_after: float = 0.8
    category_before: float = 1.1
    category_after: float = 1.5
    farther_categories: float = 0.1
    run: float = 1.1
    """The words that go on matching on each side, up to the second that does not."""
    dependents: float = 0.3
    """The corpus word's own dependents are there too, at about their places."""
    whole_sentence: float = 0.5
    """The run reaches both ends of both sentences."""
    new_word: float = 0.2
    """The word is the same, and the scorer was not trained on its sentence."""
    label_surprise: float = 0.8
    arc_surprise: float = 0.4
    """The scorer gets the corpus word wrong, so the example is a correction."""
    idiom: float = 3.0
    """It also gets the word's head or dependent wrong, and the sentence has both words."""
    broken_idiom: float = 24.0
    """The sentence lacks a function word of such an expression. The count is negative."""
    certainty: float = -2.3
    """The scorer is sure of the category of the sentence's word."""


class Arc(NamedTuple):
    """The ways in which a corpus word's head can match a word of the sentence."""

    root: float = 0.8
    rare_word: float = 0.1
    ending: float = 0.6
    category: float = 1.7
    words_beside: float = 0.8
    categories_beside: float = 0.5
    stretch: float = -0.8
    """The arc is longer or shorter."""
    obstacles: float = -0.5
    """It passes over categories that the corpus's does not."""
    scorer: float = 1.9
    """The scorer's probability of it."""


class Powers(NamedTuple):
    """The factors of an analysis's weight, each with its power."""

    fragments: float = 0.18
    """The sum over its derivations, with the costs of back-off."""
    heads: float = 0.32
    category: float = 0.12
    frame: float = 0.1
    inflection: float = 0.09
    pro: float = 0.33
    annotation: float = 0.48
    phrases: float = 0.05


class Variants(NamedTuple):
    sharpness: float = 2.5
    """The representations of one predicate-argument structure share it by this power of their
    weights."""


class Unlisted(NamedTuple):
    """The log odds that no candidate is right are the sum of these, each times its sign."""

    constant: float = -4.5
    length: float = 0.6
    """The log of the number of words."""
    entropy: float = 1.4
    """That of the candidates. If many of them are about as good, so are many more."""


class Weights(NamedTuple):
    labels: Context = Context()
    """For a match's vote on a word's own labels."""
    dependents: Context = Context(
        constant=-7.3,
        word=0.1,
        rare_word=2.3,
        stem=-0.3,
        ending=1.2,
        category=1.0,
        category_before=0.4,
        category_after=0.6,
        run=0.9,
        new_word=-0.3,
        idiom=0.5,
        certainty=-1.6,
    )
    heads: Arc = Arc()
    """These two are for its vote on the word's arc."""
    powers: Powers = Powers()
    variants: Variants = Variants()
    unlisted: Unlisted = Unlisted()

    @classmethod
    def named(cls, stored: Mapping[str, Mapping[str, float]]) -> Weights:
        """Any weight that is not ``stored`` has its default."""
        groups = []
        for name, default in cls()._asdict().items():
            known = {k: v for k, v in stored.get(name, {}).items() if k in default._fields}
            groups.append(default._replace(**known))
        return cls(*groups)

    def by_name(self) -> dict[str, dict[str, float]]:
        return {name: group._asdict() for name, group in self._asdict().items()}


FRAGMENTS_ALONE = Powers(1.0, *[0.0] * (len(Powers._fields) - 1))
"""Kaplan's P(R)."""
NOTHING_UNLISTED = Unlisted(-9.0, 0.0, 0.0)
UNFITTED = Weights(
    powers=Powers(1.0, *[0.03] * (len(Powers._fields) - 1)),
    variants=Variants(1.0),
    unlisted=NOTHING_UNLISTED,
)
"""For a corpus that is too small to hold anything out, and so to show that its scorer is good."""

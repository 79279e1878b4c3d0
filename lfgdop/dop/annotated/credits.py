"""Which word contributes each atom, where the source does not say."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from lfgdop.lfg import Credit, Representation, Unit, Value, forms

LONGEST_PATH = 3
CHANCE = 0.02
"""A second word shares the credit if its perfect record is less likely than this to be luck."""

Feature = tuple[tuple[str, ...], str, str]
"""An atom as a word sees it: the path from the word's unit, the attribute and the value."""
Word = tuple[str, str]
"""A category and a spelling."""


class _Sighting(NamedTuple):
    word: Word
    feature: Feature
    credit: Credit
    heads: bool
    """Whether the word anchors the form of its own unit."""


def is_atomic(value: Value | None) -> bool:
    """Whether it is an atom, or a set with an atom in it."""
    return type(value) is str or (type(value) is tuple and (not value or type(value[-1]) is str))


def atomic_attributes(unit: Unit) -> list[str]:
    return [attribute for attribute, value in unit.items() if is_atomic(value)]


def lacks_credits(representation: Representation) -> bool:
    credited = {(unit, attribute) for _, unit, attribute in representation.credits}
    return len(credited) < sum(map(len, map(atomic_attributes, representation.fstructure)))


def with_credits(corpus: Iterable[Representation]) -> list[Representation]:
    """The corpus, with each atom that has no credit given to the word that best predicts it.

    A word that wins an atom, or a function word that usually does, is credited wherever it has
    it, which keeps its entries few. So is a word that never fails to have it, such as a verb
    that shows agreement, and any word of a category that usually wins the attribute.
    """
    corpus = list(corpus)
    if not any(map(lacks_credits, corpus)):
        return corpus
    tokens: Counter[Word | str] = Counter()
    together: Counter[tuple[Word | str, tuple]] = Counter()
    for representation in corpus:
        for word in _words(representation):
            tokens.update((word, word[0]))
        for word, feature, _, _ in _sightings(representation):
            together.update(((word, feature), (word[0], feature), (word[0], feature[:2])))

    def score(sighting: _Sighting) -> float:
        word, feature, _, heads = sighting
        expected = together[word[0], feature] / (tokens[word[0]] + 1)
        predicted = (together[word, feature] + 2 * expected) / (tokens[word] + 2)
        predicted += together[word[0], feature[:2]] / tokens[word[0]]
        # A far word, or punctuation, can look like a good predictor just by being everywhere.
        return predicted - 0.25 * len(feature[0]) + 0.15 * heads

    winners: list[dict[tuple[int, str], _Sighting]] = [
        {each.credit[1:]: each for each in sorted(_uncredited(representation), key=score)}
        for representation in corpus
    ]
    wins = Counter(each[:2] for best in winners for each in best.values())

    slot_wins = Counter((word[0], feature[:2]) for word, feature in wins.elements())

    def contributes(sighting: _Sighting) -> bool:
        word, feature, _, heads = sighting
        if slot_wins[word[0], feature[:2]] > tokens[word[0]] / 2:
            return True
        seen, expected = together[word, feature], together[word[0], feature] / (tokens[word[0]] + 1)
        never_fails = seen == tokens[word] > 2 and expected**seen < CHANCE
        return never_fails or wins[word, feature] >= (1 if heads else seen / 2)

    def credited(representation: Representation, best: Iterable[_Sighting]) -> Representation:
        usual = [each for each in _uncredited(representation) if contributes(each)]
        added = {each.credit for each in (*best, *usual)}
        return replace(representation, credits=tuple(sorted([*representation.credits, *added])))

    return [credited(each, best.values()) for each, best in zip(corpus, winners, strict=True)]


def _words(representation: Representation) -> list[Word]:
    leaves = representation.cstructure.leaves() if representation.cstructure else []
    return [(leaf.cat, (leaf.word or "").casefold()) for leaf in leaves]


def _uncredited(representation: Representation) -> Iterator[_Sighting]:
    given = {credit[1:] for credit in representation.credits}
    return (each for each in _sightings(representation) if each.credit[1:] not in given)


def _sightings(representation: Representation) -> Iterator[_Sighting]:
    """Each word with each atom that a short path reaches from its unit."""
    fstructure, tree = representation.fstructure, representation.cstructure
    atomic = [atomic_attributes(unit) for unit in fstructure]
    leaves = tree.leaves() if tree else []
    for position, (leaf, word) in enumerate(zip(leaves, _words(representation), strict=True)):
        paths: dict[int, tuple[str, ...]] = {leaf.f: ()}
        queue = [leaf.f]
        heads = any(form.word == position for form in forms(fstructure[leaf.f]))
        for number in queue:
            unit, path = fstructure[number], paths[number]
            for name in atomic[number]:
                feature = path, name, str(unit[name])
                yield _Sighting(word, feature, Credit(position, number, name), heads)
            for name in sorted(unit) if len(path) < LONGEST_PATH else ():
                if type(target := unit[name]) is int and target not in paths:
                    paths[target] = (*path, name)
                    queue.append(target)

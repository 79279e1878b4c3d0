"""Choosing among readings by the simple properties that tell them apart (Carter 1997).

A discriminant is a constraint, such as ``OBJ(#2, #4)``. A bag searches under those that the user
has decided, and the readings of a grammar or a file are filtered by them.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lfgdop.analysis import Analysis, Result
from lfgdop.constraints import Bracket, Constraint, Constraints, Feature, Function
from lfgdop.formats.jsonl import to_record
from lfgdop.lfg import MEMBERS, Representation, canonical, forms
from lfgdop.views.branches import quoted
from lfgdop.views.contrast import distinct_names, function_name
from lfgdop.views.marks import spans

KINDS = ("Functions", "Words", "Phrases", "Features")
"""In the order in which people find them easiest to judge."""

_FORM = re.compile(r"#([1-9]\d{0,5}) '(.*)'", re.DOTALL)


class Form(NamedTuple):
    """A word's semantic form. No search obeys this one, so it only filters."""

    word: int
    form: str

    def holds(self, representation: Representation) -> bool:
        return self in _forms(representation)


Property = Constraint | Form


class Decision(NamedTuple):
    """In an address it is ``+`` or ``-`` and the discriminant's text."""

    text: str
    accepted: bool = True

    @classmethod
    def read(cls, field: str) -> "Decision":
        return cls(field[1:], field[:1] != "-")

    def __str__(self) -> str:
        return "-+"[self.accepted] + self.text

    @property
    def is_constraint(self) -> bool:
        return not _FORM.fullmatch(self.text)

    def about(self, words: Sequence[str]) -> Property:
        if found := _FORM.fullmatch(self.text):
            return Form(int(found[1]) - 1, found[2])
        return Constraints.read([self.text], (), words).required[0]


class Discriminant(NamedTuple):
    """It reads as ``subject``, ``relation`` and ``value``. ``kind`` is a place in `KINDS`."""

    kind: int
    place: tuple[int, int]
    text: str
    subject: str
    relation: str
    value: str = ""

    @classmethod
    def of(cls, fact: Property, names: Sequence[str]) -> "Discriminant":
        match fact:
            case Function(path, head, dependent):
                text = f"{'.'.join(path)}(#{head + 1}, #{dependent + 1})"
                relation = function_name(" ".join(path))
                return cls(0, (dependent, head), text, names[head], relation, names[dependent])
            case Form(word, form):
                subject = " ".join(names[word : word + 1])
                return cls(1, (word, 0), f"#{word + 1} '{form}'", subject, f"‘{form}’")
            case Bracket(category, start, end):
                text = f"[{category or ''} #{start + 1} .. #{end}]"
                phrase = quoted(names[start:end])
                return cls(1 + (end > start + 1), (start, -end), text, phrase, category or "phrase")
        text = f"{'.'.join(fact.path)}(#{fact.word + 1})={fact.value}"
        return cls(
            3, (fact.word, 0), text, names[fact.word], f"{' '.join(fact.path)} = {fact.value}"
        )


@dataclass(frozen=True, slots=True)
class Split:
    """Discriminants that hold in just the same remaining readings, whose places are ``holders``."""

    equivalents: tuple[Discriminant, ...]
    holders: int

    def holds_in(self, place: int) -> bool:
        return bool(self.holders >> place & 1)


@dataclass(frozen=True, slots=True)
class Readings:
    """A sentence's distinct analyses. Sets of them are integers, with a bit for each.

    ``keys`` name analyses by their content, so a name survives a change in the ranking.
    ``ranking`` is what a bag had to say of readings that are not its own. ``sentences`` is how
    many the text seems to hold. ``longer`` is how many readings to ask for, if there are more.
    """

    result: Result
    keys: tuple[str, ...]
    holders: dict[Discriminant, int]
    ranking: tuple[str, ...] = ()
    sentences: int = 1
    longer: int | None = None

    @classmethod
    def of(cls, result: Result) -> "Readings":
        distinct: dict[str, Analysis] = {}
        for analysis in result.analyses:
            first = distinct.setdefault(key := reading_key(analysis), analysis)
            distinct[key] = replace(first, selected=first.selected or analysis.selected)
        result = replace(result, analyses=tuple(distinct.values()))
        shown = [analysis.representation for analysis in result.analyses]
        stated: dict[tuple[type, Property], int] = {}
        for place, one in enumerate(shown):
            for fact in properties(one) if one else ():
                stated[type(fact), fact] = stated.get((type(fact), fact), 0) | 1 << place
        names = distinct_names(max((one.words for one in shown if one), key=len, default=()))
        holders, flat = {}, [one and _flattened(one) for one in shown]
        for (kind, fact), bits in stated.items():
            # A function or a feature also holds of the other words of the same units.
            further = _holding(fact, flat, bits) if kind in (Function, Feature) else 0
            holders[Discriminant.of(fact, names)] = bits | further
        return cls(result, tuple(distinct), dict(sorted(holders.items())))

    @property
    def have_trees(self) -> bool:
        """Whether these are analyses that a bag could rank or take in."""
        shown = [analysis.representation for analysis in self.result.analyses]
        return bool(shown) and all(one and one.cstructure for one in shown)

    @property
    def words(self) -> tuple[str, ...]:
        """The readings of a packed file may split the sentence in several ways."""
        shown = (a.representation.words for a in self.result.analyses if a.representation)
        return max(shown, key=len, default=self.result.words)

    def remaining(self, decisions: Sequence[Decision]) -> list[int]:
        """The places in the ranking of the readings that the decisions leave."""
        known = {fact.text: bits for fact, bits in self.holders.items()}
        shown = [analysis.representation for analysis in self.result.analyses]
        left = (1 << len(self.keys)) - 1
        for decision in decisions if left else ():
            bits = known.get(decision.text) or _holding(decision.about(self.words), shown, ~left)
            left &= bits if decision.accepted else ~bits
        return [place for place in range(len(self.keys)) if left >> place & 1]

    def splits(self, remaining: Sequence[int]) -> list[Split]:
        """The discriminants that some of these readings have and others lack.

        Within each kind, the most doubtful are first: those with likely readings on both sides.
        """
        left = sum(1 << place for place in remaining)
        groups: dict[int, list[Discriminant]] = {}
        for fact, holders in self.holders.items():
            if holders & left not in (0, left):
                groups.setdefault(holders & left, []).append(fact)
        splits = [Split(tuple(facts), holders) for holders, facts in groups.items()]
        return sorted(splits, key=lambda s: (s.equivalents[0].kind, -self._doubt(s, remaining)))

    def _doubt(self, split: Split, remaining: Sequence[int]) -> float:
        """The probability of the less likely side."""
        sides = [0.0, 0.0]
        for place in remaining:
            sides[split.holds_in(place)] += self.result.analyses[place].probability or 0
        return min(sides)


def word_name(words: Sequence[str], place: int) -> str:
    """How a constraint that someone types can name a word."""
    word = words[place]
    same = [n for n, other in enumerate(words) if other.casefold() == word.casefold()]
    if not word.isalnum():
        return f"#{place + 1}"
    return f"{word}#{same.index(place) + 1}" if same[1:] else word


def reading_key(analysis: Analysis) -> str:
    content: object = repr(analysis.meaning)
    if shown := analysis.representation:
        content = to_record(
            canonical(Representation(shown.words, shown.cstructure, shown.fstructure))
        )
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def _holding(fact: Property, shown: Sequence[Representation | None], skipped: int) -> int:
    def holds(one: Representation | None) -> bool:
        try:
            return one is not None and fact.holds(one)
        except IndexError:  # This reading has fewer words.
            return False

    return sum(1 << n for n, one in enumerate(shown) if not skipped >> n & 1 and holds(one))


def _flattened(shown: Representation) -> Representation:
    """With only its words' own nodes, which a function or a feature then finds much sooner."""
    tree = shown.cstructure
    return replace(shown, cstructure=tree and tree._replace(children=tuple(tree.leaves())))


def _forms(shown: Representation) -> list[Form]:
    held = (form for unit in shown.fstructure for form in forms(unit))
    return [Form(form.word, str(form)) for form in held if form.word is not None]


def properties(shown: Representation) -> Iterator[Property]:
    """All that can be said of an analysis. A path goes on through units that have no word."""
    units, heads = shown.fstructure, _head_words(shown)
    for start, head in heads.items():
        reached: list[tuple[int, tuple[str, ...]]] = [(start, ())]
        for unit, before in reached:
            for attribute, value in units[unit].items():
                path = (*before, attribute)
                if not re.fullmatch(r"[^\s(),.\[\]]+", attribute):
                    continue
                for member in value if type(value) is tuple else [value]:
                    if type(member) is str:
                        yield Feature(path, head, member)
                    elif type(member) is int and member in heads:
                        yield Function(path, head, heads[member])
                    elif type(member) is int and all(member != other for other, _ in reached):
                        reached.append((member, before if attribute == MEMBERS else path))
    yield from _forms(shown)
    yield from (Bracket(*span) for _, span in (spans(shown.cstructure) if shown.cstructure else ()))


def _head_words(shown: Representation) -> dict[int, int]:
    """For each unit that has words, the one that gives its form, or else the last with letters.

    That is *and* in *with machines and workers*.
    """
    units = shown.fstructure
    anchors = [[form.word for form in forms(unit) if form.word is not None] for unit in units]
    if not shown.cstructure:
        return {unit: words[0] for unit, words in enumerate(anchors) if words}
    own: dict[int, list[int]] = {}
    for word, leaf in enumerate(shown.cstructure.leaves()):
        own.setdefault(leaf.f, []).append(word)
    return {
        unit: max(words, key=lambda w: (w in anchors[unit], shown.words[w][:1].isalnum(), w))
        for unit, words in own.items()
    }

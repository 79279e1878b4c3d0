"""What a caller requires of an analysis, or forbids it.

    OBJ(saw, sailor)         a function from one word's unit to another's
    SPEC.DET(sailor, the)    the same along a path; a set gives each of its members
    NUM(sailor)=sg           a feature; also TNS-ASP.TENSE(saw)=past
    [NP the .. telescope]    a phrase, from its first word to its last
    [the .. telescope]       the same, of any category
    [V saw]                  a category over one word

A word is named by its spelling, or by its place counted from 1: ``#3``. ``the#2`` is the second
*the*. One that is not plain letters and digits may stand in double quotes. Of a word that occurs
several times, a phrase takes those that make it shortest, and anything else is refused.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lfgdop.constraints.names import Names, alternatives
from lfgdop.errors import InputError, UsageError
from lfgdop.lfg import MEMBERS, FStructure, Node, Representation, forms
from lfgdop.text import normalize

_WORD = r'"[^"]+"(?:#\d+)?|[^\s",()\[\]]+'
_PATH = r"(?P<path>[^\s(),\[\]]+)"
_NOTATIONS = [
    re.compile(rf"{_PATH}\(\s*(?P<first>{_WORD})\s*,\s*(?P<last>{_WORD})\s*\)"),
    re.compile(rf"{_PATH}\(\s*(?P<first>{_WORD})\s*\)\s*=\s*(?P<value>.+)"),
    re.compile(rf"\[\s*(?:(?P<cat>\S+)\s+)?(?P<first>{_WORD})\s+\.\.\s+(?P<last>{_WORD})\s*\]"),
    re.compile(rf"\[\s*(?P<cat>\S+)\s+(?P<first>{_WORD})\s*\]"),
]


class Function(NamedTuple):
    """Words are counted from 0."""

    path: tuple[str, ...]
    head: int
    dependent: int

    def holds(self, representation: Representation) -> bool:
        wanted = _units_of(representation, self.dependent)
        return any(value in wanted for value in _values(representation, self.head, self.path))


class Feature(NamedTuple):
    path: tuple[str, ...]
    word: int
    value: str

    def holds(self, representation: Representation) -> bool:
        return self.value in _values(representation, self.word, self.path)


class Bracket(NamedTuple):
    """A node over the words from ``start`` up to ``end``, which is not included."""

    category: str | None
    start: int
    end: int

    def holds(self, representation: Representation) -> bool:
        tree = representation.cstructure
        return tree is not None and any(
            (start, end) == (self.start, self.end) and self.category in (None, node.cat)
            for node, start, end in _spans(tree, 0)
        )


Constraint = Function | Feature | Bracket


@dataclass(frozen=True)
class Constraints:
    """The constraints on one sentence."""

    required: tuple[Constraint, ...] = ()
    forbidden: tuple[Constraint, ...] = ()

    @classmethod
    def read(
        cls, require: Sequence[str], forbid: Sequence[str], words: Sequence[str]
    ) -> Constraints:
        """Raises `UsageError` for bad notation, and `InputError` for a word that is not there."""
        return cls(*(tuple(_read(text, words) for text in texts) for texts in (require, forbid)))

    def __bool__(self) -> bool:
        return bool(self.required or self.forbidden)

    def allow(self, representation: Representation) -> bool:
        return all(each.holds(representation) for each in self.required) and not any(
            each.holds(representation) for each in self.forbidden
        )


def require_known(texts: Iterable[str], names: Names) -> None:
    """Refuse a constraint that no analysis could meet, since the model lacks one of its names."""
    for text in texts:
        for kind, name, known in _named(parts_of(text), names):
            if name not in known:
                advice = alternatives(name, known)
                raise UsageError(f"in {text}, the model has no {kind} {name}. {advice}")


def _named(parts: Mapping[str, str], names: Names) -> Iterator[tuple[str, str, Collection[str]]]:
    """Each name in a constraint, with its kind and all the model's names of that kind."""
    if parts.get("cat"):
        yield "category", parts["cat"], names.categories
    path = parts["path"].split(".") if "path" in parts else []
    feature = path.pop() if "value" in parts else None
    for function in path:
        yield "function", function, names.functions
    if feature is not None:
        yield "feature", feature, names.features.keys()
        if feature not in names.open:
            yield f"{feature} value", parts["value"], names.features[feature]


def parts_of(text: str) -> dict[str, str]:
    """Whichever a constraint has of ``path``, ``cat``, ``first``, ``last`` and ``value``."""
    found = next(filter(None, (notation.fullmatch(text.strip()) for notation in _NOTATIONS)), None)
    if not found:
        raise UsageError(
            f"cannot read the constraint {text!r}; write OBJ(saw, sailor), NUM(sailor)=sg, "
            "[NP the .. telescope] or [V saw]"
        )
    return found.groupdict()


def _read(text: str, words: Sequence[str]) -> Constraint:
    parts = parts_of(text)
    if "cat" in parts and "last" in parts:
        firsts, lasts = _places(parts["first"], words), _places(parts["last"], words)
        spans = [(last - first, first) for first in firsts for last in lasts if first <= last]
        if not spans:
            raise InputError(f"in {text}, the last word comes before the first")
        length, start = min(spans)
        return Bracket(parts["cat"], start, start + length + 1)
    first = _place(parts["first"], words)
    if "cat" in parts:
        return Bracket(parts["cat"], first, first + 1)
    path = tuple(parts["path"].split("."))
    if "value" in parts:
        return Feature(path, first, parts["value"])
    return Function(path, first, _place(parts["last"], words))


def _place(name: str, words: Sequence[str]) -> int:
    first, *others = _places(name, words)
    if others:
        raise InputError(f"the sentence has {name} more than once; write {name}#1 or {name}#2")
    return first


def _places(name: str, words: Sequence[str]) -> Sequence[int]:
    numbered = re.fullmatch(r"(.*)#(\d+)", name)
    spelling = normalize((numbered[1] if numbered else name).strip('"'))
    keys = [normalize(word) for word in words]
    places: Sequence[int] = range(len(words))
    if spelling:
        places = [n for n in places if keys[n].casefold() == spelling.casefold()]
    if numbered:
        places = places[int(numbered[2]) - 1 : int(numbered[2])]
    if not places:
        raise InputError(f"a constraint names {name}, which is not a word of the sentence")
    return places


def _units_of(representation: Representation, word: int) -> list[int]:
    """The unit of a word's own node, or with no tree, those whose forms it anchors."""
    if representation.cstructure:
        return [representation.cstructure.leaves()[word].f]
    units = enumerate(representation.fstructure)
    return [number for number, unit in units if any(form.word == word for form in forms(unit))]


def _values(representation: Representation, word: int, path: Sequence[str]) -> list[object]:
    fstructure = representation.fstructure
    reached: list[object] = list(_units_of(representation, word))
    for attribute in path:
        values = [fstructure[unit].get(attribute) for unit in reached if type(unit) is int]
        reached = _members(values, fstructure)
    return reached


def _members(values: Sequence[object], fstructure: FStructure) -> list[object]:
    """The values and, through sets and coordinations, all their members."""
    found = list(dict.fromkeys(values))
    for value in found:
        inner = fstructure[value].get(MEMBERS) if type(value) is int else value
        if type(inner) is tuple:
            found += [member for member in inner if member not in found]
    return found


def _spans(node: Node, start: int) -> Iterator[tuple[Node, int, int]]:
    yield node, start, start + len(node.leaves())
    for child in node.children:
        yield from _spans(child, start)
        start += len(child.leaves())

"""An f-structure as triples: function(head word, dependent word) and feature(word, value)."""

from itertools import compress
from typing import NamedTuple

from lfgdop.lfg.representation import (
    CHECK,
    MEMBERS,
    PRED,
    FStructure,
    Representation,
    SemanticForm,
    forms,
    links,
    make,
)

SET, ROOT, UNREACHED = "set", "root", "unit"


class Head(NamedTuple):
    """A unit, named by the word that anchors its semantic form.

    ``kind`` tells it from other units of that word, such as a verb's ``pro`` subject, or the
    ``set`` of which the word's unit is the first member.
    """

    word: int | None
    kind: str = ""


class Triple(NamedTuple):
    """``relation`` is a path, such as ``TNS-ASP.TENSE``, where it crosses units with no form."""

    relation: str
    head: Head
    value: Head | str


Place = tuple[int, str] | tuple[int, str, int | str]
"""A unit and an attribute and, where the value is a set, the member."""
_Path = tuple[str, Head, Head | str, Place]
"""A triple's fields and its place."""


def triples(
    representation: Representation, preds_only: bool = False, check: bool = False
) -> list[Triple]:
    """The triples, or just those that end in a semantic form. A triple may repeat.

    A function whose value is a set or a coordination gives a triple for each member.
    What is under CHECK is left out, unless ``check`` asks for it.
    """
    return [
        make(Triple, (relation, head, value))
        for relation, head, value, _ in _paths(representation, check)
        if not preds_only or type(value) is Head
    ]


def placed_triples(
    representation: Representation, check: bool = False
) -> list[tuple[Triple, Place]]:
    """Each triple, with the place in the f-structure where its path ends."""
    return [(make(Triple, each[:3]), each[3]) for each in _paths(representation, check)]


def _paths(representation: Representation, check: bool) -> list[_Path]:
    fstructure = representation.fstructure
    namer = _Namer(fstructure, representation.root)
    found, crossed = list[_Path](), set[int]()
    for unit, head in namer.heads.items():
        found += _under(unit, head, namer, crossed)
    if len(crossed) < len(fstructure):
        held = {target for unit in fstructure for _, target in links(unit)}
        for unit in range(len(fstructure)):
            if unit not in crossed and (unit == representation.root or unit not in held):
                head = Head(None, ROOT if unit == representation.root else UNREACHED)
                found += _under(unit, head, namer, crossed)
    if check:
        return found
    return [path for path in found if CHECK not in path[0] or CHECK not in path[0].split(".")]


def forms_by_head(representation: Representation) -> dict[Head, SemanticForm]:
    """The semantic form that each head of a triple stands for. A set has none."""
    namer = _Namer(representation.fstructure, representation.root)
    units = enumerate(representation.fstructure)
    return {namer.name(number, form): form for number, unit in units for form in forms(unit)}


class _Namer:
    """The names of the units that have a semantic form, and of the sets of such units."""

    def __init__(self, fstructure: FStructure, root: int) -> None:
        self.fstructure = fstructure
        own = [forms(unit) for unit in fstructure]
        self.main = _main_forms(fstructure, own, root)
        self.heads: dict[int, Head] = {}
        for unit, held in enumerate(own):
            if held:
                pred = fstructure[unit].get(PRED)
                self.heads[unit] = self.name(unit, pred if type(pred) is SemanticForm else held[0])
        self.members = {
            unit: members
            for unit, attributes in enumerate(fstructure)
            if MEMBERS in attributes and not own[unit] and (members := self._members(unit))
        }
        for unit, members in self.members.items():
            words = [member.word for member in members if member.word is not None]
            self.heads[unit] = Head(min(words, default=None), SET)

    def name(self, unit: int, form: SemanticForm) -> Head:
        is_main = (unit, form) in self.main.get(form.word, ())
        return make(Head, (form.word, "" if is_main else form.lemma))

    def _members(self, unit: int) -> list[Head]:
        """The members that have a form, through sets within sets."""
        reached, seen = [unit], {unit}
        for holder in reached:
            for attribute, member in links(self.fstructure[holder]):
                if attribute == MEMBERS and holder not in self.heads and member not in seen:
                    seen.add(member)
                    reached.append(member)
        return [self.heads[member] for member in reached if member in self.heads]


def _main_forms(
    fstructure: FStructure, own: list[list[SemanticForm]], root: int
) -> dict[int | None, list[tuple[int, SemanticForm]]]:
    """The form that names each word, whatever others it has: the richest, then the outermost."""
    main: dict[int | None, list[tuple[int, SemanticForm]]] = {}
    for unit, held in enumerate(own):
        for form in held:
            if form.word is not None:
                main.setdefault(form.word, []).append((unit, form))
    if contested := [rivals for rivals in main.values() if len(rivals) > 1]:
        depths, queue = {root: 0}, [root]
        for unit in queue:
            for _, target in links(fstructure[unit]):
                if target not in depths:
                    depths[target] = depths[unit] + 1
                    queue.append(target)
        for rivals in contested:
            ranks = [
                (form.lemma == "pro", -len(form.governed), depths.get(unit, len(own)), form.lemma)
                for unit, form in rivals
            ]
            rivals[:] = compress(rivals, map(min(ranks).__eq__, ranks))
    return main


def _under(start: int, head: Head, namer: _Namer, crossed: set[int]) -> list[_Path]:
    """The triples of one head. Each unit with no name is entered once, by its shortest path."""
    found: list[_Path] = []
    queue, seen = [(start, "")], {start}
    for unit, path in queue:
        for attribute, value in sorted(namer.fstructure[unit].items()):
            relation = path + attribute
            place: Place = (unit, attribute)
            if type(value) is str:
                found.append((relation, head, value, place))
                continue
            if isinstance(value, SemanticForm):
                if (name := namer.name(unit, value)) != head:
                    found.append((relation, head, name, place))
                continue
            for member in value if isinstance(value, tuple) else (value,):
                if isinstance(value, tuple):
                    place = (unit, attribute, member)
                if isinstance(member, str):
                    found.append((relation, head, member, place))
                elif member in namer.heads:
                    for dependent in namer.members.get(member) or (namer.heads[member],):
                        found.append((relation, head, dependent, place))
                elif member not in seen:
                    seen.add(member)
                    queue.append((member, f"{relation}."))
    crossed |= seen
    return found

"""One XLE reading as a representation: its constraints solved, its arguments named."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lfgdop.errors import InputError
from lfgdop.formats.xle_tree import Facts, Surface, surface_of
from lfgdop.lfg import (
    MEMBERS,
    PRED,
    Clash,
    FStructure,
    Representation,
    SemanticForm,
    Unifier,
    Unit,
    Value,
    canonical,
    links,
    make_set,
    merge_nonbranching,
)
from lfgdop.limits import MAX_NESTING
from lfgdop.text import Tokenizer

# An XLE variable may stand for any value. Each is a unit here, and holds an atom, or the id of a
# semantic form, under one of these attributes, which no file can spell.
_ATOM, _FORM = "\0atom", "\0form"
_GOVERNABLE = re.compile(r"SUBJ|OBJ|OBL|X?COMP(?!-FORM)|PREDLINK")
_NOT_AN_ARGUMENT = re.compile(r"TOP|FOC|PRON-|X?ADJUNCT|UDF|CHECK|[_$]")


def representation_of(facts: Facts, sentence: str) -> Representation:
    """The representation that one reading's facts describe."""
    surface = surface_of(facts, sentence, verbatim=False)
    surface.words = surface.words or Tokenizer(())(sentence)
    graph = _Graph(facts)
    graph.merge_copies(facts, surface)
    return _Extraction(graph, surface, facts).from_xle()


def representation_as_written(facts: Facts, units: int) -> Representation:
    """The same for a file that lfgdop wrote, whose first variables are known to be the units."""
    return _Extraction(_Graph(facts), surface_of(facts, "", verbatim=True), facts).as_written(units)


def name_arguments(
    holder: int, arguments: Iterable[Any], attributes_of: Callable[[int], Unit]
) -> list[str | None]:
    """The function of each argument, which XLE gives as a unit. NULL stays None.

    A governable function is preferred, then the first function of the shortest longer path.
    """
    names: list[str | None] = []
    for argument in arguments:
        own = attributes_of(holder)
        direct = [a for a, value in own.items() if value == argument and a not in names]
        if len(direct) > 1:
            direct.sort(key=lambda name: (not _GOVERNABLE.match(name), name != "SUBJ"))
        if argument is None or (direct and not _NOT_AN_ARGUMENT.match(direct[0])):
            names.append(None if argument is None else direct[0])
            continue
        first_steps = [(a, unit) for a, unit in links(own) if a not in names]
        governable = [step for step in first_steps if _GOVERNABLE.match(step[0])]
        names.append(
            _first_function(holder, governable, argument, attributes_of)
            or _first_function(holder, first_steps, argument, attributes_of)
        )
    return names


def _first_function(
    holder: int, steps: list[tuple[str, int]], goal: Any, attributes_of: Callable[[int], Unit]
) -> str | None:
    seen = {holder}
    for function, unit in steps:
        if unit == goal:
            return function
        if unit not in seen:
            seen.add(unit)
            steps.extend((function, below) for _, below in links(attributes_of(unit)))
    return None


class _Graph:
    """The constraints of a reading, unified."""

    def __init__(self, facts: Facts) -> None:
        self.unifier = Unifier()
        self.variables: dict[int, int] = defaultdict(self._new)
        self.semforms: list[tuple[int, tuple[Any, ...]]] = []
        self.projected: list[int] = []
        try:
            self._equate(facts["eq"])
            members = defaultdict(list)
            for member, collection in facts["in_set"]:
                members[self.unit(collection)].append(self.unit(member))
            for collection, units in members.items():
                self.unifier.put(collection, MEMBERS, tuple(units))
        except Clash as clash:
            both = "semantic forms" if clash.attribute == _FORM else f"{clash.old} and {clash.new}"
            raise InputError(f"the f-structure is inconsistent: it equates {both}") from None

    def _new(self) -> int:
        return self.unifier.new()

    def _equate(self, equations: Iterable[tuple[Any, ...]]) -> None:
        unifier, unit = self.unifier, self.unit
        for left, right in equations:
            if type(left) is tuple and left[0] == "attr":
                holder = unit(left[1])
                value = unifier.new({_ATOM: right}) if type(right) is str else unit(right)
                unifier.put(holder, str(left[2]), value)
            else:
                unifier.unify(unit(left), unit(right))

    def unit(self, term: Any) -> int:
        """The unit that stands for a value."""
        kind = term[0] if type(term) is tuple else None
        if kind == "var":
            unit = self.variables[term[1]]
            return unit if self.unifier.merged_into[unit] == unit else self.unifier.find(unit)
        if kind is None:
            return self.unifier.new({_ATOM: str(term)})
        if kind == "attr":
            return self.unifier.child(self.unit(term[1]), str(term[2]))
        unit = self._new()
        if kind == "semform":
            self.unifier.put(unit, _FORM, str(term[2]))
            self.semforms.append((unit, term))
        else:
            self.projected.append(unit)
        return unit

    def merge_copies(self, facts: Facts, surface: Surface) -> None:
        """Make one unit of the copies that subsumption and restriction have made of a unit."""
        subsumed = defaultdict(list)
        for original, copy in facts["subsume"]:
            subsumed[self.unit(original)].append(self.unit(copy))
        nodes = surface.tree.walk() if surface.tree and subsumed else ()
        mapped = {self.unit(("var", node.f)) for node in nodes}
        for original, copies in subsumed.items():
            if original in mapped or PRED in self.unifier[original]:
                self._merge([*copies, original])
        # Restriction leaves no fact behind, only one instance of a form in several units. Where it
        # has changed the functions, as in a complex predicate, the units are meant to differ.
        holders = defaultdict(list)
        for unit, attributes in enumerate(self.unifier.units):
            if PRED in attributes and (form := self.form_id(unit)):
                holders[form, *sorted(filter(_GOVERNABLE.match, attributes))].append(unit)
        for copies in holders.values():
            self._merge(copies)

    def _merge(self, copies: list[int]) -> None:
        """Copies that clash, as in case, each keep their own unit."""
        if len(set(map(self.unifier.find, copies))) > 1:
            trial = self.unifier.copy()
            with suppress(Clash):
                for copy in copies[1:]:
                    trial.unify(copies[0], copy)
                self.unifier = trial

    def form_id(self, unit: int) -> Value | None:
        """The instance number of a unit's PRED."""
        pred = self.unifier[unit].get(PRED)
        return self.unifier[pred].get(_FORM) if type(pred) is int else None


class _Extraction:
    """The f-structure proper, out of a graph that also holds values and other projections."""

    def __init__(self, graph: _Graph, surface: Surface, facts: Facts) -> None:
        self.graph, self.surface = graph, surface
        self.find = graph.unifier.find
        self.semforms = {self.find(unit): term for unit, term in reversed(graph.semforms)}
        self.placed = {str(id): (node, start) for id, node, start, _ in facts["semform_data"]}
        self.projected = set(map(self.find, graph.projected))
        nodes = surface.tree.walk() if surface.tree else ()
        mapped = dict.fromkeys([node.f for node in nodes])
        self.mapped = {var: graph.unit(("var", var)) for var in mapped}
        """The unit of each variable in the tree."""
        self.numbers: dict[int, int] = {}
        self._attributes: dict[int, Unit] = {}

    def attributes(self, unit: int) -> Unit:
        """A unit's attributes, each with a unit's present number. Projections are left out."""
        if unit not in self._attributes:
            attributes: Unit = {}
            for attribute, value in self.graph.unifier[unit].items():
                if type(value) is tuple:
                    attributes[attribute] = make_set([self.find(int(m)) for m in value])
                elif type(value) is int and (found := self.find(value)) not in self.projected:
                    attributes[attribute] = found
            self._attributes[unit] = attributes
        return self._attributes[unit]

    def as_written(self, units: int) -> Representation:
        self.numbers = {self.graph.unit(("var", var)): var for var in range(units)}
        return self._representation()

    def from_xle(self) -> Representation:
        graph = self.graph.unifier.units
        starts = [*self.mapped.values(), self.graph.unit(("var", 0))]
        reached, size = self._reach(starts), len(starts)
        # A PRED that nothing leads to is kept too, unless it is a copy or in another projection.
        known = {self.graph.form_id(unit) for unit in reached if PRED in graph[unit]} | {None}
        elsewhere = self._reach(self.projected)
        for unit in dict.fromkeys(map(self.find, self.graph.variables.values())):
            is_loose = unit not in reached and unit not in elsewhere
            if is_loose and self.graph.form_id(unit) not in known:
                starts.append(unit)
                known.update(map(self.graph.form_id, self._reach([unit])))
        if len(starts) > size:
            reached = self._reach(starts)
        sets = (self.attributes(unit) for unit in reached if MEMBERS in graph[unit])
        members = {member for each in sets for name, member in links(each) if name == MEMBERS}
        needed = members.union(starts)
        units = [u for u in reached if _ATOM not in graph[u] and self._is_unit(u, u in needed)]
        self.numbers = {unit: number for number, unit in enumerate(units)}
        representation = self._representation()
        if representation.cstructure:
            tree = merge_nonbranching(representation.cstructure)
            representation = replace(representation, cstructure=tree)
        _leave_functions_to_conjuncts(representation.fstructure)
        return canonical(_anchor_the_rest(representation))

    def _reach(self, starts: Iterable[int]) -> Collection[int]:
        reached = dict.fromkeys(starts)
        queue, graph = list(reached), self.graph.unifier.units
        for unit in queue:
            for _, target in links(self.attributes(unit)):
                if target not in reached:
                    reached[target] = None
                    # Most of the graph is atoms, which lead nowhere.
                    if len(graph[target]) > 1 or _ATOM not in graph[target]:
                        queue.append(target)
        return reached

    def _is_unit(self, unit: int, needed: bool) -> bool:
        """False for a semantic form, and for a set that is only the value of attributes."""
        held = self.graph.unifier[unit]
        if _FORM in held:
            return False
        return needed or len(held) != 1 or type(held.get(MEMBERS)) is not tuple

    def _representation(self) -> Representation:
        fstructure = tuple(map(self._values, self.numbers))
        numbers = {var: self._number(unit) for var, unit in self.mapped.items()}
        tree = self.surface.tree and self.surface.tree.renumbered(numbers.__getitem__)
        return Representation(tuple(self.surface.words), tree, fstructure)

    def _number(self, unit: int) -> int:
        if unit not in self.numbers:
            raise InputError("a node or a set refers to something that is not a unit")
        return self.numbers[unit]

    def _values(self, unit: int) -> Unit:
        values: Unit = {}
        for attribute, value in self.attributes(unit).items():
            if not isinstance(value, int):
                values[attribute] = self._set(value)
            elif value in self.numbers:
                values[attribute] = self.numbers[value]
            elif value in self.semforms:
                values[attribute] = self._form(unit, self.semforms[value])
            elif (atom := self.graph.unifier.units[value].get(_ATOM)) is not None:
                values[attribute] = atom
            else:
                values[attribute] = self._set(self.attributes(value).get(MEMBERS, ()))
        return values

    def _set(self, members: Any) -> Value:
        return make_set(map(self._member, members))

    def _member(self, member: int) -> str | int:
        if member in self.semforms:
            return self._lemma(self.semforms[member])
        atom = self.graph.unifier[member].get(_ATOM)
        return self._number(member) if atom is None else str(atom)

    def _form(self, holder: int, term: tuple[Any, ...]) -> SemanticForm:
        if not (term[3] or term[4]):
            return SemanticForm(self._lemma(term), self._anchor(str(term[2])))
        lemmas, thematic, other = self._flatten(term, 1)
        names = tuple(name_arguments(holder, thematic + other, self.attributes))
        args, nonthematic = names[: len(thematic)], names[len(thematic) :]
        return SemanticForm("+".join(lemmas), self._anchor(str(term[2])), args, nonthematic)

    def _flatten(self, term: tuple[Any, ...], depth: int) -> tuple[list[str], list[Any], list[Any]]:
        """A form's lemmas and arguments, with those of the forms inside a complex predicate."""
        if depth > MAX_NESTING:
            raise InputError("a semantic form contains itself")
        lemmas = [self._lemma(term)]
        slots: tuple[list[Any], list[Any]] = ([], [])
        for arguments, slot in zip(term[3:], slots, strict=True):
            for argument in arguments:
                is_term = type(argument) is tuple
                inline = is_term and argument[0] == "semform"
                unit = self.graph.unit(argument) if is_term and not inline else None
                if inline or unit in self.semforms:
                    inner = self._flatten(self.semforms[unit] if unit else argument, depth + 1)
                    lemmas += inner[0]
                    slot += [unit for unit in inner[1] + inner[2] if unit not in slot]
                else:
                    is_null = unit is None or self.graph.unifier[unit].get(_ATOM) == "NULL"
                    slot.append(None if is_null else unit)
        return lemmas, *slots

    def _lemma(self, term: tuple[Any, ...]) -> str:
        if type(term[1]) is not tuple:
            return str(term[1])
        unit = self.graph.unit(term[1])
        inner = self.semforms.get(unit)
        return str(inner[1] if inner else self.graph.unifier[unit].get(_ATOM, "_"))

    def _anchor(self, id: str) -> int | None:
        if id not in self.placed:
            return None
        node, offset = self.placed[id]
        if node in self.surface.first_word or not self.surface.offsets:
            return self.surface.first_word.get(node)
        return max(bisect_right(self.surface.offsets, offset) - 1, 0)


def _leave_functions_to_conjuncts(fstructure: FStructure) -> None:
    """Take off a coordination, in place, each governable function that its members all have."""
    for unit in fstructure:
        members = unit.get(MEMBERS)
        if type(members) is tuple and members and PRED not in unit:
            conjuncts = [fstructure[member] if type(member) is int else {} for member in members]
            for function in list(filter(_GOVERNABLE.match, unit)):
                if all(function in each or MEMBERS in each for each in conjuncts):
                    del unit[function]


def _anchor_the_rest(representation: Representation) -> Representation:
    """Anchor the forms that have no ``semform_data``, in place.

    Such a form goes to the word spelled like it, or else to the first word that maps to its unit
    or, failing that, to the nearest unit around it.
    """
    fstructure, tree = representation.fstructure, representation.cstructure
    loose = [
        (number, attribute, value)
        for number, unit in enumerate(fstructure)
        for attribute, value in unit.items()
        if type(value) is SemanticForm and value.word is None
    ]
    if not loose:
        return representation
    spelled: Mapping[str, list[int]] = defaultdict(list)
    for position, word in enumerate(representation.words):
        spelled[word.lower()].append(position)
    nearest: dict[int, int] = {}
    if tree:
        for position, leaf in enumerate(tree.leaves()):
            nearest.setdefault(leaf.f, position)
        nearest.setdefault(tree.f, 0)
    queue = list(nearest)
    for holder in queue:
        for _, unit in links(fstructure[holder]):
            if unit not in nearest:
                nearest[unit] = nearest[holder]
                queue.append(unit)
    for number, attribute, form in loose:
        alike = spelled[form.lemma.lower()]
        anchor = alike[0] if len(alike) == 1 else nearest.get(number)
        fstructure[number][attribute] = form.anchored_at(anchor)
    return representation

"""The ways in which one sentence satisfies a schema.

A grammar's constraint asks whether it holds of every member of a set; a query asks for each way in
which it holds of one. A way is ``bound``, the values of the variables so far, and ``marks``, the
places that were used. Each method takes one way, and gives those that go on from it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lfgdop.formats.jsonl import Record
from lfgdop.lfg import MEMBERS, PRED, SemanticForm
from lfgdop.query.records import CAT, FN, WORD, folded, nodes
from lfgdop.query.uncertainty import State, start_of
from lfgdop.rules.regular import Notes, Pattern
from lfgdop.rules.schemata import NULL, Designator, Form, InsideOut, Path, Schema, Variable
from lfgdop.views.marks import Span

Bound = dict[str, Any]
Marks = tuple[Any, ...]
Way = tuple[Bound, Marks]
_Values = list[tuple[Any, Bound, Marks]]
"""Values, each with the way that leads to it."""
_Move = tuple[Any, Notes, State, Marks]
"""Where a step of an uncertain path leads, its off-path constraints, and the marks that it adds."""
_NAMES = {variable: str(variable) or None for variable in Variable}
_LOCALS = Variable.LOCALS


def variable_of(designator: object) -> str | None:
    """The name of the variable that a designator is or, if it is a local one, starts with."""
    if type(designator) is Path:
        return str(designator.steps[0]) if designator.base is _LOCALS else None
    return _NAMES[designator] if type(designator) is Variable else None


def steps_of(path: Path) -> tuple[str | Pattern | Path, ...]:
    return path.steps[path.base is _LOCALS :]


class _Word(str):
    """A word of the sentence, which equals itself in any case."""


class Sentence:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.units: list[dict[str, Any]] = record["fstructure"]
        self._leading: dict[frozenset[str], dict[int, list[str]]] = {}
        self._moves: dict[tuple[int, State], list[_Move]] = {}

    @cached_property
    def _own_nodes(self) -> list[list[tuple[Span, str | None]]]:
        own: list[list[tuple[Span, str | None]]] = [[] for _ in self.units]
        for span, unit, word in nodes(self.record):
            own[unit].append((span, word))
        return own

    @cached_property
    def _holders(self) -> dict[int, list[tuple[int, str]]]:
        holders: dict[int, list[tuple[int, str]]] = {}
        for number, unit in enumerate(self.units):
            for attribute, value in unit.items():
                if type(value) is int:
                    holders.setdefault(value, []).append((number, attribute))
                elif type(value) is list:
                    for member in value:
                        holders.setdefault(member, []).append((number, attribute))
        return holders

    def leading_to(self, attributes: frozenset[str]) -> dict[int, list[str]]:
        """The units that have one of the attributes, or hold at any depth a unit that has.

        Each comes with its attributes that lead to another of them.
        """
        if attributes not in self._leading:
            queue = [n for n, unit in enumerate(self.units) if not attributes.isdisjoint(unit)]
            found = self._leading[attributes] = {unit: [] for unit in queue}
            for unit in queue:
                for holder, name in self._holders.get(unit, ()):
                    if holder not in found:
                        found[holder] = [name]
                        queue.append(holder)
                    elif name not in found[holder]:
                        found[holder].append(name)
        return self._leading[attributes]

    def solve(self, schema: Schema, bound: Bound, marks: Marks) -> list[Way]:
        match schema.op:
            case "and":
                # A negation binds nothing, so it waits for what the others bind.
                parts = sorted(schema.parts, key=lambda part: part.op == "not")
                return self._all(parts, bound, marks)
            case "or":
                return [way for part in schema.parts for way in self.solve(part, bound, marks)]
            case "not":
                return [] if self.solve(schema.parts[0], bound, marks) else [(bound, marks)]
            case "exists":
                return [found[1:] for found in self._members(schema.terms[0], bound, marks)]
            case "cat":
                return [
                    (bound, marks + added)
                    for unit, bound, marks in self._members(schema.terms[0], bound, marks)
                    for category, added in self._step(unit, CAT, ())
                    if category in schema.names
                ]
            case "<h":
                return self._precede(schema.terms[0], schema.terms[1], (bound, marks))
        return self._relate(schema.op[0], schema.terms[0], schema.terms[1], bound, marks)

    def _all(self, schemata: Sequence[Schema], bound: Bound, marks: Marks) -> list[Way]:
        ways = [(bound, marks)]
        for schema in schemata:
            if not (ways := [found for way in ways for found in self.solve(schema, *way)]):
                break
        return ways

    def _precede(self, left: Designator, right: Designator, start: Way) -> list[Way]:
        ways = []
        for second, known, used in self._values(right, *start):
            for first, bound, marks in self._members(left, known, used):
                places = self._anchors(first)[:1] + self._anchors(second)[:1]
                if len(places) == 2 and places[0] < places[1]:
                    ways.append((bound, marks))
        return ways

    def _relate(
        self, op: str, left: Designator, right: Designator, bound: Bound, marks: Marks
    ) -> list[Way]:
        if op == "=" and (type(right) in (str, Form) or (_bare(right) or "^") not in bound):
            left, right = right, left
        values = self._values(right, bound, marks)
        if op == "$":
            values = self._along(values, MEMBERS)
        return self._equal(left, _opened(values))

    def _equal(self, designator: Designator, values: _Values) -> list[Way]:
        """A bare variable that has no value yet takes each of the values."""
        name, ways = _bare(designator), []
        for value, bound, marks in values:
            if name and name not in bound:
                ways.append(({**bound, name: value}, marks))
            else:
                ways += self._compare(designator, value, bound, marks)
        return ways

    def _compare(self, designator: Designator, value: Any, bound: Bound, marks: Marks) -> list[Way]:
        if type(designator) is not Form:
            others = self._members(designator, bound, marks)
            return [other[1:] for other in others if _same(other[0], value)]
        ways = []
        for form, marked in self._step(value, PRED, marks, or_itself=True):
            if type(form) is dict and _has_frame(form, designator):
                ways += self._equal(designator.lemma, [(form["lemma"], bound, marked)])
            elif designator.is_symbol and form == designator.lemma:
                ways.append((bound, marked))
        return ways

    def _members(self, designator: Designator, bound: Bound, marks: Marks) -> _Values:
        return _opened(self._values(designator, bound, marks))

    def _values(self, designator: Designator, bound: Bound, marks: Marks) -> _Values:
        values: _Values
        if name := variable_of(designator):
            if name in bound:
                values = [(bound[name], bound, marks)]
            else:
                values = [(unit, {**bound, name: unit}, marks) for unit in range(len(self.units))]
        elif type(designator) is Path:
            values = self._values(designator.base, bound, marks)
        elif type(designator) is InsideOut:
            bases = self._members(designator.base, bound, marks)
            return self._uncertain(bases, designator.pattern, upward=True)
        else:
            return [(designator, bound, marks)]
        for step in steps_of(designator) if type(designator) is Path else ():
            if isinstance(step, str):
                values = self._along(values, step)
            elif isinstance(step, Pattern):
                values = self._uncertain(values, step, upward=False)
            else:
                values = self._along_variable(values, step)
        return values

    def _along(self, values: _Values, name: str) -> _Values:
        found = []
        for value, bound, marks in values:
            for held, marked in self._step(value, name, marks):
                found.append((held, bound, marked))
        return found

    def _along_variable(self, values: _Values, step: Path) -> _Values:
        """Follow each attribute that a designator, such as ``%function``, may name."""
        return [
            (held, bound, marked)
            for unit, known, used in _opened(values)
            for name in (self.units[unit] if type(unit) is int else ())
            for bound, marks in self._equal(step, [(name, known, used)])
            for held, marked in self._step(unit, name, marks)
        ]

    def _step(
        self, value: Any, name: str, marks: Marks, or_itself: bool = False, seen: Marks = ()
    ) -> list[tuple[Any, Marks]]:
        """An attribute's value. Of a set or a coordination that lacks it, each member's."""
        if type(value) is int:
            if name in (unit := self.units[value]):
                return [(unit[name], (*marks, (value, name)))]
            if name in (WORD, CAT):
                return [
                    (span.cat if name == CAT else _Word(word), (*marks, span))
                    for span, word in self._own_nodes[value]
                    if name == CAT or word is not None
                ]
            if MEMBERS not in unit or value in seen:
                return []
            inside = (*marks, (value, MEMBERS))
            return self._step(unit[MEMBERS], name, inside, or_itself, (*seen, value))
        if type(value) is list:
            members = _spread(value, marks)
            if name == MEMBERS:
                return members
            return [each for m, at in members for each in self._step(m, name, at, or_itself, seen)]
        if or_itself:
            return [(value, marks)]
        return [(value["lemma"], marks)] if name == FN and type(value) is dict else []

    def _uncertain(self, starts: _Values, pattern: Pattern, upward: bool) -> _Values:
        """Functional uncertainty: each value that some path in the pattern leads to, once."""
        found: _Values = []
        start, moves_of = start_of(pattern), self._climbs if upward else self._descents
        for value, bound, marks in starts:
            seen, stack = set(), [(value, start, bound, marks)]
            while stack:
                value, state, bound, marks = stack.pop()
                if type(value) is int:
                    if (place := (value, state)) in seen:
                        continue
                    seen.add(place)
                if state.may_end:
                    found.append((value, bound, marks))
                if type(value) is list:
                    for member, marked in reversed(_spread(value, marks)):
                        self._push(stack, member, self._into(member, state), bound, marked, upward)
                elif state.goes_on and (moves := moves_of(value, state)):
                    self._push(stack, value, moves, bound, marks, upward)
        return found

    def _push(
        self, stack: list, source: Any, moves: list[_Move], bound: Bound, marks: Marks, upward: bool
    ) -> None:
        """Put the moves that meet their off-path constraints on a stack, the first on top."""
        for target, notes, rest, added in reversed(moves):
            if not notes:
                stack.append((target, rest, bound, marks + added))
                continue
            holder, held = (target, source) if upward else (source, target)
            ways = self._all(notes, {**bound, "<-": holder, "->": held}, marks + added)
            stack += [(target, rest, *way) for way in reversed(ways)]

    def _into(self, member: Any, state: State) -> list[_Move]:
        """The steps to a set's member by ``$``, and on from it where the ``$`` is left out."""
        moves: list[_Move] = [(member, notes, rest, ()) for notes, rest in state.after(MEMBERS)]
        is_covered = (member, (), state, ()) in moves
        return moves if is_covered else moves + self._descents(member, state)

    def _descents(self, value: Any, state: State) -> list[_Move]:
        """The steps down from a unit, but for those after which the path could not be finished."""
        is_unit = type(value) is int
        if is_unit and (known := self._moves.get((value, state))) is not None:
            return known
        moves = []
        for name in state.named:
            for held, at in self._step(value, name, ()):
                for notes, rest in state.after(name):
                    moves.append((held, notes, rest, at))
        if is_unit and state.is_open:
            unit = self.units[value]
            for name in self.leading_to(state.goals).get(value, ()) if state.goals else unit:
                for notes, rest in () if name in state.named else state.others:
                    moves.append((unit[name], notes, rest, ((value, name),)))
        if is_unit:
            self._moves[value, state] = moves
        return moves

    def _climbs(self, unit: Any, state: State) -> list[_Move]:
        moves = []
        for holder, name in self._holders.get(unit, ()) if type(unit) is int else ():
            in_set = type(self.units[holder][name]) is list
            mark = (holder, name, unit) if in_set else (holder, name)
            # The $ in (ADJUNCT $ ^) may be left out.
            skipped = state.after(MEMBERS) if in_set and name != MEMBERS else []
            for start in (state, *(rest for _, rest in skipped)):
                moves += [(holder, notes, rest, (mark,)) for notes, rest in start.after(name)]
        return moves

    def _forms(self, value: Any) -> list[Record]:
        """A unit's semantic form, or its conjuncts'."""
        if type(value) is int and type(form := self.units[value].get(PRED)) is dict:
            return [form]
        found = self._step(value, PRED, ((0, ""),), or_itself=True)
        forms = [form for form, _ in found if type(form) is dict]
        return sorted(forms, key=lambda form: form.get("word", 0))

    def _anchors(self, value: Any) -> list[int]:
        return [form["word"] for form in self._forms(value) if "word" in form]

    def words_at(self, mark: Any) -> list[int]:
        if type(mark) is Span:
            return [mark.start] * (mark.end == mark.start + 1)
        if type(mark) is int:
            return self._anchors(mark)
        return self._anchors(mark[2] if len(mark) > 2 else self.units[mark[0]][mark[1]])

    def _spelled(self, value: Any) -> str:
        if type(value) is dict:
            frame = tuple(value.get("args", ())), tuple(value.get("nonthematic", ()))
            return str(SemanticForm(value["lemma"], None, *frame))
        if type(value) is not int:
            return str(value)
        return ", ".join([form["lemma"] for form in self._forms(value)]) or "(no PRED)"

    def spelled(self, bound: Bound, variables: Sequence[str]) -> dict[str, str]:
        return {name: self._spelled(bound[name]) for name in variables if name in bound}


def _bare(designator: Designator) -> str | None:
    """The name of a variable that has no path after it."""
    has_path = type(designator) is Path and len(designator.steps) > 1
    return None if has_path else variable_of(designator)


def _spread(members: list[Any], marks: Marks) -> list[tuple[Any, Marks]]:
    """Each member of a set, with the mark on the set narrowed to it."""
    before, place = marks[:-1], marks[-1]
    return [(member, (*before, (*place, member))) for member in members]


def _opened(values: _Values) -> _Values:
    """The values, with each set's members in its place."""
    opened = []
    for found in values:
        if type(found[0]) is list:
            opened += [(member, found[1], marks) for member, marks in _spread(found[0], found[2])]
        else:
            opened.append(found)
    return opened


def _same(first: Any, second: Any) -> bool:
    """Units are the same by identity. A semantic form also equals its lemma."""
    if (type(first) is dict) != (type(second) is dict):
        first, second = (each["lemma"] if type(each) is dict else each for each in (first, second))
    if _Word in (type(first), type(second)):
        return folded(str(first)) == folded(str(second))
    return bool(first == second)


def _has_frame(form: Record, wanted: Form) -> bool:
    """A form that is typed with no arguments stands for any frame."""
    typed = [
        [str(each.steps[0] if type(each) is Path else each) for each in functions]
        for functions in (wanted.args, wanted.nonthematic)
    ]
    own = [[each or NULL for each in form.get(part, ())] for part in ("args", "nonthematic")]
    return not any(typed) or typed == own

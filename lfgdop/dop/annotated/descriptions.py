"""Functional descriptions: what one node or word says about the f-structure around it.

A subject's annotation is ``(^ SUBJ)=!``. The entry of *tries* is made of these parts:

    frame       (^ PRED)='%stem<SUBJ,XCOMP>' (^ XCOMP SUBJ)=(^ SUBJ)
    inflection  (^ TNS-ASP TENSE)=pres (^ SUBJ NUM)=sg (^ SUBJ PERS)=3
    pro         (^ CLAUSE-TYPE)=decl; in *Try to sleep!*, also (^ SUBJ PRED)='pro'
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from enum import IntEnum
from typing import Any, NamedTuple

from lfgdop.lfg import CHECK, MEMBERS, PRED, SemanticForm, Value, renumber
from lfgdop.lfg.distribution import DISTRIBUTED

STEM = "%stem"
"""Stands for the word's lemma, so that words can borrow one another's entries."""
WORD = "%word"
"""Likewise for an atom that is the word itself in lower case, such as a preposition's PCASE."""
SUBJECT = "SUBJ"
ELIDED = "ELIDED"
UNCERTAIN = "GF*"
"""``(^ GF*OBJ)=!`` says that ! is the OBJ of ^, or of a unit that some path leads to from ^."""
GAP = "GAP"
"""``(^ GAP)=!`` marks a phrase, such as a stranded preposition, whose unit is a filler's."""


class Start(IntEnum):
    SELF = 0
    MOTHER = 1
    FIRST_WORD = 2
    LAST_WORD = 3


class Address(NamedTuple):
    """A node's unit: start here, move ``offset`` words along, then rise ``up`` units."""

    start: int
    offset: int = 0
    up: int = 0

    def __str__(self) -> str:
        start = ("!", "^", f"first{self.offset:+}", f"last{self.offset:+}")[self.start]
        return start + "^" * self.up


SELF, MOTHER = Address(Start.SELF), Address(Start.MOTHER)
Equation = tuple[int, str, Value]
Path = tuple[str, ...]


class Description(NamedTuple):
    """Equations about numbered variables, and the metavariables that tie those to nodes' units.

    In an equation, an integer is a variable and a form's anchor is relative to the word.
    A form in a phrase's annotation has none, and is anchored where the phrase's own form is.
    """

    metavariables: tuple[tuple[Address, int], ...]
    equations: tuple[Equation, ...]

    def variable(self, address: Address) -> int | None:
        return dict(self.metavariables).get(address)

    def paths(self, start: int | None) -> Iterator[tuple[Path, int]]:
        """Each attribute path from a variable, shortest first, with the variable at its end."""
        queue: list[tuple[Path, tuple[int, ...]]] = [] if start is None else [((), (start,))]
        for path, visited in queue:
            yield path, visited[-1]
            queue.extend(
                ((*path, attribute.lstrip(DISTRIBUTED)), (*visited, value))
                for holder, attribute, value in self.equations
                if holder == visited[-1] and type(value) is int and value not in visited
            )

    def role(self) -> str:
        """The functions by which a daughter attaches, without what it shares with others."""
        own = self.variable(SELF)
        if own == self.variable(MOTHER):
            return "="
        functions = [
            attribute.lstrip(DISTRIBUTED)
            for _, attribute, value in self.equations
            if value == own or (type(value) is tuple and own in value)
        ]
        return "&".join(functions)

    def form(self) -> SemanticForm | None:
        """That of the node's own unit."""
        own = self.variable(SELF)
        found = (v for holder, _, v in self.equations if holder == own and type(v) is SemanticForm)
        return next(found, None)

    def atoms(self) -> dict[tuple[Address, Path, str], str]:
        """Each atom by its place: a metavariable, the shortest path from it, and the attribute."""
        places: dict[int, tuple[Address, Path]] = {}
        for address, start in self.metavariables:
            for path, variable in self.paths(start):
                places.setdefault(variable, (address, path))
        return {
            (*places[holder], attribute): value
            for holder, attribute, value in self.equations
            if type(value) is str and holder in places
        }

    @property
    def names_by_place(self) -> bool:
        """Whether it finds a unit by counting words, because no path leads there."""
        return any(address.start > Start.MOTHER for address, _ in self.metavariables)

    def without_atoms(self) -> Description:
        holders, steps = {holder for holder, _, _ in self.equations}, self.named_by()
        paths = [step for variable, step in steps.items() if variable in holders]
        return self.only(e for e in self.equations if type(e[2]) is not str and e not in paths)

    def named_by(self) -> dict[int, Equation | None]:
        """The last step of each variable's shortest attribute path from a metavariable."""
        steps: dict[int, Equation | None] = {variable: None for _, variable in self.metavariables}
        queue = list(steps)
        for variable in queue:
            own = [each for each in self.equations if each[0] == variable and type(each[2]) is int]
            for equation in sorted(own, key=lambda each: (each[1].startswith(UNCERTAIN), each[1])):
                if type(target := equation[2]) is int and target not in steps:
                    steps[target] = equation
                    queue.append(target)
        return steps

    def only(self, equations: Iterable[Equation]) -> Description:
        """Some equations, with the paths that lead to them, and numbered in one fixed way."""
        steps, kept = self.named_by(), list(equations)
        for equation in kept:
            ways = [steps.get(variable) for variable in _variables(equation)]
            kept += [way for way in dict.fromkeys(ways) if way and way not in kept]
        used = [variable for equation in kept for variable in _variables(equation)]
        own = self.variable(SELF)
        order = dict.fromkeys([*(each for each in steps if each in used or each == own), *used])
        new = {variable: number for number, variable in enumerate(order)}
        renumbered = [(new[v], a, renumber({a: value}, new.__getitem__)[a]) for v, a, value in kept]
        return Description(
            tuple([(address, new[v]) for address, v in self.metavariables if v in new]),
            tuple(sorted(renumbered, key=lambda each: (*each[:2], str(each[2])))),
        )

    def parts(self) -> tuple[Description, Description, Description]:
        """An entry's frame, inflection and pro. Together they say what it says.

        The case that a word gives its objects is part of its frame, and so is the *it* of *rain*.
        """
        steps, own = self.named_by(), self.variable(SELF)
        # Set members never unify, so all that is said of one must stay in one part.
        pros = {
            holder
            for holder, _, value in self.equations
            if type(value) is SemanticForm and value.lemma == "pro" and holder != own
        } & steps.keys()
        form = self.form()
        governed = set(form.governed if form else ()) - {SUBJECT}
        objects = {to for at, name, to in self.equations if at == own and name in governed}
        subjects = {to for at, name, to in self.equations if form and (at, name) == (own, SUBJECT)}
        subjects -= pros
        # An English imperative has the bare form: its mood comes with its unspoken subject.
        values = [value for _, _, value in self.equations]
        is_order = bool(pros) and "imperative" in values and "base" in values
        # Any verb can be in a question, so only a complementiser's CLAUSE-TYPE is its inflection.
        is_marker = any(name == "COMP-FORM" for _, name, _ in self.equations)
        leading_on = {holder for holder, _, _ in self.equations}
        mentions = Counter(v for each in self.equations for v in _variables(each))
        lone = {v for v, n in mentions.items() if n == 1 and steps.get(v)} - objects
        frame, inflection, pro = list[Equation](), list[Equation](), list[Equation]()
        for equation in self.equations:
            holder, attribute, value = equation
            if type(value) is int and steps.get(value) == equation and value in leading_on:
                continue  # Each part that needs the path has it.
            orders = is_order and type(value) is str and (holder in pros or value == "imperative")
            is_free = orders or (holder == own and attribute == "CLAUSE-TYPE" and not is_marker)
            if is_free or (holder in pros and attribute in (PRED, "PRON-TYPE")):
                pro.append(equation)
            elif type(value) is str and holder in steps:
                is_selected = holder in objects or (holder in subjects and attribute == "PRON-FORM")
                (frame if is_selected else inflection).append(equation)
            elif (
                holder in steps
                and type(value) is not SemanticForm
                and lone >= {*_variables(equation)[1:]}
            ):
                inflection.append(equation)  # a set of atoms, or an empty bundle
            else:
                is_control = holder != own and type(value) is int
                (frame if is_control or pros.isdisjoint(_variables(equation)) else pro).append(
                    equation
                )
        return self.only(frame), self.only(inflection), self.only(pro)

    def notation(self, up: Address = MOTHER) -> str:
        """The usual notation. ``up`` is written ``^``: for a word, that is its own node."""
        names: dict[int, str] = {}
        written = []
        for address, variable in sorted(self.metavariables, key=lambda each: each[0] != up):
            name = "^" if address == up else str(address)
            if names.setdefault(variable, name) != name:
                written.append(f"{names[variable]}={name}")
        steps = set()
        for variable in list(names):
            for path, end in self.paths(variable):
                if end not in names:
                    names[end] = " ".join((names[variable], *path))
                    steps.add(names[end])

        def show(value: Value) -> str:
            if type(value) is not int:
                return f"'{value}'" if type(value) is SemanticForm else str(value)
            return (
                f"({names[value]})" if names.get(value) in steps else names.get(value, f"%{value}")
            )

        for holder, attribute, value in self.equations:
            slot = f"{names.get(holder, f'%{holder}')} {attribute.lstrip(DISTRIBUTED)}"
            if type(value) is tuple:
                where = show(holder) if attribute == MEMBERS else f"({slot})"
                written.extend(f"{show(member)} $ {where}" for member in value)
            elif type(value) is not int or names.get(value) != slot:
                written.append(f"({slot})={show(value)}")
        return " ".join(written)

    def to_json(self) -> str:
        return json.dumps(self, default=lambda form: {"form": astuple(form)}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Description:
        metavariables, equations = json.loads(text)
        return cls(
            tuple([(Address(*address), variable) for address, variable in metavariables]),
            tuple([(holder, attribute, _value(value)) for holder, attribute, value in equations]),
        )


def _variables(equation: Equation) -> list[int]:
    holder, _, value = equation
    return [holder, *(m for m in (value if type(value) is tuple else (value,)) if type(m) is int)]


def _value(stored: Any) -> Value:
    if isinstance(stored, dict):
        lemma, word, args, nonthematic = stored["form"]
        return SemanticForm(lemma, word, tuple(args), tuple(nonthematic))
    return tuple(stored) if isinstance(stored, list) else stored


HEAD = Description(((SELF, 0), (MOTHER, 0)), ())
MEMBER = Description(((SELF, 0), (MOTHER, 1)), ((1, MEMBERS, (0,)),))
GAPPED = Description(MEMBER.metavariables, (*MEMBER.equations, (0, CHECK, 2), (2, ELIDED, "yes")))
"""A conjunct that has the verb of the first."""
UNATTACHED = Description(((SELF, 0),), ())
BARE = Description(((SELF, 0),), ((0, "PRED", SemanticForm(STEM, 0)),))
"""The frame of a word that governs nothing."""


class AnnotatedNode(NamedTuple):
    """A node of an annotated tree, which is a list of them: mothers first, left to right."""

    cat: str
    mother: int
    start: int
    end: int
    annotation: Description
    entry: tuple[Description, ...] = ()
    """A preterminal's, whole or in parts."""
    lemma: str = ""

"""The unifier: a growing set of units, merged by union-find."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lfgdop.lfg.representation import FStructure, SemanticForm, Unit, Value, renumber


class Clash(Exception):
    """Uniqueness fails: an attribute would have two values."""

    def __init__(self, unit: int, attribute: str, old: Value, new: Value) -> None:
        super().__init__(unit, attribute, old, new)
        self.unit, self.attribute, self.old, self.new = unit, attribute, old, new

    def __str__(self) -> str:
        old, new = (
            {int: "a unit", tuple: "a set", SemanticForm: f"'{value}'"}.get(type(value), value)
            for value in (self.old, self.new)
        )
        return f"{self.attribute} cannot be both {old} and {new}"


class Unifier:
    """Units under construction. After a `Clash` the contents are unusable: `copy` first to retry.

    With ``lenient``, two atoms that clash leave the first in place and an entry in ``passed``.
    """

    __slots__ = ("lenient", "merged_into", "passed", "units")

    def __init__(self, lenient: bool = False) -> None:
        self.units: list[Unit] = []
        self.merged_into: list[int] = []
        self.lenient = lenient
        self.passed: list[Clash] = []

    def copy(self) -> Unifier:
        twin = Unifier(self.lenient)
        twin.units = [dict(unit) for unit in self.units]
        twin.merged_into = self.merged_into[:]
        twin.passed = self.passed[:]
        return twin

    def new(self, attributes: Unit | None = None) -> int:
        number = len(self.units)
        self.units.append(attributes or {})
        self.merged_into.append(number)
        return number

    def add(self, fstructure: Sequence[Unit], anchors: Callable[[int], int] | None = None) -> int:
        """Copy an f-structure in, moving its anchors, and return the number of its unit 0."""
        base = len(self.units)
        for unit in fstructure:
            copy = renumber(unit, base.__add__)
            if anchors:
                for attribute, value in unit.items():
                    if type(value) is SemanticForm and value.word is not None:
                        copy[attribute] = value.anchored_at(anchors(value.word))
            self.units.append(copy)
        self.merged_into.extend(range(base, len(self.units)))
        return base

    def find(self, unit: int) -> int:
        """The number that a unit goes by now."""
        merged_into = self.merged_into
        while merged_into[unit] != unit:
            merged_into[unit] = merged_into[merged_into[unit]]
            unit = merged_into[unit]
        return unit

    def __getitem__(self, unit: int) -> Unit:
        """A unit's attributes. Units among its values may need `find`."""
        return self.units[self.find(unit)]

    def child(self, unit: int, attribute: str) -> int:
        """The unit at an attribute, made if it is not there."""
        value = self[unit].get(attribute)
        if type(value) is not int:
            value = self.new()
            self.put(unit, attribute, value)
        return self.find(value)

    def put(self, unit: int, attribute: str, value: Value) -> None:
        """Unify the value of an attribute with ``value``. Sets unify by union."""
        if self.merged_into[unit] != unit:
            unit = self.find(unit)
        attributes = self.units[unit]
        old = attributes.setdefault(attribute, value)
        if old is value or old == value:
            return
        if type(old) is int and type(value) is int:
            self.unify(old, value)
        elif type(old) is tuple and type(value) is tuple:
            attributes[attribute] = old + value
        elif type(old) is SemanticForm and type(value) is SemanticForm:
            if value == old.anchored_at(None):
                return
            if old != value.anchored_at(None):
                raise Clash(unit, attribute, old, value)
            attributes[attribute] = value
        elif self.lenient and type(old) is str and type(value) is str:
            self.passed.append(Clash(unit, attribute, old, value))
        else:
            raise Clash(unit, attribute, old, value)

    def unify(self, first: int, second: int) -> None:
        first, second = self.find(first), self.find(second)
        if first != second:
            # Merging before descending is what lets cyclic structures terminate.
            self.merged_into[second] = first
            attributes, self.units[second] = self.units[second], {}
            for attribute, value in attributes.items():
                self.put(first, attribute, value)

    @property
    def has_merged(self) -> bool:
        return self.merged_into != list(range(len(self.units)))

    def freeze(self) -> tuple[FStructure, list[int]]:
        """The f-structure so far, and for each number given out, its unit there."""
        found = [self.find(unit) for unit in range(len(self.units))]
        kept = {unit: number for number, unit in enumerate(dict.fromkeys(found))}
        numbers = [kept[unit] for unit in found]
        return tuple([renumber(self.units[unit], numbers.__getitem__) for unit in kept]), numbers

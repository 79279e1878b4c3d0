"""An f-structure while it is being put together."""

from collections.abc import Iterable
from itertools import count
from typing import cast

from lfgdop.lfg import MEMBERS, Unit, Value


class Draft:
    """Units, the one unit that each is part of (-1 for none), and who contributed each atom."""

    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.holders: list[int] = []
        self.credits: list[tuple[int, int, str]] = []
        """The fields of each `Credit`."""

    def new(self, holder: int = -1) -> int:
        self.units.append({})
        self.holders.append(holder)
        return len(self.holders) - 1

    def at(self, unit: int, attribute: str) -> int | None:
        value = self.units[unit].get(attribute)
        return value if type(value) is int else None

    def members(self, unit: int, attribute: str) -> tuple[int, ...]:
        return cast(tuple[int, ...], self.units[unit].get(attribute, ()))

    def bundle(self, unit: int, attribute: str) -> int:
        """The unit under SPEC or TNS-ASP, made if it is not there."""
        found = self.at(unit, attribute)
        if found is None:
            found = self.units[unit][attribute] = self.new(unit)
        return found

    def contribute(self, word: int, unit: int, atoms: Iterable[tuple[str, str]]) -> None:
        """Add a word's atoms, except those that another word has contradicted."""
        attributes = self.units[unit]
        for attribute, value in atoms:
            if attributes.setdefault(attribute, value) == value:
                self.credits.append((word, unit, attribute))

    def retract(self, unit: int, attribute: str) -> None:
        del self.units[unit][attribute]
        self.credits = [credit for credit in self.credits if credit[1:] != (unit, attribute)]

    def put(self, unit: int, attribute: str, value: Value) -> str:
        """Give a value to the attribute or, if it has another, to OBJ2, OBJ3 and so on."""
        attributes = self.units[unit]
        if attributes.setdefault(attribute, value) == value:
            return attribute
        names = (f"{attribute}{number}" for number in count(2))
        return next(name for name in names if attributes.setdefault(name, value) == value)

    def add_member(self, unit: int, attribute: str, member: int) -> None:
        self.units[unit][attribute] = tuple(sorted({*self.members(unit, attribute), member}))

    def conjuncts(self, unit: int) -> list[int]:
        """The unit itself or, if it is a set, its members at any depth."""
        if MEMBERS not in self.units[unit]:
            return [unit]
        return [each for member in self.members(unit, MEMBERS) for each in self.conjuncts(member)]

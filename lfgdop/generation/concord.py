"""Agreement that no entry enforces, since each of the two units has its own atoms.

In *the men who own it*, the verb agrees with *who*, and nothing ties *who* to *men*. In *la porte
verte*, the adjective has a NUM and a GEND of its own. Such a unit *follows* its noun.
"""

from __future__ import annotations

from collections.abc import Sequence

from lfgdop.dop.annotated.descriptions import SUBJECT
from lfgdop.lfg import MEMBERS, Unit, links

CONCORD = ("NUM", "GEND", "NOUN-CLASS")
INDEX = (*CONCORD, "PERS")
"""What an adjective takes from its noun, and what a relative pronoun does."""
UNMARKED: Unit = {"NUM": "sg", "PERS": "3"}
"""What a question word is, unless it says otherwise: *Who leaves?*"""


def is_relative(unit: Unit) -> bool:
    return unit.get("PRON-TYPE") in ("rel", "null")


def is_passive(unit: Unit) -> bool:
    return unit.get("PASSIVE") == "+"


def followers(units: Sequence[Unit]) -> dict[int, int]:
    """The noun that each relative pronoun, adjective and agreeing participle follows."""
    nouns = {}
    for number, unit in enumerate(units):
        for adjunct in members(units, number, "ADJUNCT"):
            filler = units[adjunct].get("TOPIC-REL")
            if type(filler) is int and is_relative(units[filler]):
                nouns[filler] = number
            elif _inflects(units[adjunct]):
                nouns.setdefault(adjunct, number)
        if _inflects(unit) and type(subject := unit.get(SUBJECT)) is int:
            nouns[number] = subject
    # An adjective's subject may be a relative pronoun, or a participle's its unspoken one.
    return {each: nouns.get(noun, noun) for each, noun in nouns.items()}


def in_concord(units: Sequence[Unit]) -> list[Unit]:
    """The units, each with the atoms that it lacks and that its words must agree with."""
    found = [UNMARKED | unit if unit.get("PRON-TYPE") == "int" else unit for unit in units]
    for follower, noun in followers(units).items():
        shared = INDEX if is_relative(units[follower]) else CONCORD
        atoms = {name: units[noun][name] for name in shared if name in units[noun]}
        found[follower] = atoms | units[follower]
    return found


def members(units: Sequence[Unit], holder: int, attribute: str) -> list[int]:
    """The units that have some function in another, and all their conjuncts."""
    if attribute not in units[holder]:
        return []
    found = [target for name, target in links(units[holder]) if name == attribute]
    seen = set(found)
    for number in found:
        for name, target in links(units[number]) if MEMBERS in units[number] else ():
            if name == MEMBERS and target not in seen:
                seen.add(target)
                found.append(target)
    return found


def _inflects(unit: Unit) -> bool:
    # A participle that does not agree, as in "ont mangé", is masculine and singular.
    is_marked = unit.get("NUM") == "pl" or unit.get("GEND") == "fem"
    is_participle = unit.get("VFORM") == "pastpart" and is_marked
    return "ATYPE" in unit or is_passive(unit) or is_participle

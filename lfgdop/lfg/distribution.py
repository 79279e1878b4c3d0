"""Distribution over sets: what is said of a coordination holds of each conjunct.

In *Kim sang and danced*, ``(^ SUBJ)=!`` gives the coordination a subject. `distribute` moves it::

    [SUBJ Kim, $ {[PRED sing<SUBJ>], [PRED dance<SUBJ>]}]
    [$ {[PRED sing<SUBJ>, SUBJ Kim], [PRED dance<SUBJ>, SUBJ Kim]}]
"""

from lfgdop.lfg.representation import MEMBERS, forms
from lfgdop.lfg.unification import Unifier

DISTRIBUTED = "*"
"""Marks an attribute that distributes though no conjunct governs it, as in ``*ADJUNCT``."""


def conjuncts(unifier: Unifier, unit: int) -> list[int]:
    """The members of a coordination, through nested ones. Any other unit is its own conjunct.

    A coordination is a unit that has members and no semantic form of its own.
    """
    found, queue = [], [unifier.find(unit)]
    for number in queue:
        members = unifier[number].get(MEMBERS)
        inside = [m for m in members if type(m) is int] if type(members) is tuple else []
        if inside and not forms(unifier[number]):
            queue += sorted(set(map(unifier.find, inside)).difference(queue))
        else:
            found.append(number)
    return found


def distribute(unifier: Unifier) -> None:
    """Move each function that a conjunct governs, and each marked attribute, into every conjunct.

    Marks are removed everywhere. Raises `Clash` if a conjunct has another value already.
    """
    moved = True
    while moved:  # Moving a function can merge two units, and so make a new coordination.
        moved = False
        for number, unit in enumerate(unifier.units):
            if MEMBERS not in unit and all(name[0] != DISTRIBUTED for name in unit):
                continue
            targets = conjuncts(unifier, number) or [number]
            below = [unifier[target] for target in targets if target != number]
            governed = {name for each in below for form in forms(each) for name in form.governed}
            shared = sorted(name for name in unit if name in governed or name[0] == DISTRIBUTED)
            for name, value in [(name, unit.pop(name)) for name in shared]:
                moved = True
                for target in targets:
                    unifier.put(target, name.removeprefix(DISTRIBUTED), value)

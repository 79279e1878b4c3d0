"""Changing an f-structure before it is said.

    SUBJ NUM=pl         an atom, at the end of a path from the root
    dog NUM=pl          the path may start at any unit with that lemma
    TENSE=past          an atom goes into its usual bundle, here TNS-ASP
    TENSE=              it is taken out
    TOPIC=OBJ           one unit has both functions
    OBJ PRED=cat        another lemma, in the same frame

A path goes through a set to each of its members.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from lfgdop.errors import UsageError
from lfgdop.generation.features import Features
from lfgdop.generation.plan import Unsayable
from lfgdop.lfg import CHECK, MEMBERS, PRED, FStructure, SemanticForm, Unit, Value, forms, links

Edit = tuple[list[str], list[str]]


def read_edits(texts: str | Iterable[str]) -> list[Edit]:
    """Each text has one edit, or several with semicolons between them."""
    edits = []
    for text in [texts] if isinstance(texts, str) else texts:
        for each in filter(str.strip, text.split(";")):
            path, sign, value = each.partition("=")
            if not (sign and path.strip()):
                raise UsageError(f"{each.strip()!r} is no change; write one like 'SUBJ NUM=pl'")
            edits.append((_steps(path), _steps(value)))
    return edits


def _steps(text: str) -> list[str]:
    """``(^ SUBJ NUM)`` is ``SUBJ NUM``."""
    text = text.strip()
    return (text[2:-1] if text[:2] in ("(^", "(↑") and text[-1] == ")" else text).split()


def edited(fstructure: FStructure, root: int, edits: list[Edit], features: Features) -> FStructure:
    units = [dict(unit) for unit in fstructure]
    for (*path, attribute), said in edits:
        holders = _followed(units, root, path)
        if not holders:
            raise Unsayable(root, f"{' '.join(path)} leads to no unit")
        for holder in _conjuncts(units, holders, attribute):
            is_link = said and attribute in features.functions
            targets = (
                _followed(units, holder, said) or _followed(units, root, said) if is_link else []
            )
            if is_link and not targets:
                raise Unsayable(holder, f"{' '.join(said)} leads to no unit")
            unit = units[_bundle(units, holder, attribute, features)]
            value: Value = targets[0] if is_link else " ".join(said)
            if attribute == PRED and said:
                value = replace(
                    next(iter(forms(unit)), SemanticForm("")), lemma=str(value).strip("'")
                )
            if said:
                unit[attribute] = value
            else:
                unit.pop(attribute, None)
    return tuple(units)


def _followed(units: list[Unit], start: int, path: list[str]) -> list[int]:
    reached = [start]
    for place, step in enumerate(path):
        holders = _conjuncts(units, reached, step)
        reached = [to for holder in holders for name, to in links(units[holder]) if name == step]
        if not (reached or place):
            reached = [
                n
                for n, unit in enumerate(units)
                if step in (*(f.lemma for f in forms(unit)), unit.get("PRON-FORM"))
            ]
    return list(dict.fromkeys(reached))


def _conjuncts(units: list[Unit], holders: list[int], attribute: str) -> list[int]:
    """The units themselves, but for a set that lacks the attribute, its members."""
    found, queue = [], list(holders)
    for holder in queue:
        unit = units[holder]
        members = [to for name, to in links(unit) if name == MEMBERS and attribute not in unit]
        queue += [member for member in members if member not in queue]
        found += [holder] * (not members)
    return found


def _bundle(units: list[Unit], holder: int, attribute: str, features: Features) -> int:
    """The unit itself, unless the corpus keeps the attribute in a bundle under it."""
    paths = [
        path
        for (up, path), attributes in features.bits.items()
        if not up and attribute in attributes and features.functions.isdisjoint(path)
    ]
    for step in min(paths, key=len, default=()) if attribute not in (*units[holder], PRED) else ():
        if type(inner := units[holder].get(step)) is not int:
            inner = units[holder][step] = len(units)
            units.append({})
        holder = inner
    return holder


def without_check(fstructure: FStructure) -> FStructure:
    return tuple({a: v for a, v in unit.items() if a != CHECK} for unit in fstructure)

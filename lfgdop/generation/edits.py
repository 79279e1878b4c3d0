"""Changing an f-structure before it is said.

    SUBJ NUM=pl         an atom, at the end of a path from the root
    dog NUM=pl          the path may start at any unit with that lemma
    * HUMAN=            or at every unit that has the attribute
TENSE=past          an atom goes into its usual bundle, here TNS-ASP
    TENSE=              it is taken out
    TOPIC=OBJ           one unit has both functions
    OBJ PRED=cat        another lemma, in the same frame
    PRED=sleep<SUBJ>    another lemma and frame

A path goes through a set to each of its members. A change may have `consequences`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from lfgdop.errors import InputError, UsageError
from lfgdop.formats.lfgbank_tokens import read_form
from lfgdop.generation.consequences import follow, loosen, share_auxiliary
from lfgdop.generation.examples import CLAUSE_TYPE, PRONOUN, QUESTION
from lfgdop.generation.lexicon import Lexicon
from lfgdop.generation.plan import Unsayable, bundle_at
from lfgdop.lfg import CHECK, MEMBERS, PRED, FStructure, SemanticForm, Unit, forms, links


class Edit(NamedTuple):
    """``value`` has the words after the sign: an atom, a path, a semantic form, or none."""

    path: list[str]
    attribute: str
    value: list[str]


def read_edits(texts: str | Iterable[str]) -> list[Edit]:
    """Each text has one edit, or several with semicolons between them."""
    edits = []
    for text in [texts] if isinstance(texts, str) else texts:
        for each in filter(str.strip, text.split(";")):
            path, sign, value = each.partition("=")
            if not (sign and _steps(path)):
                raise UsageError(f"{each.strip()!r} is no change; write one like 'SUBJ NUM=pl'")
            *steps, attribute = _steps(path)
            edits.append(Edit(steps, attribute, _steps(value)))
            if attribute == PRED:
                _form(edits[-1], {})
    return edits


def _steps(text: str) -> list[str]:
    """``(^ SUBJ NUM)`` is ``SUBJ NUM``."""
    text = text.strip()
    return (text[2:-1] if text[:2] in ("(^", "(↑") and text[-1] == ")" else text).split()


def edited(fstructure: FStructure, root: int, edits: list[Edit], lexicon: Lexicon) -> FStructure:
    """CHECK is left out, since what it says of the old words would clash with the new."""
    units, features = list(without_check(fstructure)), lexicon.features
    loosen(units)
    asked: dict[int, set[str]] = {}
    for edit in edits:
        if not (holders := _followed(units, root, edit.path)):
            raise Unsayable(root, f"{' '.join(edit.path)} leads to no unit")
        if lexicon.is_english and edit[1:] == (CLAUSE_TYPE, [QUESTION]):
            for holder in holders:
                share_auxiliary(units, holder)
        for holder in _conjuncts(units, holders, edit.attribute):
            if edit.path == ["*"] and edit.attribute not in units[holder]:
                continue
            path = () if edit.attribute in units[holder] else features.bundle_of(edit.attribute)
            number = bundle_at(units, holder, path)
            unit, old = units[number], dict(units[number])
            if not edit.value:
                unit.pop(edit.attribute, None)
            elif edit.attribute == PRED:
                unit[PRED] = _form(edit, unit)
            elif edit.attribute in features.functions:
                unit[edit.attribute] = _target(units, holder, root, edit.value)
            else:
                unit[edit.attribute] = " ".join(edit.value)
            asked.setdefault(number, set()).add(edit.attribute)
            follow(units, number, old, asked[number], lexicon)
    return tuple(units)


def _form(edit: Edit, unit: Unit) -> SemanticForm:
    """With the unit's old frame, unless the change has one."""
    text = " ".join(edit.value)
    text = text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text
    if "<" not in text:
        return replace(next(iter(forms(unit)), SemanticForm("")), lemma=text)
    try:
        return read_form(f"'{text}'")
    except InputError as error:
        raise UsageError(str(error)) from None


def _target(units: list[Unit], holder: int, root: int, path: list[str]) -> int:
    for start in holder, root:
        if reached := _followed(units, start, path):
            return reached[0]
    raise Unsayable(holder, f"{' '.join(path)} leads to no unit")


def _followed(units: list[Unit], start: int, path: list[str]) -> list[int]:
    reached = [start]
    for place, step in enumerate(path):
        holders = _conjuncts(units, reached, step)
        reached = [to for holder in holders for name, to in links(units[holder]) if name == step]
        if not (reached or place):
            reached = [number for number, unit in enumerate(units) if _is_called(unit, step)]
    return list(dict.fromkeys(reached))


def _is_called(unit: Unit, name: str) -> bool:
    return name in ("*", unit.get(PRONOUN)) or any(form.lemma == name for form in forms(unit))


def _conjuncts(units: list[Unit], holders: list[int], attribute: str) -> list[int]:
    """The units themselves, but for a set that lacks the attribute, its members."""
    found, queue = [], list(holders)
    for holder in queue:
        unit = units[holder]
        members = [to for name, to in links(unit) if name == MEMBERS and attribute not in unit]
        queue += [member for member in members if member not in queue]
        found += [holder] * (not members)
    return found


def without_check(fstructure: FStructure) -> FStructure:
    return tuple({a: v for a, v in unit.items() if a != CHECK} for unit in fstructure)

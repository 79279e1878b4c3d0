"""Reading an f-structure from a textbook, or from XLE's ParGram grammars, in a bag's own terms.

    TENSE past          belongs in its usual bundle, TNS-ASP
    PROG +_             an instantiated value is the plain one
    PERF -              denies PERF +, which is all that the corpus may have
    HUMAN +             only classes its lemma, and needs no word
    COMP-FORM null      names no word
    PRED 'he'           is PRED 'pro' with PRON-FORM he

What the corpus itself has is left as it is. A sentence's f-structure keeps what was given.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from lfgdop.generation.examples import PRONOUN
from lfgdop.generation.features import atoms_of
from lfgdop.generation.lexicon import Lexicon
from lfgdop.generation.plan import bundle_at, is_null
from lfgdop.lfg import CHECK, PRED, SemanticForm, Unit, Value

CLASSES = frozenset(
    """ADV-TYPE ANIM COMMON DEG-DIM DEIXIS GEND-SEM HUMAN LOCATION-TYPE NAME-TYPE NUMBER-TYPE
    POSS-TYPE PROPER-TYPE PSEM QUANT-TYPE STMT-TYPE TIME""".split()  # noqa: SIM905
)


def is_silent(attribute: str, value: Value, known: Container[Value]) -> bool:
    """Whether an atom needs no word. ``known`` has the corpus's values for the attribute."""
    return is_null({attribute: value}) or (value == "-" and value not in known)


def _is_idle(unit: Unit, attribute: str, value: Value, known: set[Value]) -> bool:
    if value in known:
        # A name's sex is part of the name, but a pronoun's chooses the word.
        return attribute == "GEND-SEM" and "PRON-TYPE" not in unit
    if attribute.endswith("-FORM") and value == "null":
        return True
    return attribute in CLASSES or (value == "-" and not known)


def translated(given: list[Unit], lexicon: Lexicon) -> list[Unit]:
    """``given`` gains the bundles that it lacks, so that both number their units alike."""
    hidden = {unit.get(CHECK) for unit in given}
    units = [_translated(unit, lexicon) for unit in given]
    for number in [n for n, unit in enumerate(units) if PRED in unit and n not in hidden]:
        for attribute, value in list(atoms_of(units[number])):
            if path := lexicon.features.bundle_of(attribute):
                bundle = bundle_at(given, number, path)
                bundle_at(units, number, path)
                if units[bundle].setdefault(attribute, value) == value:
                    del units[number][attribute]
    return units


def _translated(unit: Unit, lexicon: Lexicon) -> Unit:
    values, found = lexicon.features.values, Unit()
    for attribute, value in unit.items():
        known = values.get(attribute, set())
        if value in ("+_", "-_") and value not in known:
            value = str(value)[0]
        if type(value) is int or not _is_idle(unit, attribute, value, known):
            found[attribute] = value
    form = unit.get(PRED)
    if type(form) is SemanticForm and "PRON-TYPE" in unit and PRONOUN not in unit:
        is_pronoun = ("pro", form.lemma.lower()) in lexicon.spellings
        if is_pronoun and unit["PRON-TYPE"] in ("pers", "poss", "refl"):
            word = lexicon.spelled("pro", form.lemma.lower())
            found |= {PRED: replace(form, lemma="pro"), PRONOUN: word}
    return found

"""What else must change when an atom does, so that the f-structure can still be said.

she NUM=pl          the pronoun becomes *they*, which has no GEND-SEM
porte PRED=mur      the noun takes its own gender
porte NUM=pl        its adjectives and its reflexives follow it
dog NUM=pl          *a* has no plural, and is left out
PASSIVE=+           the object becomes the subject, and the subject an agent
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import cast

from lfgdop.dop.annotated.descriptions import SUBJECT
from lfgdop.generation.concord import CONCORD, INDEX, followers, is_passive, is_relative, members
from lfgdop.generation.examples import CLAUSE_TYPE, PRONOUN, QUESTION
from lfgdop.generation.lexicon import Lexicon
from lfgdop.generation.plan import Unsayable, is_null
from lfgdop.lfg import MEMBERS, PRED, SemanticForm, Unit, forms, links

AGENT, OBJECT, TENSE = "OBL-AG", "OBJ", "TNS-ASP"
INHERENT = ("GEND", "NOUN-CLASS")
"""What a noun has whatever its form."""
PERSONAL = (*INDEX, "GEND-SEM")
"""What tells one pronoun from another."""


def loosen(units: list[Unit]) -> None:
    """A relative pronoun's number and person are what its old verb demanded."""
    for follower in followers(units):
        if is_relative(units[follower]):
            units[follower] = {a: v for a, v in units[follower].items() if a not in INDEX}


def share_auxiliary(units: list[Unit], number: int) -> None:
    """Give a set the tense of its conjuncts, if they have one subject and one tense.

    A question then has one auxiliary: *Did Kim sing and dance?*
    """
    conjuncts = [units[each] for each in members(units, number, MEMBERS)]
    if not all(type(each.get(TENSE)) is int and SUBJECT in each for each in conjuncts):
        return
    tenses = [units[cast(int, each[TENSE])] for each in conjuncts]
    subjects = {each[SUBJECT] for each in conjuncts}
    # A copula and a modal invert by themselves.
    are_main = all(each.get("VTYPE") == "main" for each in conjuncts)
    if len(subjects) == 1 and are_main and all(each == tenses[0] for each in tenses):
        units[number] |= {TENSE: conjuncts[0][TENSE], CLAUSE_TYPE: QUESTION}
        for each in conjuncts:
            _drop(each, {TENSE, CLAUSE_TYPE})


def follow(units: list[Unit], number: int, old: Unit, asked: set[str], lexicon: Lexicon) -> None:
    """Mend a unit that was ``old``, and those around it. What the user ``asked`` for stays."""
    unit = units[number]
    if unit.get(PRED) != old.get(PRED):
        if PRONOUN in old:
            _drop(unit, {PRONOUN, "PRON-TYPE", "NTYPE", *PERSONAL} - {"NUM"} - asked)
        _take_gender(unit, asked, lexicon)
    elif PRONOUN in unit and PRED in unit and asked & {PRONOUN, *PERSONAL} & unit.keys():
        _change_pronoun(unit, asked, lexicon)
    if is_passive(unit) != is_passive(old) and PRED not in asked:
        _change_voice(units, number, lexicon)
    if changed := [name for name in PERSONAL if unit.get(name) != old.get(name)]:
        _change_followers(units, number, changed)
        _change_reflexives(units, number, lexicon)
        _drop_article(units, number, lexicon)


def _drop(unit: Unit, attributes: set[str]) -> None:
    for attribute in attributes:
        unit.pop(attribute, None)


def _lemma(unit: Unit) -> str:
    return next((form.lemma for form in forms(unit)), "")


def _change_pronoun(unit: Unit, asked: set[str], lexicon: Lexicon) -> None:
    """It becomes the corpus's pronoun that has what is asked for, and differs least otherwise."""
    lemma, found = _lemma(unit), []
    for cell in lexicon.paradigms.get(lemma, ()):
        for word, count in lexicon.words[cell][lemma].items():
            atoms = lexicon.atoms(cell, lexicon.spelled(lemma, word))
            clashes = {name for name in atoms.keys() & unit.keys() if atoms[name] != unit[name]}
            if PRONOUN in atoms and not clashes & {*asked, "PRON-TYPE", "CASE"}:
                found.append(((-len(clashes), len(asked & atoms.keys()), count), atoms))
    if found:
        atoms = max(found, key=lambda each: each[0])[1]
        _drop(unit, set(PERSONAL) - asked)
        unit.update({name: atoms[name] for name in (PRONOUN, *PERSONAL) if name in atoms})


def _change_followers(units: list[Unit], noun: int, changed: list[str]) -> None:
    """Their old values would clash. Where they have none, `in_concord` gives them the noun's."""
    for follower in (each for each, followed in followers(units).items() if followed == noun):
        for name in changed:
            if units[follower].pop(name, None) and name in units[noun]:
                units[follower][name] = units[noun][name]


def _change_reflexives(units: list[Unit], subject: int, lexicon: Lexicon) -> None:
    atoms = {name: value for name, value in units[subject].items() if name in PERSONAL}
    for clause in (unit for unit in units if unit.get(SUBJECT) == subject):
        for _, target in links(clause):
            if units[target].get("PRON-TYPE") == "refl" and target != subject:
                _drop(units[target], set(PERSONAL))
                units[target].update(atoms)
                _change_pronoun(units[target], set(atoms), lexicon)


def _drop_article(units: list[Unit], noun: int, lexicon: Lexicon) -> None:
    """An indefinite one, if it only ever demands another number."""
    for specifier in members(units, noun, "SPEC"):
        for article in members(units, specifier, "DET"):
            numbers = {
                value
                for cell in lexicon.paradigms.get(_lemma(units[article]), ())
                for _, (_, attribute, value) in lexicon.features.of_mask(cell.gives)
                if attribute == "NUM"
            }
            is_odd = numbers and "NUM" in units[noun] and units[noun]["NUM"] not in numbers
            if is_odd and units[article].get("DET-TYPE") == "indef":
                del units[specifier]["DET"]
                _drop(units[noun], set() if units[specifier] else {"SPEC"})


def _take_gender(unit: Unit, asked: set[str], lexicon: Lexicon) -> None:
    lemma = _lemma(unit)
    for attribute in INHERENT if "NTYPE" in unit and lemma else ():
        values = Counter[str]()
        for cell, count in lexicon.paradigms.get(lemma, Counter()).items():
            if value := lexicon.atoms(cell).get(attribute):
                values[value] += count
        if values and attribute not in asked and unit.get(attribute) not in values:
            unit[attribute] = values.most_common(1)[0][0]


def _change_voice(units: list[Unit], number: int, lexicon: Lexicon) -> None:
    """The lexical rule of the passive, in either direction."""
    unit = units[number]
    form = unit.get(PRED)
    renamed = {SUBJECT: AGENT, OBJECT: SUBJECT}
    if not is_passive(unit):
        renamed = {new: old for old, new in renamed.items()}
    if type(form) is not SemanticForm:
        return
    if lacking := [name for name in renamed if name not in form.governed or name not in unit]:
        voice = "passive" if is_passive(unit) else "active"
        raise Unsayable(number, f"'{form}' has no {lacking[0]}, so it cannot be made {voice}")

    def rewritten(functions: tuple[str | None, ...]) -> tuple[str | None, ...]:
        return tuple([name and renamed.get(name, name) for name in functions])

    unit[PRED] = replace(form, args=rewritten(form.args), nonthematic=rewritten(form.nonthematic))
    marker = lexicon.marker(AGENT)
    for name, target in {name: unit.pop(name) for name in renamed}.items():
        unit[renamed[name]] = target
        if type(target) is int:
            _drop(units[target], {"CASE", *(marker if name == AGENT else ())})
            if renamed[name] == AGENT and not is_null(units[target]):
                units[target].update(marker)
    # These describe the old participle.
    _drop(unit, {"VFORM", *CONCORD})

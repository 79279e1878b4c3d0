"""Checking an input against the corpus, and finding its plans."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import log

import numpy as np

from lfgdop.annotate.entries import FILLERS
from lfgdop.constraints.names import alternatives, nearest
from lfgdop.dop.annotated.descriptions import GAP, SELF, SUBJECT, WORD, Path
from lfgdop.generation.concord import members
from lfgdop.generation.dialects import is_silent, translated
from lfgdop.generation.examples import PRONOUN, Examples
from lfgdop.generation.features import atoms_of
from lfgdop.generation.lexicon import Lexicon
from lfgdop.generation.plan import Plan, Unsayable, is_null
from lfgdop.lfg import (
    CHECK,
    MEMBERS,
    PRED,
    Representation,
    SemanticForm,
    Unit,
    Value,
    forms,
    links,
    violations,
)
from lfgdop.text import is_blank


class Planner:
    def __init__(self, examples: Examples, lexicon: Lexicon, governable: frozenset[str]) -> None:
        self.lexicon, self.features = lexicon, lexicon.features
        self.roles, self.governable = examples.roles, governable
        self.nameable = {name for name, values in self.features.values.items() if WORD in values}
        self._read_control(examples)
        self._read_stranding(examples, lexicon)

    def _read_stranding(self, examples: Examples, lexicon: Lexicon) -> None:
        """A marker is either stranded at a gap, or goes with the filler."""
        names, role = examples.names, examples.role
        is_marker = examples.is_named & ~examples.has_form
        words = examples.words[is_marker[examples.words]]
        gives = np.array([lexicon.cell_of[leaf].gives for leaf in examples.leaf[words]], object)
        roles = role[examples.top[words]]
        stranded = Counter(gives[roles == names[GAP]])
        self.stranded = stranded.most_common(1)[0][0] if stranded else 0
        """The bits of a stranded word."""
        fronted = gives[np.isin(roles, [names[name] for name in FILLERS])] == self.stranded
        self.stranding = (stranded.total() + 1) / (stranded.total() + fronted.sum() + 2)
        """The chance that a marker is stranded."""
        named = self.features.of_mask(self.stranded & self.features.named)
        self.markers = {feature.attribute for _, feature in named}

    def _read_control(self, examples: Examples) -> None:
        """By frame, and by lemma and frame: which function is the subject of which."""
        self.control: dict[tuple, Counter[tuple[str, str]]] = defaultdict(Counter)
        found: dict[int, list[tuple]] = {}
        for _, lemma, number in examples.subtrees.leaves:
            if number not in found:
                entry = examples.subtrees.description(number)
                own, form = entry.variable(SELF), entry.form()
                names = {
                    to: name for at, name, to in entry.equations if at == own and type(to) is int
                }
                found[number] = [
                    (form.args, form.nonthematic, names[at], names[to])
                    for at, name, to in entry.equations
                    if form and name == SUBJECT and at in names and to in names
                ]
            for *frame, clause, controller in found[number]:
                self.control[*frame][clause, controller] += 1
                self.control[lemma, *frame][clause, controller] += 1

    def plans(self, units: list[Unit]) -> list[tuple[float, Plan]]:
        """Each with its log probability. There are two if a marker may be stranded."""
        given = self._controlled(units)
        units = translated(given, self.lexicon)
        self._check(units)
        fillers = {to for unit in units for name in FILLERS if type(to := unit.get(name)) is int}
        marked = [number for number in fillers if not self.markers.isdisjoint(units[number])]
        unspoken = [number for number in marked if is_null(units[number])]
        pied = Plan(given, units, self.roles, self._is_spoken, unspoken)
        if marked == unspoken:
            return [(0.0, pied)]
        stranded = Plan(given, units, self.roles, self._is_spoken, marked)
        return [(log(1 - self.stranding), pied), (log(self.stranding), stranded)]

    def _controlled(self, units: list[Unit]) -> list[Unit]:
        """The input, with a subject for each complement that lacks one and is controlled."""
        units = [dict(unit) for unit in units]
        for holder, unit in enumerate(units):
            if type(form := unit.get(PRED)) is SemanticForm and len(form.governed) > 1:
                frame = form.args, form.nonthematic
                seen = self.control.get((form.lemma, *frame)) or self.control.get(frame)
                clause, controller = max(seen, key=seen.__getitem__) if seen else ("", "")
                for number in members(units, holder, clause) if controller in unit else ():
                    if any(SUBJECT in each.governed for each in forms(units[number])):
                        units[number].setdefault(SUBJECT, unit[controller])
        return units

    def _check(self, units: list[Unit]) -> None:
        anchored = [
            unit | {PRED: form.anchored_at(0)}
            if type(form := unit.get(PRED)) is SemanticForm
            else unit
            for unit in units
        ]
        for fault in violations(Representation((), None, tuple(anchored)), self.governable):
            raise Unsayable(fault.unit, f"{fault.condition}: {fault.detail}")
        hidden = {unit.get(CHECK) for unit in units}
        for number, unit in enumerate(units):
            for attribute, value in atoms_of(unit) if number not in hidden else ():
                if objection := self._objection(attribute, value):
                    raise Unsayable(number, objection)

    def _objection(self, attribute: str, value: Value) -> str | None:
        if type(value) is SemanticForm:
            return "its lemma is blank" if is_blank(value.lemma) else None
        if not (known := self.features.values.get(attribute)):
            advice = nearest(attribute, Counter(self.features.values.keys()))
            return f"no word in the corpus gives {attribute}. " + (
                advice or f"The change '* {attribute}=' leaves it out."
            )
        is_named = WORD in known and type(value) is str and not is_blank(value)
        if is_named or value in known or is_silent(attribute, value, known):
            return None
        advice = alternatives(str(value), sorted(map(str, known)))
        return f"no word in the corpus gives {attribute} {value}. {advice}"

    def _is_spoken(self, unit: Unit, path: Path) -> bool:
        """Whether a unit needs a phrase. If not, the words of the one that holds it say it."""
        form, function = unit.get(PRED), path[-1]
        if type(form) is SemanticForm:
            is_wordless = form.lemma not in self.lexicon.paradigms
            if is_null(unit) or (is_wordless and form in self.features.values.get(PRED, ())):
                return False
            if form.lemma == "pro" and not self._is_pronoun(unit):
                return False
            given = self.features.bits.get((0, path), {}).get(PRED, ())
            return function in self.roles or form not in given
        if any(name == MEMBERS for name, _ in links(unit)):
            return True
        return function in self.features.functions and not self.nameable.isdisjoint(unit)

    def _is_pronoun(self, unit: Unit) -> bool:
        """XLE's grammars need not mark an unspoken ``pro``. It is one that no pronoun fits."""
        if PRONOUN in unit or "PRON-TYPE" in unit:
            return True
        return any(
            all(unit.get(name, value) == value for name, value in self.lexicon.atoms(cell).items())
            for cell in self.lexicon.paradigms.get("pro", ())
        )

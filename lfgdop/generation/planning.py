"""Checking an input against the corpus, and finding its plans."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import log

import numpy as np

from lfgdop.annotate.entries import FILLERS
from lfgdop.constraints.names import alternatives, nearest
from lfgdop.dop.annotated.descriptions import GAP, SELF, SUBJECT, WORD, Path
from lfgdop.generation.concord import members
from lfgdop.generation.examples import Examples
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

        # A marker is either stranded at a gap, or goes with the filler.
        names, role = examples.names, examples.role
        words = examples.words[
            examples.is_named[examples.words] & ~examples.has_form[examples.words]
        ]
        gives = np.array([lexicon.cell_of[leaf].gives for leaf in examples.leaf[words]], object)
        roles = role[examples.top[words]]
        stranded = Counter(gives[roles == names[GAP]])
        self.stranded = stranded.most_common(1)[0][0] if stranded else 0
        """The bits of a stranded word."""
        fronted = gives[np.isin(roles, [names[name] for name in FILLERS])] == self.stranded
        self.stranding = (stranded.total() + 1) / (stranded.total() + fronted.sum() + 2)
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
        self._check(units := self._controlled(units))
        fillers = {unit[name] for unit in units for name in FILLERS if type(unit.get(name)) is int}
        marked = [n for n in fillers if type(n) is int and not self.markers.isdisjoint(units[n])]
        unspoken = [n for n in marked if is_null(units[n])]
        pied = Plan(units, self.roles, self._is_spoken, unspoken)
        if marked == unspoken:
            return [(0.0, pied)]
        stranded = Plan(units, self.roles, self._is_spoken, marked)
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
        known, hidden = self.features.values, {unit.get(CHECK) for unit in units}
        for number, unit in enumerate(units):
            for attribute, value in atoms_of(unit) if number not in hidden else ():
                if type(value) is SemanticForm:
                    if is_blank(value.lemma):
                        raise Unsayable(number, "its lemma is blank")
                elif attribute not in known:
                    advice = nearest(attribute, Counter(known.keys()))
                    raise Unsayable(
                        number, f"no word in the corpus gives {attribute}. {advice}".strip()
                    )
                elif not self._can_be(attribute, value):
                    advice = alternatives(str(value), sorted(map(str, known[attribute])))
                    raise Unsayable(
                        number, f"no word in the corpus gives {attribute} {value}. {advice}"
                    )

    def _can_be(self, attribute: str, value: Value) -> bool:
        if attribute in self.nameable and type(value) is str:
            return not is_blank(value)
        return value in self.features.values[attribute] or is_null({attribute: value})

    def _is_spoken(self, unit: Unit, path: Path) -> bool:
        """Whether a unit needs a phrase. If not, the words of the one that holds it say it."""
        form, function = unit.get(PRED), path[-1]
        if type(form) is SemanticForm:
            is_wordless = form.lemma not in self.lexicon.paradigms
            if is_null(unit) or (is_wordless and form in self.features.values.get(PRED, ())):
                return False
            given = self.features.bits.get((0, path), {}).get(PRED, ())
            return function in self.roles or form not in given
        if any(name == MEMBERS for name, _ in links(unit)):
            return True
        return function in self.features.functions and not self.nameable.isdisjoint(unit)

"""Choosing one option for each phrase, by beam search.

What two words add to the input must not clash, and each atom must be said by some word. An atom
with a value is a bit here, so a state is one number.
"""

from __future__ import annotations

from itertools import product
from math import exp, log
from typing import Any, NamedTuple

from lfgdop.generation.options import Atom, Choice
from lfgdop.generation.plan import Phrase, Plan, Unsayable, is_null
from lfgdop.generation.wording import FAULT, MARGIN
from lfgdop.lfg import PRED, Value


class _State(NamedTuple):
    score: float
    says: int
    before: Any
    choice: Choice | None


def best_choices(
    plan: Plan, options: dict[Phrase, list[Choice]], width: int
) -> list[tuple[float, dict[Phrase, Choice]]]:
    """The likeliest first, each with its log probability. What is pruned keeps its share."""
    bits: dict[Atom, dict[Value, int]] = {}
    last: dict[Atom, Phrase] = {}
    size = 0
    for phrase, choices in options.items():
        for choice in choices:
            for atom, value in choice.says:
                if value not in (values := bits.setdefault(atom, {})):
                    values[value], size = 1 << size, size + 1
                last[atom] = phrase
    rivals = {atom: sum(values.values()) for atom, values in bits.items()}
    # An atom of the input is due when the last phrase that could say it is chosen.
    # That a unit is unspoken needs no saying.
    due = dict.fromkeys(options, 0)
    for (unit, path, attribute), phrase in last.items():
        is_idle = attribute in (PRED, "PRON-TYPE") and is_null(plan.units[unit])
        if not path and attribute in plan.units[unit] and not is_idle:
            due[phrase] |= rivals[unit, path, attribute]

    states, kept = [_State(0.0, 0, None, None)], 0.0
    for phrase, choices in options.items():
        found, owed = [], due[phrase]
        for choice in choices:
            says = bars = 0
            for atom, value in choice.says:
                says, bars = says | bits[atom][value], bars | rivals[atom]
            for state in states:
                if not state.says & bars & ~says:
                    unsaid = (owed & ~(state.says | says)).bit_count()
                    score = state.score + choice.score + FAULT * unsaid
                    found.append(_State(score, state.says | says, state, choice))
        if not found:
            raise Unsayable(phrase.unit, _clash(choices[0], states[0]))
        found.sort(key=lambda state: -state.score)
        states = [each for each in found[:width] if each.score > found[0].score - MARGIN]
        if len(states) < len(found):
            kept += _total(states) - _total(found)
    shift = kept - _total(states)
    return [(each.score + shift, dict(zip(options, _path(each), strict=True))) for each in states]


def _total(states: list[_State]) -> float:
    return states[0].score + log(sum([exp(each.score - states[0].score) for each in states]))


def _path(state: _State) -> list[Choice]:
    choices = []
    while state.choice:
        choices.append(state.choice)
        state = state.before
    return choices[::-1]


def _clash(choice: Choice, state: _State) -> str:
    for other, (atom, mine) in product(_path(state), choice.says):
        if (theirs := dict(other.says).get(atom, mine)) != mine:
            first, second = (" ".join(w.form for w in c.option.words) for c in (choice, other))
            return f'"{first}" needs {atom[2]} {mine}, and "{second}" needs {theirs}'
    return "its words clash with the others"

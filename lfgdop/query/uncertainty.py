"""An uncertain path, such as ``COMP+ OBJ``, as an automaton that is built as it is run."""

from __future__ import annotations

from functools import cached_property, lru_cache

from lfgdop.lfg import MEMBERS
from lfgdop.query.records import CAT, FN, WORD
from lfgdop.rules.regular import Notes, Pattern


class State:
    """What is left of a path."""

    def __init__(self, pattern: Pattern, states: dict[Pattern, State]) -> None:
        self._pattern, self._states, states[pattern] = pattern, states, self
        self._moves: dict[str, list[tuple[Notes, State]]] = {}
        self.may_end, self.is_open = pattern.nullable, pattern.open_ended
        self.goes_on = pattern.goes_on
        self.named = dict.fromkeys(pattern.symbols)
        self.goals = _goals(pattern)
        """Attributes of which one must come if the path goes on, where it pays to know."""

    def after(self, attribute: str) -> list[tuple[Notes, State]]:
        """Each state that an attribute leads to, with the off-path constraints on the way."""
        if attribute not in self._moves:
            self._moves[attribute] = [
                (notes, self._states.get(rest) or State(rest, self._states))
                for notes, rest in self._pattern.moves(attribute).items()
            ]
        return self._moves[attribute]

    @cached_property
    def others(self) -> list[tuple[Notes, State]]:
        """The same for any attribute that the path does not name, as none has a line end in it."""
        return self.after("\n")


@lru_cache(maxsize=64)
def start_of(pattern: Pattern) -> State:
    return State(pattern, {})


def is_real(attribute: str) -> bool:
    return attribute not in (WORD, CAT, FN, MEMBERS)


def _goals(pattern: Pattern) -> frozenset[str] | None:
    """After an OBJ, ``?* OBJ`` may end or start again. Only the parts with a ``?`` count."""
    parts = pattern.parts if pattern.op == "union" else (pattern,)
    lasts = [last_attributes(part) for part in parts if part.open_ended]
    return frozenset[str]().union(*filter(None, lasts)) if all(lasts) else None


def last_attributes(pattern: Pattern) -> frozenset[str] | None:
    """Those that a path through any attributes, such as ``?* {OBJ|OBL}``, must end in."""
    last = pattern.parts[-1] if pattern.op == "sequence" and pattern.open_ended else None
    choices = () if last is None else last.parts if last.op == "union" else (last,)
    if choices and all(each.op == "symbol" and is_real(each.names[0]) for each in choices):
        return frozenset(each.names[0] for each in choices)
    return None

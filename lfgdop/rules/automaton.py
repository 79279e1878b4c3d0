"""A rule's right-hand side as a deterministic automaton, built as the parser asks for it.

An arc's label is a category and the annotation written at one place in the rule. So, as in XLE,
two alternatives with annotations of their own are two analyses even if those are spelled alike.
An empty category makes no node: its description waits for the rule's end.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from lfgdop.rules.regular import EPSILON, Notes, Pattern
from lfgdop.rules.schemata import FALSE, Schema, Variable, conjunction

HEAD = Schema("=", (Variable.UP, Variable.DOWN))

_Thread = tuple[Pattern, tuple[Notes, ...]]
"""What is left to match, and the annotations of the empty categories passed so far."""


class RuleState:
    """``endings`` has, for each way to end here, the descriptions of its empty categories."""

    def __init__(self, automaton: Automaton, threads: list[_Thread]) -> None:
        self._automaton, self._threads = automaton, threads
        ways = {frozenset(empties): empties for rest, empties in threads if rest.nullable}
        self.endings = [tuple(map(conjunction, empties)) for empties in ways.values()]
        self._arcs: dict[str, list[tuple[Schema, RuleState]]] = {}

    def arcs(self, category: str) -> list[tuple[Schema, RuleState]]:
        """Each annotation that a next daughter of this category can have, and where it leads."""
        if category not in self._arcs:
            targets: dict[Notes, list[_Thread]] = {}
            for pattern, empties in self._threads:
                for notes, rest in pattern.moves(category).items():
                    targets.setdefault(notes, []).append((rest, empties))
            self._arcs[category] = [
                (annotation, self._automaton.state(threads))
                for notes, threads in targets.items()
                if (annotation := self._automaton.annotation(notes)) is not FALSE
            ]
        return self._arcs[category]


class Automaton:
    def __init__(self, pattern: Pattern) -> None:
        self.pattern, self.annotation = pattern, cache(_annotation)
        self._states: dict[frozenset[tuple[Pattern, frozenset[Notes]]], RuleState] = {}
        self.start = self.state([(pattern, ())])

    def state(self, threads: Iterable[_Thread]) -> RuleState:
        found: dict[tuple[Pattern, frozenset[Notes]], _Thread] = {}
        agenda = list(threads)
        for pattern, empties in agenda:
            if (pattern, frozenset(empties)) not in found:
                found[pattern, frozenset(empties)] = pattern, empties
                for notes, rest in pattern.moves(EPSILON).items():
                    is_new = notes and notes not in empties
                    agenda.append((rest, (*empties, notes) if is_new else empties))
        key = frozenset(found)
        if key not in self._states:
            self._states[key] = RuleState(self, list(found.values()))
        return self._states[key]


def _annotation(notes: Notes) -> Schema:
    """A daughter whose description does not mention ``!`` is a head."""
    mentioned = any(Variable.DOWN in note.variables for note in notes)
    return conjunction(notes if mentioned else (HEAD, *notes))

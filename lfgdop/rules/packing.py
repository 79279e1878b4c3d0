"""Closing what the rest of a sentence cannot reach, so that its ambiguity stays packed.

After each step, the units that no later schema can touch are checked and set aside. Subtrees that
agree in all that remains, their `State`, are one item of the chart however they differ inside.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from lfgdop.lfg import MEMBERS, PRED, Unit, make_set, renumber
from lfgdop.rules.conditions import check_units
from lfgdop.rules.conjuncts import Proxies, Split
from lfgdop.rules.constraints import Judge
from lfgdop.rules.grammar import Grammar
from lfgdop.rules.reach import Reach
from lfgdop.rules.schemata import UNBOUND
from lfgdop.rules.solver import DEFINING, Solver, TooEarlyError
from lfgdop.rules.store import ATOM, FORM, NODES, SHARED, FailureError, Fault, Pending, Store

_PREDICATIONS = {PRED, FORM, ATOM, MEMBERS}
_SHARED_ANYWAY = {NODES, PRED, FORM, ATOM}


@dataclass(frozen=True, eq=False, slots=True)
class State:
    """What can still matter. Unit 0 is the mother's f-structure, and with nodes unit 1 its node."""

    units: tuple[Unit, ...]
    pending: tuple[Pending, ...]
    _moved: dict[int, tuple[Sequence[Unit], Sequence[Pending]]] = field(default_factory=dict)

    @property
    def is_incomplete(self) -> bool:
        """Whether an argument plainly has no PRED, as most do in a phrase that is no sentence."""
        builds = (schema.searches and schema.op in DEFINING for schema, _ in self.pending)
        return not any(builds) and any(
            schema.op == "argument" and _PREDICATIONS.isdisjoint(self.units[bindings[0]])
            for schema, bindings in self.pending
        )

    def load(self, store: Store) -> range:
        """Copy it into a store, and give its units' numbers there."""
        base = len(store.units)
        numbers = range(base, base + len(self.units))
        if base and base not in self._moved:
            self._moved[base] = (
                [renumber(unit, numbers.__getitem__) for unit in self.units],
                [each.renumbered(numbers) for each in self.pending],
            )
        units, pending = self._moved[base] if base else (self.units, self.pending)
        store.units += map(dict.copy, units)
        store.merged_into += numbers
        store.pending += pending
        return numbers


class Packer:
    """``fresh`` is the state of a node of which nothing has been said."""

    def __init__(self, grammar: Grammar, reach: Reach) -> None:
        self._grammar, self._reach = grammar, reach
        self._proxies = None if reach.needs_conjuncts else Proxies(grammar, reach)
        self._states: dict[Hashable, State] = {}
        self.fresh = State(({}, {"f::": 0}) if reach.has_nodes else ({},), ())

    def close(
        self, solver: Solver, store: Store, roots: Sequence[int]
    ) -> Iterator[tuple[Store, State, Split]]:
        """Each solution in which all that is out of reach of the roots is well formed."""
        agenda = [store]
        while agenda:
            store = agenda.pop()
            try:
                store.settle(self._grammar.distributes)
                open_units = self._reach.units(store, roots) if roots else {}
                if self._proxies and self._reach.probed:
                    open_units = self._proxies.add_probes(store, open_units)
                waiting = [
                    p for p in store.pending if p.schema.searches and p.schema.op in DEFINING
                ]
                solutions = self._search(solver, store, waiting, open_units)
                if solutions is None:
                    open_units |= self._reach.units(store, _bound(waiting)) if waiting else {}
                    split = self._split(store, open_units)
                    if self._proxies:
                        split = self._proxies.replace_conjuncts(split, len(roots))
                    yield store, self._state(split), split
                else:
                    agenda += reversed(solutions)
            except FailureError:
                continue

    def _state(self, split: Split) -> State:
        units = split.units[: split.kept]
        key = tuple([frozenset(unit.items()) for unit in units]), frozenset(split.pending)
        return self._states.get(key) or self._states.setdefault(
            key, State(tuple(units), split.pending)
        )

    def _search(
        self, solver: Solver, store: Store, waiting: list[Pending], open_units: dict[int, None]
    ) -> list[Store] | None:
        """The solutions of one uncertain schema that need not wait, if there is one."""
        while waiting:
            solved, early = [], []
            for each in waiting:
                trial = store.copy()
                trial.pending.remove(each)
                try:
                    solved.append(replace(solver, open=open_units).carry_out(trial, *each))
                except TooEarlyError:
                    early.append(each)
            # One schema may build the path that another needs, unless it only defines an atom.
            builders = [each for each in early if not each.schema.has_atom]
            if not builders:
                return min(solved, key=_fewest_faults, default=None)
            waiting = [each for each in waiting if each not in early]
            open_units = open_units | self._reach.units(store, _bound(builders))
        return None

    def _split(self, store: Store, open_units: dict[int, None]) -> Split:
        check_units(store, self._grammar, self._reach, open_units)
        left = list(self._undecided(store, open_units))
        starts = [unit for unit in _bound(left) if store.find(unit) not in open_units]
        kept = open_units | self._reach.units(store, starts) if starts else open_units
        position = {number: at for at, number in enumerate(kept)}
        find = store.find
        numbers = [
            position.setdefault(number if number == into else find(into), len(position))
            for number, into in enumerate(store.merged_into)
        ]
        units, lost, size = [store.units[number] for number in position], [], len(kept)
        # The store is used up, so its units are renumbered where they stand.
        for at, unit in enumerate(units):
            for attribute, value in unit.items():
                if type(value) is int:
                    unit[attribute] = numbers[value]
            if SHARED in unit and at < size and not _SHARED_ANYWAY.isdisjoint(unit):
                del unit[SHARED]
            if type(members := unit.get(MEMBERS)) is tuple:
                members = make_set([numbers[m] if type(m) is int else m for m in members])
                gone = [m for m in members if type(m) is int and m >= size > at]
                unit[MEMBERS] = tuple([member for member in members if member not in gone])
                lost += [(at, member) for member in gone]
        pending = tuple(dict.fromkeys(each.renumbered(numbers) for each in left))
        return Split(units, len(kept), pending, lost, numbers)

    def _undecided(self, store: Store, open_units: dict[int, None]) -> Iterator[Pending]:
        judge = Judge(store, self._grammar.distributes, open_units)
        for each in store.pending:
            schema, bindings = each
            if schema.op in DEFINING:
                if schema.searches or store.find(bindings[0]) in open_units:
                    yield each
            elif (truth := judge.holds(schema, bindings)) is None:
                yield each
            elif not truth:
                store.fail(Fault("unmet", bindings, schema=schema))


def _fewest_faults(solutions: list[Store]) -> float:
    return min((len(store.faults or ()) for store in solutions), default=float("inf"))


def _bound(pending: Iterable[Pending]) -> list[int]:
    return [unit for each in pending for unit in each.bindings if unit != UNBOUND]

"""Packing the ambiguity inside the members of sets.

What is later said of a coordination must hold of each conjunct, so conjuncts cannot just be set
aside. But *cats* and *dogs* pass and fail the same tests. So a state keeps one proxy for each
shape of conjunct, with its semantic forms made anonymous, and nested sets flattened. The real
conjuncts go back into their set when an analysis is written out, and take its attributes then.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from lfgdop.lfg import MEMBERS, PRED, SemanticForm, Unit, links, make_set, renumber
from lfgdop.rules.conditions import demand
from lfgdop.rules.grammar import Grammar
from lfgdop.rules.reach import Reach
from lfgdop.rules.schemata import UNBOUND
from lfgdop.rules.solver import DEFINING
from lfgdop.rules.store import ANONYMOUS, ATOM, FORM, NODES, PROBE, PROXY, Pending, Slot, Store

Membership = tuple[int, int]
"""A set and one of its members."""


@dataclass
class Split:
    """A solution whose first ``kept`` units are its state. ``lost`` members have left their sets.

    ``numbers`` gives the place in ``units`` of each unit of the store.
    """

    units: list[Unit]
    kept: int
    pending: tuple[Pending, ...]
    lost: list[Membership]
    numbers: list[int]


@dataclass
class _Group:
    """Conjuncts that share units of their own, and all those units."""

    conjuncts: list[Membership]
    units: dict[int, None]


class Proxies:
    def __init__(self, grammar: Grammar, reach: Reach) -> None:
        self._grammar, self._reach = grammar, reach
        self._shapes: dict[Hashable, int] = {}

    def add_probes(self, store: Store, open_units: dict[int, None]) -> dict[int, None]:
        """Let proxies answer for the adjuncts that are set aside, and give the open units then."""
        probed = self._reach.probed
        is_awaited = any(
            not probed.isdisjoint(part.attributes) or part.searches
            for each in store.pending
            if not each.schema.is_demand
            for part in each.schema.walk()
        )
        for holder in (agenda := list(open_units)):
            for member in store.members(holder) if MEMBERS in store[holder] else ():
                if type(member) is not int or member in open_units:
                    continue
                unit = store[member]
                atoms = {name: store.value(Slot(member, name)) for name in probed & unit.keys()}
                is_settled = all(type(atom) is str for atom in atoms.values()) and not is_awaited
                if is_settled and PROXY not in unit and MEMBERS not in unit:
                    probe = cast(Unit, atoms) | {PROXY: PROBE}
                    if any(type(m) is int and store[m] == probe for m in store.members(holder)):
                        continue
                    store.units[member := store.new()] = probe
                    store.put(holder, MEMBERS, (member,))
                more = self._reach.units(store, [member])
                agenda += [each for each in more if each not in open_units]
                open_units = open_units | more
        return open_units

    def replace_conjuncts(self, split: Split, roots: int) -> Split:
        """The same solution with proxies in its state, if nothing else leads into a conjunct."""
        units = split.units[: split.kept]
        sets = {n for n, unit in enumerate(units) if unit.get(MEMBERS) and (not n or NODES in unit)}
        if not sets:
            return split
        outer = _reached(units, range(roots), closed=sets)
        conjuncts = [
            (n, member) for n in outer if n in sets for member in _members(units[n], outer)
        ]
        inner = _reached(units, (member for _, member in conjuncts), outer)
        members = {member for n in (*outer, *inner) for member in _members(units[n], outer)}
        values = {value for unit in units for value in unit.values() if type(value) is int}
        waiting = [each for each in split.pending if not inner.keys().isdisjoint(each.bindings)]
        if (
            not conjuncts
            or len(outer) + len(inner) < len(units)
            or members & values & inner.keys()
            or any(each.schema.op in DEFINING for each in waiting)
        ):
            return split
        bound = {unit for each in waiting for unit in each.bindings if unit in inner}
        flat = [
            (n, leaf) for n, each in conjuncts for leaf in self._flat(units, each, outer, bound)
        ]
        groups = _groups(units, flat, outer, waiting)
        if not bound <= {unit for group in groups for unit in group.units}:
            return split
        chosen = self._one_of_each_shape(units, groups, outer, waiting, members)

        position = {n: at for at, n in enumerate(outer)}
        size = len(outer) + sum(len(group.units) for group in chosen)
        others = (n for n in range(len(split.units)) if n not in outer)
        moved = position | {n: at for at, n in enumerate(others, size)}
        state = [renumber(units[n], moved.__getitem__) for n in outer]
        for holder in {position[n] for n, _ in conjuncts}:
            held = cast("tuple[str | int, ...]", state[holder][MEMBERS])
            state[holder][MEMBERS] = tuple(m for m in held if type(m) is str or int(m) < size)
        numbers = [moved[n] for n in range(len(split.units))]
        pending = [each.renumbered(numbers) for each in split.pending if each not in waiting]
        for group in chosen:
            added, copies, more = self._copy(units, group, position, len(state), waiting, members)
            state += copies
            pending += more
            for holder, proxy in added:
                held = cast("tuple[str | int, ...]", state[holder][MEMBERS])
                state[holder][MEMBERS] = make_set([*held, proxy])
        closed = [
            renumber(u, numbers.__getitem__) for n, u in enumerate(split.units) if n not in outer
        ]
        lost = [(numbers[holder], numbers[member]) for holder, member in split.lost + conjuncts]
        return Split(
            state + closed, size, tuple(pending), lost, [numbers[n] for n in split.numbers]
        )

    def _flat(
        self, units: list[Unit], conjunct: int, outer: dict[int, None], bound: set[int]
    ) -> Iterator[int]:
        """The conjuncts of a conjunct, if all that could reach it is passed on to them."""
        unit, grammar, reach = units[conjunct], self._grammar, self._reach
        members = _members(unit, outer)
        own = [name for name in unit if name[0] != " " and not grammar.distributes(name)]
        if (
            members
            and tuple(members) == unit[MEMBERS]
            and conjunct not in bound
            and not reach.climbs_all
            and reach.climbed.isdisjoint(unit)
            and not any(map(grammar.governable, own))
            and all(type(value := unit[name]) is not int or ATOM in units[value] for name in own)
        ):
            for member in members:
                yield from self._flat(units, member, outer, bound)
        else:
            yield conjunct

    def _one_of_each_shape(
        self,
        units: list[Unit],
        groups: list[_Group],
        outer: dict[int, None],
        waiting: list[Pending],
        members: set[int],
    ) -> list[_Group]:
        """Two are kept of a shape with inner units, which clash if an equation makes them one."""
        position = {n: at for at, n in enumerate(outer)}
        alike: dict[int, list[_Group]] = {}
        for group in groups:
            added, copies, pending = self._copy(
                units, group, position, len(outer), waiting, members
            )
            key = tuple(added), tuple(frozenset(u.items()) for u in copies), frozenset(pending)
            found = alike.setdefault(self._shapes.setdefault(key, len(self._shapes)), [])
            has_inner_units = len(copies) > 1 + (PRED in copies[0])
            if len(found) < 1 + has_inner_units:
                found.append(group)
        return [group for shape in sorted(alike) for group in alike[shape]]

    def _copy(
        self,
        units: list[Unit],
        group: _Group,
        outer: dict[int, int],
        base: int,
        waiting: list[Pending],
        members: set[int],
    ) -> tuple[list[Membership], list[Unit], list[Pending]]:
        """A group's proxies, numbered from ``base``, and the constraints that wait on them."""
        new = outer | {n: at for at, n in enumerate(group.units, base)}
        pending = [each for each in waiting if not group.units.keys().isdisjoint(each.bindings)]
        is_seen_whole = self._reach.climbed or self._reach.climbs_all
        bound = {unit for each in pending for unit in each.bindings}
        copies = []
        for n in group.units:
            copy = renumber(units[n], new.__getitem__)
            if n in members:
                copy.setdefault(PROXY, ())
            if any(n == each for _, each in group.conjuncts) and not (is_seen_whole or n in bound):
                copy = {name: v for name, v in copy.items() if self._is_visible(name, v)}
            if type(form := copy.get(FORM)) is SemanticForm:
                lemma = form.lemma if form.lemma in self._reach.lemmas else ""
                copy[FORM] = replace(form, lemma=lemma, word=ANONYMOUS)
                if type(name := copy["FN"]) is str and name not in self._reach.lemmas:
                    copy["FN"] = ""
            copies.append(copy)
        moved = [
            Pending(
                demand("", "", schema.op == "argument") if schema.is_demand else schema,
                tuple(unit if unit == UNBOUND else new[unit] for unit in bindings),
            )
            for schema, bindings in pending
        ]
        return [(new[holder], new[each]) for holder, each in group.conjuncts], copies, moved

    def _is_visible(self, attribute: str, value: object) -> bool:
        """A conjunct's own NUM is out of reach if the set does not pass NUM on."""
        grammar = self._grammar
        return (
            type(value) is not str
            or grammar.distributes(attribute)
            or bool(grammar.governable(attribute))
        )


def _members(unit: Unit, outer: dict[int, None]) -> list[int]:
    held = cast("tuple[str | int, ...]", unit.get(MEMBERS, ()))
    return [member for member in held if type(member) is int and member not in outer]


def _reached(
    units: Sequence[Unit],
    starts: Iterable[int],
    known: Iterable[int] = (),
    closed: Iterable[int] = (),
) -> dict[int, None]:
    """The units under these, short of ``known`` ones and of the members of ``closed`` sets."""
    found: dict[int, None] = {}
    for n in (agenda := list(starts)):
        if n not in found and n not in known:
            found[n] = None
            agenda += [
                to for name, to in sorted(links(units[n])) if name != MEMBERS or n not in closed
            ]
    return found


def _groups(
    units: list[Unit], conjuncts: list[Membership], outer: dict[int, None], waiting: list[Pending]
) -> list[_Group]:
    groups = [_Group([each], _reached(units, each[1:], outer)) for each in conjuncts]
    ties = [*(set(group.units) for group in groups), *(set(each.bindings) for each in waiting)]
    for tie in ties:
        tied = [group for group in groups if not tie.isdisjoint(group.units)]
        for other in tied[1:]:
            tied[0].conjuncts += other.conjuncts
            tied[0].units |= other.units
            groups.remove(other)
    return groups

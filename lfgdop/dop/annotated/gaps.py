"""Long-distance dependencies by functional uncertainty (Kaplan and Zaenen 1989).

In *What do you think Mary bought?* the corpus makes *what* the FOCUS-INT of *think* and the OBJ
of its COMP. `open_gaps` leaves only ``(^ GF*OBJ)=!`` of that second link, so that *bought* and
the phrases above it look as they do anywhere else. `fill_gaps` finds the link again: it goes
where completeness needs an OBJ.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import cast

from lfgdop.dop.annotated.descriptions import GAP, UNCERTAIN
from lfgdop.lfg import (
    MEMBERS,
    Clash,
    Credit,
    Node,
    Representation,
    Unifier,
    Unit,
    forms,
    links,
    renumber,
)


@dataclass(frozen=True)
class Gapped:
    """A representation in which each gap holds a trace, a unit apart from its filler."""

    representation: Representation
    traces: frozenset[int] = frozenset()
    paths: list[tuple[str, ...]] = field(default_factory=list)
    """For each gap, the functions that lead from its filler's clause to its own."""


def open_gaps(representation: Representation, governable: frozenset[str]) -> Gapped:
    """Open each gap that `fill_gaps` is sure to fill as it was."""
    gapped, fstructure = Gapped(representation), representation.fstructure
    single = [
        (clause, name, value)
        for clause, unit in enumerate(fstructure)
        for name, value in unit.items()
        if type(value) is int
    ]
    held: Counter[object] = Counter([target for _, _, target in single])
    held.update([m for unit in fstructure for v in unit.values() if type(v) is tuple for m in v])
    for clause, function, filler in single:
        if held[filler] > 1 and function not in governable:
            opened = _open(gapped, clause, function, filler, governable)
            if opened and _gives_back(opened.representation, representation):
                gapped = opened
    return gapped


def fill_gaps(unifier: Unifier, mapped: Iterable[int]) -> bool:
    """Whether every filler found a gap. ``mapped`` are the units that nodes map to."""
    filled, names = True, set().union(*unifier.units)
    if not any(name.startswith(UNCERTAIN) for name in names):
        return GAP not in names
    # Units are made from the top down, so this takes the innermost filler first.
    for clause in reversed(range(len(unifier.units))):
        for attribute in [name for name in unifier.units[clause] if name.startswith(UNCERTAIN)]:
            function, filler = attribute.removeprefix(UNCERTAIN), unifier.child(clause, attribute)
            sites = list(_sites(unifier, clause, function, filler, set(map(unifier.find, mapped))))
            for site in sites:
                unifier.put(site, function, filler)
                unifier[site].pop(GAP, None)
            if sites:
                del unifier[clause][attribute]
            filled &= bool(sites)
    return filled and not any(GAP in unit for unit in unifier.units)


def _sites(
    unifier: Unifier, clause: int, function: str, filler: int, mapped: set[int]
) -> Iterator[int]:
    """The highest units under a clause that lack the function: one, or one in each conjunct."""
    queue, seen = [clause], {clause, filler}
    for number in queue:
        unit = unifier[number]
        value = unit.get(function)
        if function == GAP:
            lacks = value is not None
        else:
            lacks = any(function in form.governed for form in forms(unit)) and (
                value is None
                or (
                    type(value) is int
                    and not (forms(unifier[value]) or unifier.find(value) in mapped)
                )
            )
        if lacks:
            yield number
            continue
        found = {unifier.find(target) for _, target in links(unit)} - seen
        seen |= found
        queue += found


def _open(
    gapped: Gapped, clause: int, discourse: str, filler: int, governable: frozenset[str]
) -> Gapped | None:
    """Give each gap of a filler its own trace, with the atoms that the words there contribute."""
    representation = gapped.representation
    assert representation.cstructure
    units, tree = [dict(unit) for unit in representation.fstructure], representation.cstructure
    anchors = {form.word for unit in units for form in forms(unit)}
    paths: dict[int, tuple[str, ...]] = {clause: ()}
    trace_of: dict[int, int] = {}
    sites: list[tuple[str, tuple[str, ...]]] = []
    queue = [clause]
    for number in queue:
        unit = units[number]
        ways = [a for a, to in links(unit) if to == filler and (number, a) != (clause, discourse)]
        if ways and number not in trace_of:
            trace = len(units)
            stranded = _with_trace(tree, number, filler, trace, anchors, count())
            if stranded != tree or ways[0] in governable:
                sites.append((ways[0] if stranded == tree else GAP, paths[number]))
                unit.update({} if stranded == tree else {GAP: trace})
                tree, trace_of[number], trace_of[trace] = stranded, trace, trace
                units.append({})
        # Under a gap, whatever is controlled by it is controlled by its trace.
        for way in ways if number in trace_of else ():
            moved = {filler: trace_of[number]}
            unit.update(renumber({way: unit[way]}, lambda n, moved=moved: moved.get(n, n)))  # type: ignore[misc]
        for function, target in links(unit):
            if target not in paths and target != filler:
                paths[target] = (*paths[number], function)
                queue.append(target)
                if number in trace_of:
                    trace_of.setdefault(target, trace_of[number])
    if len({function for function, _ in sites}) != 1:
        return None
    units[clause][UNCERTAIN + sites[0][0]] = filler

    credits = _move_atoms(representation, units, filler, [trace_of.get(n.f) for n in tree.leaves()])
    return Gapped(
        replace(representation, cstructure=tree, fstructure=tuple(units), credits=credits),
        gapped.traces | set(trace_of.values()),
        gapped.paths + [tuple(step for step in path if step != MEMBERS) for _, path in sites],
    )


def _move_atoms(
    representation: Representation, units: list[Unit], filler: int, traces: list[int | None]
) -> tuple[Credit, ...]:
    """Move to each word's trace what that word says of the filler, and of its feature bundles."""
    whole, paths = representation.fstructure, {filler: tuple[str, ...]()}
    for holder in (queue := [filler]):
        for attribute, inner in whole[holder].items():
            if type(inner) is int and inner not in paths and not forms(whole[inner]):
                paths[inner] = (*paths[holder], attribute)
                queue.append(inner)
    credits = []
    for word, holder, attribute in representation.credits:
        unit = traces[word]
        # A verb that anchors a pro also says what kind of pro it is.
        if unit and holder in paths and attribute in whole[holder].keys() - {"PRON-TYPE"}:
            for step in paths[holder]:
                if units[unit].setdefault(step, len(units)) == len(units):
                    units.append({})
                unit = cast(int, units[unit][step])
            units[unit][attribute], holder = whole[holder][attribute], unit
        credits.append(Credit(word, holder, attribute))
    for holder, attribute in {c[1:] for c in representation.credits} - {c[1:] for c in credits}:
        del units[holder][attribute]
    return tuple(credits)


def _with_trace(
    node: Node,
    holder: int,
    filler: int,
    trace: int,
    anchors: set[int | None],
    places: Iterator[int],
) -> Node:
    """The tree with the trace as the unit of a phrase that has the filler's, but no form."""
    children = []
    for child in node.children:
        if (node.f, child.f) != (holder, filler):
            child = _with_trace(child, holder, filler, trace, anchors, places)
        elif anchors.isdisjoint([next(places) for _ in child.leaves()]):
            child = child.renumbered(lambda unit: trace if unit == filler else unit)
        children.append(child)
    if not children:
        next(places)
    return Node(node.cat, node.f, tuple(children), node.word)


def _gives_back(gapped: Representation, original: Representation) -> bool:
    assert gapped.cstructure and original.cstructure
    unifier, mapped = Unifier(), [node.f for node in gapped.cstructure.walk()]
    unifier.add(gapped.fstructure)
    try:
        fill_gaps(unifier, mapped)
    except Clash:
        return False
    fstructure, numbers = unifier.freeze()
    # Traces come last, so if each has joined its filler, every unit has its old number.
    return fstructure == original.fstructure and [numbers[unit] for unit in mapped] == [
        node.f for node in original.cstructure.walk()
    ]

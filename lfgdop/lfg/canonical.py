"""One naming of units for all representations that differ only in their naming."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from lfgdop.lfg.representation import (
    MEMBERS,
    Credit,
    FStructure,
    Node,
    Representation,
    links,
    make,
    renumber,
)


def canonical(representation: Representation) -> Representation:
    """The same representation, with units numbered in the order that the tree meets them."""
    tree, fstructure = representation.cstructure, representation.fstructure
    numbers = canonical_numbers(fstructure, _starts(representation, _nodes(representation)))
    credits = [make(Credit, (word, numbers[at], name)) for word, at, name in representation.credits]
    return replace(
        representation,
        cstructure=tree and tree.renumbered(numbers.__getitem__),
        fstructure=tuple([renumber(fstructure[unit], numbers.__getitem__) for unit in numbers]),
        credits=tuple(sorted(credits)),
    )


def identity(representation: Representation, spelled: bool = True) -> Hashable:
    """A key that is equal just when c-structure, φ and f-structure are the same.

    Without ``spelled``, the tree's words may differ.
    """
    fstructure, nodes = representation.fstructure, _nodes(representation)
    numbers = canonical_numbers(fstructure, _starts(representation, nodes))
    tree = [(cat, numbers[f], len(below), spelled and word) for cat, f, below, word in nodes]
    units = [frozenset(renumber(fstructure[unit], numbers.__getitem__).items()) for unit in numbers]
    return tuple(tree), tuple(units)


def _nodes(representation: Representation) -> list[Node]:
    return list(representation.cstructure.walk()) if representation.cstructure else []


def _starts(representation: Representation, nodes: list[Node]) -> list[int]:
    return [node.f for node in nodes] or [0][: len(representation.fstructure)]


def with_conjuncts_in_order(representation: Representation) -> FStructure:
    """The f-structure, with each coordination's members listed as the tree has them, if it does."""
    tree, fstructure = representation.cstructure, representation.fstructure
    if not tree or not any(MEMBERS in unit for unit in fstructure):
        return fstructure
    places: dict[int | str, int] = {}
    for node in tree.walk():
        places.setdefault(node.f, len(places))
    return tuple(
        unit | {MEMBERS: tuple(sorted(members, key=lambda member: places.get(member, len(places))))}
        if type(members := unit.get(MEMBERS)) is tuple
        else unit
        for unit in fstructure
    )


def canonical_numbers(fstructure: FStructure, starts: Iterable[int]) -> dict[int, int]:
    """New numbers for all units, in order: ``starts``, what they lead to, then the rest."""
    order = list(dict.fromkeys(starts))
    numbers = {unit: number for number, unit in enumerate(order)}
    followed = 0
    while len(order) < len(fstructure):
        if followed < len(order):
            unit = fstructure[order[followed]]
            followed += 1
            new = [name for name, to in unit.items() if type(to) is int and to not in numbers]
            found: list[Any] = [unit[name] for name in sorted(new)] if new else new
        else:
            found = _distinguishable(fstructure, numbers)
        for target in found:
            if target not in numbers:
                numbers[target] = len(order)
                order.append(target)
    return numbers


def _distinguishable(fstructure: FStructure, numbers: dict[int, int]) -> list[int]:
    """The next units to number among those that no attribute path names, such as set members.

    Colour refinement ranks them by their content and their links. Those with a colour of their
    own come next; if all have twins, the twins are interchangeable and any one will do.
    """
    rest = [unit for unit in range(len(fstructure)) if unit not in numbers]
    holders: dict[int, list[tuple[str, int]]] = {unit: [] for unit in rest}
    for holder, attributes in enumerate(fstructure):
        for attribute, target in links(attributes):
            if target in holders:
                holders[target].append((attribute, holder))
    colours = numbers | dict.fromkeys(rest, len(numbers))
    classes = 1
    while classes < len(rest):
        looks = {
            unit: repr(
                (
                    colours[unit],
                    sorted(renumber(fstructure[unit], colours.__getitem__).items()),
                    sorted((attribute, colours[to]) for attribute, to in links(fstructure[unit])),
                    sorted((attribute, colours[holder]) for attribute, holder in holders[unit]),
                )
            )
            for unit in rest
        }
        ranks = {look: rank for rank, look in enumerate(sorted(set(looks.values())))}
        colours.update({unit: len(numbers) + ranks[looks[unit]] for unit in rest})
        if len(ranks) == classes:
            break
        classes = len(ranks)
    rest.sort(key=colours.__getitem__)
    shades = [colours[unit] for unit in rest]
    return [unit for unit in rest if shades.count(colours[unit]) == 1] or rest[:1]

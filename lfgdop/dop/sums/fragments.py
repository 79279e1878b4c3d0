"""A fragment of the subtrees as a representation, and the corpus nodes that it matches."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.assembly import Dangling, assemble
from lfgdop.dop.annotated.descriptions import (
    HEAD,
    UNATTACHED,
    Address,
    AnnotatedNode,
    Description,
    Start,
)
from lfgdop.dop.annotated.subtrees import LEFT, NONE, RIGHT, Array, Kind, Subtrees, Symbol
from lfgdop.lfg import Clash, Representation, SemanticForm, forms


class Word(NamedTuple):
    spelling: str
    lemma: str
    entry: tuple[Description, ...]
    leaf: int = NONE


class Shape(NamedTuple):
    """A step of a fragment with its head and sister, or its word. With neither, a frontier."""

    symbol: Symbol
    annotation: Description = HEAD
    parts: tuple[Shape, ...] = ()
    word: Word | None = None


class _Node(NamedTuple):
    cat: str
    annotation: Description
    word: Word | None
    daughters: list[_Node]


_UNFINISHED = AnnotatedNode("", -1, 0, 0, HEAD)


def label(symbol: Symbol) -> str:
    """A node's category. A head with only some of its sisters also shows what a cut remembers."""
    if symbol.kind != Kind.INTERMEDIATE:
        return symbol.cat
    side = {LEFT: "<", RIGHT: ">"}.get(symbol.side, "")
    return f"{symbol.cat}|{symbol.head}{side}{symbol.last}"


def fragment_of(shape: Shape) -> Representation:
    """What a fragment's descriptions say. A unit that lies outside it is left unidentified."""
    nodes = _nodes(shape)
    is_intermediate = shape.symbol.kind == Kind.INTERMEDIATE
    root = _Node(label(shape.symbol), HEAD, None, nodes) if is_intermediate else nodes[0]
    root = root._replace(annotation=UNATTACHED)
    if not _has_frontier(shape):
        with suppress(Dangling, Clash):
            return _assembled(root, has_frontier=False)
    return _assembled(root, has_frontier=True)


def with_arguments(fragment: Representation) -> Representation:
    """A fragment keeps the units that its forms govern, even where nothing is said of them."""
    units = [dict(unit) for unit in fragment.fstructure]
    for unit in units[:]:
        anchored = [form for form in forms(unit) if form.word is not None]
        for function in [function for form in anchored for function in form.governed]:
            if function not in unit:
                unit[function] = len(units)
                units.append({})
    return Representation(
        fragment.words, fragment.cstructure, tuple(units), fragment.id, fragment.credits
    )


def matching(subtrees: Subtrees, shape: Shape) -> Array:
    """The subtrees at which the fragment occurs."""
    table, numbers = subtrees.columns, subtrees.symbol_numbers

    def among(found: Array, shape: Shape) -> Array:
        """The places in ``found`` of those that match."""
        fits = (table.symbol[found] == numbers.get(shape.symbol, NONE)) & (found != NONE)
        if shape.word:
            fits &= (table.leaf[found] == shape.word.leaf) & (shape.word.leaf != NONE)
        places = np.flatnonzero(fits)
        for column, part in zip((table.head, table.sister), shape.parts, strict=False):
            places = places[among(column[found[places]], part)]
        return places

    roots = np.flatnonzero(table.symbol == numbers.get(shape.symbol, NONE))
    return roots[among(roots, shape)]


def _has_frontier(shape: Shape) -> bool:
    return not shape.word and (not shape.parts or any(map(_has_frontier, shape.parts)))


def _nodes(shape: Shape) -> list[_Node]:
    """The daughters that a step stands for."""
    symbol, nodes = shape.symbol, [_nodes(part) for part in shape.parts]
    below = [node for part in nodes[:: -1 if symbol.side == LEFT else 1] for node in part]
    if below and symbol.kind == Kind.INTERMEDIATE:
        return below
    if below and symbol.kind != Kind.NODE:
        return [below[0]._replace(annotation=shape.annotation)]
    return [_Node(label(symbol), shape.annotation, shape.word, below)]


def _assembled(root: _Node, has_frontier: bool) -> Representation:
    tree: list[AnnotatedNode] = []
    words: list[str] = []

    def visit(node: _Node, mother: int, chains_above: int) -> None:
        place, start = len(tree), len(words)
        rises = chains_above + (mother >= 0 and node.annotation != HEAD)
        annotation = _inside(node.annotation, rises, chains_above, has_frontier)
        entry, lemma = [], ""
        if node.word:
            words.append(node.word.spelling)
            entry = [_inside(part, rises, -1, has_frontier) for part in node.word.entry]
            lemma = node.word.lemma
        tree.append(_UNFINISHED)
        for daughter in node.daughters:
            visit(daughter, place, rises)
        end = len(words)
        tree[place] = AnnotatedNode(node.cat, mother, start, end, annotation, tuple(entry), lemma)

    visit(root, -1, 0)
    return with_arguments(assemble(tree, words, lenient=True, whole=False)[0])


@lru_cache(maxsize=1 << 12)
def _inside(description: Description, own: int, mothers: int, has_frontier: bool) -> Description:
    """A description without what it says of places outside the fragment.

    ``own`` and ``mothers`` count the units above the node's and its mother's. Where a fragment
    has a frontier, words cannot be found by counting.
    """

    def is_inside(address: Address) -> bool:
        if address.start in (Start.SELF, Start.MOTHER):
            return address.up <= (own if address.start == Start.SELF else mothers)
        return not has_frontier

    inside = [each for each in description.metavariables if is_inside(each[0])]
    equations = [
        (
            holder,
            name,
            value.anchored_at(0)
            if has_frontier and type(value) is SemanticForm and value.word
            else value,
        )
        for holder, name, value in description.equations
    ]
    return Description(tuple(inside), tuple(equations))

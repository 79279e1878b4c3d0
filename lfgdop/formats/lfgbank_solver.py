"""From a typed tree, with its annotations and matrices, to a representation."""

from __future__ import annotations

from typing import NamedTuple

from lfgdop.formats.lfgbank_tokens import default_anchor
from lfgdop.lfg import (
    MEMBERS,
    Clash,
    Credit,
    Node,
    Representation,
    SemanticForm,
    Unifier,
    Value,
    canonical,
)
from lfgdop.lfg.distribution import distribute
from lfgdop.lfg.representation import make


class Fault(Exception):
    """``at``, here and below, counts characters from the start of the text."""

    def __init__(self, cause: str, at: int) -> None:
        self.cause, self.at = cause, at


class Designator(NamedTuple):
    """``^``, ``!`` or a ``%name``, and a path of attributes from there."""

    base: str
    path: tuple[str, ...] = ()


class Equation(NamedTuple):
    left: Designator
    right: Designator | str | SemanticForm | list[str]
    is_membership: bool
    at: int

    @property
    def bases(self) -> set[str]:
        return {side.base for side in self[:2] if isinstance(side, Designator)}


class Tree(NamedTuple):
    """A node as typed. ``label`` is a name that is its only annotation, and ``lexical`` are the
    annotations under its word."""

    cat: str
    label: str | None
    annotations: list[Equation]
    daughters: list[Tree]
    word: str | None
    lexical: list[Equation]


class Pair(NamedTuple):
    attribute: str
    value: str | SemanticForm | Matrix | list[str | Matrix]
    anchors: list[str]
    at: int


class Matrix(NamedTuple):
    name: str | None
    pairs: list[Pair]


class _Place(NamedTuple):
    unit: int
    path: tuple[str, ...]


class _Link(NamedTuple):
    """An equation or a membership between two designators."""

    left: _Place
    right: _Place
    at: int


def solve(body: Tree | tuple[str, ...], matrices: list[Matrix], id: str) -> Representation:
    """The representation of a tree, or of bare words, and the matrices after it."""
    solver = _Solver()
    try:
        return solver.solve(body, matrices, id)
    except Clash as clash:
        raise Fault(f"uniqueness: {clash}", solver.at) from None


class _Solver:
    def __init__(self) -> None:
        self.unifier = Unifier()
        self.names: dict[str, int] = {}
        self.words: list[str] = []
        self.word_units: list[int] = []
        self.credits: list[tuple[int, int, str]] = []
        self.equalities: list[_Link] = []
        self.memberships: list[_Link] = []
        self.unanchored: list[tuple[int, Pair, SemanticForm]] = []
        self.at = 0

    def solve(
        self, body: Tree | tuple[str, ...], matrices: list[Matrix], id: str
    ) -> Representation:
        tree = None
        if isinstance(body, Tree):
            tree = self._node(body, None)
        else:
            self.words = list(body)
        self.positions: dict[str, list[int]] = {}
        for position, word in enumerate(self.words):
            self.positions.setdefault(word, []).append(position)
        if tree and matrices and not self.names and matrices[0].name:
            # With no label in the tree, the first matrix can only be the root's.
            self.names[matrices[0].name] = tree.f
        for matrix in matrices:
            self._matrix(matrix)
        self._settle_links()
        self._anchor_by_default()
        if not matrices:
            distribute(self.unifier)
        fstructure, credits = tuple(self.unifier.units), self.credits
        if self.unifier.has_merged:
            fstructure, numbers = self.unifier.freeze()
            credits = [(word, numbers[unit], name) for word, unit, name in credits]
            tree = tree and tree.renumbered(numbers.__getitem__)
        credited = tuple([make(Credit, each) for each in set(credits)])
        return canonical(Representation(tuple(self.words), tree, fstructure, id, credited))

    def _fault(self, cause: str) -> Fault:
        return Fault(cause, self.at)

    def _named(self, name: str) -> int:
        if name not in self.names:
            self.names[name] = self.unifier.new()
        return self.names[name]

    def _node(self, tree: Tree, mother: int | None) -> Node:
        cat, label, annotations, daughters, word, lexical = tree
        if annotations:
            bases = [equation.bases for equation in annotations]
            is_placed = any("!" in each and len(each) > 1 for each in bases)
            unit = self.unifier.new() if is_placed or mother is None else mother
            if mother is None and is_placed and any("^" in each for each in bases):
                mother = self.unifier.new()
        elif label:
            unit = self._named(label)
        else:
            unit = self.unifier.new() if mother is None else mother
        first = len(self.words)
        if word is not None:
            self.words.append(word)
            self.word_units.append(unit)
        children = (
            tuple([self._node(daughter, unit) for daughter in daughters]) if daughters else ()
        )
        anchor = first if len(self.words) > first else None
        for equation in annotations:
            arrows = {"^": unit if mother is None else mother, "!": unit}
            self._annotate(equation, arrows, anchor, is_lexical=False)
        for equation in lexical:
            self._annotate(equation, {"^": unit}, anchor, is_lexical=True)
        return make(Node, (cat, unit, children, word))

    def _annotate(
        self, equation: Equation, units: dict[str, int], word: int | None, is_lexical: bool
    ) -> None:
        left, right, is_membership, self.at = equation
        if is_lexical and "!" in equation.bases:
            raise self._fault("! means nothing under a word; a node's annotations go before it")

        def place(designator: Designator) -> _Place:
            base, path = designator
            return _Place(units[base] if base in units else self._named(base), path)

        if isinstance(right, Designator):
            link = _Link(place(left), place(right), equation.at)
            (self.memberships if is_membership else self.equalities).append(link)
            return
        if not left.path:
            raise self._fault(f"{left.base} is a unit; give a value to an attribute, as in (^ NUM)")
        holder, attribute = self._holder(place(left)), left.path[-1]
        if isinstance(right, SemanticForm):
            self.unifier.put(holder, attribute, right.anchored_at(word))
            return
        self.unifier.put(holder, attribute, right if isinstance(right, str) else tuple(right))
        if is_lexical and word is not None:
            self.credits.append((word, holder, attribute))

    def _holder(self, place: _Place) -> int:
        return self._unit(_Place(place.unit, place.path[:-1]))

    def _unit(self, place: _Place) -> int:
        unit = place.unit
        for attribute in place.path:
            unit = self.unifier.child(unit, attribute)
        return unit

    def _value(self, place: _Place) -> Value | None:
        return self.unifier[self._holder(place)].get(place.path[-1]) if place.path else place.unit

    def _put(self, place: _Place, value: Value) -> None:
        if place.path:
            self.unifier.put(self._holder(place), place.path[-1], value)
        elif isinstance(value, int):
            self.unifier.unify(place.unit, value)
        else:
            raise self._fault(f"a unit cannot equal {'a set' if type(value) is tuple else value}")

    def _settle_links(self) -> None:
        """Links wait until now, since only the rest can say if a path ends in a unit."""
        waiting = self._equate(self.equalities)
        for member, collection, at in self.memberships:
            self.at = at
            element = self._value(member)
            element = element if isinstance(element, str) else self._unit(member)
            holder = self._value(collection)
            if isinstance(holder, int):
                self.unifier.put(holder, MEMBERS, (element,))
            else:
                self._put(collection, (element,))
        for left, right, at in self._equate(waiting):
            self.at = at
            self._put(right, self._unit(left))

    def _equate(self, links: list[_Link]) -> list[_Link]:
        """Copy values across equations until none is left that has one. Returns the rest."""
        while True:
            waiting = []
            for link in links:
                left, right, self.at = link
                if (value := self._value(left)) is not None:
                    self._put(right, value)
                elif (value := self._value(right)) is not None:
                    self._put(left, value)
                else:
                    waiting.append(link)
            if len(waiting) == len(links):
                return waiting
            links = waiting[::-1]

    def _matrix(self, matrix: Matrix) -> int:
        unit = self._named(matrix.name) if matrix.name else self.unifier.new()
        for pair in matrix.pairs:
            attribute, typed, anchors, at = pair
            value: Value
            if isinstance(typed, Matrix):
                value = self._matrix(typed)
            elif isinstance(typed, list):
                value = tuple([m if isinstance(m, str) else self._matrix(m) for m in typed])
            else:
                value = typed
            self.at = at
            if type(value) is not SemanticForm:
                for anchor in anchors:
                    if (word := self._position(anchor)) is not None:
                        self.credits.append((word, unit, attribute))
            elif len(anchors) > 1:
                raise self._fault(f"'{value}' has more than one anchor")
            elif anchors:
                value = value.anchored_at(self._position(anchors[0]))
            else:
                self.unanchored.append((unit, pair, value))
                continue
            self.unifier.put(unit, attribute, value)
        return unit

    def _position(self, anchor: str) -> int | None:
        if anchor == "?":
            return None
        if anchor.isdecimal() and len(anchor) < 10:
            if not 1 <= int(anchor) <= len(self.words):
                raise self._fault(f"@{anchor}: the words are numbered 1 to {len(self.words)}")
            return int(anchor) - 1
        positions = self.positions.get(anchor, ())
        if len(positions) != 1:
            fault = "occurs more than once; give its number" if positions else "is not there"
            raise self._fault(f"@{anchor}: that word {fault}")
        return positions[0]

    def _anchor_by_default(self) -> None:
        own: dict[int, list[int]] = {}
        for position, unit in enumerate(self.word_units):
            own.setdefault(self.unifier.find(unit), []).append(position)
        for unit, pair, form in self.unanchored:
            self.at = pair.at
            word = default_anchor(form.lemma, own.get(self.unifier.find(unit), ()), self.words)
            if word is None and self.words:
                raise self._fault(
                    f"say which word gives '{form}', as in '{form}'@1, or @? for none"
                )
            self.unifier.put(unit, pair.attribute, form.anchored_at(word))

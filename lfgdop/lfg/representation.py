"""A representation: a c-structure, an f-structure, and φ from nodes to units."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from lfgdop.lfg.paths import Path, UnitView

PRED = "PRED"
MEMBERS = "$"
"""The attribute under which a unit that is itself a set lists its members."""
CHECK = "CHECK"
"""ParGram's bundle for a parser's bookkeeping, which views and measures leave out unless asked."""
make: Any = tuple.__new__
"""``make(Node, fields)`` is twice as fast as ``Node(*fields)``, for the loops over a corpus."""


@dataclass(frozen=True, slots=True)
class SemanticForm:
    """``lemma<args>nonthematic``, anchored at the word that contributes it.

    An argument of ``None`` is XLE's NULL: it is shown, and governs nothing.
    """

    lemma: str
    word: int | None = None
    args: tuple[str | None, ...] = ()
    nonthematic: tuple[str | None, ...] = ()

    @property
    def governed(self) -> list[str]:
        return [function for function in self.args + self.nonthematic if function]

    def anchored_at(self, word: int | None) -> SemanticForm:
        return SemanticForm(self.lemma, word, self.args, self.nonthematic)

    def __str__(self) -> str:
        thematic, other = (
            ",".join(function or "NULL" for function in functions)
            for functions in (self.args, self.nonthematic)
        )
        return f"{self.lemma}<{thematic}>{other}" if thematic or other else self.lemma


Value = str | int | SemanticForm | tuple[str | int, ...]
"""An atom, the number of a unit, a semantic form, or a set as `make_set` orders it."""
Unit = dict[str, Value]
FStructure = tuple[Unit, ...]


class Node(NamedTuple):
    """A c-structure node; ``f`` is its unit under φ.

    A preterminal has a word. A fragment's frontier node has neither word nor children.
    """

    cat: str
    f: int
    children: tuple[Node, ...] = ()
    word: str | None = None

    def walk(self) -> Iterator[Node]:
        """This node and all under it, mothers first, left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack += node.children[::-1]

    def leaves(self) -> list[Node]:
        leaves, stack = [], [self]
        while stack:
            node = stack.pop()
            if node.children:
                stack += node.children
            else:
                leaves.append(node)
        return leaves[::-1]

    def renumbered(self, new: Callable[[int], int]) -> Node:
        cat, f, children, word = self
        if children:
            children = tuple([child.renumbered(new) for child in children])
        return make(Node, (cat, new(f), children, word))


class Credit(NamedTuple):
    """The source says that this word contributes the atom at this unit and attribute."""

    word: int
    unit: int
    attribute: str


class Dependency(NamedTuple):
    """A word's arc in the source treebank. Heads count from 1, and 0 is the root."""

    head: int
    relation: str


class Morphology(NamedTuple):
    """A word's LEMMA, UPOS, XPOS and FEATS, as CoNLL-U spells them, with ``_`` for no value."""

    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"


class EmptyNode(NamedTuple):
    """An elided word of the source treebank's enhanced dependencies, as CoNLL-U spells it.

    ``heads`` is its DEPS column, and ``dependents`` lists its words in the same way.
    """

    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    heads: str
    dependents: str


Span = tuple[int, int]
"""Where something starts and where it ends, as in a slice."""


@dataclass(frozen=True, slots=True)
class Surface:
    """A sentence as it was written, and where its words are.

    ``start`` and ``offsets`` count characters from the start of the input. ``multiwords`` has the
    span of words in each multiword token. Words that cannot be cut out of their token, as *de*
    and *le* cannot from *du*, all have the token's offsets. ``misc`` has the ID and the MISC of
    each CoNLL-U row whose MISC says more than the text does.
    """

    text: str
    offsets: tuple[Span, ...]
    multiwords: tuple[Span, ...] = ()
    start: int = 0
    new_paragraph: bool = False
    misc: tuple[tuple[str, str], ...] = ()

    def tokens(self) -> Iterator[tuple[Span, Span]]:
        """Each token's span of words, and its span in ``text``."""
        ends, first = dict(self.multiwords), 0
        while first < len(self.offsets):
            end = ends.get(first, first + 1)
            left, right = self.offsets[first][0], self.offsets[end - 1][1]
            yield (first, end), (left - self.start, right - self.start)
            first = end


class Drawn:
    """Something that a notebook draws. The views are a later layer, and are loaded by name."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return import_module("lfgdop.views.notebook").show(self)._repr_html_()


class Analysed(Drawn):
    """Something with an f-structure: ``print`` draws it, and ``it["SUBJ PRED"]`` follows a path."""

    __slots__ = ()
    __iter__ = None

    @property
    def top(self) -> UnitView:
        """The outermost unit."""
        raise NotImplementedError

    def __getitem__(self, path: Path) -> Any:
        return self.top[path]

    def __contains__(self, path: Path) -> bool:
        return path in self.top

    def __str__(self) -> str:
        return import_module("lfgdop.views.notebook").as_text(self)


def abridged(words: Sequence[str], most: int = 12) -> str:
    """A sentence in a ``repr``."""
    return repr(" ".join(words[:most]) + " …" * (len(words) > most))


@dataclass(frozen=True, slots=True)
class Representation(Analysed):
    """One analysis of ``words``. With no c-structure, unit 0 is the outermost.

    Compare representations with `identity`: ``==`` also compares the naming of units, and the
    fields from ``id`` on, which a source may give or not.
    """

    words: tuple[str, ...]
    cstructure: Node | None
    fstructure: FStructure
    id: str = ""
    credits: tuple[Credit, ...] = ()
    dependencies: tuple[Dependency, ...] = ()
    morphology: tuple[Morphology, ...] = ()
    surface: Surface | None = None
    empty_nodes: tuple[EmptyNode, ...] = ()

    def __repr__(self) -> str:
        return f"<Representation {self.id + ' ' * bool(self.id)}{abridged(self.words)}>"

    @property
    def top(self) -> UnitView:
        from lfgdop.lfg.paths import UnitView

        return UnitView(self, self.root)

    @property
    def root(self) -> int:
        return self.cstructure.f if self.cstructure else 0

    @property
    def frontier_fault(self) -> str | None:
        """Why the tree is only a fragment's, if it is."""
        if self.cstructure and len(self.cstructure.leaves()) != len(self.words):
            return "a node has neither a word nor daughters"
        return None


def make_set(members: Iterable[str | int]) -> tuple[str | int, ...]:
    """A set value: no repeats, units in order, then atoms in order."""
    distinct = set(members)
    if len(distinct) < 2:
        return tuple(distinct)
    return tuple(sorted(distinct, key=lambda member: (type(member) is str, member)))


def forms(unit: Unit) -> list[SemanticForm]:
    found = []
    for value in unit.values():
        if type(value) is SemanticForm:
            found.append(value)
    return found


def links(unit: Unit) -> Iterator[tuple[str, int]]:
    """Each attribute with a unit that is its value or a member of its set."""
    for attribute, value in unit.items():
        if type(value) is int:
            yield attribute, value
        elif type(value) is tuple:
            for member in value:
                if type(member) is int:
                    yield attribute, member


def renumber(unit: Unit, new: Callable[[int], int]) -> Unit:
    """A copy of the unit that refers to ``new(n)`` wherever it referred to unit n."""
    copy = dict(unit)
    for attribute, value in unit.items():
        if type(value) is int:
            copy[attribute] = new(value)
        elif type(value) is tuple:
            copy[attribute] = make_set([new(m) if type(m) is int else m for m in value])
    return copy


def merge_nonbranching(node: Node) -> Node:
    """Merge each node with one of its category that it dominates through only-daughters."""
    lowest = below = node
    while len(below.children) == 1:
        below = below.children[0]
        if below.cat == node.cat:
            lowest = below
    if not lowest.children:
        return lowest
    return make(Node, (node.cat, node.f, tuple(map(merge_nonbranching, lowest.children)), None))

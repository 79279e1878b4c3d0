"""The c-structure forest: all trees that the rules allow, before any unification."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from lfgdop.errors import LimitError
from lfgdop.limits import MAX_ARCS
from lfgdop.rules.automaton import RuleState
from lfgdop.rules.grammar import Grammar
from lfgdop.rules.lattice import Lattice, Leaf
from lfgdop.rules.schemata import Schema


@dataclass(eq=False, slots=True)
class Constituent:
    """A category over a span, with its lexical descriptions and its finished rules."""

    category: str
    start: int
    end: int
    leaves: list[Leaf] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Edge:
    """A rule's first daughters. Each arc is a shorter edge, an annotation and one more daughter.

    Its last daughters have one category. Edges of one daughter, whose shorter edge is None, are
    kept apart from the others.
    """

    category: str
    state: RuleState
    start: int
    end: int
    arcs: list[tuple[Edge | None, Schema, Constituent]] = field(default_factory=list)


class Forest:
    """Bottom-up chart parsing. No constituent is empty."""

    def __init__(self, grammar: Grammar, lattice: Lattice) -> None:
        self.end = lattice.end
        self.constituents: dict[tuple[str, int, int], Constituent] = {}
        self._grammar = grammar
        self._edges: dict[tuple[RuleState, int, int, bool, str], Edge] = {}
        self._ending_at: list[dict[RuleState, list[Edge]]] = [{} for _ in range(self.end + 1)]
        self._agenda: list[Constituent] = []
        self._arcs = 0
        for end, leaves in groupby(lattice.leaves, lambda leaf: leaf.end):
            for leaf in leaves:
                self._constituent(leaf.category, leaf.start, end).leaves.append(leaf)
            while self._agenda:
                self._use(self._agenda.pop())

    def under(self, roots: Sequence[Constituent]) -> list[Constituent | Edge]:
        """All that is part of a tree with one of these roots, shortest first."""
        found: dict[Constituent | Edge, None] = {}
        agenda: list[Constituent | Edge] = list(roots)
        while agenda:
            part = agenda.pop()
            if part not in found:
                found[part] = None
                if type(part) is Constituent:
                    agenda += part.edges
                else:
                    assert type(part) is Edge
                    agenda += [x for edge, _, last in part.arcs for x in (edge, last) if x]
        return sorted(found, key=lambda part: part.end - part.start)

    def unary_loops(self, parts: Sequence[Constituent | Edge]) -> dict[Constituent, frozenset[str]]:
        """Each constituent that only-daughters lead back to, with the categories on its loops."""
        below = {
            part: [last for edge in part.edges for left, _, last in edge.arcs if left is None]
            for part in parts
            if type(part) is Constituent
        }
        try:
            TopologicalSorter(below).prepare()
            return {}
        except CycleError:
            import networkx

        graph = networkx.DiGraph(below)
        return {
            part: frozenset(member.category for member in loop)
            for loop in networkx.strongly_connected_components(graph)
            for part in loop
            if len(loop) > 1 or graph.has_edge(part, part)
        }

    def pieces(self) -> list[Constituent]:
        """The fewest constituents that cover the sentence, to show where a parse breaks down."""
        covers: dict[int, list[Constituent]] = {0: []}
        for found in sorted(self.constituents.values(), key=lambda each: each.end):
            if (before := covers.get(found.start)) is not None:
                # Of two over one span, the later stands higher, or is a rule's and not a word's.
                cover = [*before, found]
                covers[found.end] = min(cover, covers.get(found.end, cover), key=len)
        return covers[self.end]

    def _constituent(self, category: str, start: int, end: int) -> Constituent:
        if (category, start, end) not in self.constituents:
            self.constituents[category, start, end] = new = Constituent(category, start, end)
            self._agenda.append(new)
        return self.constituents[category, start, end]

    def _use(self, daughter: Constituent) -> None:
        for mother, annotation, target in self._grammar.started_by(daughter.category):
            self._extend(mother, None, annotation, daughter, target)
        for state, edges in self._ending_at[daughter.start].items():
            for annotation, target in state.arcs(daughter.category):
                for edge in edges:
                    self._extend(edge.category, edge, annotation, daughter, target)

    def _extend(
        self, mother: str, left: Edge | None, note: Schema, daughter: Constituent, state: RuleState
    ) -> None:
        start, end = (left or daughter).start, daughter.end
        key = state, start, end, left is None, daughter.category
        edge = self._edges.get(key)
        if edge is None:
            self._edges[key] = edge = Edge(mother, state, start, end)
            self._ending_at[end].setdefault(state, []).append(edge)
            if state.endings:
                self._constituent(mother, start, end).edges.append(edge)
        edge.arcs.append((left, note, daughter))
        self._arcs += 1
        if self._arcs > MAX_ARCS:
            raise LimitError(
                f"the c-structure chart has over {MAX_ARCS:,} arcs; split the sentence"
            )

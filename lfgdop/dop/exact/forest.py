"""The c-structures whose derivations are summed: given trees, or all that the corpus's rules allow.

Either way they make a packed forest. A node has one or more *expansions*, each a corpus rule with
a node for every daughter. Where fragments may cut between sisters, a flat phrase has an expansion
for each way in which the corpus builds it outward from a head.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from lfgdop.dop.exact.index import Index
from lfgdop.lfg import Node
from lfgdop.text import normalize

Categories = tuple[str, ...]


class Expansion(NamedTuple):
    rule: int
    daughters: tuple[ForestNode, ...] = ()


@dataclass(eq=False, slots=True)
class ForestNode:
    """A category over a span. In a tree that comes with its φ, it has a ``unit``."""

    cat: str
    start: int
    end: int
    expansions: list[Expansion] = field(default_factory=list)
    preterminal: bool = False
    unit: int = -1


class Grammar:
    """The corpus's rules, by their daughters."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.mothers: dict[Categories, dict[str, int]] = {}
        self.preterminals = sorted({cat for cat, below in index.rules if isinstance(below, str)})
        for number, (cat, below) in enumerate(index.rules):
            if not isinstance(below, str):
                self.mothers.setdefault(below, {})[cat] = number
        self.prefixes = {below[:n] for below in self.mothers for n in range(1, len(below) + 1)}


class Forest:
    """``nodes`` come daughters first. ``borrows`` says if back-off has an entry for a word."""

    def __init__(
        self,
        grammar: Grammar,
        words: Sequence[str],
        borrows: Callable[[int, str], object],
        lower_case: bool = True,
    ) -> None:
        self.grammar, self.words, self.borrows = grammar, tuple(words), borrows
        self.spellings = [[normalize(word)] for word in words]
        if lower_case and words and words[0] != words[0].lower():  # A sentence's first word.
            self.spellings[0].append(normalize(words[0].lower()))
        self.nodes: list[ForestNode] = []
        self.tops: list[ForestNode] = []
        self._given: dict[tuple, ForestNode | None] = {}

    def add(self, tree: Node, with_units: bool = False) -> None:
        """Add a tree or a fragment's, unless it has a rule or a word that the corpus lacks."""
        top, _ = self._convert(tree, 0, with_units, is_top=True)
        if top and top not in self.tops:
            self.tops.append(top)

    def _convert(
        self, tree: Node, start: int, with_units: bool, is_top: bool = False
    ) -> tuple[ForestNode | None, int]:
        daughters, end = [], start + (tree.word is not None)
        for child in tree.children:
            daughter, end = self._convert(child, end, with_units)
            if not daughter:
                return None, end
            daughters.append(daughter)
        unit = tree.f if with_units else -1
        key = tree.cat, start, end, unit, is_top, *daughters  # Only a top must be valid alone.
        if key not in self._given:
            node = ForestNode(tree.cat, start, end, [], tree.word is not None, unit)
            if node.preterminal:
                node.expansions = self._entries(node.cat, start)
            elif daughters:
                node.expansions = self._expansions(node, daughters)
            lives = node.expansions or (
                self.borrows(start, node.cat) if tree.word else not daughters
            )
            self._given[key] = node if lives else None
            self.nodes += [node] if lives else []
        return self._given[key], end

    def _entries(self, cat: str, position: int) -> list[Expansion]:
        rules = [(cat, each) for each in self.spellings[position]]
        return [Expansion(n) for n in map(self.grammar.index.numbers.get, rules) if n is not None]

    def _expansions(self, mother: ForestNode, daughters: list[ForestNode]) -> list[Expansion]:
        mothers, partial = self.grammar.mothers, self.grammar.index.partial
        if not partial:
            rule = mothers.get(tuple([daughter.cat for daughter in daughters]), {}).get(mother.cat)
            return [] if rule is None else [Expansion(rule, tuple(daughters))]
        prefix = mother.cat.partition("|")[0] + "|" if mother.cat in partial else mother.cat + "|"

        def over(rows: Sequence[tuple[ForestNode, ...]]) -> list[ForestNode]:
            found: dict[str, ForestNode] = {}
            for row in rows:
                for cat, rule in mothers.get(tuple([each.cat for each in row]), {}).items():
                    if cat.startswith(prefix):
                        node = ForestNode(cat, row[0].start, row[-1].end, unit=mother.unit)
                        found.setdefault(cat, node).expansions.append(Expansion(rule, row))
            self.nodes += found.values()
            return list(found.values())

        # The partial nodes over the run of daughters from each first one, as the runs grow.
        runs = [[each] if each.cat in partial else over([(each,)]) for each in daughters]
        for width in range(1, len(daughters)):
            runs = [
                over(
                    [(left, daughters[first + width]) for left in runs[first]]
                    + [(daughters[first], right) for right in runs[first + 1]]
                )
                for first in range(len(runs) - 1)
            ]
        if mother.cat in partial:
            return [each for node in runs[0] if node.cat == mother.cat for each in node.expansions]
        rules = [(mothers.get((node.cat,), {}).get(mother.cat), node) for node in runs[0]]
        return [Expansion(rule, (node,)) for rule, node in rules if rule is not None]

    def recognise(self, spend: Callable[[int], None]) -> None:
        """Add every tree over the words that has no nonbranching dominance chain."""
        spans = self._chart(spend)
        mothers = self.grammar.mothers

        def rows(cats: Categories, start: int, end: int) -> Iterator[tuple[ForestNode, ...]]:
            for middle in spans[start, end][cats] if len(cats) > 1 else [start]:
                if last := node(cats[-1], middle, end, frozenset()):
                    before = rows(cats[:-1], start, middle) if len(cats) > 1 else [()]
                    yield from ((*row, last) for row in before)

        @cache
        def node(cat: str, start: int, end: int, above: frozenset[str]) -> ForestNode | None:
            """``above`` are the categories that dominate it through only-daughters."""
            found = ForestNode(cat, start, end)
            if end - start == 1 and cat in self.grammar.preterminals:
                found.expansions = self._entries(cat, start)
                found.preterminal = bool(found.expansions or self.borrows(start, cat))
            for below in spans[start, end]:
                if (rule := mothers.get(below, {}).get(cat)) is None:
                    continue
                if len(below) > 1:
                    for row in rows(below, start, end):
                        spend(1)
                        found.expansions.append(Expansion(rule, row))
                elif below[0] not in above | {cat}:
                    only = node(below[0], start, end, above | {cat})
                    found.expansions += [Expansion(rule, (only,))] if only else []
            if not (found.expansions or found.preterminal):
                return None
            self.nodes.append(found)
            return found

        tops = [
            node(cat, 0, len(self.words), frozenset()) for cat in self.grammar.index.tables.roots
        ]
        self.tops += [top for top in tops if top]

    def _chart(
        self, spend: Callable[[int], None]
    ) -> dict[tuple[int, int], dict[Categories, list[int]]]:
        """CKY: the prefixes of rules over each span, with where their last daughter can start."""
        grammar, length = self.grammar, len(self.words)
        spans: dict[tuple[int, int], dict[Categories, list[int]]] = {}
        whole: dict[tuple[int, int], list[str]] = {}
        for start, end in ((s, s + w) for w in range(1, length + 1) for s in range(length - w + 1)):
            found = spans[start, end] = {}
            for cat in grammar.preterminals if end - start == 1 else ():
                if self._entries(cat, start) or self.borrows(start, cat):
                    found[cat,] = []
            for middle in range(start + 1, end):
                spend(len(spans[start, middle]) * len(whole[middle, end]) // 100)
                for prefix in spans[start, middle]:
                    for cat in whole[middle, end]:
                        if (longer := (*prefix, cat)) in grammar.prefixes:
                            found.setdefault(longer, []).append(middle)
            agenda = list(found)
            for below in agenda:
                new = [(cat,) for cat in grammar.mothers.get(below, ()) if (cat,) not in found]
                found |= {each: [] for each in new}
                agenda += new
            whole[start, end] = [below[0] for below in found if len(below) == 1]
        return spans

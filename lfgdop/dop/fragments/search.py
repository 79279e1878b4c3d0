"""The fragments of a lexical bag as types, with their counts, probabilities and sources."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice

import numpy as np

from lfgdop.analysis import FragmentUse
from lfgdop.dop.annotated.subtrees import LEFT, NONE, Array, Kind, Subtrees, Symbol
from lfgdop.dop.cuts import Bond, bond_weights
from lfgdop.dop.fragments.growth import ANY, Found, Wanted, grow
from lfgdop.dop.fragments.queries import Phrase, Query, bare_tree, depth_of
from lfgdop.dop.fragments.trees import trees_of
from lfgdop.dop.settings import Settings
from lfgdop.dop.sums.fragments import Shape, Word, fragment_of, label
from lfgdop.lfg import Node, Representation, SemanticForm, identity
from lfgdop.lfg.distribution import DISTRIBUTED


class FragmentSearch:
    """A fragment is known by its *matches*: a row for each occurrence, with root and frontier.

    ``totals`` are the estimator's denominators, which only probabilities need.
    """

    def __init__(
        self,
        subtrees: Subtrees,
        settings: Settings,
        ids: Sequence[str] = (),
        totals: Sequence[float] = (),
    ) -> None:
        self.subtrees, self.settings, self.ids, self.totals = subtrees, settings, ids, totals
        self.trees = trees_of(subtrees, settings)
        self.labels = np.array([label(symbol) for symbol in subtrees.symbols], object)
        self._cut, self._keep = np.array([bond_weights(bond, settings) for bond in Bond]).T
        self._mass = cache(self._mass_within)
        self._is_labelled = cache(lambda name: (self.labels == name)[self.trees.slot])
        self._bare_shape = cache(self._bare_shape_of)
        # Single values are read several times faster from these than from arrays.
        self._slot, self._leaf, self._end = (
            each.data for each in (self.trees.slot, self.trees.leaf, self.trees.end)
        )

    def matches(self, query: Query, limit: int = ANY, is_maximal: bool = False) -> Found:
        """The matches of each fragment that answers a query, commonest first."""
        trees, deepest = self.trees, self.settings.max_depth or ANY
        is_root = ((trees.leaf == NONE) | query.with_lone_words) & ((query.depth or 0) <= deepest)
        if query.category:
            is_root &= self._is_labelled(query.category)
        needs = [*map(self._phrase, query.phrases), *map(self._function, query.functions)]
        wanted = Wanted(
            np.array(needs, np.int32).reshape(len(needs), len(is_root)),
            min(query.depth or deepest, ANY),
            bool(query.depth),
            min(query.min_count, ANY),
            is_maximal,
            limit,
        )
        return grow(trees, np.flatnonzero(is_root).astype(np.int32), wanted)

    def search(self, query: Query, limit: int) -> list[FragmentUse]:
        """The commonest types that answer a query."""
        types_of = cache(self._types)
        uses: dict[Hashable, FragmentUse] = {}
        asked = seen = 0
        # Annotations that differ only in how they reach outside a fragment make one type.
        while len(uses) < limit and seen == asked:
            asked = 2 * asked or limit
            for matches in islice(self.matches(query, asked).each(), seen, None):
                fragment, seen = fragment_of(self.shape(matches[0])), seen + 1
                if len(uses) < limit and query.admits(fragment):
                    key = identity(fragment)
                    uses[key] = self._use(*types_of(bare_tree(fragment))[key])
        return list(uses.values())

    def variants(self, fragment: Representation) -> list[FragmentUse]:
        """The types that have the fragment's tree, whatever their f-structures."""
        uses = [self._use(*found) for found in self._types(bare_tree(fragment)).values()]
        return sorted(uses, key=lambda use: -use.count)

    def look_up(self, fragment: Representation) -> FragmentUse:
        """A capital that may only have started a sentence is dropped, if need be."""
        tree = bare_tree(fragment)
        for spelling in dict.fromkeys([tree, _uncapitalised(tree)]):
            assert fragment.cstructure
            respelled = _with_units(spelling, fragment.cstructure)
            if found := self._types(spelling).get(
                identity(replace(fragment, cstructure=respelled))
            ):
                return self._use(*found)
        return FragmentUse(fragment, 0, 0.0, ())

    def sources(self, roots: Array) -> tuple[str, ...]:
        return tuple([self.ids[n] for n in sorted(set(self.trees.sentence[roots].tolist()))])

    def shape(self, match: Array) -> Shape:
        """The fragment that one occurrence has."""
        root, *frontier = match.tolist()

        def shape_at(node: int) -> Shape:
            if node in frontier:
                return self._bare_shape(self._slot[node], NONE)
            shape = self._bare_shape(self._slot[node], self._leaf[node])
            if shape.word:
                return shape
            parts = tuple(map(shape_at, self.daughters(node)))
            head_first = parts[::-1] if shape.symbol.side == LEFT else parts
            return Shape(shape.symbol, shape.annotation, head_first)

        return shape_at(root)

    def daughters(self, node: int) -> Iterator[int]:
        daughter = node + 1
        while daughter < self._end[node]:
            yield daughter
            daughter = self._end[daughter]

    def _bare_shape_of(self, slot: int, leaf: int) -> Shape:
        """A node with its annotation and any word, and no daughters."""
        subtrees, symbol = self.subtrees, self.subtrees.symbols[slot]
        shape = Shape(symbol)
        if symbol.kind == Kind.ANNOTATED:
            shape = Shape(Symbol(Kind.NODE, symbol.cat), subtrees.description(symbol.annotation))
        if leaf == NONE:
            return shape
        spelling, lemma, entry = subtrees.leaves[leaf]
        return shape._replace(word=Word(spelling, lemma, (subtrees.description(entry),)))

    def _phrase(self, phrase: Phrase) -> Array:
        """Its stretches, as `Wanted` has them."""
        words = np.flatnonzero(self.trees.leaf != NONE)
        spellings = np.array([leaf.word.lower() for leaf in self.subtrees.leaves], object)
        starts = np.arange(len(words) - len(phrase) + 1)
        for place, word in enumerate(phrase):
            starts = starts[(spellings == word)[self.trees.leaf[words[starts + place]]]]
        stretches = np.full(len(self.trees.leaf), NONE)
        stretches[words[starts + len(phrase) - 1]] = words[starts]
        return stretches

    def _function(self, function: str) -> Array:
        """The words whose entries name it, and the nodes with a daughter whose annotation does."""
        subtrees, trees = self.subtrees, self.trees
        names = [
            any(
                function in value.governed
                if type(value) is SemanticForm
                else attribute.lstrip(DISTRIBUTED) == function and type(value) is not str
                for _, attribute, value in subtrees.description(number).equations
            )
            for number in range(len(subtrees.descriptions))
        ]
        naming = np.array([*names, False])
        has_it = naming[[*(leaf.entry for leaf in subtrees.leaves), NONE]][trees.leaf]
        in_annotation = naming[[symbol.annotation for symbol in subtrees.symbols]]
        has_it[trees.mother[in_annotation[trees.slot]]] = True
        return np.where(has_it, np.arange(len(has_it)), NONE)

    def _types(self, tree: Node) -> dict[Hashable, tuple[Representation, Array]]:
        """Each type with these categories and words, and its matches."""
        if not 0 < depth_of(tree) <= (self.settings.max_depth or ANY):
            return {}
        nodes = self._laid_over(tree)
        frontier = [not (node.children or node.word) for node in tree.walk()]
        matches = nodes[:, [True, *frontier[1:]]]
        leaves = np.where(frontier, NONE, self.trees.leaf[nodes])
        _, firsts, kinds = np.unique(
            np.hstack([self.trees.slot[nodes[:, 1:]], leaves]), True, True, axis=0
        )
        fragments = [fragment_of(self.shape(matches[first])) for first in firsts]
        alike: dict[Hashable, list[int]] = {}
        for kind, fragment in enumerate(fragments):
            alike.setdefault(identity(fragment), []).append(kind)
        return {
            key: (fragments[same[0]], matches[np.isin(kinds.ravel(), same)])
            for key, same in alike.items()
        }

    def _laid_over(self, tree: Node) -> Array:
        """[occurrences, nodes of the tree]: where its categories and words stand in the corpus."""
        trees, (is_part, wholes) = self.trees, self._parts
        roots = following = np.flatnonzero(self._is_labelled(tree.cat))
        nodes = np.zeros((len(roots), 0), int)
        for node, depth, later_sisters in _walk(tree):
            labelled, at = self._is_labelled(node.cat), following
            if depth and is_part[labelled.argmax()]:
                # A phrase's parts stand in a row above its head, one for each sister on the right.
                at, depth = at + later_sisters, depth - 1
            elif depth:
                at = wholes[wholes.searchsorted(at)]
            inside = (at < trees.end[roots]) & ((at > roots) | (node is tree))
            roots, nodes, at = roots[inside], nodes[inside], at[inside]
            fits = labelled[at] & (trees.level[at] - trees.level[roots] == depth)
            if node.word is not None:
                fits &= self._spellings[trees.leaf[at]] == node.word
            elif not node.children:
                fits &= trees.is_cut_point[at]
            roots, at = roots[fits], at[fits]
            nodes = np.column_stack([nodes[fits], at])
            following = at + ~is_part[at] if node.children else trees.end[at]
        return nodes[following == trees.end[roots]]

    @cached_property
    def _parts(self) -> tuple[Array, Array]:
        """Whether each node is only a part of a phrase, and the places of those that are not."""
        is_part = self.subtrees.symbol_kinds[self.trees.slot] == Kind.INTERMEDIATE
        return is_part, np.append(np.flatnonzero(~is_part), len(is_part))

    @cached_property
    def _spellings(self) -> Array:
        return np.array([*(leaf.word for leaf in self.subtrees.leaves), None], object)

    def _use(self, fragment: Representation, matches: Array) -> FragmentUse:
        trees, roots, frontier = self.trees, matches[:, 0], matches[:, 1:]
        kept, cut = self._log_weights
        lost = kept[trees.end[frontier]] - kept[frontier] - cut[frontier]
        weights = np.exp(kept[trees.end[roots]] - kept[roots + 1] - lost.sum(axis=1))
        rows, depth = trees.subtree[roots], self.settings.max_depth
        if depth and self.settings.estimator == "damped":
            room = depth - int(self.subtrees.kinds[rows[0]] == Kind.INTERMEDIATE)
            weights /= [self._mass(row, room) for row in rows.tolist()]
        total = self.totals[self.subtrees.columns.symbol[rows[0]]]
        return FragmentUse(fragment, len(roots), float(weights.sum() / total), self.sources(roots))

    @cached_property
    def _log_weights(self) -> tuple[Array, Array]:
        """For keeping all the nodes before each one, and for cutting it."""
        # Where sisters stay together, each of them stands for one bond between sisters too.
        sister = self._keep[Bond.SISTER] if "sisters" in self.settings.restrictions else 1.0
        with np.errstate(divide="ignore"):
            kept, cut = np.log(sister * np.array([self._keep, self._cut]))[:, self.trees.bond]
        return np.append(0, kept.cumsum()), cut

    def _mass_within(self, row: int, room: int) -> float:
        """The weight of a subtree's fragments within a depth, which `damped` shares out."""
        table, kinds = self.subtrees.columns, self.subtrees.kinds
        _, head, head_bond, sister, sister_bond, _ = self.subtrees.table[row].tolist()
        below = room - int(kinds[row] == Kind.NODE)
        mass = float(below >= 0)
        for part, bond in ((head, head_bond), (sister, sister_bond)):
            if mass and part != NONE:
                inner = int(table.head[part]) if kinds[part] == Kind.ANNOTATED else part
                mass *= self._cut[bond] + self._keep[bond] * self._mass(inner, below)
        return mass


def _walk(node: Node, depth: int = 0, later_sisters: int = 0) -> Iterator[tuple[Node, int, int]]:
    yield node, depth, later_sisters
    for place, daughter in enumerate(node.children, 1):
        yield from _walk(daughter, depth + 1, len(node.children) - place)


def _uncapitalised(node: Node) -> Node:
    if node.children:
        return node._replace(children=(_uncapitalised(node.children[0]), *node.children[1:]))
    return node._replace(word=node.word and node.word.lower())


def _with_units(bare: Node, mapped: Node) -> Node:
    children = tuple(map(_with_units, bare.children, mapped.children))
    return Node(bare.cat, mapped.f, children, bare.word)

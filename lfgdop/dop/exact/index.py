"""The corpus as arrays, and the fragment types that it has with a given tree.

A *pattern* is a fragment's tree: its rules, mothers first, with `FRONTIER` for each frontier node.
``(NP (DT the) (NN))`` is ``(NP → DT NN, DT → the, FRONTIER)``. The nodes that match a pattern
are a bit mask over those with its first rule, so matching is intersection. `Index.types` reads
the fragment at each of those nodes, and gathers equal ones. No other fragments are ever built.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.cuts import RESTRICTION_OF, Bond, bond_weights
from lfgdop.dop.exact.cut_points import CorpusTree, bits
from lfgdop.dop.exact.fragments import NO_ATOMS, Atom, Atoms, Fragment, Label, Skeletons, log
from lfgdop.dop.kernel import Array, kernel
from lfgdop.dop.settings import Settings
from lfgdop.lfg import PRED, SemanticForm, Unit, make_set

Pattern = tuple[int, ...]
Rule = tuple[str, str | tuple[str, ...]]
"""A category with its word, or with its daughters' categories."""
FRONTIER = -1
LINK, MEMBER, FORM, TEXT, SET, ATOMS = range(6)
"""What a fact says that a unit has: a unit, a member, a semantic form, an atom as a governable
function, the atoms in a set, or features."""
PHRASE, HEAD_CHAIN, SISTER, FIXED = map(
    int, [Bond.PHRASE, Bond.HEAD_CHAIN, Bond.SISTER, Bond.FIXED]
)


class Arrays(NamedTuple):
    """Nodes and units are numbered through the corpus. ``x_at`` has where each one's x starts."""

    rule: Array  # [nodes]
    first: Array  # [nodes] its first daughter; her sisters follow her
    unit: Array  # [nodes]
    start: Array  # [nodes] its first word in its sentence
    bond: Array  # [nodes] with no regard to head chains
    chain: Array  # [nodes] as `CorpusNode.chain`
    sentence: Array  # [nodes]
    keeps_at: Array  # [nodes + 1]
    keeps: Array  # the units of each node's piece
    facts_at: Array  # [units + 1]
    fact: Array  # each unit's facts
    target: Array  # for each of those, the unit that it links to, or its word, or -1
    bridges_at: Array  # [sentences + 1]
    bridges: Array  # each sentence's, as three units each
    kind: Array  # [facts]
    arity: Array  # [rules]


@dataclass
class Tables:
    """All that is stored of the corpus."""

    arrays: Arrays
    rules: list[Any]
    facts: list[Any]
    """An attribute or a list of features, and then whatever else its kind needs."""
    ids: list[str]
    governable: list[str]
    roots: list[str]
    partial: list[str]


class TablesBuilder:
    def __init__(self, governable: frozenset[str]) -> None:
        self.governable = governable
        self.columns = {name: array("i", [0] * name.endswith("_at")) for name in Arrays._fields}
        self.rules: dict[Rule, int] = {}
        self.facts: dict[tuple, int] = {}
        self.ids: list[str] = []
        self.roots: set[str] = set()
        self.partial: set[str] = set()

    def add(self, tree: CorpusTree) -> None:
        columns = self.columns
        units, first = len(columns["facts_at"]) - 1, len(columns["rule"]) + 1
        for node in tree.nodes:
            rule = node.cat, tuple([d.cat for d in node.children]) or node.word or ""
            columns["rule"].append(self.rules.setdefault(rule, len(self.rules)))
            columns["first"].append(first)
            columns["unit"].append(units + node.unit)
            columns["start"].append(node.start)
            columns["bond"].append(node.bond(0))
            columns["chain"].append(node.chain)
            columns["sentence"].append(len(self.ids))
            columns["keeps"].extend([units + unit for unit in bits(node.keeps)])
            columns["keeps_at"].append(len(columns["keeps"]))
            first += len(node.children)
        for number in range(len(tree.fstructure)):
            for fact, target in self._facts(tree, number):
                columns["fact"].append(self.facts.setdefault(fact, len(self.facts)))
                columns["target"].append(target + units if fact[0] <= MEMBER else target)
            columns["facts_at"].append(len(columns["fact"]))
        columns["bridges"].extend([units + unit for bridge in tree.bridges for unit in bridge])
        columns["bridges_at"].append(len(columns["bridges"]))
        self.ids.append(tree.id)
        self.roots.add(tree.nodes[0].cat)
        self.partial.update(node.cat for node in tree.nodes if node.partial)

    def _facts(self, tree: CorpusTree, number: int) -> Iterator[tuple[tuple, int]]:
        features: dict[int, list[tuple[str, str]]] = {}
        for name, value in sorted(tree.fstructure[number].items()):
            owners = sorted(tree.owners.get((number, name), [-1]))
            if type(value) is int:
                yield (LINK, name), value
            elif type(value) is SemanticForm:
                fact = FORM, name, value.lemma, value.args, value.nonthematic
                yield fact, -1 if value.word is None else value.word
            elif type(value) is tuple:
                yield from (((MEMBER, name), member) for member in value if type(member) is int)
                texts = tuple([member for member in value if type(member) is str])
                yield from (((SET, name, texts), word) for word in owners if texts or not value)
            elif name in self.governable:
                yield from (((TEXT, name, value), word) for word in owners)
            else:
                for word in owners:
                    features.setdefault(word, []).append((name, str(value)))
        yield from (((ATOMS, tuple(pairs)), word) for word, pairs in features.items())

    def tables(self) -> Tables:
        self.columns["kind"].extend([fact[0] for fact in self.facts])
        self.columns["arity"].extend([len(d) if type(d) is tuple else 0 for _, d in self.rules])
        arrays = Arrays(*[np.array(column, np.int32) for column in self.columns.values()])
        names = sorted(self.governable), sorted(self.roots), sorted(self.partial)
        return Tables(arrays, list(self.rules), [fact[1:] for fact in self.facts], self.ids, *names)


class Types(NamedTuple):
    """The fragment types of one pattern, and its tokens before Discard."""

    fragments: list[Fragment]
    roots: Array  # [tokens] the corpus node
    types: Array  # [tokens] the place in ``fragments``
    weights: Array  # [tokens] the log weight of the cut
    broken: Array  # [tokens] a bit for each `Bond` that is cut against a restriction


class Index:
    def __init__(self, tables: Tables, settings: Settings) -> None:
        self.tables, self.arrays, self.settings = tables, tables.arrays, settings
        self.governable, self.partial = frozenset(tables.governable), frozenset(tables.partial)
        self.rules: list[Rule] = [(c, d if type(d) is str else tuple(d)) for c, d in tables.rules]
        self.numbers = {rule: number for number, rule in enumerate(self.rules)}
        self.restricted = np.array([RESTRICTION_OF.get(b) in settings.restrictions for b in Bond])
        self.cut, self.keep = np.array([list(map(log, bond_weights(b, settings))) for b in Bond]).T
        self._sorted = np.argsort(self.arrays.rule, kind="stable")
        self._starts = np.cumsum([0, *np.bincount(self.arrays.rule, minlength=len(self.rules))])
        self._places = np.argsort(self._sorted) - self._starts[self.arrays.rule]
        self._every_form = np.ones(len(tables.facts), bool)
        self.over = lru_cache(1 << 16)(self._over)
        self.cuttable = lru_cache(None)(self._cuttable)
        self._atoms = lru_cache(None)(self._atoms_of)

    def nodes(self, rule: int, mask: int = -1) -> Array:
        """The corpus nodes with a rule, or those of them in the mask."""
        nodes = self._sorted[self._starts[rule] : self._starts[rule + 1]]
        if mask == -1:
            return nodes
        packed = np.frombuffer(mask.to_bytes(len(nodes) // 8 + 1, "little"), np.uint8)
        return nodes[np.unpackbits(packed, count=len(nodes), bitorder="little").view(bool)]

    def all(self, rule: int) -> int:
        return (1 << int(self._starts[rule + 1] - self._starts[rule])) - 1

    def _over(self, rule: int, place: int, below: int, mask: int) -> int:
        """The nodes whose daughter in this place has the rule ``below``, and is in the mask."""
        daughters = self.arrays.first[self.nodes(rule)] + place
        chosen = np.zeros(len(self.nodes(below)) + 1, bool)
        chosen[self._places[self.nodes(below, mask)]] = True
        return _mask(
            chosen[np.where(self.arrays.rule[daughters] == below, self._places[daughters], -1)]
        )

    def _cuttable(self, rule: int, place: int) -> int:
        """The nodes whose daughter in this place can be on the frontier of some fragment."""
        daughters = self.arrays.first[self.nodes(rule)] + place
        bonds = self.arrays.bond[daughters]
        bonds[(bonds == PHRASE) & (self.arrays.chain[daughters] == 1)] = HEAD_CHAIN
        return _mask(np.isfinite(self.cut[bonds]))

    @cached_property
    def _forms(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for fact in np.flatnonzero(self.arrays.kind == FORM).tolist():
            found.setdefault(self.tables.facts[fact][1], []).append(fact)
        return found

    @cached_property
    def only_preds_govern(self) -> bool:
        """Whether a function that a unit's PRED does not govern is incoherent for good."""
        forms = [self.tables.facts[fact] for facts in self._forms.values() for fact in facts]
        return all(name == PRED or not (args or others) for name, _, args, others in forms)

    def anchored(self, rule: int) -> set[str]:
        """The lemmas that a lexical rule's word anchors."""
        words = self.arrays.sentence[self.nodes(rule)], self.arrays.start[self.nodes(rule)]
        sentences, positions, facts = self._anchors
        found = facts[np.isin(sentences << 20 | positions, words[0].astype(int) << 20 | words[1])]
        return {self.tables.facts[fact][1] for fact in np.unique(found).tolist()}

    @cached_property
    def _anchors(self) -> tuple[Array, Array, Array]:
        """The sentence, word and fact of each semantic form in the corpus."""
        arrays = self.arrays
        sentences = np.zeros(len(arrays.facts_at) - 1, int)
        sentences[arrays.keeps] = np.repeat(arrays.sentence, np.diff(arrays.keeps_at))
        forms = arrays.kind[arrays.fact] == FORM
        sentences = np.repeat(sentences, np.diff(arrays.facts_at))
        return sentences[forms], arrays.target[forms], arrays.fact[forms]

    def types(self, pattern: Pattern, roots: Array, lemmas: frozenset[str] | None = None) -> Types:
        """The fragments at nodes that match a pattern. Unanchored forms must be in ``lemmas``."""
        allowed = self._every_form
        if lemmas is not None:
            allowed = np.zeros_like(allowed)
            allowed[[fact for lemma in lemmas for fact in self._forms.get(lemma, ())]] = True
        lexical = "lexical-predicates" in self.settings.restrictions
        bonds = self.cut.copy(), self.keep.copy(), self.restricted
        found, weights, broken, stream = _read(
            self.arrays, np.array(pattern), roots, *bonds, lexical, allowed
        )
        shape, known = self.shape(pattern), Skeletons()
        skeletons: dict[tuple, tuple] = {}
        fragments: dict[Fragment, int] = {}
        merged, at, values = [], 0, tuple(stream.tolist())
        while at < len(values):
            middle = at + 2 + values[at]
            end = middle + values[at + 1]
            key, at = values[at + 2 : middle], end
            if key not in skeletons:
                skeletons[key] = known.add(
                    shape, key[1 : len(shape) + 1], self._units(key, len(shape))
                )
            skeleton, numbers = skeletons[key]
            atoms = [NO_ATOMS] * len(numbers)
            for unit, fact in zip(values[middle:end:2], values[middle + 1 : end : 2], strict=True):
                place = numbers[unit]
                atoms[place] = (
                    atoms[place] | self._atoms(fact) if atoms[place] else self._atoms(fact)
                )
            merged.append(fragments.setdefault(Fragment(skeleton, tuple(atoms)), len(fragments)))
        there = found >= 0
        types = np.array(merged, int)[found[there]]
        return Types(list(fragments), roots[there], types, weights[there], broken[there])

    def shape(self, pattern: Pattern) -> tuple[Label, ...]:
        shape, waiting = [], [self.rules[pattern[0]][0]]
        for rule in pattern:
            cat, below = waiting.pop(), () if rule == FRONTIER else self.rules[rule][1]
            if isinstance(below, str):
                shape.append(Label(cat, 0, below))
            else:
                shape.append(Label(cat, len(below), None, cat in self.partial))
                waiting += below[::-1]
        return tuple(shape)

    def _atoms_of(self, fact: int) -> Atoms:
        return frozenset([Atom(*pair) for pair in self.tables.facts[fact][0]])

    def _units(self, description: Sequence[int], nodes: int) -> list[Unit]:
        units: list[Any] = [{} for _ in range(description[0])]
        for at in range(nodes + 1, len(description), 3):
            number, fact, target = description[at : at + 3]
            unit, kind, (name, *rest) = (
                units[number],
                self.arrays.kind[fact],
                self.tables.facts[fact],
            )
            if kind == FORM:
                word = target if target >= 0 else None
                unit[name] = SemanticForm(rest[0], word, tuple(rest[1]), tuple(rest[2]))
            elif kind in (MEMBER, SET):
                unit[name] = make_set([*unit.get(name, ()), *(rest[0] if rest else [target])])
            else:
                unit[name] = rest[0] if rest else target
        return units

    def matching(self, pattern: Pattern) -> Array:
        """The corpus nodes that have a pattern's tree."""
        arrays, roots = self.arrays, self.nodes(pattern[0])
        rows = np.stack([roots, roots], axis=1)  # [matches, root and a stack of nodes to check]
        for rule in pattern:
            rows, nodes = rows[:, :-1], rows[:, -1]
            if rule != FRONTIER:
                daughters = arrays.first[nodes, None] + np.arange(arrays.arity[rule])[::-1]
                rows = np.hstack([rows, daughters])[arrays.rule[nodes] == rule]
        return rows[:, 0].astype(np.int32)

    def daughters(self, node: int, depth: int, level: int) -> Iterator[tuple[int, bool, int]]:
        """Each daughter, whether she may be on the frontier, and the depth left under her."""
        first = int(self.arrays.first[node])
        for daughter in range(first, first + self.arrays.arity[self.arrays.rule[node]]):
            bond, cat = self.bond(daughter, level), self.rules[self.arrays.rule[daughter]][0]
            may_cut = bond != FIXED and not self.restricted[bond]
            yield daughter, may_cut, depth - (cat not in self.partial)

    def patterns(self, node: int, depth: int, level: int = 1) -> Iterator[Pattern]:
        """The cuts under a corpus node that break no restriction, down to a depth."""
        options: list[list[Pattern]] = [
            [*[(FRONTIER,)] * may_cut, *(self.patterns(daughter, left, level + 1) if left else ())]
            for daughter, may_cut, left in self.daughters(node, depth, level)
        ]
        return (sum(chosen, (int(self.arrays.rule[node]),)) for chosen in product(*options))

    def bond(self, node: int, level: int) -> int:
        bond = int(self.arrays.bond[node])
        return HEAD_CHAIN if bond == PHRASE and self.arrays.chain[node] <= level else bond


def _mask(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


@kernel
def _read(
    corpus: Arrays,
    pattern: Array,
    roots: Array,
    cut: Array,
    keep: Array,
    restricted: Array,
    lexical: bool,
    allowed: Array,
) -> tuple[Array, Array, Array, Array]:
    """For each root its type (-1 for none), weight and broken bonds; then each type's description.

    A description is the lengths of its two parts, then the skeleton (the number of units, φ, and
    a unit, fact and target for each fact), then a unit and a fact for each group of atoms.
    """
    types, weights = np.full(len(roots), -1), np.zeros(len(roots))
    broken = np.zeros(len(roots), np.int64)
    nodes, levels = np.zeros(len(pattern), np.int64), np.zeros(len(pattern), np.int64)
    waiting, waiting_level = nodes.copy(), levels.copy()
    stream, seen = [0][:0], {0: 0}
    seen.clear()
    for token, root in enumerate(roots):
        if corpus.bond[root] == FIXED:
            continue
        broken[token] = (corpus.bond[root] == SISTER and restricted[SISTER]) << SISTER
        units, words = [0][:0], [0][:0]
        waiting[0], waiting_level[0], left = root, 0, 1
        for place, rule in enumerate(pattern):
            left -= 1
            node, level = waiting[left], waiting_level[left]
            nodes[place], bond = node, corpus.bond[node]
            bond = HEAD_CHAIN if bond == PHRASE and corpus.chain[node] <= level else bond
            if rule == FRONTIER:
                weights[token] += cut[bond]
                broken[token] |= restricted[bond] << bond
                continue
            weights[token] += keep[bond] if place else 0.0
            for unit in corpus.keeps[corpus.keeps_at[node] : corpus.keeps_at[node + 1]]:
                if unit not in units:
                    units.append(unit)
            if not corpus.arity[rule]:
                words.append(corpus.start[node])
            for daughter in range(corpus.arity[rule] - 1, -1, -1):
                waiting[left], waiting_level[left] = corpus.first[node] + daughter, level + 1
                left += 1
        if weights[token] == -np.inf:
            continue
        _bridge(corpus, corpus.sentence[root], units)
        skeleton, atoms = [len(units)], [0][:0]
        for node in nodes:
            skeleton.append(units.index(corpus.unit[node]))
        if _describe(corpus, units, words, lexical, allowed, skeleton, atoms):
            description = [len(skeleton), len(atoms)] + skeleton + atoms  # noqa: RUF005
            key = 0
            for value in description:
                key = (key ^ key >> 29) * 6364136223846793005 + value + 2
            if key not in seen:
                count = len(seen)
                seen[key] = count
                stream.extend(description)
            types[token] = seen[key]
    return types, weights, broken, np.array(stream)


@kernel
def _bridge(corpus: Arrays, sentence: int, units: list[int]) -> None:
    size = 0
    while size < len(units):
        size = len(units)
        for at in range(corpus.bridges_at[sentence], corpus.bridges_at[sentence + 1], 3):
            start, end, unit = corpus.bridges[at], corpus.bridges[at + 1], corpus.bridges[at + 2]
            if start in units and end in units and unit not in units:
                units.append(unit)


@kernel
def _describe(
    corpus: Arrays,
    units: list[int],
    words: list[int],
    lexical: bool,
    allowed: Array,
    skeleton: list[int],
    atoms: list[int],
) -> bool:
    """Add the facts that a fragment keeps. False if it has an unanchored form that is barred."""
    for number, unit in enumerate(units):
        for at in range(corpus.facts_at[unit], corpus.facts_at[unit + 1]):
            fact, target, kind = corpus.fact[at], corpus.target[at], corpus.kind[corpus.fact[at]]
            among = units if kind <= MEMBER else words
            place = among.index(target) if target in among else -1
            if place < 0 and (lexical if kind == FORM else target >= 0):
                continue
            if kind == FORM and place < 0 and not allowed[fact]:
                return False
            if kind == ATOMS:
                atoms.append(number)
                atoms.append(fact)
            else:
                skeleton.append(number)
                skeleton.append(fact)
                skeleton.append(place if kind <= FORM else -1)
    return True

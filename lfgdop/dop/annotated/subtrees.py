"""The corpus as distinct annotated subtrees, each stored once with its count.

A phrase is built in steps of one or two parts, so that every cut is a cut between two subtrees.
The object in *saw the sailor* takes these, from the top down:

    annotated     NP (^ OBJ)=!    ->  node NP
    node          NP              ->  intermediate NP|N<DET
    intermediate  NP|N<DET        ->  intermediate NP|N, annotated D (^ SPEC DET)=!
    intermediate  NP|N            ->  annotated N ^=!
    annotated     N ^=!           ->  node N
    node          N               ->  sailor, with its entry
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lfgdop.dop.annotated import traits
from lfgdop.dop.annotated.annotation import annotate
from lfgdop.dop.annotated.descriptions import (
    BARE,
    GAP,
    GAPPED,
    HEAD,
    MEMBER,
    SELF,
    UNATTACHED,
    UNCERTAIN,
    Description,
)
from lfgdop.dop.annotated.gapping import with_gapping
from lfgdop.dop.annotated.gaps import Gapped, open_gaps
from lfgdop.dop.annotated.layout import Layout
from lfgdop.dop.cuts import Bond, daughter_bond, head_daughter, outward
from lfgdop.dop.scorers import Example
from lfgdop.dop.settings import Settings
from lfgdop.lfg import MEMBERS, Representation
from lfgdop.text import normalize

Array = np.ndarray
T = TypeVar("T", bound=Hashable)
NONE = -1
LEFT, RIGHT = -1, 1
_COUNTERS = ("gap_steps", "agreeing", "tags")
PARTS = ("frame", "inflection", "pro")


class Kind(IntEnum):
    NODE = 0
    ANNOTATED = 1
    """A node with the annotation that it has as a daughter."""
    INTERMEDIATE = 2
    """A head with the sisters that it has so far."""
    TOP = 3


# Plain numbers, since looking up a member of an enum is slow in the loops over a corpus.
_NODE, _ANNOTATED, _INTERMEDIATE, _TOP = map(int, Kind)
_SISTER, _FIXED = int(Bond.SISTER), int(Bond.FIXED)


class Symbol(NamedTuple):
    """An intermediate node remembers its head's category, the side and the last function."""

    kind: int
    cat: str
    annotation: int = NONE
    head: str = ""
    side: int = 0
    last: str = ""


class Leaf(NamedTuple):
    word: str
    lemma: str
    entry: int


class Subtree(NamedTuple):
    """A symbol over other subtrees, each with its bond, or else over a leaf."""

    symbol: int
    head: int = NONE
    head_bond: int = Bond.FIXED
    sister: int = NONE
    sister_bond: int = Bond.FIXED
    leaf: int = NONE


class Numbering(dict[T, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: T) -> int:
        number = self[key] = len(self)
        return number


@dataclass(frozen=True)
class Subtrees:
    """Everything is numbered in order of first occurrence, so more sentences only append."""

    descriptions: list[str] = field(
        default_factory=lambda: [each.to_json() for each in (HEAD, UNATTACHED, MEMBER, BARE)]
    )
    """Annotations, entries and the parts of entries, as JSON, since a run needs few of them."""
    parts: Array = field(default_factory=lambda: np.full((4, len(PARTS)), NONE))
    """[descriptions, 3]: an entry's frame, inflection and pro."""
    symbols: list[Symbol] = field(default_factory=list)
    leaves: list[Leaf] = field(default_factory=list)
    table: Array = field(default_factory=lambda: np.zeros((0, len(Subtree._fields)), np.int32))
    """[subtrees, 6]: the fields of `Subtree`. Parts come before what they build."""
    occurrences: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """The subtree at each step of each corpus tree."""
    starts: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """[sentences]: where each one's occurrences start."""
    profiles: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """For each daughter with a unit of her own: her annotation × `PROFILES` + her `traits`."""
    gap_steps: dict[str, int] = field(default_factory=dict)
    """How often each function is on the path to a gap. Under "" is the number of gaps."""
    agreeing: dict[str, int] = field(default_factory=dict)
    """How often two words give each attribute of one unit its value."""
    tags: dict[str, int] = field(default_factory=dict)
    """How often each inflection's number, category and treebank tag go together, tab-separated."""

    def description(self, number: int) -> Description:
        return decoded(self.descriptions[number])

    @cached_property
    def columns(self) -> Any:
        return columns_of(np.asfortranarray(self.table))

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.occurrences, minlength=len(self.table))

    @cached_property
    def symbol_numbers(self) -> dict[Symbol, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    @cached_property
    def symbol_kinds(self) -> Array:
        return np.array([symbol.kind for symbol in self.symbols])

    @cached_property
    def kinds(self) -> Array:
        return self.symbol_kinds[self.columns.symbol]

    def only(self, chosen: Array) -> Subtrees:
        """Those of the sentences that a mask chooses, numbered afresh."""
        sizes = np.diff(self.starts, append=len(self.occurrences))
        used, occurrences = np.unique(self.occurrences[chosen.repeat(sizes)], return_inverse=True)
        table = self.table[used]
        for parts in columns_of(table).head, columns_of(table).sister:
            parts[:] = np.where(parts == NONE, NONE, used.searchsorted(parts))
        starts = sizes[chosen].cumsum() - sizes[chosen]
        return replace(self, table=table, occurrences=occurrences, starts=starts)

    def before(self, sentence: int, later: Tally) -> Subtrees:
        """Those of the sentences before one. ``later`` has counted the others once more."""
        occurrences = self.occurrences[: self.starts[sentence]]
        table = self.table[: occurrences.max() + 1]
        symbols = self.symbols[: columns_of(table).symbol.max() + 1]
        leaves = self.leaves[: columns_of(table).leaf.max() + 1]
        entries = [leaf.entry for leaf in leaves]
        size = 1 + max(
            BARE_NUMBER, *entries, self.parts[entries].max(), *(s.annotation for s in symbols)
        )
        return Subtrees(
            self.descriptions[:size],
            np.where(np.isin(range(size), entries)[:, None], self.parts[:size], NONE),
            symbols,
            leaves,
            table,
            occurrences,
            self.starts[:sentence],
            self.profiles[: len(self.profiles) - len(later.profiles)],
            *(dict(Counter(getattr(self, name)) - getattr(later, name)) for name in _COUNTERS),
        )

    def sentences_with(self, subtrees: Array) -> Array:
        by_subtree, ends = self._sentences_by_subtree
        counts = self.counts[subtrees]
        places = np.repeat(ends[subtrees] - counts.cumsum(), counts) + np.arange(counts.sum())
        return np.flatnonzero(np.bincount(by_subtree[places]))

    @cached_property
    def _sentences_by_subtree(self) -> tuple[Array, Array]:
        """The sentence of each occurrence, in order of subtree; and where each one's run ends."""
        sizes = np.diff(self.starts, append=len(self.occurrences))
        keys = (self.occurrences.astype(np.int64) << 32) + np.repeat(np.arange(len(sizes)), sizes)
        return np.sort(keys) & 0xFFFFFFFF, self.counts.cumsum()

    def where(self, chosen: Array) -> tuple[Array, Array]:
        """The subtree and the sentence of each occurrence of the subtrees that a mask chooses."""
        places = np.flatnonzero(chosen[self.occurrences])
        return self.occurrences[places], np.searchsorted(self.starts, places, "right") - 1


decoded = lru_cache(maxsize=1 << 14)(Description.from_json)
_encoded = lru_cache(maxsize=1 << 14)(Description.to_json)
HEAD_NUMBER, UNATTACHED_NUMBER, MEMBER_NUMBER, BARE_NUMBER = range(4)


class Tally:
    """Counts the subtrees of more sentences, on top of those that are counted."""

    def __init__(self, old: Subtrees, settings: Settings, governable: frozenset[str]) -> None:
        self.old, self.settings, self.governable = old, settings, governable
        self.descriptions: Numbering[str] = Numbering(zip(old.descriptions, count()))
        self.symbols: Numbering[tuple] = Numbering(zip(old.symbols, count()))
        self.leaves: Numbering[tuple] = Numbering(zip(old.leaves, count()))
        self.subtrees = _Appending(old.table) if len(old.table) else Numbering()
        self.parts: dict[int, list[int]] = {}
        self.occurrences: list[int] = []
        self.starts: list[int] = []
        self.profiles: list[int] = []
        self.gap_steps, self.agreeing, self.tags = Counter[str](), Counter[str](), Counter[str]()
        self._roles = {HEAD_NUMBER: HEAD.role()}
        self._annotations: dict[Description, tuple[int, int, int]] = {}
        self._entries: dict[Description, tuple[int, int]] = {}
        self._texts = dict(enumerate(old.descriptions))

    def result(self) -> Subtrees:
        old = self.old
        parts = np.full((len(self.descriptions), len(PARTS)), NONE)
        parts[: len(old.parts)] = old.parts
        for entry, numbers in self.parts.items():
            parts[entry] = numbers
        new = [subtree for subtree, number in self.subtrees.items() if number >= len(old.table)]
        table = np.fromiter(chain.from_iterable(new), np.int32).reshape(-1, len(Subtree._fields))
        return Subtrees(
            list(self.descriptions),
            parts,
            list(map(Symbol._make, self.symbols)),
            list(map(Leaf._make, self.leaves)),
            np.concatenate([old.table, table]),
            np.append(old.occurrences, np.array(self.occurrences, np.int32)),
            np.append(old.starts, np.array(self.starts, np.int64) + len(old.occurrences)),
            np.append(old.profiles, np.array(self.profiles, np.int32)),
            *(
                dict(sorted((getattr(self, name) + Counter(getattr(old, name))).items()))
                for name in _COUNTERS
            ),
        )

    def add(self, representation: Representation) -> Example:
        """Count a sentence, and return it as a scorer learns it."""
        gapped = Gapped(representation)
        if self.settings.backoff != "none":
            gapped = open_gaps(representation, self.governable)
        with_verb = (
            None if self.settings.backoff == "none" else with_gapping(representation, gapped)
        )
        tree, layout = with_verb or annotate(gapped.representation, gapped.traces)
        self.gap_steps.update(step for path in gapped.paths for step in ("", *path))
        credited = Counter([credit[1:] for credit in representation.credits])
        self.agreeing.update([attribute for (_, attribute), n in credited.items() if n > 1])
        self.starts.append(len(self.occurrences))

        # Plain tuples stand for the named ones here, for speed.
        symbols, subtrees, seen = self.symbols, self.subtrees, self.occurrences.append
        words, bonds = representation.words, self._bonds(layout)
        example = _blank_example(representation)
        profiles = [0] * (len(tree) + 1)
        daughters: list[list[_Daughter]] = [[] for _ in range(len(tree) + 1)]
        for place in range(len(tree) - 1, -1, -1):
            cat, mother, word, _, annotation, entry, lemma = tree[place]
            node = symbols[_NODE, cat, NONE, "", 0, ""]
            if entry:
                number, profiles[place] = self._entry(entry[0])
                leaf = self.leaves[word_key(words[word], lemma, word), lemma, number]
                subtree = subtrees[node, NONE, _FIXED, NONE, _FIXED, leaf]
                example.word_labels["category"][word] = cat
                for kind, part in zip(PARTS, self.parts[number], strict=True):
                    example.word_labels[kind][word] = self._texts[part]
                if tag := example.word_labels["tag"][word]:
                    self.tags[f"{self.parts[number][1]}\t{cat}\t{tag}"] += 1
            else:
                below, word = self._add_rule(layout, place, daughters[place][::-1], example)
                subtree = subtrees[node, below, _SISTER, NONE, _FIXED, NONE]
                example.spines[word].append(node)
            seen(subtree)
            if annotation is HEAD:
                number = HEAD_NUMBER
                profiles[mother] |= profiles[place]
            else:
                number, inherited, gained = self._annotation(annotation)
                profiles[mother] |= profiles[place] & inherited | gained
                self.profiles.append(number * traits.PROFILES + profiles[place])
            if mother < 0:
                symbol = symbols[_TOP, "", UNATTACHED_NUMBER, "", 0, ""]
                _add_arc(example, word, word, "", cat, self._texts[UNATTACHED_NUMBER])
            else:
                symbol = symbols[_ANNOTATED, cat, number, "", 0, ""]
            subtree = subtrees[symbol, subtree, bonds[place], NONE, _FIXED, NONE]
            seen(subtree)
            example.spines[word].append(symbol)
            daughters[mother].append(_Daughter(place, cat, subtree, bonds[place], number, word))
        return example

    def _number(self, description: Description) -> int:
        text = _encoded(description)
        number = self.descriptions[text]
        self._texts[number] = text
        return number

    def _annotation(self, annotation: Description) -> tuple[int, int, int]:
        """Its number, and the traits that the mother inherits and gains."""
        if (known := self._annotations.get(annotation)) is None:
            known = self._number(annotation), *traits.of_annotation(annotation)
            self._annotations[annotation], self._roles[known[0]] = known, annotation.role()
        return known

    def _entry(self, entry: Description) -> tuple[int, int]:
        """Its number and its traits."""
        if (known := self._entries.get(entry)) is None:
            number, *parts = map(self._number, _whole_and_parts(entry))
            self.parts[number] = parts
            known = self._entries[entry] = number, traits.of_entry(entry)
        return known

    def _add_rule(
        self, layout: Layout, place: int, daughters: list[_Daughter], example: Example
    ) -> tuple[int, int]:
        """Build a phrase outward from its head. Returns the last subtree, and the head word."""
        symbols, subtrees, seen = self.symbols, self.subtrees, self.occurrences.append
        cat = layout.nodes[place].cat
        middle = _head(layout, place, daughters) if daughters[1:] else 0
        head = daughters[middle]
        # A phrase whose head has a function, such as a first conjunct, goes on in its own ways.
        head_cat = head.cat + self._roles[head.annotation].replace("=", "")
        symbol = symbols[_INTERMEDIATE, cat, NONE, head_cat, 0, ""]
        subtree = subtrees[symbol, head.subtree, head.bond, NONE, _FIXED, NONE]
        seen(subtree)
        spine = example.spines[head.word]
        spine.append(symbol)
        for index in outward(middle, len(daughters)) if daughters[1:] else ():
            sister = daughters[index]
            role, side = self._roles[sister.annotation], RIGHT if index > middle else LEFT
            last = sister.cat if role == "=" else role
            symbol = symbols[_INTERMEDIATE, cat, NONE, head_cat, side, last]
            subtree = subtrees[symbol, subtree, _SISTER, sister.subtree, sister.bond, NONE]
            seen(subtree)
            spine.append(symbol)
            _add_arc(
                example, sister.word, head.word, cat, sister.cat, self._texts[sister.annotation]
            )
        return subtree, head.word

    def _bonds(self, layout: Layout) -> list[Bond]:
        """What holds each node to its mother."""
        units, mothers = layout.units, layout.mothers
        below = [{unit} for unit in units]
        bonds = [Bond.PHRASE] * len(units)
        for place in range(len(units) - 1, 0, -1):
            mother = mothers[place]
            is_word = not layout.nodes[place].children
            bonds[place] = daughter_bond(is_word, units[mother], below[place])
            below[mother] |= below[place]
        if "control" not in self.settings.restrictions:
            # Without Control, a cut here would lose a long-distance identity.
            for place in layout.tied:
                bonds[place] = Bond.FIXED
        if self.settings.backoff != "none":
            for place in layout.in_idiom_chunks():
                bonds[place] = Bond.FIXED
        return bonds


class _Daughter(NamedTuple):
    place: int
    cat: str
    subtree: int
    bond: int
    annotation: int
    word: int


class _Appending(dict[tuple, int]):
    """Numbers subtrees after those of a table, which it searches rather than copies."""

    def __init__(self, table: Array) -> None:
        self.table, self.size = table, len(table)
        keys = self._key(table.T.astype(np.int64))
        self.order = np.argsort(keys)
        self.sorted = keys[self.order]

    @staticmethod
    def _key(fields: Any) -> Any:
        subtree = Subtree(*fields)
        return (subtree.head + subtree.leaf << 32) + subtree.sister

    def __missing__(self, subtree: tuple) -> int:
        key = self._key(subtree)
        alike = self.order[self.sorted.searchsorted(key) : self.sorted.searchsorted(key + 1)]
        same = alike[(self.table[alike] == subtree).all(axis=1)]
        self[subtree] = int(same[0]) if len(same) else self.size
        self.size += not len(same)
        return self[subtree]


@lru_cache(maxsize=1 << 12)
def _whole_and_parts(entry: Description) -> tuple[Description, ...]:
    return entry.only(entry.equations), *entry.parts()


def columns_of(table: Array) -> Any:
    """A `Subtree` whose fields are the table's columns."""
    return Subtree(*table.T)


def root_fragments(kinds: Array, settings: Settings) -> Array:
    """Whether subtrees of these kinds are the roots of the bag's tokens."""
    cuts_sisters = "sisters" not in settings.restrictions
    return (kinds == Kind.NODE) | (kinds == Kind.INTERMEDIATE) & cuts_sisters


def word_key(word: str, lemma: str, position: int) -> str:
    """A word as the lexicon lists it. A capital that only starts the sentence is dropped."""
    if position == 0 and not lemma[:1].isupper() and word[1:] == word[1:].lower() and word != "I":
        word = word.lower()
    return normalize(word)


@lru_cache(maxsize=1 << 12)
def arc_label(annotation: str) -> str:
    """An annotation as a scorer learns it: without what is too rare, and completeness decides.

    A filler's label does not name its gap, a stranded preposition has that of any other, and the
    clause of *easy to read* has that of *eager to read*. A gapped conjunct has that of any other.
    """
    if annotation == _encoded(GAPPED):
        return _encoded(MEMBER)
    if UNCERTAIN not in annotation and GAP not in annotation:
        return annotation
    description = decoded(annotation)
    own, equations = description.variable(SELF), description.equations
    if description.role() == "COMP" and any(each[:2] == (own, "TOPIC") for each in equations):
        equations = tuple([(at, "XCOMP", to) for at, _, to in equations if to == own])
    kept = [
        (holder, UNCERTAIN if name.startswith(UNCERTAIN) else name, value)
        for holder, name, value in equations
        if name != GAP
    ]
    return description._replace(equations=tuple(kept)).to_json()


def tag_label(upos: str, feats: str) -> str:
    return "" if upos == "_" else f"{upos} {feats}"


def _head(layout: Layout, place: int, daughters: Sequence[_Daughter]) -> int:
    """The head daughter. That of a coordination is its first conjunct."""
    mother = layout.units[place]
    anchor, members = layout.anchor(mother), layout.fstructure[mother].get(MEMBERS)
    units = [layout.units[daughter.place] for daughter in daughters]
    if type(members) is tuple:
        units = [mother if unit in members else unit for unit in units]
    starts = [layout.starts[daughter.place] for daughter in daughters]
    return head_daughter(mother, units, [*starts, layout.ends[place]], anchor)


def _blank_example(representation: Representation) -> Example:
    def blank(kinds: Iterable[str]) -> dict[str, list[str]]:
        return {kind: [""] * len(representation.words) for kind in kinds}

    labels = blank(("category", *PARTS, "tag"))
    for word, each in enumerate(representation.morphology):
        labels["tag"][word] = tag_label(each.upos, each.feats)
    words, arc_labels = representation.words, blank(("annotation", "phrases"))
    return Example(words, [0] * len(words), labels, arc_labels, [[] for _ in words])


def _add_arc(
    example: Example, dependent: int, head: int, mother: str, cat: str, annotation: str
) -> None:
    example.heads[dependent] = head
    example.arc_labels["annotation"][dependent] = arc_label(annotation)
    example.arc_labels["phrases"][dependent] = f"{mother} {cat}"

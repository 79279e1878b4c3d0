"""The bag's annotated trees, seen unit by unit.

All the nodes that map to one unit make a *phrase*. Its *items* are its own words and its
daughters with other units, in order. Its *spine* is the categories from its head word up:

    [S Kim [VP has [VP left]]]      items SUBJ, HAVE, head      spine V VP VP S

Everything is a column of numbers, read off the stored subtrees without building a tree.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from lfgdop.annotate.entries import FILLERS
from lfgdop.dop.annotated.descriptions import GAP, SELF, SUBJECT, UNCERTAIN, WORD, Description
from lfgdop.dop.annotated.subtrees import HEAD_NUMBER, LEFT, Array, Kind, Numbering, Subtrees
from lfgdop.lfg import MEMBERS, SemanticForm

Frame = tuple[tuple[str | None, ...], tuple[str | None, ...]]
"""A semantic form's thematic and non-thematic arguments."""

ROOT, HEAD, LAST = "(root)", "(head)", "(last)"
"""Roles beside the functions: the sentence, a phrase's head word, and its last conjunct."""
CLAUSE_TYPE, QUESTION, PRONOUN = "CLAUSE-TYPE", "int", "PRON-FORM"
SIZES = (1, 2, 3, 5, 9)


class Item(NamedTuple):
    """``role`` is a daughter's function or a function word's category, and ``key`` its lemma.

    A function word's ``size`` tells it from the others of its category.
    """

    role: Any
    cat: Any
    key: Any
    size: Any


class Setting(NamedTuple):
    """What is known of a phrase as a whole. A conjunct has the ``function`` of its set.

    ``governor`` and ``frame`` are the lemma and the arguments of the phrase that holds it. ``cat``
    is its head's category. A set's is ``$`` and the category that its first conjunct opens with:
    ``$TO`` for *to come and go*. ``key`` is its lemma, and ``force`` its clause type.
    """

    function: Any
    governor: Any
    frame: Any
    cat: Any
    key: Any
    force: Any


def role_of(functions: Iterable[str]) -> str:
    """A daughter's first function. A filler has its discourse function, and SUBJ if it is that."""
    names = [name.removeprefix(UNCERTAIN) for name in functions]
    for filler in (name for name in names if name in FILLERS):
        return f"{filler}&{SUBJECT}" if SUBJECT in names else filler
    return GAP if GAP in names else names[0]


def frame_of(form: SemanticForm | None) -> Frame | str:
    return (form.args, form.nonthematic) if form else ""


def size_of(phrases: Any) -> Any:
    """How many phrases a daughter holds, roughly."""
    return sum(1 * (phrases > bound) for bound in SIZES)


def is_mark(word: str) -> bool:
    return not any(map(str.isalnum, word))


def rows(columns: Any, chosen: Array) -> Any:
    """Some rows of a named tuple of columns."""
    return type(columns)(*(column[chosen] for column in columns))


class Examples:
    """Nodes are numbered mothers first, and a phrase by its top node."""

    def __init__(self, subtrees: Subtrees) -> None:
        self.subtrees, self.names = subtrees, Numbering[Hashable]({"": 0})
        self._read_nodes()
        self._read_leaves()
        self._read_phrases()
        self._read_settings()
        self._read_items()

    def known(self) -> list[Any]:
        """What each number names so far."""
        return list(self.names)

    def counted(self, *columns: Array) -> Counter[tuple[Any, ...]]:
        """How often each row occurs, by its names."""
        shape, known = [column.max(initial=0) + 1 for column in columns], self.known()
        distinct, counts = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
        named = ([known[n] for n in each.tolist()] for each in np.unravel_index(distinct, shape))
        return Counter(dict(zip(zip(*named, strict=True), counts.tolist(), strict=True)))

    def numbered(self, name: Callable[..., Hashable], *columns: Array) -> Array:
        """A column of the names that a function gives to each row."""
        shape = [column.max(initial=0) + 1 for column in columns]
        distinct, inverse = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
        values = zip(*(each.tolist() for each in np.unravel_index(distinct, shape)), strict=True)
        return np.array([self.names[name(*row)] for row in values], int)[inverse]

    def annotated(self, holds: Callable[[Description], bool]) -> Array:
        """[nodes]: whether something holds of each one's annotation."""
        numbers, inverse = np.unique(self.annotation, return_inverse=True)
        return np.array([holds(self.subtrees.description(n)) for n in numbers.tolist()])[inverse]

    def sequences(self, phrases: Array, values: Array) -> Array:
        """[nodes]: the name of each phrase's tuple of values. ``phrases`` is sorted."""
        places = np.arange(len(phrases)) - phrases.searchsorted(phrases)
        named = np.full(len(self.cat), self.names[()])
        for place in range(places.max(initial=-1) + 1):
            at, known = places == place, self.known()
            named[phrases[at]] = self.numbered(
                lambda before, value, known=known: (*known[before], known[value]),
                named[phrases[at]],
                values[at],
            )
        return named

    def _read_nodes(self) -> None:
        subtrees, columns = self.subtrees, self.subtrees.columns
        # Backwards, a node's occurrences are its annotation, itself, and a step for each daughter.
        steps = subtrees.occurrences[::-1]
        starts = np.flatnonzero(np.isin(subtrees.kinds[steps], [Kind.ANNOTATED, Kind.TOP]))
        symbols, self.leaf = columns.symbol[steps], columns.leaf[steps[starts + 1]]
        by_symbol = [(self.names[s.cat], s.annotation, s.side == LEFT) for s in subtrees.symbols]
        cats, annotations, leftward = np.array(by_symbol).T
        self.cat, self.annotation = cats[symbols[starts + 1]], annotations[symbols[starts]]
        before_head = np.add.reduceat(leftward[symbols], starts)
        daughters = np.diff(starts, append=len(steps)) - 2

        # A node ends where the number of nodes that are still owed first falls below its own.
        nodes = np.arange(len(starts))
        owed = np.append(0, np.cumsum(daughters - 1))
        self.end = _nearest(owed, owed[:-1] - 1, nodes, 0)
        depth = nodes - np.cumsum(np.bincount(self.end))[: len(nodes)]
        self.mother = np.where(depth > 0, _nearest(depth, depth - 1, nodes, -1), -1)
        order = np.argsort(self.mother, kind="stable")
        rank = np.empty_like(nodes)
        rank[order] = nodes - self.mother[order].searchsorted(self.mother[order])
        self.is_head = (depth > 0) & (rank == before_head[self.mother])
        self.top = _followed(np.where(self.annotation == HEAD_NUMBER, self.mother, nodes))
        # The highest node that each one heads. On a spine, that is the phrase's top.
        self.peak = _followed(np.where(self.is_head & (self.top != nodes), self.mother, nodes))

    def _read_leaves(self) -> None:
        """Columns over the nodes, which are 0 at all but words."""
        names, leaves, table = self.names, self.subtrees.leaves, []
        facts = {n: _facts(self.subtrees.description(n)) for n in {leaf.entry for leaf in leaves}}
        for word, lemma, entry in leaves:
            frame, atoms, is_spelled = facts[entry]
            has_form = bool(frame)
            is_named = WORD in atoms.values()
            spelling = word.lower()
            key = atoms.get(PRONOUN, lemma) if lemma in ("", "pro") else lemma
            key = spelling if key == WORD or (is_named and not has_form) else key
            mark = not (has_form or is_spelled) and is_mark(word)
            force = atoms.get(CLAUSE_TYPE, "")
            table.append(
                (names[spelling], names[key], names[force], names[frame], has_form, is_named, mark)
            )
        columns = np.array([*table, (0,) * len(table[0])])[self.leaf].T
        self.word, self.key, self.force, self.frame = columns[:4]
        self.has_form, self.is_named, self.is_mark = columns[4:].astype(bool)

    def _read_phrases(self) -> None:
        """Each phrase's role, the phrase that it is a daughter of, and its first conjunct."""
        names, nodes, is_root = self.names, np.arange(len(self.cat)), self.mother < 0
        self.phrases = np.flatnonzero(self.top == nodes)
        self.daughters = self.phrases[~is_root[self.phrases]]
        self.owner = np.where(is_root, nodes, self.top[self.mother])
        self.words = np.flatnonzero(self.leaf >= 0)
        self.is_initial = np.diff(np.cumsum(is_root)[self.words], prepend=0) > 0
        self.role = self.numbered(
            lambda n: role_of(self.subtrees.description(n).role().split("&")), self.annotation
        )
        self.role[is_root] = names[ROOT]
        known = self.known()
        self.roles = frozenset(str(known[n]) for n in np.unique(self.role[self.daughters]))

        self.is_conjunct = (self.role == names[MEMBERS]) & (self.top == nodes)
        conjuncts = np.flatnonzero(self.is_conjunct)
        self.first, last = np.full((2, len(nodes)), -1)
        self.first[self.owner[conjuncts[::-1]]] = conjuncts[::-1]
        last[self.owner[conjuncts]] = conjuncts
        self.role[last[last != self.first]] = names[LAST]

    def _read_settings(self) -> None:
        top, words, known = self.top, self.words, self.known()
        cat, key, force, frame = np.zeros((4, len(top)), int)
        # An expletive has no head, and is known by the word that it names.
        named = words[self.is_named[words] & (self.first[top[words]] < 0)]
        key[top[named]] = self.key[named]
        self.heads = words[self.has_form[words]]
        for column, of_word in (cat, self.cat), (key, self.key), (frame, self.frame):
            column[top[self.heads]] = of_word[self.heads]
        np.maximum.at(force, top, self.force)
        self.own_frame = frame

        is_helper = ~(self.has_form | self.is_mark | self.is_named)
        helpers = words[is_helper[words] & ((cat > 0) | (self.first >= 0))[top[words]]]
        self.helpers = helpers[np.argsort(top[helpers], kind="stable")]
        """The auxiliaries and other function words that no atom names, phrase by phrase."""
        self.first_helpers = self.helpers[np.diff(top[self.helpers], prepend=-1) > 0]
        lead = cat.copy()
        lead[top[self.first_helpers]] = self.cat[self.first_helpers]
        self.sets = sets = np.flatnonzero((self.first >= 0) & (cat == 0))
        first = self.first[sets]
        cat[sets] = self.numbered(lambda n: f"{MEMBERS}{known[n]}", lead[first] * (cat[first] > 0))
        force[sets] = np.where(force[sets], force[sets], force[first])

        outermost = _followed(np.where(self.is_conjunct, self.owner, np.arange(len(top))))
        governor, is_held = self.owner[outermost], self.mother[outermost] >= 0
        function = self.role[outermost]
        self.setting = Setting(
            function, key[governor] * is_held, frame[governor] * is_held, cat, key, force
        )

    def _read_items(self) -> None:
        """A word with a unit of its own is a daughter of one phrase, and a word of another."""
        words, daughters, has_form = self.words, self.daughters, self.has_form[self.words]
        phrases_before = np.append(0, np.cumsum(self.top == np.arange(len(self.top))))
        of_words = Item(
            np.where(has_form, self.names[HEAD], self.cat[words]),
            self.cat[words],
            np.where(has_form, self.key[words], self.word[words]),
            self._ranks(),
        )
        of_daughters = Item(
            self.role[daughters],
            self.cat[daughters],
            self.setting.key[daughters],
            size_of(phrases_before[self.end[daughters]] - phrases_before[daughters]),
        )
        nodes = np.append(words, daughters)
        phrases = np.append(self.top[words], self.owner[daughters])
        order = np.lexsort((nodes, phrases))
        self.items = rows(Item(*map(np.append, of_words, of_daughters)), order)
        self.item_nodes, self.item_phrases = nodes[order], phrases[order]
        self.item_is_word = order < len(words)

    def _ranks(self) -> Array:
        """[words]: 1, 2 and so on where a phrase has several of one category, and otherwise 0."""
        keys = self.top[self.words] * len(self.names) + self.cat[self.words]
        order = np.argsort(keys, kind="stable")
        first, end = (keys[order].searchsorted(keys[order], side) for side in ("left", "right"))
        ranks = np.empty_like(keys)
        ranks[order] = (np.arange(len(keys)) - first + 1) * (end - first > 1)
        return ranks


def _facts(entry: Description) -> tuple[Frame | str, dict[str, str], bool]:
    """Its frame, if it has a form; its own unit's atoms; and whether any atom is the word."""
    own = entry.variable(SELF)
    atoms = {name: v for holder, name, v in entry.equations if holder == own and type(v) is str}
    return frame_of(entry.form()), atoms, any(value == WORD for _, _, value in entry.equations)


def _nearest(levels: Array, wanted: Array, places: Array, side: int) -> Array:
    """The first place after each one (side 0), or the last before it (-1), at a wanted level."""
    keys = np.sort((levels << 32) + np.arange(len(levels)))
    return keys[keys.searchsorted((wanted << 32) + places) + side] & 0xFFFFFFFF


def _followed(pointers: Array) -> Array:
    """Where each chain of pointers ends."""
    while (pointers != (further := pointers[pointers])).any():
        pointers = further
    return pointers

"""The marks between a phrase's items, and at its edges.

Each gap gets one of the marks that the corpus has between the same two roles, or none. At the end
of a phrase, it is one that ends such phrases, or else the one that opened its last item, as in
*Kim, a doctor, left*. Quotation marks leave no trace in an f-structure, and so are never supplied.
"""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import log
from typing import Any

import numpy as np

from lfgdop.dop.annotated.subtrees import Array
from lfgdop.generation.examples import LAST, Examples, Item, Setting, rows
from lfgdop.generation.lexicon import Cell, Word
from lfgdop.generation.regression import Context, Rivals, Weights
from lfgdop.lfg import MEMBERS

LEAST, ENOUGH = 0.03, 20
"""A mark is considered if it has this share of the gaps between two roles, or so many of them."""
PAUSES = (",", ";", "\uff0c", "\u3001")


def bracket(form: str) -> int:
    """1 for a mark that opens, and -1 for one that closes."""
    return {"Ps": 1, "Pe": -1}.get(unicodedata.category(form[0]), 0)


def _contexts(mark: Any, left: Item, right: Item, is_list: Any) -> list[Context]:
    gap = mark, left.role, right.role
    return [
        (*gap, left.cat, right.cat),
        (*gap, is_list),
        (mark, right.role, right.cat),
        (*gap, left.size, right.size),
        (*gap, left.key),
        (*gap, right.key),
    ]


def _edge(setting: Setting, role_and_force: Any, size: Any) -> Item:
    """What stands beyond the first and last items."""
    return Item(role_and_force, setting.cat, setting.key, size)


class Punctuation:
    def __init__(self, examples: Examples) -> None:
        phrases, left, right, marks = _gaps(examples)
        conjuncts = np.bincount(examples.owner, examples.is_conjunct, len(examples.owner))
        is_list = conjuncts[phrases] > 2
        is_last = np.diff(phrases, append=-1) != 0
        left_role = np.where(is_last, 0, left.role)
        roles = examples.numbered(lambda *pair: pair, left_role, right.role)
        kinds = examples.numbered(lambda *pair: pair, roles, marks)
        is_usual = np.bincount(kinds)[kinds] >= np.minimum(
            LEAST * np.bincount(roles)[roles], ENOUGH
        )
        usual = np.flatnonzero(is_usual)

        self._options: dict[tuple, list[tuple[Any, float]]] = defaultdict(list)
        """By the two roles: each mark, or "" for none, with its log count."""
        counts = examples.counted(left_role[usual], right.role[usual], marks[usual])
        for (*pair, mark), count in counts.items():
            self._options[*pair].append((mark, log(count)))

        rivals = Rivals.of(roles[usual], marks[usual])
        gaps = usual[rivals.case]
        contexts = _contexts(rivals.outcome, rows(left, gaps), rows(right, gaps), is_list[gaps])
        self._weights = Weights.for_rivals(contexts, rivals, examples.names)
        self._paired = _paired(examples)
        self._mark = lru_cache(maxsize=1 << 14)(self._find_mark)

    def between(self, items: Sequence[Item], setting: Setting, role: str) -> list[Word | None]:
        """The mark before each item, and the one after the last."""
        edge = _edge(setting, (role, setting.force), 0)
        is_list = sum(item.role in (MEMBERS, LAST) for item in items) > 2
        found = [self._mark(left, right, is_list) for left, right in pairwise((edge, *items, edge))]
        if (opener := found[-2]) and (opener.form, items[-1].role) in self._paired:
            found[-1] = found[-1] or opener
        if sum(bracket(mark.form) for mark in found if mark):
            return [None if mark and bracket(mark.form) else mark for mark in found]
        return found

    def _find_mark(self, left: Item, right: Item, is_list: bool) -> Word | None:
        is_last = isinstance(right.role, tuple)
        options = self._options.get(("" if is_last else left.role, right.role), [("", 0.0)])
        if len(options) > 1:
            options = [
                (mark, prior + self._weights.total(_contexts(mark, left, right, is_list)))
                for mark, prior in options
            ]
        return max(options, key=lambda each: each[1])[0] or None


def _paired(examples: Examples) -> set[tuple[str, str]]:
    """Pauses, and the roles of last items after them that another mostly follows. A conjunct's
    pause only parts it from its sister."""
    nodes, phrases, words = examples.item_nodes, examples.item_phrases, examples.words
    is_mark = examples.is_mark[nodes] & examples.item_is_word
    spoken = np.flatnonzero(~is_mark)
    last = spoken[np.diff(phrases[spoken], append=-1) != 0]
    last = last[is_mark[last - 1] & (phrases[last - 1] == phrases[last])]
    last = last[~examples.is_conjunct[nodes[last]]]
    openers, roles = examples.word[nodes[last - 1]], examples.items.role[last]
    following = words[words.searchsorted(examples.end[nodes[last]]) % len(words)]
    is_inside = ~np.isin(following, words[examples.is_initial])
    closed, unclosed = (
        examples.counted(openers[each & is_inside], roles[each & is_inside])
        for each in (examples.word[following] == openers, ~examples.is_mark[following])
    )
    return {pair for pair in closed - unclosed if pair[0] in PAUSES}


def _gaps(examples: Examples) -> tuple[Array, Item, Item, Array]:
    """Each gap's phrase, the items on its left and right, and the name of its mark.

    There is a gap before each item that is no mark, and one more at the end of the phrase.
    """
    nodes, known = examples.item_nodes, examples.known()
    is_mark = examples.is_mark[nodes] & examples.item_is_word
    tops, ranks = np.unique(examples.item_phrases, return_inverse=True)
    phrases = np.repeat(tops, np.bincount(ranks, ~is_mark).astype(int) + 1)
    before = np.cumsum(~is_mark) - ~is_mark + ranks

    def name(cat: int, word: int) -> Word | str:
        form = known[word]
        is_quote = form[:1] in "\"'`" or unicodedata.category(form[0]) in ("Pi", "Pf")
        return "" if is_quote else Word(Cell(known[cat], 0), 0, "", form, True)

    marks = np.zeros_like(phrases)
    names = examples.numbered(name, examples.cat[nodes[is_mark]], examples.word[nodes[is_mark]])
    marks[before[is_mark][names > 0]] = names[names > 0]

    setting = rows(examples.setting, phrases)
    role = examples.numbered(
        lambda a, b: (known[a], known[b]), examples.role[phrases], setting.force
    )
    left = np.array(_edge(setting, role, np.zeros_like(phrases)))
    right = left.copy()
    left[:, before[~is_mark] + 1] = right[:, before[~is_mark]] = rows(examples.items, ~is_mark)
    return phrases, Item(*left), Item(*right), marks

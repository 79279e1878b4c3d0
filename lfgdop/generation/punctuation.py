"""The marks between a phrase's items, and at its edges."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lfgdop.generation.examples import LAST, Examples, Item, Setting, rows
from lfgdop.generation.lexicon import Cell, Word
from lfgdop.generation.votes import Chains, Votes
from lfgdop.lfg import MEMBERS

DOUBT = 3.0
NO_MARK, LEAST = 0, 0.1
"""A mark is considered if it is this likely, beside the best, by roles and categories alone."""


def bracket(form: str) -> int:
    """1 for a mark that opens, and -1 for one that closes."""
    return {"Ps": 1, "Pe": -1}.get(unicodedata.category(form[0]), 0)


def _gap_chains(left: Item, right: Item, many: Any) -> Chains:
    roles, kinds = (left.role, right.role), (left.role, left.cat, right.role, right.cat)
    return [
        [roles, kinds, (*kinds, many)],
        [(*kinds, many, left.size, right.size)],
        [(*kinds, many, left.key)],
        [(*kinds, many, right.key)],
    ]


def _edge(setting: Setting, role: Any, nothing: Any) -> Item:
    """What stands beyond the first and last items."""
    return Item(role, setting.cat, setting.key, nothing)


class Punctuation:
    """Quotation marks leave no trace in an f-structure, and so are never supplied."""

    def __init__(self, examples: Examples) -> None:
        names, nodes, phrases = examples.names, examples.item_nodes, examples.item_phrases
        is_mark = examples.is_mark[nodes] & examples.item_is_word
        spoken = np.flatnonzero(~is_mark)
        known = examples.known()

        def name(cat: int, word: int) -> Any:
            form = known[word]
            is_quote = form[:1] in "\"'`" or unicodedata.category(form[0]) in ("Pi", "Pf")
            return "" if is_quote else Word(Cell(known[cat], 0), 0, "", form, True)

        marks = np.zeros(len(nodes), int)
        marks[is_mark] = examples.numbered(
            name, *(c[nodes[is_mark]] for c in (examples.cat, examples.word))
        )
        self.marks = examples.known()
        # There is a gap before each item that is no mark, and one more at the end of the phrase.
        tops, ranks = np.unique(phrases, return_inverse=True)
        gaps = np.cumsum(~is_mark) - ~is_mark + ranks
        owners = np.repeat(tops, np.bincount(ranks, ~is_mark).astype(int) + 1)
        outcomes = np.zeros(len(owners), int)
        outcomes[gaps[marks > 0]] = marks[marks > 0]
        setting = rows(examples.setting, owners)
        role = examples.numbered(
            lambda a, b: (known[a], known[b]), examples.role[owners], setting.force
        )
        left, right = (np.array(_edge(setting, role, 0 * owners)) for _ in range(2))
        left[:, gaps[spoken] + 1] = right[:, gaps[spoken]] = rows(examples.items, spoken)
        conjuncts = np.isin(examples.items.role, [names[MEMBERS], names[LAST]])
        many = np.bincount(phrases, conjuncts)[owners] > 2
        self.votes = Votes(_gap_chains(Item(*left), Item(*right), many), outcomes, names, DOUBT)
        self._options = lru_cache(maxsize=1 << 14)(self._find_options)

    def _find_options(self, left: tuple[str, str], right: tuple[str, str], many: bool) -> list[int]:
        """The marks that are worth a vote between two roles and categories."""
        chains = _gap_chains(Item(*left, None, None), Item(*right, None, None), many)
        seen = [NO_MARK, *self.votes.seen(chains).keys() - {NO_MARK}]
        shares = self.votes.weights(chains, seen)
        return [
            mark for mark, share in zip(seen, shares, strict=True) if share > LEAST * max(shares)
        ]

    def between(self, items: Sequence[Item], setting: Setting, role: str) -> list[Word | None]:
        """The mark before each item, and the one after the last."""
        edge, found = _edge(setting, (role, setting.force), 0), list[Any]()
        many = sum(item.role in (MEMBERS, LAST) for item in items) > 2
        for left, right in zip((edge, *items), (*items, edge), strict=True):
            options = self._options(left[:2], right[:2], many)
            if len(options) > 1:
                shares = self.votes.weights(_gap_chains(left, right, many), options)
                options = [options[shares.index(max(shares))]]
            found.append(self.marks[options[0]] or None)
        if sum(bracket(mark.form) for mark in found if mark):
            return [None if mark and bracket(mark.form) else mark for mark in found]
        return found

"""The weight of each corpus subtree and of each cut, from which all fragments' weights follow.

P(fragment) = Σ over its subtrees of weight[subtree] · Π (cut or keep) / total[root symbol]
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lfgdop.dop.annotated.subtrees import NONE, Array, Kind, Subtree, Subtrees, root_fragments
from lfgdop.dop.cuts import Bond, bond_weights
from lfgdop.dop.settings import Settings

Number = TypeVar("Number", int, float)
Part = TypeVar("Part", int, Array)
SAME_FUNCTION = 0.9
"""Under `damped`, how often a cut asks for a node with the site's function as well as category."""


class Reduction(NamedTuple):
    """The corpus subtrees, in a run for each rule."""

    rules: Array
    """[rules]: the `rule_keys`, in order."""
    starts: Array
    """[rules + 1]"""
    kinds: Array
    """[rules, 3]: the kinds of the mother, the head and the sister."""
    total: Array
    """[rules]: the estimator's denominator at the mother's symbol."""
    nodes: Array
    """[rules]: the number of corpus nodes with the mother's symbol."""
    rule_weight: Array
    """[rules]: the summed weight of its subtrees."""
    one_bond: Array
    """[rules]: whether they all have the same bond to their head."""
    parts: Array
    """[2, subtrees]: head and sister, or -1 for one that is always cut."""
    bonds: Array
    """[2, subtrees]"""
    weight: Array
    """[subtrees]"""
    counts: Array
    """[subtrees]"""


class Estimate(NamedTuple):
    reduction: Reduction
    totals: Array
    """[symbols]"""
    leaves: Array
    """[words, 3]: each subtree of one word, as its leaf, its symbol and its place in the runs."""


def rule_keys(mother: Part, head: Part | int, sister: Part | int) -> Any:
    """A number for each rule, from the 64-bit numbers of its symbols."""
    return (mother << 42) + (head + 1 << 21) + sister + 1


def rule_symbols(keys: Part) -> tuple[Part, Part, Part]:
    return keys >> 42, (keys >> 21) % (1 << 21) - 1, keys % (1 << 21) - 1


def part_weights(bond: int, mother: int, part: int, settings: Settings) -> tuple[float, float]:
    """The factors for cutting and for keeping the bond between subtrees of the given kinds."""
    cut, keep = bond_weights(Bond(bond), settings)
    if part == Kind.INTERMEDIATE or not cut:
        return cut, keep
    if settings.estimator != "damped":
        return (0.0, 1.0) if part == Kind.ANNOTATED else (cut, keep)
    if part == Kind.ANNOTATED:
        return cut * SAME_FUNCTION, 1 - cut * SAME_FUNCTION
    rest = 0.0 if mother == Kind.TOP else cut * (1 - SAME_FUNCTION) / (1 - cut * SAME_FUNCTION)
    return rest, 1 - rest


def factor_table(settings: Settings) -> Array:
    """[mother's kind, part's kind, bond, 2]: the `part_weights`."""
    weights = partial(part_weights, settings=settings)
    return np.array([[[weights(bond, a, b) for bond in Bond] for b in Kind] for a in Kind])


def estimate(subtrees: Subtrees, settings: Settings) -> Estimate:
    table, counts = _within_max_depth(subtrees, settings.max_depth)
    kinds = subtrees.symbol_kinds
    symbol, head, head_bond, sister, sister_bond, leaf = table.T.astype(np.int64)
    weight, totals = _weights(settings, kinds, table, counts)
    if settings.estimator != "damped":
        # A derivation starts with any fragment of a root category, at no further cost.
        tops = np.flatnonzero(kinds[symbol] == Kind.TOP)
        roots = _symbols_of(head[tops], symbol)
        head[tops] = _cut_off(roots)
        weight[tops] = counts[tops] / np.bincount(roots, counts[tops]).clip(1)[roots]
        totals[symbol[tops]] = 1.0
    parts = np.stack([head, sister])
    part_symbols = _symbols_of(parts, symbol)
    keys = rule_keys(symbol, *part_symbols)
    rules = np.unique(keys)
    # Within a rule, subtrees stand in the order of their head's rule, and then of its head's.
    rule, heads = np.append(rules.searchsorted(keys), NONE), np.append(head.clip(NONE), NONE)
    order = np.argsort(rule_keys(rule, rule[heads], rule[heads[heads]])[:-1])
    place = np.full(len(order) + 1, NONE, np.int32)
    place[order] = np.arange(len(order))
    starts = np.append(0, np.bincount(rule[:-1]).cumsum())
    first = order[starts[:-1]]
    reduction = Reduction(
        rules,
        starts,
        kinds[np.stack([symbol[first], *part_symbols[:, first]], axis=1)],
        np.where(totals > 0, totals, np.inf)[symbol[first]],
        np.bincount(symbol, counts)[symbol[first]],
        np.bincount(rule[:-1], weight),
        np.bincount(rule[:-1], head_bond != head_bond[first][rule[:-1]]) == 0,
        np.ascontiguousarray(place[parts.clip(NONE)[:, order]]),
        np.stack([head_bond[order], sister_bond[order]]).astype(np.uint8),
        weight[order],
        counts[order].astype(np.int32),
    )
    words = np.flatnonzero(leaf != NONE)
    return Estimate(reduction, totals, np.stack([leaf[words], symbol[words], place[words]], axis=1))


def count_tokens(subtrees: Subtrees, settings: Settings) -> int:
    """The exact number of fragment tokens that the restrictions allow."""
    strict = replace(settings, estimator="root", backoff="none")
    factors = factor_table(strict).astype(int).tolist()
    table, counts = _within_max_depth(subtrees, settings.max_depth)
    kinds = subtrees.symbol_kinds
    counts = counts * root_fragments(kinds[table[:, 0]], settings)
    masses = _inside(table.tolist(), kinds.tolist(), factors, 1)
    return sum(map(int.__mul__, counts.tolist(), masses))


def _weights(settings: Settings, kinds: Array, table: Array, counts: Array) -> tuple[Array, Array]:
    """[subtrees] weights, and [symbols] totals."""
    symbol, damped = Subtree(*table.T).symbol, settings.estimator == "damped"
    inside = np.ones(len(table))
    if settings.max_depth or not damped:
        factors = factor_table(settings).tolist()
        inside = np.array(_inside(table.tolist(), kinds.tolist(), factors, 1.0))
    if damped:
        weight = np.divide(counts, inside, out=np.zeros(len(table)), where=inside > 0)
        return weight, np.bincount(symbol, weight * inside, len(kinds))
    totals = np.bincount(symbol, counts * inside, len(kinds))
    if settings.estimator == "bag":
        totals[:] = totals[root_fragments(kinds, settings)].sum()
    return counts.astype(float), totals


def _inside(table: list[list[int]], kinds: list[int], factors: list, one: Number) -> list[Number]:
    """The summed weight of the fragments at each subtree: Π (cut + keep · the part's sum)."""
    sums: list[Number] = []
    for symbol, head, head_bond, sister, sister_bond, _ in table:
        product, by_part = one, factors[kinds[symbol]]
        for part, bond in ((head, head_bond), (sister, sister_bond)):
            if part >= 0:
                cut, keep = by_part[kinds[table[part][0]]][bond]
                product *= cut + keep * sums[part]
            elif part != NONE:
                product *= by_part[kinds[_cut_off(part)]][bond][0]
        sums.append(product)
    return sums


def _cut_off(symbol: Part) -> Part:
    """What a subtree holds for a part of this symbol that must be cut; and the other way round."""
    return -2 - symbol


def _symbols_of(parts: Array, symbol: Array) -> Array:
    return np.where(parts >= 0, symbol[parts.clip(0)], _cut_off(parts))


def _within_max_depth(subtrees: Subtrees, depth: int | None) -> tuple[Array, Array]:
    """The table of subtrees and their counts, each cut off at the maximum depth."""
    if depth is None:
        return subtrees.table, subtrees.counts
    kinds, table = subtrees.symbol_kinds.tolist(), subtrees.table.tolist()
    short: dict[tuple[int, ...], int] = {}
    # within[d][subtree] is the subtree cut off d edges down.
    within: list[list[int]] = []
    for room in range(depth + 1):
        here: list[int] = []
        for symbol, head, head_bond, sister, sister_bond, leaf in table:
            if kinds[symbol] == Kind.NODE and not room:
                here.append(_cut_off(symbol))
                continue
            below = within[-1] if kinds[symbol] == Kind.NODE else here
            head, sister = (part if part == NONE else below[part] for part in (head, sister))
            key = symbol, head, head_bond, sister, sister_bond, leaf
            here.append(short.setdefault(key, len(short)))
        if within and here == within[-1]:
            break
        within.append(here)
    # An intermediate node is inside its phrase, so one edge of its depth is already spent.
    inner = subtrees.kinds == Kind.INTERMEDIATE
    roots = np.where(inner, within[min(depth, len(within)) - 1], within[-1])
    counts = np.bincount(roots, subtrees.counts, len(short)).astype(np.int64)
    return np.array(list(short), np.int32), counts

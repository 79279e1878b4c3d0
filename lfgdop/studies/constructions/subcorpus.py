"""Some sentences of a bag, and those of two bags as one corpus."""

from __future__ import annotations

import fnmatch
from collections.abc import Container, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import NONE, Leaf, Numbering, Subtrees, Symbol, columns_of
from lfgdop.dop.bag import store
from lfgdop.dop.bag.opening import up_to_date
from lfgdop.errors import InputError
from lfgdop.files import StrPath


class Subcorpus(NamedTuple):
    subtrees: Subtrees
    ids: Sequence[str]
    texts: Sequence[str]

    @classmethod
    def of(
        cls, bag: StrPath, patterns: str | Iterable[str] | None, without: Container[str] = ()
    ) -> Subcorpus:
        """All a bag's sentences, or those whose ids match a pattern."""
        with up_to_date(bag) as (database, _):
            rows = database.execute("SELECT id, text FROM sentences ORDER BY number")
            ids, texts = zip(*rows, strict=True)
            subtrees = store.read_compiled(database, "subtrees", Subtrees)
        if patterns is None:
            return cls(subtrees, ids, texts)
        known, matched = set(ids), set[str]()
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            matching = [pattern] if pattern in known else fnmatch.filter(ids, pattern)
            if not matching:
                raise InputError(f"no sentence id matches {pattern!r}; the first is {ids[0]}", bag)
            matched.update(matching)
        chosen = [id in matched and id not in without for id in ids]
        if not any(chosen):
            raise InputError("a set of ids has no sentence of its own", bag)
        ids, texts = (tuple(compress(column, chosen)) for column in (ids, texts))
        return cls(subtrees.only(np.array(chosen)), ids, texts)

    def followed_by(self, other: Subcorpus) -> Subcorpus:
        subtrees = _joined(self.subtrees, other.subtrees)
        return Subcorpus(subtrees, [*self.ids, *other.ids], [*self.texts, *other.texts])


def _joined(first: Subtrees, second: Subtrees) -> Subtrees:
    """The trees of two corpora, with one numbering of their symbols and words."""
    descriptions, symbols, leaves = Numbering[str](), Numbering[Symbol](), Numbering[Leaf]()
    tables, occurrences, size = [], [], 0
    for each in (first, second):
        texts = [*(descriptions[text] for text in each.descriptions), NONE]
        new_symbols = [symbols[s._replace(annotation=texts[s.annotation])] for s in each.symbols]
        new_leaves = [leaves[leaf._replace(entry=texts[leaf.entry])] for leaf in each.leaves]
        tables.append(each.table.copy())
        columns = columns_of(tables[-1])
        columns.symbol[:] = np.array(new_symbols)[columns.symbol]
        columns.leaf[:] = np.array([*new_leaves, NONE])[columns.leaf]
        for parts in (columns.head, columns.sister):
            parts[parts != NONE] += size
        occurrences.append(each.occurrences + size)
        size += len(each.table)
    return Subtrees(
        list(descriptions),
        symbols=list(symbols),
        leaves=list(leaves),
        table=np.concatenate(tables),
        occurrences=np.concatenate(occurrences),
    )

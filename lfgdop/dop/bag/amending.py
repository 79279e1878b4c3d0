"""Counting more sentences into a bag, or its last ones out of it, without a rebuild."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lfgdop.dop.annotated.credits import lacks_credits
from lfgdop.dop.annotated.subtrees import Subtrees, Tally
from lfgdop.dop.bag import store, tables
from lfgdop.dop.bag.building import write_counts, write_instances
from lfgdop.dop.bag.listing import Listing
from lfgdop.dop.bag.opening import read_scorer
from lfgdop.dop.bag.store import Meta
from lfgdop.dop.scorers import Example
from lfgdop.dop.scorers.instances import Instances
from lfgdop.dop.sums.estimator import count_tokens
from lfgdop.files import StrPath
from lfgdop.lfg import Representation, governable_functions
from lfgdop.text.model import TextModel


def can_amend(meta: Meta, old: Sequence[Representation], new: Sequence[Representation]) -> bool:
    """Whether putting new sentences for the last ones leaves the counts of the rest as they are."""
    return (
        meta.settings.is_lexical
        and (meta.listed_depth or meta.settings.max_depth) == 1
        and not (meta.credits_predicted or any(map(lacks_credits, new)))
        and governable_functions(new) <= set(meta.governable)
        and not (old and meta.governs_later)
    )


def amend_bag(
    path: StrPath, meta: Meta, old: Sequence[Representation], new: Sequence[Representation]
) -> None:
    """Take away the last sentences, ``old``, and count ``new`` after the rest."""
    settings, first = meta.model, meta.sentences - len(old)
    with store.writing(path, from_copy=True) as database:
        stored = subtrees = store.read_compiled(database, "subtrees", Subtrees)
        text = store.read_compiled(database, "taught text" if old else "text", TextModel)
        if old:
            listing = Listing(subtrees.since(first), settings, 1)
            tables.remove_fragments(database, listing.types([each.id for each in old]))
            meta = replace(meta, tokens=meta.tokens - count_tokens(subtrees, settings, first))
            subtrees = subtrees.before(first, _tally(subtrees, meta, old)[0])
            database.execute("DELETE FROM sentences WHERE number > ?", [first])
            clause = "WHERE number > ? ORDER BY number"
            text = text.extended(
                list(store.read_sentences(database, clause, meta.taught_sentences))
            )
        tables.add_sentences(database, new)
        store.write_compiled(database, "text", text.extended(new))
        words = meta.words + sum(len(e.words) for e in new) - sum(len(e.words) for e in old)
        meta = replace(meta, sentences=first + len(new), words=words)
        tally, examples = _tally(subtrees, meta, new)
        instances = store.read_compiled(database, "instances", Instances).before(first)
        write_instances(database, instances, examples, read_scorer(database), meta)
        counted = tally.result()
        store.write_meta(database, write_counts(database, counted, subtrees, meta, stored))


def _tally(
    subtrees: Subtrees, meta: Meta, corpus: Sequence[Representation]
) -> tuple[Tally, list[Example]]:
    tally = Tally(subtrees, meta.model, frozenset(meta.governable))
    return tally, list(map(tally.add, corpus))

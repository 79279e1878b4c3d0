"""Counting more sentences into a bag, or its last ones out of it, without a rebuild.

The tables change at once, in a time that depends only on the sentences. The parser's arrays can
only be compiled whole, so after a small change they wait for `compile_added`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection

from lfgdop.dop.annotated.credits import lacks_credits
from lfgdop.dop.annotated.subtrees import Subtrees, Tally
from lfgdop.dop.bag import store, tables
from lfgdop.dop.bag.fragment_table import FragmentTable
from lfgdop.dop.bag.store import Meta
from lfgdop.dop.scorers import Example
from lfgdop.dop.sums.estimator import count_tokens
from lfgdop.files import StrPath
from lfgdop.files.locks import sole_writer
from lfgdop.lfg import Representation, governable_functions
from lfgdop.running.runtime import no_collection

FEW = 100
"""Counting more sentences than this takes as long as compiling, which then need not wait."""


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
    """Take away the last sentences, ``old``, and count ``new`` after the rest.

    If any go, all that are not yet compiled must be among them.
    """
    # Under other settings, a symbol's total is known only once the arrays are compiled.
    totals_are_counts = meta.model.estimator == "damped" and not meta.model.max_depth
    waits = totals_are_counts and len(old) <= meta.uncompiled and len(old) + len(new) <= FEW
    with store.changing(path) if waits else store.writing(path, from_copy=True) as database:
        if old:
            meta = _take_away(database, meta, old)
        if new:
            tables.add_sentences(database, new)
            meta = _count(database, meta, new, 1)
        store.write_meta(database, meta if waits else _compile(database, meta))


def compile_added(path: StrPath) -> None:
    """Bring the arrays up to date with the tables, unless another process has just done so."""
    with sole_writer(path), no_collection():
        with store.reading(path) as database:
            meta = store.read_meta(database)
        if meta.uncompiled:
            with store.writing(path, from_copy=True) as database:
                store.write_meta(database, _compile(database, meta))


def _count(database: Connection, meta: Meta, corpus: Sequence[Representation], sign: int) -> Meta:
    """Add the last sentences' counts to the tables or, with a sign of -1, subtract them."""
    subtrees = _tally(Subtrees(), meta, corpus)[0].result()
    compiled = store.read_compiled(database, "subtrees.descriptions", list)
    descriptions = [*compiled, *meta.uncompiled_descriptions]
    descriptions += tables.count_subtrees(database, subtrees, descriptions, sign)
    change = tables.add_fragments if sign > 0 else tables.remove_fragments
    types = change(
        database, FragmentTable(subtrees, meta.model, 1).types([each.id for each in corpus])
    )
    return replace(
        meta,
        sentences=meta.sentences + sign * len(corpus),
        words=meta.words + sign * sum(len(each.words) for each in corpus),
        tokens=meta.tokens + sign * count_tokens(subtrees, meta.model),
        listed_types=meta.listed_types + sign * types,
        uncompiled=meta.uncompiled + sign * len(corpus),
        uncompiled_descriptions=descriptions[len(compiled) :],
    )


def _take_away(database: Connection, meta: Meta, old: Sequence[Representation]) -> Meta:
    compiled, meta = old[: len(old) - meta.uncompiled], _count(database, meta, old, -1)
    database.execute("DELETE FROM sentences WHERE number > ?", [meta.sentences])
    subtrees = store.read_compiled(database, "subtrees", Subtrees)
    if compiled:
        from lfgdop.dop.scorers.instances import Instances
        from lfgdop.text.model import TextModel

        _count_choices(database, (), compiled)
        subtrees = subtrees.before(meta.sentences, _tally(subtrees, meta, compiled)[0])
        instances = store.read_compiled(database, "instances", Instances).before(meta.sentences)
        text = store.read_compiled(database, "taught text", TextModel)
        text = text.extended(store.read_after(database, meta.taught_sentences))
        for name, value in {"subtrees": subtrees, "instances": instances, "text": text}.items():
            store.write_compiled(database, name, value)
    tables.keep_subtrees(database, subtrees)
    return replace(meta, uncompiled=0, uncompiled_descriptions=[])


def _compile(database: Connection, meta: Meta) -> Meta:
    from lfgdop.dop.bag.building import write_chart, write_instances
    from lfgdop.dop.bag.opening import read_scorer
    from lfgdop.dop.scorers.instances import Instances
    from lfgdop.text.model import TextModel

    new = store.read_after(database, meta.sentences - meta.uncompiled)
    text = store.read_compiled(database, "text", TextModel)
    store.write_compiled(database, "text", text.extended(new))
    _count_choices(database, new, ())
    tally, examples = _tally(store.read_compiled(database, "subtrees", Subtrees), meta, new)
    write_chart(database, tally.result(), meta)
    instances = store.read_compiled(database, "instances", Instances)
    write_instances(database, instances, examples, read_scorer(database), meta)
    return replace(meta, uncompiled=0, uncompiled_descriptions=[])


def _count_choices(
    database: Connection, added: Sequence[Representation], removed: Sequence[Representation]
) -> None:
    from lfgdop.dop.bag.opening import read_choices
    from lfgdop.dop.judging.choices import counted

    store.write_compiled(database, "choices", counted(added, read_choices(database), removed))


def _tally(
    subtrees: Subtrees, meta: Meta, corpus: Sequence[Representation]
) -> tuple[Tally, list[Example]]:
    tally = Tally(subtrees, meta.model, frozenset(meta.governable))
    return tally, list(map(tally.add, corpus))

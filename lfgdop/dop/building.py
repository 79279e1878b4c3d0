"""Counting a corpus into a bag's tables, from the start or on top of what they hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import TYPE_CHECKING

from lfgdop.dop import store, tables
from lfgdop.dop.credits import lacks_credits, with_credits
from lfgdop.dop.queries import bare_tree, depth_of
from lfgdop.dop.store import Meta
from lfgdop.files import StrPath
from lfgdop.lfg import Representation, governable_functions
from lfgdop.progress import track
from lfgdop.text.model import TextModel

if TYPE_CHECKING:
    from lfgdop.dop.packed.tagger import Tagger

MOST_LISTED_TOKENS = 10_000
"""Of the fragments that only the listed form can hold, which are slow to write out."""


def write_bag(
    path: StrPath, corpus: Sequence[Representation], old: Meta, tagger: Tagger | None = None
) -> None:
    """Write a valid corpus as a bag with the settings of ``old``, and its tagger if given."""
    meta = Meta(
        old.settings,
        old.contractions,
        governable=sorted(governable_functions(corpus)),
        credits_predicted=any(map(lacks_credits, corpus)),
        tagger_words=old.tagger_words if tagger else 0,
    )
    with store.writing(path) as database:
        tables.create_tables(database)
        _count(database, corpus, meta, tagger)


def can_extend(meta: Meta, new: Sequence[Representation]) -> bool:
    """Whether more sentences leave the counts of the old ones as they are."""
    return (
        meta.settings.packed
        and meta.cache_version == store.CACHE_VERSION
        and not (meta.credits_predicted or any(map(lacks_credits, new)))
        and governable_functions(new) <= set(meta.governable)
    )


def extend_bag(
    path: StrPath, new: Sequence[Representation], meta: Meta, tagger: Tagger | None
) -> None:
    with store.writing(path, from_copy=True) as database:
        _count(database, new, meta, tagger)


def _count(
    database: Connection, new: Sequence[Representation], old: Meta, tagger: Tagger | None
) -> None:
    tables.add_sentences(database, new)
    text = store.read_compiled(database, "text", TextModel).extended(new) if old.sentences else None
    if not text or text.is_outgrown:
        text = TextModel.learn(store.read_sentences(database) if text else new, old.contractions)
    store.write_compiled(database, "text", text)
    words = old.words + sum(len(each.words) for each in new)
    meta = replace(old, sentences=old.sentences + len(new), words=words)
    if meta.settings.packed:
        meta = _count_packed(database, new, meta, tagger)
    else:
        meta = _count_listed(database, new, meta)
    store.write_meta(database, meta)


def _count_packed(
    database: Connection, new: Sequence[Representation], meta: Meta, tagger: Tagger | None
) -> Meta:
    from lfgdop.dop.packed.archive import Archive
    from lfgdop.dop.packed.compiled import compile_model, tagger_for
    from lfgdop.dop.packed.listing import Listing
    from lfgdop.dop.packed.subtrees import Subtrees

    settings, first = meta.settings, meta.sentences - len(new)
    old = store.read_compiled(database, "subtrees", Archive) if first else None
    subtrees = old.restore(settings) if old else Subtrees(settings)
    starts, samples = old.starts.tolist() if old else [], []
    for each in track(with_credits(new), "Counting subtrees"):
        starts.append(len(subtrees.occurrences))
        samples.append(subtrees.add(each)[1])
    # Compiling numbers some descriptions of its own, which are no part of the corpus.
    archive = Archive.of(subtrees, starts, old.descriptions if old else ())
    if not tagger and (tagger := tagger_for(samples, settings)):
        meta = replace(meta, tagger_words=meta.words)
    compiled = compile_model(subtrees, meta.governable, tagger)
    store.write_compiled(database, "subtrees", archive)
    store.write_compiled(database, "model", compiled)
    if tagger and not old:
        store.write_compiled(database, "tagger", tagger)

    totals = dict(zip(compiled.grammar.symbols, compiled.grammar.rows.total.tolist(), strict=True))
    tables.add_subtrees(database, archive, first, [totals[symbol] for symbol in archive.symbols])
    if 1 not in (meta.listed_depth, settings.max_depth):
        # The larger corpus may not be listed as deep.
        first = 0
        database.execute("DELETE FROM fragments")
    listing = Listing(archive, settings, first)
    ids = [id for (id,) in database.execute("SELECT id FROM sentences ORDER BY number")]
    types = tables.add_fragments(database, listing.types(ids))
    return replace(meta, tokens=compiled.tokens, listed_types=types, listed_depth=listing.depth)


def _count_listed(database: Connection, corpus: Sequence[Representation], meta: Meta) -> Meta:
    from lfgdop.dop.listed import ListedModel
    from lfgdop.formats.lfgbank import format_fragment

    model = ListedModel(corpus, meta.settings)
    store.write_compiled(database, "summary", model.summary())
    depth, uses = model.fragments(MOST_LISTED_TOKENS)
    rows = (
        (format_fragment(use.fragment), tree.cat, depth_of(tree), use.count, use.sources)
        for use in uses
        for tree in [bare_tree(use.fragment)]
    )
    types = tables.add_fragments(database, rows)
    return replace(meta, tokens=model.tokens, listed_types=types, listed_depth=depth)

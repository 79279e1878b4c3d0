"""Counting a corpus into a bag's tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from lfgdop.dop.annotated.credits import atomic_attributes, lacks_credits, with_credits
from lfgdop.dop.annotated.subtrees import Subtrees, Tally
from lfgdop.dop.bag import store, tables
from lfgdop.dop.bag.fragment_table import FragmentTable
from lfgdop.dop.bag.store import Meta
from lfgdop.dop.chart.compiled import Compiled
from lfgdop.dop.chart.model import Corpus, Model
from lfgdop.dop.fitting import fit_weights
from lfgdop.dop.fragments.queries import bare_tree, depth_of
from lfgdop.dop.judging.choices import counted
from lfgdop.dop.scorers import Example, Scorer, Trained
from lfgdop.dop.scorers.counts import count
from lfgdop.dop.scorers.instances import Index, Instances
from lfgdop.dop.scorers.training import train_network
from lfgdop.dop.scorers.votes import Votes, surprises
from lfgdop.dop.settings import Settings
from lfgdop.dop.sums.estimator import count_tokens
from lfgdop.dop.weights import UNFITTED, Weights
from lfgdop.files import StrPath
from lfgdop.lfg import Representation, governable_functions
from lfgdop.running.progress import track
from lfgdop.running.runtime import one_blas_thread
from lfgdop.text.model import TextModel

MOST_LISTED_TOKENS = 10_000
"""Of the fragments that only the exact composer can hold, which are slow to write out."""


def write_bag(
    path: StrPath, corpus: Sequence[Representation], old: Meta, scorer: Scorer | None
) -> None:
    """Write a valid corpus as a bag with the settings of ``old``. With no scorer, train one."""
    settings, words = old.settings, sum(len(each.words) for each in corpus)
    atomic = (
        name for each in corpus for unit in each.fstructure for name in atomic_attributes(unit)
    )
    governable = governable_functions(corpus)
    is_taught = scorer is not None and old.taught_sentences > 0
    meta = Meta(
        settings,
        old.contractions,
        len(corpus),
        words,
        governable=sorted(governable),
        credits_predicted=any(map(lacks_credits, corpus)),
        discards=bool(settings.discard) and any(map(settings.discards, atomic)),
        governs_later=is_taught
        and governable > governable_functions(corpus[: old.taught_sentences]),
        taught_sentences=old.taught_sentences if is_taught else len(corpus),
        taught_words=old.taught_words if is_taught else words,
        weights=old.weights,
        added=old.added,
        lists_added=old.lists_added,
        tables=old.tables,
    )
    is_tuning, checkpoint = old.encoder and not scorer, Path(f"{path}.checkpoint")
    with store.writing(path) as database:
        tables.create_tables(database)
        tables.add_sentences(database, corpus)
        if not meta.model.is_lexical:
            meta = _list_exact(database, corpus, meta)
        tally = Tally(Subtrees(), meta.model, frozenset(meta.governable))
        examples = list(map(tally.add, track(with_credits(corpus), "Counting subtrees")))
        subtrees = tally.result()
        del tally
        if meta.model.is_lexical:
            meta = _list_subtrees(database, subtrees, meta)
        write_chart(database, subtrees, meta)
        text = TextModel.learn(corpus[: meta.taught_sentences], meta.contractions)
        store.write_compiled(database, "taught text", text)
        store.write_compiled(database, "choices", counted(corpus, {}))
        store.write_compiled(database, "text", text.extended(corpus[meta.taught_sentences :]))
        if not scorer:
            trained = _train(examples, settings, old.encoder, checkpoint)
            weights = fit(trained, corpus, examples, subtrees, text, meta)
            scorer, meta = trained.scorer, replace(meta, weights=weights.by_name())
        store.write_compiled(database, "scorer", scorer)
        taught = Instances().extended(examples[: meta.taught_sentences])
        write_instances(database, taught, examples[meta.taught_sentences :], scorer, meta)
        store.write_meta(database, replace(meta, encoder=scorer.encoder))
    if is_tuning:
        checkpoint.unlink(missing_ok=True)


def _train(
    examples: Sequence[Example], settings: Settings, encoder: str | None, checkpoint: Path
) -> Trained:
    if encoder:
        from lfgdop.dop.scorers.finetuning import fine_tune

        return fine_tune(examples, encoder, checkpoint)
    return train_network(examples) if settings.tagger else count(examples)


def fit(
    trained: Trained,
    corpus: Sequence[Representation],
    examples: Sequence[Example],
    subtrees: Subtrees,
    text: TextModel,
    meta: Meta,
) -> Weights:
    if not len(trained.held_out):
        return UNFITTED
    is_taught, governable = (
        ~np.isin(range(len(corpus)), trained.held_out),
        frozenset(meta.governable),
    )

    def model_with(votes: Votes) -> Model:
        compiled = Compiled.of(subtrees.only(is_taught), meta.model, governable)
        return Model(compiled, votes, text, meta.model, governable, lambda: Corpus(subtrees))

    with one_blas_thread():
        return fit_weights(
            trained.untaught,
            list(compress(examples, is_taught)),
            list(compress(examples, ~is_taught)),
            list(compress(corpus, ~is_taught)),
            model_with if meta.model.is_fitted else None,
        )


def write_instances(
    database: Connection, old: Instances, new: Sequence[Example], scorer: Scorer, meta: Meta
) -> None:
    """``new`` are sentences that the scorer was not trained on."""
    with one_blas_thread():
        scored = (scorer.score(each.words) for each in new)
        instances = old.extended(new, surprises(scorer, new, scored))
    store.write_compiled(database, "instances", instances)
    store.write_compiled(database, "index", Index.of(instances, meta.taught_sentences))


def write_chart(database: Connection, subtrees: Subtrees, meta: Meta) -> None:
    compiled = Compiled.of(subtrees, meta.model, frozenset(meta.governable))
    store.write_compiled(database, "subtrees", subtrees)
    store.write_compiled(database, "chart", compiled)
    tables.write_totals(database, compiled.totals.tolist())


def _list_subtrees(database: Connection, subtrees: Subtrees, meta: Meta) -> Meta:
    tables.write_subtrees(database, subtrees)
    table = FragmentTable(subtrees, meta.model, meta.model.max_depth)
    types = tables.add_fragments(database, table.types(store.read_ids(database)))
    tokens = count_tokens(subtrees, meta.model)
    return replace(meta, tokens=tokens, listed_types=types, listed_depth=table.depth)


def _list_exact(database: Connection, corpus: Sequence[Representation], meta: Meta) -> Meta:
    from lfgdop.dop.exact.model import ExactModel
    from lfgdop.formats.lfgbank import format_fragment

    model = ExactModel(corpus, meta.model)
    store.write_compiled(database, "summary", model.summary())
    depth, uses = model.fragments(MOST_LISTED_TOKENS)
    rows = (
        (format_fragment(use.fragment), tree.cat, depth_of(tree), use.count, use.sources)
        for use in uses
        for tree in [bare_tree(use.fragment)]
    )
    types = tables.add_fragments(database, rows)
    return replace(meta, tokens=model.tokens, listed_types=types, listed_depth=depth)

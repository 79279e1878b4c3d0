"""Which sentences a bag takes in and lets go. Each change is whole, and has the bag to itself."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from lfgdop.annotate.tables import own_tables
from lfgdop.dop.bag import store
from lfgdop.dop.bag.amending import amend_bag, can_amend
from lfgdop.dop.bag.opening import read_scorer
from lfgdop.dop.bag.rebuilding import require_nothing_lost
from lfgdop.dop.bag.store import Meta
from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError, UsageError
from lfgdop.files import StrPath
from lfgdop.files.locks import sole_writer
from lfgdop.lfg import Representation, governable_functions, violations
from lfgdop.lfg.ignoring import without
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection

if TYPE_CHECKING:
    from lfgdop.dop.scorers import Scorer

Contractions = Mapping[str, Sequence[str]]
IF_KNOWN = ("refuse", "replace", "keep-both")
QUICKLY_TAUGHT, GROWTH = 5000, 1.1
"""A change trains the scorer again if the corpus has at most so many words, or is so many times
what the scorer was trained on. Otherwise that would take most of the time."""


def build(
    path: StrPath,
    corpus: Iterable[Representation],
    settings: Settings,
    contractions: Contractions,
    scorer: Scorer | None,
    encoder: str | None,
    force: bool,
) -> None:
    if encoder and not settings.tagger:
        raise UsageError("an encoder is a network, so --encoder and --no-tagger exclude each other")
    with no_collection():
        kept = _named(_usable(corpus, settings, ()), lambda id: False)
        with sole_writer(path):
            if not force:
                require_nothing_lost(path, kept, settings)
            own = {name: table.text for name, table in own_tables().items()}
            meta = Meta(settings, dict(contractions), encoder=encoder, lists_added=True, tables=own)
            write_bag(path, kept, meta, scorer)


def add(
    path: StrPath, corpus: Iterable[Representation], if_known: str, contractions: Contractions
) -> list[str]:
    if if_known not in IF_KNOWN:
        raise UsageError(f"unknown rule {if_known!r}; choose from {', '.join(IF_KNOWN)}")
    with sole_writer(path), no_collection():
        with store.reading(path) as database:
            meta, has = store.read_meta(database), partial(store.number_of, database)
            new = _usable(corpus, meta.settings, meta.governable)
            known = dict.fromkeys(each.id for each in new if has(each.id))
            if known and if_known == "refuse":
                advice = "say --if-known replace or --if-known keep-both"
                raise InputError(f"the bag already has {_some(known)}; {advice}", path)
            freed = known if if_known == "replace" else {}
            new = _named(new, lambda id: id not in freed and has(id))
        meta = replace(meta, contractions=dict(contractions) | meta.contractions)
        _change(path, meta, {each.id: each for each in new})
    return [each.id for each in new]


def remove(path: StrPath, ids: Iterable[str]) -> None:
    unwanted = dict.fromkeys(map(str, ids))
    with sole_writer(path), no_collection():
        with store.reading(path) as database:
            meta = store.read_meta(database)
            unknown = sorted(id for id in unwanted if not store.number_of(database, id))
        if unknown:
            raise InputError(f"the bag does not have {_some(unknown)}", path)
        if len(unwanted) == meta.sentences:
            raise InputError("a bag must keep at least one sentence", path)
        _change(path, meta, unwanted)


def _change(path: StrPath, meta: Meta, changes: Mapping[str, Representation | None]) -> None:
    """Replace, remove or add sentences by id. What comes before the first of them can stay.

    The scorer is kept only if it has not seen any that go, so nothing of them stays behind.
    A fine-tuned encoder takes too long to train, and is always kept.
    """
    added = [id for id in meta.added if id not in changes]
    meta = replace(meta, added=added + [id for id, sentence in changes.items() if sentence])
    with store.reading(path) as database:
        places = [number - 1 for id in changes if (number := store.number_of(database, id))]
        first = min(*places, meta.sentences - meta.uncompiled) if places else meta.sentences
        old = store.read_after(database, first)
        # What an encoder has not learnt comes last, so that it votes as something new.
        staying = {each.id: each for each in old if not (meta.encoder and each.id in changes)}
        new = list(filter(None, {**staying, **changes}.values()))
        words = meta.words + sum(len(each.words) for each in new) - sum(len(e.words) for e in old)
        keeps_scorer = (
            meta.cache_version == store.CACHE_VERSION
            and first >= meta.taught_sentences
            and (meta.encoder is not None or QUICKLY_TAUGHT < words <= GROWTH * meta.taught_words)
        )
        amends = keeps_scorer and can_amend(meta, old, new)
        scorer = read_scorer(database) if (keeps_scorer or meta.encoder) and not amends else None
        before = [] if amends else list(store.read_sentences(database, "WHERE number <= ?", first))
    if amends:
        amend_bag(path, meta, old, new)
    else:
        _require_valid(before + new, frozenset(meta.governable), path)
        still_taught = meta.taught_sentences - sum(at < meta.taught_sentences for at in places)
        taught = replace(meta, taught_sentences=still_taught if scorer else 0)
        write_bag(path, before + new, taught, scorer)
    if meta.encoder and first < meta.taught_sentences:
        notice("the encoder keeps what it has learned; only `lfgdop build` trains it again")


def write_bag(
    path: StrPath, corpus: Sequence[Representation], meta: Meta, scorer: Scorer | None
) -> None:
    # Importing the kernels would take longer than adding a sentence does.
    from lfgdop.dop.bag import building

    building.write_bag(path, corpus, meta, scorer)


def recompile(source: StrPath, target: StrPath) -> None:
    """Make a bag afresh from the corpus and the settings that ``source`` holds."""
    with sole_writer(target), no_collection():
        with store.reading(source) as database:
            meta, corpus = store.read_meta(database), list(store.read_sentences(database))
            scorer = read_scorer(database) if meta.encoder else None
        write_bag(target, corpus, meta, scorer)


def _usable(
    corpus: Iterable[Representation], settings: Settings, governable: Iterable[str]
) -> list[Representation]:
    """The valid representations with a c-structure. The others are named on standard error."""
    stripped = [without(each, settings.ignore_features) for each in corpus]
    functions, kept = governable_functions(stripped) | set(governable), []
    for each in stripped:
        if fault := _fault(each, functions):
            notice(f"left out {each.id}: {fault}")
        else:
            kept.append(each)
    if not kept:
        raise InputError("the corpus has no valid representation to build from")
    return kept


def _fault(representation: Representation, governable: frozenset[str]) -> object:
    if representation.cstructure is None:
        return "no c-structure"
    return representation.frontier_fault or next(violations(representation, governable), None)


def _require_valid(corpus: Sequence[Representation], before: frozenset[str], path: StrPath) -> None:
    """A new sentence can make a function governable, and so an old one incoherent."""
    governable = governable_functions(corpus)
    for each in corpus if governable - before else ():
        if (fault := _fault(each, governable)) and not _fault(each, before):
            raise InputError(f"the new sentences would make {each.id} invalid: {fault}", path)


def _named(corpus: list[Representation], is_taken: Callable[[str], object]) -> list[Representation]:
    """The corpus with an id of its own for each sentence: a second ``x`` becomes ``x~2``."""
    given, used = {each.id for each in corpus}, set[str]()
    numbers: dict[str, Iterator[int]] = {}
    named, repeated = [], []
    for each in corpus:
        if not each.id or each.id in used or is_taken(each.id):
            stem = f"{each.id}~" if each.id else "sentence-"
            names = (f"{stem}{n}" for n in numbers.setdefault(stem, count(2 if each.id else 1)))
            name = next(n for n in names if not (n in used or n in given or is_taken(n)))
            if each.id:
                repeated.append(name)
            each = replace(each, id=name)
        used.add(each.id)
        named.append(each)
    if repeated:
        notice(f"ids that repeat were numbered: {_some(repeated)}")
    return named


def _some(ids: Collection[str]) -> str:
    shown = ", ".join(map(repr, list(ids)[:3]))
    return shown if len(ids) <= 3 else f"{shown} and {len(ids) - 3:,} more"

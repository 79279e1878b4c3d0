"""Opening what a bag has compiled, even if another version of lfgdop compiled it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection, connect
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from lfgdop.annotate.tables import use_stored_tables
from lfgdop.dop.bag import store
from lfgdop.dop.bag.store import Meta
from lfgdop.dop.weights import Weights
from lfgdop.errors import InputError, LimitError
from lfgdop.files import StrPath
from lfgdop.files.journal import key_of
from lfgdop.lfg import Representation
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection

if TYPE_CHECKING:
    from lfgdop.dop.chart.model import Model
    from lfgdop.dop.exact.model import ExactModel
    from lfgdop.dop.judging.choices import Choices
    from lfgdop.dop.scorers import Scorer
    from lfgdop.dop.scorers.votes import Votes


@contextmanager
def up_to_date(path: StrPath) -> Iterator[tuple[Connection, Meta]]:
    """The bag with its arrays up to date, or else a copy that is compiled for this process."""
    while True:
        with store.reading(path) as database:
            meta = store.read_meta(database)
            if meta.cache_version == store.CACHE_VERSION and not meta.uncompiled:
                use_stored_tables(meta.tables)
                yield database, meta
                return
        if not catch_up(path):
            folder = _compiled_copy(Path(path).resolve(), Path(path).stat().st_mtime_ns)
            path = Path(folder.name, "bag")


def catch_up(path: StrPath) -> bool:
    """Compile and store the sentences that `bag add` has left. False if that cannot be done."""
    with store.reading(path) as database:
        meta = store.read_meta(database)
    is_current = meta.cache_version == store.CACHE_VERSION
    if is_current and meta.uncompiled:
        from lfgdop.dop.bag.amending import compile_added

        try:
            compile_added(path)
        except InputError:
            return False
    return is_current


@lru_cache(maxsize=4)
def _compiled_copy(path: Path, modified: int) -> TemporaryDirectory[str]:
    from lfgdop.dop.bag.amending import compile_added
    from lfgdop.dop.bag.updating import recompile

    folder = TemporaryDirectory()
    copy = Path(folder.name, "bag")
    with store.reading(path) as database:
        is_current = store.read_meta(database).cache_version == store.CACHE_VERSION
        if is_current:
            with closing(connect(copy)) as target:
                database.backup(target)
    if is_current:
        notice(f"{path}: compiling the added sentences for this run, as the bag cannot be written")
        compile_added(copy)
    else:
        advice = "`lfgdop bag refresh` does it for good"
        notice(f"{path}: recompiling for this version of lfgdop; {advice}")
        recompile(path, copy)
    return folder


def fingerprint(path: StrPath) -> bytes:
    """It changes with anything that a parse depends on, and is found without reading the arrays."""
    catch_up(path)
    with store.reading(path) as database:
        checksums = database.execute("SELECT name, checksum FROM compiled ORDER BY name").fetchall()
        return key_of(store.read_meta(database), store.read_ids(database), checksums)


def open_models(
    path: StrPath,
) -> tuple[Model, ExactModel | None, Callable[[], Iterator[Representation]], Choices]:
    """The chart's model, the composer if the settings need it, the corpus, and its choices."""
    from lfgdop.dop.annotated.subtrees import Subtrees
    from lfgdop.dop.chart.compiled import Compiled
    from lfgdop.dop.chart.model import Corpus, Model
    from lfgdop.text.model import TextModel

    with up_to_date(path) as (database, meta), no_collection():
        compiled = store.read_compiled(database, "chart", Compiled)
        scorer, text = read_votes(database, meta), store.read_compiled(database, "text", TextModel)
        composer = None if meta.model.is_lexical else exact_model(database, meta)
        choices = read_choices(database)
    path = Path(path).resolve()

    @contextmanager
    def unchanged() -> Iterator[Connection]:
        with up_to_date(path) as (later, now), no_collection():
            if now != meta:
                raise LimitError(f"{path} has changed since it was opened; open it again")
            yield later

    def corpus() -> Iterator[Representation]:
        with unchanged() as later:
            yield from store.read_sentences(later)

    def subtrees() -> Corpus:
        with unchanged() as later:
            rows = later.execute("SELECT id, text FROM sentences ORDER BY number")
            return Corpus(
                store.read_compiled(later, "subtrees", Subtrees), *zip(*rows, strict=True)
            )

    model = Model(compiled, scorer, text, meta.model, meta.governable, subtrees)
    return model, composer, corpus, choices


def read_choices(database: Connection) -> Choices:
    return store.read_compiled(database, "choices", dict)


def read_votes(database: Connection, meta: Meta) -> Votes:
    from lfgdop.dop.scorers.instances import Index, Instances
    from lfgdop.dop.scorers.votes import Votes

    instances = store.read_compiled(database, "instances", Instances)
    index = store.read_compiled(database, "index", Index)
    return Votes(read_scorer(database), instances, index, Weights.named(meta.weights))


def read_scorer(database: Connection) -> Scorer:
    from lfgdop.dop.scorers.counts import Counts
    from lfgdop.dop.scorers.network import Network
    from lfgdop.dop.scorers.tuned import TunedEncoder

    meta = store.read_meta(database)
    kind: Any = TunedEncoder if meta.encoder else Network if meta.settings.tagger else Counts
    return store.read_compiled(database, "scorer", kind)


def exact_model(database: Connection, meta: Meta) -> ExactModel:
    from lfgdop.dop.exact.estimators import Summary
    from lfgdop.dop.exact.model import ExactModel

    return ExactModel((), meta.model, store.read_compiled(database, "summary", Summary))

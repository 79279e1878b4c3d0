"""A bag on disk: its corpus, its settings and its fragments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from lfgdop.analysis import FragmentUse
from lfgdop.annotate.tables import use_stored_tables
from lfgdop.dop.bag import store
from lfgdop.dop.bag.opening import exact_model, up_to_date
from lfgdop.dop.bag.table_search import TableSearch
from lfgdop.dop.fragments.queries import Phrase, Query, bare_tree, depth_of, folded
from lfgdop.dop.scorers import Scorer
from lfgdop.dop.settings import PRESETS, Settings
from lfgdop.errors import InputError, LimitError, wrong_type
from lfgdop.files import StrPath
from lfgdop.formats import corpus_of, results_of
from lfgdop.lfg import Representation
from lfgdop.limits import MAX_FOUND

if TYPE_CHECKING:
    from lfgdop.dop.fragments.search import FragmentSearch

Names = str | Iterable[str] | None


def build_bag(
    corpus: Iterable[Representation],
    path: StrPath,
    settings: Settings = PRESETS["treebank"],
    contractions: Mapping[str, Sequence[str]] | None = None,
    scorer: Scorer | None = None,
    force: bool = False,
    encoder: str | None = None,
) -> Bag:
    """Write the bag of a corpus, whole or not at all.

    Without ``force``, only a bag is overwritten, and only if no added sentence is lost with it.

    Invalid representations are named on standard error and left out. A second sentence with the
    id ``x`` becomes ``x~2``. ``contractions`` tell the tokenizer the words in tokens such as *du*.
    A ``scorer`` from another bag of the same corpus saves training one. ``encoder`` names a
    Hugging Face model, or its folder, to fine-tune as the scorer.
    """
    from lfgdop.dop.bag import updating

    if not isinstance(settings, Settings):
        raise wrong_type('Settings, such as Settings.of("kaplan")', settings)
    corpus = corpus_of(results_of(corpus))
    updating.build(path, corpus, settings, contractions or {}, scorer, encoder, force)
    return Bag(path)


class Bag:
    """Holds no connection between calls, so it is safe in threads and sees updates.

    A fragment may be given as a `Representation`, or as text in the ``.lfgbank`` notation.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = path
        with store.reading(path) as database:
            meta = store.read_meta(database)
        use_stored_tables(meta.tables)
        self.settings, self.is_lexical = meta.settings, meta.model.is_lexical

    def __repr__(self) -> str:
        return f"Bag({str(self.path)!r})"

    def stats(self) -> dict[str, Any]:
        """Its sizes and settings. ``types`` is None unless the ``fragments`` table is complete."""
        with store.reading(self.path) as database:
            meta = store.read_meta(database)
        return {
            "sentences": meta.sentences,
            "words": meta.words,
            "tokens": meta.tokens,
            "types": meta.listed_types if meta.listed_depth is None else None,
            "listed_types": meta.listed_types,
            "listed_depth": meta.listed_depth,
            "settings": asdict(meta.settings),
        } | ({"encoder": meta.encoder} if meta.encoder else {})

    def sentence(self, id: str) -> Representation:
        with store.reading(self.path) as database:
            found = list(store.read_sentences(database, "WHERE id = ?", id))
        if not found:
            raise InputError(f"no sentence has the id {id!r}", self.path)
        return found[0]

    def sentences(
        self, containing: str | None = None, offset: int = 0, limit: int | None = None
    ) -> Iterator[Representation]:
        """The corpus in order, or its sentences that contain some text in any case."""
        with store.reading(self.path) as database:
            database.create_function("casefold", 1, str.casefold)
            clause = "WHERE instr(casefold(text), casefold(?)) ORDER BY number LIMIT ? OFFSET ?"
            bounds = -1 if limit is None else limit, offset
            yield from store.read_sentences(database, clause, containing or "", *bounds)

    def search(
        self,
        word: Names = None,
        category: str | None = None,
        function: Names = None,
        depth: int | None = None,
        min_count: int = 1,
        limit: int | None = 20,
    ) -> list[FragmentUse]:
        """The commonest types with some words, a root category, some functions and an exact depth.

        ``word`` and ``function`` may be lists, and a word may be several in a row: *of course*.
        A bag that `is_lexical` is searched to any depth, and any other to its ``listed_depth``.
        With nothing to go by, lone words are left out, unless there is room for every phrase.
        """
        if limit is not None and limit > MAX_FOUND:
            raise LimitError(f"a search gives at most {MAX_FOUND:,} fragments")
        query = self.query(word, category, function, depth, min_count)
        with self._fragments() as fragments:
            uses = []
            if limit and query == Query(min_count=min_count):
                uses = fragments.search(replace(query, with_lone_words=False), limit)
            if not limit or len(uses) < limit:
                uses = fragments.search(query, MAX_FOUND + 1 if limit is None else limit)
        if len(uses) > MAX_FOUND:
            raise LimitError(f"more than {MAX_FOUND:,} fragments match; give a limit")
        return sorted(uses, key=lambda use: (-use.count, depth_of(bare_tree(use.fragment))))

    def query(
        self,
        word: Names = None,
        category: str | None = None,
        function: Names = None,
        depth: int | None = None,
        min_count: int = 1,
    ) -> Query:
        """The conditions of a `search`, with the words split as this bag's corpus splits them."""
        return Query(self._phrases(_listed(word)), category, _listed(function), depth, min_count)

    def count(self, fragment: Representation | str) -> int:
        """The number of tokens of exactly this fragment, however deep it is."""
        return self.look_up(fragment).count

    def look_up(self, fragment: Representation | str) -> FragmentUse:
        """A fragment with its count, its probability and its source sentences."""
        fragment = _read(fragment)
        with self._fragments() as fragments:
            return fragments.look_up(fragment)

    def variants(self, fragment: Representation | str) -> list[FragmentUse]:
        """The types with this fragment's categories and words, whatever their f-structures."""
        fragment = _read(fragment)
        with self._fragments() as fragments:
            return fragments.variants(fragment)

    def add(
        self,
        representations: Iterable[Representation],
        if_known: str = "refuse",
        contractions: Mapping[str, Sequence[str]] | None = None,
    ) -> list[str]:
        """Count more sentences, as a rebuild would, and return their ids.

        For an id that the bag has, ``if_known`` is ``refuse``, ``replace`` or ``keep-both``.
        A parser that is already open goes on with the old counts.
        """
        from lfgdop.dop.bag import updating

        return updating.add(
            self.path, corpus_of(results_of(representations)), if_known, contractions or {}
        )

    def remove(self, ids: str | Iterable[str]) -> None:
        """Leave the bag as if it had been built without these sentences."""
        from lfgdop.dop.bag import updating

        updating.remove(self.path, [ids] if isinstance(ids, str) else ids)

    def refresh(self) -> None:
        """Count and compile everything again from the bag's own corpus."""
        from lfgdop.dop.bag import updating

        updating.recompile(self.path, self.path)

    def _phrases(self, texts: Sequence[str]) -> tuple[Phrase, ...]:
        """Each text as the corpus would split it: *doesn't* may be *does n't*."""
        from lfgdop.text.model import TextModel

        if not texts:
            return ()
        with up_to_date(self.path) as (database, _):
            model = store.read_compiled(database, "text", TextModel)
        words = set(map(folded, model.vocabulary))
        split = ([text] if folded(text) in words else model.tokenizer(text) for text in texts)
        return tuple([tuple(map(folded, phrase)) for phrase in split if phrase])

    @contextmanager
    def _fragments(self) -> Iterator[FragmentSearch | TableSearch]:
        with up_to_date(self.path) as (database, meta):
            if not meta.model.is_lexical:
                yield TableSearch(database, exact_model(database, meta))
                return
            from lfgdop.dop.annotated.subtrees import Subtrees
            from lfgdop.dop.fragments.search import FragmentSearch

            subtrees = store.read_compiled(database, "subtrees", Subtrees)
            totals = [total for (total,) in database.execute("SELECT total FROM symbols")]
            yield FragmentSearch(subtrees, meta.model, store.read_ids(database), totals)


def _listed(names: Names) -> tuple[str, ...]:
    return tuple(filter(None, [names] if isinstance(names, str) else names or ()))


def _read(fragment: Representation | str) -> Representation:
    from lfgdop.dop.sums.fragments import with_arguments
    from lfgdop.formats.lfgbank import parse_fragment

    return with_arguments(parse_fragment(fragment) if isinstance(fragment, str) else fragment)

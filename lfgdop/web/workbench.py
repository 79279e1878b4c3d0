"""The models and files that are open, and what can be done with them. Nothing here knows HTTP."""

import os
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TypeVar

from lfgdop.analysis import Analysis, Derivation, Options, Result
from lfgdop.constraints.names import Names
from lfgdop.dop.bag import Bag
from lfgdop.errors import InputError, LfgDopError, UsageError
from lfgdop.files import StrPath, read_text
from lfgdop.files.locks import sole_writer
from lfgdop.lfg import Representation, Violation, governable_functions, violations
from lfgdop.running.pools import Pool
from lfgdop.running.worker import Cancelled
from lfgdop.web import jobs
from lfgdop.web.choices import Choices
from lfgdop.web.discriminants import Decision, Readings, reading_key
from lfgdop.web.jobs import Version
from lfgdop.web.keys import sentence_key
from lfgdop.web.models import Model
from lfgdop.web.queue import Item, Queue, holds_readings, holds_sentences, text_of
from lfgdop.web.removals import Removal, Removals

T = TypeVar("T")

N_BEST = 10
_ANSWERS_KEPT = 64
_MOMENT = 0.2
"""Seconds in which a small bag takes a change, so that the next page already shows it."""


class Stale(UsageError):
    """The page that asks for a change did not show what is saved now."""


@dataclass(frozen=True, slots=True)
class Query:
    """Where readings come from: ``text`` as a model parses it, or an entry of a file.

    ``bag`` ranks the readings that are not a bag's own, and a saved choice joins it. ``pinned``
    holds the functions of one structure, whose variants in tree and features are then listed.
    """

    text: str
    model: Model | None = None
    item: Item | None = None
    bag: Model | None = None
    n_best: int | None = N_BEST
    exact: bool = False
    decisions: tuple[Decision, ...] = ()
    pinned: tuple[Decision, ...] = ()

    @property
    def key(self) -> str:
        return sentence_key(self.text)

    @property
    def searches(self) -> bool:
        """Whether the decisions constrain a search, and do not just filter a list."""
        return bool(self.model and self.model.is_bag)

    @property
    def options(self) -> Options:
        made = [d for d in (*self.pinned, *self.decisions) if d.is_constraint and self.searches]
        return Options(
            self.n_best,
            self.exact,
            objective="representation" if self.pinned else None,
            require=tuple(decision.text for decision in made if decision.accepted),
            forbid=tuple(decision.text for decision in made if not decision.accepted),
        )


class Workbench:
    def __init__(
        self, paths: Iterable[StrPath], corpus: StrPath | None = None, split: bool = False
    ) -> None:
        """``paths`` are models, and files or folders to work through. Choices go to ``corpus``.

        A text file has a sentence a line or, with ``split``, running text.
        """
        listed = list(map(Path, paths))
        self.models: list[Model] = []
        self._uploads = TemporaryDirectory(prefix="lfgdop-")
        self._readers = Pool(jobs.prepare_search)
        self._answers: OrderedDict[Hashable, Readings] = OrderedDict()
        self._remembering, self._saving = threading.Lock(), threading.Lock()
        try:
            sources = [p for p in listed if p.is_dir() or holds_readings(p) or holds_sentences(p)]
            for path in listed:
                path.stat()
                if path not in sources:
                    twins = sum(other.name == path.name for other in listed)
                    self.models.append(Model(path, path.name if twins == 1 else str(path)))
            self.choices = Choices(Path(corpus or self._default_corpus([*sources, *listed])))
            self.removals = Removals(self.choices.path.with_suffix(".removed"))
            self.queue = Queue(sources, self.choices, partial(self._sentences_in, split=split))
            self.queue.items()
            self.run(bool)  # The first search then waits for no process to start.
        except BaseException:
            self.close()
            raise

    @property
    def bags(self) -> list[Model]:
        return [model for model in self.models if model.is_bag]

    def _default_corpus(self, paths: Sequence[Path]) -> Path:
        """Beside the first bag, or else the first of the paths, wherever the server is started."""
        if self.bags:
            return self.bags[0].path.with_suffix(".choices.jsonl")
        writable = [path.resolve() for path in paths if os.access(path.resolve().parent, os.W_OK)]
        beside = [path.with_name(f"{path.stem}.choices.jsonl") for path in writable]
        # Earlier releases used the folder that the server was started in.
        earlier = [Path("choices.jsonl"), *(path.with_name("choices.jsonl") for path in writable)]
        in_use = (p for p in (*beside, *earlier) if p.exists() or p.with_suffix(".queue").exists())
        return next(in_use, [*beside, *earlier][0])

    def close(self) -> None:
        """A bag first takes the changes that are on their way."""
        for model in self.models:
            model.close()
        self._readers.close()
        self._uploads.cleanup()

    def run(self, job: Callable[..., T], *arguments: object, cancelled: Cancelled = bool) -> T:
        """A job that needs no model."""
        return self._readers.run(partial(job, *arguments), cancelled)

    def upload(self, name: str, content: bytes, split: bool = False) -> list[str]:
        """Queue a file that the browser sent. Gives each entry's key, or ``""`` if it is bad."""
        path = Path(mkdtemp(dir=self._uploads.name)) / re.sub(r"[^\w.-]|^\.", "_", name[-60:])
        path.write_bytes(content)
        try:
            entries = self._sentences_in(Version.of(path), split)
            texts = [text_of(entry) for entry in entries if entry.words]
            if not texts:
                raise InputError((entries and entries[0].error) or f"{path}: it has no sentence")
        except InputError as error:
            raise LfgDopError(str(error).replace(str(path), name)) from None
        if holds_readings(path):
            self.queue.sources.append(path)
        else:
            self.queue.add(texts)
        return [sentence_key(text_of(entry)) if entry.words else "" for entry in entries]

    def readings(self, query: Query, cancelled: Cancelled = bool) -> Readings:
        model, bag = query.model, query.bag
        source: partial[Readings]
        if query.item and query.item.file:
            source = partial(jobs.read, Version.of(query.item.file), query.item.entry)
            workers = self._readers
        elif model:
            version, workers = model.now()
            source = partial(jobs.parse, version, query.text, query.options)
        else:
            return Readings.of(Result("", tuple(query.text.split()), error="no model is loaded"))
        readings = self._remembered(source.args, workers, source, cancelled)
        if not bag or bag is model or not readings.have_trees:
            return readings
        version, workers = bag.now()
        job = partial(jobs.rank, version, readings.result, Options(n_best=None))
        ranked = self._remembered((source.args, version), workers, job, cancelled)
        return replace(ranked, sentences=readings.sentences)

    def reading(self, query: Query, key: str, cancelled: Cancelled = bool) -> Analysis:
        """A reading that a page showed, though the bag may have changed since and list others."""
        lists = [self.readings(query, cancelled)]
        with self._remembering:
            lists += self._answers.values()
        keys = {query.key, sentence_key(*lists[0].words)}
        for found in lists:
            if key in found.keys and sentence_key(*found.words) in keys:
                return found.result.analyses[found.keys.index(key)]
        for saved in map(Analysis, self.choices.saved(keys)):
            if reading_key(saved) == key:
                return saved
        raise UsageError("that reading is no longer among the analyses; ask for more of them")

    def nearest(self, query: Query) -> Representation | None:
        """The best tree under the most decisions, or else an invalid one, or else the bag's."""
        for count in range(len(query.decisions), -1, -1):
            fewer = replace(query, decisions=query.decisions[:count], pinned=())
            found = self.readings(fewer)
            if found.have_trees and (left := found.remaining(fewer.decisions)):
                return found.result.analyses[left[0]].representation
        tries = [each for each in found.result.failures if not each.details.get("piece")]
        if not tries and query.bag and query.bag is not query.model:
            tries += self.readings(Query(query.text, query.bag, bag=query.bag)).result.analyses
        return tries[0].representation if tries else None

    def derivations(
        self, query: Query, reading: Analysis, cancelled: Cancelled = bool
    ) -> tuple[Derivation, ...]:
        """The best derivations of one reading from the query's bag."""
        if not (query.bag and (shown := reading.representation) and shown.cstructure):
            return ()
        query.bag.settle()
        version, workers = query.bag.now()
        job = partial(jobs.rank, version, Result.of(shown), Options(explain=True))
        ranked = self._remembered((version, reading_key(reading)), workers, job, cancelled)
        # Ranked alone, a reading gives P(d | R), and P(d | u) is that times P(R).
        share = 1 if reading.probability is None else reading.probability
        return tuple(
            replace(derivation, probability=derivation.probability * share)
            for analysis in ranked.result.analyses
            for derivation in analysis.best_derivations
        )

    def faults(self, chosen: Representation) -> list[Violation]:
        """What keeps an analysis out of the corpus. Any function that it knows is governable."""
        if not chosen.cstructure:
            return [Violation("c-structure", 0, "only an analysis with a tree can join a corpus")]
        if fault := chosen.frontier_fault:
            return [Violation("c-structure", chosen.root, fault)]
        return list(violations(chosen, governable_functions([chosen]) | self.governable()))

    def governable(self, query: Query | None = None) -> frozenset[str]:
        """By the bags, by what is saved, and by the readings and the grammar of a query.

        One saved analysis does not make a function governable that a bag has without a governor.
        """
        saved = governable_functions(self.choices.saved())
        known = {function for bag in self.bags for function in bag.governable()}
        if saved - known:
            known |= saved.difference(*(bag.run(jobs.names).functions for bag in self.bags))
        if query:
            known |= governable_functions(self._listed(query))
        if query and query.model:
            known.update(query.model.run(jobs.governable, list(self.names(query).functions)))
        return frozenset(known)

    def names(self, query: Query) -> Names:
        """Those of the query's model and readings, of the bags, and of what is saved."""
        names = Names()
        for shown in (*self._listed(query), *self.choices.saved()):
            names.add_all(shown)
        for model in dict.fromkeys(filter(None, [*self.bags, query.model])):
            names.update(own := model.run(jobs.names))
            if model.is_bag:
                names.ungoverned |= own.functions.keys() - model.governable()
        return names

    def _listed(self, query: Query) -> list[Representation]:
        found = self.readings(replace(query, decisions=(), pinned=()))
        return [each.representation for each in found.result.analyses if each.representation]

    def saved_state(self, keys: Collection[str]) -> str:
        """What a page has seen of a sentence's entries. A change is refused if it saw others."""
        return ".".join(reading_key(Analysis(each)) for each in self.choices.saved(keys))

    def save(self, query: Query, chosen: Representation, seen: str | None = None) -> None:
        """Make an analysis the sentence's one entry in the corpus file, and then in the bags."""
        if faults := self.faults(chosen):
            raise UsageError(f"The analysis is not valid, so it is not saved: {faults[0]}")
        name = query.item.file.stem if query.item and query.item.file else ""
        with self._saving, sole_writer(self.choices.path):
            self._keep_for_undo([query.key, sentence_key(*chosen.words)], seen)
            chosen, old = self.choices.save(query.key, replace(chosen, id=chosen.id or name))
            self.queue.reopen(query.key)
            for bag in self._holding(old, query.bag):
                bag.update([chosen], [id for id in old if id != chosen.id])
        self._settle()

    def remove(self, keys: Sequence[str], seen: str | None = None) -> None:
        with self._saving, sole_writer(self.choices.path):
            self._keep_for_undo(keys, seen)
            old = self.choices.remove(keys)
            for bag in self._holding(old):
                bag.update(removed=old)
        self._settle()

    def take_out(self, query: Query, ids: Sequence[str]) -> None:
        """Remove sentences that only the query's bag has."""
        if bag := query.bag:
            stored = filter(None, (jobs.stored(Bag(bag.path), id) for id in ids))
            self.removals.change(Removal(query.key, bag.name, each) for each in stored)
            bag.update(removed=ids)
            self._settle()

    def undo(self, query: Query, keys: Collection[str], seen: str | None = None) -> None:
        """Bring back what was last removed or replaced of a sentence."""
        for removal in self.removals.of(keys)[-1:]:
            if not removal.bag:
                self.save(query, removal.analysis, seen)
            elif bag := next((bag for bag in self.bags if bag.name == removal.bag), None):
                bag.update([removal.analysis])
                bag.settle()
                if bag.failure:
                    raise UsageError(bag.failure)
            else:
                raise UsageError(f"it was taken out of {removal.bag}, which is not open")
            self.removals.change(restored=removal)

    def left_over(self, bag: Model, keys: Collection[str] | None = None) -> list[str]:
        """The ids of removed analyses that a bag still has, as after a kill."""
        saved = {each.id for each in self.choices.saved()}
        removals = [each for each in self.removals.of(keys) if each.bag in ("", bag.name)]
        return bag.keeps([each.analysis for each in removals if each.analysis.id not in saved])

    def _keep_for_undo(self, keys: Sequence[str], seen: str | None) -> None:
        if seen not in (None, self.saved_state(keys)):
            raise Stale("This sentence was saved or removed elsewhere after this page was shown.")
        self.removals.change(Removal(keys[0], "", each) for each in self.choices.saved(keys))

    def _settle(self) -> None:
        for bag in self.bags:
            bag.settle(_MOMENT)

    def _holding(self, ids: list[str], also: Model | None = None) -> list[Model]:
        """The bags that have any of these sentences, or may be about to."""
        return [
            bag
            for bag in self.bags
            if bag is also
            or (ids and bag.busy)
            or any(jobs.stored(Bag(bag.path), id) for id in ids)
        ]

    def _sentences_in(self, file: Version, split: bool) -> list[Result]:
        if holds_readings(file.path):
            return self.run(jobs.entries, file)
        if not self.models:
            raise InputError("these sentences need a model to parse them; give one", file.path)
        return self.models[0].run(jobs.split, read_text(file.path)) if split else jobs.lines(file)

    def _remembered(
        self, key: Hashable, workers: Pool, job: Callable[[], Readings], cancelled: Cancelled
    ) -> Readings:
        """Answers are kept, so that going from one reading to another parses nothing again."""
        answer = self._answers.get(key)
        if answer is None:
            answer = workers.run(job, cancelled)
        with self._remembering:
            self._answers[key] = answer
            self._answers.move_to_end(key)
            if len(self._answers) > _ANSWERS_KEPT:
                self._answers.popitem(last=False)
        return answer

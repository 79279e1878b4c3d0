"""The models and files that are open, and what can be done with them. Nothing here knows HTTP."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from lfgdop import formats
from lfgdop.analysis import Derivation, Options, Result
from lfgdop.errors import LfgDopError, UsageError
from lfgdop.files import StrPath
from lfgdop.lfg import Representation
from lfgdop.pools import Pool
from lfgdop.web import jobs
from lfgdop.web.choices import Choices
from lfgdop.web.discriminants import Readings
from lfgdop.web.jobs import Version
from lfgdop.worker import Cancelled

N_BEST = 50
_ANSWERS_KEPT = 64
_EXPLAINED_BY_PARSING = 3
"""A parser explains every reading down to the one asked for, which is too slow further down."""


@dataclass(slots=True)
class Model:
    path: Path
    name: str
    workers: Pool
    is_bag: bool = False

    @property
    def version(self) -> Version:
        return Version.of(self.path)


@dataclass(frozen=True, slots=True)
class Query:
    """Where readings come from: ``text`` as a model parses it, or an entry of a file.

    ``bag`` ranks the readings that are not a bag's own, and a saved choice joins it.
    """

    model: Model | None = None
    text: str = ""
    n_best: int | None = N_BEST
    exact: bool = False
    file: Path | None = None
    entry: int = 0
    bag: Model | None = None


class Workbench:
    def __init__(self, paths: Iterable[StrPath], corpus: StrPath | None = None) -> None:
        """``paths`` are models, and files or folders of readings. Choices go to ``corpus``."""
        listed = list(map(Path, paths))
        self.files = formats.files_in([path for path in listed if _holds_readings(path)])
        self.models: list[Model] = []
        self._uploads = TemporaryDirectory(prefix="lfgdop-")
        self._readers = Pool()
        self._entries: dict[Version, list[Result]] = {}
        self._answers: OrderedDict[Hashable, Readings] = OrderedDict()
        self._remembering, self._saving = threading.Lock(), threading.Lock()
        try:
            for path in listed:
                path.stat()
                if not _holds_readings(path):
                    twins = sum(other.name == path.name for other in listed)
                    self._open(path, path.name if twins == 1 else str(path))
            beside = self.bags[0].path.with_suffix(".choices.jsonl") if self.bags else None
            self.choices = Choices(Path(corpus or beside or "choices.jsonl"))
        except BaseException:
            self.close()
            raise

    @property
    def bags(self) -> list[Model]:
        return [model for model in self.models if model.is_bag]

    def close(self) -> None:
        for workers in (self._readers, *(model.workers for model in self.models)):
            workers.close()
        self._uploads.cleanup()

    def entries(self, file: Path, cancelled: Cancelled = bool) -> list[Result]:
        """The sentences of a file, without their analyses."""
        version = Version.of(file)
        if version not in self._entries:
            self._entries[version] = self._readers.run(partial(jobs.entries, version), cancelled)
        return self._entries[version]

    def upload(self, name: str, content: bytes) -> int:
        """Open a file that the browser sent, and give its place among the files."""
        path = Path(mkdtemp(dir=self._uploads.name)) / re.sub(r"[^\w.-]|^\.", "_", name[-60:])
        path.write_bytes(content)
        entries = self.entries(path)
        if not any(result.words for result in entries):
            cause = (entries and entries[0].error) or f"{path}: the file holds no sentence"
            raise LfgDopError(cause.replace(str(path), name))
        self.files.append(path)
        return self.files.index(path)

    def readings(self, query: Query, cancelled: Cancelled = bool) -> Readings:
        model, bag = query.model, query.bag
        source: partial[Readings]
        if query.file:
            workers, source = self._readers, partial(jobs.read, Version.of(query.file), query.entry)
        elif model:
            options = Options(query.n_best, query.exact)
            workers, source = model.workers, partial(jobs.parse, model.version, query.text, options)
        else:
            raise UsageError("no model is loaded, so there is nothing to parse with")
        readings = self._remembered(source.args, workers, source, cancelled)
        if not bag or bag is model or not readings.have_trees:
            return readings
        job = partial(jobs.rank, bag.version, readings.result, Options(n_best=None))
        return self._remembered((source.args, bag.version), bag.workers, job, cancelled)

    def derivations(
        self, query: Query, key: str, cancelled: Cancelled = bool
    ) -> tuple[Derivation, ...]:
        """The best derivations of one reading from the query's bag."""
        readings, bag = self.readings(query, cancelled), query.bag
        if not (bag and readings.have_trees):
            return ()
        place = readings.place(key)
        if bag is query.model and place < _EXPLAINED_BY_PARSING:
            options = Options(place + 1, query.exact, explain=True)
            parse = partial(jobs.parse, bag.version, query.text, options)
            parsed = bag.workers.run(parse, cancelled)
            if key in parsed.keys:
                return parsed.result.analyses[parsed.place(key)].best_derivations
        # Ranked alone, a reading gives P(d | R), and P(d | u) is that times P(R).
        reading = readings.result.analyses[place]
        alone = replace(readings.result, analyses=(reading,))
        rank = partial(jobs.rank, bag.version, alone, Options(explain=True))
        return tuple(
            replace(derivation, probability=derivation.probability * (reading.probability or 0))
            for analysis in bag.workers.run(rank, cancelled).result.analyses
            for derivation in analysis.best_derivations
        )

    def save(self, query: Query, key: str) -> Representation:
        """Save a reading to the corpus file and then add it to the bag. Twice does no more."""
        readings = self.readings(query)
        chosen = readings.result.analyses[readings.place(key)].representation
        if not (chosen and chosen.cstructure):
            raise UsageError("only an analysis with a c-structure can join a corpus")
        chosen = replace(chosen, id=f"{readings.result.id or 'chosen'}-{key}")
        with self._saving:
            self.choices.save(chosen)
            if query.bag:
                try:
                    query.bag.workers.run(partial(jobs.add, query.bag.path, chosen))
                except (LfgDopError, OSError) as error:
                    saved = f"The reading is saved in {self.choices.path}"
                    raise LfgDopError(f"{saved}, but it could not join the bag: {error}") from None
        return chosen

    def _open(self, path: Path, name: str) -> None:
        model = Model(path, name, Pool(partial(jobs.prepare, path)))
        self.models.append(model)
        model.is_bag = model.workers.run(partial(jobs.is_bag, model.version))

    def _remembered(
        self, key: Hashable, workers: Pool, job: Callable[[], Readings], cancelled: Cancelled
    ) -> Readings:
        """Answers are kept, so that deciding on a discriminant parses nothing again."""
        answer = self._answers.get(key)
        if answer is None:
            answer = workers.run(job, cancelled)
        with self._remembering:
            self._answers[key] = answer
            self._answers.move_to_end(key)
            if len(self._answers) > _ANSWERS_KEPT:
                self._answers.popitem(last=False)
        return answer


def _holds_readings(path: Path) -> bool:
    name = formats.format_of(path)
    return path.is_dir() or (name is not None and formats.FORMATS[name].readable)

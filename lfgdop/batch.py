"""Parsing many sentences: as a stream, in several processes, and going on after a kill."""

from __future__ import annotations

import io
import json
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from hashlib import file_digest
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, TypeVar

from lfgdop import formats
from lfgdop.analysis import DEFAULTS, Options, Parser, Result, Sentence
from lfgdop.dag.model_file import is_model
from lfgdop.errors import InputError, LfgDopError, UsageError
from lfgdop.files import StrPath, writing
from lfgdop.formats.jsonl import result_from_record
from lfgdop.formats.sentences import read_sentences
from lfgdop.journal import Journal, journal_path, key_of
from lfgdop.locks import sole_writer
from lfgdop.models import load
from lfgdop.progress import notice, track
from lfgdop.runtime import no_collection

CHUNK, NEURAL_CHUNK = 16, 512
"""Sentences in a worker's task. A neural model sorts as many into batches of like length."""
_DOCUMENTS = ("svg", "html", "latex", "xle")
"""Formats whose records cannot just be joined. They travel as JSON."""
_SEPARATORS = {"text": "\n", "lfgbank": "\n"}

T = TypeVar("T")
Item = Sentence | tuple[str, str]
"""Tokens, or an id and a text to tokenise."""


@dataclass(frozen=True)
class Batch:
    """A run's model, options and output format. Every way of running it writes the same.

    ``jobs`` is a number of processes. ``scheduler`` is the address of a Dask scheduler, whose
    workers must find the model at the same path.
    """

    model: StrPath
    options: Options = DEFAULTS
    format: str = "json"
    rank_with: StrPath | None = None
    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs < 1 or (self.scheduler and self.jobs > 1):
            raise UsageError("give --jobs 1 or more, or else --scheduler")
        if self.format not in formats.FORMATS:
            raise UsageError(f"no format is called {self.format}")

    def write(self, sentences: Iterable[str | Sentence], stream: TextIO) -> None:
        """Write each sentence's record as soon as those before it are written."""
        task = self._task(stream.isatty(), pinned=self._is_shared_out)
        with closing(self._records(task, _items(sentences))) as records:
            self._join(records, stream)

    def save(self, sentences: Iterable[str | Sentence], path: StrPath) -> None:
        """Write a file, whole or not at all, and take up what a killed run had finished."""
        task, kept = self._task(for_terminal=False, pinned=True), journal_path(Path(path))
        with sole_writer(path):
            kept.touch()
            try:
                with kept.open("rb+") as file:
                    journal = Journal(file)
                    self._complete(journal, task, _items(sentences))
                    with writing(path) as stream:
                        self._join(iter(journal), stream)
                    file.truncate(0)
            finally:
                if not kept.stat().st_size:
                    kept.unlink()

    def _complete(self, journal: Journal, task: _Task, items: Iterator[Item]) -> None:
        run = key_of(_code_stamp(), task.digests, task.options, task.format)
        done, rest = 0, items
        for item in items:
            if not journal.has_next(key_of(run, item)):
                rest = chain([item], items)
                break
            done += 1
        if done:
            notice(f"resuming after {done:,} sentences")
        keys: deque[bytes] = deque()
        noted = _noting(rest, lambda item: keys.append(key_of(run, item)))
        with closing(self._records(task, noted)) as records:
            for record in records:
                journal.append(keys.popleft(), record)
        journal.drop_rest()

    @property
    def _is_shared_out(self) -> bool:
        return self.jobs > 1 or self.scheduler is not None

    def _task(self, for_terminal: bool, pinned: bool) -> _Task:
        paths = [Path(path) for path in (self.model, self.rank_with) if path is not None]
        if self._is_shared_out:
            paths = [path.absolute() for path in paths]
        format = "json" if self.format in _DOCUMENTS else self.format
        digests = _digests(paths) if pinned else None
        return _Task(tuple(paths), digests, self.options, format, for_terminal)

    def _records(self, task: _Task, items: Iterator[Item]) -> Generator[str, None, None]:
        # On a terminal the records are their own progress, and a bar would be drawn over them.
        tracked: Callable[[Iterator[str]], Iterator[str]]
        tracked = iter if task.for_terminal else partial(track, description="Parsing")
        if not self._is_shared_out:
            yield from tracked(task.records(task.load(), items))
            return
        from lfgdop.pools import cluster_pool, local_pool

        size = NEURAL_CHUNK if is_model(self.model) else CHUNK
        # The first task is sent even if it is empty, so that a bad model is always reported.
        chunks = chain([list(islice(items, size))], iter(lambda: list(islice(items, size)), []))
        with cluster_pool(self.scheduler) if self.scheduler else local_pool(self.jobs) as pool:
            yield from tracked(chain.from_iterable(pool.map(partial(_work, task), chunks)))

    def _join(self, records: Iterator[str], stream: TextIO) -> None:
        if self.format in _DOCUMENTS:
            results = (result_from_record(json.loads(record)) for record in records)
            formats.write(results, stream, self.format)
            return
        for number, record in enumerate(records):
            stream.write(_SEPARATORS.get(self.format, "") * bool(number) + record)
            stream.flush()


@dataclass(frozen=True)
class _Task:
    """All that a worker needs. ``digests`` pin the contents of the model and the ranking bag."""

    paths: tuple[Path, ...]
    digests: tuple[bytes, ...] | None
    options: Options
    format: str
    for_terminal: bool

    def load(self) -> Parser:
        with no_collection():
            parser = load(self.paths[0])
            if len(self.paths) > 1:
                from lfgdop.dop.parser import BagParser, Ranked

                parser = Ranked(parser, BagParser.open(self.paths[1]))
        if self.digests and self.digests != _digests(self.paths):
            raise InputError("not the model that the run began with; start again", self.paths[0])
        return parser

    def records(self, parser: Parser, items: Iterable[Item]) -> Iterator[str]:
        sentences = (
            item
            if isinstance(item, Sentence)
            else Sentence(item[0], tuple(parser.tokenize(item[1])))
            for item in items
        )
        for result in each_on_its_own(parser, sentences, self.options):
            buffer = _Terminal() if self.for_terminal else io.StringIO()
            formats.write([result], buffer, self.format)
            yield buffer.getvalue()


class _Terminal(io.StringIO):
    """Text on its way to a terminal, and so to be fitted to that."""

    def isatty(self) -> bool:
        return True


_turn = threading.Lock()
_load_once = lru_cache(maxsize=1)(_Task.load)


def _work(task: _Task, items: list[Item]) -> list[str]:
    # A Dask worker may have several threads, and they share the one parser.
    with _turn:
        return list(task.records(_load_once(task), items))


def each_on_its_own(
    parser: Parser, sentences: Iterable[Sentence], options: Options
) -> Iterator[Result]:
    """Parse, and give a sentence that breaks the parser an error record while the rest go on."""
    unanswered: deque[Sentence] = deque()
    source = _noting(sentences, unanswered.append)
    while True:
        try:
            for result in parser.parse(source, options):
                unanswered.popleft()
                yield result
            return
        except (LfgDopError, OSError):
            raise
        except Exception:
            if not unanswered:
                raise
        while unanswered:
            yield _alone(parser, unanswered.popleft(), options)


def _alone(parser: Parser, sentence: Sentence, options: Options) -> Result:
    try:
        return next(parser.parse([sentence], options))
    except Exception as error:
        cause = f"the parser failed: {type(error).__name__}: {error}"
        notice(f"sentence {sentence.id}: {cause}")
        return Result(sentence.id, sentence.words, exact=False, error=cause)


def _items(sentences: Iterable[str | Sentence]) -> Iterator[Item]:
    for number, sentence in enumerate(sentences, 1):
        yield (str(number), sentence) if isinstance(sentence, str) else sentence


def _noting(items: Iterable[T], note: Callable[[T], None]) -> Iterator[T]:
    for item in items:
        note(item)
        yield item


def _digests(paths: Iterable[Path]) -> tuple[bytes, ...]:
    digests = []
    for path in chain.from_iterable(map(_files_of, paths)):
        with path.open("rb") as file:
            digests.append(file_digest(file, "sha256").digest())
    return tuple(digests)


def _code_stamp() -> list[int]:
    """It changes with any edit to lfgdop, as a version number need not."""
    return [path.stat().st_mtime_ns for path in sorted(Path(__file__).parent.rglob("*.py"))]


def _files_of(model: Path) -> list[Path]:
    if model.suffix != ".lfg":
        return [model]
    from lfgdop.rules.config import Config

    return [model, *dict.fromkeys(section.place.path for section in Config.read(model).sections)]


def sentences_in(path: StrPath) -> Iterator[str | Sentence]:
    """A file's lines that are not blank, still untokenised, or a CoNLL-U file's tokens."""
    is_text = formats.format_of(path) != "conllu"
    return (
        each.words[0] if is_text else each for each in read_sentences(path, lambda line: [line])
    )

"""Parsing many sentences: as a stream, in several processes, and going on after a kill."""

from __future__ import annotations

import io
import json
import re
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from hashlib import file_digest
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, TypeVar

from lfgdop import formats
from lfgdop.analysis import DEFAULTS, Options, Parser, Result, Sentence
from lfgdop.dag.model_file import is_model
from lfgdop.errors import InputError, LfgDopError, UsageError
from lfgdop.files import PRIVATE, StrPath, writing
from lfgdop.files.journal import Journal, journal_path, key_of
from lfgdop.files.locks import sole_writer
from lfgdop.formats.jsonl import result_from_record
from lfgdop.formats.sentences import Line, numbered, split, tokenized
from lfgdop.models import files_of, load, require_known_names
from lfgdop.running.progress import notice, track
from lfgdop.running.runtime import no_collection
from lfgdop.text import GivenWords, Tokenizer, realigned

CHUNK, NEURAL_CHUNK = 16, 512
"""Sentences in a worker's task. A neural model sorts as many into batches of like length."""
_DOCUMENTS = ("svg", "html", "latex", "xle")
"""Formats whose records cannot just be joined. They travel as JSON."""
_INNER_END = re.compile(r"[^\W\d]{2}[.?!][\"”’)]? +[\"“‘(]?\w|[。？！]\w")
_SEPARATORS = {"text": "\n", "lfgbank": "\n"}

T = TypeVar("T")
Given = str | Line | Sentence
Item = Sentence | tuple[str, Line]
"""Tokens, or an id and a text to tokenise."""
Record = tuple[str, str | None]
"""What is written for a sentence, and the notice if it failed."""


@dataclass(frozen=True)
class Batch:
    """A run's model, options and output format. Every way of running it writes the same.

    ``jobs`` is a number of processes. ``scheduler`` is the address of a Dask scheduler, whose
    workers must find the model at the same path. With ``split``, strings are the lines of running
    text. With ``tokenized``, their words are what white space divides.
    """

    model: StrPath
    options: Options = DEFAULTS
    format: str = "json"
    rank_with: StrPath | None = None
    jobs: int = 1
    scheduler: str | None = None
    split: bool = False
    tokenized: bool = False

    def __post_init__(self) -> None:
        if self.jobs < 1 or (self.scheduler and self.jobs > 1):
            raise UsageError("give --jobs 1 or more, or else --scheduler")
        if self.format not in formats.FORMATS:
            raise UsageError(f"no format is called {self.format}")

    def write(self, sentences: Iterable[Given], stream: TextIO) -> None:
        """Write each sentence's record as soon as those before it are written."""
        task = self._task(stream.isatty(), pinned=self._is_shared_out)
        with closing(self._records(task, self._items(task, sentences))) as records:
            self._join(records, stream)

    def save(self, sentences: Iterable[Given], path: StrPath) -> None:
        """Write a file, whole or not at all, and take up what a killed run had finished."""
        kept = journal_path(Path(path))
        with sole_writer(path):
            kept.touch(PRIVATE)
            try:
                with writing(path) as stream, kept.open("rb+") as file:
                    task, journal = self._task(for_terminal=False, pinned=True), Journal(file)
                    self._complete(journal, task, self._items(task, sentences))
                    self._join(iter(journal), stream)
                kept.write_bytes(b"")
            finally:
                if not kept.stat().st_size:
                    kept.unlink()

    def _complete(self, journal: Journal, task: _Task, items: Iterator[Item]) -> None:
        run = key_of(_code_stamp(), task.digests, task.options, task.format, task.tokenized)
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
        return _Task(tuple(paths), digests, self.options, format, for_terminal, self.tokenized)

    def _items(self, task: _Task, given: Iterable[Given]) -> Iterator[Item]:
        if self.split:
            return split(given, task.tokenizer(task.parser))
        return numbered(given) if self.tokenized else _hinting(numbered(given))

    def _records(self, task: _Task, items: Iterator[Item]) -> Generator[str, None, None]:
        with closing(self._work_on(task, items)) as records:
            # On a terminal the records are their own progress, and a bar would be drawn over them.
            for record, failure in records if task.for_terminal else track(records, "Parsing"):
                if failure:
                    notice(failure)
                yield record

    def _work_on(self, task: _Task, items: Iterator[Item]) -> Generator[Record, None, None]:
        if not self._is_shared_out:
            yield from task.records(task.parser, items)
            return
        from lfgdop.running.pools import cluster_pool, local_pool

        size = NEURAL_CHUNK if is_model(self.model) else CHUNK
        # The first task is sent even if it is empty, so that a bad model is always reported.
        chunks = chain([list(islice(items, size))], iter(lambda: list(islice(items, size)), []))
        with cluster_pool(self.scheduler) if self.scheduler else local_pool(self.jobs) as pool:
            yield from chain.from_iterable(pool.map(partial(_work, replace(task)), chunks))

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
    tokenized: bool

    @cached_property
    def parser(self) -> Parser:
        return self.load()

    def load(self) -> Parser:
        with no_collection():
            parser = load(self.paths[0])
            require_known_names(parser, self.options)
            if len(self.paths) > 1:
                from lfgdop.dop.parser import BagParser, Ranked

                parser = Ranked(parser, BagParser.open(self.paths[1]))
        if self.digests and self.digests != _digests(self.paths):
            raise InputError("not the model that the run began with; start again", self.paths[0])
        return parser

    def records(self, parser: Parser, items: Iterable[Item]) -> Iterator[Record]:
        tokenizer = self.tokenizer(parser)
        sentences = (tokenized(item, tokenizer) for item in items)
        for result in with_text(partial(each_on_its_own, parser, options=self.options), sentences):
            buffer = _Terminal() if self.for_terminal else io.StringIO()
            formats.write([result], buffer, self.format)
            yield buffer.getvalue(), formats.failure(result)

    def tokenizer(self, parser: Parser) -> Tokenizer:
        return GivenWords(str.split) if self.tokenized else tokenizer_of(parser)


class _Terminal(io.StringIO):
    """Text on its way to a terminal, and so to be fitted to that."""

    def isatty(self) -> bool:
        return True


_turn = threading.Lock()
_load_once = lru_cache(maxsize=1)(_Task.load)


def _work(task: _Task, items: list[Item]) -> list[Record]:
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
        return Result(sentence.id, sentence.words, exact=False, error=cause)


def tokenizer_of(parser: Parser) -> Tokenizer:
    return getattr(parser, "tokenizer", None) or GivenWords(parser.tokenize)


def with_text(
    parse: Callable[[Iterable[Sentence]], Iterator[Result]], sentences: Iterable[Sentence]
) -> Iterator[Result]:
    """Parse, and give each result the text of its sentence."""
    waiting: deque[Sentence] = deque()
    for result in parse(_noting(sentences, waiting.append)):
        sentence = waiting.popleft()
        surface = sentence.surface
        # A grammar may join or cut the words that it is given.
        if surface and result.words != sentence.words:
            surface = realigned(result.words, replace(surface, misc=()))
        yield result.with_surface(surface)


def _hinting(items: Iterator[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        if not isinstance(item, Sentence) and _holds_several(item[1].text):
            notice(f"sentence {item[0]} looks like several; --split finds those of running text")
            break
    yield from items


def _holds_several(text: str) -> bool:
    return bool(_INNER_END.search(text)) and len(list(islice(Tokenizer().split([text]), 2))) > 1


def _noting(items: Iterable[T], note: Callable[[T], None]) -> Iterator[T]:
    for item in items:
        note(item)
        yield item


def _digests(paths: Iterable[Path]) -> tuple[bytes, ...]:
    return tuple(map(_digest, chain.from_iterable(map(files_of, paths))))


def _digest(path: Path) -> bytes:
    from lfgdop.dop.bag import opening, store

    if store.format_version(path):
        return opening.fingerprint(path)
    with path.open("rb") as file:
        return file_digest(file, "sha256").digest()


def _code_stamp() -> list[int]:
    """It changes with any edit to lfgdop, as a version number need not."""
    return [path.stat().st_mtime_ns for path in sorted(Path(__file__).parent.rglob("*.py"))]

"""Running a parser on the sentences of gold data, and timing it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from time import monotonic, process_time
from typing import TypeVar

from lfgdop.analysis import DEFAULTS, Options, Parser, Result, Sentence
from lfgdop.running.progress import notice, track

T = TypeVar("T")
QUIET_SECONDS = 20


def with_progress(items: Iterable[T], name: str, total: int) -> Iterator[T]:
    """Under a bar on a terminal. A log gets a line whenever the work has been silent for long."""
    start = last = monotonic()
    for done, item in enumerate(track(items, name, total), 1):
        yield item
        if (now := monotonic()) - last >= QUIET_SECONDS and not sys.stderr.isatty():
            left, last = (now - start) * (total - done) / done, now
            notice(f"{name}: {done:,} of {total:,}, about {left:,.0f} s to go")


def sentences_of(gold: Sequence[Result]) -> list[Sentence]:
    """The words alone: a parser sees none of the gold annotation."""
    return [Sentence(entry.id, entry.words) for entry in gold]


def timed_parse(
    parser: Parser, sentences: Sequence[Sentence], name: str, options: Options = DEFAULTS
) -> tuple[list[Result], float]:
    """The results and their CPU seconds, not counting what the first use of a parser sets up."""
    list(parser.parse([min(sentences, key=lambda sentence: len(sentence.words))], options))
    start = process_time()
    results = list(with_progress(parser.parse(sentences, options), name, len(sentences)))
    return results, process_time() - start

"""The speed of every reader, on an input and on four times as much, and of the writers.

python benchmarks/readers.py $DATA
"""

import io
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from lfgdop import formats

SAMPLE = 300
GROWTH = 4


def timed(entries: Callable[[], Iterable[object]]) -> tuple[int, float]:
    start = time.process_time()
    return sum(1 for _ in entries()), time.process_time() - start


def first_blocks(path: Path, separator: str = "\n\n") -> str:
    return separator.join(path.read_text("utf-8").split(separator)[:SAMPLE]) + separator


def written(source: Path, trees: Path | None, format: str, folder: Path) -> str:
    with (folder / "written").open("w+", encoding="utf-8") as stream:
        formats.write(islice(formats.read(source, trees), SAMPLE), stream, format)
        stream.seek(0)
        return stream.read() + "\n"


def samples(data: Path, folder: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each reader's name, and the text of its files by extension."""
    gum, trees = data / "gum/dev.conllu", data / "gum/dev.ptb"
    sbn = data / "pmb-5.1.0/en/dev.sbn"
    yield "json (GUM)", {".jsonl": written(gum, trees, "json", folder)}
    yield "lfgbank (GUM)", {".lfgbank": written(gum, trees, "lfgbank", folder)}
    prolog = written(gum, trees, "xle", folder)
    yield "xle (GUM)", {".pl": prolog}
    yield "xle (GUM, without lfgdop's note)", {".pl": re.sub(r",\n\t'lfgdop'\(.*", "", prolog)}
    norwegian = formats.files_in(data / "xle/norwegian")
    yield "xle (Norwegian, packed)", {".pl": "\n".join(f.read_text("utf-8") for f in norwegian)}
    yield "conllu with trees (GUM)", {".conllu": first_blocks(gum), ".ptb": first_blocks(trees)}
    yield "conllu (Wolof)", {".conllu": first_blocks(data / "ud-wolof/wo_wtb-ud-dev.conllu")}
    yield "ptb (CRAFT)", {".ptb": first_blocks(data / "craft/17194222.tree", "\n")}
    yield "clauses (PMB)", {".clauses": first_blocks(data / "pmb-2.2.0/dev.txt")}
    yield "sbn (PMB)", {".sbn": first_blocks(sbn, "\n")}
    yield "penman (PMB)", {".penman": written(sbn, None, "penman", folder)}


def readers(data: Path, folder: Path) -> None:
    print(f"| Reader | ms a sentence | Time for {GROWTH} times the input |\n|---|---|---|")
    for name, texts in samples(data, folder):
        paths = [folder / f"sample{extension}" for extension in texts]
        seconds = {}
        for copies in 1, GROWTH:
            for path, text in zip(paths, texts.values(), strict=True):
                path.write_text(text * copies, "utf-8")
            # The better of two runs, since the first pays for imports.
            read = partial(formats.read, paths[0], paths[1:])
            count, seconds[copies] = min(timed(read), timed(read))
        growth = seconds[GROWTH] / seconds[1]
        print(f"| {name} | {1000 * seconds[GROWTH] / count:.2f} | {growth:.1f} |")


def writers(data: Path) -> None:
    """On analyses with no arcs of their own, as a parser gives them."""
    corpus = formats.read_corpus(data / "gum/dev.conllu", data / "gum/dev.ptb")[:SAMPLE]
    parses = [replace(each, dependencies=()) for each in corpus]
    print("\n| Writer | ms a sentence |\n|---|---|")
    for format in ("json", "conllu", "ptb", "triples", "lfgbank", "xle"):
        formats.write(parses[:1], io.StringIO(), format)
        start = time.process_time()
        formats.write(parses, io.StringIO(), format)
        print(f"| {format} | {1000 * (time.process_time() - start) / len(parses):.2f} |")


def main(data: Path) -> None:
    with TemporaryDirectory() as folder:
        readers(data, Path(folder))
    writers(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

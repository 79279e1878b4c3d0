"""Reading files to score.

A treebank's own arcs and trees are kept beside its conversion to LFG, so that ``clas`` and
``brackets`` depend on no converter and count the sentences that do not convert.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.errors import InputError
from lfgdop.files import numbered_lines, plain_name, read_text
from lfgdop.formats import Paths
from lfgdop.lfg import Dependency, Node, Representation, canonical
from lfgdop.meaning import Meaning

LINE = "line of file"
"""In ``details``: the line of an entry that has one to itself, and the number of lines."""
NUMBERED = "numbered"
"""In ``details``: the entry's id is only its place in the file."""
_RECORD_STARTS = {
    "json": r"^\{",
    "ptb": r"^\S",
    "conllu": r"(?<=\n\n)\S",
    "penman": r"(?<=\n\n)[#(]",
    "lfgbank": r"^sentence\b",
    "xle": r"^fstructure\(",
}
"""Where the next entry starts, even if the last one is broken."""


def read_gold(paths: Paths, trees: Paths | None = None) -> list[Result]:
    """Every entry with its one reading. One that has none keeps its place, with an ``error``."""
    return [formats.settle(entry) for entry in _read(paths, trees)]


def read_predicted(paths: Paths, keep_projected_trees: bool = True) -> list[Result]:
    """Every sentence with its analyses, best first. One that cannot be read has an ``error``.

    A CoNLL-U file has no trees, but conversion projects some from its arcs. They can be held
    against gold trees that were projected too, and not against a treebank's own.
    """
    results = []
    for named in formats.files_in(paths):
        with formats.rereadable(named) as path:
            try:
                results += list(_read(path, None))
            except InputError as error:
                salvaged = list(_each_on_its_own(path, named))
                is_right_kind = formats.format_by_content(path) == formats.input_format(path)
                if not any(is_right_kind or each.words or each.analyses for each in salvaged):
                    raise InputError(error.cause, named, error.line) from None
                results += salvaged
    if keep_projected_trees:
        return results
    return [_without_tree(result) if own_arcs(result) else result for result in results]


def first_representation(result: Result) -> Representation | None:
    return result.analyses[0].representation if result.analyses else None


def first_meaning(result: Result) -> Meaning | None:
    return result.analyses[0].meaning if result.analyses else None


def own_arcs(result: Result) -> tuple[Dependency, ...]:
    """The arcs that a CoNLL-U file gives this sentence, if it comes from one."""
    arcs = result.details.get("arcs")
    return arcs if isinstance(arcs, tuple) else ()


def tree_of(result: Result) -> Node | None:
    """The tree that a file of trees gives this sentence, or else its first analysis's."""
    if isinstance(tree := result.details.get("tree"), Node):
        return tree
    representation = first_representation(result)
    return representation.cstructure if representation else None


def _read(paths: Paths, trees: Paths | None) -> Iterator[Result]:
    with ExitStack() as stack:
        files, tree_files = (
            [stack.enter_context(formats.rereadable(path)) for path in formats.files_in(named)]
            for named in (paths, trees or ())
        )
        every = formats.entries(files, tree_files, sources=True)
        for path, entries in groupby(every, itemgetter(0)):
            format = formats.input_format(path)
            results = [result for _, result in entries]
            lines = _lines(path, format, len(results))
            is_numbered = format == "sbn" or (format == "penman" and "::id" not in read_text(path))
            for result in results:
                said = next(lines, {}) | ({NUMBERED: True} if is_numbered else {})
                yield replace(result, details={**result.details, **said}) if said else result


def _lines(path: Path, format: str, entries: int) -> Iterator[dict[str, Any]]:
    if format in ("json", "ptb", "sbn"):
        filled = [bool(line.strip()) for _, line in numbered_lines(path)]
        if sum(filled) == entries:
            yield from ({LINE: (n, len(filled))} for n, has in enumerate(filled, 1) if has)


def _each_on_its_own(path: Path, name: Path) -> Iterator[Result]:
    """The entries of a file in which some are broken."""
    format = formats.input_format(path)
    if format not in _RECORD_STARTS:
        return
    text = read_text(path)
    starts = [found.start() for found in re.finditer(_RECORD_STARTS[format], text, re.MULTILINE)]
    line, count, lines = 1, 0, text.removesuffix("\n").count("\n") + 1
    with TemporaryDirectory() as folder:
        piece = Path(folder, plain_name(path).stem + formats.FORMATS[format].extensions[0])
        for start, end in pairwise([0, *starts, len(text)]):
            record = text[start:end]
            if any(row.strip() and row[0] not in "#%" for row in record.split("\n")):
                piece.write_text(record, "utf-8")
                try:
                    results = list(_read(piece, None))
                except InputError as error:
                    place = line + (error.line or 1) - 1
                    results = [Result("", (), error=str(InputError(error.cause, name, place)))]
                for result in results:
                    count += 1
                    named = result.id not in ("", "1", f"{piece.stem}-1")
                    said = {LINE: (line, lines)} | ({} if named else {NUMBERED: True})
                    yield replace(
                        result,
                        id=result.id if named else str(count),
                        error=result.error and result.error.replace(f"{piece}:1", f"{name}:{line}"),
                        details={**result.details, **said},
                    )
            line += record.count("\n")


def _without_tree(result: Result) -> Result:
    if not (representation := first_representation(result)):
        return result
    bare = replace(canonical(representation), cstructure=None)
    return replace(result, analyses=(replace(result.analyses[0], representation=bare),))

"""The file formats: which there are, how a file is told to be in one, and reading and writing."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, TextIO, cast

from lfgdop.analysis import Analysis, Result
from lfgdop.errors import InputError, UsageError, wrong_type
from lfgdop.files import StrPath, numbered_lines, plain_name
from lfgdop.lfg import Representation, identity
from lfgdop.running.progress import notice

Paths = StrPath | Iterable[StrPath]


@dataclass(frozen=True, slots=True)
class Format:
    """``opening`` matches the first line of such a file that is not blank or a comment."""

    module: str
    extensions: tuple[str, ...]
    opening: str
    readable: bool = True

    @property
    def is_view(self) -> bool:
        return self.module.startswith("views.")

    def load(self) -> ModuleType:
        return import_module(f"lfgdop.{self.module}")


FORMATS = {
    "json": Format("formats.jsonl", (".jsonl", ".json", ".ndjson"), r'(\[\s*)?\{\s*("|$)|\[$'),
    "lfgbank": Format(
        "formats.lfgbank",
        (".lfgbank",),
        r"sentence \S+$|sentence \"|words \[|\[[^\s\]]+ .*\]|\[\w+$",
    ),
    "conllu": Format("formats.conllu", (".conllu", ".conll"), r"\d[\d.-]*(\t[^\t]*){9}"),
    "xle": Format("formats.xle", (".pl",), r"fstructure\("),
    "penman": Format("formats.penman", (".penman", ".amr"), r"\(\s*[a-z]\w*\s*/\s"),
    "ptb": Format("formats.ptb", (".ptb", ".mrg", ".tree", ".trees", ".psd"), r"\("),
    "clauses": Format("formats.clauses", (".clauses", ".clf"), r"[a-z]\d+ \S+ \S+"),
    "sbn": Format("formats.sbn", (".sbn",), r"(.*\t)?([A-Z]+ <\d+ )*\S+\.[nvarx]\.\d\d"),
    "triples": Format("formats.triples", (".triples",), r"[^\s(]+\(.*,.*\)", readable=False),
    "svg": Format("views.svg", (".svg",), r"<\?xml|<svg", readable=False),
    "html": Format("views.html", (".html", ".htm"), r"(?i:<!doctype html|<html)", readable=False),
    "latex": Format("views.latex", (".tex",), r"\\[a-z]", readable=False),
    "text": Format("views.text", (".txt",), r"(?!)", readable=False),
}
_BY_EXTENSION = {ending: name for name, entry in FORMATS.items() for ending in entry.extensions}
_ARCHIVES = (".zip", ".tar", ".tgz", ".zst")
_passed_over: set[Path] = set()
"""Files in folders that have been named already, since a command lists a folder several times."""
_OPENING_LETTERS = 1 << 12


def format_of(path: StrPath) -> str | None:
    """The format that a file name's extension implies."""
    return _BY_EXTENSION.get(plain_name(path).suffix.lower())


def opening_of(path: StrPath) -> str:
    """A file's first line that is not blank or a comment."""
    lines = (line.strip() for _, line in numbered_lines(path, strict=False))
    said = (line for line in lines if line and not line.startswith(("#", "%", "*x*")))
    return next(said, "")[:_OPENING_LETTERS]


def format_by_content(path: StrPath) -> str | None:
    """The format that a file's opening looks like."""
    opening = opening_of(path)
    return next((name for name, entry in FORMATS.items() if re.match(entry.opening, opening)), None)


def input_format(path: StrPath) -> str:
    """The format to read a file in: by its extension or, where that does not tell, its opening."""
    name = format_of(path)
    if name in (None, "text"):
        name = format_by_content(path)
    if name is None or not FORMATS[name].readable:
        known = ", ".join(entry.extensions[0] for entry in FORMATS.values() if entry.readable)
        raise InputError(f"not in a format that lfgdop reads ({known})", path)
    return name


def files_in(paths: Paths) -> list[Path]:
    """The files named, with each folder replaced by the corpus files under it, in natural order."""
    files = []
    is_many = isinstance(paths, Iterable) and not isinstance(paths, str)
    for name in cast(Iterable[object], paths if is_many else [paths]):
        if not isinstance(name, str | PathLike):
            raise wrong_type("the path of a file or a folder", name)
        path = Path(name)
        files.extend(_corpus_files(path) if path.is_dir() else [path])
    return files


def _corpus_files(folder: Path) -> list[Path]:
    """Files with a readable format's extension. One with another that looks as much is named."""
    files = []
    for path in sorted(folder.rglob("*"), key=_natural_order):
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts):
            if (name := format_of(path)) and FORMATS[name].readable:
                files.append(path)
            elif name in (None, "text") and path not in _passed_over and _looks_readable(path):
                _passed_over.add(path)
                notice(f"{path} is passed over for its extension; name it to have it read")
    if not files:
        raise InputError("the folder holds no file in a format that lfgdop reads", folder)
    return files


def _looks_readable(path: Path) -> bool:
    with suppress(InputError, OSError):
        name = format_by_content(path)
        return path.suffix.lower() in _ARCHIVES or bool(name and FORMATS[name].readable)
    return False


def _natural_order(path: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", str(path))
    return [*(int(part) if i % 2 else part for i, part in enumerate(parts)), str(path)]


def read(paths: Paths, trees: Paths | None = None, all_readings: bool = False) -> Iterator[Result]:
    """The entries of files and folders in any format, in order.

    ``trees`` are bracketed trees, a file for each CoNLL-U file. A packed XLE file gives its
    selected reading, or with ``all_readings`` every one.
    """
    return (result for _, result in entries(paths, trees, all_readings))


def entries(
    paths: Paths, trees: Paths | None = None, all_readings: bool = False, sources: bool = False
) -> Iterator[tuple[Path, Result]]:
    """What `read` gives, each with the file that it is from.

    With ``sources``, a treebank's own ``arcs`` and ``tree`` are in each entry's ``details``.
    """
    tree_files = files_in(trees or ())
    files = files_in(paths)
    if any(format_of(path) == "conllu" for path in files):
        paired = {path.resolve() for path in tree_files}
        files = [path for path in files if path.resolve() not in paired]
    with ExitStack() as stack:
        copies = [stack.enter_context(rereadable(path)) for path in files]
        try:
            names = [input_format(copy) if _has_text(copy) else None for copy in copies]
            if tree_files and names.count("conllu") not in (0, len(tree_files)):
                raise UsageError(
                    f"give --trees once for each CoNLL-U file: there are {names.count('conllu')} "
                    f"such files and {len(tree_files)} of trees"
                )
            for path, copy, name in zip(files, copies, names, strict=True):
                if name is None:
                    notice(f"{path}: the file is empty")
                    continue
                reader = FORMATS[name].load().read
                if name == "conllu":
                    results = reader(copy, tree_files.pop(0) if tree_files else None, sources)
                elif name == "ptb":
                    results = reader(copy, sources)
                else:
                    results = reader(copy, all_readings) if name == "xle" else reader(copy)
                yield from ((path, result) for result in results)
        except InputError as error:
            if error.path in copies and error.path not in files:
                raise InputError(error.cause, "standard input", error.line) from None
            raise


def _has_text(path: Path) -> bool:
    return any(line.strip() for _, line in numbered_lines(path, strict=False))


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """The file itself, or a copy of a pipe or of ``-``, since telling the format reads it once."""
    if str(path) != "-" and not path.is_fifo():
        yield path
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, f"stdin{plain_name(path).suffix}")
        copy.write_bytes(sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes())
        yield copy


def settle(result: Result) -> Result:
    """The entry with its one reading: the selected, the most probable or the only optimal one.

    Identical readings count as one. An entry that has no such reading gets an ``error``.
    """
    selected = [analysis for analysis in result.analyses if analysis.selected]
    optimal = [analysis for analysis in result.analyses if analysis.details.get("optimal", True)]
    analyses = selected or result.analyses
    if analyses and analyses[0].probability is None:
        analyses = selected or optimal or analyses
        # A grammar says how many optimal analyses it found, however few it was asked to list.
        found = None if selected else result.details.get("optimal")
        readings = found - len(optimal) if isinstance(found, int) and found > len(optimal) else 0
        if len(analyses) == 1:
            readings += 1
        else:
            readings += len({a.representation and identity(a.representation) for a in analyses})
        if readings > 1:
            return replace(result, analyses=(), error=f"ambiguous: {readings} readings")
    if not analyses:
        return replace(result, error=result.error or "no analysis")
    return result if len(result.analyses) == 1 else replace(result, analyses=(analyses[0],))


def read_corpus(paths: Paths, trees: Paths | None = None) -> list[Representation]:
    """The one reading of each entry. Entries that have none are named on standard error."""
    return corpus_of(read(paths, trees))


def corpus_of(results: Iterable[Result]) -> list[Representation]:
    """What `read_corpus` gives, for entries that are already read."""
    corpus = []
    for result in map(settle, results):
        representation = result.analyses[0].representation if result.analyses else None
        if not representation:
            notice(f"left out {result.id}: {result.error or 'a meaning, not an LFG analysis'}")
        elif fault := representation.frontier_fault:
            notice(f"left out {result.id}: {fault}")
        else:
            corpus.append(representation)
    return corpus


def results_of(given: Any) -> Iterator[Result]:
    """One or several results, analyses or representations, each as a result."""
    for each in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        if isinstance(each, Analysis):
            named = each.representation or Representation((), None, ())
            each = Result(named.id, named.words, (each,), surface=named.surface)
        if not isinstance(each, Result | Representation):
            raise wrong_type("results or representations, as `parse` and `read` give them", each)
        yield each if isinstance(each, Result) else Result.of(each)


def failure(result: Result) -> str | None:
    """The notice for a sentence that has no analysis: few formats have room for the reason."""
    if result.analyses:
        return None
    reason = result.error or ": ".join(["no analysis", *result.explanation[:1]])
    return f"sentence {result.id}: {reason}"


def write(
    results: Iterable[Result | Representation] | Result | Representation,
    stream: TextIO,
    format: str,
    preds_only: bool = False,
) -> None:
    """Write results in a format of `FORMATS`. ``preds_only`` hides atomic features in a view."""
    if format not in FORMATS:
        raise UsageError(f"no format is called {format}; choose from {', '.join(FORMATS)}")
    entry = FORMATS[format]
    if not hasattr(stream, "write"):
        raise wrong_type("an open text file, such as sys.stdout", stream)
    results = results_of(results)
    if entry.is_view:
        entry.load().write(results, stream, preds_only=preds_only)
    elif preds_only:
        views: Sequence[str] = [name for name, other in FORMATS.items() if other.is_view]
        raise UsageError(f"--preds-only is for the formats {', '.join(views)}")
    else:
        entry.load().write(results, stream)

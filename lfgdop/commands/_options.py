"""The options that commands share, and writing results where those options say."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO, TypeVar

import click

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.errors import InputError, UsageError
from lfgdop.files import StrPath, is_ours, is_read_only, writing
from lfgdop.running.progress import notice

Inputs = Iterable[StrPath | None]
Command = TypeVar("Command", bound=Callable[..., Any])

_FORCE, _TABLES = "lfgdop.force", "lfgdop.tables"
_STANDARD_INPUT = 0

force_option = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: context.meta.update({_FORCE: given}),
    help="Let -o replace a file that lfgdop did not write, that has changed, or that is read-only.",
)


def forced() -> bool:
    """Whether the command was given `force_option`."""
    return bool(click.get_current_context().meta.get(_FORCE))


def only_once(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    """The callback for a ``multiple`` option of which click would silently keep only the last."""
    if len(given) > 1:
        raise click.BadParameter("it can be given only once")
    return given[0] if given else None


def out_option(command: Command) -> Command:
    return click.option(
        "-o",
        "--out",
        type=click.Path(dir_okay=False, allow_dash=True),
        help="Write to this file. Its extension implies the format.",
    )(force_option(command))


format_option = click.option(
    "--format", type=click.Choice(list(formats.FORMATS)), help="The format of the results."
)


def _use_tables(context: click.Context, _option: click.Parameter, folder: str | None) -> None:
    if folder:
        from lfgdop.annotate import use_tables

        use_tables(folder)
        context.meta[_TABLES] = folder


def trees_option(command: Command) -> Command:
    """The options for reading a treebank. Only ``trees`` reaches the command."""
    tables = click.option(
        "--tables",
        type=click.Path(exists=True, file_okay=False),
        expose_value=False,
        callback=_use_tables,
        help="A folder of your own tables for treebanks: another tag set, or other words.",
    )
    return click.option(
        "--trees",
        type=click.Path(),
        multiple=True,
        help="Bracketed trees to pair with a CoNLL-U file. Give it once for each such file.",
    )(tables(command))


def emit(
    results: Iterable[Result],
    out: StrPath | None,
    format: str | None,
    inputs: Inputs = (),
    default: str = "text",
    preds_only: bool = False,
) -> None:
    """Write results as they come, to standard output or, whole or not at all, to ``out``."""
    format = output_format(out, format, default)
    with output(out, format, inputs) as stream:
        formats.write(map(_reported, results), stream, format, preds_only)


def _reported(result: Result) -> Result:
    if result.error and (message := formats.failure(result)):
        notice(message)
    return result


def output_format(out: StrPath | None, format: str | None, default: str = "text") -> str:
    """The format asked for, or else the one that the extension implies, or else the default."""
    if format or not is_file_name(out):
        return format or default
    implied = formats.format_of(str(out))
    if not implied:
        notice(f"{out}: the extension implies no format, so writing {default}")
    return implied or default


@contextmanager
def output(out: StrPath | None, format: str, inputs: Inputs = ()) -> Iterator[TextIO]:
    """A text stream for ``-o``. The file is guarded, and appears only if the block finishes."""
    if out is None or out == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            # The formats are UTF-8 whatever the locale.
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
    elif not is_file_name(out):
        with Path(out).open("w", encoding="utf-8") as stream:
            yield stream
    else:
        guard(out, inputs, format)
        with writing(out) as stream:
            yield stream


def guard(out: StrPath, inputs: Inputs = (), format: str | None = None) -> None:
    """Refuse an output that is one of the inputs, or, without --force, is not ours to replace.

    With no format, as for a bag or a model, the kind of an existing file is the caller's to check.
    """
    path = Path(out)
    if not path.resolve().parent.is_dir():
        raise InputError("there is no such folder", path.parent)
    if not path.exists():
        return
    if any(os.path.samestat(path.stat(), source) for source in _statuses(inputs)):
        raise UsageError(f"{out} is one of the inputs; choose another name for the output")
    if forced():
        return
    if is_read_only(path):
        raise InputError("the file is read-only; give --force to replace it", out)
    if format and path.stat().st_size and not is_ours(path):
        cause = "lfgdop did not write this file, or it has changed since, so it is not overwritten"
        raise InputError(f"{cause}; give --force to replace it", out)


def _statuses(inputs: Inputs) -> Iterator[os.stat_result]:
    """Those of all the files that a command reads, whether or not its arguments name them."""
    from lfgdop.formats.clauses import raw_files
    from lfgdop.models import files_of

    with suppress(OSError):
        yield os.fstat(_STANDARD_INPUT)
    for source in (Path(name) for name in inputs if name and name != "-"):
        if source.exists():
            members = formats.files_in(source) if source.is_dir() else files_of(source)
            members += [raw for member in members for raw in raw_files(member)]
            yield from (member.stat() for member in members if member.exists())
    if tables := click.get_current_context().meta.get(_TABLES):
        yield from (member.stat() for member in Path(tables).iterdir() if member.exists())


def is_file_name(out: StrPath | None) -> bool:
    """False for standard output, pipes and devices, which cannot be replaced."""
    return out is not None and out != "-" and (Path(out).is_file() or not Path(out).exists())

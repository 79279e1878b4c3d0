"""The one place where bytes become text, and where files are written, whole or not at all."""

import codecs
import io
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import TextIO, cast

import webencodings

from lfgdop.errors import InputError
from lfgdop.files.locks import sole_writer

StrPath = str | os.PathLike[str]

_COMPRESSED = (".gz", ".bz2", ".xz")
_LINE_END = re.compile(r"\r{0,3}\n|\r")
"""A file that has been to Windows twice has doubled carriage returns."""
_UNDECODED = "\0"
"""Stands for bytes that do not decode, so that the error can name their line."""
codecs.register_error("lfgdop", lambda error: (_UNDECODED, error.end))
PRIVATE = 0o600
"""The mode of journals and checkpoints, which hold what their output will."""
_SIGN = "user.lfgdop.sha256"


def plain_name(path: StrPath) -> Path:
    """The path without an ending such as ``.gz``: its ``suffix`` tells the format."""
    name = Path(path)
    return name.with_suffix("") if name.suffix.lower() in _COMPRESSED else name


def read_text(path: StrPath, declared: str | None = None) -> str:
    """The text of a file, or of standard input for ``-``, with LF line ends.

    It may be compressed, and is UTF-8, or UTF-16 with its mark. ``declared`` is a coding that
    the file names. It counts only where the file is not UTF-8, since many name the wrong one.
    """
    text = "".join(_whole_lines(path, "utf-8"))
    if _UNDECODED in text and declared and (coding := _coding(declared)):
        text = "".join(_whole_lines(path, coding))
    if (place := text.find(_UNDECODED)) >= 0:
        raise _not_text(path, text.count("\n", 0, place) + 1)
    return text


def numbered_lines(path: StrPath, strict: bool = True) -> Iterator[tuple[int, str]]:
    """The lines of `read_text` as they arrive, from 1.

    To look for a declared coding or a format, turn ``strict`` off: bad bytes are then NULs.
    """
    count = 0
    for text in _whole_lines(path, "utf-8"):
        lines = text.removesuffix("\n").split("\n")
        if strict and _UNDECODED in text:
            good = text.count("\n", 0, text.index(_UNDECODED))
            yield from enumerate(lines[:good], count + 1)
            raise _not_text(path, count + good + 1)
        yield from enumerate(lines, count + 1)
        count += len(lines)


def _coding(label: str) -> str | None:
    with suppress(LookupError, ValueError):
        label = label if webencodings.lookup(label) else codecs.lookup(label).name
    return label if webencodings.lookup(label) else None


def _not_text(path: StrPath, line: int) -> InputError:
    return InputError("not UTF-8 text; save the file as UTF-8", path, line)


def _whole_lines(path: StrPath, coding: str) -> Iterator[str]:
    """The text in pieces that end at line ends. Files joined with ``cat`` keep their marks."""
    pieces, _ = webencodings.iter_decode(_bytes(path), coding, "lfgdop")
    unfinished: list[str] = []
    for piece in pieces:
        lines, end, rest = piece.replace("\ufeff", "").rpartition("\n")
        if end:
            yield _with_line_feeds("".join([*unfinished, lines, end]))
            unfinished = []
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield _with_line_feeds(last)


def _with_line_feeds(text: str) -> str:
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _bytes(path: StrPath) -> Iterator[bytes]:
    from xopen import xopen

    with ExitStack() as stack:
        piped = str(path) == "-"
        source = sys.stdin.buffer if piped else stack.enter_context(Path(path).open("rb"))
        try:
            stream = cast(io.BufferedIOBase, xopen(source, "rb", threads=0))
            yield from iter(lambda: stream.read1(1 << 16), b"")
        except Exception as error:  # Each of xopen's decompressors has errors of its own.
            raise InputError(f"the file is damaged or cut short: {error}", path) from None


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that takes the place and mode of ``path`` only if the block finishes.

    If the file is edited meanwhile, it stays, and the error says where the new one is.
    """
    target, token = Path(path).resolve(), os.urandom(4).hex()
    scratch = target.with_name(f".{target.name}.{token}.part")
    with sole_writer(path):
        before = _stamp(target)
        try:
            if target.exists():
                # What is private must not lie open while it is being written.
                scratch.touch(target.stat().st_mode & 0o777 | 0o600)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            if _stamp(target) not in (before, None):
                stem, dot, endings = target.name.partition(".")
                aside = scratch.rename(target.with_name(f"{stem}-{token}{dot}{endings}"))
                cause = f"the file changed during the run, so it is kept; the output is in {aside}"
                raise InputError(cause, path)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    """What any edit changes. None if there is no file."""
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def writing(path: StrPath) -> Iterator[TextIO]:
    """A stream of results for ``path``: UTF-8, compressed if its name says so, and `is_ours`."""
    from xopen import xopen

    packing = Path(path).suffix.lower()[1:] if plain_name(path) != Path(path) else None
    with replacing(path) as scratch:
        file = xopen(scratch, "wb", threads=0, format=packing)
        with io.TextIOWrapper(file, "utf-8", newline="\n") as stream:
            yield stream
        _sign(scratch, path)


def is_ours(path: StrPath) -> bool:
    """Whether `writing` made this file, and not a byte of it has changed since."""
    digest = _digest(path)
    with suppress(AttributeError, OSError):
        if os.getxattr(path, _SIGN) == digest:
            return True
    with suppress(OSError):
        return _receipt(path).read_bytes() == digest
    return False


def _sign(scratch: Path, path: StrPath) -> None:
    """Most formats have no room for a sign, so it is an extended attribute or else a receipt."""
    try:
        os.setxattr(scratch, _SIGN, _digest(scratch))
    except (AttributeError, OSError):
        with suppress(OSError):
            _receipt(path).parent.mkdir(parents=True, exist_ok=True)
            _receipt(path).write_bytes(_digest(scratch))


def _digest(path: StrPath) -> bytes:
    with Path(path).open("rb") as file:
        return file_digest(file, "sha256").digest()


def _receipt(path: StrPath) -> Path:
    from platformdirs import user_state_path

    name = sha256(os.fsencode(Path(path).resolve())).hexdigest()
    return user_state_path("lfgdop") / "written" / name


def is_read_only(path: StrPath) -> bool:
    """Also for root, whom no mode would stop."""
    return not (Path(path).stat().st_mode & 0o222 and os.access(path, os.W_OK))


def shipped(name: str) -> Path:
    """A file under grammars/ or corpora/. A wheel holds those folders inside the package."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).exists() else package.parent / name

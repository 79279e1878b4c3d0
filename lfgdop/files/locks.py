"""Letting one writer at a time work on a file."""

import glob
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lfgdop.errors import InputError
from lfgdop.running.progress import notice

_holders: dict[Path, int] = {}
"""The thread of this process that holds each lock, and so may take it again."""


@contextmanager
def sole_writer(path: str | os.PathLike[str]) -> Iterator[None]:
    """Wait for any other writer of ``path``, and clear away what a killed one left behind."""
    from filelock import FileLock, Timeout

    target = Path(path).resolve()
    if _holders.get(target) == threading.get_ident():
        yield
        return
    marker = target.with_name(f".{target.name}.lock")
    while True:
        try:
            opened = marker.open("ab")
        except OSError as error:
            raise InputError(f"cannot write there: {error.strerror}", path) from None
        with opened:
            try:
                held = FileLock(marker).acquire(blocking=False)
            except Timeout:
                notice(f"{path}: waiting for another writer to finish")
                held = FileLock(marker).acquire()
            with held:
                # Each writer removes the marker as it leaves, and a lock on that one is no lock.
                if not os.fstat(opened.fileno()).st_nlink:
                    continue
                _holders[target] = threading.get_ident()
                try:
                    _remove_scratch(target)
                    yield
                    return
                finally:
                    del _holders[target]
                    with suppress(OSError):
                        marker.unlink()


def _remove_scratch(target: Path) -> None:
    for scratch in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.part"):
        scratch.unlink()

"""The finished records of a run, kept on disk so that a killed run can go on from them."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

_HEADER = struct.Struct("<16sII")
"""The record's key, and the length and checksum of its text."""


def key_of(*values: object) -> bytes:
    return blake2b(ascii(values).encode(), digest_size=16).digest()


def journal_path(out: Path) -> Path:
    target = out.resolve()
    return target.with_name(f".{target.name}.resume")


class Journal:
    """Records in order, each under a key that stands for all that it was made from."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        file.seek(0)

    def has_next(self, key: bytes) -> bool:
        """Step over the next record if it is whole and has this key."""
        start = self._file.tell()
        record = self._read()
        if record is None or record[0] != key:
            self._file.seek(start)
            return False
        return True

    def drop_rest(self) -> None:
        self._file.flush()
        self._file.truncate()

    def append(self, key: bytes, text: str) -> None:
        data = text.encode()
        self._file.write(_HEADER.pack(key, len(data), zlib.crc32(data)) + data)
        self.drop_rest()

    def __iter__(self) -> Iterator[str]:
        self._file.seek(0)
        return (data.decode() for _, data in iter(self._read, None))

    def _read(self) -> tuple[bytes, bytes] | None:
        header = self._file.read(_HEADER.size)
        if len(header) < _HEADER.size:
            return None
        key, length, checksum = _HEADER.unpack(header)
        data = self._file.read(length)
        return (key, data) if (len(data), zlib.crc32(data)) == (length, checksum) else None

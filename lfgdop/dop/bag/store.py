"""The SQLite file of a bag: opening it, changing it, and keeping compiled arrays in it."""

from __future__ import annotations

import dataclasses
import io
import json
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from sqlite3 import Connection
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from urllib.parse import quote

from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError, LfgDopError
from lfgdop.files import StrPath, is_read_only, replacing
from lfgdop.files.locks import sole_writer
from lfgdop.formats.jsonl import from_record, surface_of
from lfgdop.lfg import Representation, Surface

FORMAT_VERSION = 1
"""Of the ``meta`` and ``sentences`` tables, from which all else can be made again, and of a
fine-tuned encoder's rows in ``compiled``."""
CACHE_VERSION = 24
"""Of all else. Raise it whenever what is compiled or counted changes."""
APPLICATION_ID = b"LFGD"
_LONGEST_WRITE, _LONGEST_READ = 60.0, 0.5
"""The seconds that a reader waits for a change in place, and that such a change waits for one."""
T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Meta:
    """The ``meta`` table. ``listed_depth`` is None where the ``fragments`` table is complete."""

    settings: Settings
    contractions: dict[str, Any]
    sentences: int = 0
    words: int = 0
    tokens: int = 0
    listed_types: int = 0
    listed_depth: int | None = None
    governable: list[str] = dataclasses.field(default_factory=list)
    credits_predicted: bool = False
    discards: bool = False
    """Whether the corpus has any atom that the settings would discard."""
    governs_later: bool = False
    """Whether some function is governed only in sentences that the scorer has not seen."""
    taught_sentences: int = 0
    taught_words: int = 0
    """The scorer was trained on the first so many."""
    encoder: str | None = None
    """The model that the scorer was fine-tuned from. Only `build` trains such a scorer."""
    weights: dict[str, dict[str, float]] = dataclasses.field(default_factory=dict)
    """Fitted along with the scorer, and kept as long as it is."""
    added: list[str] = dataclasses.field(default_factory=list)
    """The ids of the sentences that were added or replaced since the bag was built."""
    lists_added: bool = False
    """False in a bag that was built before ``added`` was kept."""
    uncompiled: int = 0
    """How many of the last sentences are in all tables but ``compiled``."""
    uncompiled_descriptions: list[str] = dataclasses.field(default_factory=list)
    """The descriptions that only those have, as `Subtrees` spells them."""
    tables: dict[str, str] = dataclasses.field(default_factory=dict)
    """The text of each of the user's own tables for treebanks, by name."""
    cache_version: int = CACHE_VERSION

    @property
    def model(self) -> Settings:
        """The settings, without a Discard that changes no fragment."""
        return self.settings if self.discards else dataclasses.replace(self.settings, discard=())


def format_version(path: StrPath) -> int | None:
    """None for a file that is no bag. The header alone is read, so a damaged bag is one too."""
    with Path(path).open("rb") as file:
        header = file.read(100)
    is_bag = header.startswith(b"SQLite format 3\0") and header[68:72] == APPLICATION_ID
    return int.from_bytes(header[60:64]) if is_bag else None


def require_replaceable(path: StrPath) -> None:
    if Path(path).exists() and not (
        Path(path).is_file() and (not Path(path).stat().st_size or format_version(path))
    ):
        raise InputError("not a bag, so it is not overwritten; remove it first", path)


def read_only_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a Windows share goes in the path: file:////server/…"""
    slash = "/" if path.drive.endswith(":") else ""
    return f"file://{slash}{quote(os.fsencode(path.as_posix()), safe='/:')}?mode=ro"


@contextmanager
def reading(path: StrPath) -> Iterator[Connection]:
    """One state of a bag, read-only. Anything else at the path gets an error that says what."""
    try:
        uri = read_only_uri(Path(path).resolve())
        with closing(sqlite3.connect(uri, _LONGEST_WRITE, uri=True)) as database:
            # SQLite reads the header, since closing the file here would drop its locks.
            application, version = _begin(database, path)
            if application != int.from_bytes(APPLICATION_ID):
                raise sqlite3.DatabaseError
            if version > FORMAT_VERSION:
                raise InputError(f"a bag of format {version}, which needs a newer lfgdop", path)
            yield database
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if format_version(path) is None:
            raise InputError("not a bag; `lfgdop build` makes one", path) from None
        raise InputError(f"a damaged bag: {error}", path) from None


def _begin(database: Connection, path: StrPath) -> tuple[int, int]:
    header = "SELECT * FROM pragma_application_id, pragma_user_version"
    database.execute("BEGIN")
    try:
        return database.execute(header).fetchone()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
            raise
    with sole_writer(path):
        _roll_back(path)
        return database.execute(header).fetchone()


def _roll_back(path: StrPath) -> None:
    """Undo what a killed `changing` had begun. SQLite does so on the first read that may write."""
    journal = Path(f"{Path(path).resolve()}-journal")
    if journal.exists() and Path(path).exists() and format_version(path):
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version")
    else:
        # A journal that has outlived its bag would be played back into the next one.
        journal.unlink(missing_ok=True)


@contextmanager
def writing(path: StrPath, from_copy: bool = False) -> Iterator[Connection]:
    """A new database, or a copy of the old, that replaces ``path`` only if the block finishes."""
    with _sole_change(path), replacing(path) as scratch:
        if from_copy:
            shutil.copyfile(path, scratch)
        with closing(sqlite3.connect(scratch)) as database:
            # The rename is the commit, so the scratch file needs no journal.
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "PRAGMA secure_delete = ON;"
                f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};"
                f"PRAGMA user_version = {FORMAT_VERSION}"
            )
            yield database
            database.commit()


@contextmanager
def changing(path: StrPath) -> Iterator[Connection]:
    """The bag itself, in one short transaction. If a reader holds on to it, a copy is changed."""
    with _sole_change(path), closing(sqlite3.connect(path, _LONGEST_READ)) as database:
        try:
            database.executescript("PRAGMA secure_delete = ON; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            with writing(path, from_copy=True) as copy:
                yield copy
        else:
            yield database
            database.commit()


@contextmanager
def _sole_change(path: StrPath) -> Iterator[None]:
    if Path(path).exists() and is_read_only(path):
        raise InputError("the bag is read-only", path)
    try:
        with sole_writer(path):
            _roll_back(path)
            yield
    except (sqlite3.DatabaseError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot write the bag, so nothing was changed: {cause}", path) from None


@contextmanager
def _decoding(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, LfgDopError):
        raise sqlite3.DatabaseError(f"{what} cannot be read") from None


def read_meta(database: Connection) -> Meta:
    with _decoding("the meta table"):
        stored = {key: json.loads(text) for key, text in database.execute("SELECT * FROM meta")}
        known = {name: stored[name] for name in stored.keys() & Meta.__annotations__}
        known["settings"] = Settings.of(**stored["settings"])
        return Meta(**known)


def write_meta(database: Connection, meta: Meta) -> None:
    rows = [(key, json.dumps(value)) for key, value in dataclasses.asdict(meta).items()]
    database.executemany("REPLACE INTO meta VALUES (?, ?)", rows)


def read_sentences(
    database: Connection, clause: str = "ORDER BY number", *values: object
) -> Iterator[Representation]:
    for id, record in database.execute(f"SELECT id, record FROM sentences {clause}", values):
        with _decoding(f"sentence {id}"):
            representation = from_record(json.loads(record))
        yield representation


def read_texts(
    database: Connection, clause: str, *values: object
) -> Iterator[tuple[tuple[str, ...], Surface | None]]:
    """Only the words of some sentences, and how they were written."""
    fields = "json_remove(record, '$.cstructure', '$.fstructure', '$.credits')"
    for id, text in database.execute(f"SELECT id, {fields} FROM sentences {clause}", values):
        with _decoding(f"sentence {id}"):
            words = tuple((record := json.loads(text))["words"])
            surface = surface_of(record, words)
        yield words, surface


def read_after(database: Connection, number: int) -> list[Representation]:
    """All sentences but the first so many."""
    return list(read_sentences(database, "WHERE number > ? ORDER BY number", number))


def read_ids(database: Connection) -> list[str]:
    # The + has SQLite sort the index of ids, and not pass over every record.
    return [id for (id,) in database.execute("SELECT id FROM sentences ORDER BY +number")]


def number_of(database: Connection, id: str) -> int:
    """A sentence's place, counted from 1, or 0 if there is none with the id."""
    with suppress(UnicodeEncodeError):
        for (number,) in database.execute("SELECT number FROM sentences WHERE id = ?", [id]):
            return number
    return 0


def write_compiled(database: Connection, name: str, value: Any) -> None:
    """Store a tree of records field by field: arrays as .npy, anything else as JSON."""
    import numpy as np

    if _is_record(type(value)):
        for field in get_type_hints(type(value)):
            write_compiled(database, f"{name}.{field}", getattr(value, field))
        return
    if isinstance(value, dict) and isinstance(next(iter(value.values()), None), np.ndarray):
        # A row for each array keeps a large network under SQLite's limit for a value.
        for key, array in value.items():
            write_compiled(database, f"{name}.{key}", array)
        value = list(value)
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        data = buffer.getvalue()
    else:
        data = json.dumps(value).encode()
    database.execute("REPLACE INTO compiled VALUES (?, ?, ?)", [name, _checksum(name, data), data])


def _checksum(name: str, data: bytes) -> int:
    """It covers the name, since a damaged index can lead to another row that is itself whole."""
    return zlib.crc32(data, zlib.crc32(name.encode()))


def read_compiled(database: Connection, name: str, kind: type[T]) -> T:
    import numpy as np

    if _is_record(kind):
        fields = get_type_hints(kind).items()
        return kind(*(read_compiled(database, f"{name}.{field}", hint) for field, hint in fields))
    row = database.execute("SELECT checksum, data FROM compiled WHERE name = ?", [name]).fetchone()
    # The kernels check no bounds, so a damaged array must never reach them.
    if not row or type(row[1]) is not bytes or _checksum(name, row[1]) != row[0]:
        raise sqlite3.DatabaseError(f"{name} is missing or changed; try `lfgdop bag refresh`")
    if kind is np.ndarray:
        return np.load(io.BytesIO(row[1]), allow_pickle=False)
    value: Any = json.loads(row[1])
    if get_args(kind) == (str, np.ndarray):
        value = {key: read_compiled(database, f"{name}.{key}", np.ndarray) for key in value}
    if get_origin(kind) is list and _is_record(item := get_args(kind)[0]):
        value = [item(*fields) for fields in value]
    return value


def _is_record(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")

"""The tables of a bag, and filling those that are there for plain SQL."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

from lfgdop.formats.jsonl import to_record
from lfgdop.lfg import Representation

if TYPE_CHECKING:
    from lfgdop.dop.annotated.subtrees import Subtrees

# The first column is the key.
TABLES: dict[str, dict[str, Any]] = {
    "meta": {"key": str, "value": str},
    "sentences": {"number": int, "id": str, "text": str, "record": str},
    "fragments": {"form": str, "category": str, "depth": int, "count": int, "sources": str},
    "subtrees": dict.fromkeys(
        ("id", "symbol", "head", "head_bond", "sister", "sister_bond", "leaf", "count"), int
    ),
    "symbols": {
        "id": int,
        "kind": str,
        "category": str,
        "annotation": int,
        "head": str,
        "side": int,
        "last": str,
        "total": float,
    },
    "leaves": {"id": int, "word": str, "lemma": str, "entry": int},
    "descriptions": {"id": int, "equations": str},
    "compiled": {"name": str, "checksum": int, "data": bytes},
}
KINDS = ("node", "slot", "state", "top")
"""The names of `Kind` in the ``symbols`` table."""
_COUNTED = {
    "subtrees": (
        "head, sister, leaf, symbol, head_bond, sister_bond",
        "count = count + excluded.count",
    ),
    "symbols": ("kind, category, annotation, head, side, last", "total = total + excluded.total"),
    "leaves": ("word, lemma, entry", "entry = entry"),
}
"""The columns that tell a table's rows apart, and what changes when a row is met again."""
Type = tuple[str, str, int, int, Sequence[str]]
"""A row of ``fragments``."""
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def create_tables(connection: Connection) -> None:
    from sqlite_utils import Database

    database = Database(connection, execute_plugins=False)
    for name, columns in TABLES.items():
        database.table(name).create(columns, pk=next(iter(columns)))
    database.table("sentences").create_index(["id"], unique=True)


def add_sentences(database: Connection, corpus: Iterable[Representation]) -> None:
    database.executemany(
        "INSERT INTO sentences (id, text, record) VALUES (?, ?, ?)",
        ((each.id, " ".join(each.words), _to_json(to_record(each))) for each in corpus),
    )


def add_fragments(database: Connection, types: Iterable[Type]) -> int:
    """Count more tokens of some types. Returns how many types are new."""
    last = "SELECT ifnull(max(rowid), 0) FROM fragments"
    (before,) = database.execute(last).fetchone()
    database.executemany(
        "INSERT INTO fragments VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
        "count = count + excluded.count, "
        "sources = rtrim(sources, ']') || ',' || substr(excluded.sources, 2)",
        ((*columns, _to_json(sources)) for *columns, sources in types),
    )
    return database.execute(last).fetchone()[0] - before


def remove_fragments(database: Connection, types: Iterable[Type]) -> int:
    """Undo `add_fragments` for the last sentences, whose ids end each type's sources."""
    database.executemany(
        "UPDATE fragments SET count = count - ?, "
        "sources = substr(sources, 1, length(sources) - ?) || ']' WHERE form = ?",
        ((tokens, len(_to_json(sources)), form) for form, _, _, tokens, sources in types),
    )
    return database.execute("DELETE FROM fragments WHERE count = 0").rowcount


def write_subtrees(database: Connection, subtrees: Subtrees) -> None:
    """Fill the four tables of a whole corpus's subtrees, but for the symbols' totals."""
    columns = [*subtrees.table.T.tolist(), subtrees.counts.tolist()]
    _insert(database, "subtrees", zip(count(), *columns))
    symbols = enumerate(subtrees.symbols)
    _insert(database, "symbols", ((n, KINDS[each.kind], *each[1:], 0) for n, each in symbols))
    _insert(database, "leaves", ((n, *each) for n, each in enumerate(subtrees.leaves)))
    _insert(database, "descriptions", enumerate(_equations(subtrees)))
    _index(database)


def write_totals(database: Connection, totals: Iterable[float]) -> None:
    database.executemany("UPDATE symbols SET total = ? WHERE id = ?", zip(totals, count()))


def count_subtrees(
    database: Connection, subtrees: Subtrees, descriptions: Sequence[str], sign: int
) -> list[str]:
    """Add to the tables, ``sign`` times, the subtrees of some sentences that were counted alone.

    ``descriptions`` are those that the tables have. Returns those that are new.
    """
    _index(database)
    numbers = dict(zip(descriptions, count()))
    for text, written in zip(subtrees.descriptions, _equations(subtrees), strict=True):
        if text not in numbers:
            numbers[text] = len(numbers)
            _insert(database, "descriptions", [(numbers[text], written)])

    # Each of these leads from the sentences' own numbers to the tables'. -1 stands for none.
    described = {-1: -1} | dict(enumerate(map(numbers.__getitem__, subtrees.descriptions)))
    symbols, leaves, rows = {-1: -1}, {-1: -1}, {-1: -1}
    counts = (sign * subtrees.counts).tolist()
    totals = Counter[int]()
    for symbol, times in zip(subtrees.columns.symbol.tolist(), counts, strict=True):
        totals[symbol] += times
    for n, (kind, category, annotation, *state) in enumerate(subtrees.symbols):
        key = KINDS[kind], category, described[annotation], *state
        symbols[n] = _add(database, "symbols", *key, totals[n])
    for n, (word, lemma, entry) in enumerate(subtrees.leaves):
        leaves[n] = _add(database, "leaves", word, lemma, described[entry])
    for n, (symbol, head, bond, sister, sister_bond, leaf) in enumerate(subtrees.table.tolist()):
        parts = rows[head], bond, rows[sister], sister_bond, leaves[leaf]
        rows[n] = _add(database, "subtrees", symbols[symbol], *parts, counts[n])
    return list(numbers)[len(descriptions) :]


def keep_subtrees(database: Connection, subtrees: Subtrees) -> None:
    """Delete the rows that came after these subtrees' own."""
    for table, kept in (
        ("subtrees", subtrees.table),
        ("symbols", subtrees.symbols),
        ("leaves", subtrees.leaves),
        ("descriptions", subtrees.descriptions),
    ):
        database.execute(f"DELETE FROM {table} WHERE id >= ?", [len(kept)])


def _equations(subtrees: Subtrees) -> Iterator[str]:
    from lfgdop.dop.bag.fragment_table import equations

    annotations = {symbol.annotation for symbol in subtrees.symbols}
    for number in range(len(subtrees.descriptions)):
        yield equations(subtrees.description(number), is_entry=number not in annotations)


def _index(database: Connection) -> None:
    for table, (key, _) in _COUNTED.items():
        database.execute(f"CREATE UNIQUE INDEX IF NOT EXISTS idx_{table} ON {table} ({key})")


def _add(database: Connection, table: str, *values: object) -> int:
    """The id of the row with these values, which is made or else counted again."""
    marks, change = ", ?" * len(values), _COUNTED[table][1]
    insert = f"INSERT INTO {table} VALUES (NULL{marks}) ON CONFLICT DO UPDATE SET {change}"
    return database.execute(f"{insert} RETURNING id", values).fetchone()[0]


def _insert(database: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(TABLES[table]))})", rows)

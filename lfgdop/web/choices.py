"""The corpus file that chosen readings are saved to. It has one entry for each sentence."""

import io
import re
import threading
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.errors import InputError, UsageError
from lfgdop.files import is_read_only, plain_name, read_text, replacing
from lfgdop.files.locks import sole_writer
from lfgdop.lfg import Representation
from lfgdop.web.jobs import Version
from lfgdop.web.keys import keys_of, sentence_key

_ENTRY_START = {
    "json": re.compile(r"^[^\S\n]*\S", re.MULTILINE),
    "lfgbank": re.compile(
        r'^[ \t]*sentence[ \t]+(?:"[^\n]*"|[^\s\[\]]+)[ \t]*(?:$|[#\[])', re.MULTILINE
    ),
}
_COMMENTS_AT_END = re.compile(r"(?:\n[ \t]*(?:#[^\n]*)?)*\Z")


class Choices:
    """All but the entry that changes stays as it was typed, comments and all."""

    def __init__(self, path: Path) -> None:
        """Refuses a file that a choice could not be saved to, before anyone has made one."""
        self.path, self.format = path, formats.format_of(path) or ""
        if self.format not in _ENTRY_START or plain_name(path) != path:
            raise UsageError(f"{path}: choices are saved to a .jsonl or a .lfgbank file")
        if not path.resolve().parent.is_dir():
            raise InputError("there is no such folder", path.parent)
        self._lock = threading.RLock()
        self._version: Version | None = None
        self._entries: list[tuple[set[str], Result]] = []
        self.entries()

    def entries(self) -> list[tuple[set[str], Result]]:
        """Each entry with its keys. Another program may have changed the file."""
        with self._lock:
            version = Version.of(self.path) if self.path.exists() else None
            if version != self._version:
                held = version and self.path.stat().st_size
                self._entries = [(keys_of(r), r) for r in (formats.read(self.path) if held else ())]
                self._version = version
            return self._entries

    def saved(self, keys: Collection[str] | None = None) -> list[Representation]:
        """The analyses of one sentence, or of all."""
        return [
            shown
            for own, entry in self.entries()
            if keys is None or not own.isdisjoint(keys)
            if entry.analyses and (shown := entry.analyses[0].representation)
        ]

    def save(self, key: str, chosen: Representation) -> tuple[Representation, list[str]]:
        """Put a reading in the place of the sentence's entries. Gives it, and their ids."""
        with self._lock, sole_writer(self.path):
            places = self._places({key, sentence_key(*chosen.words)})
            ids = [self._entries[place][1].id for place in places]
            name = chosen.id.removesuffix(f"-{key}") or "chosen"
            chosen = replace(chosen, id=ids[0] if ids else f"{name}-{key}")
            if key not in keys_of(Result.of(chosen)):
                chosen = replace(chosen, id=f"{chosen.id}-{key}")
            self._rewrite(places, Result.of(chosen))
        return chosen, ids

    def remove(self, keys: Collection[str]) -> list[str]:
        """Take out the sentence's entries, and give their ids."""
        with self._lock, sole_writer(self.path):
            places = self._places(keys)
            ids = [self._entries[place][1].id for place in places]
            if places:
                self._rewrite(places, None)
        return ids

    def _places(self, keys: Collection[str]) -> list[int]:
        return [place for place, (own, _) in enumerate(self.entries()) if not own.isdisjoint(keys)]

    def _rewrite(self, places: list[int], new: Result | None) -> None:
        """The new entry takes the first of the places, or goes at the end."""
        if self.path.exists() and is_read_only(self.path):
            raise InputError("the file is read-only, so nothing was changed", self.path)
        text = read_text(self.path) if self.path.exists() else ""
        entry, entries = io.StringIO(), self._entries[:]
        formats.write([new] if new else [], entry, self.format)
        added = [(keys_of(new), new)] if new else []
        starts = [found.start() for found in _ENTRY_START[self.format].finditer(text)]
        if places and len(starts) != len(entries):
            raise InputError("to change an entry, each needs a `sentence ID` line", self.path)
        for place in places[::-1]:
            start, end = starts[place], [*starts, len(text)][place + 1]
            # Comments after an entry are about the next.
            end = start + len(_COMMENTS_AT_END.sub("", text[start:end]))
            first = place == places[0]
            text = text[:start] + entry.getvalue() * first + text[end + 1 :]
            entries[place : place + 1] = added * first
        if not places:
            gap = "\n" * (not text.endswith("\n")) + "\n" * (self.format == "lfgbank")
            text, entries = text + gap * bool(text) + entry.getvalue(), entries + added
        line_end = "\r\n" if self.path.exists() and b"\r\n" in self.path.read_bytes() else "\n"
        with replacing(self.path) as scratch:
            scratch.write_text(text if text.strip() else "", "utf-8", newline=line_end)
        self._entries, self._version = entries, Version.of(self.path)

"""The sentences to work through, each open, done or set aside.

A sentence is known by its words, not by its file or its line, so files may be added, moved and
edited. It is done if the corpus file has it. Notes, and sentences that were added, joined or split
in the browser, are kept in a JSON file beside that one.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.errors import InputError, UsageError
from lfgdop.files import PRIVATE, numbered_lines, plain_name, read_text, replacing
from lfgdop.files.locks import sole_writer
from lfgdop.web.choices import Choices
from lfgdop.web.jobs import Version
from lfgdop.web.keys import letters_key, sentence_key, was_saved_for

OPEN, DONE, ASIDE = "open", "done", "aside"


@dataclass(frozen=True, slots=True)
class Item:
    """A sentence to parse or, if it has a ``file``, the entry there that holds its readings."""

    key: str
    text: str
    source: str
    file: Path | None = None
    entry: int = 0
    error: str = ""
    state: str = OPEN
    note: str = ""


def holds_readings(path: Path) -> bool:
    name = formats.format_of(path)
    return name is not None and formats.FORMATS[name].readable


def holds_sentences(path: Path) -> bool:
    """Any text that its name does not show to be something else."""
    if formats.format_of(path) not in (None, "text"):
        return False
    if plain_name(path).suffix.lower() in (".lfg", ".db", ".model"):
        return False
    return "\0" not in next(numbered_lines(path, strict=False), (0, ""))[1]


class Queue:
    def __init__(
        self, sources: Sequence[Path], choices: Choices, read: Callable[[Version], list[Result]]
    ) -> None:
        """``sources`` are files and folders. ``read`` gives the sentences of one file."""
        self.sources, self.choices = list(sources), choices
        self.path = choices.path.with_suffix(".queue")
        self._read, self._lock = read, threading.Lock()
        self._known: dict[tuple[int, ...], list[Item]] = {}
        self._stored()

    def items(self) -> list[Item]:
        """The sentences of the files, those that were added, and any others worked on."""
        stored, saved = self._stored(), self.choices.entries()
        items = [item for source in self.sources for item in self._items_in(source)]
        for old, new in stored["recut"]:
            items = _recut(items, old, new)
        listed = {item.key for item in items}
        saved = _with_keys_of([*(item.text for item in items), *stored["added"]], saved)
        others = [({sentence_key(text)}, text, "added") for text in stored["added"]]
        others += [({sentence_key(text)}, text, "typed") for text in stored[ASIDE]]
        others += [(keys, text_of(entry), entry.id) for keys, entry in saved]
        for keys, text, source in others:
            if listed.isdisjoint(keys):
                listed |= keys
                items.append(Item(sentence_key(text), text, source))
        done = {key for keys, entry in saved if entry.analyses for key in keys}
        notes = {sentence_key(text): note for text, note in stored[ASIDE].items()}
        return [
            replace(item, state=DONE if item.key in done else ASIDE, note=notes.get(item.key, ""))
            if item.key in done or item.key in notes
            else item
            for item in items
        ]

    def add(self, sentences: Sequence[str]) -> None:
        with self._changing() as stored:
            stored["added"] = list(dict.fromkeys([*stored["added"], *sentences]))

    def drop(self, key: str) -> None:
        """Take out a sentence that was added."""
        with self._changing() as stored:
            stored["added"] = [text for text in stored["added"] if sentence_key(text) != key]

    def recut(self, old: Sequence[str], new: Sequence[str]) -> None:
        """Put other sentences in the place of some in a row. Their files are not changed."""
        letters, wanted = ("".join("".join(texts).split()) for texts in (old, new))
        if not letters or letters != wanted:
            raise UsageError("only line breaks and spaces can change; the words must stay")
        items = [item for item in self.items() if item.text in old]
        if any(item.file or item.state != OPEN for item in items) or len(items) < len(set(old)):
            raise UsageError("only open sentences of the queue's texts can be joined or split")
        with self._changing() as stored:
            if items[0].source != "added":
                stored["recut"].append([list(old), list(new)])
                return
            after = (new if text == old[0] else [text] for text in stored["added"])
            stored["added"] = [t for texts in after for t in texts if t in new or t not in old]

    def set_aside(self, text: str, note: str) -> None:
        self.reopen(sentence_key(text))
        with self._changing() as stored:
            stored[ASIDE][text] = note

    def reopen(self, key: str) -> None:
        with self._changing() as stored:
            stored[ASIDE] = {t: note for t, note in stored[ASIDE].items() if sentence_key(t) != key}

    def _items_in(self, source: Path) -> list[Item]:
        """What cannot be read is an item with an error, so that the rest can go on."""
        try:
            if not source.is_dir():
                return self._items_of(source, source.name)
            files = _files_under(source)
        except (InputError, OSError) as error:
            cause = error.cause if isinstance(error, InputError) else error.strerror
            return [Item("", "", str(source), error=cause or str(error))]
        return [item for file in files for item in self._items_in(file)]

    def _items_of(self, file: Path, name: str) -> list[Item]:
        if file.resolve() == self.choices.path.resolve():
            return []
        version = Version.of(file)
        with self._lock:
            if version.stamp not in self._known:
                self._known[version.stamp] = [
                    Item(sentence_key(text_of(each)), text_of(each), "", None, place)
                    if each.words
                    else Item("", "", "", error=each.error or "it has no words")
                    for place, each in enumerate(self._read(version))
                ]
        origin = file if holds_readings(file) else None
        return [replace(item, source=name, file=origin) for item in self._known[version.stamp]]

    def _stored(self) -> dict[str, Any]:
        try:
            stored = json.loads(read_text(self.path)) if self.path.exists() else {}
            added, notes = list(stored.get("added", [])), dict(stored.get(ASIDE, {}))
            recut = [[list(old), list(new)] for old, new in stored.get("recut", [])]
            "".join([*added, *notes.values(), *(t for old, new in recut for t in old + new)])
        except (ValueError, TypeError, AttributeError) as error:
            line = getattr(error, "lineno", None)
            raise InputError("not the notes of a queue; mend or move it", self.path, line) from None
        return {"added": added, ASIDE: notes, "recut": recut}

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Any]]:
        with sole_writer(self.path):
            stored = self._stored()
            yield stored
            if stored != self._stored():
                with replacing(self.path) as scratch:
                    if self.choices.path.exists():
                        scratch.touch(self.choices.path.stat().st_mode & 0o777 | PRIVATE)
                    scratch.write_text(json.dumps(stored, ensure_ascii=False, indent=1), "utf-8")


def _recut(items: list[Item], old: Sequence[str], new: Sequence[str]) -> list[Item]:
    """The items with the new sentences wherever the old ones stand in a row."""
    found, place = [], 0
    while place < len(items):
        item = items[place]
        if item.text == old[0] and [each.text for each in items[place : place + len(old)]] == old:
            found += [replace(item, key=sentence_key(text), text=text) for text in new]
            place += len(old)
        else:
            found.append(item)
            place += 1
    return found


def _with_keys_of(
    texts: Sequence[str], saved: Sequence[tuple[set[str], Result]]
) -> list[tuple[set[str], Result]]:
    """The entries, of which those of an earlier release gain the present keys of their texts."""
    by_letters = defaultdict(list)
    for text in texts if any(not entry.surface for _, entry in saved) else ():
        by_letters[letters_key(text)].append(text)
    return [
        (
            keys | {sentence_key(t) for t in by_letters[entry.id[-12:]] if was_saved_for(entry, t)},
            entry,
        )
        for keys, entry in saved
    ]


def neighbour(items: Sequence[Item], key: str, step: int, state: str | None = None) -> Item | None:
    """The nearest other sentence in a direction. One of a given state is sought all round."""
    # A sentence that is there twice counts where it first stands.
    firsts = {item.key: item for item in items[::-1]}
    order = [firsts[key] for key in dict.fromkeys(item.key for item in items) if key][::step]
    at = next((place for place, item in enumerate(order) if item.key == key), -1)
    onward = order[at + 1 :] + (order[: max(at, 0)] if state else [])
    return next((i for i in onward if i.key != key and state in (None, i.state)), None)


def text_of(entry: Result) -> str:
    return " ".join(entry.surface.text.split() if entry.surface else entry.words)


def _files_under(folder: Path) -> list[Path]:
    """Its files of readings or, if it has none, its text files."""
    try:
        return formats.files_in(folder)
    except InputError:
        if texts := sorted(folder.rglob("*.txt")):
            return texts
        raise

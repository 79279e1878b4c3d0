"""Lexical entries: full forms, and the stems and tags that a morphology gives."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from lfgdop.errors import InputError
from lfgdop.rules.config import Config
from lfgdop.rules.descriptions import DescriptionReader
from lfgdop.rules.notation import Item, Place, split, statements
from lfgdop.rules.predicates import category_name
from lfgdop.rules.schemata import Schema
from lfgdop.rules.templates import substituted
from lfgdop.text import normalize

UNKNOWN, TOKEN = "-unknown", "-token"

Described = list[tuple[str, Schema]]
"""Categories, each with its description."""


class Subentry(NamedTuple):
    """``edit`` is one of + - = !, and a subentry with no sign replaces, as ! does."""

    edit: str
    category: str
    is_morpheme: bool
    description: tuple[Item, ...]
    place: Place


class _Entry(NamedTuple):
    subentries: list[Subentry]
    keeps_others: bool
    fault: InputError | None = None


class Lexicon:
    """``entries`` has each headword's entries in order. ``categories`` are those that rules use."""

    def __init__(self, config: Config, reader: DescriptionReader, categories: Container[str]):
        self._reader, self._categories = reader, categories
        self.entries: dict[str, list[_Entry]] = {}
        self._read: dict[tuple[str, str], list[tuple[Subentry, Schema]]] = {}
        for section in config.chosen("LEXENTRIES", "LEXICON"):
            seen: dict[str, Item] = {}
            for (headword, *body), fault in statements(section):
                word = normalize(headword.symbol)
                entry = _Entry([], False, fault) if fault else _entry(word, headword, body)
                is_edit = entry.keeps_others or any(each.edit for each in entry.subentries)
                if word in seen and not is_edit:
                    text = f"this entry for {word} replaces that of line {seen[word].place.line}"
                    reader.templates.notice(headword.place, f"{text}; join the two with ;")
                self.entries[word] = [*(self.entries.get(word, []) if is_edit else []), entry]
                seen[word] = headword
        phrases = [word.split(" ") for word in self.entries if " " in word]
        self.phrase_starts = {" ".join(p[:end]) for p in phrases for end in range(1, len(p))}

    def check(self) -> Iterator[InputError]:
        """Each entry's fault. As in XLE, only the sentences that use the entry are affected."""
        for word in self.entries:
            try:
                self.senses(word, word)
            except InputError as error:
                yield InputError(f"{error.cause} (in the entry for {word})", error.path, error.line)

    def word(self, word: str, stems_too: bool) -> Described:
        """A whole token's entries. With no analyser, those of a stem count too."""
        senses = self.senses(word if word in self.entries else UNKNOWN, word)
        return [(self.category(s), d) for s, d in senses if stems_too or not s.is_morpheme]

    def morpheme(self, spelling: str, is_tag: bool) -> Described:
        spelling = normalize(spelling)
        senses = self.senses(spelling if is_tag or spelling in self.entries else UNKNOWN, spelling)
        return [(self.category(each), schema) for each, schema in senses if each.is_morpheme]

    def described(self, headword: str, stem: str) -> Described:
        return [(self.category(each), schema) for each, schema in self.senses(headword, stem)]

    def category(self, subentry: Subentry) -> str:
        """Sublexical rules know a morpheme of category N as N_BASE."""
        name = subentry.category
        base, bracket, parameters = name.partition("[")
        for known in (f"{base}_BASE{bracket}{parameters}", f"{name}_BASE") * subentry.is_morpheme:
            if known in self._categories:
                return known
        return name

    def subentries(self, headword: str) -> list[Subentry]:
        """What a headword's entries leave, each editing the last, and the first ``-unknown``."""
        entries = self.entries.get(headword, [])
        is_edit = entries and (
            entries[0].keeps_others
            or any(each.edit in ("+", "=") for each in entries[0].subentries)
        )
        found = self.subentries(UNKNOWN) if is_edit and headword not in (UNKNOWN, TOKEN) else []
        for subentries, keeps_others, _ in entries:
            named = {each.category for each in subentries}
            kept = {each.category for each in subentries if each.edit in ("+", "=")}
            found = [
                old
                for old in found
                if old.category in kept or (keeps_others and old.category not in named)
            ]
            found += [each for each in subentries if each.edit not in ("-", "=")]
        return found

    def senses(self, headword: str, stem: str) -> list[tuple[Subentry, Schema]]:
        """A headword's subentries, with their descriptions read for one ``%stem``."""
        if (headword, stem) in self._read:
            return self._read[headword, stem]
        for entry in self.entries.get(headword, ()):
            if entry.fault:
                raise entry.fault.with_traceback(None)
        templates, found = self._reader.templates, []
        escaped = "".join(c if c.isalnum() else f"`{c}" for c in stem)
        for each in self.subentries(headword):
            templates.stem = {"%stem": Item("name", escaped, (), each.place)}
            try:
                items = substituted(each.description, templates.stem, templates)
                found.append((each, self._reader.read(items)))
            finally:
                templates.stem = {}
        if headword == stem and found:
            self._read[headword, stem] = found
        return found


def _entry(word: str, headword: Item, body: list[Item]) -> _Entry:
    runs = [run for run in split(body, ";") if run]
    ending = runs.pop()[0].text if runs and runs[-1][0].text in ("ETC", "ONLY") else ""
    if not runs and not ending:
        raise headword.place.error(f"the entry for {word} has no category")
    subentries = []
    for first, *rest in runs:
        edit = first.operator if first.operator in ("!", "=") else first.text
        if edit in ("!", "=", "+", "-") and rest:
            first, *rest = rest
            name = first.symbol
        elif edit[0] in "+-" and edit[1:2].isalpha():
            edit, name = edit[0], first.symbol[1:]
        else:
            edit, name = "", first.symbol
        if edit not in ("-", "=") and (not rest or rest[0].text not in ("*", "XLE")):
            raise first.place.error(f"expected * or XLE after the category in: {word} {name}")
        is_morpheme = bool(rest) and rest[0].text == "XLE"
        description = tuple(rest[1:])
        subentries.append(
            Subentry(edit, category_name(name), is_morpheme, description, first.place)
        )
    return _Entry(subentries, ending == "ETC")

"""What was removed or replaced in the workbench, kept so that it can be brought back."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from lfgdop.errors import InputError
from lfgdop.files import PRIVATE, numbered_lines, replacing
from lfgdop.files.locks import sole_writer
from lfgdop.formats.jsonl import from_record, to_record
from lfgdop.lfg import Representation


class Removal(NamedTuple):
    """An analysis of the sentence ``key``. It was in the corpus file, or else only in ``bag``."""

    key: str
    bag: str
    analysis: Representation


class Removals:
    """A line of JSON for each, oldest first. It is written before the analysis goes."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def of(self, keys: Collection[str] | None = None) -> list[Removal]:
        """Those of one sentence, or of all."""
        found = []
        for number, line in numbered_lines(self.path) if self.path.exists() else ():
            try:
                stored = json.loads(line)
                if keys is None or stored["key"] in keys:
                    found.append(Removal(stored["key"], stored["bag"], from_record(stored["was"])))
            except (ValueError, TypeError, LookupError):
                cause = "not a list of removed analyses; mend or move it"
                raise InputError(cause, self.path, number) from None
        return found

    def change(self, added: Iterable[Removal] = (), restored: Removal | None = None) -> None:
        with sole_writer(self.path):
            old = self.of()
            kept = [*(each for each in old if each != restored), *added]
            if kept == old:
                return
            records = ({"key": key, "bag": bag, "was": to_record(was)} for key, bag, was in kept)
            lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
            with replacing(self.path) as scratch:
                scratch.touch(PRIVATE)
                scratch.write_text("".join(lines), "utf-8")

"""The mapping tables, which are data under grammars/."""

import tomllib
from functools import cache
from typing import Any

from lfgdop.errors import InputError
from lfgdop.files import read_text, shipped


@cache
def table(name: str) -> dict[str, Any]:
    path = shipped(f"grammars/{name}.toml")
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(str(error), path) from None


@cache
def listed(name: str) -> frozenset[str]:
    """A list of words from ``words.toml``, or the tags that ``penn.toml`` knows."""
    if name == "known_tags":
        return frozenset([*table("penn")["tags"], *table("penn")["punctuation"]])
    words = table("words")
    return frozenset((words["predicates"] | words["nouns"] | words["conjunctions"])[name])

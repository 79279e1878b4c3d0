"""The mapping tables: those under grammars/, with the user's own laid over them.

The user's own come from a folder or, if none is given, from the bag that was opened last.
"""

import os
import tomllib
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from lfgdop.errors import InputError
from lfgdop.files import StrPath, read_text, shipped

VARIABLE = "LFGDOP_TABLES"
TAG_SETS = ("penn", "historical")
_SHIPPED = ("ud", "words", *TAG_SETS)
_Function = TypeVar("_Function", bound=Callable[..., Any])
_forgetters: list[Callable[[], None]] = []
_of_the_bag: dict[str, str] = {}


class OwnTable(NamedTuple):
    text: str
    path: StrPath


def remembered(function: _Function) -> _Function:
    """Cache a function of the tables until `use_tables` changes them."""
    cached = lru_cache(maxsize=1 << 16)(function)
    _forgetters.append(cached.cache_clear)
    return cast(_Function, cached)


def use_tables(folder: StrPath | None) -> None:
    """Lay a folder's tables over the shipped ones, here and in worker processes. None undoes it."""
    if folder is None:
        os.environ.pop(VARIABLE, None)
        _of_the_bag.clear()
    else:
        os.environ[VARIABLE] = str(Path(folder).resolve())
    _forget()
    for name in own_tables():
        table(name)


def use_stored_tables(texts: Mapping[str, str]) -> None:
    """Use the tables that a bag was built with, by name, unless a folder is given."""
    if texts != _of_the_bag:
        _of_the_bag.clear()
        _of_the_bag.update(texts)
        _forget()


def _forget() -> None:
    for forget in _forgetters:
        forget()


@remembered
def own_tables() -> dict[str, OwnTable]:
    if not (folder := os.environ.get(VARIABLE)):
        return {name: OwnTable(text, f"{name}.toml") for name, text in _of_the_bag.items()}
    if not (paths := sorted(Path(folder).glob("*.toml"))):
        raise InputError("this is no folder with .toml tables in it", folder)
    return {path.stem: OwnTable(read_text(path), path) for path in paths}


def tag_sets() -> list[str]:
    """The names of the tables for trees, the user's first."""
    return [*(name for name in own_tables() if name not in _SHIPPED), *TAG_SETS]


@remembered
def table(name: str) -> dict[str, Any]:
    base = _shipped(name) if name in _SHIPPED else None
    if name not in own_tables():
        assert base is not None
        return base
    text, path = own_tables()[name]
    own = _parsed(text, path)
    if base is None:
        if (extended := own.pop("extends", None)) not in TAG_SETS:
            cause = 'a new tag set needs extends = "penn" or extends = "historical"'
            raise InputError(cause, path)
        base = table(extended)
    for key in own.keys() - base.keys():
        raise InputError(f"'{key}' is not one of {', '.join(base)}", path)
    return _merged(base, own, path)


def _shipped(name: str) -> dict[str, Any]:
    path = shipped(f"grammars/{name}.toml")
    return _parsed(read_text(path), path)


def _parsed(text: str, path: StrPath) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(str(error), path) from None


def _merged(base: dict[str, Any], own: dict[str, Any], path: StrPath) -> dict[str, Any]:
    """Sections merge key by key, and the user's items go at the front of a list."""
    merged = dict(base)
    for key, value in own.items():
        # A new key is to be like the others in its section.
        like = base.get(key, next(iter(base.values()), ""))
        if not _alike(value, like):
            raise InputError(f"'{key}' has the wrong kind of value: {value!r:.60}", path)
        if isinstance(value, dict):
            merged[key] = _merged(base.get(key, {}), value, path)
        else:
            merged[key] = value + base.get(key, []) if isinstance(value, list) else value
    return merged


def _alike(value: object, like: object) -> bool:
    if isinstance(value, list) and isinstance(like, list):
        return all(type(item) is type(like[0] if like else "") for item in value)
    return type(value) is type(like)


@remembered
def listed(name: str) -> frozenset[str]:
    """One of the lists of lemmas in ``words.toml``."""
    words = table("words")
    sections = ("predicates", "nouns", "conjunctions", "prepositions")
    return frozenset(next(words[section][name] for section in sections if name in words[section]))


@remembered
def penn_tags() -> frozenset[str]:
    """The Penn Treebank's tags. A sentence that has no others is taken to be English."""
    penn = _shipped("penn")
    return frozenset([*penn["tags"], *penn["punctuation"]])

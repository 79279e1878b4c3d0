"""How the ``.lfgbank`` notation spells names and semantic forms, for its reader and its writer."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from lfgdop.errors import InputError
from lfgdop.lfg import SemanticForm

# Anything that does not match its pattern is written in double quotes, as in JSON.
WORD = r'[^\s\[\]()"^!%#$=↑↓∈][^\s\[\]()"]*'
CATEGORY = r'[^\s\[\]()"^%#↑↓][^\s\[\]()"^%↑↓]*(?:\[[a-z+-][^\s\[\]]*\])?'
ATOM = r"""[^\s\[\](){}"“'‘^!%#=,@↑↓∈][^\s\[\](){}"=,@]*"""
FORM = r"'(?:[^'\\\n]|\\.)*'|‘(?:[^’\\\n]|\\.)*’"

_PARTS = re.compile(r"((?:\s*(?:[^\s<⟨\\]|\\.))*)\s*(?:[<⟨]((?:[^>⟩\\]|\\.)*)[>⟩](.*))?")
_NAME = r"(?:[^\s,()<>^↑\\]|\\.)+"
_FUNCTION = re.compile(rf"[\s,]*(?:\(\s*[\^↑]\s*({_NAME})\s*\)|({_NAME}))[\s,]*|.+")
_CONTROLS = {"n": "\n", "r": "\r"}
_ESCAPES = {"\n": "n", "\r": "r"}


@lru_cache(maxsize=1 << 14)
def spell(name: str, pattern: str) -> str:
    is_bare = re.fullmatch(pattern, name) and name.isprintable()
    return name if is_bare else json.dumps(name, ensure_ascii=False)


def spell_form(form: SemanticForm) -> str:
    return _spell_form(form.lemma, form.args, form.nonthematic)


@lru_cache(maxsize=1 << 14)
def _spell_form(lemma: str, *slots: tuple[str | None, ...]) -> str:
    thematic, other = (",".join(map(_spell_function, functions)) for functions in slots)
    lemma = _escape(r"['\\<⟨\n\r]|^\s|\s$", lemma)
    return f"'{lemma}<{thematic}>{other}'" if thematic or other else f"'{lemma}'"


def _spell_function(function: str | None) -> str:
    return "NULL" if function is None else _escape(r"[^\w-]|^N(?=ULL$)", function)


def _escape(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda found: "\\" + _ESCAPES.get(found[0], found[0]), text)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _CONTROLS.get(found[1], found[1]), text)


@lru_cache(maxsize=1 << 14)
def read_form(spelling: str) -> SemanticForm:
    """The form in ``'seem<XCOMP>SUBJ'`` or, as XLE has it, ``'seem<(^ XCOMP)>(^ SUBJ)'``."""
    parts = _PARTS.fullmatch(spelling[1:-1].lstrip())
    if not parts:
        raise InputError(f"the < in {spelling} is not closed")
    slots = []
    for functions in parts[2], parts[3]:
        names = [found[1] or found[2] for found in _FUNCTION.finditer((functions or "").lstrip())]
        if None in names:
            raise InputError(f"the arguments of {spelling} must be functions, as in <SUBJ,OBJ>")
        slots.append(tuple([None if name == "NULL" else _unescape(name) for name in names]))
    return SemanticForm(_unescape(parts[1]), None, *slots)


def default_anchor(lemma: str, own: Sequence[int], words: Sequence[str]) -> int | None:
    """The anchor of a form that names none: its unit's one word, or the one spelled like it."""
    if len(own) != 1:
        own = [position for position in own if words[position].lower() == lemma.lower()]
    return own[0] if len(own) == 1 else None

"""The part of Prolog that XLE writes: atoms, integers, lists and compound terms."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lfgdop.errors import InputError
from lfgdop.limits import MAX_NESTING

Term = Any
"""A str (atom or Prolog variable), an int, a list, or a tuple of a functor and its arguments."""

_TOKEN = re.compile(
    r"""\s*(?:(?:%[^\n]*|/\*.*?(?:\*/|\Z))\s*)*
    (?: var\((?P<var>[0-9]{1,18})\)
      | (?P<atom>'[^'\\]*(?:(?:\\.|'')[^'\\]*)*'(?!')|[^\s,()\[\]'%]+)(?P<functor>\()?
      | (?P<mark>.)
      | (?P<end>\Z) )""",
    re.VERBOSE | re.DOTALL,
)
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_ESCAPE = re.compile(r"\\(.)|''", re.DOTALL)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}
_ESCAPED = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t", "\r": "\\r"})
_NEXT_CLAUSE = re.compile(r"%[^\n]*|\b(fstructure\()")


class Clause(NamedTuple):
    """A term. ``places`` has the offset of each compound in its lists, by the compound's `id`."""

    term: Term
    start: int
    end: int
    places: dict[int, int]


def quote(atom: str) -> str:
    return f"'{atom.translate(_ESCAPED)}'"


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def clauses(text: str) -> Iterator[Clause]:
    """Each ``fstructure(...)`` of a text. Tools leave other text around them, which is skipped."""
    position = 0
    while found := _NEXT_CLAUSE.search(text, position):
        position = found.end()
        if found[1]:
            clause = _clause(text, found.start())
            position = clause.end
            yield clause


def _clause(text: str, start: int) -> Clause:
    places: dict[int, int] = {}
    enclosing: list[tuple[list[Term], str, int]] = []
    items: list[Term] = []
    closer, after_term = "", False
    for token in _TOKEN.finditer(text, start):
        var, atom, functor, mark, _ = token.groups()
        if mark == "," and after_term:
            after_term = False
        elif mark == closer:
            term = items if mark == "]" else tuple(items)
            items, closer, opened = enclosing.pop()
            if not enclosing:
                return Clause(term, start, token.end(), places)
            if len(enclosing) == 2:
                places[id(term)] = opened
            items.append(term)
            after_term = True
        elif after_term or not (var or atom or mark == "["):
            raise _unexpected(text, token, closer if after_term else "")
        elif functor or mark:
            if len(enclosing) == MAX_NESTING:
                cause = f"brackets nest more than {MAX_NESTING} levels deep"
                raise InputError(cause, line=line_at(text, token.end()))
            enclosing.append((items, closer, token.end()))
            items, closer = ([_atom(atom)], ")") if functor else ([], "]")
        else:
            items.append(("var", int(var)) if var else _atom(atom))
            after_term = True
    raise AssertionError("the last token is the end of the text")


def _atom(spelling: str) -> str | int:
    if spelling[0] != "'":
        return int(spelling) if _INTEGER.fullmatch(spelling) else spelling
    atom = spelling[1:-1]
    if "\\" in atom or "'" in atom:
        return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1] or "'"), atom)
    return atom


def _unexpected(text: str, token: re.Match[str], closer: str) -> InputError:
    found = token["atom"] or token["mark"] or token["var"]
    if not found:
        return InputError("the file ends inside fstructure(...)", line=line_at(text.rstrip(), -1))
    expected = f"a comma or {closer}" if closer else "a term"
    cause = "a quote is not closed" if found == "'" else f"expected {expected}, found {found[:30]}"
    return InputError(cause, line=line_at(text, token.end() - len(found)))

"""The part of Prolog that XLE writes: atoms, integers, lists and compound terms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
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


_DIGITS, _TEXT = "[0-9]{1,18}", r"[^'\\]*"
_NUMBER, _QUOTED = f"({_DIGITS})", f"'({_TEXT})'"
_VAR, _VARS = rf"var\({_NUMBER}\)", r"\[((?:var\([0-9]{1,18}\)(?:,(?=v)|(?=\])))*)\]"
_CONTEXT = r"[A-Z]\w*"
for _ in range(3):
    _CONTEXT = rf"[A-Z]\w*|(?:and|or|not)\((?:(?:{_CONTEXT})(?:,(?!\))|(?=\))))+\)"
_PLAIN_FACT = re.compile(
    rf"""\s*cf\((?P<context>1|{_CONTEXT}),
    (?: eq\(attr\(var\((?P<holder>{_DIGITS})\),'(?P<name>{_TEXT})'\),
          (?: '(?P<atom>{_TEXT})' | var\((?P<unit>{_DIGITS})\) )
      | phi\((?P<node>{_DIGITS}),var\((?P<phi>{_DIGITS})\)
      | (?P<subtree> subtree\({_NUMBER},{_QUOTED},(?:{_NUMBER}|-),{_NUMBER} )
      | (?P<terminal> terminal\({_NUMBER},{_QUOTED},\[{_NUMBER}\] )
      | (?P<span> (semform_data|surfaceform)\(
          {_NUMBER},(?:{_NUMBER}|{_QUOTED}),{_NUMBER},{_NUMBER} )
      | (?P<skipped> fspan\(var\({_DIGITS}\),{_DIGITS},{_DIGITS}
          | cproj\({_DIGITS},var\({_DIGITS}\) )
      | (?P<relation> (eq|in_set|subsume)\( (?: (attr|proj)\({_VAR},{_QUOTED}\) | {_VAR} ),
          (?: {_VAR} | {_QUOTED} | semform\({_QUOTED},{_NUMBER},{_VARS},{_VARS}\) ) )
    )\)\)(?:,|(?=\s*\])) | """,
    re.VERBOSE,
)
"""Nineteen facts in twenty have one of these shapes, and are taken as single tokens. A shape is
known by the group that closes last. Where none is next, the match is empty."""

Fact = tuple[int, str, tuple[Term, ...]]
"""Its offset in the text, its functor and its arguments."""


class Run(NamedTuple):
    """Some ``cf(context, fact)`` in a row that are known to be well formed, by context."""

    contexts: list[tuple[Term, list[Fact]]]
    end: int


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
    position = start
    while True:
        if len(enclosing) == 2 and closer == "]" and not after_term:
            position = _plain_facts(text, position, items)
        token = _TOKEN.match(text, position)
        assert token, "the end of the text is a token"
        (var, atom, functor, mark, _), position = token.groups(), token.end()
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


def _plain_facts(text: str, position: int, items: list[Term]) -> int:
    """Add a run of plain facts to a list. Returns where the run ends."""
    by_context: dict[str, list[Fact]] = defaultdict(list)
    arguments: tuple[Term, ...]
    for found in _PLAIN_FACT.finditer(text, position):
        # An outer group's own groups come just after it.
        shape, n = found.lastgroup, found.lastindex
        if not n:
            break
        if shape == "atom" or shape == "unit":
            value = found[n] if shape == "atom" else _variable(found[n])
            functor, arguments = "eq", (("attr", _variable(found["holder"]), found["name"]), value)
        elif shape == "phi":
            functor, arguments = "phi", (int(found["node"]), _variable(found[n]))
        elif shape == "subtree":
            node, cat, left, right = found.group(n + 1, n + 2, n + 3, n + 4)
            functor, arguments = "subtree", (int(node), cat, int(left) if left else "-", int(right))
        elif shape == "skipped":
            continue
        elif shape == "span":
            functor, id, node, form, left, right = found.groups()[n : n + 6]
            arguments = int(id), int(node) if node else form, int(left), int(right)
        elif shape == "terminal":
            functor, arguments = "terminal", (int(found[n + 1]), found[n + 2], [int(found[n + 3])])
        else:
            functor, arguments = found[n + 1], _related(*found.groups()[n + 1 :])
        by_context[found["context"]].append((found.end(), functor, arguments))
    if by_context:
        contexts = [(_context(spelled), facts) for spelled, facts in by_context.items()]
        items.append(Run(contexts, found.end()))
    return found.end()


def _related(*groups: Any) -> tuple[Term, Term]:
    kind, holder, name, alone, var, value, lemma, id, thematic, other = groups
    if var:
        value = _variable(var)
    elif value is None:
        value = "semform", lemma, int(id), _variables(thematic), _variables(other)
    return (kind, _variable(holder), name) if kind else _variable(alone), value


@lru_cache(maxsize=1 << 12)
def _variable(number: str) -> Term:
    return "var", int(number)


def _variables(spelled: str) -> list[Term]:
    return [_variable(each[4:-1]) for each in spelled.split(",")] if spelled else []


@lru_cache(maxsize=1 << 12)
def _context(spelled: str) -> Term:
    return _clause(f"cf({spelled})", 0).term[1]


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

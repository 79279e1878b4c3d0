"""Reading the ``.lfgbank`` notation by recursive descent, and naming its syntax errors.

    entry       ("sentence" word)? ("error" STRING)? reading ("or" reading)*
    reading     (node | "words" "[" word* "]") (NAME matrix)* note*
    node        "[" category (equation | NAME)* (node* | word equation*) "]"
    equation    designator ("=" (designator | constant | atoms) | "$" designator)
    designator  base | "(" base atom+ ")"
    matrix      "[" (atom (constant | unit | members) ANCHOR* ","?)* "]"
    unit        NAME | NAME? matrix

Which characters make a token depends on its place, so there is no separate tokeniser.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn, TypeVar

from lfgdop.analysis import Analysis, Result
from lfgdop.errors import InputError
from lfgdop.formats.lfgbank_solver import Designator, Equation, Fault, Matrix, Pair, Tree, solve
from lfgdop.formats.lfgbank_tokens import ATOM, CATEGORY, FORM, WORD, read_form
from lfgdop.lfg import PRED, Dependency, SemanticForm
from lfgdop.lfg.representation import make
from lfgdop.limits import MAX_NESTING

T = TypeVar("T")
_SPACE = r"\s*(?:#[^\n]*\s*)*"
_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_LABEL = r"%[\w-]+"
_AT = r"@(?:\?|[^\s\[\]{},@]+)"


def _token(pattern: str) -> re.Pattern[str]:
    """Each token takes the space and the comments after it."""
    return re.compile(f"({pattern}){_SPACE}")


_NOTHING, _SIGN, _STRING, _NAME, _ANCHOR = map(_token, ("", ".", _QUOTED, _LABEL, _AT))
_WORD, _CATEGORY, _ATOM = (_token(f"{bare}|{_QUOTED}") for bare in (WORD, CATEGORY, ATOM))
_CONSTANT = _token(f"{ATOM}|{_QUOTED}|{FORM}")
_BASE = _token(f"[\\^↑!↓]|{_LABEL}")
_RELATION = _token(r"[$∈]|=(?!c[ \t]+[^\s(\]^!#%↑↓])")
_NUMBER = _token(r"[0-9]{1,9}(?:\.[0-9]*)?(?:e[+-]?[0-9]+)?|\.[0-9]+")
_SENTENCE, _ERROR, _OR, _WORDS = (_token(rf"{w}\b") for w in ("sentence", "error", "or", "words"))
_NOTE = _token(r"(?:dependencies|probability|relaxed|selected)\b")
_AFTER_READING = re.compile(r"\[|(?:sentence|error|or|words)\b|\Z")
# Nearly all of a file is these two, which are matched at one go as far as they are plain.
_NODE = re.compile(rf"\[{_SPACE}(?:{_CATEGORY.pattern}(?:{_NAME.pattern})?)?")
_PAIR = re.compile(rf"{_ATOM.pattern}(?:{_CONSTANT.pattern}(?:{_ANCHOR.pattern})?)?")
_ARROWS = {"↑": "^", "↓": "!"}
_STARTS_DESIGNATOR = frozenset("(^↑!↓%")
_GOES_ON_ANNOTATING = _STARTS_DESIGNATOR | set("=$∈")
_IN_QUOTES = '; a word with a space or a sign in it goes in quotes, as in "New York"'


def parse(text: str, stem: str) -> list[Result]:
    """The entries of a text. Those that have no id are called ``stem-1`` and so on."""
    reader, results = _Reader(text), list[Result]()
    try:
        reader.take(_NOTHING)
        while reader.at < len(text):
            results.append(reader.entry(f"{stem}-{len(results) + 1}"))
    except Fault as fault:
        raise InputError(fault.cause, line=text.count("\n", 0, fault.at) + 1) from None
    return results


class _Reader:
    """``at`` is where the next token starts, and ``next`` is its first character."""

    def __init__(self, text: str) -> None:
        self.text, self.at, self.next = text, 0, ""

    def take(self, token: re.Pattern[str]) -> Any:
        """Pass over a token, if it is next, and give its match."""
        if found := token.match(self.text, self.at):
            self.at = at = found.end()
            self.next = self.text[at : at + 1]
        return found

    def expect(self, token: re.Pattern[str], expected: str) -> re.Match[str]:
        return self.take(token) or self.fail(expected)

    def skip(self, sign: str) -> bool:
        return self.next == sign and bool(self.take(_SIGN))

    def fail(self, expected: str, hint: str = "") -> NoReturn:
        text, at = self.text, self.at
        if not self.next:
            raise Fault("the text ends inside an entry; is a ] missing?", len(text.rstrip()))
        found, column = text[at : at + 30].split()[0], at - text.rfind("\n", 0, at)
        if found.startswith("=c"):
            raise Fault("a corpus states its values, so write = in place of =c", at)
        if found[0] in "'‘" and "form" in expected:
            raise Fault(f"the quote at column {column} is not closed", at)
        if found == "sentence":
            hint = "; is a ] missing above?"
        raise Fault(f"expected {expected} at column {column}, found {found}{hint}", at)

    def entry(self, id: str) -> Result:
        is_named = self.take(_SENTENCE)
        if is_named:
            id = _text(self.expect(_WORD, "a word"))
        error = _text(self.expect(_STRING, "a quoted string")) if self.take(_ERROR) else None
        readings = [self.reading(id, "[" if is_named else "sentence or [")]
        while self.take(_OR):
            readings.append(self.reading(id, "["))
        analyses = tuple(analysis for _, analysis in readings if analysis)
        return Result(id, readings[0][0], analyses, error=error)

    def reading(self, id: str, expected: str) -> tuple[tuple[str, ...], Analysis | None]:
        body: Tree | tuple[str, ...]
        if self.next == "[":
            body = self.node(1)
        else:
            self.expect(_WORDS, expected)
            body = tuple(self.listed(lambda: _text(self.expect(_WORD, "a word or ]"))))
        matrices = []
        while name := self.take(_NAME):
            matrices.append(self.matrix(name[1], 1))
        notes = []
        while note := self.take(_NOTE):
            notes.append((note[1], self.note(note[1])))
        # One ] too many ends a reading early, and solving that would name a lesser fault.
        if not _AFTER_READING.match(self.text, self.at):
            self.fail("sentence or [")
        if not (isinstance(body, Tree) or matrices):
            return body, None
        representation, said = solve(body, matrices, id), dict(notes)
        if "dependencies" in said:
            at, arcs = said["dependencies"]
            size = len(representation.words)
            if len(arcs) != size or any(arc.head > size for arc in arcs):
                raise Fault("dependencies must give each word a head", at)
            representation = replace(representation, dependencies=tuple(arcs))
        relaxed = tuple(value for key, value in notes if key == "relaxed")
        analysis = Analysis(representation, said.get("probability"), relaxed, "selected" in said)
        return representation.words, analysis

    def note(self, kind: str) -> Any:
        if kind == "dependencies":
            return self.at, self.listed(self.dependency)
        if kind == "probability":
            return float(self.expect(_NUMBER, "a number")[1])
        return kind == "selected" or _text(self.expect(_STRING, "a quoted string"))

    def dependency(self) -> Dependency:
        head = self.expect(_NUMBER, "a number or ]")
        if not head[1].isdigit():
            raise Fault("a head is a word's number, or 0 for the root", head.start())
        relation = _text(self.expect(_ATOM, "a name"))
        self.skip(",")
        return Dependency(int(head[1]), relation)

    def listed(self, item: Callable[[], T]) -> list[T]:
        """Items in square brackets."""
        if not self.skip("["):
            self.fail("[")
        items = []
        while not self.skip("]"):
            items.append(item())
        return items

    def braced(self, item: Callable[[], T]) -> list[T]:
        """Items with commas between, after an opening brace."""
        items = [] if self.next == "}" else [item()]
        while self.skip(","):
            items.append(item())
        if not self.skip("}"):
            self.fail("a comma or }")
        return items

    def node(self, depth: int) -> Tree:
        opening = self.take(_NODE)
        if depth > MAX_NESTING:
            raise _too_deep(opening.start())
        if not opening[1]:
            self.fail("a category")
        label, annotations = opening[2], []
        if label and self.next in _GOES_ON_ANNOTATING:
            label, self.at, self.next = None, opening.start(2), "%"
        while self.next in _STARTS_DESIGNATOR:
            annotations.append(self.equation(may_label=True))
        daughters, word, lexical = [], None, []
        while self.next == "[":
            daughters.append(self.node(depth + 1))
        if not daughters and self.next != "]":
            word = _text(self.take(_WORD) or self.fail("a word, an annotation, [ or ]", _IN_QUOTES))
            while self.next in _STARTS_DESIGNATOR:
                lexical.append(self.equation())
        if self.next != "]":
            self.fail(*(["[ or ]"] if daughters else ["an annotation or ]", _IN_QUOTES]))
        self.take(_SIGN)
        return make(Tree, (_text(opening), label, annotations, daughters, word, lexical))

    def equation(self, may_label: bool = False) -> Equation:
        left = self.designator()
        if not (relation := self.take(_RELATION)):
            # A name on its own labels the node's unit.
            if may_label and left.base[0] == "%" and not left.path:
                return Equation(Designator("!"), left, False, self.at - 1)
            self.fail("= or $", _IN_QUOTES if self.next == "]" else "")
        right: Designator | str | SemanticForm | list[str]
        if relation[1] != "=" or self.next in _STARTS_DESIGNATOR:
            right = self.designator()
        elif self.skip("{"):
            right = self.braced(lambda: _text(self.expect(_ATOM, "a name")))
        else:
            constant = self.expect(_CONSTANT, "a name, a 'semantic form' or a path")
            right = _constant(constant, 1, left.path[-1] if left.path else "")
        return Equation(left, right, relation[1] != "=", relation.start())

    def designator(self) -> Designator:
        has_path = self.skip("(")
        base = self.take(_BASE) or self.fail("^, ! or a name such as %1", _IN_QUOTES)
        path: list[str] = []
        while has_path and not (path and self.skip(")")):
            path.append(_text(self.expect(_ATOM, "a name or )" if path else "a name")))
        return Designator(_ARROWS.get(base[1], base[1]), tuple(path))

    def matrix(self, name: str | None, depth: int) -> Matrix:
        if depth > MAX_NESTING:
            raise _too_deep(self.at)
        if not self.skip("["):
            self.fail("[")
        pairs = []
        while self.next != "]":
            found = self.take(_PAIR) or self.fail("a name or ]")
            attribute, anchors = _text(found), [found[3][1:]] if found[3] else []
            value: str | SemanticForm | Matrix | list[str | Matrix]
            if found[2]:
                value = _constant(found, 2, attribute)
            elif self.skip("{"):
                value = self.braced(partial(self.member, depth + 1))
            else:
                value = self.member(depth + 1, "a name, a 'semantic form', { or [")
            while self.next == "@":
                anchors.append(self.expect(_ANCHOR, "a name or ]")[1][1:])
            if self.next == ",":
                self.take(_SIGN)
            pairs.append(make(Pair, (attribute, value, anchors, found.start())))
        self.take(_SIGN)
        return make(Matrix, (name, pairs))

    def member(self, depth: int, expected: str = "a name or [") -> str | Matrix:
        """An atom or a unit."""
        if self.next == "[":
            return self.matrix(None, depth)
        if name := self.take(_NAME):
            return self.matrix(name[1], depth) if self.next == "[" else make(Matrix, (name[1], []))
        return _text(self.expect(_ATOM, expected))


def _text(found: re.Match[str], group: int = 1) -> str:
    spelling = found[group]
    if spelling[0] != '"':
        return spelling
    try:
        text = json.loads(spelling, strict=False)
        text.encode()
    except ValueError:
        raise Fault(f"{spelling} has a bad escape; write \\\\ for \\", found.start(group)) from None
    return text


def _constant(found: re.Match[str], group: int, attribute: str) -> str | SemanticForm:
    spelling = found[group]
    if spelling[0] in "'‘":
        try:
            return read_form(spelling)
        except InputError as error:
            raise Fault(error.cause, found.start(group)) from None
    if spelling[0] == '"':
        return _text(found, group)
    if attribute == PRED:
        cause = f"a semantic form goes in single quotes, as in '{spelling}'"
        raise Fault(cause, found.start(group))
    return spelling


def _too_deep(at: int) -> Fault:
    return Fault(f"brackets nest more than {MAX_NESTING} levels deep", at)

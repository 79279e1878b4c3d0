"""Reading regular predicates: the right-hand sides of rules, and uncertain paths."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lfgdop.limits import MAX_WORDS
from lfgdop.rules.notation import Cursor, Item, split
from lfgdop.rules.regular import (
    EMPTY,
    EPSILON,
    NOTHING,
    Pattern,
    any_but,
    sequence,
    star,
    symbol,
    union,
)
from lfgdop.rules.schemata import FALSE, TRUE, Schema
from lfgdop.rules.templates import Templates, read_call

_LOOSEST_FIRST = (("&", "-"), ("<", ">"), (",",), ("/",))


def category_name(text: str) -> str:
    """One spelling for a complex category, however its parameters are spaced."""
    base, _, parameters = text.partition("[")
    values = ",".join(re.findall(r"[^]\s,]+", parameters))
    return f"{base}[{values}]" if parameters else text


@dataclass(frozen=True)
class PredicateReader:
    """``describe`` reads what follows a colon. ``epsilon`` is None in paths."""

    templates: Templates
    describe: Callable[[tuple[Item, ...]], Schema]
    epsilon: str | None

    def read(self, items: Sequence[Item]) -> Pattern:
        cursor = Cursor(items)
        pattern = self._infix(cursor, 0)
        if cursor:
            raise cursor.next.place.error(f"unexpected {cursor.next.text}")
        return pattern

    def _infix(self, cursor: Cursor, level: int) -> Pattern:
        if level == len(_LOOSEST_FIRST):
            return self._sequence(cursor)
        left = self._infix(cursor, level + 1)
        while cursor and cursor.next.text in _LOOSEST_FIRST[level]:
            operator = cursor.take().text
            left = _joined(operator, left, self._infix(cursor, level + 1))
        return left

    def _sequence(self, cursor: Cursor) -> Pattern:
        parts = []
        while cursor and not any(cursor.next.text in level for level in _LOOSEST_FIRST):
            if cursor.skip(";"):
                continue
            part = self._repeated(cursor)
            if cursor.skip(":"):
                note = self.describe(cursor.until(";", ","))
                if note is FALSE:
                    part = EMPTY if part.nullable else NOTHING
                elif note is not TRUE:
                    part = part.annotated(note)
            parts.append(part)
        return sequence(parts)

    def _repeated(self, cursor: Cursor) -> Pattern:
        pattern = self._term(cursor)
        while cursor and (cursor.next.text in ("*", "+") or cursor.operator.startswith("#")):
            item = cursor.take()
            counts = {"*": "#0#*", "+": "#1#*"}.get(item.text, item.text).split("#")[1:]
            if any(count != "*" and int(count[:9]) > MAX_WORDS for count in counts):
                raise item.place.error(f"{item.text} repeats more than {MAX_WORDS} times")
            least, most = int(counts[0]), counts[-1]
            optional = union([pattern, EMPTY])
            more = [star(pattern)] if most == "*" else [optional] * (int(most) - least)
            pattern = sequence([pattern] * least + more)
        return pattern

    def _term(self, cursor: Cursor) -> Pattern:
        item = cursor.take()
        match item.operator or item.kind:
            case "name":
                return self._name(item)
            case "[":
                return self.read(item.parts)
            case "(":
                return union([self.read(item.parts), EMPTY])
            case "{":
                return union(self.read(run) for run in split(item.parts, "|"))
            case "@":
                return self.call(*read_call(cursor.take()), in_rule=self.epsilon is not None)
            case "?":
                return any_but()
            case "\\":
                return any_but(self._term(cursor).symbols)
            case "~":
                return Pattern("not", (self._repeated(cursor),))
            case "$" if self.epsilon is None:
                return symbol("$")
        hint = "; is a colon missing before a description?" if self.epsilon else " in a path"
        if item.text == "-->":
            hint = "; does the rule before it lack its full stop?"
        raise item.place.error(f"unexpected {item.text}{hint}")

    def call(self, name: Item, arguments: Sequence[Item], in_rule: bool) -> Pattern:
        with self.templates.expanding(name, arguments, in_rule) as body:
            return self.read(body)

    def _name(self, item: Item) -> Pattern:
        if len(item.text) > 1 and item.text[-1] == "+" and item.text[-2] != "`":
            once = self._name(replace(item, text=item.text[:-1]))
            return sequence([once, star(once)])
        if self.templates.abbreviates(item.symbol, in_rule=self.epsilon is not None):
            return self.call(item, [], in_rule=True)
        name = EPSILON if item.text == self.epsilon else category_name(item.symbol)
        if self.epsilon:
            self.templates.mentions.setdefault(name, item.place)
        return symbol(name)


def _joined(operator: str, left: Pattern, right: Pattern) -> Pattern:
    if operator in "<>":
        first, second = (left, right) if operator == "<" else (right, left)
        anything = star(any_but())
        return Pattern("not", (sequence([anything, second, anything, first, anything]),))
    if operator in "&-":
        return Pattern("both", (left, right if operator == "&" else Pattern("not", (right,))))
    return Pattern("shuffle", (left, right if operator == "," else star(right)))

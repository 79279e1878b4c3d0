"""A query that is an f-description, and the units of one sentence that satisfy it.

``(^ XCOMP SUBJ)=(^ OBJ)`` matches the unit of *persuade* in *Kim persuaded Lee to go*: the reader
of grammars turns it into a schema, and each unit in turn is tried as ``^``.
"""

from __future__ import annotations

import pathlib
import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain
from typing import Any

from lfgdop.errors import InputError, UsageError
from lfgdop.formats.jsonl import Record
from lfgdop.lfg import MEMBERS, PRED
from lfgdop.query.constraints import for_constraint
from lfgdop.query.records import CAT, FN, WORD, Matches, listed
from lfgdop.query.solving import Marks, Sentence, steps_of, variable_of
from lfgdop.query.uncertainty import is_real, last_attributes
from lfgdop.query.words import Words
from lfgdop.rules.descriptions import DescriptionReader
from lfgdop.rules.notation import Place, read_items
from lfgdop.rules.regular import Pattern
from lfgdop.rules.schemata import Form, Path, Schema, Variable, patterns
from lfgdop.rules.templates import Templates

_DESCRIPTION = re.compile(r"[\^↑]|\(\s*[!↓%]\w*\s|\)\s*~?=|@\(")
_RELATIONS = ("and", "or", "not", "exists", "cat", "=", "=c", "$", "$c", "<h")


def read_query(text: str) -> Words | Description:
    """An f-description if the text looks like one, and otherwise words to find."""
    return Description(text) if _DESCRIPTION.search(text) else Words(text)


class Description:
    """An f-description that some unit must satisfy."""

    def __init__(self, text: str) -> None:
        try:
            items = read_items(text, Place(pathlib.Path("query"), 1))
            self.schema = DescriptionReader(Templates({})).read(items)
        except InputError as error:
            cause = error.cause.replace("end of the section", "end").replace("a full stop or ", "")
            if meant := for_constraint(text):
                cause = f"that is a constraint on one sentence. As a search, write {meant}"
            raise UsageError(f"the query cannot be read: {cause}") from None
        if any(each.op not in _RELATIONS for each in self.schema.walk()):
            raise UsageError("a query can use =, $, <h, @(CAT …), ~ and {… | …}, and no more")
        if Variable.UP not in self.schema.variables:
            raise UsageError("a query must say something about ^, as (^ SUBJ NUM)=sg does")
        named = (variable_of(designator) for designator in self.schema.designators)
        self.variables = tuple(dict.fromkeys(n for n in named if n and n[0] == "%"))
        required = self.schema.parts if self.schema.op == "and" else [self.schema]
        paths = [term for part in required for term in part.terms if type(term) is Path]
        self.names = [name for part in self.schema.walk() for name in _names(part)]
        self.names += [
            (None, n) for each in patterns(self.schema.designators) for n in each.symbols
        ]
        self.names += [(CAT, name) for part in self.schema.walk() for name in part.names]
        certain = [name for part in required if not part.parts for name in _names(part)]
        self.needed = [name for kind, name in certain if kind != WORD and is_real(name)]
        """Attributes and values that a sentence must have."""
        self.phrases = [Words(name) for kind, name in certain if kind == WORD]
        firsts = [path.steps[0] for path in paths if path.base is Variable.UP]
        self._own = {step for step in firsts if type(step) is str and is_real(step)}
        # Where only an uncertain path starts at ^, one of its last attributes must lie under ^.
        uncertain = (last_attributes(step) for step in firsts if type(step) is Pattern)
        self._below = None if self._own else next(filter(None, uncertain), None)

    def matches(self, record: Record) -> Matches:
        """One for each unit and each choice of the variables' values."""
        sentence, units, variables = Sentence(record), record["fstructure"], self.variables
        by_unit: dict[int, dict[str, Marks]] = {}
        spellings: dict[str, dict[str, str]] = {}
        for unit in self._candidates(sentence):
            if ways := sentence.solve(self.schema, {"^": unit}, (unit,)):
                own = by_unit[unit] = {}
            for bound, marks in ways:
                choice = repr([*map(bound.get, variables)])
                if choice not in spellings:
                    spellings[choice] = sentence.spelled(bound, variables)
                own[choice] = marks + own[choice] if choice in own else marks
        found = [
            (unit, spellings[choice], marks)
            for unit, own in by_unit.items()
            # What a conjunct satisfies by itself does not count again for its coordination.
            if MEMBERS not in units[unit] or not _has_any(units[unit][MEMBERS], by_unit)
            for choice, marks in own.items()
        ]
        marked = dict.fromkeys(chain.from_iterable([marks for _, _, marks in found]))
        return Matches(found, {mark: sentence.words_at(mark) for mark in marked})

    def _candidates(self, sentence: Sentence) -> Iterable[int]:
        """The units that are worth trying as ^."""
        if self._below:
            return sorted(sentence.leading_to(self._below))
        own, units = self._own, enumerate(sentence.units)
        return [number for number, unit in units if own <= unit.keys() or MEMBERS in unit]


def _has_any(members: Any, units: Container[int]) -> bool:
    return any(type(member) is int and member in units for member in listed(members))


def _names(schema: Schema) -> Iterator[tuple[str | None, str]]:
    """(None, attribute) for each step of a relation's paths, and (attribute, value) for a value."""
    for term, other in zip(schema.terms, schema.terms[::-1], strict=True):
        steps = steps_of(term) if type(term) is Path else ()
        yield from ((None, step) for step in steps if type(step) is str)
        value = other.lemma if type(other) is Form else other
        if steps and type(steps[-1]) is str and type(value) is str:
            yield PRED if steps[-1] == FN or type(other) is Form else steps[-1], value

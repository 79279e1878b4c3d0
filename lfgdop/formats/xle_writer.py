"""Writing XLE Prolog. Several analyses of a sentence become the alternatives of one choice.

What the format has no place for goes into one property, ``lfgdop``: the sentence's JSON record
without its structures. A checksum keeps that note from being applied to facts that have changed.
"""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, count
from typing import TextIO

from lfgdop.analysis import Analysis, Result
from lfgdop.errors import UsageError
from lfgdop.formats.jsonl import Record, result_to_record
from lfgdop.formats.xle_prolog import quote
from lfgdop.formats.xle_reading import name_arguments
from lfgdop.lfg import MEMBERS, Node, Representation, SemanticForm, Unit, canonical

NOTE = "lfgdop"
PROJECTION = "::"
"""Ends the name of an attribute that leads to another projection, as ``s::`` does."""


def checksum(sections: str) -> int:
    return zlib.crc32("".join(sections.split()).encode())


def write(results: Iterable[Result], stream: TextIO) -> None:
    stream.write("% -*- coding: utf-8 -*-\n")
    for result in results:
        stream.write(_clause(result))


def _clause(result: Result) -> str:
    result = replace(result, analyses=tuple(map(_rooted_at_zero, result.analyses)))
    note = result_to_record(result)
    several = len(result.analyses) > 1
    contexts = [f"A{n}" if several else "1" for n in range(1, len(result.analyses) + 1)]
    constraints, cstructure, selected = [], [], []
    entries = note.get("analyses", [note])
    for context, analysis, entry in zip(contexts, result.analyses, entries, strict=True):
        assert analysis.representation
        facts = _Facts(analysis.representation)
        constraints += [f"cf({context},{fact})" for fact in facts.constraints]
        cstructure += [f"cf({context},{fact})" for fact in facts.cstructure]
        selected += [context] if several and analysis.selected else []
        _reduce(entry, facts.unsaid)
    if result.analyses:
        note.pop("words", None)
    selection = selected if len(selected) < 2 else [f"or({','.join(selected)})"]
    sections = ",\n".join(
        [
            _section("Choices", [f"choice([{','.join(contexts)}], 1)"] if several else []),
            _section("Equivalences", [f"select({context}, 1)" for context in selection]),
            _section("Constraints", constraints),
            _section("C-Structure", cstructure),
        ]
    )
    sections += ")"
    properties = [
        f"'sentence_id'({quote(result.id)})",
        f"'{NOTE}'({quote(json.dumps([checksum(sections), note], ensure_ascii=False))})",
    ]
    sentence = quote(" ".join(result.words))
    return f"\nfstructure({sentence},\n{_section('Properties', properties)},\n{sections}.\n"


def _rooted_at_zero(analysis: Analysis) -> Analysis:
    """XLE wants the root's unit to be ``var(0)``."""
    if not analysis.representation:
        raise UsageError("xle holds LFG analyses, not meanings; choose penman, clauses or sbn")
    if analysis.representation.root == 0:
        return analysis
    return replace(analysis, representation=canonical(analysis.representation))


def _reduce(entry: Record, unsaid: list[tuple[int, str]]) -> None:
    """Keep of a record's structures only the number of units and the values left unsaid."""
    units = entry.pop("fstructure")
    entry.pop("cstructure", None)
    entry["units"] = len(units)
    if unsaid:
        entry["values"] = [[unit, attribute, units[unit][attribute]] for unit, attribute in unsaid]


def _section(title: str, items: list[str]) -> str:
    lines = ",\n".join(f"\t{item}" for item in items)
    return f"\t% {title}:\n\t[\n{lines}\n\t]" if items else f"\t% {title}:\n\t[\n\t]"


class _Facts:
    """The facts of one representation."""

    def __init__(self, representation: Representation) -> None:
        self.words = representation.words
        self.starts = list(accumulate((len(word) + 1 for word in self.words), initial=1))
        self.constraints: list[str] = []
        self.cstructure: list[str] = []
        self.unsaid: list[tuple[int, str]] = []
        self.preterminals: list[int] = []
        # Word i is token i + 1, and the ids after the tokens go to nodes.
        self.node_ids, self.form_ids = count(len(self.words) + 1), count()
        if representation.cstructure:
            self._add_node(representation.cstructure)
        self.units = [dict(unit) for unit in representation.fstructure]
        for unit in self.units[:]:
            self._give_sets_variables(unit)
        for number, unit in enumerate(self.units):
            self.constraints += self._constraints(number, unit)
        for position, word in enumerate(self.words):
            span = self._span(position)
            self.cstructure.append(f"surfaceform({position + 1},{quote(word)},{span})")

    def _span(self, position: int) -> str:
        return f"{self.starts[position]},{self.starts[position + 1] - 1}"

    def _give_sets_variables(self, unit: Unit) -> None:
        for attribute, value in unit.items():
            if type(value) is tuple and value and attribute != MEMBERS:
                unit[attribute] = len(self.units)
                self.units.append({MEMBERS: value})

    def _constraints(self, number: int, unit: Unit) -> Iterator[str]:
        holder = f"var({number})"
        for attribute, value in unit.items():
            if isinstance(value, tuple):
                self.unsaid += [] if value else [(number, attribute)]
                yield from (f"in_set({self._simple(member)},{holder})" for member in value)
            elif isinstance(value, SemanticForm):
                form = self._form(number, attribute, value)
                yield f"eq(attr({holder},{quote(attribute)}),{form})"
            elif attribute.endswith(PROJECTION):
                # Reading skips other projections, so the note must keep the link.
                self.unsaid.append((number, attribute))
                yield f"eq(proj({holder},{quote(attribute)}),{self._simple(value)})"
            else:
                yield f"eq(attr({holder},{quote(attribute)}),{self._simple(value)})"

    def _simple(self, value: str | int) -> str:
        return quote(value) if isinstance(value, str) else f"var({value})"

    def _form(self, number: int, attribute: str, form: SemanticForm) -> str:
        id, functions = next(self.form_ids), [*form.args, *form.nonthematic]
        values = [self.units[number].get(function or "") for function in functions]
        arguments = [value if type(value) is int else None for value in values]
        if name_arguments(number, arguments, self.units.__getitem__) != functions:
            self.unsaid.append((number, attribute))
        if form.word is not None:
            node = self.preterminals[form.word] if self.preterminals else 0
            self.cstructure.append(f"semform_data({id},{node},{self._span(form.word)})")
        spelled = ["'NULL'" if unit is None else f"var({unit})" for unit in arguments]
        thematic, other = ",".join(spelled[: len(form.args)]), ",".join(spelled[len(form.args) :])
        return f"semform({quote(form.lemma)},{id},[{thematic}],[{other}])"

    def _add_node(self, node: Node) -> int:
        """Add a node as a chain of partial subtrees, one a daughter, and return the last one."""
        var = f"var({node.f})"
        daughters: list[int | str] = [self._add_node(child) for child in node.children]
        if node.word is not None:
            token = len(self.preterminals) + 1
            self.cstructure += [f"terminal({token},{quote(node.word)},[{token}])"]
            self.cstructure += [f"phi({token},{var})"]
            daughters = [token]
        left: int | str = "-"
        for daughter in daughters or ["-"]:
            id = next(self.node_ids)
            self.cstructure += [f"subtree({id},{quote(node.cat)},{left},{daughter})"]
            self.cstructure += [f"phi({id},{var})"]
            left = id
        if node.word is not None:
            self.preterminals.append(id)
        return id

"""XLE's Prolog export, packed or not, as XLE and INESS write it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from lfgdop.analysis import Analysis, Result
from lfgdop.errors import InputError, LimitError
from lfgdop.files import StrPath, numbered_lines, plain_name, read_text
from lfgdop.formats import settle
from lfgdop.formats.jsonl import Record, result_from_record, to_record
from lfgdop.formats.xle_choices import Choice, ChoiceSpace, Context, context_of, names_in, simplify
from lfgdop.formats.xle_prolog import Clause, Fact, Run, Term, clauses, line_at
from lfgdop.formats.xle_reading import representation_as_written, representation_of
from lfgdop.formats.xle_tree import Facts
from lfgdop.formats.xle_writer import NOTE, checksum, write
from lfgdop.lfg import identity
from lfgdop.limits import MAX_READINGS
from lfgdop.running.progress import notice

__all__ = ["Packed", "read", "read_packed", "write"]

# The arguments of each term that is read: an atom or integer (a), an integer (i), a variable (v),
# any value (V), a context (C), and in brackets a list. Other facts, such as fspan, are skipped.
_FACTS = {
    "eq": ("V", "V"),
    "in_set": ("V", "V"),
    "subsume": ("V", "V"),
    "subtree": ("a", "a", "a", "a"),
    "terminal": ("a", "a", "[a]"),
    "phi": ("a", "v"),
    "semform_data": ("a", "a", "i", "i"),
    "surfaceform": ("a", "a", "i", "i"),
}
_VALUES = {
    "var": ("a",),
    "attr": ("V", "a"),
    "proj": ("V", "a"),
    "semform": ("V", "a", "[V]", "[V]"),
}
_DECLARATIONS = {"choice": ("[a]", "C"), "define": ("a", "C"), "select": ("C", "C")}
_AFTER_PROPERTIES = re.compile(r"\n[ \t]*% Choices:")


@dataclass(frozen=True, slots=True)
class Packed:
    """One sentence with its readings still packed. ``choices.count()`` says how many there are.

    ``facts`` are grouped by context, each with its place in the file. ``note`` is what lfgdop
    adds to the files that it writes.
    """

    id: str
    sentence: str
    choices: ChoiceSpace
    facts: Mapping[Context, list[Fact]]
    line: int
    note: Record | None

    def readings(self, selected: bool = False) -> Iterator[tuple[Facts, bool]]:
        """The facts of each reading, and whether the file selects it."""
        selection = self.choices.selection
        for truth in self.choices.readings(selected):
            holding = [facts for context, facts in self.facts.items() if simplify(context, truth)]
            by_functor = defaultdict(list)
            for _, functor, arguments in sorted(chain.from_iterable(holding), key=itemgetter(0)):
                by_functor[functor].append(arguments)
            yield by_functor, bool(selection) and simplify(("and", *selection), truth)


def read(path: StrPath, all_readings: bool = False) -> Iterator[Result]:
    """Each sentence's selected reading, or all of them in an order that ``select`` does not affect.

    A sentence that is still ambiguous, or has too many readings to list, gets an ``error``.
    """
    for packed in read_packed(path):
        try:
            if packed.note:
                result = _as_written(packed, packed.note)
                is_ranked = any(analysis.probability is not None for analysis in result.analyses)
                yield result if all_readings or is_ranked or not result.analyses else settle(result)
            else:
                yield _all_readings(packed) if all_readings else _one_reading(packed)
        except LimitError as error:
            yield _without_analysis(packed, str(error))
        except InputError as error:
            raise InputError(error.cause, path, packed.line) from None


def _all_readings(packed: Packed) -> Result:
    total = packed.choices.count()
    if total > MAX_READINGS:
        raise LimitError(f"{_amount(total)} readings; at most {MAX_READINGS:,} can be listed")
    analyses = [
        Analysis(replace(representation_of(facts, packed.sentence), id=packed.id), selected=chosen)
        for facts, chosen in packed.readings()
    ]
    first = analyses[0].representation
    assert first
    return Result(packed.id, first.words, tuple(analyses))


def _one_reading(packed: Packed) -> Result:
    total = packed.choices.count(selected=True)
    if not total:
        return _without_analysis(packed, "no reading has all the selected alternatives")
    if total > MAX_READINGS:
        return _without_analysis(packed, f"ambiguous: {_amount(total)} readings")
    readings = (representation_of(facts, packed.sentence) for facts, _ in packed.readings(True))
    first = replace(next(readings), id=packed.id)
    key = identity(first) if total > 1 else None
    if any(identity(other) != key for other in readings):
        return Result(packed.id, first.words, error=f"ambiguous: {_amount(total)} readings")
    return Result.of(first)


def _without_analysis(packed: Packed, error: str) -> Result:
    return Result(packed.id, tuple(packed.sentence.split()), error=error)


def _amount(number: int) -> str:
    return f"{number:,}" if number < 10**30 else f"about 2^{number.bit_length() - 1}"


def _as_written(packed: Packed, note: Record) -> Result:
    """Put the structures back into the record that the note holds."""
    size = sum(map(len, packed.facts.values()))
    try:
        entries = note.get("analyses", [note])
        for entry, (facts, _) in zip(entries, packed.readings(), strict=bool(entries)):
            if entry["units"] > size + MAX_READINGS:
                raise ValueError
            record = to_record(representation_as_written(facts, entry.pop("units")))
            for unit, attribute, value in entry.pop("values", ()):
                record["fstructure"][unit][attribute] = value
            entry.update(record, id=packed.id)
            note.setdefault("words", record["words"])
            if entry is not note:
                del entry["id"]
    except (LookupError, TypeError, ValueError):
        raise InputError(f"the '{NOTE}' property is damaged; delete its line") from None
    return result_from_record(note | {"id": packed.id})


def read_packed(path: StrPath) -> Iterator[Packed]:
    """The sentences of a file. One with no ``sentence_id`` is named after the file."""
    text = read_text(path, _declared_coding(path))
    line, counted, place, stem = 1, 0, 0, plain_name(path).stem
    try:
        for place, clause in enumerate(clauses(text), 1):
            line += text.count("\n", counted, clause.start)
            counted = clause.start
            name = stem if place == 1 else f"{stem}-{place}"
            yield _packed(text, clause, name, line)
    except InputError as error:
        raise InputError(error.cause, path, error.line or line) from None
    if not place:
        for number, content in enumerate(text.split("\n"), 1):
            if content.strip() and not content.lstrip().startswith("%"):
                raise InputError("not XLE Prolog: there is no fstructure(...)", path, number)
        notice(f"{path}: the file is empty")


def _declared_coding(path: StrPath) -> str | None:
    """XLE's first line is ``% -*- coding: iso-8859-1 -*-``."""
    for _, line in islice(numbered_lines(path, strict=False), 5):
        if found := re.match(r"%.*\bcoding: *([\w.-]+)", line):
            return found[1]
    return None


def _packed(text: str, clause: Clause, name: str, line: int) -> Packed:
    def place_of(term: Term) -> int:
        return term.end if type(term) is Run else clause.places.get(id(term), clause.start)

    def fault(term: Term, cause: str) -> InputError:
        return InputError(cause, line=line_at(text, place_of(term)))

    def checked(place: int, term: Term) -> Context:
        if not _fits(term, "C"):
            cause = "a context must be 1, an alternative, or and, or or not of contexts"
        elif declared.issuperset(names_in(context := context_of(term))):
            return context
        else:
            unknown = next(name for name in names_in(context) if name not in declared)
            cause = f"no choice or define declares {unknown}"
        raise InputError(cause, line=line_at(text, place))

    _, *parts = clause.term
    if len(parts) != 6 or not _fits(parts[0], "a") or set(map(type, parts[1:])) != {list}:
        raise fault(None, "fstructure(...) must hold a sentence and five lists")
    sentence, properties, choices, equivalences, constraints, cstructure = parts
    declarations = choices + equivalences
    for term in declarations:
        if not _has_shape(term, _DECLARATIONS) or term[1] == []:
            raise fault(term, "expected choice([A1,A2], 1), define(CV_001, A1) or select(A1, 1)")
    declaring = [term for term in declarations if term[0] != "select"]
    names = [tuple(map(str, t[1] if t[0] == "choice" else [t[1]])) for t in declaring]
    declared = set(chain.from_iterable(names))
    wanted = [
        checked(place_of(term), term[1] if term[2] else ("not", term[1]))
        for term in declarations
        if term[0] == "select"
    ]
    space = ChoiceSpace(
        [Choice(own, checked(place_of(t), t[2])) for own, t in zip(names, declaring, strict=True)],
        wanted,
    )
    facts: dict[Context, list[Fact]] = defaultdict(list)
    known: dict[Term, Context] = {1: True}
    for term in constraints + cstructure:
        if type(term) is Run:
            for context, own in term.contexts:
                if context not in known:
                    known[context] = checked(own[0][0], context)
                facts[known[context]] += own
        elif not _is(term, "cf", 2) or type(term[2]) is not tuple:
            raise fault(term, "expected a fact such as cf(1,eq(...))")
        elif term[2][0] in _FACTS:
            if not _has_shape(term[2], _FACTS):
                raise fault(term, f"the arguments of {term[2][0]}(...) are malformed")
            place = place_of(term)
            facts[term[1] == 1 or checked(place, term[1])].append((place, term[2][0], term[2][1:]))
    said = {p[0]: str(p[1]) for p in properties if type(p) is tuple and len(p) == 2}
    return Packed(
        said.get("sentence_id", name),
        said.get("markup_free_sentence", str(sentence)),
        space,
        facts,
        line,
        _note(said[NOTE], text[clause.start : clause.end]) if NOTE in said else None,
    )


def _note(spelled: str, clause: str) -> Record | None:
    """The note, unless the facts have been edited since it was written."""
    try:
        expected, note = json.loads(spelled)
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"the '{NOTE}' property is damaged; delete its line") from None
    found = _AFTER_PROPERTIES.search(clause)
    is_current = found and checksum(clause[found.start() :]) == expected
    return note if is_current and type(note) is dict else None


def _is(term: Term, functor: str, arity: int) -> bool:
    return type(term) is tuple and term[0] == functor and len(term) == arity + 1


def _has_shape(term: Term, shapes: Mapping[str, tuple[str, ...]]) -> bool:
    shape = shapes.get(term[0]) if type(term) is tuple else None
    return shape is not None and len(term) == len(shape) + 1 and all(map(_fits, term[1:], shape))


def _fits(term: Any, kind: str) -> bool:
    simple = type(term) is str or type(term) is int
    if kind == "V":
        return simple or _has_shape(term, _VALUES)
    if kind == "a":
        return simple
    if kind == "i":
        return type(term) is int
    if kind == "v":
        return _is(term, "var", 1) and type(term[1]) is int
    if kind == "C":
        if type(term) is not tuple:
            return type(term) is str or term in (0, 1)
        is_operator = term[0] in ("and", "or") or _is(term, "not", 1)
        return is_operator and all(_fits(operand, "C") for operand in term[1:])
    return type(term) is list and all(_fits(item, kind[1]) for item in term)

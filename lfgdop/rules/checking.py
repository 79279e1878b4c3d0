"""Slips that leave a grammar running, but wrong: mostly names that are spelled in two ways."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path as FilePath

from lfgdop.errors import InputError
from lfgdop.files import StrPath
from lfgdop.rules.descriptions import SharingReader
from lfgdop.rules.features import BUILT_IN, Declarations, hint
from lfgdop.rules.grammar import Grammar
from lfgdop.rules.lexicon import TOKEN, in_entry
from lfgdop.rules.notation import Place
from lfgdop.rules.schemata import Form, Path, Schema
from lfgdop.running.runtime import no_collection

Slips = Iterator[tuple[Place, str]]


@dataclass(frozen=True, order=True)
class Finding:
    """``kind`` is one of: notation, category, mark, argument, feature, tag."""

    path: str
    line: int
    kind: str
    cause: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.cause}"


@no_collection()
def check_grammar(path: StrPath) -> list[Finding]:
    """Each slip once, at its first place. A grammar that cannot be read raises `InputError`."""
    grammar = Grammar(FilePath(path))
    declarations = Declarations(grammar)
    descriptions, faults = _read_entries(grammar)
    grammar.tell()
    schemata = list(_distinct([*_annotations(grammar), *descriptions], set()))
    checks = {
        "category": _categories(grammar),
        "mark": _marks(grammar, schemata),
        "argument": _arguments(grammar, schemata),
        "feature": declarations.breaches(schemata),
        "tag": _tags(grammar),
    }
    found = {
        Finding(str(fault.path), fault.line or 1, "notation", fault.cause)
        for fault in (*grammar.templates.faults, *faults, *declarations.faults)
    }
    for kind, slips in checks.items():
        firsts = {cause: place for place, cause in reversed(list(slips))}
        found.update(Finding(str(at.path), at.line, kind, cause) for cause, at in firsts.items())
    return sorted(found)


def _annotations(grammar: Grammar) -> Iterator[Schema]:
    for category in list(grammar.categories):
        if automaton := grammar.automaton(category):
            yield from (note for part in automaton.pattern.walk() for note in part.notes)


def _read_entries(grammar: Grammar) -> tuple[list[Schema], list[InputError]]:
    """The lexicon's descriptions and faults. A fault in a template is named for one entry only."""
    reader, lexicon = SharingReader(grammar.templates, grammar.epsilon), grammar.lexicon
    descriptions, faults = [], []
    named = set(map(str, grammar.templates.faults))
    for word in lexicon.entries:
        try:
            for each in lexicon.subentries(word):
                descriptions.append(reader.read_entry(each.description, word, each.place))
        except InputError as fault:
            if str(fault) not in named:
                named.add(str(fault))
                faults.append(in_entry(fault, word))
    return descriptions, faults


def _distinct(schemata: Iterable[Schema], seen: set[Schema]) -> Iterator[Schema]:
    """The schemata and all inside them. Entries share those of their templates."""
    for schema in schemata:
        if schema not in seen:
            seen.add(schema)
            yield schema
            yield from _distinct(schema.children(), seen)


def _categories(grammar: Grammar) -> Slips:
    lexicon, lexical = grammar.lexicon, dict[str, Place]()
    for word in lexicon.entries:
        with suppress(InputError):
            for each in lexicon.subentries(word) if word != TOKEN or grammar.fallback_root else ():
                lexical.setdefault(lexicon.category(each), each.place)
    patterns = {name: a.pattern for name in grammar.categories if (a := grammar.automaton(name))}
    daughters = {name for pattern in patterns.values() for name in pattern.symbols}
    spelled = [re.split(r"[][,]", name) for name in (*patterns, *lexical)]
    for name, place in grammar.mentions.items():
        # A rule for VP[_form] may name AUX[_form], and not every form need have an AUX.
        base, *values = re.split(r"[][,]", name)
        is_gap = values and any(base == each[0] for each in spelled)
        is_gap = is_gap and all(any(value in each[1:] for each in spelled) for value in values)
        if name in daughters and name not in patterns and name not in lexical and not is_gap:
            meant = hint(name, [*patterns, *lexical])
            yield place, f"no rule or entry defines the category {name}{meant}"
    if any(pattern.open_ended for pattern in patterns.values()):
        return
    used = [
        name for root in (grammar.root, grammar.fallback_root) for name in grammar.instances(root)
    ]
    for name in used:
        used += (
            [each for each in patterns[name].symbols if each not in used]
            if name in patterns
            else []
        )
    for name, place in grammar.rule_places.items():
        if name not in {each.partition("[")[0] for each in used}:
            yield place, f"no tree of {grammar.root} can use the rule for {name}"
    for name, place in lexical.items():
        if name not in daughters and name not in used:
            yield place, f"no rule uses the category {name}{hint(name, daughters)}"


def _marks(grammar: Grammar, schemata: Sequence[Schema]) -> Slips:
    assigned = {schema.names[0] for schema in schemata if schema.op == "mark"}
    ranked = re.findall(r"[^\s()+*][^\s()]*", grammar.config.value("OPTIMALITYORDER"))
    for mark in ranked:
        if mark not in (*assigned, "NOGOOD", "STOPPOINT", "NEUTRAL"):
            place = grammar.config.settings["OPTIMALITYORDER"][1]
            meant = hint(mark, assigned - {*ranked})
            yield place, f"the mark {mark} is ranked but never assigned{meant}"


def _arguments(grammar: Grammar, schemata: Sequence[Schema]) -> Slips:
    governable = grammar.config.value("GOVERNABLERELATIONS").split()
    for schema in schemata:
        forms = (term for term in schema.terms if type(term) is Form)
        for argument in (each for form in forms for each in form.args + form.nonthematic):
            name = argument.steps[-1] if type(argument) is Path else None
            if type(name) is str and not grammar.governable(name) and not BUILT_IN.fullmatch(name):
                cause = f"the argument {name} is not among the GOVERNABLERELATIONS"
                if schema.origin:
                    yield schema.origin.place, cause + hint(name, governable)


def _tags(grammar: Grammar) -> Slips:
    for tag, place in sorted(grammar.morphology.tags.items()):
        if tag not in grammar.lexicon.entries:
            yield place, f"the analyser gives the tag {tag}, which has no entry"

"""Slips that leave a grammar running, but wrong: mostly names that are spelled in two ways."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise

from lfgdop.errors import InputError
from lfgdop.files import StrPath
from lfgdop.lfg import MEMBERS, PRED
from lfgdop.rules.grammar import Grammar, read_grammar
from lfgdop.rules.lexicon import TOKEN
from lfgdop.rules.notation import Item, Place, statements
from lfgdop.rules.schemata import Designator, Form, InsideOut, Path, Schema, Variable, within

_BUILT_IN = re.compile(rf"{PRED}|FN|(NOT)?ARG\d+|\$|%.*")


@dataclass(frozen=True, order=True)
class Finding:
    """``kind`` is one of: notation, category, mark, argument, feature, tag."""

    path: str
    line: int
    kind: str
    cause: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.cause}"


def check_grammar(path: StrPath) -> list[Finding]:
    """Each slip once, at its first place. A grammar that cannot be read raises `InputError`."""
    grammar = read_grammar(path)
    schemata = [part for whole in dict.fromkeys(_descriptions(grammar)) for part in whole.walk()]
    checks = {
        "category": _categories(grammar),
        "mark": _marks(grammar, schemata),
        "argument": _arguments(grammar, schemata),
        "feature": _Declarations(grammar).breaches(schemata),
        "tag": _tags(grammar),
    }
    found = {
        f.cause: Finding(str(f.path), f.line or 1, "notation", f.cause) for f in grammar.faults
    }
    for kind, slips in checks.items():
        for place, cause in slips:
            found.setdefault(cause, Finding(str(place.path), place.line, kind, cause))
    return sorted(found.values())


Slips = Iterator[tuple[Place, str]]


def _descriptions(grammar: Grammar) -> Iterator[Schema]:
    for category in list(grammar.categories):
        if automaton := grammar.automaton(category):
            yield from (note for part in automaton.pattern.walk() for note in part.notes)
    for word in grammar.lexicon.entries:
        try:
            yield from (schema for _, schema in grammar.lexicon.senses(word, word))
        except InputError:
            continue  # It is among the grammar's faults.


def _near(name: str, names: Iterable[str]) -> str:
    spelled = {each.lower(): each for each in names}
    found = get_close_matches(name.lower(), spelled, n=1, cutoff=0.66)
    return f"; is {spelled[found[0]]} meant?" if found else ""


def _categories(grammar: Grammar) -> Slips:
    lexicon, lexical = grammar.lexicon, dict[str, Place]()
    for word in lexicon.entries:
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
            hint = _near(name, [*patterns, *lexical])
            yield place, f"no rule or entry defines the category {name}{hint}"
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
            yield place, f"no rule uses the category {name}{_near(name, daughters)}"


def _marks(grammar: Grammar, schemata: Sequence[Schema]) -> Slips:
    assigned = {schema.names[0] for schema in schemata if schema.op == "mark"}
    ranked = re.findall(r"[^\s()+*][^\s()]*", grammar.config.value("OPTIMALITYORDER"))
    for mark in ranked:
        if mark not in (*assigned, "NOGOOD", "STOPPOINT", "NEUTRAL"):
            place, hint = (
                grammar.config.settings["OPTIMALITYORDER"][1],
                _near(mark, assigned - {*ranked}),
            )
            yield place, f"the mark {mark} is ranked but never assigned{hint}"


def _place(schema: Schema) -> Place | None:
    return schema.origin.place if schema.origin else None


def _arguments(grammar: Grammar, schemata: Sequence[Schema]) -> Slips:
    governable = grammar.config.value("GOVERNABLERELATIONS").split()
    for schema in schemata:
        forms = (term for term in schema.terms if type(term) is Form)
        for argument in (each for form in forms for each in form.args + form.nonthematic):
            name = argument.steps[-1] if type(argument) is Path else None
            if type(name) is str and not grammar.governable(name) and not _BUILT_IN.fullmatch(name):
                cause = f"the argument {name} is not among the GOVERNABLERELATIONS"
                if place := _place(schema):
                    yield place, cause + _near(name, governable)


def _tags(grammar: Grammar) -> Slips:
    for tag, place in sorted(grammar.morphology.tags.items()):
        if tag not in grammar.lexicon.entries:
            yield place, f"the analyser gives the tag {tag}, which has no entry"


@dataclass
class _Feature:
    """What a feature may hold. With neither ``values`` nor ``attributes``, it may hold anything."""

    values: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)

    def read(self, items: Sequence[Item]) -> _Feature:
        for at, item in enumerate(items):
            names = {each.symbol for each in item.parts or [item] if each.kind == "name"}
            operator = items[at - 1].operator if at else ""
            if operator in ("$", "="):
                self.values |= names
            elif operator == "<<":
                self.attributes |= names
            else:
                self.read(item.parts)
        return self


class _Declarations:
    """The FEATURES sections that the configuration lists, such as ``NUM: -> $ {sg pl}.``"""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, config = grammar, grammar.config
        self._features: dict[str, _Feature] = {}
        for section in config.chosen("FEATURES", "FEATURES") if config.value("FEATURES") else ():
            for statement, fault in statements(section):
                if fault:
                    raise fault
                self._declare(statement)

    def _declare(self, statement: Sequence[Item]) -> None:
        """A later declaration adds to an earlier one, unless ``&``, ``!`` or ``-`` comes first."""
        edit = statement[0].operator if statement[1:] else ""
        name, *body = statement[bool(edit) :]
        edit, feature = (
            (name.text[0], name.symbol[1:]) if name.text[0] in "+-" else (edit, name.symbol)
        )
        new, old = _Feature().read(body), self._features.pop(feature, None)
        if old and edit == "&":
            new = _Feature(old.values & new.values, old.attributes & new.attributes)
        elif old and edit != "!":
            new = _Feature(old.values | new.values, old.attributes | new.attributes)
        if edit != "-":
            self._features[feature] = new

    def breaches(self, schemata: Sequence[Schema]) -> Slips:
        for schema in schemata if self._features else ():
            if place := _place(schema):
                causes = [cause for term in within(schema.terms) for cause in self._of_path(term)]
                yield from ((place, cause) for cause in [*causes, *self._of_value(schema)])

    def _of_path(self, term: Designator) -> Iterator[str]:
        grammar, steps = self._grammar, _attributes(term)
        for outer, name in pairwise(["", *steps]):
            is_function = grammar.governable(name) or grammar.semantic(name)
            holder = self._features.get(outer, _Feature())
            if name and not (is_function or _BUILT_IN.fullmatch(name) or name in self._features):
                yield f"the feature {name} is not declared{_near(name, self._features)}"
            elif name not in ("", MEMBERS, *holder.attributes) and holder != _Feature():
                yield f"the declaration of {outer} does not allow the attribute {name}"

    def _of_value(self, schema: Schema) -> Iterator[str]:
        is_equation = schema.op in ("=", "=c", "$", "$c")
        for term, other in (schema.terms, schema.terms[::-1]) if is_equation else ():
            name = "".join(_attributes(term)[-1:]) if type(term) is Path else ""
            value = other.lemma if type(other) is Form and other.is_symbol else other
            feature = self._features.get(name, _Feature())
            if type(value) is str and value not in feature.values and feature != _Feature():
                hint = _near(value, feature.values)
                yield f"the declaration of {name} does not allow the value {value}{hint}"


def _attributes(term: Designator) -> list[str]:
    """Those of a path through an f-structure, with an empty name beside any that is uncertain."""
    if type(term) is InsideOut:
        return [name for symbol in term.pattern.symbols for name in (symbol, "")]
    if type(term) is not Path or term.base in (Variable.MOTHER, Variable.NODE):
        return []
    names: list[str] = []
    for step in term.steps:
        if type(step) is str and step.endswith("::"):
            return []
        names += (
            [step]
            if type(step) is str
            else [n for s in getattr(step, "symbols", [""]) for n in ("", s, "")]
        )
    return names

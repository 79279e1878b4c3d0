"""A grammar: its settings, its rules as automata, and its lexicon."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from pathlib import Path

from lfgdop.errors import InputError
from lfgdop.lfg import MEMBERS
from lfgdop.rules.automaton import Automaton, RuleState
from lfgdop.rules.config import Config
from lfgdop.rules.descriptions import DescriptionReader
from lfgdop.rules.lexicon import Lexicon
from lfgdop.rules.morphology import Morphology, transducer_files
from lfgdop.rules.notation import Item, Place, statements
from lfgdop.rules.optimality import Ranking
from lfgdop.rules.predicates import PredicateReader, category_name
from lfgdop.rules.regular import Pattern, union
from lfgdop.rules.schemata import Schema
from lfgdop.rules.templates import Template, Templates, substituted
from lfgdop.running.progress import notice

_PARAMETER = re.compile(r"([^\s,${}\[\]]+)(?:\s*\$\s*\{([^}]*)\})?")


@dataclass(frozen=True, slots=True)
class _Rule:
    """``parameters`` are those of a complex category, each with the values that it may take."""

    head: Item
    parameters: tuple[tuple[str, tuple[str, ...]], ...]
    body: tuple[Item, ...]


def grammar_files(path: Path) -> list[Path]:
    """The files that a grammar is read from, as far as its faults let them be found."""
    config, transducers = Config(path), list[Path]()
    with suppress(InputError, OSError):
        transducers += transducer_files(config.read())
    return list(dict.fromkeys([path, *config.files, *transducers]))


class Grammar:
    def __init__(self, path: Path) -> None:
        self.config = config = Config(path).read()
        self.root = category_name(config.value("ROOTCAT") or "S")
        self.fallback_root = category_name(config.value("REPARSECAT"))
        self.ranking = Ranking(config.value("OPTIMALITYORDER"))
        self.governable = cache(config.matcher("GOVERNABLERELATIONS").fullmatch)
        self.semantic = cache(config.matcher("SEMANTICFUNCTIONS").fullmatch)
        self.features: set[str] = set()
        """The attributes met so far that are neither governable nor semantic functions."""
        self._nondistributive = config.matcher("NONDISTRIBUTIVES")
        self.distributes = cache(self._distributes)
        self.templates = Templates(config.notices)
        self._told = 0
        self.epsilon = epsilon = config.value("EPSILON") or "e"
        descriptions = DescriptionReader(self.templates, epsilon)
        self._reader = PredicateReader(self.templates, descriptions.read, epsilon)
        self._rules: dict[str, dict[tuple[str, ...], _Rule]] = {}
        self._automata: dict[str, Automaton | None] = {}
        self._starts: dict[str, list[tuple[str, Schema, RuleState]]] = {}
        self.categories: dict[str, None] = {}
        self.mentions = self.templates.mentions
        self.rule_places: dict[str, Place] = {}
        self._read_definitions()
        self._compile(
            [
                self.root,
                self.fallback_root,
                *(name for base in self._rules for name in self.instances(base)),
            ]
        )
        self.lexicon = Lexicon(config, descriptions, self.categories)
        self.faults = [*self.templates.faults, *self.lexicon.faults_of_layout()]
        self.morphology = Morphology(config, self.lexicon.entries)
        if not self.defines(self.root):
            line = config.settings["ROOTCAT"][1].line if "ROOTCAT" in config.settings else 1
            raise InputError(f"no rule expands the root category {self.root}", path, line)

    def tell(self) -> None:
        """Name on standard error, once, what has been read so far and takes no effect."""
        notices = self.config.notices
        for text, place in islice(notices.items(), self._told, None):
            notice(f"{place}: {text}")
        self._told = len(notices)

    def automaton(self, category: str) -> Automaton | None:
        """The right-hand side of a category's rule."""
        if category not in self._automata:
            self._compile([category])
        return self._automata[category]

    def started_by(self, daughter: str) -> list[tuple[str, Schema, RuleState]]:
        """Each mother that can have this first daughter, with the annotation and next state."""
        if daughter not in self._starts:
            self._starts[daughter] = [
                (mother, *arc)
                for mother, automaton in self._automata.items()
                if automaton
                for arc in automaton.start.arcs(daughter)
            ]
        return self._starts[daughter]

    def defines(self, category: str) -> bool:
        has_rule = any(map(self.automaton, self.instances(category)))
        return has_rule or self.lexicon.has_category(category)

    def instances(self, name: str) -> list[str]:
        """The category, or for the bare name of a complex one, each that the rules declare."""
        found = []
        for rule in self._rules.get(name, {}).values():
            ranges = [values or [p] * (p[0] != "_") for p, values in rule.parameters]
            found += [f"{name}[{','.join(each)}]" if each else name for each in product(*ranges)]
        return [name] if name in found or not found else found

    def _distributes(self, attribute: str) -> bool:
        """Whether a set passes an attribute on to its members."""
        is_own = attribute == MEMBERS or attribute[0] == " " or attribute.endswith("::")
        return not is_own and not self._nondistributive.fullmatch(attribute)

    def _read_definitions(self) -> None:
        for section in self.config.chosen("TEMPLATES", "TEMPLATES"):
            for statement, fault in statements(section):
                try:
                    template = Template((), (), fault) if fault else Template.read(statement)
                except InputError as error:
                    template = Template((), (), error)
                self.templates.templates[statement[0].symbol] = template
        for section in self.config.chosen("RULES", "RULES"):
            for statement, fault in statements(section):
                if fault:
                    raise fault
                arrow = statement[1].operator if len(statement) > 1 else ""
                if arrow in ("-->", "+-->"):
                    self._add_rule(statement[0], statement[2:], extends=arrow == "+-->")
                else:
                    self.templates.macros[statement[0].symbol] = Template.read(statement)
        self.templates.categories.update(self._rules)

    def _add_rule(self, head: Item, body: tuple[Item, ...], extends: bool) -> None:
        base, _, listed = head.symbol.partition("[")
        declared = dict(_PARAMETER.findall(self.config.value("PARAMETERS").replace("=", "$")))
        parameters = tuple(
            (name, tuple((values or declared.get(name, "")).replace(",", " ").split()))
            for name, values in _PARAMETER.findall(listed)
        )
        rules, key = self._rules.setdefault(base, {}), tuple(name for name, _ in parameters)
        if old := rules.get(key):
            if extends:
                bar = replace(head, kind="operator", text="|")
                body = (Item("{", "{", (*old.body, bar, *body), head.place),)
            elif old.head.place.path == head.place.path:
                text = f"this rule for {head.text} replaces that of line {old.head.place.line}"
                self.templates.notice(head.place, text)
        self.rule_places[base] = head.place
        rules[key] = _Rule(head, parameters, body)

    def _compile(self, categories: Iterable[str]) -> None:
        """Read the rules for these categories and all below them, so that faults show at once."""
        agenda = list(categories)
        while agenda:
            category = agenda.pop()
            if category not in self._automata:
                self.categories[category] = None
                self._starts.clear()
                sides = list(self._right_hand_sides(category))
                self._automata[category] = Automaton(union(sides)) if sides else None
                agenda += [name for side in sides for name in side.symbols]

    def _right_hand_sides(self, category: str) -> Iterator[Pattern]:
        base, _, listed = category.partition("[")
        given = listed[:-1].split(",") if listed else []
        for rule in self._rules.get(base, {}).values():
            if len(given) == len(rule.parameters) and all(
                value in allowed if allowed else name[0] == "_" or name == value
                for (name, allowed), value in zip(rule.parameters, given, strict=True)
            ):
                values = {
                    name: replace(rule.head, text=value)
                    for (name, _), value in zip(rule.parameters, given, strict=True)
                    if name != value
                }
                body = substituted(rule.body, values, self.templates)
                if "METARULEMACRO" not in self.templates.macros:
                    yield self._reader.read(body)
                    continue
                macro, *names = (
                    replace(rule.head, text=text) for text in ("METARULEMACRO", category, base)
                )
                yield self._reader.call(
                    macro, [*names, Item("[", "[", body, rule.head.place)], in_rule=True
                )

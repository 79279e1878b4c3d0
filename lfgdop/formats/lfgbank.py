"""The notation that people type: a bracketed tree with annotations or with a matrix.

docs/reference/notation.md describes it. The reader is imported late, as its patterns take time
to compile.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TextIO

from lfgdop.analysis import Analysis, Result, probability
from lfgdop.errors import InputError, UsageError
from lfgdop.files import StrPath, plain_name, read_text
from lfgdop.formats.lfgbank_tokens import ATOM, CATEGORY, WORD, default_anchor, spell, spell_form
from lfgdop.lfg import PRED, Node, Representation, SemanticForm, Value, canonical, links

_WIDTH = 80
_DEEPEST = 30
"""A unit that would be nested deeper than this is written as a matrix of its own."""
_SAFE_ANCHOR = re.compile(r"[^\W\d_]+")


def read(path: StrPath) -> Iterator[Result]:
    """The entries of a file. One with no ``sentence`` line is named after the file."""
    from lfgdop.formats.lfgbank_grammar import parse

    try:
        results = parse(read_text(path), plain_name(path).stem)
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None
    yield from results


def parse_fragment(text: str) -> Representation:
    """The fragment, or whole representation, that a text spells."""
    from lfgdop.formats.lfgbank_grammar import parse

    try:
        analyses = [analysis for result in parse(text, "") for analysis in result.analyses]
    except InputError as error:
        raise InputError(f"not a fragment: {error.cause}") from None
    if len(analyses) != 1 or not analyses[0].representation:
        raise InputError("expected one fragment, such as [S [NP (^ SUBJ)=!] [VP]]")
    return replace(analyses[0].representation, id="")


def format_fragment(fragment: Representation) -> str:
    """One line, the same for all fragments of a type. Credits are no part of a type."""
    named = canonical(fragment)
    units = [dict(sorted(unit.items(), key=_pred_first)) for unit in named.fstructure]
    ordered = Representation(named.words, named.cstructure, tuple(units))
    return " ".join(_Layout(ordered, one_line=True).parts())


def _pred_first(pair: tuple[str, Value]) -> tuple[bool, str]:
    return pair[0] != PRED, pair[0]


def write(results: Iterable[Result], stream: TextIO) -> None:
    for place, result in enumerate(results):
        lines = [f"sentence {spell(result.id, WORD)}"]
        if result.error is not None:
            lines.append(f"error {json.dumps(result.error, ensure_ascii=False)}")
        if not result.analyses:
            lines.append(_words(result.words))
        for number, analysis in enumerate(result.analyses):
            lines += ["or"] * bool(number) + list(_reading(analysis))
        stream.write("\n" * bool(place) + "\n".join(lines) + "\n")


def _reading(analysis: Analysis) -> Iterator[str]:
    representation = analysis.representation
    if not representation:
        raise UsageError("lfgbank holds LFG analyses, not meanings; choose penman, clauses or sbn")
    yield from _Layout(representation, one_line=False).parts()
    if representation.dependencies:
        arcs = (f"{head} {spell(label, ATOM)}" for head, label in representation.dependencies)
        yield f"dependencies [{', '.join(arcs)}]"
    if isinstance(shared := analysis.details.get("preds_probability"), float):
        yield f"# P = {probability(shared)} for its predicates and arguments, and as it stands:"
    if analysis.probability is not None:
        yield f"probability {float(analysis.probability)!r}"
    for relaxed in analysis.relaxed:
        yield f"relaxed {json.dumps(relaxed, ensure_ascii=False)}"
    if analysis.selected:
        yield "selected"


def _words(words: Iterable[str]) -> str:
    return f"words [{' '.join(spell(word, WORD) for word in words)}]"


class _Layout:
    """A representation as a tree and matrices. Each unit is spelled out nearest the root."""

    def __init__(self, representation: Representation, one_line: bool) -> None:
        self.representation, self.one_line = representation, one_line
        # An entry's units have the numbers of its figures. A fragment's are counted from 1.
        self.first = 1 if one_line else 0
        self.units, tree = representation.fstructure, representation.cstructure
        self.mapped = {node.f for node in tree.walk()} if tree else set()
        self.words_of: dict[int, list[int]] = {}
        preterminals = [leaf for leaf in tree.leaves() if leaf.word is not None] if tree else []
        for position, leaf in enumerate(preterminals):
            self.words_of.setdefault(leaf.f, []).append(position)
        self.positions: dict[str, list[int]] = {}
        for position, word in enumerate(representation.words):
            self.positions.setdefault(word, []).append(position)
        self.credits: dict[tuple[int, str], str] = {}
        for position, unit, attribute in representation.credits:
            key = unit, attribute
            self.credits[key] = self.credits.get(key, "") + self._anchor(position)
        self.labelled = set(self.mapped)
        self.home: dict[int, tuple[int, str] | None] = {}
        self.outermost: list[int] = []
        for unit in range(len(self.units)):
            if unit not in self.home:
                self._place(unit)

    def _place(self, start: int) -> None:
        self.home[start] = None
        queue = [(start, 0)]
        for holder, depth in queue:
            if not depth:
                self.outermost.append(holder)
            for attribute, unit in links(self.units[holder]):
                if unit in self.home or depth == _DEEPEST:
                    self.labelled.add(unit)
                if unit not in self.home:
                    self.home[unit] = None if depth == _DEEPEST else (holder, attribute)
                    queue.append((unit, 0 if depth == _DEEPEST else depth + 1))

    def parts(self) -> Iterator[str]:
        tree = self.representation.cstructure
        yield self._tree(tree, None, 0) if tree else _words(self.representation.words)
        for unit in self.outermost:
            if self.units[unit] or unit not in self.mapped:
                yield f"%{unit + self.first}{self._matrix(unit, 0)}"

    def _tree(self, node: Node, mother: int | None, indent: int) -> str:
        head = spell(node.cat, CATEGORY) + ("" if node.f == mother else f" %{node.f + self.first}")
        if node.word is not None:
            return f"[{head} {spell(node.word, WORD)}]"
        daughters = [self._tree(child, node.f, indent + 2) for child in node.children]
        return f"[{self._joined([head, *daughters], ' ', indent + 2)}]"

    def _joined(self, items: list[str], separator: str, indent: int) -> str:
        """On one line if they fit, and otherwise a line each."""
        line = separator.join(items)
        return line if self._fits(line, indent) else ("\n" + " " * indent).join(items)

    def _fits(self, line: str, indent: int) -> bool:
        return self.one_line or (indent + len(line) < _WIDTH and "\n" not in line)

    def _matrix(self, unit: int, indent: int) -> str:
        attributes = self.units[unit]
        pairs = [
            f"{spell(attribute, ATOM)} {self._value(unit, attribute, value, indent + 2)}"
            + self.credits.get((unit, attribute), "") * (type(value) is not SemanticForm)
            for attribute, value in attributes.items()
        ]
        body = self._joined(pairs, ", ", indent + 2)
        return f"[\n{' ' * (indent + 2)}{body}]" if "\n" in body else f"[{body}]"

    def _value(self, holder: int, attribute: str, value: Value, indent: int) -> str:
        if isinstance(value, str):
            return (
                json.dumps(value, ensure_ascii=False) if attribute == PRED else spell(value, ATOM)
            )
        if isinstance(value, SemanticForm):
            own = self.words_of.get(holder, ())
            default = default_anchor(value.lemma, own, self.representation.words)
            is_default = default is not None and default == value.word
            return spell_form(value) + ("" if is_default else self._anchor(value.word))
        if isinstance(value, tuple):
            members = [self._value(holder, attribute, member, indent + 2) for member in value]
            line, margin = ", ".join(members), "\n" + " " * (indent + 2)
            if self._fits(line, indent):
                return f"{{{line}}}"
            return f"{{{margin}{(',' + margin).join(members)}}}"
        label = f"%{value + self.first}" if value in self.labelled else ""
        if self.home[value] != (holder, attribute) or (label and not self.units[value]):
            return label
        return label + self._matrix(value, indent)

    def _anchor(self, position: int | None) -> str:
        if position is None:
            return "@?"
        word = self.representation.words[position]
        is_clear = len(self.positions[word]) == 1 and _SAFE_ANCHOR.fullmatch(word)
        return f"@{word if is_clear else position + 1}"

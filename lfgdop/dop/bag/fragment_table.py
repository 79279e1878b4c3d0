"""The fragment types of the subtrees, written out as far down as they are few."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from lfgdop.dop.annotated.descriptions import HEAD, MOTHER, SELF, STEM, WORD, Description
from lfgdop.dop.annotated.subtrees import LEFT, NONE, Kind, Subtrees, root_fragments
from lfgdop.dop.cuts import Bond, cut_points
from lfgdop.dop.settings import Settings
from lfgdop.dop.sums.fragments import label
from lfgdop.formats import lfgbank_tokens as tokens
from lfgdop.lfg import SemanticForm, Value

MOST_WRITTEN = 50_000
"""The fragments and parts of fragments that one depth may take. Depth 1 is always listed."""

Forms = dict[int, Sequence[str]]
"""For each row, every way to write what is under it."""


def equations(description: Description, is_entry: bool) -> str:
    """A description in the ``.lfgbank`` notation."""

    def spelled(value: Value) -> Value:
        if type(value) is SemanticForm:
            return tokens.spell_form(value)
        if type(value) is tuple:
            return tuple([m if type(m) is int else str(spelled(m)) for m in value])
        return tokens.spell(value, tokens.ATOM) if type(value) is str and value != WORD else value

    facts = tuple([(holder, name, spelled(value)) for holder, name, value in description.equations])
    up = SELF if is_entry else MOTHER
    # The notation has no way to name a unit by its place, so such a unit gets a local name.
    named = tuple([each for each in description.metavariables if each[0] in (SELF, up)])
    return Description(named, facts).notation(up)


class FragmentTable:
    """The types down to ``deepest``, or less deep. ``depth`` is None if there are no others.

    Each round writes the fragments one edge deeper than the last, by joining their strings.
    """

    def __init__(self, subtrees: Subtrees, settings: Settings, deepest: int | None) -> None:
        self._subtrees = subtrees
        self._cuttable, self._roots = cut_points(settings), root_fragments(subtrees.kinds, settings)
        self._labels = [tokens.spell(label(each), tokens.CATEGORY) for each in subtrees.symbols]
        self._equations = cache(lambda n, is_entry: equations(subtrees.description(n), is_entry))
        self._rounds: list[Forms] = []
        self.depth = self._deepen(deepest)
        if self.depth == settings.max_depth:
            self.depth = None

    def types(self, ids: Sequence[str]) -> Iterator[tuple[str, str, int, int, list[str]]]:
        """Each type's form, root category, depth, count and source sentences."""
        subtrees, forms = self._subtrees, self._rounds[-1]
        rows, sentences = subtrees.where(self._roots)
        symbols = subtrees.table[rows, 0].tolist()
        found: dict[tuple[int, str], list[int]] = {}
        for row, symbol, sentence in zip(rows.tolist(), symbols, sentences.tolist(), strict=True):
            for form in forms[row]:
                found.setdefault((symbol, form), []).append(sentence)
        depths: dict[tuple[int, str], int] = {}
        for depth, shallower in enumerate(self._rounds[:-1], 1):
            for row, symbol in dict(zip(rows.tolist(), symbols, strict=True)).items():
                for form in shallower[row]:
                    depths.setdefault((symbol, form), depth)
        for (symbol, form), tokens_in in found.items():
            yield (
                f"[{self._labels[symbol]} {form}]",
                label(subtrees.symbols[symbol]),
                depths.get((symbol, form), len(self._rounds)),
                len(tokens_in),
                [ids[sentence] for sentence in dict.fromkeys(tokens_in)],
            )

    def _deepen(self, deepest: int | None) -> int | None:
        columns = [list(range(len(self._subtrees.table))), *self._subtrees.table.T.tolist()]
        self._rounds.append(self._round(columns, {}) or {})
        while len(self._rounds) != deepest:
            forms = self._round(columns, self._rounds[-1])
            if forms is None:
                break
            if forms == self._rounds[-1]:
                return None
            self._rounds.append(forms)
        return len(self._rounds)

    def _round(self, columns: list[list[int]], shallower: Forms) -> Forms | None:
        """The forms whose daughters are frontiers or come from ``shallower``. None if too many."""
        symbols, cuttable = self._subtrees.symbols, self._cuttable
        kinds = [symbol.kind for symbol in symbols]
        openings = {number: self._opening(number) for number in set(columns[1])}
        frontiers = {number: (f"{opening}]",) for number, opening in openings.items()}
        # With Sisters off, a state may be left as a frontier too.
        states: Forms = {}
        forms: Forms = {}
        made: Sequence[str]
        cuts_sisters, room = cuttable[Bond.SISTER], MOST_WRITTEN
        node, state = Kind.NODE.value, Kind.INTERMEDIATE.value
        for row, symbol, head, bond, sister, _, leaf in zip(*columns, strict=True):
            kind = kinds[symbol]
            if kind == node:
                made = states.get(head, forms[head]) if leaf == NONE else (self._leaf(leaf),)
            elif kind != state:
                made = frontiers[symbol] if cuttable[bond] else ()
                if shallower:
                    made = [*made, *[f"{openings[symbol]} {form}]" for form in shallower[head]]]
            else:
                made = states.get(head, forms[head])
                if sister != NONE:
                    left, right = made, forms[sister]
                    if symbols[symbol].side == LEFT:
                        left, right = right, left
                    if shallower and len(left) * len(right) > room:
                        return None
                    made = [f"{first} {second}" for first in left for second in right]
                if cuts_sisters:
                    states[row] = [*made, *frontiers[symbol]]
            forms[row] = made
            if shallower and (room := room - len(made)) < 0:
                return None
        return forms

    def _opening(self, number: int) -> str:
        annotation = self._subtrees.symbols[number].annotation
        if annotation == NONE or self._subtrees.description(annotation) == HEAD:
            return f"[{self._labels[number]}"
        return f"[{self._labels[number]} {self._equations(annotation, False)}".rstrip()

    def _leaf(self, number: int) -> str:
        word, lemma, entry = self._subtrees.leaves[number]
        text = self._equations(entry, True)
        if WORD in text:
            text = text.replace(f"={WORD}", f"={tokens.spell(word.lower(), tokens.ATOM)}")
        stem = lemma if lemma.isalnum() else tokens.spell_form(SemanticForm(lemma))[1:-1]
        spelled = word if word.isalnum() else tokens.spell(word, tokens.WORD)
        return f"{spelled} {text.replace(STEM, stem)}" if text else spelled

"""A sentence as a lattice: every way to cut it into words, and words into stems and tags.

*at all* is two words and perhaps one, and *runs* a full form and perhaps ``run +Verb +3sg``. Each
is a path of leaves between the same two nodes, and the rules choose among the paths.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from lfgdop.rules.grammar import Grammar
from lfgdop.rules.lexicon import TOKEN
from lfgdop.rules.morphology import Morpheme, Morphemes, Token
from lfgdop.rules.schemata import Schema
from lfgdop.text import normalize

_LONGEST_PHRASE = 5
"""Tokens in a word that only an analyser knows."""


class Leaf(NamedTuple):
    """One lexical description of a token or, with a ``morpheme``, of a part of it."""

    start: int
    end: int
    category: str
    schema: Schema
    token: Token
    morpheme: Morpheme | None


class Lattice:
    """Nodes are numbered in order, from 0 to ``end``.

    ``positions`` has the number of words before each node, on the path with the most words.
    ``inside`` has the nodes between the morphemes of a word.
    """

    def __init__(self, grammar: Grammar, words: Sequence[str], text: str | None = None) -> None:
        self._lexicon, self._morphology = grammar.lexicon, grammar.morphology
        cut = self._morphology.tokens(text or " ".join(words))
        self._lowers = not cut
        tokens = cut or [Token(at, at + 1, word) for at, word in enumerate(words)]
        self._leaving: list[list[Token]] = [[] for _ in range(max(t.end for t in tokens) + 1)]
        for token in tokens:
            self._leaving[token.start].append(token)
        self._paths = {token: self._look_up(token, is_phrase=False) for token in tokens}
        for phrase in [phrase for token in tokens for phrase in self._phrases(token, 1)]:
            if phrase not in self._paths and (paths := self._look_up(phrase, is_phrase=True)):
                self._paths[phrase] = paths
        self.leaves: list[Leaf] = []
        self.positions: list[int] = []
        self.inside: set[int] = set()
        self._add_leaves()
        self.end = len(self.positions) - 1
        path = self._best_path()
        self.words = tuple(token.word for token in path)
        self.unknown = list(dict.fromkeys(token.word for token in path if not self._paths[token]))

    @property
    def unanalysed(self) -> list[str]:
        """The words that neither the analysers nor the lexicon's full forms know."""
        if not self._morphology.has_analyser:
            return []
        spellings = {word: (normalize(word), _lowered(normalize(word))) for word in self.words}
        return [
            word
            for word, each in spellings.items()
            if not any(self._analyses(s) or self._lexicon.word(s, stems_too=False) for s in each)
        ]

    def why_unknown(self, word: str) -> str:
        entries = self._lexicon.entries
        reasons = [
            f"{''.join(m.spelling for m in morphemes)} has no XLE entry for {missing.spelling}"
            for morphemes in self._morphology.analyses(normalize(word))
            for missing in [m for m in morphemes if not self._lexicon.morpheme(*m)][:1]
        ]
        if not reasons and (near := get_close_matches(word, entries, n=1, cutoff=0.8)):
            reasons = [f'it has "{near[0]}"' if near[0] != word else "only a stem is spelled so"]
        cause = f'the lexicon has no entry for "{word}"'
        if self._morphology.has_analyser and not self._morphology.analyses(normalize(word)):
            cause += ", and the morphology no analysis"
        return f"{cause} ({'; '.join(reasons)})" if reasons else cause

    def _phrases(self, token: Token, length: int) -> Iterator[Token]:
        """The runs of tokens that start with this one, and might be one word."""
        spelled = normalize(token.word)
        is_started = not self._lexicon.phrase_starts.isdisjoint((spelled, _lowered(spelled)))
        if is_started or (self._morphology.has_spaces and length < _LONGEST_PHRASE):
            for more in self._leaving[token.end]:
                yield (phrase := Token(token.start, more.end, f"{token.word} {more.word}"))
                yield from self._phrases(phrase, length + 1)

    def _look_up(
        self, token: Token, is_phrase: bool
    ) -> dict[Morphemes, list[list[tuple[str, Schema]]]]:
        """The entries of each morpheme in each analysis. A full form has no morphemes."""
        lexicon, word = self._lexicon, normalize(token.word)
        spellings = [word]
        lower = _lowered(word) if token.start == 0 and self._lowers else word
        if lower != word and self._knows(lower):
            spellings = [word, lower] if self._knows(word) else [lower]
        paths: dict[Morphemes, list[list[tuple[str, Schema]]]] = {}
        full: list[tuple[str, Schema]] = []
        for spelling in spellings:
            analyses = self._analyses(spelling)
            if not analyses and self._morphology.has_analyser:
                is_own_stem = not is_phrase or spelling in lexicon.entries
                analyses = [(Morpheme(spelling, False),)] * is_own_stem
            for morphemes in analyses:
                if all(entries := [lexicon.morpheme(*each) for each in morphemes]):
                    paths[morphemes] = entries
            if not is_phrase or spelling in lexicon.entries:
                said = set(map(self._sense, full))
                found = lexicon.word(spelling, stems_too=not self._morphology.has_analyser)
                full += [entry for entry in found if not said or self._sense(entry) not in said]
        full += [] if is_phrase else lexicon.described(TOKEN, word)
        return {(): [full]} | paths if full else paths

    def _sense(self, entry: tuple[str, Schema]) -> object:
        """What makes the entry for *will* a repeat of that for *Will*.

        Grammars list both *The* and *the* because XLE's default tokeniser keeps capitals.
        """
        category, schema = entry
        return (category, str(schema).lower()) if self._morphology.names_tokenizer else category

    def _knows(self, word: str) -> bool:
        is_guess = self._morphology.guesses_names and word[0].isupper()
        return word in self._lexicon.entries or (not is_guess and bool(self._analyses(word)))

    def _analyses(self, word: str) -> list[Morphemes]:
        """A stem of several words, such as *ice cream*, inflects as its last word does."""
        before, space, last = word.rpartition(" ")
        if not space:
            return self._morphology.analyses(word)
        found = self._morphology.analyses(word) if self._morphology.has_spaces else []
        for stem, *tags in self._morphology.analyses(last):
            if (whole := f"{before} {stem.spelling}") in self._lexicon.entries:
                found = [*found, (Morpheme(whole, False), *tags)]
        return found

    def _add_leaves(self) -> None:
        """Number the nodes, those inside a token straight after the node where it starts."""
        depths = [0] * len(self._leaving)
        tokens = sorted(self._paths, key=lambda token: token.start)
        nodes: dict[object, int] = {}
        for token in tokens:
            depths[token.end] = max(depths[token.end], depths[token.start] + 1)
            inside = [(token, m[:at]) for m in self._paths[token] for at in range(1, len(m))]
            for node in (token.start, *inside):
                if nodes.setdefault(node, len(nodes)) == len(self.positions):
                    self.positions.append(depths[token.start])
        self.inside.update(number for node, number in nodes.items() if type(node) is tuple)
        nodes[len(depths) - 1] = len(nodes)
        self.positions.append(depths[-1])
        arcs = {}
        for token in tokens:
            placed = Token(nodes[token.start], nodes[token.end], token.word)
            for morphemes, entries in self._paths[token].items():
                inner = (nodes[token, morphemes[:at]] for at in range(1, len(morphemes)))
                stops = [placed.start, *inner, placed.end]
                for at, morpheme in enumerate(morphemes or [None]):
                    arcs[stops[at], stops[at + 1], placed, morpheme] = entries[at]
        for (start, end, token, morpheme), found in arcs.items():
            self.leaves += [Leaf(start, end, *entry, token, morpheme) for entry in found]
        self.leaves.sort(key=lambda leaf: leaf.end)

    def _best_path(self) -> list[Token]:
        """The path with the fewest unknown words, and of those the one with the fewest words."""
        best: dict[int, tuple[int, int, list[Token]]] = {0: (0, 0, [])}
        for token in sorted(self._paths, key=lambda token: token.start):
            unknown, length, path = best[token.start]
            onward = unknown + (not self._paths[token]), length + 1, [*path, token]
            best[token.end] = min(best.get(token.end, onward), onward)
        return best[len(self._leaving) - 1][2]


def _lowered(word: str) -> str:
    return word[:1].lower() + word[1:]

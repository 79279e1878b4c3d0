"""Anchoring nodes at words, for corpora that do not say which word gives every node.

Nodes and words are paired best first: by spelling, and then by how strongly they go together
across the corpus. An anchor that the corpus does give comes between the two. A node that is left
over borrows the anchor of a neighbour.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import exp, sqrt

from lfgdop.dag.boxes import BOX, QUOTED
from lfgdop.dag.copying import MAX_SPAN, shared_start
from lfgdop.dag.graph import CONSTANT, Dag, tree_links
from lfgdop.formats.meanings import split_words

_MIN_CORRELATION = 0.05
_MIN_GAIN = 0.15
"""The share of the way from a label's base rate to certainty that a word must take it.

The base rate is added, so that a tense, which is in every sentence, does not go to any word.
"""
_DISTANCE_COST = 1.5
_PUNCTUATION = re.compile(r"[\W_]+")


def align(sentences: Sequence[Sequence[str]], dags: Sequence[Dag]) -> list[Dag]:
    """The DAGs, with an anchor for every vertex but a root box."""
    lowered = [[word.lower() for word in words] for words in sentences]
    symbols = [_symbols(dag) for dag in dags]
    association = _Association(lowered, symbols)
    aligned = []
    for words, lower, dag, named in zip(sentences, lowered, dags, symbols, strict=True):
        anchors = _pair(words, dag, [association.scores(lower, names) for names in named])
        aligned.append(borrow(tuple(v._replace(anchor=anchors.get(n)) for n, v in enumerate(dag))))
    return aligned


def noted_word(words: Sequence[str], token: str, offset: int) -> int | None:
    """The word that starts a token, which a corpus places at about this character of the text."""
    forms = {token.lower(), *split_words(token.lower())[:1]}
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    alike = [number for number, word in enumerate(words) if word.lower() in forms]
    return min(alike, key=lambda number: abs(starts[number] - offset), default=None)


def borrow(dag: Dag) -> Dag:
    """Give each vertex with no anchor that of its first daughter, or else that of its mother."""
    anchors = [vertex.anchor for vertex in dag]
    tree = tree_links(dag)
    for mother, _, daughter in reversed(tree):
        is_root_box = mother == 0 and dag[0].kind == BOX
        if dag[mother].anchor is None and anchors[daughter] is not None and not is_root_box:
            anchors[mother] = anchors[daughter]
    for mother, _, daughter in tree:
        if anchors[daughter] is None:
            anchors[daughter] = anchors[mother]
    return tuple(v._replace(anchor=anchor) for v, anchor in zip(dag, anchors, strict=True))


def _symbols(dag: Dag) -> list[list[str]]:
    """The ways in which each vertex is counted: by label, by incoming edge, or by both."""
    symbols = [[dag[0].label] if dag[0].label else []]
    for _, edge, number in tree_links(dag):
        label = dag[number].label
        if not label:
            symbols.append([f":{edge}"])
        else:
            symbols.append([label, f":{edge} {label}"] if _is_constant(dag, number) else [label])
    return symbols


def _is_constant(dag: Dag, number: int) -> bool:
    return dag[number].kind in (CONSTANT, QUOTED)


class _Association:
    """The phi coefficient of a word and a symbol, over the sentences of the corpus."""

    def __init__(self, sentences: list[list[str]], symbols: list[list[list[str]]]) -> None:
        self.size = len(sentences) + 1
        self.words, self.symbols = Counter[str](), Counter[str]()
        self.pairs = Counter[tuple[str, str]]()
        for words, named in zip(sentences, symbols, strict=True):
            present = {name for names in named for name in names}
            self.words.update(set(words))
            self.symbols.update(present)
            self.pairs.update((word, name) for word in set(words) for name in present)

    def scores(self, words: list[str], names: list[str]) -> list[float]:
        return [max([self._phi(word, name) for name in names], default=0) for word in words]

    def _phi(self, word: str, name: str) -> float:
        word_rate, rate = self.words[word] / self.size, self.symbols[name] / self.size
        gain = (self.pairs[word, name] / self.words[word] - rate) / (1 - rate)
        phi = gain * sqrt(word_rate * (1 - rate) / (rate * (1 - word_rate)))
        return phi if gain >= _MIN_GAIN + rate and phi >= _MIN_CORRELATION else 0


def _pair(words: Sequence[str], dag: Dag, associations: list[list[float]]) -> dict[int, int]:
    letters = [_PUNCTUATION.sub("", word.lower()) for word in words]
    candidates = []
    for number, vertex in enumerate(dag):
        label = _PUNCTUATION.sub("", (vertex.label or "").lower())
        for start, association in enumerate(associations[number]):
            likeness, length = max(_spellings(label, letters, start), default=(0, 1))
            distance = abs((start + 0.5) / len(words) - vertex.place) if vertex.place else 0
            if score := (likeness + association) * exp(-_DISTANCE_COST * distance):
                candidates.append((likeness == 0, -score, number, start, length))
    mothers = {link.target: link.source for link in tree_links(dag)}
    anchors: dict[int, int] = {}
    takers: dict[int, int] = {}
    names: dict[int, int] = {}
    given = {n: vertex.anchor for n, vertex in enumerate(dag) if vertex.anchor is not None}
    for unlike, _, number, start, length in sorted(candidates):
        if number in anchors or (unlike and (number in names or number in given)):
            continue
        if start in takers:
            # A constant shares its word with its own node, and with no other.
            mother, constant = sorted((number, takers[start]))
            if mothers.get(constant) != mother or not _is_constant(dag, constant):
                continue
        anchors[number] = start
        takers.update(dict.fromkeys(range(start, start + length), number))
        if not unlike and _is_constant(dag, number) and words[start][:1].isupper():
            names.setdefault(mothers[number], start)
    # A node with a name stands at that name, unless a word spells its own label.
    return names | given | anchors


def _spellings(label: str, words: list[str], start: int) -> Iterator[tuple[float, int]]:
    """How like the label each span from ``start`` is, from 0 to 1, with its length."""
    if not label or words[start][:1] != label[0]:
        return
    for length in range(1, min(MAX_SPAN, len(words) - start) + 1):
        text = "".join(words[start : start + length])
        shared = shared_start(label, text)
        if text == label or (shared >= 3 and 2 * shared >= max(len(label), len(text))):
            yield shared / max(len(label), len(text)) - length / 100, length
        if shared < len(text):
            return

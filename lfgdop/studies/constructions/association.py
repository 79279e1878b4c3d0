"""How much more often each fragment occurs than its parts predict.

The parts are its rules and its words. If each were chosen for its slot whatever stands around it,
as in a PCFG, the fragment would occur E times. It occurs O times, and

    score = log₂(O / E) · √own · share

which without ``share`` grows as the log ratio over its standard error. The two corrections keep
a list from filling with parts of one another:

own    leaves out the occurrences of its commonest extension, as the C-value of term extraction
       does. *The United NNPS* is nearly always *the United States*. It is at most the number of
       `STRETCHES` of the corpus that have it, or one document's refrain would pass for an idiom.
share  is that of its words, in all its occurrences, which no better fragment covers. *If you VP*
       leaves little to *if you want to VP*. A second fragment with the same line has none.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import NONE
from lfgdop.dop.fragments.growth import Found
from lfgdop.dop.fragments.trees import Trees, mixed
from lfgdop.dop.kernel import Array, kernel

LEAST_EXPECTED = 0.01
"""It is added to E, or a long sentence that is quoted twice would outrank every idiom."""
STRETCHES = 200
"""The corpus is cut into so many runs of sentences, which stand in for its documents."""


class Parts(NamedTuple):
    """Each array has a value for each node."""

    rule_count: Array
    """How often its rule occurs."""
    probability: Array
    """That of its rule in its slot, or 1 where it is no site."""
    is_word: Array
    """False for punctuation too."""
    word: Array
    """A number for its word, whatever the entry."""
    name: Array
    """A number for what a line calls it as an open slot."""


def parts_of(trees: Trees, is_word: Array, word: Array, name: Array) -> Parts:
    in_slot = _counts(trees.rule + trees.slot) / np.bincount(trees.slot)[trees.slot]
    return Parts(_counts(trees.rule), np.where(trees.is_site, in_slot, 1.0), is_word, word, name)


def _counts(keys: Array) -> Array:
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[numbers]


class Associations(NamedTuple):
    """Each array has a value for each fragment."""

    score: Array
    expected: Array
    words: Array
    independence: Array
    """``own`` as a share of the count, times ``share``."""


@kernel
def associations(trees: Trees, parts: Parts, found: Found) -> Associations:
    fragments = [
        found.cells[found.starts[number] : found.starts[number + 1]].reshape(-1, width)
        for number, width in enumerate(found.widths)
    ]
    score, expected, independence = np.zeros((3, len(fragments)))
    words, lines = np.zeros((2, len(fragments)), np.int64)
    for number, matches in enumerate(fragments):
        nodes = _expanded(trees.end, matches[:1])
        expected[number] = parts.rule_count[nodes[0]] * parts.probability[nodes[1:]].prod()
        words[number] = parts.is_word[nodes].sum()
        lines[number] = _line(trees, parts, matches[0], words[number] > 0)
        own = len(matches) - _commonest_extension(trees, matches)
        log_ratio = np.log2(len(matches) / (expected[number] + LEAST_EXPECTED))
        score[number] = log_ratio * np.sqrt(min(own, _spread(trees.sentence, matches[:, 0])))
        independence[number] = own / len(matches)

    is_covered, listed = np.zeros(len(trees.end), np.bool_), set()
    for number in np.argsort(-score, kind="mergesort")[: (score > 0).sum()]:
        nodes = _expanded(trees.end, fragments[number])
        counted = nodes[parts.is_word[nodes]] if words[number] else nodes
        share = 0.0 if lines[number] in listed else 1 - is_covered[counted].sum() / len(counted)
        score[number] *= share
        independence[number] *= share
        is_covered[nodes] = True
        listed.add(lines[number])
    return Associations(score, expected, words, independence)


@kernel
def _spread(sentence: Array, roots: Array) -> int:
    """The number of stretches that have one of these nodes, which are in order."""
    spread, last = 0, -1
    for root in roots:
        stretch = sentence[root] * STRETCHES // (sentence[-1] + 1)
        spread, last = spread + (stretch != last), stretch
    return spread


@kernel
def _expanded(end: Array, matches: Array) -> Array:
    """The nodes that these occurrences expand."""
    nodes, size = np.empty((end[matches[:, 0]] - matches[:, 0]).sum(), np.int32), 0
    for row in range(len(matches)):
        node, site = matches[row, 0], 1
        while node < end[matches[row, 0]]:
            if site < matches.shape[1] and node == matches[row, site]:
                node, site = end[node], site + 1
            else:
                nodes[size] = node
                node, size = node + 1, size + 1
    return nodes[:size]


@kernel
def _line(trees: Trees, parts: Parts, match: Array, has_words: bool) -> int:
    """A hash of a fragment's open slots and its words or, if it has none, its punctuation."""
    node, site, line = match[0], 1, 1
    while node < trees.end[match[0]]:
        if site < len(match) and node == match[site]:
            line = mixed(line, -1 - parts.name[node])
            node, site = trees.end[node], site + 1
        else:
            if parts.is_word[node] or (trees.leaf[node] != NONE and not has_words):
                line = mixed(line, parts.word[node])
            node += 1
    return line


@kernel
def _commonest_extension(trees: Trees, matches: Array) -> int:
    """The most matches that agree above the root, or under one cut."""
    most = 1
    for column in range(matches.shape[1] if len(matches) > 2 else 0):
        kinds = (trees.smallest if column else trees.context)[matches[:, column]]
        kinds = kinds[np.argsort(kinds, kind="mergesort")]
        for last in range(len(kinds)):
            while last >= most and kinds[last - most] == kinds[last]:
                most += 1
    return most

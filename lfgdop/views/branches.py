"""A c-structure as every view draws it: marked, folded, and in its script's direction."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lfgdop.lfg import Node
from lfgdop.views.marks import Look, spans

_WORDS_QUOTED = 6


class Branch(NamedTuple):
    """A node. A ``folded`` one has the words of its whole phrase as its ``word``."""

    label: str
    f: int
    children: tuple[Branch, ...]
    word: str | None
    marked: bool
    folded: bool = False

    def mirrored(self) -> Branch:
        return self._replace(children=tuple([child.mirrored() for child in self.children[::-1]]))


def branches(tree: Node, look: Look) -> Branch:
    """The tree with its daughters in the order in which they are read."""
    words = [leaf.word or leaf.cat for leaf in tree.leaves()]
    done: list[tuple[Branch, bool]] = []
    for node, span in spans(tree):
        below = [done.pop() for _ in node.children][::-1]
        marked = span in look.marked
        any_marked = marked or any(inside for _, inside in below)
        daughters = tuple([daughter for daughter, _ in below])
        branch = Branch(label(node.cat), node.f, daughters, node.word, marked)
        if node.children and node.f in look.folded:
            phrase = quoted(words[span.start : span.end])
            branch = Branch(branch.label, node.f, (), phrase, any_marked, folded=True)
        done.append((branch, any_marked))
    return done[0][0]


def whole_of(category: str) -> str | None:
    """S for ``S|VP``, which a cut between sisters leaves: an S built as far as its head VP."""
    whole, bar, rest = category.partition("|")
    return whole if whole and bar and rest else None


def label(category: str) -> str:
    return f"part of {whole}" if (whole := whole_of(category)) else category


def quoted(words: Sequence[str]) -> str:
    return " ".join(words if len(words) <= _WORDS_QUOTED else [*words[:3], "…", *words[-2:]])


def right_to_left(words: Iterable[str]) -> bool:
    """Whether most letters run that way. The first alone may be those of a foreign name."""
    ways = [unicodedata.bidirectional(letter) for letter in "".join(words) if letter > "@"]
    return ways.count("R") + ways.count("AL") > ways.count("L")

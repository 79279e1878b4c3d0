"""Treebank trees: their labels and their shape."""

import re
from functools import lru_cache
from typing import NamedTuple

from lfgdop.lfg import Node

EMPTY = "-NONE-"


class Label(NamedTuple):
    """``NP-SBJ-1`` has the category NP, the tag SBJ and the index 1."""

    category: str
    tags: frozenset[str]
    coindex: str | None


@lru_cache(maxsize=1 << 14)
def label_of(text: str) -> Label:
    if text.startswith(("-", "=")):
        return Label(text, frozenset(), None)
    category, *parts = re.sub(r"=\d+", "", text).split("-")
    tags = frozenset(part for part in parts if not part.isdecimal())
    return Label(category, tags, next(filter(str.isdecimal, parts), None))


def is_empty(node: Node) -> bool:
    return node.cat == EMPTY and not node.children


def without_empty(node: Node) -> Node | None:
    """The tree without its empty elements and the phrases that hold nothing else."""
    if node.word is not None:
        return None if is_empty(node) else node
    children = tuple(filter(None, map(without_empty, node.children)))
    return Node(node.cat, node.f, children) if children else None


class Shape:
    """What the conversion asks about a tree."""

    def __init__(self, tree: Node) -> None:
        self.joins: list[int] = []
        """The depth of the lowest node over each word and the next."""
        self.depths: list[int] = []
        """The depth of each word's phrase."""
        self.tags: dict[int, frozenset[str]] = {}
        """The function tags of the phrases that start at a word."""
        self._measure(tree, 0)

    def _measure(self, node: Node, depth: int) -> None:
        if "-" in node.cat:
            self.tags[len(self.depths)] = label_of(node.cat).tags
        for child in node.children or (node,):
            if child.children:
                self._measure(child, depth + 1)
                self.joins[-1] = depth
            else:
                self.depths.append(depth)
                self.joins.append(depth)

    def meeting(self, one: int, other: int) -> int:
        """The depth of the lowest node over two words."""
        return min(self.joins[one:other] if one < other else self.joins[other:one])

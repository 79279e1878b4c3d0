"""What is counted in trees and dependencies: labelled brackets, CLAS arcs and exact match."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from lfgdop.lfg import Dependency, Node, Representation, canonical, identity

_CONTENT_NAMES = """
    acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat
    goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp
"""
CONTENT_RELATIONS = frozenset(_CONTENT_NAMES.split())
"""The relations that CLAS counts (the CoNLL 2018 shared task)."""

_WRAPPERS = ("ROOT", "TOP", "VROOT", "FRAGMENTS", "")
_PUNCTUATION_TAGS = (",", ":", ".", "``", "''", "-LRB-", "-RRB-", "PUNCT")

Arc = tuple[str, int, int]
Bracket = tuple[str, int, int]


def all_arcs(dependencies: Sequence[Dependency]) -> Counter[Arc]:
    """(relation without its subtype, head, word) for each word."""
    return Counter((r.partition(":")[0], h, n) for n, (h, r) in enumerate(dependencies, 1))


def content_arcs(dependencies: Sequence[Dependency]) -> Counter[Arc]:
    """(relation without its subtype, head, word) for each content word."""
    arcs = ((name.partition(":")[0], head, n) for n, (head, name) in enumerate(dependencies, 1))
    return Counter(arc for arc in arcs if arc[0] in CONTENT_RELATIONS)


def brackets(tree: Node | None, gold: Node) -> Counter[Bracket]:
    """(category, start, end) for each phrase, counting the words that gold does not punctuate.

    The root is left out. A wrapper such as ROOT stands for it where the gold tree has one.
    """
    found = Counter[Bracket]()
    if tree is None:
        return found
    before = list(accumulate((not _is_punctuation(leaf) for leaf in gold.leaves()), initial=0))

    def visit(node: Node, start: int, counted: bool) -> int:
        if not node.children:
            return start + 1
        end = start
        for child in node.children:
            end = visit(child, end, True)
        if counted and before[start] < before[end]:
            found[_category(node.cat), before[start], before[end]] += 1
        return end

    while tree.cat in _WRAPPERS and len(tree.children) == 1:
        tree = tree.children[0]
    visit(tree, 0, gold.cat in _WRAPPERS and tree.cat not in _WRAPPERS)
    return found


def fstructure_identity(representation: Representation) -> Hashable:
    """A key that is equal just when the f-structures are the same."""
    return identity(replace(canonical(representation), cstructure=None))


def tree_identity(representation: Representation) -> object:
    """Like `identity`, but blind to the spelling of words, which files differ on (``-LRB-``)."""
    named = canonical(representation)
    nodes = named.cstructure.walk() if named.cstructure else ()
    return [(node.cat, node.f, len(node.children)) for node in nodes], named.fstructure


@lru_cache(maxsize=4096)
def _category(label: str) -> str:
    return re.sub(r"(?<=[^-])[-=].+", "", label)


def _is_punctuation(leaf: Node) -> bool:
    if leaf.cat in _PUNCTUATION_TAGS:
        return True
    return bool(re.fullmatch(r"""[-‐–—.,:;!?¿¡…'"`‘’“”„«»()\[\]{}]+""", leaf.word or ""))

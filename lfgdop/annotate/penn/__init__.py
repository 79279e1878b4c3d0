"""F-structures from Penn-style trees alone: head rules, function tags and co-indexed traces."""

from dataclasses import replace

from lfgdop.annotate.conversion import from_dependencies
from lfgdop.annotate.penn.heads import Attachments
from lfgdop.annotate.penn.phrases import phrases_of
from lfgdop.annotate.penn.tag_sets import Source, source_of
from lfgdop.annotate.penn.traces import chains_of, reconstruct
from lfgdop.annotate.penn.words import token_of
from lfgdop.annotate.tokens import Unconvertible, check_length
from lfgdop.annotate.trees import label_of, without_empty
from lfgdop.lfg import Morphology, Node, Representation


def from_tree(tree: Node, id: str = "") -> Representation:
    """The representation of a tree as its treebank writes it. Raises `Unconvertible`."""
    if (source := source_of(tree)) is None:
        raise Unconvertible("the tree has only markup")
    return from_source(source, id)


def from_source(source: Source, id: str) -> Representation:
    source.check()
    root, leaves = phrases_of(source)
    check_length(len(leaves))
    movements = reconstruct(root)
    attachments = Attachments(root, leaves)
    tokens = [token_of(leaf, attachments) for leaf in leaves]
    tree, chains = without_empty(source.tree), chains_of(movements)
    if tree and "CONJP" not in source.tag_set.categories("conjunction"):
        tree = _with_conjuncts_as_sisters(tree)
    morphology = tuple([Morphology._make(token[1:5]) for token in tokens])
    converted = from_dependencies(tokens, tree, source.id or id, chains)
    return replace(converted, dependencies=(), morphology=morphology)


def _with_conjuncts_as_sisters(node: Node) -> Node:
    """The historical corpora wrap each later conjunct, with its conjunction, in a CONJP."""
    children: list[Node] = []
    for child in map(_with_conjuncts_as_sisters, node.children):
        wrapper = child.children and label_of(child.cat).category == "CONJP"
        children += child.children if wrapper else [child]
    return node._replace(children=tuple(children))

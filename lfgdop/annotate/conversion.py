"""From a sentence's dependencies and tree to its representation."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lfgdop.annotate.clauses import Chain, complete
from lfgdop.annotate.cstructure import cstructure
from lfgdop.annotate.features import nest
from lfgdop.annotate.functions import Skeleton
from lfgdop.annotate.gapping import Gapping
from lfgdop.annotate.gaps import with_questions
from lfgdop.annotate.revision import revised
from lfgdop.annotate.tokens import Token, check_length
from lfgdop.annotate.trees import Shape
from lfgdop.lfg import Dependency, Node, Representation


class Conversion(NamedTuple):
    """``moved`` counts the phrases that stand elsewhere than in the treebank's tree."""

    representation: Representation
    moved: int


def from_dependencies(
    tokens: Sequence[Token], tree: Node | None = None, id: str = "", chains: Iterable[Chain] = ()
) -> Representation:
    """The representation of a sentence. With no tree, one is projected from the dependencies.

    The tree has one word for each token; its own φ is ignored. Raises `Unconvertible`.
    """
    return convert(tokens, tree, id, chains).representation


def convert(
    tokens: Sequence[Token],
    tree: Node | None = None,
    id: str = "",
    chains: Iterable[Chain] = (),
    verb_phrases: bool = True,
) -> Conversion:
    """`from_dependencies`, with a count of what it changed in the tree.

    Without ``verb_phrases``, a projected clause is flat, unless it is English.
    """
    check_length(len(tokens))
    gapping = Gapping(tokens)
    tree = gapping.with_copies(tree) if tree and gapping.copies else tree
    shape = Shape(tree) if tree else None
    skeleton = Skeleton(revised(gapping.tokens, shape), shape)
    if skeleton.english and (reanalysed := with_questions(skeleton)):
        skeleton = Skeleton(reanalysed, shape)
    complete(skeleton, chains)
    tree, moved = cstructure(skeleton, tree, verb_phrases)
    credits = nest(skeleton)
    representation = Representation(
        tuple([token.form for token in tokens]),
        tree,
        tuple(skeleton.units),
        id,
        credits,
        tuple([Dependency(token.head, token.relation) for token in tokens]),
    )
    if gapping.copies:
        representation = gapping.without_copies(representation)
    return Conversion(representation, moved)

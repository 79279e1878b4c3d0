"""What can be asked of a bag's fragments."""

from dataclasses import dataclass

from lfgdop.errors import InputError, UsageError
from lfgdop.lfg import Node, Representation, links
from lfgdop.text import normalize

Phrase = tuple[str, ...]
"""One or more `folded` words in a row."""


def folded(word: str) -> str:
    return normalize(word).lower()


@dataclass(frozen=True)
class Query:
    """Fragments with all these phrases and functions, this root category and this depth."""

    phrases: tuple[Phrase, ...] = ()
    category: str | None = None
    functions: tuple[str, ...] = ()
    depth: int | None = None
    min_count: int = 1
    with_lone_words: bool = True

    def __post_init__(self) -> None:
        if self.min_count < 1 or (self.depth is not None and self.depth < 1):
            raise UsageError("the depth and the least count must be 1 or more")

    def admits(self, fragment: Representation) -> bool:
        """Whether a fragment has the phrases and the functions, and is no unwanted lone word."""
        assert fragment.cstructure
        leaves = tuple([folded(leaf.word or "") for leaf in fragment.cstructure.leaves()])
        functions = {function for unit in fragment.fstructure for function, _ in links(unit)}
        return (
            (self.with_lone_words or bool(fragment.cstructure.children))
            and functions.issuperset(self.functions)
            and all(
                any(leaves[start : start + len(phrase)] == phrase for start in range(len(leaves)))
                for phrase in self.phrases
            )
        )


def bare_tree(fragment: Representation) -> Node:
    """A fragment's categories and words, without φ."""

    def bare(node: Node) -> Node:
        return Node(
            node.cat, 0, tuple(map(bare, node.children)), node.word and normalize(node.word)
        )

    if fragment.cstructure is None:
        raise InputError("a fragment needs a tree, such as [S [NP (^ SUBJ)=!] [VP]]")
    return bare(fragment.cstructure)


def depth_of(node: Node) -> int:
    return 1 + max(map(depth_of, node.children)) if node.children else int(node.word is not None)

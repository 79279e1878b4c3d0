"""A treebank tree in a form that can be rearranged and annotated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lfgdop.annotate.penn.tag_sets import Source, TagSet
from lfgdop.annotate.tables import remembered
from lfgdop.annotate.trees import is_empty, label_of
from lfgdop.lfg import Node
from lfgdop.text import normalize
from lfgdop.text.dictionary import english_dictionary

_TRACE = re.compile(r"(.*?)(?:-(\d+))?", re.DOTALL)
_INFLECTED = {"NNS": "NOUN", "JJR": "ADJ", "JJS": "ADJ"} | dict.fromkeys(
    ("VBD", "VBG", "VBN", "VBP", "VBZ"), "VERB"
)


@dataclass(eq=False, slots=True)
class Phrase:
    """``head`` is the position of its head word, and None in a phrase with no words.

    ``trace`` is the kind of empty element, such as ``*T*``, that is all that the phrase holds.
    """

    tag_set: TagSet
    cat: str
    tags: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()
    mother: Phrase | None = None
    daughters: list[Phrase] = field(default_factory=list)
    word: str = ""
    lemma: str = ""
    label: str = ""
    head: int | None = None
    trace: str = ""
    relation: str = ""
    is_remnant: bool = False
    """Whether an index such as ``=1`` pairs it with a phrase of a conjunct that has a verb."""

    def walk(self) -> Iterator[Phrase]:
        stack = [self]
        while stack:
            phrase = stack.pop()
            yield phrase
            stack += reversed(phrase.daughters)

    def ancestors(self) -> Iterator[Phrase]:
        phrase = self.mother
        while phrase:
            yield phrase
            phrase = phrase.mother

    def is_a(self, names: str) -> bool:
        """Whether its category is one of these, or in one of these groups."""
        return self.cat in self.tag_set.categories(names)

    @property
    def is_punctuation(self) -> bool:
        return self.cat in self.tag_set.punctuation

    @property
    def is_copula(self) -> bool:
        return self.is_a("copula") or self.lemma in self.tag_set.table["copulas"]


@remembered
def _lemma(word: str, tag: str, tags: TagSet) -> str:
    """The lemma of a word whose tree does not give it."""
    plain = normalize(word).lower()
    if listed := tags.table["lemmas"].get(tag, {}).get(plain):
        return str(listed)
    if tags.table["tags"].get(tag, "").startswith("PROPN") or (
        tag.startswith("NN") and not (word.isalpha() and word[1:].islower())
    ):
        # Names and abbreviations keep their capitals: "QTLs" is the plural of "QTL".
        return (tag == "NNS" and word.removesuffix("s")) or word
    if tag in _INFLECTED and plain.isascii() and plain.isalpha():
        lemmas = english_dictionary().getLemma(plain, _INFLECTED[tag])
        return str(next(iter(lemmas), "") or plain)
    return plain


def phrases_of(source: Source) -> tuple[Phrase, list[Phrase]]:
    """The tree's root, and its preterminals that have a spoken word."""
    leaves: list[Phrase] = []
    tree, tag_set = source.tree, source.tag_set

    def build(node: Node, mother: Phrase | None) -> Phrase:
        if node.word is not None:
            tag, place = (tag_set.tag(node.cat) or node)[0], len(leaves)
            lemma = source.lemmas[place] if source.lemmas else ""
            leaf = Phrase(tag_set, tag, mother=mother, word=node.word, label=node.cat, head=place)
            leaf.lemma = lemma or _lemma(node.word, tag, tag_set)
            leaves.append(leaf)
            return leaves[-1]
        category, tags, index = label_of(node.cat)
        phrase = Phrase(tag_set, category, tags, frozenset(filter(None, [index])), mother)
        phrase.is_remnant, spoken = "=" in node.cat, len(leaves)
        phrase.daughters = [build(child, phrase) for child in node.children if not is_empty(child)]
        empty = [child.word or "" for child in node.children if is_empty(child)]
        if empty and len(leaves) == spoken and not phrase.daughters:
            # Some treebanks put the index on the empty element, and others on its phrase.
            found = _TRACE.fullmatch(empty[-1])
            assert found
            phrase.trace = found[1]
            phrase.indices |= frozenset(filter(None, [found[2]]))
        return phrase

    return Phrase(tag_set, tree.cat) if is_empty(tree) else build(tree, None), leaves

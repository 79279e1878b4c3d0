"""A treebank's labels, as its table describes them, and its trees without their markup."""

import re
from typing import NamedTuple

from lfgdop.annotate.tables import own_tables, remembered, table, tag_sets
from lfgdop.annotate.tokens import Unconvertible
from lfgdop.annotate.trees import EMPTY, label_of
from lfgdop.errors import InputError
from lfgdop.lfg import Node

_MARKUP = ("CODE", "ID", "META")
_UNSPOKEN = re.compile(r"0|(\*(?:\w+\*)?)(?:-[A-Z]+)?(-\d+)?")
"""How the historical corpora write an empty element: as the word of any label."""
_TAG = re.compile(r"(?:.*\+)?(.+?)\d*((?:[-^][A-Z]+)*)(?:[-=]\d+)*")
"""In ``ONE+Q21-A-1``, the last part of a compound, Q, and the suffix A."""
_RULE_KEYS = {"mother", "daughter", "tags", "side", "relation"}


class TagSet:
    def __init__(self, name: str) -> None:
        self.table = table(name)
        path = own_tables()[name].path if name in own_tables() else None
        self.punctuation = frozenset(self.table["punctuation"])
        for rule in self.table["rules"]:
            texts = all(isinstance(value, str) for value in rule.values())
            if "relation" not in rule or not _RULE_KEYS.issuperset(rule) or not texts:
                cause = f"a rule has a relation, and may have mother, daughter, tags, side: {rule}"
                raise InputError(cause, path)
        for step in (step for steps in self.table["heads"].values() for step in steps):
            if not re.fullmatch(r"(first|last) +\S.*", step):
                cause = f"a head rule is 'first' or 'last' and some categories, not '{step}'"
                raise InputError(cause, path)

    @remembered
    def categories(self, names: str) -> frozenset[str]:
        """These categories, and those in these groups."""
        groups = self.table["groups"]
        return frozenset(
            each
            for name in names.split()
            for each in groups.get(name, [name] if not name.islower() else [])
        )

    @remembered
    def tag(self, label: str) -> tuple[str, tuple[str, ...]] | None:
        """The tag in the table that a word's label has, and the features of its suffixes."""
        tags, suffixes = self.table["tags"], self.table["suffixes"]
        for plain in (label, label.partition("|")[0]):
            if plain in tags or plain in self.punctuation:
                return plain, ()
        found = _TAG.fullmatch(label) if suffixes else None
        if not found or found[1] not in tags:
            return None
        return found[1], tuple(suffixes.get(each, "") for each in re.findall(r"\w+", found[2]))

    def unknown(self, tree: Node) -> set[str]:
        found, categories = set(), self.table["categories"]
        for node in tree.walk():
            if node.children:
                category = label_of(node.cat).category
                if categories and category not in categories and not self.tag(category):
                    found.add(category)
            elif node.cat != EMPTY and not self.tag(node.cat) and not self.unspoken(node):
                found.add(node.cat)
        return found

    def unspoken(self, leaf: Node) -> re.Match[str] | None:
        numeral = leaf.word == "0" and leaf.cat.startswith("NUM")
        return (
            _UNSPOKEN.fullmatch(leaf.word or "") if self.table["inline"] and not numeral else None
        )


@remembered
def tag_set(name: str) -> TagSet:
    return TagSet(name)


class Source(NamedTuple):
    """A tree with only words and ``-NONE-`` at its leaves, and what was written among them."""

    tree: Node
    id: str
    lemmas: list[str]
    tag_set: TagSet
    unknown: set[str]

    def check(self) -> None:
        if self.unknown:
            names = ", ".join(sorted(self.unknown))
            raise Unconvertible(f"no table knows the tags {names}; give one with --tables")


def source_of(tree: Node) -> Source | None:
    """The tree, read by the table that knows most of its tags. None if it is all markup."""
    ids: list[str] = []
    bare = _without_markup(tree, ids)
    if bare is None:
        return None
    best: tuple[TagSet, set[str]] | None = None
    for candidate in map(tag_set, tag_sets()):
        unknown = candidate.unknown(bare)
        if best is None or len(unknown) < len(best[1]):
            best = candidate, unknown
        if not unknown:
            break
    assert best
    lemmas: list[str] = []
    if best[0].table["inline"]:
        words = [leaf.word or "" for leaf in bare.leaves() if not best[0].unspoken(leaf)]
        attached = 2 * sum("-" in word[1:-1] for word in words if word[0] != "<") > len(words) or (
            len(words) > 1 and all("-" in word[1:-1] for word in words if word[0].isalpha())
        )
        bare = _spoken(bare, best[0], lemmas, attached)
    return Source(bare, next(iter(ids), ""), lemmas, *best)


def _without_markup(node: Node, ids: list[str]) -> Node | None:
    if node.cat in _MARKUP:
        if node.cat == "ID" and node.word:
            ids.append(node.word)
        return None
    if not node.children:
        return node
    children = tuple([kept for child in node.children if (kept := _without_markup(child, ids))])
    return Node._make((node.cat, node.f, children, None)) if children else None


def _spoken(node: Node, tags: TagSet, lemmas: list[str], attached: bool) -> Node:
    if node.children:
        return node._replace(
            children=tuple([_spoken(c, tags, lemmas, attached) for c in node.children])
        )
    word, lemma = node.word or "", ""
    if node.cat == EMPTY:
        return node
    if found := tags.unspoken(node):
        trace = (found[1] or "0") + (found[2] or "")
        return Node(node.cat, 0, (Node(EMPTY, 0, (), trace),))
    hyphens = [place for place, letter in enumerate(word[1:-1], 1) if letter == "-"]
    if attached and hyphens:
        middle = hyphens[len(hyphens) // 2]
        word, lemma = word[:middle], word[middle + 1 :]
    lemmas.append(lemma)
    # $ and @ show where a written word was split.
    word = word.strip("$@") or word
    for markup, spelling in tags.table["spellings"].items():
        word = word.replace(markup, spelling)
    return node._replace(word=word)

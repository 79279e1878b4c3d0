"""Bracketed trees in the style of the Penn Treebank, in files and as nltk's trees.

nltk takes about a second to import, so only the functions that need it import it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, TextIO
from urllib.parse import quote, unquote

from lfgdop.analysis import Analysis, Result, representation_of
from lfgdop.annotate import Unconvertible
from lfgdop.annotate.penn import from_source
from lfgdop.annotate.penn.tag_sets import Source, source_of
from lfgdop.annotate.trees import EMPTY, without_empty
from lfgdop.errors import InputError, UsageError
from lfgdop.files import StrPath, plain_name, read_text
from lfgdop.formats import corpus_of
from lfgdop.lfg import Node, Representation
from lfgdop.limits import MAX_NESTING
from lfgdop.running.runtime import without_module
from lfgdop.text import plain_brackets

if TYPE_CHECKING:
    from nltk import Tree

NO_PARSE = "NOPARSE"
_NO_BREAK_SPACE = "\u00a0"
_WORD = r"[^ \t\n\r\f\v()]+"
_WORD_OR_PHRASE = re.compile(rf"\(\s*(?:{_WORD})?|{_WORD}")
_MISREAD = re.compile(r"[%\\]|[^\S \t\n\r\f\v]")
"""nltk would split a word at a no-break space, and misread (SYM \\). % marks their escapes."""
_NOT_BLANK = re.compile(rf"[()]|{_WORD}")
_UNLABELLED = re.compile(r"\(\s*\(")
_HEADER = re.compile(r"^\*x\*.*|^/\*(?s:.*?)\*/|^/~\*(?s:.*?)\*~/", re.MULTILINE)
"""The box that opens the Penn Treebank's files, and CorpusSearch's comments."""
_UNUSUAL_SPACE = re.compile(r"[^\S \t\n\r\f\v]")
_SPACED = re.compile(r"(\([^\s()]+)\s+([^\s()][^()]*\))|\s+")
"""A tag with its word, in which a no-break space is a letter, or else space between brackets."""
_TOO_DEEP = f"brackets more than {MAX_NESTING} levels deep"


class _Malformed(Exception):
    """``place`` leads from the top of a tree to the fault, as an nltk tree position does."""

    def __init__(self, cause: str, *place: int) -> None:
        self.cause, self.place = cause, place


def read(path: StrPath, sources: bool = False) -> Iterator[Result]:
    """Each tree with the f-structure that its heads, function tags and traces imply."""
    for number, (line, source) in enumerate(_sources(path), 1):
        result = _annotated(source, f"{plain_name(path).stem}-{number}", f"{path}:{line}: ")
        yield replace(result, details={"tree": spoken(source.tree)}) if sources else result


def spoken(tree: Node) -> Node | None:
    """A file's tree without its empty elements. None if it only says that there is no parse."""
    return without_empty(tree) if tree.cat != NO_PARSE else None


def from_nltk(trees: Iterable[Tree], name: str = "tree") -> list[Representation]:
    """The corpus that Penn-style trees imply, with the ids ``name-1``, ``name-2`` and so on.

    Trees that cannot be converted are named on standard error, as `read_corpus` names them.
    """
    from nltk import Tree

    results = []
    for number, tree in enumerate([trees] if isinstance(trees, Tree) else trees, 1):
        if not isinstance(tree, Tree):
            raise UsageError(f"{name}-{number} is a {type(tree).__name__}, not an nltk Tree")
        try:
            if source := source_of(_node(tree)):
                results.append(_annotated(source, f"{name}-{number}"))
        except _Malformed as fault:
            raise InputError(f"{name}-{number}: {fault.cause}") from None
    return corpus_of(results)


def to_nltk(source: Result | Analysis | Representation | Node) -> Tree:
    """A c-structure as an nltk tree, without φ. A fragment's frontier nodes are empty subtrees."""
    from nltk import Tree

    def tree_of(node: Node) -> Tree:
        return Tree(node.cat, [*map(tree_of, node.children)] if node.word is None else [node.word])

    top = source if isinstance(source, Node) else representation_of(source).cstructure
    if top is None:
        raise UsageError("this analysis has no c-structure")
    return tree_of(top)


def _annotated(source: Source, id: str, place: str = "") -> Result:
    tree, id = source.tree, source.id or id
    try:
        if tree.cat == NO_PARSE:
            raise Unconvertible("the sentence has no tree")
        return Result.of(from_source(source, id))
    except Unconvertible as error:
        words = tuple([leaf.word or "" for leaf in tree.leaves() if leaf.cat != EMPTY])
        return Result(id, words, error=f"{place}{error}")


def read_trees(path: StrPath) -> Iterator[tuple[int, Node]]:
    """Each tree without its markup, with its line. Unlabelled outer brackets are a ROOT."""
    return ((line, source.tree) for line, source in _sources(path))


def _sources(path: StrPath) -> Iterator[tuple[int, Source]]:
    # Most of nltk's import is scipy's, for statistics that it can do without.
    with without_module("scipy"):
        from nltk import Tree

    for line, text in _tree_texts(path):
        # Given a word pattern of ours, nltk would time it out on a busy machine.
        escaped, escapes = _MISREAD.subn(lambda found: quote(found[0]), text)
        restore = unquote if escapes else None
        tree = Tree.fromstring(escaped, read_node=restore, read_leaf=restore)
        try:
            node = _node(tree)
        except _Malformed as fault:
            before = tree.treepositions().index(fault.place)
            start = next(islice(_WORD_OR_PHRASE.finditer(text), before, None)).start()
            raise InputError(fault.cause, path, line + text.count("\n", 0, start)) from None
        if source := source_of(node):
            yield line, source


def _tree_texts(path: StrPath) -> Iterator[tuple[int, str]]:
    """A file cut into balanced trees, each with its line, since nltk parses one at a time."""
    import numpy as np

    text = read_text(path)
    if "*x*" in text or "/*" in text or "/~*" in text:
        text = _HEADER.sub(lambda found: "\n" * found[0].count("\n"), text)
    if _UNUSUAL_SPACE.search(text):
        text = _SPACED.sub(_plain_space, text)

    def error(cause: str, position: int) -> InputError:
        return InputError(cause, path, text.count("\n", 0, position) + 1)

    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    brackets = np.flatnonzero((codes == ord("(")) | (codes == ord(")")))
    depths = np.where(codes[brackets] == ord("("), 1, -1).cumsum()
    # The brackets round a word are not a level.
    too_deep = brackets[depths > MAX_NESTING + 1][:1].tolist()
    ends = (brackets[depths <= 0] + 1).tolist()
    line, start, after = 1, 0, 0
    for end in [*ends, None]:
        if not (first := _NOT_BLANK.search(text, after)):
            return
        line, start = line + text.count("\n", start, first.start()), first.start()
        if first[0] == ")":
            raise error("a closing bracket with nothing to close", start)
        if first[0] != "(":
            raise error(f"'{first[0][:40]}' is outside any tree", start)
        after = end or len(text)
        if inner := _UNLABELLED.search(text, start + 1, after):
            cause = f"a phrase with no label; is the tree on line {line} missing a bracket?"
            raise error(cause, inner.start())
        if too_deep and too_deep[0] < after:
            raise error(_TOO_DEEP, too_deep[0])
        if end is None:
            raise error("this tree lacks a closing bracket", start)
        yield line, text[start:end]


def _plain_space(found: re.Match[str]) -> str:
    if not found[1]:
        return "\n" * found[0].count("\n") or " "
    word = found[2][:-1].rstrip()
    return f"{found[1]} {word})" + "\n" * (found[0].count("\n") - word.count("\n"))


def _node(tree: Tree, depth: int = 0) -> Node:
    if not (size := len(tree)):
        raise _Malformed("brackets with no word or phrase inside")
    label, first = str(tree.label()), next(iter(tree))
    if not label and depth:
        raise _Malformed("a phrase with no label")
    if size == 1 and isinstance(first, str):
        return Node._make((label, 0, (), first if first.isalnum() else unescape(first)))
    if depth == MAX_NESTING:
        raise _Malformed(_TOO_DEEP)
    children: list[Node] = []
    try:
        for child in tree:
            if not isinstance(child, list):
                raise _Malformed(f"'{str(child)[:40]}' needs brackets and a tag of its own")
            children.append(_node(child, depth + 1))
    except _Malformed as fault:
        raise _Malformed(fault.cause, len(children), *fault.place) from None
    return Node._make((label or "ROOT", 0, tuple(children), None))


def unescape(word: str) -> str:
    return plain_brackets(word).replace(_NO_BREAK_SPACE, " ")


def write(results: Iterable[Result], stream: TextIO) -> None:
    """The first analysis of each sentence, a tree a line. With no tree, the words under NOPARSE."""
    for result in results:
        representation = result.analyses[0].representation if result.analyses else None
        tree = representation.cstructure if representation else None
        words = tuple(Node("X", 0, (), word) for word in result.words)
        tree = tree or Node(NO_PARSE, 0, words or (Node(EMPTY, 0, (), "*"),))
        stream.write(_bracketed(tree) + "\n")


def _bracketed(node: Node) -> str:
    """Not through nltk, so that writing a parse does not wait for its import."""
    inside = " ".join(map(_bracketed, node.children)) or _escape(node.word or "")
    return f"({_escape(node.cat)} {inside})"


def _escape(text: str) -> str:
    return re.sub(r"\s", _NO_BREAK_SPACE, text.replace("(", "-LRB-").replace(")", "-RRB-")) or "_"

"""The c-structure and words of one XLE reading, from its binarised, sublexical subtrees."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any, NamedTuple

from lfgdop.errors import InputError
from lfgdop.lfg import Node
from lfgdop.lfg.representation import make
from lfgdop.limits import MAX_NESTING

Facts = Mapping[str, list[tuple[Any, ...]]]
"""The arguments of a reading's facts, by functor."""

_SUBLEXICAL = re.compile(r"_BASE(\[.*\])?$")


class _Subtree(NamedTuple):
    """A node with all its daughters. ``tokens`` are the surface forms under it, in order."""

    cat: str | None
    var: int
    daughters: list["_Subtree"]
    tokens: list[Any]


@dataclass(slots=True)
class Surface:
    """A reading's tree, whose nodes map to XLE's variables, and where its words lie."""

    tree: Node | None = None
    words: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    first_word: dict[Any, int] = field(default_factory=dict)
    """By the id of a node, be it whole, partial or sublexical."""


def surface_of(facts: Facts, sentence: str, verbatim: bool) -> Surface:
    """With ``verbatim``, for files that lfgdop wrote, XLE's conventions are not undone."""
    return _Unpacker(facts, sentence, verbatim).surface()


class _Unpacker:
    def __init__(self, facts: Facts, sentence: str, verbatim: bool) -> None:
        self.verbatim = verbatim
        self.subtrees = {fact[0]: fact[1:] for fact in facts["subtree"]}
        self.terminals = {node: rest for node, *rest in facts["terminal"]}
        self.phi = {node: var[1] for node, var in facts["phi"]}
        self.forms = {
            token: (str(form) if verbatim else _as_typed(str(form), sentence, start, end), start)
            for token, form, start, end in facts["surfaceform"]
        }
        self.first_token: dict[Any, Any] = {}
        self.word_of: dict[Any, int] = {}
        self.result = Surface()

    def surface(self) -> Surface:
        if not self.subtrees:
            for token in sorted(self.forms, key=lambda token: self.forms[token][1]):
                self._add_word([token])
            return self.result
        below = {node for _, left, right in self.subtrees.values() for node in (left, right)}
        roots = [self._gather(node, 0, 1, set()) for node in self.subtrees if node not in below]
        if not roots:
            raise InputError("the c-structure has no root")
        root = max(roots, key=lambda subtree: len(subtree.tokens))
        if root.cat == "*TOP*" and len(root.daughters) == 1 and not self.verbatim:
            root = root.daughters[0]
        self.result.tree = self._fold(root)
        self.result.first_word = {
            node: self.word_of[token]
            for node, token in self.first_token.items()
            if token in self.word_of
        }
        return self.result

    def _gather(self, node: Any, mother_var: int, depth: int, seen: set[Any]) -> _Subtree:
        """Undo binarisation: a subtree's left part is a partial node with the earlier daughters."""
        var = self.phi.get(node, mother_var)
        if node in self.terminals:
            form, tokens = self.terminals[node]
            for token in tokens:
                self.forms.setdefault(token, (str(form), 0))
            if tokens:
                self.first_token[node] = tokens[0]
            return make(_Subtree, (None, var, [], tokens))
        if depth > MAX_NESTING:
            raise InputError(f"the tree is more than {MAX_NESTING} levels deep")
        parts, part = [], node
        while part != "-":
            if part in seen or part not in self.subtrees:
                fault = "is in the tree twice" if part in seen else "is used but not given"
                raise InputError(f"subtree {part} {fault}")
            seen.add(part)
            parts.append(part)
            part = self.subtrees[part][1]
        daughters, under = [], []
        for part in reversed(parts):
            if (right := self.subtrees[part][2]) != "-":
                daughters.append(daughter := self._gather(right, var, depth + 1, seen))
                under += daughter.tokens
        if under:
            for part in parts:
                self.first_token[part] = under[0]
        tokens = list(dict.fromkeys(under)) if len(under) > 1 else under
        return make(_Subtree, (str(self.subtrees[node][0]), var, daughters, tokens))

    def _fold(self, subtree: _Subtree) -> Node | None:
        """The node above the words, or None if it has no word of its own."""
        cat, var, daughters, tokens = subtree
        new = list(filterfalse(self.word_of.__contains__, tokens))
        if not new and not (self.verbatim and cat is not None):
            return None
        if cat is None or (new and self._is_word(subtree)):
            word = self._add_word(new)
            return make(Node, (word if cat is None else cat, var, (), word))
        return make(Node, (cat, var, tuple(filter(None, map(self._fold, daughters))), None))

    def _is_word(self, subtree: _Subtree) -> bool:
        sounded = [daughter for daughter in subtree.daughters if daughter.tokens]
        if self.verbatim:
            return sounded[0].cat is None
        if len(subtree.tokens) == 1 and len(sounded) > 1:
            return True
        for daughter in sounded:
            if daughter.cat is not None and not _SUBLEXICAL.search(daughter.cat):
                return False
        return True

    def _add_word(self, tokens: Iterable[Any]) -> str:
        forms = [self.forms[token] for token in tokens]
        self.word_of.update(dict.fromkeys(tokens, len(self.result.words)))
        self.result.words.append(" ".join(form for form, _ in forms))
        self.result.offsets.append(forms[0][1])
        return self.result.words[-1]


def _as_typed(form: str, sentence: str, start: int, end: int) -> str:
    """Undo tokenisers' marks: ``^ `` for a lowered capital, ``a_`` for a and an, ` for a space."""
    word = form.removeprefix("^ ") or form
    if "`" in word and "`" not in sentence:
        word = re.sub(r"(?<=\S)` ?(?=\w)", " ", word)
    if len(word) < 2 or not word.endswith("_") or word in sentence:
        return word
    span = slice(start - 1, end - 1)
    # Some releases of XLE count characters, and others bytes.
    for typed in (sentence[span], sentence.encode()[span].decode(errors="ignore")):
        if typed.isalpha() and typed.lower().startswith(word[:-1].lower()):
            return word[0] + typed[1:]
    return word[:-1]

"""Gapping: in *Kim ate rice and Lee soup*, *ate* anchors the PRED of both conjuncts.

UD makes *Lee* the conjunct and *soup* its ``orphan``. The sentence is converted with a copy of the
verb between them, and the copy then leaves the tree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from lfgdop.annotate.tokens import Token, arcs_of
from lfgdop.lfg import PRED, Credit, Node, Representation, SemanticForm, merge_nonbranching

_OF_THE_CLAUSE = ("orphan", "cc", "mark", "punct")
_NOT_REMNANTS = (*_OF_THE_CLAUSE, "aux", "conj", "expl", "parataxis")


class Gapping:
    """``tokens`` has the sentence with its verbs restored, and ``origins`` the place of each."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.size, self.tokens = len(tokens), list(tokens)
        self.origins = list(range(self.size))
        self.copies: set[int] = set()
        # Until they are sorted, copies are at the end, each with the word that it is to precede.
        self._before = self.origins[:]
        self._ends: dict[int, int] = {}
        """Where the remnant after a copy ends, by where it starts."""
        promoted = {token.head - 1 for token in tokens if token.relation == "orphan" and token.head}
        if promoted:
            self.arcs = arcs_of([token.head - 1 for token in tokens])
            for word in sorted(promoted):
                self._restore(word)
        if len(self.tokens) > self.size:
            self._sort()

    def _restore(self, promoted: int) -> None:
        tokens, verb = self.tokens, self.arcs.heads[promoted]
        if tokens[promoted].relation != "conj" or not 0 <= verb < promoted:
            return
        if tokens[verb].upos != "VERB" or tokens[promoted].upos in ("VERB", "AUX"):
            return
        own = [w for w in self.arcs.dependents[promoted] if tokens[w].relation in _OF_THE_CLAUSE]
        remnants = sorted([promoted, *(w for w in own if tokens[w].relation == "orphan")])
        relations = self._relations(remnants, verb)
        has_subject = relations[remnants[0]].startswith("nsubj")
        words = list(self._phrase(remnants[has_subject], own))
        place = min(words)
        self._ends[place] = max(words) + 1
        head = self._copy(verb, verb, "conj", place)
        for word in self.arcs.dependents[verb] if has_subject else ():
            if tokens[word].relation.startswith("aux"):
                self._copy(word, head, tokens[word].relation, place)
        for word in (promoted, *own):
            relation = relations.get(word, tokens[word].relation)
            tokens[word] = tokens[word]._replace(head=head + 1, relation=relation, enhanced="_")

    def _phrase(self, head: int, without: list[int]) -> Iterator[int]:
        yield head
        for word in self.arcs.dependents[head]:
            yield from () if word in without else self._phrase(word, without)

    def _relations(self, remnants: list[int], verb: int) -> dict[int, str]:
        """Each remnant has the relation of its like in the first conjunct, from right to left.

        An enhanced arc from an empty node overrules that.
        """
        tokens = self.tokens
        correlates = [
            word
            for word in self.arcs.dependents[verb]
            if word < remnants[0] and not tokens[word].relation.startswith(_NOT_REMNANTS)
        ]
        relations = {}
        for word in reversed(remnants):
            arcs = (arc.split(":") for arc in tokens[word].enhanced.split("|"))
            stated = next((arc[1] for arc in arcs if "." in arc[0] and arc[1:]), "")
            stated = "" if stated.startswith(("cop", "case", *_NOT_REMNANTS)) else stated
            if stated:
                alike = [w for w in correlates if tokens[w].relation.startswith(stated)]
            else:
                alike = [w for w in correlates if self._kind(w) == self._kind(word)]
            correlates = [w for w in correlates if w not in alike[-1:]]
            unmatched = stated or ("advmod" if tokens[word].upos in ("ADV", "PART") else "obl")
            relations[word] = tokens[alike[-1]].relation if alike else unmatched
        return relations

    def _kind(self, word: int) -> str:
        if any(self.tokens[w].relation == "case" for w in self.arcs.dependents[word]):
            return "ADP"
        upos = self.tokens[word].upos
        return "NOUN" if upos in ("PROPN", "PRON", "NUM", "DET") else upos

    def _copy(self, word: int, head: int, relation: str, place: int) -> int:
        token = self.tokens[word]
        feats = f"{token.feats}|Elided=Yes"
        self.tokens.append(
            token._replace(feats=feats, head=head + 1, relation=relation, enhanced="_")
        )
        self.origins.append(word)
        self._before.append(place)
        return len(self.tokens) - 1

    def _sort(self) -> None:
        words = range(len(self.tokens))
        order = sorted(words, key=lambda w: (self._before[w], w < self.size, self.origins[w]))
        new = {old + 1: place for place, old in enumerate(order, 1)} | {0: 0}

        def renumbered(token: Token) -> Token:
            arcs = [f"{new.get(head + 1, 0)}:{name}" for head, name in token.enhanced_arcs()]
            return token._replace(head=new[token.head], enhanced="|".join(arcs) or "_")

        self.tokens = [renumbered(self.tokens[old]) for old in order]
        self.origins = [self.origins[old] for old in order]
        self.copies = {place for place, old in enumerate(order) if old >= self.size}

    def with_copies(self, tree: Node) -> Node:
        """A treebank's tree, in which each copy is the sister of the remnant that follows it."""
        leaves = tree.leaves()
        waiting: dict[int, list[Node]] = {}
        for place in sorted(self.copies):
            following = next(w for w in count(place) if w not in self.copies)
            waiting.setdefault(self.origins[following], []).append(leaves[self.origins[place]])

        def restored(node: Node, start: int) -> Node:
            children = []
            for child in node.children:
                end = start + len(child.leaves())
                if start in waiting and end <= self._ends[start]:
                    children += waiting.pop(start)
                children.append(restored(child, start))
                start = end
            return node._replace(children=tuple(children))

        return restored(tree, 0)

    def without_copies(self, restored: Representation) -> Representation:
        """The representation over the spoken words. What a copy gave, its original gives."""
        places, origins = count(), self.origins

        def pruned(node: Node) -> Node | None:
            if not node.children:
                return None if next(places) in self.copies else node
            children = tuple(filter(None, map(pruned, node.children)))
            return node._replace(children=children) if children else None

        for unit in restored.fstructure:
            if type(form := unit.get(PRED)) is SemanticForm and form.word is not None:
                unit[PRED] = form.anchored_at(origins[form.word])
        tree = pruned(restored.cstructure) if restored.cstructure else None
        credits = {Credit(origins[word], unit, name) for word, unit, name in restored.credits}
        return replace(
            restored, cstructure=tree and merge_nonbranching(tree), credits=tuple(sorted(credits))
        )

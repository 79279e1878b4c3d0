"""The phrases that a word heads, where no tree gives them or the tree is wrong.

Among Penn tags they are the Penn Treebank's. Otherwise a word projects one flat phrase, which
presumes nothing about the order of words, and one more for each coordination.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lfgdop.annotate.entries import AUXILIARY, CONJUNCT, COPULA, FILLERS, MARKER, PUNCTUATION
from lfgdop.annotate.functions import Skeleton
from lfgdop.annotate.tables import penn_tags, table
from lfgdop.annotate.tokens import Arcs

# The phrases of a Penn spine, from the inside out. Each auxiliary adds one over the core.
_CORE, _MODIFIED, _CLAUSE, _MARKED = 0, 1000, 2000, 3000
_INSIDE_NOUN_PHRASES = {"MOD": "NX", "NAME-MOD": "NX", "NUMBER": "QP", "DET": "NX", "QUANT": "NX"}


class Phrase(NamedTuple):
    """A node on a spine: the words whose phrases are its other daughters, and its punctuation."""

    category: str
    words: list[int]
    marks: Sequence[int] = ()


class Projection:
    def __init__(self, skeleton: Skeleton, arcs: Arcs, tags: list[str] | None) -> None:
        self.skeleton, self.entries, self.arcs = skeleton, skeleton.entries, arcs
        self.given = tags is not None
        self.tags = tags or [f"{entry.upos}{entry.wh.lower()}" for entry in self.entries]
        self.penn = penn_tags().issuperset(self.tags)
        self.names = table("ud")["projection"]

    def spine(
        self, head: int, dependents: list[int], levels: dict[int, int], own: str
    ) -> list[Phrase]:
        """``levels`` has each dependent's layer, if the word is the first of several conjuncts.

        ``own`` is the category of the word's lowest phrase in the treebank, if it has one.
        """
        layers: list[list[int]] = [[] for _ in range(max(levels.values(), default=0) + 1)]
        for word in dependents:
            layers[levels.get(word, 0)].append(word)
        if self.penn:
            return self._penn(head, layers)
        return self._flat(head, layers, own)

    def _flat(self, head: int, layers: list[list[int]], own: str) -> list[Phrase]:
        entries, skeleton = self.entries, self.skeleton
        category = own or self.names["phrases"].get(entries[head].upos, "XP")
        marks = [] if self.given else self._marks(head)
        spine: list[Phrase] = []
        for words in layers:
            if words or (marks and len(layers) == 1) or (own and not spine):
                relations = {entries[w].relation for w in words if w not in skeleton.stranded}
                relations -= {"nsubj", "csubj"} if own else set()
                marked = (name for key, name in self.names["marked"].items() if key in relations)
                category = next(marked, category)
                spine.append(Phrase(category, words))
        return [*spine[:-1], spine[-1]._replace(marks=marks)] if spine else []

    def _marks(self, head: int) -> list[int]:
        """The punctuation that depends on a phrase, but for what opens a conjunct."""
        entries, source = self.entries, self.skeleton.arcs
        word = source.heads[head] if entries[head].role is COPULA else head
        if word == head and any(entries[w].role is COPULA for w in source.dependents[word]):
            return []
        after = word if entries[word].role is CONJUNCT else -1
        return [w for w in source.dependents[word] if entries[w].role is PUNCTUATION and w > after]

    def _penn(self, head: int, layers: list[list[int]]) -> list[Phrase]:
        skeleton, entry = self.skeleton, self.entries[head]
        if entry.role is MARKER and not skeleton.function_of(head):
            category = {"compound": "PRT", "cc": "CONJP"}.get(entry.relation, "PP")
            alone = not layers[0] and category != "PRT" and head not in skeleton.stranded
            return [] if alone else [Phrase(category, layers[0])]
        if entry.wh and (clauses := [w for w in layers[0] if self._is_relative(w)]):
            rest = [word for word in layers[0] if word < clauses[0]]
            if len(layers) == 1 and all(self.entries[word].function == "PCASE" for word in rest):
                spine = [Phrase("WHADVP" if entry.upos == "ADV" else "WHNP", [])]
                spine.append(Phrase("SBAR", layers[0][len(rest) :]))
                return [*spine, Phrase("PP", rest)] if rest else spine
        if entry.role is AUXILIARY:
            return [Phrase("VP", layers[0])] if layers[0] else []
        clausal = skeleton.own[head] in skeleton.clauses
        category, alone = ("VP", False) if clausal else self._core(head)
        spine = []
        reached = _CORE
        for layer, words in enumerate(layers):
            groups: dict[int, list[int]] = {reached: []}
            for word, rank in self._ranks(head, words, clausal, reached).items():
                groups.setdefault(rank, []).append(word)
            for rank, group in sorted(groups.items()):
                group.sort()
                if rank > reached:
                    if clausal and reached < _CLAUSE < rank:
                        spine.append(Phrase("S", []))
                    category = self._category(head, rank, group, category, clausal)
                elif not group:
                    inverted = clausal and any(
                        word > head and skeleton.function_of(word) == "SUBJ" for word in words
                    )
                    if layer or inverted or (alone and len(groups) == 1):
                        continue
                spine.append(Phrase(category, group))
                reached = rank
        return self._topped(head, spine, reached) if clausal else self._fronted(head, spine)

    def _is_relative(self, word: int) -> bool:
        if self.entries[word].role is COPULA:
            word = self.skeleton.arcs.heads[word]
        return self.entries[word].subtype == "relcl"

    def suits(self, head: int, spine: list[Phrase]) -> bool:
        """Whether a treebank's phrases are of categories that the word can head."""
        if not self.penn or self.entries[head].role is MARKER:
            return True
        clausal = self.skeleton.own[head] in self.skeleton.clauses
        if clausal and not spine:
            return self.entries[head].role is AUXILIARY or self.skeleton.is_conjunct(head)
        unfit = self.names["unfit"]["clause" if clausal else "other"]
        return not any(phrase.category in unfit for phrase in spine)

    def _core(self, head: int) -> tuple[str, bool]:
        """The category of a word's lowest phrase, and whether it has none without dependents."""
        entry, skeleton = self.entries[head], self.skeleton
        first = head
        while skeleton.is_conjunct(first) and self.arcs.heads[first] >= 0:
            first = self.arcs.heads[first]
        function, governor = skeleton.function_of(first), self.arcs.heads[first]
        category = self.names["penn"].get(entry.upos, "NP")
        if function in _INSIDE_NOUN_PHRASES:
            return _INSIDE_NOUN_PHRASES[function] if category == "NP" else category, True
        if function == "POSS":
            return category, self.tags[head].endswith("$")
        if entry.relation == "amod":
            return "ADJP", head < governor
        if entry.relation == "advmod":
            graded = head < governor and self.entries[governor].upos in ("ADJ", "ADV", "NUM")
            return "ADVP", graded or entry.negative
        if category == "ADJP" and function in ("SUBJ", "OBJ"):
            return "NP", False
        return category, False

    def _ranks(self, head: int, words: list[int], clausal: bool, lowest: int) -> dict[int, int]:
        """The phrase on the spine that each dependent is a daughter of."""
        entries, skeleton = self.entries, self.skeleton
        nominal = entries[head].upos in ("NOUN", "PROPN", "PRON", "NUM", "SYM", "X", "DET")
        ranks = {}
        # A modifier before a verb is a daughter of the next auxiliary's phrase, or of the clause.
        wanted = _CLAUSE if clausal else _CORE
        left = [word for word in words if word < head]
        for word in left:
            entry, function = entries[word], skeleton.function_of(word)
            if function in FILLERS[1:] or entry.function == "COMP-FORM" or (entry.wh and clausal):
                ranks[word], wanted = _MARKED, _CLAUSE if clausal else _CORE
            elif entry.function == "PCASE":
                ranks[word] = _MARKED
            elif function == "SUBJ":
                ranks[word] = _CLAUSE
                wanted = _CLAUSE if clausal else _CORE
            elif entry.role is AUXILIARY or entry.function == "INF-FORM":
                ranks[word] = wanted = min(head - word, _MODIFIED - 1)
            elif entry.relation == "compound" or entry.subtype == "preconj":
                ranks[word] = _CORE
            else:
                ranks[word] = wanted
        rank = lowest
        for word in reversed(left):
            rank = ranks[word] = max(rank, ranks[word])
        rank = lowest
        for word in words[len(left) :]:
            entry, function = entries[word], skeleton.function_of(word)
            if function == "SUBJ" or (clausal and function == "PARENTHETICAL"):
                rank = max(rank, _CLAUSE)
            elif nominal and entry.role is not MARKER and function not in ("NAME-MOD", "$"):
                rank = max(rank, _MODIFIED)
            ranks[word] = rank
        # Conjuncts are sisters, and so is whatever stands between them.
        conjuncts = [word for word in words if skeleton.is_conjunct(word)]
        for word in words:
            if conjuncts and min(head, conjuncts[0]) <= word <= max(head, conjuncts[-1]):
                ranks[word] = lowest
        return ranks

    def _category(self, head: int, rank: int, words: list[int], below: str, clausal: bool) -> str:
        entries, function_of = self.entries, self.skeleton.function_of
        if rank == _MARKED:
            if any(entries[word].function == "PCASE" for word in words):
                return "PP"
            if any(entries[word].function == "COMP-FORM" for word in words):
                return "PP" if self.tags[head] == "VBG" and below == "VP" else "SBAR"
            return "SBARQ" if below == "SQ" or self.arcs.heads[head] < 0 else "SBAR"
        if rank < _CLAUSE:
            return below
        subject = next((word for word in words if function_of(word) == "SUBJ"), -1)
        if any(entries[word].role is AUXILIARY and word < subject for word in words):
            return "SQ"
        if subject > head and clausal:
            return "SQ" if entries[head].upos == "AUX" else "SINV"
        return "S"

    def _topped(self, head: int, spine: list[Phrase], reached: int) -> list[Phrase]:
        """A clause has its S and SBAR even with no subject or complementiser."""
        skeleton, entry = self.skeleton, self.entries[head]
        if entry.role is COPULA:
            entry = self.entries[skeleton.arcs.heads[head]]
        marked = any(self.entries[w].function == "INF-FORM" for p in spine for w in p.words)
        reduced = entry.relation == "acl" and not entry.subtype and not marked
        if reached < _CLAUSE and not reduced and not skeleton.is_conjunct(head):
            spine.append(Phrase("S", []))
        embedded = entry.relation == "ccomp" and head > self.arcs.heads[head]
        relative = entry.subtype == "relcl" and not self.entries[self.arcs.heads[head]].wh
        if reached < _MARKED and (relative or (embedded and reached == _CLAUSE)):
            spine.append(Phrase("SBAR", []))
        return spine

    def _fronted(self, head: int, spine: list[Phrase]) -> list[Phrase]:
        if self.skeleton.function_of(head) in FILLERS[1:] or self.entries[head].wh:
            fronted = ("NP", "PP", "ADVP", "ADJP")
            return [
                phrase._replace(category=f"WH{phrase.category}")
                if phrase.category in fronted
                else phrase
                for phrase in spine
            ]
        return spine

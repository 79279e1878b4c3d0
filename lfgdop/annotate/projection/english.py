"""English phrases, with the categories of ``grammars/english.lfg``.

    (CPint (NPint (PRONint what)) (Sinv (AUX did) (NP (NAME Kim)) (VP[base] (V[base] see))))

A word's lowest phrase has all that follows it. Going left from there, each auxiliary, subject,
marker and filler opens a further phrase, and a modifier joins the phrase that is open.
"""

from enum import Enum, auto

from lfgdop.annotate.entries import ADPOSITION, AUXILIARY, COPULA, MARKER, MODAL, PUNCTUATION
from lfgdop.annotate.functions import Skeleton
from lfgdop.annotate.projection.plain import Phrase, Projection
from lfgdop.annotate.tables import listed, table
from lfgdop.annotate.tokens import Arcs

_FORMS = {"VB": "base", "VBG": "prog", "VBN": "perf"}
_PAIRED = ("LQUOTE", "RQUOTE", "LPAREN", "RPAREN")
_BARE = ("DET", "QUANT", "NUMBER", "MOD", "NAME-MOD")
"""A word with one of these functions heads no phrase unless it has dependents."""


class _Opener(Enum):
    AUXILIARY = auto()
    INFINITIVE = auto()
    SUBJECT = auto()
    CLAUSE_MARKER = auto()
    PREPOSITION = auto()


_OPENERS = {
    "INF-FORM": _Opener.INFINITIVE,
    "SUBJ": _Opener.SUBJECT,
    "COMP-FORM": _Opener.CLAUSE_MARKER,
    "FOCUS-INT": _Opener.CLAUSE_MARKER,
    "TOPIC-REL": _Opener.CLAUSE_MARKER,
    "PFORM": _Opener.PREPOSITION,
}


class EnglishProjection(Projection):
    ROOT_HAS_MARKS = True

    def __init__(self, skeleton: Skeleton, arcs: Arcs) -> None:
        super().__init__(skeleton, arcs, None)
        self.categories = table("words")["categories"]
        self.tags = [self._word_category(word) for word in range(len(self.entries))]

    def _word_category(self, word: int) -> str:
        entry, token = self.entries[word], self.skeleton.tokens[word]
        if entry.role is PUNCTUATION:
            by_form = self.categories["marks"].get(token.form)
            return by_form or self.categories["marks"].get(token.xpos, "MARK")
        if entry.role is ADPOSITION:
            clause = self.skeleton.bundle(self.skeleton.own[word], "OBJ")
            return "Cadv" if entry.relation == "mark" and not self._is_gerund(clause) else "P"
        if entry.role is MARKER:
            return self.categories["markers"].get(entry.function, "PRON")
        if entry.verbal:
            return self._verb_category(word)
        if entry.negative and entry.relation == "advmod":
            return "NEG"
        if entry.function in ("SPEC DET", "SPEC QUANT"):
            return "Dint" if entry.wh else "D"
        category: str = self.categories["classes"][entry.upos]
        if category == "PRON" and entry.function == "SPEC POSS" and token.xpos.endswith("$"):
            return "Drel" if entry.wh == "Rel" else "PRONposs"
        if category in ("PRON", "ADV") and entry.wh:
            return category + entry.wh.lower()
        return "ADVdeg" if category == "ADV" and self._is_degree(word) else category

    def _verb_category(self, word: int) -> str:
        entry, lemma = self.entries[word], self.skeleton.lemma(word)
        form = self._form(word)
        if entry.role is COPULA or (lemma == "be" and entry.upos == "VERB"):
            return f"COP[{form}]"
        if entry.role is MODAL or (entry.upos == "AUX" and lemma in listed("modal")):
            return "MODAL"
        if entry.role is not AUXILIARY and entry.upos != "AUX":
            return f"V[{form}]"
        if lemma in ("be", "have") or entry.subtype == "pass":
            return f"{'HAVE' if lemma == 'have' else 'BE'}[{form}]"
        return "TO" if lemma == "to" else "AUX"

    def _form(self, verb: int) -> str:
        form = _FORMS.get(self.skeleton.tokens[verb].xpos, "fin")
        is_passive = "PASSIVE" in self.skeleton.units[self.skeleton.own[verb]]
        is_main = self.entries[verb].role is not AUXILIARY
        return "pass" if form == "perf" and is_passive and is_main else form

    def _is_gerund(self, clause: int) -> bool:
        skeleton = self.skeleton
        first = skeleton.conjuncts(clause)[0]
        verb = skeleton.anchors.get(first)
        return verb is not None and not skeleton.is_finite(first) and self._form(verb) == "prog"

    def _is_degree(self, adverb: int) -> bool:
        """Whether an adverb stands before a word that is no verb, and modifies it."""
        skeleton, head = self.skeleton, self.arcs.heads[adverb]
        is_modifier = self.entries[adverb].relation == "advmod" and adverb < head
        return is_modifier and skeleton.own[head] not in skeleton.clauses

    def spine(self, head: int, layers: list[list[int]], own: str) -> list[Phrase]:
        skeleton = self.skeleton
        if self.entries[head].role in (MARKER, AUXILIARY) and not skeleton.function_of(head):
            if head in skeleton.stranded:
                return [Phrase("PP", layers[0])]
            return [Phrase(f"{self.tags[head].partition('[')[0]}P", layers[0])] if layers[0] else []
        category = self._lowest_category(head)
        spine: list[Phrase] = []
        for level, words in enumerate(layers):
            conjuncts = [head, *(word for word in words if level and skeleton.is_conjunct(word))]
            joined = [word for word in words if min(conjuncts) <= word <= max(conjuncts)]
            if joined:
                spine.append(Phrase(category, joined))
            first, *others = self._phrases(head, [w for w in words if w not in joined], category)
            if first.words or (not level and (others or not self._is_bare(head))):
                spine.append(first)
            spine += others
            category = spine[-1].category if spine else category
        if "Elided=Yes" in skeleton.tokens[head].feats:
            # What gapping leaves has no head, so it is no VP and no ordinary S.
            return [Phrase("Sgap", sorted(word for phrase in spine for word in phrase.words))]
        spine = self._topped(head, spine)
        return [*spine[:-1], spine[-1]._replace(marks=self._marks(head))] if spine else []

    def _marks(self, head: int) -> list[int]:
        """Quotation marks and brackets are inside the phrase that they enclose."""
        skeleton = self.skeleton
        dependents = skeleton.arcs.dependents[skeleton.content_word(skeleton.own[head])]
        marks = [word for word in dependents if self.tags[word] in _PAIRED]
        # A stop inside the closing mark is inside too.
        stops = [w - 1 for w in marks if w > head and self.entries[w - 1].role is PUNCTUATION]
        return marks + stops if self.arcs.heads[head] >= 0 else []

    def _lowest_category(self, head: int) -> str:
        tag = self.tags[head]
        if self.entries[head].verbal:
            return "VPinf" if tag == "TO" else f"VP[{self._form(head)}]"
        if tag == "P" and "SUBORDINATOR" in self.skeleton.units[self.skeleton.own[head]]:
            return "PPing"
        category: str = self.categories["phrases"].get(tag, "NP")
        if category == "AP" and self.entries[head].function in ("SUBJ", "OBJ", "OBJ-TH"):
            category = "NP"
        if category != "NP":
            return category
        function, words = self.skeleton.function_of(head), (head, *self.arcs.dependents[head])
        if function == "FOCUS-INT" or any(self.tags[w] in ("PRONint", "Dint") for w in words):
            return "NPint"
        if any(self.tags[word] == "Drel" for word in words):
            return "NPrel"
        return "NPadv" if function == "ADJUNCT" and self.entries[head].relation == "obl" else "NP"

    def _is_bare(self, word: int) -> bool:
        """Whether a word with no dependents is a daughter as it is."""
        if self.tags[word] in ("NEG", "ADVdeg", "ADVint", "ADVrel", "PRONposs", "Drel", "INTJ"):
            return True
        if self.tags[word] == "PRONrel":
            return self.skeleton.function_of(word) == "TOPIC-REL"
        first = word
        while self.skeleton.is_conjunct(first) and self.arcs.heads[first] >= 0:
            first = self.arcs.heads[first]
        function = self.entries[first].function.rpartition(" ")[2]
        return function in _BARE and self.tags[word] != "A" and not self.entries[word].verbal

    def _opener(self, word: int, head: int) -> _Opener | None:
        entry = self.entries[word]
        if entry.role is AUXILIARY:
            return _Opener.AUXILIARY
        if self.tags[word] in ("ADVint", "ADVrel") and self.entries[head].verbal:
            return _Opener.CLAUSE_MARKER
        return _OPENERS.get(self._kind(word))

    def _phrases(self, head: int, words: list[int], category: str) -> list[Phrase]:
        """The phrases of one layer. The first has the given category, and may have no words."""
        after = [word for word in words if word > head]
        loose = next((w for w in after if self._kind(w) == "PARENTHETICAL"), len(self.tags))
        phrases = self._rightward(category, [word for word in after if word < loose])
        before = [word for word in words if word < head]
        waiting: list[int] = []
        for place, word in reversed(list(enumerate(before))):
            opener, (below, daughters, _) = self._opener(word, head), phrases[-1]
            if opener is _Opener.AUXILIARY and below in ("S", "Sinv"):
                phrases[-1] = Phrase("Sinv", [word, *waiting, *daughters])
            elif opener:
                phrases.append(Phrase(self._opened(opener, word, head), [word, *waiting]))
            elif self.tags[word] == "NEG" and self._has_auxiliary(before[:place]):
                waiting.insert(0, word)  # It is the sister of the auxiliary that it follows.
                continue
            else:
                daughters[:0] = [word, *waiting]
            waiting = []
        phrases[-1].words.extend(word for word in after if word >= loose)
        return phrases

    def _rightward(self, category: str, words: list[int]) -> list[Phrase]:
        """The phrases of a head with what follows it."""
        subject = next((n for n, word in enumerate(words) if self._kind(word) == "SUBJ"), None)
        if subject is None:
            is_possessor = any(self.tags[word] == "POSS" for word in words)
            return [Phrase("NPposs" if is_possessor else category, words)]
        if self._has_auxiliary(words[subject:]):
            # In "win it she did", the verb's phrase is fronted.
            return [Phrase(category, words[:subject]), Phrase("S", words[subject:])]
        return [Phrase("Sinv", words)]

    def _has_auxiliary(self, words: list[int]) -> bool:
        return any(self.entries[word].role is AUXILIARY for word in words)

    def _opened(self, opener: _Opener, word: int, head: int) -> str:
        """The category of the phrase that a word opens."""
        match opener:
            case _Opener.AUXILIARY:
                return f"VP[{self._form(word)}]"
            case _Opener.INFINITIVE:
                return "VPinf"
            case _Opener.SUBJECT:
                return "S"
            case _Opener.PREPOSITION:
                return "PP"
        entry = self.skeleton.relation_of(head)
        if entry.subtype == "relcl":
            return "CPrel"
        if entry.relation in ("root", "parataxis") and self._kind(word) == "FOCUS-INT":
            return "CPint"
        return "CPadv" if entry.relation == "advcl" and self.tags[word] != "C" else "CP"

    def _topped(self, head: int, spine: list[Phrase]) -> list[Phrase]:
        """A relative, a complement and a question are CPs even with no marker or filler."""
        skeleton = self.skeleton
        if not spine or spine[-1].category.startswith("CP") or not self.entries[head].verbal:
            return spine
        function, top = skeleton.function_of(head), spine[-1].category
        if function == "ADJUNCT" and skeleton.relation_of(head).subtype == "relcl":
            return [*spine, Phrase("CPrel", [])]
        if function in ("COMP", "COMP-EX") and top in ("S", "VP[fin]"):
            return [*spine, Phrase("CP", [])]
        is_question = skeleton.units[skeleton.own[head]].get("CLAUSE-TYPE") == "int"
        if function == "ROOT" and top == "Sinv" and is_question:
            return [*spine, Phrase("CPint", [])]
        return spine

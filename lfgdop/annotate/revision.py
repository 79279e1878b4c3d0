"""Distinctions that LFG makes and a dependency treebank does not, written into its relations.

In *Kim relies on luck in May*, *luck* becomes an ``obl:arg``, and *in* a ``case:sem``.
"""

from collections.abc import Sequence

from lfgdop.annotate.tables import listed, penn_tags, table
from lfgdop.annotate.tokens import Token, arcs_of
from lfgdop.annotate.trees import Shape

_CORE = ("nsubj", "csubj", "obj", "iobj", "expl", "obl:agent", "nmod:poss", "det:poss")
_ADVERBIAL = ("advcl", "advcl:arg", "advcl:degree", "advcl:gap", "acl")
_GAPS = ("obj", "iobj", "obl", "xcomp")
_QUANTIFYING = ("PronType=Tot", "PronType=Ind", "PronType=Neg")


def is_english(tokens: Sequence[Token]) -> bool:
    """Whether the words have the Penn Treebank's tags, which show English inflection."""
    return penn_tags().issuperset([token.xpos for token in tokens])


def revised(tokens: Sequence[Token], shape: Shape | None) -> list[Token]:
    """The tokens with the relations that the tables and the enhanced dependencies call for."""
    if is_english(tokens):
        tokens = _with_last_names_as_heads(tokens)
    revision = _Revision(tokens, shape)
    rules = {
        "obl": revision.oblique,
        "nsubj": revision.subject,
        "reparandum": revision.subject,
        "expl": revision.expletive,
        "obj": revision.complement,
        "ccomp": revision.complement,
        "xcomp": revision.complement,
        "acl": revision.noun_clause,
        "advcl": revision.adverbial_clause,
        "advmod": revision.place,
        "det": revision.quantifier,
        "amod": revision.quantifier,
        "parataxis": revision.tag_question,
        "aux": revision.auxiliary,
        "case": revision.adposition,
        "mark": revision.subordinator,
    }
    # From the top down, since a marker's kind follows from the relation of its phrase.
    for word in revision.arcs.order[1:]:
        if rule := rules.get(tokens[word].relation):
            rule(word, tokens[word].head - 1)
    return revision.tokens


def _with_last_names_as_heads(tokens: Sequence[Token]) -> Sequence[Token]:
    """UD heads *Kelly Ayotte* by its first word, and ParGram by its last."""
    heads = {token.head for token in tokens}
    last = {
        token.head: word
        for word, token in enumerate(tokens, 1)
        if token.relation == "flat" and token.head and token.head < word and word not in heads
        if token.upos == tokens[token.head - 1].upos == "PROPN"
    }
    found = [t._replace(head=last[t.head]) if t.head in last else t for t in tokens]
    for first, word in last.items():
        name, part = found[first - 1], found[word - 1]
        found[word - 1] = part._replace(
            head=name.head, relation=name.relation, enhanced=name.enhanced
        )
        found[first - 1] = name._replace(head=word, relation="flat", enhanced="_")
    return found


def is_semantic(preposition: Token, governor: Token) -> bool:
    """Whether the preposition of an argument has a meaning, as in *put it on the mat*."""
    lemma = _lemma(preposition)
    locative = _lemma(governor) in listed("locative") and lemma not in listed("abstract")
    return locative or lemma in listed("spatial")


class _Revision:
    """Each rule takes a word and its head."""

    def __init__(self, tokens: Sequence[Token], shape: Shape | None) -> None:
        self.tokens, self.shape = list(tokens), shape
        self.arcs = arcs_of([token.head - 1 for token in tokens])
        self.gapped = self._clauses_with_gaps()

    def _relabel(self, word: int, relation: str) -> None:
        self.tokens[word] = self.tokens[word]._replace(relation=relation)

    def _under(self, head: int, *relations: str) -> list[int]:
        return [w for w in self.arcs.dependents[head] if self.tokens[w].relation in relations]

    def _first_conjunct(self, word: int) -> Token:
        while self.tokens[word].relation == "conj" and self.tokens[word].head:
            word = self.arcs.heads[word]
        return self.tokens[word]

    def _line(self, word: int) -> list[int]:
        line = [word]
        while self.arcs.heads[line[-1]] >= 0:
            line.append(self.arcs.heads[line[-1]])
        return line

    def _clauses_with_gaps(self) -> set[int]:
        """The largest phrase around each word that has an enhanced complement outside it."""
        found = set()
        for word, token in enumerate(self.tokens):
            for governor, relation in token.further_arcs():
                if relation.partition(":")[0] in _GAPS and 0 <= governor < len(self.tokens):
                    above = self._line(word)[1:]
                    apart = [w for w in self._line(governor) if w != word and w not in above]
                    found.update(apart[-1:])
        return found

    def oblique(self, word: int, head: int) -> None:
        token, governor = self.tokens[word], self.tokens[head]
        obliques = table("words")["obliques"]
        for marker in self._under(word, "case") or [word] * (token.upos == "ADP"):
            selected = _lemma(governor) in obliques.get(_lemma(self.tokens[marker]), ())
            if marker == word:
                # "The bed was slept in" makes an argument of any preposition.
                selected |= "Voice=Pass" in governor.feats and governor.relation != "acl:relcl"
            else:
                tags = self.shape.tags.get(marker, frozenset()) if self.shape else frozenset()
                tagged = not tags.isdisjoint(table("ud")["oblique_tags"])
                selected = tagged or (selected and self._can_be_selected(marker, word, head))
            if selected:
                self._relabel(word, "obl:arg")

    def _can_be_selected(self, preposition: int, noun: int, head: int) -> bool:
        """A time is an adjunct whatever its preposition, and so is a setting before the verb."""
        if self.tokens[noun].upos == "NUM" or _lemma(self.tokens[noun]) in listed("temporal"):
            return False
        asked = (token.feats for token in self.tokens[preposition : noun + 1])
        if preposition > head or any("=Rel" in each or "=Int" in each for each in asked):
            return True
        is_setting = _lemma(self.tokens[preposition]) in listed("setting")
        return not is_setting and self._under(head, "obl", "obl:arg")[-1] == noun

    def subject(self, word: int, head: int) -> None:
        token, lemma = self.tokens[word], _lemma(self.tokens[head])
        if token.xpos == "EX":
            self._relabel(word, "expl")
        elif token.relation == "nsubj" and token.form.lower() == "it":
            impersonal = lemma in listed("impersonal") and self._under(head, "ccomp")
            if self.tokens[head].upos == "VERB" and (impersonal or lemma in listed("weather")):
                self._relabel(word, "expl")

    def expletive(self, word: int, head: int) -> None:
        """The place of an expletive shows which it is, where a treebank's Case may not."""
        token = self.tokens[word]
        # "There" follows its verb as the subject of a question, and as the object of "want".
        has_subject = any(subject < head for subject in self._under(head, "nsubj"))
        is_raised = has_subject and bool(self._under(head, "xcomp"))
        if token.xpos == "PRP" or (token.xpos == "EX" and is_raised):
            case = "Case=Nom" if word < head else "Case=Acc"
            self.tokens[word] = token._replace(feats=f"{token.feats}|{case}")

    def complement(self, word: int, head: int) -> None:
        token, governor = self.tokens[word], self.tokens[head]
        is_tough = word in self.gapped or _lemma(governor) in listed("tough")
        if token.relation == "xcomp" and governor.upos == "ADJ" and is_tough:
            self._relabel(word, "ccomp:gap")
        elif (
            governor.relation == "conj"
            and word > head
            and (governor.head - 1, token.relation) in token.enhanced_arcs()
        ):
            # In "bought and read it", an enhanced arc says that the object is shared.
            self.tokens[word] = token._replace(head=governor.head)
        elif token.relation == "obj" and word < head:
            others = [other for other, relation in token.further_arcs() if relation == "obj"]
            if not set(others).isdisjoint(self._under(head, "conj")):
                self._relabel(word, "obj:shared")

    def noun_clause(self, word: int, head: int) -> None:
        """*The claim that Kim left* has a complement, and *a book to read* a relative clause."""
        marks = [self.tokens[w] for w in self._under(word, "mark")]
        first = min(self.arcs.dependents[word], default=word)
        is_question = first < word and "PronType=Int" in self.tokens[first].feats and not marks
        is_infinitive = word > head and [mark.xpos for mark in marks] == ["TO"]
        if is_question or (marks and _lemma(marks[0]) in listed("complementizer")):
            if word > head and self.tokens[head].upos == "NOUN":
                self._relabel(word, "ccomp:noun")
        elif word in self.gapped and all(m.upos == "PART" or _lemma(m) == "for" for m in marks):
            self._relabel(word, "acl:relcl")
        elif is_infinitive and _lemma(self.tokens[head]) in listed("infinitival"):
            self._relabel(word, "ccomp:noun")

    def place(self, word: int, head: int) -> None:
        """In *put it there*, an adverb is the oblique."""
        adverb, verb = _lemma(self.tokens[word]), _lemma(self.tokens[head])
        is_place = adverb in listed("place") and verb in listed("placing")
        if is_place and not self._under(head, "obl", "obl:arg", "advmod:arg", "compound:prt"):
            self._relabel(word, "advmod:arg")

    def adverbial_clause(self, word: int, head: int) -> None:
        """A selected preposition makes an argument of its clause, as in *succeed in leaving*."""
        marks = [self.tokens[w] for w in self._under(word, "mark") if self.tokens[w].upos != "PART"]
        selecting = table("words")["obliques"].get(_lemma(marks[0]), ()) if marks else ()
        verbs = (self.tokens[w] for w in (word, *self._under(word, "aux", "aux:pass", "cop")))
        is_gerund = word > head and any(verb.xpos == "VBG" for verb in verbs)
        is_gerund = is_gerund and not self._under(word, "nsubj", "nsubj:pass")
        is_question = any(_lemma(mark) == "whether" for mark in marks)
        if (is_gerund or is_question) and _lemma(self.tokens[head]) in selecting:
            self._relabel(word, "advcl:arg")
        else:
            self._comparative(word, head)

    def _comparative(self, word: int, head: int) -> None:
        """*More books than Kim read* lacks an object, and *taller than Kim is* a predicate."""
        token, compared = self.tokens[word], self.tokens[head]
        marks = {_lemma(self.tokens[w]) for w in self._under(word, "mark")}
        adverbs = (_lemma(self.tokens[w]) for w in self._under(head, "advmod"))
        wanted = {mark for adverb in adverbs for mark in table("words")["degrees"].get(adverb, ())}
        of_things = token.upos == "VERB" and compared.relation in ("amod", "obj")
        if word in self.gapped or ("than" in marks and (of_things or _lemma(token) == "be")):
            self._relabel(word, "advcl:gap")
        elif marks & {"than", *wanted}:
            self._relabel(word, "advcl:degree")

    def tag_question(self, word: int, head: int) -> None:
        """In *Kim left, didn't she?*, the question mark is the tag's."""
        is_inverted = any(subject > word for subject in self._under(word, "nsubj", "expl"))
        if word > head and self.tokens[word].upos == "AUX" and is_inverted:
            for mark in self._under(head, "punct"):
                if mark > word and self.tokens[mark].form == "?":
                    self.tokens[mark] = self.tokens[mark]._replace(head=word + 1)

    def auxiliary(self, word: int, head: int) -> None:
        """Auxiliary *do* has no infinitive, so its base form is an imperative: *don't go*."""
        token = self.tokens[word]
        if token.xpos == "VB" and _lemma(token) == "do" and not self._under(head, "nsubj"):
            self.tokens[word] = token._replace(feats="Mood=Imp|Person=2|VerbForm=Fin")
        self._had_better(word, head)

    def _had_better(self, word: int, head: int) -> None:
        """*Had better* is one modal, and no perfect."""
        token, next_ = self.tokens[word], self.tokens[min(word + 1, head)]
        is_had = token.form.lower() in ("had", "'d", "’d") and self.tokens[head].xpos != "VBN"
        if is_had and next_.form.lower() == "better" and next_.head == head + 1 > word + 2:
            self.tokens[word] = token._replace(lemma="had", xpos="MD", feats="VerbForm=Fin")
            self.tokens[word + 1] = next_._replace(head=word + 1, relation="fixed")

    def quantifier(self, word: int, head: int) -> None:
        token = self.tokens[word]
        by_type = token.relation == "det" and any(kind in token.feats for kind in _QUANTIFYING)
        if by_type or (word < head and _lemma(token) in listed("quantifier")):
            self._relabel(word, f"{token.relation}:quant")

    def adposition(self, word: int, head: int) -> None:
        token, phrase = self.tokens[word], self._first_conjunct(head)
        if token.upos == "PART":
            if phrase.relation == "nmod:poss":
                self._relabel(word, "case:poss")
            return
        if self._under(head, "cop"):
            semantic = True
        elif phrase.relation in ("obl:arg", "obl:appl"):
            several = len(self._under(head, "case", "case:sem")) > 1
            semantic = several or is_semantic(token, self.tokens[phrase.head - 1])
        else:
            semantic = not phrase.relation.startswith(_CORE)
        if semantic:
            self._relabel(word, "case:sem")

    def subordinator(self, word: int, head: int) -> None:
        """*Because* and *without* have a PRED. *That*, *to* and the *for* of *for Kim to* none."""
        marks = self._under(head, "mark", "mark:sem")
        lemma = _lemma(self.tokens[word])
        infinitive = any(self.tokens[w].upos == "PART" for w in marks)
        if self.tokens[word].upos == "PART" or lemma in listed("complementizer"):
            return
        if (lemma == "for" and infinitive) or word != max(marks, key=lambda w: abs(w - head)):
            return
        # A marker between a subject and its verb, as Chinese has many, heads no phrase.
        arguments = self._under(head, "nsubj", "obj")
        is_inside = any(other < word < head or head < word < other for other in arguments)
        if self._first_conjunct(head).relation in _ADVERBIAL and not is_inside:
            self._relabel(word, "mark:sem")


def _lemma(token: Token) -> str:
    return (token.form if token.lemma == "_" else token.lemma).lower()

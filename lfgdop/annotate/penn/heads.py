"""The head of each phrase, and the relation of every other daughter to it."""

from lfgdop.annotate.penn.coordination import take_conjuncts
from lfgdop.annotate.penn.phrases import Phrase
from lfgdop.annotate.penn.tag_sets import TagSet
from lfgdop.annotate.tables import listed, remembered

_SENTENCES = "S SQ SINV"


class Attachments:
    """Each word's head (-1 for the root) and relation, and the verbs that are passive."""

    def __init__(self, root: Phrase, leaves: list[Phrase]) -> None:
        self.leaves = leaves
        self.heads = [-1] * len(leaves)
        self.relations = ["root"] * len(leaves)
        self.dependents: list[list[int]] = [[] for _ in leaves]
        self.passives: set[int] = set()
        for phrase in reversed(list(root.walk())):
            if phrase.daughters:
                self._analyse(phrase)
        if not any(phrase.trace for phrase in root.walk()):
            self._find_extraposition()

    def _find_extraposition(self) -> None:
        """With no trace to say so, *it* is an expletive in *it is clear that* and the like."""
        for word, leaf in enumerate(self.leaves):
            head = self.heads[word]
            if leaf.lemma != "it" or self.relations[word] != "nsubj":
                continue
            if self.is_verb(head) and head not in self.passives:
                continue
            for clause in self._with(head, "ccomp", "xcomp"):
                closed = self.leaves[head].lemma in listed("tough") and self._with(clause, "obj")
                if self.relations[clause] == "ccomp" or closed:
                    self._attach(word, head, "expl")
                    self._attach(clause, head, "csubj")
                    break

    def _attach(self, word: int | None, head: int | None, relation: str) -> None:
        if word is not None and head is not None:
            if self.heads[word] >= 0:
                self.dependents[self.heads[word]].remove(word)
            self.heads[word], self.relations[word] = head, relation
            self.dependents[head].append(word)

    def _with(self, head: int | None, *relations: str) -> list[int]:
        words = self.dependents[head] if head is not None else []
        return [word for word in words if self.relations[word].partition(":")[0] in relations]

    def _analyse(self, phrase: Phrase) -> None:
        daughters = [daughter for daughter in phrase.daughters if daughter.head is not None]
        if not daughters:
            return
        for daughter, sister, relation in take_conjuncts(phrase, daughters):
            daughter.relation = relation or _by_rule(phrase, daughter, "left")
            self._attach(daughter.head, sister.head, daughter.relation)
        remnants = _remnants(phrase, daughters)
        for remnant in remnants[1:]:
            remnant.relation = "orphan"
        head = remnants[0] if remnants else _head_of(phrase, daughters)
        phrase.head, head.relation, side = head.head, "", "left"
        _find_subject(phrase, daughters, head)
        for daughter in phrase.daughters:
            if daughter is head:
                side = "right"
            elif daughter.head is None or daughter in daughters:
                relation = daughter.relation or self._relation(phrase, daughter, head, side)
                daughter.relation = relation
                self._attach(daughter.head, phrase.head, relation)
        self._adjust(phrase, daughters)

    def _relation(self, phrase: Phrase, daughter: Phrase, head: Phrase, side: str) -> str:
        if phrase.cat == "CONJP" and phrase.is_a("conjunction"):
            return "fixed"
        if daughter.is_a("verb") and phrase.is_a("clause") and head.daughters:
            return self._auxiliary(daughter, head)
        relation = _by_rule(phrase, daughter, side)
        if relation == "aux":
            return self._auxiliary(daughter, head)
        verbal = self._is_clause(daughter.head)
        if relation == "case" and self._is_clause(phrase.head):
            return "mark"
        if relation in ("obl", "nmod") and verbal:
            return "advcl" if relation == "obl" else "acl"
        if relation == "obl" and any("LGS" in p.tags for p in (daughter, *daughter.daughters)):
            return "obl:agent"
        if relation == "acl" and daughter.cat == "SBAR" and not self._with(daughter.head, "mark"):
            return "acl:relcl"
        if relation == "ccomp" and self._is_adverbial(daughter):
            return "advcl"
        if relation == "parataxis" and phrase.is_a("nominal") and not verbal:
            return "appos"
        if relation == "nsubj":
            if daughter.head is not None and self.leaves[daughter.head].is_a("expletive"):
                return "expl"
            embedded = self.is_verb(phrase.head) or self._with(phrase.head, "nsubj", "csubj")
            if embedded and self._with(phrase.head, "cop"):
                return "nsubj:outer"
        if daughter.daughters and daughter.daughters[-1].cat == "POS" and phrase.is_a("nominal"):
            return "nmod:poss"
        return relation

    def _is_adverbial(self, clause: Phrase) -> bool:
        """Whether a clause with no function tag opens with a word such as *because*."""
        openers = [self.leaves[d.head].word for d in clause.daughters[:1] if d.head is not None]
        return any(word.lower() in clause.tag_set.table["adverbial_openers"] for word in openers)

    def _auxiliary(self, verb: Phrase, head: Phrase) -> str:
        if verb.is_copula and head.cat != "VP" and not head.is_a("verb"):
            return "cop"
        assert head.head is not None
        participle = self.leaves[head.head].is_a("passive")
        passivizes = verb.is_copula or verb.lemma == "get"
        if passivizes and participle and not self._with(head.head, "aux", "cop"):
            conjuncts = [head.head, *self._with(head.head, "conj")]
            self.passives.update(word for word in conjuncts if self.leaves[word].is_a("passive"))
            return "aux:pass"
        return "aux"

    def is_verb(self, word: int | None) -> bool:
        """Whether a word is a verb, and not a participle that is used as an adjective."""
        if word is None or not (leaf := self.leaves[word]).is_a("verb"):
            return False
        return not (leaf.mother and leaf.mother.is_a("ADJP nominal"))

    def is_imperative(self, word: int) -> bool:
        leaf = self.leaves[word]
        bare = leaf.cat == "VB" and not self._with(word, "nsubj", "aux", "mark")
        bare = bare and not leaf.tag_set.table["inline"]
        return bare and self.relations[word] in ("root", "parataxis")

    def _is_clause(self, word: int | None) -> bool:
        return self.is_verb(word) or bool(self._with(word, "cop"))

    def _adjust(self, phrase: Phrase, daughters: list[Phrase]) -> None:
        """Relations that depend on a daughter's sisters."""
        head = phrase.head
        assert head is not None
        markers = [d.head for d in daughters if d.word and d.relation in ("case", "mark")]
        for marker in markers[1:]:
            self._attach(marker, markers[0], "fixed")
        objects = [d for d in daughters if d.relation == "obj"]
        if len(objects) > 1 and "OB1" not in objects[0].tags:
            self._attach(objects[0].head, head, "iobj")
        for daughter in phrase.daughters:
            if daughter.relation == "obj" and daughter.trace == "*":
                self.passives.add(head)
            elif daughter.relation == "acl" and daughter.cat == "VP" and daughter.head is not None:
                if self.leaves[daughter.head].cat == "VBN":
                    self.passives.add(daughter.head)
            elif daughter.relation == "ccomp" and daughter.cat == "S" and daughter.head is not None:
                self._open_complement(daughter, daughter.head, head)
            elif daughter.relation == "xcomp" and not objects and daughter.cat == "IP":
                for subject in self._with(daughter.head, "nsubj"):
                    self._attach(subject, head, "obj")
            elif daughter.relation == "expl" and self.is_verb(head):
                pivots = [w for w in self._with(head, "obj", "xcomp") if not self._is_clause(w)]
                if pivots and daughter.daughters and daughter.daughters[0].cat == "EX":
                    self._attach(pivots[0], head, "nsubj")

    def _open_complement(self, clause: Phrase, verb: int, governor: int) -> None:
        """An S with no finite verb is an XCOMP, and an overt subject is raised to object."""
        verbs = [verb, *self._with(verb, "aux", "cop")]
        if any(self.leaves[word].is_a("VBD VBP VBZ MD") for word in verbs):
            return
        arbitrary = any("SBJ" in d.tags and d.trace and not d.indices for d in clause.daughters)
        if not arbitrary:
            self._attach(verb, governor, "xcomp")
            for subject in self._with(verb, "nsubj"):
                self._attach(subject, governor, "obj")


def _remnants(phrase: Phrase, daughters: list[Phrase]) -> list[Phrase]:
    """What gapping has left of a clause, if that is what a phrase is."""
    is_verbless = not any(daughter.is_a("verb VP") for daughter in daughters)
    if phrase.is_a("S VP") and is_verbless and any(each.is_remnant for each in daughters):
        return [daughter for daughter in daughters if daughter.daughters]
    return []


def _head_of(phrase: Phrase, daughters: list[Phrase]) -> Phrase:
    if len(daughters) == 1:
        return daughters[0]
    if phrase.is_a("clause") and not any(daughter.cat == "VP" for daughter in daughters):
        predicate = _predicate(phrase, daughters)
        if predicate:
            return predicate
    loose = () if phrase.is_a("prepositional") else ("SBJ", "ADV", "TMP", "POS", "PRN")
    candidates = [daughter for daughter in daughters if daughter.tags.isdisjoint(loose)]
    for side, categories in _head_rule(phrase.tag_set, phrase.cat):
        for daughter in candidates if side == "first" else reversed(candidates):
            if daughter.is_a(categories) and not _is_possessor(daughter):
                return daughter
    return min(
        daughters,
        key=lambda d: (d.is_punctuation, d.is_a("conjunction CONJP LST PRN"), "SBJ" in d.tags),
    )


def _is_possessor(phrase: Phrase) -> bool:
    return bool(phrase.daughters) and phrase.daughters[-1].cat == "POS"


def _predicate(phrase: Phrase, daughters: list[Phrase]) -> Phrase | None:
    """The daughter that heads a small clause, or a clause whose verb is a copula."""
    verb = next((daughter for daughter in reversed(daughters) if daughter.is_a("verb")), None)
    tagged = next((daughter for daughter in daughters if "PRD" in daughter.tags), None)
    if verb is None:
        small = (d for d in daughters if d.is_a("ADJP prepositional") and "SMC" in phrase.tags)
        return tagged or next(small, None)
    clause = next((p for p in (phrase, *phrase.ancestors()) if p.cat != "VP"), phrase)
    existential = any(word.cat == "EX" for d in clause.daughters for word in d.daughters)
    if not verb.is_copula or existential or any(d.is_a("lexical") for d in daughters):
        return None
    after = [d for d in daughters[daughters.index(verb) :] if not d.tags]
    if phrase.is_a("SQ SINV"):
        after = after[2:] if not any("SBJ" in d.tags for d in daughters) else after
    likely = (d for kind in phrase.tag_set.table["predicates"] for d in after if d.is_a(kind))
    return tagged or next(likely, None)


def _find_subject(phrase: Phrase, daughters: list[Phrase], head: Phrase) -> None:
    """Without function tags or traces, go by position."""
    if phrase.is_a(_SENTENCES) and not any("SBJ" in d.tags for d in phrase.daughters):
        nominals = [d for d in daughters if d.cat == "NP" and not d.tags and d is not head]
        if nominals:
            nominals[-1 if phrase.cat == "S" else 0].tags = frozenset(["SBJ"])
    elif phrase.is_a("SBAR SBARQ") and head.is_a(_SENTENCES):
        for daughter in daughters:
            if daughter.cat == "WHNP":
                taken = any("SBJ" in sister.tags for sister in head.daughters)
                daughter.relation = "obj" if taken else "nsubj"


@remembered
def _head_rule(tags: TagSet, category: str) -> list[list[str]]:
    """The steps for a category. A rule that names it comes before one for its group."""
    rules = tags.table["heads"]
    fitting = [names for names in rules if category in tags.categories(names)]
    fitting.sort(key=lambda names: category not in names.split())
    return [step.split(maxsplit=1) for names in fitting[:1] for step in rules[names]]


def _by_rule(mother: Phrase, daughter: Phrase, side: str) -> str:
    if daughter.is_punctuation:
        return "punct"
    return _first_rule(mother.tag_set, mother.cat, daughter.cat, daughter.tags, side)


@remembered
def _first_rule(of: TagSet, mother: str, daughter: str, tags: frozenset[str], side: str) -> str:
    return next(
        rule["relation"]
        for rule in of.table["rules"]
        if ("mother" not in rule or mother in of.categories(rule["mother"]))
        and ("daughter" not in rule or daughter in of.categories(rule["daughter"]))
        and ("tags" not in rule or not tags.isdisjoint(rule["tags"].split()))
        and rule.get("side", side) == side
    )

"""Give each word its unit, and each unit its function."""

from collections.abc import Sequence

from lfgdop.annotate.draft import Draft
from lfgdop.annotate.entries import (
    ADPOSITION,
    AUXILIARY,
    CONJUNCT,
    CONTENT,
    COPULA,
    FILLERS,
    GOVERNORS,
    MARKER,
    MODAL,
    PUNCTUATION,
    Entry,
    Role,
    entries_of,
)
from lfgdop.annotate.layers import Layering
from lfgdop.annotate.relations import is_oblique
from lfgdop.annotate.revision import is_english, is_semantic
from lfgdop.annotate.tables import table
from lfgdop.annotate.tokens import Token, arcs_of
from lfgdop.annotate.trees import Shape
from lfgdop.lfg import MEMBERS, PRED, SemanticForm, links

SUBJECTS = ("nsubj", "csubj")
_EXPLETIVE = (("PRON-TYPE", "expl"), ("NTYPE", "pronoun"))
_OPENERS = (CONJUNCT, *GOVERNORS)


class Skeleton(Draft):
    """A sentence's units with their atoms and overt functions, but no semantic forms yet."""

    def __init__(self, tokens: Sequence[Token], shape: Shape | None) -> None:
        super().__init__()
        self.tokens, self.english = tokens, is_english(tokens)
        self.arcs = arcs = arcs_of([token.head - 1 for token in tokens])
        self.entries = entries_of(tokens, self.english)
        self.ud = table("ud")
        self.own = [-1] * len(tokens)
        """The unit that each word maps to."""
        self.outer = self.own[:]
        """The unit of each content word's whole phrase: its outermost layer."""
        self.anchors: dict[int, int] = {}
        """The word that heads each unit, inner units first."""
        self.clauses: set[int] = set()
        """The units that need a subject."""
        self.leaders: dict[int, int] = {}
        """The word that heads each unit's phrase. A coordination has its first conjunct's."""
        self.functions: dict[int, str] = {}
        """The function that each unit has in its holder."""
        self.parts: dict[int, int] = {}
        """The marker that each further word of one belongs to."""
        self.stranded: dict[int, int] = {}
        """The unit in whose phrase each stranded preposition stands."""
        self.tensed: dict[int, int] = {}
        """The finite auxiliary of each unit that has one."""
        self.layering = Layering(self.entries, arcs, shape)
        # Units are numbered as a reader meets them: the whole sentence's, then word by word.
        root = arcs.order[0]
        whole = self.new()
        if not any(self.entries[w].role in _OPENERS for w in arcs.dependents[root]):
            self.outer[root] = whole
        for word, entry in enumerate(self.entries):
            if (entry.role is CONTENT or entry.role is CONJUNCT) and self.outer[word] < 0:
                self.outer[word] = self.new()
        for word in reversed(arcs.order):
            if self.outer[word] >= 0:
                self._head(word, self.outer[word])
                if arcs.dependents[word]:
                    self._gather(word)

    def lemma(self, word: int) -> str:
        token = self.tokens[word]
        if token.lemma != "_" and token.lemma:
            return token.lemma
        return token.form if token.upos == "PROPN" else token.form.lower()

    def function_of(self, word: int) -> str:
        """The function of the phrase that a word heads, or nothing for a co-head."""
        unit = self.own[word]
        if self.leaders.get(unit) != word:
            return ""
        while self.leaders.get(self.holders[unit]) == word:
            unit = self.holders[unit]
        return self.functions.get(unit, "ROOT")

    def relation_of(self, word: int) -> Entry:
        """The entry with the relation of the whole phrase around a function word or a conjunct."""
        while self.entries[word].role in _OPENERS:
            word = self.arcs.heads[word]
        return self.entries[word]

    def content_word(self, unit: int) -> int:
        """The word that UD makes the head of a unit's phrase."""
        word = self.leaders[unit]
        return self.arcs.heads[word] if self.entries[word].role in GOVERNORS else word

    def role_of(self, unit: int) -> Role | None:
        return self.entries[self.anchors[unit]].role if unit in self.anchors else None

    def is_expletive(self, unit: int | None) -> bool:
        return unit is not None and "PRON-FORM" in self.units[unit] and unit not in self.anchors

    def object_of(self, unit: int) -> int:
        """A phrase without its prepositions."""
        while self.role_of(unit) is ADPOSITION:
            unit = self.bundle(unit, "OBJ")
        return unit

    def verbs(self, unit: int) -> list[int]:
        """The conjuncts of a clause, each without its modal."""
        found = []
        for each in self.conjuncts(unit):
            is_modal = self.role_of(each) is MODAL
            found += self.verbs(self.bundle(each, "XCOMP")) if is_modal else [each]
        return found

    def is_conjunct(self, word: int) -> bool:
        """Whether a word heads a conjunct other than the first."""
        return self.function_of(word) == MEMBERS

    def is_clause(self, unit: int) -> bool:
        """Whether a unit is a clause, or a coordination that starts with one."""
        return self.own[self.leaders[unit]] in self.clauses

    def with_sets(self, unit: int) -> list[int]:
        """A unit and the coordinations that it is a member of, from the inside out."""
        units = [unit]
        while self.functions.get(units[-1]) == MEMBERS:
            units.append(self.holders[units[-1]])
        return units

    def is_finite(self, clause: int) -> bool:
        """Whether a clause's verb is, or an auxiliary that it has or shares."""
        shared = not self.tensed.keys().isdisjoint(self.with_sets(clause))
        return self.entries[self.anchors[clause]].finite or shared

    def is_imperative(self, clause: int) -> bool:
        return self.entries[self.tensed.get(clause, self.anchors[clause])].imperative

    def clause_of(self, unit: int) -> int:
        """The clause of a predicate: the copula's unit, if it has one."""
        predicate = unit
        while self.functions.get(predicate) == "OBJ" and self._is_under(predicate, ADPOSITION):
            predicate = self.holders[predicate]
        is_predicate = self.functions.get(predicate) == "PREDLINK" and unit not in self.clauses
        return (
            self.holders[predicate] if is_predicate and self._is_under(predicate, COPULA) else unit
        )

    def with_modal(self, clause: int) -> int:
        """The unit of the modal over a clause, or else the clause."""
        phrase = self.with_sets(clause)[-1]
        if self.functions.get(phrase) == "XCOMP" and self._is_under(phrase, MODAL):
            return self.with_modal(self.holders[phrase])
        return clause

    def _is_under(self, unit: int, role: Role) -> bool:
        return self.role_of(self.holders[unit]) is role

    def is_bare_preposition(self, unit: int) -> bool:
        attributes = self.units[unit]
        return attributes.get("PTYPE") == "sem" and not any(links(attributes))

    def pro(self, clause: int) -> int:
        """A new unit for what a clause leaves unspoken."""
        return self._as_pro(self.new(clause), self.anchors[clause])

    def strand(self, preposition: int, verb: int) -> int:
        """Give a preposition with no object a pro: as its OBJ or, if it is selected, to mark."""
        unit, token = self.own[preposition], self.tokens[preposition]
        selected = self.functions[unit] in ("OBL", "OBL-AG")
        if not selected or is_semantic(token, self.tokens[token.head - 1]):
            return self._as_pro(self.bundle(unit, "OBJ"), verb)
        for attribute in list(self.units[unit]):
            self.retract(unit, attribute)
        del self.anchors[unit]
        marks = [("PFORM", token.form.lower()), ("PTYPE", "nosem"), ("CASE", "obl")]
        self.contribute(preposition, unit, marks if self.english else marks[:2])
        return self._as_pro(unit, verb)

    def _as_pro(self, unit: int, verb: int) -> int:
        self.units[unit][PRED] = SemanticForm("pro", verb)
        self.contribute(verb, unit, [("PRON-TYPE", "null")])
        return unit

    def _head(self, word: int, unit: int) -> None:
        self.anchors[unit] = self.leaders[unit] = word
        if self.entries[word].verbal:
            self.clauses.add(unit)
        self._inflect(word, unit)

    def _inflect(self, word: int, unit: int) -> None:
        self.own[word] = unit
        entry = self.entries[word]
        self.contribute(word, unit, entry.atoms)
        if entry.tense:
            self.contribute(word, self.bundle(unit, "TNS-ASP"), entry.tense)

    def _gather(self, head: int) -> None:
        """Make the head's layers and attach its dependents to them."""
        entries = self.entries
        dependents = [w for w in self.arcs.dependents[head] if entries[w].role is not PUNCTUATION]
        if any(entries[w].role in _OPENERS for w in dependents):
            hosts = self._layers(head)
        else:
            hosts = dict.fromkeys(dependents, self.own[head])
        # The nearest of two dependents with one relation gets the plain function.
        for word in sorted(hosts, key=lambda w: (entries[w].relation != "expl", abs(w - head))):
            if entries[word].role is CONTENT:
                self._attach(word, hosts[word], head)
            elif entries[word].role is not PUNCTUATION:
                self._add_cohead(word, hosts[word])

    def _layers(self, head: int) -> dict[int, int]:
        """Make a unit for each governor and coordination, and give each other dependent's host."""
        openers, levels = self.layering.layers(head)
        units = [self.own[head]]
        hosts: dict[int, int] = {}
        for words in openers:
            inner = units[-1]
            whole = self.arcs.heads[head] < 0 and words is openers[-1]
            unit = self.holders[inner] = 0 if whole else self.new()
            units.append(unit)
            if function := GOVERNORS.get(self.entries[words[0]].role):
                self._head(words[0], unit)
                self.units[unit][function] = inner
                self.functions[inner] = function
                hosts |= dict.fromkeys(self.arcs.dependents[words[0]], unit)
            else:
                self.units[unit][MEMBERS] = (inner,)
                self.leaders[unit], self.functions[inner] = self.leaders[inner], MEMBERS
                for word in words:
                    self._conjoin(word, unit)
        self.outer[head] = units[-1]
        return hosts | {word: units[level] for word, level in levels.items()}

    def _conjoin(self, word: int, coordination: int) -> None:
        self.add_member(coordination, MEMBERS, self.outer[word])
        self.holders[self.outer[word]] = coordination
        self.functions[self.outer[word]] = MEMBERS
        for dependent in self.arcs.dependents[word]:
            if self._is_conjunction(dependent):
                self._mark(dependent, coordination)

    def _is_conjunction(self, word: int) -> bool:
        """Whether a word stands before a conjunct, and joins it to an earlier one."""
        entry, head = self.entries[word], self.arcs.heads[word]
        if entry.relation != "cc" or entry.subtype == "preconj" or word > head:
            return False
        if self.entries[head].role is not CONJUNCT:
            return False
        before = word - 1
        while before >= 0 and self.entries[before].role is PUNCTUATION:
            before -= 1
        if before >= 0 and self.entries[before].relation == "cc":
            return self._is_conjunction(before)
        while before >= 0 and before != head:
            before = self.arcs.heads[before]
        return before < 0

    def _add_cohead(self, word: int, host: int) -> None:
        entry = self.entries[word]
        if entry.role is AUXILIARY:
            self._inflect(word, host)
            if entry.finite:
                self.tensed.setdefault(host, word)
            self._add_parts(word, host)
        elif entry.function in ("SUBJ", "OBJ") and self._takes_expletive(word, host):
            unit = self.own[word] = self.new(host)
            self.leaders[unit], self.functions[unit] = word, entry.function
            form = self.tokens[word].form.lower()
            agreement = table("words")["expletives"].get(form, {})
            self.contribute(word, unit, [("PRON-FORM", form), *_EXPLETIVE, *agreement.items()])
            self._govern(host, entry.function, unit)
            self._add_parts(word, unit)
        elif entry.role is MARKER and not self._is_conjunction(word):
            self._mark(word, host)

    def _takes_expletive(self, word: int, host: int) -> bool:
        function = self.entries[word].function
        objects = self._sisters(self.arcs.heads[word], "obj")
        clause = self._takers(host, function)[0]
        free = function not in self.units[clause] and not (function == "OBJ" and objects)
        return free and clause in self.anchors

    def _mark(self, word: int, unit: int) -> None:
        entry = self.entries[word]
        attribute = "EXPL-FORM" if entry.relation == "expl" else entry.function
        form = self.tokens[word].form.lower()
        self.own[word] = unit
        self.contribute(word, unit, [(self.put(unit, attribute, form), form)])
        if attribute == "PFORM":
            self.contribute(word, unit, [("PTYPE", "nosem")])
        self._add_parts(word, unit)

    def _add_parts(self, word: int, unit: int) -> None:
        """The further words of a marker such as *because of* are co-heads too."""
        for part in self.arcs.dependents[word]:
            self.parts[part] = word
            self._add_cohead(part, unit)

    def _attach(self, word: int, host: int, head: int) -> None:
        unit = self.outer[word]
        function = self._function(word, host, head)
        self.holders[unit], self.functions[unit] = host, function.rpartition(" ")[2]
        if function in self.ud["governable"]:
            self._govern(host, function, unit)
        elif " " in function:
            bundle, function = function.split()
            self.put(self.bundle(host, bundle), function, unit)
        else:
            self.add_member(host, function, unit)

    def share(self, host: int, function: str, unit: int) -> None:
        """Give a unit a further function, unless another unit has it."""
        if " " in function:
            bundle, function = function.split()
            self.units[self.bundle(host, bundle)].setdefault(function, unit)
        elif function in self.ud["governable"] or function in FILLERS:
            self.units[host].setdefault(function, unit)
        else:
            self.add_member(host, function, unit)

    def _govern(self, host: int, function: str, unit: int) -> None:
        """An argument of a coordination is written in each conjunct that can take it."""
        first, *others = self._takers(host, function)
        self.put(first, function, unit)
        for conjunct in others:
            if (conjunct in self.clauses) == (first in self.clauses):
                self.units[conjunct].setdefault(function, unit)

    def _takers(self, host: int, function: str) -> list[int]:
        return self.conjuncts(host) if function == "SUBJ" else self.verbs(host)

    def conjuncts(self, unit: int) -> list[int]:
        found = super().conjuncts(unit)
        return sorted(found, key=self.anchors.__getitem__) if len(found) > 1 else found

    def _function(self, word: int, host: int, head: int) -> str:
        """The function in the table, unless the construction calls for another."""
        entry = self.entries[word]
        relation, function = entry.relation, entry.function
        clause = self._takers(host, function)[0]
        if relation in SUBJECTS:
            subject = self.at(clause, "SUBJ")
            if self.is_expletive(subject) or (subject is None and self._inherits_expletive(head)):
                return self._beside_expletive(word, clause, head)
        elif relation == "xcomp":
            if self.clauses.isdisjoint(self.conjuncts(self.outer[word])):
                return "PREDLINK"
            if self._sisters(head, "expl") and len(self._sisters(head, "xcomp")) > 1:
                return "COMP-EX"
        elif relation == "ccomp" and self.is_expletive(self.at(clause, "OBJ")):
            return "COMP-EX"
        elif relation == "obj" and function == "OBJ":
            if any(map(self._is_bare, self._sisters(head, "iobj"))):
                return "OBJ-TH"
            if self.units[clause].get("PARTICIPLE") == "passive":
                return "OBJ-TH"
        elif relation == "iobj" and self._is_bare(word):
            objects = [w for w in self._sisters(head, "obj") if self.entries[w].function == "OBJ"]
            if objects or self.english:
                return "OBJ"
        return function

    def _beside_expletive(self, subject: int, clause: int, head: int) -> str:
        """The function of what UD calls the subject, where an expletive is the SUBJ."""
        if self.entries[subject].relation == "csubj":
            return "COMP-EX"
        if self._sisters(head, "obj"):
            return "SUBJ"
        existential = self.lemma(head) == "be" and self.own[head] == clause
        return "PREDLINK" if existential and not self._sisters(head, "xcomp") else "OBJ"

    def _inherits_expletive(self, verb: int) -> bool:
        """Whether a verb is like *be* in *there must be a way* or *there seems to be a way*."""
        expletives = [w for w in self._sisters(verb, "expl") if self.entries[w].function == "SUBJ"]
        while not expletives and self.entries[verb].relation == "xcomp":
            verb = self.arcs.heads[verb]
            expletives = [
                word
                for word in self._sisters(verb, "expl")
                if self.entries[word].function == "SUBJ" or self.lemma(word) == "there"
            ]
        return bool(expletives)

    def _sisters(self, head: int, relation: str) -> list[int]:
        return [w for w in self.arcs.dependents[head] if self.entries[w].relation == relation]

    def _is_bare(self, word: int) -> bool:
        """Whether an indirect object is neither a dative nor marked by an adposition."""
        return not is_oblique(self.units[self.outer[word]])

"""Give each word its unit, and each unit its function."""

from collections.abc import Sequence

from lfgdop.annotate.draft import Draft
from lfgdop.annotate.entries import (
    AUXILIARY,
    CONJUNCT,
    CONTENT,
    COPULA,
    FILLERS,
    MARKER,
    PUNCTUATION,
    Entry,
    entries_of,
)
from lfgdop.annotate.layers import Layering
from lfgdop.annotate.relations import is_oblique
from lfgdop.annotate.revision import is_english
from lfgdop.annotate.tables import table
from lfgdop.annotate.tokens import Token, arcs_of
from lfgdop.annotate.trees import Shape
from lfgdop.lfg import MEMBERS, PRED, SemanticForm, links

SUBJECTS = ("nsubj", "csubj")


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
        self._tensed: set[int] = set()
        self.layering = Layering(self.entries, arcs, shape)
        # Units are numbered as a reader meets them: the whole sentence's, then word by word.
        root = arcs.order[0]
        whole = self.new()
        if not any(self.entries[w].role in (COPULA, CONJUNCT) for w in arcs.dependents[root]):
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
        """The entry with the relation of the whole phrase around a copula or a conjunct."""
        while self.entries[word].role in (COPULA, CONJUNCT):
            word = self.arcs.heads[word]
        return self.entries[word]

    def is_conjunct(self, word: int) -> bool:
        """Whether a word heads a conjunct other than the first."""
        return self.function_of(word) == MEMBERS

    def is_clause(self, unit: int) -> bool:
        """Whether a unit is a clause, or a coordination that starts with one."""
        return self.own[self.leaders[unit]] in self.clauses

    def is_finite(self, clause: int) -> bool:
        """Whether a clause's verb is, or an auxiliary that it has or shares."""
        word, units = self.anchors[clause], [clause]
        while self.functions.get(units[-1]) == MEMBERS:
            units.append(self.holders[units[-1]])
        return self.entries[word].finite or not self._tensed.isdisjoint(units)

    def clause_of(self, unit: int) -> int:
        """The clause of a predicate: the copula's unit, if it has one."""
        holder = self.holders[unit]
        if unit in self.clauses or holder < 0 or self.units[holder].get("VTYPE") != "copular":
            return unit
        return holder if self.at(holder, "PREDLINK") == unit else unit

    def is_bare_preposition(self, unit: int) -> bool:
        attributes = self.units[unit]
        return "PTYPE" in attributes and "PCASE" not in attributes and not any(links(attributes))

    def pro(self, clause: int) -> int:
        """A new unit for what a clause leaves unspoken."""
        return self._as_pro(self.new(clause), self.anchors[clause])

    def strand(self, preposition: int, verb: int) -> int:
        """Make a preposition with no object the marker of a pro."""
        unit = self.own[preposition]
        for attribute in list(self.units[unit]):
            self.retract(unit, attribute)
        del self.anchors[unit]
        marks = [("PCASE", self.tokens[preposition].form.lower()), ("CASE", "acc")]
        self.contribute(preposition, unit, marks if self.english else marks[:1])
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
        if any(entries[w].role is COPULA or entries[w].role is CONJUNCT for w in dependents):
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
        """Make a unit for each copula and coordination, and give each other dependent's host."""
        openers, levels = self.layering.layers(head)
        units = [self.own[head]]
        hosts: dict[int, int] = {}
        for words in openers:
            inner = units[-1]
            whole = self.arcs.heads[head] < 0 and words is openers[-1]
            unit = self.holders[inner] = 0 if whole else self.new()
            units.append(unit)
            if self.entries[words[0]].role is COPULA:
                self._head(words[0], unit)
                self.units[unit]["PREDLINK"] = inner
                self.functions[inner] = "PREDLINK"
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
                self._tensed.add(host)
            self._add_parts(word, host)
        elif entry.function in ("SUBJ", "OBJ") and self._takes_expletive(word, host):
            unit = self.own[word] = self.new(host)
            self.leaders[unit], self.functions[unit] = word, entry.function
            form = self.tokens[word].form.lower()
            agreement = table("words")["expletives"].get(form, {})
            self.contribute(word, unit, [("PRON-FORM", form), *agreement.items()])
            self._govern(host, entry.function, unit)
            self._add_parts(word, unit)
        elif entry.role is MARKER and not self._is_conjunction(word):
            self._mark(word, host)

    def _takes_expletive(self, word: int, host: int) -> bool:
        function = self.entries[word].function
        objects = self._sisters(self.arcs.heads[word], "obj")
        clause = self.conjuncts(host)[0]
        free = function not in self.units[clause] and not (function == "OBJ" and objects)
        return free and clause in self.anchors

    def _mark(self, word: int, unit: int) -> None:
        entry = self.entries[word]
        attribute = "EXPL-FORM" if entry.relation == "expl" else entry.function
        form = self.tokens[word].form.lower()
        self.own[word] = unit
        self.contribute(word, unit, [(self.put(unit, attribute, form), form)])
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
        first, *others = self.conjuncts(host)
        self.put(first, function, unit)
        for conjunct in others:
            if (conjunct in self.clauses) == (first in self.clauses):
                self.units[conjunct].setdefault(function, unit)

    def conjuncts(self, unit: int) -> list[int]:
        found = super().conjuncts(unit)
        return sorted(found, key=self.anchors.__getitem__) if len(found) > 1 else found

    def _function(self, word: int, host: int, head: int) -> str:
        """The function in the table, unless the construction calls for another."""
        entry = self.entries[word]
        relation, function = entry.relation, entry.function
        clause = self.conjuncts(host)[0]
        if relation in SUBJECTS:
            subject = self.at(clause, "SUBJ")
            expletive = subject is not None and "PRON-FORM" in self.units[subject]
            if expletive or (subject is None and self._inherits_expletive(head)):
                if relation == "csubj":
                    return "COMP-EX"
                if self._sisters(head, "obj"):
                    return function
                existential = self.lemma(head) == "be" and self.own[head] == clause
                return "PREDLINK" if existential and not self._sisters(head, "xcomp") else "OBJ"
        elif relation == "xcomp":
            if self.clauses.isdisjoint(self.conjuncts(self.outer[word])):
                return "PREDLINK"
            if self._sisters(head, "expl") and len(self._sisters(head, "xcomp")) > 1:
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
        elif function == "OBL" and "OBL" in self.units[clause]:
            return "ADJUNCT"
        return function

    def _inherits_expletive(self, verb: int) -> bool:
        """Whether a verb is like *be* in *there seems to be a way*."""
        while self.entries[verb].relation == "xcomp":
            verb = self.arcs.heads[verb]
            if any(self.entries[w].function == "SUBJ" for w in self._sisters(verb, "expl")):
                return True
        return False

    def _sisters(self, head: int, relation: str) -> list[int]:
        return [w for w in self.arcs.dependents[head] if self.entries[w].relation == relation]

    def _is_bare(self, word: int) -> bool:
        """Whether an indirect object is neither a dative nor marked by an adposition."""
        return not is_oblique(self.units[self.outer[word]])

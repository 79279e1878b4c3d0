"""An f-structure seen as phrases, each with the word that Universal Dependencies makes its head."""

from math import inf

from lfgdop.annotate.features import flattened
from lfgdop.lfg import MEMBERS, PRED, Representation, SemanticForm, Unit, forms, links

OVERLAYS = ("TOPIC", "FOCUS", "PRON-REL", "PRON-INT")
"""How the names of discourse functions start. They give no arc where a unit has another."""
_REMNANTS = ("SUBJ", "OBJ-TH", "OBJ", "OBL", "OBL-AG", "ADJUNCT", "XCOMP-PRED", "XCOMP", "COMP")
_LAYERED = frozenset((MEMBERS, "PREDLINK", "XCOMP-PRED", "XCOMP", "PTYPE", "ELIDED", "NAME-MOD"))
"""Only a unit with one of these may take its head from another."""


class Reading:
    """``anchors`` has the word of each unit that has one to itself, which a pro does not.

    ``cores`` has the unit that each takes its head from: a coordination its first conjunct, a
    copula its predicate, a modal its verb, a preposition its object, a name its first part.
    ``heads`` has the word at the end of that line.
    """

    def __init__(self, representation: Representation) -> None:
        self.representation = representation
        self.units = flattened(representation.fstructure)
        self.predicates = {
            conjunct
            for unit in self.units
            if type(predicate := unit.get("XCOMP-PRED")) is int
            for conjunct in self.conjuncts(predicate)
        }
        self._promoted = {(unit["OBL"], unit.get("SUBJ")) for unit in self.units if "OBL" in unit}
        self.anchors = _anchors(representation, self.units)
        self.cores: dict[int, int] = {}
        self.heads: list[int | None] = list(map(self.anchors.get, range(len(self.units))))
        stack = [(n, False) for n, unit in enumerate(self.units) if not _LAYERED.isdisjoint(unit)]
        opened: dict[int, list[int]] = {}
        for unit, _ in stack:
            self.heads[unit] = None
        while stack:
            unit, ready = stack.pop()
            if ready:
                self._find_head(unit, opened[unit])
            elif unit not in opened:
                opened[unit] = self._inner(unit)
                stack.append((unit, True))
                stack += [(inner, False) for inner in opened[unit]]

    def _inner(self, unit: int) -> list[int]:
        attributes = self.units[unit]
        wanted = [MEMBERS]
        if self.is_copula(unit):
            wanted += ["PREDLINK", "XCOMP-PRED"]
        elif attributes.get("VTYPE") == "modal":
            wanted.append("XCOMP")
        elif attributes.get("PTYPE", "nosem") != "nosem" and "VTYPE" not in attributes:
            # The object of "was slept in" is the subject, and the preposition stands alone.
            is_promoted = (unit, attributes.get("OBJ", -1)) in self._promoted
            wanted += [] if is_promoted else ["OBJ", "COMP"]
        elif "ELIDED" in attributes:
            wanted += _REMNANTS
        elif "NAME-MOD" in attributes and unit in self.anchors:
            parts = (part for name, part in links(attributes) if name == "NAME-MOD")
            return [p for p in parts if self.anchors.get(p, inf) < self.anchors[unit]]
        if attributes.keys().isdisjoint(wanted):
            return []
        asked = self.free_wh(unit)
        return [to for name, to in links(attributes) if name in wanted and to != asked]

    def free_wh(self, clause: int) -> int | None:
        """The focus of a question that its treebank takes for a free relative, if it is one."""
        focus = self.units[clause].get("FOCUS-INT")
        if type(focus) is not int:
            return None
        attributes = self.units[focus]
        return (
            focus if "FREE-RELATIVE" in attributes or attributes.get("PRON-TYPE") == "rel" else None
        )

    def function_word(self, unit: int) -> str:
        """The relation of a word that has handed headship to its complement."""
        attributes = self.units[unit]
        if attributes.get("VTYPE") == "modal":
            return "aux"
        if self.is_copula(unit):
            return "cop"
        if attributes.get("PTYPE", "nosem") == "nosem":
            return "flat"
        return "mark" if "SUBORDINATOR" in attributes or "COMP" in attributes else "case"

    def verb_of(self, clause: int) -> int:
        """A clause without its modals and its later conjuncts."""
        while clause in self.cores and (
            MEMBERS in self.units[clause] or self.units[clause].get("VTYPE") == "modal"
        ):
            clause = self.cores[clause]
        return clause

    def _find_head(self, unit: int, inside: list[int]) -> None:
        headed = [(head, inner) for inner in inside if (head := self.heads[inner]) is not None]
        attributes = self.units[unit]
        if "ELIDED" in attributes and attributes.get("VTYPE") != "modal":
            self.heads[unit] = self._promoted_remnant(unit)
        elif headed:
            self.heads[unit], self.cores[unit] = min(headed)
        else:
            self.heads[unit] = self.anchors.get(unit)

    def _promoted_remnant(self, clause: int) -> int | None:
        """With no verb of its own, a clause is headed by its least oblique phrase."""
        verb = min((form.word or 0 for form in forms(self.units[clause])), default=0)
        remnants = [
            (_REMNANTS.index(function), head)
            for function, unit in links(self.units[clause])
            if function in _REMNANTS and (head := self.heads[unit]) is not None and head > verb
        ]
        return min(remnants)[1] if remnants else None

    def conjuncts(self, unit: int) -> list[int]:
        """A unit and, through any coordinations, its members."""
        reached = [unit]
        for each in reached:
            members = (member for name, member in links(self.units[each]) if name == MEMBERS)
            reached += [member for member in members if member not in reached]
        return reached

    def lemma(self, unit: int) -> str:
        form = self.units[unit].get(PRED)
        if type(form) is not SemanticForm:
            return ""
        return form.lemma.removesuffix(f"#{self.units[unit].get('PRT-FORM')}")

    def is_existential(self, unit: int) -> bool:
        subject = self.units[unit].get("SUBJ")
        return type(subject) is int and self.units[subject].get("PRON-FORM") == "there"

    def is_copula(self, unit: int) -> bool:
        kind = self.units[unit].get("VTYPE")
        is_linking = self.lemma(unit) == "be" if kind is None else kind == "copular"
        return is_linking and not self.is_existential(unit)

    def is_expletive(self, unit: int) -> bool:
        return self.heads[unit] is None and "PRON-FORM" in self.units[unit]

    def attributes(self, unit: int) -> Unit:
        """A unit's attributes, over those of its first conjunct, its verb or its object."""
        found, outermost = self.units[unit], unit
        while unit in self.cores and not self.is_copula(unit):
            unit = self.cores[unit]
            found = self.units[unit] | found
        if outermost in self.predicates:
            # In UD, the subject that a predicate shares does not make it a clause.
            found = {name: value for name, value in found.items() if name != "SUBJ"}
        return found


def _anchors(representation: Representation, units: list[Unit]) -> dict[int, int]:
    claims = [
        (form.lemma == "pro" or unit.get("PRON-TYPE") == "null", not form.args, number, form.word)
        for number, unit in enumerate(units)
        for form in forms(unit)
        if form.word is not None and 0 <= form.word < len(representation.words)
        if "ELIDED" not in unit
    ]
    anchors: dict[int, int] = {}
    taken = set()
    for *_, unit, word in sorted(claims):
        if word not in taken and unit not in anchors:
            taken.add(word)
            anchors[unit] = word
    for *_, unit, verb in claims:
        # The preposition of "the tea I asked for" stands for its unspoken object.
        attributes = units[unit]
        marker = attributes.get("PFORM") or attributes.get("PCASE")
        if marker and unit not in anchors:
            tree, words = representation.cstructure, representation.words
            leaves = tree.leaves() if tree else []
            spelled = [w for w in range(verb, len(words)) if words[w].lower() == marker]
            mapped = (w for w in spelled if w >= len(leaves) or leaves[w].f == unit)
            if (found := next((w for w in mapped if w not in taken), None)) is not None:
                taken.add(found)
                anchors[unit] = found
    return anchors

"""From an annotated tree to its representation, with the real unifier."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from lfgdop.dop.annotated.descriptions import (
    GAPPED,
    HEAD,
    SELF,
    STEM,
    SUBJECT,
    WORD,
    Address,
    AnnotatedNode,
    Description,
    Start,
)
from lfgdop.dop.annotated.gaps import fill_gaps
from lfgdop.lfg import (
    CHECK,
    MEMBERS,
    PRED,
    Clash,
    Credit,
    FStructure,
    Node,
    Representation,
    SemanticForm,
    Unifier,
    Unit,
    forms,
)
from lfgdop.lfg.distribution import DISTRIBUTED, conjuncts, distribute

CLAUSE_TYPE, STATEMENT, QUESTION = "CLAUSE-TYPE", "decl", "int"
"""A verb says that its clause is a statement only for want of a sign of a question."""
# Looking up a member of an enum is slow.
_SELF, _MOTHER, _FIRST_WORD = int(Start.SELF), int(Start.MOTHER), int(Start.FIRST_WORD)


class Dangling(Exception):
    """A description speaks of a node or a gap that this tree does not have."""


class Disagreement(Clash):
    """A clash of atoms that was let pass. ``claims`` has each word that gave one, with its atom."""

    def __init__(self, clash: Clash, unit: int, claims: Sequence[tuple[int, str]]) -> None:
        super().__init__(unit, clash.attribute, clash.old, clash.new)
        self.claims = claims


def assemble(
    tree: Sequence[AnnotatedNode], words: Sequence[str], lenient: bool, whole: bool = True
) -> tuple[Representation, list[Disagreement]]:
    """Solve all descriptions. Raises `Clash` or `Dangling`; returns the clashes let pass.

    A tree that is not ``whole`` is a fragment's, whose fillers may have their gaps outside it.
    """
    assembly = _Assembly(tree, words, Unifier(lenient))
    for place, node in enumerate(tree):
        if node.annotation != HEAD:
            assembly.apply(node.annotation, place)
        for part in node.entry:
            if part.equations:
                assembly.apply(part, place)
        if node.annotation == GAPPED and whole:
            assembly.repeat_verb(place)
    assembly.anchor_unspoken(whole)
    if any(name[0] in (MEMBERS, DISTRIBUTED) for name in set().union(*assembly.unifier.units)):
        distribute(assembly.unifier)
    if not fill_gaps(assembly.unifier, assembly.units) and whole:
        raise Dangling
    return assembly.finished()


def particle_suffix(unit: Unit, fstructure: FStructure) -> str:
    """The ``#up`` of ``give#up``. The verb's entry lacks it, so that any particle can follow.

    A particle has PRT-VERB under CHECK if the corpus names its forms in this way.
    """
    if "PRT-FORM" not in unit or type(check := unit.get(CHECK)) is not int:
        return ""
    return f"#{unit['PRT-FORM']}" if "PRT-VERB" in fstructure[check] else ""


class _Assembly:
    def __init__(self, tree: Sequence[AnnotatedNode], words: Sequence[str], unifier: Unifier):
        self.tree, self.words, self.unifier = tree, words, unifier
        self.units: list[int] = []
        for node in tree:
            self.units.append(self.units[node.mother] if node.annotation == HEAD else unifier.new())
        self.preterminals = [place for place, node in enumerate(tree) if node.entry]
        self.atoms: list[tuple[int, int, str, str]] = []
        """Each with its word, its unit and its attribute."""
        self.spelled: dict[tuple[int, str], list[str]] = {}
        self.unspoken: list[tuple[int, int, str, SemanticForm]] = []

    def apply(self, description: Description, place: int, own: int | None = None) -> None:
        """``own`` is a unit to stand for that of the node."""
        unifier, node = self.unifier, self.tree[place]
        variables: dict[int, int] = {}
        for address, variable in description.metavariables:
            if address == SELF:
                unit = self.units[place] if own is None else own
            else:
                unit = self.locate(place, address)
            if variables.setdefault(variable, unit) != unit:
                unifier.unify(variables[variable], unit)

        def unit_of(variable: int) -> int:
            if variable not in variables:
                variables[variable] = unifier.new()
            return variables[variable]

        for variable, attribute, value in description.equations:
            holder = variables[variable] if variable in variables else unit_of(variable)
            if type(value) is str:
                if value == WORD:
                    attribute, value = self.spell(holder, attribute, node.start)
                self.atoms.append((node.start, holder, attribute, value))
            elif type(value) is int:
                if value not in variables:
                    variables[value] = unifier.child(holder, attribute)
                    continue
                value = variables[value]
            elif type(value) is tuple:
                value = tuple([unit_of(m) if type(m) is int else m for m in value])
            elif type(value) is SemanticForm:
                if value.word is None:
                    self.unspoken.append((self.units[place], holder, attribute, value))
                    continue
                if not 0 <= (word := node.start + value.word) < len(self.words):
                    raise Dangling
                lemma = node.lemma if value.lemma == STEM else value.lemma
                value = SemanticForm(lemma, word, value.args, value.nonthematic)
            unifier.put(holder, attribute, value)

    def spell(self, unit: int, attribute: str, word: int) -> tuple[str, str]:
        """Two markers, as in *from under*, are no clash: the second is PFORM2."""
        atom = self.words[word].lower()
        earlier = self.spelled.setdefault((self.unifier.find(unit), attribute), [])
        if atom not in earlier:
            earlier.append(atom)
        number = earlier.index(atom) + 1
        return f"{attribute}{number}" if self.unifier.lenient and number > 1 else attribute, atom

    def locate(self, place: int, address: Address) -> int:
        tree, (start, offset, up) = self.tree, address
        if start == _MOTHER:
            place = tree[place].mother
        elif start != _SELF:
            word = offset + (tree[place].start if start == _FIRST_WORD else tree[place].end - 1)
            place = self.preterminals[word] if 0 <= word < len(self.words) else -1
        for _ in range(up):
            while place >= 0 and tree[place].annotation == HEAD:
                place = tree[place].mother
            place = tree[place].mother if place >= 0 else -1
        if place < 0:
            raise Dangling
        return self.units[place]

    def repeat_verb(self, gapped: int) -> None:
        """Give a gapped conjunct the entries of the first one's verb and auxiliaries."""
        tree, units = self.tree, self.units
        sisters = (n for n, node in enumerate(tree) if node.mother == tree[gapped].mother)
        first = next(n for n in sisters if tree[n].annotation != HEAD)
        if first == gapped:
            raise Dangling
        for place in self.preterminals:
            for part in tree[place].entry if units[place] == units[first] else ():
                self.apply(_without_agreement(part), place, units[gapped])

    def anchor_unspoken(self, whole: bool) -> None:
        unifier = self.unifier
        for clause, unit, attribute, form in self.unspoken:
            heads = [each.word for c in conjuncts(unifier, clause) for each in forms(unifier[c])]
            anchor = min((word for word in heads if word is not None), default=None)
            if anchor is None and whole:
                raise Dangling
            unifier.put(unit, attribute, form.anchored_at(anchor))

    def finished(self) -> tuple[Representation, list[Disagreement]]:
        fstructure, numbers = self.unifier.freeze()
        for unit in fstructure:
            if "PRT-FORM" in unit and type(form := unit.get(PRED)) is SemanticForm:
                unit[PRED] = replace(form, lemma=form.lemma + particle_suffix(unit, fstructure))
        daughters: list[list[Node]] = [[] for _ in range(len(self.tree) + 1)]
        for place in range(len(self.tree) - 1, -1, -1):
            cat, mother, start, _, _, entry, _ = self.tree[place]
            word, children = self.words[start] if entry else None, tuple(daughters[place][::-1])
            daughters[mother].append(Node(cat, numbers[self.units[place]], children, word))
        credits = sorted([(word, numbers[unit], name) for word, unit, name, _ in self.atoms])
        built = Representation(
            tuple(self.words),
            daughters[-1][0],
            fstructure,
            credits=tuple(map(Credit._make, credits)),
        )
        if self.unifier.lenient and "!" not in self.words[-1:]:
            self.mark_questions(fstructure, numbers)
        return built, self.disagreements(fstructure, numbers)

    def mark_questions(self, fstructure: FStructure, numbers: list[int]) -> None:
        places = zip(self.tree, self.units, strict=True)
        asking = {numbers[unit] for node, unit in places if node.cat == "CPint"}
        for number, unit in enumerate(fstructure):
            if unit.get(CLAUSE_TYPE) == STATEMENT and (number in asking or "FOCUS-INT" in unit):
                unit[CLAUSE_TYPE] = QUESTION

    def disagreements(self, fstructure: FStructure, numbers: list[int]) -> list[Disagreement]:
        found = []
        for clash in self.unifier.passed:
            unit, name = numbers[clash.unit], clash.attribute
            if name == CLAUSE_TYPE and QUESTION in (clash.old, clash.new):
                fstructure[unit][name] = QUESTION
                continue
            claims = [
                (w, atom) for w, at, a, atom in self.atoms if (numbers[at], a) == (unit, name)
            ]
            found.append(Disagreement(clash, unit, claims))
        return found


@lru_cache(maxsize=1 << 8)
def _without_agreement(entry: Description) -> Description:
    """In *Kim likes rice and we soup*, the verb agrees only where it is spoken."""
    paths = entry.paths(entry.variable(SELF))
    subject = {variable for path, variable in paths if path[:1] == (SUBJECT,)}
    return entry.only(each for each in entry.equations if each[0] not in subject)

"""From an annotated tree to its representation, with the real unifier."""

from collections.abc import Sequence

from lfgdop.dop.annotated.descriptions import (
    HEAD,
    STEM,
    WORD,
    Address,
    AnnotatedNode,
    Description,
    Start,
)
from lfgdop.dop.annotated.gaps import fill_gaps
from lfgdop.dop.annotated.particles import add_particles
from lfgdop.lfg import (
    Clash,
    Credit,
    Node,
    Representation,
    SemanticForm,
    Unifier,
    forms,
)
from lfgdop.lfg.distribution import conjuncts, distribute

CLAUSE_TYPE, STATEMENT = "CLAUSE-TYPE", "decl"


class Dangling(Exception):
    """A description speaks of a node or a gap that this tree does not have."""


class Disagreement(Clash):
    """A clash of atoms that was let pass. ``claims`` has each word that gave one, with its atom."""

    def __init__(self, clash: Clash, unit: int, claims: Sequence[tuple[int, str]]) -> None:
        super().__init__(unit, clash.attribute, clash.old, clash.new)
        self.claims = claims


def assemble(
    tree: Sequence[AnnotatedNode],
    words: Sequence[str],
    lenient: bool,
    whole: bool = True,
) -> tuple[Representation, list[Disagreement]]:
    """Solve all descriptions. Raises `Clash` or `Dangling`; returns the clashes let pass.

    A tree that is not ``whole`` is a fragment's, whose fillers may have their gaps outside it.
    """
    unifier = Unifier(lenient)
    units: list[int] = []
    for node in tree:
        units.append(units[node.mother] if node.annotation == HEAD else unifier.new())
    preterminals = [place for place, node in enumerate(tree) if node.entry]
    credits = []
    spelled: dict[tuple[int, str], list[str]] = {}
    unspoken: list[tuple[int, int, str, SemanticForm]] = []

    def locate(place: int, address: Address) -> int:
        if address.start == Start.MOTHER:
            place = tree[place].mother
        elif address.start != Start.SELF:
            node = tree[place]
            word = address.offset + (
                node.start if address.start == Start.FIRST_WORD else node.end - 1
            )
            place = preterminals[word] if 0 <= word < len(words) else -1
        for _ in range(address.up):
            while place >= 0 and tree[place].annotation == HEAD:
                place = tree[place].mother
            place = tree[place].mother if place >= 0 else -1
        if place < 0:
            raise Dangling
        return units[place]

    def apply(description: Description, place: int) -> None:
        node = tree[place]
        variables = _Variables(unifier)
        for address, variable in description.metavariables:
            unit = locate(place, address)
            if variables.setdefault(variable, unit) != unit:
                unifier.unify(variables[variable], unit)
        for holder, attribute, value in description.equations:
            if type(value) is int:
                value = variables[value]
            elif type(value) is SemanticForm and value.word is None:
                unspoken.append((units[place], variables[holder], attribute, value))
                continue
            elif type(value) is SemanticForm:
                word = node.start + (value.word or 0)
                if not 0 <= word < len(words):
                    raise Dangling
                lemma = node.lemma if value.lemma == STEM else value.lemma
                value = SemanticForm(lemma, word, value.args, value.nonthematic)
            elif type(value) is tuple:
                value = tuple([variables[m] if type(m) is int else m for m in value])
            else:
                if value == WORD:
                    value = words[node.start].lower()
                    # Two markers, as in "from under", are no clash: the second is PCASE2.
                    earlier = spelled.setdefault((unifier.find(variables[holder]), attribute), [])
                    earlier += [value] * (value not in earlier)
                    if lenient and (number := earlier.index(value)):
                        attribute += str(number + 1)
                credits.append((node.start, variables[holder], attribute, value))
            unifier.put(variables[holder], attribute, value)

    for place, node in enumerate(tree):
        if node.annotation != HEAD:
            apply(node.annotation, place)
        for part in node.entry:
            apply(part, place)
    for clause, unit, attribute, form in unspoken:
        heads = [each.word for c in conjuncts(unifier, clause) for each in forms(unifier[c])]
        anchor = min((word for word in heads if word is not None), default=None)
        if anchor is None and whole:
            raise Dangling
        unifier.put(unit, attribute, form.anchored_at(anchor))
    distribute(unifier)
    if not fill_gaps(unifier, units) and whole:
        raise Dangling
    fstructure, numbers = unifier.freeze()
    add_particles(fstructure)
    daughters: list[list[Node]] = [[] for _ in range(len(tree) + 1)]
    for place in range(len(tree) - 1, -1, -1):
        node = tree[place]
        word = words[node.start] if node.entry else None
        children = tuple(daughters[place][::-1])
        daughters[node.mother].append(Node(node.cat, numbers[units[place]], children, word))
    credited = tuple(sorted([Credit(word, numbers[unit], name) for word, unit, name, _ in credits]))
    clashes = []
    for clash in unifier.passed:
        slot = numbers[clash.unit], clash.attribute
        if clash.attribute == CLAUSE_TYPE and STATEMENT in (clash.old, clash.new):
            # Only the verb says that its clause is a statement, and only for want of a sign.
            fstructure[slot[0]][CLAUSE_TYPE] = clash.new if clash.old == STATEMENT else clash.old
            continue
        claims = [(w, atom) for w, unit, name, atom in credits if (numbers[unit], name) == slot]
        clashes.append(Disagreement(clash, slot[0], claims))
    return Representation(tuple(words), daughters[-1][0], fstructure, credits=credited), clashes


class _Variables(dict[int, int]):
    """The unit of each variable, made on first mention."""

    def __init__(self, unifier: Unifier) -> None:
        self.unifier = unifier

    def __missing__(self, variable: int) -> int:
        unit = self[variable] = self.unifier.new()
        return unit

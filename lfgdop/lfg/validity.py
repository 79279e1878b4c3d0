"""The conditions that a valid representation meets. Uniqueness is the unifier's job."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from lfgdop.lfg.representation import (
    MEMBERS,
    FStructure,
    Node,
    Representation,
    Value,
    forms,
    links,
)


@dataclass(frozen=True, slots=True)
class Violation:
    condition: str
    unit: int
    detail: str

    def __str__(self) -> str:
        return f"unit {self.unit}: {self.condition}: {self.detail}"


def governable_functions(corpus: Iterable[Representation]) -> frozenset[str]:
    """The functions that any semantic form in the corpus governs."""
    return frozenset(
        function
        for representation in corpus
        for unit in representation.fstructure
        for form in forms(unit)
        for function in form.governed
    )


def violations(
    representation: Representation,
    governable: frozenset[str],
    roots: Collection[str] | None = None,
) -> Iterator[Violation]:
    """Every way in which a representation is not valid. ``roots`` are the root categories."""
    fstructure, tree = representation.fstructure, representation.cstructure
    thematic: set[int] | None = None
    projected = _projected(fstructure, representation.root)
    for number, unit in enumerate(fstructure):
        if number in projected:
            continue
        own = forms(unit)
        governed = []
        for form in own:
            if form.word is None:
                yield Violation("completeness", number, f"no word anchors '{form}'")
            for function in form.governed:
                governed.append(function)
                if function not in unit:
                    yield Violation("completeness", number, f"'{form}' lacks its {function}")
                elif function in form.args and not has_form(unit[function], fstructure, ()):
                    detail = f"the {function} of '{form}' has no semantic form"
                    yield Violation("completeness", number, detail)
                elif function not in form.args and has_form(unit[function], fstructure, ()):
                    thematic = _thematic(fstructure) if thematic is None else thematic
                    if not thematic.issuperset(_members(unit[function], fstructure)):
                        detail = f"the {function} of '{form}' has a semantic form but no role"
                        yield Violation("coherence", number, detail)
        if governable.isdisjoint(unit):
            continue
        for function in sorted(governable.intersection(unit).difference(governed)):
            governor = f"'{own[0]}' does not govern" if own else "no semantic form governs"
            yield Violation("coherence", number, f"{governor} {function}")
    if tree:
        yield from _nonbranching(tree)
        if roots is not None and tree.cat not in roots:
            yield Violation("root", tree.f, f"no corpus tree has {tree.cat} as its root")


def has_form(value: Value, fstructure: FStructure, enclosing: tuple[int, ...]) -> bool:
    if isinstance(value, tuple):
        return bool(value) and all(has_form(member, fstructure, enclosing) for member in value)
    if not isinstance(value, int) or value in enclosing:
        return False
    unit = fstructure[value]
    return bool(forms(unit)) or has_form(unit.get(MEMBERS, ()), fstructure, (*enclosing, value))


def _projected(fstructure: FStructure, root: int) -> set[int]:
    """The units of a grammar's other projections, such as ``s::``, which are no f-structure."""

    def reached(starts: list[int]) -> set[int]:
        found = set(starts)
        for unit in starts:
            new = {to for name, to in links(fstructure[unit]) if not name.endswith("::")} - found
            found |= new
            starts += new
        return found

    if not any(name.endswith("::") for name in set().union(*fstructure)):
        return set()
    starts = [to for unit in fstructure for name, to in links(unit) if name.endswith("::")]
    return reached(starts) - reached([root])


def _thematic(fstructure: FStructure) -> set[int]:
    """The units that some semantic form gives a role, or that need none.

    A closed PREDLINK gives a role to what it is said of. ParGram marks with ``REF -`` a reflexive
    that has a form and refers to nothing.
    """
    idle = {number for number, unit in enumerate(fstructure) if unit.get("REF") == "-"}
    return idle | {
        member
        for unit in fstructure
        for form in forms(unit)
        for function in (form.governed if "PREDLINK" in form.args else form.args)
        if function in unit
        for member in _members(unit[function], fstructure)
    }


def _members(value: Value, fstructure: FStructure) -> list[int]:
    """The units with a semantic form that a value is or, through sets, holds."""
    reached = [each for each in (value if type(value) is tuple else (value,)) if type(each) is int]
    for unit in reached:
        members = (member for name, member in links(fstructure[unit]) if name == MEMBERS)
        reached += [member for member in members if member not in reached]
    return [unit for unit in reached if forms(fstructure[unit])]


def _nonbranching(tree: Node) -> Iterator[Violation]:
    for node in tree.walk():
        below = node
        while len(below.children) == 1:
            below = below.children[0]
            if below.cat == node.cat:
                detail = f"{node.cat} dominates {node.cat} through only-daughters"
                yield Violation("nonbranching dominance", node.f, detail)
                break

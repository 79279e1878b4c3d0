"""Whether a list of clauses is a DRS, by the conditions that Counter checks on the PMB."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lfgdop.errors import LimitError
from lfgdop.limits import MAX_BOXES
from lfgdop.meaning import Drs

COMPARISONS = frozenset(
    {"APX", "EQU", "LEQ", "LES", "NEQ", "TAB", "TIN", "TPR"}
    | {"STI", "STO", "SXN", "SXP", "SXY", "SY1", "SY2", "SZN", "SZP"}
)
_ROLE_NAMES = """
    Affector Agent Asset Attribute Beneficiary Cause Causer ClockTime Co-Agent Co-Patient Co-Theme
    Colour Content ContentOf Context Creator DayOfMonth DayOfWeek Decade Destination Duration
    Equal Experiencer Extent Finish Frequency Goal Instrument Location MadeOf Manner Material
    Measure MonthOfYear Name Of Order Owner Part PartOf Participant Path Patient Pivot
    Precondition Product Quantity Recipient Result Role Source Start Stimulus Theme Time Title
    Topic Unit User Value YearOfCentury
"""
ROLES = frozenset(_ROLE_NAMES.split())
DISCOURSE_RELATIONS = frozenset(
    {"BACKGROUND", "COMMENTARY", "CONTINUATION", "CONTRAST", "ELABORATION", "EXPLANATION"}
    | {"INSTANCE", "NARRATION", "PARALLEL", "PRECONDITION", "RESULT", "TOPIC"}
)

BOX, REFERENT, TERM, SENSE = "box", "referent", "referent or constant", "sense"
ARGUMENTS: dict[str, tuple[str, ...]] = {
    "REF": (REFERENT,),
    "PRP": (REFERENT, BOX),
    **dict.fromkeys(("DRS", "NEC", "NOT", "POS"), (BOX,)),
    **dict.fromkeys(("DIS", "DUP", "IMP", *DISCOURSE_RELATIONS), (BOX, BOX)),
    **dict.fromkeys(COMPARISONS | ROLES, (TERM, TERM)),
}
"""What follows the box and the operator in PMB 2.2.0. Any other operator is a concept."""

PRESUPPOSITION = "PRESUPPOSITION"
LATER_ROLES = ROLES | {"Bearer", "Consumer", "Degree", "Instance", "Operand", "Player", "Sub"}
_BOX_RELATIONS = (
    DISCOURSE_RELATIONS
    | {"ALTERNATION", "ATTRIBUTION", "CONDITION", "CONSEQUENCE", "NECESSITY", "NEGATION"}
    | {"POSSIBILITY", "SOURCE", PRESUPPOSITION}
)
LATER_ARGUMENTS: dict[str, tuple[str, ...]] = {
    **{operator: kinds for operator, kinds in ARGUMENTS.items() if operator != "DRS"},
    **dict.fromkeys(_BOX_RELATIONS, (BOX,)),
    **dict.fromkeys(LATER_ROLES | {f"{role}Of" for role in LATER_ROLES}, (TERM, TERM)),
    "Proposition": (REFERENT, BOX),
}
"""The same from PMB 3.0.0 on, where one box stands in a relation to another, not around it."""
Release = Mapping[str, tuple[str, ...]]
"""`ARGUMENTS` or `LATER_ARGUMENTS`."""
_CONCEPT_ARGUMENTS = (SENSE, TERM)
_SENSE = re.compile(r'"[nvar]\.\d\d"')


class _IllFormed(Exception):
    pass


@dataclass(slots=True)
class _Box:
    declared: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    nested: set[str] = field(default_factory=set)
    following: set[str] = field(default_factory=set)
    segments: set[str] = field(default_factory=set)
    related: set[str] = field(default_factory=set)


def is_constant(term: str) -> bool:
    return len(term) > 1 and term[0] == term[-1] == '"'


def is_concept(clause: tuple[str, ...]) -> bool:
    return len(clause) == 4 and bool(_SENSE.fullmatch(clause[2]))


def is_lemma(name: str) -> bool:
    """Whether a concept may be called so, from PMB 3.0.0 on."""
    return name[:1].isalnum() or name[:1] in (".", "'")


def release_of(drss: Iterable[Drs]) -> Release:
    """The release whose operators fit more of the clauses."""
    uses = Counter((c[1], len(c) - 2) for drs in drss for c in drs.clauses if len(c) > 2)

    def fitting(release: Release) -> int:
        return sum(n for (name, arity), n in uses.items() if len(release.get(name, ())) == arity)

    return max(ARGUMENTS, LATER_ARGUMENTS, key=fitting)


def fault(drs: Drs, release: Release | None = None) -> str | None:
    """Why the DRS is ill-formed, or None if it is well-formed. By default, in its own release."""
    release = release or release_of([drs])
    try:
        boxes = _boxes(drs, release)
        below = _subordination(boxes)
        (_check_main_box if release is ARGUMENTS else _check_connected)(boxes, below)
    except _IllFormed as reason:
        return str(reason)
    return None


def _boxes(drs: Drs, release: Release) -> dict[str, _Box]:
    boxes: dict[str, _Box] = defaultdict(_Box)
    for clause in drs.clauses:
        kinds = _kinds(clause, release)
        box, operator, inner = boxes[clause[0]], clause[1], []
        for kind, argument in zip(kinds, clause[2:], strict=True):
            if kind == BOX:
                inner.append(boxes[argument])
                if operator not in _BOX_RELATIONS:
                    box.nested.add(argument)
                else:
                    (box.related if release is ARGUMENTS else box.following).add(argument)
            elif not is_constant(argument):
                (box.declared if operator == "REF" else box.used).add(argument)
            elif kind == REFERENT:
                raise _IllFormed(f"{operator} takes a referent, not {argument}")
        if operator == "DRS":
            box.segments.add(clause[2])
        elif operator in ("IMP", "DUP"):
            inner[0].following.add(clause[3])
    declared = set().union(*[box.declared for box in boxes.values()])
    for name, box in boxes.items():
        if name in declared or is_constant(name):
            raise _IllFormed(f"{name} is a box, and also a referent or a constant")
        if unbound := box.used - declared:
            raise _IllFormed(f"the referent {min(unbound)} is not bound")
        if box.segments != box.related:
            raise _IllFormed(f"the DRS children of {name} are not those that it relates")
    return boxes


def _kinds(clause: tuple[str, ...], release: Release) -> tuple[str, ...]:
    if release is LATER_ARGUMENTS and clause[1:2] == ("Name",) and not is_constant(clause[-1]):
        raise _IllFormed(f"a name must be a constant: {' '.join(clause)}")
    if is_concept(clause) and (release is ARGUMENTS or is_lemma(clause[1])):
        return _CONCEPT_ARGUMENTS
    kinds = release.get(clause[1]) if len(clause) > 2 else None
    if kinds is None:
        raise _IllFormed(f"no known operator, nor a concept with a sense: {' '.join(clause)}")
    if len(kinds) != len(clause) - 2:
        raise _IllFormed(f"{clause[1]} takes {len(kinds)} argument(s): {' '.join(clause)}")
    return kinds


def _subordination(boxes: dict[str, _Box]) -> dict[str, set[str]]:
    """The boxes that lie below each box."""
    if len(boxes) > MAX_BOXES:
        raise LimitError(f"a DRS has {len(boxes):,} boxes, and the limit is {MAX_BOXES}")
    below = {name: box.nested | box.following for name, box in boxes.items()}
    for name, box in boxes.items():
        if free := box.used - box.declared:
            for other, declaring in boxes.items():
                if not free.isdisjoint(declaring.declared):
                    below[other].add(name)
    while True:
        for middle, lowest in below.items():
            for lower in below.values():
                if middle in lower:
                    lower |= lowest
        for name, lower in below.items():
            if name in lower:
                raise _IllFormed(f"the box {name} is subordinate to itself")
        raised = [
            (outside, parent)
            for parent, box in boxes.items()
            if box.nested
            for outside, lower in below.items()
            if not lower.isdisjoint(box.nested)
            and outside != parent
            and outside not in below[parent]
            and parent not in lower
        ]
        if not raised:
            return below
        for outside, parent in raised:
            below[outside].add(parent)


def _check_main_box(boxes: dict[str, _Box], below: dict[str, set[str]]) -> None:
    outer = set(boxes).difference(*[box.nested for box in boxes.values()])
    if not any(all(main in below[other] for other in outer - {main}) for main in outer):
        raise _IllFormed("no main box lies below all the other outer boxes")


def _check_connected(boxes: dict[str, _Box], below: dict[str, set[str]]) -> None:
    reached = list(boxes)[:1]
    for box in reached:
        near = (other for other in boxes if other in below[box] or box in below[other])
        reached += [other for other in near if other not in reached]
    if len(reached) < len(boxes) or not boxes:
        raise _IllFormed("the boxes are not all connected")

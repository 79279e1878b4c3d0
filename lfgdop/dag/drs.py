"""DRS clauses as a DAG, and back."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count

from lfgdop.dag import boxes
from lfgdop.dag.boxes import ANY_CONCEPT, ANY_SENSE, BOX, SENSE, Boxed
from lfgdop.dag.graph import CONSTANT, NODE, Dag, Link, Vertex, tree_links
from lfgdop.errors import InputError
from lfgdop.meaning import Drs, wellformed
from lfgdop.meaning.wellformed import (
    ARGUMENTS,
    DISCOURSE_RELATIONS,
    PRESUPPOSITION,
    REFERENT,
    TERM,
    Release,
    fault,
    is_concept,
    is_constant,
    is_lemma,
)

Clause = tuple[str, ...]
_FURTHER, _ALSO = "also", "ALSO"
"""The kind of a vertex that holds a further concept of a referent, and the edge to it."""
_IN_SECOND = "@2"
"""Ends the label of a role whose clause is in the box of its second argument."""
_TWO_BOXES = (wellformed.BOX, wellformed.BOX)


def to_dag(
    drs: Drs, release: Release = ARGUMENTS, anchors: Mapping[Clause, int | None] | None = None
) -> Dag:
    """What a box is presupposed by is left out, since it follows from where its referents are.

    A concept is anchored at its clause's word, if ``anchors`` has that.
    """
    clauses = list(dict.fromkeys(drs.clauses))
    for clause in clauses:
        kinds = release.get(clause[1], ()) if len(clause) > 2 else ()
        if not is_concept(clause) and (not kinds or len(kinds) != len(clause) - 2):
            raise InputError(f"not a DRS clause: {' '.join(clause)}")
    reader = _Reader(clauses)
    for clause in clauses:
        if clause[1] == "REF":
            reader.vertex(clause[2], clause)
    for clause in filter(is_concept, clauses):
        reader.concept(clause, anchors.get(clause) if anchors else None)
    for clause in clauses:
        if not is_concept(clause) and clause[1] not in ("REF", "DRS", PRESUPPOSITION):
            reader.condition(clause, release[clause[1]])
    presupposed = {reader.numbers.get(c[0]) for c in clauses if c[1] == PRESUPPOSITION}
    reader.boxed.root = _main_box(reader.boxed, presupposed)
    return boxes.to_dag(reader.boxed)


def is_held_exactly(drs: Drs, release: Release = ARGUMENTS) -> bool:
    """Not so if, for one, a condition sits in the box of neither of its arguments."""
    return _unnamed(drs) == _unnamed(from_dag(to_dag(drs, release), release))


def _unnamed(drs: Drs) -> Counter[tuple]:
    """The clauses, with each variable known only by the clauses around it."""
    clauses = set(drs.clauses)
    terms = {name for box, _, *names in clauses for name in (box, *names)}
    colours = {name: 0 for name in terms if not is_constant(name)}

    def coloured(clause: Clause) -> tuple:
        box, operator, *names = clause
        return colours[box], operator, *(colours.get(name, name) for name in names)

    for _ in range(2):
        colours = {
            name: hash(frozenset((coloured(c), c.index(name)) for c in clauses if name in c))
            for name in colours
        }
    return Counter(map(coloured, clauses))


class _Reader:
    def __init__(self, clauses: list[Clause]) -> None:
        self.boxed = Boxed()
        self.numbers: dict[str, int] = {}
        self._last_operands: dict[int, int] = {}
        # The Parallel Meaning Bank lists clauses in the order of their words.
        self._places = {clause: (n + 0.5) / len(clauses) for n, clause in enumerate(clauses)}

    def vertex(self, name: str, clause: Clause, is_box: bool = False) -> int:
        """The vertex of a variable, which is made at its first clause, or of a new constant."""
        boxed, place = self.boxed, self._places[clause]
        if is_constant(name):
            return boxed.add(Vertex(CONSTANT, name[1:-1], place=place))
        if name not in self.numbers:
            kind = BOX if is_box else name[0] if name[0] in "espt" else NODE
            self.numbers[name] = boxed.add(Vertex(kind, None if is_box else "", place=place))
            if not is_box:
                boxed.homes[self.numbers[name]] = self._box(clause)
        return self.numbers[name]

    def _box(self, clause: Clause) -> int:
        return self.vertex(clause[0], clause, is_box=True)

    def concept(self, clause: Clause, anchor: int | None) -> None:
        _, concept, sense, name = clause
        if is_constant(name):
            return
        boxed, number = self.boxed, self.vertex(name, clause)
        kind = boxed.vertices[number].kind
        tags = ((SENSE, sense[1:-1]),)
        named = Vertex(kind, concept, tags, anchor=anchor, place=self._places[clause])
        if boxed.vertices[number].label == "":
            boxed.vertices[number] = named
        else:
            first, number = number, boxed.add(named._replace(kind=_FURTHER))
            boxed.links.append(Link(first, _ALSO, number))
        boxed.homes[number] = self._box(clause)

    def condition(self, clause: Clause, kinds: tuple[str, ...]) -> None:
        """A role, a comparison or an operator. Its second operand may be the next one's first."""
        box, operator = self._box(clause), clause[1]
        homes, links = self.boxed.homes, self.boxed.links
        *first, last = (
            self.vertex(name, clause, kind == wellformed.BOX)
            for name, kind in zip(clause[2:], kinds, strict=True)
        )
        if kinds == _TWO_BOXES:
            if self._last_operands.get(box) != first[0]:
                links.append(Link(box, operator + "1", first[0]))
            links.append(Link(box, operator + "2", last))
            self._last_operands[box] = last
        elif first:
            moved = homes.get(last) == box != homes.get(first[0], box)
            links.append(Link(first[0], operator + _IN_SECOND * moved, last))
        else:
            links.append(Link(box, operator, last))


def _main_box(boxed: Boxed, presupposed: set[int | None]) -> int:
    """The outer box that the others serve: it uses their referents, and they do not use its."""
    owners = {n: boxed.homes.get(n, n) for n in range(len(boxed.vertices))}
    outer = {link.target: owners[link.source] for link in boxed.links if boxed.is_box(link.target)}
    candidates = [n for n in owners if boxed.is_box(n) and n not in outer]
    if not candidates:
        raise InputError("the DRS has no outermost box")

    def outermost(number: int) -> int:
        box = owners[number]
        for _ in outer:
            box = outer.get(box, box)
        return box

    serving = set()
    for source, label, target in boxed.links:
        user, used = (target, source) if label.endswith((_IN_SECOND, _ALSO)) else (source, target)
        if user in boxed.homes and used in boxed.homes and outermost(user) != outermost(used):
            serving.add(outermost(used))
    sizes = [outermost(referent) for referent in boxed.homes]
    return max(
        candidates, key=lambda box: (box not in presupposed, box not in serving, sizes.count(box))
    )


def from_dag(dag: Dag, release: Release = ARGUMENTS) -> Drs:
    """A well-formed DRS for any DAG: the one it stands for, or else one that is close to it."""
    return next(drs for drs in _readings(dag, release) if not fault(drs, release))


def _readings(dag: Dag, release: Release) -> Iterator[Drs]:
    """The DRS, then versions with presuppositions accommodated and with references dropped."""
    boxed, mains = boxes.from_dag(dag)
    links = _operators_paired(boxed, release)
    nested = {boxed.root, *(link.target for link in links)}
    mothers = {link.target: link.source for link in tree_links(dag)}
    # A box that lost its operator gives its contents to the box around it.
    merged = {n: mains[mothers[n]] for n in mothers if boxed.is_box(n) and n not in nested}
    presupposed = {box: mains[box] for box in boxed.homes.values() if box >= len(dag)}
    presupposed.pop(boxed.root, None)
    references = [
        link
        for link in links
        if mothers.get(link.target) != link.source and mothers.get(link.source) != link.target
    ]
    if PRESUPPOSITION in release:
        links += _presuppositions(boxed, links, mains)
    yield _clauses(boxed, links, merged)
    for box, main in presupposed.items():
        yield _clauses(boxed, links, merged | {box: main})
    for moved in (merged, merged | presupposed):
        for kept in ([x for x in links if x != dropped] for dropped in [None, *references]):
            yield _clauses(boxed, kept, moved)
    yield _clauses(boxed, [x for x in links if x not in references], merged | presupposed)
    flat = {n: boxed.root for n in range(len(boxed.vertices)) if boxed.is_box(n)}
    del flat[boxed.root]
    yield _clauses(boxed, [link for link in links if not boxed.is_box(link.target)], flat)
    yield Drs((("b1", "REF", "x1"), ("b1", ANY_CONCEPT, f'"{ANY_SENSE}"', "x1")))


def _presuppositions(boxed: Boxed, links: list[Link], mains: dict[int, int]) -> list[Link]:
    """A presupposed box serves the presupposed boxes that use it, and the first other that does."""
    homes, presupposed = boxed.homes, set(boxed.presupposed()) & set(boxed.homes.values())
    users: dict[int, set[int]] = {box: set() for box in sorted(presupposed)}
    for source, label, target in links:
        user, used = (target, source) if label.endswith((_IN_SECOND, _ALSO)) else (source, target)
        if user in homes and homes.get(used) in users and homes[user] != homes[used]:
            users[homes[used]].add(homes[user])
    return [
        Link(box, PRESUPPOSITION, user)
        for box, found in users.items()
        for user in sorted(found & presupposed) + sorted(found - presupposed)[:1] or [mains[box]]
    ]


def _operators_paired(boxed: Boxed, release: Release) -> list[Link]:
    """The links whose ends are of the right kinds, less operands that have no partner."""
    kept: list[Link] = []
    operands: dict[int, Link] = {}
    paired = set()
    for link in boxed.links:
        source, label, target = link
        ends = boxed.is_box(source), boxed.is_box(target)
        kinds = release.get(label.removesuffix(_IN_SECOND))
        if label.startswith("Name") and not boxed.is_constant(target):
            continue
        if label[-1:] in "12" and release.get(label[:-1]) == _TWO_BOXES and all(ends):
            if label[-1] == "2" and source in operands:
                paired |= {operands[source], link}
            operands[source] = link
            kept.append(link)
        elif (
            (kinds == (TERM, TERM) and not any(ends) and {source, target} & boxed.homes.keys())
            or (kinds == (wellformed.BOX,) and all(ends))
            or (kinds == (REFERENT, wellformed.BOX) and source in boxed.homes and ends[1])
            or (label == _ALSO and {source, target} <= boxed.homes.keys())
        ):
            kept.append(link)
    lone = _operands(kept) - paired
    return [link for link in kept if link not in lone]


def _operands(links: list[Link]) -> set[Link]:
    return {link for link in links if ARGUMENTS.get(link.label[:-1]) == _TWO_BOXES}


def _clauses(boxed: Boxed, links: list[Link], merged: dict[int, int]) -> Drs:
    same = {x.target: x.source for x in links if x.label == _ALSO and x.source < x.target}
    names: dict[int, str] = {}
    counters: dict[str, Iterator[int]] = {}

    def name(number: int) -> str:
        while number in merged or number in same:
            number = merged.get(number, same.get(number, number))
        vertex = boxed.vertices[number]
        if boxed.is_constant(number):
            return f'"{_field(vertex.label)}"'
        if number not in names:
            letter = NODE if vertex.kind == _FURTHER else vertex.kind
            names[number] = f"{letter}{next(counters.setdefault(letter, count(1)))}"
        return names[number]

    name(boxed.root)
    clauses: list[Clause] = []
    for referent, box in boxed.homes.items():
        vertex = boxed.vertices[referent]
        if referent not in same:
            clauses.append((name(box), "REF", name(referent)))
        if vertex.label:
            sense = f'"{vertex.tag(SENSE) or ANY_SENSE}"'
            lemma = _field(vertex.label)
            clauses.append(
                (name(box), lemma if is_lemma(lemma) else ANY_CONCEPT, sense, name(referent))
            )
    operands, previous = _operands(links), dict[int, int]()
    for link in links:
        source, label, target = link
        if link in operands:
            if label[-1] == "2" and source in previous:
                pair = name(previous[source]), name(target)
                if label[:-1] in DISCOURSE_RELATIONS:
                    clauses += [(name(source), "DRS", segment) for segment in pair]
                clauses.append((name(source), label[:-1], *pair))
            previous[source] = target
        elif boxed.is_box(source):
            if label != PRESUPPOSITION or name(source) != name(target):
                clauses.append((name(source), label, name(target)))
        elif label != _ALSO:
            ends = (target, source) if label.endswith(_IN_SECOND) else (source, target)
            box = next(boxed.homes[end] for end in ends if end in boxed.homes)
            clauses.append((name(box), label.removesuffix(_IN_SECOND), name(source), name(target)))
    return Drs(tuple(sorted(dict.fromkeys(clauses), key=lambda c: (len(c[0]), c[0]))))


def _field(text: str | None) -> str:
    """Copied text as one field of a clause."""
    return "~".join((text or "").replace('"', " ").replace("%", " ").split()) or ANY_CONCEPT

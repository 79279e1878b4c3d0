"""How one analysis differs from another, as marks and in words, and where a fragment lies in one.

Of the two readings of *Lee saw the sailor with the telescope*, the second is summed up as
"with: ADJUNCT of sailor, not of saw".
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from lfgdop.lfg import (
    CHECK,
    MEMBERS,
    PRED,
    Node,
    Representation,
    SemanticForm,
    forms,
    identity,
    links,
)
from lfgdop.lfg.ignoring import without
from lfgdop.lfg.triples import SET, Head, Triple, placed_triples
from lfgdop.text import normalize
from lfgdop.views.branches import quoted, whole_of
from lfgdop.views.marks import Mark, Span, spans
from lfgdop.views.matrix import typeset, typeset_atom

_FILLERS = ("TOPIC", "TOPIC-REL", "FOCUS-INT")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Parts:
    """What an analysis is made of: its triples, semantic forms and nodes, each with its mark."""

    def __init__(self, shown: Representation, preds_only: bool = False) -> None:
        """``preds_only`` keeps just the functions, as the measure ``preds`` does."""
        self.shown, self.names = shown, distinct_names(shown.words)
        self.placed: list[tuple[Hashable, Mark]] = [
            (triple, place)
            for triple, place in placed_triples(shown)
            if not preds_only or type(triple.value) is Head
        ]
        for number, unit in enumerate(() if preds_only else shown.fstructure):
            self.placed += [(v, (number, a)) for a, v in unit.items() if type(v) is SemanticForm]
        self.nodes = list(spans(shown.cstructure)) if shown.cstructure and not preds_only else []
        self.placed += [(span, span) for _, span in self.nodes]

    @cached_property
    def counts(self) -> Counter[Hashable]:
        return Counter(part for part, _ in self.placed)

    @cached_property
    def implied(self) -> set[Triple]:
        """A set's feature or filler as each member's, and one that all members have as its own."""
        features: dict[Head, dict[str, Head | str]] = defaultdict(dict)
        members: dict[Head, set[Head]] = defaultdict(set)
        for part in self.counts:
            if isinstance(part, Triple) and (type(part.value) is str or part.relation in _FILLERS):
                features[part.head][part.relation] = part.value
            elif isinstance(part, Triple) and part.relation == MEMBERS:
                members[part.head].add(cast(Head, part.value))
        found = set()
        for whole, inside in members.items():
            for name, value in features[whole].items():
                if not any(name in features[member] for member in inside):
                    found |= {Triple(name, member, value) for member in inside}
            for name, value in features[next(iter(inside))].items():
                if name not in features[whole] and all(
                    features[member].get(name) == value for member in inside
                ):
                    found.add(Triple(name, whole, value))
        return found

    @cached_property
    def coordinations(self) -> list[str]:
        """Each outermost one by its heads and conjunctions, as in "[John or Mary] and Bill"."""
        units, tree = self.shown.fstructure, self.shown.cstructure
        members = {
            number: [member for name, member in links(unit) if name == MEMBERS]
            for number, unit in enumerate(units)
            if MEMBERS in unit and not forms(unit)
        }
        leaves = list(enumerate(tree.leaves())) if tree else []

        def spelled(number: int, enclosing: tuple[int, ...]) -> tuple[int, str]:
            if number not in members or number in enclosing:
                places = [form.word for form in forms(units[number]) if form.word is not None]
                return (places[0], self.names[places[0]]) if places else (-1, "…")
            conjuncts = sorted(spelled(each, (*enclosing, number)) for each in members[number])
            first, last = (conjuncts[n][0] if conjuncts else -1 for n in (0, -1))
            between = [(n, leaf.word or "") for n, leaf in leaves if leaf.f == number]
            between = [(n, word) for n, word in between if first < n < last]
            joint = " " if between else f" {units[number].get('COORD-FORM', '&')} "
            text = joint.join(word for _, word in sorted(conjuncts + between)).replace(" ,", ",")
            return first, f"[{text}]" if enclosing else text

        inner = {member for inside in members.values() for member in inside}
        return [text for _, text in sorted(spelled(n, ()) for n in members if n not in inner)]

    def beyond(self, other: "Parts") -> list[tuple[Hashable, Mark]]:
        """The parts that the other lacks. Nodes count only if it has a tree."""
        extra = (self.counts - other.counts).keys() - other.implied
        return [
            (part, mark)
            for part, mark in self.placed
            if part in extra and (other.nodes or type(part) is not Span)
        ]

    def name(self, head: Head, beside: Head | str = "") -> str:
        """The word, and which of its units is meant where that is not plain."""
        if head.word is None:
            return f"({head.kind})"
        twins = isinstance(beside, Head) and beside.word == head.word
        if twins and head.kind == "pro":
            return "pro"
        gloss = {SET: "and its conjuncts", "pro": "pro"}.get(head.kind, head.kind * twins)
        return self.names[head.word] + f" ({gloss})" * bool(gloss)

    def quote(self, span: Span) -> str:
        return quoted(self.names[span.start : span.end])


def distinct_names(words: Sequence[str]) -> list[str]:
    """A word that occurs more than once has a subscript that says which occurrence it is."""
    totals, seen = Counter(words), Counter[str]()
    names = []
    for word in words:
        seen[word] += 1
        names.append(
            word
            + str(seen[word]).translate(_SUBSCRIPTS) * (totals[word] > 1 and word[:1].isalnum())
        )
    return names


def function_name(relation: str) -> str:
    return relation.replace(".", " ").replace(MEMBERS, "conjunct")


def differences(shown: Representation, other: Representation) -> set[Mark]:
    """The triples, semantic forms and nodes of ``shown`` that ``other`` lacks."""
    return {mark for _, mark in Parts(shown).beyond(Parts(other))}


class Line(str):
    """Points on one line. Where it ends in "and 22 more", a page can open the ``rest``."""

    start: str
    more: str
    rest: Sequence[str]

    @classmethod
    def of(cls, points: Sequence[str], most: int, opening: str) -> "Line":
        rest = points[most:] if len(points) > most + 1 else []
        start = opening + ("; ".join(points[: len(points) - len(rest)]) or "the same")
        more = f"and {len(rest)} more"
        line = cls(f"{start}; {more}" if rest else start)
        line.start, line.more, line.rest = start, more, rest
        return line


class Contrast(NamedTuple):
    """``points`` say what differs, the weightiest first. The ``leading`` say who does what."""

    points: list[str]
    marked: set[Mark]
    leading: int

    def gist(self) -> str:
        """Without the brackets and features that follow from another function."""
        return Line.of(self.points[: self.leading or None], 2, "")

    def line(self, most: int = 3, opening: str = "") -> Line:
        return Line.of(self.points, most, opening)


def contrast(ours: Parts, theirs: Parts) -> Contrast:
    """What ours has that theirs lacks is marked, and so is where it lacks what theirs has."""
    gained, lost = ours.beyond(theirs), theirs.beyond(ours)
    marked = {mark for _, mark in gained}
    changes: dict[tuple[int, str], tuple[list, list]] = defaultdict(lambda: ([], []))
    for side, (parts, found) in enumerate([(ours, gained), (theirs, lost)]):
        for part in dict.fromkeys(part for part, _ in found):
            topic, statement = _statement(part, parts)
            changes[topic][side].append(statement)
    for part, _ in lost:
        if not changes[_statement(part, theirs)[0]][0] and not (type(part) is Span and marked):
            marked.add(_place_of_gap(part, ours))
    topics = sorted(changes, key=lambda topic: (topic[0], _remoteness(*changes[topic])))
    points = [_point(topic, *changes[topic]) for topic in topics if topic[0] != _CONJUNCT]
    functions = sum(kind == _FUNCTION for kind, _ in changes)
    grouping = _grouping(ours, theirs) if any(kind == _CONJUNCT for kind, _ in changes) else ""
    if grouping:
        points.insert(0, grouping)
    if list(map(normalize, ours.shown.words)) != list(map(normalize, theirs.shown.words)):
        points.insert(0, f"other words: {' '.join(ours.shown.words)}")
    if (
        not points
        and (ours.counts == theirs.counts or marked)
        and ours.nodes
        and theirs.nodes
        and identity(without(ours.shown, [CHECK])) != identity(without(theirs.shown, [CHECK]))
    ):
        points.append("other units are shared, or nodes map to other units")
        pairs = zip(ours.nodes, theirs.nodes, strict=True)
        marked.update(span for (a, span), (b, _) in pairs if a.f != b.f or a.cat != b.cat)
    return Contrast(points, marked, functions + bool(grouping))


_FUNCTION, _FORM, _CATEGORY, _BRACKET, _FEATURE, _CONJUNCT = range(6)
_WHO_DOES_WHAT = ("SUBJ", "OBJ", "OBL", "PREDLINK", "COMP", "XCOMP", "ADJUNCT", "XADJUNCT")


def _remoteness(has: list[tuple[str, str]], lacks: list[tuple[str, str]]) -> int:
    """Subjects and objects come first, then other arguments and adjuncts, then the rest."""
    ranks = (
        rank
        for rank, function in enumerate(_WHO_DOES_WHAT)
        if any(said.startswith(function) for said, _ in has + lacks)
    )
    return next(ranks, len(_WHO_DOES_WHAT))


def _grouping(ours: Parts, theirs: Parts) -> str:
    has, lacks = (
        " / ".join(each for each in one.coordinations if each not in other.coordinations)
        for one, other in ((ours, theirs), (theirs, ours))
    )
    if has and lacks:
        return f"{has}, not {lacks}"
    return f"{has or lacks}: {'not ' * (not has)}coordinated" if has or lacks else ""


def _statement(part: Hashable, parts: Parts) -> tuple[tuple[int, str], tuple[str, str]]:
    """What a part is about, and what it says of that, in two halves."""
    if isinstance(part, Triple):
        relation, head, value = function_name(part.relation), part.head, part.value
        if isinstance(value, Head) and part.relation == MEMBERS:
            # `_grouping` says it better.
            return (_CONJUNCT, parts.name(value)), ("conjunct", "")
        if isinstance(value, Head):
            return (_FUNCTION, parts.name(value, head)), (relation, f"of {parts.name(head, value)}")
        return (_FEATURE, f"{parts.name(head)} {relation}"), (typeset_atom(value), "")
    if isinstance(part, SemanticForm):
        return (_FORM, parts.name(Head(part.word))), (f"‘{''.join(typeset(part))}’", "")
    assert isinstance(part, Span)
    if part.end == part.start + 1:
        return (_CATEGORY, parts.quote(part)), (part.cat, "")
    return (_BRACKET, f"[{parts.quote(part)}]"), (part.cat, "")


def _point(topic: tuple[int, str], has: list[tuple[str, str]], lacks: list[tuple[str, str]]) -> str:
    if len(has) == len(lacks) == 1:
        # What the two have in common is said once.
        (what, whose), (was, of) = has[0], lacks[0]
        lacks = [(was * (was != what), of * (of != whose))]
    now, before = (
        conjunction.join(" ".join(halves).strip() for halves in side)
        for conjunction, side in ((" and ", has), (" or ", lacks))
    )
    if topic[0] == _FEATURE and not now:
        now = "absent"
    return f"{topic[1]}: " + ", ".join(filter(None, [now, before and f"not {before}"]))


def _place_of_gap(part: Hashable, ours: Parts) -> Mark:
    """The unit that lacks a triple or a form, or the lowest node around a missing one."""
    if isinstance(part, Span):
        around = (s for _, s in ours.nodes if s.start <= part.start and part.end <= s.end)
        return next(around, ours.shown.root)
    word = part.head.word if isinstance(part, Triple) else getattr(part, "word", None)
    units = enumerate(ours.shown.fstructure)
    anchored = (number for number, unit in units for form in forms(unit) if form.word == word)
    return next(anchored, ours.shown.root)


def occurrences(fragment: Representation, shown: Representation) -> set[Mark]:
    """The nodes and attributes that a fragment covers, wherever it fits an analysis best."""
    if not (fragment.cstructure and shown.cstructure):
        return set()
    placed = {id(node): span for node, span in spans(shown.cstructure)}
    fits: dict[int, set[Mark]] = defaultdict(set)
    for node in shown.cstructure.walk():
        for pairs in _overlays(fragment.cstructure, node):
            marks: set[Mark] = {placed[id(there)] for _, there in pairs}
            missing = _embed(fragment, shown, [(f, there.f) for f, there in pairs], marks)
            fits[missing] |= marks
    return fits[min(fits)] if fits else set()


_Pairs = list[tuple[int, Node]]
"""Each unit of a fragment's nodes, with the node that stands in that place in the whole tree."""


def _overlays(part: Node, node: Node) -> Iterator[_Pairs]:
    if (whole_of(part.cat) or part.cat) != node.cat:
        return
    if part.word is not None:
        if normalize(part.word).casefold() == normalize(node.word or "").casefold():
            yield [(part.f, node)]
    elif not part.children:
        yield [(part.f, node)]
    else:
        # Part of a rule need not reach to either end of the daughters.
        partial = bool(whole_of(part.cat))
        for start in range(len(node.children) if partial else 1):
            for pairs, rest in _along(part.children, node.children[start:]):
                if partial or not rest:
                    yield [(part.f, node), *pairs]


def _along(parts: Sequence[Node], nodes: Sequence[Node]) -> Iterator[tuple[_Pairs, Sequence[Node]]]:
    """Each way to lay sisters along the first of some nodes, with the nodes left over."""
    if not parts:
        yield [], nodes
    elif whole_of(parts[0].cat) and parts[0].children:
        yield from _along([*parts[0].children, *parts[1:]], nodes)
    elif whole_of(parts[0].cat):
        for skipped in range(1, len(nodes) + 1):
            yield from _along(parts[1:], nodes[skipped:])
    elif nodes and (first := next(_overlays(parts[0], nodes[0]), None)):
        yield from ((first + pairs, rest) for pairs, rest in _along(parts[1:], nodes[1:]))


def _embed(
    fragment: Representation, shown: Representation, pairs: list[tuple[int, int]], marks: set[Mark]
) -> int:
    """Mark the fragment's attributes in the whole f-structure, and count those that it lacks."""
    units, missing = dict(pairs), 0
    queue = list(units)
    for number in queue:
        there = shown.fstructure[units[number]]
        for attribute, value in fragment.fstructure[number].items():
            found = there.get(attribute)
            if type(value) is int and type(found) is int and value not in units:
                units[value] = found
                queue.append(value)
            elif type(value) in (str, SemanticForm):
                fits = found is not None and (attribute == PRED or found == value)
                marks.update([(units[number], attribute)] * fits)
                missing += not fits
        for attribute, target in links(fragment.fstructure[number]):
            if (attribute, units.get(target, -1)) not in links(there):
                missing += 1
            elif type(there[attribute]) is tuple:
                marks.add((units[number], attribute, units[target]))
            else:
                marks.add((units[number], attribute))
    return missing

"""Simplified Box Notation (Parallel Meaning Bank 5): a line holds text, a tab and a meaning.

The graph is the one that published Smatch scores are over. Its edges keep the direction in
which they are written, so ``AttributeOf`` is PENMAN's ``Attribute-of``.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import TextIO

from lfgdop.analysis import Analysis, Result
from lfgdop.errors import InputError
from lfgdop.files import StrPath
from lfgdop.formats.meanings import first_meaning, read_plain, split_words, text_of
from lfgdop.meaning import Edge, Graph
from lfgdop.meaning.wellformed import COMPARISONS, LATER_ROLES
from lfgdop.running.progress import notice

BOX, MEMBER = "box", "member"

INVERTIBLE = ("Attribute", "Colour", "Content", "Instance", "Part", "Sub")
"""The roles that are turned round by ``Of``. ``MadeOf`` is a role of its own."""
_MORE_LABELS = """
    Affectee FeatureOf Proposition QuantityOf ANA BOT EPR ESU MOR TCT TOP TSU
"""
ROLES = frozenset(
    {*LATER_ROLES, *COMPARISONS, *_MORE_LABELS.split(), *(f"{role}Of" for role in INVERTIBLE)}
)
"""What may lead from a concept, in PMB 5.1."""
_RELATION_NAMES = """
    ALTERNATION ATTRIBUTION COMMENTARY CONDITION CONJUNCTION CONSEQUENCE CONTINUATION CONTRAST
    ELABORATION EXPLANATION NECESSITY NEGATION POSSIBILITY PRECONDITION RESULT SOURCE
"""
RELATIONS = frozenset(_RELATION_NAMES.split())
"""What may open a box."""

_TOKEN = re.compile(r'"[^"]*"(?!\S)|\S+')
_CONCEPT = re.compile(r'[^\s"]\S*\.[nvarx]\.\d+')
_ROLE = re.compile(r"[A-Z][\w-]*")
_INDEX = re.compile(r"[-+<>]\d{1,9}")


def read(path: StrPath) -> Iterator[Result]:
    """One result for each line. An ill-formed meaning gives a result with ``error`` set."""
    content = read_plain(path)
    has_texts = bool(re.search(r"\t[ \t]*\S", content)) or (
        "\t" in content and not any(map(_CONCEPT.fullmatch, content.split()))
    )
    if content.strip() and not has_texts and not any(map(_CONCEPT.fullmatch, content.split())):
        raise InputError("expected SBN, with concepts such as time.n.08", path, 1)
    count = 0
    for number, line in enumerate(content.removesuffix("\n").split("\n"), 1):
        # Among bare meanings, a blank line is a sentence that the system failed on.
        if not content or (has_texts and "\t" not in line and not line.strip()):
            continue
        count += 1
        # The meaning is the last field that is not empty, unless that is the first.
        text, *fields = (part.strip() for part in line.split("\t"))
        *others, meaning = [field for field in fields if field] or [""]
        if others and _CONCEPT.search(others[-1]):
            raise InputError("two meanings on one line; is a line end missing?", path, number)
        if others:
            text = others[-1]
        elif not meaning and (not has_texts or _opens_like_sbn(text)):
            text, meaning = "", text
        analyses: tuple[Analysis, ...] = ()
        error = None
        try:
            analyses = (Analysis(meaning=decode(meaning)),) if meaning else ()
        except InputError as fault:
            error = str(InputError(fault.cause, path, number))
        details = {"text": text} if text else {}
        yield Result(str(count), split_words(text), analyses, error=error, details=details)


def _opens_like_sbn(text: str) -> bool:
    first = text.partition(" ")[0]
    return bool(_CONCEPT.fullmatch(first) or (first in RELATIONS and _CONCEPT.search(text)))


def write(results: Iterable[Result], stream: TextIO) -> None:
    """The first analysis of each result. A graph that SBN cannot say is named and left empty."""
    for result in results:
        graph = first_meaning(result, Graph, "sbn")
        try:
            meaning = encode(graph) if graph else ""
        except InputError as fault:
            notice(f"sentence {result.id} cannot be written as SBN: {fault.cause}")
            meaning = ""
        stream.write(f"{text_of(result)}\t{meaning}\n")


def decode(meaning: str) -> Graph:
    """The graph of one meaning, with nodes in the order of the text."""
    labels = [BOX]
    boxes, concepts = [0], list[int]()
    # An index may point forward, so it is looked up at the end: (source, label, list, place).
    edges: list[Edge | tuple[int, str, list[int], int]] = []
    tokens = iter(_TOKEN.findall(meaning))
    for token in tokens:
        if _CONCEPT.fullmatch(token):
            edges.append(Edge(boxes[-1], MEMBER, len(labels)))
            concepts.append(len(labels))
            labels.append(token)
            continue
        if not _ROLE.fullmatch(token) or token.endswith("-of"):
            raise InputError(f"expected a concept or a role, found {token}")
        argument = next(tokens, None)
        if argument is None or _CONCEPT.fullmatch(argument):
            raise InputError(f"{token} has no argument")
        if (argument[0] == '"') != (argument[-1] == '"'):
            raise InputError(f"the name {argument} lacks one of its quotes")
        is_index = _INDEX.fullmatch(argument)
        if _opens_box(token) and is_index and argument[0] in "<-":
            # Some gold meanings count back past the first box, and are not held ill-formed.
            if back := min(int(argument[1:]), len(boxes)):
                edges.append(Edge(boxes[-back], token, len(labels)))
            boxes.append(len(labels))
            labels.append(BOX)
            continue
        if not concepts:
            raise InputError(f"{token} comes before any concept")
        label = re.sub(r"(?<=.)Of$", "-of", token)
        if is_index:
            nodes = boxes if argument[0] in "<>" else concepts
            step = int(argument[1:]) * (-1 if argument[0] in "-<" else 1)
            edges.append((concepts[-1], label, nodes, len(nodes) - 1 + step))
        else:
            edges.append(Edge(concepts[-1], label, argument))
    graph = Graph(tuple(labels), tuple(e if isinstance(e, Edge) else _look_up(*e) for e in edges))
    _check_acyclic(graph)
    return graph


def encode(graph: Graph) -> str:
    """The SBN of a graph. Raises InputError if it is not made of boxes and their concepts."""
    _check_acyclic(graph)
    outgoing = defaultdict(list)
    for edge in graph.edges:
        outgoing[edge.source].append(edge)
    boxes, links = _boxes_in_order(graph)
    members = {b: [e.target for e in outgoing[b] if e.label == MEMBER] for b in boxes}
    listed = [concept for box in boxes for concept in members[box]]
    concepts = {concept: place for place, concept in enumerate(listed)}
    wanted = {node for node, label in enumerate(graph.labels) if _CONCEPT.fullmatch(label)}
    if set(listed) != wanted or len(listed) + len(boxes) != len(graph.labels):
        raise InputError("each node must be a box, or a concept that is a member of one box")
    tokens = []
    for box, box_place in boxes.items():
        if box in links:
            tokens += [links[box].label, f"<{box_place - boxes[links[box].source]}"]
        elif box:
            tokens += ["CONTINUATION", "<0"]
        for concept in members[box]:
            assert isinstance(concept, int)
            tokens.append(graph.labels[concept])
            for _, label, target in outgoing[concept]:
                role = re.sub(r"-of$", "Of", label)
                if not _ROLE.fullmatch(role) or (target in boxes and _opens_box(role)):
                    raise InputError(f"{label} is not a role")
                if isinstance(target, str):
                    argument = _constant(target)
                elif target in boxes:
                    step = boxes[target] - box_place
                    argument = f"{'<' if step < 0 else '>'}{abs(step)}"
                else:
                    argument = f"{concepts[target] - concepts[concept]:+d}"
                tokens += [role, argument]
    return " ".join(tokens)


def is_sbn(graph: Graph) -> bool:
    """Whether the graph is made of boxes and the concepts that are their members."""
    members = {target for _, label, target in graph.edges if label == MEMBER}
    return graph.labels[:1] == (BOX,) and all(
        label == BOX or (node in members and _CONCEPT.fullmatch(label))
        for node, label in enumerate(graph.labels)
    )


def is_known(label: str, from_box: bool, to_box: bool) -> bool:
    """Whether the PMB allows an edge with this label between such ends."""
    if from_box:
        return label in RELATIONS
    return re.sub("-of$", "Of", label) in ROLES and not (to_box and label.isupper())


def fault(graph: Graph) -> str | None:
    """Why the PMB's scorer would find the graph ill-formed, if it would."""
    try:
        encode(graph)
    except InputError as error:
        return error.cause
    for source, label, target in graph.edges:
        to_box = isinstance(target, int) and graph.labels[target] == BOX
        if label != MEMBER and not is_known(label, graph.labels[source] == BOX, to_box):
            return f"the PMB has no role or relation {label.replace('-of', 'Of')} for this place"
    return None


def _opens_box(label: str) -> bool:
    """Operators, such as EQU, are upper-case too, but have three characters."""
    return label.isupper() and len(label) > 3


def _look_up(source: int, label: str, nodes: list[int], place: int) -> Edge:
    if not 0 <= place < len(nodes):
        raise InputError(f"the index of {label.replace('-of', 'Of')} is out of range")
    return Edge(source, label, nodes[place])


def _check_acyclic(graph: Graph) -> None:
    sorter = TopologicalSorter[int]()
    for source, _, target in graph.edges:
        if isinstance(target, int):
            sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError as cycle:
        raise InputError(f"a cycle through {graph.labels[cycle.args[1][0]]}") from None


def _boxes_in_order(graph: Graph) -> tuple[dict[int, int], dict[int, Edge]]:
    """Each box's place, always after the box that links to it, and those links."""
    boxes = {node for node, label in enumerate(graph.labels) if label == BOX}
    links: dict[int, Edge] = {}
    linked_from = defaultdict(list)
    for edge in graph.edges:
        if edge.source in boxes and edge.label != MEMBER:
            if edge.target not in boxes or edge.target in links or not _opens_box(edge.label):
                raise InputError(f"{edge.label} must be the only relation that opens a box")
            assert isinstance(edge.target, int)
            links[edge.target] = edge
            linked_from[edge.source].append(edge.target)
    ready = sorted(boxes - set(links))
    if ready[:1] != [0]:
        raise InputError("the root must be a box")
    places: dict[int, int] = {}
    while ready:
        box = heappop(ready)
        places[box] = len(places)
        for linked in linked_from[box]:
            heappush(ready, linked)
    return places, links


def _constant(text: str) -> str:
    """The constant as one token that cannot be taken for an index or a concept."""
    if _TOKEN.fullmatch(text) and not (_INDEX.fullmatch(text) or _CONCEPT.fullmatch(text)):
        return text if text.isprintable() else " ".join(text.split())
    return '"' + " ".join(text.replace('"', " ").split()) + '"'

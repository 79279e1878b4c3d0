"""SBN graphs as a DAG, and back."""

import re
from collections import defaultdict

from lfgdop.dag import boxes
from lfgdop.dag.boxes import ANY_CONCEPT, ANY_SENSE, BOX, QUOTED, SENSE, Boxed
from lfgdop.dag.graph import CONSTANT, NODE, Dag, Link, Vertex, reachable
from lfgdop.formats import sbn
from lfgdop.meaning import Edge, Graph

_CONCEPT = re.compile(r"(\S+)\.([nvarx]\.\d+)")


def to_dag(graph: Graph) -> Dag:
    boxed = Boxed()
    for node, label in enumerate(graph.labels):
        place = node / len(graph.labels)
        if concept := _CONCEPT.fullmatch(label):
            boxed.add(Vertex(NODE, concept[1], ((SENSE, concept[2]),), place=place))
        else:
            boxed.add(Vertex(BOX, place=place))
    for source, label, target in dict.fromkeys(graph.edges):
        if isinstance(target, str):
            kind, text = (QUOTED, target[1:-1]) if target[0] == '"' else (CONSTANT, target)
            constant = boxed.add(Vertex(kind, text, place=boxed.vertices[source].place))
            boxed.links.append(Link(source, label, constant))
        elif label == sbn.MEMBER:
            boxed.homes[target] = source
        else:
            boxed.links.append(Link(source, label, target))
    return boxes.to_dag(boxed)


def from_dag(dag: Dag) -> Graph:
    """A well-formed SBN graph for any DAG. Edges that SBN cannot say are dropped."""
    boxed, _ = boxes.from_dag(dag)
    if not boxed.homes:
        boxed.homes[boxed.add(Vertex(NODE))] = boxed.root
    concepts = sorted(boxed.homes, key=lambda n: boxed.vertices[n].anchor or 0)
    others = [n for n in range(len(boxed.vertices)) if boxed.is_box(n) and n != boxed.root]
    nodes = {old: new for new, old in enumerate([boxed.root, *others, *concepts])}
    edges = [Edge(nodes[boxed.homes[n]], sbn.MEMBER, nodes[n]) for n in concepts]
    below: dict[int, set[int]] = defaultdict(set)
    for concept, box in boxed.homes.items():
        below[box].add(concept)
    opened = {boxed.root}
    for source, label, target in dict.fromkeys(boxed.links):
        opens = label.isupper() and len(label) > 3
        if source not in nodes or boxed.is_box(source) != (opens and boxed.is_box(target)):
            continue
        if not sbn.is_known(label, boxed.is_box(source), boxed.is_box(target)):
            continue
        if boxed.is_constant(target):
            edges.append(Edge(nodes[source], label, _constant(boxed.vertices[target])))
        elif not (opens and target in opened) and source not in reachable(
            target, below.__getitem__
        ):
            below[source].add(target)
            edges.append(Edge(nodes[source], label, nodes[target]))
            if opens:
                opened.add(target)
    labels = tuple(sbn.BOX if boxed.is_box(n) else _concept(boxed.vertices[n]) for n in nodes)
    return Graph(labels, tuple(dict.fromkeys(edges)))


def _concept(vertex: Vertex) -> str:
    lemma = "_".join((vertex.label or "").replace('"', " ").split()) or ANY_CONCEPT
    return f"{lemma}.{vertex.tag(SENSE) or ANY_SENSE}"


def _constant(vertex: Vertex) -> str:
    text = " ".join((vertex.label or "").replace('"', " ").split())
    return f'"{text}"' if vertex.kind == QUOTED or not text or " " in text else text

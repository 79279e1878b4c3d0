"""Graphs in PENMAN notation. Edges keep the direction in which they are written."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import penman

from lfgdop.analysis import Analysis, Result
from lfgdop.errors import InputError
from lfgdop.files import StrPath
from lfgdop.formats.meanings import first_meaning, one_line, read_plain, split_words, text_of
from lfgdop.limits import MAX_NESTING
from lfgdop.meaning import Edge, Graph
from lfgdop.running.progress import notice

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_SYMBOL = re.compile(r'[^\s"()/:~#][^\s"()/:~]*')
_ALIGNMENT = re.compile(r"~(?:[a-z]\.?)?\d+(?:,\d+)*$")
_VARIABLE = re.compile(r"n\d+")
_NO_ANALYSIS = "()"
_SENTENCE_KEY = re.compile(r"#\s*::(id|snt)\s")


def read(path: StrPath) -> Iterator[Result]:
    """One result for each graph. One that defines a variable twice has ``error`` set."""
    for count, (first_line, block) in enumerate(_graph_texts(read_plain(path), path), 1):
        try:
            tree = penman.parse(block)
        except penman.DecodeError as fault:
            line = first_line + (fault.lineno or 1) - 1
            raise InputError(f"not PENMAN: {fault.message}", path, line) from None
        analyses: tuple[Analysis, ...] = ()
        error = None
        try:
            analyses = (Analysis(meaning=_graph(tree)),) if tree.node[0] else ()
        except InputError as fault:
            error = str(InputError(fault.cause, path, first_line))
        text = tree.metadata.get("snt", "")
        yield Result(
            tree.metadata.get("id", str(count)),
            tuple(tree.metadata.get("tok", "").split()) or split_words(text),
            analyses,
            error=error,
            details={"text": text} if text else {},
        )


def write(results: Iterable[Result], stream: TextIO) -> None:
    """The first analysis of each result, or ``()`` where there is none."""
    for result in results:
        graph = first_meaning(result, Graph, "penman")
        try:
            meaning = encode(graph) if graph else _NO_ANALYSIS
        except InputError as fault:
            notice(f"sentence {result.id} cannot be written as PENMAN: {fault.cause}")
            meaning = _NO_ANALYSIS
        stream.write(f"# ::id {one_line(result.id)}\n# ::snt {text_of(result)}\n")
        stream.write(f"# ::tok {one_line(' '.join(result.words))}\n{meaning}\n\n")


def decode(text: str) -> Graph:
    """The graph in a string, with nodes in the order in which they are defined."""
    try:
        return _graph(penman.parse(text))
    except penman.DecodeError as fault:
        raise InputError(f"not PENMAN: {fault.message}") from None


def encode(graph: Graph) -> str:
    """A connected graph as PENMAN. An edge is inverted only if its source is out of reach."""
    outgoing = _rooted_edges(graph)
    written = set()

    def branch(node: int | str, depth: int) -> Any:
        if isinstance(node, str):
            return json.dumps(node) if _VARIABLE.fullmatch(node) else _atom(node)
        if node in written:
            return f"n{node}"
        if depth > MAX_NESTING:
            raise InputError(f"nested more than {MAX_NESTING} deep")
        written.add(node)
        label = [("/", _atom(graph.labels[node]))] if graph.labels[node] else []
        below = [(f":{role}", branch(target, depth + 1)) for _, role, target in outgoing[node]]
        return f"n{node}", label + below

    return penman.format(penman.Tree(branch(0, 1)), indent=2)


def _atom(text: str) -> str:
    if _SYMBOL.fullmatch(text) or _STRING.fullmatch(text):
        return text
    return json.dumps(text, ensure_ascii=False)


def _rooted_edges(graph: Graph) -> dict[int, list[Edge]]:
    outgoing, incoming = defaultdict(list), defaultdict(list)
    for edge in graph.edges:
        outgoing[edge.source].append(edge)
        incoming[edge.target].append(edge)
    reached, ahead, behind = set(), [0], list[Edge]()
    while ahead or behind:
        if not ahead:
            source, label, target = edge = behind.pop()
            if source not in reached:
                assert isinstance(target, int)
                inverse = label[:-3] if label.endswith("-of") else f"{label}-of"
                outgoing[source].remove(edge)
                outgoing[target].append(Edge(target, inverse, source))
                ahead.append(source)
        elif (node := ahead.pop()) not in reached:
            reached.add(node)
            ahead += [e.target for e in outgoing[node] if isinstance(e.target, int)]
            behind += incoming[node]
    if len(reached) < len(graph.labels):
        raise InputError("the graph is not connected")
    return outgoing


def _graph_texts(content: str, path: StrPath) -> Iterator[tuple[int, str]]:
    """Each graph with the comments above it, and the line that they start on."""
    pending, start, depth = list[str](), 1, 0
    for number, line in enumerate(content.split("\n"), 1):
        if not pending and not line.strip():
            continue
        if not depth and _opens_again(pending, line):
            yield start, "\n".join([*pending, _NO_ANALYSIS])
            pending = []
        if not pending:
            start = number
        pending.append(line)
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not depth and not line.lstrip().startswith("("):
            raise InputError("not PENMAN: a graph starts with (", path, number)
        bare = re.split(r"(?<!\S)#", _STRING.sub("", line), maxsplit=1)[0].rstrip()
        for bracket in re.finditer(r"[()]", bare):
            depth += 1 if bracket[0] == "(" else -1
            if depth > MAX_NESTING:
                raise InputError(f"nested more than {MAX_NESTING} deep", path, number)
            if not depth and bracket.end() < len(bare):
                raise InputError("text follows the end of the graph", path, number)
        if not depth:
            yield start, "\n".join(pending)
            pending = []
    if depth:
        raise InputError("a bracket of this graph is never closed", path, start)
    if any(map(_SENTENCE_KEY.match, pending)):
        yield start, "\n".join([*pending, _NO_ANALYSIS])


def _opens_again(comments: list[str], line: str) -> bool:
    """Whether the next sentence starts although the last one has had no graph."""
    key = _SENTENCE_KEY.match(line)
    return bool(key and any(comment.startswith(key[0]) for comment in comments))


def _graph(tree: penman.Tree) -> Graph:
    numbers: dict[str, int] = {}
    for variable, _ in tree.nodes():
        if variable in numbers:
            raise InputError(f"the variable {variable} is defined twice")
        numbers[variable] = len(numbers)
    labels, edges = [""] * len(numbers), []
    for variable, branches in tree.nodes():
        for role, target in branches:
            name = target[0] if isinstance(target, tuple) else target
            if name is None:
                raise InputError(f"{role} of {variable} has no value")
            name = _ALIGNMENT.sub("", name)
            if role == "/":
                labels[numbers[variable]] = name
            else:
                label = _ALIGNMENT.sub("", role[1:])
                edges.append(Edge(numbers[variable], label, numbers.get(name, name)))
    return Graph(tuple(labels), tuple(edges))

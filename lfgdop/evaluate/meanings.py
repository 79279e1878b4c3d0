"""Counter for DRSs and Smatch for graphs, on one exact matcher."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from lfgdop.evaluate.counts import Counts, counts_by
from lfgdop.evaluate.matching import Clause, best_match
from lfgdop.formats import sbn
from lfgdop.meaning import Drs, Edge, Graph, Meaning
from lfgdop.meaning.wellformed import fault, is_concept, is_constant, release_of

CLAUSE_KINDS = ("operators", "roles", "concepts", "nouns", "verbs", "adverbs", "adjectives")
WITHOUT_SENSES = "all, senses ignored"

_PARTS_OF_SPEECH = {"n": "nouns", "v": "verbs", "r": "adverbs", "a": "adjectives"}
_SYMMETRIC = ("EQU", "NEQ", "APX", "TAB")
_NOT_INVERSES = ("consist-of", "prep-on-behalf-of", "prep-out-of")
_VARIABLE = ""
_CONCEPT = "concept"


@dataclass(frozen=True, slots=True)
class Scheme:
    """How one field's scorer reads meanings. ``is_mean`` says that it averages over sentences."""

    measure: str
    clauses: Callable[[Any], list[Clause]]
    fault: Callable[[Any], str | None]
    breakdown: Callable[[list[Clause], list[Clause] | None], dict[str, Counts]]
    is_mean: bool = False

    def counts(self, gold: Meaning, predicted: Meaning | None) -> Counts:
        """A missing or ill-formed meaning is one clause that matches nothing."""
        usable = predicted and not self.fault(predicted)
        return match(self.clauses(gold), self.clauses(predicted) if usable else None)

    def is_exact(self, gold: Any, predicted: Any, counts: Counts) -> bool:
        if gold == predicted:
            return True
        if self.clauses is sbn_clauses:
            # Those triples neither say all of a graph nor say it in one way.
            if sorted(gold.labels) != sorted(predicted.labels):
                return False
            counts = match(graph_clauses(gold), graph_clauses(predicted))
        return counts.matched == counts.predicted == counts.gold


def scheme_of(gold: Sequence[Meaning]) -> Scheme:
    """Counter for DRSs, by gold's release; the PMB's Smatch for SBN; else the original Smatch."""
    if drss := [meaning for meaning in gold if isinstance(meaning, Drs)]:
        return Scheme(
            "counter", drs_clauses, partial(fault, release=release_of(drss)), drs_breakdown
        )
    if all(isinstance(meaning, Graph) and sbn.is_sbn(meaning) for meaning in gold):
        return Scheme("smatch", sbn_clauses, sbn.fault, graph_breakdown, is_mean=True)
    return Scheme("smatch", graph_clauses, lambda _: None, graph_breakdown)


def counter(gold: Drs, predicted: Drs | None) -> Counts:
    return scheme_of([gold]).counts(gold, predicted)


def smatch(gold: Graph, predicted: Graph | None) -> Counts:
    return scheme_of([gold]).counts(gold, predicted)


def match(gold: list[Clause], predicted: list[Clause] | None) -> Counts:
    if predicted is None:
        return Counts(0, 1, len(gold))
    matched = gold if gold == predicted else best_match(gold, predicted)
    return Counts(len(matched), len(predicted), len(gold))


def drs_breakdown(gold: list[Clause], predicted: list[Clause] | None) -> dict[str, Counts]:
    """The counts for each of CLAUSE_KINDS under the best mapping, and for WITHOUT_SENSES."""
    sides = best_match(gold, predicted or []), predicted or [], gold
    concepts = ([clause for clause in side if clause.pattern[0] == _CONCEPT] for side in sides)
    return {
        **counts_by(_clause_kind, *sides),
        **counts_by(lambda clause: _PARTS_OF_SPEECH[clause.pattern[2][1]], *concepts),
        WITHOUT_SENSES: match(_without_senses(gold), predicted and _without_senses(predicted)),
    }


def graph_breakdown(gold: list[Clause], predicted: list[Clause] | None) -> dict[str, Counts]:
    """The counts for concepts and for each role, under the best mapping."""
    sides = best_match(gold, predicted or []), predicted or [], gold
    return counts_by(lambda clause: clause.pattern[0], *sides)


def drs_clauses(drs: Drs) -> list[Clause]:
    """The clauses that Counter counts: inverse roles turned round, no implied REF, no repeats."""
    mentioned = {(c[0], term) for c in drs.clauses if c[1:2] != ("REF",) for term in c[2:][-2:]}
    clauses = []
    for clause in drs.clauses:
        box, operator, *terms = clause if len(clause) > 1 else (*clause, "")
        if operator == "REF" and (box, *terms) in mentioned:
            continue
        name: tuple[str, ...] = (operator,)
        if is_concept(clause):
            name = (_CONCEPT, operator)
        elif operator.endswith("Of") and operator != "Of":
            name, terms = (operator[:-2],), terms[::-1]
        elif operator in _SYMMETRIC:
            terms.sort(key=lambda term: (is_constant(term), term))
        variables = [term for term in terms if not is_constant(term)]
        pattern = (*name, *[term if is_constant(term) else _VARIABLE for term in terms])
        symmetric = operator in _SYMMETRIC and len(variables) == 2
        clauses.append(Clause(pattern, (box, *variables), symmetric))
    return _distinct(clauses)


def graph_clauses(graph: Graph) -> list[Clause]:
    """Smatch's triples: the top, each node's concept, and the edges, inverse ones turned round."""
    nodes = [Clause((_CONCEPT, _plain(label)), (n,)) for n, label in enumerate(graph.labels)]
    edges = []
    for source, label, target in graph.edges:
        role = label.lower()
        if isinstance(target, str):
            edges.append(Clause((role, _plain(target)), (source,)))
        elif role.endswith("-of") and role not in _NOT_INVERSES:
            edges.append(Clause((role[:-3],), (target, source)))
        elif role == "mod":
            edges.append(Clause(("domain",), (target, source)))
        else:
            edges.append(Clause((role,), (source, target)))
    return _distinct(chain([Clause(("top",), (0,))], nodes, edges))


def sbn_clauses(graph: Graph) -> list[Clause]:
    """The triples of the PMB's ``sbn_smatch.py``, which has no top.

    It reads less than a graph says: of two edges between the same nodes only the last, of a name
    only the first word, and only what the first outermost box leads to. And the indentation of its
    PENMAN gets into the concepts, so one that has edges matches only at the same depth.
    """
    last = {edge[::2] if isinstance(edge.target, int) else edge: edge for edge in graph.edges}
    below: dict[int, list[Edge]] = {node: [] for node in range(len(graph.labels))}
    for edge in last.values():
        below[edge.source].append(edge)
    root = min(set(below).difference(edge.target for edge in graph.edges), default=0)
    clauses, seen, stack = [], set(), [(root, 1)]
    while stack:
        node, depth = stack.pop()
        if node in seen:
            continue
        seen.add(node)
        indent = str(depth) if below[node] else ""
        clauses.append(Clause((_CONCEPT, graph.labels[node].lower(), indent), (node,)))
        for _, label, target in reversed(below[node]):
            inverted = label.endswith("-of") and label[:-3] in sbn.INVERTIBLE
            role = (label[:-3] if inverted else label).lower()
            if isinstance(target, int):
                clauses.append(Clause((role,), (target, node) if inverted else (node, target)))
                stack.append((target, depth + 1))
            elif not inverted:
                first_word = _plain(target).strip("'").strip().partition(" ")[0]
                clauses.append(Clause((role, first_word.rstrip("_")), (node,)))
    return _distinct(clauses)


def _plain(text: str) -> str:
    return (text[1:-1] if is_constant(text) else text).lower()


def _distinct(clauses: Iterable[Clause]) -> list[Clause]:
    return list(dict.fromkeys(clauses))


def _clause_kind(clause: Clause) -> str:
    name = clause.pattern[0]
    return "concepts" if name == _CONCEPT else "operators" if name.isupper() else "roles"


def _without_senses(clauses: list[Clause]) -> list[Clause]:
    return _distinct(
        c._replace(pattern=c.pattern[:2] + c.pattern[3:]) if c.pattern[0] == _CONCEPT else c
        for c in clauses
    )

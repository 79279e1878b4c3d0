"""Enhanced dependencies, as UD's guidelines define them, from an f-structure's re-entrancies.

In *the boy who wants to be seen*, *boy* is the ``nsubj`` of *wants* and the ``nsubj:pass:xsubj``
of *seen*, and *who* is only its ``ref``.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from lfgdop.annotate.reading import OVERLAYS, Reading
from lfgdop.annotate.relations import relation_of
from lfgdop.lfg import MEMBERS, Dependency, EmptyNode, links

_UNSHARED = ("conj", "parataxis", "ref", "orphan")
_OF_ANTECEDENT = {"advmod": "obl", "mark": "obl", "det": "nmod", "det:poss": "nmod:poss"}
"""A noun takes the place of *where* or *whose* with the relation that a noun can have there."""


def enhanced_dependencies(reading: Reading, arcs: Sequence[Dependency]) -> list[str]:
    """Each word's DEPS column, given the basic tree."""
    representation, graph = reading.representation, _Graph(reading, arcs).graph
    columns = [[f"{head}:{relation}" for head, relation in heads] for heads in graph]
    for node in representation.empty_nodes:
        _restore(node, arcs, columns)
    if representation.empty_nodes:
        # UD allows no orphan beside an empty node, even one that is not that node's dependent.
        columns = [[re.sub(":orphan.*", ":dep", arc) for arc in heads] for heads in columns]
    return ["|".join(sorted(heads, key=_by_head) if heads[1:] else heads) for heads in columns]


def _by_head(arc: str) -> tuple[list[tuple[int, str]], str]:
    return [(len(number), number) for number in arc.partition(":")[0].split(".")], arc


def _restore(node: EmptyNode, arcs: Sequence[Dependency], columns: list[list[str]]) -> None:
    """Give an elided word its dependents, in place of the arcs that made up for its absence."""
    listed = re.findall(r"([0-9]{1,9}):([^|]+)", node.dependents)
    dependents = [(int(word), name) for word, name in listed if 0 < int(word) <= len(arcs)]
    words = {word for word, _ in dependents}
    place = {tuple(arc.split(":")[:2]) for arc in node.heads.split("|")}
    for word, name in dependents:
        head, relation = arcs[word - 1]
        promoted = (str(head), relation.partition(":")[0]) in place
        if promoted or relation == "orphan" or (head in words and name == relation):
            columns[word - 1] = [arc for arc in columns[word - 1] if arc != f"{head}:{relation}"]
        columns[word - 1].append(f"{node.id}:{name}")


class _Graph:
    """``graph`` has each word's basic arc, and one from each other unit that has it as a function.

    A later conjunct also has the arcs of the first, and the noun that a relative clause modifies
    takes the place of its relative word, which becomes a ``ref``.
    """

    def __init__(self, reading: Reading, arcs: Sequence[Dependency]) -> None:
        self.reading, self.arcs, representation = reading, arcs, reading.representation
        self.graph = [[arc] for arc in arcs]
        self.holders: dict[int, list[tuple[int, str]]] = {}
        for holder, attributes in enumerate(representation.fstructure):
            for function, unit in links(attributes):
                self.holders.setdefault(unit, []).append((holder, function))
        for unit, holders in self.holders.items():
            if len(holders) > 1 and (word := self.reading.heads[unit]) is not None:
                self._add(word, self._uses(unit))
        for verb, attributes in zip(self.reading.heads, representation.fstructure, strict=True):
            topic = attributes.get("TOPIC-REL")
            if type(topic) is int and verb is not None and arcs[verb].relation.startswith("acl"):
                self._relate(arcs[verb].head - 1, topic)
        self._share_auxiliaries()
        for word, (first, relation) in enumerate(arcs):
            if relation == "conj" and first:
                self._add(word, [a for a in self.graph[first - 1] if a.relation not in _UNSHARED])

    def _add(self, word: int, arcs: Iterable[Dependency]) -> None:
        for arc in arcs:
            if arc.head not in (0, word + 1, *(head for head, _ in self.graph[word])):
                self.graph[word].append(arc)

    def _uses(self, unit: int) -> Iterator[Dependency]:
        for holder, function in self.holders[unit]:
            head = self.reading.heads[holder]
            is_argument = function != MEMBERS and not function.startswith(OVERLAYS)
            if head is not None and is_argument and "ELIDED" not in self.reading.units[holder]:
                relation = relation_of(self.reading, holder, function, unit)
                if function == "SUBJ" and "outer" not in relation and self._is_open(holder):
                    relation += ":xsubj"
                yield Dependency(head + 1, relation)

    def _is_open(self, clause: int, seen: tuple[int, ...] = ()) -> bool:
        """Whether a clause is what UD calls an ``xcomp``, which that of a modal is not."""
        for holder, function in self.holders.get(clause, []):
            is_part = self.reading.verb_of(holder) != holder or self.reading.is_copula(holder)
            if function == MEMBERS or (function.startswith("XCOMP") and is_part):
                return holder not in seen and self._is_open(holder, (*seen, clause))
            if function.startswith("XCOMP"):
                return True
        return False

    def _share_auxiliaries(self) -> None:
        """An auxiliary that maps to a coordination belongs to each conjunct."""
        reading, tree = self.reading, self.reading.representation.cstructure
        for word, leaf in enumerate(tree.leaves()[: len(self.arcs)] if tree else ()):
            relation = self.arcs[word].relation
            if relation.startswith("aux"):
                is_modal = reading.anchors.get(leaf.f) == word
                verbs = reading.cores.get(leaf.f, leaf.f) if is_modal else leaf.f
                heads = [reading.heads[unit] for unit in reading.conjuncts(verbs)]
                self._add(word, [Dependency(h + 1, relation) for h in heads if h is not None])

    def _relate(self, noun: int, topic: int) -> None:
        if noun < 0:
            return
        if self.reading.heads[topic] is None:
            self._add(noun, self._uses(topic))
        elif (word := self._relative_word(topic)) is not None and not self._rules(word, noun):
            uses = [arc for arc in self.graph[word] if arc.relation != "ref"]
            self._add(noun, [Dependency(h, _OF_ANTECEDENT.get(name, name)) for h, name in uses])
            self.graph[word] = [Dependency(noun + 1, "ref")]

    def _relative_word(self, topic: int) -> int | None:
        """The *who*, *whose* or *where* of a fronted phrase, at whatever depth."""
        reached = [topic]
        for unit in reached:
            attributes = self.reading.units[unit]
            kinds = {attributes.get(name) for name in ("PRON-TYPE", "DET-TYPE")}
            if not kinds.isdisjoint(("rel", "int")) and unit in self.reading.anchors:
                return self.reading.anchors[unit]
            if "VTYPE" not in attributes:
                reached += [below for _, below in links(attributes) if below not in reached]
        return None

    def _rules(self, ancestor: int, word: int) -> bool:
        for _ in self.arcs:
            if word in (ancestor, -1):
                break
            word = self.arcs[word].head - 1
        return word == ancestor

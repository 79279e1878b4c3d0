"""From a representation to the annotated tree that `assemble` turns back into it.

Every link between two units is stated once, by the node or word that can reach both ends by the
shortest paths. A path may use only links that are already stated, so no two statements rest on
each other. Where no path will do, a description names a node by its place in the tree.
"""

from __future__ import annotations

from collections.abc import Container, Iterator

from lfgdop.annotate.entries import FILLERS
from lfgdop.dop.annotated.credits import is_atomic
from lfgdop.dop.annotated.descriptions import (
    HEAD,
    MOTHER,
    SELF,
    STEM,
    UNCERTAIN,
    WORD,
    Address,
    AnnotatedNode,
    Description,
    Equation,
)
from lfgdop.dop.annotated.layout import Layout, Link
from lfgdop.lfg import Representation, SemanticForm
from lfgdop.lfg.distribution import DISTRIBUTED

LONGEST_PATH = 6


class _Unreachable(Exception):
    """Two words each hold a unit that only they can name, and one links to the other."""


def annotate(
    representation: Representation, traces: Container[int] = ()
) -> tuple[list[AnnotatedNode], Layout]:
    """The annotated tree, and the layout that it was read from. ``traces`` may go unsaid."""
    try:
        return _Annotator(representation, sole_owner=None).run(traces)
    except _Unreachable:
        return _Annotator(representation, sole_owner=0).run(traces)


class _Draft:
    """A description in the making, at one node."""

    __slots__ = ("equations", "metavariables", "place", "stated", "variables")

    def __init__(self, place: int, unit: int, stated: set[Link]) -> None:
        self.place, self.stated = place, stated
        self.variables = {unit: 0}
        self.metavariables = [(SELF, 0)]
        self.equations: list[Equation] = []

    def variable(self, unit: int) -> int:
        return self.variables.setdefault(unit, len(self.variables))

    def tie(self, address: Address, unit: int) -> None:
        tied = address, self.variable(unit)
        if tied not in self.metavariables:
            self.metavariables.append(tied)

    def link(self, holder: int, attribute: str, target: int, member: bool = False) -> None:
        self.stated.add((holder, attribute, target, member))
        variables = self.variables
        source = variables.setdefault(holder, len(variables))
        end = variables.setdefault(target, len(variables))
        equation = source, attribute, (end,) if member else end
        if equation not in self.equations:
            self.equations.append(equation)

    def description(self) -> Description:
        return Description(tuple(self.metavariables), tuple(self.equations))


class _Annotator:
    def __init__(self, representation: Representation, sole_owner: int | None) -> None:
        self.representation = representation
        self.fstructure = representation.fstructure
        self.layout = layout = Layout(representation)
        self.sole_owner = sole_owner
        units = layout.units
        self.stated: set[Link] = set()
        self.annotations = {n: _Draft(n, units[n], self.stated) for n in layout.chain_tops}
        self.entries = [_Draft(n, units[n], self.stated) for n in layout.preterminals]
        self.ways_in: list[Link] = []
        self.pending = layout.links()
        self.known: list[dict[str, int]] = [{} for _ in self.fstructure]
        self.known_from: dict[int, tuple[int, str]] = {}
        self.private: dict[int, _Draft] = {}
        self.owners: dict[int, int] = {}

    def run(self, traces: Container[int]) -> tuple[list[AnnotatedNode], Layout]:
        self.attach_daughters()
        self.place_nodeless_units()
        self.state_remaining_links()
        lemmas = self.state_forms()
        self.state_atoms()
        # A bundle such as SPEC comes with whatever fills it. Only an empty one needs stating.
        for way in reversed(self.ways_in):
            if way not in self.stated and way[2] not in traces:
                self.state(self.entries[self.owners[way[2]]], way)
        layout, annotations = self.layout, self.annotations
        tree = []
        for place, node in enumerate(layout.nodes):
            start = layout.starts[place]
            annotation = annotations[place].description() if place in annotations else HEAD
            entry = () if node.children else (self.entries[start].description(),)
            lemma = lemmas[start] if entry else ""
            mother, end = layout.mothers[place], layout.ends[place]
            tree.append(AnnotatedNode(node.cat, mother, start, end, annotation, entry, lemma))
        return tree, layout

    def settle(self, link: Link) -> None:
        holder, attribute, target, member = link
        self.pending.pop(link, None)
        if not (member or attribute.startswith(UNCERTAIN)):
            self.known[holder][attribute] = target
            self.known_from.setdefault(target, (holder, attribute))
        for implied in self.layout.distributed.get(link, ()):
            self.settle(implied)

    def attach_daughters(self) -> None:
        """State the functions that lead straight from a mother's unit to her daughter's."""
        layout = self.layout
        units, homes = layout.units, layout.homes
        later = []
        for place in layout.chain_tops[1:]:
            top = layout.tops[layout.mothers[place]]
            if homes[units[place]] == place and homes[units[top]] == top:
                self.attach(place)
            else:
                later.append(place)
        for place in later:
            draft, unit = self.annotations[place], units[place]
            if homes[unit] == place:
                self.attach(place)
            elif path := self.path(units[layout.mothers[place]], unit):
                draft.tie(MOTHER, path[0][0])
                for step in path:
                    draft.link(*step)
            else:
                draft.tie(layout.address(place, unit), unit)

    def attach(self, place: int) -> None:
        units = self.layout.units
        holder, draft = units[self.layout.mothers[place]], self.annotations[place]
        for link in self.layout.links_to.get(units[place], ()):
            if link[0] == holder:
                draft.tie(MOTHER, holder)
                draft.link(*link)
                self.settle(link)

    def place_nodeless_units(self) -> None:
        """Give each unit that no node maps to a word that names it."""
        layout = self.layout
        placed = set(layout.homes)
        waiting = [unit for unit in range(len(self.fstructure)) if unit not in placed]
        waiting = [u for u in waiting if not (u in layout.anchors and self.place_filler(u, placed))]
        credited = {unit: word for word, unit, _ in self.representation.credits[::-1]}
        while waiting:
            still = []
            for unit in waiting:
                anchor = layout.anchors.get(unit)
                ways = [
                    way
                    for way in layout.links_to.get(unit, ())
                    if way[0] in placed and not way[3] and not way[1].startswith(UNCERTAIN)
                ]
                if not ways:
                    still.append(unit)
                    continue
                # A pro belongs with the verb that anchors it, whatever else shares it.
                own = (
                    [way for way in ways if layout.anchors.get(way[0]) == anchor]
                    if ways[1:]
                    else []
                )
                way, owner = (own or ways)[0], credited.get(unit) if anchor is None else anchor
                owner = self.word_of(way[0]) if owner is None else owner
                self.owners[unit] = owner
                if way[0] in self.private:
                    self.private[unit] = self.private[way[0]]
                    self.private[unit].link(*way)
                else:
                    self.ways_in.append(way)
                self.settle(way)
                placed.add(unit)
            if len(still) == len(waiting):
                self.keep_private(still, placed)
            waiting = [unit for unit in still if unit not in placed]

    def place_filler(self, unit: int, placed: set[int]) -> bool:
        """Give an unspoken filler, as in *the tea I made*, to the annotation of its clause.

        There it makes the clause have a gap. In the verb's entry it would be free to come or go.
        """
        layout = self.layout
        ways = [
            way
            for way in layout.links_to.get(unit, ())
            if way[1].lstrip(DISTRIBUTED) in FILLERS and layout.homes.get(way[0]) and not way[3]
            if layout.anchor(way[0]) == layout.anchors.get(unit, -1)
        ]
        if not ways:
            return False
        way = min(ways, key=lambda way: layout.homes[way[0]])
        self.owners[unit] = layout.anchors[unit]
        self.private[unit] = self.annotations[layout.homes[way[0]]]
        self.private[unit].link(*way)
        self.settle(way)
        placed.add(unit)
        return True

    def keep_private(self, waiting: list[int], placed: set[int]) -> None:
        """Start on the units that no attribute path names: one entry alone can speak of each."""
        links_to = self.layout.links_to
        held = ((u, way[0]) for u in waiting for way in links_to.get(u, ()) if way[0] in placed)
        unit, holder = next(held, (waiting[0], self.representation.root))
        owner = self.layout.anchors.get(unit, self.word_of(holder))
        self.owners[unit] = owner = owner if self.sole_owner is None else self.sole_owner
        self.private[unit] = self.private.get(holder) or self.entries[owner]
        self.private[unit].variable(unit)
        placed.add(unit)

    def word_of(self, unit: int) -> int:
        return self.owners[unit] if unit in self.owners else self.layout.head_word(unit)

    def state_remaining_links(self) -> None:
        while self.pending:
            before = len(self.pending)
            for link in list(self.pending):
                if link in self.pending and (draft := next(self.near_drafts(link), None)):
                    self.state(draft, link)
            if len(self.pending) == before:
                link = next(iter(self.pending))
                homes = [self.layout.homes.get(unit) for unit in (link[2], link[0])]
                drafts = [self.annotations[home] for home in homes if home]
                self.state(drafts[0] if drafts else self.entries[self.word_of(link[0])], link)

    def near_drafts(self, link: Link) -> Iterator[_Draft]:
        """The places that can state a link by paths alone, the most natural first."""
        holder, _, target, _ = link
        layout = self.layout
        yield from (self.private[unit] for unit in (holder, target) if unit in self.private)
        for governor, function, _, _ in layout.links_to[target]:
            if self.known[governor].get(function) == target:
                governed = [self.known[governor].get(f) for f in layout.frames.get(governor, ())]
                if holder in governed and target in governed:
                    yield self.entries[layout.anchors[governor]]
        if target in self.owners and target in layout.anchors:
            entry = self.entries[self.owners[target]]
            if self.path(layout.units[entry.place], holder) is not None:
                yield entry
        sharers = [way[0] for way in layout.links_to[target]]
        # The subject of the gerund in "left without paying" is stated on the preposition's phrase.
        governors = [way[0] for way in layout.links_to.get(holder, ()) if way[1] == "OBJ"]
        for unit in (target, holder, *governors, *sharers):
            if home := layout.homes.get(unit):
                sources = layout.units[layout.mothers[home]], unit
                if all(
                    any(self.path(source, end) is not None for source in sources)
                    for end in (holder, target)
                ):
                    yield self.annotations[home]

    def state(self, draft: _Draft, link: Link) -> None:
        self.reach(draft, link[0])
        if link not in self.ways_in:
            self.reach(draft, link[2])
        draft.link(*link)
        self.settle(link)

    def path(self, source: int, target: int) -> list[tuple[int, str, int]] | None:
        """A shortest path of stated attributes."""
        if source == target:
            return []
        if target not in self.known_from:
            return None
        routes: dict[int, list[tuple[int, str, int]]] = {source: []}
        queue = [source]
        for unit in queue:
            for attribute, reached in self.known[unit].items():
                if reached not in routes and len(routes[unit]) < LONGEST_PATH:
                    routes[reached] = [*routes[unit], (unit, attribute, reached)]
                    if reached == target:
                        return routes[reached]
                    queue.append(reached)
        return None

    def reach(self, draft: _Draft, unit: int) -> None:
        """Give the draft a variable for a unit."""
        if unit in draft.variables:
            return
        if unit in self.private:
            raise _Unreachable
        is_entry = self.annotations.get(draft.place) is not draft
        holder, attribute = self.known_from.get(unit, (-1, ""))
        if is_entry and draft.variables.get(holder) == 0 and len(self.layout.links_to[unit]) == 1:
            draft.link(holder, attribute, unit)  # Most are the word's own bundles.
            return
        for address, source in self.layout.surroundings(draft.place, is_entry):
            if (path := self.path(source, unit)) is not None:
                if source not in draft.variables:
                    draft.tie(address, source)
                for step in path:
                    draft.link(*step)
                if not is_entry and len(path) > 0:
                    self.layout.tie(draft.place, unit)
                return
        if unit in self.layout.homes:
            draft.tie(self.layout.address(draft.place, unit), unit)
        else:
            holder, attribute = self.known_from[unit]
            self.reach(draft, holder)
            draft.link(holder, attribute, unit)

    def state_forms(self) -> list[str]:
        """Put each semantic form in its word's entry, and return each word's lemma."""
        layout = self.layout
        lemmas = [""] * len(self.entries)
        for unit, _, form in layout.forms:
            word = form.word or 0
            if not lemmas[word] or unit == layout.units[layout.preterminals[word]]:
                lemmas[word] = form.lemma
        for unit, attribute, form in layout.forms:
            draft = self.private.get(unit) or self.entries[form.word or 0]
            word = layout.starts[draft.place]
            self.reach(draft, unit)
            lemma = STEM if form.lemma == lemmas[word] else form.lemma
            offset: int | None = (form.word or 0) - word
            if draft is not self.entries[word]:
                lemma, offset = form.lemma, None
            relative = SemanticForm(lemma, offset, form.args, form.nonthematic)
            draft.equations.append((draft.variables[unit], attribute, relative))
        return lemmas

    def state_atoms(self) -> None:
        """Put each atom in the entries of the words credited with it, or else in its head's."""
        fstructure, words = self.fstructure, self.representation.words
        credits = [
            (a, u, w) for w, u, a in self.representation.credits if is_atomic(fstructure[u].get(a))
        ]
        credited = {credit[:2] for credit in credits}
        credits += [
            (name, number, self.word_of(number))
            for number, unit in enumerate(fstructure)
            for name, value in unit.items()
            if (name, number) not in credited and is_atomic(value)
        ]
        for attribute, unit, word in sorted(credits):
            draft = self.private.get(unit) or self.entries[word]
            if unit not in draft.variables:
                self.reach(draft, unit)
            value = fstructure[unit][attribute]
            if type(value) is tuple:
                value = tuple([member for member in value if type(member) is str])
            elif draft is self.entries[word] and value == words[word].lower():
                value = WORD
            draft.equations.append((draft.variables[unit], attribute, value))

"""Where the nodes of a representation stand, and how its units link up."""

from collections.abc import Iterator
from dataclasses import replace

from lfgdop.dop.annotated.assembly import particle_suffix
from lfgdop.dop.annotated.descriptions import MOTHER, SELF, Address, Start
from lfgdop.lfg import MEMBERS, Node, Representation, SemanticForm
from lfgdop.lfg.distribution import DISTRIBUTED

Link = tuple[int, str, int, bool]
"""A holder, an attribute, a target, and whether the target is a member of a set there."""


class Layout:
    """Nodes are numbered mothers first. A chain is a connected run of nodes with one unit."""

    def __init__(self, representation: Representation) -> None:
        assert representation.cstructure
        self.fstructure = representation.fstructure
        self.nodes: list[Node] = []
        self.mothers: list[int] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.tops: list[int] = []
        self.chain_tops: list[int] = []
        self.preterminals: list[int] = []
        self._visit(representation.cstructure, -1, 0)
        self.units = [node.f for node in self.nodes]

        self.forms: list[tuple[int, str, SemanticForm]] = []
        self.anchors: dict[int, int] = {}
        self.frames: dict[int, list[str]] = {}
        self.links_to: dict[int, list[Link]] = {}
        self.conjuncts: dict[int, list[int]] = {}
        self._read_units()
        self.distributed: dict[Link, list[Link]] = {}
        self._lifted: dict[int, list[Link]] = {}
        for unit in self.conjuncts:
            self._lift(unit)

        # Of the chains that map to a unit, one is its home, and the others say that they equal it.
        self.homes = {self.units[top]: top for top in reversed(self.chain_tops)}
        if len(self.homes) < len(self.chain_tops):
            for unit, word in self.anchors.items():
                if self.units[self.preterminals[word]] == unit != self.units[0]:
                    self.homes[unit] = self.tops[self.preterminals[word]]
        self.tied: set[int] = set()

    def _visit(self, node: Node, mother: int, top: int) -> None:
        place = len(self.nodes)
        if mother < 0 or node.f != self.nodes[mother].f:
            top = place
            self.chain_tops.append(place)
        self.nodes.append(node)
        self.mothers.append(mother)
        self.tops.append(top)
        self.starts.append(len(self.preterminals))
        self.ends.append(0)
        if not node.children:
            self.preterminals.append(place)
        for child in node.children:
            self._visit(child, place, top)
        self.ends[place] = len(self.preterminals)

    def _read_units(self) -> None:
        links_to = self.links_to
        for holder, unit in enumerate(self.fstructure):
            for attribute, value in unit.items():
                if type(value) is str:
                    continue
                if type(value) is int:
                    links_to.setdefault(value, []).append((holder, attribute, value, False))
                elif type(value) is SemanticForm:
                    if "#" in value.lemma:
                        verb = value.lemma.removesuffix(particle_suffix(unit, self.fstructure))
                        value = replace(value, lemma=verb)
                    self.forms.append((holder, attribute, value))
                    self.anchors.setdefault(holder, value.word or 0)
                    if value.args or value.nonthematic:
                        self.frames[holder] = value.governed
                elif type(value) is tuple:
                    members = [member for member in value if type(member) is int]
                    for member in members:
                        links_to.setdefault(member, []).append((holder, attribute, member, True))
                    if attribute == MEMBERS and len(members) > 1:
                        self.conjuncts[holder] = members
        for ways in links_to.values():
            ways.sort()

    def _lift(self, unit: int) -> list[Link]:
        """The links of a unit. A set gains one for each function that all its members share."""
        if unit not in self._lifted:
            own = [link for ways in self.links_to.values() for link in ways if link[0] == unit]
            self._lifted[unit] = own
            shared: dict[tuple[str, int, bool], list[Link]] = {}
            for member in self.conjuncts.get(unit, ()):
                for link in self._lift(member):
                    passes = link[1] in self.frames.get(member, ()) or link in self.distributed
                    name = link[1] if passes else DISTRIBUTED + link[1]
                    if passes or member not in self.conjuncts:
                        shared.setdefault((name, link[2], link[3]), []).append(link)
            for (name, target, in_set), implied in sorted(shared.items()):
                if len(implied) == len(self.conjuncts[unit]):
                    link = (unit, name, target, in_set)
                    self.distributed[link] = implied
                    self.links_to[target].append(link)
                    own.append(link)
        return self._lifted[unit]

    def links(self) -> dict[Link, None]:
        """The links that have to be stated: all but those that follow by distribution."""
        links = dict.fromkeys(link for ways in self.links_to.values() for link in ways)
        for implied in self.distributed.values():
            for link in implied:
                links.pop(link, None)
        return links

    def anchor(self, unit: int) -> int | None:
        """The word of a unit's semantic form or, for a set, of its first member's."""
        if unit in self.anchors:
            return self.anchors[unit]
        members, words = [unit], []
        for member in members:
            if member in self.anchors:
                words.append(self.anchors[member])
            elif type(inner := self.fstructure[member].get(MEMBERS)) is tuple:
                members += [each for each in inner if type(each) is int and each not in members]
        return min(words, default=None)

    def in_idiom_chunks(self) -> list[int]:
        """The daughters of phrases such as *the bucket*: arguments with no role and no form."""
        chunks = {
            unit
            for holder, _, form in self.forms
            for function in filter(None, form.nonthematic)
            if type(unit := self.fstructure[holder].get(function)) is int
            and self.anchor(unit) is None
        }
        return [
            place
            for place, mother in enumerate(self.mothers if chunks else ())
            if mother >= 0 and self.units[mother] in chunks and self.nodes[mother].children[1:]
        ]

    def head_word(self, unit: int) -> int:
        """The word that best stands for a unit that some node maps to."""
        if unit in self.anchors:
            return self.anchors[unit]
        own = (word for word, place in enumerate(self.preterminals) if self.units[place] == unit)
        return next(own, self.starts[self.homes[unit]])

    def surroundings(self, place: int, is_entry: bool) -> Iterator[tuple[Address, int]]:
        """The units from which a description may start a path, nearest first."""
        yield SELF, self.units[place]
        above = self.mothers[self.tops[place]]
        for up in range(2):
            if above < 0:
                return
            address = Address(Start.SELF, 0, up + 1) if is_entry else MOTHER._replace(up=up)
            yield address, self.units[above]
            above = self.mothers[self.tops[above]]

    def address(self, place: int, unit: int) -> Address:
        """How a description at ``place`` names the home of a unit."""
        home = self.homes[unit]
        if (up := self._rise(place, home)) is not None:
            return Address(Start.SELF, 0, up)
        first, last = self.starts[place], self.ends[place] - 1
        up, _, word = min(
            (self._rise(self.preterminals[word], home) or 0, abs(2 * word - first - last), word)
            for word in range(self.starts[home], self.ends[home])
        )
        if word > last:
            return Address(Start.LAST_WORD, word - last, up)
        return Address(Start.FIRST_WORD, word - first, up)

    def _rise(self, place: int, top: int) -> int | None:
        """How many chains lie between a node and a chain above it."""
        steps = 0
        while place >= 0 and self.tops[place] != top:
            place, steps = self.mothers[self.tops[place]], steps + 1
        return steps if place >= 0 else None

    def tie(self, place: int, unit: int) -> None:
        """Note the nodes that keep ``unit`` in one fragment with the mother of ``place``."""
        between = []
        node = self.mothers[self.homes.get(unit, 0)]
        while node > self.mothers[place]:
            between.append(node)
            node = self.mothers[node]
        if node == self.mothers[place]:
            self.tied.update(between)

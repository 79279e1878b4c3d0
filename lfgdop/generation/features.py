"""What entries say, as bits, so that trying an entry on a unit is one AND.

*Walks* has the bit for ``(^ SUBJ NUM)=sg``. Where the input's subject is plural that bit is
*false*, where it is singular *true*, and where the input has no NUM the word would add it.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from lfgdop.annotate.agreement import CLASH
from lfgdop.dop.annotated.descriptions import STEM, UNCERTAIN, WORD, Description, Path, Start
from lfgdop.generation.examples import CLAUSE_TYPE
from lfgdop.generation.plan import Phrase, Plan, is_null
from lfgdop.lfg import CHECK, PRED, SemanticForm, Unit, Value

Place = tuple[int, Path]
"""From a word, go up so many phrases, and then down a path."""
Site = tuple[int, Path]
"""A unit of the input, and the path to a bundle that it does not have yet, if any."""


class Feature(NamedTuple):
    place: Place
    attribute: str
    value: Value


class Demand(NamedTuple):
    """What the input makes of each feature, from one phrase. ``own`` are its own to say.

    ``free`` are those that it costs nothing to add.
    """

    true: int
    false: int
    own: int
    free: int

    def within(self, mask: int) -> Demand:
        return Demand(self.true & mask, self.false & mask, self.own, self.free)


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def atoms_of(unit: Unit) -> Iterator[tuple[str, Value]]:
    """All but the links. A set of atoms counts as one."""
    for attribute, value in unit.items():
        if type(value) is not int and (
            type(value) is not tuple or (value and int not in map(type, value))
        ):
            yield attribute, value


class Features:
    """``functions`` are the attributes that lead from one phrase to another."""

    def __init__(self, roles: frozenset[str], governable: frozenset[str]) -> None:
        self.functions, self.governable = roles | governable, governable
        self.listed: list[Feature] = []
        self.bits: dict[Place, dict[str, dict[Value, int]]] = {}
        self.of_mask = cache(self._of_mask)

    def mask(self, entry: Description, lemma: str) -> int:
        """The bits of an entry, all but its own semantic form."""
        places: dict[int, Place] = {}
        for address, start in entry.metavariables:
            for path, variable in entry.paths(start) if address.start == Start.SELF else ():
                places.setdefault(variable, (address.up, path))
        mask = 0
        for holder, name, stated in entry.equations:
            for attribute, value in atoms_of({name: stated}) if holder in places else ():
                if type(value) is SemanticForm:
                    if places[holder] == (0, ()):
                        continue
                    stem = lemma if value.lemma == STEM else value.lemma
                    value = SemanticForm(stem, None, value.args, value.nonthematic)
                values = self.bits.setdefault(places[holder], {}).setdefault(attribute, {})
                if value not in values:
                    values[value] = 1 << len(self.listed)
                    self.listed.append(Feature(places[holder], attribute, value))
                mask |= values[value]
        return mask

    def close(self) -> None:
        """Sort the features into kinds, once all entries are read."""
        self.rivals = {
            place: {name: sum(values.values()) for name, values in attributes.items()}
            for place, attributes in self.bits.items()
        }
        self.all_at = {place: sum(rivals.values()) for place, rivals in self.rivals.items()}
        self.every = sum(self.all_at.values())
        self.highest = max((up for up, _ in self.bits), default=0)
        self.further: dict[Place, list[tuple[str, Place, bool]]] = {}
        """Each step from a place, where it leads, and whether that is a bundle, as TNS-ASP is."""
        places = {(up, path[: end + 1]) for up, path in self.bits for end in range(len(path))}
        for up, (*path, step) in sorted(places):
            is_bundle = step not in self.functions and UNCERTAIN not in step
            further = step, (up, (*path, step)), is_bundle
            self.further.setdefault((up, tuple(path)), []).append(further)
        self.values: dict[str, set[Value]] = {}
        for _, attribute, value in self.listed:
            self.values.setdefault(attribute, set()).add(value)
        self.hidden = self._where(lambda each: CHECK in each.place[1])
        self.spelled = self._where(lambda each: each.value == WORD)
        """Those whose value is the word itself."""
        self.named = self.spelled & ~self.hidden
        self.privative = ~self.hidden & self._where(self._is_privative)
        """Those with no other value to have, as PERF + has none. To be absent is to be denied."""
        self.agreement = self._where(
            lambda each: each.place[0] > 0 or not self.functions.isdisjoint(each.place[1])
        )
        """Those that lie in another phrase's unit."""
        self.upward = self._where(lambda each: each.place[0] > 0)
        """Those that lie above, as a determiner's NUM does."""
        self.clashes = self.with_attribute({CLASH[0]})
        self.force = self.with_attribute({CLAUSE_TYPE}) & ~self.agreement
        outside = {each.attribute for _, each in self._of_mask(self.agreement)}
        self.contested = self.with_attribute(outside) | self.force
        """Those that the words of two phrases could both say."""
        self.bars, self.bundle_of = cache(self._bars), cache(self._bundle_of)

    def _is_privative(self, feature: Feature) -> bool:
        """A word's class, such as the ADJUNCT-TYPE of *not*, comes with its lemma."""
        attribute = feature.attribute
        is_alone = len(self.values[attribute]) == 1 and not attribute.endswith("-TYPE")
        return is_alone or attribute == PRED

    def _bundle_of(self, attribute: str) -> Path:
        """Where the corpus keeps an attribute: under TNS-ASP for TENSE, and mostly nowhere."""
        paths = [
            path
            for (up, path), attributes in self.bits.items()
            if not up and attribute in attributes and self.functions.isdisjoint(path)
        ]
        visible = [path for path in paths if CHECK not in path and attribute != PRED]
        return min(visible, key=len, default=())

    def with_attribute(self, names: Container[str]) -> int:
        return self._where(lambda each: each.attribute in names)

    def _where(self, holds: Callable[[Feature], bool]) -> int:
        return union(1 << number for number, each in enumerate(self.listed) if holds(each))

    def _of_mask(self, mask: int) -> list[tuple[int, Feature]]:
        found = []
        while bit := mask & -mask:
            found.append((bit, self.listed[bit.bit_length() - 1]))
            mask ^= bit
        return found

    def _bars(self, mask: int) -> int:
        """The bits that clash with some."""
        return union(self.rivals[at][name] for _, (at, name, _) in self.of_mask(mask)) & ~mask

    def demand(self, plan: Plan, phrase: Phrase) -> tuple[Demand, dict[Place, Site]]:
        """Also where each place is. One behind a function that the input lacks is false."""
        sites = self._sites(plan, phrase)
        true = false = own = reached = 0
        for place, (number, missing) in sites.items():
            if place not in self.bits:
                continue
            reached |= self.all_at[place]
            if missing:
                continue
            attributes, rivals, given = self.bits[place], self.rivals[place], plan.units[number]
            is_own = not place[0] and phrase.bundles.get(place[1]) == number
            for attribute, value in plan.agreeing[number].items():
                if not (values := attributes.get(attribute)):
                    continue
                false |= rivals[attribute]
                # An unspoken unit that others share has its form from one word alone.
                if is_own or attribute != PRED:
                    bits = values.get(value, 0) | (values.get(WORD, 0) if type(value) is str else 0)
                    true |= bits
                    if is_own and attribute in given and not is_null(given):
                        own |= bits
        false = (false | self.every & ~reached) & ~true
        free = self.hidden | (self.every & ~self.privative if plan.is_sketch else 0)
        return Demand(true, false, own, free), sites

    def _sites(self, plan: Plan, phrase: Phrase) -> dict[Place, Site]:
        queue: list[tuple[Place, Site]] = []
        above: Phrase | None = phrase
        while above and len(queue) <= self.highest:
            queue.append(((len(queue), ()), (above.unit, ())))
            above = above.mother
        for place, (number, missing) in queue:
            steps, unit = ({}, {}) if missing else (plan.steps[number], plan.units[number])
            for step, further, is_bundle in self.further.get(place, ()):
                if step in steps:
                    queue.append((further, (steps[step], ())))
                elif is_bundle and step not in unit:
                    queue.append((further, (number, (*missing, step))))
        return dict(queue)

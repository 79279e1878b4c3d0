"""From an f-structure to its phrases: which units are spoken, and where each one stands.

A unit with several functions is said once. A filler stands where it has its discourse function,
what conjuncts share stands beside their set, and anything else stands where it is highest. So
*Kim* is a daughter of *try*, and *leave* has no subject to say.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from string import digits

from lfgdop.annotate.entries import FILLERS
from lfgdop.annotate.predicates import OPEN
from lfgdop.dop.annotated.descriptions import ELIDED, GAP, SUBJECT, Path
from lfgdop.generation.concord import in_concord
from lfgdop.generation.examples import CLAUSE_TYPE, LAST, PRONOUN, ROOT, role_of
from lfgdop.lfg import CHECK, MEMBERS, PRED, FStructure, SemanticForm, Unit, forms, links

Link = tuple[str, int]


class Unsayable(Exception):
    """The cause, and the unit that it lies in."""

    def __init__(self, unit: int, cause: str) -> None:
        super().__init__(unit, cause)
        self.unit, self.cause = unit, cause


@dataclass(eq=False)
class Phrase:
    unit: int
    role: str
    mother: Phrase | None
    form: SemanticForm | None
    daughters: list[Phrase] = field(default_factory=list)
    conjuncts: list[Phrase] = field(default_factory=list)
    bundles: dict[Path, int] = field(default_factory=dict)
    """Its own unit, and those under it that have no phrase, such as TNS-ASP, by their paths."""
    size: int = 1
    lemma: str = ""
    key: str = ""
    force: str = ""
    twin: Phrase | None = None
    """Under gapping, the phrase whose verb stands for this one's too."""

    @property
    def is_first_conjunct(self) -> bool:
        return self.role == MEMBERS and self.mother is not None and self.mother.conjuncts[0] is self


def in_order(fstructure: FStructure, root: int) -> tuple[list[Unit], list[int]]:
    """The units that the root reaches, with no anchors, numbered by their content alone.

    Also gives each one's old number. Conjuncts keep their order.
    """
    colours, old, new = _colours(fstructure), [root], {root: 0}

    def number(unit: int) -> int:
        if unit not in new:
            new[unit] = len(old)
            old.append(unit)
        return new[unit]

    units = []
    for each in old:
        unit: Unit = {}
        for attribute, value in sorted(fstructure[each].items()):
            if type(value) is int:
                value = number(value)
            elif type(value) is SemanticForm:
                value = value.anchored_at(None)
            elif type(value) is tuple:
                members = [member for member in value if type(member) is int]
                if attribute != MEMBERS:
                    members.sort(key=colours.__getitem__)
                value = (*map(number, members), *sorted(m for m in value if type(m) is str))
            unit[attribute] = value
        units.append(unit)
    return units, old


def _colours(fstructure: FStructure) -> list[int]:
    """A hash of each unit, refined by its neighbours' until the members of sets differ."""
    sets = [
        [member for member in value if type(member) is int]
        for unit in fstructure
        for attribute, value in unit.items()
        if type(value) is tuple and len(value) > 1 and attribute != MEMBERS
    ]
    if not sets:
        return [0] * len(fstructure)
    colours = [_hash(sorted(map(_content, unit.items()))) for unit in fstructure]
    classes = 0
    while any(len({colours[member] for member in each}) < len(each) for each in sets):
        if classes == (classes := len(set(colours))):
            break
        around: list[list[tuple]] = [[("", colour, 0)] for colour in colours]
        for holder, unit in enumerate(fstructure):
            for place, (attribute, target) in enumerate(links({MEMBERS: unit.get(MEMBERS, "")})):
                around[holder].append((attribute, colours[target], 2 + place))
            for attribute, target in links(unit):
                around[holder].append((attribute, colours[target], 0))
                around[target].append((attribute, colours[holder], 1))
        colours = [_hash(sorted(each)) for each in around]
    return colours


def _content(pair: tuple[str, object]) -> str:
    attribute, value = pair
    if type(value) is tuple:
        value = sorted(member for member in value if type(member) is str)
    return attribute if type(value) is int else f"{attribute} {value}"


def _hash(value: object) -> int:
    return zlib.crc32(repr(value).encode())


def paths_from(units: Sequence[Unit], root: int) -> dict[int, tuple[int, str]]:
    """For each unit that the root reaches, the last step of a shortest path to it."""
    steps, queue = {root: (-1, "")}, [root]
    for holder in queue:
        for attribute, target in links(units[holder]):
            if target not in steps:
                steps[target] = holder, attribute
                queue.append(target)
    return steps


def name_of(units: Sequence[Unit], number: int, root: int = 0) -> str:
    """A unit in a message: ``'dog'``, or if it has no form, ``the TNS-ASP of 'bark'``."""
    steps, name = paths_from(units, root), ""
    while not forms(units[number]) and number != root and number in steps:
        number, attribute = steps[number]
        name += "a conjunct of " if attribute == MEMBERS else f"the {attribute} of "
    lemmas = (f"'{units[number].get(PRONOUN, form.lemma)}'" for form in forms(units[number]))
    return name + next(lemmas, "the outermost unit")


def bundle_at(units: list[Unit], number: int, path: Path) -> int:
    """The unit at the end of a path. Those that are missing on the way are added."""
    for step in path:
        if type(inner := units[number].get(step)) is not int:
            inner = units[number][step] = len(units)
            units.append({})
        number = inner
    return number


def is_null(unit: Unit) -> bool:
    return unit.get("PRON-TYPE") == "null"


class Plan:
    """``phrases`` has daughters before their mothers.

    ``given`` is the input, and ``units`` the same in the corpus's terms. ``agreeing`` has in
    addition what they must agree with.

    ``is_spoken`` says whether a unit with some function needs a phrase. The fillers in
    ``stranding`` leave their marker, such as the *on* of *rely on*, at their gaps.
    """

    def __init__(
        self,
        given: list[Unit],
        units: list[Unit],
        roles: Collection[str],
        is_spoken: Callable[[Unit, Path], bool],
        stranding: Collection[int] = (),
    ) -> None:
        self.units, self.roles, self.stranding = units, roles, stranding
        self.given, self.agreeing = given, in_concord(units)
        self.is_sketch = not any("VTYPE" in unit or "NTYPE" in unit for unit in units)
        """An input with no word classes was typed in brief, so what it leaves out shows nothing."""
        self.links = [list(links(unit)) for unit in units]
        self.steps = [{a: v for a, v in unit.items() if type(v) is int} for unit in units]
        self._lift()
        self.homes = self._homes()
        self.owners: dict[int, Phrase] = {}
        self._is_spoken, self._gaps = is_spoken, set(stranding)
        phrases = [self._phrase(0, ROOT, None)]
        for phrase in phrases:
            self._fill(phrase)
            phrase.twin = self._twin(phrase)
            phrases += phrase.daughters
        for phrase in reversed(phrases):
            phrase.size += sum(each.size for each in phrase.daughters)
        self.phrases = list(_daughters_first(phrases[0]))

    def _fill(self, phrase: Phrase) -> None:
        """Find its bundles and its daughters."""
        bundles: list[tuple[Path, int]] = [] if phrase.role == GAP else [((), phrase.unit)]
        for path, holder in bundles:
            phrase.bundles[path], self.owners[holder] = holder, phrase
            for attribute, target in self.links[holder]:
                if self.homes[target] != (holder, attribute):
                    if target in self._gaps and attribute not in FILLERS:
                        self._gaps.remove(target)
                        phrase.daughters.append(self._phrase(target, GAP, phrase))
                elif self._is_spoken(self.units[target], (*path, attribute)):
                    role = self._role(holder, attribute, target)
                    phrase.daughters.append(self._phrase(target, role, phrase))
                else:
                    bundles.append(((*path, attribute), target))
        phrase.conjuncts = [each for each in phrase.daughters if each.role == MEMBERS]
        if len(phrase.conjuncts) > 1:
            phrase.conjuncts[-1].role = LAST

    def _twin(self, phrase: Phrase) -> Phrase | None:
        check, mother = self.steps[phrase.unit].get(CHECK), phrase.mother
        if check is None or ELIDED not in self.units[check] or not (mother and phrase.daughters):
            return None
        if phrase.role in (MEMBERS, LAST):
            models = mother.conjuncts[:1]
        else:
            models = mother.twin.daughters if mother.twin else []
        return next((m for m in models if m is not phrase and m.lemma == phrase.lemma), None)

    def _phrase(self, number: int, role: str, mother: Phrase | None) -> Phrase:
        unit = self.units[number]
        form = unit.get(PRED) if role != GAP else None
        phrase = Phrase(number, role, mother, form if type(form) is SemanticForm else None)
        if phrase.form:
            phrase.lemma = phrase.form.lemma.removesuffix(f"#{unit.get('PRT-FORM')}")
        is_pronoun = phrase.lemma in ("", "pro") and role != GAP
        phrase.key = str(unit.get(PRONOUN, phrase.lemma)) if is_pronoun else phrase.lemma
        phrase.force = str(unit.get(CLAUSE_TYPE, ""))
        return phrase

    def _role(self, holder: int, attribute: str, target: int) -> str:
        role = role_of([attribute, *(name for name, to in self.links[holder] if to == target)])
        # A third OBL is placed as the first is, and a topic that is a subject as any topic.
        for name in role, role.rstrip(digits), role.split("&")[0]:
            if name in self.roles:
                return name
        raise Unsayable(target, f"no phrase in the corpus has the function {attribute}")

    def _lift(self) -> None:
        """Give a set each link that all its conjuncts have."""
        for number in reversed(range(len(self.units))):
            members = [to for name, to in self.links[number] if name == MEMBERS]
            if len(members) < 2 or forms(self.units[number]):
                continue
            shared = set.intersection(*(set(self.links[member]) for member in members))
            for attribute, target in sorted(shared):
                if attribute != MEMBERS and target != number:
                    self.links[number].append((attribute, target))
                    if attribute in self.steps[members[0]]:
                        self.steps[number].setdefault(attribute, target)

    def _homes(self) -> dict[int, tuple[int, str]]:
        """The link by which each unit is reached first. A filler waits for its own."""
        fillers = {to for each in self.links for name, to in each if name in FILLERS}
        # A fronted predicate leaves its subject behind.
        fronted = fillers & {to for each in self.links for name, to in each if name in OPEN}
        homes, queue = {0: (-1, "")}, [0]
        waiting: list[tuple[int, str, int]] = []
        while queue:
            for holder in queue:
                for attribute, target in self.links[holder]:
                    is_gap = target in fillers and attribute not in FILLERS
                    if is_gap or (holder in fronted and attribute == SUBJECT):
                        waiting.append((holder, attribute, target))
                    elif target not in homes:
                        homes[target] = holder, attribute
                        queue.append(target)
            # What is left is a filler only of something inside itself.
            waiting = [link for link in waiting if link[2] not in homes]
            homes.update({target: (holder, name) for holder, name, target in waiting[:1]})
            queue = [target for _, _, target in waiting[:1]]
        return homes


def _daughters_first(root: Phrase) -> Iterator[Phrase]:
    stack, found = [root], []
    while stack:
        found.append(stack.pop())
        stack += found[-1].daughters
    return reversed(found)

"""Signatures: what the outside can still touch in a unit, as bit sets.

A bit stands for a path from the unit, such as SUBJ or XCOMP SUBJ. The signature of *tries* says
that its unit has a form; that SUBJ and XCOMP are needed, and thematic; that SUBJ controls XCOMP
SUBJ; and that SUBJ NUM is sg. This module writes the signature of each part of an entry, and what
each annotation does to one. `unify.py` combines them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import log
from typing import NamedTuple
from zlib import crc32

import numpy as np

from lfgdop.dop.annotated import traits
from lfgdop.dop.annotated.descriptions import (
    GAP,
    GAPPED,
    HEAD,
    MOTHER,
    SELF,
    SUBJECT,
    UNCERTAIN,
    WORD,
    Address,
    Description,
    Path,
    Start,
)
from lfgdop.dop.annotated.subtrees import NONE, Array, Subtrees
from lfgdop.lfg import MEMBERS, SemanticForm

Feature = tuple[Path, str]
BITS = 63
OWN, IS_SET, IS_LONE, BRINGS = 1, 2, 4, 8
"""The unit itself has a form; it is a set of units with forms; it has only one conjunct so far;
its last daughter had a form or was a set."""
STRANDED = OWN
"""As a gap, a phrase that waits for its unit."""
CLASH = "CLASH"
"""The attribute by which a treebank's word says that it breaks agreement."""
ABOVE = "^"
"""Starts a path from the unit above a word's, such as a determiner's noun."""

_PATHS = ("formed", "present", "needed", "thematic", "either", "touched", "gap", "filler")
SIGNATURE = np.dtype([(name, np.int64) for name in (*_PATHS, "controls", "atoms", "traits")])
"""The paths that have a form; that something supplies; that a form governs; that must have a form;
that may have one or not; that something speaks of. The function that a filler above must supply,
and that which a filler here supplies. Then a bit for each pair of controller and controlled, and
for each agreeing atom. Last, the unit's `traits`."""

ANNOTATION = np.dtype(
    [
        *((name, np.int64) for name in ("is_head", "is_conjunct", "opaque", "reaches")),
        # What it says of the mother's unit, and of the daughter's.
        ("above", SIGNATURE),
        ("below", SIGNATURE),
        # The mother's paths to the daughter, and the daughter's paths that she shares.
        *((name, np.int64) for name in ("gives", "shared")),
        # The daughter's traits that the mother inherits.
        ("inherited", np.int64),
        # Log factors for passing a gap up, and for a daughter with each profile of traits.
        ("gap_step", np.float64),
        ("selection", np.float64, traits.PROFILES),
        # For each of the daughter's paths and atoms, the mother's.
        *((name, np.int64, BITS) for name in ("lifted", "lifted_atoms")),
    ]
)
PART = np.dtype(
    [
        ("signature", SIGNATURE),
        *((name, np.int64) for name in ("structure", "identity", "reaches", "clashes")),
    ]
)
"""With hashes of what it adds to the predicate-argument structure, and to the representation."""


class Masks(NamedTuple):
    arguments: int
    """The paths that end in a governable function."""
    functions: int
    """Those of them that are one step long."""
    subject: int
    controls: Array
    """[controls, 2]: the controller's path and the controlled one."""
    features: Array
    """[features]: the bits of each agreeing feature's values."""
    atoms_under: Array
    """[BITS]: the atoms under each path."""


class Signatures(NamedTuple):
    masks: Masks
    annotations: Array
    parts: Array
    places: Array
    """[descriptions, 2]: the place of each among ``annotations``, and among ``parts``."""


def compile_signatures(
    subtrees: Subtrees, governable: frozenset[str], smoothed: bool
) -> Signatures:
    size, table = len(subtrees.descriptions), subtrees.columns
    annotation = np.array([symbol.annotation for symbol in subtrees.symbols])
    by_symbol = np.bincount(table.symbol, subtrees.counts, len(annotation))
    as_annotation = np.bincount(annotation + 1, by_symbol, size + 1)[1:]
    parts = subtrees.parts[[leaf.entry for leaf in subtrees.leaves]]
    by_leaf = np.bincount(table.leaf + 1, subtrees.counts, len(parts) + 1)[1:]
    as_part = np.bincount(parts.ravel(), by_leaf.repeat(parts.shape[1]), size)
    # The first descriptions serve the last resort, whatever the corpus.
    numbers = [
        np.union1d(np.flatnonzero(uses), range(4)).tolist() for uses in (as_annotation, as_part)
    ]
    annotations = [(_Said(subtrees.description(n), MOTHER), as_annotation[n]) for n in numbers[0]]
    entries = [(_Said(subtrees.description(n), SELF), as_part[n]) for n in numbers[1]]
    bits = _Bits(annotations, entries, governable, subtrees.agreeing, smoothed)

    lines = np.array([bits.annotation(said) for said, _ in annotations], ANNOTATION)
    if smoothed:
        profiles = np.bincount(subtrees.profiles, minlength=size * traits.PROFILES)
        lines["selection"] = traits.selection(profiles.reshape(size, -1)[numbers[0]])
    for line, (said, _) in zip(lines, annotations, strict=True):
        line["gap_step"] = _gap_step(said.ways(), subtrees.gap_steps, governable)
    places = np.full((size, 2), NONE)
    for column, listed in enumerate(numbers):
        places[listed, column] = range(len(listed))
    return Signatures(
        bits.masks(), lines, np.array([bits.part(s) for s, _ in entries], PART), places
    )


def _gap_step(ways: Sequence[Path], steps: Mapping[str, int], governable: frozenset[str]) -> float:
    """The log weight of a path's going on through a daughter (Cahill et al. 2004)."""
    if ways == [(MEMBERS,)]:
        return 0.0
    counts = [steps.get(step, 0) + 0.1 * (step in governable) for way in ways[:1] for step in way]
    if not (steps and counts and all(counts)):
        return -np.inf
    return sum(log(count / sum(steps.values())) for count in counts) / 2


class _Said:
    """A description as paths from ``^``, the unit that it is about."""

    def __init__(self, description: Description, up: Address) -> None:
        self.description, self.up, self.own = description, up, description.variable(SELF)
        self.paths = self.paths_from(description.variable(up))
        self.forms = {
            holder: value
            for holder, _, value in description.equations
            if type(value) is SemanticForm
        }
        near = (SELF, up)
        self.remote = {v for address, v in description.metavariables if address not in near}

    def paths_from(self, start: int | None) -> dict[int, list[Path]]:
        found: dict[int, list[Path]] = defaultdict(list)
        for path, variable in self.description.paths(start):
            found[variable].append(path)
        return found

    def ways(self) -> list[Path]:
        """From the mother to the daughter, directly or as a member of a set."""
        members = [
            (*self.paths[holder][0], attribute)
            for holder, attribute, value in self.description.equations
            if type(value) is tuple and self.own in value and self.paths.get(holder)
        ]
        return [*(way for way in self.paths.get(self.own, ()) if _is_certain(way)), *members]  # type: ignore[arg-type]

    def atoms(self) -> Iterator[tuple[Path | None, str, str]]:
        above = self.paths_from(self.description.variable(Address(Start.SELF, 0, 1)))
        for holder, attribute, value in self.description.equations:
            if type(value) is str:
                paths = self.paths.get(holder) or [(ABOVE, *p) for p in above.get(holder, ())]
                yield next(iter(paths), None), attribute, value

    def controls(self, governable: frozenset[str]) -> Iterator[tuple[Path, Path]]:
        """The arguments that are one unit, unless the description says what that unit is."""
        for variable, paths in self.paths.items():
            if variable not in self.forms and variable != self.own:
                arguments = [path for path in paths if path and path[-1] in governable]
                yield from ((arguments[0], other) for other in arguments[1:])


class _Bits:
    """Gives the bits to the commonest paths, controls and atoms. The unifier sees the rest."""

    def __init__(
        self,
        annotations: Sequence[tuple[_Said, float]],
        entries: Sequence[tuple[_Said, float]],
        governable: frozenset[str],
        agreeing: Mapping[str, int],
        smoothed: bool,
    ) -> None:
        self.governable, self.smoothed = governable, smoothed
        paths: Counter[Path] = Counter(dict.fromkeys([(f,) for f in sorted(governable)], 1 << 50))
        controls: Counter[tuple[Path, Path]] = Counter()
        values: dict[Feature, Counter[str]] = defaultdict(Counter)
        for said, uses in [*annotations, *entries]:
            for variable, ways in said.paths.items():
                holds_form = variable in said.forms or variable == said.own
                for path in filter(_is_certain, ways):
                    if path and (holds_form or path[-1] in governable):
                        paths[path] += int(uses)
            if said.up == MOTHER:
                # A daughter may leave a path open, such as OBJ SUBJ, for her annotation to fill.
                inner = (path for ways in said.paths_from(said.own).values() for path in ways)
                paths.update({p: int(uses) for p in inner if p[1:] and p[-1] in governable})
            controls.update(dict.fromkeys(said.controls(governable), int(uses)))
            for where, attribute, value in said.atoms():
                if where is not None and attribute != "PRON-TYPE":
                    values[where, attribute][value] += int(uses)
        self.paths = {(): OWN} | _numbered([path for path, _ in paths.most_common()], 4)
        tracked = [pair for pair, _ in controls.most_common() if self.paths.keys() >= set(pair)]
        self.controls = _numbered(tracked, 0)

        self.atoms: dict[tuple[Path, str, str], int] = {}
        self.features = []
        for (path, attribute), known in self._agreeing(values, agreeing):
            if len(known) <= BITS - len(self.atoms):
                new = _numbered([(path, attribute, value) for value in known], len(self.atoms))
                self.atoms |= new
                self.features.append(sum(new.values()))

    def _agreeing(
        self, values: Mapping[Feature, Counter[str]], agreeing: Mapping[str, int]
    ) -> list[tuple[Feature, list[str]]]:
        """The features that can clash, with their values, those that meet most often first.

        Two words of one unit may both give a feature, or a word may give one to another unit.
        """
        meetings = Counter(
            {key: agreeing.get(key[1], 0) for key in values if key == self._own(key)}
        )
        known: dict[Feature, set[str]] = defaultdict(set)
        for key, counts in values.items():
            own = self._own(key)
            known[own].update(counts)
            if key != own:
                meetings[key] = min(counts.total(), values.get(own, counts).total())
                meetings[own] += meetings[key]
        return [
            (key, sorted(known[self._own(key)]))
            for key, count in sorted(meetings.items(), key=lambda each: (-each[1], each[0]))
            if count and 1 < len(known[self._own(key)]) <= BITS // 4
            if WORD not in known[self._own(key)]
        ]

    def _own(self, feature: Feature) -> Feature:
        """The feature as the words of the unit that has it see it."""
        path, attribute = feature
        leaves_unit = bool(path) and (path[0] == ABOVE or path[0] in self.governable)
        return path[leaves_unit:], attribute

    def of(self, paths: Sequence[Path]) -> int:
        return sum({self.paths.get(path, 0) for path in paths if path})

    def arguments(self, paths: Sequence[Path]) -> int:
        return self.of([path for path in paths if path and path[-1] in self.governable])

    def masks(self) -> Masks:
        under = np.zeros(BITS, np.int64)
        for (path, _, _), bit in self.atoms.items():
            if self.of([path[:1]]):
                under[self.of([path[:1]]).bit_length() - 1] |= bit
        return Masks(
            self.arguments(list(self.paths)),
            self.of([(function,) for function in self.governable]),
            self.of([(SUBJECT,)]),
            np.array([[self.paths[p] for p in pair] for pair in self.controls], int).reshape(-1, 2),
            np.array(self.features, int),
            under,
        )

    def _signature(self, said: _Said, paths: Mapping[int, list[Path]]) -> dict[str, int]:
        """What a description says of a unit, given the paths from that unit."""
        bits = dict.fromkeys(SIGNATURE.names or (), 0)
        for variable, ways in paths.items():
            bits["touched"] |= self.arguments([way[:1] for way in ways])
            if variable in said.forms or (variable in said.remote and variable != said.own):
                bits["formed"] |= self.of(ways) | (
                    OWN if () in ways and variable in said.forms else 0
                )
                bits["present"] |= self.arguments(ways)
            if (form := said.forms.get(variable)) and ways:
                bits["needed"] |= self.of([(*ways[0], f) for f in form.governed])
                bits["thematic"] |= self.of([(*ways[0], f) for f in form.args if f])
                if "PREDLINK" in form.args and "COMP-EX" not in form.args:
                    bits["either"] |= self.of([(*ways[0], f) for f in form.nonthematic if f])
            for step in [way[0] for way in ways if len(way) == 1]:
                if step.startswith(UNCERTAIN):
                    bits["filler"] |= self.of([(step.removeprefix(UNCERTAIN),)]) or STRANDED
                bits["gap"] |= STRANDED * (step == GAP)
        return bits

    def _reaches(self, said: _Said) -> bool:
        """Whether it may supply an argument where the bits cannot see."""
        far = [said.paths_from(variable) for variable in said.remote]
        unseen = [path for paths in far for ways in paths.values() for path in ways]
        unseen += [path for ways in said.paths.values() for path in ways if path not in self.paths]
        return said.own in said.remote or any(p and p[-1] in self.governable for p in unseen)

    def part(self, said: _Said) -> tuple:
        bits = self._signature(said, said.paths)
        bits["controls"] = sum(
            self.controls.get(each, 0) for each in said.controls(self.governable)
        )
        atoms, bits["traits"] = list(said.atoms()), traits.of_entry(said.description)
        bits["atoms"] = sum(bit for atom, bit in self.atoms.items() if atom in atoms)
        # A conjunction's unit is a set, even where its conjuncts are not its daughters.
        bits["either"] |= OWN * any(atom[:2] == ((), "COORD-FORM") for atom in atoms)
        others = [each for each in said.description.equations if type(each[2]) is not str]
        shared = [
            ways for variable, ways in said.paths.items() if ways[1:] or variable in said.forms
        ]
        identity = [atom for atom in atoms if atom not in self.atoms], said.forms and others, shared
        clashes = self.smoothed and any(attribute == CLASH for _, attribute, _ in atoms)
        return tuple(bits.values()), _hash(shared), _hash(identity), self._reaches(said), clashes

    def annotation(self, said: _Said) -> tuple:
        inner, ways = said.paths_from(said.own), said.ways()
        is_conjunct = (MEMBERS,) in ways
        direct = [way for way in ways if way in said.paths.get(said.own, ())]  # type: ignore[arg-type]
        # What is under the daughter, the mother reaches through her, or also by a path of her own.
        outer = {
            variable: [p for p in paths if not any(p[: len(way)] == way != p for way in direct)]
            for variable, paths in said.paths.items()
        }
        shared = {
            path: outer.get(variable, [])
            for variable, paths in inner.items()
            if outer.get(variable) or variable in said.remote
            for path in paths
            if path and path[-1] in self.governable
        }

        @cache
        def moved(path: Path) -> list[Path]:
            if path[:1] == (ABOVE,):
                return [path[1:]]
            if path[:1] in shared or path in shared:
                start = path if path in shared else path[:1]
                return [way + path[len(start) :] for way in shared[start]]
            if is_conjunct:
                return [path] * (bool(path) and path[0] in self.governable)
            return [way + path for way in direct]

        lifted = [0] * BITS
        for path, bit in self.paths.items():
            lifted[bit.bit_length() - 1] = self.of(to) if (to := moved(path)) else 0
        atoms = [
            sum({self.atoms.get((way, attribute, value), 0) for way in to})
            if (to := moved(path))
            else 0
            for path, attribute, value in self.atoms
        ]
        above = self._signature(said, outer)
        above["present"] |= self.arguments(direct)
        above["controls"] = sum(
            self.controls.get(pair, 0)
            for pair in said.controls(self.governable)
            if all(any(path in paths for paths in outer.values()) for path in pair)
        )
        inherited, above["traits"] = traits.of_annotation(said.description)
        of_daughter = self._signature(said, inner)
        below = dict.fromkeys(above, 0) | {key: of_daughter[key] for key in ("touched", "filler")}
        return (
            said.description == HEAD,
            is_conjunct,
            said.own in said.remote or said.description == GAPPED,
            self._reaches(said) or bool(shared and not ways),
            tuple(above.values()),
            tuple(below.values()),
            self.of(direct),
            self.of(list(shared)),
            inherited,
            0.0,
            np.zeros(traits.PROFILES),
            lifted,
            atoms + [0] * (BITS - len(atoms)),
        )


def _is_certain(path: Path) -> bool:
    return not any(step == GAP or step.startswith(UNCERTAIN) for step in path)


def _numbered(keys: Sequence, first: int) -> dict:
    return {key: 1 << bit for bit, key in zip(range(first, BITS), keys, strict=False)}


def _hash(value: object) -> int:
    return crc32(repr(value).encode(errors="replace"))

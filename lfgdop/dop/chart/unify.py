"""Unification of signatures.

Parts of one unit *merge*: a clash is an AND, and the result an OR. When a unit becomes a daughter
it *closes*, and must be complete and coherent, but for what it hands up to its mother: a subject
that she controls, an argument that conjuncts share, or a gap.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from numba.cpython.unsafe import numbers

from lfgdop.dop.beams import mixed
from lfgdop.dop.chart.signatures import BRINGS, IS_LONE, IS_SET, OWN, Masks
from lfgdop.dop.kernel import Record, inner

trailing_zeros: Any = numbers.trailing_zeros
SOUND, DOUBTFUL, FAILS = range(3)
"""A doubtful step looks invalid to the bits, but the unifier may know better."""


class Elsewhere(NamedTuple):
    """What the rest of the sentence could do for a unit."""

    fillers: int
    incomplete: int
    """The verdict on a missing argument."""


@inner
def merge(masks: Masks, unit: Record, other: Record, edge: Record) -> int:
    """Unify ``other`` into ``unit``."""
    twice, verdict = unit.formed & other.formed & ~BRINGS, SOUND
    if twice & IS_SET:
        # What the set is given goes to every conjunct, so each must lack the same.
        if unit.needed | unit.gap != other.needed | other.gap:
            verdict = DOUBTFUL
        unit.needed = (unit.needed | other.needed) & ~(unit.gap | other.gap)
    else:
        unit.needed |= other.needed
        if unit.gap and other.gap:
            verdict = FAILS
    if twice & ~(IS_SET | IS_LONE) or (unit.filler and other.filler):
        verdict = FAILS
    unit.formed = (unit.formed | other.formed) & ~(BRINGS | IS_LONE * (twice & IS_SET > 0))
    unit.present |= other.present
    unit.thematic |= other.thematic
    unit.either |= other.either
    unit.touched |= other.touched
    unit.gap |= other.gap
    unit.filler |= other.filler
    unit.controls |= other.controls
    unit.traits |= other.traits
    atoms = other.atoms
    if atoms & ~unit.atoms and unit.atoms:
        for number in range(len(masks.features)):
            feature = masks.features[number]
            if atoms & feature & ~unit.atoms and unit.atoms & feature:
                atoms &= ~feature
                edge.clashes += 1
    unit.atoms |= atoms
    if unit.formed & OWN and (unit.present | unit.touched) & masks.functions & ~unit.needed:
        return FAILS
    return max(verdict, DOUBTFUL if unit.formed & OWN and unit.formed & IS_SET else SOUND)


@inner
def close(
    masks: Masks, line: Record, gap: int, elsewhere: Elsewhere, unit: Record, edge: Record
) -> int:
    """Turn a daughter's signature into what her mother sees. ``gap`` is left to a filler."""
    has_form = (unit.formed & (OWN | IS_SET) | unit.either & OWN) > 0
    if line.is_head:
        unit.formed |= BRINGS * has_form
        return SOUND
    if unit.formed & OWN and line.below.touched & masks.functions & ~unit.needed:
        return FAILS
    edge.backoff += line.selection[unit.traits] * (edge.rule >= 0)
    unit.traits = unit.traits & line.inherited | line.above.traits
    verdict = max(_control(masks, unit, line.is_conjunct), _fill(unit, line.below.filler))
    if gap:
        verdict = max(verdict, FAILS if unit.gap or unit.present & gap else SOUND)
        unit.gap, unit.present, unit.formed = gap, unit.present | gap, unit.formed | gap
    if unit.gap:
        edge.backoff += line.gap_step
    formed, present, needed = unit.formed, unit.present, unit.needed
    thematic, either, touched, atoms = unit.thematic, unit.either, unit.touched, unit.atoms
    # An argument has a form just if it is thematic for some form.
    if present & needed & (formed ^ thematic) & ~(line.shared | either):
        verdict = max(verdict, DOUBTFUL)
    if formed & IS_LONE and edge.rule >= 0:
        verdict = max(verdict, DOUBTFUL)
    missing, ungoverned = needed & ~present, (present | touched) & masks.arguments & ~needed

    above, has_form = line.above, has_form or line.opaque or line.above.gap > 0
    unit.formed = (
        above.formed | (line.gives | BRINGS | (IS_SET | IS_LONE) * line.is_conjunct) * has_form
    )
    unit.present, unit.needed, unit.thematic, unit.either = above.present, 0, 0, 0
    unit.touched, unit.filler, unit.atoms = above.touched, above.filler, 0
    unit.controls |= above.controls
    verdict = max(verdict, FAILS if unit.gap and above.gap else SOUND)
    unit.gap |= above.gap
    if line.opaque:
        return verdict
    paths = missing | ungoverned | line.shared | present
    while paths:
        bit, paths = trailing_zeros(paths), paths & paths - 1
        # A piece under FRAGMENTS, which no rule puts there, shares nothing.
        path, outer = 1 << bit, line.lifted[bit] * (edge.rule >= 0)
        if path & present & needed & ~line.shared:
            edge.identity += mixed(edge.word, atoms & masks.atoms_under[bit]) * (
                atoms & masks.atoms_under[bit] > 0
            )
            atoms &= ~masks.atoms_under[bit]
        elif path & (missing | ungoverned | line.shared):
            unit.needed |= outer * (path & missing & ~line.shared > 0)
            unit.present |= outer * (path & present > 0)
            unit.formed |= outer * (path & formed > 0)
            unit.thematic |= outer * (path & thematic > 0)
            unit.either |= outer * (path & either > 0)
            if path & ungoverned and not (outer and formed & (OWN | IS_SET) == 0):
                verdict = max(verdict, DOUBTFUL)
            elif not outer and path & missing & ~line.shared:
                verdict = max(
                    verdict, DOUBTFUL if path & touched & ~thematic else elsewhere.incomplete
                )
    while atoms:
        bit, atoms = trailing_zeros(atoms), atoms & atoms - 1
        unit.atoms |= line.lifted_atoms[bit]
        edge.identity += mixed(edge.word, 1 << bit) * (line.lifted_atoms[bit] == 0)
    return verdict


@inner
def _control(masks: Masks, unit: Record, is_conjunct: bool) -> int:
    """Let each controller stand in for the argument that its complement lacks."""
    verdict, controls = SOUND, unit.controls
    while controls:
        bit, controls = trailing_zeros(controls), controls & controls - 1
        controller, controlled = masks.controls[bit, 0], masks.controls[bit, 1]
        if controlled & unit.needed & ~unit.present:
            unit.thematic |= controller * (unit.thematic & controlled > 0)
            unit.either |= controller * (unit.either & controlled > 0)
            unit.needed &= ~controlled
            unit.thematic &= ~controlled
        elif is_conjunct and unit.needed & ~unit.present & masks.functions & ~controller:
            continue  # the conjuncts may share their complement
        else:
            verdict = DOUBTFUL
        unit.controls &= ~(1 << bit)
    return verdict


@inner
def _fill(unit: Record, filler: int) -> int:
    """Let a filler meet the gap that came up from a daughter, or else one in its own unit."""
    filler |= unit.filler
    if filler and filler == unit.gap:
        unit.gap = 0
    elif filler & unit.needed & ~unit.present:
        unit.present |= filler
        unit.formed |= filler
    elif filler:
        return FAILS
    return SOUND


@inner
def key_of(unit: Record) -> int:
    key = mixed(mixed(unit.formed, unit.present), mixed(unit.needed, unit.thematic))
    key = mixed(key, mixed(mixed(unit.touched, unit.gap), mixed(unit.filler, unit.controls)))
    return mixed(mixed(key, unit.traits), mixed(unit.either, unit.atoms))

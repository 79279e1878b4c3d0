"""Where a tree may be cut, and what a cut there weighs. The chart and the composer ask here."""

from collections.abc import Container, Sequence
from dataclasses import replace
from enum import IntEnum

from lfgdop.dop.settings import Settings


class Bond(IntEnum):
    """What holds a part of a tree to the part above it."""

    WORD = 0
    """A preterminal under its mother."""
    PHRASE = 1
    HEAD_CHAIN = 2
    """A phrase that holds a node with its mother's unit."""
    SISTER = 3
    """A head with the sisters that it has so far, under the next sister or the finished phrase."""
    FIXED = 4
    """Not a cut point."""


# The chance that `damped` expands a daughter, and that it keeps going across a bond whose
# restriction is off or may be relaxed.
EXPAND = {Bond.WORD: 0.3, Bond.PHRASE: 0.75, Bond.HEAD_CHAIN: 0.6, Bond.SISTER: 0.6}
RELAXED_CUT_COST = {Bond.HEAD_CHAIN: 0.8, Bond.SISTER: 0.8}
AGREEMENT_COST = 0.001
RESTRICTION_OF = {Bond.HEAD_CHAIN: "head-chains", Bond.SISTER: "sisters"}


def bond_weights(bond: Bond, settings: Settings) -> tuple[float, float]:
    """The factors that a fragment's weight takes for cutting a bond and for keeping it."""
    restricted = RESTRICTION_OF.get(bond) in settings.restrictions
    if bond is Bond.FIXED or (restricted and settings.backoff != "all"):
        return 0.0, 1.0
    cost = RELAXED_CUT_COST[bond] if restricted else 1.0
    if settings.estimator != "damped":
        return cost, 1.0
    cut = cost * (1 - EXPAND[bond])
    return cut, 1 - cut


def cut_points(settings: Settings) -> list[bool]:
    """Whether the restrictions allow a cut at each kind of bond."""
    strict = replace(settings, backoff="none")
    return [bond_weights(bond, strict)[0] > 0 for bond in Bond]


def daughter_bond(is_word: bool, mother: int, units_below: Container[int]) -> Bond:
    """The bond of a daughter, given its mother's unit and those of the nodes under it."""
    if is_word:
        return Bond.WORD
    return Bond.HEAD_CHAIN if mother in units_below else Bond.PHRASE


def head_daughter(
    mother: int, units: Sequence[int], starts: Sequence[int], anchor: int | None
) -> int:
    """Which daughter a rule is built outward from.

    ``units`` are the daughters' units. ``starts`` are their first words, and then the end of the
    phrase. ``anchor`` is the word of the mother's PRED. The head shares the mother's unit and
    holds that word if it can.
    """
    coheads = [place for place, unit in enumerate(units) if unit == mother]
    if anchor is not None:
        for place in coheads:
            if starts[place] <= anchor < starts[place + 1]:
                return place
    return max(coheads, key=lambda place: starts[place + 1] - starts[place], default=0)


def outward(head: int, daughters: int) -> list[int]:
    """The head's sisters in the order that they join it: right ones first."""
    return [*range(head + 1, daughters), *range(head - 1, -1, -1)]

"""Beams: of many offers, keep the best one with each key, for the best few keys.

The chart's offers are edges, and their key is the item that they build. A kernel calls `offer` for
each, and then `settle`, which ends the round and adds the winners to those of earlier rounds.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lfgdop.dop.kernel import Array, Record, inner

OFFER = np.dtype(
    [
        ("key", np.int64),
        # What it is judged by, and its own score.
        *((name, np.float64) for name in ("merit", "score")),
        # The number of its key, among those of all rounds.
        ("item", np.int32),
        # A back-pointer, for the caller to use.
        *((name, np.int32) for name in ("edge", "head", "sister")),
        # The earlier offer in its slot of the hash table, or -1.
        ("next", np.int64),
    ]
)
_ROUND = np.dtype(
    [
        # The keys of earlier rounds, those of this one, and the winners so far.
        *((name, np.int64) for name in ("earlier", "keys", "winners")),
        *((name, np.float64) for name in ("top", "margin")),
    ]
)
_SLOTS = 1 << 11
NOTHING = -1e300
"""The least merit that is ever kept."""


class Beam(NamedTuple):
    """What is kept: at most ``size`` things, within ``margin`` of the best one's score."""

    margin: float
    size: int

    def wider(self, times: float, sizes: float = 1) -> Beam:
        """Margin and size both grow by the root of ``times``, and the size by ``sizes`` too."""
        return Beam(self.margin * times**0.5, max(int(self.size * times**0.5 * sizes), 1))

    def floor(self, scores: Array) -> float:
        """The least score that is kept."""
        last = np.partition(scores, -self.size)[-self.size] if len(scores) > self.size else -np.inf
        return max(last, scores.max() - self.margin, NOTHING) - 1e-9


EVERYTHING = Beam(np.inf, 1 << 40)


class Contest(NamedTuple):
    offers: Array
    """The best so far with each key of this round."""
    winners: Array
    """Each round's are a run, best first. The last of all stands for a missing part."""
    slots: Array
    round: Record

    @classmethod
    def with_room(cls, room: int) -> Contest:
        """For so many keys. The caller must stop before there are more."""
        winners = np.empty(room + 1, OFFER)
        winners[-1] = 0, 0.0, 0.0, -1, -1, -1, -1, -1
        return cls(np.empty(room, OFFER), winners, np.full(_SLOTS, -1), np.zeros(1, _ROUND)[0])


@inner
def mixed(first: int, second: int) -> int:
    """A hash of two numbers."""
    value = (first * -7046029254386353131 + second + 1) * -4658895280553007687
    return (value ^ (value >> 31)) * -7723592293110705685 >> 1


@inner
def begin(now: Record, margin: float) -> None:
    """Forget the best merit. It holds over the rounds until the next call."""
    now.top, now.margin = NOTHING, margin


@inner
def is_wanted(now: Record, merit: float) -> bool:
    return merit >= max(now.top - now.margin, NOTHING)


@inner
def offer(contest: Contest, key: int, merit: float, score: float) -> int:
    """Its key's place in ``offers``. If it is the best there, it has that very merit."""
    offers, _, slots, now = contest
    place = slots[key & _SLOTS - 1]
    while place >= 0 and offers[place].key != key:
        place = offers[place].next
    if place < 0:
        place, new = now.keys, offers[now.keys]
        new.key, new.item, new.merit = key, now.earlier + place, -np.inf
        new.next, slots[key & _SLOTS - 1] = slots[key & _SLOTS - 1], place
        now.keys += 1
    if merit > offers[place].merit:
        offers[place].merit, offers[place].score = merit, score
    now.top = max(now.top, merit)
    return place


@inner
def settle(contest: Contest, size: int) -> None:
    """End a round, and keep at most ``size`` of its keys."""
    offers, winners, slots, now = contest
    count = 0
    # The hash table is done with, so its links serve for sorting.
    for place in range(now.keys):
        slots[offers[place].key & _SLOTS - 1] = -1
        if is_wanted(now, offers[place].merit):
            offers[count].next = place
            count += 1
    gap = count
    while gap > 1:  # Shell's sort
        gap = gap // 6 * 2 + 1
        for end in range(gap, count):
            moved, at = offers[end].next, end
            while at >= gap and offers[offers[at - gap].next].merit < offers[moved].merit:
                offers[at].next = offers[at - gap].next
                at -= gap
            offers[at].next = moved
    for rank in range(min(count, size)):
        winners[now.winners] = offers[offers[rank].next]
        now.winners += 1
    now.earlier, now.keys = now.earlier + now.keys, 0

"""The entries that one phrase could have: a head's, and those of its function words.

Entries that fit the input fill one of the head's `patterns`. An atom that is still unsaid then
brings a word of its own, as ``PFORM on`` and ``COORD-FORM and`` do.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import chain
from math import inf, log
from typing import NamedTuple

from lfgdop.generation.examples import Frame
from lfgdop.generation.features import Demand, union
from lfgdop.generation.lexicon import Cell, Lexicon
from lfgdop.generation.patterns import Pattern, Patterns

FAULT = -12.0
"""The log factor for an atom that no word says, or a word that breaks agreement."""
LEFT_TO_OTHERS = -1.0
"""For an unsaid atom that other phrases often say, such as a noun's CASE."""
ADDING, EACH_ADDED = -6.0, -0.3
"""For saying what the input does not, and for each such atom."""
BLOCKED, FAR_FETCHED = -10.0, -3.5
"""For *I are* where there is *I am*, unless the rival is this much less likely."""
MARGIN = 7.0
"""What falls so far below the best is dropped."""
WIDTH = 8
"""How many ways of filling one pattern are kept."""


class Wording(NamedTuple):
    """The ``head`` has the semantic form. The ``rest`` of its entry is its frame and its pro."""

    gives: int
    shape: int
    head: Cell | None
    rest: int
    others: tuple[Cell, ...]


Scored = list[tuple[float, Wording]]
Filling = tuple[float, int, tuple[Cell, ...]]


class Wordings:
    """A *strict* wording says all that it must, agrees, and adds no privative atom or odd word."""

    def __init__(self, lexicon: Lexicon, patterns: Patterns) -> None:
        self.lexicon, self.features, self.patterns = lexicon, lexicon.features, patterns
        self.helped = lexicon.pros | union(cell.gives for cell in patterns.loose)
        """What can be said after a pattern is filled."""
        remember: Callable = lru_cache(maxsize=1 << 13)
        self.of, self.heads = remember(self._of), remember(self._heads)
        self._around, self._filled = remember(self._find_around), remember(self._fill)
        self._relevant, self._framed = cache(self._find_relevant), remember(self._find_framed)

    def _find_relevant(self, cat: str) -> int:
        """All the bits that a category's phrases can have, so that no others split the caches."""
        cells = [*self.lexicon.cells.get(cat, ()), *self.patterns.loose]
        rests = [case | pro for _, case, pro in self.lexicon.rests.get(cat, ())]
        masks = [*rests, *(cell.gives for cell in cells), self.patterns.sayable_beside(cat)]
        return union(masks) | ~self.features.agreement

    def _heads(self, demand: Demand) -> tuple[dict[Cell, float], int]:
        """The cells that fit a phrase's own atoms, each with the most that it could weigh, and the
        bits that are relevant to them."""
        lexicon, fits = self.lexicon, {}
        assumed = demand._replace(true=demand.true | self.features.agreement)
        for cat, cells in lexicon.cells.items():
            helped = demand.own & (self.helped | self.patterns.sayable_beside(cat))
            for cell in cells:
                if not cell.gives & demand.false:
                    fits[cell] = self._fit(cell.gives | helped, assumed)
        # A lemma may have only an entry that breaks agreement.
        least = max(fits.values(), default=0.0) + FAULT + ADDING
        bounds = {c: fit + log(lexicon.totals[c.cat]) for c, fit in fits.items() if fit > least}
        return bounds, union(self._relevant(cat) for cat in {cell.cat for cell in bounds})

    def _of(self, lemma: str, head: Frame | str, demand: Demand) -> Scored:
        """``head`` is the frame or, where there is no form, the phrase's class."""
        found: Scored = []
        for is_strict in True, False:
            if isinstance(head, str):
                found = self._around(head, None, None, demand, is_strict)
            else:
                found = self._with_head(lemma, head, demand, is_strict)
            if found:
                break
        return self._blocked(found, demand)

    def _with_head(self, lemma: str, frame: Frame, demand: Demand, is_strict: bool) -> Scored:
        """The lemma's own cells are tried first, and others only while they could compete."""
        lexicon, bounds = self.lexicon, self._framed(frame, demand, is_strict)
        own = [cell for cell in lexicon.paradigms.get(lemma, ()) if cell in bounds]
        others: Iterable[Cell] = (each for each in bounds if each not in own)
        if own and not is_strict:
            # Where nothing says it all, a modal stays a modal, and is not lent a tense.
            cats = {cell.cat for cell in own}
            others = (each for each in others if each.cat in cats)
        found, best = Scored(), -inf
        for cell in chain(own, others):
            for_new, most = bounds[cell]
            if for_new < best - MARGIN and cell not in own:
                break
            if most + (weight := lexicon.chance(lemma, cell)) > best - MARGIN:
                masked = demand.within(self._relevant(cell.cat))
                for score, wording in self._around(cell.cat, cell, frame, masked, is_strict):
                    found.append((weight + score, wording))
                    best = max(best, weight + score)
        return [each for each in found if each[0] > best - MARGIN]

    def _find_framed(
        self, frame: Frame, demand: Demand, is_strict: bool
    ) -> dict[Cell, tuple[float, float]]:
        """The most that each cell could weigh, for a new lemma and for any. The best is first."""
        lexicon, barred = self.lexicon, self._barred(demand, is_strict)
        bounds = [
            (cell, (most + log(lexicon.openness[cell]), most))
            for cell, fit in self.heads(demand.within(~self.features.agreement))[0].items()
            if not cell.gives & barred
            for most in [fit + lexicon.endings(frame, cell)[0][0]]
        ]
        return dict(sorted(bounds, key=lambda each: -each[1][0]))

    def _blocked(self, found: Scored, demand: Demand) -> Scored:
        """The more specific of two words that fit blocks the other."""
        features, best = self.features, dict[tuple, tuple[float, int]]()
        agreeing, own = demand.true & features.agreement, ~(features.agreement | features.hidden)
        if not agreeing:
            return found
        ranked = [
            (score, each, (each.shape, each.gives & own), (each.gives & agreeing).bit_count())
            for score, each in sorted(found, key=lambda each: -each[0])
        ]
        for score, _, key, shown in ranked:
            first, most = best.setdefault(key, (score, shown))
            if score > first + FAR_FETCHED and shown > most:
                best[key] = first, shown
        return [(score + BLOCKED * (n < best[key][1]), each) for score, each, key, n in ranked]

    def _unsaid(self, gives: int, demand: Demand) -> int:
        """An atom has two bits if some word names it, and either says it."""
        unsaid = demand.own & ~gives
        return unsaid and unsaid & ~self.features.bars(gives & demand.own)

    def _fit(self, gives: int, demand: Demand) -> float:
        features, shared, added = self.features, self.lexicon.shared, gives & ~demand.true
        fit = FAULT * (added & (features.clashes | demand.false)).bit_count()
        if unsaid := self._unsaid(gives, demand):
            fit += FAULT * (unsaid & ~shared).bit_count()
            fit += LEFT_TO_OTHERS * (unsaid & shared).bit_count()
        if added := added & ~demand.free & ~demand.false:
            fit += ADDING * (1 + (added & features.privative).bit_count())
            fit += EACH_ADDED * added.bit_count()
        return fit

    def _barred(self, demand: Demand, is_strict: bool) -> int:
        if is_strict:
            return demand.false | self.features.privative & ~demand.true
        return demand.false & ~self.features.agreement

    def _fill(self, cat: str, demand: Demand, is_strict: bool) -> list[tuple[float, Filling]]:
        """Each way to fill each pattern, after the most that it could weigh. The best is first."""
        bars, barred, found = self.features.bars, self._barred(demand, is_strict), []
        adds = ~demand.true & ~demand.free

        def promise(filling: Filling) -> float:
            """Each atom of the input that it says counts for it as an addition counts against."""
            score, gives, _ = filling
            return score + ADDING * (bool(gives & adds) - (gives & demand.own).bit_count())

        for pattern in self.patterns.of.get(cat) or [Pattern(0.0, ())]:
            fillings: list[Filling] = [(pattern.weight, 0, ())]
            for slot in pattern.slots:
                fillers = self.patterns.fillers(cat, pattern.slots, slot) if fillings else ()
                fillings = [
                    (score + more, gives | cell.gives, (*cells, cell))
                    for cell, more in fillers
                    if not cell.gives & barred
                    for clashing in [bars(cell.gives)]
                    for score, gives, cells in fillings
                    if not gives & clashing
                ]
                if len(fillings) > WIDTH:
                    fillings.sort(key=promise, reverse=True)
                    del fillings[WIDTH:]
            found += [(each[0] + ADDING * bool(each[1] & adds), each) for each in fillings]
        return sorted(found, key=lambda each: -each[0])

    def _find_around(
        self, cat: str, head: Cell | None, frame: Frame | None, demand: Demand, is_strict: bool
    ) -> Scored:
        features, barred = self.features, self._barred(demand, is_strict)
        own, found, best = head.gives if head else 0, Scored(), -inf
        rests = self.lexicon.endings(frame, head) if head and frame else [(0.0, 0)]
        # A rest that the input does not call for must be fairly likely.
        rests = [
            (weight, rest)
            for weight, rest in rests
            if not rest & barred and (rest & ~demand.true == 0 or weight > rests[0][0] - MARGIN / 2)
        ]
        likely = union(rest for weight, rest in rests if weight > rests[0][0] - MARGIN)
        # A clause type may be the head's to say, or a mark's.
        lefts = sorted({likely, likely & ~(self.patterns.marked & demand.own)})
        needed, bars = ~self.lexicon.shared if is_strict else 0, features.bars(own)
        affinity = self.patterns.affinity
        for most, (weight, given, cells) in self._filled(cat, demand, is_strict):
            if most + rests[0][0] < best - MARGIN:
                break
            if given & bars or self._unsaid(given | own, demand) & needed & ~self.helped:
                continue
            beside = [(more + affinity(head, rest, cells), rest) for more, rest in rests]
            beside.sort(reverse=True)
            for left in lefts if most + beside[0][0] >= best - MARGIN else ():
                filling = weight, given | own, cells
                score, gives, others = self._completed(filling, cat, demand, left, is_strict)
                more, rest = self._best_rest(beside, gives, demand)
                if not self._unsaid(gives | rest, demand) & needed:
                    shape = self.patterns.shape(cat, cells)
                    found.append((score + more, Wording(gives | rest, shape, head, rest, others)))
                    best = max(best, score + more)
        return found

    def _best_rest(
        self, rests: list[tuple[float, int]], gives: int, demand: Demand
    ) -> tuple[float, int]:
        """The heaviest are first, and no fit is above 0."""
        best, bars = (-inf, 0), self.features.bars(gives)
        for weight, rest in rests:
            if weight >= best[0] and not rest & bars:
                best = max(best, (weight + self._fit(gives | rest, demand), rest))
        return best

    def _completed(
        self, filling: Filling, cat: str, demand: Demand, left: int, is_strict: bool
    ) -> Filling:
        """With a further word for each atom that is unsaid, but those that are ``left``."""
        score, gives, cells = filling
        features, patterns = self.features, self.patterns
        wanted = (patterns.sayable & ~self.lexicon.shared | features.named) & ~left
        while unsaid := self._unsaid(gives, demand) & wanted:
            # COORD-FORM comes before COORD-FORM2.
            listed = features.of_mask(unsaid & features.named or unsaid)
            bit = min(listed, key=lambda each: each[1].attribute)[0]
            wanted &= ~bit
            barred = self._barred(demand, is_strict) | features.bars(gives) | gives & features.named
            options = [
                (
                    (cell.gives & demand.own).bit_count(),
                    weight + self._fit(gives | cell.gives, demand),
                    cell,
                )
                for cell, weight in patterns.sayers(cat, bit)
                if not cell.gives & barred and (cell in patterns.loose or not is_strict)
            ]
            if options:
                cell = max(options)[2]
                score += 0 if bit & features.named else patterns.rate(cat, cell)
                gives, cells = gives | cell.gives, (*cells, cell)
        return score, gives, cells

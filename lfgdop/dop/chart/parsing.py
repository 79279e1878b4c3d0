"""A sentence's readings: search once, weigh once, normalise once.

The first search does not depend on how many readings are wanted, or on the objective. Its
candidates and "none of these" share all the probability. If more are wanted than it found, a wider
search runs, and what that finds shares the part of "none of these".
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, repeat, takewhile, zip_longest
from operator import attrgetter, length_hint
from typing import NamedTuple

import numpy as np
from numpy import logaddexp

from lfgdop.constraints import Constraints, Function
from lfgdop.dop.annotated.subtrees import NONE
from lfgdop.dop.chart.candidates import Candidates
from lfgdop.dop.chart.model import Model
from lfgdop.dop.chart.search import DOUBT, Beams, Found, Search
from lfgdop.dop.chart.steering import Steering
from lfgdop.dop.chart.trees import Leaves
from lfgdop.dop.explain import Obstacle
from lfgdop.dop.objectives import preds_structure
from lfgdop.dop.readings import Reading, Readings
from lfgdop.dop.scorers.votes import VotedScores
from lfgdop.dop.sums.fragments import Shape, fragment_of
from lfgdop.errors import LimitError
from lfgdop.lfg import Representation, identity

MOST_LISTED = 2000
"""The analyses of a pruned chart that are given when all are asked for."""
STEERED_WORDS = 300
"""The searches for some constraints stop when they have gone over about so many words in all."""


class Request(NamedTuple):
    n: int | None
    """How many readings are wanted, or None for all."""
    by_structure: bool = False
    """Whether each must have another predicate-argument structure."""
    exact: bool = False
    constraints: Constraints = Constraints()
    unvoted: bool = False
    """Whether the readings that the scorer likes by itself are wanted too."""


def parse(model: Model, words: tuple[str, ...], scores: VotedScores, request: Request) -> Readings:
    parse, constraints = Parse(model, words, scores), request.constraints
    if request.exact:
        found = Search(model, words, scores, Steering(constraints)).run(Beams(), 0.0)
        readings = parse.candidates(found).every_reading(constraints) if found else None
    else:
        readings = parse.normalised(parse.searches(request), request)
    if readings or constraints:
        return readings or Readings((), 0.0, request.exact)
    if model.settings.backoff == "all" and (readings := parse.last_resort(request)):
        return readings
    return Readings((), 0.0, request.exact, obstacles=parse.obstacles())


class Parse:
    def __init__(self, model: Model, words: tuple[str, ...], scores: VotedScores) -> None:
        self.model, self.words, self.scores = model, words, scores
        self.search = Search(model, words, scores)
        self._known: set[int] = set()
        """The structures that some search has given."""

    def candidates(self, found: Found) -> Candidates:
        return Candidates(Leaves(self.model, self.words, found.entries, self.scores), found)

    def weighed(self, forests: Iterable[Found], constraints: Constraints) -> Iterator[Candidates]:
        """Each forest's candidates that are new, if any of them is valid."""
        for candidates in map(self.candidates, forests):
            candidates.weigh(self._known)
            if candidates.keep(constraints):
                self._known.update(each.key for each in candidates.structures)
                yield candidates

    def searches(self, request: Request) -> Iterator[Candidates]:
        """Each search runs only when it is asked for."""
        constraints = request.constraints
        searches = self.weighed(self.search.attempts(), Constraints())
        if constraints:
            searches = self._constrained(next(searches, None), request)
        yield from islice(searches, 1)
        if request.unvoted:
            unvoted = Search(self.model, self.words, self.scores.unvoted, Steering(constraints))
            yield from self.weighed(islice(unvoted.attempts(), 1), constraints)
        yield from searches

    def _constrained(self, plain: Candidates | None, request: Request) -> Iterator[Candidates]:
        constraints = request.constraints
        likely = next(plain.readings(1, request.by_structure), None) if plain else None
        self._known.clear()
        # Constraints that the first reading meets only take its rivals away.
        if plain and likely and constraints.allow(likely.representation):
            plain.keep(constraints)
            self._known.update(each.key for each in plain.structures)
            yield plain
        steerings = _steerings(constraints, likely)
        search = replace(self.search, allowance=repeat(True, STEERED_WORDS // len(self.words) + 4))
        attempts = [replace(search, steering=each).attempts() for each in steerings]
        firsts = self.weighed(chain(*(islice(each, 1) for each in attempts)), constraints)
        yield from sorted(firsts, key=lambda each: -each.structures[0].weight)
        in_turn = filter(None, chain.from_iterable(zip_longest(*attempts)))
        # When the searches are used up, their forests are combed only for a first reading.
        worthwhile = takewhile(lambda _: length_hint(search.allowance) or not self._known, in_turn)
        yield from self.weighed(worthwhile, constraints)

    def normalised(self, searches: Iterator[Candidates], request: Request) -> Readings | None:
        if not (first := next(searches, None)):
            return None
        spare = first.unlisted
        total = float(logaddexp(first.weight, spare))
        listing = _Listing(request.n or MOST_LISTED, request.by_structure)
        listing.extend(first, 0.0)
        is_owed = request.unvoted
        while (is_owed or not listing.is_full) and (later := next(searches, None)):
            # What was spare is shared anew, between these and what is still not found.
            shift = float(spare - logaddexp(spare, later.weight))
            spare += shift
            listing.extend(later, shift)
            is_owed = False
        return Readings(listing.heaviest_first(), total, False, first.log_probability())

    def last_resort(self, request: Request) -> Readings | None:
        forests = replace(self.search, steering=Steering(request.constraints)).in_pieces()
        return self.normalised(islice(self.weighed(forests, request.constraints), 1), request)

    def obstacles(self) -> list[Obstacle]:
        """Let the likeliest trees through whatever their faults, for the unifier to name them."""
        with suppress(LimitError):
            if faulty := self.search.run(Beams.of(len(self.words), 1), DOUBT, DOUBT):
                candidates = self.candidates(faulty)
                candidates.weigh(())
                candidates.keep(Constraints())
                return candidates.obstacles
        return []


class _Listing:
    """Distinct readings. A forest's keys may tell apart two ways of saying the same."""

    def __init__(self, n: int, by_structure: bool) -> None:
        self.n, self.by_structure = n, by_structure
        self._readings: list[Reading] = []
        self._seen: set[Hashable] = set()

    @property
    def is_full(self) -> bool:
        return len(self._readings) >= self.n

    def extend(self, candidates: Candidates, shift: float) -> None:
        new = filter(self._is_new, candidates.readings(self.n, self.by_structure))
        self._readings += [each.shifted(shift) for each in islice(new, self.n)]

    def _is_new(self, reading: Reading) -> bool:
        name, before = preds_structure if self.by_structure else identity, len(self._seen)
        self._seen.add(name(reading.representation) if self.n > 1 else before)
        return len(self._seen) > before

    def heaviest_first(self) -> list[Reading]:
        weight = attrgetter("preds_weight" if self.by_structure else "weight")
        return sorted(self._readings, key=weight, reverse=True)


def _steerings(constraints: Constraints, likely: Reading | None) -> Iterator[Steering]:
    """A required function takes the arc that it has in the likely reading, or else its own.

    Or it comes by control or a gap, so each of those that are new is also left free in its turn.
    """
    functions = [each for each in constraints.required if type(each) is Function]
    attachments, new = {}, []
    for each in functions:
        if likely and likely.tree and each.holds(likely.representation):
            attachments[each.dependent] = int(likely.tree.labels[0][each.dependent])
        else:
            attachments[each.dependent] = each.head
            new.append(each.dependent)
    yield Steering(constraints, attachments)
    for free in new if attachments.keys() - new[:1] else ():
        yield Steering(constraints, {w: head for w, head in attachments.items() if w != free})
    if attachments:
        yield Steering(constraints)


def borrowed(
    model: Model, words: tuple[str, ...], scores: VotedScores, at: int, cat: str
) -> Iterator[tuple[Representation, float, str]]:
    """The fragments of depth 1 that back-off gives a word, for the exact composer.

    Each comes with its probability given the category, and what it adds to ``relaxed``.
    """
    if not model.lexicon.smoothed or cat not in model.categories:
        return
    category, vocabulary = model.categories.index(cat), model.compiled.vocabulary
    beam, symbol = Beams.of(len(words), 1).entries, int(vocabulary.symbols[category])
    sites, power = [(0, at, category)], model.guide.fragments
    entries = model.lexicon.entries(words, sites, model.part_scores(scores), power, beam)
    share = model.lexicon.counts(words[at], not at)[category] / vocabulary.nodes[category]
    leaves = Leaves(model, words, entries, scores)
    new = entries[entries["lexeme"] == NONE]
    for word, score in zip(leaves.words_of(new), new["score"], strict=True):
        shape = Shape(model.compiled.symbols[symbol], word=word)
        yield fragment_of(shape), float(share * np.exp(score)), leaves.borrowing(at)

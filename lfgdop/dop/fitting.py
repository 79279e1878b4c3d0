"""Fitting a bag's weights, on sentences that are held out from its fragments and its scorer.

The weights of votes are fitted with the other such sentences among the voters, just as those that
`bag add` brings are. The rest are fitted without them, as for a new text. The powers make likeliest
the candidates that are nearest to the right analysis. How often no candidate is right then gives
the share of "none of these".
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import logaddexp

from lfgdop.constraints import Constraints
from lfgdop.dop.chart.candidates import signs_of_unlisted
from lfgdop.dop.chart.model import Model
from lfgdop.dop.chart.parsing import Parse
from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers import Example, Scorer
from lfgdop.dop.scorers.fitting import fit_votes, most_likely
from lfgdop.dop.scorers.instances import Index, Instances
from lfgdop.dop.scorers.votes import VotedScores, Votes, surprises
from lfgdop.dop.weights import Powers, Unlisted, Variants, Weights
from lfgdop.lfg import Representation, identity
from lfgdop.lfg.triples import triples
from lfgdop.running.progress import track

LONGEST = 30
"""A longer sentence is slow to parse, and seldom has the right analysis among its candidates."""
POWER_SPREAD, LOG_SPREAD = 0.4, 1.0
"""Standard deviations around the defaults: of a power's log, and of any other log."""
SHARPNESSES = np.geomspace(1, 6, 9)
SURPRISE = 0.02
"""The least chance of any variant, since the right one may not be in the forest at all."""


class Trial(NamedTuple):
    """A held-out sentence's candidates, one for each predicate-argument structure."""

    factors: Array
    """[candidates, fields of `Powers`]"""
    errors: Array
    """[candidates]: the functions that it has wrongly or lacks."""
    words: int
    variants: Array
    """[`SHARPNESSES`]: if a structure is right, the log chance that its representation is as
    right, or as wrong, as it is."""


def fit_weights(
    scorer: Scorer,
    taught: Sequence[Example],
    held_out: Sequence[Example],
    gold: Sequence[Representation],
    model_with: Callable[[Votes], Model] | None,
) -> Weights:
    """The scorer and the model know only the ``taught``. With no model, only votes are fitted."""
    scored = [scorer.score(each.words) for each in held_out]
    instances = Instances().extended(taught).extended(held_out, surprises(scorer, held_out, scored))
    votes = Votes(scorer, instances, Index.of(instances, len(taught)), Weights())
    votes.weights = fit_votes(votes, held_out, scored)
    if not model_with:
        return votes.weights
    model, trials = model_with(votes), list[Trial]()
    new = range(votes.index.first_new, instances.starts[-1])
    for right, scores in track(list(zip(gold, scored, strict=True)), "Fitting the weights"):
        if len(right.words) <= LONGEST:
            trials += tried(model, right, votes.voted(*votes.matched(right.words, scores, new)))
    if not trials:
        return votes.weights
    powers = fit_powers(trials)
    return votes.weights._replace(
        powers=powers, variants=fit_variants(trials), unlisted=fit_unlisted(trials, powers)
    )


def tried(model: Model, gold: Representation, scores: VotedScores) -> Iterator[Trial]:
    """Nothing, if the sentence has no analysis."""
    parse, wanted = Parse(model, gold.words, scores), Counter(triples(gold, preds_only=True))
    if not (candidates := next(parse.weighed(parse.search.attempts(), Constraints()), None)):
        return
    rows, variants = [], np.zeros(len(SHARPNESSES))
    for structure in candidates.structures:
        if reading := candidates.best_of(structure):
            among, number, *_ = structure.candidates[0]
            own = Counter(triples(reading.representation, preds_only=True))
            errors = (own - wanted).total() + (wanted - own).total()
            rows.append((among.factors[number], errors))
            if not errors:
                shares = np.exp([candidates.share_of(structure, each) for each in SHARPNESSES])
                is_exact = identity(reading.representation) == identity(gold)
                variants = np.log(np.clip(shares if is_exact else 1 - shares, SURPRISE, 1))
    factors, all_errors = map(np.array, zip(*rows, strict=True))
    yield Trial(factors, all_errors, len(gold.words), variants)


def fit_powers(trials: Sequence[Trial]) -> Powers:
    factors = np.concatenate([each.factors - each.factors[0] for each in trials])
    nearest = np.concatenate([each.errors == each.errors.min() for each in trials])
    sizes = np.array([len(each.errors) for each in trials])
    # The nearest candidate says less, the farther it is from the right analysis.
    says = np.array([1 / (1 + each.errors.min() / 2) for each in trials])

    def loss(logs: Array) -> tuple[float, Array]:
        weights = factors @ np.exp(logs)
        sides = np.stack([weights, np.where(nearest, weights, -np.inf)])
        totals = logaddexp.reduceat(sides, sizes.cumsum() - sizes, axis=1)
        chances = np.exp(sides - totals.repeat(sizes, axis=1))
        slopes = says.repeat(sizes) * (chances[0] - chances[1]) @ factors
        return says @ (totals[0] - totals[1]), slopes * np.exp(logs)

    return Powers(*np.exp(most_likely(loss, np.log(Powers()), POWER_SPREAD)).round(3).tolist())


def fit_variants(trials: Sequence[Trial]) -> Variants:
    prior = -((np.log(SHARPNESSES / Variants().sharpness) / LOG_SPREAD) ** 2) / 2
    likelihoods = sum(each.variants for each in trials) + prior
    return Variants(round(float(SHARPNESSES[likelihoods.argmax()]), 3))


def fit_unlisted(trials: Sequence[Trial], powers: Powers) -> Unlisted:
    is_missed = np.array([each.errors.min() > 0 for each in trials])
    signs = np.array([signs_of_unlisted(each.factors @ powers, each.words) for each in trials])

    def loss(weights: Array) -> tuple[float, Array]:
        odds = signs @ weights
        totals = logaddexp(0, odds)
        return totals.sum() - odds[is_missed].sum(), (np.exp(odds - totals) - is_missed) @ signs

    return Unlisted(*most_likely(loss, Unlisted(), LOG_SPREAD))

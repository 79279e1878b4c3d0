"""The objectives: ways to order the analyses of a sentence."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from lfgdop.analysis import OBJECTIVES, Analysis
from lfgdop.dop.settings import Settings
from lfgdop.errors import UsageError
from lfgdop.lfg import Representation, canonical, forms, identity, links
from lfgdop.lfg.triples import triples

BY_DERIVATION = ("derivation", "shortest", "stochastic")
"""The objectives that need `Scored.derivation` and `Scored.length`."""


@dataclass(frozen=True, slots=True)
class Scored:
    """An analysis with its P(R), P(d | u) of its best derivation, and its shortest's length.

    The defaults suit an analysis that has no derivation.
    """

    analysis: Analysis
    derivation: float = 0.0
    length: int | None = None

    @property
    def probability(self) -> float:
        return self.analysis.probability or 0.0

    @property
    def representation(self) -> Representation:
        assert self.analysis.representation
        return self.analysis.representation


class Relations:
    """The baseline that scores an f-structure's relations, with no regard to any derivation.

    Each head draws its functions and features, and each function draws its dependent. Estimates
    for a lemma are smoothed towards those for all lemmas (Witten–Bell).
    """

    def __init__(self, corpus: Iterable[Representation]) -> None:
        self.outcomes: dict[tuple, Counter[str]] = {}
        for representation in corpus:
            for context, outcome in _events(representation):
                for size in range(1, len(context) + 1):
                    self.outcomes.setdefault(context[:size], Counter())[outcome] += 1
        self.totals = {context: seen.total() for context, seen in self.outcomes.items()}

    def log_probability(self, representation: Representation) -> float:
        total = 0.0
        for context, outcome in _events(representation):
            probability = 1 / (len(self.outcomes.get(context[:1], ())) + 1)
            for size in range(1, len(context) + 1):
                if seen := self.outcomes.get(context[:size]):
                    weight = self.totals[context[:size]] + len(seen)
                    probability = (seen[outcome] + len(seen) * probability) / weight
            total += math.log(probability)
        return total


def _events(representation: Representation) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each choice that makes up an f-structure, with its context, most general part first."""
    fstructure = representation.fstructure
    lemmas = ["+".join(sorted(form.lemma for form in forms(unit))) for unit in fstructure]
    for head, unit in zip(lemmas, fstructure, strict=True):
        for function, dependent in links(unit):
            yield ("function", head), function
            yield ("dependent", function, head), lemmas[dependent]
        yield ("function", head), ""
        for attribute, value in unit.items():
            if type(value) is str:
                yield (f"value of {attribute}", head), value


def stochastic_settings(settings: Settings) -> Settings:
    """The settings under which a bag is a stochastic grammar: each fragment is one rule.

    Head chains must go, since they forbid a rule such as S → NP VP.
    """
    restrictions = tuple(name for name in settings.restrictions if name != "head-chains")
    return replace(settings, max_depth=1, restrictions=restrictions)


def order(
    scored: Sequence[Scored], objective: str | None, relations: Relations | None = None
) -> list[Analysis]:
    """The analyses, best first. Each keeps its P(R), and gains the figure that it is ordered by.

    ``stochastic`` orders as ``derivation`` does: score with `stochastic_settings` first.
    Ties go to the higher P(R), then to the earlier analysis.
    """
    objective = objective or "representation"
    if objective not in OBJECTIVES:
        raise UsageError(f"unknown objective {objective!r}; choose from {', '.join(OBJECTIVES)}")
    scored = sorted(scored, key=lambda each: -_rounded(each.probability))
    if objective == "representation" or not scored:
        return [each.analysis for each in scored]
    figures: Sequence[float]
    if objective == "shortest":
        name, sign, figures = "shortest_derivation", 1, [each.length or math.inf for each in scored]
    elif objective == "consensus":
        name, sign, figures = "expected_errors", 1, _expected_errors(scored)
    elif objective in ("fstructure", "preds"):
        name, sign, figures = "fstructure_probability", -1, _fstructure_probabilities(scored)
    elif objective == "relations":
        assert relations, "the `relations` objective needs a model of the corpus"
        name, sign, figures = "relations_probability", -1, _normalised(relations, scored)
    else:
        name, sign, figures = "derivation_probability", -1, [each.derivation for each in scored]
    ranked = sorted(zip(figures, scored, strict=True), key=lambda pair: sign * _rounded(pair[0]))
    return [
        replace(each.analysis, details={**each.analysis.details, name: figure})
        if math.isfinite(figure)
        else each.analysis
        for figure, each in ranked
    ]


def _rounded(figure: float) -> float:
    """Sums that differ only in their last digits are ties."""
    return float(f"{figure:.11e}")


def _fstructure_probabilities(scored: Sequence[Scored]) -> list[float]:
    keys = [identity(replace(canonical(each.representation), cstructure=None)) for each in scored]
    sums: dict[Hashable, float] = {}
    for key, each in zip(keys, scored, strict=True):
        sums[key] = sums.get(key, 0.0) + each.probability
    return [sums[key] for key in keys]


def _expected_errors(scored: Sequence[Scored]) -> list[float]:
    """For each analysis, the triples that it is expected to have wrongly or to lack."""
    total = sum(each.probability for each in scored) or 1.0
    counted = [Counter(triples(each.representation)) for each in scored]
    found = [
        [(t, copy) for t, copies in each.items() for copy in range(copies)] for each in counted
    ]
    chance: dict[Hashable, float] = {}
    for own, each in zip(found, scored, strict=True):
        for triple in own:
            chance[triple] = chance.get(triple, 0.0) + each.probability / total
    expected = math.fsum(chance.values())
    return [max(0.0, expected + math.fsum(1 - 2 * chance[t] for t in own)) for own in found]


def _normalised(relations: Relations, scored: Sequence[Scored]) -> list[float]:
    scores = [relations.log_probability(each.representation) for each in scored]
    best = max(scores)
    weights = [math.exp(score - best) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]

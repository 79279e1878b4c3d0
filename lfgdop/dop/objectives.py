"""The objectives: ways to order the analyses of a sentence."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from lfgdop.dop.readings import Reading
from lfgdop.lfg import Representation, canonical, forms, identity, links
from lfgdop.lfg.triples import triples

FIGURES = {
    "preds": "preds_probability",
    "derivation": "derivation_probability",
    "stochastic": "derivation_probability",
    "shortest": "shortest_derivation",
    "fstructure": "fstructure_probability",
    "consensus": "expected_errors",
    "relations": "relations_probability",
    "scorer": "scorer_probability",
}
"""The field in which each objective gives the figure that it orders by."""


class Relations:
    """The baseline that scores an f-structure's relations, with no regard to any derivation.

    Each head draws its functions and features, and each function draws its dependent. Estimates
    for a lemma are smoothed towards those for all lemmas (Witten–Bell).
    """

    def __init__(self, corpus: Iterable[Representation]) -> None:
        self.outcomes: dict[tuple, dict[str, int]] = {}
        events = Counter(chain.from_iterable(map(_events, corpus)))
        for (context, outcome), count in events.items():
            for size in range(1, len(context) + 1):
                seen = self.outcomes.setdefault(context[:size], {})
                seen[outcome] = seen.get(outcome, 0) + count
        self.totals = {context: sum(seen.values()) for context, seen in self.outcomes.items()}

    def log_probability(self, representation: Representation) -> float:
        total = 0.0
        for context, outcome in _events(representation):
            probability = 1 / (len(self.outcomes.get(context[:1], ())) + 1)
            for size in range(1, len(context) + 1):
                if seen := self.outcomes.get(context[:size]):
                    weight = self.totals[context[:size]] + len(seen)
                    probability = (seen.get(outcome, 0) + len(seen) * probability) / weight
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


def ordered(
    readings: Sequence[Reading],
    total: float,
    objective: str,
    relations: Callable[[], Relations],
    scorer: Callable[[Reading], float],
) -> list[tuple[Reading, float | None]]:
    """The readings, best first, each with the objective's figure if it has one.

    ``total`` is the log weight that probabilities are shares of. Ties go to the heavier reading,
    then to the earlier. Under ``preds`` only the heaviest of each structure is left.
    """
    readings = sorted(readings, key=lambda each: -_rounded(each.weight))
    chances = [math.exp(each.weight - total) for each in readings]
    analyses = [each.representation for each in readings]
    figures: Sequence[float]
    match objective:
        case "preds":
            # A search that weighs whole structures gives one reading of each.
            are_distinct = len(readings) < 2 or all(r.preds_weight is not None for r in readings)
            keys = list(range(len(readings)) if are_distinct else map(preds_structure, analyses))
            heaviest = dict(zip(keys[::-1], readings[::-1], strict=False))
            sums = dict(zip(keys, _summed(keys, chances), strict=False))
            readings = [heaviest[key] for key in sums]
            figures = [
                sums[key] if each.preds_weight is None else math.exp(each.preds_weight - total)
                for key, each in zip(sums, readings, strict=True)
            ]
        case "fstructure":
            figures = _summed(
                [identity(replace(canonical(a), cstructure=None)) for a in analyses], chances
            )
        case "consensus":
            figures = _expected_errors(analyses, chances)
        case "relations":
            figures = _shares([relations().log_probability(each) for each in analyses])
        case "scorer":
            figures = _shares(list(map(scorer, readings)))
        case "derivation":
            figures = [math.exp(each.derivations.likeliest() - total) for each in readings]
        case "stochastic":
            figures = _shares([each.derivations.stochastic() for each in readings])
        case "shortest":
            figures = [each.derivations.shortest() or math.inf for each in readings]
        case _:
            return [(each, None) for each in readings]
    sign = 1 if objective in ("shortest", "consensus") else -1
    pairs = sorted(zip(readings, figures, strict=True), key=lambda pair: sign * _rounded(pair[1]))
    return [(each, figure if math.isfinite(figure) else None) for each, figure in pairs]


def preds_structure(representation: Representation) -> Hashable:
    """A key that is equal for analyses with the same functions between the same words."""
    return frozenset(Counter(triples(representation, preds_only=True)).items())


def _rounded(figure: float) -> float:
    """Sums that differ only in their last digits are ties."""
    return float(f"{figure:.11e}")


def _summed(keys: Sequence[Hashable], chances: Sequence[float]) -> list[float]:
    sums: dict[Hashable, float] = {}
    for key, chance in zip(keys, chances, strict=False):
        sums[key] = sums.get(key, 0.0) + chance
    return [sums[key] for key in keys if key in sums]


def _expected_errors(analyses: Sequence[Representation], chances: Sequence[float]) -> list[float]:
    """For each analysis, the triples that it is expected to have wrongly or to lack."""
    total = sum(chances) or 1.0
    counted = [Counter(triples(each)) for each in analyses]
    found = [
        [(t, copy) for t, copies in each.items() for copy in range(copies)] for each in counted
    ]
    chance: dict[Hashable, float] = {}
    for own, share in zip(found, chances, strict=True):
        for triple in own:
            chance[triple] = chance.get(triple, 0.0) + share / total
    expected = math.fsum(chance.values())
    return [max(0.0, expected + math.fsum(1 - 2 * chance[t] for t in own)) for own in found]


def _shares(logs: Sequence[float]) -> list[float]:
    best = max([-1e300, *logs])
    weights = [math.exp(each - best) for each in logs]
    total = sum(weights) or 1.0
    return [weight / total for weight in weights]

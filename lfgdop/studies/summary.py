"""An experiment's trials, pooled over the folds into tables and plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from statistics import mean
from typing import Any

from lfgdop.analysis import Result
from lfgdop.evaluate import Counts
from lfgdop.evaluate.significance import Bootstrap, MeanOfSeeds
from lfgdop.evaluate.tables import Cell, Table
from lfgdop.lfg import identity
from lfgdop.studies.curves import Curves
from lfgdop.studies.design import Design
from lfgdop.studies.plots import Plot, dot_plot, interval_plot

_DEFAULT_MEASURES = {
    "parse": ("clas", "preds", "triples", "brackets", "exact", "coverage", "fragments"),
    "rank": ("selected", "preds", "triples"),
}


@dataclass(frozen=True, slots=True)
class Trial:
    """One run, seed and fold. ``counts`` has each sentence's matched, predicted and gold counts."""

    tokens: int | None = None
    types: int | None = None
    bytes: int = 0
    build_seconds: float = 0
    test_seconds: float = 0
    counts: Sequence[Mapping[str, Sequence[Any]]] = ()
    refused: str | None = None
    sentences: int = 0
    words: int = 0
    """How much was learnt from."""


class Summary:
    """Scores are over all tested sentences at once, and are means over the seeds.

    ``trials`` has, for each run and each of its seeds, a trial for each fold.
    """

    def __init__(
        self,
        design: Design,
        trials: Mapping[str, Sequence[Sequence[Trial]]],
        tested: Sequence[Result],
    ) -> None:
        self.design, self.tested = design, tested
        pooled = {run: list(chain(*seeds)) for run, seeds in trials.items()}
        self.refused = {run: t.refused for run, ts in pooled.items() for t in ts if t.refused}
        self.trials = {run: ts for run, ts in pooled.items() if run not in self.refused}
        self._by_seed = trials
        self._found = {
            run: {m for t in ts for c in t.counts for m in c} for run, ts in pooled.items()
        }
        found = set[str]().union(*(self._found[run] for run in self.trials))
        self.measures = [m for m in design.measures if m in found]
        self.measures = self.measures or [m for m in _DEFAULT_MEASURES[design.task] if m in found]
        self.bootstrap = cache(self._bootstrap)

    def counts(self, run: str, measure: str) -> list[list[Counts]]:
        """For each seed, each tested sentence's counts, fold by fold."""
        return [
            [Counts(*counts.get(measure, ())) for trial in folds for counts in trial.counts]
            for folds in self._by_seed[run]
        ]

    def score(self, run: str, measure: str) -> float | None:
        """None where the measure does not apply, as ``brackets`` to the neural parser."""
        if measure not in self._found[run]:
            return None
        return mean(sum(counts, Counts()).f1 for counts in self.counts(run, measure))

    def tables(self) -> list[Table]:
        refused = Table("refused", "Refused runs", ["run", "why"], list(self.refused.items()))
        tables = [self._scores(), self._significance(), self._costs()] if self.trials else []
        tables += self._curves().tables() if self.trials else []
        return [table for table in (*tables, self._pairs(), refused) if table.rows]

    def plots(self) -> list[Plot]:
        if not self.trials:
            return []
        runs, headline = list(self.trials), self.measures[0]
        intervals = {run: self.bootstrap(headline).score(n) for n, run in enumerate(runs)}
        series = {m: [self.score(run, m) for run in runs] for m in self.measures}
        return [
            interval_plot("significance", f"{headline} by run", headline, intervals),
            dot_plot("scores", "Scores by run", "score", runs, series),
            *self._curves().plots(),
        ]

    def to_json(self) -> dict[str, Any]:
        return {table.name: table.to_json() for table in self.tables()}

    def _scores(self) -> Table:
        rows: list[list[Cell]] = [
            [run, *(self.score(run, measure) for measure in self.measures)] for run in self.trials
        ]
        if "selected" in self.measures:
            chance = 100 * mean(map(_chance, self.tested))
            rows.append(["(chance)", *(chance if m == "selected" else None for m in self.measures)])
        title = f"Scores on {len(self.tested):,} sentences, with seed {self.design.seed}"
        return Table("scores", title, ["run", *self.measures], rows)

    def _bootstrap(self, measure: str) -> Bootstrap:
        return MeanOfSeeds([self.counts(run, measure) for run in self.trials], self.design.seed)

    def _curves(self) -> Curves:
        """On the measures that apply to all of them."""
        curve_of = {run.name: run.curve for run in self.design.runs if run.curve}
        points: dict[str, dict[int, int]] = {}
        for number, (run, trials) in enumerate(self.trials.items()):
            if run in curve_of:
                size = round(mean(trial.sentences for trial in trials))
                points.setdefault(curve_of[run], {})[size] = number
        found = [self._found[run] for run in self.trials if run in curve_of]
        measures = [m for m in self.measures if found and all(m in own for own in found)]
        return Curves(points, measures, self.bootstrap)

    def _significance(self) -> Table:
        headline, runs = self.measures[0], list(self.trials)
        bootstrap, rows = self.bootstrap(headline), list[list[Cell]]()
        for number, run in enumerate(runs):
            gap = bootstrap.difference(number, 0)
            test = [gap.value, gap.low, gap.high, bootstrap.p(number, 0)]
            is_tested = number and all(headline in self._found[each] for each in (run, runs[0]))
            rows.append([run, self.score(run, headline), *(test if is_tested else [None] * 4)])
        title = "Paired bootstrap against the first run, with 95% intervals"
        columns = ["run", headline, "difference", "low", "high", "p"]
        return Table("significance", title, columns, rows)

    def _pairs(self) -> Table:
        """A sentence with no analysis loses its recall, which hides how well the rest do."""
        rows: list[list[Cell]] = []
        for pair in filter(set(self.trials).issuperset, self.design.pairs):
            everything = range(len(self.tested))
            covered = [counts for run in pair for counts in self.counts(run, "coverage")]
            both = [n for n in everything if all(counts[n].matched for counts in covered)]
            measures = [m for m in self.measures if all(m in self._found[run] for run in pair)]
            for places in [everything, *[both] * (0 < len(both) < len(everything))]:
                for measure in measures:
                    if measure != "coverage" or places is everything:
                        runs = [self.counts(run, measure) for run in pair]
                        chosen = [[[own[n] for n in places] for own in seeds] for seeds in runs]
                        test = MeanOfSeeds(chosen, self.design.seed)
                        gap, p = test.difference(0, 1), test.p(0, 1)
                        rows.append([*pair, len(places), measure, gap.value, gap.low, gap.high, p])
        title = "Pairs of runs, on all sentences and on those that both analyse, with 95% intervals"
        columns = ["run", "against", "sentences", "measure", "difference", "low", "high", "p"]
        return Table("pairs", title, columns, rows)

    def _costs(self) -> Table:
        rows: list[list[Cell]] = [
            [
                run,
                _whole_mean([trial.sentences for trial in trials]),
                _whole_mean([trial.tokens for trial in trials]),
                _whole_mean([trial.types for trial in trials]),
                mean(trial.bytes / 1e6 for trial in trials) or None,
                mean(trial.build_seconds for trial in trials),
                1000 * sum(t.test_seconds for t in trials) / sum(len(t.counts) for t in trials),
                *_range([trial.build_seconds for trial in trials]),
                *_range([1000 * t.test_seconds / len(t.counts) for t in trials if t.counts]),
            ]
            for run, trials in self.trials.items()
        ]
        columns = ["run", "sentences", "tokens", "types", "MB", "build s", "ms a sentence"]
        columns += ["least s", "most s", "least ms", "most ms"]
        return Table(
            "costs", "Size and CPU time, with its range over seeds and folds", columns, rows
        )


def _range(times: Sequence[float]) -> list[Cell]:
    return [min(times), max(times)] if len(times) > 1 else [None, None]


def _whole_mean(sizes: Sequence[int | None]) -> int | None:
    """In integers, since a bag's size may be past the range of a float."""
    return None if None in sizes else sum(filter(None, sizes)) // len(sizes)


def _chance(entry: Result) -> float:
    return 1 / len({a.representation and identity(a.representation) for a in entry.analyses})

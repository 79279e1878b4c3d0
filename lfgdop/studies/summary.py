"""An experiment's trials, pooled over the folds into tables and plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from lfgdop.analysis import Result
from lfgdop.evaluate import Counts
from lfgdop.evaluate.significance import Bootstrap
from lfgdop.evaluate.tables import Cell, Table
from lfgdop.lfg import identity
from lfgdop.studies.design import Design
from lfgdop.studies.plots import Plot, dot_plot, interval_plot

_DEFAULT_MEASURES = {
    "parse": ("clas", "preds", "triples", "brackets", "exact", "coverage", "fragments"),
    "rank": ("selected", "preds", "triples"),
}


@dataclass(frozen=True, slots=True)
class Trial:
    """One run on one fold. ``counts`` has each sentence's matched, predicted and gold counts."""

    tokens: int | None = None
    types: int | None = None
    bytes: int = 0
    build_seconds: float = 0
    test_seconds: float = 0
    counts: Sequence[Mapping[str, Sequence[Any]]] = ()
    refused: str | None = None


class Summary:
    """Scores are over all tested sentences at once. Sizes and build times are means over folds."""

    def __init__(
        self, design: Design, trials: Mapping[str, Sequence[Trial]], tested: Sequence[Result]
    ) -> None:
        self.design, self.tested = design, tested
        self.refused = {run: t.refused for run, ts in trials.items() for t in ts if t.refused}
        self.trials = {run: ts for run, ts in trials.items() if run not in self.refused}
        found = {m for ts in self.trials.values() for t in ts for c in t.counts for m in c}
        self.measures = [m for m in design.measures if m in found]
        self.measures = self.measures or [m for m in _DEFAULT_MEASURES[design.task] if m in found]
        self.bootstrap = None
        if self.trials:
            headline = [self.counts(run, self.measures[0]) for run in self.trials]
            self.bootstrap = Bootstrap(headline, design.seed)

    def counts(self, run: str, measure: str) -> list[Counts]:
        """Each tested sentence's counts, fold by fold."""
        return [Counts(*c.get(measure, ())) for trial in self.trials[run] for c in trial.counts]

    def score(self, run: str, measure: str) -> float:
        return sum(self.counts(run, measure), Counts()).f1

    def tables(self) -> list[Table]:
        refused = Table("refused", "Refused runs", ["run", "why"], list(self.refused.items()))
        tables = [self._scores(), self._significance(), self._costs()] if self.trials else []
        return [table for table in (*tables, self._pairs(), refused) if table.rows]

    def plots(self) -> list[Plot]:
        if not self.bootstrap:
            return []
        runs, headline = list(self.trials), self.measures[0]
        intervals = {run: self.bootstrap.score(n) for n, run in enumerate(runs)}
        series = {m: [self.score(run, m) for run in runs] for m in self.measures}
        return [
            interval_plot("significance", f"{headline} by run", headline, intervals),
            dot_plot("scores", "Scores by run", "score", runs, series),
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

    def _significance(self) -> Table:
        assert self.bootstrap
        rows: list[list[Cell]] = []
        for number, run in enumerate(self.trials):
            gap = self.bootstrap.difference(number, 0)
            test = [gap.value, gap.low, gap.high, self.bootstrap.p(number, 0)]
            rows.append([run, self.bootstrap.scores[number], *(test if number else [None] * 4)])
        title = "Paired bootstrap against the first run, with 95% intervals"
        columns = ["run", self.measures[0], "difference", "low", "high", "p"]
        return Table("significance", title, columns, rows)

    def _pairs(self) -> Table:
        """A sentence with no analysis loses its recall, which hides how well the rest do."""
        rows: list[list[Cell]] = []
        for pair in filter(set(self.trials).issuperset, self.design.pairs):
            everything = range(len(self.tested))
            covered = [self.counts(run, "coverage") for run in pair]
            both = [n for n in everything if all(counts[n].matched for counts in covered)]
            for places in [everything, *[both] * (0 < len(both) < len(everything))]:
                for measure in self.measures:
                    if measure != "coverage" or places is everything:
                        counts = [self.counts(run, measure) for run in pair]
                        test = Bootstrap([[c[n] for n in places] for c in counts], self.design.seed)
                        gap, p = test.difference(0, 1), test.p(0, 1)
                        rows.append([*pair, len(places), measure, gap.value, gap.low, gap.high, p])
        title = "Pairs of runs, on all sentences and on those that both analyse, with 95% intervals"
        columns = ["run", "against", "sentences", "measure", "difference", "low", "high", "p"]
        return Table("pairs", title, columns, rows)

    def _costs(self) -> Table:
        rows: list[list[Cell]] = [
            [
                run,
                _whole_mean([trial.tokens for trial in trials]),
                _whole_mean([trial.types for trial in trials]),
                mean(trial.bytes / 1e6 for trial in trials) or None,
                mean(trial.build_seconds for trial in trials),
                1000 * sum(trial.test_seconds for trial in trials) / len(self.tested),
            ]
            for run, trials in self.trials.items()
        ]
        columns = ["run", "tokens", "types", "MB", "build s", "ms a sentence"]
        return Table("costs", "Bag size and CPU time", columns, rows)


def _whole_mean(sizes: Sequence[int | None]) -> int | None:
    """In integers, since a bag's size may be past the range of a float."""
    return None if None in sizes else sum(filter(None, sizes)) // len(sizes)


def _chance(entry: Result) -> float:
    return 1 / len({a.representation and identity(a.representation) for a in entry.analyses})

"""Learning curves: runs that differ only in how many sentences they learn from."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from lfgdop.evaluate.significance import Bootstrap
from lfgdop.evaluate.tables import Cell, Table
from lfgdop.studies.plots import Plot, curve_plot

Points = Mapping[str, Mapping[int, int]]
"""For each curve and each number of sentences, the run's place in the bootstraps."""


class Curves:
    """The first of the measures is the one on which curves are tested against each other."""

    def __init__(
        self, points: Points, measures: Sequence[str], bootstrap: Callable[[str], Bootstrap]
    ) -> None:
        self.points = {curve: dict(sorted(runs.items())) for curve, runs in points.items()}
        self.measures, self.bootstrap = measures, bootstrap

    def tables(self) -> list[Table]:
        return [self._scores(), self._gaps()] if self.measures else []

    def plots(self) -> list[Plot]:
        return [
            curve_plot(
                "curves" if measure == self.measures[0] else f"curves-{measure}",
                measure,
                {
                    curve: {size: self.bootstrap(measure).score(run) for size, run in runs.items()}
                    for curve, runs in self.points.items()
                },
            )
            for measure in self.measures
        ]

    def _scores(self) -> Table:
        rows: list[list[Cell]] = []
        for measure in self.measures:
            for curve, runs in self.points.items():
                for size, run in runs.items():
                    score = self.bootstrap(measure).score(run)
                    rows.append([measure, curve, size, score.value, score.low, score.high])
        columns = ["measure", "curve", "sentences", "score", "low", "high"]
        return Table("curves", "Learning curves, with 95% intervals", columns, rows)

    def _gaps(self) -> Table:
        test, rows = self.bootstrap(self.measures[0]), list[list[Cell]]()
        for first, second in combinations(self.points, 2):
            for size in filter(self.points[first].__contains__, self.points[second]):
                runs = self.points[second][size], self.points[first][size]
                gap = test.difference(*runs)
                rows.append([second, first, size, gap.value, gap.low, gap.high, test.p(*runs)])
        title = f"Paired differences in {self.measures[0]} at each size, with 95% intervals"
        columns = ["curve", "against", "sentences", "difference", "low", "high", "p"]
        return Table("gaps", title, columns, rows)

"""Systems side by side: their scores, the significance of the gaps, and where they differ."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import combinations
from typing import Any

from lfgdop.evaluate import Counts, Evaluation
from lfgdop.evaluate.scoring import MEASURES, WORD_SCORES, agreement
from lfgdop.evaluate.significance import Bootstrap, MeanOfSeeds
from lfgdop.evaluate.tables import Cell, Table, score
from lfgdop.studies.plots import Plot, dot_plot, interval_plot, line_plot
from lfgdop.studies.systems import System

_TESTED = ("clas", "las", "preds", "triples", "brackets", "counter", "smatch", "exact")
_COMMONEST = 20
_TELLING_SIZE = 8
"""A win on a sentence with fewer items than this says less."""


class Comparison:
    """Systems that were scored on the same sentences, as `run_systems` gives them."""

    def __init__(self, systems: Sequence[System], seed: int = 0) -> None:
        self.systems, self.seed = systems, seed
        self.names = [system.name for system in systems]
        self.gold = [sentence.gold for sentence in systems[0].evaluation.sentences]
        present = {measure for system in systems for measure in system.evaluation.measures}
        self.measures = [m for m in MEASURES if m in present and m != "selected"]
        self.headline = self.measures[0]
        self.structure = "preds" if "preds" in self.measures else self.headline
        self.pairs = list(combinations(range(len(systems)), 2))

    def tables(self) -> list[Table]:
        tables = [
            self.scores(),
            self.described(),
            self.word_scores(),
            self.intervals(),
            self.differences(),
            self.seeds(),
            self.agreement(),
            self.winners(),
        ]
        return [table for table in (*tables, self.by_function, self.by_length) if table.rows]

    def plots(self) -> list[Plot]:
        intervals = {n: self._bootstraps[self.headline].score(i) for i, n in enumerate(self.names)}
        plots = [interval_plot("intervals", f"{self.headline} by system", self.headline, intervals)]
        for plot, table, measure in (
            (dot_plot, self.by_function, self.structure),
            (line_plot, self.by_length, self.headline),
        ):
            rows: Any = table.rows[:_COMMONEST]
            series = {name: [row[2 + n] for row in rows] for n, name in enumerate(self.names)}
            if rows:
                plots.append(plot(table.name, table.title, measure, [r[0] for r in rows], series))
        return plots

    def to_json(self) -> dict[str, Any]:
        """Each system's scores as ``eval`` gives them, and the rows of every table."""
        return {
            "sentences": len(self.gold),
            "seed": self.seed,
            "systems": {s.name: s.evaluation.to_json() for s in self.systems},
            "learnt_from": {s.name: _learnt_from(s) for s in self.systems},
            "tables": {table.name: table.to_json() for table in self.tables()},
        }

    def described(self) -> Table:
        """``seen`` counts the tested sentences that a system learnt from."""
        texts = [" ".join(entry.words) for entry in self.gold]
        rows: list[list[Cell]] = []
        for system in self.systems:
            kind, sizes = system.kind, list[Cell]([None] * 3)
            if kind.training:
                seen = sum(text in kind.texts for text in texts)
                sizes = [kind.training.sentences, kind.training.words, seen]
            rows.append([system.name, kind.description, *sizes, system.learning_seconds])
        columns = ["system", "is", "sentences", "words", "seen", "s"]
        return Table("systems", "What each system is, and what it learnt from", columns, rows)

    def seeds(self) -> Table:
        """The systems that were learnt under several seeds, with the range of their scores."""
        systems = [system for system in self.systems if system.repeats]
        runs = [(system.evaluation, *system.repeats) for system in systems]
        rows: list[list[Cell]] = []
        if systems:
            counts = [[_counts(each, self.headline) for each in own] for own in runs]
            test = MeanOfSeeds(counts, self.seed)
            for n, system in enumerate(systems):
                mean, scores = test.score(n), [score(each, self.headline) or 0 for each in runs[n]]
                rows.append(
                    [system.name, mean.value, mean.low, mean.high, min(scores), max(scores)]
                )
        title = f"{self.headline} over {len(runs[0]) if runs else 1} seeds, with 95% intervals"
        return Table("seeds", title, ["system", "mean", "low", "high", "worst", "best"], rows)

    def winners(self) -> Table:
        rows: list[list[Cell]] = [
            [name, len(places), self.gold[places[0]].id if places else None]
            for name, places in self.wins.items()
        ]
        title = f"Sentences on which one system beats all the others on {self.structure}"
        return Table("wins", title, ["system", "sentences", "clearest"], rows)

    @cached_property
    def wins(self) -> dict[str, list[int]]:
        """For each system, the places of the sentences on which it alone is best, clearest first.

        The clearest is one that is not tiny, that it gets nearly right, and that the others do not.
        """
        counts = [self._counts(n, self.structure) for n in range(len(self.systems))]
        found: dict[str, list[tuple[float, int]]] = {name: [] for name in self.names if self.pairs}
        for place, own in enumerate(zip(*counts, strict=True) if self.pairs else ()):
            first, second, *_ = sorted(range(len(own)), key=lambda n: -own[n].f1)
            if margin := own[first].f1 - own[second].f1:
                clarity = margin * own[first].f1 ** 2 * min(own[first].gold, _TELLING_SIZE)
                found[self.names[first]].append((-clarity, place))
        return {name: [place for _, place in sorted(won)] for name, won in found.items()}

    def scores(self) -> Table:
        measures = [measure for measure in self.measures if measure not in WORD_SCORES]
        rows: list[list[Cell]] = [
            [
                system.name,
                *(score(system.evaluation, measure) for measure in measures),
                None if system.seconds is None else 1000 * system.seconds / len(self.gold),
            ]
            for system in self.systems
        ]
        title = f"Scores on {len(self.gold):,} sentences, and CPU time a sentence"
        return Table("scores", title, ["system", *measures, "ms"], rows)

    def word_scores(self) -> Table:
        measures = [measure for measure in self.measures if measure in WORD_SCORES]
        rows: list[list[Cell]] = [
            [system.name, *(score(system.evaluation, measure) for measure in measures)]
            for system in (self.systems if measures else ())
        ]
        return Table("words", "Words, tags and lemmas", ["system", *measures], rows)

    def intervals(self) -> Table:
        rows: list[list[Cell]] = []
        for measure, bootstrap in self._bootstraps.items():
            for n, name in enumerate(self.names):
                if self._applies(measure, n):
                    interval = bootstrap.score(n)
                    rows.append([measure, name, interval.value, interval.low, interval.high])
        columns = ["measure", "system", "score", "low", "high"]
        return Table("intervals", "95% bootstrap intervals", columns, rows)

    def differences(self) -> Table:
        rows: list[list[Cell]] = []
        for measure, bootstrap in self._bootstraps.items():
            for first, second in self.pairs:
                if self._applies(measure, first) and self._applies(measure, second):
                    gap, p = bootstrap.difference(second, first), bootstrap.p(second, first)
                    names = self.names[second], self.names[first]
                    rows.append([measure, *names, gap.value, gap.low, gap.high, p])
        columns = ["measure", "system", "against", "difference", "low", "high", "p"]
        return Table("differences", "Paired differences, with 95% intervals", columns, rows)

    def agreement(self) -> Table:
        rows: list[list[Cell]] = []
        for (first, second), overlaps in self._overlaps.items():
            same = sum(c.matched == c.predicted == c.gold for c in overlaps)
            ours, theirs = (self._counts(n, self.structure) for n in (first, second))
            gaps = [a.f1 - b.f1 for a, b in zip(ours, theirs, strict=True)]
            rows.append(
                [
                    *(self.names[first], self.names[second]),
                    *(sum(overlaps, Counts()).f1, 100 * same / len(overlaps)),
                    *(sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)),
                ]
            )
        columns = ["first", "second", "F1", "% the same", "first better", "second better"]
        return Table("agreement", f"Agreement on {self.structure}", columns, rows)

    @cached_property
    def by_function(self) -> Table:
        parts = [system.evaluation.by("function") for system in self.systems]
        rows: list[list[Cell]] = [
            [function, counts.gold, *(part.get(function, Counts()).f1 for part in parts)]
            for function, counts in parts[0].items()
            if counts.gold
        ]
        kind = "function" if self.structure == "preds" else "kind"
        return Table("function", f"{self.structure} by {kind}", [kind, "gold", *self.names], rows)

    @cached_property
    def by_length(self) -> Table:
        parts = [system.evaluation.by_length() for system in self.systems]
        rows: list[list[Cell]] = [
            [words, len(band.sentences), *(score(part[words], self.headline) for part in parts)]
            for words, band in parts[0].items()
        ]
        columns = ["words", "sentences", *self.names]
        return Table("length", f"{self.headline} by sentence length", columns, rows)

    def most_different(self, limit: int) -> list[int]:
        """The places of the sentences on which the systems, or one system and gold, differ most.

        The number of disputed items is weighted by their share, or the longest would always win.
        """
        compared = list(self._overlaps.values()) or [self._counts(0, self.structure)]
        distances = [
            max((c.predicted + c.gold - 2 * c.matched) * (100 - c.f1) for c in counts)
            for counts in zip(*compared, strict=True)
        ]
        places = [place for place, distance in enumerate(distances) if distance]
        return sorted(places, key=lambda place: -distances[place])[:limit]

    def _applies(self, measure: str, system: int) -> bool:
        return score(self.systems[system].evaluation, measure) is not None

    def _counts(self, system: int, measure: str) -> list[Counts]:
        return _counts(self.systems[system].evaluation, measure)

    @cached_property
    def _bootstraps(self) -> dict[str, Bootstrap]:
        systems = range(len(self.systems))
        return {
            measure: Bootstrap([self._counts(system, measure) for system in systems], self.seed)
            for measure in self.measures
            if measure in _TESTED
        }

    @cached_property
    def _overlaps(self) -> dict[tuple[int, int], list[Counts]]:
        outputs = [system.evaluation.sentences for system in self.systems]
        return {
            (a, b): [agreement(*pair) for pair in zip(outputs[a], outputs[b], strict=True)]
            for a, b in self.pairs
        }


def _counts(evaluation: Evaluation, measure: str) -> list[Counts]:
    return [sentence.counts.get(measure, Counts()) for sentence in evaluation.sentences]


def _learnt_from(system: System) -> dict[str, Any] | None:
    training = system.kind.training
    return asdict(training) | {"seeds": list(system.seeds)} if training else None

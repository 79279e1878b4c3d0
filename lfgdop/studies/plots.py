"""Plots of scores, as SVG and PDF. The same figures always give the same bytes."""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING

from lfgdop.evaluate.significance import Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vP"
_STYLE = {
    "text.parse_math": False,
    "svg.hashsalt": "lfgdop",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e6ea",
    "legend.frameon": False,
}
Series = Mapping[str, Sequence[float | None]]


@dataclass(frozen=True, slots=True)
class Plot:
    """``name`` is the stem of the files that it is saved in. ``height`` is in inches."""

    name: str
    title: str
    height: float
    draw: Callable[["Axes"], None]

    def render(self, format: str) -> bytes:
        """The figure as ``svg`` or ``pdf``."""
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        stream = io.BytesIO()
        with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure(figsize=(5, self.height))
            self.draw(figure.subplots())
            undated = {"Date" if format == "svg" else "CreationDate": None}
            figure.savefig(stream, format=format, bbox_inches="tight", metadata=undated)
        return stream.getvalue()


def interval_plot(name: str, title: str, measure: str, scores: Mapping[str, Interval]) -> Plot:
    """A row for each system, with its score and confidence interval."""

    def draw(axes: "Axes") -> None:
        for row, score in enumerate(scores.values()):
            axes.plot([score.low, score.high], [row, row], color=_COLOURS[0], linewidth=1.5)
            axes.plot(score.value, row, "o", color=_COLOURS[0])
        _label_rows(axes, list(scores), f"{measure}, with its 95% interval")

    return Plot(name, title, 0.5 + 0.3 * len(scores), draw)


def dot_plot(name: str, title: str, measure: str, rows: Sequence[str], series: Series) -> Plot:
    """A row for each label, with a dot for each system on a level of its own, so none is hidden."""

    def draw(axes: "Axes") -> None:
        for number, (values, style) in enumerate(_styled(series)):
            levels = [row + (number + 1) / (len(series) + 1) - 0.5 for row in range(len(rows))]
            axes.plot(values, levels, linestyle="", markersize=4.5, **style)
        _legend(axes, series)
        _label_rows(axes, rows, measure)
        axes.grid(False, axis="y")
        for row in range(0, len(rows), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f1f3f6", linewidth=0, zorder=0)

    return Plot(name, title, 0.5 + 0.09 * max(len(series) + 1, 3) * len(rows), draw)


def line_plot(name: str, title: str, measure: str, bands: Sequence[str], series: Series) -> Plot:
    """A line for each system, across bands of sentence length."""

    def draw(axes: "Axes") -> None:
        for number, (values, style) in enumerate(_styled(series)):
            aside = 0.07 * (number - (len(series) - 1) / 2)
            axes.plot([band + aside for band in range(len(bands))], values, markersize=4.5, **style)
        axes.set_xticks(range(len(bands)), bands)
        axes.set(xlabel="words", ylabel=measure)
        axes.grid(axis="y")
        _legend(axes, series)

    return Plot(name, title, 3, draw)


def curve_plot(name: str, measure: str, curves: Mapping[str, Mapping[int, Interval]]) -> Plot:
    """A line for each system across sizes of training set, in the band of its intervals."""
    values = {curve: [score.value for score in own.values()] for curve, own in curves.items()}
    sizes = sorted({size for own in curves.values() for size in own})

    def draw(axes: "Axes") -> None:
        for own, (scores, style) in zip(curves.values(), _styled(values), strict=True):
            lows, highs = zip(*[(score.low, score.high) for score in own.values()], strict=True)
            axes.fill_between(list(own), lows, highs, color=style["color"], alpha=0.15, linewidth=0)
            axes.plot(list(own), scores, markersize=4.5, **style)
        axes.set(xscale="log", xlabel="training sentences")
        axes.set_ylabel(f"{measure}, with its 95% interval")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes], fontsize="small")
        axes.minorticks_off()
        axes.grid(axis="y")
        _legend(axes, values, columns=2)

    return Plot(name, f"{measure} by training size", 3.4, draw)


def _styled(series: Series) -> list[tuple[list[float], dict]]:
    return [
        ([math.nan if v is None else v for v in values], {"color": colour, "marker": marker})
        for values, colour, marker in zip(series.values(), cycle(_COLOURS), cycle(_MARKERS))
    ]


def _label_rows(axes: "Axes", rows: Sequence[str], measure: str) -> None:
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=measure, ylim=(len(rows) - 0.5, -0.5))
    axes.grid()


def _legend(axes: "Axes", series: Series, columns: int = 3) -> None:
    axes.legend(axes.lines, series, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns)

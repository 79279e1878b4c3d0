"""Pieces of SVG that know their size, and the ways to put them together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import NamedTuple

from lfgdop.views.captions import printable
from lfgdop.views.metrics import ems

SIZE = 15
LINE = 19
INK, GREY, BLUE, MARKED = "#1a1a1a", "#666", "#1f5fa8", "#ffd166"


class Spot(NamedTuple):
    """Where something was drawn. Arrows start and end at spots, and keep clear of the others."""

    kind: str
    unit: int | None
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    def moved(self, x: float, y: float) -> Spot:
        return Spot(self.kind, self.unit, self.left + x, self.top + y, self.width, self.height)


@dataclass(frozen=True, slots=True)
class Picture:
    markup: str = ""
    width: float = 0
    height: float = 0
    spots: tuple[Spot, ...] = ()

    def over(self, markup: str) -> Picture:
        """This picture, drawn on top of more markup."""
        return replace(self, markup=markup + self.markup)

    def as_spot(self, kind: str, unit: int | None = None) -> Picture:
        spot = Spot(kind, unit, 0, 0, self.width, self.height)
        return replace(self, spots=(spot, *self.spots))


Placed = tuple[Picture, float, float]


class Run(NamedTuple):
    """Text in one style. ``drop`` lowers it, for a subscript at the end of a line."""

    text: str
    size: float = SIZE
    colour: str = ""
    italic: bool = False
    drop: float = 0


def number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def text(*runs: Run | str) -> Picture:
    """One line. It is centred in its box, so that another font's error falls on both sides."""
    spans, width = [], 0.0
    for run in runs:
        content, size, colour, italic, drop = Run(run) if isinstance(run, str) else run
        content = printable(content)
        width += ems(content) * size
        style = (
            f' font-size="{size}"' * (size != SIZE)
            + f' fill="{colour}"' * bool(colour)
            + ' font-style="italic"' * italic
            + f' dy="{drop}"' * bool(drop)
        )
        spans.append(f"<tspan{style}>{escape(content)}</tspan>" if style else escape(content))
    markup = f'<text x="{number(width / 2)}" y="14">{"".join(spans)}</text>'
    return Picture(markup, width, LINE).as_spot("text")


def path(*steps: str | float, style: str = f'stroke="{INK}"') -> str:
    data = " ".join(step if isinstance(step, str) else number(step) for step in steps)
    return f'<path d="{data}" fill="none" {style}/>'


def rectangle(x: float, y: float, width: float, height: float, style: str) -> str:
    left, top, wide, high = map(number, (x, y, width, height))
    return f'<rect x="{left}" y="{top}" width="{wide}" height="{high}" {style}/>'


def arrowhead(x: float, y: float, degrees: float, colour: str) -> str:
    place = f"translate({number(x)} {number(y)}) rotate({number(degrees)})"
    return f'<path d="M0 0 -7 2.8 -5.4 0 -7 -2.8Z" fill="{colour}" transform="{place}"/>'


def highlighted(picture: Picture) -> Picture:
    style = f'class="marked" rx="2" fill="{MARKED}"'
    return picture.over(rectangle(-2, 0, picture.width + 4, picture.height, style))


def framed(picture: Picture) -> Picture:
    """Marked all round, so that the marks inside it still show."""
    style = f'class="marked" rx="3" fill="none" stroke="{MARKED}" stroke-width="4"'
    return picture.over(rectangle(0, 0, picture.width, picture.height, style))


def of_unit(picture: Picture, kind: str, unit: int) -> Picture:
    """A group that lights up with all else of its unit, in a page that has our script."""
    glow = rectangle(-2, -1, picture.width + 4, picture.height + 2, 'class="glow" fill="none"')
    markup = f'<g class="{kind}" data-unit="{unit}">{glow}{picture.markup}</g>'
    return replace(picture, markup=markup).as_spot(kind, unit)


def compose(parts: Iterable[Placed], width: float = 0, height: float = 0) -> Picture:
    """Pictures at given places, in a box that holds them and is at least of the given size."""
    markup: list[str] = []
    spots: list[Spot] = []
    for part, x, y in parts:
        moved = f'<g transform="translate({number(x)} {number(y)})">{part.markup}</g>'
        markup.append(moved if part.markup and (x or y) else part.markup)
        spots += [spot.moved(x, y) for spot in part.spots]
        width, height = max(width, x + part.width), max(height, y + part.height)
    return Picture("".join(markup), width, height, tuple(spots))


def row(parts: Sequence[Picture], gap: float = 0, align: float = 0.5) -> Picture:
    """Side by side. ``align`` runs from 0, for level tops, to 1, for level bottoms."""
    height = max((part.height for part in parts), default=0)
    placed, x = [], 0.0
    for part in parts:
        placed.append((part, x, (height - part.height) * align))
        x += part.width + gap
    return compose(placed)


def column(parts: Sequence[Picture], gap: float = 0, align: float = 0) -> Picture:
    """One under another. ``align`` runs from 0, for flush left, to 1, for flush right."""
    width = max((part.width for part in parts), default=0)
    placed, y = [], 0.0
    for part in parts:
        placed.append((part, (width - part.width) * align, y))
        y += part.height + gap
    return compose(placed)


def flow(parts: Sequence[Picture], width: float, gap: float, align: float = 0.5) -> Picture:
    """Side by side, and on a new line wherever ``width`` is full."""
    lines: list[list[Picture]] = []
    room = 0.0
    for part in parts:
        if not lines or part.width > room:
            lines.append([])
            room = width
        lines[-1].append(part)
        room -= part.width + gap
    return column([row(line, gap, align) for line in lines], 2 * gap)


def padded(picture: Picture, x: float, y: float) -> Picture:
    return compose([(picture, x, y)], picture.width + 2 * x, picture.height + 2 * y)

"""Figures as SVG. Each stands alone: it has no ids and needs no stylesheet, script or font file."""

import textwrap
from collections.abc import Iterable
from math import ceil
from typing import TextIO

from lfgdop.analysis import Analysis, Derivation, FragmentUse, Result
from lfgdop.lfg import Representation
from lfgdop.meaning import Drs, Graph
from lfgdop.views import captions
from lfgdop.views.branches import branches, right_to_left
from lfgdop.views.marks import Look, Mark
from lfgdop.views.matrix import unfold
from lfgdop.views.svg.avm import matrices_picture
from lfgdop.views.svg.links import with_arrows, with_sharing
from lfgdop.views.svg.meanings import drs_picture, graph_picture
from lfgdop.views.svg.picture import (
    GREY,
    INK,
    SIZE,
    Picture,
    Run,
    column,
    flow,
    padded,
    row,
    text,
)
from lfgdop.views.svg.tree import sideways_picture, tree_picture

Drawable = Result | Analysis | Derivation | FragmentUse | Representation | Graph | Drs

MAX_LINKS = 7
"""More arrows or curves than this hide what they join, so the indices alone stand for them."""

_FONTS = "'Times New Roman', Times, 'Liberation Serif', 'Nimbus Roman', serif"
_WIDTH = 1150
_ARROW_ROOM = 56
_UPRIGHT_WIDTH = 620
"""On a screen, a wider tree would leave its f-structure no room."""


def write(results: Iterable[Result], stream: TextIO, *, preds_only: bool = False) -> None:
    """One figure, with the results under one another. A single corpus entry has no caption."""
    listed = list(results)
    pictures = [_result(result, preds_only, titled=len(listed) > 1) for result in listed]
    stream.write(_document(column(pictures, 40), 'fill="#fff"') + "\n")


def draw(
    shown: Drawable,
    *,
    preds_only: bool = False,
    tree: bool = True,
    marked: Iterable[Mark] = (),
    folded: Iterable[int] = (),
) -> str:
    """One ``<svg>`` element, for a file or a page.

    Of a representation, ``tree=False`` leaves the f-structure alone, ``marked`` names the parts
    to highlight, and ``folded`` the units to sum up.
    """
    return _document(_picture(shown, Look.of(preds_only, marked, folded), tree))


def panels(
    shown: Representation, look: Look, upright: bool = False, arrows: bool = True
) -> list[str]:
    """The figure for a screen: whole if arrows join it, else its tree and its matrices apart."""
    parts = _parts(shown, look, True, arrows)
    if shown.cstructure and len(parts) > 1 and parts[0].width > _UPRIGHT_WIDTH and not upright:
        parts[0] = sideways_picture(branches(shown.cstructure, look), right_to_left(shown.words))
    return list(map(_document, parts))


def _document(picture: Picture, background: str = 'class="paper" fill="#fff"') -> str:
    figure = padded(picture, 8, 8)
    width, height = ceil(figure.width), ceil(figure.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="lfgdop" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{_FONTS}" font-size="{SIZE}" fill="{INK}" '
        f'text-anchor="middle" text-rendering="geometricPrecision" stroke-width=".8">'
        f'<rect width="{width}" height="{height}" {background}/>{figure.markup}</svg>'
    )


def _picture(shown: Drawable, look: Look, tree: bool = True) -> Picture:
    plain = Look(look.preds_only)
    match shown:
        case Result():
            return _result(shown, look.preds_only, titled=False)
        case Analysis():
            parts = [_picture(s, look, tree) for s in (shown.representation, shown.meaning) if s]
            for index, derivation in enumerate(shown.best_derivations):
                heading = _paragraphs([captions.derivation(derivation, index)])
                parts += [heading, _picture(derivation, plain)]
            return column(parts, 16)
        case Derivation():
            first, *rest = [_picture(use, plain) for use in shown.fragments] or [Picture()]
            return flow(
                [first, *(row([text(Run("∘", 24)), part], 16) for part in rest)], _WIDTH, 16
            )
        case FragmentUse():
            caption = text(Run(captions.fragment(shown), 12, GREY))
            return column([_picture(shown.fragment, plain), caption], 8, align=0.5)
        case Graph():
            return graph_picture(shown)
        case Drs():
            return drs_picture(shown)
    parts = _parts(shown, look, tree)
    if sum(part.width for part in parts) <= _WIDTH:
        return row(parts, 30, align=0)
    return column(parts, 30)


def _result(result: Result, preds_only: bool, titled: bool) -> Picture:
    remarks, shown = captions.remarks(result, raw=False), captions.captioned(result, raw=False)
    parts = []
    if titled or remarks or any(heading for _, heading in shown):
        parts.append(column([_paragraphs([captions.sentence(result)], INK), _paragraphs(remarks)]))
    for analysis, heading in shown:
        picture = _picture(analysis, Look.at(result, analysis, preds_only))
        parts += [_paragraphs(heading)] * bool(heading) + [picture]
    return column(parts, 16)


def _paragraphs(paragraphs: list[str], colour: str = GREY) -> Picture:
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 130)]
    return column([text(Run(line, colour=colour)) for line in lines])


def _parts(shown: Representation, look: Look, tree: bool, arrows: bool = True) -> list[Picture]:
    matrices = matrices_picture(unfold(shown, look), look.marked)
    if sum(spot.kind == "reference" for spot in matrices.spots) <= MAX_LINKS // 2:
        matrices = with_sharing(matrices)
    if not (tree and shown.cstructure):
        return [matrices]
    top = branches(shown.cstructure, look)
    nodes = tree_picture(top.mirrored() if right_to_left(shown.words) else top)
    mapped = {spot.unit for spot in nodes.spots if spot.kind == "node"}
    too_wide = nodes.width + _ARROW_ROOM + matrices.width > _WIDTH
    if too_wide or len(mapped) > MAX_LINKS or not arrows:
        return [nodes, matrices]
    return [with_arrows(row([nodes, matrices], _ARROW_ROOM, align=0), nodes.width + _ARROW_ROOM)]

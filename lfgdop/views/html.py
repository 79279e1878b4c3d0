"""A page that stands alone, in which pointing at a node lights up its unit."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from lfgdop.analysis import Result
from lfgdop.lfg import Representation
from lfgdop.meaning import Meaning
from lfgdop.views import captions, svg
from lfgdop.views.branches import right_to_left
from lfgdop.views.marks import Look

TEMPLATES = Path(__file__).parent / "templates"
ASSETS = Path(__file__).parent / "static"


def write(results: Iterable[Result], stream: TextIO, *, preds_only: bool = False) -> None:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, keep_trailing_newline=True
    )
    environment.globals.update(HELPERS, asset=_asset)
    page = environment.get_template("page.html")
    stream.writelines(page.generate(results=results, preds_only=preds_only))


def _asset(name: str) -> Markup:
    return Markup((ASSETS / name).read_text("utf-8"))


def _panels(shown: Representation | Meaning, look: Look, **layout: bool) -> list[Markup]:
    if isinstance(shown, Representation):
        return list(map(Markup, svg.panels(shown, look, **layout)))
    return [Markup(svg.draw(shown))]


def _direction(words: Iterable[str]) -> str:
    return "rtl" if right_to_left(words) else "ltr"


HELPERS = {"captions": captions, "panels": _panels, "Look": Look, "direction": _direction}
"""What the macros of figures.html need among their environment's globals."""

"""What all pages share. A page's whole state is in its address, so Back and bookmarks work."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import urlencode
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Response, abort, current_app, g, render_template, request, url_for

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.errors import UsageError
from lfgdop.running.worker import Cancelled
from lfgdop.views.marks import Look, Mark
from lfgdop.web.discriminants import Decision
from lfgdop.web.keys import letters_key
from lfgdop.web.models import Model
from lfgdop.web.queue import Item
from lfgdop.web.workbench import N_BEST, Query, Workbench

T = TypeVar("T")

EXPORTS = {
    "svg": "SVG",
    "latex": "LaTeX",
    "html": "HTML",
    "text": "Text",
    "json": "JSON",
    "lfgbank": "LFG bank",
}
SETTINGS = ("model", "bag", "n", "exact", "preds", "upright")
"""The fields that last from one sentence to the next."""

_PASSING = ("export", "all", "after", "ask", "forbid", "added", "skipped", "stale")


def bench() -> Workbench:
    return current_app.extensions["workbench"]


def cancelled() -> Cancelled:
    """Tells whether the browser has stopped waiting for this request."""
    return request.environ.get("waitress.client_disconnected", bool)


def queued() -> list[Item]:
    """The queue as this request found it."""
    if "items" not in g:
        g.items = bench().queue.items()
    return g.items


def look(marked: Iterable[Mark] = ()) -> Look:
    folded = [int(unit) for unit in request.args.get("fold", "").split(".") if _is_natural(unit)]
    return Look.of("preds" in request.args, marked, folded)


def natural(name: str, default: int = 0) -> int:
    value = request.args.get(name, "")
    if value and not _is_natural(value):
        raise UsageError(f"{name} must be a whole number, not {value}")
    return int(value or default)


def _is_natural(value: str) -> bool:
    return value.isascii() and value.isdigit() and len(value) < 10


def pick(items: Sequence[T], index: int) -> T:
    return items[index] if index < len(items) else abort(404)


def here(endpoint: str | None = None, **changes: Any) -> str:
    """This page's address with some fields changed, or with None, taken out."""
    fields = request.args.to_dict(flat=False) | dict.fromkeys(_PASSING) | changes
    return _address(url_for(endpoint) if endpoint else request.path, fields)


def afresh(endpoint: str, **fields: Any) -> str:
    """Another page's address, with only the settings of this one."""
    return _address(url_for(endpoint), {n: request.args.get(n) for n in SETTINGS} | fields)


def address_of(item: Item, **fields: Any) -> str:
    """It names the sentence, so it holds wherever its file or its line may move."""
    if item.file:
        return afresh("parsing.readings", s=item.key, file=item.source, **fields)
    model = request.args.get("model") or ("0" if len(bench().models) > 1 else None)
    return afresh("parsing.readings", q=item.text, model=model, **fields)


def _address(path: str, fields: dict[str, Any]) -> str:
    kept = {name: value for name, value in fields.items() if value is not None}
    return f"{path}?{urlencode(kept, doseq=True)}".removesuffix("?")


def query_of(model: Model | None = None) -> Query:
    """The sentence that the address names, and how it asks for its readings."""
    workbench, fields = bench(), request.args
    unranked = fields.get("bag") == "none" or not workbench.bags
    bag = None if unranked else pick(workbench.bags, natural("bag"))
    decisions = tuple(map(Decision.read, fields.getlist("d")))
    if "s" in fields:
        same = [item for item in queued() if item.file and item.key == fields["s"]]
        same = same or [i for i in queued() if i.file and letters_key(i.text) == fields["s"]]
        if not same:
            abort(404, "No file in the queue has that sentence any more.")
        item = next((item for item in same if item.source == fields.get("file")), same[0])
        return Query(item.text, item=item, bag=bag, decisions=decisions)
    model = model or (pick(workbench.models, natural("model")) if workbench.models else None)
    return Query(
        " ".join(fields.get("q", "").split()),
        model,
        bag=model if model and model.is_bag else bag,
        n_best=None if fields.get("n") == "all" else max(natural("n", N_BEST), 1),
        exact="exact" in fields,
        decisions=decisions,
        pinned=tuple(map(Decision, filter(None, fields.get("pin", "").split(";")))),
    )


def page(template: str, exported: Callable[[], Iterable[Result]], **context: Any) -> Response:
    """A page or, if its address asks for an export, what it shows as a file."""
    format = request.args.get("export")
    if format is None:
        return Response(render_template(template, **context))
    if format not in EXPORTS:
        raise UsageError(f"the workbench exports {', '.join(EXPORTS)}, not {format}")
    name, results = template.removesuffix(".html"), list(exported())
    if format == "svg" and len(figures := list(_one_by_one(results))) > 1:
        archive = io.BytesIO()
        with ZipFile(archive, "w", ZIP_DEFLATED) as folder:
            for number, figure in enumerate(figures, 1):
                folder.writestr(f"{name}-{number}.svg", _written([figure], format))
        return download(archive.getvalue(), f"{name}.zip")
    return download(_written(results, format), name + formats.FORMATS[format].extensions[0])


def download(content: str | bytes, name: str) -> Response:
    response = Response(content, mimetype="application/octet-stream")
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _written(results: Iterable[Result], format: str) -> str:
    stream = io.StringIO()
    formats.write(results, stream, format, look().preds_only and formats.FORMATS[format].is_view)
    return stream.getvalue()


def _one_by_one(results: Iterable[Result]) -> Iterator[Result]:
    for result in results:
        alone = (replace(result, analyses=(analysis,)) for analysis in result.analyses)
        yield from alone if result.analyses else [result]

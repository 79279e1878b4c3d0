"""The pages of what is stored: a bag's fragments, and the sentences of a corpus."""

from dataclasses import replace
from pathlib import Path

from flask import Blueprint, Response, abort, request

from lfgdop.analysis import Analysis, FragmentUse, Result
from lfgdop.dop.bag import Bag
from lfgdop.errors import InputError, LimitError, UsageError
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.lfg import Representation
from lfgdop.limits import MAX_FOUND
from lfgdop.query import search
from lfgdop.query.corpus import suggestions
from lfgdop.studies.constructions import output
from lfgdop.views.contrast import occurrences
from lfgdop.views.marks import FOLDED, MARKED, Mark, Span
from lfgdop.web import jobs
from lfgdop.web.models import Model
from lfgdop.web.pages import bench, cancelled, download, look, natural, page, pick

routes = Blueprint("browsing", __name__)

FRAGMENTS_A_PAGE = 12
CONSTRUCTIONS_A_PAGE = 25
LARGE_CORPUS = 50_000
SENTENCES_A_PAGE = 50


@routes.get("/fragments")
def fragments() -> Response:
    """It opens with the constructions. An address with conditions alone is a search."""
    model = pick(bench().bags, _bag_number())
    word, category, function = (_field(name) or None for name in ("word", "category", "function"))
    is_search = any(map(_field, ("word", "category", "function", "depth", "count")))
    if request.args.get("show", "all" if is_search else "") != "all":
        return _constructions(model, word, category, function)
    # The list grows instead of turning pages: equal counts have no fixed order to page through.
    limit = natural("limit", FRAGMENTS_A_PAGE)
    wanted = word, category, function, natural("depth") or None, natural("count", 1), limit
    uses = model.run(jobs.fragments, *wanted, cancelled=cancelled())
    return page(
        "fragments.html",
        lambda: map(_exported, range(1, len(uses) + 1), uses),
        uses=uses,
        stats=Bag(model.path).stats(),
        limit=limit,
        hints=() if uses else bench().run(suggestions, model.path, category, function),
    )


def _constructions(
    model: Model, word: str | None, category: str | None, function: str | None
) -> Response:
    stats, limit = Bag(model.path).stats(), natural("limit", CONSTRUCTIONS_A_PAGE)
    if limit > MAX_FOUND:
        raise LimitError(f"a page has at most {MAX_FOUND:,} constructions")
    # In a large corpus, the many that occur just a few times take long and rank low.
    is_broad = stats["words"] > LARGE_CORPUS and not (word or _field("ids"))
    least, words = natural("count", 4 if is_broad else 2), natural("words")
    other = pick(bench().bags, natural("against")).path if _field("against") else None
    ids, other_ids = (_field(name).split() or None for name in ("ids", "against_ids"))
    wanted = word, category, function, least, words, limit, ids, other, other_ids
    found, problem = [], ""
    try:
        found = model.run(jobs.find_constructions, *wanted, cancelled=cancelled())
    except (InputError, UsageError) as error:
        problem = str(error)
    table = output.table(found, with_examples=request.args.get("table") == "csv")
    if format := request.args.get("table"):
        is_csv = format == "csv"
        name = "constructions.csv" if is_csv else "constructions.tex"
        return download(table.csv() if is_csv else table.latex(), name)
    return page(
        "constructions.html",
        lambda: output.results(found, request.args.get("export") == "json"),
        found=found,
        table=table,
        fillers=output.fillers,
        problem=problem,
        stats=stats,
        least=least,
        limit=limit,
        hints=() if found else bench().run(suggestions, model.path, category, function),
    )


def _exported(number: int, use: FragmentUse) -> Result:
    details = {"count": use.count, "probability": use.probability, "sources": list(use.sources)}
    return Result(
        f"fragment-{number}", use.fragment.words, (Analysis(use.fragment),), details=details
    )


@routes.get("/corpus")
def corpus() -> Response:
    start, step, path = natural("from"), SENTENCES_A_PAGE, _corpus()
    found, problem = jobs.Matches([], 0, "", (), {}), ""
    try:
        if path.exists() and path.stat().st_size:
            version, text = jobs.Version.of(path), _field("find")
            found = bench().run(
                jobs.find, version, text, start, start + step, cancelled=cancelled()
            )
    except UsageError as error:
        problem = str(error)
    return page(
        "corpus.html",
        lambda: (hit.result() for hit in found.hits),
        found=found,
        problem=problem,
        start=start,
        step=step,
    )


@routes.get("/sentence")
def sentence() -> Response:
    """A corpus sentence, with the fragment or the match that led to it marked."""
    shown = _sentence(request.args.get("id", ""))
    marks: set[Mark] = set()
    words: set[int] = set()
    fragment = parse_fragment(_field("fragment")) if _field("fragment") else None
    if fragment:
        marks = occurrences(fragment, shown)
        own = {word.casefold() for word in fragment.words}
        leaves = [mark.start for mark in marks if type(mark) is Span and mark.end == mark.start + 1]
        words = {place for place in leaves if shown.words[place].casefold() in own}
    for hit in search([shown], _field("find")) if _field("find") else ():
        marks, words = marks | set(hit.marks), words | hit.marked_words
    details = {MARKED: sorted(marks, key=str), FOLDED: sorted(look().folded)}
    return page(
        "sentence.html",
        lambda: [replace(Result.of(shown), details={n: v for n, v in details.items() if v})],
        shown=shown,
        marks=marks,
        words=words,
        fragment=fragment,
    )


def _field(name: str) -> str:
    return request.args.get(name, "").strip()


def _bag_number() -> int:
    return 0 if request.args.get("bag") == "none" else natural("bag")


def _corpus() -> Path:
    """A bag, or the file of what has been saved."""
    if request.args.get("in") == "saved" or not bench().bags:
        return bench().choices.path
    return pick(bench().bags, natural("in", _bag_number())).path


def _sentence(id: str) -> Representation:
    if (path := _corpus()) != bench().choices.path:
        return Bag(path).sentence(id)
    saved = (each for each in bench().choices.saved() if each.id == id)
    return next(saved, None) or abort(404, f"No saved sentence has the id {id}.")

"""The pages of a sentence: its readings, one reading's derivations, and models side by side."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from flask import Blueprint, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from lfgdop.analysis import Analysis, Derivation, Result
from lfgdop.constraints import Function, require_known
from lfgdop.errors import LfgDopError
from lfgdop.views import captions
from lfgdop.views.contrast import Contrast, Parts, contrast, distinct_names
from lfgdop.views.marks import FOLDED, LISTED, MARKED, NUMBER, Look
from lfgdop.web import jobs
from lfgdop.web.discriminants import Decision, Discriminant, Readings, properties, reading_key
from lfgdop.web.editing import as_text
from lfgdop.web.pages import (
    bench,
    cancelled,
    download,
    here,
    look,
    natural,
    page,
    query_of,
)
from lfgdop.web.treebanking import standing
from lfgdop.web.workbench import N_BEST, Query

routes = Blueprint("parsing", __name__)

READINGS_A_PAGE = 50


@dataclass(frozen=True, slots=True)
class Card:
    """An analysis on a page, at its ``place`` in the ranking if it has one.

    ``differs`` is how it differs from the one that is named in ``rival``.
    """

    place: int | None
    key: str
    analysis: Analysis
    differs: Contrast | None = None
    rival: str = ""

    @property
    def look(self) -> Look:
        return look(self.differs.marked if self.differs else ())

    def exported(self, folded: bool = True) -> Analysis:
        """The analysis with its number, its marks and its folds, as the page has them."""
        shown = {
            NUMBER: self.place is not None and self.place + 1,
            "differs": self.differs
            and self.differs.points
            and self.differs.line(opening=f"Unlike {self.rival}: "),
            MARKED: self.differs and sorted(self.differs.marked, key=str),
            FOLDED: folded and sorted(self.look.folded),
        }
        details = {**self.analysis.details, **shown}
        return replace(
            self.analysis, details={n: v for n, v in details.items() if v or n not in shown}
        )


@routes.get("/")
def readings() -> ResponseReturnValue:
    fields = request.args
    if "s" not in fields and not fields.get("q", "").strip():
        working = not bench().models or (bench().queue.sources and not fields)
        return redirect(here("treebanking.queue")) if working else render_template("start.html")
    if "s" not in fields and len(bench().models) > 1 and not fields.get("model"):
        return _comparison()
    query = query_of()
    found = bench().readings(query, cancelled())
    problem = ""
    if fields.get("ask", "").strip():
        try:
            return redirect(_asked(query, found), 303)
        except LfgDopError as error:
            problem = str(error)
    status = standing(query, found.words)
    remaining = found.remaining([*query.pinned, *query.decisions])
    saved = [Card(None, reading_key(a), a) for a in map(Analysis, status.saved)]
    selected = [found.keys[place] for place in remaining if found.result.analyses[place].selected]
    usual = [] if query.decisions or query.pinned else [*(card.key for card in saved), *selected]
    wanted = fields.get("reading") or next(iter(usual), None)
    at = next((n for n, place in enumerate(remaining) if found.keys[place] == wanted), 0)
    start = natural("from", at - at % READINGS_A_PAGE)
    cards = _cards(found, remaining, remaining[start : start + READINGS_A_PAGE])
    listed = {found.keys[place] for place in remaining}
    first = _parts(found, remaining[:1])
    cards[:0] = [_against(card, first, "the first") for card in saved if card.key not in listed]
    unsaved = [card for card in cards if card.place is not None]
    current = next((card for card in cards if card.key == wanted), next(iter(unsaved), None))

    def exported() -> Iterator[Result]:
        if "all" in fields or not current:
            yield _listing(found, [c.exported(False) for c in _cards(found, remaining, remaining)])
        else:
            yield _listing(found, [current.exported()], current.place is not None)

    names = distinct_names(found.words)
    return page(
        "readings.html",
        exported,
        query=query,
        found=found,
        names=names,
        status=status,
        saved={card.key for card in saved},
        cards=cards,
        current=current,
        remaining=remaining,
        decided=[(d, Discriminant.of(d.about(found.words), names)) for d in query.decisions],
        pin=current and query.searches and _functions(current.analysis, names),
        problem=problem,
        **(_generated(query, current.analysis) if current and "say" in fields else {}),
        start=start,
        step=READINGS_A_PAGE,
    )


@routes.get("/derivations")
def derivations() -> Response:
    query, key = query_of(), request.args.get("reading", "")
    found, reading = bench().readings(query, cancelled()), bench().reading(query, key)
    card = Card(found.keys.index(key) if key in found.keys else None, key, reading)
    best = bench().derivations(query, reading, cancelled())
    if request.args.get("export") == "lfgbank":
        return download("\n".join(_as_lfgbank(card, best)), "derivations.lfgbank")
    whole = [replace(card.exported(), best_derivations=best)]
    return page(
        "derivations.html",
        lambda: [_listing(found, whole, card.place is not None)],
        query=query,
        found=found,
        card=card,
        best=best,
    )


def _generated(query: Query, reading: Analysis) -> dict[str, object]:
    """The sentences that a reading has after the changes in ``say``, and what is wrong."""
    if not query.bag:
        return {}
    edits = request.args["say"]
    try:
        said = query.bag.run(jobs.generate, reading, edits, N_BEST, cancelled=cancelled())
    except LfgDopError as error:
        return {"sentences": [], "faults": [str(error)]}
    sentences = list(zip(said.sentences, said.texts, strict=True))
    return {"sentences": sentences, "faults": said.messages()}


def _comparison() -> Response:
    workbench, gone = bench(), cancelled()

    def attempt(query: Query) -> Readings:
        try:
            return workbench.readings(query, gone)
        except LfgDopError as error:
            return Readings.of(Result("", tuple(query.text.split()), error=str(error)))

    queries = [query_of(model) for model in workbench.models]
    with ThreadPoolExecutor(len(queries)) as threads:
        columns = list(threads.map(attempt, queries))
    bests = [_parts(found, [0] if found.keys else []) for found in columns]
    cards: list[Card | None] = []
    for number, found in enumerate(columns):
        others = [n for n, best in enumerate(bests) if best and n != number]
        if not found.keys:
            cards.append(None)
            continue
        best = found.result.analyses[0]
        own = {name: v for name, v in best.details.items() if name != jobs.RANKER_RELAXED}
        card = Card(0, found.keys[0], replace(best, details=own))
        cards.append(
            _against(card, bests[others[0]], workbench.models[others[0]].name) if others else card
        )

    def exported() -> Iterator[Result]:
        for model, found, card in zip(workbench.models, columns, cards, strict=True):
            yield replace(_listing(found, [card.exported()] if card else []), id=model.name)

    return page(
        "comparison.html", exported, columns=list(zip(queries, columns, cards, strict=True))
    )


def _parts(found: Readings, places: Sequence[int]) -> Parts | None:
    shown = found.result.analyses[places[0]].representation if places else None
    return Parts(shown) if shown else None


def _against(card: Card, rival: Parts | None, name: str) -> Card:
    if not (rival and card.analysis.representation):
        return card
    return replace(card, differs=contrast(Parts(card.analysis.representation), rival), rival=name)


def _cards(found: Readings, remaining: Sequence[int], places: Sequence[int]) -> list[Card]:
    """Each reading is set against the first that remains, and that one against the second."""
    first, second = _parts(found, remaining), _parts(found, remaining[1:])
    return [
        _against(
            card, *((second, "the second") if card.place == remaining[0] else (first, "the first"))
        )
        for card in (Card(n, found.keys[n], found.result.analyses[n]) for n in places)
    ]


def _listing(found: Readings, analyses: Sequence[Analysis], ranked: bool = True) -> Result:
    if not ranked and analyses[0].representation:
        return replace(Result.of(analyses[0].representation), analyses=tuple(analyses))
    details = {**found.result.details, LISTED: len(found.keys)}
    return replace(found.result, analyses=tuple(analyses), details=details)


def _asked(query: Query, found: Readings) -> str:
    """The address with a typed constraint among its decisions, its words named by their places."""
    typed = Decision(request.args["ask"].strip())
    text = Discriminant.of(typed.about(found.words), found.words).text
    if typed.is_constraint:
        require_known([typed.text], bench().names(query))
    others = [field for field in request.args.getlist("d") if field[1:] != text]
    made = str(Decision(text, "forbid" not in request.args))
    return here(d=[*others, made], reading=None, fold=None, **{"from": None})


def _functions(analysis: Analysis, names: Sequence[str]) -> str:
    facts = properties(analysis.representation) if analysis.representation else ()
    return ";".join(Discriminant.of(fact, names).text for fact in facts if type(fact) is Function)


def _as_lfgbank(card: Card, best: Sequence[Derivation]) -> Iterator[str]:
    """The notation has no place for a derivation, so each fragment is an entry under a comment."""
    if card.analysis.representation:
        yield f"sentence analysis-{(card.place or 0) + 1}\n{as_text(card.analysis.representation)}"
    for number, derivation in enumerate(best):
        yield f"# {captions.derivation(derivation, number)}"
        for place, use in enumerate(derivation.fragments, 1):
            yield f"# {captions.printable(captions.fragment(use))}"
            yield f"sentence derivation-{number + 1}-fragment-{place}\n{as_text(use.fragment)}"

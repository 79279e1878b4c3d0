"""A comparison as one HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from lfgdop.analysis import Result
from lfgdop.evaluate.reading import first_meaning, first_representation
from lfgdop.evaluate.syntax import fstructure_identity
from lfgdop.lfg import MEMBERS, canonical
from lfgdop.studies.comparison import Comparison
from lfgdop.studies.folder import ResultsFolder
from lfgdop.views import svg
from lfgdop.views.contrast import Parts, contrast

EXAMPLES = 20


MEANINGS = {
    "clas": "labelled attachments of content words, against the treebank's own dependencies",
    "las": "labelled attachments of all words",
    "uas": "attachments of all words, whatever their labels",
    "preds": "the functions between words, such as SUBJ(fell, John)",
    "triples": "those functions, and the atomic features",
    "brackets": "the labelled phrases of the tree",
    "counter": "the clauses of the meaning, under the best matching of variables",
    "smatch": "the nodes and edges of the meaning, under the best matching of variables",
    "exact": "sentences whose first analysis is the gold one",
    "exact_fstructure": "sentences whose first analysis has the gold f-structure",
    "coverage": "sentences that have an analysis",
    "fragments": "sentences that came out only as pieces; the lower the better",
    "unrelaxed": "sentences derived from the corpus as it stands, with no new word or broken rule",
    "valid": "sentences whose analysis is well formed",
    "words": "words that are cut out of the text as gold's are",
    "tokens": "the same, with a contraction as one token",
    "sentences": "sentences that start and end where gold's do",
    "upos": "words with the right part of speech",
    "xpos": "words with the right tag of the treebank's own",
    "ufeats": "words with the right features",
    "lemmas": "words with the right lemma",
    "ms": "CPU milliseconds a sentence",
    MEMBERS: "a conjunct's place in its coordination",
}
"""What the report says of each name that its tables use."""


@dataclass(frozen=True, slots=True)
class _Panel:
    """An analysis that gold has, or one or more systems.

    ``views`` has its errors in words and its figure: without features and with, or for a meaning,
    just once.
    """

    names: list[str]
    score: float | None
    views: list[tuple[list[str], Markup]]
    error: str | None


def report(comparison: Comparison, examples: int = EXAMPLES) -> str:
    """The tables and plots, then sentences on which each system wins."""
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(loader=loader, autoescape=True, keep_trailing_newline=True)
    environment.filters["data_url"] = _data_url
    return environment.get_template("report.html").render(
        comparison=comparison,
        tables=comparison.tables(),
        meanings=MEANINGS,
        plots={plot.name: plot for plot in comparison.plots()},
        sections={
            title: [(comparison.gold[place], _panels(comparison, place)) for place in places]
            for title, places in _examples(comparison, examples).items()
            if places
        },
    )


def _examples(comparison: Comparison, limit: int) -> dict[str, list[int]]:
    """An equal share for each system's wins. What is left goes to the greatest differences."""
    share = limit // len(comparison.names)
    sections = {f"Where {name} wins": won[:share] for name, won in comparison.wins.items()}
    shown = {place for places in sections.values() for place in places}
    rest = [place for place in comparison.most_different(limit) if place not in shown]
    title = "the systems differ most" if comparison.pairs else "it differs most from gold"
    return sections | {f"Where {title}": rest[: limit - len(shown)]}


def save(comparison: Comparison, folder: ResultsFolder, examples: int = EXAMPLES) -> None:
    """The report, with each of its tables and plots in files of their own."""
    folder.record(comparison.to_json())
    folder.export(comparison.tables(), comparison.plots())
    folder.write("report.html", report(comparison, examples))


def _data_url(content: str | bytes, media_type: str) -> str:
    data = content.encode() if isinstance(content, str) else content
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def _panels(comparison: Comparison, place: int) -> list[_Panel]:
    """Gold first, named by the systems that have it too. Only a wrong analysis has marks."""
    gold = comparison.gold[place]
    panels = [_Panel([], None, _views(gold, gold), gold.error)]
    known = {_same_as(gold): panels[0]} if gold.analyses else {}
    for name, system in zip(comparison.names, comparison.systems, strict=True):
        sentence = system.evaluation.sentences[place]
        counts, result = sentence.counts.get(comparison.structure), sentence.predicted
        if (key := _same_as(result)) not in known:
            known[key] = _Panel(
                [], counts.f1 if counts else None, _views(result, gold), result.error
            )
            panels.append(known[key])
        known[key].names.append(name)
    return panels


def _same_as(result: Result) -> Hashable:
    """Equal for results that would be drawn alike, which share a panel."""
    shown = first_representation(result)
    return fstructure_identity(shown) if shown else first_meaning(result) or result.error


def _views(result: Result, gold: Result) -> list[tuple[list[str], Markup]]:
    if meaning := first_meaning(result):
        return [([], Markup(svg.draw(meaning)))]
    shown, right = (
        each and replace(canonical(each), cstructure=None)
        for each in map(first_representation, (result, gold))
    )
    views = []
    for preds_only in (True, False) if shown else ():
        assert shown
        errors = contrast(Parts(shown, preds_only), Parts(right or shown, preds_only))
        figure = Markup(svg.draw(shown, marked=errors.marked, preds_only=preds_only))
        views.append((errors.points, figure))
    return views

"""The words around the pictures, which are the same in every view."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from lfgdop.analysis import Analysis, Derivation, FragmentUse, Result, probability
from lfgdop.views.contrast import Parts, contrast
from lfgdop.views.marks import BLAMED, FOLDED, LISTED, MARKED, NUMBER

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_SOURCES_SHOWN = 3
_SAID_IN_WORDS = {
    *(MARKED, FOLDED, NUMBER, LISTED, "differs", "text", "complete", "preds_probability"),
    *("optimal", "unoptimal", "marks", "count", "probability", "sources", "faults", "piece"),
    *("grammatical", "blame", BLAMED),
}
"""The details that have a caption of their own. Any other is raw, and stays out of a figure."""

_NEW = {
    "unknown word": "the word{s} {}",
    "unseen entry": "this use of {}",
    "sisters": "the row of daughters in one of the phrases",
    "head-chains": "the head of one of the phrases",
    "control": "this sharing of a unit",
    "no derivation": "part of the analysis, so that its probability is only an estimate",
}
"""The entries of ``relaxed`` that say only that the corpus has no example."""
_UNGRAMMATICAL = {
    "agreement": "features clash{}",
    "discard": "a feature that the corpus demands is ignored{}",
    "unsaid": "no word says a feature{}",
    "fragments": "the words make only separate pieces{}",
}


def printable(text: str) -> str:
    """Text with control characters spelled out: they would drive a terminal or break XML."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{amount(number)} {noun if number == 1 else plural or noun + 's'}"


def amount(number: int) -> str:
    """A count. Those of fragments and derivations can have hundreds of digits."""
    return f"{number:,}" if number < 10**12 else f"{Decimal(number):.2e}"


def sentence(result: Result) -> str:
    words = result.details.get("text") or " ".join(result.words)
    return f"{result.id}: {words}" if result.id and words else words or result.id


def remarks(result: Result, raw: bool = True) -> list[str]:
    """What there is to say about the sentence as a whole. ``raw`` adds what no paper prints."""
    details = result.details
    lines = [f"Error: {result.error}"] if result.error else ["No analysis."] * (not result.analyses)
    if isinstance(details.get("count"), int) and isinstance(details.get("probability"), float):
        sources = tuple(details.get("sources", ()))
        lines.append(_weight(details["count"], details["probability"]) + _sources(sources))
    if result.analyses and isinstance(blame := details.get("blame"), list | tuple):
        if details.get("grammatical", False) is None:
            lines.append(f"The corpus cannot tell whether this is grammatical: {'; '.join(blame)}.")
        else:
            lines += [f"Fault in the best analysis: {fault}" for fault in blame]
    if raw:
        lines += [*filter(None, [_extent(result)]), *_raw(details)]
    return [*lines, *result.explanation]


def _extent(result: Result) -> str:
    """Whether the analyses that are listed are all that there are."""
    details = result.details
    optimal, others = details.get("optimal"), details.get("unoptimal")
    if isinstance(optimal, int) and isinstance(others, int) and optimal + others:
        dispreferred = f", and {amount(others)} that it disprefers" * bool(others)
        return f"The grammar gives {counted(optimal, 'reading')}{dispreferred}."
    if "complete" not in details or not result.analyses:
        return ""
    if not details["complete"]:
        return "There may be other readings."
    listed = details.get(LISTED, len(result.analyses))
    return "This is the only reading." if listed == 1 else f"There are {listed} readings in all."


def basis(result: Result) -> str:
    """What the probabilities are over. Only a parser that builds trees has a chart."""
    if result.exact is None or not result.analyses or result.analyses[0].probability is None:
        return ""
    first = result.analyses[0].representation
    pruned = "over a pruned chart" if first and first.cstructure else "from a beam search"
    return "exact" if result.exact else pruned


def captioned(result: Result, raw: bool = True) -> list[tuple[Analysis, list[str]]]:
    """What to draw, each with the lines above it: the analyses, or why a grammar gave none."""
    shown, first = [], None
    is_doubted = result.details.get("grammatical", False) is None
    for index, analysis in enumerate(result.analyses):
        differs = analysis.details.get("differs")
        if analysis.representation and len(result.analyses) > 1 and NUMBER not in analysis.details:
            parts = Parts(analysis.representation)
            differs = first and contrast(parts, first).line(opening="Unlike the first: ")
            first = first or parts
        lines = [_title(result, index), differs, *notes(analysis, raw, is_doubted)]
        shown.append((analysis, [line for line in lines if isinstance(line, str) and line]))
    return shown + failures(result)


def _title(result: Result, index: int) -> str:
    """A corpus entry needs none."""
    this = result.analyses[index]
    number = this.details.get(NUMBER, index + 1)
    listed = result.details.get(LISTED, None if NUMBER in this.details else len(result.analyses))
    parts = ["selected"] * this.selected
    if this.probability is not None:
        how = basis(result)
        parts.insert(0, chances(this) + f" ({how})" * bool(how))
    if parts or listed != 1:
        parts.insert(0, f"Analysis {number}" + f" of {listed}" * bool(listed))
    return ", ".join(parts)


def chances(analysis: Analysis) -> str:
    own = probability(analysis.probability or 0)
    if not isinstance(shared := analysis.details.get("preds_probability"), int | float):
        return f"P = {own}"
    return f"P = {probability(shared)} for its predicates and arguments, {own} as it stands"


def notes(analysis: Analysis, raw: bool = True, is_doubted: bool = False) -> list[str]:
    details = analysis.details
    lines = relaxed(analysis.relaxed, is_doubted)
    lines += ["The grammar prefers another reading."] * (details.get("optimal") is False)
    if raw and isinstance(marks := details.get("marks"), list | tuple):
        lines.append(f"Optimality marks: {', '.join(map(str, marks))}")
    return lines + _raw(details) * raw


def relaxed(entries: Sequence[str], is_doubted: bool = False) -> list[str]:
    """What an analysis could not be derived without, in plain words."""
    about: dict[str, list[str]] = {}
    for kind, _, detail in (entry.partition(": ") for entry in entries):
        about.setdefault(kind, []).extend([detail] * bool(detail))
    new, wrong = [], []
    for kind, details in about.items():
        if kind in _NEW:
            words = ", ".join(f"“{word}”" for word in dict.fromkeys(details))
            new.append(_NEW[kind].format(words, s="s" * (len(set(details)) > 1)))
        else:
            which = f" ({', '.join(details)})" * bool(details)
            known = _UNGRAMMATICAL.get(kind)
            wrong.append(known.format(which) if known else f"the grammar marks it {kind}{which}")
    said = {"In doubt" if is_doubted else "Ungrammatical": wrong, "New to the corpus": new}
    return [f"{verdict}: {'; '.join(parts)}." for verdict, parts in said.items() if parts]


def failures(result: Result) -> list[tuple[Analysis, list[str]]]:
    """The invalid analyses of a sentence with their faults marked, or else its largest pieces."""
    shown = []
    for number, failure in enumerate(result.failures, 1):
        faults = failure.details.get("faults", ())
        kind = "Piece" if failure.details.get("piece") else "Invalid analysis"
        marks = [
            [fault["unit"], fault["attribute"]] if fault.get("attribute") else fault["unit"]
            for fault in faults
            if fault.get("unit") is not None
        ]
        lines = [f"{kind} {number} of {len(result.failures)}"]
        lines += [line for fault in faults for line in _fault(fault)]
        shown.append((replace(failure, details={MARKED: marks}), lines))
    return shown


def _fault(fault: Mapping[str, Any]) -> Iterator[str]:
    yield fault["reason"]
    for equation in fault.get("equations", ()):
        via = f" (via {equation['via']})" if equation.get("via") else ""
        yield f"    {equation['file']}:{equation['line']}: {equation['text']}{via}"


def derivation(shown: Derivation, index: int) -> str:
    size = counted(len(shown.fragments), "fragment")
    return f"Derivation {index + 1}, P = {probability(shown.probability)}, {size}"


def fragment_weight(use: FragmentUse) -> str:
    return _weight(use.count, use.probability)


def fragment(use: FragmentUse) -> str:
    return fragment_weight(use) + _sources(use.sources)


def _weight(count: int, chance: float) -> str:
    return f"{f'count {amount(count)}' if count else 'by back-off'}, P = {probability(chance)}"


def _sources(ids: tuple[str, ...]) -> str:
    more = ", …" * (len(ids) > _SOURCES_SHOWN)
    return f", from {', '.join(ids[:_SOURCES_SHOWN])}{more}" * bool(ids)


def _raw(details: Mapping[str, Any]) -> list[str]:
    """The further fields of a record that fit on a line."""
    lines = []
    for name, value in details.items():
        if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
            value = ", ".join(value)
        if isinstance(value, bool):
            value = "yes" if value else "no"
        if isinstance(value, str | int | float) and value != "" and name not in _SAID_IN_WORDS:
            shown = f"{value:.4g}" if isinstance(value, float) else value
            shown = amount(value) if type(value) is int else shown
            lines.append(f"{name.replace('_', ' ').capitalize()}: {shown}")
    return lines

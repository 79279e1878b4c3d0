"""A list of constructions as text, as a table for CSV and LaTeX, and as records and figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from lfgdop.analysis import Analysis, Result
from lfgdop.dop.sums.fragments import fragment_of
from lfgdop.evaluate.tables import Cell, Table
from lfgdop.studies.constructions.construction import Construction
from lfgdop.views.captions import printable


def fillers(construction: Construction) -> str:
    """What fills each slot most often, as in ``OBJ: people 5, time 3``."""
    return "; ".join(
        f"{slot.name}: {', '.join(f'{word} {count}' for word, count in slot.fillers)}"
        for slot in construction.slots
    )


def figures(construction: Construction) -> dict[str, Cell]:
    if not (keyness := construction.keyness):
        return {
            "count": construction.count,
            "log ratio": construction.log_ratio,
            "score": construction.score,
        }
    return {
        "count": construction.count,
        "other count": keyness.other_count,
        "log ratio": keyness.log_ratio,
        "G2": keyness.g2,
        "p": keyness.p,
    }


def table(constructions: Sequence[Construction], with_examples: bool = True) -> Table:
    """Without the examples and fillers, it fits a printed page."""
    rows: list[list[Cell]] = [
        [each.line, each.category, *figures(each).values()]
        + ([fillers(each), each.example] if with_examples else [])
        for each in constructions
    ]
    columns = ["construction", "category", *(figures(constructions[0]) if rows else ())]
    columns += ["fillers", "example"] if with_examples else []
    is_contrast = bool(rows and constructions[0].keyness)
    return Table("constructions", "Constructions" + " by keyness" * is_contrast, columns, rows)


def text(constructions: Sequence[Construction]) -> str:
    """Each one's figures and line, with its example and fillers below."""
    if not constructions:
        return ""
    numbers = table(constructions, with_examples=False)
    numbers = replace(numbers, columns=numbers.columns[2:], rows=[r[2:] for r in numbers.rows])
    title, _, heading, rule, *rows = numbers.text().splitlines()
    margin = " " * (len(rule) + 4)
    lines = [title, "", f"{heading}  construction", f"{rule}  ------------"]
    for row, each in zip(rows, constructions, strict=True):
        lines += [f"{row}  {each.line}  [{each.category}]", margin + each.example]
        lines += [margin + fillers(each)] if each.slots else []
    return "".join(printable(line) + "\n" for line in lines)


def results(constructions: Iterable[Construction], as_records: bool) -> Iterator[Result]:
    """Each one's fragment. A record has all that is known of it, and a figure has a caption."""
    for number, each in enumerate(constructions, 1):
        details: dict[str, Any] = {"text": each.line, "count": each.count}
        if as_records:
            details = {
                "count": each.count,
                "sources": each.sources,
                "score": each.score,
                "expected": each.expected,
                "log_ratio": each.log_ratio,
                "line": each.line,
                "example": each.example,
                "slots": [
                    {"name": slot.name, "fillers": dict(slot.fillers)} for slot in each.slots
                ],
            } | ({"keyness": each.keyness._asdict()} if each.keyness else {})
        # Unlike each.fragment, this is not kept once it has been written.
        fragment = fragment_of(each.shape)
        yield Result(str(number), fragment.words, (Analysis(fragment),), details=details)

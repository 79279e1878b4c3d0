"""The triples that ``eval`` counts, a line each. They do not determine an f-structure to read."""

from collections.abc import Iterable
from typing import TextIO

from lfgdop.analysis import Result
from lfgdop.errors import UsageError
from lfgdop.formats.meanings import one_line
from lfgdop.lfg import Representation
from lfgdop.lfg.triples import Head, Triple
from lfgdop.lfg.triples import triples as _triples


def write(results: Iterable[Result], stream: TextIO) -> None:
    """A block for each analysis, in the order of the head words. Words count from 0."""
    for result in results:
        heading = f"# id: {one_line(result.id)}\n# words: {one_line(' '.join(result.words))}\n"
        if not result.analyses:
            stream.write(f"{heading}# {one_line(result.error or 'no analysis')}\n\n")
        for number, analysis in enumerate(result.analyses, 1):
            if analysis.representation is None:
                raise UsageError(
                    f"sentence {result.id} has a meaning, and triples are of f-structures; "
                    "use --format clauses, penman or json"
                )
            stream.write(heading)
            if len(result.analyses) > 1:
                stream.write(f"# analysis: {number}\n")
            for relation, head, value in triples(analysis.representation):
                stream.write(one_line(f"{relation}({head}, {value})") + "\n")
            stream.write("\n")


def triples(representation: Representation, preds_only: bool = False) -> list[tuple[str, str, str]]:
    """Each relation with its head and its value, as in ``("SUBJ", "fell~1", "John~0")``."""
    words, found = representation.words, sorted(_triples(representation, preds_only), key=_order)
    return [(relation, _name(head, words), _name(value, words)) for relation, head, value in found]


def _order(triple: Triple) -> tuple[int, str, str, int, str]:
    relation, head, value = triple
    place = (value.word or 0) if isinstance(value, Head) else 0
    return -1 if head.word is None else head.word, head.kind, relation, place, str(value)


def _name(end: Head | str, words: tuple[str, ...]) -> str:
    if isinstance(end, str):
        return end
    if end.word is None:
        return end.kind
    return f"{end.kind}{'@' if end.kind else ''}{words[end.word]}~{end.word}"

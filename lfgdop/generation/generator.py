"""A bag, opened for generation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lfgdop import formats
from lfgdop.analysis import Analysis, Options, Result
from lfgdop.dop.annotated.subtrees import Subtrees
from lfgdop.dop.bag import store
from lfgdop.dop.bag.opening import up_to_date
from lfgdop.files import StrPath
from lfgdop.formats.jsonl import result_to_record
from lfgdop.generation.edits import Edit, edited, without_check
from lfgdop.generation.examples import Examples
from lfgdop.generation.plan import Unsayable, in_order, name_of, paths_from
from lfgdop.generation.realizer import Realizer
from lfgdop.generation.spacing import Spacing
from lfgdop.lfg import CHECK, FStructure, forms
from lfgdop.lfg.canonical import with_conjuncts_in_order
from lfgdop.lfg.ignoring import without
from lfgdop.running.runtime import no_collection
from lfgdop.text.model import TextModel

if TYPE_CHECKING:
    from lfgdop.dop.parser import BagParser

SAMPLE, LATEST = 400, 30
"""Spacing is learnt from so many sentences across the corpus, and so many at its end."""


@dataclass(frozen=True, slots=True)
class Generated:
    """The sentences of one f-structure, best first. If there are none, ``error`` says why."""

    id: str
    sentences: tuple[Analysis, ...] = ()
    error: str | None = None

    @property
    def texts(self) -> list[str]:
        return [result.surface.text for result in self.results() if result.surface]

    def messages(self) -> list[str]:
        """Why there is no sentence, or what is wrong with the first."""
        faults = [fault for each in self.sentences[:1] for fault in each.relaxed]
        return [self.error] if self.error else faults

    def results(self) -> Iterator[Result]:
        """Each sentence as a result of its own, for the views and the other formats."""
        for number, sentence in enumerate(self.sentences, 1):
            if said := sentence.representation:
                yield Result(f"{self.id}-{number}", said.words, (sentence,), surface=said.surface)

    def record(self) -> dict[str, Any]:
        sentences = [
            {"words": record["words"], "text": record["text"], **record["analyses"][0]}
            for record in map(result_to_record, self.results())
        ]
        return {"id": self.id, "sentences": sentences} | (
            {"error": self.error} if self.error else {}
        )


class BagGenerator:
    """A bag as it was when it was opened."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        with up_to_date(path) as (database, meta), no_collection():
            examples = Examples(store.read_compiled(database, "subtrees", Subtrees))
            text = store.read_compiled(database, "text", TextModel)
            step, last = meta.sentences // SAMPLE + 1, meta.sentences - LATEST
            sample = store.read_texts(database, "WHERE number % ? = 0 OR number > ?", step, last)
            spacing = Spacing(examples, sample, text.multiwords)
            self.realizer = Realizer(examples, frozenset(meta.governable), spacing, text.is_english)
        self.ignored = meta.settings.ignore_features

    @cached_property
    def parser(self) -> BagParser:
        from lfgdop.dop.parser import BagParser

        return BagParser.open(self.path)

    def generate(self, given: Result, n_best: int, edits: list[Edit], explain: bool) -> Generated:
        settled = formats.settle(given)
        if not (settled.analyses and (whole := settled.analyses[0].representation)):
            error = settled.error or "a meaning has no f-structure"
            if error.startswith("ambiguous"):
                error += "; `lfgdop rank` puts the likeliest first"
            return Generated(given.id, error=error)
        whole = without(whole, self.ignored)
        if not whole.fstructure:
            return Generated(given.id, error="the f-structure is empty")
        fstructure = with_conjuncts_in_order(whole)
        try:
            if edits:
                fstructure = edited(fstructure, whole.root, edits, self.realizer.lexicon)
            elif not whole.cstructure:
                _require_reached(fstructure)
            sentences = self._with_or_without_check(fstructure, whole.root, n_best)
        except Unsayable as failure:
            name = name_of(fstructure, failure.unit, whole.root)
            return Generated(given.id, error=f"unit {failure.unit}, {name}: {failure.cause}")
        return Generated(given.id, tuple(map(self._explained, sentences) if explain else sentences))

    def _with_or_without_check(
        self, fstructure: FStructure, root: int, n_best: int
    ) -> list[Analysis]:
        """CHECK is kept unless it stands in the way, as it may once a parse is edited by hand."""
        kept: list[Analysis] = []
        if any(CHECK in unit for unit in fstructure):
            with suppress(Unsayable):
                kept = self._sentences(fstructure, root, n_best)
            if kept and not kept[0].relaxed:
                return kept
            fstructure = without_check(fstructure)
        found = self._sentences(fstructure, root, n_best)
        return kept if kept and found[0].relaxed else found

    def _sentences(self, fstructure: FStructure, root: int, n_best: int) -> list[Analysis]:
        units, numbers = in_order(fstructure, root)
        try:
            found = self.realizer.sentences(units, n_best)
        except Unsayable as failure:
            raise Unsayable(numbers[failure.unit], failure.cause) from None
        return [each for each in found if len(each.relaxed) <= len(found[0].relaxed)]

    def _explained(self, sentence: Analysis) -> Analysis:
        """With the best derivations that the parser finds for the same representation."""
        assert sentence.representation and sentence.probability
        ranked = self.parser.rank(Result.of(sentence.representation), Options(explain=True))
        derivations = [
            replace(derivation, probability=derivation.probability * sentence.probability)
            for analysis in ranked.analyses
            for derivation in analysis.best_derivations
        ]
        return replace(sentence, best_derivations=tuple(derivations))


def _require_reached(fstructure: FStructure) -> None:
    reached = paths_from(fstructure, 0)
    for number, unit in enumerate(fstructure):
        if number not in reached and forms(unit):
            raise Unsayable(number, "no function leads to it from the first unit")

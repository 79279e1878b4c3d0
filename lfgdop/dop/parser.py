"""A bag as a parser, whichever form holds its fragments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from lfgdop.analysis import DEFAULTS, Options, Parser, Result, Sentence
from lfgdop.dop.ignoring import without
from lfgdop.dop.opening import listed_model, packed_model, up_to_date
from lfgdop.dop.store import Meta, read_compiled
from lfgdop.errors import InputError, LimitError
from lfgdop.files import StrPath
from lfgdop.limits import MAX_WORDS
from lfgdop.runtime import no_collection, one_blas_thread
from lfgdop.text import Tokenizer
from lfgdop.text.model import TextModel


class Model(Protocol):
    """The packed or the listed form of a bag."""

    def parse(self, sentence: Sentence, options: Options = DEFAULTS) -> Result: ...

    def rank(self, result: Result, options: Options = DEFAULTS) -> Result: ...


class BagParser:
    """A bag as it was when it was opened."""

    def __init__(self, model: Model, meta: Meta, text: TextModel) -> None:
        self.model, self.settings, self.text = model, meta.settings, text

    @classmethod
    def open(cls, path: StrPath) -> BagParser:
        with up_to_date(path) as (database, meta), no_collection():
            text = read_compiled(database, "text", TextModel)
            if meta.settings.packed:
                return cls(packed_model(database, meta, path), meta, text)
            return cls(listed_model(database, meta), meta, text)

    @property
    def tokenizer(self) -> Tokenizer:
        return self.text.tokenizer

    def tokenize(self, text: str) -> Sequence[str]:
        return self.tokenizer(text)

    def parse(self, sentences: Iterable[Sentence], options: Options = DEFAULTS) -> Iterator[Result]:
        for sentence in sentences:
            try:
                if not sentence.words:
                    raise LimitError("the sentence has no words")
                if len(sentence.words) > MAX_WORDS:
                    raise LimitError(f"{len(sentence.words)} words, and the limit is {MAX_WORDS}")
                with one_blas_thread():
                    result = self.model.parse(sentence, options)
                analyses = [
                    replace(a, representation=self.text.with_morphology(a.representation))
                    for a in result.analyses
                    if a.representation
                ]
                yield replace(result, analyses=tuple(analyses))
            except LimitError as error:
                yield Result(sentence.id, sentence.words, exact=False, error=str(error))

    def rank(self, result: Result, options: Options = DEFAULTS) -> Result:
        """Order a sentence's candidate analyses by P(R)."""
        if result.error or not result.analyses:
            return result
        try:
            with one_blas_thread():
                return self.model.rank(self._candidates(result), options)
        except (LimitError, InputError) as error:
            return replace(result, analyses=(), exact=False, error=str(error))

    def _candidates(self, result: Result) -> Result:
        """The result as the bag's own corpus would hold it."""
        candidates = []
        for analysis in result.analyses:
            given = analysis.representation
            if given is None or given.cstructure is None:
                raise InputError("a bag ranks only analyses that have a c-structure")
            if fault := given.frontier_fault:
                raise InputError(fault)
            stripped = without(given, self.settings.ignore_features)
            candidates.append(replace(analysis, representation=stripped))
        return replace(result, analyses=tuple(candidates))


@dataclass(frozen=True)
class Ranked:
    """A parser, such as a grammar, whose analyses a bag puts in order."""

    parser: Parser
    bag: BagParser

    @property
    def tokenizer(self) -> Tokenizer | None:
        return getattr(self.parser, "tokenizer", None)

    def tokenize(self, text: str) -> Sequence[str]:
        return self.parser.tokenize(text)

    def parse(self, sentences: Iterable[Sentence], options: Options = DEFAULTS) -> Iterator[Result]:
        for result in self.parser.parse(sentences, Options(n_best=None, exact=options.exact)):
            yield self.bag.rank(result, options)

"""A trained model as a parser."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice
from math import exp

import numpy as np
import torch

from lfgdop.analysis import DEFAULTS, Analysis, Options, Result, Sentence
from lfgdop.dag.alignment import borrow
from lfgdop.dag.corpus import Example, has_input, normalized
from lfgdop.dag.fstructures import with_own_markers
from lfgdop.dag.grammar import derive
from lfgdop.dag.model_file import MODEL
from lfgdop.dag.network import storage
from lfgdop.dag.network.model import Network
from lfgdop.dag.network.parts_search import PartsDecoder
from lfgdop.dag.network.search import Found
from lfgdop.dag.notations import FSTRUCTURE, Notation
from lfgdop.dag.settings import COLUMNS, Settings
from lfgdop.encoders import Pretrained, best_device
from lfgdop.errors import InputError, UsageError
from lfgdop.files import StrPath
from lfgdop.formats.meanings import split_words
from lfgdop.lfg import Representation, identity
from lfgdop.limits import MAX_BEAM, MAX_WORDS
from lfgdop.text import GivenWords, Tokenizer

_READ_AHEAD = 512
_SCORING_WORDS = 2048
_MEANINGS_BEAM = 3
"""F-structures are several times as large, so they are decoded greedily, as the paper does."""


class NeuralParser:
    """``beam`` is the least width of the search, which is also as wide as the n best need."""

    def __init__(
        self,
        network: Network,
        notation: Notation,
        pretrained: Pretrained | None,
        vocabulary: Sequence[str],
    ) -> None:
        self.network, self.notation, self.pretrained = network.eval(), notation, pretrained
        self.settings, self.vocabulary = network.settings, vocabulary
        is_greedy = notation.name == FSTRUCTURE or not isinstance(network.decoder, PartsDecoder)
        self.beam = 1 if is_greedy else _MEANINGS_BEAM

    def save(self, path: StrPath) -> None:
        """Write all that parsing needs, the pretrained encoder included, to one file."""
        header = {
            "settings": asdict(self.settings),
            "notation": self.notation.name,
            "governable": sorted(self.notation.governable),
            "vocabulary": self.vocabulary,
            "tables": self.network.tables,
        }
        pretrained = self.pretrained.stored() if self.pretrained else {}
        groups = {"network": self.network.state_dict(), "pretrained": pretrained}
        storage.write(path, MODEL, header, groups)

    @classmethod
    def open(cls, path: StrPath) -> "NeuralParser":
        header, groups = storage.read(path, MODEL)
        device = best_device()
        try:
            stored = header["settings"]
            settings = Settings(**stored | {"inputs": tuple(stored["inputs"])})
            network = Network(settings, header["tables"])
            network.load_state_dict(groups["network"])
            pretrained = Pretrained.restore(groups["pretrained"]) if settings.encoder else None
            notation = Notation(header["notation"], frozenset(header["governable"]))
            vocabulary = header["vocabulary"]
        except (LookupError, TypeError, ValueError, RuntimeError, UsageError) as error:
            raise InputError(f"the model is damaged ({error})", path) from error
        return cls(network.to(device), notation, pretrained and pretrained.to(device), vocabulary)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        is_syntax = self.notation.name == FSTRUCTURE
        return Tokenizer(self.vocabulary) if is_syntax else GivenWords(split_words)

    def tokenize(self, text: str) -> Sequence[str]:
        return self.tokenizer(text)

    def parse(self, sentences: Iterable[Sentence], options: Options = DEFAULTS) -> Iterator[Result]:
        """The n best graphs that a beam search finds. A probability is not renormalised."""
        if options.n_best is None or options.n_best > MAX_BEAM or options.exact:
            raise UsageError(
                "a neural model cannot search exactly or list all analyses; "
                f"ask for the n best, up to {MAX_BEAM}"
            )
        if options.objective not in (None, "representation"):
            raise UsageError(f"the objective {options.objective} needs a bag")
        if options.require or options.forbid:
            raise UsageError("--require and --forbid need a bag or a grammar")
        remaining, width = iter(sentences), max(options.n_best, self.beam)
        while chunk := list(islice(remaining, _READ_AHEAD)):
            faults = list(map(self._fault, chunk))
            fit = [normalized(s) for s, fault in zip(chunk, faults, strict=True) if not fault]
            found = iter(self.network.search(fit, self._encode(fit), width))
            for sentence, fault in zip(chunk, faults, strict=True):
                if fault:
                    yield Result(sentence.id, sentence.words, error=fault)
                else:
                    yield self._result(sentence, next(found), options)

    @torch.no_grad()
    def score(self, sentence: Sentence, representations: Sequence[Representation]) -> list[float]:
        """The log probability of each representation's f-structure, given the sentence."""
        if self.notation.name != FSTRUCTURE:
            raise UsageError(f"a model of {self.notation.name}s cannot score f-structures")
        if fault := self._fault(sentence):
            raise InputError(f"sentence {sentence.id}: {fault}")
        sentence = normalized(sentence)
        dags = [borrow(self.notation.to_dag(Analysis(one))) for one in representations]
        (vectors,) = self._encode([sentence])
        distinct, scores = list(dict.fromkeys(dags)), list[float]()
        size = _SCORING_WORDS // len(sentence.words)
        for start in range(0, len(distinct), size):
            examples = [Example(sentence, dag) for dag in distinct[start : start + size]]
            scores += self.network.score(examples, vectors).tolist()
        return list(map(dict(zip(distinct, scores, strict=True)).__getitem__, dags))

    def _encode(self, sentences: Sequence[Sentence]) -> Sequence[np.ndarray | None]:
        if not self.pretrained:
            return [None] * len(sentences)
        return self.pretrained([sentence.words for sentence in sentences])

    def _fault(self, sentence: Sentence) -> str | None:
        if not 0 < len(sentence.words) <= MAX_WORDS:
            return f"{len(sentence.words)} words; a sentence must have 1 to {MAX_WORDS}"
        if self._columns and self._missing(sentence) == self._columns:
            tags = ", ".join(self._columns)
            return f"the model reads {tags}, which this sentence lacks; give them in a .conllu file"
        return None

    @cached_property
    def _lower_case_words(self) -> set[str]:
        return set(map(str.lower, self.vocabulary))

    @cached_property
    def _columns(self) -> list[str]:
        return [name for name in self.settings.inputs if name in COLUMNS]

    def _missing(self, sentence: Sentence) -> list[str]:
        return [name for name in self._columns if not has_input(sentence, name)]

    def _result(self, sentence: Sentence, found: list[Found], options: Options) -> Result:
        analyses: dict[object, Analysis] = {}
        for dag, score in found:
            if dag:
                analysis = self.notation.from_dag(dag, sentence.words)
                if representation := analysis.representation:
                    representation = with_own_markers(representation, self._lower_case_words)
                    analysis = Analysis(replace(representation, id=sentence.id))
                key = identity(representation) if representation else analysis.meaning
                analyses.setdefault(key, replace(analysis, probability=exp(score)))
        explanation = [] if analyses else ["the decoder's output is not a well-formed graph"]
        explanation += [f"parsed without {name}" for name in self._missing(sentence)]
        if self.network.tables.get("copies lemmas") and not has_input(sentence, "lemmas"):
            explanation.append("with no lemmas to copy, concepts are spelled as the words are")
        if options.explain and found[0].dag:
            explanation += map(str, derive(found[0].dag))
        best = tuple(analyses.values())[: options.n_best]
        return Result(sentence.id, sentence.words, best, False, tuple(explanation))

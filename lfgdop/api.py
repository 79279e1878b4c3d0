"""Parsing, ranking, generating, scoring and comparing in one call each, for scripts."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict, fields, replace
from functools import partial
from itertools import count
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from lfgdop import formats, models
from lfgdop.analysis import DEFAULTS, Options, Parser, Result, Sentence
from lfgdop.batch import tokenizer_of, with_text
from lfgdop.constraints import require_known
from lfgdop.constraints.names import Names, alternatives
from lfgdop.errors import LimitError, UsageError, wrong_type
from lfgdop.files import StrPath
from lfgdop.formats import sentences as inputs
from lfgdop.formats.tokens import WANTED, is_token_list, sentence_of
from lfgdop.lfg import Representation
from lfgdop.limits import MAX_GENERATED

if TYPE_CHECKING:
    from lfgdop.dop.bag import Bag
    from lfgdop.dop.parser import BagParser
    from lfgdop.evaluate import Evaluation
    from lfgdop.generation.generator import BagGenerator, Generated
    from lfgdop.studies.comparison import Comparison

    ModelLike: TypeAlias = "Model | Parser | Bag | StrPath"


class Model:
    """A bag, a neural model or a grammar, loaded. It has all the attributes of its ``parser``."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser

    def parse(self, sentences: Any, options: Options = DEFAULTS, **changes: Any) -> Any:
        """`parse` with this model. The options may come as one `Options`, or by name."""
        if not isinstance(options, Options):
            raise wrong_type("Options, or options by name such as n_best=3", options)
        return parse(self, sentences, **asdict(options) | changes)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "parser"), name)

    def __repr__(self) -> str:
        return f"<Model: {type(self.parser).__name__}>"


def load(path: StrPath) -> Model:
    """The model in a bag, a trained neural model or an ``.lfg`` grammar."""
    return Model(_parser(path))


@overload
def parse(
    model: ModelLike,
    sentences: str | Sentence,
    rank_with: ModelLike | None = None,
    split: Literal[False] = False,
    **options: Any,
) -> Result: ...
@overload
def parse(
    model: ModelLike,
    sentences: Iterable[Any],
    rank_with: ModelLike | None = None,
    split: bool = False,
    **options: Any,
) -> Any: ...
def parse(
    model: ModelLike,
    sentences: Any,
    rank_with: ModelLike | None = None,
    split: bool = False,
    **options: Any,
) -> Result | Iterator[Result]:
    """The result for one sentence, or the results for many as they come.

    A sentence is text, which is tokenised as the model's corpus was, or else tokens: a list of
    strings, or a spaCy document or span. With ``split`` it is running text: a string, or its
    lines. The options are the fields of `Options`. To parse again and again, `load` the model.
    """
    parser, wanted = _parser(model), _options(options)
    models.require_known_names(parser, wanted)
    if rank_with is not None:
        from lfgdop.dop.parser import Ranked

        parser = Ranked(parser, _ranker(rank_with))
    is_one = isinstance(sentences, Sentence | Result | Representation) or (
        not split and (isinstance(sentences, str) or is_token_list(sentences, parser.tokenize))
    )
    given = _sentences(parser, [sentences] if is_one else sentences, split)
    results = with_text(partial(parser.parse, options=wanted), given)
    return next(results) if is_one else results


def _options(given: dict[str, Any]) -> Options:
    known = [field.name for field in fields(Options)]
    if unknown := sorted(given.keys() - set(known)):
        raise UsageError(f"there is no option {unknown[0]}. {alternatives(unknown[0], known)}")
    options = Options(**given)
    n_best: Any = None if given.get("n_best") == "all" else options.n_best
    if n_best is not None and not (isinstance(n_best, Integral) and int(n_best) > 0):
        raise wrong_type("n_best as a number from 1, or None for all", n_best)
    require, forbid = (
        (each,) if isinstance(each, str) else tuple(each)
        for each in (options.require, options.forbid)
    )
    return replace(
        options, n_best=None if n_best is None else int(n_best), require=require, forbid=forbid
    )


def sentences(
    model: ModelLike, text: str | Iterable[str], split: bool = True
) -> Iterator[Sentence]:
    """The sentences that `parse` would find in running text, each with its words and offsets.

    The text is a string, or its lines. Without ``split``, each string is one sentence.
    """
    return _sentences(_parser(model), text, split)


def _sentences(parser: Parser, text: Any, split: bool) -> Iterator[Sentence]:
    tokenizer = tokenizer_of(parser)
    if split and isinstance(getattr(text, "text", None), str):
        text = text.text
    if isinstance(text, str):
        text = io.StringIO(text, newline="") if split else [text]
    if not isinstance(text, Iterable) or isinstance(text, bytes | dict):
        raise wrong_type(WANTED, text)
    given = map(_text_or_sentence, text, count(1))
    if split:
        return inputs.split(given, tokenizer)
    return (inputs.tokenized(item, tokenizer) for item in inputs.numbered(given))


def _text_or_sentence(given: Any, number: int) -> str | inputs.Line | Sentence:
    if isinstance(given, str | inputs.Line | Sentence):
        return given
    if isinstance(given, Result | Representation):
        return Sentence(given.id, given.words, surface=given.surface)
    return sentence_of(given, str(number))


def rank(bag: ModelLike, candidates: Iterable[Result], **options: Any) -> Iterator[Result]:
    """Each result with its analyses in the bag's order: all of them, unless ``n_best`` is given."""
    options.setdefault("n_best", None)
    ranker, wanted = _ranker(bag), _options(options)
    candidates = formats.results_of(candidates)
    if constraints := [*wanted.require, *wanted.forbid]:
        candidates = _checking(constraints, candidates, deepcopy(ranker.names))
    return (ranker.rank(result, wanted) for result in candidates)


def _checking(constraints: list[str], results: Iterable[Result], names: Names) -> Iterator[Result]:
    """Candidates may have names that the bag lacks, so none is unknown until the last is read."""
    for result in results:
        for analysis in result.analyses:
            if analysis.representation:
                names.add_all(analysis.representation)
        yield result
    require_known(constraints, names)


def generate(
    bag: BagGenerator | Bag | StrPath,
    fstructures: Any,
    n_best: int | None = 1,
    set: str | Iterable[str] = (),
    explain: bool = False,
) -> Any:
    """The sentences of one f-structure, as a `Generated`, or those of many as they come.

    An f-structure is a result, an analysis or a representation, or else text, which the bag
    parses. ``set`` has changes to make first, such as ``"SUBJ NUM=pl"``. To generate again and
    again, open a `BagGenerator` once.
    """
    from lfgdop.dop.bag import Bag
    from lfgdop.generation.edits import read_edits
    from lfgdop.generation.generator import BagGenerator

    wanted, edits = _options({"n_best": n_best}).n_best or MAX_GENERATED, read_edits(set)
    if wanted > MAX_GENERATED:
        raise LimitError(f"an f-structure gets at most {MAX_GENERATED} sentences")
    if not isinstance(bag, BagGenerator | Bag | str | PathLike):
        raise wrong_type("a bag: a path, a Bag or a BagGenerator", bag)
    opened = (
        bag
        if isinstance(bag, BagGenerator)
        else BagGenerator(bag.path if isinstance(bag, Bag) else bag)
    )

    def generated(given: Any, number: int) -> Generated:
        if isinstance(given, str):
            given = replace(parse(opened.parser, given), id=str(number))
        return opened.generate(next(formats.results_of([given])), wanted, edits, explain)

    if isinstance(fstructures, str) or not isinstance(fstructures, Iterable):
        return generated(fstructures, 1)
    return map(generated, fstructures, count(1))


def score(
    gold: StrPath | Iterable[Result | Representation],
    predicted: StrPath | Iterable[Result],
    trees: formats.Paths | None = None,
    max_words: int | None = None,
) -> Evaluation:
    """Score each sentence's first analysis, as ``lfgdop eval`` does. Either side may be a file."""
    from lfgdop.evaluate import evaluate, evaluate_files, read_gold, read_predicted

    if isinstance(gold, str | PathLike):
        if isinstance(predicted, str | PathLike):
            return evaluate_files(gold, predicted, trees, max_words)
        gold = read_gold(gold, trees)
    if isinstance(predicted, str | PathLike):
        predicted = read_predicted(predicted)
    return evaluate(formats.results_of(gold), formats.results_of(predicted), max_words)


def compare(
    gold: formats.Paths, models: Sequence[StrPath], seed: int = 0, **options: Any
) -> Comparison:
    """Score models or stored outputs on the same sentences, with ``lfgdop compare``'s options."""
    from lfgdop.studies.comparison import Comparison
    from lfgdop.studies.systems import run_systems

    return Comparison(run_systems(gold, models, seed=seed, **options), seed)


def _parser(model: Any) -> Parser:
    from lfgdop.dop.bag import Bag

    if isinstance(model, Model):
        return model.parser
    if isinstance(model, Bag | str | PathLike):
        return models.load(model.path if isinstance(model, Bag) else model)
    if not hasattr(model, "parse"):
        raise wrong_type("a model: a path, a Bag or what `load` gives", model)
    return model


def _ranker(model: ModelLike) -> BagParser:
    from lfgdop.dop.parser import BagParser

    parser = BagParser.open(model) if isinstance(model, str | PathLike) else _parser(model)
    if not isinstance(parser, BagParser):
        raise UsageError("only a bag can rank analyses")
    return parser

"""Getting each system's output for a comparison, by running it or by reading what it stored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from lfgdop import formats, models
from lfgdop.analysis import Parser, Result, Sentence
from lfgdop.errors import InputError, UsageError
from lfgdop.evaluate import Evaluation, evaluate, read_gold, read_predicted
from lfgdop.evaluate.alignment import has_answer, holds_meanings, within
from lfgdop.evaluate.scoring import name_failures, name_left_out
from lfgdop.files import StrPath
from lfgdop.formats import Paths
from lfgdop.formats.meanings import text_of
from lfgdop.lfg import Representation
from lfgdop.running.progress import notice
from lfgdop.studies import learning
from lfgdop.studies.kinds import DESCRIPTIONS, LFG, STORED, Kind, held_in, kind_of
from lfgdop.studies.running import sentences_of, timed_parse


@dataclass(frozen=True, slots=True)
class System:
    """``seconds`` is the CPU time of parsing, and None for stored output."""

    name: str
    evaluation: Evaluation
    seconds: float | None = None
    kind: Kind = STORED
    learning_seconds: float | None = None
    seeds: tuple[int, ...] = ()
    """Those that it was learnt under here. ``evaluation`` is that of the first."""
    repeats: tuple[Evaluation, ...] = ()
    """Those of the other seeds."""


def run_systems(
    gold: Paths,
    paths: Sequence[StrPath],
    *,
    trees: Paths | None = None,
    max_words: int | None = None,
    train: Paths = (),
    train_trees: Paths | None = None,
    seed: int = 0,
    seeds: int = 1,
) -> list[System]:
    """Score models and stored outputs.

    Given a ``train`` corpus, three systems are learnt from it under each of so many ``seeds``, and
    scored too: a bag with no network, a default bag, and a neural parser.
    """
    if not paths and not train:
        raise UsageError("name a model or a stored output to compare, or give --train")
    if not train and (train_trees or seeds > 1):
        raise UsageError("--train-trees and --seeds go with --train")
    # Whatever can fail does so before the long work of learning and parsing starts.
    named = dict(zip(_names(paths, bool(train)), map(Path, paths), strict=True))
    kinds = {name: kind_of(path) for name, path in named.items()}
    _require_comparable(gold, kinds, train)
    entries = read_gold(gold, trees)
    name_left_out(entries)
    tested = [entry for entry in within(entries, max_words) if has_answer(entry)]
    if not tested:
        raise InputError("the gold data has no sentence to score, within any limit on length")
    parsers = {name: models.load(path) for name, path in named.items() if kinds[name].gives}
    systems = {
        name: System(name, _stored(entries, tested, path, trees, max_words))
        for name, path in named.items()
        if name not in parsers
    }
    corpus = formats.read_corpus(train, train_trees) if train else []
    if train and len(corpus) < 2:
        raise InputError("--train needs a corpus of at least two LFG analyses")
    for name, parser in parsers.items():
        systems[name] = replace(_run(name, parser, tested), kind=kinds[name])
    learnt = _learnt(corpus, tested, range(seed, seed + seeds)) if train else ()
    return [*(systems[name] for name in named), *learnt]


def _require_comparable(gold: Paths, kinds: dict[str, Kind], train: Paths) -> None:
    wanted = held_in(gold)
    for name, kind in kinds.items():
        if wanted and kind.gives not in (None, wanted):
            raise InputError(f"{name} gives {kind.gives}, but the gold data has {wanted}")
    for data, held in (("the gold data", wanted), ("its corpus", held_in(train))) if train else ():
        if held not in (None, LFG):
            raise InputError(
                f"--train compares bags, which give {LFG}, but {data} has {held}; "
                "`lfgdop train` learns a parser of those"
            )


def _run(name: str, parser: Parser, tested: list[Result]) -> System:
    results, seconds = timed_parse(parser, _sentences(tested, parser), name)
    try:
        return System(name, evaluate(tested, results), seconds)
    except InputError as error:
        raise InputError(error.cause, name) from None


def _learnt(corpus: list[Representation], tested: list[Result], seeds: range) -> Iterator[System]:
    texts = [" ".join(each.words) for each in corpus]
    training = learning.Training.of(texts, learning.words_in(corpus))
    for name in learning.LEARNERS:
        if name == learning.NEURAL and not learning.has_torch():
            notice(f"Left out: {learning.NEEDS_TORCH}")
            continue
        runs = []
        for seed in seeds:
            notice(f"Learning {name}, with seed {seed}")
            with TemporaryDirectory() as scratch:
                start = process_time()
                parser = learning.learn(name, corpus, seed, Path(scratch, "bag"))
                seconds = process_time() - start
                runs.append(replace(_run(name, parser, tested), learning_seconds=seconds))
        kind = Kind(DESCRIPTIONS[name], LFG, training, frozenset(texts))
        repeats = tuple([run.evaluation for run in runs[1:]])
        yield replace(runs[0], kind=kind, seeds=tuple(seeds), repeats=repeats)


def _names(paths: Sequence[StrPath], learnt: bool) -> list[str]:
    """File names, or whole paths where those would be mistaken for one another."""
    taken = Counter([Path(path).name for path in paths])
    taken.update(["", *(learning.LEARNERS if learnt else [])])
    names = [Path(p).name if taken[Path(p).name] == 1 else str(Path(p).resolve()) for p in paths]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"{repeated[0]} is named twice")
    return names


def _stored(
    gold: list[Result], tested: list[Result], path: Path, trees: Paths | None, max_words: int | None
) -> Evaluation:
    results = read_predicted(path, keep_projected_trees=not trees)
    try:
        whole = evaluate(gold, results, max_words)
    except InputError as error:
        raise InputError(error.cause, path) from None
    wanted = set(map(id, tested))
    scored = Evaluation([each for each in whole.sentences if id(each.gold) in wanted])
    name_failures(scored, path.name)
    return scored


def _sentences(tested: list[Result], parser: Parser) -> list[Sentence]:
    """The gold tokens. A meaning does not depend on them, so there the parser splits the text."""
    if not holds_meanings(tested):
        return sentences_of(tested)
    if not all(entry.words for entry in tested):
        raise InputError(
            "the gold file does not give its sentences; put them in NAME.raw beside it"
        )
    return [Sentence(entry.id, tuple(parser.tokenize(text_of(entry)))) for entry in tested]

"""Getting each system's output for a comparison, by running it or by reading what it stored."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from lfgdop import models
from lfgdop.analysis import Parser, Result, Sentence
from lfgdop.errors import InputError, UsageError
from lfgdop.evaluate import Evaluation, evaluate, read_gold, read_predicted
from lfgdop.evaluate.alignment import has_answer, holds_meanings, within
from lfgdop.evaluate.scoring import name_failures, name_left_out
from lfgdop.files import StrPath
from lfgdop.formats import Paths
from lfgdop.formats.meanings import text_of
from lfgdop.studies.learning import learn_both
from lfgdop.studies.running import sentences_of, timed_parse


@dataclass(frozen=True, slots=True)
class System:
    """``seconds`` is the CPU time of parsing, and None for stored output."""

    name: str
    evaluation: Evaluation
    seconds: float | None = None


def run_systems(
    gold: Paths,
    paths: Sequence[StrPath],
    *,
    trees: Paths | None = None,
    max_words: int | None = None,
    train: Paths = (),
    seed: int = 0,
) -> list[System]:
    """Score models and stored outputs.

    Given a ``train`` corpus, a bag and a small neural model are learnt from it and scored too.
    """
    if not paths and not train:
        raise UsageError("name a model or a stored output to compare, or give --train")
    entries = read_gold(gold, trees)
    name_left_out(entries)
    tested = [entry for entry in within(entries, max_words) if has_answer(entry)]
    if not tested:
        raise InputError("the gold data has no sentence to score, within any limit on length")
    # Whatever can fail on reading does so before the long work of parsing starts.
    named = dict(zip(_names(paths, bool(train)), map(Path, paths), strict=True))
    parsers = {name: models.load(path) for name, path in named.items() if not _is_stored(path)}
    systems = {
        name: System(name, _stored(entries, tested, path, trees, max_words))
        for name, path in named.items()
        if name not in parsers
    }
    with TemporaryDirectory() as scratch:
        if train:
            parsers |= learn_both(train, Path(scratch), seed)
        for name, parser in parsers.items():
            results, seconds = timed_parse(parser, _sentences(tested, parser), name)
            try:
                systems[name] = System(name, evaluate(tested, results), seconds)
            except InputError as error:
                raise InputError(error.cause, name) from None
    return [systems[name] for name in dict.fromkeys([*named, *parsers])]


def _names(paths: Sequence[StrPath], learnt: bool) -> list[str]:
    """File names, or whole paths where those would be mistaken for one another."""
    taken = Counter([Path(path).name for path in paths])
    taken.update(["", *(["bag", "neural"] if learnt else [])])
    names = [Path(p).name if taken[Path(p).name] == 1 else str(Path(p).resolve()) for p in paths]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"{repeated[0]} is named twice")
    return names


def _is_stored(path: Path) -> bool:
    from lfgdop.dag.model_file import is_model

    if models.is_grammar(path) or is_model(path):
        return False
    if path.is_dir():
        return True
    with path.open("rb") as stream:
        return not stream.read(16).startswith(b"SQLite format 3")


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

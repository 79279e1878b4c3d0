"""Running an experiment. Each run on each fold is saved as it ends, so a killed one resumes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from lfgdop import formats
from lfgdop.dop.bag import build_bag, store
from lfgdop.dop.bag.opening import open_models, read_scorer
from lfgdop.dop.chart.model import Model
from lfgdop.dop.exact import ExactModel
from lfgdop.dop.exact.trees_alone import TreesAlone
from lfgdop.dop.parser import BagParser
from lfgdop.dop.settings import Settings
from lfgdop.errors import LimitError, UsageError
from lfgdop.evaluate import evaluate
from lfgdop.files import StrPath, read_text
from lfgdop.lfg import Representation
from lfgdop.running.pools import values_of
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection
from lfgdop.studies.design import Design, Run
from lfgdop.studies.folder import ResultsFolder
from lfgdop.studies.folds import Fold, make_folds
from lfgdop.studies.running import sentences_of, timed_parse, with_progress
from lfgdop.studies.summary import Summary, Trial

_CODE = ("lfg", "formats", "annotate", "dop", "evaluate")
SLOW_WORDS = 20_000
"""Building from a corpus of more words than this is announced."""
Runs = Sequence[tuple[Run, str]]
"""Runs that share a model, each with the file that its trial is saved in."""
Maker = Callable[[Run, Fold, Path], tuple[BagParser, Trial]]


def run_experiment(design: Design, path: StrPath, jobs: int = 1) -> Summary:
    """Run what the folder does not hold yet, then write the tables and plots there."""
    folder = ResultsFolder(path, "experiment")
    folds, checksums = make_folds(design), _checksums(design)
    record = {
        **json.loads(json.dumps(asdict(design), default=str)),
        "sha256": checksums,
        "tested": [[entry.id for entry in fold.tested] for fold in folds],
    }
    folder.record(record)
    split = astuple(
        replace(design, corpus=(), trees=(), dev=(), dev_trees=(), runs=(), measures=(), pairs=())
    )
    trials: dict[tuple[Run, int], Trial] = {}
    files, waiting = {}, defaultdict(list)
    for run in design.runs:
        for number in range(len(folds)):
            key = [checksums, split, asdict(run.settings), asdict(run.options), run.fstructures]
            files[run, number] = f"trials/{_sha256(json.dumps(key).encode())[:16]}-{number}.json"
            if saved := _saved(folder.path / files[run, number]):
                trials[run, number] = saved
            else:
                waiting[run.settings, run.fstructures, number].append((run, files[run, number]))
    if trials:
        notice(f"Resuming: {len(trials)} of {len(files)} trials are done")
    for runs, number, outcomes in _try_all(design, folds, waiting, folder, jobs):
        for (run, _), trial in zip(runs, outcomes, strict=True):
            trials[run, number] = trial
            fold = f", fold {number + 1}" if len(folds) > 1 else ""
            notice(f"[{len(trials)}/{len(files)}] {run.name}{fold}: {trial.refused or 'done'}")
    by_run = {run.name: [trials[run, n] for n in range(len(folds))] for run in design.runs}
    summary = Summary(design, by_run, [entry for fold in folds for entry in fold.tested])
    folder.record(record | {"tables": summary.to_json()})
    folder.export(summary.tables(), summary.plots())
    return summary


def _try_all(
    design: Design,
    folds: Sequence[Fold],
    waiting: Mapping[tuple[Settings, bool, int], Runs],
    folder: ResultsFolder,
    jobs: int,
) -> Iterator[tuple[Runs, int, list[Trial]]]:
    """Each fold's first bag is built before the others, which take its scorer or its search."""
    with TemporaryDirectory() as scratch:
        firsts: dict[tuple, Path] = {}
        stages: list[list[tuple[Runs, int, Callable[[], list[Trial]]]]] = [[], []]
        for (settings, _, number), runs in waiting.items():
            key, fold = (number, settings.ignore_features, settings.tagger), folds[number]
            is_first = key not in firsts
            first = firsts.setdefault(key, Path(scratch, f"{len(firsts)}.db"))
            if is_first and design.search == "shared":
                stages[0].append(([], number, partial(_build_search, fold, first, settings)))
            make = _with_shared_search if design.search == "shared" else _with_own_search
            job = partial(
                _try_runs, partial(make, first, is_first), runs, fold, design.task, folder
            )
            stages[design.search == "shared" or not is_first].append((runs, number, job))
        try:
            for stage in filter(None, stages):
                finished = values_of([job for _, _, job in stage], jobs)
                for (runs, number, _), trials in zip(stage, finished, strict=True):
                    yield runs, number, trials
        finally:
            _search.cache_clear()


def _try_runs(make: Maker, runs: Runs, fold: Fold, task: str, folder: ResultsFolder) -> list[Trial]:
    """Make one model, and try on it each run that shares its settings."""
    _announce(runs[0][0].name, fold)
    with TemporaryDirectory() as scratch:
        try:
            parser, built = make(runs[0][0], fold, Path(scratch, "bag.db"))
        except (LimitError, UsageError) as error:
            return [Trial(refused=str(error))] * len(runs)
        trials = []
        for run, name in runs:
            try:
                trials.append(replace(built, **_test(parser, run, fold, task)))
                folder.write(name, json.dumps(asdict(trials[-1])))
            except (LimitError, UsageError) as error:
                trials.append(Trial(refused=str(error)))
    return trials


def _announce(name: str, fold: Fold) -> None:
    if sum(len(each.words) for each in fold.training) > SLOW_WORDS:
        notice(f"{name}: building")


def _with_own_search(
    first: Path, is_first: bool, run: Run, fold: Fold, path: Path
) -> tuple[BagParser, Trial]:
    path, scorer = first if is_first else path, None
    # Weights are fitted while a scorer is trained, so a bag that has them trains its own.
    if not (is_first or run.settings.is_fitted) and first.exists():
        with store.reading(first) as database:
            scorer = read_scorer(database)
    start = process_time()
    stats = build_bag(fold.training, path, run.settings, scorer=scorer).stats()
    built = Trial(stats["tokens"], stats["types"], path.stat().st_size, process_time() - start)
    return BagParser.open(path), built


def _build_search(fold: Fold, path: Path, settings: Settings) -> list[Trial]:
    _announce("The shared search", fold)
    build_bag(fold.training, path, Settings(ignore_features=settings.ignore_features))
    return []


@lru_cache(1)
def _search(path: Path) -> tuple[Model, list[Representation]]:
    model, _, corpus, _ = open_models(path)
    return model, corpus()


def _with_shared_search(
    first: Path, is_first: bool, run: Run, fold: Fold, path: Path
) -> tuple[BagParser, Trial]:
    """The default bag proposes the trees, and the run's fragments alone choose among them."""
    model, corpus = _search(first)
    composer, start = (
        (ExactModel if run.fstructures else TreesAlone)(corpus, run.settings),
        process_time(),
    )
    with no_collection():
        built = Trial(composer.tokens, composer.types, 0, process_time() - start)
    return BagParser(model, composer, lambda: corpus), built


def _test(parser: BagParser, run: Run, fold: Fold, task: str) -> dict[str, Any]:
    if task == "parse":
        results, seconds = timed_parse(parser, sentences_of(fold.tested), run.name, run.options)
    else:
        options, start = replace(run.options, n_best=None), process_time()
        entries = with_progress(fold.tested, run.name, len(fold.tested))
        results = [parser.rank(entry, options) for entry in entries]
        seconds = process_time() - start
    scored = evaluate(fold.tested, results).sentences
    # A sentence that could not be ranked is a miss, and is not passed over.
    missed = {"selected": (0, 1, 1)} if task == "rank" else {}
    counts = [missed | {name: astuple(c) for name, c in s.counts.items()} for s in scored]
    return {"test_seconds": seconds, "counts": counts}


def _saved(path: Path) -> Trial | None:
    if not path.exists():
        return None
    try:
        return Trial(**json.loads(read_text(path)))
    except (ValueError, TypeError):
        notice(f"{path} is damaged, so that trial is run again")
        return None


def _checksums(design: Design) -> dict[str, list[str]]:
    """Of the data, and of the code: a change in either makes the saved trials stale."""
    package = Path(__file__).parents[1]
    code = sorted(file for part in _CODE for file in (package / part).rglob("*.py"))
    return {
        part: [_sha256(file.read_bytes()) for file in formats.files_in(getattr(design, part))]
        for part in ("corpus", "trees", "dev", "dev_trees")
    } | {"code": [_sha256(b"".join(map(Path.read_bytes, code)))]}


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

"""Running an experiment. Each run on each fold is saved as it ends, so a killed one resumes."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

from lfgdop import formats
from lfgdop.analysis import DEFAULTS, Parser
from lfgdop.dop.bag import build_bag, store
from lfgdop.dop.bag.opening import open_models, read_scorer
from lfgdop.dop.chart import model as chart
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
from lfgdop.studies.learning import learn_neural, words_in
from lfgdop.studies.running import sentences_of, timed_parse, with_progress
from lfgdop.studies.summary import Summary, Trial

_CODE = ("lfg", "text", "formats", "annotate", "dop", "dag", "evaluate")
SLOW_WORDS = 20_000
"""Building from a corpus of more words than this is announced."""
Runs = Sequence[tuple[Run, str]]
"""Runs that share a model, each with the file that its trial is saved in."""
Maker = Callable[[Run, Fold, Path], tuple[Any, Trial]]


class Model(NamedTuple):
    """What is learnt once: ``run`` has no options, and ``fold`` is a fold's number."""

    run: Run
    seed: int | None
    fold: int


def run_experiment(design: Design, path: StrPath, jobs: int = 1) -> Summary:
    """Run what the folder does not hold yet, then write the tables and plots there."""
    folder = ResultsFolder(path, "experiment")
    folds, checksums = make_folds(design), _checksums(design)
    design = _within_corpus(design, max(len(fold.training) for fold in folds))
    record = {
        **json.loads(json.dumps(asdict(design), default=str)),
        "sha256": checksums,
        "tested": [[entry.id for entry in fold.tested] for fold in folds],
    }
    folder.record(record)
    split = astuple(
        replace(design, corpus=(), trees=(), dev=(), dev_trees=(), runs=(), measures=(), pairs=())
    )
    trials: dict[str, Trial] = {}
    files, waiting = {}, defaultdict(list)
    for run in design.runs:
        for seed, number in product(run.seeds, range(len(folds))):
            key = [checksums, split, asdict(replace(run, name="", curve="", seeds=(seed,)))]
            file = f"trials/{_sha256(json.dumps(key).encode())[:16]}-{number}.json"
            files[run, seed, number] = file
            if saved := _saved(folder.path / file):
                trials[file] = saved
            else:
                waiting[Model(replace(run, options=DEFAULTS), seed, number)].append((run, file))
    if trials:
        notice(f"Resuming: {len(trials)} of {len(files)} trials are done")
    for model, outcomes in _try_all(design, folds, waiting, folder, jobs):
        for (run, file), trial in zip(waiting[model], outcomes, strict=True):
            trials[file] = trial
            which = f", seed {model.seed}" * (len(run.seeds) > 1)
            which += f", fold {model.fold + 1}" * (len(folds) > 1)
            notice(f"[{len(trials)}/{len(files)}] {run.name}{which}: {trial.refused or 'done'}")
    by_run = {
        run.name: [[trials[files[run, seed, n]] for n in range(len(folds))] for seed in run.seeds]
        for run in design.runs
    }
    summary = Summary(design, by_run, [entry for fold in folds for entry in fold.tested])
    folder.record(record | {"tables": summary.to_json()})
    folder.export(summary.tables(), summary.plots())
    return summary


def _within_corpus(design: Design, sentences: int) -> Design:
    """A sample of the whole corpus or more is all of it, and is run once."""
    runs: dict[Run, Run] = {}
    for run in design.runs:
        whole = replace(run, train_sample=None) if (run.train_sample or 0) >= sentences else run
        if whole not in runs or run.train_sample is None:
            runs[whole] = whole
    if sizes := sorted({run.train_sample or 0 for run in design.runs if run not in runs}):
        notice(f"There are only {sentences:,} sentences, so a sample of {sizes[0]:,} has them all")
    names = {run.name for run in runs.values()}
    pairs = tuple(filter(names.issuperset, design.pairs))
    return replace(design, runs=tuple(runs.values()), pairs=pairs)


def _try_all(
    design: Design,
    folds: Sequence[Fold],
    waiting: Mapping[Model, Runs],
    folder: ResultsFolder,
    jobs: int,
) -> Iterator[tuple[Model, list[Trial]]]:
    """Each sample's first bag is built before the others, which take its scorer or its search."""
    with TemporaryDirectory() as scratch:
        firsts: dict[Model, Path] = {}
        stages: list[list[tuple[Model | None, Callable[[], list[Trial]]]]] = [[], []]
        sharing = Counter(map(_scorer_of, waiting))
        for model, runs in waiting.items():
            run, key, is_shared = model.run, _scorer_of(model), design.search == "shared"
            fold, is_first = (
                folds[model.fold].sampled(run.train_sample, model.seed),
                key not in firsts,
            )
            first = firsts.setdefault(key, Path(scratch, f"{len(firsts)}.db"))
            make: Maker = partial(_with_own_search, first, is_first and sharing[key] > 1)
            if run.is_neural:
                make = _neural
            elif is_shared:
                make = partial(_with_shared_search, first)
                if is_first:
                    stages[0].append((None, partial(_build_search, fold, first, run.settings)))
            job = partial(_try_runs, make, runs, fold, design.task, folder)
            stages[is_shared or not is_first].append((model, job))
        try:
            for stage in filter(None, stages):
                finished = values_of([job for _, job in stage], jobs)
                for (done, _), trials in zip(stage, finished, strict=True):
                    if done:
                        yield done, trials
        finally:
            _search.cache_clear()


def _scorer_of(model: Model) -> Model:
    """A model without the settings that make no difference to its scorer."""
    settings = model.run.settings
    plain = Settings(ignore_features=settings.ignore_features, tagger=settings.tagger)
    return model._replace(run=replace(model.run, settings=plain, fstructures=True))


def _try_runs(make: Maker, runs: Runs, fold: Fold, task: str, folder: ResultsFolder) -> list[Trial]:
    """Make one model, and try on it each run that shares its settings."""
    _announce(runs[0][0].name, fold)
    with TemporaryDirectory() as scratch:
        try:
            parser, built = make(runs[0][0], fold, Path(scratch, "bag.db"))
        except (LimitError, UsageError) as error:
            return [Trial(refused=str(error))] * len(runs)
        built = replace(built, sentences=len(fold.training), words=words_in(fold.training))
        trials = []
        for run, name in runs:
            try:
                trials.append(replace(built, **_test(parser, run, fold, task)))
                folder.write(name, json.dumps(asdict(trials[-1])))
            except (LimitError, UsageError) as error:
                trials.append(Trial(refused=str(error)))
    return trials


def _announce(name: str, fold: Fold) -> None:
    if words_in(fold.training) > SLOW_WORDS:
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
    encoder = None if scorer else run.encoder
    stats = build_bag(fold.training, path, run.settings, scorer=scorer, encoder=encoder).stats()
    built = Trial(stats["tokens"], stats["types"], path.stat().st_size, process_time() - start)
    return BagParser.open(path), built


def _neural(run: Run, fold: Fold, path: Path) -> tuple[Parser, Trial]:
    start = process_time()
    parser = learn_neural(fold.training, fold.seed, run.encoder, run.epochs)
    return parser, Trial(build_seconds=process_time() - start)


def _build_search(fold: Fold, path: Path, settings: Settings) -> list[Trial]:
    _announce("The shared search", fold)
    build_bag(fold.training, path, Settings(ignore_features=settings.ignore_features))
    return []


@lru_cache(1)
def _search(path: Path) -> tuple[chart.Model, list[Representation]]:
    model, _, corpus, _ = open_models(path)
    return model, list(corpus())


def _with_shared_search(first: Path, run: Run, fold: Fold, path: Path) -> tuple[BagParser, Trial]:
    """The default bag proposes the trees, and the run's fragments alone choose among them."""
    model, corpus = _search(first)
    composer, start = (
        (ExactModel if run.fstructures else TreesAlone)(corpus, run.settings),
        process_time(),
    )
    with no_collection():
        built = Trial(composer.tokens, composer.types, 0, process_time() - start)
    return BagParser(model, composer, lambda: corpus), built


def _test(parser: Any, run: Run, fold: Fold, task: str) -> dict[str, Any]:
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
    code.append(package / "studies" / "learning.py")
    return {
        part: [_sha256(file.read_bytes()) for file in formats.files_in(getattr(design, part))]
        for part in ("corpus", "trees", "dev", "dev_trees")
    } | {"code": [_sha256(b"".join(map(Path.read_bytes, code)))]}


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

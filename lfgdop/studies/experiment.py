"""Running an experiment. Each run on each fold is saved as it ends, so a killed one resumes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, astuple, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from lfgdop import formats
from lfgdop.dop.bag import build_bag
from lfgdop.dop.parser import BagParser
from lfgdop.errors import LimitError, UsageError
from lfgdop.evaluate import evaluate
from lfgdop.files import StrPath, read_text
from lfgdop.pools import values_of
from lfgdop.progress import notice
from lfgdop.studies.design import Design, Run
from lfgdop.studies.folder import ResultsFolder
from lfgdop.studies.folds import Fold, make_folds
from lfgdop.studies.running import sentences_of, timed_parse, with_progress
from lfgdop.studies.summary import Summary, Trial

_CODE = ("lfg", "formats", "annotate", "dop", "evaluate")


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
            key = [checksums, split, asdict(run.settings), asdict(run.options)]
            files[run, number] = f"trials/{_sha256(json.dumps(key).encode())[:16]}-{number}.json"
            if saved := _saved(folder.path / files[run, number]):
                trials[run, number] = saved
            else:
                waiting[run.settings, number].append((run, files[run, number]))
    if trials:
        notice(f"Resuming: {len(trials)} of {len(files)} trials are done")
    work = [partial(_try_runs, r, folds[n], design.task, folder) for (_, n), r in waiting.items()]
    finished = values_of(work, jobs)
    for ((_, number), runs), outcomes in zip(waiting.items(), finished, strict=True):
        for (run, _), trial in zip(runs, outcomes, strict=True):
            trials[run, number] = trial
            fold = f", fold {number + 1}" if len(folds) > 1 else ""
            notice(f"[{len(trials)}/{len(files)}] {run.name}{fold}: {trial.refused or 'done'}")
    by_run = {run.name: [trials[run, n] for n in range(len(folds))] for run in design.runs}
    summary = Summary(design, by_run, [entry for fold in folds for entry in fold.tested])
    folder.record(record | {"tables": summary.to_json()})
    folder.export(summary.tables(), summary.plots())
    return summary


def _try_runs(
    runs: Sequence[tuple[Run, str]], fold: Fold, task: str, folder: ResultsFolder
) -> list[Trial]:
    """Build one bag, and try on it each run that shares its settings."""
    with TemporaryDirectory() as scratch:
        path, start = Path(scratch) / "bag.db", process_time()
        try:
            bag = build_bag(fold.training, path, runs[0][0].settings)
        except (LimitError, UsageError) as error:
            return [Trial(refused=str(error))] * len(runs)
        seconds, stats = process_time() - start, bag.stats()
        built = Trial(stats["tokens"], stats["types"], path.stat().st_size, seconds)
        parser, trials = BagParser.open(path), []
        for run, name in runs:
            try:
                trials.append(replace(built, **_test(parser, run, fold, task)))
                folder.write(name, json.dumps(asdict(trials[-1])))
            except (LimitError, UsageError) as error:
                trials.append(Trial(refused=str(error)))
    return trials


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

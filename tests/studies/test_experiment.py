import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from lfgdop import formats
from lfgdop.analysis import Analysis
from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError, LimitError
from lfgdop.studies import experiment, running
from lfgdop.studies.design import read_design
from lfgdop.studies.folds import make_folds
from lfgdop.studies.summary import Summary

GRID = """
corpus = "control.jsonl"
folds = 2
[settings]
preset = "kaplan"
[[grid]]
max_depth = ["none", 1]
objective = ["representation", "derivation"]
"""


@pytest.fixture
def config(examples, tmp_path):
    shutil.copy(examples / "control.jsonl", tmp_path)

    def write(text):
        (tmp_path / "grid.toml").write_text(text)
        return tmp_path / "grid.toml"

    return write


@pytest.fixture
def builds(monkeypatch):
    """The settings and scorer of each bag that is built. Plots are slow, and are left out."""
    built, build_bag = [], experiment.build_bag

    def counting(corpus, path, settings, scorer=None):
        if settings.max_depth == 9:
            raise LimitError("too deep")
        built.append((settings, scorer))
        return build_bag(corpus, path, settings, scorer=scorer)

    monkeypatch.setattr(experiment, "build_bag", counting)
    monkeypatch.setattr(Summary, "plots", lambda self: [])
    return built


def test_grids_multiply_out_and_repeats_are_dropped(config):
    design = read_design(config(GRID + '[[grid]]\nname = "deep"\nmax_depth = [1, 3]'))
    assert [run.name for run in design.runs[-2:]] == [
        "max_depth=1 objective=derivation",
        "deep max_depth=3",
    ]
    assert len(design.runs) == 5 and {run.settings.estimator for run in design.runs} == {"bag"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds = 2", "fold = 2", "unknown key 'fold'"),
        ("folds = 2", "", "either dev"),
        ("[[grid]]", "[[grid]]\nfstructures = false", 'needs search = "shared"'),
        ("folds = 2", "folds = 1", "2 or more"),
        ("folds = 2", "folds = ", "toml:3: not TOML"),
        ("control", "absent", "there is no"),
        ("control", "$UNSET_FOLDER/a", "set the environment variable UNSET_FOLDER"),
        ('"kaplan"', '"kaplen"', "unknown preset"),
        ('"none", 1', "1.5", "whole number"),
        ("folds = 2", 'folds = 2\npairs = [["a", "b"]]', "unknown run 'a'; choose from max_depth"),
        ("folds = 2", 'folds = 2\npairs = ["a", "b"]', "pairs of runs"),
        ('"derivation"', '"best"', "unknown objective"),
    ],
)
def test_a_faulty_file_is_refused(config, old, new, message):
    with pytest.raises(InputError, match=message):
        read_design(config(GRID.replace(old, new)))


def test_each_sentence_is_tested_once_and_never_learnt_from_then(config):
    folds = make_folds(read_design(config(GRID)))
    tested = [[entry.id for entry in fold.tested] for fold in folds]
    assert len({*tested[0], *tested[1]}) == 4
    assert [[r.id for r in fold.training] for fold in folds] == tested[::-1]


def test_the_command_writes_tables_plots_and_a_record(lfgdop, config, tmp_path):
    run = lfgdop("experiment", config(GRID), "-o", tmp_path / "out")
    assert run.exit_code == 0 and "max_depth=1 objective=derivation" in run.stdout
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert {f"scores.{kind}" for kind in ("txt", "csv", "tex", "svg", "pdf")} <= names
    record = json.loads((tmp_path / "out" / "experiment.json").read_text())
    assert record["seed"] == 0 and record["runs"][2]["settings"]["max_depth"] == 1
    deep, _, shallow, _ = record["tables"]["costs"]
    assert deep["tokens"] > shallow["tokens"]


def test_any_pair_is_tested_and_a_slow_run_shows_progress(
    lfgdop, config, builds, tmp_path, monkeypatch
):
    monkeypatch.setattr(running, "QUIET_SECONDS", 0)
    pair = [f"max_depth={depth} objective=derivation" for depth in ("none", 1)]
    path = config(GRID.replace("folds = 2", 'dev = "control.jsonl"'))
    run = lfgdop("experiment", path, "-o", tmp_path / "out", "--pair", *pair, "--format", "json")
    assert f"{pair[0]}: 1 of 4, about" in run.stderr
    tables = json.loads(run.stdout)
    scores = {row["run"]: row["preds"] for row in tables["scores"]}
    [row] = [row for row in tables["pairs"] if row["measure"] == "preds"]
    assert row["difference"] == pytest.approx(scores[pair[0]] - scores[pair[1]])
    assert row["low"] <= row["difference"] == row["high"] == 100


def test_only_what_is_missing_or_changed_is_run_again(config, builds, tmp_path):
    def run():
        builds.clear()
        return experiment.run_experiment(read_design(config(GRID)), tmp_path / "out").to_json()

    first = run()
    assert [scorer is None for _, scorer in builds] == [True, True, False, False]
    assert run() == first and not builds
    min((tmp_path / "out" / "trials").iterdir()).write_text("{")
    assert run()["scores"] == first["scores"] and len(builds) == 1
    with (tmp_path / "control.jsonl").open("a") as corpus:
        corpus.write("\n")
    run()
    assert len(builds) == 4


def test_a_shared_search_builds_one_bag_for_every_model(config, builds, tmp_path):
    text = GRID.replace("folds = 2", 'dev = "control.jsonl"\nsearch = "shared"')
    design = read_design(config(text + "[[grid]]\nfstructures = false"))
    tables = experiment.run_experiment(design, tmp_path / "out").to_json()
    assert builds == [(Settings(), None)]
    deep, _, shallow, _, alone = tables["costs"]
    assert alone["tokens"] == deep["tokens"] > shallow["tokens"]
    assert alone["types"] < deep["types"]
    assert [row["brackets"] for row in tables["scores"]] == [100, 100, 0, 0, 100]


def test_a_refused_run_is_reported_and_the_rest_go_on(config, builds, tmp_path):
    design = read_design(config(GRID.replace('"none"', "9")))
    tables = experiment.run_experiment(design, tmp_path / "out").to_json()
    assert [row["why"] for row in tables["refused"]] == ["too deep"] * 2
    assert len(tables["scores"]) == 2


def test_ranking_leaves_one_out(config, builds, tmp_path):
    entries = []
    for entry in formats.read(tmp_path / "control.jsonl"):
        right = entry.analyses[0].representation
        wrong = replace(right, cstructure=right.cstructure._replace(cat="UNSEEN"))
        entries.append(replace(entry, analyses=(Analysis(wrong), Analysis(right, selected=True))))
    with (tmp_path / "packed.jsonl").open("w") as stream:
        formats.write(entries, stream, "json")
    design = read_design(config('task = "rank"\ncorpus = "packed.jsonl"\nfolds = "leave-one-out"'))
    ranked, chance = experiment.run_experiment(design, tmp_path / "out").to_json()["scores"]
    assert (len(builds), ranked["selected"], chance["selected"]) == (4, 100, 50)


@pytest.mark.parametrize("name", ["claims", "gum", "norwegian", "english"])
def test_the_shipped_configurations_are_sound(name, data, monkeypatch):
    monkeypatch.setenv("DATA", str(data))
    path = Path(__file__).parents[2] / "benchmarks" / "experiments" / f"{name}.toml"
    assert len(read_design(path).runs) > 10

import json
import shutil
from dataclasses import astuple, replace
from pathlib import Path

import pytest

from lfgdop import formats
from lfgdop.analysis import Analysis
from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError, LimitError
from lfgdop.evaluate import Counts
from lfgdop.evaluate.significance import MeanOfSeeds
from lfgdop.studies import experiment, folds, running
from lfgdop.studies.design import read_design, read_designs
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

    def counting(corpus, path, settings, scorer=None, encoder=None):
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
        ("folds = 2", "folds = 2\nseed = [1, 2]", "as an axis, it goes in a"),
        ("[[grid]]", "[[grid]]\ntrain_sample = [0]", '1 or more, or "all"'),
        ("[[grid]]", "[[grid]]\nseed = [-1]", "each seed"),
        ("[settings]", 'task = "rank"\n[settings]\nparser = "neural"', "can only parse"),
        ("[settings]", '[[data]]\nname = "../up"\n[settings]', "a plain name"),
    ],
)
def test_a_faulty_file_is_refused(config, old, new, message):
    with pytest.raises(InputError, match=message):
        read_design(config(GRID.replace(old, new)))


def test_each_sentence_is_tested_once_and_never_learnt_from_then(config):
    made = make_folds(read_design(config(GRID)))
    tested = [[entry.id for entry in fold.tested] for fold in made]
    assert len({*tested[0], *tested[1]}) == 4
    assert [[r.id for r in fold.training] for fold in made] == tested[::-1]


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


CURVES = """
measures = ["preds", "brackets"]
[settings]
train_sample = [2, 3, 50, "all"]
seed = [1, 2]
[[grid]]
name = "fragments"
tagger = false
[[data]]
name = "control"
corpus = "control.jsonl"
dev = "control.jsonl"
[[data.grid]]
name = "neural"
parser = "neural"
epochs = 1
[[data]]
name = "again"
corpus = "control.jsonl"
folds = 2
"""


def test_learning_curves_give_every_parser_the_same_samples(lfgdop, config, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    learnt = {"build_bag": [], "learn_neural": []}
    for name, samples in learnt.items():
        real = getattr(experiment, name)

        def noting(corpus, *rest, real=real, samples=samples, **named):
            samples.append([each.id for each in corpus])
            return real(corpus, *rest, **named)

        monkeypatch.setattr(experiment, name, noting)
    monkeypatch.setattr(Summary, "plots", lambda self: self._curves().plots())
    run = lfgdop("experiment", config(CURVES), "-o", tmp_path / "out", "--format", "json")
    assert run.exit_code == 0 and "a sample of 50 has them all" in run.stderr
    samples = learnt["learn_neural"]
    assert samples == learnt["build_bag"][:6] and list(map(len, samples)) == [2, 2, 3, 3, 4, 4]
    assert samples[0] == samples[2][:2] == samples[4][:2] and samples[4] != samples[5]
    tables = json.loads(run.stdout)["control"]
    assert [(row["curve"], row["sentences"]) for row in tables["curves"]] == [
        (curve, size) for curve in ("fragments", "neural") for size in (2, 3, 4)
    ]
    assert all(row["low"] <= row["score"] <= row["high"] for row in tables["curves"])
    assert tables["curves"][2]["score"] == 100 and tables["gaps"][2]["high"] < 0
    assert [row["brackets"] is None for row in tables["scores"]] == [False] * 3 + [True] * 3
    assert (tmp_path / "out" / "control" / "curves.svg").exists()
    assert (tmp_path / "out" / "again" / "scores.csv").exists()


def test_an_interval_takes_in_the_luck_of_the_seed():
    right, wrong = [Counts(1, 1, 1)] * 50, [Counts(0, 1, 1)] * 50
    test = MeanOfSeeds([[right, wrong], [right, right], [right, wrong]])
    assert astuple(test.score(0)) == (50, 0, 100) and astuple(test.score(1)) == (100, 100, 100)
    assert astuple(test.difference(2, 0)) == (0, 0, 0)


def test_meanings_are_refused_before_the_corpus_is_read(lfgdop, config, tmp_path, monkeypatch):
    monkeypatch.setattr(folds, "read_gold", None)
    (tmp_path / "gold.sbn").write_text("Owls.\towl.n.01\n")
    run = lfgdop("experiment", config(GRID.replace("folds = 2", 'dev = "gold.sbn"')))
    assert run.exit_code == 1 and run.stderr.count("\n") == 1 and "has graphs" in run.stderr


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


@pytest.mark.parametrize("name", ["claims", "gum", "norwegian", "english", "curves"])
def test_the_shipped_configurations_are_sound(name, data, monkeypatch):
    monkeypatch.setenv("DATA", str(data))
    path = Path(__file__).parents[2] / "benchmarks" / "experiments" / f"{name}.toml"
    assert all(len(design.runs) > 10 for design in read_designs(path).values())

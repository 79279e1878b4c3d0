import json
from dataclasses import replace

import pytest

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.studies import learning, systems


@pytest.fixture
def stored(examples, tmp_path):
    """Gold data, a perfect output, and one with a sentence lost and a function misnamed."""
    gold = list(formats.read([examples / "attachment.jsonl", examples / "control.jsonl"]))
    right = gold[1].analyses[0].representation
    units = [{a.replace("OBJ", "<i>OBJ"): v for a, v in unit.items()} for unit in right.fstructure]
    wrong = Result.of(replace(right, fstructure=tuple(units)))
    outputs = {
        "gold": gold,
        "good": gold,
        "poor": [replace(gold[0], analyses=()), wrong, *gold[2:]],
    }
    for name, results in outputs.items():
        with (tmp_path / f"{name}.jsonl").open("w") as stream:
            formats.write(results, stream, "json")
    return [tmp_path / f"{name}.jsonl" for name in outputs]


def test_stored_outputs_score_as_in_eval(lfgdop, stored):
    comparison = json.loads(lfgdop("compare", *stored, "--format", "json").stdout)
    alone = json.loads(lfgdop("eval", stored[0], stored[2], "--format", "json").stdout)
    assert comparison["systems"]["poor.jsonl"] == alone
    tables = comparison["tables"]
    assert tables["differences"][0]["difference"] == pytest.approx(alone["preds"]["f1"] - 100)
    (agreement,) = tables["agreement"]
    assert (agreement["% the same"], agreement["first better"]) == (75, 2)
    assert [row["coverage"] for row in tables["scores"]] == [100, 87.5]


def test_the_report_stands_alone_and_exports(lfgdop, stored, tmp_path):
    assert lfgdop("compare", *stored, "--export", tmp_path / "out").exit_code == 0
    page = (tmp_path / "out" / "report.html").read_text()
    assert page.count("<article>") == 2 and page.count('src="data:image/svg+xml') == 3
    assert "<i>" not in page and 'src="http' not in page and "<script" not in page
    assert (tmp_path / "out" / "length.pdf").read_bytes().startswith(b"%PDF")
    assert r"\toprule" in (tmp_path / "out" / "scores.tex").read_text()


def test_another_folder_is_not_exported_into(lfgdop, stored, tmp_path):
    run = lfgdop("compare", *stored, "--export", tmp_path)
    assert run.exit_code == 1 and not (tmp_path / "scores.csv").exists()


def test_misaligned_output_is_named(lfgdop, stored, examples):
    run = lfgdop("compare", stored[0], stored[1], examples / "number.jsonl")
    assert run.exit_code == 1 and "number.jsonl: 4 sentences" in run.stderr


def test_meanings_are_compared(lfgdop, tmp_path):
    for name, meaning in {"gold": "owl.n.01", "a": "owl.n.02", "b": "owl.n.01 Of +1"}.items():
        (tmp_path / f"{name}.sbn").write_text(f"Owls.\t{meaning}\n")
    paths = [tmp_path / f"{name}.sbn" for name in ("gold", "a", "b")]
    page = lfgdop("compare", *paths, "--format", "html").stdout
    assert "smatch 66.7" in page and "out of range" in page


def test_a_bag_is_run_and_timed(lfgdop, examples, tmp_path):
    gold = examples / "control.jsonl"
    lfgdop("build", gold, "-o", tmp_path / "bag.db")
    run = lfgdop("compare", gold, tmp_path / "bag.db", gold, "--format", "json")
    bag, output = json.loads(run.stdout)["tables"]["scores"]
    assert bag["coverage"] == 100 and bag["ms"] > 0 and output["ms"] is None


def test_three_systems_learn_from_the_same_sentences(lfgdop, examples, monkeypatch):
    pytest.importorskip("torch")
    from lfgdop.dag import training

    given, learn = [], training.learn
    monkeypatch.setattr(training, "learn", lambda *a: given.append(a) or learn(*a))
    monkeypatch.setattr(learning, "EPOCHS", [1])
    gold = examples / "control.jsonl"
    run = lfgdop("compare", gold, "--train", gold, "--seeds", 2, "--format", "json")
    record = json.loads(run.stdout)
    assert list(record["systems"]) == ["bag-no-network", "bag", "neural"]
    assert record["systems"]["bag"] != record["systems"]["neural"]
    assert [(len(corpus), dev, own.seed) for corpus, dev, own in given] == [
        (4, None, 0),
        (4, None, 1),
    ]
    first, *others = record["learnt_from"].values()
    assert others == [first] * 2 and (first["sentences"], first["seeds"]) == (4, [0, 1])
    tables = record["tables"]
    assert (tables["systems"][0]["is"], tables["systems"][0]["seen"]) == ("fragments alone", 4)
    assert all(row["worst"] <= row["mean"] <= row["best"] for row in tables["seeds"])


def test_the_report_shows_each_system_winning(lfgdop, stored, tmp_path):
    gold = list(formats.read(stored[0]))
    with (tmp_path / "other.jsonl").open("w") as stream:
        formats.write([*gold[:-1], replace(gold[-1], analyses=())], stream, "json")
    outputs = stored[0], stored[2], tmp_path / "other.jsonl"
    wins = json.loads(lfgdop("compare", *outputs, "--format", "json").stdout)["tables"]["wins"]
    assert [(row["sentences"], row["clearest"]) for row in wins] == [
        (1, gold[-1].id),
        (2, gold[0].id),
    ]
    page = lfgdop("compare", *outputs, "--format", "html", "--examples", 2).stdout
    assert "Where poor.jsonl wins" in page and "Where other.jsonl wins" in page
    assert page.count("<article>") == 2


def test_a_hopeless_request_is_refused_before_any_work(lfgdop, examples, tmp_path, monkeypatch):
    corpus, meanings, bag = examples / "control.jsonl", tmp_path / "gold.sbn", tmp_path / "bag.db"
    meanings.write_text("Owls.\towl.n.01\n")
    lfgdop("build", corpus, "-o", bag, "--preset", "kaplan")
    monkeypatch.setattr(systems, "read_gold", None)
    for request in ([meanings, bag], [meanings, "--train", corpus], [corpus, "--train", meanings]):
        run = lfgdop("compare", *request)
        assert run.exit_code == 1 and run.stderr.count("\n") == 1
        assert "LFG analyses, but" in run.stderr and "has graphs" in run.stderr


def test_a_system_with_no_trees_is_not_scored_on_them(lfgdop, stored, tmp_path):
    gold = list(formats.read(stored[0]))
    bare = [Result.of(replace(r.analyses[0].representation, cstructure=None)) for r in gold]
    for name, results in {"neural": bare, "bag": gold}.items():
        with (tmp_path / f"{name}.jsonl").open("w") as stream:
            formats.write([replace(each, exact=False) for each in results], stream, "json")
    outputs = tmp_path / "neural.jsonl", tmp_path / "bag.jsonl", stored[1]
    comparison = json.loads(lfgdop("compare", stored[0], *outputs, "--format", "json").stdout)
    assert not {"brackets", "fragments", "unrelaxed"} & comparison["systems"]["neural.jsonl"].keys()
    scores = comparison["tables"]["scores"]
    assert [row["brackets"] for row in scores] == [None, 100, 100]
    assert [row["unrelaxed"] for row in scores] == [None, 100, None]

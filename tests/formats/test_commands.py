import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from lfgdop.commands import main
from lfgdop.formats import FORMATS

PACKED = Path(__file__).with_name("packed.pl")
LFG_FORMATS = sorted(FORMATS.keys() - {"penman", "clauses", "sbn"})


def records(outcome):
    assert outcome.exit_code == 0, outcome.stderr
    return list(map(json.loads, outcome.stdout.splitlines()))


def test_all_readings_gives_parse_records_even_for_one_reading(lfgdop, examples):
    packed, plain, _ = records(
        lfgdop("convert", PACKED, examples / "agreement.jsonl", "--all-readings")
    )
    assert [each.get("selected") for each in packed["analyses"]] == [None, True]
    assert len(plain["analyses"]) == 1
    assert "probability" not in plain["analyses"][0]


def test_a_folder_is_read_in_natural_order(lfgdop, tmp_path):
    for name in "10.pl", "9.pl", ".hidden.pl":
        shutil.copy(PACKED, tmp_path / name)
    (tmp_path / "empty.pl").touch()
    (tmp_path / "LICENSE.txt").write_text("terms")
    outcome = lfgdop("convert", tmp_path)
    assert [record["id"] for record in records(outcome)] == ["9", "10"]
    assert "empty.pl: the file is empty" in outcome.stderr


def test_standard_input_in_any_format(lfgdop):
    (record,) = records(lfgdop("convert", "-", input="[S [NP (^ SUBJ)=! Kim] [VP fell]]"))
    assert record["words"] == ["Kim", "fell"]
    assert "standard input:1: " in lfgdop("convert", "-", input='{"id": }').stderr


@pytest.mark.parametrize("format", LFG_FORMATS)
def test_output_replaces_only_its_own_kind(format, lfgdop, examples, tmp_path):
    out = tmp_path / f"out{FORMATS[format].extensions[0]}"
    for source in PACKED, examples / "number.jsonl":
        assert lfgdop("convert", source, "-o", out).exit_code == 0
    assert out.read_text("utf-8") == lfgdop("convert", source, "--format", format).stdout
    out.write_text("Notes: precious\n")
    assert lfgdop("convert", PACKED, "-o", out).exit_code == 1
    assert out.read_text() == "Notes: precious\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("paper.tex", "\\documentclass{article}"), ("a.html", "<!doctype html>"), ("a.svg", "<svg>")],
)
def test_output_does_not_replace_a_users_document(name, content, lfgdop, tmp_path):
    (tmp_path / name).write_text(content)
    assert "not overwritten" in lfgdop("show", PACKED, "-o", tmp_path / name).stderr


def test_output_never_replaces_an_input(lfgdop, examples, tmp_path):
    source = Path(shutil.copy(examples / "number.jsonl", tmp_path))
    (tmp_path / "link.jsonl").symlink_to(source)
    for arguments in (source, "-o", tmp_path / "link.jsonl"), (tmp_path, "-o", source):
        assert "is one of the inputs" in lfgdop("convert", *arguments).stderr


def test_a_failure_leaves_the_old_output_whole(lfgdop, examples, tmp_path):
    out, bad = Path(shutil.copy(examples / "number.jsonl", tmp_path)), tmp_path / "bad.lfgbank"
    bad.write_text("[S")
    outcome = lfgdop("convert", PACKED, bad, "-o", out, "--force")
    assert (outcome.exit_code, "bad.lfgbank:1: " in outcome.stderr) == (1, True)
    assert out.read_bytes() == (examples / "number.jsonl").read_bytes()
    assert sorted(tmp_path.iterdir()) == [bad, out]


def test_check_names_sentence_unit_and_condition(lfgdop, examples, tmp_path):
    path = tmp_path / "typed.lfgbank"
    path.write_text(
        "sentence one [S [NP (^ SUBJ)=! Kim (^ PRED)='Kim<OBJ>'] [V fell (^ PRED)='fall<SUBJ>']]\n"
        "sentence two [S [Kim]]"
    )
    outcome = lfgdop("check", path)
    assert outcome.exit_code == 1
    assert outcome.stdout.splitlines() == [
        f"{path}: one: unit 1 (SUBJ): completeness: 'Kim<OBJ>' lacks its OBJ",
        f"{path}: two: unit 0: frontier: Kim has neither a word nor daughters",
    ]
    assert json.loads(lfgdop("check", path, "--format", "json").stdout.split("\n")[0])["unit"] == 1
    assert lfgdop("check", examples / "control.jsonl").exit_code == 0


def test_show_picks_a_sentence_and_a_reading(lfgdop, examples, tmp_path):
    shown = lfgdop("show", examples / "number.jsonl", "--id", "john-walks", "--preds-only").stdout
    assert "walks" in shown and "fell" not in shown and "NUM" not in shown
    assert "ADJUNCT" in lfgdop("show", PACKED, "--reading", 1).stdout
    assert "ADJUNCT" not in lfgdop("show", PACKED).stdout
    assert "no reading 3: it has 2" in lfgdop("show", PACKED, "--reading", 3).stderr
    assert "the ids are packed" in lfgdop("show", PACKED, "--id", "x").stderr
    ambiguous = tmp_path / "a.pl"
    ambiguous.write_text(PACKED.read_text("utf-8").replace("select(A2, 1),", ""), "utf-8")
    assert "Analysis 2 of 2" in lfgdop("show", ambiguous).stdout


def test_standard_output_is_utf8_whatever_the_locale():
    outcome = CliRunner(charset="ascii").invoke(main, ["convert", str(PACKED)])
    assert "éclair".encode() in outcome.stdout_bytes

"""Files as people save them are read right, and files that are not ours are not replaced."""

import bz2
import gzip
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from lfgdop import files, formats
from lfgdop.errors import InputError
from lfgdop.formats import lfgbank_tokens, xle_prolog
from lfgdop.lfg import SemanticForm

TEXT = "Åse slept.\n\nZoë sang.\n"
TREE = "( (S (NP-SBJ (PRP We)) (VP (VBD sang))) )\n"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        gzip.compress(TEXT.encode()),
        bz2.compress(TEXT.replace("\n", "\r\n").encode("utf-16")),
        TEXT.replace("\n", "\r\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        b"".join(part.encode("utf-8-sig") for part in TEXT.splitlines(keepends=True)),
    ],
    ids=["utf-16", "big-endian", "gzip", "bzip2", "doubled CR", "CR", "cat"],
)
def test_bytes_become_the_same_text(data, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(data)
    assert files.read_text(path) == TEXT
    assert list(files.numbered_lines(path)) == list(enumerate(TEXT.splitlines(), 1))


def test_lines_are_whole_across_blocks(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("é\r\r\n".encode() * 50_000 + b"\xff")
    with pytest.raises(InputError, match=r"a\.txt:50001: not UTF-8"):
        for _, line in files.numbered_lines(path):
            assert line == "é"


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:12] + b"x" * 40])
def test_a_damaged_archive_is_named(damage, tmp_path):
    (path := tmp_path / "a.gz").write_bytes(damage(gzip.compress(TEXT.encode())))
    with pytest.raises(InputError, match=r"a\.gz: the file is damaged"):
        files.read_text(path)


@pytest.mark.parametrize("coding", ["latin-1", "utf-8"])
def test_xle_in_its_declared_coding_or_in_utf8(lfgdop, coding, tmp_path):
    (tmp_path / "a.lfgbank").write_text("[S Åse]", "utf-8")
    written = lfgdop("convert", tmp_path / "a.lfgbank", "--format", "xle").stdout
    (tmp_path / "a.pl").write_bytes(written.replace("utf-8", "iso-8859-1").encode(coding))
    assert [result.words for result in formats.read(tmp_path / "a.pl")] == [("Åse",)]


def test_a_folder_gives_its_compressed_files_and_names_what_it_passes_over(tmp_path, capsys):
    (tmp_path / "a.mrg.gz").write_bytes(gzip.compress(TREE.encode()))
    (tmp_path / "b.txt").write_text(TREE)
    (tmp_path / "README.txt").write_text("Trees.")
    assert [result.id for result in formats.read(tmp_path)] == ["a-1"]
    assert capsys.readouterr().err.count("is passed over") == 1


@pytest.mark.parametrize(
    "text",
    [
        "*x*x*x*\n*x*  (c) A made-up line  *x*\n\n" + TREE,
        TREE.replace(") (", ") \u00a0("),
        TREE.replace(" ", "\u00a0"),
        TREE.replace("We", "We\u3000"),
    ],
)
def test_penn_headers_and_odd_spaces(text, tmp_path):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert [each.words for each in formats.read_corpus(tmp_path / "a.txt")] == [("We", "sang")]


@pytest.mark.parametrize("line", ["Owls.\towl.n.01\t\n", "owl.n.01\t\n", "7\tOwls.\t\towl.n.01 \n"])
def test_stray_tabs_keep_an_sbn_meaning(line, tmp_path):
    (tmp_path / "a.sbn").write_text(line)
    (result,) = formats.read(tmp_path / "a.sbn")
    assert result.analyses[0].meaning.labels == ("box", "owl.n.01")


def test_patterns_that_early_python_3_11_could_misread():
    form = lfgbank_tokens.read_form("' look  up <(^ SUBJ), OBJ> OBL '")
    assert form == SemanticForm("look  up", None, ("SUBJ", "OBJ"), ("OBL",))
    (clause,) = xle_prolog.clauses("fstructure( % a\n /* b */ 'it''s', /c, 'a\\'b').")
    assert clause.term == ("fstructure", "it's", "/c", "a'b")


@pytest.mark.parametrize(("found", "settled"), [(2, False), (1, True)])
def test_one_of_a_grammars_two_optimal_analyses_is_not_settled(found, settled, examples, tmp_path):
    entry = json.loads((examples / "agreement.jsonl").read_text().split("\n")[0])
    analysis = {key: entry.pop(key) for key in ("cstructure", "fstructure")} | {"optimal": True}
    (tmp_path / "a.jsonl").write_text(
        json.dumps(entry | {"optimal": found, "analyses": [analysis]})
    )
    assert len(formats.read_corpus(tmp_path / "a.jsonl")) == settled


@pytest.fixture(params=["attribute", "receipt"])
def convert(request, lfgdop, examples, monkeypatch, tmp_path_factory):
    if request.param == "receipt":
        monkeypatch.delattr(os, "setxattr", raising=False)
        state = tmp_path_factory.mktemp("state")
        monkeypatch.setattr("platformdirs.user_state_path", lambda name: state / name)
    return lambda *options: lfgdop("convert", examples / "agreement.jsonl", "-o", *options)


def test_only_our_own_unchanged_output_is_replaced(convert, tmp_path):
    out = tmp_path / "out.conllu"
    assert convert(out).exit_code == 0
    out.chmod(0o600)
    assert convert(out).exit_code == 0 and out.stat().st_mode & 0o777 == 0o600
    out.write_text(corrected := out.read_text().replace("John", "Joan"))
    assert "--force" in convert(out).stderr and out.read_text() == corrected
    assert convert(out, "--force").exit_code == 0 and "John" in out.read_text()
    assert list(tmp_path.iterdir()) == [out]


def test_a_read_only_file_needs_force(convert, tmp_path):
    convert(out := tmp_path / "out.jsonl")
    out.chmod(0o444)
    assert "read-only" in convert(out).stderr
    assert convert(out, "--force").exit_code == 0 and out.stat().st_mode & 0o777 == 0o444


def test_output_is_compressed_as_its_name_says(convert, tmp_path):
    assert [convert(tmp_path / "out.conllu.gz").exit_code for _ in range(2)] == [0, 0]
    assert b"1\tJohn" in gzip.decompress((tmp_path / "out.conllu.gz").read_bytes())


def test_a_later_run_clears_what_a_killed_one_left(convert, tmp_path):
    (tmp_path / ".out.jsonl.0123abcd.part").write_text("half")
    convert(tmp_path / "out.jsonl")
    assert list(tmp_path.iterdir()) == [tmp_path / "out.jsonl"]


def test_sigterm_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "lfgdop", "convert", "-", "-o", tmp_path / "out.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while process.poll() is None and not any(tmp_path.glob(".*.part")):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    assert not any(tmp_path.iterdir())


def test_meanings_joined_with_cat_are_not_run_together(tmp_path):
    (tmp_path / "a.clf").write_text("%%% id: a\nb1 REF x\n% . [3...4]\n%%% id: b\nb1 REF y\n")
    assert [result.id for result in formats.read(tmp_path / "a.clf")] == ["a", "b"]
    (tmp_path / "a.sbn").write_text("Owls.\towl.n.01Cats.\tcat.n.01\n")
    with pytest.raises(InputError, match=r"a\.sbn:1: two meanings"):
        list(formats.read(tmp_path / "a.sbn"))

"""No output takes the place of work that would be lost with it."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pytest

from lfgdop.batch import Batch
from lfgdop.dop.bag import Bag, build_bag, store
from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError
from lfgdop.files import writing
from lfgdop.files.journal import journal_path
from lfgdop.formats import read_corpus

KAPLAN = Settings.of("kaplan")
GRAMMAR = """A B CONFIG (1.0)
ROOTCAT S. FILES words.txt.
----
A B RULES (1.0)
S --> V.
----
"""


@pytest.fixture
def corpus(examples):
    return read_corpus(examples / "attachment.jsonl")


def test_a_grown_bag_is_replaced_only_by_one_with_its_sentences(lfgdop, examples, own_bag):
    old, new = examples / "attachment.jsonl", examples / "number.jsonl"
    build = "build", "-o", own_bag, "--preset", "kaplan"
    lfgdop("bag", "add", own_bag, new)
    lfgdop("bag", "refresh", own_bag)
    before = own_bag.read_bytes()
    refused = lfgdop(*build, old)
    assert refused.exit_code == 1 and "and 3 more" in refused.stderr
    assert own_bag.read_bytes() == before
    assert lfgdop(*build, old, new).exit_code == 0
    assert lfgdop(*build, new).exit_code == 0, "a bag that is as it was built can be built again"
    lfgdop("bag", "add", own_bag, old)
    assert lfgdop(*build, new, "--force").exit_code == 0
    assert Bag(own_bag).stats()["sentences"] == 4


def test_a_correction_counts_as_growth_until_it_is_removed(corpus, examples, own_bag):
    correction = replace(read_corpus(examples / "number.jsonl")[0], id=corpus[0].id)
    Bag(own_bag).add([correction], "replace")
    with pytest.raises(InputError, match=corpus[0].id):
        build_bag(corpus, own_bag, KAPLAN)
    Bag(own_bag).remove(correction.id)
    build_bag(corpus, own_bag, KAPLAN)


def test_an_older_bag_is_compared_sentence_by_sentence(tmp_path):
    old = shutil.copy(Path(__file__).with_name("version-1.db"), tmp_path)
    corpus = list(Bag(old).sentences())
    with pytest.raises(InputError, match=corpus[-1].id):
        build_bag(corpus[:-1], old, KAPLAN)
    build_bag(corpus, old, KAPLAN)


@pytest.mark.parametrize("existed", [True, False])
def test_an_edit_during_a_run_is_kept_and_so_is_the_output(toy_bag, tmp_path, existed):
    out = tmp_path / "out.ptb"
    if existed:
        out.write_text("old")

    def sentences():
        yield "Lee saw Kim"
        out.write_text("my own")

    with pytest.raises(InputError, match="changed during the run") as raised:
        Batch(toy_bag, format="ptb").save(sentences(), out)
    (aside,) = tmp_path.glob("out-*.ptb")
    assert out.read_text() == "my own"
    assert "Lee" in aside.read_text() and str(aside) in str(raised.value)


def test_every_writer_keeps_such_an_edit(tmp_path):
    with pytest.raises(InputError, match="changed"), writing(tmp_path / "out"):
        (tmp_path / "out").write_text("my own")
    assert (tmp_path / "out").read_text() == "my own"


def test_standard_input_is_an_input(lfgdop, spawn, examples, tmp_path):
    gold = tmp_path / "gold.jsonl"
    lfgdop("convert", examples / "number.jsonl", "-o", gold)
    with gold.open() as source:
        run = spawn("convert", "-", "-o", gold, "--format", "ptb", stdin=source)
        assert "one of the inputs" in run.communicate()[1]
    assert gold.read_text().startswith("{")


@pytest.mark.parametrize("command", ["parse", "check", "test"])
def test_a_grammar_s_own_files_are_inputs(lfgdop, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    lexicon = "A B LEXICON (1.0)\nrun V * (^ PRED)='run'.\n----\n"
    Path("g.lfg").write_text(GRAMMAR)
    Path("words.txt").write_text(lexicon)
    Path("suite").write_text("run\n")
    given = {"parse": ["run"], "check": [], "test": ["suite"]}[command]
    refused = lfgdop(command, "g.lfg", *given, "-o", "words.txt", "--force")
    assert "one of the inputs" in refused.stderr
    assert Path("words.txt").read_text() == lexicon


def test_the_journal_is_private(toy_bag, tmp_path):
    out, modes = tmp_path / "out.jsonl", []

    def sentences():
        yield "Lee saw Kim"
        modes.append(journal_path(out).stat().st_mode & 0o777)

    Batch(toy_bag).save(sentences(), out)
    assert modes == [0o600]


def test_a_bag_opens_wherever_it_lies(toy_bag, tmp_path):
    share, drive = PureWindowsPath(r"\\server\share\a b.db"), PureWindowsPath(r"C:\bags\a.db")
    assert store.read_only_uri(share) == "file:////server/share/a%20b.db?mode=ro"
    assert store.read_only_uri(drive) == "file:///C:/bags/a.db?mode=ro"
    odd = shutil.copy(toy_bag, tmp_path / "50% é?#.db")
    assert Bag(odd).stats()["sentences"] == 4
    # A path that starts with two slashes gives SQLite the same form as a share does.
    with closing(sqlite3.connect(store.read_only_uri(Path(f"/{odd}")), uri=True)) as database:
        assert len(store.read_ids(database)) == 4

"""Kills, a full disk, and files that are not what they should be."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from lfgdop.dop.bag import Bag

VERSION_1 = Path(__file__).with_name("version-1.db")
USES = [("bag", "stats"), ("bag", "search"), ("parse", "Kim"), ("bag", "remove", "x")]


def use(lfgdop, command, path):
    split = 2 if command[0] == "bag" else 1
    return lfgdop(*command[:split], path, *command[split:])


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_a_bag_of_format_version_1_opens(lfgdop, records, tmp_path):
    """It has a corpus and settings, and nothing compiled that this version can use."""
    bag = shutil.copy(VERSION_1, tmp_path / "old.db")
    assert "recompiling" in lfgdop("bag", "search", bag).stderr
    assert Bag(bag).count("[N Kim (^ PRED)='Kim']") == 3
    parsed = records("parse", bag, "Lee ate stars with spoons", "--n-best", "2")
    assert len(parsed[0]["analyses"]) == 2
    assert bag.read_bytes() == VERSION_1.read_bytes()
    assert lfgdop("bag", "refresh", bag).exit_code == 0
    assert lfgdop("bag", "search", bag).stderr == ""
    assert records("parse", bag, "Lee ate stars with spoons", "--n-best", "2") == parsed


@pytest.mark.parametrize("command", USES)
def test_foreign_damaged_and_newer_files(lfgdop, own_bag, tmp_path, command):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("Lee saw Kim\n")
    execute(tmp_path / "other", "CREATE TABLE meta (key, value)")
    (tmp_path / "cut").write_bytes(own_bag.read_bytes()[:20_000])
    execute(shutil.copy(own_bag, tmp_path / "no-settings"), "DELETE FROM meta")
    execute(own_bag, "PRAGMA user_version = 2")
    causes = dict.fromkeys(("empty", "text", "other"), "not a bag")
    causes |= {"cut": "damaged", "no-settings": "damaged", "own.db": "newer", "none": "No such"}
    for name, cause in causes.items():
        outcome = use(lfgdop, command, tmp_path / name)
        assert (outcome.exit_code, name in outcome.stderr, cause in outcome.stderr) == (1, 1, 1)


def test_a_damaged_array_is_noticed_and_can_be_mended(lfgdop, own_bag):
    execute(own_bag, "UPDATE compiled SET data = x'00'")
    assert "bag refresh" in lfgdop("parse", own_bag, "Lee saw Kim").stderr
    lfgdop("bag", "refresh", own_bag)
    assert lfgdop("parse", own_bag, "Lee saw Kim").exit_code == 0


def test_random_damage_never_gives_a_traceback(lfgdop, own_bag):
    whole, chance = own_bag.read_bytes(), random.Random(0)
    used = [place for place, byte in enumerate(whole) if byte]
    statuses = set()
    for _ in range(40):
        damaged = bytearray(whole)
        for place in chance.sample(used, 20):
            damaged[place] = chance.randrange(256)
        own_bag.write_bytes(damaged)
        statuses |= {use(lfgdop, command, own_bag).exit_code for command in USES[:3]}
    assert statuses == {0, 1}


def changes(examples, bag):
    corpus = examples / "control.jsonl"
    return ("build", corpus, "-o", bag, "--preset", "kaplan"), ("bag", "add", bag, corpus)


@pytest.mark.parametrize("change", [0, 1])
def test_a_killed_writer_leaves_a_whole_bag(lfgdop, spawn, wait_until, examples, own_bag, change):
    before, chance = own_bag.read_bytes(), random.Random(change)
    writer = spawn(*changes(examples, own_bag)[change])
    wait_until(lambda: any(own_bag.parent.glob("*.part")) or writer.poll() is not None)
    time.sleep(chance.random() / 20)
    writer.kill()
    writer.wait()
    assert own_bag.read_bytes() == before or list(Bag(own_bag).sentences("promised"))
    assert lfgdop("bag", "refresh", own_bag).exit_code == 0
    assert list(own_bag.parent.iterdir()) == [own_bag]


@pytest.mark.parametrize("change", [0, 1])
def test_a_full_disk_leaves_the_old_bag(spawn, examples, own_bag, change):
    before = own_bag.read_bytes()
    writer = spawn(
        *changes(examples, own_bag)[change],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    message = writer.communicate()[1]
    assert (writer.returncode, message.count("\n"), "nothing was changed" in message) == (1, 1, 1)
    assert own_bag.read_bytes() == before
    assert list(own_bag.parent.iterdir()) == [own_bag]


def test_each_answer_comes_at_once_and_ctrl_c_is_quiet(spawn, toy_bag):
    parser = spawn(
        *("parse", toy_bag, "-i", "-", "--format", "ptb"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    print("Lee saw Kim", file=parser.stdin, flush=True)
    assert parser.stdout.readline().startswith("(S")
    parser.send_signal(signal.SIGINT)
    assert (parser.wait(), parser.stderr.read()) == (130, "")


def test_a_closed_pipe_is_quiet(spawn, toy_bag):
    parser = spawn("parse", toy_bag, "Lee saw Kim")
    parser.stdout.close()
    assert (parser.wait(), parser.stderr.read()) == (0, "")


@pytest.mark.parametrize("has_home", [True, False])
def test_kernels_work_in_an_install_that_cannot_be_written_to(tmp_path, has_home):
    """A file stands where each folder would, since permissions do not stop root."""
    (tmp_path / "lfgdop_trial.py").write_text(
        "from lfgdop.dop.kernel import kernel\n"
        "@kernel\ndef next_one(n): return n + 1\n"
        "print(next_one(1))"
    )
    (tmp_path / "__pycache__").touch()
    home = tmp_path / ("home" if has_home else "__pycache__")
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    environment.pop("NUMBA_CACHE_DIR", None)
    for compiles in (True, False) if has_home else (True,):
        line = [sys.executable, "-c", "import lfgdop_trial"]
        done = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path, env=environment)
        assert (done.stdout, "Compiling kernels" in done.stderr) == ("2\n", compiles)

"""Long runs: streaming, resuming, several processes and a cluster."""

import io
import itertools
import os
import signal
import subprocess
import threading

import pytest

from lfgdop import formats
from lfgdop.analysis import Options, Result, Sentence
from lfgdop.api import parse
from lfgdop.batch import Batch, each_on_its_own
from lfgdop.dop.bag import Bag
from lfgdop.errors import LfgDopError
from lfgdop.files.journal import journal_path
from lfgdop.formats.sentences import lines_or_sentences
from lfgdop.running.pools import AHEAD, local_pool

NOUNS = ["Kim", "Lee", "soup", "stars", "pizza", "olives", "spoons"]
SENTENCES = [f"{a} saw {b}" for a, b in itertools.product(NOUNS, repeat=2)]


def output_of(batch, sentences):
    stream = io.StringIO()
    batch.write(sentences, stream)
    return stream.getvalue()


def interrupted(batch, sentences, out):
    def source():
        yield from sentences
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch.save(source(), out)
    assert not out.exists()


@pytest.fixture
def expected(toy_bag, text):
    return output_of(Batch(toy_bag), lines_or_sentences(text))


@pytest.fixture
def text(tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(SENTENCES))
    return tmp_path / "in.txt"


@pytest.mark.parametrize("format", sorted(formats.FORMATS.keys() - {"clauses", "penman", "sbn"}))
def test_records_join_into_what_the_format_writes(toy_bag, tmp_path, format):
    sentences, stream = [SENTENCES[0], "Lee saw Kim with soup", "Kim Kim"], io.StringIO()
    formats.write(parse(toy_bag, sentences, n_best=2, explain=True), stream, format)
    Batch(toy_bag, Options(2, explain=True), format).save(sentences, tmp_path / "out")
    assert (tmp_path / "out").read_text() == stream.getvalue()


def test_a_killed_run_resumes(lfgdop, spawn, wait_until, toy_bag, text, expected, tmp_path):
    out = tmp_path / "out.jsonl"
    first = spawn("parse", toy_bag, "-i", "-", "-o", out)
    print(*SENTENCES[:30], sep="\n", file=first.stdin, flush=True)
    wait_until(lambda: journal_path(out).exists() and journal_path(out).stat().st_size > 5000)
    first.kill()
    first.wait()
    os.truncate(journal_path(out), journal_path(out).stat().st_size - 5)
    assert not out.exists()
    assert "resuming after" in lfgdop("parse", toy_bag, "-i", text, "-o", out).stderr
    assert out.read_text() == expected
    assert sorted(tmp_path.iterdir()) == [text, out]


@pytest.mark.parametrize(
    ("change", "reused"),
    [("nothing", 4), ("input", 2), ("shorter", 3), ("options", 0), ("format", 0), ("model", 0)],
)
def test_stale_results_are_never_taken(own_bag, tmp_path, capsys, change, reused):
    out, sentences = tmp_path / "out", SENTENCES[: 3 if change == "shorter" else 6]
    interrupted(Batch(own_bag), SENTENCES[:4], out)
    if change == "input":
        sentences[2] = "Lee saw Kim"
    if change == "model":
        Bag(own_bag).remove("lee-saw-kim")
    batch = Batch(
        own_bag, Options(1 + (change == "options")), "ptb" if change == "format" else "json"
    )
    batch.save(sentences, out)
    assert capsys.readouterr().err == f"resuming after {reused} sentences\n" * bool(reused)
    assert out.read_text() == output_of(batch, sentences)


def test_a_change_to_a_grammars_other_file_is_a_change_of_model(tmp_path):
    (tmp_path / "main.lfg").write_text(
        "T E CONFIG (1.0) ROOTCAT S. FILES words.lfg. RULES (T E). LEXENTRIES (T E).\n----\n"
        "T E RULES (1.0) S --> V.\n----\n"
    )
    lexicon = "T E LEXICON (1.0) go V * (^ PRED)='{}'.\n----\n"
    (tmp_path / "words.lfg").write_text(lexicon.format("before"))
    interrupted(Batch(tmp_path / "main.lfg"), ["go"], tmp_path / "out")
    (tmp_path / "words.lfg").write_text(lexicon.format("after"))
    Batch(tmp_path / "main.lfg").save(["go"], tmp_path / "out")
    assert "after" in (tmp_path / "out").read_text()


@pytest.mark.parametrize("ahead", [1, 3])
def test_a_sentence_that_breaks_the_parser_gets_its_own_record(ahead):
    class Fragile:
        def parse(self, sentences, options):
            remaining = iter(sentences)
            while chunk := list(itertools.islice(remaining, ahead)):
                yield from [Result(s.id, (s.words[0],)) for s in chunk]

    sentences = [Sentence(str(n), ("word",) * (n not in (1, 6))) for n in range(8)]
    results = list(each_on_its_own(Fragile(), sentences, Options()))
    assert [result.id for result in results] == list("01234567")
    assert [result.id for result in results if result.error] == ["1", "6"]


def test_a_pool_reads_only_a_little_ahead():
    numbers = itertools.count()
    with local_pool(2) as pool:
        assert list(itertools.islice(pool.map(str, numbers), 50)) == list(map(str, range(50)))
    assert next(numbers) <= 50 + 2 * AHEAD


def test_a_pool_ends_while_long_answers_are_on_their_way():
    threads = set(threading.enumerate())
    for _ in range(5):
        with local_pool(2) as pool:
            assert len(next(pool.map(bytes, [5_000_000] * 100))) == 5_000_000
    assert set(threading.enumerate()) <= threads


def test_a_pool_reports_a_worker_that_dies():
    with local_pool(2) as pool, pytest.raises(LfgDopError, match="process died"):
        list(pool.map(os._exit, [1] * 100))


def test_processes_write_what_one_does(lfgdop, toy_bag, text, expected):
    assert lfgdop("parse", toy_bag, "-i", text, "--jobs", 2, "--format", "json").stdout == expected
    foreign = lfgdop("parse", text, "Lee", "--jobs", 2)
    assert (foreign.exit_code, "not a bag" in foreign.stderr) == (1, True)


def test_a_closed_pipe_ends_all_processes_quietly(spawn, toy_bag, text):
    text.write_text("Lee saw Kim\n" * 10_000)
    parser = spawn("parse", toy_bag, "-i", text, "--jobs", 2)
    parser.stdout.close()
    assert (parser.stderr.read(), parser.wait()) == ("", 0)


def test_ctrl_c_ends_all_processes_quietly(spawn, toy_bag, text):
    text.write_text("Lee saw Kim\n" * 10_000)
    parser = spawn(
        *("parse", toy_bag, "-i", text, "--jobs", 2),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    parser.stdout.readline()
    os.killpg(parser.pid, signal.SIGINT)
    # The pipes close only when no worker holds them.
    assert (parser.communicate()[1], parser.returncode) == ("", 130)


def test_a_cluster_that_loses_a_worker_writes_the_same(spawn, toy_bag, tmp_path, monkeypatch):
    monkeypatch.setattr("lfgdop.batch.CHUNK", 1)
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        distributed.LocalCluster(n_workers=0, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        address = cluster.scheduler_address
        options = ("--nthreads", 1, "--no-nanny", "--no-dashboard", "--host", "127.0.0.1")
        options += ("--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path)
        quiet = {"module": "distributed.cli.dask_worker", "stderr": subprocess.DEVNULL}
        workers = [spawn(address, *options, **quiet) for _ in range(2)]
        client.wait_for_workers(2, timeout=240)

        def sentences():
            yield from SENTENCES[:40]
            workers[0].kill()
            yield from SENTENCES[40:]

        written = output_of(Batch(toy_bag, scheduler=address), sentences())
    assert written == output_of(Batch(toy_bag), SENTENCES)
    assert workers[0].wait() == -signal.SIGKILL

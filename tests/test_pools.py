import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from lfgdop.errors import InputError, LfgDopError
from lfgdop.formats import read_corpus
from lfgdop.running.pools import Pool, cluster_pool
from lfgdop.running.worker import Abandoned


@pytest.fixture(scope="module")
def workers():
    with closing(Pool()) as opened:
        yield opened


def test_a_slow_job_holds_up_no_other_and_ends_when_abandoned(workers):
    first = workers.run(os.getpid)
    asked, gone = threading.Semaphore(0), threading.Event()

    def cancelled():
        asked.release()
        return gone.is_set()

    with ThreadPoolExecutor() as threads:
        slow = threads.submit(workers.run, partial(time.sleep, 60), cancelled)
        assert asked.acquire(timeout=30) and asked.acquire(timeout=30)
        assert workers.run(os.getpid) != first and not slow.done()
        gone.set()
        with pytest.raises(Abandoned):
            slow.result()
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


def test_a_process_that_dies_is_reported_and_replaced(workers):
    with pytest.raises(LfgDopError, match="died"):
        workers.run(partial(os._exit, 1))
    assert workers.run(partial(max, 1, 2)) == 2


def test_an_error_keeps_its_file_and_line(workers, tmp_path):
    (tmp_path / "bad.jsonl").write_text("{")
    with pytest.raises(InputError, match=r"bad\.jsonl:1"):
        workers.run(partial(read_corpus, tmp_path / "bad.jsonl"))


def test_what_a_job_prints_does_not_spoil_its_answer(workers):
    assert workers.run(partial(os.write, 1, b"noise")) == 5


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    (tmp_path / "script.py").write_text(
        "from lfgdop.running.pools import local_pool\n"
        "with local_pool(2) as pool:\n"
        "    print(*pool.map(abs, [-1, -2]))\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1 2\n", "")


def test_a_cluster_that_has_lost_its_last_worker_says_so(monkeypatch):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=1, protocol="tcp", **local) as cluster:
        said = []
        monkeypatch.setattr("lfgdop.running.pools.SLOW_SECONDS", 0.05)
        monkeypatch.setattr(
            "lfgdop.running.pools.notice", lambda m: (said.append(m), cluster.scale(1))
        )

        def numbers():
            cluster.scale(0)
            while cluster.workers:
                time.sleep(0.05)
            yield -1

        with cluster_pool(cluster.scheduler_address) as pool:
            assert list(pool.map(abs, numbers())) == [1]
    assert len(said) == 1 and "no worker is alive" in said[0]

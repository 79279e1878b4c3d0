"""Running jobs in other processes: here, or on a Dask cluster.

>>> with local_pool(2) as pool:
...     list(pool.map(len, ["Kim", "sleeps"]))
[3, 6]

`parse --jobs` and `experiment` map a function over a stream. The workbench runs single jobs, which
it gives up when the browser does. Functions and values travel as pickles.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from operator import call
from queue import Empty, LifoQueue
from typing import Any, TypeVar

from lfgdop.errors import LfgDopError, UsageError
from lfgdop.running.progress import notice
from lfgdop.running.worker import Abandoned, Cancelled, Worker

S = TypeVar("S")
T = TypeVar("T")
AHEAD = 8
"""Items handed out for each worker, so that one slow item idles nobody and memory stays flat."""
CONNECT_SECONDS = 10
SLOW_SECONDS = 2.0
"""After so long, a job has a spare worker made ready beside it, and may be given up."""
_PATIENCE_SECONDS = 0.25
"""How long a job waits for a busy worker before another is started."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Pool:
    """Up to ``size`` workers, started when needed. Each runs ``initialise`` before any job."""

    def __init__(
        self,
        initialise: Callable[[], object] = bool,
        size: int = 4,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._initialise, self._size, self._environment = initialise, size, environment or {}
        self._idle: LifoQueue[Worker | Exception] = LifoQueue()
        self._workers: dict[Worker, threading.Thread] = {}
        self._threads = ThreadPoolExecutor(size)
        self._lock, self._closed = threading.Lock(), False

    def run(self, job: Callable[[], T], cancelled: Cancelled = bool) -> T:
        """The job's value, or its error. Once ``cancelled`` says so, the job is ended."""
        worker = self._take(cancelled)
        slow = time.monotonic() + SLOW_SECONDS
        has_spare = False

        def given_up() -> bool:
            nonlocal has_spare
            # A job that is nearly done may finish: that is cheaper than loading a model again.
            if time.monotonic() < slow:
                return False
            has_spare = has_spare or not self._idle.empty() or self._start()
            return cancelled()

        try:
            succeeded, value = worker.run(job, given_up)
        except BaseException:
            self._stop(worker)
            raise
        self._idle.put(worker)
        if not succeeded:
            raise value
        return value

    def map(self, function: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
        """The values in order, reading only a little ahead."""

        def submit(item: S) -> Future[T]:
            self._start()
            return self._threads.submit(self.run, partial(function, item))

        return (future.result() for future in _in_order(submit, items, self._size))

    def close(self) -> None:
        with self._lock:
            self._closed, workers = True, dict(self._workers)
        # The workers end first, and that frees the threads that wait for them.
        for worker, initialising in workers.items():
            self._stop(worker)
            initialising.join()
        self._threads.shutdown(cancel_futures=True)

    def _take(self, cancelled: Cancelled) -> Worker:
        started = False
        while not (self._closed or cancelled()):
            try:
                worker = self._idle.get(timeout=_PATIENCE_SECONDS if self._workers else 0)
            except Empty:
                started = (started and bool(self._workers)) or self._start()
                continue
            if isinstance(worker, Exception):
                raise worker
            if worker.is_alive:
                return worker
            self._stop(worker)
        raise Abandoned

    def _start(self) -> bool:
        with self._lock:
            if self._closed or len(self._workers) >= self._size:
                return False
            worker = Worker(self._environment)
            self._workers[worker] = threading.Thread(target=self._ready, args=[worker], daemon=True)
            self._workers[worker].start()
        return True

    def _ready(self, worker: Worker) -> None:
        try:
            # If this fails, the first job meets the same error and reports it.
            worker.run(self._initialise)
            self._idle.put(worker)
        except LfgDopError as error:
            self._idle.put(error)
            self._stop(worker)

    def _stop(self, worker: Worker) -> None:
        worker.stop()
        with self._lock:
            self._workers.pop(worker, None)


def local_pool(jobs: int) -> closing[Pool]:
    """A pool for a ``with`` block, whose workers use a core each."""
    return closing(Pool(size=jobs, environment=_ONE_THREAD))


def values_of(work: Iterable[Callable[[], T]], jobs: int) -> Iterator[T]:
    """The value of each job in order: from so many workers or, for one, from this process."""
    with local_pool(jobs) as pool:
        yield from (pool.map if jobs > 1 else map)(call, work)


class Cluster:
    """The workers of a Dask scheduler."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._is_empty = client, address, False

    def map(self, function: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
        """As `Pool.map`. If a worker dies, the others take over its items."""
        from distributed import KilledWorker

        if not self._threads():
            self._client.wait_for_workers(1)
        submit = partial(self._client.get_executor(pure=False).submit, function)
        try:
            for future in _in_order(submit, items, max(self._threads(), 2)):
                while not wait([future], SLOW_SECONDS).done and not future.cancelled():
                    self._threads()
                yield future.result()
        except (KilledWorker, CancelledError):
            raise LfgDopError("a worker was lost; it may have run out of memory") from None

    def _threads(self) -> int:
        """Those of the live workers. With none a run would just hang, so that is said."""
        threads = sum(self._client.nthreads().values())
        if not threads and not self._is_empty:
            notice(f"{self._address}: no worker is alive; waiting for one")
        self._is_empty = not threads
        return threads


@contextmanager
def cluster_pool(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            '--scheduler needs Dask: pip install ".[cluster]" in a clone of lfgdop'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LfgDopError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield Cluster(client, address)


def _in_order(
    submit: Callable[[S], Future[T]], items: Iterable[S], workers: int
) -> Iterator[Future[T]]:
    """Each item's future, once it is done or enough others are under way."""
    running: deque[Future[T]] = deque()
    for item in items:
        running.append(submit(item))
        while running and (running[0].done() or len(running) >= AHEAD * workers):
            yield running.popleft()
    while running:
        yield running.popleft()

"""A process that runs jobs one at a time, and that can be ended at any moment.

It is a plain subprocess, with jobs on its standard input and answers on its standard output.
`multiprocessing` would either fork, which is unsafe among threads, or run the user's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from lfgdop.errors import LfgDopError
from lfgdop.running.runtime import own_process

Cancelled = Callable[[], bool]
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Abandoned(Exception):
    """Nobody waits for the answer any more."""


class Worker:
    """It has pipes to itself. On shared ones, a death in mid-answer would hang the reader."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **environment},
            # Ctrl-C then reaches the parent alone.
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._jobs = self._process.stdin
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        self._reader = _read_into(
            self._answers, self._process.stdout, lambda: self._answers.put(b"")
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: Callable[[], Any], cancelled: Cancelled = bool) -> tuple[bool, Any]:
        """Whether the job succeeded, and its value or error."""
        message, answer = pickle.dumps(job), None
        with suppress(OSError, ValueError):
            _send(message, self._jobs)
        while answer is None:
            try:
                answer = self._answers.get(timeout=0.1)
            except Empty:
                if cancelled():
                    raise Abandoned from None
        if not answer:
            self._answers.put(answer)
            raise LfgDopError("the parser's process died; it may have run out of memory")
        return pickle.loads(answer)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reader.join()
        with suppress(OSError):
            self._jobs.close()


def serve() -> None:
    """The worker's whole life. It ends with its parent, even in the middle of an endless parse."""
    own_process()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    _read_into(jobs, sys.stdin.buffer, lambda: os._exit(0))
    with suppress(OSError):
        while True:
            _send(_outcome(jobs.get()), answers)
    os._exit(0)


def _outcome(job: bytes) -> bytes:
    try:
        return pickle.dumps((True, pickle.loads(job)()))
    except (LfgDopError, OSError) as error:
        return pickle.dumps((False, error))
    except Exception:
        return pickle.dumps((False, RuntimeError(traceback.format_exc())))


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _read_into(
    queue: SimpleQueue[bytes], pipe: IO[bytes], at_end: Callable[[], None]
) -> threading.Thread:
    def read() -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                queue.put(pickle.load(pipe))
        at_end()

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread

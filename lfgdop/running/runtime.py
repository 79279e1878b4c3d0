"""Keeping the garbage collector and idle threads out of the way of long work."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

_is_own = False


@contextmanager
def no_collection() -> Iterator[None]:
    """A corpus is millions of small objects, and each collection would walk them all again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def one_blas_thread() -> AbstractContextManager[object]:
    """The parser's matrices are small, so more threads would only spin."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        return nullcontext()
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def without_module(name: str) -> Iterator[None]:
    """Keep an import from loading an optional module, in a process that has no other use for it."""
    hides = _is_own and name not in sys.modules
    if hides:
        sys.modules[name] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hides:
            del sys.modules[name]


def own_process() -> None:
    """Tune a process that does nothing but one job. Call it before numpy is imported."""
    global _is_own
    _is_own = True
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 10, 10)
    # Otherwise the interpreter walks every object several times as it exits.
    atexit.register(gc.freeze)

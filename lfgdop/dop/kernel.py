"""How kernels are compiled."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.types import unliteral

from lfgdop.running.progress import notice

Array = np.ndarray
Record = Any
"""One element of an array with named fields, which a kernel reads as attributes."""
Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS_VERSION = 5
"""Raise it when a constant or a tuple that a kernel imports is changed or moved. Numba would go on
using what it compiled before, and fails on a kept type whose module is gone."""
QUIET_SECONDS = 4

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


class _Cache(FunctionCache):
    """Numba's own sets up the whole compiler before it loads, which takes half a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    # Numba names its files after the function.
    function.__qualname__ += f"_{KERNELS_VERSION}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    # Numba tries beside the source, then the user's cache folder. Neither may be writable.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


def inner(function: Function) -> Function:
    """A part of a kernel. Python cannot call it, and it cannot make an array.

    So it counts no references to arrays, which would take longer than its own work.
    """
    options: dict[str, Any] = _OPTIONS | {
        "no_cpython_wrapper": True,
        "_nrt": False,
        "forceinline": True,
    }
    compiled: Any = numba.njit(**options)(function)
    # Numba would compile it anew for each constant that it is called with.
    typed = compiled.get_call_template
    compiled.get_call_template = lambda args, named: typed([*map(unliteral, args)], named)
    return compiled


@inner
def bisected(values: Array, value: int, low: int, high: int) -> int:
    """As `bisect.bisect_left`."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < value else (low, middle)
    return low


class _Announcer(event.Listener):
    """Says why the first run is slow, and that it goes on. Loading a kept kernel is no event."""

    def __init__(self) -> None:
        self.compiled, self.said_at = 0, 0.0

    def on_start(self, started: event.Event) -> None:
        if not self.said_at and _is_kernel(started):
            self._say("Compiling kernels for this machine. They are kept for later runs.")

    def on_end(self, ended: event.Event) -> None:
        if _is_kernel(ended):
            self.compiled += 1
            if time.monotonic() - self.said_at > QUIET_SECONDS:
                self._say(f"  {self.compiled} compiled so far")

    def _say(self, message: str) -> None:
        notice(message)
        self.said_at = time.monotonic()


def _is_kernel(compiling: event.Event) -> bool:
    dispatcher = compiling.data["dispatcher"]
    return dispatcher.__module__.startswith("lfgdop") and "nogil" in dispatcher.targetoptions


event.register("numba:compile", _Announcer())

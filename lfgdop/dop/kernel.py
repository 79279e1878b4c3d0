"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event

from lfgdop.running.progress import notice

Array = np.ndarray
Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS_VERSION = 2
"""Raise it when a constant or a tuple that a kernel imports is changed or moved. Numba would go on
using what it compiled before, and fails on a kept type whose module is gone."""


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    }
    # Numba names its files after the function.
    function.__qualname__ += f"_{KERNELS_VERSION}"
    # Numba tries beside the source, then the user's cache folder. Neither may be writable.
    with suppress(RuntimeError):
        return numba.njit(cache=True, **options)(function)
    return numba.njit(**options)(function)


class _Announcer(event.Listener):
    """Says why the first run is slow. Loading a kept kernel is no event."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("lfgdop"):
            self.announced = True
            notice("Compiling kernels for this machine. They are kept for later runs.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())

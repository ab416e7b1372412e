"""Setting up the process, loading the heavy libraries, and leaving: all quickly."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_GLIBC_HEAP = {-1: 256 << 20, -3: 32 << 20, -8: 1}
"""M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX."""


def tune_process() -> None:
    """To be called before numpy loads."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The engine uses no more, and idle ones spin at the start.
    # A thread takes the interpreter lock for every cell that it paints or array that it fills, and must not wait 5 ms.
    sys.setswitchinterval(0.0002)
    # Fresh pages from the system cost more than most sums on them, so Arrow, numpy and all threads reuse one heap.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        for option, value in _GLIBC_HEAP.items():
            mallopt(option, value)


@contextmanager
def loading_libraries() -> Iterator[None]:
    """What they create lives until the end, so the collector need never look at it.

    Each of its full passes over those objects would hold up the window for a tenth of a second.
    """
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


def leave(status: int) -> NoReturn:
    """Ends a command whose files are all closed, without taking the libraries and the data apart first."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(status)

"""Work on several cores. numpy and Arrow let go of the interpreter while they compute, so threads are enough."""

import functools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from operator import length_hint
from typing import Any, TypeVar

from stats_engine.progress import Progress, unwatched

Item = TypeVar("Item")
Made = TypeVar("Made")
CORES = min(4, os.cpu_count() or 1)


class cached_property(functools.cached_property[Made]):
    """Without the lock of Python 3.11, which all instances share, and which so lets one thread work at a time."""

    def __init__(self, func: Callable[[Any], Made]) -> None:
        super().__init__(func)
        self.lock = nullcontext()


def each(work: Callable[[Item], Made], items: Iterable[Item], progress: Progress = unwatched) -> list[Made]:
    """The work's results in the order of the items.

    A list's progress is reported from the calling thread. A stream is drawn only a few items ahead of the work.
    """
    pool, count = ThreadPoolExecutor(CORES), length_hint(items)
    made: list[Made] = []
    begun: deque[Future[Made]] = deque()

    def collect(leaving: int) -> None:
        while len(begun) > leaving:
            made.append(begun.popleft().result())
            if count:
                progress(len(made) / count)

    try:
        for item in items:
            begun.append(pool.submit(copy_context().run, work, item))
            collect(leaving=count or CORES)
        collect(leaving=0)
        return made
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(*tasks: Callable[[], Made]) -> Iterator[list[Made]]:
    """Does the tasks on another core while the block runs. The calling thread then takes those not yet begun.

    The list holds their results once the block has ended.
    """
    pool = ThreadPoolExecutor(1)
    made: list[Made] = []
    try:
        futures = [pool.submit(copy_context().run, task) for task in tasks]
        yield made
        for task, future in reversed(list(zip(tasks, futures, strict=True))):
            made.insert(0, task() if future.cancel() else future.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

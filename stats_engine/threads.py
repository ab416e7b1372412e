"""Work on several cores. numpy and Arrow let go of the interpreter while they compute, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from operator import length_hint
from typing import Any, Generic, TypeVar, cast

from stats_engine.progress import Progress, unwatched

Item = TypeVar("Item")
Made = TypeVar("Made")
MOST_CORES = 4
CORES = min(MOST_CORES, os.cpu_count() or 1)
_shared_out: ContextVar[bool] = ContextVar("shared_out", default=False)


class cached_property(Generic[Made]):
    """As in functools, without the lock of Python 3.11 that makes all instances wait for each other."""

    def __init__(self, compute: Callable[[Any], Made]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, instance: object, owner: type | None = None) -> Made:
        if instance is None:
            return cast(Made, self)
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


def each(work: Callable[[Item], Made], items: Iterable[Item], progress: Progress = unwatched) -> list[Made]:
    """The work's results in the order of the items.

    A list's progress is reported from the calling thread. A stream is drawn only a few items ahead of the work.
    Work that is itself one of several items takes its own items one by one, since the cores are busy.
    """
    count = length_hint(items)
    if count == 1 or _shared_out.get():
        return list(map(work, items))

    def one(item: Item) -> Made:
        _shared_out.set(True)
        return work(item)

    pool = ThreadPoolExecutor(CORES)
    made: list[Made] = []
    begun: deque[Future[Made]] = deque()

    def collect(leaving: int) -> None:
        while len(begun) > leaving:
            made.append(begun.popleft().result())
            if count:
                progress(len(made) / count)

    try:
        for item in items:
            begun.append(pool.submit(copy_context().run, one, item))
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

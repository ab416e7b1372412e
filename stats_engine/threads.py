"""Work on several cores. numpy and Arrow let go of the interpreter while they compute, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from operator import length_hint
from threading import Event
from typing import Any, Generic, TypeVar, cast

from stats_engine.progress import GIVEN_UP, Progress, unwatched

Item = TypeVar("Item")
Made = TypeVar("Made")
MOST_CORES = 4
CORES = min(MOST_CORES, os.cpu_count() or 1)
_SECONDS_BETWEEN_REPORTS = 0.02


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
    """The work's results in the order of the items. Progress is reported from the calling thread while it waits.

    A stream is drawn only a few items ahead of the work, and its share stays at 0. Work that is itself one of several
    items takes its own items one by one, since the cores are busy.
    """
    count = length_hint(items)
    if count == 1 or GIVEN_UP.get():
        return list(map(work, items))
    pool, given_up = ThreadPoolExecutor(CORES), Event()
    made: list[Made] = []
    begun: deque[Future[Made]] = deque()

    def helping(item: Item) -> Made:
        GIVEN_UP.set(given_up)
        return work(item)

    def collect(leaving: int) -> None:
        while len(begun) > leaving:
            if wait([begun[0]], _SECONDS_BETWEEN_REPORTS).done:
                made.append(begun.popleft().result())
            progress(len(made) / count if count else 0)

    try:
        for item in items:
            begun.append(pool.submit(copy_context().run, helping, item))
            collect(leaving=count or CORES)
        collect(leaving=0)
        return made
    finally:
        given_up.set()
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

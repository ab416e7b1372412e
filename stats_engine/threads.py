"""Work on several cores. numpy and Arrow let go of the interpreter while they compute, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from operator import length_hint
from threading import Event
from typing import Any, Generic, TypeVar, cast

from stats_engine.progress import GIVEN_UP, Progress, stop_if_given_up, unwatched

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


@contextmanager
def _helpers(threads: int) -> Iterator[Callable[[Callable[[], Any]], Future[Any]]]:
    """Gives a function that begins a task. No helper outlives the block: unfinished work is given up and awaited."""
    pool, given_up = ThreadPoolExecutor(threads), Event()

    def helping(task: Callable[[], Made]) -> Made:
        GIVEN_UP.set(given_up)
        return task()

    try:
        yield lambda task: pool.submit(copy_context().run, helping, task)
    finally:
        given_up.set()
        pool.shutdown(cancel_futures=True)


def each(work: Callable[[Item], Made], items: Iterable[Item], progress: Progress = unwatched) -> list[Made]:
    """The work's results in the order of the items. Progress is reported from the calling thread while it waits.

    A stream is drawn only a few items ahead of the work, and its share stays at 0. A thread that is itself helping
    takes the items one by one, since the cores are busy.
    """
    count = length_hint(items)
    made: list[Made] = []
    if count == 1 or GIVEN_UP.get():
        for item in items:
            stop_if_given_up()
            made.append(work(item))
        return made
    begun: deque[Future[Made]] = deque()

    def collect(leaving: int) -> None:
        while len(begun) > leaving:
            if wait([begun[0]], _SECONDS_BETWEEN_REPORTS).done:
                made.append(begun.popleft().result())
            progress(len(made) / count if count else 0)

    with _helpers(CORES) as begin:
        for item in items:
            begun.append(begin(partial(work, item)))
            collect(leaving=count or CORES)
        collect(leaving=0)
    return made


@contextmanager
def meanwhile(*tasks: Callable[[], Made]) -> Iterator[list[Made]]:
    """Does the tasks on another core while the block runs. The calling thread then takes those not yet begun.

    The list holds their results once the block has ended.
    """
    made: list[Made] = []
    with _helpers(1) as begin:
        futures = list(map(begin, tasks))
        yield made
        for task, future in reversed(list(zip(tasks, futures, strict=True))):
            made.insert(0, task() if future.cancel() else future.result())

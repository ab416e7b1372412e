"""How long work reports its progress, and how it is cancelled."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from threading import Event, Lock

Progress = Callable[[float], None]
"""Called often with the share done, from 0 to 1. It cancels the work by raising `Cancelled`."""
GIVEN_UP: ContextVar[Event | None] = ContextVar("given_up", default=None)
"""In a thread that helps another: set when that one no longer wants the work."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def unwatched(share: float) -> None:
    """The progress callback of work that nobody watches."""


def stop_if_given_up() -> None:
    if (given_up := GIVEN_UP.get()) and given_up.is_set():
        raise Cancelled


def stage(progress: Progress, start: float, end: float) -> Progress:
    """A callback for the part of a job that lies between two shares of the whole."""
    return lambda share: progress(start + share * (end - start))


class Meter:
    """Progress through equal steps. The share that it reports never falls, and only the calling thread reports."""

    def __init__(self, progress: Progress = unwatched) -> None:
        self._progress = progress
        self._steps = math.inf
        self._done = 0
        self._share = 0.0
        self._turn = Lock()

    def expect(self, steps: int) -> None:
        """Until the steps are known, the share stays at 0."""
        self._steps = steps

    def tick(self, share_of_step: float = 0.0) -> None:
        """A helping thread only notes its share, and stops once its work has been given up."""
        stop_if_given_up()
        if self._progress is not unwatched:
            with self._turn:
                self._share = min(1.0, max(self._share, (self._done + share_of_step) / self._steps))
            if GIVEN_UP.get() is None:
                self._progress(self._share)

    def step(self) -> None:
        with self._turn:
            self._done += 1
        self.tick()

    def waiting(self, _share: float) -> None:
        """The progress callback for work that is shared out, and that ticks this meter itself."""
        self.tick()

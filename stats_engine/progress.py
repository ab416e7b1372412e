"""How long work reports its progress, and how it is cancelled."""

import math
from collections.abc import Callable
from threading import RLock

Progress = Callable[[float], None]
"""Called often with the share done, from 0 to 1. It cancels the work by raising `Cancelled`."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def unwatched(share: float) -> None:
    """The progress callback of work that nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """A callback for the part of a job that lies between two shares of the whole."""
    return lambda share: progress(start + share * (end - start))


class Meter:
    """Progress through equal steps. The share that it reports never falls, and one thread reports at a time."""

    def __init__(self, progress: Progress = unwatched) -> None:
        self._progress = progress
        self._steps = math.inf
        self._done = 0
        self._share = 0.0
        self._turn = RLock()

    def expect(self, steps: int) -> None:
        """Until the steps are known, the share stays at 0."""
        self._steps = steps

    def tick(self, share_of_step: float = 0.0) -> None:
        if self._progress is unwatched:
            return
        with self._turn:
            self._share = min(1.0, max(self._share, (self._done + share_of_step) / self._steps))
            self._progress(self._share)

    def step(self) -> None:
        with self._turn:
            self._done += 1
            self.tick()

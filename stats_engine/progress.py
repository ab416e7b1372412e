"""How long work reports its progress, and how it is cancelled."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called often with the share done, from 0 to 1. It cancels the work by raising `Cancelled`."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def unwatched(share: float) -> None:
    """The progress callback of work that nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """A callback for the part of a job that lies between two shares of the whole."""
    return lambda share: progress(start + share * (end - start))

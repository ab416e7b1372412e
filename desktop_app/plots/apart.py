"""Plots painted in a process of their own, for the command line. Qt then loads beside the other libraries."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from types import NoneType
from typing import TYPE_CHECKING

from desktop_app.loading import loading_libraries
from desktop_app.presentation.language import current_language, set_language

if TYPE_CHECKING:
    from desktop_app.presentation.document import Plot


def _serve(line: "Connection[bytes, Plot]", language: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers an interrupt.
    set_language(language)
    with loading_libraries():
        from desktop_app.plots.output import as_pdf, start_without_display
        from desktop_app.presentation.document import IntervalPlot, Span

        start_without_display()
        # A first plot loads the fonts and number formats, while the parent is still busy.
        as_pdf(IntervalPlot("", "", (Span("", "", 0.0, dots=(0.0,)),)))
    with suppress(EOFError, ConnectionError):
        while True:
            line.send(as_pdf(line.recv()))


@contextmanager
def painter_apart() -> Iterator[Callable[["Plot"], bytes]]:
    """Gives a function that paints a plot to a one-page PDF, in the current language."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    painter = context.Process(target=_serve, args=(theirs, current_language()), daemon=True)
    painter.start()
    theirs.close()

    def paint(plot: "Plot") -> bytes:
        from desktop_app.presentation.document import Target

        # A painted plot answers no click. Leaving out what its points stand for spares the painter the engine's types.
        ForkingPickler.register(Target, lambda _target: (NoneType, ()))
        ours.send(plot)
        return bytes(ours.recv())

    try:
        yield paint
    finally:
        painter.kill()
        painter.join()
        ours.close()

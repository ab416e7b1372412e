"""Reads the command line's data on the other core while the rest of Lacre loads."""

import argparse
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from threading import Event

from desktop_app.cli_import import recipe_with_flags
from desktop_app.importing import Dataset, Recipe, read_dataset
from stats_engine.problems import InputError
from stats_engine.progress import Cancelled

Reader = Callable[[Recipe], Dataset]
_HEAD_START = 0.15
"""Seconds for the encoding and the header, which need the interpreter as loading does. The rows then do not."""


def _likely_recipe(args: argparse.Namespace) -> Recipe | None:
    if args.protocol.is_file():  # A pipe can be read only once.
        with suppress(OSError, ValueError, InputError):  # The run reports these in their turn.
            steps = tomllib.loads(args.protocol.read_text("utf-8-sig")).get("import", {})
            return recipe_with_flags(Recipe.from_dict(steps), args)
    return None


@contextmanager
def reading_ahead(args: argparse.Namespace) -> Iterator[Reader]:
    """Begins under the protocol file's recipe. If the run settles on another, such as a project's, it begins again."""
    likely, stop = _likely_recipe(args), Event()

    def progress(share: float) -> None:
        if stop.is_set():
            raise Cancelled

    def read(recipe: Recipe) -> Dataset:
        if recipe == likely:
            return begun[0].result()
        stop.set()
        return read_dataset(args.data, recipe)

    with ThreadPoolExecutor(1) as other_core:
        begun = [other_core.submit(read_dataset, args.data, likely, progress)] if likely else []
        try:
            wait(begun, _HEAD_START)
            yield read
        finally:
            stop.set()

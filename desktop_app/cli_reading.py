"""Reads the command line's data on the other core while the rest of Lacre loads."""

import argparse
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

from desktop_app.cli_import import recipe_with_flags
from desktop_app.importing import Dataset, Recipe, read_dataset
from stats_engine.problems import InputError
from stats_engine.progress import Cancelled

Reader = Callable[[Recipe], Dataset]


@contextmanager
def reading_ahead(args: argparse.Namespace) -> Iterator[Reader]:
    """Begins under the protocol file's recipe. If the run settles on another, such as a project's, it begins again."""
    likely, stop = None, Event()
    with suppress(OSError, ValueError, InputError):  # The run reports these in their turn.
        steps = tomllib.loads(args.protocol.read_text("utf-8-sig")).get("import", {})
        likely = recipe_with_flags(Recipe.from_dict(steps), args)

    def progress(share: float) -> None:
        if stop.is_set():
            raise Cancelled

    with ThreadPoolExecutor(1) as other_core:
        begun = other_core.submit(read_dataset, args.data, likely, progress) if likely else None

        def read(recipe: Recipe) -> Dataset:
            if begun and recipe == likely:
                return begun.result()
            stop.set()
            return read_dataset(args.data, recipe)

        try:
            yield read
        finally:
            stop.set()

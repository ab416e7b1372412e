"""From files and a recipe to a dataset."""

from collections.abc import Sequence
from pathlib import Path

from desktop_app.importing.codes import ImportCode
from desktop_app.importing.dataset import Dataset
from desktop_app.importing.files import find_files, read_file, stack
from desktop_app.importing.recipe import Recipe, Scale
from desktop_app.importing.remarks import remarks_on
from desktop_app.importing.text import each
from stats_engine.progress import Progress, stage, unwatched


def read_dataset(paths: Sequence[Path], recipe: Recipe, progress: Progress = unwatched) -> Dataset:
    files, notices = find_files(paths)
    if not files:
        raise ImportCode.NO_DATA_FILES.error()
    table = stack([t for file in files for t in read_file(file, recipe, recipe, stage(progress, 0, 0.9))], recipe)
    for step in recipe.steps:
        if isinstance(step, Scale):
            column = table.column(step.column)
            table = table.replacing(column, column.but(scale=column.info.scale * step.factor))
    dataset = table.dataset()
    remarks = each(lambda column: remarks_on(column, dataset), table.columns, stage(progress, 0.9, 1))
    return table.noting(*notices, *(notice for found in remarks for notice in found)).dataset(recipe)

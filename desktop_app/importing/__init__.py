"""Files to a clean table.

A dataset holds text, because a column's type depends on its role: 1.1 and 1.10 are two systems but one number.
`read_dataset` cleans the cells and notes each column's format; `typed_frame` types the columns that a protocol uses.
"""

from desktop_app.importing.codes import ImportCode, answers
from desktop_app.importing.dataset import ColumnInfo, Dataset, DatasetInfo, Source, locate, resolve_column
from desktop_app.importing.files import FILE_SUFFIXES
from desktop_app.importing.reading import read_dataset
from desktop_app.importing.recipe import Recipe, Step
from desktop_app.importing.spelling import shape_of
from desktop_app.importing.typed import cells, open_question, typed_frame

__all__ = [
    "FILE_SUFFIXES",
    "ColumnInfo",
    "Dataset",
    "DatasetInfo",
    "ImportCode",
    "Recipe",
    "Source",
    "Step",
    "answers",
    "cells",
    "locate",
    "open_question",
    "read_dataset",
    "resolve_column",
    "shape_of",
    "typed_frame",
]

"""The imported table, and the plain facts about it that a project stores beside it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel, ConfigDict

from desktop_app.importing.codes import ImportCode
from desktop_app.importing.dates import DateFormat
from desktop_app.importing.recipe import DecimalMark, Recipe
from desktop_app.importing.spelling import heading_key, match_heading
from stats_engine.problems import Problem

FILE = "__file__"
"""The bookkeeping column that holds each row's position in `DatasetInfo.sources`."""
LINE = "__line__"
"""The bookkeeping column that holds each row's line in that file. A joined table has its own, with its position."""

Kind = Literal["number", "text", "date", "boolean", "empty"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Source(_Stored):
    name: str
    sha256: str
    rows: int
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    """Every sheet of the workbook that holds anything."""
    joined: bool = False


class ColumnInfo(_Stored):
    """What the whole column looks like. Whether it is read as numbers or labels is up to the protocol."""

    name: str
    kind: Kind
    heading: str = ""
    """The column's name before any renaming, under which answers about it are kept."""
    decimal: DecimalMark | None = None
    open_decimals: tuple[DecimalMark, ...] = ()
    """The readings to ask about before the column is used as numbers."""
    unit: str = ""
    """The percent sign, unit or currency that its cells carry."""
    scale: float = 1.0
    date_format: DateFormat | None = None
    open_date_order: bool = False
    keep_case: bool = False
    source: int | None = None
    """The position of the joined table that it came from."""

    @property
    def unclear(self) -> bool:
        """Whether a question must be answered before the column can be read as what it looks like."""
        return self.open_date_order or (self.kind == "number" and bool(self.open_decimals))


class DatasetInfo(_Stored):
    sources: tuple[Source, ...]
    recipe: Recipe = Recipe()
    rows: int
    columns: tuple[ColumnInfo, ...]
    notices: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Dataset:
    """`table` has a column of cleaned text, null where empty, for each of `info.columns`, then the bookkeeping.

    A column of text may be a dictionary array; `Cells` reads either form.
    """

    table: pa.Table
    info: DatasetInfo


def line_column(source: int | None) -> str:
    return LINE if source is None else f"{LINE}{source}"


def resolve_column(info: DatasetInfo, name: str) -> str | None:
    """The dataset's own name for a column, whatever the letter case, spaces and underscores of `name`."""
    return match_heading((column.name for column in info.columns), name)


def require_heading(names: Iterable[str], name: str, file: str) -> str:
    known = tuple(names)
    if (found := match_heading(known, name)) is not None:
        return found
    by_key = {heading_key(heading): heading for heading in reversed(known)}
    nearest = tuple(by_key[key] for key in get_close_matches(heading_key(name), by_key, n=1))
    raise ImportCode.COLUMN_NOT_IN_FILE.error(file=file, column=name, nearest=nearest, columns=known)


def column_info(info: DatasetInfo, name: str) -> ColumnInfo:
    """Raises `InputError`, with the nearest name, for a column that the dataset lacks."""
    columns = {column.name: column for column in info.columns}
    return columns[require_heading(columns, name, info.sources[0].name)]


def locate(dataset: Dataset, row: int, column: str | None = None) -> tuple[str, int]:
    """The file and line that a row came from. Given a column of a joined table, the line of that table."""
    source = None if column is None else column_info(dataset.info, column).source
    if source is None or not dataset.table[line_column(source)][row].is_valid:
        name = dataset.info.sources[dataset.table[FILE][row].as_py()].name
        return name, dataset.table[LINE][row].as_py()
    return dataset.info.sources[source].name, dataset.table[line_column(source)][row].as_py()

"""What the analyst should know about each finished column. No notice holds a valid cell, which may be an outcome."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from desktop_app.importing import dates, numbers
from desktop_app.importing.codes import ImportCode
from desktop_app.importing.dataset import Dataset
from desktop_app.importing.formats import Column
from desktop_app.importing.spelling import NO_NUMBER, NOT_AVAILABLE
from desktop_app.importing.text import Cells, Positions, fold, whole
from desktop_app.importing.typed import cell_problem, commonest
from stats_engine.problems import Problem


def remarks_on(column: Column, dataset: Dataset) -> list[Problem]:
    cells, info = column.cells, column.info
    notices = []
    if info.unit == "%" and info.kind == "number":
        notices.append(ImportCode.READ_AS_PERCENT.problem(column=info.name))
    if info.date_format == "serial":
        notices.append(ImportCode.READ_AS_SERIAL_DATES.problem(column=info.name))
    if cells.plain or not cells.filled:
        return notices

    missing = whole(cells.distinct, NOT_AVAILABLE if info.kind == "text" else NO_NUMBER)
    found = {ImportCode.CELLS_MISSING: cells.rows_with(missing)}
    if info.kind == "number":
        found[ImportCode.STRAY_TEXT] = cells.rows_with(
            pc.invert(pc.or_(missing, numbers.looks_numeric(cells.distinct)))
        )
    elif info.kind == "date" and not info.unclear:
        read = pc.is_valid(dates.to_iso(cells.distinct, info.date_format or "dmy"))
        found[ImportCode.STRAY_DATES] = cells.rows_with(pc.invert(pc.or_(missing, read)))
    elif info.kind == "text" and not info.keep_case:
        found[ImportCode.SPELLINGS_MERGED] = _rarer_spellings(cells)
    return notices + [cell_problem(code, dataset, info, rows) for code, rows in found.items() if len(rows)]


def _rarer_spellings(cells: Cells) -> Positions:
    """The rows whose label is more often spelled another way."""
    keys = pc.dictionary_encode(fold(cells.distinct))
    if len(keys.dictionary) == len(cells.distinct):
        return np.empty(0, np.int64)
    counts = np.bincount(cells.codes + 1)[1:]
    return cells.rows_with(pa.array(~np.isin(np.arange(len(counts)), commonest(keys, cells.distinct, counts))))

"""Finds the table in a sheet or text file: its header, any titles above it and any units below it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from desktop_app.importing import dates, numbers
from desktop_app.importing.codes import LISTED, ImportCode, at_lines
from desktop_app.importing.limits import check_size
from desktop_app.importing.recipe import Reading
from desktop_app.importing.spelling import NO_NUMBER, heading_key, mask_digits
from desktop_app.importing.text import TEXT, Cells, Positions, clean, clean_cells, strings, whole
from stats_engine.problems import InputError, Problem

Row = tuple[int, Sequence[str]]
"""A line number and the cells on that line."""

HEAD_ROWS = 300
_BATCH_CELLS = 40_000
REMARK = re.compile(r"#\s|##|//|```|.*:$")
_UNIT = re.compile(r":?[-–—]*:?|[(\[].*[)\]]|units?|unidad(es)?|unidades?|text|string|[dmya/-]{8,10}", re.I)


@dataclass
class RawTable:
    """What a reader hands over: the names and uncleaned text below the header, with each row's line."""

    names: list[str]
    columns: list[Cells]
    lines: Positions
    notices: list[Problem] = field(default_factory=list)
    stored_fractions: set[int] = field(default_factory=set)
    """The columns in which the file stored fractions as numbers, which the reader wrote with a decimal point."""
    short_lines: list[int] = field(default_factory=list)
    comma_separated: bool = False
    laid_out: bool = False
    """Whether people may have put totals and notes among the rows, as they do in a sheet but not in Parquet."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Header:
    names: list[str]
    body: int
    """The position, among the rows at the head of the file, at which the data starts."""
    notices: list[Problem]


def collect(rows: Iterable[Row], file: str, width: int) -> tuple[list[Cells], Positions]:
    """Rows of any length as columns, `width` or more, built a batch at a time so that few Python strings are alive."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[Positions] = [np.empty(0, np.int64)]
    rows, done, size = iter(rows), 0, 0
    while batch := list(islice(rows, max(50, _BATCH_CELLS // max(len(chunks), 10)))):
        columns = list(zip_longest(*(cells for _, cells in batch), fillvalue=""))
        check_size(file, rows=done + len(batch), columns=len(columns), unpacked=size)
        chunks += [[pa.nulls(done, TEXT)] for _ in columns[len(chunks) :]]
        for column, cells in zip_longest(chunks, columns):
            column.append(strings([cell or None for cell in cells]) if cells else pa.nulls(len(batch), TEXT))
            size += column[-1].nbytes - 8 * len(batch)
        lines.append(np.array([line for line, _ in batch]))
        done += len(batch)
    return [Cells(pa.chunked_array(column, TEXT)) for column in chunks], np.concatenate(lines)


def left_out(code: ImportCode, file: str, rows: Sequence[Row], count: int | None = None) -> Problem:
    """The notice for rows that are no data. Their digits are masked, since a total is computed from outcomes."""
    shown = tuple(mask_digits(" | ".join(filter(None, cells)))[:200] for _, cells in rows[:LISTED])
    return at_lines(code, file, [line for line, _ in rows], shown=shown, count=count or len(rows))


class _Head:
    """The first rows of a file as a grid, with what the rows near its end say about each column."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.lines = [line for line, _ in rows]
        width = max(len(cells) for _, cells in rows)
        flat = clean(strings(cell for _, cells in rows for cell in [*cells, *[""] * (width - len(cells))]))

        def grid(values: pa.Array) -> np.ndarray:
            return np.asarray(values.to_numpy(zero_copy_only=False)).reshape(len(rows), width)

        self.cells: list[list[str]] = grid(pc.fill_null(flat, "")).tolist()
        self.filled = grid(pc.is_valid(flat))
        self.dated = grid(dates.looks_like_date(flat))
        self.value = grid(numbers.looks_numeric(flat)) | self.dated
        self.word = self.filled & ~self.value & ~grid(whole(flat, NO_NUMBER))
        counts = self.filled.sum(axis=1)
        broad = np.flatnonzero(2 * counts > counts.max())
        if len(broad) < 3:
            broad = np.flatnonzero(counts)
        body = broad[len(broad) // 2 :]
        self.used = 2 * self.filled[body].sum(axis=0) >= len(body)
        self.valued = self.used & (self.value[body].sum(axis=0) > self.word[body].sum(axis=0))
        self.date_columns = self.dated[body].any(axis=0)

    def row(self, position: int) -> Row:
        return self.lines[position], self.cells[position]

    def complete(self, row: int) -> bool:
        """Whether the row could name every column in use. pandas and R leave the first one unnamed."""
        names = [cell for cell, used in zip(self.cells[row], self.used, strict=True) if used]
        return bool(self.filled[row].any()) and all(names[1:]) and len(set(names)) == len(names)

    def broad(self, row: int) -> bool:
        if self.complete(row):
            return not self.cells[row][0].startswith("```")
        return not REMARK.match(self.cells[row][0]) and 2 * self.filled[row, self.used].sum() > self.used.sum()

    def units(self, row: int) -> bool:
        """Whether the row has no value in it, and nothing but a dash or the like in the columns of text."""
        texts = (cell for cell, valued in zip(self.cells[row], self.valued, strict=True) if not valued)
        wordy = self.word[row].any() or any(cell and not cell.strip(":-–—") for cell in self.cells[row])
        return bool(self.valued.any() and wordy and not self.value[row].any() and all(map(_UNIT.fullmatch, texts)))

    def names(self, row: int) -> bool:
        """Whether the row has words where the rows below have values."""
        return bool(self.word[row, self.valued].any() and not self.value[row].any())

    def data(self, row: int) -> bool:
        """Whether the row has values where the rows below have them, and they do not count 1, 2, 3 as attempts do."""
        columns = self.valued & self.filled[row]
        alike = self.value[row] & (self.dated[row] == self.date_columns)
        if not columns.any() or not alike[columns].all():
            return False
        cells = [cell for cell, chosen in zip(self.cells[row], columns, strict=True) if chosen]
        counting = all(cell.isdecimal() for cell in cells) and all(int(b) - int(a) == 1 for a, b in pairwise(cells))
        return not (counting and len(cells) > 1 and int(cells[0]) > 0 and self.word[row].any())


def _which_header(file: str, line: int, other: int) -> InputError:
    return ImportCode.WHICH_HEADER.error(file=file, line=str(line), answers=(str(line), str(other)))


def _header_position(head: _Head, file: str) -> int:
    filled = [row for row in range(len(head.lines)) if head.filled[row].any()]
    broad = [row for row in filled if head.broad(row)] or filled
    first = broad[0]
    whole_rows = [row for row in broad if head.complete(row) and not REMARK.match(head.cells[row][0])]
    # Where no column holds numbers or dates, nothing tells names from data, and only a remark is passed over.
    titled = not head.valued.any() and REMARK.match(head.cells[first][0])
    if whole_rows and (titled or head.names(whole_rows[0])) and not head.units(whole_rows[0]):
        first = whole_rows[0]
        broad = broad[broad.index(first) :]
    for row in broad[1 : len(broad) // 2 + 1]:
        set_apart = not head.filled[row - 1].any()
        if not head.names(row) or list(map(heading_key, head.cells[row])) == list(map(heading_key, head.cells[first])):
            continue
        groups_above = not head.filled[first, head.valued][1:].all()
        if (not whole_rows or row <= whole_rows[0]) and (groups_above or not head.units(row)):
            return row
        if set_apart and head.names(row) and head.complete(row):
            if not head.names(first) or REMARK.match(head.cells[first][0]):
                return row
            raise _which_header(file, head.lines[first], head.lines[row])
    if not head.valued.any() and not head.filled[first, head.used][-1] and whole_rows and whole_rows[0] > first:
        raise _which_header(file, head.lines[first], head.lines[whole_rows[0]])
    if head.data(first) and len(broad) > 1:
        raise _which_header(file, head.lines[first], 0)
    return first


def _with_groups(names: list[str], above: list[str]) -> list[str]:
    """Completes names that are blank or repeated from the row of group names above them."""
    counts, group, completed = Counter(names), "", []
    for name, over in zip(names, above, strict=True):
        group = over or group
        completed.append(over if not name else f"{group} {name}".strip() if counts[name] > 1 else name)
    return completed


def find_header(rows: Sequence[Row], file: str, reading: Reading) -> Header:
    """Takes the first `HEAD_ROWS` rows. Where the first row of the table may as well be data, it asks."""
    check_size(file, columns=max((len(cells) for _, cells in rows), default=0))
    if not any(any(clean_cells(cells)) for _, cells in rows):
        raise ImportCode.DATA_FILE_EMPTY.error(file=file)
    head = _Head(rows)
    if reading.header_row == 0:
        return Header([""] * max(len(cells) for _, cells in rows), 0, [])
    if reading.header_row is None:
        position = _header_position(head, file)
    elif reading.header_row in head.lines and head.filled[head.lines.index(reading.header_row)].any():
        position = head.lines.index(reading.header_row)
    else:
        raise ImportCode.NO_HEADER_THERE.error(file=file, line=str(reading.header_row))

    names = head.cells[position]
    if position and not head.complete(position) and head.filled[position - 1].sum() > 1:
        names = _with_groups(names, head.cells[position - 1])
    notices = []
    if titles := [head.row(row) for row in range(position) if head.filled[row].any()]:
        notices.append(left_out(ImportCode.TITLE_ROWS, file, titles))
    body = position + 1
    if body + 1 < len(rows) and head.units(body):
        notices.append(left_out(ImportCode.UNITS_ROW, file, [head.row(body)]))
        body += 1
    return Header(names[: len(rows[position][1])], body, notices)

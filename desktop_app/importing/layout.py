"""Finds the table in a sheet or text file: its header, and the rows around and inside it that are no data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice, pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from desktop_app.importing import dates, numbers
from desktop_app.importing.codes import LISTED, ImportCode, at_lines
from desktop_app.importing.limits import check_size
from desktop_app.importing.recipe import Reading
from desktop_app.importing.spelling import NO_NUMBER, heading_key, mask_digits
from desktop_app.importing.text import TEXT, Cells, Positions, clean, clean_cells, positions, some, strings, whole
from stats_engine.problems import InputError, Problem

Row = tuple[int, Sequence[str]]
"""A line number and the cells on that line."""

HEAD_ROWS = 300
_BATCH_CELLS = 40_000
_REMARK = re.compile(r"#\s|##|//|```|.*:$")
_PROSE = re.compile(r": |(?: \S+){4}|^\*|[.!]$")
_UNIT = re.compile(r"[-–—]*|[(\[].*[)\]]|units?|unidad(es)?|unidades?|id|text|string|date|[dmya/-]{8,10}", re.I)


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
        return not _REMARK.match(self.cells[row][0]) and 2 * self.filled[row, self.used].sum() > self.used.sum()

    def units(self, row: int) -> bool:
        """Whether the row has no value in it, and nothing but a dash or the like in the columns of text."""
        texts = (cell for cell, valued in zip(self.cells[row], self.valued, strict=True) if not valued)
        wordy = self.word[row].any() or any(cell in ("-", "–") for cell in self.cells[row])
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


def _header_position(head: _Head, file: str) -> int:
    filled = [row for row in range(len(head.lines)) if head.filled[row].any()]
    broad = [row for row in filled if head.broad(row)] or filled
    first = broad[0]
    whole_rows = [row for row in broad if head.complete(row) and not _REMARK.match(head.cells[row][0])]
    # Where no column holds numbers or dates, nothing tells names from data, and only a remark is passed over.
    titled = not head.valued.any() and _REMARK.match(head.cells[first][0])
    if whole_rows and (titled or head.names(whole_rows[0])) and not head.units(whole_rows[0]):
        first = whole_rows[0]
        broad = broad[broad.index(first) :]
    for row in broad[1 : len(broad) // 2 + 1]:
        set_apart = not head.filled[row - 1].any()
        repeats_first = list(map(heading_key, head.cells[row])) == list(map(heading_key, head.cells[first]))
        if repeats_first or not head.names(row):
            continue
        groups_above = not head.filled[first, head.valued][1:].all()
        if (not whole_rows or row <= whole_rows[0]) and (groups_above or not head.units(row)):
            return row
        if set_apart and head.names(row) and head.complete(row):
            if not head.names(first) or _REMARK.match(head.cells[first][0]):
                return row
            lines = (str(head.lines[first]), str(head.lines[row]))
            raise ImportCode.WHICH_HEADER.error(file=file, line=lines[0], answers=lines)
    if head.data(first) and len(broad) > 1:
        line = str(head.lines[first])
        raise ImportCode.WHICH_HEADER.error(file=file, line=line, answers=(line, "0"))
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
    if not any(clean_cells(cell for _, cells in rows for cell in cells if cell)):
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


_TOTAL = r"(?:(?:grand|gran|sub)[- ]?)?(?:totals?|totales|totais)(?: .*)?:?"
_SUMMARY = rf"{_TOTAL}|(?:.* total|mean|average|avg|median|média|mediana|promedio|overall|sd|std\.?(?: ?dev)?):?"
_MAYBE_SUMMARY = rf"(?:{_SUMMARY}|(?:sum|suma|soma|media|min|max):?)(?: ?\(.*\))?"
"""Max and Min are also people, and media is also a level."""
_LABEL_COLUMNS = 3


class Body:
    """The cleaned rows below a header, from which the rows that are no data are set aside one kind at a time."""

    def __init__(self, raw: RawTable, file: str) -> None:
        self.raw, self.file = raw, file
        self.kept = np.ones(len(raw.lines), bool)

    def rows(self, chosen: Positions) -> list[Row]:
        columns = [[column.text[row].as_py() for row in chosen.tolist()] for column in self.raw.columns]
        lines = self.raw.lines[chosen].tolist()
        return [(line, [cell or "" for cell in cells]) for line, *cells in zip(lines, *columns, strict=True)]

    def drop(self, code: ImportCode, chosen: Positions) -> None:
        if len(chosen):
            self.kept[chosen] = False
            self.raw.notices.append(left_out(code, self.file, self.rows(chosen[:LISTED]), len(chosen)))

    def drop_blank_rows(self) -> None:
        if any(column.filled == len(column) for column in self.raw.columns):
            return
        blank = positions(reduce(pc.and_, (pc.is_null(column.text) for column in self.raw.columns)))
        self.kept[blank] = False
        # Blank lines after the last row are only the end of the file.
        self.drop(ImportCode.BLANK_ROWS, blank[blank < np.flatnonzero(self.kept).max(initial=-1)])

    def drop_repeated_headers(self) -> None:
        named = [(name, column) for name, column in zip(self.raw.names, self.raw.columns, strict=False) if name]
        if len(named) > 1 and not any(column.plain for _, column in named):
            same = reduce(pc.and_, (pc.equal(column.text, name) for name, column in named))
            self.drop(ImportCode.REPEATED_HEADERS, positions(same))

    def drop_notes(self) -> None:
        """Drops remarks below the table: lone cells of prose, set apart from it by a gap or by lacking separators."""
        if len(self.raw.columns) < 2:
            return
        last, notes, short = np.flatnonzero(self.kept)[-LISTED:], [], set(self.raw.short_lines[-2 * LISTED :])
        for position, (line, cells) in zip(last[::-1], self.rows(last[::-1]), strict=True):
            written = [cell for cell in cells if cell]
            if len(written) > 1 or not (_REMARK.match(written[0]) or _PROSE.search(written[0])):
                break
            notes.append(position)
            if _REMARK.match(written[0]) or line in short or (position and not self.kept[position - 1]):
                self.drop(ImportCode.NOTE_ROWS, np.array(notes[::-1]))
                notes = []

    def drop_totals(self, answer: str | None) -> None:
        """Drops rows that are plainly totals, and asks about those that may be a category called Total."""
        if answer == "keep":
            return
        for place, column in list(enumerate(c for c in self.raw.columns if c.filled))[:_LABEL_COLUMNS]:
            if column.plain:
                continue
            chosen = column.rows_with(whole(column.distinct, _MAYBE_SUMMARY))
            chosen = chosen[self.kept[chosen]]
            if not len(chosen) or len(chosen) == self.kept.sum():
                continue
            verdict = self._judge_totals(column, chosen, first=place == 0)
            if verdict == "ask" and answer is None:
                lines = self.raw.lines[chosen].tolist()
                raise InputError(at_lines(ImportCode.MAYBE_TOTALS, self.file, lines, answers=("drop", "keep")))
            if verdict != "keep":
                self.drop(ImportCode.TOTAL_ROWS, chosen)

    def _judge_totals(self, labelled: Cells, chosen: Positions, *, first: bool) -> str:
        others = self.kept.copy()
        others[chosen] = False
        ordinary = np.flatnonzero(others)
        sample = ordinary[:HEAD_ROWS]
        gaps, worded, among_numbers = np.zeros(len(chosen), bool), False, False
        for column in self.raw.columns:
            usual, own = column.text.take(sample), column.text.take(chosen)
            numeric = 2 * len(positions(numbers.looks_numeric(usual))) > len(usual) - usual.null_count
            if column is labelled:
                among_numbers = numeric or usual.null_count == len(usual)
                continue
            if not usual.null_count:
                gaps |= pc.is_null(own).to_numpy()
            worded |= not numeric and len(positions(whole(own, NO_NUMBER))) + own.null_count < len(own)
        labels = labelled.text.take(chosen)
        last = chosen[0] > ordinary[-1] and len(pc.unique(labels)) == len(chosen)
        summary = some(whole(labels, _SUMMARY)) or (last and among_numbers)
        if summary and not worded and (gaps.all() or (last and (among_numbers or some(whole(labels, _TOTAL))))):
            return "drop"
        suspect = (summary and gaps.all()) or (last and first) or (among_numbers and labelled.filled > len(chosen))
        return "ask" if suspect else "keep"

    def check_short_rows(self, answer: str | None) -> None:
        short = np.intersect1d(self.raw.lines[self.kept], self.raw.short_lines).tolist() if self.raw.short_lines else []
        if short and answer is None:
            raise InputError(at_lines(ImportCode.SHORT_ROWS, self.file, short, answers=("pad",)))
        if short:
            self.raw.notices.append(at_lines(ImportCode.ROWS_PADDED, self.file, short))

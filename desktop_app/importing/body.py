"""Sets aside the rows below a header that are no data: blank rows, totals, remarks and repeated headers."""

import re
from functools import reduce
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from desktop_app.importing import numbers
from desktop_app.importing.codes import LISTED, ImportCode, at_lines
from desktop_app.importing.layout import HEAD_ROWS, REMARK, RawTable, Row, left_out
from desktop_app.importing.spelling import NO_NUMBER
from desktop_app.importing.text import Cells, Positions, positions, some, strings, whole
from stats_engine.problems import InputError

_PROSE = re.compile(r": |(?: \S+){4}|^\*|[.!]$")
_TOTAL = r"(?:(?:grand|gran|sub)[- ]?)?(?:totals?|totales|totais)(?: gene?ral| geral| ?\(.*\))?:?"
_STATISTIC = r"mean|average|avg|median|média|mediana|promedio|overall|sd|std\.?(?: ?dev)?"
_SUMMARY = rf"{_TOTAL}|(?:.* total|(?:sub)?total .*|{_STATISTIC}):?"
_MAYBE_SUMMARY = rf"(?:{_SUMMARY}|(?:sum|suma|soma|media|min|max):?)(?: ?\(.*\))?"
"""Max and Min are also people, and media is also a level."""
_LABEL_COLUMNS = 8
_Verdict = Literal["drop", "ask", "keep"]


class Body:
    """The cleaned rows below a header, from which the rows that are no data are set aside one kind at a time."""

    def __init__(self, raw: RawTable, file: str) -> None:
        self.raw, self.file = raw, file
        self.kept = np.ones(len(raw.lines), bool)

    def rows(self, chosen: Positions) -> list[Row]:
        columns = [[column.cell(row) for row in chosen.tolist()] for column in self.raw.columns]
        lines = self.raw.lines[chosen].tolist()
        return [(line, [cell or "" for cell in cells]) for line, *cells in zip(lines, *columns, strict=True)]

    def drop(self, code: ImportCode, chosen: Positions) -> None:
        if len(chosen):
            self.kept[chosen] = False
            self.raw.notices.append(left_out(code, self.file, self.rows(chosen[:LISTED]), len(chosen)))

    def drop_blank_rows(self) -> None:
        if any(column.filled == len(column) for column in self.raw.columns):
            return
        blank = positions(reduce(pc.and_, (column.empty for column in self.raw.columns)))
        self.kept[blank] = False
        # Blank lines after the last row are only the end of the file.
        self.drop(ImportCode.BLANK_ROWS, blank[blank < np.flatnonzero(self.kept).max(initial=-1)])

    def drop_repeated_headers(self) -> None:
        named = [(name, column) for name, column in zip(self.raw.names, self.raw.columns, strict=False) if name]
        if len(named) > 1 and not any(column.plain for _, column in named):
            same = reduce(pc.and_, (column.recoded(pc.equal(column.distinct, name)) for name, column in named))
            self.drop(ImportCode.REPEATED_HEADERS, positions(same))

    def drop_notes(self) -> None:
        """Drops remarks below the table: lone cells of prose, set apart from it by a gap or by lacking separators."""
        if len(self.raw.columns) < 2:
            return
        last, notes, short = np.flatnonzero(self.kept)[-LISTED:], [], set(self.raw.short_lines[-2 * LISTED :])
        for position, (line, cells) in zip(last[::-1], self.rows(last[::-1]), strict=True):
            written = [cell for cell in cells if cell]
            if len(written) > 1 or not (REMARK.match(written[0]) or _PROSE.search(written[0])):
                break
            notes.append(position)
            if REMARK.match(written[0]) or line in short or (position and not self.kept[position - 1]):
                self.drop(ImportCode.NOTE_ROWS, np.array(notes[::-1]))
                notes = []

    def drop_totals(self, answer: str | None) -> None:
        """Drops rows that are plainly totals, and asks about those that may be a category called Total."""
        if answer == "keep":
            return
        filled = [column for column in self.raw.columns if column.filled]
        for column in [column for column in filled if not column.plain][:_LABEL_COLUMNS]:
            chosen = column.rows_with(whole(column.distinct, _MAYBE_SUMMARY))
            chosen = chosen[self.kept[chosen]]
            if 0 < len(chosen) < self.kept.sum():
                self._settle(chosen, self._judge_totals(column, chosen, first=column is filled[0]), answer)
        # A sum typed below a column often has no label at all.
        rows, first = np.flatnonzero(self.kept), filled[0]
        if len(rows) > 3 and first.cell(int(rows[-1])) is None and not some(first.empty.take(rows[:-1])):
            cells = strings(filter(None, self.rows(rows[-1:])[0][1]))
            self._settle(rows[-1:], "ask" if pc.all(numbers.looks_numeric(cells)).as_py() else "keep", answer)

    def _settle(self, chosen: Positions, verdict: _Verdict, answer: str | None) -> None:
        if verdict == "ask" and answer is None:
            lines = self.raw.lines[chosen].tolist()
            raise InputError(at_lines(ImportCode.MAYBE_TOTALS, self.file, lines, answers=("drop", "keep")))
        if verdict != "keep":
            self.drop(ImportCode.TOTAL_ROWS, chosen)

    def _judge_totals(self, labelled: Cells, chosen: Positions, *, first: bool) -> _Verdict:
        others = self.kept.copy()
        others[chosen] = False
        ordinary = np.flatnonzero(others)
        sample = ordinary[:HEAD_ROWS]
        gaps, worded, among_numbers = np.zeros(len(chosen), bool), False, False
        for column in self.raw.columns:
            usual, own = column.taking(sample).text, column.taking(chosen).text
            numeric = 2 * len(positions(numbers.looks_numeric(usual))) > len(usual) - usual.null_count
            if column is labelled:
                among_numbers = numeric or usual.null_count == len(usual)
                continue
            if not usual.null_count:
                gaps |= pc.is_null(own).to_numpy()
            worded |= not numeric and len(positions(whole(own, NO_NUMBER))) + own.null_count < len(own)
        labels = labelled.taking(chosen).text
        last = chosen[0] > ordinary[-1] and len(pc.unique(labels)) == len(chosen)
        summary = some(whole(labels, _SUMMARY)) or (last and among_numbers)
        if summary and not worded and (gaps.all() or (last and (among_numbers or some(whole(labels, _TOTAL))))):
            return "drop"
        suspect = (summary and gaps.all()) or (last and first) or (among_numbers and labelled.filled > len(chosen))
        return "ask" if suspect else "keep"

    def check_short_rows(self, answer: str | None) -> None:
        rows = np.searchsorted(self.raw.lines, self.raw.short_lines)
        short = self.raw.lines[rows[self.kept[rows]]].tolist()
        if short and answer is None:
            raise InputError(at_lines(ImportCode.SHORT_ROWS, self.file, short, answers=("pad",)))
        if short:
            self.raw.notices.append(at_lines(ImportCode.ROWS_PADDED, self.file, short))

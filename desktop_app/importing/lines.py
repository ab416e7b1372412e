"""The rows below a text file's header, a piece at a time: through Arrow where each line is one full row."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from desktop_app.importing.codes import ImportCode
from desktop_app.importing.layout import Row, collect
from desktop_app.importing.text import TEXT, Cells, Positions, Strings, some
from stats_engine.progress import Progress
from stats_engine.threads import each

PIECE = 1 << 21
_ROWS_WORTH_ENCODING = 5_000

csv.field_size_limit(1 << 30)


def line_ends(content: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n" if b"\n" in content else "\r")))


def records_of(lines: Iterable[str], separator: str, file: str, first_line: int = 1) -> Iterator[Row]:
    """Each record with the line on which it starts. A quote that is never closed would swallow rows, so it stops."""
    last = ""

    def remembered() -> Iterator[str]:
        nonlocal last
        for last in lines:  # noqa: UP028
            yield last

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    edges = (separator, "\n", "\r")
    while True:
        before = reader.line_num
        line = before + first_line
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if reader.line_num > before + 1 or last.count('"') % 2:
                raise ImportCode.OPEN_QUOTE.error(file=file, line=str(line)) from None
            cells = next(csv.reader([last], delimiter=separator, skipinitialspace=True))  # Text after a closing quote.
        # Two lone quotes, such as ditto marks, make one valid cell of all the rows between them.
        if reader.line_num > before + 1 and any(
            c.startswith(edges) and c.endswith(separator) and "\n" in c for c in cells
        ):
            raise ImportCode.OPEN_QUOTE.error(file=file, line=str(line))
        yield line, cells


@dataclass
class BodyReader:
    """Reads `text` on from the start of `line`."""

    text: TextIO
    file: str
    separator: str
    width: int
    line: int
    short_lines: list[int] = field(default_factory=list)
    _lines: list[Positions] = field(default_factory=list)

    def read(self, size: int, progress: Progress, *, quickly: bool) -> tuple[list[Cells], Positions]:
        """The columns, and each row's line. `size` is that of the file."""

        def pieces() -> Iterator[list[Strings]]:
            while piece := self.text.read(PIECE) + self.text.readline():
                report = partial(progress, min(1, self.text.buffer.tell() / size))
                report()
                yield (quickly and self._regular(piece)) or self._line_by_line(piece, report)

        stream = pieces()
        first = next(stream)
        # Repetitive columns are encoded while the next piece is read, so that their text is never all held.
        encode = [len(part) > _ROWS_WORTH_ENCODING and Cells(part).repetitive for part in first]

        def shrunk(parts: list[Strings]) -> list[Any]:
            return [part.dictionary_encode() if wanted else part for part, wanted in zip(parts, encode, strict=True)]

        columns = zip(*each(shrunk, chain([first], stream)), strict=True)
        whole = [Cells(pa.chunked_array([chunk for part in parts for chunk in part.chunks])) for parts in columns]
        return whole, np.concatenate(self._lines)

    def _regular(self, piece: str) -> list[Strings] | None:
        names, content = [str(position) for position in range(self.width)], piece.encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, TEXT),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if b'"' in content and _misquoted(content, table):
            return None
        self._lines.append(np.arange(self.line, self.line + table.num_rows))
        self.line += table.num_rows
        return list(table.columns)

    def _line_by_line(self, piece: str, report: Callable[[], None]) -> list[Strings]:
        lines = io.StringIO(piece, newline="").readlines()
        end = self.line + len(lines)

        def counted() -> Iterator[str]:
            for line in chain(lines, iter(self.text.readline, "")):  # The last cell may run on past the piece.
                self.line += 1
                yield line

        def checked() -> Iterator[Row]:
            for line, cells in records_of(counted(), self.separator, self.file, self.line):
                if len(cells) < self.width:
                    self.short_lines.append(line)
                elif len(cells) > self.width and "".join(cells[self.width :]).strip():
                    raise ImportCode.LONG_ROW.error(file=self.file, line=str(line), cells=len(cells), names=self.width)
                yield line, cells[: self.width]
                if self.line % 5000 == 0:
                    report()
                if self.line >= end:
                    return

        columns, numbers = collect(checked(), self.file, self.width)
        self._lines.append(numbers)
        return [column.text for column in columns]


def _misquoted(content: bytes, table: pa.Table) -> bool:
    """Arrow lets the end of its input close a quote, and takes a quote after a space for text. And a cell over
    several lines would shift the line numbers.
    """
    body = content.removesuffix(b"\n").removesuffix(b"\r")
    last_line = body[body.rfind(b"\n") + 1 :].rpartition(b"\r")[2]
    if line_ends(body) + 1 != table.num_rows or last_line.count(b'"') % 2:
        return True
    return b' "' in content and any(some(pc.match_substring_regex(column, '^ +"')) for column in table.columns)

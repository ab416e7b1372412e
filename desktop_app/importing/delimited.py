"""CSV, TSV and pasted cells."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from desktop_app.importing import numbers
from desktop_app.importing.codes import ImportCode
from desktop_app.importing.layout import HEAD_ROWS, RawTable, Row, collect, find_header
from desktop_app.importing.limits import check_size
from desktop_app.importing.recipe import SEPARATORS, Reading
from desktop_app.importing.text import TEXT, Cells, Positions, clean, gathered, some, strings
from stats_engine.problems import Problem
from stats_engine.progress import Progress, stage
from stats_engine.threads import each

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_ONE_COLUMN = "\x1f"
_BLOCK = 1 << 21
_STRETCH = 1 << 20

csv.field_size_limit(1 << 30)


@contextmanager
def open_text(path: Path, file: str, reading: Reading, notices: list[Problem]) -> Iterator[TextIO]:
    """The file as text, with its line ends as they are. Bytes that its encoding lacks are a refusal."""
    encoding = reading.encoding
    if encoding is None:
        raw = _telling_lines(path)
        encoding = chardet.detect(raw, include_encodings=ENCODINGS, max_bytes=len(raw))["encoding"]
        if encoding is None:
            raise ImportCode.NOT_TEXT.error(file=file)
        if not encoding.lower().startswith(("utf", "ascii")):
            notices.append(ImportCode.ENCODING_CHOSEN.problem(file=file, encoding=encoding))
    try:
        with path.open(encoding="utf-8-sig" if _is_utf8(encoding) else encoding, newline="") as text:
            yield text
    except UnicodeError:
        raise ImportCode.WRONG_ENCODING.error(file=file, encoding=encoding) from None


def _telling_lines(path: Path) -> bytes:
    """The file's first lines, and the first stretch of later ones that holds more than ASCII.

    ASCII reads alike in every encoding, and detecting a whole large file would hold up the window.
    """
    with path.open("rb") as source:
        stretches = iter(lambda: source.read(_STRETCH) + source.readline(), b"")
        return next(stretches, b"") + next((lines for lines in stretches if not lines.isascii()), b"")


def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith(("utf-8", "ascii"))


def read_delimited(path: Path, file: str, reading: Reading, progress: Progress) -> RawTable:
    check_line_count(path, file, stage(progress, 0, 0.1))
    notices: list[Problem] = []
    with open_text(path, file, reading, notices) as text:
        progress(0.3)
        top = list(islice(text, HEAD_ROWS))
        declared = re.fullmatch(r'"?sep=(.)"?[\s,;]*', top[0], re.I) if top else None
        if declared:
            top[0] = "\n"
        named = reading.separator or (declared[1] if declared else None)
        separator = SEPARATORS.get(named, named) if named else _separator(top)
        rows = _rows(chain(top, text), separator, file)
        head = list(islice(rows, HEAD_ROWS))
        header = find_header(head, file, reading)
        width, body = len(header.names), head[header.body :]
        raw = RawTable(header.names, [], np.empty(0, np.int64), notices + header.notices, laid_out=True)
        raw.comma_separated = separator == ","

        rest = stage(progress, 0.3, 1)
        regular = None
        if len(head) == HEAD_ROWS and body and not any(f'{separator} "' in line for line in top):
            regular = _read_regular(path, text.encoding, separator, body[0][0], width, rest)
        if regular is None:
            size = path.stat().st_size

            def report() -> None:
                rest(min(1, text.buffer.tell() / size))

            regular = collect(_checked(chain(body, rows), width, file, raw.short_lines, report), file, width)
        raw.columns, raw.lines = regular
    return raw


def check_line_count(path: Path, file: str, progress: Progress) -> None:
    """Refuses a file of too many lines before any of it is held in memory."""
    size = path.stat().st_size
    lines = 0
    with path.open("rb") as source:
        while block := source.read(_BLOCK):
            line_end = ord("\n" if b"\n" in block else "\r")
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == line_end))
            check_size(file, rows=lines - HEAD_ROWS)
            progress(source.tell() / size)


def _separator(top: list[str]) -> str:
    """The separator that gives the most lines the same number of cells. The header breaks a tie with decimal commas."""
    lines = [line for line in top if line.strip()]

    def agreeing(separator: str) -> int:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max("\t;|,", key=agreeing)
    records = sum(1 for _ in csv.reader(lines, delimiter=best, skipinitialspace=True))
    if not agreeing(best) or (best not in lines[0] and 4 * agreeing(best) < records):
        return _ONE_COLUMN
    if best == "," and "," not in lines[0]:
        with_comma = clean(strings(line for line in lines if "," in line))
        if pc.all(numbers.looks_numeric(with_comma)).as_py():
            return _ONE_COLUMN
    return best


def _rows(lines: Iterable[str], separator: str, file: str) -> Iterator[Row]:
    """Each record with the line on which it starts. A quote that is never closed would swallow rows, so it stops."""
    last = ""

    def remembered() -> Iterator[str]:
        nonlocal last
        for last in lines:  # noqa: UP028
            yield last

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    edges = (separator, "\n", "\r")
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if reader.line_num > line or last.count('"') % 2:
                raise ImportCode.OPEN_QUOTE.error(file=file, line=str(line)) from None
            cells = next(csv.reader([last], delimiter=separator, skipinitialspace=True))  # Text after a closing quote.
        # Two lone quotes, such as ditto marks, make one valid cell of all the rows between them.
        if reader.line_num > line and any(c.startswith(edges) and c.endswith(separator) and "\n" in c for c in cells):
            raise ImportCode.OPEN_QUOTE.error(file=file, line=str(line))
        yield line, cells


def _checked(
    rows: Iterable[Row], width: int, file: str, short_lines: list[int], report: Callable[[], None]
) -> Iterator[Row]:
    for count, (line, cells) in enumerate(rows):
        if len(cells) < width:
            short_lines.append(line)
        elif len(cells) > width and "".join(cells[width:]).strip():
            raise ImportCode.LONG_ROW.error(file=file, line=str(line), cells=len(cells), names=width)
        if count % 5000 == 0:
            report()
        yield line, cells[:width]


def _read_regular(
    path: Path, encoding: str, separator: str, first_line: int, width: int, progress: Progress
) -> tuple[list[Cells], Positions] | None:
    """Reads with Arrow a file whose every line is one full row. None for any other, which is read line by line."""
    if _may_end_inside_quotes(path):
        return None
    names = [str(position) for position in range(width)]
    try:
        with pa.OSFile(str(path)) as source:
            batches = pyarrow.csv.open_csv(
                source,
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows=first_line - 1,
                    block_size=_BLOCK,
                    encoding="utf8" if _is_utf8(encoding) else encoding,
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, TEXT),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
            columns = gathered(batches, path.stat().st_size // _BLOCK + 1, stage(progress, 0, 0.8))
    except (pa.ArrowInvalid, UnicodeError):
        return None
    if any(each(_needs_careful_reading, columns, stage(progress, 0.8, 1))):
        return None
    return columns, np.arange(first_line, first_line + len(columns[0]))


def _may_end_inside_quotes(path: Path) -> bool:
    """Arrow lets the end of the file close a quote, and so would take half a cell for the whole."""
    with path.open("rb") as source:
        source.seek(max(0, path.stat().st_size - _BLOCK))
        last_line = source.read().rpartition(b"\n")[2].rpartition(b"\r")[2]
    return last_line.count(b'"') % 2 == 1


def _needs_careful_reading(column: Cells) -> bool:
    """A cell over several lines shifts the line numbers, and Arrow takes a quote after a space for text."""
    return not column.plain and some(pc.match_substring_regex(column.distinct, r'[\r\n]|^ +"'))

"""CSV, TSV and pasted cells."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import chardet
import numpy as np
import pyarrow.compute as pc

from desktop_app.importing import numbers
from desktop_app.importing.codes import ImportCode
from desktop_app.importing.layout import HEAD_ROWS, RawTable, find_header
from desktop_app.importing.limits import check_size
from desktop_app.importing.lines import BodyReader, line_ends, pieces_of, records_of
from desktop_app.importing.recipe import SEPARATORS, Reading
from desktop_app.importing.text import clean, strings
from stats_engine.problems import Problem
from stats_engine.progress import Progress, stage

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_ONE_COLUMN = "\x1f"
_BLOCK = 1 << 20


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
        stretches = iter(lambda: source.read(_BLOCK) + source.readline(), b"")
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
        head = list(islice(records_of(chain(top, text), separator, file), HEAD_ROWS + 1))
        header = find_header(head[:HEAD_ROWS], file, reading)
        raw = RawTable(header.names, [], np.empty(0, np.int64), notices + header.notices, laid_out=True)
        raw.comma_separated = separator == ","
        if header.body == len(head):
            return raw

        line, size = max(head[header.body][0], 1 + bool(declared)), path.stat().st_size

        def tick() -> None:
            progress(0.3 + 0.7 * min(1, text.buffer.tell() / size))

        body = BodyReader(pieces_of(text, line), file, separator, len(header.names), line, tick, raw.short_lines)
        raw.columns, raw.lines = body.read(quickly=len(head) >= HEAD_ROWS)
    return raw


def check_line_count(path: Path, file: str, progress: Progress) -> None:
    """Refuses a file of too many lines before any of it is held in memory."""
    size = path.stat().st_size
    lines = 0
    with path.open("rb") as source:
        while block := source.read(_BLOCK):
            lines += line_ends(block)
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

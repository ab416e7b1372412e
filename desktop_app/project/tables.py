"""A dataset's rows as Parquet blocks in the project file."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
from sqlite_utils import Database

from desktop_app.project import events
from desktop_app.project.codes import FaultCode
from desktop_app.project.record import Entry, sha256
from stats_engine.problems import InputError, Problem
from stats_engine.progress import Progress

BLOCK_ROWS = 250_000


def encode(table: pa.Table, progress: Progress) -> list[bytes]:
    def block(start: int) -> bytes:
        progress(start / table.num_rows)
        sink = pa.BufferOutputStream()
        pq.write_table(table.slice(start, BLOCK_ROWS), sink, compression="zstd", write_statistics=False)
        return bytes(sink.getvalue())

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(block, range(0, table.num_rows, BLOCK_ROWS)))


def store(db: Database, entry: int, blocks: list[bytes]) -> None:
    for number, block in enumerate(blocks):
        db.execute("INSERT INTO blocks (entry, number, parquet) VALUES (?, ?, ?)", [entry, number, block])


def _block(db: Database, entry: Entry[events.Imported], number: int) -> bytes:
    row = db.execute(
        "SELECT CAST(parquet AS BLOB) FROM blocks WHERE entry = ? AND number = ?", [entry.number, number]
    ).fetchone()
    if row is None or sha256(row[0]) != entry.event.blocks[number]:
        raise FaultCode.BLOCK_EDITED.error(entry=entry.number, block=number + 1)
    return bytes(row[0])


def faults(db: Database, entry: Entry[events.Imported]) -> list[Problem]:
    found: list[Problem] = []
    for number in range(len(entry.event.blocks)):
        try:
            _block(db, entry, number)
        except InputError as error:
            found += error.problems
    return found


def load(db: Database, entry: Entry[events.Imported], progress: Progress) -> pa.Table:
    parts = []
    for number in range(len(entry.event.blocks)):
        progress(number / len(entry.event.blocks))
        parts.append(pq.ParquetFile(pa.BufferReader(_block(db, entry, number))).read())
    return pa.concat_tables(parts)

"""Reads files beyond and just inside the limits on size, each in a process capped at 3 GiB and two minutes. Linux.

python tests/benchmarks/import_limits.py
"""

import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

CAP_BYTES, CAP_SECONDS = 3 * 2**30, 120


def wide(columns, rows):
    def write(path):
        lines = [",".join(f"c{n}" for n in range(columns)), *[",".join(["0.5", "a"] * (columns // 2))] * rows]
        path.write_text("\n".join(lines))

    return write


def repeated(head, line, times):
    return lambda path: path.write_bytes(head + line * times)


def sparse(path):
    with path.open("wb") as file:
        file.write(b"id,x\na,1\n")
        file.truncate(4_100_000_000)


def inflating_workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=True) as sheet,
    ):
        for _ in range(410):
            sheet.write(bytes(10_000_000))


def far_corner(path):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "id")
        sheet.write(1_048_575, 4000, 1)


def repeated_cells(path):
    cell = '<table:table-cell table:number-columns-repeated="4000" office:value-type="float" office:value="1"/>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<d><table:table table:name="A">{row}</table:table></d>')


def parquet(rows, text):
    def write(path):
        import numpy as np
        import pyarrow as pa
        import pyarrow.parquet as pq

        column = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [text])
        pq.write_table(pa.table({"id": column}), path, store_schema=False)

    return write


FILES = {
    "21M rows.csv": repeated(b"id,x\n", b"a,1\n", 21_000_000),
    "21M rows, old Mac line ends.csv": repeated(b"id,x\r", b"a,1\r", 21_000_000),
    "21M rows.jsonl": repeated(b"", b'{"x":1}\n', 21_000_000),
    "21M rows.parquet": parquet(21_000_000, "a"),
    "4.1 GB.csv": sparse,
    "4.1 GB unpacked.xlsx": inflating_workbook,
    "5 GB of repeated text.parquet": parquet(1_000_000, "a" * 5000),
    "one cell in a far corner.xlsx": far_corner,
    "4 billion repeated cells.ods": repeated_cells,
    "5,002 columns.csv": wide(5002, 100),
    "1M columns.csv": wide(1_000_000, 2),
    "5,000 columns.csv": wide(5000, 100),
    "20M rows.csv": repeated(b"id,x\n", b"a,1\n", 20_000_000),
}


def read(path):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    from desktop_app.importing import Recipe, read_dataset
    from stats_engine.problems import InputError

    start = time.perf_counter()
    try:
        outcome = f"{read_dataset([path], Recipe()).info.rows:,} rows read"
    except InputError as error:
        outcome = error.problems[0].code
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{path.name:34} {outcome:22} {time.perf_counter() - start:6.2f} s {peak:5} MiB")


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            path = Path(folder, name)
            for task in ("write", "read"):
                subprocess.run([sys.executable, __file__, task, path], timeout=CAP_SECONDS, check=True)
            path.unlink()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", path]:
            FILES[Path(path).name](Path(path))
        case ["read", path]:
            read(Path(path))
        case _:
            main()

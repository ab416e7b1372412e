"""Parquet, SPSS and Stata: formats that store each column's type."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from desktop_app.importing.codes import ImportCode, at_lines
from desktop_app.importing.layout import RawTable
from desktop_app.importing.limits import check_size
from desktop_app.importing.text import TEXT, Cells, Strings, blank, positions, strings
from stats_engine.progress import Progress

_BATCH_CELLS = 200_000


def _as_text(values: pa.Array) -> Strings:
    if pa.types.is_dictionary(values.type):
        return _as_text(values.dictionary).take(values.indices)
    if pa.types.is_floating(values.type):
        values = pc.cast(values, pa.float32()) if values.type == pa.float16() else values
        # Arrow writes large whole numbers with an exponent, which would change an identifier.
        whole = pc.and_(pc.equal(pc.trunc(values), values), pc.less(pc.abs(values), 2.0**62))
        digits = pc.cast(pc.cast(pc.if_else(whole, values, None), pa.int64(), safe=False), TEXT)
        return blank(pc.coalesce(digits, pc.cast(values, TEXT)), pc.is_nan(values))
    if pa.types.is_duration(values.type):
        per_second = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[values.type.unit]
        return _as_text(pc.divide(pc.cast(pc.cast(values, pa.int64()), pa.float64(), safe=False), per_second))
    try:
        return pc.cast(values, TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, maps, and bytes that are no text.
        return strings(
            None if value is None else value.hex() if isinstance(value, bytes) else json.dumps(value, default=str)
            for value in values.to_pylist()
        )


def _gathered(batches: Iterable[pa.Table], file: str, rows: int, progress: Progress) -> RawTable:
    texts, fractions, done, size = [], set(), 0, 0
    for batch in batches:
        while any(pa.types.is_struct(kind) for kind in batch.schema.types):
            batch = batch.flatten()
        fractions |= {place for place, kind in enumerate(batch.schema.types) if _is_fraction(kind)}
        texts.append(pa.table([_as_text(column.combine_chunks()) for column in batch.columns], batch.column_names))
        done += batch.num_rows
        size += texts[-1].nbytes - 8 * batch.num_rows * batch.num_columns
        check_size(file, rows=done, unpacked=size)
        progress(min(1, done / max(rows, 1)))
    if not done:
        raise ImportCode.HEADER_ONLY.error(file=file)
    table = pa.concat_tables(texts)
    return RawTable(table.column_names, list(map(Cells, table.columns)), np.arange(1, done + 1), [], fractions)


def _is_fraction(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def read_parquet(path: Path, file: str, progress: Progress) -> RawTable:
    import pyarrow.parquet  # Deferred: most imports never need it.

    with path.open("rb") as source:
        try:
            stored = pyarrow.parquet.ParquetFile(source)
            facts = stored.metadata
            unpacked = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
            check_size(file, rows=facts.num_rows, columns=facts.num_columns, unpacked=unpacked)
            batches = stored.iter_batches(min(20_000, _BATCH_CELLS // max(facts.num_columns, 1)))
            return _gathered((pa.Table.from_batches([batch]) for batch in batches), file, facts.num_rows, progress)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError):
            raise ImportCode.DATA_FILE_DAMAGED.error(file=file, format="Parquet") from None


def _labelled(name: str, values: pa.Array, labels: dict[Any, str]) -> dict[str, pa.Array]:
    """A variable that has value labels gives two columns, since a score may need either the codes or the words."""
    if not labels:
        return {name: values}
    codes = _as_text(values)
    known = strings(_as_text(pa.array([code]))[0].as_py() for code in labels)
    words = pc.coalesce(strings(labels.values()).take(pc.index_in(codes, known)), codes)
    return {name: values, f"{name} (label)": words}


def read_statistics_file(path: Path, file: str, progress: Progress) -> RawTable:
    """SPSS or Stata. Values that the file declares missing are empty."""
    import pyreadstat

    stata = path.suffix.lower() == ".dta"
    read = pyreadstat.read_dta if stata else pyreadstat.read_sav
    declared: dict[str, list[int]] = {}

    def batches(width: int) -> Iterator[pa.Table]:
        step, done = max(1, _BATCH_CELLS // width), 0
        while True:
            data, facts = read(str(path), row_offset=done, row_limit=step, output_format="dict", user_missing=not stata)
            columns: dict[str, pa.Array] = {}
            for name, cells in data.items():
                values = pa.array(cells, from_pandas=True)
                if pa.types.is_null(values.type):
                    values = pa.nulls(
                        len(values), TEXT if facts.readstat_variable_types[name] == "string" else "double"
                    )
                if facts.readstat_variable_types[name] == "float" and pa.types.is_floating(values.type):
                    values = pc.cast(values, pa.float32())  # Widened, Stata's 0.1 would read 0.10000000149.
                for span in facts.missing_ranges.get(name, ()):
                    inside = pc.and_(pc.greater_equal(values, span["lo"]), pc.less_equal(values, span["hi"]))
                    declared.setdefault(name, []).extend((positions(inside) + done + 1).tolist())
                    values = pc.if_else(inside, None, values)
                columns |= _labelled(name, values, facts.variable_value_labels.get(name, {}))
            batch = pa.table(columns)
            if batch.num_rows:
                yield batch
            if batch.num_rows < step:
                return
            done += step

    try:
        facts = read(str(path), metadataonly=True, output_format="dict")[1]
        rows = facts.number_rows or 0
        check_size(file, rows=rows, columns=facts.number_columns)
        table = _gathered(batches(max(facts.number_columns, 1)), file, rows, progress)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise ImportCode.DATA_FILE_DAMAGED.error(file=file, format="Stata" if stata else "SPSS") from None
    code = ImportCode.DECLARED_MISSING
    table.notices += [at_lines(code, file, sorted(lines), column=name) for name, lines in declared.items() if lines]
    return table

"""The steps that reshape, label and split a table."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from desktop_app.importing import dates
from desktop_app.importing.codes import ImportCode
from desktop_app.importing.dataset import FILE, Source
from desktop_app.importing.formats import Column, new_column, stacked
from desktop_app.importing.limits import check_size
from desktop_app.importing.recipe import (
    DropSharedClusters,
    FromFileNames,
    Recipe,
    Relabel,
    Rename,
    RowNumber,
    Scale,
    SplitByCluster,
    SplitByColumn,
    SplitByDate,
    WideToLong,
)
from desktop_app.importing.table import Table
from desktop_app.importing.text import Cells, Positions, Strings, clean, combinations, positions, scalar, strings
from desktop_app.importing.typed import cell_problem, keys_of, keys_of_labels
from stats_engine.problems import InputError


def name_parts(source: Source) -> list[str]:
    """The pieces of a name such as `v2_seed3.csv`. Dashes part them only if nothing else does, to keep dates whole."""
    name = _bare_name(source)
    parts = re.findall(r"[^_/ ]+", name)
    return parts if len(parts) > 1 else re.findall(r"\d{4}-\d\d-\d\d|[^-]+", name)


def _bare_name(source: Source) -> str:
    if source.sheet and source.name.endswith(f"/{source.sheet}"):
        return source.sheet
    return source.name.removesuffix(PurePosixPath(source.name).suffix)


def file_label(source: Source, step: FromFileNames) -> str | None:
    """What the step makes of one file's name, or None if the name lacks that part."""
    parts = [_bare_name(source)] if step.part is None else name_parts(source)[step.part - 1 : step.part]
    if parts and step.digits_only:
        parts = [str(int(digits)) for digits in re.findall(r"[0-9]+", parts[0])[-1:]]
    return parts[0] if parts else None


def from_file_names(table: Table, step: FromFileNames, recipe: Recipe) -> Table:
    labels = [file_label(source, step) for source in table.sources]
    for source, label in zip(table.sources, labels, strict=True):
        if label is None and not source.joined:
            raise ImportCode.NAME_LACKS_PART.error(file=source.name, column=step.column)
    return table.adding(new_column(step.column, strings(labels).take(table.origins[FILE]), recipe))


def wide_to_long(table: Table, step: WideToLong, recipe: Recipe) -> Table:
    groups = {
        name: list(map(table.column, group)) for name, group in ({step.values_to: step.columns} | step.also).items()
    }
    rows, times = table.rows, len(step.columns)
    kept = table.without([column for group in groups.values() for column in group])
    check_size(table.file, rows=rows * times, unpacked=times * sum(c.cells.written_bytes for c in kept.columns))
    row, which = np.divmod(np.arange(rows * times), times)
    names = strings(column.info.name for column in groups[step.values_to])
    long = kept.taking(pa.array(row)).adding(new_column(step.names_to, names.take(which), recipe))
    for name, group in groups.items():
        gathered = stacked(name, group, recipe)
        long = long.adding(Column(gathered.cells.taking(which * rows + row), gathered.info))
    return long


def row_number(table: Table, step: RowNumber, recipe: Recipe) -> Table:
    dataset = table.dataset()
    groups = combinations([keys_of(dataset, name) for name in step.within], table.rows)
    order = np.argsort(groups, kind="stable")
    numbers = np.empty(table.rows, np.int64)
    numbers[order] = np.arange(table.rows) - np.searchsorted(groups[order], groups[order]) + 1
    return table.adding(new_column(step.column, pa.array(numbers), recipe))


def rename(table: Table, step: Rename) -> Table:
    column = table.column(step.column)
    renamed = column.but(name=step.to)
    table.without([column]).adding(renamed)
    return table.replacing(column, renamed)


def scale(table: Table, step: Scale) -> Table:
    column = table.column(step.column)
    return table.replacing(column, column.but(scale=column.info.scale * step.factor))


def relabel(table: Table, step: Relabel, recipe: Recipe) -> Table:
    column, dataset = table.column(step.column), table.dataset()
    info = column.info
    place = pc.index_in(keys_of(dataset, info.name), keys_of_labels(step.labels, info))
    new = clean(strings(step.labels.values())).take(place)
    text = pc.if_else(pc.is_valid(place), new, column.cells.text)
    fresh = new_column(info.name, text, recipe)
    if info.decimal or info.open_decimals or info.kind == "date":  # The other cells are still in the file's format.
        fresh = Column(fresh.cells, info).but(kind="date" if info.date_format == "serial" else fresh.info.kind)
    table = table.replacing(column, fresh.but(scale=info.scale, source=info.source, keep_case=info.keep_case))
    # How many cells hold a valid label may be an outcome, so only emptied cells are counted.
    emptied = positions(pc.and_(pc.is_valid(place), pc.is_null(new)))
    return table.noting(cell_problem(ImportCode.CELLS_EMPTIED, dataset, info, emptied)) if len(emptied) else table


def _filled_keys(table: Table, name: str) -> Strings:
    dataset = table.dataset()
    keys = keys_of(dataset, name)
    _refuse(ImportCode.SPLIT_CELL_EMPTY, table, name, positions(pc.is_null(keys)))
    return keys


def _refuse(code: ImportCode, table: Table, name: str, rows: Positions) -> None:
    if len(rows):
        raise InputError(cell_problem(code, table.dataset(), table.column(name).info, rows))


def _with_split(table: Table, name: str, splits: Strings, expected: Sequence[str], recipe: Recipe) -> Table:
    counts = {entry["values"]: entry["counts"] for entry in pc.value_counts(splits).to_pylist()}
    for split in dict.fromkeys((*expected, "test")):
        if split not in counts:
            raise ImportCode.SPLIT_PART_EMPTY.error(split=split)
        table = table.noting(ImportCode.SPLIT_MADE.problem(column=name, split=split, count=counts[split]))
    return table.adding(new_column(name, splits, recipe))


def split_by_cluster(table: Table, step: SplitByCluster, recipe: Recipe) -> Table:
    """Ranks clusters by a hash of the seed and their identifiers, so the order of the rows plays no part."""
    clusters = Cells(pc.binary_join_element_wise(*(_filled_keys(table, name) for name in step.cluster), scalar("\x1f")))
    draws = [hashlib.sha256(f"{step.seed}:{key}".encode()).digest()[:8] for key in clusters.distinct.to_pylist()]
    ranks = np.argsort(np.argsort(np.frombuffer(b"".join(draws), ">u8"), kind="stable"))
    splits = sorted(step.shares)
    ends = np.floor(np.cumsum([step.shares[split] for split in splits]) * len(ranks) + 0.5)
    drawn = strings([*splits, "test"]).take(np.searchsorted(ends, ranks, side="right"))
    return _with_split(table, step.column, clusters.recoded(drawn), splits, recipe)


def split_by_date(table: Table, step: SplitByDate, recipe: Recipe) -> Table:
    keys = Cells(keys_of(table.dataset(), step.date))
    days = keys.recoded(dates.to_iso(pc.utf8_upper(keys.distinct), "dmy"))
    if table.column(step.date).info.kind != "date":
        days = pa.nulls(table.rows, days.type)
    _refuse(ImportCode.CELL_NOT_A_DATE, table, step.date, positions(pc.is_null(days)))
    splits = pc.if_else(pc.greater_equal(days, step.test_from.isoformat()), "test", step.earlier)
    return _with_split(table, step.column, splits, [step.earlier], recipe)


def split_by_column(table: Table, step: SplitByColumn, recipe: Recipe) -> Table:
    info = table.column(step.source).info
    place = pc.index_in(_filled_keys(table, step.source), keys_of_labels(step.labels, info))
    found = set(pc.unique(place).to_pylist())
    for position, label in enumerate(step.labels):
        if position not in found:
            raise ImportCode.SPLIT_LABEL_ABSENT.error(column=info.name, label=label)
    splits = pc.fill_null(strings(step.labels.values()).take(place), "test")
    return _with_split(table, step.column, splits, list(step.labels.values()), recipe)


def drop_shared_clusters(table: Table, step: DropSharedClusters) -> Table:
    labels = keys_of_labels(step.side, table.column(step.column).info)
    on_side = pc.is_in(_filled_keys(table, step.column), labels).to_numpy()
    clusters = combinations([_filled_keys(table, name) for name in step.cluster], table.rows)
    dropped = on_side & np.isin(clusters, clusters[~on_side])
    if not dropped.any():
        return table
    notice = cell_problem(
        ImportCode.SHARED_DROPPED, table.dataset(), table.column(step.column).info, np.flatnonzero(dropped)
    )
    return table.taking(pa.array(np.flatnonzero(~dropped))).noting(notice)

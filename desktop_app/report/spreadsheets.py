"""Tables for the clipboard, CSV and xlsx. Text stays text: nothing that an analyst typed can become a formula."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from html import escape

from desktop_app.presentation.document import Cell, Column, Table


def as_text_cell(text: str) -> str:
    """Spreadsheets run a CSV or pasted cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _pasted(cell: Cell, column: Column) -> str:
    """As shown, but with signs that a spreadsheet reads as a number's."""
    if column.numeric and cell.value is not None and re.fullmatch(r"[−+]?[\d.,%\s]+", cell.text):
        return cell.text.replace("−", "-").lstrip("+")
    return as_text_cell(cell.text)


def _delimited(lines: Iterator[Sequence[object]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(lines)
    return text.getvalue()


def as_tab_separated(table: Table) -> str:
    def lines() -> Iterator[list[str]]:
        yield [as_text_cell(column.title) for column in table.columns]
        yield from (list(map(_pasted, row.cells, table.columns)) for row in table.rows)
        yield from ([as_text_cell(note)] for note in table.notes)

    return _delimited(lines(), "\t")


def as_html(table: Table) -> str:
    def cell(tag: str, text: str, column: Column, is_number: bool = False) -> str:
        # The last declaration tells Excel that the cell is text.
        style = f"text-align:{'right' if column.numeric else 'left'};padding:2px 8px" + (
            "" if is_number else r";mso-number-format:'\@'"
        )
        return f'<{tag} style="{style}">{escape(text)}</{tag}>'

    head = "".join(cell("th", column.title, column) for column in table.columns)
    body = "".join(
        "<tr>"
        + "".join(
            cell("td", c.text if c.value is None else _pasted(c, column).lstrip("'"), column, c.value is not None)
            for c, column in zip(row.cells, table.columns, strict=True)
        )
        + "</tr>"
        for row in table.rows
    )
    notes = "".join(f"<p><small>{escape(as_text_cell(note))}</small></p>" for note in table.notes)
    title = escape(as_text_cell(table.title))
    return f'<meta charset="utf-8"><p><b>{title}</b></p><table><tr>{head}</tr>{body}</table>{notes}'


def as_csv(tables: Sequence[Table]) -> bytes:
    """Every table, one under another, with unrounded numbers."""

    def lines() -> Iterator[Sequence[object]]:
        for table in tables:
            yield [as_text_cell(table.title)]
            yield [as_text_cell(column.title) for column in table.columns]
            yield from ([as_text_cell(c.text) if c.value is None else c.value for c in row.cells] for row in table.rows)
            yield from ([as_text_cell(note)] for note in table.notes)
            yield []

    return _delimited(lines(), ",").encode("utf-8-sig")


def as_xlsx(tables: Sequence[Table]) -> bytes:
    """A sheet for each table, with unrounded numbers."""
    import xlsxwriter  # Deferred: only this export needs it.

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for number, table in enumerate(tables, 1):
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", "", f"{number} {table.title}")[:31])
            for x, column in enumerate(table.columns):
                sheet.write_string(1, x, column.title, bold)
                for y, row in enumerate(table.rows, 2):
                    cell = row.cells[x]
                    sheet.write_string(y, x, cell.text) if cell.value is None else sheet.write_number(y, x, cell.value)
            sheet.autofit(400)
            sheet.write_string(0, 0, table.title, bold)
            for y, note in enumerate(table.notes, len(table.rows) + 3):
                sheet.write_string(y, 0, note)
    return content.getvalue()

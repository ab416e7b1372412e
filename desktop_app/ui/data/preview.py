"""Rows as the seal lets them be seen, with what the file says beside what Lacre read."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QHeaderView, QTableView

from desktop_app.presentation import terms
from desktop_app.presentation.language import _
from desktop_app.presentation.numbers import count
from desktop_app.presentation.recipe import describe_cell, describe_kind
from desktop_app.project.seal import Cell, Preview
from desktop_app.ui.table_view import WIDEST_COLUMN, Index, Role
from desktop_app.ui.theme import colours
from desktop_app.ui.widgets import tooltip

BLOCK_ROWS = 64
MEASURED_COLUMNS = 40


class _Rows(QAbstractTableModel):
    """Fetches a block of one column at a time, so scrolling costs the same for any number of rows."""

    def __init__(self, preview: Preview, parent: QTableView) -> None:
        super().__init__(parent)
        self._preview = preview
        self._facts = {column.name: column for column in preview.info.columns}
        self.block = lru_cache(512)(lambda column, at: preview.cells(column, at * BLOCK_ROWS, (at + 1) * BLOCK_ROWS))

    def rowCount(self, parent: Index | None = None) -> int:
        return self._preview.rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._preview.columns)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        numeric = self._preview.columns[column].kind == "number"
        return (Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role not in (Role.DisplayRole, Role.ForegroundRole, Role.ToolTipRole):
            return None
        block, offset = divmod(index.row(), BLOCK_ROWS)
        cell: Cell = self.block(index.column(), block)[offset]
        if role == Role.ForegroundRole:
            return QColor(colours().muted) if cell.sealed else None
        text = describe_cell(cell.raw, cell.parsed)
        if role == Role.DisplayRole:
            return text[:200]
        file, line = self._preview.origin(index.row())
        sealed = _("Sealed: only the shape of this cell is shown.") if cell.sealed else ""
        return tooltip(
            "\n".join(filter(None, (text[:1000], sealed, _("{file}, line {line}").format(file=file, line=line))))
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == Role.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            return count(section + 1) if role == Role.DisplayRole else None
        column = self._preview.columns[section]
        if role == Role.TextAlignmentRole:
            return self._alignment(section)
        if role == Role.ForegroundRole and column.role:
            return QColor(colours().text)
        if role != Role.DisplayRole:
            return None
        use = terms.term(terms.ROLES, column.role) if column.role else _("Not used")
        return f"{column.name}\n{use}\n{describe_kind(self._facts[column.name])}"


class RowsView(QTableView):
    def __init__(self, preview: Preview | None = None) -> None:
        super().__init__()
        self.setAccessibleName(_("Rows of the data"))
        font = QFont(self.font())
        font.setFeature(QFont.Tag("tnum"), 1)
        self.setFont(font)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(26)
        self.verticalHeader().setStyleSheet("QHeaderView::section { border: none; font-weight: 400; }")
        for header in (self.verticalHeader(), self.horizontalHeader()):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
        self.setCornerButtonEnabled(False)
        if preview:
            self.show_rows(preview)

    def show_rows(self, preview: Preview) -> None:
        old, model = self.model(), _Rows(preview, self)
        self.setModel(model)
        if old:
            old.deleteLater()
        width = self.fontMetrics().horizontalAdvance
        self.verticalHeader().setFixedWidth(width(count(preview.rows)) + 20)
        for column in range(min(model.columnCount(), MEASURED_COLUMNS)):
            cells = [describe_cell(cell.raw, cell.parsed)[:80] for cell in model.block(column, 0)]
            texts = [*model.headerData(column, Qt.Orientation.Horizontal).splitlines(), *cells]
            self.setColumnWidth(column, min(WIDEST_COLUMN, 22 + max(map(width, texts))))

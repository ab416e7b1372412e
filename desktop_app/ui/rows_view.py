"""Rows that the seal lets through, in a view that scrolls millions of them."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QTableView

from desktop_app.presentation.language import _
from desktop_app.project.seal import Cell, Preview
from desktop_app.ui.table_view import Index, Role

PAGE = 32


class RowsModel(QAbstractTableModel):
    def __init__(self, preview: Preview, parent: QTableView) -> None:
        super().__init__(parent)
        self.preview = preview
        self._page = lru_cache(256)(lambda column, page: preview.cells(column, page * PAGE, (page + 1) * PAGE))

    def rowCount(self, parent: Index | None = None) -> int:
        return self.preview.rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.preview.columns)

    def cell(self, index: Index) -> Cell:
        return self._page(index.column(), index.row() // PAGE)[index.row() % PAGE]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.cell(index).raw if role == Role.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.preview.columns[section].name
        return str(self.preview.origin(section)[1])


class RowsView(QTableView):
    def __init__(self, preview: Preview) -> None:
        super().__init__()
        self.setAccessibleName(_("Rows"))
        self.setModel(RowsModel(preview, self))
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.horizontalHeader().setDefaultSectionSize(84)
        self.verticalHeader().setDefaultSectionSize(24)

"""The panel that shows the clusters and rows behind a number."""

from PySide6.QtWidgets import QTabWidget, QWidget

from desktop_app.presentation.behind import cluster_table, target_title
from desktop_app.presentation.document import Target
from desktop_app.presentation.language import _
from desktop_app.project.findings import Findings
from desktop_app.ui.data.preview import RowsView
from desktop_app.ui.session import Session
from desktop_app.ui.table_view import TableView
from desktop_app.ui.widgets import button, clear, column, holding, label, row
from desktop_app.workflows.exploring import Behind, look_behind


class BehindPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._body = session, column()
        self.setLayout(self._body)
        self.setMinimumWidth(400)
        self.hide()

    def look(self, findings: Findings, target: Target) -> None:
        self._session.run(
            lambda project, progress: look_behind(project, findings, target, progress),
            lambda behind: self._show(target, behind),
            label=_("Finding the rows…"),
            key="behind",
        )

    def _show(self, target: Target, behind: Behind) -> None:
        clear(self._body)
        clusters, tabs = cluster_table(target, behind.breakdown), QTabWidget()
        tabs.setAccessibleName(target_title(target))
        tabs.addTab(holding(column(TableView(clusters, fill=True), label(clusters.notes[0], "hint"))), _("Clusters"))
        tabs.addTab(RowsView(behind.rows), _("Rows"))
        if target.baseline:
            tabs.addTab(RowsView(behind.disagreeing), _("Where they disagree"))
        head = row(label(target_title(target), "strong"), button(_("Close"), self.hide, "link"))
        head.setStretch(0, 1)
        self._body.addLayout(head)
        self._body.addWidget(tabs, 1)
        self.show()

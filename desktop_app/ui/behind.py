"""The panel that shows the clusters and rows behind a number."""

from PySide6.QtWidgets import QTabWidget, QWidget

from desktop_app.presentation.behind import cluster_table, target_title
from desktop_app.presentation.document import Table, Target
from desktop_app.presentation.language import _
from desktop_app.project.findings import Findings
from desktop_app.project.store import Project
from desktop_app.ui.data.preview import RowsView
from desktop_app.ui.session import Session
from desktop_app.ui.table_view import TableView
from desktop_app.ui.widgets import button, clear, column, holding, label, row
from desktop_app.workflows.exploring import Behind, look_behind
from stats_engine.progress import Progress


class BehindPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._body = session, column()
        self.setLayout(self._body)
        self.setMinimumWidth(400)
        self.hide()

    def look(self, findings: Findings, target: Target) -> None:
        def work(project: Project, progress: Progress) -> tuple[Behind, Table]:
            behind = look_behind(project, findings, target, progress)
            return behind, cluster_table(target, behind.breakdown)

        self._session.run(work, lambda found: self._show(target, *found), label=_("Finding the rows…"), key="behind")

    def _show(self, target: Target, behind: Behind, clusters: Table) -> None:
        clear(self._body)
        tabs, unfilled = QTabWidget(), {1: behind.rows, 2: behind.disagreeing}
        tabs.setAccessibleName(target_title(target))
        tabs.addTab(holding(column(TableView(clusters, fill=True), label(clusters.notes[0], "hint"))), _("Clusters"))
        tabs.addTab(RowsView(), _("Rows"))
        if target.baseline:
            tabs.addTab(RowsView(), _("Where they disagree"))

        def fill(tab: int) -> None:
            if tab in unfilled and isinstance(view := tabs.widget(tab), RowsView):
                view.show_rows(unfilled.pop(tab))

        tabs.currentChanged.connect(fill)
        head = row(label(target_title(target), "strong"), button(_("Close"), self.hide, "link"))
        head.setStretch(0, 1)
        self._body.addLayout(head)
        self._body.addWidget(tabs, 1)
        self.show()

"""Buttons that put right what the blind check found, each by adding an import step."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from desktop_app.presentation import numbers
from desktop_app.presentation.language import _
from desktop_app.project.seal import Draft
from desktop_app.project.store import Project
from desktop_app.ui.session import Session
from desktop_app.ui.widgets import button
from desktop_app.workflows import remedies as use_cases
from stats_engine import Census, Problem, Protocol
from stats_engine.codes import TableFault
from stats_engine.progress import Progress


def _remedy(session: Session, text: str, work: Callable[[Project, Progress], Draft | None]) -> QWidget:
    def done(draft: Draft | None) -> None:
        session.edit_draft(draft or session.draft)

    return button(text, lambda: session.run(work, done, label=_("Reading the data again…")))


def remedies(session: Session, problem: Problem) -> list[QWidget]:
    draft = session.draft
    if problem.code == TableFault.UNIT_MISMATCH:
        column, factor = str(problem.details["column"]), float(str(problem.details["factor"]))
        text = _("Multiply by {factor}").format(factor=numbers.plain(factor))
        return [_remedy(session, text, lambda project, progress: use_cases.convert(project, column, factor, progress))]
    if problem.code == TableFault.KEY_REPEATED and not session.history.freezes:
        return [
            _remedy(
                session,
                _("Each row is a unit"),
                lambda project, progress: use_cases.number_rows(project, draft, progress),
            )
        ]
    if not session.history.freezes and session.history.data and problem.field == ("estimand", "cluster"):
        return [
            _remedy(
                session,
                _("Every row is independent"),
                lambda project, progress: use_cases.number_rows(project, draft, progress),
            )
        ]
    return []


def shared_cluster_remedies(session: Session, protocol: Protocol, census: Census) -> list[QWidget]:
    return []

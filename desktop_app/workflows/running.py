"""The whole path in one step: what `lacre run` does, and what dropping the week's file on a project does."""

from collections.abc import Sequence
from pathlib import Path

from desktop_app.importing import Recipe, read_dataset, typed_frame
from desktop_app.project.codes import StepCode
from desktop_app.project.findings import Findings
from desktop_app.project.history import History
from desktop_app.project.store import Project
from desktop_app.workflows.checking import Checked, check_table
from desktop_app.workflows.data import keep_dataset, saved_recipe
from desktop_app.workflows.freezing import freeze
from desktop_app.workflows.opening import Declared, open_test
from stats_engine import Protocol, column_uses
from stats_engine.progress import Progress, stage


def check_files(
    history: History, protocol: Protocol, paths: Sequence[Path], recipe: Recipe, progress: Progress
) -> Checked:
    """Reads and checks files without touching a project, so bad input leaves nothing behind."""
    dataset = read_dataset(paths, recipe, stage(progress, 0, 0.6))
    frame = typed_frame(dataset, column_uses(protocol), stage(progress, 0.6, 0.8))
    return check_table(history, protocol, dataset, frame, stage(progress, 0.8, 1))


def run(
    project: Project,
    checked: Checked,
    paths: Sequence[Path],
    declared: Declared,
    progress: Progress,
    amendment_reason: str | None = None,
) -> Findings:
    """Imports checked files, freezes or amends, and opens the test."""
    keep_dataset(project, checked.dataset, paths, stage(progress, 0, 0.3))
    project.keep_typed(checked.dataset, checked.frame, column_uses(checked.protocol))
    if checked.protocol != project.history.protocol:
        freeze(project, checked.protocol, checked, unseen=declared.unseen, reason=amendment_reason)
        project.save_settings(draft=checked.protocol.to_dict())
    return open_test(project, checked, declared, stage(progress, 0.3, 1))


def add_run(project: Project, paths: Sequence[Path], progress: Progress) -> Findings:
    """Logs new files under the frozen protocol and the saved import steps."""
    if (protocol := project.history.protocol) is None:
        raise StepCode.NOT_FROZEN_YET.error()
    checked = check_files(project.history, protocol, paths, saved_recipe(project), stage(progress, 0, 0.4))
    return run(project, checked, paths, Declared(), stage(progress, 0.4, 1))

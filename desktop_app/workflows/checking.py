"""The blind check: whether a protocol can run on a table, with no outcome shown and nothing logged."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from desktop_app.importing import Dataset, locate
from desktop_app.project.history import History, Thresholds
from desktop_app.project.store import Project
from stats_engine import SPLITS, Census, Protocol, check, choose_thresholds, column_uses, row_splits
from stats_engine.codes import ProtocolFault, TableFault
from stats_engine.problems import InputError, Problem
from stats_engine.progress import Progress, stage, unwatched
from stats_engine.protocol.model import Score


@dataclass(frozen=True)
class Checked:
    """A table that passed. It stays inside the use cases: panes get only its census."""

    protocol: Protocol
    dataset: Dataset
    frame: pd.DataFrame
    census: Census
    thresholds: Thresholds

    def rows(self, split: str = "test") -> pd.DataFrame:
        return rows_of(self.frame, self.protocol, split)


def rows_of(frame: pd.DataFrame, protocol: Protocol, split: str = "test") -> pd.DataFrame:
    return frame[row_splits(frame, protocol) == SPLITS.index(split)] if protocol.columns.split else frame


def placed(problem: Problem, **place: str) -> Problem:
    """A problem that also says in which file, and at which line or key, it was found."""
    return problem.model_copy(update={"details": problem.details | place})


@contextmanager
def locating(dataset: Dataset) -> Iterator[None]:
    """Adds the file, and the line where there is one, to the engine's problems."""

    def located(problem: Problem) -> Problem:
        if not problem.rows:
            return problem
        file, line = locate(dataset, problem.rows[0])
        return placed(problem, at_file=file, at_line=str(line))

    try:
        yield
    except InputError as error:
        raise InputError(*map(located, error.problems)) from error


def check_table(
    history: History,
    protocol: Protocol,
    dataset: Dataset,
    frame: pd.DataFrame,
    progress: Progress,
    split: str = "test",
) -> Checked:
    """Frozen thresholds stay as they are, so a later batch may come without calibration rows. Others are chosen."""
    if protocol.runs and not protocol.columns.run:
        raise ProtocolFault.NEEDS_COLUMN_ROLE.error(field=("columns", "run"), role="run")
    cuts = _kept_thresholds(history, protocol)

    def with_chosen(names: set[str]) -> Thresholds:
        scores = tuple(score for score in protocol.scores if score.threshold and score.name in names)
        chosen = (
            choose_thresholds(frame, protocol.model_copy(update={"scores": scores, "hypotheses": ()})) if scores else ()
        )
        frozen = {(cut.score, cut.system, cut.seed) for cut in cuts}
        return cuts + tuple(cut for cut in chosen if (cut.score, cut.system, cut.seed) not in frozen)

    names = {score.name for score in protocol.scores}
    with locating(dataset):
        cuts = with_chosen(names - {cut.score for cut in cuts})
        try:
            census = check(frame, protocol, split=split, thresholds=cuts, progress=progress)
        except InputError as error:
            if not any(problem.code == TableFault.THRESHOLD_NOT_FROZEN for problem in error.problems):
                raise
            cuts = with_chosen(names)  # The table has a system that the freeze did not know.
            census = check(frame, protocol, split=split, thresholds=cuts, progress=progress)
    return Checked(protocol, dataset, frame, census, cuts)


def check_project(project: Project, protocol: Protocol, progress: Progress = unwatched, split: str = "test") -> Checked:
    frame = project.frame(column_uses(protocol), progress=stage(progress, 0, 0.7))
    return check_table(project.history, protocol, project.dataset(), frame, stage(progress, 0.7, 1), split)


def _kept_thresholds(history: History, protocol: Protocol) -> Thresholds:
    """The thresholds already frozen for the scores whose rule and inputs an amendment leaves alone."""
    frozen = history.protocol
    if frozen is None:
        return ()

    def basis(owner: Protocol, score: Score) -> tuple[object, ...]:
        inputs = (score.name, score.threshold, score.outcome_columns, score.positive, score.reduce)
        return (*inputs, owner.columns, owner.splits, owner.exclusions, owner.unit_key, owner.expected.seeds)

    before = [basis(frozen, score) for score in frozen.scores]
    unchanged = {score.name for score in protocol.scores if basis(protocol, score) in before}
    return tuple(cut for cut in history.frozen_thresholds if cut.score in unchanged)

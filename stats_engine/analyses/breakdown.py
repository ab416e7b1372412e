"""What lies behind one number: its clusters, and the rows of the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from stats_engine.analyses import missing
from stats_engine.analyses.cohorts import Cohort, Roll, expected_roll, paired_roll
from stats_engine.analyses.fits import Fit, Part, fit_pass
from stats_engine.arrays import Bools, Floats, Ints, finite, stable_order, totals
from stats_engine.codes import TableFault
from stats_engine.columns import match_labels
from stats_engine.preparation import Run, arithmetic, prepare
from stats_engine.progress import Meter, Progress, unwatched
from stats_engine.protocol.model import Protocol, Score
from stats_engine.results import FrozenThreshold, GroupLevel

MOST_CLUSTERS = 2000


class ClusterShare(NamedTuple):
    label: str
    units: int
    estimate: float | None
    """The score, or the paired difference, in this cluster alone."""
    influence: float | None
    """The estimate without this cluster, minus the full estimate."""


@dataclass(frozen=True)
class Breakdown:
    clusters: tuple[ClusterShare, ...]
    """The most influential first."""
    rows: Ints
    """Positions in the table, those of missing results included."""
    disagreeing_rows: Ints
    """Both systems' rows for the paired units on which they differ."""


def _alone(score: Score, part: Part, clusters: Ints) -> Floats:
    if (known := part.statistic.alone(clusters)) is not None:
        return known
    sample, order = part.sample, stable_order(part.sample.cluster)
    starts, ends = (np.searchsorted(sample.cluster[order], clusters + step) for step in (0, 1))
    values = np.full(len(clusters), np.nan)
    for place in np.flatnonzero(ends > starts):
        one = sample.as_one_cluster(order[starts[place] : ends[place]])
        values[place] = fit_pass(score, part.source, one).statistic.estimate
    return values


def cluster_scores(fit: Fit, clusters: Ints) -> Floats:
    """The score in each of these clusters alone, over the passes in which it is defined; NaN if in none."""
    values = np.array([_alone(fit.score, part, clusters) for part in fit.parts])
    known = np.isfinite(values)
    mean: Floats = np.array(fit.mix) @ np.where(known, values, 0) / (np.array(fit.mix) @ known)
    return mean


def _fits(score: Score, cohorts: list[Cohort], roll: Roll, meter: Meter) -> list[Fit]:
    if cohorts[0].study.protocol.missing.count_as == "worst" and any(cohort.missing.any() for cohort in cohorts):
        full = expected_roll(cohorts) if len(cohorts) > 1 else cohorts[0].full_roll
        if all(found := [missing.cases(cohort, score, full, meter) for cohort in cohorts]):
            return [one.worst for one in found if one]
    return [
        Fit(score, roll, [fit_pass(score, c.passes[place], c.sample(place, roll)) for place in c.ran]) for c in cohorts
    ]


def _shares(fits: list[Fit]) -> tuple[ClusterShare, ...]:
    roll, signs = fits[0].roll, (1, -1)
    influence = np.sum([sign * fit.deviations for sign, fit in zip(signs, fits, strict=False)], axis=0)
    size = np.abs(influence)
    shown = np.argsort(-np.where(np.isnan(size), np.inf, size), kind="stable")[:MOST_CLUSTERS]
    alone = np.sum([sign * cluster_scores(fit, shown) for sign, fit in zip(signs, fits, strict=False)], axis=0)
    units = np.bincount(roll.cluster_of(np.flatnonzero(roll.units)))[shown].tolist()
    return tuple(map(ClusterShare, roll.labels(shown), units, map(finite, alone), map(finite, influence[shown])))


def _disagreeing(cohorts: list[Cohort], roll: Roll) -> Bools:
    """The units whose mean answer differs, or whose share of right answers does."""
    units, means = len(roll.units), []
    for cohort in cohorts:
        samples = [cohort.sample(place, roll) for place in cohort.ran]
        answers = [
            [totals(s.unit, s.share * x, units) for x in (s.value, (s.value == s.reference) * bool(s.classes))]
            for s in samples
        ]
        means.append(np.mean(answers, axis=0))
    return np.asarray(~np.isclose(means[0], means[1], rtol=1e-12, atol=0).all(axis=0))


def _members(run: Run, group: GroupLevel | None) -> Bools:
    if group is None:
        return np.ones(len(run.study.units), bool)
    declared = next((one.levels for one in run.study.protocol.groups if one.column == group.column), ())
    if (place := match_labels([group.level], declared)[0]) < 0:
        raise TableFault.RESULT_UNKNOWN.error(name=f"{group.column} = {group.level}")
    members: Bools = run.levels[group.column] == place
    return members


def find_run(runs: list[Run], label: str | None) -> Run:
    """The only run needs no name."""
    found = [run for run in runs if not label or run.study.run == label]
    if len(found) != 1:
        raise TableFault.RESULT_UNKNOWN.error(name=label or str(runs[0].study.protocol.columns.run))
    return found[0]


def find_score(protocol: Protocol, name: str) -> Score:
    if name not in (score.name for score in protocol.scores):
        raise TableFault.RESULT_UNKNOWN.error(name=name)
    return protocol.score(name)


def explain(
    table: pd.DataFrame,
    protocol: Protocol,
    *,
    thresholds: Sequence[FrozenThreshold] | None,
    score: str,
    system: str | None = None,
    baseline: str | None = None,
    group: GroupLevel | None = None,
    run: str | None = None,
    split: str = "test",
    progress: Progress = unwatched,
) -> Breakdown:
    """The clusters and rows behind a score, or behind its paired difference from `baseline`."""
    meter = Meter(progress)
    with arithmetic():
        chosen = find_score(protocol, score)
        own = find_run(prepare(table, protocol, split, thresholds, meter).runs, run)
        study, outcomes, members = own.study, own.outcomes(chosen), _members(own, group)
        names = [system] if baseline is None else [system, baseline]
        cohorts = [Cohort(outcomes, study.system(name), members) for name in names]
        roll = cohorts[0].roll if baseline is None else paired_roll(cohorts)
        meter.tick()
        shares = _shares(_fits(chosen, cohorts, roll, meter)) if roll.size else ()
        differ = _disagreeing(cohorts, roll) if baseline and roll.size else np.zeros_like(members)
    passes = np.concatenate([study.passes_of(cohort.system) for cohort in cohorts])
    rows = np.isin(study.row_cell // len(study.units), passes) & members[study.row_unit]
    progress(1.0)
    return Breakdown(shares, np.sort(study.rows[rows]), np.sort(study.rows[rows & differ[study.row_unit]]))

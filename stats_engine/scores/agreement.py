"""Agreement among raters. The rows are single ratings, and every rated frame has at least two."""

import numpy as np

from stats_engine.arrays import Floats, Ints, dense_ranks, totals
from stats_engine.protocol.model import Score
from stats_engine.scores.kind import SIGNED, Kind
from stats_engine.scores.statistic import Sample, Statistic, Sums


def _panels(sample: Sample) -> tuple[Ints, Floats]:
    """The frame of each rating, and how many ratings that frame has."""
    assert sample.frame is not None
    frame, _ = dense_ranks(sample.frame)
    return frame, np.bincount(frame).astype(float)[frame]


def _from_frame_mean(values: Floats, frame: Ints, panel: Floats) -> Floats:
    return values - np.bincount(frame, values)[frame] / panel


def _alpha(sample: Sample, score: Score) -> Statistic:
    """Krippendorff's alpha: one minus the disagreement within frames over that between any two ratings.

    The ordinal distance is that between mid-ranks, which resamples take from the full sample.
    """
    frame, panel = _panels(sample)
    level, levels = dense_ranks(sample.value)
    if score.scale == "nominal":
        alike, _ = dense_ranks(frame * levels + level)
        apart = (panel - np.bincount(alike)[alike]) / (panel - 1)
        margins = [sample.by_class(level, levels)]
    else:
        values = sample.value
        if score.scale == "ordinal":
            weights = totals(level, sample.weight, levels)
            values = (np.cumsum(weights) - weights / 2)[level]
        values = values - sample.centre(values)
        apart = _from_frame_mean(values, frame, panel) ** 2 * panel / (panel - 1)
        margins = [sample.total(values), sample.total(values * values)]

    def formula(t: Floats) -> Floats:
        ratings, weight, observed = t[:3]
        if score.scale == "nominal":
            expected = (t[3:] * (t[3:].sum(axis=0) - t[3:])).sum(axis=0) / weight
        else:
            expected = t[4] - t[3] ** 2 / weight
        alpha: Floats = 1 - (1 - 1 / ratings) * observed / expected
        return alpha

    sums = [sample.cluster_units, sample.cluster_weight, sample.total(apart), *margins]
    return Sums(sums, formula, sample.cluster_weight)


def _rater_icc(sample: Sample, score: Score) -> Statistic:
    """ICC(2,1) by Henderson's first method, which is the two-way analysis of variance when the panel is complete."""
    assert sample.rater is not None
    frame, panel = _panels(sample)
    rater, raters = dense_ranks(sample.rater)
    values = sample.value - sample.centre(sample.value)

    def formula(t: Floats) -> Floats:
        # Weights are rescaled to count units, so that neither their scale nor repeated frames matter.
        ratings, frames, panels, squares, within_frames = t[1:6] * (t[0] / t[2])
        counts, sums = np.split(t[6:] * (t[0] / t[2]), 2)
        rater_and_error = within_frames / (ratings - frames)
        within_raters = squares - (sums * sums / np.where(counts > 0, counts, 1)).sum(axis=0)
        unit_and_error = within_raters / (ratings - np.count_nonzero(counts, axis=0))
        per_frame, per_rater = panels / ratings, (counts * counts).sum(axis=0) / ratings
        spread = squares - sums.sum(axis=0) ** 2 / ratings
        error = (ratings - per_frame) * unit_and_error + (ratings - per_rater) * rater_and_error - spread
        unit = unit_and_error - error / (ratings - per_frame - per_rater + 1)
        icc: Floats = unit / (unit + rater_and_error)
        return icc

    sums = [
        totals(sample.cluster, sample.share / panel, sample.clusters),
        sample.cluster_weight,
        *map(sample.total, (1 / panel, panel, values * values, _from_frame_mean(values, frame, panel) ** 2)),
        sample.by_class(rater, raters),
        sample.by_class(rater, raters, sample.weight * values),
    ]
    return Sums(sums, formula, sample.cluster_weight)


KINDS = {
    "krippendorff_alpha": Kind("raters", ("value",), ("scale", "range"), _alpha, limits=SIGNED),
    "rater_icc": Kind("raters", ("value",), ("range",), _rater_icc, limits=SIGNED),
}

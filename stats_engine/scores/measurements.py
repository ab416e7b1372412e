"""Agreement between a measurement and its reference. An error is the prediction minus the reference."""

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.protocol.model import Score
from stats_engine.scores.classification import PAIR, RATE
from stats_engine.scores.kind import NOT_NEGATIVE, SIGNED, Build, Kind, averaging
from stats_engine.scores.statistic import Sample, Statistic, Sums

OPTIONS = ("range",)
AGREEMENT_Z = 1.96


def _errors(sample: Sample) -> Floats:
    return sample.value - sample.reference


def _within(sample: Sample, score: Score) -> tuple[Floats, None]:
    # In binary, 1.1 - 1.0 is a little over 0.1. An error that equals the tolerance in decimals is within it.
    slack = 4 * np.spacing(np.maximum(np.abs(sample.value), np.abs(sample.reference)))
    return (np.abs(_errors(sample)) <= (score.tolerance or 0.0) + slack).astype(float), None


def _rmse(sample: Sample, score: Score) -> Statistic:
    sums = [sample.total(_errors(sample) ** 2), sample.cluster_weight]
    return Sums(sums, lambda t: np.sqrt(np.maximum(t[0], 0) / t[1]), sample.cluster_weight)


def _moments(sample: Sample, values: Floats) -> tuple[float, list[Floats]]:
    """The centre, and each cluster's weighted sum and sum of squares about it."""
    centre = sample.centre(values)
    centred = values - centre
    return centre, [sample.total(centred), sample.total(centred * centred)]


def _variance(weight: Floats, total: Floats, squares: Floats) -> Floats:
    return np.maximum(squares / weight - (total / weight) ** 2, 0)


def _typical_error(sample: Sample, score: Score) -> Statistic:
    """Hopkins' typical error: the standard deviation of the errors over the square root of 2."""
    sums = [sample.cluster_units, sample.cluster_weight, *_moments(sample, _errors(sample))[1]]
    return Sums(sums, lambda t: np.sqrt(_variance(*t[1:]) * t[0] / (t[0] - 1) / 2), sample.cluster_weight)


def limit_of_agreement(sign: int) -> Build:
    """Bland and Altman's limits for repeated measures, from a one-way analysis of the errors by cluster."""

    def build(sample: Sample, score: Score) -> Statistic:
        centre, (total, squares) = _moments(sample, _errors(sample))
        weight, units = sample.cluster_weight, sample.cluster_units
        explained = total * total / np.where(weight > 0, weight, 1)

        def formula(t: Floats) -> Floats:
            weight, total, squares, explained, weight_squares, clusters, units, unit_squares = t
            between = _variance(weight, total, explained) / (1 - weight_squares / weight**2)
            # The share of the variance within clusters that the variance between them has not already counted.
            fresh = (units - (clusters - 1) / (1 - unit_squares / units**2)) / (units - clusters)
            within = np.maximum(squares - explained, 0) / weight * np.where(units - clusters > 0.5, fresh, 1)
            limit: Floats = centre + total / weight + sign * AGREEMENT_Z * np.sqrt(between + within)
            return limit

        sums = [weight, total, squares, explained, weight**2, (weight > 0).astype(float), units, units**2]
        statistic = Sums(sums, formula, weight)
        statistic.origin = centre
        return statistic

    return build


def _concordance(*, unbiased: bool) -> Build:
    """Twice the covariance, over itself plus the mean squared error.

    That is Lin's coefficient. With the covariance over n - 1 it is ICC(2,1) of the two measurements.
    """

    def build(sample: Sample, score: Score) -> Statistic:
        bias, errors = _moments(sample, _errors(sample))
        _, pairs = _moments(sample, sample.value + sample.reference)

        def formula(t: Floats) -> Floats:
            of_errors, of_pairs = _variance(t[1], t[2], t[3]), _variance(t[1], t[4], t[5])
            together = (of_pairs - of_errors) / 2 * (t[0] / (t[0] - 1) if unbiased else 1)
            concordance: Floats = together / (together + of_errors + (bias + t[2] / t[1]) ** 2)
            return concordance

        return Sums([sample.cluster_units, sample.cluster_weight, *errors, *pairs], formula, sample.cluster_weight)

    return build


KINDS = {
    "bias": averaging("measurements", PAIR, OPTIONS, lambda s, _: (_errors(s), None), direction="closer_to_zero"),
    "mae": averaging(
        "measurements", PAIR, OPTIONS, lambda s, _: (np.abs(_errors(s)), None), direction="lower", limits=NOT_NEGATIVE
    ),
    "rmse": Kind("measurements", PAIR, OPTIONS, _rmse, "lower", NOT_NEGATIVE),
    "within_tolerance": averaging("measurements", PAIR, ("tolerance", *OPTIONS), _within, **RATE),
    "typical_error": Kind("measurements", PAIR, OPTIONS, _typical_error, "lower", NOT_NEGATIVE),
    "loa_lower": Kind("measurements", PAIR, OPTIONS, limit_of_agreement(-1), "closer_to_zero"),
    "loa_upper": Kind("measurements", PAIR, OPTIONS, limit_of_agreement(1), "closer_to_zero"),
    "ccc": Kind("measurements", PAIR, OPTIONS, _concordance(unbiased=False), limits=SIGNED),
    "icc": Kind("measurements", PAIR, OPTIONS, _concordance(unbiased=True), limits=SIGNED),
}

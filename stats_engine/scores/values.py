"""Scores of one column of values."""

from stats_engine.arrays import Floats
from stats_engine.protocol.model import Score
from stats_engine.scores.kind import NOT_NEGATIVE, SHARE, Kind, average, averaging
from stats_engine.scores.quantiles import InterquartileMean, Quantile
from stats_engine.scores.statistic import Sample, Statistic, quotient

VALUE = ("value",)
NUMERIC = ("range", "terms")


def _values(sample: Sample, score: Score) -> tuple[Floats, None]:
    return sample.value, None


def _limited(statistic: Statistic, values: Floats) -> Statistic:
    """Values that are never negative have no negative mean, and a mean of noughts and ones is a rate."""
    if values.min() == 0 and values.max() == 1 and not (values * (1 - values)).any():
        statistic.limits = SHARE
    elif values.min() >= 0:
        statistic.limits = NOT_NEGATIVE
    return statistic


def _mean(sample: Sample, score: Score) -> Statistic:
    return _limited(average(sample, sample.value), sample.value)


def _iqm(sample: Sample, score: Score) -> Statistic:
    return _limited(InterquartileMean(sample), sample.value)


def _ratio(sample: Sample, score: Score) -> Statistic:
    statistic = quotient(sample.total(sample.value), sample.total(sample.reference))
    statistic.limits = NOT_NEGATIVE if sample.value.min() >= 0 else None
    return statistic


KINDS = {
    "proportion": averaging(
        "value", VALUE, ("positive", "threshold", "terms"), _values, limits=SHARE, is_rate=True, binary=True
    ),
    "mean": Kind("value", VALUE, NUMERIC, _mean, outcome=_values),
    "median": Kind("value", VALUE, NUMERIC, lambda sample, _: Quantile(sample, 0.5)),
    "quantile": Kind("value", VALUE, ("q", *NUMERIC), lambda sample, score: Quantile(sample, score.q or 0.5)),
    "iqm": Kind("value", VALUE, NUMERIC, _iqm),
    "ratio": Kind("value", ("value", "denominator"), ("terms",), _ratio),
}

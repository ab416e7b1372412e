"""Adjusts the p-values of a family of hypotheses."""

from collections.abc import Sequence

import numpy as np

from stats_engine.inference.claims import boundary


def adjust(p_values: Sequence[float], method: str) -> list[float]:
    p = np.array(p_values, float)
    order, count = np.argsort(p), len(p)
    if method == "bonferroni":
        p *= count
    elif method == "holm":
        p[order] = np.maximum.accumulate(p[order] * np.arange(count, 0, -1))
    elif method == "benjamini_hochberg":
        p[order] = np.minimum.accumulate((p[order] * count / np.arange(1, count + 1))[::-1])[::-1]
    return [min(value, 1.0) for value in p.tolist()]


def critical_p(others: Sequence[float], method: str, alpha: float) -> float:
    """The largest raw p-value that passes after adjustment, while the rest of the family keep theirs."""

    def passes(p: float) -> bool:
        return adjust([p, *others], method)[0] <= alpha

    return alpha if passes(alpha) else boundary(passes, 0.0, alpha, 40)

"""The worst and best cases of a claim about a score's size."""

import numpy as np
import pandas as pd

from stats_engine import Protocol, evaluate


def test_they_lie_on_either_side_of_the_difference_that_is_judged():
    rng = np.random.default_rng(1)
    keys = pd.DataFrame({"athlete": np.arange(120) // 6, "attempt": np.arange(120), "plate": rng.normal(40, 5, 120)})
    systems = (
        keys.assign(system=name, camera=keys["plate"] + rng.normal(bias, 1, 120))
        for name, bias in (("a", 1), ("b", -3))
    )
    table = pd.concat(systems, ignore_index=True)
    table.loc[[3, 50, 130, 200], "camera"] = np.nan
    estimand = {
        "population": "p",
        "cluster": ["athlete"],
        "unit": ["attempt"],
        "dataset_view": "v",
        "reference_tier": "r",
    }
    spec = {
        "title": "t",
        "estimand": estimand,
        "columns": {"system": "system"},
        "scores": [
            {"name": "s", "kind": "bias", "direction": "closer_to_zero", "reference": "plate", "prediction": "camera"}
        ],
        "hypotheses": [{"name": "h", "score": "s", "system": "a", "baseline": "b", "claim": "superior"}],
    }
    (found,) = evaluate(table, Protocol.from_dict(spec)).comparisons
    assert found.best_case < found.magnitude.estimate < found.worst_case < 0 < found.absolute.estimate

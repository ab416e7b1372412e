"""Do studies of the size that `plan` asks for have the width and the power that it promises?

    python -m tests.benchmarks.planning_accuracy

It passes when every power is within 5 points of the simulated one, and every width within 12%.
"""

import numpy as np
import pandas as pd

from stats_engine import Assumptions, plan
from tests.benchmarks.coverage_studies import Draw, analyse, arguments, in_parallel, print_table
from tests.stats_engine.studies import versus

CASES = {
    "mean, few clusters": Assumptions(None, 1, 0.3, 10, 0.6),
    "mean, many clusters": Assumptions(None, 1, 0.1, 5, 0.2),
    "paired difference": Assumptions(None, 2, 0.2, 8, 0.7),
    "rate 50% against 35%": Assumptions(0.5, None, 0.2, 10, 0.15),
    "rate 80% against 70%": Assumptions(0.8, None, 0.1, 10, 0.1),
    "rate 95% against 88%": Assumptions(0.95, None, 0.1, 20, 0.07),
    "rate 80% against 70%, one unit each": Assumptions(0.8, None, 0.0, 1, 0.1),
}


def one_study(rng, name, clusters):
    a = CASES[name]
    draw, claim = Draw.of(rng, clusters, a.units_per_cluster), {"name": "h", "claim": "different"}
    if a.rate:
        size = 1 / max(a.icc, 1e-9) - 1
        chance = rng.beta(a.rate * size, (1 - a.rate) * size, clusters)[draw.athlete]
        claim |= {"score": "proportion", "target": a.rate - a.effect}
        return analyse(draw.table(call=rng.random(len(chance)) < chance), rng, "proportion", hypotheses=[claim])
    values = a.effect + draw.noise(a.sd * a.icc**0.5, a.sd * (1 - a.icc) ** 0.5)
    if "paired" not in name:
        return analyse(draw.table(height=values), rng, "mean", hypotheses=[claim | {"score": "mean", "target": 0}])
    old = draw.noise(3, 3)
    table = pd.concat([draw.table(system="old", height=old), draw.table(system="new", height=old + values)])
    return analyse(table, rng, "mean", columns={"system": "system"}, hypotheses=[versus("mean")])


def measure(name, replicates, seed):
    rng, planned = np.random.default_rng(seed), plan(CASES[name])
    point = next(point for point in planned.points if point.clusters == planned.clusters_needed)
    found = [one_study(rng, name, point.clusters).comparisons[0] for _ in range(replicates)]
    width = np.median([one.absolute.high - one.absolute.low for one in found])
    return point, width, np.mean([one.verdict == "supported" for one in found])


def main():
    args = arguments(__doc__, CASES, 2000)
    found = in_parallel(measure, [(name, args.replicates, args.seed) for name in args.only])
    rows = [
        [cell[0], point.clusters, f"{point.width:.3f}", f"{width:.3f}", f"{point.power:.1%}", f"{power:.1%}"]
        for cell, (point, width, power) in found.items()
    ]
    print_table(["Case", "Clusters", "Planned width", "Simulated", "Planned power", "Simulated"], rows)
    return int(
        any(abs(p.power - power) > 0.05 or abs(p.width / width - 1) > 0.12 for p, width, power in found.values())
    )


if __name__ == "__main__":
    raise SystemExit(main())

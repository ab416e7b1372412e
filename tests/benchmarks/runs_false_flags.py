"""How often is a change flagged between two runs of an unchanged panel, and how often is a real one found?

    python -m tests.benchmarks.runs_false_flags

It passes when no false-flag rate exceeds 6%, under either comparison and either cluster.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.benchmarks.coverage_studies import arguments, in_parallel, print_table
from tests.stats_engine.studies import run, score

PANELS = {"5x2x3": (5, 2, 3), "10x2x3": (10, 2, 3), "20x3x4": (20, 3, 4)}
"""Prompts, models and repeats."""
CLUSTERS = {"prompt + model": ("prompt", "model"), "prompt": ("prompt",)}
WORLDS = {"unchanged": (1.0, 0.0), "unchanged, prompts alike": (0.0, 0.0), "changed": (1.0, 0.5)}
"""How much the prompts and models differ, and the change between the runs, both in log odds."""


def two_runs(rng, shape, spread, change):
    prompt, model, repeat = np.indices(shape).reshape(3, -1)
    cells = rng.normal(0, 1, (shape[0], 1)) + rng.normal(0, 0.5, shape[1]) + rng.normal(0, 0.6, shape[:2])
    keys = {"prompt": prompt, "model": model, "repeat": repeat, "weight": rng.integers(1, 4, shape[0])[prompt]}
    chances = [expit(spread * cells[prompt, model] - 0.3 + week * change) for week in (0, 1)]
    return pd.concat(
        pd.DataFrame(keys | {"week": week, "points": 100 * (rng.random(len(chance)) < chance)})
        for week, chance in enumerate(chances)
    )


def measure(panel, cluster, world, replicates, seed):
    """The percentage flagged by the combined and by the paired comparison, among the inferential deltas."""
    rng, flags = np.random.default_rng(seed), []
    for _ in range(replicates):
        (delta,) = run(
            two_runs(rng, PANELS[panel], *WORLDS[world]),
            score("mean", value="points"),
            cluster=CLUSTERS[cluster],
            unit=["model", "repeat"],
            columns={"run": "week", "weight": "weight"},
            inference={"resamples": 500},
            runs={"preset": "STATS-1.0", "prompt": "prompt", "model": "model"},
        ).run_deltas
        if delta.inferential:
            flags.append([delta.significant, bool(delta.other) and not delta.other.low <= 0 <= delta.other.high])
    return 100 * np.mean(flags, axis=0)


def main():
    args = arguments(__doc__, PANELS, 4000)
    designs = [(panel, cluster) for panel in args.only for cluster in CLUSTERS]
    found = in_parallel(measure, [(*d, world, args.replicates, args.seed) for d in designs for world in WORLDS])
    rows = [[*d, *("{:.1f} / {:.1f}".format(*v) for cell, v in found.items() if cell[:2] == d)] for d in designs]
    print_table(["Panel", "Cluster", *WORLDS], rows)
    print("\nEach cell: % flagged, combined / paired.")
    return int(max(max(rates) for cell, rates in found.items() if cell[2] != "changed") > 6)


if __name__ == "__main__":
    raise SystemExit(main())

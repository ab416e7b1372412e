"""Times every kind of score and every analysis against AUC on the same table.

    python -m tests.benchmarks.engine_speed [--units 50000] [--clusters 200] [--resamples 9999]

It passes when none takes over five times as long as AUC. Each job's best time counts.
"""

import argparse
import time
from functools import partial

import numpy as np
import pandas as pd

from stats_engine import KINDS, Assumptions, check, choose_thresholds, evaluate, explain, pilot_assumptions, plan
from tests.benchmarks.coverage_studies import Draw, print_table, systems
from tests.stats_engine.studies import protocol, score, versus

MOST = 5


def make_table(units, clusters, seed):
    """Two systems. Inside a cluster, the rows can also be read as units under 4 seeds, or rated by 4 raters."""
    rng = np.random.default_rng(seed)
    table = systems(Draw(rng, np.sort(np.arange(units) % clusters)), {"old": 0, "new": 0.3})
    lost = (table.system == "new") & (rng.random(len(table)) < 0.1)
    return table.assign(
        athlete=pd.Categorical(table.athlete.astype(str)),
        system=pd.Categorical(table.system),
        site=table.athlete % 5,
        split=pd.Categorical(np.where(table.attempt % 2, "test", "calibration")),
        case=table.attempt // 4,
        turn=table.attempt % 4,
        rating=(table.camera / 4).round(),
        patchy=table.call.mask(lost),
    ).sample(frac=1, random_state=seed)


def jobs(table, resamples):
    def plan_of(*scores, columns=None, **more):
        return protocol(
            *scores, columns={"system": "system"} | (columns or {}), inference={"resamples": resamples}, **more
        )

    def evaluation(*scores, **more):
        return partial(evaluate, table, plan_of(*scores, **more))

    def comparison(kind, one=None, claim="different", **settings):
        return evaluation(one or kind, hypotheses=[versus(kind, claim, **settings)])

    by_turn = {"unit": [], "cluster": ["case"]} if table.athlete.nunique() * 8 > len(table) else {"unit": ["case"]}
    cut = score("f1", prediction="probability", threshold={"rule": "youden", "split": "calibration"})
    split = {"columns": {"split": "split"}}
    pilot = partial(pilot_assumptions, table, plan_of("mean", **split), score="mean", split="calibration", effect=0.1)
    return {
        **{kind: evaluation(kind) for kind in KINDS if not KINDS[kind].needs_rater},
        **{k: evaluation(k, columns={"rater": "turn"}, **by_turn) for k in KINDS if KINDS[k].needs_rater},
        **{f"comparison of {kind}": comparison(kind) for kind in ("accuracy", "auc", "median")},
        **{f"permutation test of {kind}": comparison(kind, test="permutation") for kind in ("accuracy", "auc")},
        "fragility and tipping point": comparison("proportion", score("proportion", value="patchy"), "superior"),
        "4 seeds": evaluation("accuracy", columns={"seed": "turn"}, **by_turn),
        "4 raters": evaluation(score("mean", value="rating"), columns={"rater": "turn"}, **by_turn),
        "5 groups": evaluation("accuracy", groups=[{"column": "site", "levels": list(range(5))}]),
        "threshold choice": partial(choose_thresholds, table, plan_of(cut, **split)),
        "planning from a pilot": lambda: plan(pilot(system="new")),
        "planning": partial(plan, Assumptions(0.8, None, 0.1, 10, 0.05)),
        "blind check": partial(check, table, plan_of("auc")),
        "auc with its plots": partial(evaluate, table, plan_of("auc"), diagnostics=True),
        "breakdown of auc": partial(
            explain, table, plan_of("auc"), thresholds=(), score="auc", system="new", baseline="old"
        ),
    }


def best_time(job):
    times = []
    while len(times) < 5 and sum(times) < 2:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("units", 50_000), ("clusters", 200), ("resamples", 9999), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    table = make_table(args.units, args.clusters, args.seed)
    times = {name: best_time(job) for name, job in jobs(table, args.resamples).items()}
    print_table(
        ["Work", "ms", "× AUC"], [[name, f"{1000 * t:.0f}", f"{t / times['auc']:.2f}"] for name, t in times.items()]
    )
    return int(max(times.values()) > MOST * times["auc"])


if __name__ == "__main__":
    raise SystemExit(main())

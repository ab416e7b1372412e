"""The engine on large inputs: time, memory, and how long it keeps others waiting.

    python -m tests.benchmarks.engine_scale

Each case runs in a process of its own. "Silence" is the longest time between two progress calls, which bounds how
soon Cancel takes effect. "Pause" is the longest that another thread, such as the window's, had to wait.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

from stats_engine import check, column_uses, evaluate, merge_runs
from tests.benchmarks.coverage_studies import Draw, print_table, systems
from tests.benchmarks.runs_false_flags import two_runs
from tests.stats_engine.studies import protocol, score, versus


def as_imported(table, plan):
    """Identifiers and labels as categoricals of text, and numbers as floats."""
    typed = {}
    for name, use in column_uses(plan).items():
        if use == "number":
            typed[name] = table[name].to_numpy(float)
        else:
            codes, labels = pd.factorize(table[name])
            typed[name] = pd.Categorical.from_codes(codes, labels.astype(str))
    return pd.DataFrame(typed)


def opening(table, plan):
    table = as_imported(table, plan)

    def job(progress):
        check(table, plan, progress=progress)
        evaluate(table, plan, progress=progress, diagnostics=True)

    return job


def frames(rows, *kinds, shuffled=False):
    """Two systems on 200 athletes, with 100 frames an attempt."""
    table = systems(Draw.of(np.random.default_rng(1), 200, rows // 400), {"old": 0, "new": 0.3})
    table = table.assign(frame=table.attempt % 100, attempt=table.attempt // 100, sex=table.athlete % 2)
    more = {"hypotheses": [versus(kinds[0])], "groups": [{"column": "sex", "levels": [0, 1]}]}
    settings = {"estimand": {"within_unit": ["frame"]}, "inference": {"resamples": 9999}}
    plan = protocol(*kinds, columns={"system": "system"}, **settings, **more)
    return opening(table.sample(frac=1, random_state=1) if shuffled else table, plan)


def clusters(kind, resamples):
    table = systems(Draw.of(np.random.default_rng(1), 100_000, 2), {"old": 0})
    return opening(table, protocol(kind, inference={"resamples": resamples}))


def stored_runs():
    runs = {"preset": "STATS-1.0", "prompt": "prompt", "model": "model"}
    keys = {"cluster": ["prompt", "model"], "unit": ["repeat"], "columns": {"run": "week"}}
    plan = protocol(score("mean", value="points"), runs=runs, **keys)
    table = two_runs(np.random.default_rng(1), (20, 3, 4), 1, 0).query("week == 0")
    parts = [(plan.model_copy(deep=True), evaluate(table.assign(week=week), plan)) for week in range(200)]
    return lambda progress: merge_runs(parts)


CASES = {
    "2M frames, accuracy and F1": partial(frames, 2_000_000, "accuracy", "f1"),
    "2M frames, shuffled": partial(frames, 2_000_000, "accuracy", "f1", shuffled=True),
    "2M frames, bias, RMSE and ICC": partial(frames, 2_000_000, "bias", "rmse", "icc"),
    "2M frames, AUC": partial(frames, 2_000_000, "auc"),
    "2M frames, median": partial(frames, 2_000_000, "median"),
    "20M frames, accuracy and F1": partial(frames, 20_000_000, "accuracy", "f1"),
    "100,000 clusters, mean, 999 resamples": partial(clusters, "mean", 999),
    "100,000 clusters, mean, 9,999 resamples": partial(clusters, "mean", 9999),
    "100,000 clusters, mean, 99,999 resamples": partial(clusters, "mean", 99_999),
    "100,000 clusters, AUC, 9,999 resamples": partial(clusters, "auc", 9999),
    "merging 200 runs": stored_runs,
}


def measure(name):
    job, calls, wakes = CASES[name](), [time.perf_counter()], [time.perf_counter()]
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(job, lambda share: calls.append(time.perf_counter()))
        while not work.done():
            time.sleep(0.002)
            wakes.append(time.perf_counter())
        work.result()
    silence, pause = (1000 * np.diff([*times, time.perf_counter()]).max() for times in (calls, wakes))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [name, f"{wakes[-1] - wakes[0]:.2f}", f"{peak:.0f}", f"{silence:.0f}", f"{pause:.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the cases' names")
    names = [name for name in CASES if any(part in name for part in parser.parse_args().only)]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table(
            ["Case", "Seconds", "Peak MiB of the process", "Silence, ms", "Pause, ms"], pool.map(measure, names)
        )


if __name__ == "__main__":
    main()

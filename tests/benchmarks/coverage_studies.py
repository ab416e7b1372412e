"""Simulated studies with known truths, and the means to analyse many of them."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.stats_engine.studies import run

RESAMPLES = 999


@dataclass(frozen=True)
class Draw:
    """The random effects of one study."""

    rng: np.random.Generator
    athlete: np.ndarray

    @classmethod
    def of(cls, rng, clusters, sizes):
        """`sizes` is "equal" (10 units a cluster), "unequal" (log-normal, median 6) or a number."""
        if sizes == "unequal":
            return cls(rng, np.repeat(np.arange(clusters), np.ceil(rng.lognormal(1.8, 1, clusters)).astype(int)))
        return cls(rng, np.repeat(np.arange(clusters), 10 if sizes == "equal" else sizes))

    def noise(self, shared, own=0.0):
        return self.rng.normal(0, shared, self.athlete[-1] + 1)[self.athlete] + self.rng.normal(
            0, own, len(self.athlete)
        )

    def table(self, **columns):
        return pd.DataFrame({"athlete": self.athlete, "attempt": np.arange(len(self.athlete)), **columns})


def systems(draw, gains, prevalence_cut=0.4):
    """Columns for every kind of score. The systems share the units, their references, and half their errors."""
    label, plate = (draw.noise(0.45, 0.9) > prevalence_cut).astype(int), 40 + draw.noise(6, 3)
    common = [draw.noise(0.3, 0.7), draw.noise(0.35, 0.4), draw.noise(0.7, 1.4)]
    weight, scatter = np.exp(draw.noise(0.4, 0.5)), np.exp(draw.noise(0.25))
    parts = []
    for name, gain in gains.items():
        signal = label * (1.5 + gain + draw.noise(0.4)) - 0.8 + common[0] + draw.noise(0.3, 0.7)
        outcomes = {
            "probability": expit(1.3 * signal),
            "call": (signal > 0).astype(int),
            "height": np.exp(gain / 2 + common[1] + draw.noise(0.35, 0.4)),
            "camera": plate + 0.5 + (common[2] + draw.noise(0.7, 1.4)) * scatter * (1 - gain / 2),
        }
        parts.append(draw.table(system=name, label=label, plate=plate, weight=weight, **outcomes))
    return pd.concat(parts, ignore_index=True)


def analyse(table, rng, *scores, **more):
    inference = {"resamples": RESAMPLES, "seed": int(rng.integers(1 << 30))} | more.pop("inference", {})
    return run(table, *scores, inference=inference, **more)


def holds(interval, truth):
    """None where there is no estimate. An open end holds everything beyond it."""
    if interval is None or interval.estimate is None:
        return None
    return (interval.low is None or interval.low <= truth + 1e-9) and (
        interval.high is None or truth - 1e-9 <= interval.high
    )


def arguments(description, choices, replicates):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=list(choices), default=list(choices))
    parser.add_argument("--replicates", type=int, default=replicates)
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def in_parallel(measure, cells):
    with ProcessPoolExecutor() as pool:
        return dict(zip(cells, pool.map(measure, *zip(*cells, strict=True)), strict=True))


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")

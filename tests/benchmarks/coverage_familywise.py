"""How often is any claim of a family supported when none is true?

    python -m tests.benchmarks.coverage_familywise

It passes when no family-wise error exceeds 6%.
"""

import numpy as np
import pandas as pd

from tests.benchmarks.coverage_studies import Draw, analyse, arguments, in_parallel, print_table, systems
from tests.stats_engine.studies import versus

DESIGNS = [(8, "equal"), (8, "unequal"), (50, "equal"), (50, "unequal")]
KINDS = ["accuracy", "mean", "median", "f1", "auc", "rmse"]
SYSTEM = {"system": "system"}


def _equal_systems(draw, kinds, **settings):
    hypotheses = [versus(kind, name=kind, **settings) for kind in kinds]
    return analyse(systems(draw, {"old": 0, "new": 0}), draw.rng, *kinds, columns=SYSTEM, hypotheses=hypotheses)


def six_differences(draw):
    return _equal_systems(draw, KINDS)


def six_permutation_tests(draw):
    return _equal_systems(draw, KINDS, test="permutation")


def one_difference(draw):
    return _equal_systems(draw, ["mean"])


def bias_nearer_zero(draw):
    return _equal_systems(draw, ["bias"])


def three_seeds(draw):
    ease = draw.noise(0.5, 0.6)
    table = pd.concat(
        draw.table(system=system, seed=seed, height=ease + draw.noise(0, 0.6) + draw.rng.normal(0, 0.2))
        for system in ("old", "new", "third")
        for seed in range(3)
    )
    hypotheses = [versus("mean"), versus("mean", name="third", system="third")]
    return analyse(table, draw.rng, "mean", columns=SYSTEM | {"seed": "seed"}, hypotheses=hypotheses)


def non_inferior_at_the_margin(draw):
    """The new system loses exactly the margin, all of it on one athlete in eight."""
    old = draw.rng.random(len(draw.athlete)) < 0.8
    lost = (draw.rng.random(draw.athlete[-1] + 1) < 1 / 8)[draw.athlete] & (draw.rng.random(len(old)) < 0.5)
    table = pd.concat([draw.table(system="old", call=old), draw.table(system="new", call=old & ~lost)])
    hypotheses = [versus("proportion", "non_inferior", margin=0.05)]
    return analyse(table, draw.rng, "proportion", columns=SYSTEM, hypotheses=hypotheses)


FAMILIES = {
    family.__name__: family
    for family in (
        six_differences,
        six_permutation_tests,
        one_difference,
        bias_nearer_zero,
        three_seeds,
        non_inferior_at_the_margin,
    )
}


def measure(name, design, replicates, seed):
    rng = np.random.default_rng([seed, DESIGNS.index(design)])
    studies = (FAMILIES[name](Draw.of(rng, *design)) for _ in range(replicates))
    return 100 * np.mean([any(one.verdict == "supported" for one in study.comparisons) for study in studies])


def main():
    args = arguments(__doc__, FAMILIES, 1000)
    found = in_parallel(measure, [(name, d, args.replicates, args.seed) for name in args.only for d in DESIGNS])
    rows = [
        [name.replace("_", " "), *(f"{v:.1f}" for cell, v in found.items() if cell[0] == name)] for name in args.only
    ]
    print_table(["Family", *(f"{clusters} {sizes}" for clusters, sizes in DESIGNS)], rows)
    return int(max(found.values()) > 6)


if __name__ == "__main__":
    raise SystemExit(main())

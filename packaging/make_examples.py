"""Writes the bundled examples. Every value in them is simulated.

python packaging/make_examples.py
"""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w
from scipy.special import expit

FOLDER = Path(__file__).parent.parent / "resources" / "examples"


def save(example: str, name: str, table: pd.DataFrame) -> None:
    (FOLDER / example).mkdir(parents=True, exist_ok=True)
    table.to_csv(FOLDER / example / name, index=False, lineterminator="\n")


def save_protocol(example: str, protocol: dict[str, Any], name: str = "protocol.toml") -> None:
    (FOLDER / example / name).write_bytes(tomli_w.dumps(protocol).encode())


def estimand(population: str, cluster: list[str], unit: list[str], view: str, tier: str) -> dict[str, Any]:
    return {
        "population": population,
        "cluster": cluster,
        "unit": unit,
        "dataset_view": f"Simulated: {view}",
        "reference_tier": tier,
    }


def score(name: str, kind: str, direction: str = "higher", **keys: object) -> dict[str, object]:
    return {"name": name, "kind": kind, "direction": direction, **keys}


def compare() -> None:
    rng = np.random.default_rng(11)
    units = pd.DataFrame(product(range(44), (1, 2), range(1, 7)), columns=["athlete", "session", "attempt"])
    who, size = units["athlete"].to_numpy(), len(units)
    valid = rng.random(size) < rng.beta(12, 7, 44)[who]
    shared = rng.normal(0, 0.35, 44)[who] + rng.normal(0, 0.9, size)
    timed_out = rng.random(size) < 0.03
    units = units.assign(
        athlete=[f"A{number + 1:02}" for number in who],
        sex=np.where(who % 2, "F", "M"),
        split=np.where(who < 14, "calibration", "test"),
        label=np.where(valid, "valid", "fault"),
    )
    parts = []
    for (model, skill), seed in product((("v1", 0.8), ("v2", 1.45)), (1, 2, 3)):
        signal = (2 * valid - 1) * (skill + rng.normal(0, 0.03)) + shared + rng.normal(0, 0.4, size)
        lost = timed_out & (model == "v2")
        outcome = {
            "probability": np.where(lost, np.nan, expit(1.6 * signal).round(3)),
            "status": np.where(lost, "timeout", "ok"),
        }
        parts.append(
            units.assign(model=model, seed=seed, **outcome, reason=np.where(lost, "Clip longer than 30 s", ""))
        )
    save("compare", "simulated_jump_classifier.csv", pd.concat(parts))
    pair = {"reference": "label", "prediction": "probability", "positive": "valid"}
    save_protocol(
        "compare",
        {
            "title": "Jump classifier v2 against v1 (simulated data)",
            "estimand": estimand(
                "Adult club athletes filmed indoors",
                ["athlete"],
                ["session", "attempt"],
                "side camera, one season",
                "Two coaches in agreement",
            ),
            "columns": {"system": "model", "seed": "seed", "split": "split", "status": "status", "reason": "reason"},
            "scores": [
                score("Accuracy", "accuracy", **pair, threshold={"rule": "youden", "split": "calibration"}),
                score("AUC", "auc", **pair),
            ],
            "expected": {"seeds": [1, 2, 3]},
            "hypotheses": [
                {"name": "v2 beats v1", "score": "Accuracy", "system": "v2", "baseline": "v1", "claim": "superior"}
            ],
            "groups": [{"column": "sex", "levels": ["F", "M"]}],
        },
    )


def agreement() -> None:
    rng = np.random.default_rng(5)
    units = pd.DataFrame(product(range(14), (1, 2, 3), (1, 2, 3, 4)), columns=["athlete", "session", "attempt"])
    who, size = units["athlete"].to_numpy(), len(units)
    plate = rng.normal(38, 6, 14)[who] + rng.normal(0, 2, size)
    camera = plate + 0.6 + rng.normal(0, 0.7, 14)[who] + rng.normal(0, 1.2, size)
    table = units.assign(
        athlete=[f"A{number + 1:02}" for number in who], plate_cm=plate.round(1), camera_cm=camera.round(1)
    )
    save("agreement", "simulated_jump_heights.csv", table)
    pair = {"reference": "plate_cm", "prediction": "camera_cm", "measured_in": "cm"}
    save_protocol(
        "agreement",
        {
            "title": "Camera jump height against the force plate (simulated data)",
            "estimand": estimand(
                "Adult club athletes doing countermovement jumps",
                ["athlete"],
                ["session", "attempt"],
                "three sessions in one gym",
                "Force plate",
            ),
            "scores": [
                score("Bias", "bias", "closer_to_zero", **pair),
                score("Lower limit of agreement", "loa_lower", "closer_to_zero", **pair),
                score("Upper limit of agreement", "loa_upper", "closer_to_zero", **pair),
                score("Mean absolute error", "mae", "lower", **pair),
                score("ICC", "icc", **pair),
            ],
            "hypotheses": [
                {"name": "Error under 2 cm", "score": "Mean absolute error", "target": 2, "claim": "superior"}
            ],
        },
    )


def rated() -> None:
    rng = np.random.default_rng(3)
    table = pd.DataFrame(product(range(300), (0, 1), range(3)), columns=["case", "version", "coach"])
    case, version, coach = table.to_numpy().T
    quality = rng.normal(3.2, 0.7, 300)[case] + 0.2 * version + rng.normal(0, 0.55, (300, 2))[case, version]
    rating = np.clip(np.round(quality + np.array([-0.2, 0, 0.25])[coach] + rng.normal(0, 0.5, len(table))), 1, 5)
    labels = {
        "case": [f"C{number + 1:03}" for number in case],
        "version": np.where(version, "v2", "v1"),
        "coach": np.array(list("ABC"))[coach],
    }
    save("rated", "simulated_advice_ratings.csv", table.assign(**labels, rating=rating.astype(int)))
    save_protocol(
        "rated",
        {
            "title": "Coaching advice v2 against v1 (simulated data)",
            "estimand": estimand(
                "Technique questions from club coaches",
                ["case"],
                [],
                "300 cases, advice from both versions",
                "Mean grade of three coaches, from 1 to 5",
            ),
            "columns": {"system": "version", "rater": "coach"},
            "scores": [score("Mean grade", "mean", value="rating", range=[1, 5])],
            "hypotheses": [
                {
                    "name": "v2 advises better",
                    "score": "Mean grade",
                    "system": "v2",
                    "baseline": "v1",
                    "claim": "superior",
                }
            ],
        },
    )


def target() -> None:
    rng = np.random.default_rng(8)
    who = np.repeat(np.arange(39), rng.integers(15, 45, 39))
    level = np.select([who < 20, who < 36], ["Senior", "Junior"], "Youth")
    chance = expit(np.where(level == "Senior", 1.75, 1.2) + rng.normal(0, 0.45, 39)[who])
    table = pd.DataFrame({"athlete": [f"A{number + 1:02}" for number in who], "age_group": level})
    table = table.assign(attempt=table.groupby("athlete").cumcount() + 1, made=1 * (rng.random(len(who)) < chance))
    save("target", "simulated_free_throws.csv", table)
    save_protocol(
        "target",
        {
            "title": "Free throws against the club's target (simulated data)",
            "estimand": estimand(
                "Club basketball players in training",
                ["athlete"],
                ["attempt"],
                "one month of training",
                "Logged by the coach",
            ),
            "scores": [score("Success rate", "proportion", value="made")],
            "hypotheses": [{"name": "Above 0.75", "score": "Success rate", "target": 0.75, "claim": "superior"}],
            "groups": [{"column": "age_group", "levels": ["Senior", "Junior", "Youth"]}],
        },
    )


def runs() -> None:
    """A real gain in week 3, an outage of one model in week 5, and four new prompts from week 7."""
    rng = np.random.default_rng(4)
    models = ["alpha", "beta", "gamma"]
    ease = rng.normal(0, 5, 24)[:, None] + rng.normal(0, 4, (24, 3))
    ease, weights = ease - ease[:20].mean(), rng.choice([1, 1, 2, 3], 24)
    for week in range(1, 9):
        prompts = range(4, 24) if week >= 7 else range(20)
        table = pd.DataFrame(product(prompts, range(3), (1, 2, 3, 4)), columns=["prompt", "model", "repeat"])
        prompt, model, _repeat = table.to_numpy().T
        value = np.clip((46 if week >= 3 else 41) + ease[prompt, model] + rng.normal(0, 7, len(table)), 0, 100).round(1)
        failed = (week == 5) & (model == 2) & (rng.random(len(table)) < 0.25)
        table = table.assign(
            prompt=[f"P{number + 1:02}" for number in prompt], model=np.array(models)[model], weight=weights[prompt]
        )
        table = table.assign(
            score=np.where(failed, np.nan, value), status=np.where(failed, "failed", "ok"), run=f"Week {week}"
        )
        save("runs", f"simulated_week_{week}.csv", table)
        if week in (1, 7):
            protocol = {
                "title": "Weekly answer quality (simulated data)",
                "estimand": estimand(
                    "Answers of three models to a fixed panel of prompts",
                    ["prompt", "model"],
                    ["repeat"],
                    "one run a week",
                    "Automatic grade from 0 to 100",
                ),
                "columns": {"run": "run", "weight": "weight", "status": "status"},
                "scores": [score("AVS", "mean", value="score", range=[0, 100])],
                "expected": {
                    "grid": {"prompt": list(table["prompt"].unique()), "model": models, "repeat": [1, 2, 3, 4]}
                },
                "runs": {"preset": "STATS-1.0", "prompt": "prompt", "model": "model"},
            }
            save_protocol("runs", protocol, "protocol.toml" if week == 1 else f"simulated_week_{week}.toml")


if __name__ == "__main__":
    for make in (compare, agreement, rated, target, runs):
        make()

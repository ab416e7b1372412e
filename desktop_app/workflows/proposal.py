"""A first protocol, proposed from the template and from the data's names and identifiers.

Only a column's name can make it an identifier, and so show it. Of an outcome, only its type is looked at.
"""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from desktop_app.presentation import terms
from desktop_app.presentation.language import _
from desktop_app.presentation.vocabulary import NOUNS, OUTCOME_WORDS, ROLE_NAMES, is_called, noun_of, words_of
from desktop_app.project.seal import Draft
from desktop_app.project.store import Project
from stats_engine import KINDS
from stats_engine.problems import InputError

SPLIT_LABELS = {
    "train": "train training entrenamiento treino treinamento",
    "calibration": "calibration calib calibracion calibracao",
    "validation": "validation val valid dev validacion validacao",
    "test": "test testing holdout prueba teste",
}
STATUS_LABELS = {
    "ok": "ok scored",
    "excluded": "excluded excluido",
    "unscorable": "unscorable",
    "timeout": "timeout timed out",
    "failed": "failed error fallo falha erro",
}
LOWER_IS_BETTER = "error erro loss perdida perda time tiempo tempo latency latencia cost coste custo"
WITHOUT_DATA: dict[str, tuple[list[str], list[str], dict[str, str], list[tuple[str, dict[str, str]]]]] = {
    "compare": (
        ["athlete"],
        ["attempt"],
        {"system": "system"},
        [("accuracy", {"reference": "reference", "prediction": "prediction"})],
    ),
    "agreement": (
        ["athlete"],
        ["session", "attempt"],
        {},
        [
            (kind, {"reference": "reference", "prediction": "device"})
            for kind in ("bias", "loa_lower", "loa_upper", "mae", "icc")
        ],
    ),
    "rated": (["case"], [], {"system": "system", "rater": "rater"}, [("mean", {"value": "rating"})]),
    "target": (["athlete"], ["attempt"], {}, [("proportion", {"value": "success"})]),
    "runs": (["prompt", "model"], ["repeat"], {"run": "run"}, [("mean", {"value": "score"})]),
}


def new_score(kind: str, **inputs: object) -> Draft:
    return {"name": terms.score_name(kind), "kind": kind, "direction": KINDS[kind].direction, **inputs}


def _question(title: str, view: str) -> Draft:
    return {
        "title": title,
        "estimand": {"dataset_view": view, "reference_tier": _("As recorded, with no further check")},
    }


def template_draft(template: str, title: str) -> Draft:
    """A protocol that can be frozen before any data exists, with the usual names for its columns."""
    cluster, unit, columns, scores = WITHOUT_DATA[template]
    draft = _question(title, _("All collected rows"))
    draft["estimand"] |= {"cluster": cluster, "unit": unit}
    draft |= {"columns": columns, "scores": [new_score(kind, **inputs) for kind, inputs in scores]}
    if template == "runs":
        draft["runs"] = {"preset": "STATS-1.0", "prompt": "prompt", "model": "model"}
        draft["scores"][0]["name"] = "AVS"
    return draft


def refresh_proposal(project: Project) -> None:
    """New data gets a new proposal, unless the protocol is frozen or the analyst has changed more than its question."""

    def structure(draft: Draft | None) -> Draft:
        parts = {key: value for key, value in (draft or {}).items() if key not in ("title", "estimand")}
        return parts | {key: (draft or {}).get("estimand", {}).get(key) for key in ("cluster", "unit", "within_unit")}

    draft, earlier = project.setting("draft"), project.setting("proposal")
    if not project.history.freezes and structure(draft) == structure(earlier):
        proposal = propose(project, draft if draft != earlier else None)
        project.save_settings(draft=proposal, proposal=proposal if draft == earlier else proposal | {"title": ""})


def propose(project: Project, keeping: Draft | None = None) -> Draft:
    """`keeping` is a draft whose question, in the analyst's own words, stays."""
    info = project.dataset().info
    stem = Path(info.sources[0].name).stem
    draft = _question(stem.replace("_", " ").capitalize(), _("All rows of {file}").format(file=info.sources[0].name))
    table = _Table(project)
    table.assign(draft, project.setting("template"))
    draft["scores"] = table.scores()
    systems = table.labels(draft["columns"]["system"]) if "system" in draft["columns"] else []
    if "runs" in draft:
        draft["scores"] = [
            new_score("mean", value=score.get("value")) | {"name": "AVS"}
            for score in draft["scores"][:1]
            if "value" in score
        ]
    elif len(systems) > 1 and draft["scores"]:
        name = _("{system} against {baseline}").format(system=systems[-1], baseline=systems[0])
        draft["hypotheses"] = [
            {
                "name": name,
                "score": draft["scores"][0]["name"],
                "system": systems[-1],
                "baseline": systems[0],
                "claim": "different",
            }
        ]
    if keeping:
        draft["title"] = keeping.get("title") or draft["title"]
        texts = ("population", "dataset_view", "reference_tier")
        draft["estimand"] |= {key: text for key, text in keeping.get("estimand", {}).items() if key in texts}
    return draft


def distinct(frame: pd.DataFrame, columns: list[str]) -> int:
    """The number of distinct combinations of some identifier columns."""
    codes = np.zeros(len(frame), np.int64)
    for column in columns:
        coded = frame[column].cat
        codes = pd.factorize(codes * (len(coded.categories) + 1) + coded.codes.to_numpy())[0]
    return int(codes.max(initial=-1)) + 1


class _Table:
    def __init__(self, project: Project) -> None:
        self.project, self.info = project, project.dataset().info
        self.free = [column.name for column in self.info.columns if column.kind != "empty"]
        self.kinds = {column.name: column.kind for column in self.info.columns}
        self.splits: set[str] = set()

    def count(self, columns: list[str]) -> int:
        return distinct(self.project.frame(dict.fromkeys(columns, "identifier")), columns)

    def labels(self, column: str) -> list[str]:
        labels = map(str, self.project.frame({column: "identifier"})[column].dropna().unique())
        return sorted(labels, key=lambda label: (len(label), label) if label[-1:].isdigit() else (0, label))

    def named(self, role: str) -> str | None:
        return next((column for column in self.free if is_called(column, ROLE_NAMES[role])), None)

    def nouns(self, *roles: str) -> list[str]:
        found = [(column, noun) for column in self.free if (noun := noun_of(column)) and noun.role in roles]
        return [column for column, noun in sorted(found, key=lambda pair: NOUNS.index(pair[1]))]

    def meanings(self, column: str | None, known: dict[str, str]) -> dict[str, str]:
        """What each label of a split or status column means; nothing if any is unknown."""
        labels = self.labels(column) if column else []
        found = {label: next((key for key, words in known.items() if is_called(label, words)), "") for label in labels}
        return found if all(found.values()) else {}

    def assign(self, draft: Draft, template: str | None) -> None:
        columns = {role: column for role in ("system", "seed") if (column := self.named(role))}
        for role, key, known in (("split", "splits", SPLIT_LABELS), ("status", "statuses", STATUS_LABELS)):
            # With nothing else that could be the outcome, a column of "ok" and "failed" is the outcome itself.
            is_outcome = role == "status" and not any(
                (self.kinds[c] in ("number", "boolean") and not noun_of(c)) or c == self.outcome("prediction")
                for c in self.free
            )
            if (meanings := self.meanings(column := self.named(role), known)) and not is_outcome:
                columns[role] = column or ""
                draft |= {key: other} if (other := {k: v for k, v in meanings.items() if k != v}) else {}
                self.splits |= set(meanings.values())
        if "status" in columns and (reason := self.named("reason")):
            columns["reason"] = reason
        cluster = (self.nouns("cluster") or self.nouns("event", "outer") or self.nouns("unit"))[:1]
        first = self.free[0] if self.free else ""
        if (
            not cluster
            and first not in columns.values()
            and (
                not words_of(first) or (self.kinds[first] == "text" and len(self.free) > 1 and self.count([first]) >= 8)
            )
        ):
            cluster = [first]
        run = self.named("run")
        is_prompt = bool(cluster) and noun_of(cluster[0]) is noun_of("prompt")
        if cluster and (template == "runs" or (template is None and run and is_prompt)):
            model = columns.pop("system", None) if is_prompt else None
            draft["runs"] = (
                {"prompt": cluster[0]}
                | ({"preset": "STATS-1.0"} if is_prompt else {})
                | ({"model": model} if model else {})
            )
            cluster += filter(None, [model])
            # Outside this template, a column called weight is more likely the athlete's own.
            columns |= {
                role: column
                for role, column in (("run", run), ("weight", is_prompt and self.named("weight")))
                if column
            }
        unit = [
            column
            for column in (*self.nouns("cluster", "event", "unit"), run)
            if column and column not in (*cluster, *columns.values())
        ]
        frames = self.nouns("frame")[:1]
        apart = [columns[role] for role in ("system", "seed", "run", "split") if role in columns]
        if (rater := self.named("rater")) and (
            template == "rated" or self.count([*cluster, *unit, *frames, *apart]) < self.info.rows
        ):
            columns["rater"] = rater
            apart.append(rater)
        keys = self.count([*cluster, *unit, *frames, *apart])
        for column in list(unit):  # Coarsest first, so that what stays is the finest.
            if self.count([*cluster, *(c for c in unit if c != column), *frames, *apart]) == keys:
                unit.remove(column)
        for outer in [] if "runs" in draft else self.nouns("outer"):
            if (
                outer not in cluster
                and self.count([outer]) >= 8
                and self.count([outer, *cluster]) == self.count(cluster) > self.count([outer])
            ):
                cluster, unit = [outer], [*cluster, *unit]
        draft["estimand"] |= {"cluster": cluster, "unit": unit} | ({"within_unit": frames} if frames else {})
        draft["columns"] = columns
        if "seed" in columns:
            draft["expected"] = {"seeds": self.labels(columns["seed"])}
        if "runs" in draft:
            draft |= with_planned_units(self.project, draft)
        taken = {*cluster, *unit, *frames, *columns.values()}
        self.free = [
            column
            for column in self.free
            if column not in taken and not noun_of(column) and self.kinds[column] != "date"
        ]

    def outcome(self, role: str) -> str | None:
        found = [column for column in self.free if set(words_of(column)) & set(OUTCOME_WORDS[role].split())]
        found = [column for column in found if role == "prediction" or column != self.outcome("prediction")]
        return found[-1 if role == "value" else 0] if found else None

    def shape(self, column: str) -> str:
        """ "binary", "probability", "grade", "number" or "text"."""
        with suppress(InputError):
            values = self.project.frame({column: "number"})[column].dropna().to_numpy()[:100_000]
            whole, unit = (values == np.round(values)).all(), ((values >= 0) & (values <= 1)).all()
            if unit:
                return "binary" if whole else "probability"
            return "grade" if whole and np.abs(values).max() <= 7 else "number"
        return "number" if self.kinds[column] == "number" else "text"

    def single_score(self, value: str) -> Draft:
        if not value or self.shape(value) in ("binary", "text"):
            return new_score("proportion", **({"value": value} if value else {}))
        lower = set(words_of(value)) & set(LOWER_IS_BETTER.split())
        return new_score("mean", value=value) | ({"direction": "lower"} if lower else {})

    def scores(self) -> list[Draft]:
        reference, prediction = self.outcome("reference"), self.outcome("prediction")
        measured = [column for column in self.free if self.kinds[column] in ("number", "boolean")]
        alike = len(measured) == 2 and self.shape(measured[0]) == self.shape(measured[1]) == "number"
        if (
            alike
            and not (reference and prediction)
            and (
                self.project.setting("template") == "agreement"
                or set(words_of(measured[0])) & set(words_of(measured[1]))
            )
        ):
            reference, prediction = (
                measured[::-1] if prediction == measured[0] or reference == measured[1] else measured
            )
        if not (reference and prediction) or reference == prediction:
            return [self.single_score(self.outcome("value") or (measured or self.free or [""])[-1])]
        pair = {"reference": reference, "prediction": prediction}
        truth, call = self.shape(reference), self.shape(prediction)
        if truth in ("binary", "text") and call not in ("binary", "text"):
            pilot = next((split for split in ("calibration", "validation") if split in self.splits), None)
            cut = [new_score("accuracy", **pair, threshold={"rule": "youden", "split": pilot})] if pilot else []
            return [
                *cut,
                new_score("auc", **pair),
                *([new_score("brier", **pair)] if call == "probability" and not cut else []),
            ]
        if truth in ("binary", "text", "grade") and call == truth:
            return [new_score("accuracy", **pair), new_score("f1" if truth == "binary" else "kappa", **pair)]
        return [new_score(kind, **pair) for kind, _inputs in WITHOUT_DATA["agreement"][3]]


def with_planned_units(project: Project, draft: Draft) -> Draft:
    """Expects the units of the data's first run: as the full grid where it nearly is one, else as a count."""
    estimand, run = draft.get("estimand", {}), draft.get("columns", {}).get("run")
    keys = list(dict.fromkeys([*estimand.get("cluster", []), *estimand.get("unit", [])]))
    frame = project.frame(dict.fromkeys([*keys, *filter(None, [run])], "identifier"))
    frame = frame[frame[run] == frame[run].iloc[0]] if run else frame
    grid = {column: [str(label) for label in frame[column].dropna().unique()] for column in keys}
    found, sizes = distinct(frame, keys), [len(labels) for labels in grid.values()]
    plan = {"grid": grid} if math.prod(sizes) <= 2 * found and max(sizes, default=0) <= 5000 else {"units": found}
    seeds = {key: value for key, value in draft.get("expected", {}).items() if key == "seeds"}
    return draft | {"expected": seeds | plan}

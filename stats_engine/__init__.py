"""Calculations only: a table and a protocol in, frozen results out."""

from stats_engine.analyses.breakdown import Breakdown, ClusterShare, explain
from stats_engine.analyses.planning import Assumptions, Plan, PlanPoint, pilot_assumptions, plan
from stats_engine.analyses.runs import compare_runs, merge_runs
from stats_engine.census import Census, check
from stats_engine.evaluation import evaluate
from stats_engine.preparation import choose_thresholds
from stats_engine.problems import InputError, Problem
from stats_engine.protocol.model import Protocol
from stats_engine.protocol.uses import column_uses
from stats_engine.results import FrozenThreshold, GroupLevel, Results
from stats_engine.scores.catalogue import KINDS
from stats_engine.scores.kind import Kind
from stats_engine.splits import SPLITS, row_splits

__all__ = [
    "KINDS",
    "SPLITS",
    "Assumptions",
    "Breakdown",
    "Census",
    "ClusterShare",
    "FrozenThreshold",
    "GroupLevel",
    "InputError",
    "Kind",
    "Plan",
    "PlanPoint",
    "Problem",
    "Protocol",
    "Results",
    "check",
    "choose_thresholds",
    "column_uses",
    "compare_runs",
    "evaluate",
    "explain",
    "merge_runs",
    "pilot_assumptions",
    "plan",
    "row_splits",
]

"""Calculations only: a table and a protocol in, frozen results out.

Names load on first use. The window needs the problem and result types at launch, long before it needs pandas or SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES = {
    "analyses.breakdown": ("Breakdown", "ClusterShare", "explain"),
    "analyses.planning": ("Assumptions", "Plan", "PlanPoint", "pilot_assumptions", "plan"),
    "analyses.runs": ("compare_runs", "merge_runs"),
    "census": ("Census", "check"),
    "evaluation": ("evaluate",),
    "preparation": ("choose_thresholds",),
    "problems": ("InputError", "Problem"),
    "protocol.model": ("Protocol",),
    "protocol.uses": ("column_uses",),
    "results": ("FrozenThreshold", "GroupLevel", "Results"),
    "scores.catalogue": ("KINDS",),
    "scores.kind": ("Kind",),
    "splits": ("SPLITS", "row_splits"),
}

if TYPE_CHECKING:
    from stats_engine.analyses.breakdown import Breakdown as Breakdown
    from stats_engine.analyses.breakdown import ClusterShare as ClusterShare
    from stats_engine.analyses.breakdown import explain as explain
    from stats_engine.analyses.planning import Assumptions as Assumptions
    from stats_engine.analyses.planning import Plan as Plan
    from stats_engine.analyses.planning import PlanPoint as PlanPoint
    from stats_engine.analyses.planning import pilot_assumptions as pilot_assumptions
    from stats_engine.analyses.planning import plan as plan
    from stats_engine.analyses.runs import compare_runs as compare_runs
    from stats_engine.analyses.runs import merge_runs as merge_runs
    from stats_engine.census import Census as Census
    from stats_engine.census import check as check
    from stats_engine.evaluation import evaluate as evaluate
    from stats_engine.preparation import choose_thresholds as choose_thresholds
    from stats_engine.problems import InputError as InputError
    from stats_engine.problems import Problem as Problem
    from stats_engine.protocol.model import Protocol as Protocol
    from stats_engine.protocol.uses import column_uses as column_uses
    from stats_engine.results import FrozenThreshold as FrozenThreshold
    from stats_engine.results import GroupLevel as GroupLevel
    from stats_engine.results import Results as Results
    from stats_engine.scores.catalogue import KINDS as KINDS
    from stats_engine.scores.kind import Kind as Kind
    from stats_engine.splits import SPLITS as SPLITS
    from stats_engine.splits import row_splits as row_splits
else:
    _MODULES = {name: module for module, names in _NAMES.items() for name in names}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

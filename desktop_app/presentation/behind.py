"""The clusters behind one number."""

from desktop_app.presentation import numbers
from desktop_app.presentation.document import Column, Table, Target, table
from desktop_app.presentation.language import _
from desktop_app.presentation.score_tables import Line, beside, group_name, whole
from desktop_app.presentation.verdicts import subject
from stats_engine import Breakdown
from stats_engine.results import Interval


def target_title(target: Target) -> str:
    systems = " − ".join(filter(None, (target.system, target.baseline)))
    return subject(target.score, systems, target.run, group_name(target.group))


def cluster_table(target: Target, breakdown: Breakdown) -> Table:
    def scale(values: list[float | None]) -> Interval:
        return Interval(estimate=max((abs(value) for value in values if value is not None), default=0))

    own, pull = (scale([getattr(c, key) for c in breakdown.clusters]) for key in ("estimate", "influence"))
    rows: list[Line] = [
        ([c.label, whole(c.units), beside(c.estimate, own), beside(c.influence, pull, signed=True)], None)
        for c in breakdown.clusters
    ]
    titles = (_("Units"), _("Its own difference") if target.baseline else _("Its own value"), _("Change if left out"))
    note = _("Clusters listed: {count}. Those that move the estimate most come first.").format(
        count=numbers.count(len(rows))
    )
    return table(_("Clusters"), [Column(_("Cluster")), *(Column(title, True) for title in titles)], rows, [note])

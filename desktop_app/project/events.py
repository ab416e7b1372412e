"""What the record can say. Events are stored as JSON, so a new field needs a default.

An integer named after a protocol, dataset, thresholds or opening is the number of the entry that brought it in.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

Answer = Literal["same", "new"]
"""The analyst's word on units that look like ones already seen."""


class Fact(BaseModel):
    model_config = ConfigDict(frozen=True)


class Created(Fact):
    kind: Literal["created"] = "created"
    project_id: str
    release: str


class Imported(Fact):
    kind: Literal["imported"] = "imported"
    files: tuple[tuple[str, str], ...]
    """Each original file's name and SHA-256."""
    rows: int
    recipe: dict[str, object]
    blocks: tuple[str, ...]
    """The SHA-256 of each Parquet block."""


class Revealed(Fact):
    """Columns whose test cells were shown, because they had a role other than outcome."""

    kind: Literal["revealed"] = "revealed"
    columns: tuple[str, ...]


class Seen(Fact):
    """Rows outside the test whose outcomes were shown, or chose a threshold."""

    kind: Literal["seen"] = "seen"
    how: Literal["rehearsal", "preview", "thresholds"]
    dataset: int
    rows: int
    split: str | None = None


class Frozen(Fact):
    kind: Literal["frozen"] = "frozen"
    version: int
    unseen: bool | None
    reason: str | None = None


class DraftKept(Fact):
    """The draft that a quick look ran under."""

    kind: Literal["draft_kept"] = "draft_kept"


class ThresholdsFrozen(Fact):
    kind: Literal["thresholds"] = "thresholds"
    protocol: int
    dataset: int | None


class ChangedCell(Fact):
    key: str
    column: str
    before: str | None
    after: str | None


class Changes(Fact):
    """How the test rows differ from those of an earlier opening."""

    since: int
    cells: int
    rows_added: int
    rows_dropped: int
    rows: int
    examples: tuple[ChangedCell, ...] = ()


class LoggedRun(Fact):
    label: str
    digest: str
    change: Literal["new", "top_up", "correction", "reanalysis"]
    datasets: tuple[int, ...]
    """Where its rows come from. A later dataset fills in what the earlier ones lack."""


class Exposure(Fact):
    """What was known of the test units when they were opened."""

    reuses: tuple[int, ...] = ()
    rehearsed: bool = False
    elsewhere: str | None = None
    """When another project on this computer opened them."""
    revealed: tuple[str, ...] = ()
    shared_clusters: tuple[str, ...] = ()
    shared_units: int = 0
    answer: Answer | None = None
    changes: Changes | None = None


class Opened(Fact):
    kind: Literal["opened"] = "opened"
    protocol: int
    dataset: int
    thresholds: int | None = None
    unseen: bool | None = None
    reason: str | None = None
    contents: dict[str, dict[str, str]] = {}
    """Per system, a digest of each column that the protocol reads, and under "" one of the keys."""
    exposure: Exposure = Exposure()
    runs: tuple[LoggedRun, ...] = ()


class Computed(Fact):
    kind: Literal["computed"] = "computed"
    opening: int
    release: str


Event = Created | Imported | Revealed | Seen | Frozen | DraftKept | ThresholdsFrozen | Opened | Computed
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])

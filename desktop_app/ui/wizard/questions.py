"""What a wizard page is made of, as plain values, and how an answer changes the draft."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal

from desktop_app.project.seal import Draft
from desktop_app.project.store import Project

Path = tuple[str | int, ...]
Options = Sequence[tuple[object, str]]
Kind = Literal["text", "number", "integer", "range", "choice", "ticks", "flag"]


@dataclass(frozen=True)
class Question:
    path: Path
    kind: Kind
    text: str
    hint: str = ""
    options: Options = ()
    default: object = None
    """What applies while the key is absent; for a text, an example."""
    free: bool = False
    """Whether an answer outside the options may be typed."""
    read: Callable[[Draft], object] | None = None
    write: Callable[[Draft, Any], Draft] | None = None
    """For an answer that is more than the value at `path`."""


@dataclass(frozen=True)
class Remark:
    text: str
    tone: str = ""


@dataclass(frozen=True)
class Action:
    """A button. `edit` returns the new draft; it runs in the background, and may look at the data."""

    text: str
    edit: Callable[[Project, Draft], Draft]


@dataclass(frozen=True)
class Box:
    """A card, such as one score. `more` is folded away."""

    items: Sequence[Question | Remark | Action]
    more: Sequence[Question | Remark | Action] = ()
    path: Path = ()
    """Of the list entry that the card stands for, which can then be removed."""
    title: str = ""


@dataclass(frozen=True)
class Known:
    """What the pages may offer. With no data there are no columns, and names are typed."""

    columns: Sequence[str] = ()
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    advice: Sequence[str] = ()
    thin: Sequence[str] | None = None
    summary: str = ""
    measurements: Sequence[str] = ()
    """Columns of fractions, which are not offered for a role that would show them as labels."""


def value_at(draft: Draft, path: Path) -> Any:
    found: Any = draft
    for key in path:
        try:
            found = found[key]
        except (KeyError, IndexError):
            return None
    return found


def with_value(draft: Draft, path: Path, value: object) -> Draft:
    """A copy of the draft. None, or an empty text, takes the key out."""
    changed = deepcopy(draft)
    owner: Any = changed
    for key in path[:-1]:
        owner = owner[key] if isinstance(key, int) else owner.setdefault(key, {})
    if value is not None and value != "":
        owner[path[-1]] = value
    elif isinstance(path[-1], int) or path[-1] in owner:
        del owner[path[-1]]
    return changed


def appended(draft: Draft, key: str, entry: Draft) -> Draft:
    return with_value(draft, (key,), [*draft.get(key, []), entry])


def column_question(
    known: Known, path: Path, text: str, hint: str = "", *, none: str = "–", but: Sequence[str] = ()
) -> Question:
    options = [(None, none), *((name, name) for name in known.columns if name not in but)]
    return Question(path, "choice", text, hint, options if known.columns else (), free=not known.columns)


def labels(known: Known, column: str | None) -> Options:
    return [(label, label) for label in known.levels.get(column or "", ())]


def free_name(wanted: str, entries: Sequence[Draft]) -> str:
    taken = {entry.get("name") for entry in entries}
    return next(
        name for n in range(1, len(entries) + 2) if (name := wanted if n == 1 else f"{wanted} {n}") not in taken
    )

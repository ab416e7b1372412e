"""Bad requests and caveats as typed values. Only `desktop_app.presentation` turns them into words."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict

Detail = str | int | float | tuple[str, ...]


class Problem(BaseModel):
    """A code, with the names and counts that its sentence needs.

    `field` is the path of the protocol key at fault, such as ("scores", 0, "value"). `rows` holds the positions of the
    first few offending rows in the table that was passed in. A detail never holds the outcome of a valid cell.
    """

    model_config = ConfigDict(frozen=True)

    code: str
    details: dict[str, Detail] = {}
    field: tuple[str | int, ...] = ()
    rows: tuple[int, ...] = ()


class Code(StrEnum):
    """Base of each layer's list of codes. Every code has a sentence in `desktop_app.presentation.problems`."""

    def problem(self, *, field: tuple[str | int, ...] = (), rows: tuple[int, ...] = (), **details: Detail) -> Problem:
        return Problem(code=self.value, details=details, field=field, rows=rows)

    def error(
        self, *, field: tuple[str | int, ...] = (), rows: tuple[int, ...] = (), **details: Detail
    ) -> "InputError":
        return InputError(self.problem(field=field, rows=rows, **details))


class InputError(ValueError):
    """A request that cannot be met as it stands. Nothing was changed."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "; ".join(f"{p.code} {'.'.join(map(str, p.field))} {p.details}" for p in self.problems)

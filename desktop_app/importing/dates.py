"""Dates as people write them in English, Spanish and Portuguese, and as ISO text."""

import re
from datetime import date, timedelta
from typing import Literal, get_args

import pyarrow.compute as pc

from desktop_app.importing.recipe import DateOrder
from desktop_app.importing.spelling import without_accents
from desktop_app.importing.text import Cells, Flags, Strings, scalar, strings, whole

DateFormat = DateOrder | Literal["serial"]

_MONTH_NAMES = (
    "january enero janeiro",
    "february febrero fevereiro",
    "march marzo marco",
    "april abril",
    "may mayo maio",
    "june junio junho",
    "july julio julho",
    "august agosto",
    "september septiembre setiembre setembro sept",
    "october octubre outubro",
    "november noviembre novembro",
    "december diciembre dezembro",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
# Version numbers such as 1.2.10 are no dates, so a short year after dots or dashes needs two digits throughout.
_YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d-\d\d-\d\d|\d\d\.\d\d\.\d\d"
_NAMED = (
    r"\d\d?(?:st|nd|rd|th|º)?(?: de |[-/ ])[a-zç]{3,10}\.?(?: del? |,? |[-/])(?:\d\d)?\d\d"
    r"|[a-zç]{3,10}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_MOMENT = (
    rf"(?i)^(?P<day>{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED})"
    r"(?:(?:T|,? )(?P<clock>\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.? ?m\.?)?)(?P<rest>(?:\.\d+)?(?: ?(?:Z|UTC|[-+][\d:]+))?))?$"
)
_DATE_HEADING = re.compile(r"(?i)(?<![a-z])(date|fecha|data)(?![a-z])")
_SERIAL = r"[3-5]\d{4}(?:\.0+)?"
_SERIAL_EPOCH = date(1899, 12, 30)


def _day(text: str, order: DateOrder) -> str | None:
    parts = re.findall(r"\d+", text)
    words = re.findall(r"[a-z]{3,}", without_accents(text).lower())
    if len(parts) == 2:
        day, year = parts
        month = str(next((_MONTHS[word] for word in words if word in _MONTHS), 0))
    elif len(parts[0]) == 4:
        year, month, day = parts
    elif order == "dmy" or "." in text:  # Nobody writes the month first with dots.
        day, month, year = parts
    else:
        month, day, year = parts
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None


def _clock(text: str) -> str:
    hour, minute, second = (*map(int, re.findall(r"\d+", text)), 0, 0, 0)[:3]
    if "m" in text.lower():
        hour = hour % 12 + 12 * ("p" in text.lower())
    return f" {hour:02}:{minute:02}:{second:02}"


def _parts(text: Strings) -> list[Cells]:
    """The day, the time of day, and what follows it: a fraction of a second and a time zone."""
    parts = pc.extract_regex(text, _MOMENT)
    return [Cells(pc.struct_field(parts, name)) for name in ("day", "clock", "rest")]


def looks_like_date(text: Strings) -> Flags:
    return pc.fill_null(pc.match_substring_regex(text, _MOMENT), False)


def to_iso(text: Strings, written: DateFormat) -> Strings:
    """Each cell as 2026-03-02, followed by its time unless that is midnight. What is no date becomes null."""
    if written == "serial":
        # A step's labels for such a column may be written as dates.
        serials = pc.if_else(whole(text, _SERIAL), text, None).to_pylist()
        days = strings(cell and str(_SERIAL_EPOCH + timedelta(int(float(cell)))) for cell in serials)
        return pc.coalesce(days, to_iso(text, "dmy"))
    day, clock, rest = _parts(text)
    iso = pc.binary_join_element_wise(
        day.recoded(strings(_day(each, written) for each in day.distinct.to_pylist())),
        clock.recoded(strings(map(_clock, clock.distinct.to_pylist()))),
        rest.text,
        scalar(""),
    )
    return pc.replace_substring_regex(iso, r" 00:00:00(?:\.0+)?$|\.0+$", "").combine_chunks()


def possible_orders(text: Strings) -> tuple[DateOrder, ...]:
    """The order that the cells prove, or both if they prove neither or each. Empty where it changes nothing."""
    days = _parts(text.filter(pc.invert(pc.match_substring_regex(text, r"^\d{4}"))))[0].distinct
    days = days.filter(whole(days, _YEAR_LAST)).to_pylist()
    readings = {order: [_day(day, order) for day in days] for order in get_args(DateOrder)}
    if readings["dmy"] == readings["mdy"]:
        return ()
    both = list(zip(readings["dmy"], readings["mdy"], strict=True))
    day_first, month_first = any(a and not b for a, b in both), any(b and not a for a, b in both)
    return ("dmy", "mdy") if day_first == month_first else ("dmy",) if day_first else ("mdy",)


def holds_serial_dates(heading: str, cells: Cells) -> bool:
    """Whether a column named as a date holds a spreadsheet's day numbers, from 1982 to 2064."""
    if not (_DATE_HEADING.search(heading) and cells.plain):
        return False
    return bool(pc.all(whole(cells.distinct, _SERIAL)).as_py())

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
    r"\d\d?(?:st|nd|rd|th|º)?(?: de |[-/ ])\pL{3,10}\.?(?: del? |,? |[-/])(?:\d\d)?\d\d"
    r"|\pL{3,10}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_MOMENT = (
    rf"(?i)^(?P<day>{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED})"
    r"(?:(?:T|,? )(?P<clock>\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.? ?m\.?)?)(?P<rest>(?:\.\d+)?(?: ?(?:Z|UTC|[-+][\d:]+))?))?$"
)
_DATE_HEADING = re.compile(r"(?i)(?<![a-z])(date|fecha|data)(?![a-z])")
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


def _part(text: Strings, name: str) -> Cells:
    return Cells(pc.struct_field(pc.extract_regex(text, _MOMENT), name))


def looks_like_date(text: Strings) -> Flags:
    return pc.fill_null(pc.match_substring_regex(text, _MOMENT), False)


def to_iso(text: Strings, written: DateFormat) -> Strings:
    """Each cell as 2026-03-02, followed by its time unless that is midnight. What is no date becomes null."""
    if written == "serial":
        days = (cell and str(_SERIAL_EPOCH + timedelta(int(float(cell)))) for cell in text.to_pylist())
        return strings(days)
    days_, clocks = _part(text, "day"), _part(text, "clock")
    iso = pc.binary_join_element_wise(
        days_.recoded(strings(_day(day, written) for day in days_.distinct.to_pylist())),
        clocks.recoded(strings(map(_clock, clocks.distinct.to_pylist()))),
        _part(text, "rest").text,
        scalar(""),
    )
    return pc.replace_substring_regex(iso, r" 00:00:00(?:\.0+)?$|\.0+$", "").combine_chunks()


def possible_orders(text: Strings) -> tuple[DateOrder, ...]:
    """The orders under which the most cells are dates. Empty where the order changes nothing."""
    days = _part(text, "day").distinct
    days = days.filter(whole(days, _YEAR_LAST)).to_pylist()
    readings = {order: [_day(day, order) for day in days] for order in get_args(DateOrder)}
    if readings["dmy"] == readings["mdy"]:
        return ()
    fewest = min(reading.count(None) for reading in readings.values())
    return tuple(order for order, reading in readings.items() if reading.count(None) == fewest)


def holds_serial_dates(heading: str, cells: Cells) -> bool:
    """Whether a column named as a date holds a spreadsheet's day numbers, from 1982 to 2064."""
    if not (_DATE_HEADING.search(heading) and cells.plain):
        return False
    return bool(pc.all(whole(cells.distinct, r"[3-5]\d{4}(?:\.0+)?")).as_py())

"""Reads the times that platforms write. A form that could mean two dates is not read."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d)(\.\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|[+-]\d\d:?\d\d)?"
)
_FORMS = [
    re.compile(day + _CLOCK)
    for day in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)[ t]",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}),? ",
        r"(\w+, )?(?P<day>\d\d?)\.? (?P<month>[a-z]{3})[a-z]* (?P<year>\d{4}),? ",
        r"(\w+, )?(?P<month>[a-z]{3})[a-z]* (?P<day>\d\d?), (?P<year>\d{4}),? ",
    )
]


def read_moment(text: str) -> datetime | None:
    """Naive where the text names no zone; None where it is no time that we can be sure of."""
    text = " ".join(text.lower().split())
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if found is None:
        return None
    try:
        month = found["month"]
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"] == "pm")
        moment = datetime(
            int(found["year"]),
            int(month) if month.isdigit() else _MONTHS.index(month) + 1,
            int(found["day"]),
            hour,
            int(found["minute"]),
            int(found["second"] or 0),
            tzinfo=_zone(found["zone"]),
        )
    except ValueError:
        return None
    return moment if 1990 < moment.year < 2200 else None


def _zone(text: str | None) -> timezone | None:
    if text is None:
        return None
    if text.isalpha():
        return timezone.utc
    offset = timedelta(hours=int(text[1:3]), minutes=int(text[-2:]))
    return timezone(-offset if text[0] == "-" else offset)

"""The time that a question speaks of ("last week", "before June 2025"), or that a plan names ("next Friday")."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from vault_memory.language.pack import Calendar, Span
from vault_memory.text.languages import language_of

_UNIT_DAYS = {"day": 1, "week": 7, "month": 30.4, "year": 365.25}
_FAR = 1e12  # seconds: the open end of a period
_MOST_OF_ONE_FORM = 4

Bounds = tuple[datetime, datetime]
Parts = dict[str, Any]
_JUST_PAST = timedelta(30)  # such a date, with no year, is not one of next year's


class Period(NamedTuple):
    start: float
    end: float


def find_periods(text: str, now: datetime) -> tuple[list[Period], str]:
    """The periods named, and the text without them."""
    lower = re.sub("[A-Z]+", lambda match: match[0].lower(), text)  # str.lower can change a text's length
    calendar = language_of(text).calendar
    if not calendar.may_name_period.search(lower):
        return [], text
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    periods = []
    for pattern, span in calendar.periods:
        for match in list(pattern.finditer(lower))[:_MOST_OF_ONE_FORM]:
            try:
                start, end = (moment.timestamp() for moment in _READERS[span](calendar.meanings(match), today))
            except (ValueError, OverflowError, LookupError):
                continue  # 31 February, or "this day"
            periods.append(_with_open_end(calendar, start, end, lower, match.start()))
            blank = " " * len(match[0])
            lower, text = (part[: match.start()] + blank + part[match.end() :] for part in (lower, text))
    return periods, text


def _with_open_end(calendar: Calendar, start: float, end: float, text: str, named_at: int) -> Period:
    opened = {"before": (-_FAR, start), "until": (-_FAR, end), "after": (end, _FAR), "since": (start, _FAR)}
    for open_end in calendar.open_ends:
        if match := open_end.search(text, max(named_at - 20, 0), named_at):
            return Period(*opened[str(match.lastgroup)])
    return Period(start, end)


def _months(today: datetime, year: int, month: int, count: int = 1) -> Bounds:
    first, last = (divmod(year * 12 + month - 1 + ahead, 12) for ahead in (0, count))
    return today.replace(first[0], first[1] + 1, 1), today.replace(last[0], last[1] + 1, 1)


def _days(start: datetime, count: float = 1) -> Bounds:
    return start, start + timedelta(count)


def _year(parts: Parts, today: datetime, has_begun_this_year: bool) -> int:
    """The year that is named, else the latest in which the period has begun."""
    return int(parts.get("year") or (today.year if has_begun_this_year else today.year - 1))


def _date(parts: Parts, today: datetime) -> Bounds:
    month, day = parts["month"], parts.get("day", 0)
    means_a_year_ago = parts.get("last") and month == today.month
    year = _year(parts, today, (month, day) <= (today.month, today.day) and not means_a_year_ago)
    return _days(today.replace(year, month, day)) if day else _months(today, year, month)


def _season(parts: Parts, today: datetime) -> Bounds:
    month = parts["season"]
    counts_from = month + 3 if parts.get("last") else month  # last summer is one that is over
    return _months(today, _year(parts, today, today.month >= counts_from), month, 3)


def _calendar_unit(parts: Parts, today: datetime) -> Bounds:
    back = 1 if parts.get("last") else 0
    monday = today - timedelta(today.weekday() + 7 * back)
    return {
        "week": _days(monday, 7),
        "weekend": _days(monday + timedelta(5), 2),
        "month": _months(today, today.year, today.month - back),
        "year": _months(today, today.year - back, 1, 12),
    }[parts.get("unit", "week")]


def _unit_days(parts: Parts) -> float:
    return _UNIT_DAYS[parts["unit"]]


def _length(parts: Parts) -> float:
    return float(parts.get("count", 1)) * _unit_days(parts)


def _ago(parts: Parts, today: datetime) -> Bounds:
    slack = _unit_days(parts) // 2
    return _days(today - timedelta(_length(parts) + slack), 1 + 2 * slack)


def _weekday(parts: Parts, today: datetime) -> Bounds:
    back = today.weekday() - parts["weekday"]
    return _days(today - timedelta(back + 7 if parts.get("last") else (back - 1) % 7 + 1))


_READERS: dict[Span, Callable[[Parts, datetime], Bounds]] = {
    Span.DATE: _date,
    Span.YEAR: lambda parts, today: _months(today, parts["year"], 1, 12),
    Span.SEASON: _season,
    Span.CALENDAR_UNIT: _calendar_unit,
    Span.UP_TO_TODAY: lambda parts, today: _days(today - timedelta(_length(parts)), _length(parts) + 1),
    Span.AGO: _ago,
    Span.WEEKDAY: _weekday,
    Span.DAY: lambda parts, today: _days(today - timedelta(parts["day_name"])),
}


def day_named(text: str, said_on: date) -> date | None:
    """None if it names no single day to come. A date with its year is taken as it stands."""
    calendar = language_of(text).calendar
    for form in calendar.days_ahead:
        for match in form.finditer(text):
            has_year = match.groupdict().get("year")
            if not has_year and (calendar.recurs.search(text) or calendar.is_over.search(text[: match.end()])):
                return None
            with suppress(ValueError, LookupError):  # 31 February, or a name in letters that only look like it
                return _day(calendar.meanings(match), said_on)
    return None


def _day(parts: dict[str, Any], today: date) -> date:
    if "month" in parts:
        day = date(parts.get("year", today.year), parts["month"], parts["day"])
        return day if "year" in parts or day >= today - _JUST_PAST else day.replace(day.year + 1)
    if "day" in parts:
        month = today if parts["day"] >= today.day else today.replace(day=1) + timedelta(32)
        return month.replace(day=parts["day"])
    if "ahead" in parts:
        return today + timedelta(parts["ahead"])
    if "holiday" in parts:
        day = date(today.year, *parts["holiday"])
        return day if day >= today else day.replace(day.year + 1)
    if "count" in parts:
        return today + timedelta(parts["count"] * (7 if parts["unit"] == "week" else 1))
    if "next" in parts or "later" in parts:
        return today + timedelta(7 - today.weekday() + parts["weekday"])
    return today + timedelta((parts["weekday"] - today.weekday() - 1) % 7 + 1)

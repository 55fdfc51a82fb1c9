"""The day that a plan names: "on the 23rd", "next Friday", "28 December"."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from vault_memory.text.languages import language_of

_JUST_PAST = timedelta(30)  # such a date, with no year, is not one of next year's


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

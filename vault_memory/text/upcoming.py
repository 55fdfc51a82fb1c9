"""The day that a plan names: "on the 23rd", "next Friday", "28 December"."""

from contextlib import suppress
from datetime import date, timedelta

from vault_memory.language import LANGUAGE
from vault_memory.text.times import month_number

_CALENDAR = LANGUAGE.calendar
_JUST_PAST = timedelta(30)  # such a date, with no year, is not one of next year's


def day_named(text: str, said_on: date) -> date | None:
    """None if it names no single day to come. A date with its year is taken as it stands."""
    for form in _CALENDAR.days_ahead:
        for match in form.finditer(text):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            if "year" not in parts and (_CALENDAR.recurs.search(text) or _CALENDAR.is_over.search(text[: match.end()])):
                return None
            with suppress(ValueError):  # 31 February
                return _day(parts, said_on)
    return None


def _day(parts: dict[str, str], today: date) -> date:
    if "month" in parts:
        day = date(int(parts.get("year") or today.year), month_number(parts["month"]), int(parts["day"]))
        return day if "year" in parts or day >= today - _JUST_PAST else day.replace(day.year + 1)
    if "day" in parts:
        month = today if int(parts["day"]) >= today.day else today.replace(day=1) + timedelta(32)
        return month.replace(day=int(parts["day"]))
    if "ahead" in parts:
        return today + timedelta(_CALENDAR.names_ahead[parts["ahead"]])
    if "holiday" in parts:
        day = date(today.year, *_CALENDAR.holidays[parts["holiday"].replace("'", "").replace("’", "")])
        return day if day >= today else day.replace(day.year + 1)
    if "count" in parts:
        count = _CALENDAR.counts.get(parts["count"]) or int(parts["count"])
        return today + timedelta(count * (7 if _CALENDAR.units[parts["unit"]] == "week" else 1))
    weekday = next(number for name, number in _CALENDAR.weekdays.items() if name[:3] == parts["weekday"][:3])
    if "next" in parts or "later" in parts:
        return today + timedelta(7 - today.weekday() + weekday)
    return today + timedelta((weekday - today.weekday() - 1) % 7 + 1)

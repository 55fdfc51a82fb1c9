"""The time that a question speaks of: "last week", "in March", "before June 2025"."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from vault_memory.text.times import MONTH, month_number

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_NUMBERS = {
    **dict(
        zip(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], range(1, 11), strict=True)
    ),
    "a": 1,
    "a couple of": 2,
    "couple of": 2,
    "a few": 3,
    "few": 3,
    "twelve": 12,
}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30.4, "year": 365.25}
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_BOUND = r"(?<=before)|(?<=after)|(?<=since)"
_FAR = 1e12

Span = tuple[datetime, datetime]
Parts = dict[str, str]


class Period(NamedTuple):
    start: float
    end: float


def _months(today: datetime, year: int, month: int, count: int = 1) -> Span:
    first, last = (divmod(year * 12 + month - 1 + ahead, 12) for ahead in (0, count))
    return today.replace(first[0], first[1] + 1, 1), today.replace(last[0], last[1] + 1, 1)


def _days(start: datetime, count: float = 1) -> Span:
    return start, start + timedelta(count)


def _calendar(parts: Parts, today: datetime) -> Span:
    month = int(parts["month"]) if parts["month"].isdigit() else month_number(parts["month"])
    day = int(parts.get("day") or 0)
    passed = (month, day) <= (today.month, today.day) and not (parts.get("which") == "last" and month == today.month)
    year = int(parts.get("year") or today.year - (not passed))
    return _days(today.replace(year, month, day)) if day else _months(today, year, month)


def _season(parts: Parts, today: datetime) -> Span:
    month = _SEASONS[parts["season"]]
    begun = today.month >= month + 3 * (parts.get("which") == "last")
    return _months(today, int(parts.get("year") or today.year - (not begun)), month, 3)


def _relative(parts: Parts, today: datetime) -> Span:
    back = int(parts["which"] != "this")
    monday = today - timedelta(today.weekday() + 7 * back)
    return {
        "week": _days(monday, 7),
        "weekend": _days(monday + timedelta(5), 2),
        "month": _months(today, today.year, today.month - back),
        "year": _months(today, today.year - back, 1, 12),
    }[parts["unit"]]


def _length(parts: Parts) -> float:
    count = parts["count"] or "a"
    return (_NUMBERS.get(count) or int(count)) * _UNIT_DAYS[parts["unit"]]


def _up_to_today(parts: Parts, today: datetime) -> Span:
    return _days(today - timedelta(_length(parts)), _length(parts) + 1)


def _ago(parts: Parts, today: datetime) -> Span:
    slack = _UNIT_DAYS[parts["unit"]] // 2
    return _days(today - timedelta(_length(parts) + slack), 1 + 2 * slack)


def _weekday(parts: Parts, today: datetime) -> Span:
    return _days(today - timedelta((today.weekday() - _WEEKDAYS.index(parts["weekday"]) - 1) % 7 + 1))


_FORMS: list[tuple[str, Callable[[Parts, datetime], Span]]] = [
    (rf"{_YEAR}[-/年](?P<month>[01]?\d)(?:[-/月](?P<day>[0-3]?\d)日?|月)?", _calendar),
    (rf"{_DAY} (?:of )?(?P<month>{MONTH})(?:,? ?{_YEAR})?", _calendar),
    (rf"(?P<month>{MONTH})\.? {_DAY}(?:, ?{_YEAR})?", _calendar),
    (rf"(?P<month>{MONTH})(?:,| of)? {_YEAR}", _calendar),
    # A month alone needs a word before it: "may" and "march" are verbs too, and "April" is a name.
    (rf"(?P<which>in|during|last|this|early|late|mid|end of|{_BOUND}) ?(?P<month>{MONTH})(?!'s)", _calendar),
    (rf"(?P<season>{'|'.join(_SEASONS)})(?: of)? {_YEAR}", _season),
    (rf"(?P<which>last|this) (?P<season>{'|'.join(_SEASONS)})", _season),
    (rf"(?:in|during|of|{_BOUND}) ?{_YEAR}", lambda p, today: _months(today, int(p["year"]), 1, 12)),
    (rf"(?:(?:the last|past) |last (?=\w+ (?:of )?\w+s\b))(?:{_COUNT} )?{_UNIT}(?! of)", _up_to_today),
    (r"(?P<which>last|this|previous|past) (?P<unit>weekend|week|month|year)(?! of)", _relative),
    (rf"{_COUNT} {_UNIT} ago", _ago),
    (rf"(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})", _weekday),
    (r"day before yesterday|前天", lambda p, today: _days(today - timedelta(2))),
    (r"yesterday|last night|昨天", lambda p, today: _days(today - timedelta(1))),
    (r"today|this morning|今天", lambda p, today: _days(today)),
    (r"上周|上个?星期", lambda p, today: _relative({"which": "last", "unit": "week"}, today)),
    (r"上个月", lambda p, today: _relative({"which": "last", "unit": "month"}, today)),
]  # fmt: skip
_PATTERNS = [
    (re.compile(rf"(?:\b|(?<=[^\0-\x7f])|(?=[^\0-\x7f]))(?:{form})(?![\w-])", re.ASCII), read) for form, read in _FORMS
]
_MAY_HOLD_TIME = re.compile(rf"\d|\b(?:{MONTH}|last|this|past|previous|ago)\b|day|[天上]")
_OPEN_ENDED = re.compile(r"(?<!day )(?<!week )(?<!weekend )\b(before|until|after|since) ?(?:the )?$")


def find_periods(text: str, now: datetime) -> tuple[list[Period], str]:
    """The periods named, and the text without them."""
    lower = re.sub("[A-Z]+", lambda match: match[0].lower(), text)  # str.lower can change a text's length
    if not _MAY_HOLD_TIME.search(lower):
        return [], text
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    periods = []
    for pattern, read in _PATTERNS:
        for match in list(pattern.finditer(lower))[:4]:
            try:
                start, end = (moment.timestamp() for moment in read(match.groupdict(), today))
            except (ValueError, OverflowError):
                continue  # 31 February
            word = _OPEN_ENDED.search(lower, max(match.start() - 20, 0), match.start())
            ends = {"before": (-_FAR, start), "until": (-_FAR, end), "after": (end, _FAR), "since": (start, _FAR)}
            periods.append(Period(*ends[word[1]]) if word else Period(start, end))
            blank = " " * len(match[0])
            lower, text = (part[: match.start()] + blank + part[match.end() :] for part in (lower, text))
    return periods, text

"""Times as people write them in frontmatter, filters and exports."""

import re
from datetime import UTC, datetime

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
MONTH = r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"  # noqa: E501
DAY = 86_400.0

_CLOCK = r"(?:[,\s]+(?:at\s+)?(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d))?\s*(?P<half>[ap]m)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
_SPELLINGS = [
    re.compile(_WEEKDAY + date + _CLOCK, re.IGNORECASE)
    for date in (
        r"(?P<year>\d{4})[-/._](?P<month>\d{1,2})[-/._](?P<day>\d{1,2})",
        rf"(?P<day>\d{{1,2}})(?:st|nd|rd|th)?[-\s]+(?P<month>{MONTH})[-.,\s]+(?P<year>\d{{4}})",
        rf"(?P<month>{MONTH})\.?\s+(?P<day>\d{{1,2}})(?:st|nd|rd|th)?,?\s+(?P<year>\d{{4}})",
        r"(?P<day>\d{1,2})(?P<either>[-/.])(?P<month>\d{1,2})[-/.](?P<year>\d{4})",
    )
]


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def zoned(moment: datetime | None) -> datetime:
    """The moment with a zone: a naive one is local, and None is now."""
    if moment is None:
        return now()
    return moment if moment.tzinfo else moment.astimezone()


def from_epoch(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC).astimezone()


def stamp(moment: datetime | None) -> str:
    """For frontmatter. A bare date stays one, since it means the whole day."""
    return moment.isoformat(timespec="seconds").removesuffix("T00:00:00") if moment else ""


def month_number(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3].lower()) + 1


def parse_time(written: str) -> datetime:
    """Raises ValueError, with the cause, for what is no date or could be two."""
    written = written.strip().strip("[]").strip()
    try:
        moment = zoned(_parse(written))
        from_epoch(moment.timestamp())
    except (OverflowError, OSError):
        raise ValueError(f"{written!r} is out of range") from None
    return moment


def _parse(written: str) -> datetime:
    if re.fullmatch(r"\d{10}(\d{3})?", written):
        return from_epoch(int(written[:10]))
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(written):
            return _from_parts(written, match.groupdict())
    try:
        return datetime.fromisoformat(re.sub(r"\s*(UTC|GMT)$", "Z", written))
    except ValueError:
        raise ValueError(f"{written[:60]!r} is not a date; write it as 2026-12-25") from None


def _from_parts(written: str, parts: dict[str, str]) -> datetime:
    day = int(parts["day"])
    month = int(parts["month"]) if parts["month"].isdigit() else month_number(parts["month"])
    if parts.get("either"):
        if day != month and max(day, month) <= 12:
            raise ValueError(f"{written!r} could be day-first or month-first; write it as 2026-12-25")
        day, month = max(day, month), min(day, month)
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    try:
        return datetime(int(parts["year"]), month, day, hour, int(parts["minute"] or 0), int(parts["second"] or 0))
    except ValueError as error:
        raise ValueError(f"{written!r} is not a date: {error}") from None

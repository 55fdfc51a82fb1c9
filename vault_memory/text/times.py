"""Times as people write them in frontmatter, filters and exports."""

import os
import re
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold

DAY = 86_400.0


def _zone() -> ZoneInfo | None:
    """The user's, where they have told Hermes of one, as a server's is seldom theirs. None is the machine's."""
    return _zone_named(os.environ.get("HERMES_TIMEZONE", "").strip())


@cache
def _zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError):
        return None  # as Hermes does, which warns of it


def now() -> datetime:
    return datetime.now(UTC).astimezone(_zone()).replace(microsecond=0)


def zoned(moment: datetime | None) -> datetime:
    """The moment with a zone: a naive one is the user's, and None is now."""
    if moment is None:
        return now()
    return moment if moment.tzinfo else moment.replace(tzinfo=_zone()).astimezone(_zone())


def from_epoch(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC).astimezone(_zone())


def stamp(moment: datetime | None) -> str:
    """The moment as frontmatter holds it. A bare date stays one, since it means the whole day."""
    return moment.isoformat(timespec="seconds").removesuffix("T00:00:00") if moment else ""


def month_number(written: str) -> int:
    return int(written) if written.isdigit() else LANGUAGE.calendar.months[fold(written)]


def parse_time(written: str) -> datetime:
    """The moment, with a zone. Raises ValueError, with the cause, for what is no date or could be two."""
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
    for spelling in LANGUAGE.calendar.dates:
        if match := spelling.fullmatch(written):
            return _from_parts(written, match.groupdict())
    try:
        return datetime.fromisoformat(re.sub(r"\s{0,9}(UTC|GMT)$", "Z", written))
    except ValueError:
        raise ValueError(f"{written[:60]!r} is not a date; write it as 2026-12-25") from None


def _from_parts(written: str, parts: dict[str, str]) -> datetime:
    day = int(parts["day"])
    month = month_number(parts["month"])
    if parts.get("either_first"):
        if day != month and max(day, month) <= 12:
            raise ValueError(f"{written!r} could be day-first or month-first; write it as 2026-12-25")
        day, month = max(day, month), min(day, month)
    hour = int(parts["hour"] or 0)
    if parts["am"] or parts["pm"]:
        hour = hour % 12 + (12 if parts["pm"] else 0)
    try:
        return datetime(int(parts["year"]), month, day, hour, int(parts["minute"] or 0), int(parts["second"] or 0))
    except ValueError as error:
        raise ValueError(f"{written!r} is not a date: {error}") from None

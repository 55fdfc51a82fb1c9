"""English dates and times."""

import re

from vault_memory.language.pack import Calendar, Cue, Span

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MONTH_NUMBERS = {name: at for at, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {word: number for number, word in enumerate(NUMBERS) if word not in ("zero", "eleven")}
_COUNTS |= {"a": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}

MONTH = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_MONTH = f"(?P<month>{MONTH})"
_SEASON = f"(?P<season>{'|'.join(_SEASONS)})"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = "(?P<unit>day|week|month|year)s?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_BOUND = "(?<=before)|(?<=after)|(?<=since)"

_BEFORE_DATE = rf"(?:(?:{'|'.join(day[:3] for day in WEEKDAYS)})[a-z]*,?\s+)?"
_CLOCK = r"(?:[,\s]+(?:at\s+)?(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d))?\s*(?:(?P<am>am)|(?P<pm>pm))?)?"
_DATES = (
    r"(?P<year>\d{4})[-/._](?P<month>\d{1,2})[-/._](?P<day>\d{1,2})",
    rf"(?P<day>\d{{1,2}})(?:st|nd|rd|th)?[-\s]+{_MONTH}[-.,\s]+(?P<year>\d{{4}})",
    rf"{_MONTH}\.?\s+(?P<day>\d{{1,2}})(?:st|nd|rd|th)?,?\s+(?P<year>\d{{4}})",
    r"(?P<day>\d{1,2})(?P<either_first>[-/.])(?P<month>\d{1,2})[-/.](?P<year>\d{4})",
)


def _at_word_edges(*forms: tuple[str, Span]) -> tuple[tuple[Cue, Span], ...]:
    """As some scripts have no spaces, any character outside ASCII is an edge too."""
    edge = r"(?:\b|(?<=[^\0-\x7f])|(?=[^\0-\x7f]))"
    return tuple((Cue(rf"{edge}(?:{form})(?![\w-])", flags=re.ASCII), span) for form, span in forms)


CALENDAR = Calendar(
    months=_MONTH_NUMBERS,
    weekdays={day: number for number, day in enumerate(WEEKDAYS)},
    seasons=_SEASONS,
    day_names={"day before yesterday": 2, "yesterday": 1, "last night": 1, "today": 0, "this morning": 0},
    counts=_COUNTS,
    units={unit: unit for unit in ("day", "weekend", "week", "month", "year")},
    dates=tuple(Cue(_BEFORE_DATE + date + _CLOCK, flags=re.IGNORECASE) for date in _DATES),
    periods=_at_word_edges(
        (rf"{_YEAR}[-/](?P<month>[01]?\d)(?:[-/](?P<day>[0-3]?\d))?", Span.DATE),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", Span.DATE),
        (rf"{_MONTH}\.? {_DAY}(?:, ?{_YEAR})?", Span.DATE),
        (rf"{_MONTH}(?:,| of)? {_YEAR}", Span.DATE),
        # A month alone needs a word before it: "may" and "march" are verbs too, and "April" is a name.
        (rf"(?:in|during|(?P<last>last)|this|early|late|mid|end of|{_BOUND}) ?{_MONTH}(?!'s)", Span.DATE),
        (rf"{_SEASON}(?: of)? {_YEAR}", Span.SEASON),
        (rf"(?:(?P<last>last)|this) {_SEASON}", Span.SEASON),
        (rf"(?:in|during|of|{_BOUND}) ?{_YEAR}", Span.YEAR),
        (rf"(?P<weekday>{WEEKDAY}) (?:of )?(?P<last>last) week", Span.WEEKDAY),
        (rf"(?P<last>last) week(?:,| on|'s)? (?P<weekday>{WEEKDAY})", Span.WEEKDAY),
        (rf"(?:(?:the last|past) |last (?=\w+ (?:of )?\w+s\b))(?:{_COUNT} )?{_UNIT}(?! of)", Span.UP_TO_TODAY),
        (r"(?:(?P<last>last|previous|past)|this) (?P<unit>weekend|week|month|year)(?! of)", Span.CALENDAR_UNIT),
        (rf"{_COUNT} {_UNIT} ago", Span.AGO),
        (rf"(?:last |on |(?<= do )|(?<=about )|(?<=happened )|(?<=since ))(?P<weekday>{WEEKDAY})", Span.WEEKDAY),
        ("(?P<day_name>day before yesterday|yesterday|last night|today|this morning)s?", Span.DAY),
    ),
    may_name_period=Cue(rf"\d|\b(?:{MONTH}|last|this|past|previous|ago)\b|day"),
    open_ends=(
        Cue(
            r"(?<!day )(?<!week )(?<!weekend )"
            r"\b(?:(?P<before>before)|(?P<until>until)|(?P<after>after)|(?P<since>since)) ?(?:the )?$"
        ),
    ),
    days_ahead=tuple(
        Cue(rf"\b(?:{form})\b", flags=re.IGNORECASE)
        for form in (
            rf"{_YEAR}-(?P<month>[01]\d)-(?P<day>[0-3]\d)",
            rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
            rf"{_MONTH}\.? (?:the )?{_DAY}(?:,? {_YEAR})?",
            rf"(?:the|on|{WEEKDAY}) (?P<day>[0-3]?\d)(?:st|nd|rd|th)(?! (?:floor|time|year|grade|birthday|of))",
            "(?P<holiday>christmas (?:eve|day)|boxing day|new year['’]?s (?:eve|day)|halloween)",
            "(?P<ahead>day after tomorrow|tomorrow|tmrw|tonight)",
            rf"(?P<next>next )?(?P<weekday>{WEEKDAY}|mon|tues?|weds|thu(?:rs?)?|fri)(?P<later> next week| week)?",
            rf"in {_COUNT} (?P<unit>day|week)s?",
        )
    ),
    names_ahead={"day after tomorrow": 2, "tomorrow": 1, "tmrw": 1, "tonight": 0},
    holidays={
        "christmas eve": (12, 24),
        "christmas day": (12, 25),
        "boxing day": (12, 26),
        "new years eve": (12, 31),
        "new years day": (1, 1),
        "halloween": (10, 31),
    },
    recurs=Cue(
        rf"\b(?:every|each|weekly|monthly|yearly|annual\w*|usually|always|never|{WEEKDAY}s|b(?:irth)?day is|born)\b",
        flags=re.IGNORECASE,
    ),
    is_over=Cue(r"\b(?:was|were|went|had|did|last|ago|since|yesterday)\b", flags=re.IGNORECASE),
    tells_time=Cue(
        rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|lately|since|{WEEKDAY}|(?:19|20)\d\d"
        rf"|{'|'.join(month for month in MONTHS if month != 'may')}|the other day|for \w+ (?:years|months|weeks)"
        r"|(?:last|next|this|past) "
        r"(?:night|morning|week|weekend|month|year|summer|winter|spring|fall|autumn|fri|sat|tues))\b"
    ),
    floating=Cue(r"\b(?:today|tonight|tomorrow|yesterday|ago|(?:this|last|next) \w+)\b"),
)

"""The numbers and dates in a text, whether in digits or spelt out."""

import re
from itertools import pairwise

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.times import month_number

_CUES = LANGUAGE.claims
_PART = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d_]+")
_NOON = 12


def dates_in(text: str) -> tuple[list[tuple[int, int]], str]:
    """Each as its month and day, and the text without them."""
    found = []

    def taken_out(match: re.Match[str]) -> str:
        found.append((month_number(match["month"]), int(match["day"])))
        return " "

    for form in LANGUAGE.calendar.days_ahead:
        if "(?P<month>" in form.pattern:
            text = form.sub(taken_out, text)
    return found, text


def numbers_in(text: str, loosely: bool = False) -> set[float]:
    """With `loosely`, all that they might be written as: "twenty nineteen" gives 2019, and "3" the hour 15."""
    found: set[float] = set()
    run: list[float] = []
    for part in [*_PART.findall(fold(text)), ""]:
        is_digits = part[:1].isdigit()
        value = float(part.replace(",", "")) if is_digits else _CUES.numbers.get(part)
        if loosely and value is None:
            value = _CUES.loose_numbers.get(part)
        if run and (value is None or is_digits):
            found |= _readings(run) if loosely else {_total(run)}
            run = []
        if value is not None:
            run.append(value)
        if loosely and is_digits:
            found |= {float(digits) for digits in re.split("[.,]", part)}
    # "One" is as often a pronoun, and the zeros of 9:00 add nothing.
    return found if loosely else found - {0, 1}


def _total(run: list[float]) -> float:
    total = 0.0
    for value in run:
        total = (total or 1) * value if value in (100, 1000, 1_000_000) and total < value else total + value
    return total


def _readings(run: list[float]) -> set[float]:
    parts = {
        _total(run[start:end]) for start in range(len(run)) for end in range(start + 1, min(start + 6, len(run) + 1))
    }
    joined = {first * 100 + second for first, second in pairwise(run)}
    hours = {value + _NOON for value in run if value < _NOON} | {value - _NOON for value in run if _NOON < value < 24}
    return parts | joined | hours

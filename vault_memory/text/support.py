"""Whether a chat bears out what an LLM wrote of it. A paraphrase passes; an added or reversed fact does not."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from itertools import pairwise

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import UNSPACED, fold
from vault_memory.text.languages import language_of
from vault_memory.text.lexicon import given_names, ordinary_words, places, singular
from vault_memory.text.mentions import mentions, tie_of
from vault_memory.text.periods import day_named
from vault_memory.text.subjects import gives_to_another
from vault_memory.text.times import month_number
from vault_memory.text.words import rough_stems

_CUES = LANGUAGE.claims
_PART = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d_]+")
_NOON = 12
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\bhttps?://[^\s)`]*\w")
_SAME_QUOTE = 0.85  # the share of its letters; an LLM mends typos as it quotes
_SAME_NAME = 0.8
_OWN_WORDS = 2  # what a restatement adds in other languages: "user", and the verb's third person
_KNOWN_LANGUAGE = 0.6  # the share of a text's words that a language pack knows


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


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text).replace("'", ""))


def _stems(text: str) -> frozenset[str]:
    return rough_stems(_CUES.is_against.sub(" ", _CUES.denies.sub(" ", text))) - LANGUAGE.keeping.the_user


def quotes(message: str, quote: str) -> bool:
    wanted, said = " ".join(_words(quote)), " ".join(_words(message))
    if not wanted or wanted in said:
        return bool(wanted)
    runs = SequenceMatcher(None, wanted, said, autojunk=False).get_matching_blocks()
    return sum(run.size for run in runs if run.size > 2) >= _SAME_QUOTE * len(wanted)


@dataclass(frozen=True)
class Claim:
    text: str  # the LLM's
    quote: str
    message: str  # the speaker's own words, which hold the quote
    said_on: date
    reply: str = ""  # what the message answers
    background: str = ""  # all else that it may draw on

    def objection(self) -> str:
        """Why it must not be kept, or an empty text."""
        checks = {
            "it adds a number": self._adds_number,
            "it adds a name": self._adds_name,
            "it reverses what was said": self._reverses,
            "it is about someone else": self._swaps_person,
            "its quote is about something else": self._is_unrelated,
        }
        return next((reason for reason, fails in checks.items() if fails()), "")

    def may_be_titled(self, title: str) -> bool:
        """A title is in any case of letters, so only what is known to be a name or a number counts against it."""
        added = set(_words(title)) - set(_words(f"{self.text} {self._evidence}")) - ordinary_words()
        return not any(word.isdigit() or word in given_names() or word in places() for word in added)

    @property
    def is_in_other_words(self) -> bool:
        """Then nothing here can tell a paraphrase from an invention."""
        return self._is_readable and not _stems(self.text) & _stems(f"{self.message} {self.reply}")

    @property
    def is_from_reply(self) -> bool:
        """Whether it says more of what the assistant said than of what the user did."""
        stated, own = _stems(self.text), _stems(self.message)
        return len(stated & _stems(self.reply) - own) > len(stated & own)

    @cached_property
    def _evidence(self) -> str:
        return f"{self.message}\n{self.reply}\n{self.background}"

    @cached_property
    def _is_readable(self) -> bool:
        """Whether both are in a language whose numbers, names and negations we know."""
        return all(
            sum(word in ordinary_words() for word in own) >= _KNOWN_LANGUAGE * len(own)
            for own in (_words(self.message), _words(self.text))
        ) or bool(_CUES.plainly_known.search(self.message) and _CUES.plainly_known.search(self.text))

    @cached_property
    def _is_foreign(self) -> bool:
        return not self._is_readable and any(language_of(text).is_foreign for text in (self.message, self.text))

    def _adds_number(self) -> bool:
        dates, rest = dates_in(self.text)
        if not all(map(self._allows_date, dates)):
            return True
        known = numbers_in(self._evidence, loosely=True)
        added = numbers_in(rest) - known
        if self._is_foreign:
            added -= self._worked_out_date()
        leaves_year_open = self._is_foreign and not any(map(self._is_a_year, numbers_in(self.quote)))
        if leaves_year_open or _CUES.relative_time.search(self._evidence):
            added = {number for number in added if not self._is_a_year(number)}
        return bool(added - {self.said_on.year}) and (self._is_readable or bool(re.search(r"\d", self.message)))

    def _is_a_year(self, number: float) -> bool:
        return 1900 <= number <= self.said_on.year + 50

    def _worked_out_date(self) -> set[int]:
        """The month and day that it names in another language, unless the quote names a different day."""
        stated, meant = day_named(self.text, self.said_on), day_named(self.quote, self.said_on)
        if not stated:
            return set()
        if meant:
            is_outright = meant.day in numbers_in(self.quote)
            if stated not in (self.said_on, *([meant] if is_outright else _readings_of(meant))):
                return set()
        return {stated.month, stated.day}

    def _allows_date(self, written: tuple[int, int]) -> bool:
        """For a month and a day. What was said outright must be kept; what was said in relation may be worked out."""
        said, rest = dates_in(self._evidence)
        if written in said or written == (self.said_on.month, self.said_on.day):
            return True
        if not said and (meant := day_named(self.quote, self.said_on)) and len(dates_in(self.text)[0]) == 1:
            return written[1] == meant.day or written in {(day.month, day.day) for day in _readings_of(meant)}
        is_relative = bool(_CUES.relative_time.search(rest if not dates_in(self.quote)[0] else self.quote))
        return is_relative or not self._is_readable or (not said and written[1] in numbers_in(rest, loosely=True))

    def _adds_name(self) -> bool:
        evidence = fold(self._evidence)
        if any(fold(address) not in evidence for address in _ADDRESS.findall(self.text)):
            return True
        known = {*_words(evidence), *_WORD.findall(evidence)}
        return any(not _is_among(name, known) for name in self._names) or self._changes_calendar_name(known)

    @cached_property
    def _names(self) -> set[str]:
        found = set()
        for match in _WORD.finditer(self.text):
            word, is_first = fold(match[0]), self.text[: match.start()].rstrip()[-1:] in ("", *".!?:")
            is_listed = word in given_names() and word not in ordinary_words()
            is_proper = self._is_readable and not (is_first or word in ordinary_words())
            # In another language a place may have another name, unless the message shows that it has not.
            is_proper |= word in places() and (self._is_readable or not places().isdisjoint(_words(self.message)))
            if match[0][0].isupper() and len(word) > 2 and word.isalpha() and (is_listed or is_proper):
                found.add(word)
        is_transcribed = bool(UNSPACED.search(self.message)) or not re.search("[a-z]", fold(self.message))
        return set() if is_transcribed else {word for word in found if singular(word) not in LANGUAGE.people.no_name}

    def _changes_calendar_name(self, known: set[str]) -> bool:
        """One weekday or month for another, outside a date that was worked out."""
        dates, rest = dates_in(self.text)
        for names in ({} if dates else LANGUAGE.calendar.weekdays, LANGUAGE.calendar.months):
            stated = {word[:3] for word in map(singular, _words(rest)) if word in names and word != "may"}
            said = {word[:3] for word in known if any(name.startswith(singular(word)) for name in names) and word[2:]}
            if said and stated - said and not _CUES.counts_from_now.search(self.message):
                return True
        return False

    def _reverses(self) -> bool:
        if self._is_foreign:
            return self._differs_only_in_denial()
        stated, said = set(map(singular, _words(self.text))), set(map(singular, _words(self._said)))
        for pair in _CUES.opposites:
            if len(stated & pair) == 1 == len(said & pair) and stated & pair != said & pair:
                return True
        if self.is_from_reply and _CUES.refuses.match(self.message):
            return not (_CUES.denies.search(self.text) or _CUES.is_against.search(self.text))
        ours, theirs = _polarity(self.text), _polarity(self._said)
        shared = {stem for stem in ours.keys() & theirs.keys() if len(ours[stem]) == len(theirs[stem]) == 1}
        flipped = {stem for stem in shared if not ours[stem] & theirs[stem]}
        # Words of its own may carry the negation: "can't do mornings" and "works late".
        is_flipped = 2 * len(flipped) > len(shared) and len(ours.keys() - theirs.keys()) <= len(flipped)
        return is_flipped or _turns_round(self.text, self._said)

    def _differs_only_in_denial(self) -> bool:
        negation = language_of(self.message).words.negation
        denies = bool(negation.search(self.text))
        if denies == bool(negation.search(self._said if denies else self.quote)):
            return False
        ours, theirs = (rough_stems(negation.sub("", text)) for text in (self.text, self.quote))
        return bool(theirs) and theirs <= ours and len(ours - theirs) <= _OWN_WORDS

    @cached_property
    def _said(self) -> str:
        """The sentences that the quote is in."""
        wanted = set(_words(self.quote))
        parts = re.split(r"(?<=[.!?])\s+|\n", self.message)
        shares = [len(wanted & set(_words(part))) / max(min(len(wanted), len(set(_words(part)))), 1) for part in parts]
        return " ".join(part for part, share in zip(parts, shares, strict=True) if share > 0.6) or self.message

    def _swaps_person(self) -> bool:
        if not self._is_readable:
            return False
        adds_tie = _ties(self.text) - _ties(self._evidence) and _ties(self.message) - _ties(self.text)
        return bool(adds_tie) or gives_to_another(self.text, self._said)

    def _is_unrelated(self) -> bool:
        is_specific = mentions(self.quote) or numbers_in(self.quote) or re.search(r"\w [A-Z]\w", self.quote)
        is_own = _stems(self.text) & _stems(self.message)
        return self._is_readable and not is_own and bool(is_specific) and not numbers_in(self.text)


def _readings_of(day: date) -> list[date]:
    """People differ on which week "Friday" and "next Friday" are in."""
    return [day + timedelta(7 * count) for count in (-2, -1, 0, 1)]


def _is_among(name: str, known: set[str]) -> bool:
    """Also as a longer form, such as PostgreSQL for postgres, or with a typo mended."""
    if name in known or f"{name}s" in known:
        return True
    known = known - given_names() - places()  # Austria is no typo for Australia
    is_extended = any(len(word) > 3 and (name.startswith(word) or word.startswith(name)) for word in known)
    return is_extended or bool(get_close_matches(name, known, 1, _SAME_NAME))


def _polarity(text: str) -> dict[str, set[bool]]:
    """For each stem, whether the clauses that hold it deny something."""
    found: dict[str, set[bool]] = {}
    for clause in _CUES.denial_ends.split(_CUES.no_denial.sub(" ", _CUES.preferred_to.sub(r"\1, not ", text))):
        is_denied = bool(_CUES.denies.search(clause)) != bool(_CUES.is_against.search(clause))
        unsure = _stems(_CUES.may_be_against.sub(" ", clause)) if _CUES.may_be_against.search(clause) else set()
        for stem in _stems(clause):
            found.setdefault(stem, set()).update({True, False} if stem in unsure else {is_denied})
    return found


def _turns_round(text: str, said: str) -> bool:
    """Whether two things have changed places: "from A to B" for "from B to A"."""
    ours, theirs = (
        {match[2]: match[1] for match in _CUES.direction.finditer(fold(written))} for written in (text, said)
    )
    return sum(word in theirs and theirs[word] != ours[word] for word in ours) > 1


def _ties(text: str) -> set[str]:
    return {tie_of(word) for word in map(singular, _words(text)) if word in LANGUAGE.people.ties}

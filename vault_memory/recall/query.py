"""Understanding a question: its terms, whom it names, what time it speaks of."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import cached_property, lru_cache

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.index import fulltext
from vault_memory.index.associations import Group, asked_for, is_known
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import UNSPACED, fold, latin_share
from vault_memory.language.pack import Cue, Language
from vault_memory.text.languages import language_of
from vault_memory.text.periods import Period, find_periods
from vault_memory.text.traits import is_question
from vault_memory.text.words import content_words, identifiers, straddles, without_phrases

MAX_TERMS = 32  # a passage's matched terms are the bits of one integer
_MOST_COUNTED = 160
_READ_CHARS = 500
_SMALL_TALK = set(fulltext.terms(" ".join(LANGUAGE.words.small_talk), language=LANGUAGE))


class About(Enum):
    THE_ASKER = auto()  # or someone who speaks in the vault
    SOMETHING_PARTICULAR = auto()
    THE_WORLD = auto()


@dataclass(frozen=True)
class Query:
    """`names` and `identifiers` have a bit for each of `terms` that is one, and `groups` for each that calls for it."""

    text: str
    language: Language
    undated: str
    terms: dict[str, str]
    names: int
    identifiers: int
    speakers: list[str]
    periods: list[Period]
    asks_when: bool
    asks_assistant: bool
    asks_past: bool
    about: About
    groups: dict[Group, int]
    latin_share: float
    is_small_talk: bool

    @cached_property
    def words(self) -> int:
        """A bit for each term that is a word, as far as that can be told."""
        return sum(1 << at for at, term in enumerate(self.terms) if not straddles(term))

    @cached_property
    def asks_many(self) -> bool:
        cues = self.language.questions.asks_many, self.language.surveys.all_about
        return any(map(self.has, cues)) and not self.asks_when

    @cached_property
    def is_task(self) -> bool:
        """An order, or a request for advice, as against a question of fact."""
        cues = self.language.questions
        asks = cues.opens_question.match(fold(self.text).strip()) or (
            self.language.is_foreign and is_question(self.text)
        )
        return self.has(cues.seeks_advice) or not asks

    @cached_property
    def foreign_share(self) -> float:
        """How many of its words are unknown to the language packs, past the name or two that any message has."""
        words = re.findall(r"[^\W\d_]+", fold(self.text))
        unknown = sum(not is_known(word) for word in words) / max(len(words), 1)
        return max(2 * unknown - 1, 1 - self.latin_share, 0) if len(words) > 2 or self.latin_share < 1 else 0

    def has(self, cue: Cue) -> bool:
        return bool(cue.search(fold(self.text)))


def clipped(text: str) -> str:
    """The start and end of a long text, which is where someone who pastes a document asks about it."""
    if not isinstance(text, str):
        raise InputError(f"a query must be a string, not {type(text).__name__}")
    limits.within(limits.QUERY_CHARS, len(text), "characters in a query")
    return text if len(text) <= 2 * _READ_CHARS else f"{text[:_READ_CHARS]}\n{text[-_READ_CHARS:]}"


def understand(text: str, now: datetime, known_speakers: Iterable[str], uses: Callable[[str], int]) -> Query:
    """`uses` tells in how many passages a term is."""
    lower, language = fold(text), language_of(text)
    cues = language.questions
    periods, rest = find_periods(text, now)
    speakers = speakers_named(text, known_speakers)
    terms = _terms(text, language, rest, bool(periods))
    ordered = list((terms or fulltext.terms(text, stop_words=True)).items())
    if len(ordered) > MAX_TERMS and UNSPACED.search(text):
        ordered = _rarest(ordered, uses)
    elif len(ordered) > MAX_TERMS:
        ordered = ordered[: MAX_TERMS // 2] + ordered[-MAX_TERMS // 2 :]
    names = fulltext.terms(" ".join(speakers))
    if terms.keys() <= names.keys():  # a name is all that there is to look for
        names = {}
    exact = identifiers(rest)
    asks_assistant, asks_past = bool(cues.asks_assistant.search(lower)), bool(cues.asks_past.search(lower))
    return Query(
        text=text,
        language=language,
        undated=rest,
        terms=dict(ordered),
        names=sum(1 << at for at, (term, _) in enumerate(ordered) if term in names),
        identifiers=sum(1 << at for at, (_, word) in enumerate(ordered) if word in exact),
        speakers=speakers,
        periods=periods,
        asks_when=bool(cues.asks_when.search(lower)),
        asks_assistant=asks_assistant,
        asks_past=asks_past,
        about=About.THE_ASKER if speakers or asks_assistant else _about(lower, language, asks_past),
        groups={
            group: sum(1 << at for at, (term, _) in enumerate(ordered) if term in stems)
            for group, stems in asked_for(rest).items()
        },
        latin_share=latin_share(lower),
        is_small_talk=_is_small_talk(terms, lower, language) and not speakers and not periods,
    )


def _rarest(terms: list[tuple[str, str]], uses: Callable[[str], int]) -> list[tuple[str, str]]:
    """A script with no spaces gives two terms a character, so both ends of a question would be only its filler."""
    spread = terms if len(terms) <= _MOST_COUNTED else terms[: _MOST_COUNTED // 2] + terms[-_MOST_COUNTED // 2 :]
    kept = set(sorted(spread, key=lambda pair: uses(pair[0]) or math.inf)[:MAX_TERMS])
    return [pair for pair in terms if pair in kept]


def _is_small_talk(terms: dict[str, str], lower: str, language: Language) -> bool:
    """ "Thanks, that worked" is, though it has words that a question might be about."""
    cues = language.questions
    if language.is_foreign:
        small_talk = language.words.small_talk
        rest = content_words(without_phrases(lower, small_talk), language)
        is_about_them = cues.personal.search(lower) and (is_question(lower) or cues.opens_question.match(lower))
        return not is_about_them and all(word in small_talk or straddles(word) for word in rest)
    is_remark = cues.no_subject.issuperset(word for term, word in terms.items() if term not in _SMALL_TALK)
    return terms.keys() <= _SMALL_TALK or (is_remark and not cues.opens_question.match(lower))


def _terms(text: str, language: Language, undated: str, has_periods: bool) -> dict[str, str]:
    """A date is in a message's header, not in its words, so only its digits, as in 20261225, are looked for."""
    terms = fulltext.terms(undated, language=language)
    if not terms:
        return fulltext.terms(text)
    if has_periods:
        terms |= {term: word for term, word in fulltext.terms(text).items() if len(term) == 8 and term.isdigit()}
    return terms


def _about(lower: str, language: Language, asks_past: bool) -> About:
    """An order or a how-to question may mention the asker without asking about them."""
    cues = language.questions
    if not cues.personal.search(lower):
        return About.SOMETHING_PARTICULAR if asks_past else About.THE_WORLD
    if cues.not_an_order.search(lower.rstrip("?")) and not cues.how_to.match(lower):
        return About.THE_ASKER
    return About.SOMETHING_PARTICULAR


def for_the_model(text: str) -> str:
    """One spelling of what may be typed in many, so that case and closing marks change no vector."""
    if language_of(text).is_foreign:  # the models that read it know letter case, and its questions have no one opening
        return text.strip()
    bare = text.lower().strip().rstrip("?!. ") or text
    return f"{bare}?" if LANGUAGE.questions.opens_question.match(bare) else bare


def without_speakers(text: str, known_speakers: Iterable[str]) -> str:
    """People do not say their own name, so it only draws in the others' greetings."""
    parts = [re.escape(part) for name in speakers_named(text, known_speakers) for part in name.split()]
    if not parts:
        return text
    rest = re.sub(rf"\b(?:{'|'.join(parts)})(?:{LANGUAGE.words.after_name.pattern})?\b ?", "", text, flags=re.I)
    return rest if rest == text or content_words(rest) else text


def speakers_named(text: str, known_speakers: Iterable[str]) -> list[str]:
    lower = fold(text)
    words = set(re.findall(r"[^\W_]+", lower))
    return sorted(name for name in known_speakers if _is_named(name, words, lower))


def _is_named(speaker: str, words: set[str], lower: str) -> bool:
    name, parts = _name_and_parts(speaker)
    if UNSPACED.match(name):
        return len(name) > 1 and name in lower
    if not parts or parts[0] not in words or name in LANGUAGE.words.roles or parts[0] in LANGUAGE.words.stop:
        return False
    return words.issuperset(parts) or (len(parts[0]) > 2 and all(map(str.isalpha, parts)))


@lru_cache(maxsize=4096)
def _name_and_parts(speaker: str) -> tuple[str, list[str]]:
    return fold(speaker), re.findall(r"[^\W_]+", fold(speaker))

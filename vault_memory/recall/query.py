"""Understanding a question: its terms, whom it names, what time it speaks of."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import cached_property, lru_cache

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.index import fulltext
from vault_memory.index.associations import Group, asked_for, is_known
from vault_memory.language import LANGUAGE
from vault_memory.language.pack import Cue
from vault_memory.text.periods import Period, find_periods
from vault_memory.text.words import UNSPACED, content_words, fold, identifiers, latin_share

MAX_TERMS = 32  # a passage's matched terms are the bits of one integer
_READ_CHARS = 500
_CUES = LANGUAGE.questions
_SMALL_TALK = set(fulltext.terms(" ".join(LANGUAGE.words.small_talk)))


class About(Enum):
    THE_ASKER = auto()  # or someone who speaks in the vault
    SOMETHING_PARTICULAR = auto()
    THE_WORLD = auto()


@dataclass(frozen=True)
class Query:
    """`names` and `identifiers` have a bit for each of `terms` that is one, and `groups` for each that calls for it."""

    text: str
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
        """A bit for each term but the pairs of unspaced characters, most of which straddle two words."""
        return sum(1 << at for at, term in enumerate(self.terms) if len(term) != 2 or not UNSPACED.fullmatch(term))

    @cached_property
    def asks_many(self) -> bool:
        return (self.has(_CUES.asks_many) or self.has(LANGUAGE.surveys.all_about)) and not self.asks_when

    @cached_property
    def is_task(self) -> bool:
        """An order, or a request for advice, as against a question of fact."""
        return self.has(_CUES.seeks_advice) or not _CUES.opens_question.match(fold(self.text).strip())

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


def understand(text: str, now: datetime, known_speakers: Iterable[str]) -> Query:
    lower = fold(text)
    periods, rest = find_periods(text, now)
    speakers = speakers_named(text, known_speakers)
    terms = _terms(text, rest, bool(periods))
    ordered = list((terms or fulltext.terms(text, stop_words=True)).items())
    if len(ordered) > MAX_TERMS:
        ordered = ordered[: MAX_TERMS // 2] + ordered[-MAX_TERMS // 2 :]
    names = fulltext.terms(" ".join(speakers))
    if terms.keys() <= names.keys():  # a name is all that there is to look for
        names = {}
    exact = identifiers(rest)
    asks_assistant, asks_past = bool(_CUES.asks_assistant.search(lower)), bool(_CUES.asks_past.search(lower))
    return Query(
        text=text,
        undated=rest,
        terms=dict(ordered),
        names=sum(1 << at for at, (term, _) in enumerate(ordered) if term in names),
        identifiers=sum(1 << at for at, (_, word) in enumerate(ordered) if word in exact),
        speakers=speakers,
        periods=periods,
        asks_when=bool(_CUES.asks_when.search(lower)),
        asks_assistant=asks_assistant,
        asks_past=asks_past,
        about=About.THE_ASKER if speakers or asks_assistant else _about(lower, asks_past),
        groups={
            group: sum(1 << at for at, (term, _) in enumerate(ordered) if term in stems)
            for group, stems in asked_for(rest).items()
        },
        latin_share=latin_share(lower),
        is_small_talk=_is_small_talk(terms, lower) and not speakers and not periods,
    )


def _is_small_talk(terms: dict[str, str], lower: str) -> bool:
    """ "Thanks, that worked" is, though it has words that a question might be about."""
    is_remark = _CUES.no_subject.issuperset(word for term, word in terms.items() if term not in _SMALL_TALK)
    return terms.keys() <= _SMALL_TALK or (is_remark and not _CUES.opens_question.match(lower))


def _terms(text: str, undated: str, has_periods: bool) -> dict[str, str]:
    """A date is in a message's header, not in its words, so only its digits, as in 20261225, are looked for."""
    terms = fulltext.terms(undated)
    if not terms:
        return fulltext.terms(text)
    if has_periods:
        terms |= {term: word for term, word in fulltext.terms(text).items() if len(term) == 8 and term.isdigit()}
    return terms


def _about(lower: str, asks_past: bool) -> About:
    """An order or a how-to question may mention the asker without asking about them."""
    if not _CUES.personal.search(lower):
        return About.SOMETHING_PARTICULAR if asks_past else About.THE_WORLD
    if _CUES.not_an_order.search(lower.rstrip("?")) and not _CUES.how_to.match(lower):
        return About.THE_ASKER
    return About.SOMETHING_PARTICULAR


def for_the_model(text: str) -> str:
    """One spelling of what may be typed in many, so that case and closing marks change no vector."""
    bare = text.lower().strip().rstrip("?!. ") or text
    return f"{bare}?" if _CUES.opens_question.match(bare) else bare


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

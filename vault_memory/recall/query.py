"""Understanding a question: its terms, whom it names, what time it speaks of."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from vault_memory import limits
from vault_memory.errors import InputError
from vault_memory.index import fulltext
from vault_memory.recall.periods import Period, find_periods
from vault_memory.text.words import STOP_WORDS, UNSPACED, content_words, fold, identifiers, latin_share

MAX_TERMS = 32  # a passage's matched terms are the bits of one integer
_READ_CHARS = 500

_ASKS_WHEN = re.compile(r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:date|day|month|year|time)\b|ago\b|什么时候")
_ASKS_ASSISTANT = re.compile(
    r"\b(?:did|had|have) you (?:\w+ )?(?:say|said|tell|told|suggest|recommend|mention|give|gave"
    r"|propose|advise|list|write|explain)"
    r"|\byou(?:'ve| had| have)? (?:said|told|suggested|recommended|mentioned|gave|proposed"
    r"|advised|listed|wrote|explained"
    r"|provided|showed|shared|came up)|\byour (?:earlier |last )?(?:suggestion|recommendation|advice|answer)"
    r"|\b(?:the )?assistant\b|你(?:之前|上次)?(?:说|推荐|建议)"
)
_ASKS_PAST = re.compile(
    r"\b(?:did|was|were|used to|before|previous(?:ly)?|former(?:ly)?|original(?:ly)?"
    r"|first|earlier|initial(?:ly)?|old)\b"
)

_PERSONAL = re.compile(r"\b(?:i|my|our|mine|ours|we|remember|remind|recall|earlier|(?:about|for) me)\b|我")
_HOW_TO = re.compile(r"^how (?:\w+ ){0,2}(?:do|can|should|would) (?:i|we)\b(?!.*\b(?:my|our)\b)")
_NO_ORDER = re.compile(r"[?？我]|^\W*(?:i|my|our|we|wh\w+|how|do|does|did|is|are|am|remind|tell|can|could|any)\b")
_NAMES_SOMEONE = re.compile(r"(?<=\w )[A-Z][a-z]{2}|^(?i:who(?: is|'s)|tell me about) ")
_SMALL_TALK = set(
    fulltext.terms("hello hi hey bye good morning night great cool nice sure yep nope go continue done lol")
)


class About(Enum):
    THE_ASKER = auto()  # or someone who speaks in the vault
    SOMETHING_PARTICULAR = auto()
    THE_WORLD = auto()


@dataclass(frozen=True)
class Query:
    """`names` and `identifiers` have a bit for each of `terms` that is one."""

    text: str
    terms: dict[str, str]
    names: int
    identifiers: int
    speakers: list[str]
    periods: list[Period]
    asks_when: bool
    asks_assistant: bool
    asks_past: bool
    about: About
    names_someone: bool
    latin_share: float
    is_small_talk: bool


def clipped(text: str) -> str:
    """Someone who pastes a document asks about it at its start or its end."""
    if not isinstance(text, str):
        raise InputError(f"a query must be a string, not {type(text).__name__}")
    limits.within(limits.QUERY_CHARS, len(text), "characters in a query")
    return text if len(text) <= 2 * _READ_CHARS else f"{text[:_READ_CHARS]}\n{text[-_READ_CHARS:]}"


def understand(text: str, now: datetime, known_speakers: Iterable[str]) -> Query:
    lower = fold(text)
    periods, rest = find_periods(text, now)
    speakers = _named(lower, known_speakers)
    terms = fulltext.terms(rest)  # a date is in a message's header, not in its words
    terms |= {
        term: word
        for term, word in fulltext.terms(text).items()
        if not terms or (periods and len(term) == 8 and term.isdigit())
    }
    is_small_talk = terms.keys() <= _SMALL_TALK and not speakers and not periods
    ordered = list((terms or fulltext.terms(text, stop_words=True)).items())
    if len(ordered) > MAX_TERMS:
        ordered = ordered[: MAX_TERMS // 2] + ordered[-MAX_TERMS // 2 :]
    names = fulltext.terms(" ".join(speakers))
    names = names if terms.keys() - names.keys() else {}
    exact = identifiers(rest)
    name_bits = sum(1 << at for at, (term, _) in enumerate(ordered) if term in names)
    identifier_bits = sum(1 << at for at, (_, word) in enumerate(ordered) if word in exact)
    asks_when, asks_assistant, asks_past = (
        bool(cue.search(lower)) for cue in (_ASKS_WHEN, _ASKS_ASSISTANT, _ASKS_PAST)
    )
    about = About.THE_ASKER if speakers or asks_assistant else _about(lower, asks_past)
    return Query(
        text,
        dict(ordered),
        name_bits,
        identifier_bits,
        speakers,
        periods,
        asks_when,
        asks_assistant,
        asks_past,
        about,
        bool(_NAMES_SOMEONE.search(text)),
        latin_share(lower),
        is_small_talk,
    )


def _about(lower: str, asks_past: bool) -> About:
    """ "Test my microphone" and "How do I boil an egg?" mention the asker without asking about them."""
    if _PERSONAL.search(lower):
        return About.THE_ASKER if _NO_ORDER.search(lower) and not _HOW_TO.match(lower) else About.SOMETHING_PARTICULAR
    return About.SOMETHING_PARTICULAR if asks_past else About.THE_WORLD


def without_speakers(text: str, known_speakers: Iterable[str]) -> str:
    """What the model is asked. People do not say their own name, so it only draws in the others' greetings."""
    parts = [re.escape(part) for name in _named(fold(text), known_speakers) for part in name.split()]
    rest = re.sub(rf"\b(?:{'|'.join(parts)})(?:['’]s)?\b ?", "", text, flags=re.IGNORECASE) if parts else text
    return rest if rest == text or content_words(rest) else text


def _named(lower: str, known_speakers: Iterable[str]) -> list[str]:
    words = set(re.findall(r"[^\W_]+", lower))
    return sorted(name for name in list(known_speakers) if _is_named(name, words, lower))


def _is_named(speaker: str, words: set[str], lower: str) -> bool:
    name = fold(speaker)
    if UNSPACED.match(name):
        return len(name) > 1 and name in lower
    parts = re.findall(r"[^\W_]+", name)
    if not parts or name in ("user", "assistant") or parts[0] in STOP_WORDS:
        return False
    return words.issuperset(parts) or (parts[0] in words and len(parts[0]) > 2 and all(map(str.isalpha, parts)))

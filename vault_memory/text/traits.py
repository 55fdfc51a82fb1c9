"""What kind of utterance a text is. The index keeps these traits as the bits of one number."""

from vault_memory.language import LANGUAGE
from vault_memory.text.sentences import sentences

ENDS_ASKING = 1
ONLY_ASKS = 2
TELLS_TIME = 4
TELLS_CHANGE = 8
ABOUT_SELF = 16
NOT_OWN = 32  # none of it is its speaker's own words
MAY_CORRECT = 64  # the message before
_READ_CHARS = 2000
CORRECTION_CHARS = 200


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !\"')”").endswith(("?", "？"))


def tells_change(text: str) -> bool:
    return bool(LANGUAGE.statements.tells_change.search(text.lower()))


def negations(text: str) -> int:
    return len(LANGUAGE.words.negation.findall(text.lower()))


def may_correct(text: str, own_words: str) -> bool:
    cues = LANGUAGE.statements
    return len(text) <= CORRECTION_CHARS and bool(cues.retracts.search(text) or cues.may_correct.search(own_words))


def traits_of(text: str, own: str | None = None) -> int:
    """`own` are the speaker's own words in it, if those are not all of it. Only they can tell of a change."""
    told = _told(text)
    own_text, own_told = (text, told) if own is None else (own, _told(own))
    found = {
        ENDS_ASKING: is_question(text[-20:].strip()),
        ONLY_ASKS: bool(text.strip()) and not told,
        TELLS_TIME: LANGUAGE.calendar.tells_time.search(told),
        TELLS_CHANGE: tells_change(own_told),
        ABOUT_SELF: LANGUAGE.statements.about_self.search(own_told),
        NOT_OWN: own == "",
        MAY_CORRECT: may_correct(text, own_text),
    }
    return sum(trait for trait, present in found.items() if present)


def _told(text: str) -> str:
    return " ".join(part for part in sentences(text[:_READ_CHARS]) if not is_question(part)).lower()

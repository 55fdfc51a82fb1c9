"""What kind of utterance a text is. The index keeps these traits as the bits of one number."""

from vault_memory.language import LANGUAGE
from vault_memory.text.sentences import sentences

ENDS_ASKING = 1
ONLY_ASKS = 2
TELLS_TIME = 4
TELLS_CHANGE = 8
ABOUT_SELF = 16
_READ_CHARS = 2000


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !\"')”").endswith(("?", "？"))


def tells_change(text: str) -> bool:
    return bool(LANGUAGE.statements.tells_change.search(text.lower()))


def negations(text: str) -> int:
    return len(LANGUAGE.words.negation.findall(text.lower()))


def traits_of(text: str) -> int:
    parts = sentences(text[:_READ_CHARS])
    told = " ".join(part for part in parts if not is_question(part)).lower()
    found = {
        ENDS_ASKING: is_question(text[-20:].strip()),
        ONLY_ASKS: bool(parts) and not told,
        TELLS_TIME: LANGUAGE.calendar.tells_time.search(told),
        TELLS_CHANGE: tells_change(told),
        ABOUT_SELF: LANGUAGE.statements.about_self.search(told),
    }
    return sum(trait for trait, present in found.items() if present)

"""What kind of utterance a text is. The index keeps these traits as the bits of one number."""

import re

from vault_memory.language import LANGUAGE
from vault_memory.text.languages import language_of
from vault_memory.text.sentences import sentences

ENDS_ASKING = 1
ONLY_ASKS = 2
TELLS_TIME = 4
TELLS_CHANGE = 8
ABOUT_SELF = 16
NOT_OWN = 32  # none of it is its speaker's own words
MAY_CORRECT = 64  # the message before
LAYS_DOWN = 128  # a rule, taste or limit
COMMITS = 256
EXPLAINS = 512
COMPLAINS = 1024
IT_WORKED = 2048
HAS_DONE = 4096
HAS_NAME = 8192
HAS_CODE = 16384
BOILERPLATE = 32768  # of a note: what a template put there, with nothing filled in
FOREIGN = 65536  # it is not in English
_NAME_OR_TITLE = re.compile(r'(?<=[a-z] )[A-Z][a-z]|["“]')
_READ_CHARS = 2000
CORRECTION_CHARS = 200


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !\"')”").endswith(("?", "？", "؟"))


def tells_change(text: str) -> bool:
    return bool(language_of(text).statements.tells_change.search(text.lower()))


def negations(text: str) -> int:
    return len(language_of(text).words.negation.findall(text.lower()))


def may_correct(text: str, own_words: str) -> bool:
    cues = LANGUAGE.statements
    return len(text) <= CORRECTION_CHARS and bool(cues.retracts.search(text) or cues.may_correct.search(own_words))


def traits_of(text: str, own: str | None = None) -> int:
    """`own` are the speaker's own words in it, if those are not all of it. Only they can tell of a change."""
    told = _told(text)
    own_text, own_told = (text, told) if own is None else (own, _told(own))
    language = language_of(own_text or text)
    cues, opening = language.statements, own_text[:_READ_CHARS].lower()
    found = {
        ENDS_ASKING: is_question(text[-20:].strip()),
        ONLY_ASKS: bool(text.strip()) and not told,
        TELLS_TIME: language.calendar.tells_time.search(told),
        TELLS_CHANGE: cues.tells_change.search(own_told),
        ABOUT_SELF: cues.about_self.search(own_told),
        NOT_OWN: own == "",
        MAY_CORRECT: may_correct(text, own_text),
        LAYS_DOWN: cues.lays_down.search(own_told),
        COMMITS: cues.commits.search(own_told),
        EXPLAINS: cues.explains.search(own_told),
        COMPLAINS: cues.complains.search(text[:_READ_CHARS].lower()),
        IT_WORKED: LANGUAGE.keeping.it_worked.search(opening[:CORRECTION_CHARS]),
        HAS_DONE: cues.has_done.search(own_told),
        HAS_NAME: _NAME_OR_TITLE.search(text, 0, _READ_CHARS),
        HAS_CODE: "`" in text,
        FOREIGN: language.is_foreign,
    }
    return sum(trait for trait, present in found.items() if present)


def _told(text: str) -> str:
    return " ".join(part for part in sentences(text[:_READ_CHARS]) if not is_question(part)).lower()

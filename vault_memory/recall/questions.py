"""What a message asks, where that is not simply its text: beside a paste, or as a follow-up."""

import re

from vault_memory.core import limits
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.recall.query import clipped
from vault_memory.recall.surveys import resumes, subject_words
from vault_memory.text.languages import language_of
from vault_memory.text.layout import without_blobs
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import is_question
from vault_memory.text.words import punctuated
from vault_memory.text.wrappers import subject_of

_CUES = LANGUAGE.questions
_LONG_CHARS = 400  # in more than this, one sentence is lost on a model
_TYPED_CHARS = 300
_READ_CHARS = 20_000
_FEW_WORDS = 2
_FAULT_LINES = 2


def questions_in(message: str) -> list[str]:
    """Of a long message: what its writer asks beside the rest, then the fault that it shows or else its two ends."""
    whole = without_blobs(subject_of(clipped(message)))
    if len(whole) <= _LONG_CHARS:
        return [whole]
    ends = message if len(message) <= 2 * _READ_CHARS else f"{message[:_READ_CHARS]}\n{message[-_READ_CHARS:]}"
    lines = [line.strip() for line in without_blobs(subject_of(ends)).splitlines() if line.strip()]
    faults = [
        line[:_TYPED_CHARS] for line in lines[1:] if LANGUAGE.statements.complains.search(line[:_TYPED_CHARS].lower())
    ]
    return list(dict.fromkeys(filter(None, [_own_question(lines), "\n".join(faults[-_FAULT_LINES:]) or whole])))


def _own_question(lines: list[str]) -> str:
    """People type before a paste or after it, and seldom within it."""
    ends = [_closing_sentences(lines[-1]), sentences(lines[0][:_TYPED_CHARS])[:2]] if lines else []
    within = [[line] for line in reversed(lines) if len(line) <= _TYPED_CHARS and _CUES.personal.search(line.lower())]
    asking = [" ".join(typed) for typed in ends if any(map(_asks, typed))]
    asking += [line for (line,) in within if is_question(line)]
    return next((typed for typed in asking if subject_words(typed)), "")


def _closing_sentences(line: str) -> list[str]:
    """A paste may run straight into the question, which then begins at its question word."""
    typed = sentences(line[-_TYPED_CHARS:])[-2:]
    if len(typed) > 1 or len(line) <= _TYPED_CHARS:
        return typed
    endings = (line[-_TYPED_CHARS:][word.start() :] for word in re.finditer(r"(?<=\s)\w", line[-_TYPED_CHARS:]))
    return next(([ending] for ending in endings if _CUES.opens_question.match(ending.lower())), typed)


def _asks(sentence: str) -> bool:
    lower, language = punctuated(sentence).lower(), language_of(sentence)
    asking = language.questions
    cues = asking.opens_question.match(lower), language.keeping.asks_for.match(lower), asking.personal.search(lower)
    return is_question(sentence) or any(cues)


def is_follow_up(message: str) -> bool:
    """Whether it says too little to be understood without the turn before."""
    text = punctuated(message[:_TYPED_CHARS])
    language = language_of(text)
    count, surveys = len(subject_words(text)), language.surveys
    is_survey = any(
        cue.search(fold(text)) for cue in (surveys.about_me, surveys.my_wishes, surveys.agenda, surveys.tasks)
    )
    if is_survey or resumes(text, opens_conversation=False) or language.calendar.tells_time.search(fold(text)):
        return False
    return count == 0 or (count <= _FEW_WORDS and bool(language.questions.leans_on_talk.search(fold(text))))


def with_earlier(follow_up: str, earlier: str) -> str:
    """The earlier message and what the follow-up adds to it. Empty if it only agrees, thanks or urges on."""
    text = punctuated(follow_up)
    asking = language_of(text).questions
    cues = asking.asks_why, asking.asks_when, asking.asks_past, asking.asks_assistant
    is_of_the_past = any(cue.search(fold(text)) for cue in cues) and bool(re.search(r"\?", text) or _asks(text))
    if not (subject_words(text) or is_of_the_past):
        return ""
    return f"{text} {questions_in(earlier[-limits.QUERY_CHARS :])[0][:_TYPED_CHARS]}"

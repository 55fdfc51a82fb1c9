"""Whether a speaker asks, in their own words, for something to be kept out of memory."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from vault_memory.language import LANGUAGE
from vault_memory.text.layout import units_of
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import is_question
from vault_memory.text.voices import read_voices
from vault_memory.text.words import content_words, rough_stems
from vault_memory.text.wrappers import unwrapped

_CUES = LANGUAGE.withholding
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|(?<!\s)\s*\n\s*")  # in chat, the next may open in lower case
_TITLE = re.compile(r'(?<=\w )["“][^"“”]{1,80}["”]')
_CONSENT_WORDS = 1  # "yes please", "go ahead"
_END_CHARS = 2000  # a request stands before or after a long paste, not inside it


class Wish(Enum):
    OFF_THE_RECORD = auto()
    FORGET = auto()


@dataclass(frozen=True)
class Forgotten:
    """What an agent has archived or erased."""

    text: str
    is_erased: bool

    def after(self, earlier: Self | None) -> Self:
        return type(self)(f"{earlier.text}\n{self.text}", earlier.is_erased or self.is_erased) if earlier else self


def wish_in(message: str, speaker: str = "") -> Wish | None:
    sent = unwrapped(message, speaker)[1]
    if len(sent) > 2 * _END_CHARS:
        sent = f"{sent[:_END_CHARS]}\n\n{sent[-_END_CHARS:]}"
    if not _wish_in(sent):  # far cheaper than reading whose words they are
        return None
    return _wish_in(read_voices(sent).own) or _wish_in(_outer_words(sent))


def _wish_in(text: str) -> Wish | None:
    said = [_TITLE.sub("", sentence).lower().replace("’", "'") for sentence in _SENTENCE_END.split(text)]
    for wish, cue in ((Wish.OFF_THE_RECORD, _CUES.off_the_record), (Wish.FORGET, _CUES.asks_to_forget)):
        if any(cue.search(sentence) and not _CUES.no_request.search(sentence) for sentence in said):
            return wish
    return None


def _outer_words(text: str) -> str:
    """The first sentence, and a short last paragraph. A request there is honoured even if a paste may include it."""
    units = units_of(text)
    last = [unit for unit in units if unit.paragraph == units[-1].paragraph > 0]
    outer = [*units[:1], *last] if len(last) <= 2 else units[:1]
    return "\n".join(unit.text for unit in outer if not unit.voice)


def is_request_for(forgotten: Forgotten, turn: list[str], is_same_turn: bool) -> bool:
    """Whether a turn, which opens with the user's message, only asked for that. One that corrects it is news."""
    if _CUES.mentions_forgetting.search(turn[0].lower()):
        return True
    is_about_it = is_same_turn or not rough_stems(forgotten.text).isdisjoint(rough_stems("\n".join(turn)))
    return is_about_it and (forgotten.is_erased or len(content_words(turn[0])) <= _CONSENT_WORDS)


def beside_request(message: str, forgotten: str) -> str:
    """Of a request to forget, the unrelated news after it. What leads up to it may be the very thing."""
    parts, stems = sentences(message), rough_stems(forgotten)
    asking = [at for at, part in enumerate(parts) if _CUES.mentions_forgetting.search(part.lower())]
    if not asking:
        return ""
    stems |= rough_stems(" ".join(parts[: asking[-1] + 1]))
    return " ".join(part for part in parts[asking[-1] + 1 :] if _is_news(part, stems))


def _is_news(sentence: str, forgotten: frozenset[str]) -> bool:
    turns_away = LANGUAGE.voices.returns.match(sentence) or LANGUAGE.keeping.lead_in.match(sentence)
    return bool(turns_away) and not is_question(sentence) and forgotten.isdisjoint(rough_stems(sentence))

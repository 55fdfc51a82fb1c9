"""Splitting a message into its speaker's own words and everything else. Only the first become facts or retire any.

`wrappers.py` peels off what a gateway added, `layout.py` finds what is set off as a block or quotation, and this file
reads the sentences that frame others: "here's her mail", "suppose", "just kidding". In doubt words are not the
speaker's, as a missed fact is still recalled from its conversation.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from vault_memory.language import LANGUAGE
from vault_memory.text.attribution import LEFT_OUT, Voice
from vault_memory.text.layout import Unit, opens_document, units_of
from vault_memory.text.wrappers import unwrapped

_CUES = LANGUAGE.voices
_VOICE_NOTE = re.compile(r'"([^\n]+)"(?:\n\n|\Z)')
_READ_CHARS = 20_000  # nobody types more
_CUE_CHARS = 400
_SHORTEST_PASTE = 30


class Carry(IntEnum):
    """What one of the user's messages says about their next."""

    NOTHING = 0
    SCENE = 1
    ONE_PASTE = 2
    PASTES = 3


_CARRIED = {Carry.SCENE: Voice.IMAGINED, Carry.ONE_PASTE: Voice.PASTED, Carry.PASTES: Voice.PASTED}


@dataclass(frozen=True)
class Reading:
    own: str  # verbatim, with LEFT_OUT where others' words interrupt a sentence
    others: tuple[Voice, ...] = ()
    carry: Carry = Carry.NOTHING


def read_voices(text: str, speaker: str = "", carry: Carry = Carry.NOTHING) -> Reading:
    wrappers, sent = unwrapped(text, speaker)
    typed = _without_voice_quotes(sent[:_READ_CHARS])
    units = units_of(typed)
    carry = _Framing(units, carry).read() if units else carry
    others = [*(part.voice for part in wrappers), *(unit.voice for unit in units if unit.voice)]
    if len(sent) > _READ_CHARS:
        others.append(Voice.PASTED)
    own = _own_words(typed, units) if any(unit.voice for unit in units) else typed
    return Reading(own, tuple(dict.fromkeys(others)), carry)


def _without_voice_quotes(text: str) -> str:
    """A gateway gives a voice note's transcript in quotation marks, as a paragraph before any typed words."""
    said, rest = list[str](), text
    while (note := _VOICE_NOTE.match(rest)) and '" ' not in note[1].partition(' "')[0]:
        said.append(note[1])
        rest = rest[note.end() :]
    return "\n\n".join(filter(None, [*said, rest])) if said else text


def _own_words(text: str, units: list[Unit]) -> str:
    kept, reached = "", 0
    for voice, run in groupby(units, lambda unit: unit.voice):
        first, *rest = run
        end = (rest or [first])[-1].end
        if not voice:
            kept += text[reached:end]
        elif voice is Voice.QUOTED and not first.line:
            kept += f" {LEFT_OUT}"
        else:
            kept += "\n"
        reached = end
    kept = re.sub(r"\n\s*\n\s*| *\n +", "\n", kept).strip()
    return kept if any(map(str.isalnum, kept)) else ""


class _Framing:
    """One pass over a message's units, which sets the voice of those that another frames."""

    def __init__(self, units: list[Unit], carry: Carry) -> None:
        self._units = units
        self._frame = _CARRIED.get(carry, Voice.OWN)
        self._carry: Carry = Carry.NOTHING if carry is Carry.ONE_PASTE else carry
        self._from_paragraph = 0  # the frame holds from here on
        self._has_content = self._is_signed = self._has_left_scene = False

    def read(self) -> Carry:
        for at, unit in enumerate(self._units):
            if unit.voice:
                if self._frame is Voice.PASTED and not self._has_content and not self._carry:
                    self._frame = Voice.OWN  # this is what was announced
                if opens_document(unit):
                    self._open(Voice.PASTED, unit.paragraph, has_content=True)
                continue
            if self._frame and self._closes(at):
                self._frame, self._carry, self._has_left_scene = Voice.OWN, Carry.NOTHING, True
            if self._frame and unit.paragraph >= self._from_paragraph:
                unit.voice, self._has_content = self._frame, True
                self._is_signed |= bool(unit.line and _CUES.signs_off.match(unit.line))
                if self._frame is Voice.IMAGINED and _CUES.starts_scene.search(unit.text[:_CUE_CHARS]):
                    self._carry = Carry.SCENE
            else:
                self._read_own(at)
        return self._carry

    def _open(self, voice: Voice, paragraph: int, has_content: bool = False) -> None:
        self._frame, self._from_paragraph, self._has_content, self._is_signed = voice, paragraph, has_content, False

    def _closes(self, at: int) -> bool:
        """A paste may imitate its own end, so only the last paragraph, or one after a signature, ends it."""
        unit = self._units[at]
        if (self._frame is Voice.IMAGINED or self._carry) and _CUES.ends_scene.search(unit.text[:_CUE_CHARS]):
            return True
        if self._carry or not self._has_content or self._units[at - 1].paragraph == unit.paragraph:
            return False
        return self._is_signed or self._is_comment(at)

    def _is_comment(self, at: int) -> bool:
        """Whether the last paragraph starts here, and is the speaker's remark on what is above it."""
        if self._units[at].paragraph != self._units[-1].paragraph:
            return False
        cues = (_CUES.returns, _CUES.asks_about_text, _CUES.disowns)
        return any(cue.search(unit.text[:_CUE_CHARS]) for unit in self._units[at : at + 5] for cue in cues)

    def _read_own(self, at: int) -> None:
        unit = self._units[at]
        said = unit.text[:_CUE_CHARS]
        if _CUES.will_keep_pasting.search(said):
            self._carry = Carry.PASTES
        elif _CUES.will_paste.search(said) and not self._text_follows(at):
            self._carry = Carry.ONE_PASTE
        elif opens_document(unit):
            unit.voice = Voice.PASTED
            self._open(Voice.PASTED, unit.paragraph, has_content=True)
        elif _CUES.jests.search(said):
            self._take_back(at + 1, Voice.IMAGINED, unit.paragraph - 1)
        elif self._has_left_scene and _CUES.ends_scene.search(said):
            return  # "end of the role-play" starts none
        elif (is_scene := _CUES.starts_scene.search(said)) or _CUES.imagines.search(said):
            unit.voice, self._carry = Voice.IMAGINED, Carry.SCENE if is_scene else self._carry
            self._open(Voice.IMAGINED, unit.paragraph, has_content=not unit.announces)
        elif _CUES.direct_speech.search(said):
            unit.voice = Voice.QUOTED
            self._open(Voice.QUOTED, unit.paragraph, has_content=True)
        elif voice := _voice_by_itself(said):
            unit.voice = voice
        elif not _CUES.owns_up.search(said):
            self._read_pointer(at, said)

    def _read_pointer(self, at: int, said: str) -> None:
        """For a sentence of the speaker's that may point at others' words, before or after it."""
        unit, following = self._units[at], self._units[at + 1 : at + 2]
        shows = _CUES.shows_text.search(said) or _CUES.will_paste.search(said)
        is_last_paragraph = unit.paragraph == self._units[-1].paragraph
        if unit.announces and following:
            if shows or _names_a_source(said, following[0]):
                self._open(Voice.PASTED, unit.paragraph)
        elif at and _CUES.disowns.search(said):
            self._take_back(at, Voice.PASTED)
        elif shows and following and following[0].voice:
            return  # it points at what is set off
        elif shows and self._text_follows(at):
            # With a paste in a later paragraph, the rest of this one is still the speaker's.
            self._open(Voice.PASTED, unit.paragraph + 1 if self._paste_follows(at) else unit.paragraph)
        elif shows:
            self._take_back(at, Voice.PASTED)
        elif is_last_paragraph and unit.paragraph and _CUES.asks_about_text.search(said):
            self._take_back(sum(other.paragraph < unit.paragraph for other in self._units), Voice.PASTED)

    def _text_follows(self, at: int) -> bool:
        rest = self._units[at + 1 : at + 10]
        return any(unit.voice or (" " in unit.text and not unit.text.endswith("?")) for unit in rest)

    def _paste_follows(self, at: int) -> bool:
        later = next(
            (n for n in range(at, len(self._units)) if self._units[n].paragraph > self._units[at].paragraph), 0
        )
        if not later or self._is_comment(later) or self._units[later].text.endswith("?"):
            return False
        return self._units[-1].end - self._units[later].start >= _SHORTEST_PASTE

    def _take_back(self, end: int, voice: Voice, from_paragraph: int = 0) -> None:
        """Gives the units before `end` another voice, unless something that is set off is there to be meant."""
        earlier = [unit for unit in self._units[:end] if unit.paragraph >= from_paragraph]
        if voice is Voice.IMAGINED or not any(unit.voice for unit in earlier[-3:]):
            for unit in earlier:
                unit.voice = unit.voice or voice


def _voice_by_itself(sentence: str) -> Voice:
    if _CUES.doubts.search(sentence) or (_CUES.reports.search(sentence) and not _CUES.authority.search(sentence)):
        return Voice.HEARSAY
    if _CUES.supposes.search(sentence):
        return Voice.IMAGINED
    return Voice.QUOTED if _CUES.mentions.search(sentence) else Voice.OWN


def _names_a_source(label: str, following: Unit) -> bool:
    """For the words before a colon: "She wrote:" or "Sarah: I…", but not "Big news: I…" or "My doctor says:"."""
    if _CUES.own_label.search(label) or _CUES.authority.search(label):
        return False
    return bool(_CUES.announces.search(label) or following.line or _CUES.speaks_of_self.match(following.text))

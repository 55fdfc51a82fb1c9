"""What a session adds to the vault, and what it keeps out: which turns, and which words of a tool call."""

import secrets
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from vault_memory.core import limits
from vault_memory.core.errors import InputError, VaultMemoryError
from vault_memory.core.place import Place
from vault_memory.edits.remember import Source
from vault_memory.index import lookup
from vault_memory.language import LANGUAGE
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.runtime.engine import Engine
from vault_memory.runtime.turn import capture
from vault_memory.text.standing import PLAINLY_SAID, UNSURE
from vault_memory.text.voices import read_voices
from vault_memory.text.withholding import Forgotten, Wish, beside_request, is_request_for, wish_in
from vault_memory.text.words import rough_stems
from vault_memory.vault import intake, links, pauses
from vault_memory.vault.capture import block_of, note_id
from vault_memory.vault.conversation import Message

_UNRECORDED_TURNS = 100
_JUST_SAID = 4  # messages
_OWN_WORDS_SHARE = 0.6
_NOTICES = {
    Wish.OFF_THE_RECORD: "Memory: this turn is off the record, as the user asks. Neither it nor your reply is saved. "
    "Earlier turns stay unless you forget them with vault_memory_forget.",
    Wish.FORGET: "Memory: this request to forget and your reply are not saved. Nothing has been forgotten yet: find it "
    "and call vault_memory_forget. Save any new fact in the message with vault_memory_remember.",
}
_PAUSED = (
    "Memory: this conversation is off the record, and is not being saved. "
    "vault_memory_forget with pause_capture false resumes it, if the user asks."
)


@dataclass
class Turn:
    """One that has begun and is not recorded yet."""

    asked: Message
    wish: Wish | None
    forgotten: Forgotten | None = None
    began_paused: bool = False
    is_recorded_early: bool = False
    is_answered: bool = False  # and recorded, though in other words than it began with


class Keeping:
    def __init__(
        self, engine: Engine, conversation_id: str, place: Place, parent: str, can_write: bool, speaker: str | None
    ) -> None:
        self._speaker = speaker
        self._engine, self._id, self._place, self._parent = engine, conversation_id, place, parent
        self._can_write, self._note = can_write, note_id(conversation_id, place)
        self.turn: Turn | None = None
        # By what was asked. A host may record a turn only after the next has begun.
        self._earlier: dict[str, Turn] = {}
        self._forgotten_between_turns: Forgotten | None = None
        self._unrecorded: deque[frozenset[str]] = deque(maxlen=_UNRECORDED_TURNS)  # the stems of each

    @property
    def writes(self) -> bool:
        return self._can_write and not self._engine.settings.read_only

    @property
    def captures(self) -> bool:
        return self.writes and self._engine.settings.capture

    @property
    def is_off_the_record(self) -> bool:
        return self._wish is Wish.OFF_THE_RECORD or self.is_paused

    @property
    def is_private(self) -> bool:
        """Whether this turn is to be kept from an embeddings server. False if there is none to keep it from."""
        if self._engine.models.may_see_private:
            return False
        with self._engine.index.read() as sql:
            is_marked = any(note.private for note in lookup.notes_with_id(sql, self._note))
        return is_marked or bool(self._wish) or self.is_paused

    @property
    def is_paused(self) -> bool:
        return self._pause() is not None

    @property
    def _wish(self) -> Wish | None:
        return self.turn.wish if self.turn else None

    @property
    def intake(self) -> intake.Intake:
        return self._engine.intakes.of(self._note, note_id(self._parent, self._place))

    def begin_turn(self, message: str, now: datetime, message_id: str = "") -> str:
        """Returns what the agent must be told if the turn will not be saved."""
        if self.turn and (self.turn.forgotten or self.turn.is_recorded_early):
            self._earlier[self.turn.asked.text] = self.turn
        asked = Message("user", message, self._speaker, now, message_id or secrets.token_hex(6))
        self.turn = Turn(asked, wish_in(message, self._speaker or ""))
        if not self.captures:
            return ""
        self.turn.began_paused = not self.turn.wish and self.is_paused
        if self.turn.wish or self.turn.began_paused:
            self._unrecorded.append(rough_stems(message[:5000]))
            return _NOTICES[self.turn.wish] if self.turn.wish else _PAUSED
        return ""

    def may_mirror(self, text: str) -> bool:
        """A host may look back over a conversation, and note what was said off the record some turns ago."""
        stems = rough_stems(text[:2000]) - LANGUAGE.keeping.the_user
        is_from_unrecorded = any(2 * len(stems & said) >= max(len(stems), 1) for said in tuple(self._unrecorded))
        return not (self.is_off_the_record or is_from_unrecorded)

    def record_question(self) -> None:
        """Records the message that began this turn, without waiting for a reply that may never come."""
        turn = self.turn
        if turn and self.captures and not (turn.is_recorded_early or turn.is_answered or turn.forgotten):
            self._capture([turn.asked], is_withheld=turn.began_paused)
            turn.is_recorded_early = True

    def record(self, messages: Sequence[Message]) -> None:
        if not self.captures:
            self.turn = None
            return
        messages, is_withheld = intake.checked(list(messages)), False
        asked = next((said for said in messages if said.role == "user"), None)
        if asked:
            turn = self._end_turn(asked.text)
            if turn and turn.is_recorded_early:
                messages = [replace(said, id=turn.asked.id) if said is asked else said for said in messages]
            # A host may give other words for the turn now than it did at its start.
            unplaced = self._forgotten_between_turns or (self.turn and self.turn.forgotten)
            forgotten, self._forgotten_between_turns = turn.forgotten if turn else unplaced, None
            if forgotten and is_request_for(forgotten, [said.text for said in messages], is_same_turn=bool(turn)):
                is_withheld, rest = True, beside_request(asked.text, forgotten.text)
                self._capture([replace(asked, text=rest)] if rest and not wish_in(asked.text) else [])
        elif self.turn:  # a helper's result, in the middle of the turn
            is_withheld = bool(self.turn.wish or self.turn.forgotten)
        self._capture(messages, is_withheld)
        with suppress(VaultMemoryError):  # the turn is kept; only the count for think is lost
            self._engine.state.count("turns", add=1)

    def note_forgotten(self, forgotten: Forgotten) -> None:
        """The agent has forgotten something, so this turn may be the request for that."""
        if self.turn:
            self.turn.forgotten = forgotten.after(self.turn.forgotten)
        else:
            self._forgotten_between_turns = forgotten.after(self._forgotten_between_turns)

    def require_on_the_record(self) -> None:
        if self._wish is Wish.OFF_THE_RECORD:
            raise InputError("the user asked that this turn not be remembered, so nothing was saved")

    def masked(self, text: str) -> str:
        """Without the secrets that were said in this conversation, which the agent may repeat with no label."""
        asked = self.turn.asked.text[: limits.MESSAGE_CHARS] if self.turn else ""
        return self.intake.masked(text, asked)

    def cite(self, text: str, is_private: bool) -> list[Source]:
        """The user's messages that a text was taken from. This turn is not over, so its message is recorded now.

        A private text covers this turn whatever its wording, and any just before it that has one of its words.
        """
        turn, stems = self.turn, rough_stems(text[:2000])
        if not (turn and self.captures and stems) or turn.wish or turn.forgotten or self.is_paused:
            return []
        is_taken_from_turn = 3 * len(stems & rough_stems(turn.asked.text[:5000])) >= len(stems)
        if not (is_taken_from_turn or is_private):
            return []
        earlier = [] if is_taken_from_turn else self._just_said(stems)
        self._capture([turn.asked])
        turn.is_recorded_early, recorder, block = True, self._engine.recorder, block_of(turn.asked.id or "")
        link = links.wikilink(links.stem(recorder.latest_path), block)
        return [*earlier, Source(link, recorder.latest, block, self.masked(turn.asked.text[: limits.MESSAGE_CHARS]))]

    def confidence_in(self, text: str) -> float:
        """What the agent writes reaches the profile only if the user has just said it, in words of their own."""
        said = rough_stems(read_voices(self.turn.asked.text[:5000]).own) if self.turn else set()
        stems = rough_stems(text[:2000]) - LANGUAGE.keeping.the_user
        return PLAINLY_SAID if stems and len(stems & said) >= _OWN_WORDS_SHARE * len(stems) else UNSURE

    def _just_said(self, stems: frozenset[str]) -> list[Source]:
        with self._engine.index.read() as sql:
            notes = lookup.notes_with_id(sql, self._note)
            said = [(note, message) for note in notes for message in lookup.passages_of(sql, note.row)]
        return [
            Source(links.wikilink(links.stem(note.path), message.block), note.id, message.block, message.text)
            for note, message in said[-_JUST_SAID:]
            if message.role == "user" and message.user == self._place.user and stems & rough_stems(message.text[:5000])
        ]

    def set_paused(self, is_paused: bool, viewer: Viewer) -> None:
        self._engine.workspace.require_writable()
        if is_paused:
            pauses.begin(self._engine.vault, self._id, viewer.place.user)
        elif pause := self._pause():
            if not changing.may_resume(viewer, pause.by):
                raise InputError("someone else paused this conversation; they or the vault's owner can resume it")
            pauses.end(self._engine.vault, pause)

    def _pause(self) -> pauses.Pause | None:
        return pauses.holding(self._engine.vault, self._id, self._parent if self.writes else "")

    def _end_turn(self, asked: str) -> Turn | None:
        turn, earlier = self.turn, self._earlier.get(asked)
        is_sent_again = turn and turn.asked.text == asked  # then the earlier one may have got no reply
        if earlier and (earlier.forgotten or not is_sent_again):
            return self._earlier.pop(asked)
        if not turn or turn.asked.text != asked:
            if turn and (turn.asked.text in asked or asked in turn.asked.text):
                turn.is_answered = True
            return None
        self.turn = None
        return turn

    def _capture(self, messages: list[Message], is_withheld: bool = False) -> None:
        capture(self._engine, self._id, messages, self._place, self._parent, is_withheld)

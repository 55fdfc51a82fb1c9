"""Which turns are still to be read, and when the background may have the LLM read them.

A cursor in state.db says where to go on from. The vault's ledger says which messages gave a thought or went to the
LLM, so losing the sidecar neither repeats a call nor brings back a thought that was deleted.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from vault_memory.changes.workspace import Workspace
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.policy import seeing
from vault_memory.storage.state import State
from vault_memory.vault import kinds, ledger

EARLIER_MESSAGES = 4
_PAUSE_SECONDS = 240
_TURNS_PER_CALL = 8
_LONGEST_BACKLOG = 48  # turns; a conversation that never pauses is read all the same
_OWED, _LULL = "turns owed for LLM calls", "lull"


@dataclass(frozen=True, eq=False)
class Turn:
    conversation: NoteRow
    said: PassageRow
    earlier: tuple[PassageRow, ...]

    @property
    def reply(self) -> PassageRow | None:
        """The assistant's message that it answers."""
        return self.earlier[-1] if self.earlier and self.earlier[-1].role == "assistant" else None

    @property
    def own_earlier(self) -> list[PassageRow]:
        """In a group, the others' words are not this speaker's to be remembered by."""
        who = self.said.role, self.said.user, self.said.speaker
        return [said for said in self.earlier if (said.role, said.user, said.speaker) == who]


def turns_of(conversation: NoteRow, messages: list[PassageRow], first: int) -> list[Turn]:
    """Those from the passage with this row on."""
    return [
        Turn(conversation, said, tuple(messages[max(at - EARLIER_MESSAGES, 0) : at]))
        for at, said in enumerate(messages)
        if said.role == "user" and said.row >= first and said.own_text
    ]


@dataclass(frozen=True)
class Waiting:
    conversation: NoteRow
    turns: list[Turn]  # all that lie past its cursor
    unread: list[Turn]
    for_llm: bool
    cursor: str  # as it will be once they are read


def waiting_conversations(workspace: Workspace, again: bool = False) -> dict[int, tuple[str, str]]:
    """By row, the id and version of each conversation that has changed since its cursor was set."""
    cursors = {} if again else workspace.state.extracted.all()
    with workspace.index.read() as sql:
        versions = lookup.conversation_versions(sql)
    return {
        row: (name, version)
        for row, (name, version) in versions.items()
        if not cursors.get(name, "").startswith(version)
    }


def read_key(turn: Turn) -> str:
    return ledger.extracted_key(turn.conversation.id, turn.said.block)


class Backlog:
    def __init__(self, workspace: Workspace, has_llm: bool, again: bool) -> None:
        self._workspace, self._has_llm, self._again = workspace, has_llm, again
        with workspace.index.read() as sql:
            self._epoch = lookup.position(sql)[0]
        self._versions = waiting_conversations(workspace, again)

    def __len__(self) -> int:
        return len(self._versions)

    def __iter__(self) -> Iterator[Waiting]:
        """Oldest first."""
        with self._workspace.index.read() as sql:
            conversations = sorted(lookup.notes(sql, self._versions).values(), key=lambda note: (note.at, note.path))
        return filter(None, (self._waiting(conversation.row) for conversation in conversations))

    def _waiting(self, row: int) -> Waiting | None:
        (name, version), settings = self._versions[row], self._workspace.settings
        last = "" if self._again else self._workspace.state.extracted.get(name).partition(" ")[2]
        with self._workspace.index.read() as sql:
            if lookup.position(sql)[0] != self._epoch or not (conversation := lookup.notes(sql, [row]).get(row)):
                return None  # it was edited or indexed anew just now, and is met again under its new row
            new = [said for said in lookup.passages_after(sql, row, last) if said.is_message]
            earlier = lookup.passages_before(sql, new[0], EARLIER_MESSAGES) if new else []
            messages = [said for said in (*earlier, *new) if said.is_message and not said.archived]
            is_history = not self._again and all(said.is_imported for said in new)  # years of it would cost too much
            for_llm = self._has_llm and not is_history and seeing.may_send_to_llm(conversation, settings)
            messages = seeing.sendable_messages(sql, messages, settings) if for_llm else messages
            kept = {link.block for link, thought in lookup.citing(sql, [row]) if thought.kind is not kinds.EXTRACTED}
        cited = self._workspace.index.citations.now()
        kept |= {said.block for said in new if cited.of(name, said.block)}
        turns = turns_of(conversation._replace(id=name), messages, new[0].row) if new else []
        unread = [turn for turn in turns if turn.said.block not in kept and read_key(turn) not in self._ledger]
        cursor = f"{version} {new[-1].block if new else last}"
        return Waiting(conversation._replace(id=name), turns, unread, for_llm, cursor)

    @cached_property
    def _ledger(self) -> set[str]:
        return ledger.read(self._workspace.vault)


def note_lull(state: State) -> None:
    """A conversation has ended or is being compressed."""
    state.note_time(_LULL)


def is_due(state: State, turns: list[Turn]) -> bool:
    """At a lull. A call may go ahead for a few turns, but the next then waits until those have been made up."""
    last = max(turn.said.at for turn in turns)
    is_lull = last <= max(state.time_of(_LULL), time.time() - _PAUSE_SECONDS) or last > time.time() + _PAUSE_SECONDS
    return len(turns) >= (state.count(_OWED) if is_lull else _LONGEST_BACKLOG)


def note_call(state: State, turns: int) -> None:
    owed = state.count(_OWED)
    state.count(_OWED, add=min(max(owed + _TURNS_PER_CALL - turns, 0), 2 * _TURNS_PER_CALL) - owed)

"""A user's message with the talk around it, which is what both ways of extracting read."""

from dataclasses import dataclass

from vault_memory.index.lookup import NoteRow, PassageRow

EARLIER_MESSAGES = 4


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

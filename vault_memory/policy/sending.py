"""What may go to the memory LLM."""

from enum import Enum, auto

from vault_memory.index import descent
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.storage.database import Sql
from vault_memory.vault.kinds import May


class Errand(Enum):
    EXTRACT = auto()
    ANSWER = auto()
    SLEEP = auto()
    THINK = auto()


_SEES_PRIVATE = (Errand.SLEEP, Errand.THINK)


def may_send_to_llm(note: NoteRow, errand: Errand) -> bool:
    return May.BE_SENT in note.kind.may and (errand in _SEES_PRIVATE or not note.private)


def sendable_messages(sql: Sql, messages: list[PassageRow]) -> list[PassageRow]:
    """Of a conversation that may be sent, without the messages that a private note was made from."""
    withheld = set(descent.private_sources(sql))
    return [said for said in messages if said.row not in withheld]

"""What may go to the memory LLM. Nothing private does, unless `llm_sees_private` is set."""

from vault_memory.core.settings import Settings
from vault_memory.index import descent
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.storage.database import Sql
from vault_memory.vault.kinds import May


def may_send_to_llm(note: NoteRow, settings: Settings) -> bool:
    """By the note's own row. One that only its sources make private is kept out before it gets here."""
    return May.BE_SENT in note.kind.may and (settings.llm_sees_private or not note.private)


def sendable_messages(sql: Sql, messages: list[PassageRow], settings: Settings) -> list[PassageRow]:
    """Of a conversation that may be sent, without the messages that say what a private note does."""
    withheld = set() if settings.llm_sees_private else set(descent.made_private(sql, settings.owners)[1])
    return [said for said in messages if said.row not in withheld]

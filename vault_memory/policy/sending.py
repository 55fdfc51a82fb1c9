"""What may go to the memory LLM."""

from enum import Enum, auto

from vault_memory.index.lookup import NoteRow
from vault_memory.vault.kinds import May


class Errand(Enum):
    EXTRACT = auto()
    ANSWER = auto()
    SLEEP = auto()
    THINK = auto()


_SEES_PRIVATE = (Errand.SLEEP, Errand.THINK)


def may_send_to_llm(note: NoteRow, errand: Errand) -> bool:
    return May.BE_SENT in note.kind.may and (errand in _SEES_PRIVATE or not note.private)

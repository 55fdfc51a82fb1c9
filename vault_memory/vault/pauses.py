"""The conversations that are not being saved.

A pause is a file in the vault, so that every process obeys it and it outlives the sidecar. Its first line says who
paused, and each other line is an id: a host gives a conversation a new one when it compresses it.
"""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from vault_memory.text.digest import digest
from vault_memory.vault import writes
from vault_memory.vault.folder import Vault


class Pause(NamedTuple):
    file: Path
    by: str  # a user's id, empty for the local user
    conversations: list[str]


def listed(vault: Vault) -> list[Pause]:
    found = []
    with writes.naming(vault.own_folder):
        for file in sorted((vault.own_folder / "paused").glob("*.txt")):
            words = [unquote(word, errors="surrogatepass") for word in file.read_text("utf-8-sig", "replace").split()]
            if len(words) > 1:
                found.append(Pause(file, words[0].removeprefix("by="), words[1:]))
    return found


def holding(vault: Vault, conversation_id: str, parent: str = "") -> Pause | None:
    """The pause that this conversation is under. It joins that of the conversation that it continues."""
    for pause in listed(vault):
        if conversation_id in pause.conversations:
            return pause
        if parent in pause.conversations:
            with vault.writing():
                writes.append(pause.file, _line(conversation_id))
            return pause
    return None


def begin(vault: Vault, conversation_id: str, by: str) -> None:
    with vault.writing():
        if not holding(vault, conversation_id):
            file = vault.own_folder / "paused" / f"{digest(conversation_id)}.txt"
            file.unlink(missing_ok=True)  # one that was emptied by hand
            writes.create(file, b"by=" + _line(by) + _line(conversation_id))


def end(vault: Vault, pause: Pause) -> None:
    with vault.writing(), writes.naming(pause.file):
        pause.file.unlink(missing_ok=True)


def _line(name: str) -> bytes:
    return f"{quote(name, ':@', errors='surrogatepass')}\n".encode()

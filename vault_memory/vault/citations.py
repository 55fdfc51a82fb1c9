"""Which sentence of which message each thought was made from, as lines of the ledger.

A thought's own `source` goes when its file is deleted. These lines stay, so the deletion can be seen. They are hashes.
"""

from collections import defaultdict
from typing import NamedTuple

from vault_memory.text.digest import digest
from vault_memory.text.sameness import sentences_saying
from vault_memory.vault import ledger
from vault_memory.vault.folder import Vault

_PREFIX = "cites:"
_READ_CHARS = 600


class Citation(NamedTuple):
    block: str
    sentence: str
    wording: str  # of the thought, when it was made
    thought: str  # its id


def wording_of(text: str) -> str:
    return digest(*text.split(), length=6)


def citation_keys(
    conversation_id: str, block: str, message: str, thought_id: str, text: str, hint: str = ""
) -> list[str]:
    """`text` is the thought's, and `hint` any other words that tell which sentences it came from."""
    return [
        _PREFIX + ":".join([digest(conversation_id), block, wording_of(sentence), wording_of(text), thought_id])
        for sentence in sentences_saying(message, text[:_READ_CHARS], hint)
    ]


class Citations:
    """Read again only when a file of the ledger has changed."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._read: tuple[object, ledger.Reading, dict[str, list[Citation]]] = None, ledger.Reading(), {}

    def by_conversation(self) -> dict[str, list[Citation]]:
        """By the digest of its id. What it returns is never changed, as other threads may hold it."""
        known_version, reading, known = self._read
        if (version := ledger.version(self._vault)) != known_version:
            reading, added = ledger.read_on(self._vault, reading), defaultdict(list)
            for key in reading.keys:
                if key.startswith(_PREFIX) and key.count(":") >= 5:
                    conversation, *cited = key.removeprefix(_PREFIX).split(":", 4)
                    added[conversation].append(Citation(*cited))
            known = {} if reading.is_whole else known
            known = known | {name: [*known.get(name, ()), *cited] for name, cited in added.items()}
            self._read = version, reading._replace(keys=()), known
        return known

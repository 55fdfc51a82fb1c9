"""The ledger's record of which sentence each thought came from."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_memory.text.digest import digest
from vault_memory.text.sameness import sentences_saying
from vault_memory.vault import ledger
from vault_memory.vault.folder import Vault

_CITES = "cites:"
_READ_CHARS = 600


class Citation(NamedTuple):
    """A thought's `source` goes with its file, but this stays, to show the deletion."""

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
        _CITES + ":".join([digest(conversation_id), block, wording_of(sentence), wording_of(text), thought_id])
        for sentence in sentences_saying(message, text[:_READ_CHARS], hint)
    ]


class Cited:
    """All citations as of one moment. They are kept as written, which takes less memory than parsed."""

    def __init__(self, by_message: dict[str, str]) -> None:
        self._by_message = by_message

    def __iter__(self) -> Iterator[Citation]:
        return (citation for written in self._by_message.values() for citation in _parsed(written))

    def of(self, conversation_id: str, block: str) -> list[Citation]:
        return _parsed(self._by_message.get(f"{digest(conversation_id)}:{block}", ""))

    def with_keys(self, keys: Iterable[str]) -> "Cited":
        by_message = self._by_message.copy()
        for key in keys:
            if key.startswith(_CITES) and key.count(":") >= 5:
                conversation, block, citation = key.removeprefix(_CITES).split(":", 2)
                message = f"{conversation}:{block}"
                by_message[message] = f"{by_message.get(message, '')} {citation}"
        return Cited(by_message)


def _parsed(written: str) -> list[Citation]:
    return [Citation(*one.split(":", 2)) for one in written.split()]


class Citations:
    """Read again only when a file of the ledger has changed."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._read: tuple[object, ledger.Reading, Cited] = None, ledger.Reading(), Cited({})

    def now(self) -> Cited:
        known_version, reading, cited = self._read
        if (latest := ledger.version(self._vault)) != known_version:
            reading = ledger.read_on(self._vault, reading)
            cited = (Cited({}) if reading.is_whole else cited).with_keys(reading.keys)
            self._read = latest, reading._replace(keys=()), cited
        return cited

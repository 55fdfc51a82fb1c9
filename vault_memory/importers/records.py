"""What every importer yields, whatever it reads."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from vault_memory.core import limits
from vault_memory.core.errors import FileError
from vault_memory.core.place import Place
from vault_memory.storage.database import read_only_uri
from vault_memory.text.digest import digest
from vault_memory.text.times import parse_time
from vault_memory.vault import kinds, writes
from vault_memory.vault.conversation import IMPORTED_ID, Message
from vault_memory.vault.folder import decoded
from vault_memory.vault.frontmatter import Value


@dataclass(frozen=True)
class ImportedNote:
    """`key` names it within its source. `relations` and the body's wikilinks name other notes by key or `names`."""

    key: str
    body: str
    title: str = ""
    at: datetime | None = None
    values: dict[str, Value] = field(default_factory=dict)
    relations: dict[str, list[str]] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    status: str = ""
    place: Place = field(default_factory=Place)
    kind: kinds.NoteKind = kinds.IMPORTED


@dataclass(frozen=True)
class ImportedFile:
    """A person's own note, to be put back as it was. `guessed` is how old it was taken to be, if it holds no date."""

    key: str
    path: str
    text: str
    guessed: datetime | None
    otherwise: ImportedNote | None = None  # for a page: what its lines become in a vault that has that page


@dataclass(frozen=True)
class ImportedConversation:
    id: str
    messages: list[Message]
    place: Place = field(default_factory=Place)
    parent: str = ""
    tags: tuple[str, ...] = ()
    archived: frozenset[str | None] = frozenset()  # ids of messages
    title: str = ""
    is_history: bool = False  # of another assistant


@dataclass(frozen=True)
class Skipped:
    what: str
    why: str
    is_empty: bool = False  # it could be read, and has nothing in it


@dataclass(frozen=True)
class Notice:
    text: str


Record = ImportedNote | ImportedFile | ImportedConversation | Skipped | Notice


def from_history(what: str, identity: str, messages: list[Message], place: Place, title: str) -> Record:
    if not messages:
        return Skipped(what, "it has no messages", is_empty=True)
    marked = [replace(message, id=f"{IMPORTED_ID}{message.id}") for message in messages]
    return ImportedConversation(identity, marked, place, title=title, is_history=True)


def id_in_turn(turn: str, role: str, text: str) -> str:
    """Of a coding agent's message: the same whether a hook captures it or it is imported."""
    return digest(turn, role, "".join(text.split()), length=16)


def branch_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """From the root. It ends at a parent that is missing, or that it has passed already."""
    branch: dict[str, None] = {}
    while leaf in parents and leaf not in branch:
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))


def time_or_none(written: object) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return parse_time(str(int(written) if isinstance(written, float) else written))
    return None


def read_text(file: Path) -> str:
    with writes.naming(file):
        if not file.is_file() or file.stat().st_size > limits.NOTE_BYTES:
            raise FileError(file, f"is not a file of at most {limits.NOTE_BYTES:,} bytes")
        return decoded(str(file), file.read_bytes()).removeprefix("\ufeff").replace("\r\n", "\n")


@contextmanager
def other_database(file: Path, what: str) -> Iterator[sqlite3.Connection]:
    """Read-only, and with `sqlite3`: two copies of SQLite on one file in one process drop each other's locks."""
    if not file.is_file():
        raise FileError(file, f"no such file; give the path of {what}")

    class Row(dict[str, Any]):
        def __missing__(self, column: str) -> Any:
            raise FileError(file, f"is not {what}: no such column: {column}")

    try:
        with closing(sqlite3.connect(read_only_uri(file), uri=True)) as sql:
            sql.row_factory = lambda cursor, cells: Row(
                zip((name for name, *_ in cursor.description), cells, strict=True)
            )
            sql.text_factory = lambda data: data.decode("utf-8", "replace")
            yield sql
    except sqlite3.DatabaseError as error:
        raise FileError(file, f"is not {what}: {error}") from error

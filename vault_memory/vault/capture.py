"""Appending messages to their conversation note. It needs no index, so a turn is kept whatever else is broken."""

import os
import re
import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from vault_memory.core import limits
from vault_memory.core.errors import FileError
from vault_memory.core.place import Place
from vault_memory.text.digest import digest
from vault_memory.text.times import zoned
from vault_memory.text.words import storable
from vault_memory.vault import conversation, frontmatter, kinds, names, scan, writes
from vault_memory.vault.conversation import Message
from vault_memory.vault.document import CONVERSATION
from vault_memory.vault.folder import Vault, decoded
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.names import CONFLICT_COPY

_ID = re.compile(rb"^id: *[\"']?(\w+)", re.MULTILINE)
_COARSE_CLOCK_NS = 3 * 10**9
_REMEMBERED_NOTES = 256
_APPEND_ATTEMPTS = 3


class NoteFinder:
    def __init__(self, vault: Vault, indexed: Callable[[], dict[str, str]]) -> None:
        self._vault, self._indexed = vault, indexed
        self._seen: set[str] = set()
        self._paths: dict[str, str] = {}
        self._listings: dict[str, tuple[int, set[str], set[str]]] = {}  # by folder: when, its names, and its folders

    def add(self, path: str, identity: str) -> None:
        self._seen.add(path)
        self._paths[identity] = path

    def find(self, identity: str) -> str | None:
        if not self._seen:
            for path, known in self._indexed().items():
                self.add(path, known)
        if not self._seen:
            self._look_everywhere()
        self._look_in(f"{self._vault.home}{kinds.CONVERSATION.folder}")
        if identity in self._paths and not os.path.isfile(self._vault.root / self._paths[identity]):
            self._seen.discard(self._paths.pop(identity))
            self._listings.clear()
            self._look_everywhere()
        return self._paths.get(identity)

    def _look_everywhere(self) -> None:
        with writes.naming(self._vault.root):
            self._read_ids(scan.sweep(self._vault.root).files)

    def _look_in(self, folder: str) -> None:
        """Other processes add notes here. Years and months are the only folders that we make."""
        with suppress(OSError):
            changed = os.stat(f"{self._vault.root}/{folder}").st_mtime_ns
            listed_at, names, inner = self._listings.get(folder, (0, set(), set()))
            if changed > listed_at - _COARSE_CLOCK_NS:
                listed_at, before = time.time_ns(), names
                names = set(os.listdir(self._vault.root / folder))
                self._read_ids(f"{folder}/{name}" for name in sorted(names - before) if name.endswith(".md"))
                inner = inner | set(filter(str.isdecimal, names - before))
                self._listings[folder] = listed_at, names, inner
            for name in inner:
                self._look_in(f"{folder}/{name}")

    def _read_ids(self, paths: Iterable[str]) -> None:
        for path in paths:
            file = f"{self._vault.root}/{path}"
            if path not in self._seen and not CONFLICT_COPY.search(path) and os.path.isfile(file):
                with suppress(OSError), open(file, "rb") as opened:
                    match = _ID.search(opened.read(2000))
                    self.add(path, match[1].decode() if match else "")


@dataclass
class _OpenNote:
    """What an append needs to know, kept so that its cost does not grow with the conversation."""

    path: str
    signature: scan.Signature
    blocks: set[str]
    user: str
    newline: str = "\n"
    unfinished_line: bool = False
    is_damaged: bool = False


def note_id(conversation_id: str, place: Place, part: int = 0) -> str:
    return digest("conversation", conversation_id, place.audience, str(part))


def block_of(message_id: str) -> str:
    return "m" + digest(message_id, length=9)


class Recorder:
    def __init__(self, vault: Vault, indexed: Callable[[], dict[str, str]]) -> None:
        """`indexed` gives the id at each path that is known already, which spares opening those files."""
        self._vault, self._finder = vault, NoteFinder(vault, indexed)
        self._open: dict[str, _OpenNote] = {}
        self.latest = self.latest_path = ""  # the id and path of the note last recorded to

    def record(
        self,
        conversation_id: str,
        messages: Sequence[Message],
        place: Place,
        parent: str = "",
        head: Mapping[str, Value] | None = None,
    ) -> list[str]:
        """Of messages that an Intake has kept. Returns, for each one written, the path it went to.

        `head` is more frontmatter, for if the note is new. A `title` in it names the file.
        """
        fresh: dict[str, Message] = {}
        for message in messages:
            fresh.setdefault(block_of(secrets.token_hex() if message.id is None else message.id), message)
        written: list[str] = []
        with self._vault.writing():
            part = 0
            while fresh:
                identity = note_id(conversation_id, place, part)
                note = self._find(identity)
                fresh = {block: said for block, said in fresh.items() if not note or block not in note.blocks}
                self.latest, self.latest_path = identity, note.path if note else ""
                if note and (not fresh or self._is_closed(note)):
                    part += 1
                    continue
                batch, text = self._batch(fresh, place, note)
                if note:
                    self._append(note, text)
                else:
                    values: dict[str, Value] = {
                        "conversation": storable(conversation_id),
                        "parent": storable(parent),
                        **(head or {}),
                    }
                    note = self._create(identity, values, place, [fresh[block] for block in batch], text)
                note.blocks.update(batch)
                self.latest_path = note.path
                written += [note.path] * len(batch)
                fresh = {block: said for block, said in fresh.items() if block not in note.blocks}
        return written

    def _is_closed(self, note: _OpenNote) -> bool:
        """A conversation goes on in a new note once its own is archived, nears the size limit or cannot be read."""
        is_large = note.signature.size > limits.CONVERSATION_BYTES // 2
        return is_large or note.is_damaged or self._vault.is_archived(note.path)

    @staticmethod
    def _batch(fresh: dict[str, Message], place: Place, note: _OpenNote | None) -> tuple[list[str], str]:
        """The blocks and the text of as many messages as one write should hold."""
        user = place.user if note and note.user != place.user else ""
        rendered, size = {}, 0
        for block, message in fresh.items():
            rendered[block] = conversation.render(message, zoned(message.at), block, user)
            size += len(rendered[block])
            if size > limits.CONVERSATION_BYTES // 16:
                break
        return list(rendered), "".join(rendered.values())

    def _find(self, identity: str) -> _OpenNote | None:
        note = self._open.get(identity)
        if note and os.path.isfile(self._vault.root / note.path):
            if scan.signature(os.stat(self._vault.root / note.path)) == note.signature:
                return note
            path: str | None = note.path
        else:
            path = self._finder.find(identity)
        if path is None:
            return None
        data, status = self._vault.read_bytes(path)
        text = data.decode("utf-8", "replace")
        blocks = set(re.findall(r"^\*\*.* \^(m\w+)[ \t]*\r?$", text, re.MULTILINE))
        user = "".join(frontmatter.read(text).values.get("user", ()))
        newline = "\r\n" if "\r\n" in text[:200] else "\n"
        note = _OpenNote(path, scan.signature(status), blocks, user, newline, text[-1:] != "\n")
        try:
            decoded(path, data)
        except FileError:
            note.is_damaged = True
        return self._keep(identity, note)

    def _keep(self, identity: str, note: _OpenNote) -> _OpenNote:
        if len(self._open) >= _REMEMBERED_NOTES:
            del self._open[next(iter(self._open))]
        self._open[identity] = note
        return note

    def _append(self, note: _OpenNote, text: str) -> None:
        file = self._vault.root / note.path
        data = (f"\n{text}" if note.unfinished_line else text).replace("\n", note.newline).encode()
        for _ in range(_APPEND_ATTEMPTS):
            writes.append(file, data)
            with writes.naming(file):
                after = scan.signature(os.stat(file))
                # An editor that saves by rename may have swapped the file under our append.
                if after.inode == note.signature.inode or data in file.read_bytes():
                    note.signature, note.unfinished_line = after, False
                    return
            note.signature = after
        raise FileError(file, "another program keeps replacing this note")

    def _create(
        self, identity: str, values: dict[str, Value], place: Place, said: list[Message], text: str
    ) -> _OpenNote:
        began = zoned(said[0].at)
        opening = next((message for message in said if message.role == "user"), said[0])
        title = str(values.get("title") or names.title_of_message(opening.text, opening.speaker) or "Conversation")
        stem = f"{began:%Y-%m-%d %H%M} {names.file_stem(title, 40)}"
        path = self._vault.free_path(f"{kinds.CONVERSATION.folder}/{began:%Y/%m}", stem, identity, lambda name: False)
        head: dict[str, Value] = {"id": identity, "type": CONVERSATION, "created": began.isoformat(timespec="seconds")}
        file = self._vault.file(path)
        writes.create(file, (frontmatter.render({**head, **values, **place.frontmatter()}) + text).encode())
        self._finder.add(path, identity)
        with writes.naming(file):
            return self._keep(identity, _OpenNote(path, scan.signature(os.stat(file)), set(), place.user))

"""A list of changes with their reasons. Planning reads the vault and writes nothing."""

import hashlib
import os
import posixpath
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from vault_memory.changes.workspace import Workspace
from vault_memory.core.concurrency import give_way
from vault_memory.core.errors import ConflictError, FileError, InputError
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.policy import combining, people
from vault_memory.text.digest import digest
from vault_memory.vault import links, names, note
from vault_memory.vault.document import Document
from vault_memory.vault.folder import Vault
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.kinds import NoteKind


@dataclass(frozen=True)
class Version:
    path: str
    size: int
    hash: bytes
    may_grow: bool = field(default=False, compare=False)  # a conversation that has gone on still says what it said

    @classmethod
    def indexed(cls, note: NoteRow) -> Self:
        return cls(note.path, note.size, note.hash, may_grow=bool(note.is_conversation))

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        return cls(path, len(data), hashlib.sha256(data).digest())

    def matches(self, data: bytes | None) -> bool:
        return data is not None and hashlib.sha256(data[: self.size] if self.may_grow else data).digest() == self.hash


class Preconditions:
    """Checks versions for one run. What the run has written itself does not count as a change."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._rewritten: dict[Version, Version] = {}  # to what the run has made of it
        self._earlier: dict[Version, list[Version]] = defaultdict(list)

    def check(self, required: Version) -> None:
        version = self._rewritten.get(required, required)
        with suppress(FileError):  # a file that cannot be read may have changed
            if version.matches(current(self._vault, version.path)):
                return
        raise ConflictError(f"{required.path} was edited or forgotten meanwhile, so nothing was done with it")

    def wrote(self, before: Version, after: Version) -> None:
        for version in (before, *self._earlier.pop(before, ())):
            self._rewritten[version] = after
            self._earlier[after].append(version)


def current(vault: Vault, path: str) -> bytes | None:
    return vault.read_bytes(path)[0] if os.path.lexists(vault.file(path)) else None


@dataclass(frozen=True)
class Edit:
    """One file before and after, with None for no file. `new_path` differs from `path` if it moves."""

    path: str
    before: str | None
    after: str | None
    new_path: str


@dataclass(frozen=True)
class Change:
    """Edits that belong together, in an order that leaves a valid vault wherever a crash stops them.

    It is applied only while the files that it was derived from are the versions that it `requires`. `key` names the
    decision, so that one that was undone is not made again. `ledger` is added to the vault's ledger.
    """

    action: str
    reason: str
    edits: tuple[Edit, ...]
    requires: tuple[Version, ...]
    key: str = ""
    ledger: tuple[str, ...] = ()


def new_id() -> str:
    return digest(secrets.token_hex())


class Plan:
    """Later edits see the results of earlier ones."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.vault = workspace, workspace.vault
        self.changes: list[Change] = []
        self._texts: dict[str, str | None] = {}
        self._names: set[str] = set()
        self._drafts: set[str] = set()

    def add(
        self,
        action: str,
        reason: str,
        edits: Iterable[Edit],
        *,
        rests_on: Iterable[NoteRow | Version],
        key: str = "",
        ledger: Iterable[str] = (),
    ) -> None:
        """Adds a change, unless it would change nothing.

        `rests_on` are the notes that led to the decision: if one changes first, the change is skipped. The edited
        files need not be among them, as each edit is checked against its own file.
        """
        real = tuple(edit for edit in edits if edit.before != edit.after or edit.path != edit.new_path)
        if real or ledger:
            requires = {one if isinstance(one, Version) else Version.indexed(one): None for one in rests_on}
            self.changes.append(Change(action, reason, real, tuple(requires), key, tuple(ledger)))

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            give_way()
            exists = os.path.lexists(self.vault.file(path))
            self._texts[path] = self.vault.read(path) if exists else None
        return self._texts[path]

    def document(self, path: str) -> Document:
        return note.parse(path, self.text(path) or "")

    def write(self, path: str, text: str | None, new_path: str = "") -> Edit:
        if links.is_canvas(path) and text is not None and self.text(path) is not None:
            raise InputError(f"{path} is a canvas, which is only read; change it in your editor, or add it to ignore")
        edit = Edit(path, None if path in self._drafts else self.text(path), text, new_path or path)
        self._drafts.discard(path)
        self._texts[path] = None
        self._texts[edit.new_path] = text
        return edit

    def draft(self, path: str, text: str) -> None:
        """Starts a new file, which the next edit of it creates."""
        self._texts[path] = text
        self._drafts.add(path)
        self._names.add(links.name_key(links.stem(path)))

    def has_planned(self, name: str) -> bool:
        return links.name_key(name) in self._names

    def free_path(self, folder: str, title: str, mark: str) -> str:
        """A path whose name no other note in the vault has, so that a bare wikilink to it is never ambiguous."""
        with self.workspace.index.read() as sql:
            path = self.vault.free_path(
                folder,
                names.file_stem(title),
                mark,
                lambda name: self.has_planned(name) or lookup.name_is_taken(sql, name),
            )
        self._names.add(links.name_key(links.stem(path)))
        return path

    def create(self, kind: NoteKind, title: str, values: Mapping[str, Value], body: str, head: str = "") -> Edit:
        values = {"id": new_id(), **values, "origin": kind.origin}
        path = self.path_for(kind, title, str(values["id"]), str(values.get("user") or ""))
        return self.write(path, note.compose(values, body, head))

    def path_for(self, kind: NoteKind, title: str, identity: str, user: str) -> str:
        if people.is_guest(user, self.workspace.settings.owners) and not self.vault.is_synced:
            # A name ending in " 2" would tell a guest that such a note exists.
            title = f"{names.file_stem(title, 65)} {identity[:4]}"
        return self.free_path(kind.folder, title, identity)

    def update(self, path: str, values: Mapping[str, Value], body: str | None = None, new_path: str = "") -> Edit:
        return self.write(path, note.revised(path, self.text(path) or "", values, body), new_path)

    def kept_private(self, edit: Edit, before: NoteRow) -> Edit:
        """The edit, with the tag `private` added if it took out the text in which that tag stood."""
        tags = combining.inherited_tags([before])
        if not tags or self.document(edit.new_path).flag("private"):
            return edit
        return replace(edit, after=self.update(edit.new_path, self.extend(edit.new_path, "tags", tags)).after)

    def archive(self, path: str, values: Mapping[str, Value]) -> Edit:
        """Moves a note under `archive/`. It keeps its name and folder, so links hold and it knows its way back."""
        home = self.vault.home
        if self.vault.is_archived(path):
            return self.update(path, values)
        inside = path.removeprefix(home) if path.startswith(home) else f"elsewhere/{path}"
        return self.update(path, values, new_path=self._unused(f"{home}archive/{inside}"))

    def unarchive(self, path: str, values: Mapping[str, Value]) -> Edit:
        home = self.vault.home
        if not self.vault.is_archived(path):
            return self.update(path, values)
        inside = path.removeprefix(f"{home}archive/")
        back = inside.removeprefix("elsewhere/") if home and inside.startswith("elsewhere/") else home + inside
        return self.update(path, values, new_path=self._unused(back))

    def retire_superseded(self, path: str) -> list[Edit]:
        """Archives a note that another now names under `supersedes`. A person's own stays put: that link hides it."""
        return [self.archive(path, {"status": "superseded"})] if self.document(path).generated else []

    def extend(self, path: str, key: str, additions: Iterable[str]) -> dict[str, Value]:
        """The value for `update` that adds to a list in the note's frontmatter."""
        present = self.document(path).values.get(key, [])
        merged = list(dict.fromkeys([*present, *additions]))
        return {key: merged} if merged != present else {}

    def without(self, path: str, key: str, unwanted: str) -> dict[str, Value]:
        """The value for `update` that takes one entry out of a list in the note's frontmatter."""
        present = self.document(path).values.get(key, [])
        return {key: [entry for entry in present if entry != unwanted]} if unwanted in present else {}

    def link_to(self, path: str, block: str = "", label: str = "") -> str:
        """The shortest wikilink that means this note and no other."""
        with self.workspace.index.read() as sql:
            named = lookup.notes_named(sql, links.stem(path))
        others = [row for row in named if row.path != path and self._texts.get(row.path, "") is not None]
        clashes = any(links.name_key(links.stem(row.path)) == links.name_key(links.stem(path)) for row in others)
        return links.wikilink(posixpath.splitext(path)[0] if clashes else links.stem(path), block, label)

    def _unused(self, path: str) -> str:
        stem, number = posixpath.splitext(path)[0], 1
        while self._texts.get(path) is not None or os.path.lexists(self.vault.root / path):
            number += 1
            path = f"{stem} {number}.md"
        return path

"""Writing imported notes. Ids come from the source, so a second run finds everything there already."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.run import Run
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.results import Imported
from vault_memory.edits.inputs import checked_label, checked_text
from vault_memory.importers.records import ImportedFile, ImportedNote
from vault_memory.index import lookup
from vault_memory.index.sync import Progress
from vault_memory.text import times
from vault_memory.text.digest import digest
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import shortened, storable
from vault_memory.vault import kinds, ledger, links, names, note
from vault_memory.vault.frontmatter import AsYaml, Value
from vault_memory.vault.ledger import erased_key
from vault_memory.vault.markdown import without_embeds

_NOTES_PER_CHANGE = 100


def _slug(name: str) -> str:
    """The form in which names are compared: other programs link by title to a file that is named by its slug."""
    return re.sub(r"[\s_-]+", "-", re.sub(r"[^\w\s-]", "", links.name_key(name))).strip("-")


def _key_of(file: ImportedFile) -> str:
    return digest("import", file.path, file.text)


class NoteWriter:
    def __init__(self, run: Run, result: Imported, progress: Progress | None) -> None:
        workspace = self._workspace = run.workspace
        self._run, self._plan, self._result, self._progress = run, Plan(workspace), result, progress
        self._done = ledger.read(workspace.vault)  # a note that was imported and then deleted stays deleted
        self._paths: dict[str, str] = {}
        self._restored: set[str] = set()
        self._for_pages: list[ImportedNote] = []

    def restore(self, files: list[ImportedFile]) -> None:
        """Nothing is overwritten. An empty vault makes way for files that have the names of its own."""
        vault = self._workspace.vault
        makes_way = any(vault.uses_itself(file.path) for file in files) and vault.is_empty()
        if makes_way and not self._result.dry_run:
            vault.move_home_aside()
        self._for_pages = [file.otherwise for file in files if file.otherwise and self._has_page(file)]
        files = [file for file in files if file.otherwise not in self._for_pages]
        fresh = [file for file in files if self._is_to_restore(file, is_empty=makes_way)]
        for start in range(0, len(fresh), _NOTES_PER_CHANGE):
            batch = fresh[start : start + _NOTES_PER_CHANGE]
            dates = [ledger.dated_key(file.path, file.guessed.timestamp()) for file in batch if file.guessed]
            edits = [Edit(file.path, None, file.text, file.path) for file in batch]
            self._create(edits, [*map(_key_of, batch), *dates])

    def _has_page(self, file: ImportedFile) -> bool:
        """One that an earlier run has restored does not count: it is already there."""
        with self._workspace.index.read() as sql:
            is_there = lookup.notes_with_id(sql, storable(file.key)) or lookup.name_is_taken(sql, links.stem(file.path))
        return bool(is_there) and _key_of(file) not in self._done

    def _is_to_restore(self, file: ImportedFile, is_empty: bool) -> bool:
        try:
            present = None if is_empty else self._plan.text(file.path)
        except (InputError, FileError) as error:
            self._result.skipped.append(str(error))
            return False
        self._paths[_slug(file.key[:200])] = file.path
        if present == file.text or self._done & {_key_of(file), erased_key(file.key)}:
            self._result.already_there += 1
        elif present is not None or file.path in self._restored or self._is_under_a_file(file.path):
            self._result.skipped.append(f"{file.path}: another note is there; rename that one, and import again")
        else:
            if not is_empty and self._workspace.vault.uses_itself(file.path) and "status: " not in file.text:
                self._result.notices.append(
                    f"{file.path} is among vault-memory's own files; move it to have it recalled"
                )
            self._restored.add(file.path)
            self._restored |= {f"{folder}/" for folder in PurePosixPath(file.path).parents}
            return True
        return False

    def _is_under_a_file(self, path: str) -> bool:
        """Or where a folder is to be."""
        folders, root = PurePosixPath(path).parents, self._workspace.vault.root
        return f"{path}/" in self._restored or any(
            str(one) in self._restored or (root / one).is_file() for one in folders
        )

    def _create(self, edits: list[Edit], keys: list[str]) -> None:
        self._plan.add("create", "imported", edits, rests_on=[], ledger=keys)
        self._run.insist([self._plan.changes.pop()])
        self._result.notes += len(edits)

    def write(self, notes: list[ImportedNote]) -> None:
        fresh: dict[str, tuple[str, ImportedNote]] = {}
        for imported in (
            *notes,
            *self._for_pages,
        ):  # all get their names first, so that links among them can be written
            try:
                fresh |= self._named(replace(imported, body=without_embeds(checked_text(imported.body))))
            except InputError as error:
                self._result.skipped.append(f"{shortened(mask_secrets(imported.key), 60)}: {error}")
        waiting = list(fresh.items())
        for start in range(0, len(waiting), _NOTES_PER_CHANGE):
            batch = waiting[start : start + _NOTES_PER_CHANGE]
            edits = [self._plan.write(path, self._text(identity, imported)) for identity, (path, imported) in batch]
            self._create(edits, [identity for identity, _ in batch])
            if self._progress:
                self._progress("Writing notes", start + len(batch), len(waiting))

    def _named(self, imported: ImportedNote) -> dict[str, tuple[str, ImportedNote]]:
        identity = digest("import", self._result.kind, imported.key, imported.body)
        with self._workspace.index.read() as sql:
            twins = lookup.notes_saying(sql, imported.body) if imported.kind is kinds.BUILT_IN else []
            exported = lookup.notes_with_id(sql, storable(imported.key)) if imported.names else []
            present = lookup.notes_with_id(sql, identity) or exported or twins
        if (
            present
            and imported.values.get("imported") not in (None, "jsonl")
            and present[0].user != imported.place.user
        ):
            raise InputError("it was imported with another owner; `vault-memory runs` shows which import to undo first")
        if present or identity in self._done or erased_key(imported.key) in self._done:
            self._result.already_there += 1
            path = present[0].path if present else ""
        else:
            title = checked_label(imported.title or None, "title") or names.title_of(imported.body)
            folder = f"archive/{imported.kind.folder}" if imported.status else imported.kind.folder
            path = self._plan.free_path(folder, title, identity)
        if path:
            self._paths |= {_slug(name): path for name in (*imported.names, imported.key[:200])}
        is_new = bool(path and not present)
        self._done.add(identity)
        return {identity: (path, imported)} if is_new else {}

    def _text(self, identity: str, imported: ImportedNote) -> str:
        def relinked(link: re.Match[str]) -> str:
            target = re.split(r"[#|]", link[1])[0]
            path = self._paths.get(_slug(target))
            return f"[[{links.stem(path)}{link[1][len(target) :]}]]" if path else link[0]

        title = checked_label(imported.title or None, "title")
        own = {
            key: _masked(item) for key, item in imported.values.items() if key not in ("id", "checksum", "conversation")
        }
        values: dict[str, Value] = {
            "id": identity,
            **own,
            "type": own.get("type") or "fact",
            "title": title,
            "created": times.zoned(imported.at).isoformat(timespec="seconds"),
            "status": imported.status,
            **{
                kind: [links.wikilink(links.stem(self._paths[_slug(key)])) for key in keys if _slug(key) in self._paths]
                for kind, keys in imported.relations.items()
            },
            **{key: _masked(item) for key, item in imported.place.frontmatter().items()},
            "origin": imported.kind.origin,
        }
        return note.compose(values, links.WIKILINK.sub(relinked, imported.body))


def _masked(given: Value) -> Value:
    if isinstance(given, AsYaml):  # masked before it was written out
        return given
    if isinstance(given, list):
        return [mask_secrets(storable(item[:1000])) for item in given[:50]]
    return mask_secrets(storable(given[:1000])) if isinstance(given, str) else given

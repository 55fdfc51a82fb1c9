"""A file of the vault that the agent wants to keep with a new note. The copy is as private as the file."""

import posixpath
from typing import NamedTuple

from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import InputError
from vault_memory.index import lookup
from vault_memory.policy import seeing
from vault_memory.policy.people import Viewer
from vault_memory.storage.database import healing


class Attachable(NamedTuple):
    text: str
    note: str  # its path, if it is a note
    is_private: bool


@healing
def attachable(workspace: Workspace, file: str, viewer: Viewer) -> Attachable:
    vault = workspace.vault
    path = posixpath.normpath(file.replace("\\", "/")).removeprefix(f"{vault.root.as_posix()}/")
    is_out_of_reach = "/." in f"/{path}" or not path.isprintable() or workspace.settings_file.ignore.hides(path)
    if is_out_of_reach or not seeing.may_see_files(viewer) or not vault.file(path).is_file():
        raise InputError(
            "file must be a text file in the vault, in the owner's own chat; pass the text as attachment instead"
        )
    text = vault.read(path).removeprefix("\ufeff")
    with workspace.index.current() as view:
        # Some file systems find a file under another letter case.
        notes = [row for row in lookup.notes_named(view.sql, path) if row.path.lower() == path.lower()]
        is_private = any(seeing.holds_private(view.catalog, row) for row in notes)
    return Attachable(text, notes[0].path if notes else "", is_private)

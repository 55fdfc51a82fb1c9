"""Telling where erased words still are: in what a hard forget may not change."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import encoded
from vault_memory.core.errors import FileError
from vault_memory.edits.erase.traces import Traces, is_hinted
from vault_memory.storage import sidecar
from vault_memory.vault import about, frontmatter, links, scan
from vault_memory.vault.canvas import canvas_as_markdown
from vault_memory.vault.folder import OWN_FOLDER, Vault, decoded

_TEXT_FILE = re.compile(r"\.(?:md|canvas|txt|csv)(?:[~#]|\.\w+)?$", re.IGNORECASE)  # or a backup of one
_ERASE_AGAIN = "If you take the words out by hand, then erase them as a phrase, to clear them from the sidecar too"


def in_files(plan: Plan, traces: Traces) -> list[str]:
    """A notice for each file that still holds the words, or will: a person's own, an ignored one, a longer sentence."""
    if not (traces.statements or traces.phrase):
        return []
    edited = {path for change in plan.changes for edit in change.edits for path in (edit.path, edit.new_path)}
    notices = []
    for path in sorted({*scan.every_file(plan.vault.root, leaving_out=OWN_FOLDER), *edited}):
        try:
            if _still_holds(plan, path, path in edited, traces):
                notices.append(f"{path} still holds those words; look at it yourself")
        except FileError as error:
            if error.code in ("unreadable", "oversized", "bad-encoding"):
                notices.append(f"{path} could not be searched ({error.cause}); look at it yourself")
    notices += _in_other_words(plan, traces)
    return [*notices, _ERASE_AGAIN] if notices else []


def _in_other_words(plan: Plan, traces: Traces) -> Iterator[str]:
    """For the files that the words themselves do not give away."""
    moved = {edit.path: edit.new_path for change in plan.changes for edit in change.edits if edit.path != edit.new_path}
    for path, sentence in sorted((moved.get(path, path), sentence) for path, sentence in traces.alike.items()):
        with suppress(FileError):  # it has been named as unreadable
            text = about.as_read(plan.text(path) or "")
            if is_hinted(frozenset({sentence}), text) and not traces.is_hinted_in(text):
                yield f"{path} may say the same in other words; look at it yourself"


def _still_holds(plan: Plan, path: str, is_edited: bool, traces: Traces) -> bool:
    if is_edited and plan.text(path) is None:
        return False
    if traces.is_hinted_in(path):
        return True
    if path.endswith("/"):
        raise FileError(path, "the folder cannot be listed")
    if not _TEXT_FILE.search(path):
        return False
    data = (encoded(plan.text(path)) or b"") if is_edited else plan.vault.read_bytes(path)[0]
    if traces.is_hinted_in(about.as_read(data.decode("utf-8-sig", "replace"))):
        return True
    text = decoded(path, data).removeprefix("\ufeff")
    if links.is_canvas(path):
        return traces.is_hinted_in(canvas_as_markdown(path, text))
    may_have_escapes = "\\" in text
    return may_have_escapes and any(map(traces.is_hinted_in, chain(*frontmatter.read(text).values.values())))


def in_old_sidecars(vault: Vault, traces: Traces) -> list[str]:
    """A vault that was copied and then deleted leaves its sidecar behind. So does one on a drive that is unmounted."""
    return [
        f"{folder}, the sidecar of a vault that is not there now, holds those words too; "
        f"`vault-memory vaults --remove {folder.name}` deletes it"
        for folder in sidecar.left_behind()
        if folder != vault.sidecar and any(map(traces.is_hinted_in, sidecar.raw_text(folder)))
    ]

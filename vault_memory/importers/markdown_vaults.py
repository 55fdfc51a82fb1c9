"""The Markdown vaults of birkin-mnemosyne and HarnMem."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from vault_memory.core.errors import FileError
from vault_memory.core.place import Place
from vault_memory.importers.records import ImportedNote, Record, Skipped, read_text, time_or_none
from vault_memory.text.times import from_epoch, stamp
from vault_memory.vault import links, scan, writes
from vault_memory.vault.document import Document, clean_tags
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.note import parse


def _documents(root: Path, what: str) -> Iterator[Document | Skipped]:
    if not root.is_dir():
        raise FileError(root, f"no such folder; give the path of {what}")
    with writes.naming(root):
        sweep = scan.sweep(root)
    yield from (Skipped(path, problem.message) for path, problem in sweep.skipped.items())
    for path in sorted(sweep.files):
        try:
            document = parse(path, read_text(root / path))
            document.created = document.created or from_epoch(sweep.files[path].mtime // 10**9)
            yield document
        except FileError as error:
            yield Skipped(path, error.cause)


def read_birkin(path: Path) -> Iterator[Record]:
    root = next((inside for inside in (path / "birkin-mnemosyne/vault", path / "vault") if inside.is_dir()), path)
    triggers = _triggers(root / ".mnemosyne-memory-index/index.json")
    for note in _documents(root, "a birkin-mnemosyne vault"):
        if isinstance(note, Skipped):
            yield note
            continue
        expires = time_or_none(note.get("expires_at"))
        failure = ["known-failure"] if note.get("polarity") == "negative" else []
        values: dict[str, Value] = {
            "type": note.get("type") or "fact",
            "tags": clean_tags([*note.tags, *note.values.get("labels", []), *failure]),
            "private": note.flag("private"),
            "aliases": [*note.aliases, *triggers[note.path]],
            "expires": stamp(expires),
            "sources": note.values.get("sources", []),
        }
        status = "archived" if "_archive" in note.path.split("/") else ""
        key = note.path.replace("_archive/", "")
        yield ImportedNote(
            key,
            note.body.strip("\n"),
            note.title,
            note.created,
            values,
            names=(links.stem(note.path), note.title),
            status=status,
        )


def _triggers(file: Path) -> dict[str, list[str]]:
    triggers = defaultdict(list)
    try:
        for entry in json.loads(read_text(file))["entries"] if file.exists() else ():
            triggers[re.sub(r"^\./", "", entry["document"])].append(str(entry["trigger"]))
    except (ValueError, KeyError, TypeError) as error:
        raise FileError(file, f"is not birkin's index of triggers: {error!r}") from error
    return triggers


def read_harnmem(path: Path) -> Iterator[Record]:
    for note in _documents(
        path / "memories" if path.name != "memories" else path, "HarnMem's home, such as ~/.harnmem"
    ):
        if isinstance(note, Skipped):
            yield note
        elif not note.get("id"):
            yield Skipped(note.path, "it has no id, so it is not a HarnMem memory")
        else:
            yield _harnmem_note(note)


def _harnmem_note(note: Document) -> ImportedNote:
    status, description = note.get("status"), note.get("description")
    retired = "" if status in ("", "active") else "superseded" if status == "superseded" else "archived"
    expires = time_or_none(note.get("valid_to"))
    values: dict[str, Value] = {
        "type": {"user": "fact", "feedback": "preference"}.get(note.type, note.type),
        "tags": [*note.tags, "private"] if note.flag("sensitive") else note.tags,
        "pinned": note.flag("pinned") and not retired,
        "expires": "" if retired else stamp(expires),
    }
    related = [f"[[{key}]]" for key in note.values.get("links", []) if key not in note.body]
    parts = [
        "" if description in note.body else description,
        note.body.strip("\n"),
        f"Related: {', '.join(related)}" if related else "",
    ]
    return ImportedNote(
        key=note.get("id"),
        body="\n\n".join(filter(None, parts)),
        title=note.get("title"),
        at=note.created,
        values=values,
        relations={"supersedes": note.values.get("supersedes", [])},
        status=retired,
        place=Place(project=note.get("project_name") or note.get("project")),
    )

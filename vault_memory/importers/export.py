"""Every note and message, in the form that `jsonl.py` reads."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from vault_memory.importers.jsonl import RELATIONS, text_of
from vault_memory.index import lookup
from vault_memory.index.live import Index
from vault_memory.index.lookup import NoteRow
from vault_memory.text.times import from_epoch, stamp
from vault_memory.vault.folder import Vault
from vault_memory.vault.frontmatter import key_of, typed
from vault_memory.vault.kinds import HAND, May
from vault_memory.vault.note import Document, parse


def export(index: Index, vault: Vault) -> Iterator[dict[str, Any]]:
    index.refresh(sweep=True)
    with index.read() as sql:
        notes = [row for row in lookup.all_notes(sql) if May.BE_EXPORTED in row.kind.may and row.recalled]
        conversations = lookup.all_notes(sql, conversations=True)
        ids, found = {row.row: row.id for row in notes}, lookup.links_from(sql, [row.row for row in notes], *RELATIONS)
    relations: dict[int, dict[str, list[str]]] = {}
    for link in found:
        if link.target in ids:
            relations.setdefault(link.note, {}).setdefault(link.kind, []).append(ids[link.target])
    for row in (*notes, *conversations):
        written = vault.read(row.path)
        document = parse(row.path, written)
        lines = (
            _message_lines(row, document)
            if row.is_conversation
            else [_note_line(row, document, written) | relations.get(row.row, {})]
        )
        for line in lines:
            yield {
                key: item
                for key, item in (asdict(row.place) | {"tags": row.tags} | line).items()
                if item or key == "text" or (key == "file" and item is not None)
            }


def _note_line(row: NoteRow, document: Document, written: str) -> dict[str, Any]:
    """A person's own note comes with its whole file, and all of its properties."""
    is_theirs = row.kind is HAND
    kept = {*document.properties, "when"}
    properties = {key: item for key, item in typed(written).items() if is_theirs or key_of(key) in kept}
    return {
        "id": row.id,
        "path": row.path,
        "title": row.title,
        "text": text_of(document),
        "type": row.type,
        "domain": row.domain,
        "created": from_epoch(row.at).isoformat(timespec="seconds"),
        "date_guessed": bool(row.is_date_guessed),
        "expires": stamp(document.expires),
        "aliases": document.aliases,
        "speaker": document.speaker,
        "status": row.status,
        "properties": properties,
        "pinned": bool(row.pinned),
        "private": bool(row.private),
        "shared": bool(row.shared),
        "file": written if is_theirs else None,
    }


def _message_lines(row: NoteRow, document: Document) -> list[dict[str, Any]]:
    return [
        {
            "conversation": document.get("conversation"),
            "id": said.message_id or said.block,
            "role": said.role,
            "speaker": said.speaker,
            "text": said.text,
            "created": stamp(said.at),
            "user": said.user or row.user,
            "private": bool(row.private),
            "status": "archived" if said.archived or row.status else "",
        }
        for said in document.passages
        if said.is_message
    ]

"""One memory or message a line, read and written. docs/moving-in.md describes the form."""

import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from vault_memory.core import limits
from vault_memory.core.errors import FileError
from vault_memory.core.place import Place
from vault_memory.edits.properties import KEY
from vault_memory.importers.records import ImportedConversation, ImportedFile, ImportedNote, Record, Skipped
from vault_memory.index import lookup
from vault_memory.index.live import Index
from vault_memory.index.lookup import NoteRow
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.times import from_epoch, parse_time, stamp
from vault_memory.text.words import storable
from vault_memory.vault import intake, kinds, links, writes
from vault_memory.vault.conversation import Message
from vault_memory.vault.document import RETIRED, Document, clean_tags
from vault_memory.vault.folder import Vault
from vault_memory.vault.frontmatter import Value, key_of, typed, yaml_of
from vault_memory.vault.kinds import HAND, May
from vault_memory.vault.note import parse, revised
from vault_memory.vault.page import Page
from vault_memory.vault.scan import READ_SUFFIXES

RELATIONS = ("supersedes", "derived_from", "merged_into", "attachment")
_NO_PLACE_FOR_A_NOTE = re.compile(r"(?:^|/)(?:[./]|node_modules/)|^[A-Za-z]:|[\\\0-\x1f\ud800-\udfff]")
_NOT_KEPT = {"id", "checksum", "conversation", "origin", "title", "created", "status", *RELATIONS, *asdict(Place())}
_MOST_VALUES = 50
_NAME_BYTES = 255
_OTHER_SPELLINGS = {
    "memory": "text", "content": "text", "created_at": "created", "timestamp": "created", "at": "created",
    "categories": "tags", "conversation_id": "conversation", "session_id": "conversation", "expires_at": "expires",
    "memory_type": "type",
}  # fmt: skip


def read(path: Path) -> Iterator[Record]:
    conversations: dict[tuple[str, Place], ImportedConversation] = {}
    for number, line in _lines(path):
        try:
            fields = _fields(line)
            if not (fields.get("role") and fields.get("conversation")):
                yield _file(fields) or _note(fields)
                continue
            key, said = (str(fields["conversation"]), _place(fields)), intake.checked([_message(fields)])[0]
            known = conversations.setdefault(key, ImportedConversation(key[0], [], key[1], tags=tuple(_tags(fields))))
            known.messages.append(said)
            if fields.get("status") in RETIRED:
                conversations[key] = replace(known, archived=known.archived | {said.id})
        except (ValueError, OverflowError, RecursionError, FileError) as error:
            yield Skipped(f"{path.name}, line {number}", str(error))
    yield from conversations.values()


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Of a line that is too long, only its beginning."""
    if not path.is_file():
        raise FileError(path, "no such file; give the path of a .jsonl file")
    with writes.naming(path), path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.IMPORTED_LINE_BYTES + 1), b""), 1):
            if number == 1 and (line.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in line[:100]):
                raise FileError(path, "not UTF-8; save it as UTF-8", "bad-encoding")
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = file.readline(limits.IMPORTED_LINE_BYTES)
            if line.strip():
                yield number, line


def _fields(line: bytes) -> dict[str, Any]:
    if len(line) > limits.IMPORTED_LINE_BYTES:
        raise ValueError(f"over the limit of {limits.IMPORTED_LINE_BYTES:,} bytes")
    try:
        written = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("not UTF-8; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg}; write one object a line") from None
    if not isinstance(written, dict):
        raise ValueError("not a JSON object; write one object a line")
    fields = {key.strip().lower(): item for key, item in written.items() if item not in (None, "") or key == "file"}
    fields = {ours: fields[theirs] for theirs, ours in _OTHER_SPELLINGS.items() if theirs in fields} | fields
    if not isinstance(fields.get("text"), str):
        raise ValueError('it has no "text" string')
    return fields


def _time(fields: dict[str, Any], key: str) -> datetime | None:
    given = fields.get(key)
    return None if given is None else parse_time(str(int(given) if isinstance(given, float) else given))


def _flag(fields: dict[str, Any], key: str) -> bool:
    return str(fields.get(key)).lower() in ("true", "yes", "1")


def _strings(given: Any) -> list[str]:
    return [str(item) for item in (given if isinstance(given, list) else [] if given is None else [given])]


def _tags(fields: dict[str, Any]) -> list[str]:
    return clean_tags([*_strings(fields.get("tags")), *(flag for flag in ("private", "shared") if _flag(fields, flag))])


def _place(fields: dict[str, Any]) -> Place:
    platform, profile, user, channel, project = (
        str(fields.get(key, "")) for key in ("platform", "profile", "user", "channel", "project")
    )
    return Place(platform, profile, user, channel, _flag(fields, "group"), project)


def _message(fields: dict[str, Any]) -> Message:
    speaker = str(fields["speaker"]) if "speaker" in fields else None
    return Message(
        str(fields["role"]),
        fields["text"],
        speaker,
        _time(fields, "created"),
        str(fields["id"]) if "id" in fields else None,
    )


def text_of(document: Document) -> str:
    text = document.text if document.kind.is_shared_page else document.plain_body
    return text if text.strip() else document.title


def _file(fields: dict[str, Any]) -> ImportedFile | None:
    """A person's own note as `export` gives it. If the line's text was changed since, that is what is imported."""
    path, written = fields.get("path"), fields.get("file")
    if not (isinstance(path, str) and isinstance(written, str)):
        return None
    is_a_place = not _NO_PLACE_FOR_A_NOTE.search(path) and max(map(len, path.encode().split(b"/"))) <= _NAME_BYTES
    if not is_a_place or not path.lower().endswith(READ_SUFFIXES) or len(path) > limits.LABEL_CHARS:
        raise ValueError(f"{path[:100]!r} is not the path of a note inside a vault")
    if storable(written) != written or len(written.encode()) > limits.NOTE_BYTES:
        raise ValueError(f"its file is not text of at most {limits.NOTE_BYTES:,} bytes")
    document = parse(path, written)
    if not (document.kind is kinds.HAND or document.kind.is_shared_page) or text_of(document) != fields["text"]:
        return None
    if document.kind.is_shared_page:
        return ImportedFile(document.get("id") or path, path, written, None, otherwise=_note(fields))
    guess = None if document.created else _time(fields, "created")
    return ImportedFile(str(fields.get("id") or path), path, written, guess)


def _note(fields: dict[str, Any]) -> ImportedNote:
    at, expires = _time(fields, "created"), _time(fields, "expires")
    values: dict[str, Value] = {
        **{key: str(fields.get(key, "")) for key in ("type", "domain", "speaker")},
        "tags": _tags(fields),
        "aliases": _strings(fields.get("aliases")),
        "pinned": _flag(fields, "pinned"),
        "imported": "jsonl" if _flag(fields, "thought") else None,
        "expires": stamp(expires),
    }
    properties = fields.get("properties")
    if isinstance(properties, dict):
        kept = {key: item for key, item in properties.items() if KEY.fullmatch(key) and key_of(key) not in _NOT_KEPT}
        values = {key: yaml_of(_masked(item)) for key, item in kept.items() if key_of(key) not in values} | values
    key = str(fields.get("id") or f"{fields['text']} {fields.get('created')} {_place(fields)}")
    relations = {name: _strings(fields.get(name)) for name in RELATIONS}
    status = fields["status"] if fields.get("status") in RETIRED else ""
    names = (links.stem(str(fields["path"])),) if "path" in fields else ()
    title = "" if _flag(fields, "untitled") else str(fields.get("title", ""))  # it is named after its text again
    return ImportedNote(key, fields["text"], title, at, values, relations, names, status, _place(fields))


def _masked(item: Any) -> Any:
    if isinstance(item, dict):
        return {_masked(key): _masked(inner) for key, inner in list(item.items())[:_MOST_VALUES]}
    if isinstance(item, list):
        return [_masked(inner) for inner in item[:_MOST_VALUES]]
    return mask_secrets(storable(item[: limits.LABEL_CHARS])) if isinstance(item, str) else item


def export(index: Index, vault: Vault) -> Iterator[dict[str, Any]]:
    index.refresh(sweep=True)
    with index.view() as view:
        sql, withdrawn = view.sql, set(view.catalog.notes["id"][view.catalog.withdrawn_notes].tolist())
        notes = [row for row in lookup.all_notes(sql) if May.BE_EXPORTED in row.kind.may and row.recalled]
        conversations = lookup.all_notes(sql, conversations=True)
        ids, found = {row.row: row.id for row in notes}, lookup.links_from(sql, [row.row for row in notes], *RELATIONS)
    relations: dict[int, dict[str, list[str]]] = {}
    for link in found:
        if link.target in ids:
            relations.setdefault(link.note, {}).setdefault(link.kind, []).append(ids[link.target])
    unread = []
    for row in (*notes, *conversations):
        try:
            written = vault.read(row.path)
            document = parse(row.path, written)
        except FileError as error:
            unread.append(error)
            continue
        lines = (
            _message_lines(row, document)
            if row.is_conversation
            else [_note_line(row, document, written, row.row in withdrawn) | relations.get(row.row, {})]
        )
        for line in lines:
            yield {
                key: item
                for key, item in (asdict(row.place) | {"tags": row.tags} | line).items()
                if item or key == "text" or (key == "file" and item is not None)
            }
    if unread:
        raise FileError(vault.root, f"all but {len(unread)} of its notes were exported. {unread[0]}")


def _note_line(row: NoteRow, document: Document, written: str, is_withdrawn: bool) -> dict[str, Any]:
    """A person's own note comes with its whole file, and all of its properties. A page comes with their lines."""
    is_theirs = row.kind is HAND
    file = written if is_theirs else None
    if row.kind.is_shared_page:
        file = revised(row.path, written, {}, Page(document.body).own_lines())
    kept = {*document.properties, "when", "confidence", "importance"}
    properties = {key: item for key, item in typed(written).items() if is_theirs or key_of(key) in kept}
    return {
        "id": row.id,
        "path": row.path,
        "title": row.title,
        "untitled": bool(row.named_after) and not row.edited,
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
        "thought": document.is_thought and not is_withdrawn,
        "file": file,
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

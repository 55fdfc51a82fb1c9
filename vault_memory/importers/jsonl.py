"""One memory or message a line. `export` writes the same form; docs/moving-in.md describes it."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from vault_memory.core import limits
from vault_memory.core.errors import FileError
from vault_memory.core.place import Place
from vault_memory.importers.records import ImportedConversation, ImportedNote, Record, Skipped
from vault_memory.text.times import parse_time, stamp
from vault_memory.vault import links, writes
from vault_memory.vault.conversation import Message
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.note import RETIRED, clean_tags

RELATIONS = ("supersedes", "derived_from", "merged_into", "attachment")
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
                yield _note(fields)
                continue
            key, said = (str(fields["conversation"]), _place(fields)), _message(fields)
            known = conversations.setdefault(key, ImportedConversation(key[0], [], key[1], tags=tuple(_tags(fields))))
            known.messages.append(said)
            if fields.get("status") in RETIRED:
                conversations[key] = replace(known, archived=known.archived | {said.id})
        except (ValueError, OverflowError, RecursionError) as error:
            yield Skipped(f"{path.name}, line {number}", str(error))
    yield from conversations.values()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    if not path.is_file():
        raise FileError(path, "no such file; give the path of a .jsonl file")
    try:
        with writes.naming(path), path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(2 * limits.NOTE_BYTES), ""), 1):
                if len(line) == 2 * limits.NOTE_BYTES or "\0" in line:
                    raise FileError(
                        path, f"line {number} is too long or not UTF-8 text; write one JSON object a line, in UTF-8"
                    )
                if line.strip():
                    yield number, line
    except UnicodeDecodeError as error:
        raise FileError(path, "not UTF-8; save it as UTF-8", "bad-encoding") from error


def _fields(line: str) -> dict[str, Any]:
    try:
        written = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg}; write one object a line") from None
    if not isinstance(written, dict):
        raise ValueError("not a JSON object; write one object a line")
    fields = {key.strip().lower(): item for key, item in written.items() if item not in (None, "")}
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


def _note(fields: dict[str, Any]) -> ImportedNote:
    at, expires = _time(fields, "created"), _time(fields, "expires")
    values: dict[str, Value] = {
        **{key: str(fields.get(key, "")) for key in ("type", "domain", "speaker")},
        "tags": _tags(fields),
        "aliases": _strings(fields.get("aliases")),
        "pinned": _flag(fields, "pinned"),
        "expires": stamp(expires),
    }
    properties = fields.get("properties")
    if isinstance(properties, dict):
        values = {key: _strings(item) for key, item in properties.items() if key.isidentifier()} | values
    key = str(fields.get("id") or f"{fields['text']} {fields.get('created')} {_place(fields)}")
    relations = {name: _strings(fields.get(name)) for name in RELATIONS}
    status = fields["status"] if fields.get("status") in RETIRED else ""
    names = (links.stem(str(fields["path"])),) if "path" in fields else ()
    return ImportedNote(
        key, fields["text"], str(fields.get("title", "")), at, values, relations, names, status, _place(fields)
    )

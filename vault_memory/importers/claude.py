"""A Claude.ai data export: conversations, what Claude noted of its user, and the instructions of projects."""

import re
from collections.abc import Iterator
from pathlib import Path

from vault_memory.core.errors import FileError
from vault_memory.core.place import Place
from vault_memory.importers.archives import Export, Fields, as_fields, as_string, text_blocks
from vault_memory.importers.chatgpt import CONVERSATIONS
from vault_memory.importers.records import ImportedNote, Record, Skipped, branch_to, from_history, time_or_none
from vault_memory.index.sync import Progress
from vault_memory.text.digest import digest
from vault_memory.text.words import storable
from vault_memory.vault.conversation import Message
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text

_WANTED = rf"{CONVERSATIONS}|/(?:memories|projects|projects/[^/]+)\.json$"
_EXPECTED = "the zip from Claude's Export data, its folder, or its conversations.json"
_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_PLACEHOLDER = re.compile(r"(?:```\s*)?This block is not supported on your current device yet\.(?:\s*```)?")
_PLACE = Place("claude")


def read(path: Path, progress: Progress | None) -> Iterator[Record]:
    export = Export(path, _WANTED, _EXPECTED, progress)
    for member in export.members:
        for where, item in export.items(member):
            fields = as_fields(item)
            if isinstance(item, Skipped):
                yield item
            elif "mapping" in fields and where.endswith(" 1"):
                raise FileError(path, "is an export from ChatGPT; run `vault-memory import chatgpt` on it")
            elif "conversations_memory" in fields or "project_memories" in fields:
                yield from _memories(fields)
            elif "prompt_template" in fields or "docs" in fields:
                yield from _instructions(fields)
            else:
                yield from _conversation(where, fields)


def _conversation(where: str, fields: Fields) -> Iterator[Record]:
    title, listed = as_string(fields.get("name")), fields.get("chat_messages")
    what = f"{where} ({title[:60]})" if title else where
    if not isinstance(listed, list):
        yield Skipped(what, "it is not a conversation: it has no list of chat_messages")
        return
    said = {}
    for number, message in enumerate(listed, 1):
        if isinstance(message, dict):
            said[as_string(message.get("uuid")) or str(number)] = message
        else:
            yield Skipped(f"{what}, message {number}", "it is not an object")
    messages, at = [], time_or_none(fields.get("created_at"))
    for name in _kept_branch(said, as_string(fields.get("current_leaf_message_uuid"))):
        at = time_or_none(said[name].get("created_at")) or at
        if (role := _ROLES.get(as_string(said[name].get("sender")))) and (text := _text(said[name])):
            messages.append(Message(role, text, at=at, id=name))
    identity = as_string(fields.get("uuid")) or digest(title, str(fields.get("created_at")))
    yield from_history(what, identity, messages, _PLACE, title)


def _kept_branch(said: dict[str, Fields], leaf: str) -> list[str]:
    """An older export names no parents, and its edits cannot be told from the rest."""
    parents = {name: as_string(message.get("parent_message_uuid")) for name, message in said.items()}
    if not any(parent in said for parent in parents.values()):
        return list(said)
    inner = set(parents.values())
    times = {name: time_or_none(said[name].get("created_at")) for name in reversed(said) if name not in inner}
    newest = max(times, key=lambda name: at.timestamp() if (at := times[name]) else 0, default=next(reversed(said)))
    return branch_to(leaf if leaf in said else newest, parents)


def _text(message: Fields) -> str:
    """The flat text has the model's thinking mixed in, so it is only for a message with no blocks."""
    content = message.get("content")
    blocks = text_blocks(content) if content else [_PLACEHOLDER.sub("", as_string(message.get("text")))]
    return "\n\n".join(filter(None, map(str.strip, blocks)))


def _memories(fields: Fields) -> Iterator[ImportedNote]:
    """They are the model's words, so they are recalled as its, and never reach the profile."""
    for name, noted in (("", fields.get("conversations_memory")), *as_fields(fields.get("project_memories")).items()):
        if text := as_string(noted).strip():
            title = "What Claude noted of a project" if name else "What Claude noted"
            values: dict[str, Value] = {"type": "summary", "speaker": "Claude"}
            yield ImportedNote(f"memory {name}", as_text(storable(text)), storable(title), values=values, place=_PLACE)


def _instructions(project: Fields) -> Iterator[ImportedNote]:
    """Its documents are uploads, and are left out."""
    text = "\n\n".join(
        filter(None, (as_string(project.get(key)).strip() for key in ("description", "prompt_template")))
    )
    if text and not project.get("is_starter_project"):
        title, at = f"{as_string(project.get('name'))[:60]} (Claude project)", time_or_none(project.get("updated_at"))
        key = f"project {project.get('uuid')}"
        yield ImportedNote(key, as_text(storable(text)), storable(title), at, {"type": "instructions"}, place=_PLACE)

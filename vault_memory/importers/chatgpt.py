"""A ChatGPT data export. Each conversation is a tree, as every edit and retry starts a branch."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vault_memory.core.errors import FileError
from vault_memory.core.place import Place
from vault_memory.importers.archives import Export, Fields, as_fields, as_list, as_string
from vault_memory.importers.records import Record, Skipped, branch_to, from_history, time_or_none
from vault_memory.index.sync import Progress
from vault_memory.text.digest import digest
from vault_memory.vault.conversation import Message

CONVERSATIONS = r"/conversations(?:[-_ ]\(?\d+\)?)?\.json$"
_EXPECTED = "the zip from ChatGPT's Export data, its folder, or its conversations.json"
_UNDATED_IN_A_ROW = 20
_MARK = re.compile("\ue200(?P<kind>\\w*)\ue202?(?P<inner>[^\ue200\ue201]*)\ue201|【[^【】]*†[^【】]*】|[\ue200-\ue206]")


def read(path: Path, progress: Progress | None) -> Iterator[Record]:
    export = Export(path, CONVERSATIONS, _EXPECTED, progress)
    for member in export.members:
        for where, item in export.items(member):
            if isinstance(item, Skipped):
                yield item
            elif "chat_messages" in as_fields(item) and where.endswith(" 1"):
                raise FileError(path, "is an export from Claude; run `vault-memory import claude` on it")
            else:
                yield from _conversation(where, as_fields(item))


def _conversation(where: str, fields: Fields) -> Iterator[Record]:
    title, nodes = as_string(fields.get("title")), as_fields(fields.get("mapping"))
    what = f"{where} ({title[:60]})" if title else where
    if not nodes:
        yield Skipped(what, "it is not a conversation: it has no mapping of messages")
        return
    parents = {name: as_string(as_fields(node).get("parent")) for name, node in nodes.items()}
    said = {name: as_fields(as_fields(node).get("message")) for name, node in nodes.items()}
    last = as_string(fields.get("current_node"))
    messages, at = [], time_or_none(fields.get("create_time")) or time_or_none(fields.get("update_time"))
    for name in branch_to(last if last in nodes else _newest_leaf(parents, said), parents):
        at = time_or_none(said[name].get("create_time")) or at
        if (role := _shown_role(said[name])) and not isinstance(said[name].get("content"), dict):
            yield Skipped(f"{what}, message {name[:40]}", "its content is not an object")
        elif role and (text := _text(said[name]["content"], role)):
            messages.append(Message(role, text, at=at, id=name))
    identity = as_string(fields.get("conversation_id") or fields.get("id")) or digest(
        title, str(fields.get("create_time"))
    )
    yield from_history(what, identity, messages, Place("chatgpt"), title)


def _newest_leaf(parents: dict[str, str], said: dict[str, Fields]) -> str:
    def time_of(name: str) -> float:
        for _ in range(_UNDATED_IN_A_ROW):
            if at := time_or_none(said.get(name, {}).get("create_time")):
                return at.timestamp()
            name = parents.get(name, "")
        return 0

    inner = set(parents.values())
    return max(reversed([name for name in parents if name not in inner] or [*parents]), key=time_of)


def _shown_role(message: Fields) -> str:
    """Empty for what the user never saw in the chat: the system's words, a call to a tool, and its result."""
    role, marks = as_string(as_fields(message.get("author")).get("role")), as_fields(message.get("metadata"))
    is_hidden = marks.get("is_visually_hidden_from_conversation") or marks.get("is_user_system_message")
    is_shown = role in ("user", "assistant") and message.get("recipient") in (None, "all") and not is_hidden
    return role if is_shown else ""


def _text(content: Fields, role: str) -> str:
    if content.get("content_type") not in ("text", "multimodal_text"):
        return ""
    parts = [
        as_string(part.get("text") if as_fields(part).get("content_type") == "audio_transcription" else part)
        for part in as_list(content.get("parts"))
    ]
    text = "\n".join(filter(None, parts))
    return (_MARK.sub(_words_for, text) if role == "assistant" else text).strip()


def _words_for(mark: re.Match[str]) -> str:
    """A citation stands for nothing, and an entity for its name."""
    with suppress(ValueError, IndexError, RecursionError):
        if (mark["kind"] or "").endswith("entity"):
            return as_string(as_list(json.loads(mark["inner"]))[1])
    return ""

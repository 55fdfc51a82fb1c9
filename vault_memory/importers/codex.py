"""Codex's rollouts. Each message is there twice, and only the copy among the events is just what was typed or shown."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vault_memory.core.hermes import project_of
from vault_memory.core.place import Place
from vault_memory.importers.archives import Export, Fields, Member, as_fields, as_string, last_lines, text_blocks
from vault_memory.importers.records import Record, Skipped, from_history, id_in_turn, time_or_none
from vault_memory.index.sync import Progress
from vault_memory.text.activity import ToolCall
from vault_memory.text.wrappers import typed_in_coding_agent
from vault_memory.vault.conversation import Message

_EXPECTED = "Codex's sessions folder, or a rollout in it"
_WANTED = r"^(?!/history\.jsonl$|/\.?(?:tmp|log|plugins|skills|worktrees)/).*\.jsonl(?:\.zst)?$"
_NAMES = "session_index.jsonl"
_ROLES = {"UserMessage": "user", "user_message": "user", "AgentMessage": "assistant", "agent_message": "assistant"}
_PATCHED_FILE = re.compile(r"^\*\*\* \w+ File: (.+)", re.MULTILINE)


class _Said(NamedTuple):
    file: int  # among those of its conversation
    ordinal: int
    message: Message


def read(path: Path, progress: Progress | None) -> Iterator[Record]:
    export = Export(path, _WANTED, _EXPECTED, progress)
    titles: dict[str, str] = {}
    sessions: dict[str, list[tuple[Member, Fields]]] = defaultdict(list)
    for member in export.members:
        first = export.first_line(member)
        meta = as_fields(first.get("payload")) if first.get("type") == "session_meta" else {}
        meta.pop("base_instructions", None)  # long, and there may be thousands of files
        if member.path.name == _NAMES:
            named = map(as_fields, export.lines(member))
            titles = {as_string(one.get("id")): as_string(one.get("thread_name")) for one in named}
        elif not as_string(meta.get("id")):
            yield Skipped(member.path.name, "it is not a rollout: it does not open with session_meta")
        elif "subagent" not in as_fields(meta.get("source")) and meta.get("thread_source") != "subagent":
            sessions[meta["id"]].append((member, meta))
    for identity, files in sessions.items():
        files.sort(key=lambda file: (bool(file[1].get("history_base")), file[0].path.name))
        said: list[_Said] = []
        for number, (member, meta) in enumerate(files):
            said = _before_edit(said, as_fields(meta.get("history_base")), [one.path.name for one, _ in files])
            yield from _read_into(said, number, export.lines(member))
        place = Place("codex", project=project_of(as_string(files[0][1].get("cwd"))))
        messages = [one.message for one in said if one.message.text]
        yield from_history(files[0][0].path.name, identity, messages, place, titles.get(identity, ""))


def last_tool_calls(rollout: Path) -> list[ToolCall]:
    calls: list[ToolCall] = []
    for payload in (as_fields(record.get("payload")) for record in last_lines(rollout)):
        name = as_string(payload.get("name"))
        if payload.get("type") == "task_started":
            calls = []
        elif payload.get("type") == "function_call":
            calls.append((name, payload.get("arguments")))
        elif payload.get("type") == "custom_tool_call":
            calls += [(name, {"path": file}) for file in _PATCHED_FILE.findall(as_string(payload.get("input"))) or [""]]
    return calls


def _before_edit(said: list[_Said], base: Fields, files: list[str]) -> list[_Said]:
    """Editing a prompt starts another file, which says how much of an earlier one still stands."""
    end = base.get("end_ordinal_exclusive")
    if not isinstance(end, int):
        return said
    edited = next((number for number, name in enumerate(files) if as_string(base.get("thread_id")) in name), 0)
    return [one for one in said if one.file < edited or one.ordinal < end]


def _read_into(said: list[_Said], file: int, records: Iterator[Fields | Skipped]) -> Iterator[Skipped]:
    turn = ""
    for number, record in enumerate(records):
        if isinstance(record, Skipped):
            yield record
            continue
        event = as_fields(record.get("payload")) if record.get("type") == "event_msg" else {}
        item = as_fields(event.get("item")) if event.get("type") == "item_completed" else event
        turn = as_string(event.get("turn_id")) or turn
        if event.get("type") == "thread_rolled_back" and isinstance(turns := event.get("num_turns"), int) and turns > 0:
            prompts = [at for at, one in enumerate(said) if one.message.role == "user"][-turns:]
            del said[prompts[0] if prompts else len(said) :]
        elif role := _ROLES.get(as_string(item.get("type"))):
            text = "\n".join(text_blocks(item.get("content") or item.get("message")))
            text = typed_in_coding_agent(text) if role == "user" else text.strip()
            name = id_in_turn(turn or f"{record.get('timestamp')} {number}", role, text)
            ordinal = record["ordinal"] if isinstance(record.get("ordinal"), int) else number
            said.append(_Said(file, ordinal, Message(role, text, at=time_or_none(record.get("timestamp")), id=name)))

"""A Hermes home: past conversations from state.db, and the built-in MEMORY.md and USER.md."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vault_memory.core.errors import FileError
from vault_memory.core.hermes import active_hermes_home, place_in_hermes, without_recall
from vault_memory.importers.records import (
    ImportedConversation,
    ImportedNote,
    Notice,
    Record,
    Skipped,
    other_database,
    read_text,
    time_or_none,
)
from vault_memory.text.times import from_epoch
from vault_memory.vault import kinds
from vault_memory.vault.conversation import Message
from vault_memory.vault.markdown import as_text

_BUILT_IN = {"MEMORY.md": "memory", "USER.md": "user"}
_NOT_A_PERSON = ("cron", "subagent", "tool")
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")


def read(path: Path) -> Iterator[Record]:
    home, database = (path, path / "state.db") if path.is_dir() else (path.parent, path)
    files = [home / "memories" / name for name in _BUILT_IN if (home / "memories" / name).exists()]
    is_new = not database.exists() and not (files and path.is_dir())
    if is_new and (path == active_hermes_home() or (path / "config.yaml").exists()):
        yield Notice("there is nothing to import yet: Hermes has no conversations or memories")
    elif is_new:
        raise FileError(path, "has no state.db or memories folder; give a Hermes home, such as ~/.hermes")
    for file in files:
        for entry in filter(None, map(str.strip, read_text(file).split("\n§\n"))):
            at = from_epoch(int(file.stat().st_mtime))
            yield ImportedNote(
                f"{file.name} {entry}",
                as_text(entry),
                at=at,
                values={"domain": _BUILT_IN[file.name]},
                kind=kinds.BUILT_IN,
            )
    if database.exists():
        with other_database(database, "Hermes' state.db") as sql:
            sessions = {session["id"]: session for session in sql.execute("SELECT * FROM sessions ORDER BY started_at")}
            said_in: dict[str, set[int]] = {}
            for session in sessions.values():
                inherited = said_in.get(session.get("parent_session_id"), set())
                stored = sql.execute(
                    "SELECT * FROM messages WHERE session_id = ? ORDER BY id", (session["id"],)
                ).fetchall()
                said_in[session["id"]] = seen = set(inherited)
                yield _conversation(session, stored, seen)


def _conversation(session: dict[str, Any], stored: list[dict[str, Any]], seen: set[int]) -> Record:
    if session.get("source") in _NOT_A_PERSON:
        return Skipped(f"session {session['id']}", "it is a scheduled or delegated run")
    messages, earlier = [], set(seen)
    for row in stored:
        text = without_recall(_text(row.get("content")))
        undone = row.get("active") == 0 and not row.get("compacted")
        if row["role"] not in ("user", "assistant") or undone or not text or text.startswith(_SUMMARIES):
            continue
        # Compaction and branching insert again the rows that they keep.
        said = hash((row["role"], text))
        if said not in earlier:
            messages.append(Message(row["role"], text, at=time_or_none(row.get("timestamp")), id=f"hermes:{row['id']}"))
        seen.add(said)
        if row.get("compacted"):
            earlier.add(said)
    if not messages:
        return Skipped(f"session {session['id']}", "it has no messages of its own")
    place = place_in_hermes({**session, "platform": session.get("source")})
    return ImportedConversation(str(session["id"]), messages, place, str(session.get("parent_session_id") or ""))


def _text(content: object) -> str:
    if not isinstance(content, str) or not content.startswith("\0json:"):
        return content if isinstance(content, str) else ""
    try:
        return "\n".join(
            part["text"] for part in json.loads(content[6:]) if isinstance(part, dict) and part.get("text")
        )
    except (ValueError, TypeError):
        return ""

"""What the provider, the importer and the command must agree on about Hermes. Standard library only."""

import json
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from vault_memory.core.errors import FileError
from vault_memory.core.place import Place

_LOCAL_PLATFORMS = ("", "cli", "tui", "desktop", "acp", "cron", "subagent", "local")
_WORKTREE = re.compile(r"([^/\\]+?)(?:[/\\]\.git|\.git)[/\\]worktrees[/\\]")
_RECALL = re.compile(r"<\s*memory-context\s*>.*?<\s*/\s*memory-context\s*>", re.DOTALL | re.IGNORECASE)


def active_hermes_home() -> Path:
    if home := os.environ.get("HERMES_HOME", "").strip():
        return Path(home).expanduser()
    root = Path(os.environ.get("LOCALAPPDATA", "")) / "hermes" if sys.platform == "win32" else Path.home() / ".hermes"
    profile = (root / "active_profile").read_text().strip() if (root / "active_profile").is_file() else ""
    return root / "profiles" / profile if profile not in ("", "default") else root


def hermes_vault(home: str | Path) -> Path:
    """The vault of a Hermes home: VAULT_MEMORY_VAULT, else the profile's own choice, else a folder in the profile."""
    if chosen := os.environ.get("VAULT_MEMORY_VAULT"):
        return Path(chosen).expanduser()
    file = Path(home, "vault-memory.json")
    try:
        return (
            home / Path(json.loads(file.read_bytes())["vault"] if file.exists() else "vault-memory/vault").expanduser()
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FileError(file, f'must hold {{"vault": "a folder"}}: {error}') from error


def place_in_hermes(session: Mapping[str, object]) -> Place:
    """The Place for what Hermes knows of a session. An unknown chat is never taken for the owner's."""
    platform, profile, user, chat, kind, folder = (
        str(session.get(key) or "") for key in ("platform", "agent_identity", "user_id", "chat_id", "chat_type", "cwd")
    )
    if platform.lower() in _LOCAL_PLATFORMS and not chat:
        return Place(platform, profile, project=project_of(folder))
    group = kind.lower() not in ("", "dm", "private", "direct")
    channel = f"{platform}:{chat or 'unknown'}" if chat or group else ""
    # A caller of the API server has no id but the session key that it chooses, which may hold any character.
    caller = quote(str(session.get("gateway_session_key") or session.get("session_key") or ""), ":@", errors="replace")
    return Place(
        platform, profile, f"{platform}:{user or chat or caller or 'anonymous'}", channel, group, project_of(folder)
    )


def project_of(folder: str) -> str:
    """The repository's name, else the folder's. Working in one's home folder is no project."""
    if not folder:
        return ""
    path = Path(folder if os.path.exists(folder) else folder.replace("\\", "/"))  # it may be from another machine
    candidates = [parent for parent in (path, *path.parents) if parent != Path.home() and path.is_absolute()]
    root = next((parent for parent in candidates if os.path.exists(parent / ".git")), path)
    with suppress(OSError, ValueError):  # in a worktree, .git is a file that names the repository
        if match := _WORKTREE.search((root / ".git").read_text("utf-8")):
            return match[1]
    return root.name if root != Path.home() else ""


def without_recall(text: str) -> str:
    """The text without the recall that Hermes put into it. Captured, that would be recalled again without end."""
    return _RECALL.sub("", text).strip() if "memory-context" in text else text

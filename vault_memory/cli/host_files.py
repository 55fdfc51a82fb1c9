"""Our entries in the settings files of Claude Code and Codex. Everything else in those files is kept."""

import copy
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from vault_memory.core.errors import FileError
from vault_memory.core.settings import data_root

_SERVER = "vault-memory"
# Codex allows a SessionEnd hook 3 s, and warns at every start if more is asked.
_SECONDS = {"SessionStart": 30, "UserPromptSubmit": 30, "Stop": 30, "PreCompact": 30, "SessionEnd": 3}


class Wiring(NamedTuple):
    launcher: Sequence[str]
    vault: Path
    has_mcp: bool


class FileEdit(NamedTuple):
    file: Path
    what: str
    before: bytes | None
    after: bytes

    def write(self) -> None:
        from vault_memory.vault import writes

        if self.before is None:
            writes.create(self.file.resolve(), self.after)
        else:
            writes.replace(self.file.resolve(), self.before, self.after)  # a link into a dotfiles folder stays one


def home_of(agent: str) -> Path:
    variable, default = ("CODEX_HOME", ".codex") if agent == "codex" else ("CLAUDE_CONFIG_DIR", ".claude")
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def command_line(words: Sequence[str]) -> str:
    if sys.platform == "win32":  # forward slashes, which cmd and Git Bash both take
        return subprocess.list2cmdline([word.replace("\\", "/") for word in words])
    return shlex.join(words)


def planned(agent: str, wiring: Wiring | None) -> list[FileEdit]:
    """The edits that connect it or, with no `wiring`, disconnect it. A file that cannot be read stops them all."""
    hooks, servers = _files_of(agent)
    server = None
    if wiring and wiring.has_mcp:
        program, *arguments = *wiring.launcher, "mcp", "--agent", agent, "--vault", str(wiring.vault)
        # Codex gives a server few of its variables, and the hooks' sidecar must be the one that it uses.
        server = {"command": program, "args": arguments, "env": {"VAULT_MEMORY_DATA_DIR": str(data_root())}}
    key = "mcp_servers" if agent == "codex" else "mcpServers"
    on_hooks = f"hooks for {', '.join(_SECONDS)}" if wiring else "our hooks taken out"
    on_server = f"the MCP server {_SERVER}" + ("" if server else " taken out")
    edits = [_edit(hooks, on_hooks, lambda settings: _set_hooks(settings, agent, wiring))]
    if server or not wiring:
        edits.append(_edit(servers, on_server, lambda settings: _set_server(settings, key, server)))
    return [edit for edit in edits if edit]


def warnings(agent: str) -> list[str]:
    """What the user must still do before the hooks run."""
    if agent == "codex":
        return ["Codex skips a hook until you trust it: start `codex`, and accept when it says that hooks need review."]
    file = _files_of(agent)[0]
    is_off = _loaded(file)[2].get("disableAllHooks")
    return [
        f"No hook runs while disableAllHooks is set in {file}." if is_off else "It takes effect in the next session."
    ]


def _files_of(agent: str) -> tuple[Path, Path]:
    """Where its hooks are, and its MCP servers."""
    home = home_of(agent)
    if agent == "codex":
        return home / "hooks.json", home / "config.toml"
    return home / "settings.json", (home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def _loaded(file: Path) -> tuple[bytes | None, str, dict[str, Any]]:
    """Its bytes, its text and what that says."""
    try:
        before = file.read_bytes() if file.exists() else None
        text = (before or b"").decode("utf-8-sig").replace("\r\n", "\n")
        settings = tomllib.loads(text) if file.suffix == ".toml" else json.loads(text.strip() or "{}")
    except (OSError, ValueError, RecursionError) as error:
        raise FileError(file, f"cannot be read, so nothing was changed: {error}") from error
    if not isinstance(settings, dict):
        raise FileError(file, "is not a JSON object, so nothing was changed")
    return before, text, settings


def _edit(file: Path, what: str, change: Callable[[Any], None]) -> FileEdit | None:
    before, text, settings = _loaded(file)
    wanted = copy.deepcopy(settings)
    try:
        change(wanted)
        if wanted == settings:
            return None
        text = _as_toml(text, change, wanted) if file.suffix == ".toml" else _as_json(text, wanted)
    except (TypeError, AttributeError, ValueError) as error:
        raise FileError(file, f"has hooks or servers in an unknown form, so nothing was changed: {error}") from error
    text = text.replace("\n", "\r\n") if b"\r\n" in (before or b"") else text
    return FileEdit(file, what, before, text.encode("utf-8", "backslashreplace"))


def _as_json(text: str, wanted: dict[str, Any]) -> str:
    indent = re.search(r'\n([ \t]+)"', text)
    return json.dumps(wanted, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def _as_toml(text: str, change: Callable[[Any], None], wanted: dict[str, Any]) -> str:
    """With its comments. tomlkit may put a new table above dotted keys, which then become that table's."""
    import tomlkit

    change(document := tomlkit.parse(text))
    change(ours := dict[str, Any]())
    for written in (document.as_string(), f"{text}\n{tomlkit.dumps(ours)}"):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(written) == wanted:
                return written
    raise ValueError("an edit would change its other settings")


def _set_hooks(settings: dict[str, Any], agent: str, wiring: Wiring | None) -> None:
    """Ours keep their places, or go last: Codex remembers which hooks are trusted by their position."""
    ours = re.compile(rf"(?:vault[-_]memory|hermes_plugin).* hook {agent}(?: |$)")
    events = settings.get("hooks") or {}
    had_any = bool(events)
    for event, seconds in _SECONDS.items():
        groups = events.get(event) or []
        found = [
            (group, one) for group in groups for one in group.get("hooks", []) if ours.search(one.get("command", ""))
        ]
        for group, handler in found[bool(wiring) :]:
            group["hooks"].remove(handler)
            groups = [other for other in groups if other is not group or group["hooks"]]
        if wiring:
            # Status 2 would block the prompt, and is what Python exits with once its script has been uninstalled.
            command = command_line([*wiring.launcher, "hook", agent, "--vault", str(wiring.vault)]) + " || exit 0"
            wanted = {"type": "command", "command": command, "timeout": seconds}
            if found:
                found[0][1]["command"] = command
            else:
                groups.append({"hooks": [wanted]})
        if groups:
            events[event] = groups
        elif found:
            del events[event]
    if events:
        settings["hooks"] = events
    elif had_any:
        del settings["hooks"]


def _set_server(settings: Any, key: str, server: dict[str, Any] | None) -> None:
    """What the user has added to our entry stays."""
    present = settings.get(key, {}).get(_SERVER)
    if server and present is not None:
        for name, value in (server | {"env": {**present.get("env", {}), **server["env"]}}).items():
            if present.get(name) != value:
                present[name] = value
    elif server:
        settings.setdefault(key, {})
        settings[key][_SERVER] = server
    elif present is not None:
        del settings[key][_SERVER]
        if not settings.get(key, True):
            del settings[key]

"""Answering one event of a connected assistant. Its user waits for this at every prompt, so it does without typer."""

import json
import logging
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault_memory.cli.host_files import command_line
from vault_memory.core import limits
from vault_memory.core.errors import BusyError, log_failure
from vault_memory.core.hermes import active_hermes_home, hermes_vault
from vault_memory.models.process import start_early

if TYPE_CHECKING:
    from vault_memory.memory import Memory

_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit")
_MOST_CONTEXT_BYTES = 10_000  # beyond that, Codex cuts out the middle and Claude Code shows a preview
_UNAVAILABLE = "Long-term memory could not be read just now ({}). Do not take that to mean it holds nothing."
_log = logging.getLogger(__name__)


def answer(agent: str, vault: Path | None, llm: Callable[[str, str], str] | None, launcher: Sequence[str]) -> None:
    """The event is on standard input. It raises nothing."""
    event = dict[str, Any]()
    try:
        fault = _read_event(event)
        if event.get("hook_event_name") in _TAKES_CONTEXT:
            start_early(False)
        from vault_memory.memory import Memory  # only now, while the model loads
        from vault_memory.storage.sidecar import CREATED, is_a_vault

        path = vault or hermes_vault(active_hermes_home())
        is_new = not is_a_vault(path.expanduser().resolve())
        with Memory(path, llm=llm, keep_going=True) as memory:
            if is_new:
                print(CREATED.format(path=memory.path), file=sys.stderr)
            memory.report_trouble(f"{agent} hook", fault)
            _act_on(event, memory, agent, launcher)
    except Exception as error:  # noqa: BLE001 - a host's hook. If the vault cannot be opened, status says why
        print(f"vault-memory: {error}", file=sys.stderr)
        _tell_model(event, _UNAVAILABLE.format(type(error).__name__))


def _read_event(event: dict[str, Any]) -> str:
    """Fills it in, or returns what is wrong with the input."""
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(limits.CONVERSATION_BYTES)
    try:
        event.update(json.loads(given).items())
    except (ValueError, AttributeError, RecursionError) as error:
        return f"its input is not a JSON object of under {limits.CONVERSATION_BYTES:,} bytes ({type(error).__name__})"
    return ""


def _act_on(event: dict[str, Any], memory: "Memory", agent: str, launcher: Sequence[str]) -> None:
    if not event:
        return
    name, trouble = str(event.get("hook_event_name"))[:40], ""
    try:
        on_tools = "" if has_mcp() else _on_commands(launcher, memory.path)
        served = memory.coding_agent(agent, on_tools)
        context = served.handle(event)
        is_work_left = name == "Stop" or (name in ("SessionStart", "SessionEnd") and served.has_work_left)
    except Exception as error:  # noqa: BLE001 - a host's hook; status shows it
        log_failure(_log, f"the {name} hook", error)
        trouble, context = f"{type(error).__name__}: {error}", _UNAVAILABLE.format(type(error).__name__)
        is_work_left = isinstance(error, BusyError)  # the index may need more time than a hook has
    _tell_model(event, context)
    memory.report_trouble(f"{agent} hook {name}", trouble)
    if is_work_left:
        memory.report_trouble("work after a hook", _tend_in_background(launcher, memory.path))


def _on_commands(launcher: Sequence[str], vault: Path) -> str:
    return (
        " Those tools are not installed here; run `"
        + command_line([*launcher, "--vault", str(vault)])
        + "` with search, remember, forget, pause or handoff instead."
    )


def _tell_model(event: dict[str, Any], text: str) -> None:
    """In exactly this form: Codex drops a reply with any other key."""
    name, lines = event.get("hook_event_name"), text.split("\n")
    while len("\n".join(lines).encode("utf-8", "replace")) > _MOST_CONTEXT_BYTES:
        del lines[max((at for at, line in enumerate(lines) if line.startswith("- ")), default=-1)]
    if text and name in _TAKES_CONTEXT:
        reply = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": "\n".join(lines)}}
        print(json.dumps(reply), flush=True)


def _tend_in_background(launcher: Sequence[str], vault: Path) -> str:
    """Returns why it could not be started. It shares no pipe or group with the host, which would wait or stop it."""
    try:
        subprocess.Popen(
            [*launcher, "watch", "--once", "--vault", str(vault)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=vault,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        return str(error)
    return ""


def has_mcp() -> bool:
    return bool(find_spec("mcp") and find_spec("mcp_types"))

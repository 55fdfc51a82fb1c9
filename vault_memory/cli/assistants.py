"""Commands that share the vault with other assistants: connect them, answer their hooks, and serve them tools."""

import json
import logging
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from vault_memory.cli import host_files
from vault_memory.cli.frame import DryRun, Host, Outcome, VaultOption, app, command, opened, plain_command
from vault_memory.cli.moving import PANEL
from vault_memory.core import limits
from vault_memory.core.errors import BusyError, InputError, VaultMemoryError, log_failure
from vault_memory.core.place import CODING_AGENTS
from vault_memory.models.process import start_early

if TYPE_CHECKING:
    from vault_memory.memory import Memory

_Agent = Annotated[str, Argument(help="claude-code or codex.", show_default=False)]
_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit")
_MOST_CONTEXT_BYTES = 10_000  # beyond that, Codex cuts out the middle and Claude Code shows a preview
_UNAVAILABLE = "Long-term memory could not be read just now ({}). Do not take that to mean it holds nothing."
_WHAT_IT_SEES = """{name}, and so its model's provider, will be given:
  - at the start: your rules and the project's facts, less those that it can tell are on family or health
  - with each prompt: the notes and past chats that bear on it, of any kind, unless they are tagged private
Your prompts and its final replies are saved in {vault}"""
_ON_TOOLS = {
    True: "With the MCP tools it can search, add to and correct all of memory, private notes too.",
    False: "It gets no MCP tools, as the `mcp` extra is not installed, and is told how to run the command instead.",
}
_log = logging.getLogger(__name__)


@plain_command(PANEL)
def connect(
    host: Host,
    agent: _Agent,
    dry_run: DryRun = False,
    remove: Annotated[bool, Option("--remove", help="Take out what connect put in. Your notes stay.")] = False,
) -> Outcome:
    """Give Claude Code or Codex this memory, by hooks in its settings."""
    if (agent := agent.lower()) not in CODING_AGENTS:
        raise InputError(f"cannot connect {agent!r}; the assistants are {', '.join(CODING_AGENTS)}")
    vault = host.chosen_vault().expanduser().absolute()
    edits = host_files.planned(agent, None if remove else host_files.Wiring(host.launcher, vault, _has_mcp()))
    if not (dry_run or remove):
        with opened(host, create=None) as memory:  # so that the first hook has no model to fetch and no index to build
            memory.sync()
            memory.load_model()
    for edit in () if dry_run else edits:
        edit.write()
    lines = [f"{'Would change' if dry_run else 'Changed'} {edit.file}: {edit.what}" for edit in edits]
    lines = lines or [f"{CODING_AGENTS[agent]} is {'not connected' if remove else 'connected already'}."]
    if not remove:
        lines += ["", _WHAT_IT_SEES.format(name=CODING_AGENTS[agent], vault=vault), _ON_TOOLS[_has_mcp()]]
        lines += [] if dry_run else ["", *_advice(agent)]
    result = {"agent": agent, "vault": str(vault), "dry_run": dry_run, "files": [str(edit.file) for edit in edits]}
    return Outcome(result, "\n".join(lines))


def _advice(agent: str) -> list[str]:
    return [
        *host_files.warnings(agent),
        f"To bring in its past sessions, run `vault-memory import {agent}`.",
        f"To stop, and before you uninstall, run `vault-memory connect {agent} --remove`.",
    ]


@app.command(rich_help_panel=PANEL, context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
def hook(context: typer.Context, agent: _Agent = "", vault: VaultOption = None) -> None:
    """Answer one event of a connected assistant, given as JSON on standard input. It always exits with 0."""
    host = context.ensure_object(Host)
    host.vault, event = vault or host.vault, dict[str, Any]()
    try:
        fault = _read_event(event)
        if event.get("hook_event_name") in _TAKES_CONTEXT:
            start_early(False)
        with opened(host, create=None, keep_going=True) as memory:
            memory.report_trouble(f"{agent} hook", fault)
            _answer(memory, host, agent, event)
    except Exception as error:  # noqa: BLE001 - a host's hook. If the vault cannot be opened, status says why
        typer.echo(f"vault-memory: {error}", err=True)
        _tell_model(event, _UNAVAILABLE.format(type(error).__name__))


def _read_event(event: dict[str, Any]) -> str:
    """Fills it in, or returns what is wrong with the input."""
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(limits.CONVERSATION_BYTES)
    try:
        event.update(json.loads(given).items())
    except (ValueError, AttributeError, RecursionError) as error:
        return f"its input is not a JSON object of under {limits.CONVERSATION_BYTES:,} bytes ({type(error).__name__})"
    return ""


def _answer(memory: "Memory", host: Host, agent: str, event: dict[str, Any]) -> None:
    if not event:
        return
    name, trouble = str(event.get("hook_event_name"))[:40], ""
    try:
        on_tools = "" if _has_mcp() else _on_commands(host, memory.path)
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
        memory.report_trouble("work after a hook", _tend_in_background(host, memory.path))


def _on_commands(host: Host, vault: Path) -> str:
    return (
        " Those tools are not installed here; run `"
        + host_files.command_line([*host.launcher, "--vault", str(vault)])
        + "` with search, remember, forget, pause or handoff instead."
    )


def _tell_model(event: dict[str, Any], text: str) -> None:
    """In exactly this form: Codex drops a reply with any other key."""
    name, lines = event.get("hook_event_name"), text.split("\n")
    while len("\n".join(lines).encode("utf-8", "replace")) > _MOST_CONTEXT_BYTES:
        del lines[max((at for at, line in enumerate(lines) if line.startswith("- ")), default=-1)]
    if text and name in _TAKES_CONTEXT:
        typer.echo(json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": "\n".join(lines)}}))


def _tend_in_background(host: Host, vault: Path) -> str:
    """Returns why it could not be started. It shares no pipe or group with the host, which would wait or stop it."""
    try:
        subprocess.Popen(
            [*host.launcher, "watch", "--once", "--vault", str(vault)],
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


# Extraction is left to the process that captures, which may have an LLM for it.
# It is started in whatever folder an agent works in, so a vault there is not the one meant.
@command(PANEL, create=None, looks_around=False, keep_going=True, extract=False)
def mcp(
    memory: "Memory",
    agent: Annotated[
        str | None, Option(help="A connected assistant, whose conversation and project the tools then share.")
    ] = None,
) -> Outcome:
    """Serve the agent's tools over MCP on standard input and output."""
    if not _has_mcp():
        raise VaultMemoryError(
            "this needs the `mcp` extra: run `pip install '.[mcp]'` in a clone, outside Hermes' environment"
        )
    from vault_memory.cli.mcp import serve

    serve(memory, agent)
    return Outcome(None, "")


def _has_mcp() -> bool:
    return bool(find_spec("mcp") and find_spec("mcp_types"))

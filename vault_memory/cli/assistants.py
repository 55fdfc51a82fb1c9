"""Commands that share the vault with other assistants: connect them, answer their hooks, and serve them tools."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from vault_memory.cli import host_files
from vault_memory.cli.frame import DryRun, Host, Outcome, VaultOption, app, command, opened, plain_command
from vault_memory.cli.hooks import answer, has_mcp
from vault_memory.cli.moving import PANEL
from vault_memory.core.errors import InputError, VaultMemoryError
from vault_memory.core.place import CODING_AGENTS

if TYPE_CHECKING:
    from vault_memory.memory import Memory

_Agent = Annotated[str, Argument(help="claude-code or codex.", show_default=False)]
_WHAT_IT_SEES = """{name}, and so its model's provider, will be given:
  - at the start: your rules and the project's facts, less those that it can tell are on family or health
  - with each prompt: the notes and past chats that bear on it, of any kind, unless they are tagged private
Your prompts and its final replies are saved in {vault}"""
_ON_TOOLS = {
    True: "With the MCP tools it can search, add to and correct all of memory, private notes too.",
    False: "It gets no MCP tools, as the `mcp` extra is not installed, and is told how to run the command instead.",
}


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
    edits = host_files.planned(agent, None if remove else host_files.Wiring(host.launcher, vault, has_mcp()))
    if not (dry_run or remove):
        with opened(host, create=None) as memory:  # so that the first hook has no model to fetch and no index to build
            memory.sync()
            memory.load_model()
    for edit in () if dry_run else edits:
        edit.write()
    lines = [f"{'Would change' if dry_run else 'Changed'} {edit.file}: {edit.what}" for edit in edits]
    lines = lines or [f"{CODING_AGENTS[agent]} is {'not connected' if remove else 'connected already'}."]
    if not remove:
        lines += ["", _WHAT_IT_SEES.format(name=CODING_AGENTS[agent], vault=vault), _ON_TOOLS[has_mcp()]]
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
    answer(agent, vault or host.vault, host.llm, host.launcher)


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
    if not has_mcp():
        raise VaultMemoryError(
            "this needs the `mcp` extra: run `pip install '.[mcp]'` in a clone, outside Hermes' environment"
        )
    from vault_memory.cli.mcp import serve

    serve(memory, agent)
    return Outcome(None, "")

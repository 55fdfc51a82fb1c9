"""Commands that bring memories in, take them out, and serve them to other agents."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from vault_memory.cli.frame import NOTHING, DryRun, Outcome, command
from vault_memory.cli.printing import harmless
from vault_memory.core.errors import FileError, InputError, VaultMemoryError
from vault_memory.core.hermes import active_hermes_home

if TYPE_CHECKING:
    from vault_memory.memory import Memory

PANEL = "Move and share"
_SHOWN_SKIPS = 20


@command(PANEL, name="import", create=None)
def import_from(
    memory: "Memory",
    kind: Annotated[str, Argument(help="hermes, cashew, birkin, harnmem or jsonl.", show_default=False)],
    path: Annotated[
        Path | None, Argument(help="What to read. For hermes, the default is the active profile.", show_default=False)
    ] = None,
    dry_run: DryRun = False,
) -> Outcome:
    """Bring in memories from another program. The source is only read."""
    if not path and kind != "hermes":
        raise InputError(f"give the path to import from: vault-memory import {kind} PATH")
    result = memory.import_from(kind, path or active_hermes_home(), dry_run)
    lines = [f"Skipped {harmless(reason)}" for reason in result.skipped[:_SHOWN_SKIPS]]
    if len(result.skipped) > _SHOWN_SKIPS:
        lines.append("and more; --json lists them all")
    lines.append(
        f"{'Would import' if dry_run else 'Imported'} notes: {result.notes:,}, messages: {result.messages:,}. "
        f"Already there: {result.already_there:,}. Skipped: {len(result.skipped):,}."
    )
    return Outcome(result, "\n".join(lines), 0 if result.notes or result.messages or result.already_there else NOTHING)


@command(PANEL)
def export(
    memory: "Memory",
    file: Annotated[Path | None, Argument(help="A new file. Default: standard output.", show_default=False)] = None,
) -> Outcome:
    """Write every note and message as JSON lines."""
    lines = [
        json.dumps(record, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n" for record in memory.export()
    ]
    if not file:
        sys.stdout.buffer.writelines(lines)
        return Outcome(None, "")
    try:
        with file.open("xb") as opened:
            opened.writelines(lines)
    except OSError as error:
        raise FileError(file, error.strerror or str(error)) from error
    return Outcome({"file": str(file), "lines": len(lines)}, f"Wrote {len(lines):,} lines to {file}.")


# Extraction is left to the process that captures, which may have an LLM for it.
@command(PANEL, create=None, keep_going=True, extract=False)
def mcp(memory: "Memory") -> Outcome:
    """Serve the agent's tools over MCP on standard input and output."""
    if not find_spec("mcp") or not find_spec("mcp_types"):
        raise VaultMemoryError(
            "this needs the `mcp` extra: run `pip install '.[mcp]'` in a clone, outside Hermes' environment"
        )
    from vault_memory.cli.mcp import serve

    serve(memory)
    return Outcome(None, "")

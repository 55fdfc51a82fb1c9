"""Commands that bring memories in and take them out."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo, prompt

from vault_memory.cli.frame import NOTHING, DryRun, Outcome, can_ask, command
from vault_memory.cli.host_files import home_of
from vault_memory.cli.printing import harmless, one_line
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.hermes import active_hermes_home
from vault_memory.core.place import CODING_AGENTS
from vault_memory.core.results import Imported

if TYPE_CHECKING:
    from vault_memory.memory import Memory

PANEL = "Move and share"
_SHOWN_SKIPS, _SHOWN_LINES = 20, 15
_KINDS = "chatgpt, claude, claude-code, codex, hermes, mem0, mnemory, cashew, birkin, harnmem or jsonl."


@command(PANEL, name="import", create=None)
def import_from(
    memory: "Memory",
    kind: Annotated[str, Argument(help=_KINDS, show_default=False)],
    path: Annotated[
        Path | None,
        Argument(help="A zip, folder or file. Not needed for hermes, claude-code or codex.", show_default=False),
    ] = None,
    dry_run: DryRun = False,
    owner: Annotated[
        str | None, Option(help="Which user_id is you, in a file from mem0 or mnemory.", show_default=False)
    ] = None,
) -> Outcome:
    """Bring in your history or memories from another program. The source is only read."""
    asking = _ask_for_owner if can_ask() else None
    result = memory.import_from(kind, path or _usual_path(kind), dry_run, owner=owner or asking)
    lines = [f"Skipped {reason}" for reason in result.skipped[:_SHOWN_SKIPS]]
    if len(result.skipped) > _SHOWN_SKIPS:
        lines.append("and more; --json lists them all")
    lines += [f"Note: {notice}." for notice in result.notices]
    chats = f" in {result.conversations:,} chats" if result.conversations > 1 else ""
    lines.append(
        f"{'Would import' if dry_run else 'Imported'} notes: {result.notes:,}, messages: {result.messages:,}{chats}. "
        f"Already there: {result.already_there:,}. Skipped: {len(result.skipped):,}."
    )
    is_done = result.notes or result.messages or result.already_there or (kind == "hermes" and not result.skipped)
    return Outcome(result, harmless("\n".join([*lines, *_what_was_learned(result)])), 0 if is_done else NOTHING)


def _usual_path(kind: str) -> Path:
    if kind == "hermes":
        return active_hermes_home()
    if kind not in CODING_AGENTS:
        raise InputError(f"give the path to import from: `vault-memory import {kind} PATH`")
    return home_of(kind) / ("projects" if kind == "claude-code" else "")


def _ask_for_owner(people: dict[str, int]) -> str:
    listed = "".join(f"\n  {name}: {count:,}" for name, count in list(people.items())[:_SHOWN_SKIPS])
    echo(harmless(f"This file has the memories of several people:{listed}"), err=True)
    return str(prompt("Which one is you? The others come in as guests", next(iter(people)), err=True))


def _what_was_learned(result: Imported) -> list[str]:
    lines = []
    if result.thoughts:
        lines += ["", f"Thoughts learned: {result.thoughts:,}." + " New in Profile.md:" * bool(result.learned)]
        lines += [f"  - {one_line(line, 150)}" for line in result.learned[:_SHOWN_LINES]]
        lines += [f"  and {len(result.learned) - _SHOWN_LINES} more"] * (len(result.learned) > _SHOWN_LINES)
    if result.to_confirm:
        lines.append(
            f"Rules waiting in reports/Review.md: {result.to_confirm:,}. One that you tick holds from your next chat."
        )
    return lines


@command(PANEL)
def export(
    memory: "Memory",
    file: Annotated[Path | None, Argument(help="A new file. Default: standard output.", show_default=False)] = None,
) -> Outcome:
    """Write every note and message as JSON lines."""
    lines = [
        json.dumps(record, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n" for record in memory.export()
    ]
    found = memory.status()
    if others := ", ".join(f"{name} {count:,}" for name, count in found.not_recalled.items()):
        echo(harmless(f"Only notes are exported. Copy the other files yourself: {others}."), err=True)
    if ignored := memory.settings()["ignore"]:
        echo(harmless(f"Left out, as they are ignored: {', '.join(ignored)}"), err=True)
    for reason in (reason for reason in found.reasons if "is not recalled" in reason or "more files" in reason):
        echo(harmless(f"Left out: {reason}"), err=True)
    if not file:
        sys.stdout.buffer.writelines(lines)
        return Outcome(None, "")
    try:
        with file.open("xb") as opened:
            opened.writelines(lines)
    except OSError as error:
        raise FileError(file, error.strerror or str(error)) from error
    return Outcome({"file": str(file), "lines": len(lines)}, f"Wrote {len(lines):,} lines to {file}.")

"""Commands that add, change and remove memories."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from vault_memory.cli.frame import DryRun, Outcome, command
from vault_memory.cli.printing import dim, harmless, reported
from vault_memory.cli.recalling import Id
from vault_memory.core.errors import InputError
from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL

if TYPE_CHECKING:
    from vault_memory.memory import Memory

PANEL = "Keep"
_Tags = Annotated[list[str] | None, Option("--tag", "--tags", help="Repeat it for several.")]
_FOR_OTHER_LANGUAGES = f"If you write in other languages than English, run `vault-memory init --model {MULTILINGUAL}`."


@command(
    PANEL,
    create=True,
    options={"folder_to_open": Annotated[Path | None, Argument(metavar="[FOLDER]", help="As --vault.")]},
)
def init(
    memory: "Memory",
    model: Annotated[
        str | None, Option(help='The embedding model, such as "multilingual".', show_default=False)
    ] = None,
) -> Outcome:
    """Create a vault, or adopt a folder of notes, and index it."""
    if model:
        memory.choose_model(model)
    result = memory.sync()
    status = memory.status()
    lines = [
        f"The vault at {memory.path} is {status.state}, with {status.counts.get('notes', 0):,} notes.",
        *status.reasons,
        *([_FOR_OTHER_LANGUAGES] if status.model == DEFAULT_MODEL else []),
    ]
    return Outcome({"vault": str(memory.path), "indexed": result.indexed, "state": status.state}, "\n".join(lines))


@command(PANEL, create=None)
def remember(
    memory: "Memory",
    text: Annotated[list[str], Argument(help="What to remember; - reads standard input.", show_default=False)],
    title: str | None = None,
    type: str = "fact",
    tags: _Tags = None,
    domain: str | None = None,
    at: Annotated[str | None, Option(help="When it was so. Default: now.")] = None,
    expires: Annotated[str | None, Option(help="The last date on which it holds.")] = None,
    replaces: Annotated[str | None, Option(help="The id of a note or message that this supersedes.")] = None,
    attach: Annotated[Path | None, Option(help="A text file to keep with it.")] = None,
) -> Outcome:
    """Write a note."""
    from vault_memory.edits.inputs import checked_time
    from vault_memory.importers.records import read_text

    said = sys.stdin.read().removeprefix("\ufeff").rstrip() if text == ["-"] else " ".join(text)
    note = memory.remember(
        said,
        title,
        type,
        tags or (),
        checked_time(at, "--at"),
        domain=domain,
        expires=checked_time(expires, "--expires"),
        replaces=replaces,
        attachment=read_text(attach) if attach else None,
    )
    return Outcome(note, f"Remembered in {note.path}  {dim(note.id)}")


@command(PANEL)
def update(
    memory: "Memory",
    id: Id,
    text: Annotated[
        str | None, Argument(help="The new text: of the whole, or of --old-text.", show_default=False)
    ] = None,
    old_text: Annotated[str | None, Option(help="The exact part to replace.")] = None,
    append: Annotated[str | None, Option(help="A paragraph to add.")] = None,
    tags: _Tags = None,
    type: str | None = None,
    pinned: Annotated[bool | None, Option("--pin/--unpin", show_default=False)] = None,
) -> Outcome:
    """Change a note, or correct a message."""
    note = memory.update(id, text, old_text=old_text, append=append, tags=tags, type=type, pinned=pinned)
    return Outcome(note, f"Updated {note.path}  {dim(note.id)}")


@command(PANEL)
def forget(
    memory: "Memory",
    ids: Annotated[list[str] | None, Argument(help="Ids of notes or messages.", show_default=False)] = None,
    hard: Annotated[bool, Option("--hard", help="Erase for good, instead of archiving.")] = False,
    matching: Annotated[
        str | None, Option(help="Erase every sentence with this phrase. Previews unless --yes.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Go ahead with --matching.")] = False,
    dry_run: DryRun = False,
) -> Outcome:
    """Archive notes or messages, or erase them."""
    if bool(ids) == (matching is not None):
        raise InputError("give either ids or --matching PHRASE")
    if matching is not None:
        return reported(
            memory.forget_matching(matching, confirm=yes and not dry_run), "Add --yes to erase this for good."
        )
    return reported(memory.forget(ids or [], hard, dry_run=dry_run))


@command(PANEL)
def restore(memory: "Memory", ids: Annotated[list[str], Argument(show_default=False)]) -> Outcome:
    """Bring back what was archived, merged or superseded."""
    return reported(memory.restore(ids))


_Conversation = Annotated[
    str | None, Argument(help="Its id in the assistant, or its note's id or name.", show_default=False)
]


@command(PANEL)
def pause(memory: "Memory", conversation: _Conversation = None) -> Outcome:
    """Stop saving a conversation: by default, the latest."""
    paused = memory.pause(conversation)
    return Outcome({"paused": paused}, harmless(f"Nothing more of {paused} is saved, until `vault-memory resume`."))


@command(PANEL)
def resume(memory: "Memory", conversation: _Conversation = None) -> Outcome:
    """Save a paused conversation again, from here on."""
    resumed = memory.resume(conversation)
    return Outcome({"resumed": resumed}, harmless(f"{resumed} is being saved again."))

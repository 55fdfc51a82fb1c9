"""Commands that add, change and remove memories."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from vault_memory.cli.frame import NOTHING, DryRun, Outcome, command
from vault_memory.cli.printing import dim, harmless, reported
from vault_memory.cli.recalling import Id
from vault_memory.core.errors import InputError
from vault_memory.core.hermes import project_of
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

    said = _from_input() if text == ["-"] else " ".join(text)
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


@command(PANEL, create=None)
def handoff(
    memory: "Memory",
    name: Annotated[
        str | None, Argument(help="The task's name. Without it, all are listed.", show_default=False)
    ] = None,
    text: Annotated[str | None, Argument(help="What to save; - reads standard input.", show_default=False)] = None,
) -> Outcome:
    """Save where a task stands under a name, word for word, or print what was saved."""
    project = project_of(os.getcwd())
    if name is None:
        saved = memory.handoffs()
        lines = [f"{one.at:%Y-%m-%d}  {dim(one.id)}  {harmless(one.title)}" for one in saved]
        return Outcome(saved, "\n".join(lines) or "No handoff has been saved.", 0 if saved else NOTHING)
    if text is None:
        note = memory.handoff(name, project)
        return Outcome(note, harmless(note.text))
    note = memory.save_handoff(name, _from_input() if text == "-" else text, project)
    return Outcome(note, f"Saved in {note.path}  {dim(note.id)}")


@command(PANEL)
def owner(
    memory: "Memory",
    user: Annotated[str, Argument(help="A gateway account, as status shows it: telegram:42.", show_default=False)],
    remove: Annotated[bool, Option("--remove", help="Make it a guest again.")] = False,
) -> Outcome:
    """Say that a gateway account is yours, so that it sees all of memory."""
    seen = {who.id: who.name for who in memory.status().identities}
    if not re.fullmatch(r"[\w-]+:\S+", user):
        listed = ", ".join(f"{identity} ({name})" for identity, name in seen.items()) or "none yet; write to the bot"
        raise InputError(harmless(f"give the account as platform:id, such as telegram:42. Accounts seen: {listed}"))
    others = [one for one in memory.settings()["owners"] if one != user]
    memory.configure(owners=others if remove else [*others, user])
    owners = memory.settings()["owners"]
    if (user in owners) == remove:
        raise InputError("vault-memory.toml was changed, but VAULT_MEMORY_OWNERS is set and wins over it")
    who = f"{user} ({seen[user]})" if user in seen else f"{user}, who has not written yet,"
    standing = "a guest, and sees only what it said" if remove else "an owner, and sees all of memory in direct chats"
    return Outcome({"owners": owners}, harmless(f"{who} is now {standing}."))


def _from_input() -> str:
    return sys.stdin.read().removeprefix("\ufeff").rstrip()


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

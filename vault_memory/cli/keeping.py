"""Commands that add, change and remove memories."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm, echo

from vault_memory.cli.frame import NOTHING, DryRun, Outcome, can_ask, command
from vault_memory.cli.printing import change_lines, dim, harmless, reported
from vault_memory.cli.recalling import Id, in_vault
from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.core.hermes import project_of
from vault_memory.core.results import Report

if TYPE_CHECKING:
    from vault_memory.memory import Memory

PANEL = "Keep"
_Tags = Annotated[list[str] | None, Option("--tag", "--tags", help="Repeat it for several.")]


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
    replace_all: Annotated[bool, Option("--replace-all", help="Replace the text even of a note you wrote.")] = False,
    set_: Annotated[
        list[str] | None, Option("--set", help="A property: rating=8, or genres=[a, b].", metavar="NAME=VALUE")
    ] = None,
    unset: Annotated[list[str] | None, Option(help="A property to take away.")] = None,
    add_tag: Annotated[list[str] | None, Option(help="One more tag.")] = None,
    remove_tag: Annotated[list[str] | None, Option(help="A tag to take off.")] = None,
    tags: Annotated[list[str] | None, Option("--tag", "--tags", help="Replaces all tags. Repeatable.")] = None,
    type: str | None = None,
    pinned: Annotated[bool | None, Option("--pin/--unpin", show_default=False)] = None,
) -> Outcome:
    """Change a note's text, properties or tags, or correct a message."""
    from vault_memory.edits.properties import parse_assignments

    id = in_vault(memory, id)
    before = memory.read(id)
    note = memory.update(
        id,
        text,
        old_text=old_text,
        append=append,
        tags=tags,
        type=type,
        pinned=pinned,
        version=before.version if replace_all else None,
        properties=parse_assignments(set_ or ()) | dict.fromkeys(unset or ()) or None,
        add_tags=add_tag,
        remove_tags=remove_tag,
    )
    is_the_same = (note.id, note.version) == (before.id, before.version)
    lines = [f"{'Nothing had to change in' if is_the_same else 'Updated'} {harmless(note.path)}  {dim(note.id)}"]
    if note.id == before.id and note.path != before.path:
        lines.append(harmless(f"It was {before.path}; the links to it have followed."))
    if tags and (gone := [tag for tag in before.tags if tag not in note.tags]):
        lines.append(
            harmless(f"--tag replaces all tags, so these went: {', '.join(gone)}. --add-tag keeps the others.")
        )
    return Outcome(note, "\n".join(lines))


@command(PANEL)
def forget(
    memory: "Memory",
    ids: Annotated[list[str] | None, Argument(help="Ids of notes or messages.", show_default=False)] = None,
    hard: Annotated[bool, Option("--hard", help="Erase for good, instead of archiving.")] = False,
    matching: Annotated[
        str | None, Option(help="Erase every sentence with this phrase. Previews unless --yes.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Erase without asking.")] = False,
    dry_run: DryRun = False,
) -> Outcome:
    """Archive notes or messages, or erase them."""
    if bool(ids) == (matching is not None):
        raise InputError("give either ids or --matching PHRASE")

    def carried_out(for_real: bool) -> Report:
        if matching is None:
            return memory.forget(ids or [], hard, dry_run=not for_real)
        return memory.forget_matching(matching, confirm=for_real)

    if (hard or matching is not None) and not (yes or dry_run) and can_ask():
        preview = carried_out(False)
        if not preview.changes:
            return reported(preview)
        echo(change_lines(preview), err=True)
        if not confirm("Erase this for good? It cannot be undone.", err=True):
            return Outcome(preview, "Nothing was erased.", NOTHING)
        yes = True
    if matching is None:
        return reported(carried_out(not dry_run))
    return reported(carried_out(yes and not dry_run), "Add --yes to erase this for good.")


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
    text = sys.stdin.read(limits.NOTE_BYTES + 1)
    if len(text) > limits.NOTE_BYTES:
        raise InputError(f"standard input is over the limit of {limits.NOTE_BYTES:,} bytes for a note")
    return text.removeprefix("\ufeff").rstrip()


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

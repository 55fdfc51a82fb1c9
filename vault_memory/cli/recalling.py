"""Commands that read."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, style

from vault_memory.cli.frame import NOTHING, Outcome, command
from vault_memory.cli.printing import (
    attribution_line,
    dim,
    explanation_lines,
    given_lines,
    harmless,
    hit_lines,
    note_line,
    with_legend,
)
from vault_memory.core.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from vault_memory.memory import Memory

PANEL = "Recall"
_NEAREST = 3
Id = Annotated[str, Argument(help="An id, a note's name or its path.", show_default=False)]
_History = Annotated[bool, Option("--history", help="Include superseded, expired and archived items.")]
_FILTER_HELP = {
    "type": "Such as fact, decision or conversation.",
    "source": "conversation, hand, remember, extract, builtin or import.",
    "speaker": "A name, user or assistant.",
    "chat": "direct or group.",
    "since": "A date, a day such as yesterday, or an age such as 24h, 7d, 2w or 3mo.",
    "until": "As --since.",
    **dict.fromkeys(("domain", "project", "folder", "platform", "profile", "channel", "user"), ""),
}
_FILTERS: dict[str, Any] = {
    "tags": Annotated[
        list[str] | None, Option("--tag", "--tags", help="Repeat it to need several.", rich_help_panel="Filters")
    ],
    "exclude_tags": Annotated[list[str] | None, Option("--exclude-tag", rich_help_panel="Filters")],
    "where": Annotated[
        list[str] | None,
        Option(help='A property: "rating>=7", categories=Books, url~github. Repeatable.', rich_help_panel="Filters"),
    ],
    **{
        name: Annotated[str | None, Option(help=text, rich_help_panel="Filters")] for name, text in _FILTER_HELP.items()
    },
}


@command(PANEL, options=_FILTERS, asks_model=True)
def search(
    memory: "Memory",
    query: Annotated[
        list[str], Argument(help='A question or keywords; also tag:, path:, file: and a "phrase".', show_default=False)
    ],
    also: Annotated[list[str] | None, Option(help="Another phrasing, searched in the same call.")] = None,
    limit: Annotated[int, Option("--limit", "-n")] = 10,
    deep: Annotated[bool, Option("--deep", help="Rerank with a cross-encoder (needs the models extra).")] = False,
    explain: Annotated[bool, Option("--explain", help="Show why each hit ranks where it does.")] = False,
    history: _History = False,
    **filters: Any,
) -> Outcome:
    """Find notes and messages."""
    phrasings = [" ".join(query), *(also or ())]
    hits = memory.search(phrasings, limit, deep=deep, history=history, **filters)
    is_close = any(hit.is_close for hit in hits)
    shown = hits if is_close or explain else hits[:_NEAREST]
    lines = [with_legend([hit_lines(hit, explain) for hit in shown], shown) or "Nothing found."]
    if hits and not is_close:
        lines.insert(0, style("Nothing matched closely. The nearest are:", fg="yellow"))
    if not (is_close or history):
        older = memory.search(phrasings, limit, history=True, **filters)
        lines += ["Something archived or superseded matches; add --history."] * any(hit.is_close for hit in older)
        lines += _unknown_properties(memory, filters)
    if minus := re.search(r"(?<!\S)-([^\W\d_]{3,})(?!\S)", phrasings[0]):
        lines.append(f'{minus[0]} was searched for as a word. To leave it out, write -"{minus[1]}".')
    return Outcome(hits, "\n".join(lines), 0 if hits else NOTHING)


def _unknown_properties(memory: "Memory", filters: dict[str, Any]) -> list[str]:
    keys = [re.split("[=!<>~:]", condition.strip(" !"))[0].strip() for condition in filters["where"] or ()]
    unknown = [key for key in keys if not memory.recent(1, history=True, where=[key])]
    return [harmless(f"No note has a property called {key}.") for key in unknown]


@command(PANEL, options=_FILTERS, asks_model=True)
def context(
    memory: "Memory",
    message: Annotated[list[str], Argument(show_default=False)],
    explain: Annotated[bool, Option("--explain", help="Show why each item was shown or held back.")] = False,
    **filters: Any,
) -> Outcome:
    """Show what the agent would be given for a message."""
    if explain:
        explained = memory.explain(" ".join(message), **filters)
        return Outcome(explained, explanation_lines(explained), 0 if explained.context else NOTHING)
    block = memory.context(" ".join(message), **filters)
    return Outcome({"context": block}, harmless(block), 0 if block else NOTHING)


@command(PANEL)
def given(memory: "Memory", turns: Annotated[int, Option("--turns", "-n", help="How many, up to 50.")] = 5) -> Outcome:
    """Show what was recalled for the agent in its last turns."""
    found = memory.given(turns)
    return Outcome(found, "\n\n".join(map(given_lines, found)) or "No turns yet.", 0 if found else NOTHING)


@command(PANEL)
def profile(
    memory: "Memory", project: Annotated[str | None, Option(help="Include this project's rules.")] = None
) -> Outcome:
    """Show what the agent always knows about you."""
    text = memory.profile(project)
    return Outcome({"profile": text}, harmless(text) or "Nothing is known yet.", 0 if text else NOTHING)


@command(PANEL)
def agenda(memory: "Memory", days: Annotated[int, Option(help="How far to look ahead.", min=0)] = 30) -> Outcome:
    """Show dated plans and open tasks."""
    text = memory.agenda(days=days)
    return Outcome({"agenda": text}, harmless(text) or "Nothing is planned.", 0 if text else NOTHING)


@command(PANEL)
def ask(memory: "Memory", question: Annotated[list[str], Argument(show_default=False)]) -> Outcome:
    """Answer a question, with citations. Needs an LLM."""
    answer = memory.ask(" ".join(question))
    if not answer.sources:
        return Outcome(answer, harmless(answer.text), NOTHING)
    cited = [f"[{number}] {hit_lines(hit)}" for number, hit in answer.sources.items()]
    return Outcome(answer, "\n".join([harmless(answer.text), "", *cited]))


def in_vault(memory: "Memory", id: str) -> str:
    """A path as the shell completes it becomes the vault's. One that is the vault's already stays so."""
    if not os.path.isfile(id) or (os.path.isfile(memory.path / id) and not id.startswith((".", "/"))):
        return id
    file = Path(id).resolve()
    return file.relative_to(memory.path).as_posix() if file.is_relative_to(memory.path) and file.suffix else id


@command(PANEL)
def show(memory: "Memory", id: Id) -> Outcome:
    """Show a note, Note#Heading or a message, with its links and history."""
    id = in_vault(memory, id)
    try:
        note = memory.read(id, unwritten=True)
    except NotFoundError as error:
        if id.endswith(".md") and os.path.isfile(memory.path / id):
            raise InputError(f"{id} is not read: it is ignored, or `vault-memory status` says why") from None
        near = dict.fromkeys(hit.path for hit in memory.search(id, _NEAREST) if hit.is_close)
        raise NotFoundError(harmless(f"{error}. The nearest: {', '.join(near)}" if near else str(error))) from None
    when = f"{note.at:%Y-%m-%d} (a guess)" if note.is_date_guessed else f"{note.at:%Y-%m-%d %H:%M}"
    about = [note.path, note.type, when, note.status, *(f"#{tag}" for tag in note.tags), note.id]
    lines = [style(harmless(note.title), bold=True), dim("  ".join(filter(None, about)) if note.id else note.status)]
    lines += [attribution_line(note)] if note.guest or note.others else []
    lines += ["", harmless(note.text)] if note.text else []
    for heading, notes in (("Links", note.links), ("Linked from", note.backlinks), ("History", note.history)):
        lines += ["", style(heading, bold=True), *map(note_line, notes)] if notes else []
    return Outcome(note, "\n".join(lines))


@command(PANEL, name="list", options=_FILTERS)
def list_notes(
    memory: "Memory",
    limit: Annotated[int, Option("--limit", "-n")] = 20,
    topic: Annotated[str | None, Option(help="Only the notes of this topic.")] = None,
    topics: Annotated[bool, Option("--topics", help="List topics, tags and folders instead.")] = False,
    history: _History = False,
    **filters: Any,
) -> Outcome:
    """List notes, newest first."""
    if topics:
        found = memory.topics()
        lines = [
            f"{kind.title()}: " + ", ".join(f"{name} ({count})" for name, count in own.items())
            for kind, own in found.items()
            if own
        ]
        return Outcome(
            found, harmless("\n".join(lines)) or "No topics yet; run `vault-memory think`.", 0 if lines else NOTHING
        )
    notes = memory.recent(limit, topic=topic, history=history, **filters)
    if not notes:
        return Outcome(notes, "\n".join(["No notes.", *_unknown_properties(memory, filters)]), NOTHING)
    return Outcome(notes, with_legend(list(map(note_line, notes)), notes))


@command(PANEL)
def history(memory: "Memory", id: Id) -> Outcome:
    """Show how a fact has changed, oldest first."""
    note = memory.read(id)
    versions = note.history or [note]
    return Outcome(versions, "\n".join(map(note_line, versions)))


@command(PANEL)
def graph(
    memory: "Memory",
    id: Id,
    format: Annotated[str, Option(help="mermaid, or canvas: save that in the vault as NAME.canvas.")] = "mermaid",
    depth: Annotated[int, Option(help="Steps from the note, 1 to 3.")] = 1,
) -> Outcome:
    """Draw a note's or topic's neighbourhood."""
    drawing = memory.graph(in_vault(memory, id), format, depth)
    return Outcome({"format": format, "graph": drawing}, drawing)

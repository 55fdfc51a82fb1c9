"""Results as a person reads them."""

import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from typer import style

from vault_memory.cli.frame import ERROR, NOTHING, Outcome
from vault_memory.core.results import Explanation, Given, Hit, Note, Report
from vault_memory.text.attribution import said_by, with_label

if TYPE_CHECKING:
    from vault_memory.runtime.status import Status

_LISTED_CHANGES = 40


def harmless(text: str) -> str:
    """The text without control characters, so that a note cannot drive the terminal."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def dim(text: str) -> str:
    return style(harmless(text), dim=True)


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return harmless(line if len(line) <= limit else line[: limit - 1] + "…")


def hit_lines(hit: Hit, explain: bool = False) -> str:
    who = _who(with_label(said_by(hit.role, hit.speaker, hit.guest), hit.others))
    lines = [
        f"{_date(hit)} {_marked(hit.status)}{who}{one_line(hit.text, 300)}",
        dim(f"            {hit.path}:{hit.line}  {hit.id}"),
    ]
    if explain:
        parts = sorted(hit.why.items(), key=lambda part: -abs(part[1]))
        lines.append(f"            score {hit.score:.2f} = " + ", ".join(f"{name} {part:+.2f}" for name, part in parts))
    return "\n".join(lines)


def explanation_lines(explained: Explanation) -> str:
    if explained.need is None:
        return "Nothing is recalled, as the setting auto_recall is off."
    lines = [harmless(explained.context) or "Nothing is recalled.", ""]
    lines.append(f"The chance that this message needs something in the vault is {explained.need:.0%}.")
    for item in explained.items:
        verdict = style("held back", fg="yellow") if item.held_back else style("shown    ", fg="green")
        causes = [item.held_back, f"for it: {', '.join(item.reasons).replace('_', ' ')}" if item.reasons else ""]
        lines += [
            f"{verdict} {item.chance:4.0%}  {one_line(item.text, 100)}",
            dim(f"                {item.id}  {'; '.join(filter(None, causes))}"),
        ]
    return "\n".join(lines)


def given_lines(turn: Given) -> str:
    head = f"{style(f'{turn.at:%Y-%m-%d %H:%M}', bold=True)}  {dim(turn.conversation)}  {one_line(turn.message, 100)}"
    return "\n  ".join([head.rstrip(), *(list(map(note_line, turn.items)) or [dim("nothing was recalled")])])


def note_line(note: Note) -> str:
    """A message goes by its words, and so does a note that is named after them."""
    if not note.id:
        return f"{' ' * 12}{one_line(note.title, 100)}  {dim(note.status)}"
    who, name = _who(said_by("", "", note.guest)), note.path.rpartition("/")[2]
    is_a_thought = "thoughts/" in note.path and name.startswith(note.title[:20])
    shown = note.text if note.type == "message" or is_a_thought else note.title
    where = f"{note.path}  {note.id}" if note.type == "message" or is_a_thought else note.path
    return f"{_date(note)} {_marked(note.status)}{who}{one_line(shown or note.text, 100)}  {dim(where)}"


def attribution_line(note: Note) -> str:
    return harmless("From " + with_label(said_by("user", "", note.guest), note.others))


def _date(dated: Hit | Note) -> str:
    return style(f"{dated.at:%Y-%m-%d}{'?' if dated.is_date_guessed else ' '}", fg="cyan")


def with_legend(lines: list[str], listed: Sequence[Hit | Note]) -> str:
    legend = [dim("? marks a guessed date: the note states none.")] * any(one.is_date_guessed for one in listed)
    return "\n".join([*lines, *legend])


def _who(name: str) -> str:
    return f"{harmless(name)}: " if name else ""


def _marked(status: str) -> str:
    return style(f"({status}) ", fg="yellow") if status else ""


def change_lines(report: Report) -> str:
    lines = [
        f"{style(f'{change.action:<10}', bold=True)} {harmless(', '.join(change.paths))}  {_reason(change.reason)}"
        for change in report.changes[:_LISTED_CHANGES]
    ]
    if len(report.changes) > _LISTED_CHANGES:
        lines.append(f"and {len(report.changes) - _LISTED_CHANGES} more; --json lists them all")
    for label, colour, texts in (
        ("Skipped", "yellow", report.skipped),
        ("Failed", "red", report.failures),
        ("Note", "cyan", report.notices),
    ):
        lines += [f"{style(f'{label}:', fg=colour)} {harmless(text)}" for text in texts]
    return "\n".join(lines)


def reported(report: Report, to_apply: str = "Run it without --dry-run to apply this.") -> Outcome:
    lines = list(filter(None, [change_lines(report)]))
    if not report.changes:
        lines.append("Nothing to change.")
    elif report.dry_run:
        lines.append(f"Nothing was changed. {to_apply}")
    elif report.run and report.job != "undo":
        lines.append(f"To take this back: vault-memory undo {report.run}")
    # A tidy vault is a job done; a request that matched nothing is not.
    idle = not report.changes and report.job in ("undo", "erase", "forget", "restore")
    return Outcome(report, "\n".join(lines), ERROR if report.failures else NOTHING if idle else 0)


def _reason(reason: str) -> str:
    """The lines that it quotes stand under it."""
    first, *quoted = reason.split("\n")
    return "\n           ".join([dim(first), *map(harmless, quoted)])


def status_lines(status: "Status") -> str:
    colour = {"ready": "green", "degraded": "yellow"}.get(status.state, "red")
    last = [
        f"{job} {at:%Y-%m-%d %H:%M}" for job, at in (("sleep", status.last_sleep), ("think", status.last_think)) if at
    ]
    fields = {
        "State": style(status.state, fg=colour, bold=True)
        + "".join(f"\n  - {harmless(reason)}" for reason in status.reasons),
        "Vault": status.vault,
        "Sidecar": status.sidecar,
        "Holds": ", ".join(f"{name} {count:,}" for name, count in status.counts.items()),
        "Not read": harmless(", ".join(f"{name} {count:,}" for name, count in status.not_recalled.items())),
        "Backlog": ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in status.backlog.items() if count)
        or "none",
        "Model": status.model,
        "LLM": f"{status.llm} ({status.llm_calls_today} calls today)" if status.llm else "none",
        "Last run": ", ".join(last),
    }
    lines = [f"{name:<9}{text}" for name, text in fields.items() if text]
    lines += [
        harmless(f"Paused   {name} is not being saved; `vault-memory resume {name}` goes on") for name in status.paused
    ]
    lines += [harmless(f"Hint     {hint}") for hint in status.hints]
    for who in status.identities:
        standing = (
            "an owner"
            if who.owner
            else f"a guest. If that is you, run `vault-memory owner {shlex.quote(who.id)}` (or set {who.to_make_owner})"
        )
        lines.append(harmless(f"Seen     {who.id} ({who.name}) is {standing}"))
    return "\n".join(lines)

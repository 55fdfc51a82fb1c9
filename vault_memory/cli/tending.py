"""Commands that run jobs and look after the index."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo, style

from vault_memory.cli.frame import ERROR, INCOMPLETE, NOTHING, DryRun, Outcome, command
from vault_memory.cli.printing import dim, harmless, reported, status_lines

if TYPE_CHECKING:
    from vault_memory.memory import Memory

PANEL = "Tend"
_SHOWN_PER_CODE = 8


@command(PANEL, keep_going=True)
def status(memory: "Memory") -> Outcome:
    """Show whether memory is ready, degraded or failed, and why."""
    found = memory.status()
    return Outcome(found, status_lines(found), ERROR if found.state == "failed" else 0)


@command(PANEL)
def sync(memory: "Memory") -> Outcome:
    """Bring the index up to date with the files."""
    result = memory.sync()
    done = f"Files read: {result.indexed:,}. Removed: {result.removed:,}. Texts embedded: {result.embedded:,}."
    return Outcome(result, harmless("\n".join([done, *memory.status().reasons])))


@command(PANEL)
def rebuild(memory: "Memory") -> Outcome:
    """Build the index afresh from the files."""
    result = memory.rebuild()
    done = f"Rebuilt from {result.indexed:,} files, with {result.embedded:,} texts embedded."
    return Outcome(result, harmless("\n".join([done, *memory.status().reasons])))


@command(PANEL)
def calibrate(memory: "Memory", dry_run: DryRun = False) -> Outcome:
    """Measure the embedding model's similarity thresholds, so that recall is tuned to it and sleep can merge."""
    found = memory.calibrate(dry_run)
    lines = [
        f"{found.model}: relevant {found.relevant}, related {found.related}, duplicate {found.duplicate}.",
        "It reads Latin script only." if found.latin_only else "It reads other scripts too.",
        f"Saved in {found.saved_in}, for every vault on this machine." if found.saved_in else "Nothing was saved.",
    ]
    return Outcome(found, harmless("\n".join(lines)))


@command(PANEL, keep_going=True)
def watch(
    memory: "Memory", once: Annotated[bool, Option("--once", help="Do what is due now, and stop.")] = False
) -> Outcome:
    """Keep the index current, and run jobs when they are due, until Ctrl-C."""
    if once:
        memory.tend()
        return Outcome({"vault": str(memory.path)}, "")
    memory.sync()
    memory.start()
    echo(f"Watching {memory.path}. Press Ctrl-C to stop.", err=True)
    with suppress(KeyboardInterrupt):
        threading.Event().wait()
    return Outcome({"vault": str(memory.path)}, "")


@command(PANEL)
def extract(
    memory: "Memory",
    dry_run: DryRun = False,
    again: Annotated[bool, Option("--again", help="Also read old conversations from their start.")] = False,
) -> Outcome:
    """Turn lasting statements in conversations into notes, and update the pages."""
    if again and not dry_run and memory.status().llm:
        for estimate in memory.extract(dry_run=True, again=True).notices:
            echo(f"{harmless(estimate)}. Ctrl-C stops it, and the same command goes on.", err=True)
    return reported(memory.extract(dry_run, again=again))


@command(PANEL)
def sleep(
    memory: "Memory",
    dry_run: DryRun = False,
    if_due: Annotated[bool, Option("--if-due", help="Only if sleep_every_hours have passed.")] = False,
) -> Outcome:
    """Link, merge, supersede, decay and promote."""
    return reported(memory.sleep(dry_run, if_due=if_due))


@command(PANEL)
def think(memory: "Memory", dry_run: DryRun = False) -> Outcome:
    """Keep topic notes and, with an LLM, draw insights."""
    return reported(memory.think(dry_run))


@command(PANEL)
def runs(memory: "Memory", limit: Annotated[int, Option("--limit", "-n", min=1)] = 20) -> Outcome:
    """List the runs that can be undone."""
    past = memory.runs(limit)
    lines = [
        f"{run.run:>5}  {run.at:%Y-%m-%d %H:%M}  {run.job:<9} files: {run.files}{'  (undone)' if run.undone else ''}"
        for run in past
    ]
    return Outcome(past, "\n".join(lines) or "No runs yet.", 0 if past else NOTHING)


@command(PANEL)
def undo(
    memory: "Memory",
    run: Annotated[
        int | None, Argument(help="Default: the last run that changed existing notes or was a job.", show_default=False)
    ] = None,
    dry_run: DryRun = False,
) -> Outcome:
    """Take back a run. Files edited since are spared, and named."""
    return reported(memory.undo(run, dry_run))


@command(PANEL)
def audit(
    memory: "Memory",
    counts: Annotated[bool, Option("--counts", help="Only counts by code: safe to paste into a bug report.")] = False,
    seconds: Annotated[float, Option(help="Time budget.", min=0)] = 120,
    rows: Annotated[int, Option(help="Row budget.", min=0)] = 20_000_000,
) -> Outcome:
    """Check the vault and the index. Changes nothing."""
    found, lines = memory.audit(seconds, rows), []
    for code, count in found.counts.items():
        listed = [] if counts else [finding for finding in found.findings if finding.code == code][:_SHOWN_PER_CODE]
        lines.append(style(f"{code}: {count}", bold=True) + (f"  {dim(listed[0].remedy)}" if listed else ""))
        for finding in listed:
            where = f"{finding.path}:{finding.line}" if finding.line else finding.path
            lines.append(harmless(f"  {where}: {finding.message}"))
        if 0 < len(listed) < count:
            lines.append(f"  and {count - len(listed)} more")
    verdict = "Clean" if found.clean else "Finished" if found.complete else "Incomplete: raise --seconds or --rows"
    result = {"counts": found.counts, "files": found.files, "complete": found.complete} if counts else found
    return Outcome(
        result,
        "\n".join([*lines, f"{verdict}. Files checked: {found.files:,}."]),
        0 if found.clean else NOTHING if found.complete else INCOMPLETE,
    )


@command(PANEL)
def repair(
    memory: "Memory",
    yes: Annotated[bool, Option("--yes", help="Go ahead, instead of previewing.")] = False,
    action: Annotated[list[str] | None, Option(help="Only this action; repeat it for several.")] = None,
    limit: Annotated[int | None, Option(help="At most this many repairs.")] = None,
) -> Outcome:
    """Put right what an audit finds, where that needs no guess."""
    return reported(memory.repair(yes, action or (), limit), "Add --yes to repair this.")

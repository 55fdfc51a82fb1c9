"""Hard forget: the one job that destroys. It keeps no journal and leaves no report."""

import re
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from vault_memory import limits
from vault_memory.changes import journal
from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.errors import FileError, InputError
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.erase.rewriting import Rewriting
from vault_memory.jobs.erase.traces import FORGOTTEN, Traces, checked_phrase, follow
from vault_memory.jobs.remember import changeable
from vault_memory.recall.reading import Reader, Target
from vault_memory.recall.scope import Viewer
from vault_memory.results import Report
from vault_memory.text import times
from vault_memory.vault import links, scan, writes

_NOT_OURS = (
    "Copies that vault-memory does not own may remain: Hermes' transcripts, backups, synced devices and git history"
)


def erase(
    engine: Engine, references: Sequence[str], phrase: str | None, viewer: Viewer, dry_run: bool, by_agent: bool = False
) -> Report:
    limits.within(limits.BATCH_NOTES, len(references), "ids in one call")
    run, plan = Run(engine, "erase", dry_run, journal=False), Plan(engine)
    with engine.exclusive(wait=30), engine.exclusive("extraction", wait=30):
        engine.index.refresh(sweep=True)
        traces, holding = _find(engine, references, phrase, viewer, by_agent)
        rewriting = Rewriting(plan, traces)
        with engine.writing() if not dry_run else nullcontext():  # no turn is appended between reading and rewriting
            _plan(plan, rewriting, holding, phrase is not None)
            for change in plan.changes:
                run.apply_one(change)
        erased_names = "|".join(map(re.escape, (*rewriting.gone_names, *rewriting.renamed))) or "(?!)"
        anywhere = re.compile(rf"{traces.pattern().pattern}|(?:\[\[|/)(?:{erased_names})[].#|]", re.IGNORECASE)
        if not dry_run:
            touched = {path for change in plan.changes for edit in change.edits for path in (edit.path, edit.new_path)}
            _scrub_sidecar(engine, anywhere, touched, [row.id for row in traces.notes.values()])
            run.report.notices += _remaining(engine, traces.pattern(inside_words=True))
        run.report.notices += [_NOT_OURS] * bool(plan.changes)
    return run.report


def _find(
    engine: Engine, references: Sequence[str], phrase: str | None, viewer: Viewer, by_agent: bool
) -> tuple[Traces, list[NoteRow]]:
    """Also returns the notes that hold a trace, or link to one, and that this viewer may change."""
    traces = Traces(phrase="" if phrase is None else checked_phrase(phrase))
    with engine.index.view() as view:
        reader = Reader(view, viewer, times.now())
        for target in [changeable(reader, viewer, reference) for reference in references]:
            if by_agent and not (target.note.generated or target.note.is_conversation):
                raise InputError(
                    f"{target.note.path} was written or edited by hand; leave out hard to archive it instead"
                )
            follow(reader, target, traces)
        if not viewer.sees_everything:  # the same words elsewhere may be someone else's
            traces.statements.clear()
        pattern = traces.pattern()
        notes = [*lookup.all_notes(view.sql), *lookup.all_notes(view.sql, conversations=True)]
        asked_in = {path for path, _ in traces.messages}
        notes = [row for row in notes if viewer.may_change(row) or row.path in asked_in]
        holding = [
            row
            for row in notes
            if (traces.statements or phrase) and pattern.search(f"{row.path}\n{engine.vault.read(row.path)}")
        ]
        for row in holding:
            if row.generated and traces.erased_from(_own_words(row, reader)) == FORGOTTEN:
                follow(reader, Target(row), traces)
        said_in = {path for path, _ in traces.messages}
        named = [row for row in notes if row.path in said_in]
        linking = {
            link.note for link in lookup.links_to(view.sql, [*traces.notes, *(row.row for row in (*holding, *named))])
        }
        others = [row for row in notes if row.row in linking]
    return traces, [row for row in dict.fromkeys([*holding, *named, *others]) if row.row not in traces.notes]


def _own_words(row: NoteRow, reader: Reader) -> str:
    """Not its links: they hold the names of other notes."""
    if row.origin == "topic":
        return row.title
    return links.WIKILINK.sub("", lookup.text_of(reader.view.sql, row.row))


def _plan(plan: Plan, rewriting: Rewriting, holding: list[NoteRow], by_phrase: bool) -> None:
    """Conversations first: their new names are needed to mend links. Deletions last, so a crash can be retried."""
    vault = plan.engine.vault
    for row in holding:
        if row.is_conversation:
            rewriting.clean_conversation(row)
    lists = [f"{vault.home}reports/{file.name}" for file in sorted((vault.root / vault.home / "reports").glob("*.md"))]
    for path in lists:
        rewriting.mend_links(path, ours=False)
        rewriting.clean_list(path)
    for row in (row for row in holding if not row.is_conversation):
        is_list = row.origin in ("topic", "handoff")
        rewriting.mend_links(row.path, ours=bool(row.origin) and not is_list)
        if is_list:
            rewriting.clean_list(row.path)
        if row.generated or by_phrase:
            rewriting.clean_note(row)
    rewriting.delete_notes()


def _scrub_sidecar(engine: Engine, anywhere: re.Pattern[str], paths: set[str], identities: list[str]) -> None:
    journal.purge(engine, re.compile("|".join([anywhere.pattern, *map(re.escape, identities)]), re.IGNORECASE), paths)
    for kind in ("id", "trouble"):
        marks = engine.state.marks(kind)
        engine.state.set_marks(kind, {key: "" for key, text in marks.items() if anywhere.search(f"{key} {text}")})
    engine.index.scrub()
    engine.state.database.scrub()
    with writes.naming(engine.vault.sidecar):
        for damaged in engine.vault.sidecar.glob("state.db.damaged-*"):
            damaged.unlink()
    engine.remove_temporary_files()


def _remaining(engine: Engine, pattern: re.Pattern[str]) -> list[str]:
    """In one's own notes, ignored files, conflict copies, names, and longer words or sentences."""
    sweep, holding = scan.sweep(engine.vault.root, scan.ignore_rule(())), []
    for path in sorted({*sweep.files, *sweep.skipped}):
        with suppress(FileError):
            if pattern.search(f"{path}\n{engine.vault.read_bytes(path)[0].decode(errors='replace')}"):
                holding.append(path)
    return [f"{path} still holds those words; look at it yourself" for path in holding]

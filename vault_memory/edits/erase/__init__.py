"""Hard forget: the one change that destroys. It keeps no journal and leaves no report.

`traces.py` finds what is to go, `rewriting.py` takes it out of the files, and this file then scrubs the sidecar.
`remaining.py` says where else it is.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core import limits
from vault_memory.core.concurrency import Guards
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.results import Report
from vault_memory.edits.erase import remaining
from vault_memory.edits.erase.rewriting import Rewriting
from vault_memory.edits.erase.traces import FORGOTTEN, Traces, add_rewordings, checked_phrase, follow, statement_of
from vault_memory.edits.inputs import changeable
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.language.letters import fold
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.recall.reading import NoteTarget, Reader
from vault_memory.storage.database import Sql, healing
from vault_memory.text import times
from vault_memory.vault import about, kinds, links
from vault_memory.vault.folder import Vault

_WAIT_SECONDS = 30
# The words are stored nowhere, so only whoever asked can finish an erase that stops among the files.
_UNFINISHED = "one began and has not finished, so notes may still hold the words; run it again"
_NOT_OURS = (
    "Copies that vault-memory does not own may remain: Hermes' transcripts, backups, synced devices and git history"
)


def erase(
    workspace: Workspace,
    references: Sequence[str],
    phrase: str | None,
    viewer: Viewer,
    dry_run: bool,
    by_agent: bool = False,
) -> Report:
    limits.within(limits.BATCH_NOTES, len(references), "ids in one call")
    run, plan = Run(workspace, "erase", dry_run, journal=False), Plan(workspace)
    with (
        workspace.exclusive(Guards.JOB, _WAIT_SECONDS),
        workspace.exclusive(Guards.EXTRACTION, _WAIT_SECONDS),
        workspace.exclusive(Guards.PAGES, _WAIT_SECONDS),
    ):
        if not dry_run:
            workspace.index.scrub_if_wanted()  # this may be the retry of one that was cut short
            workspace.state.report("erase", "")
        traces, holding = _find(workspace, references, phrase, viewer, by_agent)
        rewriting = Rewriting(plan, traces, is_a_preview=dry_run)
        if dry_run:
            rewriting.plan_all(holding)
            run.insist(plan.changes)
        else:
            with _scrubbed_after(workspace):
                rewriting.plan_all(holding)
                _purge_state(workspace, plan, rewriting.leftovers(), [row.id for row in traces.notes.values()])
                workspace.state.report("erase", _UNFINISHED)
                run.insist(plan.changes)
                workspace.state.report("erase", "")
        run.report.notices += [
            f"{path} holds an earlier version, which was left and may be recalled again; look at it yourself"
            for path in traces.left_alone
            if path not in {row.path for row in traces.notes.values()}
        ]
        run.report.notices += remaining.in_files(plan, traces)
        if changing.may_erase_elsewhere(viewer):
            run.report.notices += remaining.in_old_sidecars(workspace.vault, traces)
        if plan.changes:
            run.report.notices.append(_NOT_OURS)
    return run.report


@healing
def _find(
    workspace: Workspace, references: Sequence[str], phrase: str | None, viewer: Viewer, by_agent: bool
) -> tuple[Traces, list[NoteRow]]:
    """The traces, and the notes that stay but hold one or link to one."""
    traces = Traces(workspace.settings.owners, phrase="" if phrase is None else checked_phrase(phrase))
    workspace.index.refresh(sweep=True)
    with workspace.index.view() as view:
        reader = Reader(view, viewer, times.now())
        for target in [changeable(reader, reference) for reference in references]:
            if not changing.may_erase(target.note, by_agent):
                path = target.note.path
                raise InputError(f"{path} was written or edited by hand; leave out hard to archive it instead")
            follow(reader, target, traces)
        if not changing.may_erase_elsewhere(viewer):
            traces.statements.clear()
        add_rewordings(view.sql, traces)
        notes = [*lookup.all_notes(view.sql), *lookup.all_notes(view.sql, conversations=True)]
        notes = [row for row in notes if not links.is_canvas(row.path)]  # the result names one that holds the words
        named_in = traces.conversations()
        notes = [row for row in notes if changing.may_change(viewer, row) or row.path in named_in]
        holding = _holding_words(workspace.vault, notes, traces)
        for row in holding:
            if row.generated and _says_nothing_else(row, reader, traces):
                follow(reader, NoteTarget(row), traces)
        traces.notes |= {page.row: page for page in _emptied_pages(view.sql, holding, traces)}
        said_in = traces.conversations()
        holding += [row for row in notes if row.path in said_in]
        linking = {link.note for link in lookup.links_to(view.sql, [*traces.notes, *(row.row for row in holding)])}
        holding += [row for row in notes if row.row in linking]
    return traces, [row for row in dict.fromkeys(holding) if row.row not in traces.notes]


def _holding_words(vault: Vault, notes: list[NoteRow], traces: Traces) -> list[NoteRow]:
    if not (traces.statements or traces.phrase):
        return []
    pattern, holding = traces.pattern(), []
    for row in notes:
        with suppress(FileError):  # the result names it
            holding += [row] if pattern.search(f"{row.path}\n{about.as_read(vault.read(row.path))}") else []
    return holding


def _emptied_pages(sql: Sql, holding: list[NoteRow], traces: Traces) -> list[NoteRow]:
    """A page's name says who was spoken of, so it goes with the last thought that has that name."""
    saying = (row.row for row in holding if traces.pattern().search(lookup.text_of(sql, row.row)))  # not just in a link
    going, emptied = {*traces.notes, *saying}, []
    for page in (page for page in lookup.notes_of_kind(sql, kinds.ENTITY) if not page.recalled):
        tied = {link.note for link in lookup.links_to(sql, [page.row])}
        tied |= {link.target for link in lookup.links_from(sql, [page.row])}
        name = fold(page.title).partition(" ")[0]
        naming = {
            row
            for row, note in lookup.notes(sql, tied).items()
            if not note.kind.is_page and name in fold(f"{note.project} {lookup.text_of(sql, row)}")
        }
        if (tied & going and naming <= going) or traces.pattern().search(page.title):
            emptied.append(page)
    return emptied


def _says_nothing_else(row: NoteRow, reader: Reader, traces: Traces) -> bool:
    """Whether erasing would leave nothing in the note but links."""
    said = statement_of(reader.view.sql, row, traces.owners)
    own_words = row.title if row.kind is kinds.TOPIC else links.WIKILINK.sub("", said.text)
    return traces.erased_from(replace(said, text=own_words)) == FORGOTTEN


@contextmanager
def _scrubbed_after(workspace: Workspace) -> Iterator[None]:
    """What has left the files must leave the sidecar too, even after a crash, as a retry could not find it again."""
    try:
        with workspace.writing():  # no turn is appended between read and rewrite
            workspace.index.want_scrub()
            yield
    finally:
        workspace.index.scrub()
        workspace.remove_temporary_files()


@healing
def _purge_state(workspace: Workspace, plan: Plan, erased: re.Pattern[str], identities: list[str]) -> None:
    """Before the files change, while the words are still known."""
    touched = {path for change in plan.changes for edit in change.edits for path in (edit.path, edit.new_path)}
    words_or_ids = re.compile("|".join([erased.pattern, *map(re.escape, identities)]), re.IGNORECASE)
    workspace.state.journal.purge(words_or_ids, touched)
    workspace.state.purge(erased)

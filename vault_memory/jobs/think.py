"""Think: topic notes for the vault's themes and, with an LLM, insights from the newest notes' neighbourhoods."""

from collections.abc import Iterator

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import ModelError
from vault_memory.core.results import Report
from vault_memory.core.settings import Settings
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.index.sync import Progress
from vault_memory.jobs import reports
from vault_memory.jobs.derived import basis_of, mark_stale, plan_derived, shown
from vault_memory.jobs.pages.topics import plan_topics
from vault_memory.jobs.pages.upkeep import update_pages
from vault_memory.jobs.rejections import Rejections
from vault_memory.models.embedder import Models
from vault_memory.models.llm import Llm
from vault_memory.policy import combining
from vault_memory.storage.database import Sql
from vault_memory.text.digest import digest
from vault_memory.vault import kinds

THINKING = "thinking"  # what `status` calls a run that crashed in the background
_CALLS = 3
_NEWEST = 30
_LINK_ENDS = 8
_INSTRUCTIONS = """These are related notes from one person's memory. Give up to two things that follow from several of
them together and that no single note says: an "insight" (a pattern or consequence), or a "tension" (notes that pull
against each other). Use only what the notes say, and write in their language. If there is nothing worth keeping, give
none.
Reply as {"insights": [{"type": "insight", "text": "one or two sentences", "sources": [ids of two or more notes]}]}"""


def think(
    workspace: Workspace, models: Models, llm: Llm | None, dry_run: bool, progress: Progress | None = None
) -> Report:
    run, plan = Run(workspace, "think", dry_run, workspace.settings.max_changes), Plan(workspace)
    with workspace.exclusive():
        if workspace.index.link(progress):
            plan_topics(plan, models.profile.linked)
        else:
            run.report.notices.append("topics were left as they are, because some notes have no vectors yet")
        mark_stale(plan)
        if llm and not dry_run:
            try:
                plan_insights(plan, models, llm)
            except ModelError as error:
                run.report.failures.append(f"no insights: {error}")
        run.apply(plan.changes)
        update_pages(run)
        reports.finish(run)
        if not dry_run:
            workspace.state.report(THINKING, "")
    return run.report


def plan_insights(plan: Plan, models: Models, llm: Llm) -> None:
    past = Rejections(plan.workspace, models)
    with plan.workspace.index.read() as sql:
        keyed = {
            digest("thought about", basis_of((text, n.private) for n, text in notes.items())): notes
            for notes in _neighbourhoods(sql, plan.workspace.settings)
        }
    for key in [key for key in keyed if key not in past.done][:_CALLS]:
        for proposed in llm.ask(_INSTRUCTIONS, shown(keyed[key]), "insights", list)[:2]:
            plan_derived(plan, kinds.INSIGHT, proposed, keyed[key], past)
        plan.add("think", "", [], rests_on=keyed[key], ledger=[key])


def _neighbourhoods(sql: Sql, settings: Settings) -> Iterator[dict[NoteRow, str]]:
    covered: set[int] = set()
    may_read = combining.JobInputs(sql, settings).may_show_llm
    for seed in sorted(filter(may_read, lookup.all_notes(sql)), key=lambda note: -note.at)[:_NEWEST]:
        similar = [other for other, _ in edges.neighbours(sql, seed.row)]
        linked = lookup.linked_pairs(sql, [seed.row]).ravel().tolist()[:_LINK_ENDS]
        near = lookup.notes(sql, {seed.row, *similar, *linked}).values()
        notes = [note for note in near if may_read(note) and combining.may_think_with(seed, note)]
        if seed.row not in covered and len(notes) > 1:
            covered.update(note.row for note in notes)
            yield {note: lookup.text_of(sql, note.row) for note in sorted(notes, key=lambda note: (note.at, note.path))}

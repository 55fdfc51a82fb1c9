"""With an LLM: one cited connection between a new note and distant ones, or nothing."""

from vault_memory.core.errors import ModelError
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.derived import plan_derived, shown
from vault_memory.jobs.rejections import Rejections
from vault_memory.jobs.sleep.night import Night
from vault_memory.policy import combining
from vault_memory.storage.database import Sql
from vault_memory.text.digest import digest
from vault_memory.vault import kinds

_DISTANT_NOTES = 6
_RECENT_ROWS = 500
_INSTRUCTIONS = """These notes from one person's memory are about different things. If the first has a real, useful
connection with one of the others that the person may not have seen, state it in a sentence or two, using only what the
notes say, and in the first one's language. Usually there is none.
Reply as {"connections": [{"text": "...", "sources": [the ids of both notes]}]} or {"connections": []}"""


def dream(night: Night) -> None:
    fresh = [note for note in night.changed if _may_read(night, note)]
    if not night.llm or not fresh or night.run.report.failures:
        return
    seed, past = max(fresh, key=lambda note: (note.at, note.path)), Rejections(night.run.workspace, night.models)
    with night.index.read() as sql:
        notes = {note: lookup.text_of(sql, note.row) for note in (seed, *_distant(night, sql, seed))}
    if len(notes) < 2 or (key := digest("dreamt", seed.id)) in past.done:
        return
    try:
        connections = night.llm.ask(_INSTRUCTIONS, shown(notes), "connections", list)
    except ModelError as error:
        night.run.report.failures.append(f"no dream: {error}")
        return
    for connection in connections[:1]:
        plan_derived(night.plan, kinds.DREAM, connection, notes, past)
    night.plan.add("dream", "", [], rests_on=notes, ledger=[key])


def _may_read(night: Night, note: NoteRow) -> bool:
    return note.row not in night.retired and night.inputs.may_show_llm(note)


def _distant(night: Night, sql: Sql, seed: NoteRow) -> list[NoteRow]:
    """Notes with no edge to the seed: first those two steps away, then an arbitrary but repeatable choice."""
    near = {other for other, _ in edges.neighbours(sql, seed.row)}
    beyond = {other for row in near for other, _ in edges.neighbours(sql, row)}
    recent = lookup.notes_after(sql, lookup.position(sql)[1] - _RECENT_ROWS)
    others = {note for note in (*lookup.notes(sql, beyond).values(), *recent) if note.row not in near | {seed.row}}
    fit = [note for note in others if _may_read(night, note) and combining.may_dream_with(seed, note)]
    return sorted(fit, key=lambda note: (note.row not in beyond, digest(seed.id, note.id)))[:_DISTANT_NOTES]

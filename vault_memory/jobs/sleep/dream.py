"""With an LLM: one cited connection between a new note and distant ones, or nothing."""

from vault_memory.errors import ModelError
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.derived import is_input, plan_derived, shown
from vault_memory.jobs.sleep.night import Night
from vault_memory.sidecar import Sql
from vault_memory.text.digest import digest
from vault_memory.vault import ledger

_DISTANT_NOTES = 6
_INSTRUCTIONS = """These notes from one person's memory are about different things. If the first has a real, useful
connection with one of the others that the person may not have seen, state it in a sentence or two, using only what the
notes say. Usually there is none.
Reply as {"connections": [{"text": "...", "sources": [the ids of both notes]}]} or {"connections": []}"""


def dream(night: Night) -> None:
    engine = night.engine
    fresh = [note for note in night.changed if is_input(note) and note.row not in night.retired]
    if not engine.llm or not fresh or night.run.report.dry_run or night.run.report.failures:
        return
    seed, done = max(fresh, key=lambda note: (note.at, note.path)), ledger.read(engine.vault)
    with engine.index.database.read() as sql:
        notes = {note: lookup.text_of(sql, note.row) for note in (seed, *_distant(sql, seed, night.retired))}
    if len(notes) < 2 or (key := digest("dreamt", seed.id)) in done:
        return
    try:
        connections = engine.llm.ask(_INSTRUCTIONS, shown(notes), "connections", list)
    except ModelError as error:
        night.run.report.failures.append(f"no dream: {error}")
        return
    for connection in connections[:1]:
        plan_derived(night.plan, "dream", connection, notes, done)
    night.plan.add("dream", "", [], ledger=[key])


def _distant(sql: Sql, seed: NoteRow, retired: set[int]) -> list[NoteRow]:
    """Notes with no edge to the seed: first those two steps away, then an arbitrary but repeatable choice."""
    near = {other for other, _ in edges.neighbours(sql, seed.row)}
    beyond = {other for row in near for other, _ in edges.neighbours(sql, row)}
    recent = lookup.notes_after(sql, lookup.position(sql)[1] - 500)
    others = {
        note for note in (*lookup.notes(sql, beyond).values(), *recent) if note.row not in near | retired | {seed.row}
    }
    fit = [
        note
        for note in others
        if is_input(note) and note.privacy[:2] == seed.privacy[:2] and note.private <= seed.private
    ]
    return sorted(fit, key=lambda note: (note.row not in beyond, digest(seed.id, note.id)))[:_DISTANT_NOTES]

"""With an LLM: insights and tensions from the neighbourhoods of the newest notes."""

from collections.abc import Iterator

from vault_memory.changes.plan import Plan
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.derived import basis_of, is_input, plan_derived, shown
from vault_memory.models.llm import Llm
from vault_memory.sidecar import Sql
from vault_memory.text.digest import digest
from vault_memory.vault import ledger

_CALLS = 3
_NEWEST = 30
_INSTRUCTIONS = """These are related notes from one person's memory. Give up to two things that follow from several of
them together and that no single note says: an "insight" (a pattern or consequence), or a "tension" (notes that pull
against each other). Use only what the notes say. If there is nothing worth keeping, give none.
Reply as {"insights": [{"type": "insight", "text": "one or two sentences", "sources": [ids of two or more notes]}]}"""


def plan_insights(plan: Plan, llm: Llm) -> None:
    done = ledger.read(plan.engine.vault)
    with plan.engine.index.database.read() as sql:
        keyed = {
            digest("thought about", basis_of((text, n.private) for n, text in notes.items())): notes
            for notes in _neighbourhoods(sql)
        }
    for key in [key for key in keyed if key not in done][:_CALLS]:
        for proposed in llm.ask(_INSTRUCTIONS, shown(keyed[key]), "insights", list)[:2]:
            plan_derived(plan, "think", proposed, keyed[key], done)
        plan.add("think", "", [], ledger=[key])


def _neighbourhoods(sql: Sql) -> Iterator[dict[NoteRow, str]]:
    covered: set[int] = set()
    for seed in sorted(filter(is_input, lookup.all_notes(sql)), key=lambda note: -note.at)[:_NEWEST]:
        near = [other for other, _ in edges.neighbours(sql, seed.row)] + lookup.linked_pairs(
            sql, [seed.row]
        ).ravel().tolist()[:8]
        notes = [
            n
            for n in lookup.notes(sql, {seed.row, *near}).values()
            if is_input(n) and n.privacy[:2] == seed.privacy[:2]
        ]
        if seed.row not in covered and len(notes) > 1:
            covered.update(note.row for note in notes)
            yield {note: lookup.text_of(sql, note.row) for note in sorted(notes, key=lambda note: (note.at, note.path))}

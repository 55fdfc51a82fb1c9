"""Notes that an LLM draws from other notes: cited, as private as their sources, and stale once a source changes."""

from collections.abc import Iterable
from typing import Any

from vault_memory.changes.plan import Plan
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.place import Place
from vault_memory.sidecar import Sql
from vault_memory.text import times
from vault_memory.text.digest import digest
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import rough_stems, shortened, storable
from vault_memory.vault import names
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text

DERIVED_TYPES = ("insight", "tension", "dream")
DERIVED_ORIGINS = ("think", "dream")


def is_input(note: NoteRow) -> bool:
    """What jobs wrote is never thought about again, or they would feed on themselves."""
    return (
        not note.status
        and not note.is_conversation
        and note.origin not in (*DERIVED_ORIGINS, "topic", "handoff", "attachment")
    )


def basis_of(sources: Iterable[tuple[str, bool]]) -> str:
    """Of each source's text and whether it is private."""
    return "b" + digest(*sorted(f"{text} {bool(private)}" for text, private in sources))


def shown(notes: dict[NoteRow, str]) -> dict[str, Any]:
    listed = [
        {"id": note.id, "date": f"{times.from_epoch(note.at):%Y-%m-%d}", "text": shortened(text, 700)}
        for note, text in notes.items()
    ]
    return {"notes": listed}


def plan_derived(plan: Plan, origin: str, proposed: Any, notes: dict[NoteRow, str], done: set[str]) -> None:
    """`notes` is all that the LLM saw. The ledger keeps what was made, so deleting the file rejects it for good."""
    if (
        not isinstance(proposed, dict)
        or not isinstance(proposed.get("text"), str)
        or not isinstance(proposed.get("sources"), list)
    ):
        return
    text = " ".join(mask_secrets(storable(proposed["text"])).split())
    sources = [note for note in notes if note.id in proposed["sources"]]
    cites_truly = len(sources) >= 2 and all(
        isinstance(name, str) and name in {n.id for n in notes} for name in proposed["sources"]
    )
    basis = basis_of((notes[note], note.private) for note in sources)
    keys = [digest("derived", *sorted(rough_stems(text))), digest("derived", basis)]
    if not cites_truly or not 20 <= len(text) <= 800 or done.intersection(keys):
        return
    done.update(keys)
    kind = "dream" if origin == "dream" else "tension" if proposed.get("type") == "tension" else "insight"
    place = sources[0].place
    values: dict[str, Value] = {
        "type": kind,
        "created": times.now().isoformat(),
        # The text may draw on any note that was shown, cited or not.
        "tags": ["private"] * any(note.private for note in notes),
        "derived_from": [plan.link_to(note.path) for note in sources],
        "basis": basis,
        **Place(user=place.user, channel=place.channel * place.group, group=place.group).frontmatter(),
        "origin": origin,
    }
    plan.add(
        "create",
        f"{kind} drawn from {len(sources)} notes",
        [plan.create("thoughts", names.title_of(text), values, as_text(text))],
        ledger=keys,
    )


def stale_notes(sql: Sql) -> list[NoteRow]:
    stale = []
    for note in (note for origin in DERIVED_ORIGINS for note in lookup.notes_from(sql, origin)):
        if note.generated and not note.status:
            cited = [link.target for link in lookup.links_from(sql, [note.row]) if link.kind == "derived_from"]
            sources = [source for source in lookup.notes(sql, cited).values() if source.status in ("", "merged")]
            if basis_of((lookup.text_of(sql, source.row), source.private) for source in sources) != note.basis:
                stale.append(note)
    return stale


def mark_stale(plan: Plan) -> None:
    with plan.engine.index.database.read() as sql:
        stale = stale_notes(sql)
    restored = plan.engine.state.marks("restored")
    for note in stale:
        if note.id not in restored and plan.text(note.path) is not None:
            plan.add(
                "mark-stale", "a note that it was drawn from has changed", [plan.update(note.path, {"status": "stale"})]
            )

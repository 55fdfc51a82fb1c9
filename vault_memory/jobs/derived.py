"""Notes that an LLM draws from other notes: cited, as private as their sources, and stale once a source changes."""

from collections.abc import Iterable
from typing import Any

from vault_memory.changes.plan import Plan, new_id
from vault_memory.index import descent, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.rejections import Rejections
from vault_memory.policy import combining
from vault_memory.text import times
from vault_memory.text.digest import digest
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import rough_stems, shortened, storable
from vault_memory.vault import kinds, names
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text

DERIVED_TYPES = ("insight", "tension", "dream")
_SHORTEST, _LONGEST = 20, 800  # characters
_SHOWN_CHARS = 700


def basis_of(sources: Iterable[tuple[str, bool]]) -> str:
    """A hash of each source's text and whether it is private."""
    return "b" + digest(*sorted(f"{text} {bool(private)}" for text, private in sources))


def shown(notes: dict[NoteRow, str]) -> dict[str, Any]:
    """The data for the LLM's prompt."""
    listed = [
        {"id": note.id, "date": f"{times.from_epoch(note.at):%Y-%m-%d}", "text": shortened(text, _SHOWN_CHARS)}
        for note, text in notes.items()
    ]
    return {"notes": listed}


def plan_derived(plan: Plan, kind: kinds.NoteKind, proposed: Any, notes: dict[NoteRow, str], past: Rejections) -> None:
    """`notes` is all that the LLM saw. The ledger keeps what was made, so deleting the file rejects it for good."""
    if not isinstance(proposed, dict) or not isinstance(proposed.get("text"), str):
        return
    text, sources = " ".join(mask_secrets(storable(proposed["text"])).split()), _cited(proposed.get("sources"), notes)
    basis = basis_of((notes[note], note.private) for note in sources)
    keys = [digest("derived", *sorted(rough_stems(text))), digest("derived", basis)]
    if len(sources) < 2 or not _SHORTEST <= len(text) <= _LONGEST or past.done.intersection(keys):
        return
    identity = new_id()
    if not (sketch := past.sketch_unless_rejected(identity, text, [note.id for note in sources])):
        return
    keys.append(sketch.key)
    past.done.update(keys)
    label = "tension" if proposed.get("type") == "tension" else "insight"
    values: dict[str, Value] = {
        "id": identity,
        "type": "dream" if kind is kinds.DREAM else label,
        "created": times.now().isoformat(),
        "tags": combining.inherited_tags(notes),  # the text may draw on any note that was shown, cited or not
        "derived_from": [plan.link_to(note.path) for note in sources],
        "basis": basis,
        **combining.inherited_place(sources[0]).frontmatter(),
    }
    created = plan.create(kind, names.title_of(text), values, as_text(text))
    plan.add("create", f"{values['type']} drawn from {len(sources)} notes", [created], rests_on=notes, ledger=keys)


def _cited(ids: Any, notes: Iterable[NoteRow]) -> list[NoteRow]:
    """None at all if the LLM cites anything that it was not shown."""
    known = [note.id for note in notes]
    if not isinstance(ids, list) or any(identity not in known for identity in ids):
        return []
    return [note for note in notes if note.id in ids]


def mark_stale(plan: Plan) -> None:
    restored = plan.workspace.state.restored.all()
    with plan.workspace.index.read() as sql:
        superseded = set(descent.superseded(sql)[0])
        derived = [note for kind in kinds.KINDS.values() if kind.is_derived for note in lookup.notes_of_kind(sql, kind)]
        for note in (note for note in derived if note.generated and not note.status and note.id not in restored):
            cited = lookup.notes(sql, [link.target for link in lookup.links_from(sql, [note.row], "derived_from")])
            sources = [
                source for source in cited.values() if source.status in ("", "merged") and source.row not in superseded
            ]
            if basis_of((lookup.text_of(sql, source.row), source.private) for source in sources) != note.basis:
                edit = plan.update(note.path, {"status": "stale"})
                plan.add("mark-stale", "a note that it was drawn from has changed", [edit], rests_on=[note, *sources])

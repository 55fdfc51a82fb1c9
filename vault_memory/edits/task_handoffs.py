"""Handoffs that are saved under a task's name, and given back exactly as they were written."""

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import NotFoundError
from vault_memory.core.results import Note
from vault_memory.edits.inputs import checked_label, checked_text
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.policy import changing, combining, seeing
from vault_memory.policy.people import Viewer
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.vault import kinds, links, names, note
from vault_memory.vault.document import Document
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import unfenced, verbatim


@healing
def save(workspace: Workspace, name: str, text: str, viewer: Viewer) -> Note:
    """Takes the place of this project's handoff of that name. One that a person has edited is archived, not lost."""
    name, body = checked_label(name, "name"), verbatim(checked_text(text))
    run, plan = Run(workspace, "handoff"), Plan(workspace)
    old = next((row for row in _named(workspace, name, viewer) if _is_replaced_by(row, viewer)), None)
    values: dict[str, Value] = {
        "type": "handoff",
        "title": name,
        "created": times.now().isoformat(timespec="seconds"),
        "tags": combining.inherited_tags([old] if old else []),
        **viewer.place.frontmatter(),
    }
    with workspace.writing():
        if old and old.generated:
            edits = [plan.update(old.path, values, body)]
        else:
            edits = [plan.create(kinds.TASK, f"{names.file_stem(name, 55)} (task)", values, body)]
            edits += [plan.archive(old.path, {"status": "archived"})] if old else []
        plan.add("handoff", "asked to save it", edits, rests_on=[old] if old else [])
        run.insist(plan.changes)
    workspace.index.refresh()
    return _as_written(plan.document(edits[0].path))


@healing
def read(workspace: Workspace, name: str, viewer: Viewer) -> Note:
    """This project's if it has one of that name, else the latest."""
    if found := _named(workspace, checked_label(name, "name"), viewer):
        return _read(workspace, found[0])
    there = ", ".join(row.title for row in _in_use(workspace, viewer)[:20])
    raise NotFoundError(f"no handoff is called {name!r}; {f'there are: {there}' if there else 'none has been saved'}")


@healing
def listed(workspace: Workspace, viewer: Viewer) -> list[Note]:
    return [_read(workspace, row) for row in _in_use(workspace, viewer)]


def _is_replaced_by(old: NoteRow, viewer: Viewer) -> bool:
    is_same_place = (old.place.audience, old.project) == (viewer.place.audience, viewer.place.project)
    return is_same_place and changing.may_change(viewer, old)


def _named(workspace: Workspace, name: str, viewer: Viewer) -> list[NoteRow]:
    return [row for row in _in_use(workspace, viewer) if links.name_key(row.title) == links.name_key(name)]


def _in_use(workspace: Workspace, viewer: Viewer) -> list[NoteRow]:
    """This project's first, and the latest first."""
    with workspace.index.current() as view:
        seen = seeing.visible(view.catalog, viewer, times.now().timestamp())
        allowed = seeing.speaking_for(view.catalog, viewer, seen)
        found = [row for row in lookup.notes_of_kind(view.sql, kinds.TASK) if row.row in allowed]
    found = [row for row in found if seeing.may_see_comments(viewer) or row.place.audience == viewer.place.audience]
    return sorted(found, key=lambda row: (row.project != viewer.place.project, -row.modified))


def _read(workspace: Workspace, row: NoteRow) -> Note:
    return _as_written(note.parse(row.path, workspace.vault.read(row.path)))


def _as_written(saved: Document) -> Note:
    at = saved.created or times.now()
    return Note(saved.get("id"), saved.path, unfenced(saved.body), saved.title, saved.type, saved.tags, at)

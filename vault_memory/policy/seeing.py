"""Who may see what, and what may be put before a model that has not asked for it."""

from collections.abc import Callable

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.index.catalog import Catalog
from vault_memory.index.lookup import NoteRow
from vault_memory.policy.people import Viewer, author_of, is_guest


def visible(catalog: Catalog, viewer: Viewer, now: float, history: bool = False, unasked: bool = False) -> Array:
    """A mask over passages. `unasked` is for what is put in front of the model without its having searched."""
    notes, passages = catalog.notes, catalog.passages
    allowed = notes["alive"].copy()
    if viewer.place.group:
        here = notes["group"] == catalog.code(viewer.place.audience)
        allowed &= here | (notes["shared"] & ~notes["private"])
    if unasked:
        allowed &= ~notes["private"]
        allowed[catalog.made_from_private] = False
    if not history:
        allowed &= ~notes["retired"] & (notes["expires"] > now)
        allowed[catalog.superseded_notes] = False
    seen: Array = allowed[passages["note"]]
    if not viewer.place.group and not viewer.owner:
        seen &= passages["user"] == catalog.code(viewer.place.user)
    if unasked:
        seen[catalog.private_sources] = False
    if not history:
        seen &= ~passages["archived"]
        seen[catalog.superseded_passages] = False
    return seen


def visible_notes(catalog: Catalog, seen: Array) -> set[int]:
    """The row ids of the notes that have a passage in the mask."""
    any_seen = np.zeros(len(catalog.notes), bool)
    any_seen[catalog.passages["note"][seen]] = True
    return set(catalog.notes["id"][any_seen].tolist())


def readable(catalog: Catalog, viewer: Viewer, seen: Array) -> Callable[[int], bool]:
    """A test of whether a note may be read by name. Someone who sees everything may read even an empty one."""
    return (lambda row: True) if viewer.sees_everything else visible_notes(catalog, seen).__contains__


def recallable(catalog: Catalog) -> Array:
    """A mask over the passages whose kind of note may be recalled."""
    mask: Array = catalog.notes["recalled"][catalog.passages["note"]]
    return mask


def may_stand_in_prompt(note: NoteRow, viewer: Viewer, owners: tuple[str, ...]) -> bool:
    """For a pinned or core note that is visible. What a guest pins or often recalls stays out of an owner's prompt."""
    foreign = viewer.sees_everything and is_guest(note.user, owners) and not note.shared
    return not note.is_conversation and not foreign


def may_be_core(note: NoteRow) -> bool:
    return not (note.status or note.private or note.pinned)


def may_offer_handoff(handoff: NoteRow, viewer: Viewer) -> bool:
    return author_of(handoff.place) == author_of(viewer.place) and not handoff.private


def may_see_files(viewer: Viewer) -> bool:
    """Whether they may attach a file by its path, and be told of files in a status or a report."""
    return viewer.sees_everything

"""Who may see what: a person, a model that has not asked for it, and the memory LLM."""

from collections.abc import Callable

import numpy as np

from vault_memory.core.settings import Settings
from vault_memory.index import descent
from vault_memory.index.arrays import Array
from vault_memory.index.catalog import Catalog
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.policy.people import Viewer, author_of, person_of
from vault_memory.storage.database import Sql
from vault_memory.vault.kinds import May


def visible(catalog: Catalog, viewer: Viewer, now: float, history: bool = False, unasked: bool = False) -> Array:
    """A mask over passages. `unasked` is for what is put in front of the model without its having searched."""
    notes, passages = catalog.notes, catalog.passages
    allowed = notes["alive"].copy()
    if viewer.place.group:
        shared = notes["shared"] & ~notes["private"]
        shared[catalog.notes_made_private] = False
        allowed &= shared | (notes["group"] == catalog.code(viewer.place.audience))
    if unasked:
        allowed &= ~notes["private"]
        allowed[catalog.notes_made_private] = False
        allowed[catalog.withdrawn_notes] = False
    if not history:
        allowed &= ~notes["retired"] & (notes["expires"] > now)
        allowed[catalog.superseded_notes] = False
    seen: Array = allowed[passages["note"]]
    if not viewer.place.group and not viewer.owner:
        seen &= passages["user"] == catalog.code(viewer.place.user)
    if not viewer.sees_everything:
        seen &= ~passages["aside"]
    if unasked:
        seen[catalog.passages_made_private] = False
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


def speaking_for(catalog: Catalog, viewer: Viewer, seen: Array) -> set[int]:
    """Of the visible notes, those whose pins, tags and titles need no attribution: an owner's, and the viewer's."""
    notes = catalog.notes
    trusted = np.isin(notes["user"], [catalog.code(user) for user in (viewer.place.user, *catalog.owners) if user])
    trusted |= (notes["user"] == catalog.code("")) & (notes["group"] == catalog.code(""))
    return visible_notes(catalog, seen & trusted[catalog.passages["note"]])


def is_own(note: NoteRow, speaker: str, viewer: Viewer, owners: tuple[str, ...]) -> bool:
    """Whether it may be in the viewer's profile: their own words, said to the agent alone. A group has no profile."""
    if viewer.place.group or note.in_group:
        return False
    return person_of(note.user, speaker, owners) == ("" if viewer.owner else viewer.place.user)


def own_words(catalog: Catalog, viewer: Viewer) -> Array:
    """As `is_own`, for all passages at once, less the assistant's."""
    passages = catalog.passages
    users = ("", *catalog.owners) if viewer.owner else (viewer.place.user,)
    own: Array = np.isin(passages["user"], [catalog.code(user) for user in users]) & (not viewer.place.group)
    own &= (passages["speaker"] == 0) & (passages["role"] != catalog.code("assistant"))
    own &= catalog.notes["group"][passages["note"]] == 0
    return own


def holds_private(catalog: Catalog, note: NoteRow) -> bool:
    """Whether it is marked private, or it or one of its messages holds what a private note does."""
    made_private = np.append(catalog.notes_made_private, catalog.passages["note"][catalog.passages_made_private])
    return bool(note.private) or note.row in catalog.notes["id"][made_private]


def may_be_core(note: NoteRow) -> bool:
    return not (note.status or note.private or note.pinned)


def may_see_comments(viewer: Viewer) -> bool:
    return viewer.sees_everything


def may_see_name(note: NoteRow, viewer: Viewer) -> bool:
    """A file name that we made from a note's first words keeps them, whatever is cut from the note later."""
    return viewer.sees_everything or bool(note.named) or (bool(note.user) and note.user == viewer.place.user)


def may_offer_handoff(handoff: NoteRow, viewer: Viewer) -> bool:
    return author_of(handoff.place) == author_of(viewer.place) and not handoff.private


def may_see_files(viewer: Viewer) -> bool:
    """Whether they may attach a file by its path, and be told of files in a status or a report."""
    return viewer.sees_everything


def may_send_to_llm(note: NoteRow, settings: Settings) -> bool:
    """By the note's own row. One that only its sources make private is kept out before it gets here."""
    return May.BE_SENT in note.kind.may and (settings.llm_sees_private or not note.private)


def sendable_messages(sql: Sql, messages: list[PassageRow], settings: Settings) -> list[PassageRow]:
    """Of a conversation that may be sent, without the messages that say what a private note does."""
    withheld = set() if settings.llm_sees_private else set(descent.made_private(sql, settings.owners)[1])
    return [said for said in messages if said.row not in withheld]

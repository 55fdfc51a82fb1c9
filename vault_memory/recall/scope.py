"""Who may see what. Every route to the vault's content asks here, and nowhere else decides."""

from dataclasses import dataclass, field

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.index.catalog import Catalog
from vault_memory.index.lookup import NoteRow
from vault_memory.place import Place


@dataclass(frozen=True)
class Viewer:
    place: Place = field(default_factory=Place)
    owner: bool = True

    @property
    def sees_everything(self) -> bool:
        return self.owner and not self.place.group

    def may_change(self, note: NoteRow, said_by: str | None = None) -> bool:
        """Seeing a shared note, or a neighbour's message in a group, gives no right to change it."""
        if note.is_conversation and note.in_group and said_by is None and not self.owner:
            return False  # the note bears the name of whoever spoke first, but it is everyone's
        here = note.place.audience == self.place.audience
        return self.sees_everything or (here and (self.owner or (said_by or note.user) == self.place.user))


def viewer_at(place: Place, owners: tuple[str, ...]) -> Viewer:
    return Viewer(place, place.user in owners or not (place.user or place.group))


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
    if unasked:  # the message that a private note was made from says the same, and so may the reply
        replies = passages["next"][catalog.private_sources]
        seen[catalog.private_sources] = seen[replies[replies >= 0]] = False
    if not history:
        seen &= ~passages["archived"]
        seen[catalog.superseded_passages] = False
    return seen


def visible_notes(catalog: Catalog, seen: Array) -> set[int]:
    """The row ids of the notes that have a passage in the mask."""
    any_seen = np.zeros(len(catalog.notes), bool)
    any_seen[catalog.passages["note"][seen]] = True
    return set(catalog.notes["id"][any_seen].tolist())

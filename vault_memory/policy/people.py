"""Who is asking, and whose a note is."""

from dataclasses import dataclass, field
from typing import NamedTuple

from vault_memory.core.place import Place
from vault_memory.index.lookup import NoteRow


@dataclass(frozen=True)
class Viewer:
    place: Place = field(default_factory=Place)
    owner: bool = True

    @property
    def sees_everything(self) -> bool:
        """In a group even an owner does not, as the others read the reply."""
        return self.owner and not self.place.group


OWNER = Viewer()


def is_guest(user: str, owners: tuple[str, ...]) -> bool:
    """No `user` means the local one, who is an owner."""
    return bool(user) and user not in owners


def guest_behind(user: str, in_group: bool, viewer: Viewer, owners: tuple[str, ...]) -> str:
    """The id to show with some words, if a guest other than the viewer said them. A display name is no proof."""
    if is_guest(user, owners):
        return "" if user == viewer.place.user else user
    return "without an id" if in_group and not user else ""


def viewer_at(place: Place, owners: tuple[str, ...]) -> Viewer:
    anonymous_in_group = place.group and not place.user
    return Viewer(place, owner=not (is_guest(place.user, owners) or anonymous_in_group))


def person_of(user: str, speaker: str, owners: tuple[str, ...]) -> str:
    """Who "I" is: empty for an owner on any platform. A speaker's name counts only where there is no id."""
    if is_guest(user, owners):
        return user
    return "" if user else speaker


class Author(NamedTuple):
    """Who said something, and before whom."""

    audience: str
    user: str


def author_of(place: Place) -> Author:
    return Author(place.audience, place.user)


class Scope(NamedTuple):
    """All that decides who sees a note."""

    author: Author
    private: bool
    shared: bool


def scope_of(note: NoteRow) -> Scope:
    return Scope(author_of(note.place), bool(note.private), bool(note.shared))

"""Which notes a job may bring together, and what a note inherits from those that it is made from."""

import time
from collections.abc import Iterable

from vault_memory.core.place import Place
from vault_memory.core.settings import Settings
from vault_memory.index import descent
from vault_memory.index.lookup import NoteRow
from vault_memory.policy.changing import may_tidy
from vault_memory.policy.people import Scope, author_of, scope_of, viewer_at
from vault_memory.policy.seeing import may_send_to_llm
from vault_memory.storage.database import Sql
from vault_memory.vault.document import under_tag
from vault_memory.vault.kinds import May
from vault_memory.vault.links import is_canvas


def may_merge(first: NoteRow, second: NoteRow) -> bool:
    """Whether one may be merged into the other, or supersede it, without anyone seeing more or less than before."""
    return scope_of(first) == scope_of(second)


def may_replace(old: NoteRow, said_at: Place, private: bool) -> bool:
    """Whether a thought that is extracted from something said there may supersede this note."""
    return may_tidy(old) and scope_of(old) == Scope(author_of(said_at), private, shared=False)


class JobInputs:
    """Which notes a job may work from. A row alone cannot tell, as another's link may retire it or make it private."""

    def __init__(self, sql: Sql, settings: Settings) -> None:
        self._set_aside = {*descent.superseded(sql)[0], *descent.made_private(sql, settings.owners)[0]}
        self._settings, self._now = settings, time.time()

    def may_tidy(self, note: NoteRow) -> bool:
        return may_tidy(note) and note.row not in self._set_aside

    def may_draw_on(self, note: NoteRow) -> bool:
        has_expired = note.expires is not None and note.expires <= self._now
        is_left_out = note.status or has_expired or note.row in self._set_aside or is_canvas(note.path)
        return May.BE_DRAWN_ON in note.kind.may and not is_left_out

    def may_show_llm(self, note: NoteRow) -> bool:
        return self.may_draw_on(note) and may_send_to_llm(note, self._settings)


def may_think_with(seed: NoteRow, other: NoteRow) -> bool:
    """Related notes may be private or not: the insight is private if any of them is."""
    return author_of(seed.place) == author_of(other.place)


def may_dream_with(seed: NoteRow, other: NoteRow) -> bool:
    """A dream picks unrelated notes, and must not turn private because one of those happened to be."""
    return may_think_with(seed, other) and bool(seed.private or not other.private)


def may_name_topic(note: NoteRow, owners: tuple[str, ...]) -> bool:
    """A topic's name is in the system block, so it is made only from what an owner's chats are shown anyway."""
    return not note.private and viewer_at(note.place, owners).sees_everything


def may_name_in(source: NoteRow, thought: NoteRow, owners: tuple[str, ...]) -> bool:
    """Whether a link in a note may get a thought's new words: nobody more sees them, or takes them for another's."""
    audiences = {
        "" if viewer_at(note.place, owners).sees_everything else (note.user, note.channel) for note in (source, thought)
    }
    return len(audiences) == 1 and source.shared <= thought.shared and source.private >= thought.private


def inherited_tags(sources: Iterable[NoteRow]) -> list[str]:
    return ["private"] if any(source.private for source in sources) else []


def tags_from_conversation(conversation: NoteRow) -> list[str]:
    """A thought keeps the very tag, such as `private/health`, that made its conversation private."""
    return under_tag(conversation.tags, "private") or inherited_tags([conversation])


def inherited_place(source: NoteRow) -> Place:
    """Just the part of its place that decides who sees it."""
    place = source.place
    return Place(user=place.user, channel=place.channel if place.group else "", group=place.group)

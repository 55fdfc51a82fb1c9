"""What is known of one person in their own words: the stuff of their profile, their agenda and the pages."""

import re
from datetime import datetime
from functools import cached_property

from vault_memory.index import knowing, lookup
from vault_memory.index.catalog import View
from vault_memory.index.knowing import Item, Told
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.policy import seeing
from vault_memory.policy.people import Viewer
from vault_memory.text.words import shortened
from vault_memory.vault import links
from vault_memory.vault.kinds import NoteKind
from vault_memory.vault.markdown import split_comments

LINE_CHARS = 300


class Known:
    """Nothing private, retired or taken off a page is in it."""

    def __init__(self, view: View, viewer: Viewer, now: datetime) -> None:
        self.view, self.now, self.viewer = view, now, viewer
        self.seen = seeing.visible(view.catalog, viewer, now.timestamp(), unasked=True)
        self._visible = seeing.visible_notes(view.catalog, self.seen)

    @cached_property
    def thoughts(self) -> list[Told]:
        """Oldest first."""
        return [told for told in knowing.thoughts(self.view.sql) if self.is_theirs(told.note, told.speaker)]

    @cached_property
    def thought_rows(self) -> set[int]:
        return {told.note.row for told in self.thoughts}

    @cached_property
    def items_in_notes(self) -> list[Item]:
        withdrawn = knowing.withdrawn_keys(self.view.sql)
        return [item for item in self._all_items if item.key not in withdrawn]

    @cached_property
    def item_keys(self) -> set[str]:
        """Also of those that were taken off the agenda and are still open in their notes."""
        return {item.key for item in self._all_items}

    @cached_property
    def _all_items(self) -> list[Item]:
        return [item for item in knowing.items_in_notes(self.view.sql) if self.is_theirs(item.note)]

    def written_in(self, kind: NoteKind) -> list[tuple[NoteRow, PassageRow]]:
        """The lines that they added to a page."""
        pages = [page for page in lookup.notes_of_kind(self.view.sql, kind) if page.recalled and self.is_theirs(page)]
        return [(page, line) for page in pages for line in lookup.passages_of(self.view.sql, page.row)]

    def is_theirs(self, note: NoteRow, speaker: str = "") -> bool:
        return note.row in self._visible and seeing.is_own(note, speaker, self.viewer, self.view.catalog.owners)


def fits_a_line(text: str) -> bool:
    return len(text) <= LINE_CHARS and "```" not in text


def in_a_line(text: str) -> str:
    """As plain words, with no link, escape or comment. Of a longer text, its opening."""
    words = re.sub(r"\\(?=[^\w\s])", "", links.as_words(split_comments(text)[0][: 4 * LINE_CHARS]))
    return shortened(re.sub(r"```\w*", " ", words).removeprefix("- "), LINE_CHARS)

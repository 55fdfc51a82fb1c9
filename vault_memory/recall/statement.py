"""The one test of whether two statements are the same fact: for merging, erasing and hiding repeats."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.language import LANGUAGE
from vault_memory.policy.people import person_of
from vault_memory.text.languages import has_pack, language_of, may_be_foreign
from vault_memory.text.sameness import says_the_same
from vault_memory.text.times import from_epoch
from vault_memory.text.words import rough_stems

_CUES = LANGUAGE.statements


@dataclass(frozen=True)
class Statement:
    """Some words, with the note that they stand in, who said them and when."""

    note: NoteRow
    text: str
    person: str
    at: float
    role: str = field(default="", compare=False)  # of a message

    @classmethod
    def of(cls, note: NoteRow, passage: PassageRow, owners: tuple[str, ...]) -> Self:
        return cls(note, passage.text, person_of(passage.user, passage.speaker, owners), passage.at, passage.role)

    def is_the_same_as(self, other: Self) -> bool:
        return says_the_same(self.text, other.text) and self.has_setting_of(other)

    def has_setting_of(self, other: Self) -> bool:
        """Whether both have the same subject and, if their wording depends on the date, the same day."""
        if not self.has_subject_of(other):
            return False
        return self.is_on_day_of(other) or not any(map(_may_depend_on_the_day, {self.text, other.text}))

    def is_on_day_of(self, other: Self) -> bool:
        return from_epoch(self.at).date() == from_epoch(other.at).date()

    def has_subject_of(self, other: Self) -> bool:
        """Whether both are about the same one. Where the words do not say, the title, project or tags do."""
        ours, theirs = self.note, other.note
        if self.person != other.person:
            return False
        if all(_CUES.about_me.search(text) and not _CUES.points_here.search(text) for text in (self.text, other.text)):
            return True
        if ours.project != theirs.project and ours.project and theirs.project:
            return False
        in_one_title = _title_words(ours) ^ _title_words(theirs)
        titled_apart = in_one_title and in_one_title - rough_stems(f"{self.text}\n{other.text}")
        if titled_apart and not _CUES.about_us.search(self.text):
            return False
        tagged_apart = ours.tags and theirs.tags and set(ours.tags).isdisjoint(theirs.tags)
        return not tagged_apart or bool(_CUES.has_subject.search(self.text))


@lru_cache(maxsize=256)
def _may_depend_on_the_day(text: str) -> bool:
    language = language_of(text)
    is_unread = not has_pack(language) if language.is_foreign else may_be_foreign(text)
    return is_unread or bool(language.calendar.floating.search(text.lower()))


def _title_words(note: NoteRow) -> set[str]:
    """The stems of a title that someone chose; none for a title made from the note's words."""
    return set(filter(str.isalpha, rough_stems(note.title))) if note.named and not note.is_conversation else set()

"""What a person has taken back by deleting, rewording or forgetting a thought: its sentences, and their echo."""

from collections.abc import Iterable

from vault_memory.index import lookup
from vault_memory.index.catalog import View
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.text.sameness import sentences_saying
from vault_memory.text.sentences import sentences
from vault_memory.text.words import rough_stems
from vault_memory.vault import links
from vault_memory.vault.citations import Citation, Citations, wording_of

_READ_CHARS = 600
_ECHO_CHARS = 200  # a reply this short, to nothing but withdrawn words, is about them whatever its wording


class Withdrawn:
    def __init__(self, view: View, citations: Citations) -> None:
        self._view, self._cited = view, citations.now()
        self._thoughts: dict[int, list[NoteRow]] = {}
        self._sentences: dict[PassageRow, list[str]] = {}

    def citing(self, messages: Iterable[PassageRow]) -> list[tuple[int, NoteRow]]:
        """As `lookup.citing_messages`, reading each message's once."""
        wanted = {message.row for message in messages}
        if unread := wanted - self._thoughts.keys():
            self._thoughts |= {row: [] for row in unread}
            for row, thought in lookup.citing_messages(self._view.sql, unread):
                self._thoughts[row].append(thought)
        return [(row, thought) for row in wanted for thought in self._thoughts[row]]

    def sentences_in(self, conversation: NoteRow, message: PassageRow) -> list[str]:
        if message not in self._sentences:
            self._sentences[message] = self._taken_back(conversation, message)
        return self._sentences[message]

    def _taken_back(self, conversation: NoteRow, message: PassageRow) -> list[str]:
        if message.role != "assistant":
            return self._in_source(conversation, message)
        passages = self._view.catalog.passages
        previous = passages["previous"][passages.positions([message.row])[0]]
        for asked in lookup.passages(self._view.sql, [passages["id"][previous]] if previous >= 0 else []).values():
            if taken_back := self._in_source(conversation, asked):
                is_all = len(message.text) <= _ECHO_CHARS and set(sentences(asked.text)) <= set(taken_back)
                stems = rough_stems(" ".join(taken_back))
                return [part for part in sentences(message.text) if is_all or stems & rough_stems(part)]
        return []

    def _in_source(self, conversation: NoteRow, message: PassageRow) -> list[str]:
        gone = {one.sentence for one in self._cited.of(conversation.id, message.block) if not self._stands(one)}
        found = [part for part in sentences(message.text) if wording_of(part) in gone] if gone else []
        for _, thought in self.citing([message]):
            if thought.edited or thought.status == "archived" or self._is_off(thought):
                found += source_sentences(self._view, message, thought)
        return found

    def _is_off(self, thought: NoteRow) -> bool:
        """Whether a person has taken its line off a page."""
        catalog = self._view.catalog
        return thought.row in catalog.notes["id"][catalog.withdrawn_notes].tolist()

    def _stands(self, citation: Citation) -> bool:
        """Whether its thought is there and says what it did. A merged one stands while its keeper does."""
        sql = self._view.sql
        thoughts = lookup.standing_with_id(sql, citation.thought)
        return any(wording_of(lookup.text_of(sql, row)) == citation.wording for row in thoughts)


def source_sentences(view: View, message: PassageRow, thought: NoteRow) -> list[str]:
    """The sentences that the thought came from. Its file name keeps its first words through any edit."""
    statement = lookup.text_of(view.sql, thought.row)[:_READ_CHARS]
    return sentences_saying(message.text, statement, hint=links.stem(thought.path)) or sentences(message.text)[:1]

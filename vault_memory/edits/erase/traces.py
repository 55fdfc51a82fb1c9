"""What a hard forget has to find: the things named, what was made from them, and their words wherever they recur."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from vault_memory.core.errors import InputError
from vault_memory.edits.targets import cited_message, echo_of
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.recall.reading import MessageTarget, NoteTarget, Reader, Target
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import negations
from vault_memory.text.words import UNSPACED, content_words, rough_stems, sentences_saying

FORGOTTEN = "[forgotten]"
_STATEMENT_CHARS = 600  # a longer text has sentences, such as "Thanks for your help", that others say by chance
_MADE_FROM = ("source", "derived_from", "merged_into")


@dataclass
class Traces:
    notes: dict[int, NoteRow] = field(default_factory=dict)
    # By path and block, the sentences that are to go. None at all means the whole message.
    messages: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    statements: set[str] = field(default_factory=set)  # erased where they are most of a sentence
    phrase: str = ""  # erased with every sentence that holds it

    def conversations(self) -> set[str]:
        return {path for path, _ in self.messages}

    def pattern(self, inside_words: bool = False) -> re.Pattern[str]:
        """Matches across letter case, line breaks, quote marks and the escapes that notes put in text."""
        return _pattern(frozenset({*self.statements, self.phrase} - {""}), inside_words)

    def sentences_in(self, text: str) -> list[str]:
        """ "Allergic to nuts" is no trace in "Leo is not allergic to nuts, but his EpiPen is in the blue bag"."""
        pattern, asked_for = self.pattern(), _pattern(frozenset({self.phrase} - {""}), False)
        found = [
            (part, match[0])
            for part in (sentences(text) if pattern.search(text) else ())
            if (match := pattern.search(part))
        ]
        return [part for part, words in found if asked_for.search(part) or _is_most_of(words, part)]

    def erased_from(self, text: str, parts: Iterable[str] = ()) -> str:
        kept = text
        for part in (*parts, *self.sentences_in(text)):
            kept = kept.replace(part, FORGOTTEN)
        kept = _pattern(frozenset({self.phrase} - {""}), False).sub(FORGOTTEN, kept)  # it may span two lines
        return FORGOTTEN if kept != text and not kept.replace(FORGOTTEN, "").strip(" .\n") else kept


@lru_cache(maxsize=4)
def _pattern(phrases: frozenset[str], inside_words: bool) -> re.Pattern[str]:
    def spelt(phrase: str) -> str:
        words = (
            r"\\?".join("['’]" if letter in "'’" else re.escape(letter) for letter in word) for word in phrase.split()
        )
        spaced = r"[\s>]+".join(words)
        return spaced if inside_words or UNSPACED.search(phrase) else rf"(?<![^\W_]){spaced}(?![^\W_])"

    return re.compile("|".join(map(spelt, sorted(phrases, key=len, reverse=True))) or "(?!)", re.IGNORECASE)


def _is_most_of(words: str, sentence: str) -> bool:
    same_sense = negations(words) == negations(sentence)
    return same_sense and 2 * len(rough_stems(words)) >= len(rough_stems(sentence))


def checked_phrase(phrase: object) -> str:
    if not isinstance(phrase, str) or not 2 <= len(phrase.strip()) <= 1000 or not content_words(phrase):
        raise InputError("the phrase must have 2 to 1,000 characters, and a word that is not as common as 'the'")
    return phrase.strip()


def follow(reader: Reader, target: Target, traces: Traces) -> None:
    """Adds a note or message, and all that shares its fate."""
    sql, note = reader.view.sql, target.note
    if isinstance(target, MessageTarget):
        if traces.messages.get((note.path, target.block)) == []:
            return
        traces.messages[note.path, target.block] = []
        _add_statements(target.message.text, traces)
        _follow_echo(reader, target, rough_stems(target.message.text), traces)
    elif note.row in traces.notes:
        return
    else:
        traces.notes[note.row] = note
        if not note.is_conversation:
            _follow_sources(reader, note, traces)
    made = [link.note for link in lookup.links_to(sql, [note.row], *_MADE_FROM) if target.block in ("", link.block)]
    for other in lookup.notes(sql, made).values():
        if other.generated:
            follow(reader, NoteTarget(other), traces)


def _follow_sources(reader: Reader, note: NoteRow, traces: Traces) -> None:
    sql = reader.view.sql
    text = lookup.text_of(sql, note.row)
    _add_statements(text, traces)
    stems = rough_stems(text[:5000])
    for link in lookup.links_from(sql, [note.row], "attachment", "source"):
        other = lookup.notes(sql, [link.target]).get(link.target)
        if other and link.kind == "attachment" and other.generated:
            follow(reader, NoteTarget(other), traces)
        elif link.kind == "source" and link.passage:
            source = cited_message(reader, link)
            said = source.message.text
            _add_sentences(source, sentences_saying(said, stems) or sentences(said), traces)
            _follow_echo(reader, source, stems, traces)


def _follow_echo(reader: Reader, said: MessageTarget, stems: set[str], traces: Traces) -> None:
    for reply in echo_of(reader, said):
        parts = sentences(reply.message.text)
        if len(reply.message.text) > _STATEMENT_CHARS:
            parts = [part for part in parts if rough_stems(part) & stems]
        _add_sentences(reply, parts, traces)


def _add_sentences(said: MessageTarget, parts: list[str], traces: Traces) -> None:
    key = said.note.path, said.block
    if parts and traces.messages.get(key) != []:
        traces.messages[key] = [*traces.messages.get(key, []), *parts]


def _add_statements(text: str, traces: Traces) -> None:
    if len(text) <= _STATEMENT_CHARS:
        parts = (re.sub(r"\\(?=\W)", "", part).rstrip(".!?。") for part in sentences(text))
        traces.statements.update(part for part in parts if len(content_words(part)) > 1)

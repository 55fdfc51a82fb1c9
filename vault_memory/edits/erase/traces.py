"""What a hard forget has to find: the things named, what was made from them, and their words wherever they recur."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from urllib.parse import unquote

from vault_memory.core.errors import InputError
from vault_memory.edits.inputs import cited_message, echo_of
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import UNSPACED, fold
from vault_memory.policy import changing
from vault_memory.recall.reading import MessageTarget, NoteTarget, Reader, Target
from vault_memory.recall.statement import Statement
from vault_memory.storage.database import Sql
from vault_memory.text.sameness import says_the_same, sentences_saying, wording
from vault_memory.text.sentences import sentences
from vault_memory.text.words import content_words, rough_stems
from vault_memory.vault import links

FORGOTTEN = "[forgotten]"
_STATEMENT_CHARS = 600  # a longer text has sentences, such as "Thanks for your help", that others say by chance
_SHORT_PROPERTY = re.compile(r"^(?=.{,20}$)[\w ]+: .*", re.MULTILINE)  # many notes have `rating: 3`
_IN_A_WORD = r"[^\W_]|[\u0300-\u036f]"
_MARKUP = r"(?:\]\([^\s)]{0,200}\)|[][*_~=`]){0,6}"  # as where half of a name is bold, or a link
_INVISIBLE = re.compile("[*\xad\u200b-\u200f\u2060\ufeff]")
_READ_CHARS = 5000
_ALIKE_CHARS, _MOST_ALIKE = 200, 10
_MADE_FROM = ("source", "derived_from", "merged_into")


@dataclass
class Traces:
    owners: tuple[str, ...]
    phrase: str = ""  # erased with every sentence that holds it
    notes: dict[int, NoteRow] = field(default_factory=dict)
    # By path and block, the sentences that are to go. None at all means the whole message.
    messages: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    statements: set[Statement] = field(default_factory=set)  # erased wherever they recur as the same fact
    # An earlier version goes only where it was said before it was replaced. Said since, it holds again.
    until: dict[Statement, float] = field(default_factory=dict)
    said_back: set[Statement] = field(default_factory=set)  # in a user's mouth, their "you" is someone else
    alike: dict[str, str] = field(default_factory=dict)  # by path, a sentence with all of a statement's telling words
    left_alone: dict[str, None] = field(default_factory=dict)  # the paths of earlier versions that a person wrote

    def conversations(self) -> set[str]:
        return {path for path, _ in self.messages}

    def pattern(self) -> re.Pattern[str]:
        """Matches across letter case, line breaks, quote marks, markup and the escapes that notes put in text."""
        return _pattern(self._phrases(), False)

    def is_hinted_in(self, text: str) -> bool:
        return is_hinted(self._phrases(), text)

    def add_wording(self, erased: Statement, text: str) -> None:
        """It reaches as far as the statement does."""
        if (reworded := replace(erased, text=text)) not in self.statements:
            self.statements.add(reworded)
            if erased in self.said_back:
                self.said_back.add(reworded)
            if erased in self.until:
                self.until[reworded] = self.until[erased]

    def reaches(self, erased: Statement, said: Statement) -> bool:
        if said.role == "user" and erased in self.said_back:
            return False
        return said.at <= self.until.get(erased, said.at)

    def sentences_in(self, said: Statement) -> list[str]:
        """Its sentences that hold the phrase, or that are the same fact as one that is being erased."""
        erased = [one for one in self.statements if self.reaches(one, said)]
        return [
            part
            for part in self._holding_words(said.text)
            if self.has_phrase(part) or any(map(replace(said, text=_bare(part)).is_the_same_as, erased))
        ]

    def is_listed_in(self, line: str) -> bool:
        """For a line of a page or report, which only repeats what stands elsewhere."""
        same = (says_the_same(_bare(part), said.text) for part in self._holding_words(line) for said in self.statements)
        return any(same)

    def erased_from(self, said: Statement, parts: Iterable[str] = ()) -> str:
        kept = said.text
        for part in (*parts, *self.sentences_in(said)):
            kept = kept.replace(part, f"| {FORGOTTEN} |" if re.fullmatch(r"\|.*\|", part) else FORGOTTEN)
        kept = self._phrase().sub(FORGOTTEN, kept)  # it may span two lines
        return FORGOTTEN if kept != said.text and not kept.replace(FORGOTTEN, "").strip(" .\n") else kept

    def has_phrase(self, text: str) -> bool:
        return bool(self._phrase().search(text))

    def _phrases(self) -> frozenset[str]:
        return frozenset({self.phrase, *(said.text for said in self.statements)} - {""})

    def _phrase(self) -> re.Pattern[str]:
        return _pattern(frozenset({self.phrase} - {""}), False)

    def _holding_words(self, text: str) -> list[str]:
        pattern = self.pattern()
        return list(filter(pattern.search, sentences(text))) if pattern.search(text) else []


@lru_cache(maxsize=4)
def _pattern(phrases: frozenset[str], inside_words: bool) -> re.Pattern[str]:
    def spelt(phrase: str) -> str:
        words = (r"[\\\xad]?".join(map(_spellings, word)) for word in unicodedata.normalize("NFC", phrase).split())
        return rf"{_MARKUP}[\s>]+{_MARKUP}".join(words)

    alternatives = []
    longest_first = sorted(phrases, key=len, reverse=True)
    for is_bounded, some in groupby(longest_first, lambda phrase: not (inside_words or UNSPACED.search(phrase))):
        either = "|".join(map(spelt, some))  # under one look behind, since that is tried at every letter of the vault
        alternatives.append(f"(?<!{_IN_A_WORD})(?:{either})(?!{_IN_A_WORD})" if is_bounded else either)
    return re.compile("|".join(alternatives) or "(?!)", re.IGNORECASE)


def is_hinted(phrases: frozenset[str], text: str) -> bool:
    """Whether it has one of them even loosely: inside longer words, with other accents, or as in a URL."""
    return bool(_loose_pattern(phrases).search(_loosely(text)))


@lru_cache(maxsize=1)
def _loose_pattern(phrases: frozenset[str]) -> re.Pattern[str]:
    return _pattern(frozenset(map(_loosely, phrases)), True)


def _loosely(text: str) -> str:
    return fold(_INVISIBLE.sub("", unquote(text)))


def _spellings(letter: str) -> str:
    """macOS writes an accent apart from its letter."""
    if (apart := unicodedata.normalize("NFD", letter)) != letter:
        return f"(?:{letter}|{re.escape(apart)})"
    return "['’]" if letter in "'’" else re.escape(letter)


def _bare(sentence: str) -> str:
    """Without Markdown's escapes and list marks, and without a full stop."""
    return re.sub(r"\\(?=\W)|^(?:[-*>]|\d+\.) ", "", sentence).rstrip(".!。")


def checked_phrase(phrase: object) -> str:
    if not isinstance(phrase, str) or not 2 <= len(phrase.strip()) <= 1000 or not content_words(phrase, LANGUAGE):
        raise InputError("the phrase must have 2 to 1,000 characters, and a word that is not as common as 'the'")
    return phrase.strip()


def follow(reader: Reader, target: Target, traces: Traces) -> None:
    """Adds a note or message, and all that shares its fate."""
    sql, note = reader.view.sql, target.note
    if isinstance(target, MessageTarget):
        if traces.messages.get((note.path, target.block)) == []:
            return
        traces.messages[note.path, target.block] = []
        _add_statements(Statement.of(note, target.message, traces.owners), traces)
        _follow_echo(reader, target, sentences(target.message.text), rough_stems(target.message.text), traces)
    elif note.row in traces.notes:
        return
    else:
        traces.notes[note.row] = note
        if not note.is_conversation:
            _follow_sources(reader, note, traces)
            _follow_earlier_versions(reader, note, traces)
    made = [link.note for link in lookup.links_to(sql, [note.row], *_MADE_FROM) if target.block in ("", link.block)]
    for other in lookup.notes(sql, made).values():
        if other.generated:
            follow(reader, NoteTarget(other), traces)


def add_rewordings(sql: Sql, traces: Traces) -> None:
    """Adds each other wording in which the vault has one of the same facts: "I do not" for "I don't"."""
    by_stem, alike = defaultdict(list), list[Statement]()
    forms = [(form, erased) for erased in traces.statements for form in {erased.text, wording(erased.text).text}]
    for form, erased in forms:
        for stem in (own := rough_stems(form)):
            by_stem[stem].append((own, erased))
    for text, places in _sentences_of(sql, lookup.passages_with_half_of(sql, {form for form, _ in forms}), traces):
        stems = rough_stems(text)
        for own, erased in {found for stem in stems for found in by_stem.get(stem, ())}:
            if 2 * len(own & stems) >= len(own):
                reached = [said for said in places if said.person == erased.person and traces.reaches(erased, said)]
                if reached and says_the_same(text, erased.text) and any(map(erased.has_setting_of, reached)):
                    traces.add_wording(erased, text)
                elif own <= stems and len(text) <= _ALIKE_CHARS and (len(own) > 1 or wording(text).persons):
                    alike += reached
    alike.sort(key=lambda said: (len(said.text), said.note.path))  # the shortest say least besides
    erased_texts = {erased.text for erased in traces.statements}
    for said in alike:
        if said.text not in erased_texts and len(traces.alike) < _MOST_ALIKE:
            traces.alike.setdefault(said.note.path, said.text)


def _sentences_of(sql: Sql, passages: list[PassageRow], traces: Traces) -> Iterable[tuple[str, list[Statement]]]:
    """Each once, with every place where it stands."""
    notes, found = lookup.notes(sql, {passage.note for passage in passages}), defaultdict(list)
    for passage in passages:
        whole = Statement.of(notes[passage.note], passage, traces.owners)
        for part in map(_bare, sentences(passage.text)):
            found[part].append(replace(whole, text=part))
    return found.items()


def _follow_sources(reader: Reader, note: NoteRow, traces: Traces) -> None:
    sql = reader.view.sql
    whole = statement_of(sql, note, traces.owners)
    _add_statements(whole if note.origin else replace(whole, text=_SHORT_PROPERTY.sub("", whole.text)), traces)
    text = whole.text[:_READ_CHARS]
    for link in lookup.links_from(sql, [note.row], "attachment", "source"):
        other = lookup.notes(sql, [link.target]).get(link.target)
        if other and link.kind == "attachment" and other.generated:
            follow(reader, NoteTarget(other), traces)
        elif link.kind == "source" and link.passage:
            source = cited_message(reader, link)
            parts = sentences_saying(source.message.text, text, hint=links.stem(note.path))
            parts = parts or sentences(source.message.text)
            _add_sentences(source, parts, traces)
            _follow_echo(reader, source, parts, rough_stems(" ".join([text, *parts])), traces)


def _follow_earlier_versions(reader: Reader, note: NoteRow, traces: Traces) -> None:
    sql, known = reader.view.sql, set(traces.statements)
    for link in lookup.links_from(sql, [note.row], "supersedes"):
        if not reader.sees(link.target):
            continue
        earlier = lookup.notes(sql, [link.target])[link.target]
        target = cited_message(reader, link) if link.passage and earlier.is_conversation else NoteTarget(earlier)
        message = target.message if isinstance(target, MessageTarget) else None
        if not changing.may_erase_earlier(reader.viewer, note, earlier, message, traces.owners):
            traces.left_alone[earlier.path] = None
        elif isinstance(target, MessageTarget) and len(sentences(target.message.text)) > 1:
            parts = sentences_saying(target.message.text, lookup.text_of(sql, note.row)[:_READ_CHARS])
            _add_sentences(target, parts, traces)
            _follow_echo(reader, target, parts, rough_stems(" ".join(parts)), traces)
            if not parts:
                traces.left_alone[earlier.path] = None
        else:
            follow(reader, target, traces)
    traces.until |= dict.fromkeys(traces.statements - known - traces.until.keys(), note.at)


def statement_of(sql: Sql, note: NoteRow, owners: tuple[str, ...]) -> Statement:
    """All that a note says."""
    return replace(Statement.of(note, lookup.passages_of(sql, note.row)[0], owners), text=lookup.text_of(sql, note.row))


def _follow_echo(reader: Reader, said: MessageTarget, erased: list[str], stems: frozenset[str], traces: Traces) -> None:
    """A short reply to nothing but the erased sentences goes whole. Any other loses the sentences that repeat them."""
    for reply in echo_of(reader, said):
        parts = sentences(reply.message.text)
        if len(reply.message.text) > _STATEMENT_CHARS or not set(sentences(said.message.text)) <= set(erased):
            parts = [part for part in parts if rough_stems(part) & stems]
        _add_sentences(reply, parts, traces)


def _add_sentences(said: MessageTarget, parts: list[str], traces: Traces) -> None:
    key = said.note.path, said.block
    if parts and traces.messages.get(key) != []:
        traces.messages[key] = [*traces.messages.get(key, []), *parts]


def _add_statements(said: Statement, traces: Traces) -> None:
    """A sentence with one telling word may recur by chance, as "I agree" does, unless it is all that a note says."""
    if len(said.text) <= _STATEMENT_CHARS:
        is_a_fact = not said.note.is_conversation and len(sentences(said.text)) == 1 and wording(said.text).persons
        fewest_words = 1 if is_a_fact else 2
        for part in map(_bare, sentences(said.text)):
            for form in (part, *_said_back(part)):
                if len(content_words(form)) >= fewest_words and not traces.has_phrase(form):  # that goes in any case
                    traces.statements.add(statement := replace(said, text=form))
                    if form != part:
                        traces.said_back.add(statement)


def _said_back(sentence: str) -> list[str]:
    """Each time that a fact was recalled, a reply may have put it to the user: "you are allergic to nuts"."""
    said_back = sentence
    for cue, form in LANGUAGE.grammar.addressed:
        said_back = cue.sub(form, said_back)
    return [said_back, *(cue.sub(form, said_back) for cue, form in LANGUAGE.grammar.contracted)]

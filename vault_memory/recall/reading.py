"""Reading by name rather than by question: one note with its links and history, or a list of notes."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

import numpy as np

from vault_memory.core.errors import InputError, NotFoundError
from vault_memory.core.results import Given, Note
from vault_memory.index import lookup
from vault_memory.index.catalog import View
from vault_memory.index.live import Index
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.policy import people, seeing
from vault_memory.policy.people import Viewer
from vault_memory.recall.filters import Filters
from vault_memory.recall.items import message_ref, status_of
from vault_memory.storage.database import healing
from vault_memory.storage.state import TURNS_KEPT, GivenTurn, State
from vault_memory.text import times
from vault_memory.text.attribution import said_by, with_label
from vault_memory.text.digest import digest
from vault_memory.text.times import from_epoch
from vault_memory.text.words import shortened, storable
from vault_memory.vault.folder import Vault
from vault_memory.vault.links import name_key
from vault_memory.vault.markdown import section_of, split_comments
from vault_memory.vault.note import parse
from vault_memory.vault.page import without_record

_LISTED_CHARS = 200
_MAX_LINKS = 100
_OPENING_PASSAGES = 10
_VERSIONS = ("supersedes", "merged_into")


@dataclass(frozen=True)
class NoteTarget:
    note: NoteRow
    block = ""


@dataclass(frozen=True)
class MessageTarget:
    note: NoteRow
    message: PassageRow

    @property
    def block(self) -> str:
        return self.message.block


Target = NoteTarget | MessageTarget  # what an id means


class Reader:
    """The vault as one viewer may see it, history included. What they may not see does not exist."""

    def __init__(self, view: View, viewer: Viewer, now: datetime) -> None:
        self.view, self.viewer, self._now = view, viewer, now.timestamp()
        self._seen = seeing.visible(view.catalog, viewer, self._now, history=True)
        self._sees = seeing.readable(view.catalog, viewer, self._seen)

    def sees(self, note: int) -> bool:
        return note > 0 and self._sees(note)

    def passages(self, note: NoteRow, block: str | None = None) -> list[PassageRow]:
        passages = lookup.passages_of(self.view.sql, note.row, block)
        seen = self._seen[self.view.catalog.passages.positions([passage.row for passage in passages])]
        return [passage for passage, shown in zip(passages, seen, strict=True) if shown]

    def find(self, reference: str) -> Target:
        if not isinstance(reference, str) or not reference.strip():
            raise InputError("an id must be a non-empty string")
        name, _, block = storable(reference[:2000]).strip().removeprefix("[[").removesuffix("]]").partition("^")
        notes = [note for note in lookup.notes_named(self.view.sql, name.removesuffix("#")) if self.sees(note.row)]
        if len(notes) > 1:
            choices = ", ".join(f"{note.id} ({note.path})" for note in notes[:10])
            raise InputError(f"{name!r} could mean several notes; use one of these ids: {choices}")
        messages = self.passages(notes[0], block) if notes and block else []
        if not notes or (block and not messages):
            raise NotFoundError(
                f"no note or message has the id or name {shortened(reference, 80)!r}; search to find it"
            )
        return MessageTarget(notes[0], messages[0]) if messages else NoteTarget(notes[0])

    def find_section(self, reference: str) -> tuple[Target, str]:
        """As `find`, but it also takes `Note#Heading` and a link's label. Returns the heading too."""
        try:
            return self.find(reference), ""
        except NotFoundError:
            name, heading = _name_and_heading(reference)
            if not name or name == reference or "^" in name:
                raise
            target = self.find(name)
            if target.note.is_conversation and heading.startswith("^"):
                raise
            return target, heading

    def linking_to_unwritten(self, reference: str) -> list[NoteRow]:
        """The notes that link to a name which no note has."""
        if not seeing.may_see_files(self.viewer):  # that a name is free would tell which others are taken
            return []
        found = lookup.unresolved_links_to(self.view.sql, storable(_name_and_heading(reference)[0]))
        linking = lookup.notes(self.view.sql, {link.note for link in found if self.sees(link.note)})
        return sorted(linking.values(), key=lambda note: note.path)

    def unwritten(self, reference: str) -> Note | None:
        linking = self.linking_to_unwritten(reference)
        name, backlinks = _name_and_heading(reference)[0], [self.summary(note) for note in linking[:_MAX_LINKS]]
        if not backlinks:
            return None
        return replace(_unwritten(name, min(note.at for note in backlinks)), backlinks=backlinks)

    def unwritten_links(self, note: NoteRow) -> list[Note]:
        found = lookup.links_from(self.view.sql, [note.row]) if seeing.may_see_files(self.viewer) else []
        names = {name_key(link.written): link.written for link in found if not link.target}
        return [_unwritten(name, from_epoch(note.at)) for name in list(names.values())[:_MAX_LINKS]]

    def summary(self, note: NoteRow, block: str = "") -> Note:
        """Of the message with this block, if it is there to be seen, else of the note."""
        message = next(iter(self.passages(note, block)), None) if block else None
        first = message or self._opening(note)
        shows_name = seeing.may_see_name(note, self.viewer)
        return Note(
            id=message_ref(note, message.block if message else ""),
            path=note.path if shows_name else "",
            text=shortened(first.text, _LISTED_CHARS) if first else "",
            title=note.title if shows_name else "",
            type="message" if message else note.type,
            tags=note.tags,
            at=from_epoch(message.at if message else note.at),
            status=status_of(self.view, note, self._now, message),
            guest=self.guest_behind(note, message),
            others=message.others if message else "",
            is_date_guessed=bool(note.is_date_guessed),
        )

    def _opening(self, note: NoteRow) -> PassageRow | None:
        """A conversation's first message, unless someone has written above it."""
        passages = lookup.first_passages(self.view.sql, note.row, _OPENING_PASSAGES)
        seen = self._seen[self.view.catalog.passages.positions([passage.row for passage in passages])]
        shown = [passage for passage, is_seen in zip(passages, seen, strict=True) if is_seen]
        return next((one for one in shown if not one.is_message or not self.guest_behind(note, one)), None)

    def guest_behind(self, note: NoteRow, message: PassageRow | None) -> str:
        return people.guest_behind((message or note).user, note.in_group, self.viewer, self.view.catalog.owners)

    def links(self, target: Target) -> list[Note]:
        if isinstance(target, MessageTarget):
            return [self.summary(target.note)]
        found = [link for link in lookup.links_from(self.view.sql, [target.note.row]) if self.sees(link.target)]
        notes = lookup.notes(self.view.sql, {link.target for link in found})
        ends = list(dict.fromkeys((link.target, link.block) for link in found))
        return [self.summary(notes[note], block) for note, block in ends[:_MAX_LINKS]]

    def backlinks(self, target: Target) -> list[Note]:
        """Those of the notes that were merged into it too."""
        found = lookup.links_to(self.view.sql, [target.note.row])
        found += lookup.links_to(self.view.sql, [link.note for link in found if link.kind == "merged_into"])
        rows = {link.note for link in found if self.sees(link.note) and target.block in ("", link.block)}
        notes = sorted(lookup.notes(self.view.sql, rows - {target.note.row}).values(), key=lambda note: note.path)
        return [self.summary(note) for note in notes[:_MAX_LINKS]]

    def history(self, target: Target) -> list[Note]:
        """Every version of a fact, oldest first; empty if it has only ever had one."""
        reached = {(target.note.row, target.block)}
        frontier = set(reached)
        while frontier and len(reached) < _MAX_LINKS:
            rows = {note for note, _ in frontier}
            found = lookup.links_from(self.view.sql, rows, *_VERSIONS) + lookup.links_to(
                self.view.sql, rows, *_VERSIONS
            )
            pairs = [{(link.note, ""), (link.target, link.block)} for link in found]
            frontier = {end for pair in pairs if pair & frontier for end in pair if self.sees(end[0])} - reached
            reached |= frontier
        notes = lookup.notes(self.view.sql, {note for note, _ in reached})
        versions = [self.summary(notes[note], block) for note, block in reached]
        return sorted(versions, key=lambda note: (note.at, not note.status, note.path)) if len(versions) > 1 else []


def _unwritten(name: str, first_linked: datetime) -> Note:
    return Note("", "", "", name, "note", [], first_linked, "not written yet", is_date_guessed=True)


def _name_and_heading(reference: str) -> tuple[str, str]:
    name, _, heading = reference[:2000].strip().removeprefix("[[").removesuffix("]]").partition("|")[0].partition("#")
    return name.strip(), heading.strip()


def version_of(text: str) -> str:
    return digest(text, length=8)


@healing
def read(index: Index, vault: Vault, reference: str, viewer: Viewer, now: datetime, unwritten: bool = False) -> Note:
    with index.current() as view:
        reader = Reader(view, viewer, now)
        try:
            target, heading = reader.find_section(reference)
        except NotFoundError:
            if unwritten and (linked_to := reader.unwritten(reference)):
                return linked_to
            raise
        note, version = target.note, ""
        if isinstance(target, MessageTarget):
            text = target.message.text
        elif note.is_conversation:
            text = "\n\n".join(_as_transcript(reader, note, passage) for passage in reader.passages(note))
        else:
            written = vault.read(note.path)
            document = parse(note.path, written)
            shown = [passage for passage in document.passages if not passage.is_aside]
            plain = without_record(document.body) if note.kind.is_shared_page else document.plain_body
            body = bare = plain if shown == document.passages else split_comments(plain)[0]
            if seeing.may_see_comments(viewer):
                body = plain
            properties = [passage.text for passage in shown[-1:] if passage.text not in bare and document.properties]
            text, version = "\n\n".join([body, *properties]).strip("\n"), version_of(written)
            if heading:  # with no version, so that a part cannot be written back as the whole
                text, version = (
                    section_of(note.title if seeing.may_see_name(note, viewer) else note.id, body, heading),
                    "",
                )
        links, backlinks, history = reader.links(target), reader.backlinks(target), reader.history(target)
        links += reader.unwritten_links(note) if unwritten and not target.block else []
        summary = reader.summary(note, target.block)
        return replace(summary, text=text, version=version, links=links, backlinks=backlinks, history=history)


@healing
def opening_words(index: Index, references: list[str], viewer: Viewer) -> str:
    with index.current() as view:
        reader = Reader(view, viewer, times.now())
        return "\n".join(reader.summary(target.note, target.block).text for target in map(reader.find, references))


def given(index: Index, state: State, turns: int) -> list[Given]:
    """Oldest first. What has been erased since is left out."""
    if isinstance(turns, bool) or not isinstance(turns, int) or not 1 <= turns <= TURNS_KEPT:
        raise InputError(f"turns must be a whole number from 1 to {TURNS_KEPT}, not {turns!r}")
    log, found = state.given(), []
    with index.current() as view:
        reader = Reader(view, people.OWNER, times.now())
        messages = _messages_of(reader, log, {conversation for _, conversation, _ in log[-turns:]})
        for at, conversation, items in log[-turns:]:
            notes = [note for identity, line in items for note in _as_it_reads(reader, identity, line)]
            found.append(Given(from_epoch(at), conversation, shortened(messages[at], _LISTED_CHARS), notes))
    return found


def _messages_of(reader: Reader, log: list[GivenTurn], conversations: set[str]) -> dict[float, str]:
    """By the time of each turn, the message that was saved between it and the next, if any was."""
    messages = {}
    for conversation in conversations:
        notes = lookup.notes_with_id(reader.view.sql, conversation)
        unmatched = [said for note in notes for said in reader.passages(note) if said.role == "user"]
        for at, until in pairwise([*(at for at, own, _ in log if own == conversation), math.inf]):
            unmatched = [said for said in unmatched if said.at >= int(at)]  # a message's time is in whole seconds
            messages[at] = unmatched.pop(0).text if unmatched and unmatched[0].at <= until else ""
    return messages


def _as_it_reads(reader: Reader, identity: str, line: int) -> Iterator[Note]:
    with suppress(NotFoundError):
        target = reader.find(identity)
        summary = reader.summary(target.note, target.block)
        passages = [] if target.block else [one for one in reader.passages(target.note) if one.line == line]
        yield replace(summary, text=shortened(passages[0].text, _LISTED_CHARS)) if passages else summary


@healing
def last_asked(index: Index, conversation: str, viewer: Viewer) -> list[str]:
    """The user's latest messages in a conversation, the last one first."""
    with index.view() as view:
        reader = Reader(view, viewer, times.now())
        said = [one for note in lookup.notes_with_id(view.sql, conversation) for one in reader.passages(note)]
        return [one.text for one in reversed(said[-10:]) if one.role == "user"]


def _as_transcript(reader: Reader, note: NoteRow, said: PassageRow) -> str:
    if not said.is_message:
        return said.text
    who = with_label(said_by(said.role, said.speaker, reader.guest_behind(note, said)), said.others)
    who += " (archived)" if said.archived else ""
    quoted = re.sub("(?m)^", "> ", said.text)
    return f"{who}, {from_epoch(said.at):%Y-%m-%d %H:%M}, id {message_ref(note, said.block)}\n{quoted}"


def recent(
    index: Index, viewer: Viewer, now: datetime, filters: Filters, limit: int, history: bool, topic: str | None
) -> list[Note]:
    """Newest first. Conversations, topics and handoffs are listed only when a filter asks for them."""
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise InputError(f"limit must be a whole number from 1, not {limit!r}")
    with index.current() as view:
        catalog, reader = view.catalog, Reader(view, viewer, now)
        seen = seeing.visible(catalog, viewer, now.timestamp(), history or filters.asks_for_history)
        filters.narrow(view, seen)
        if not filters.fields.keys() & {"type", "source", "folder", "speaker"}:
            seen &= (catalog.passages["role"] == 0) & seeing.recallable(catalog)
        if topic is not None:
            named = next((row.id for row in lookup.topics_named(view.sql, topic)), topic)
            members = [link.target for link in lookup.links_from(view.sql, [reader.find(named).note.row])]
            seen &= np.isin(catalog.notes["id"], members)[catalog.passages["note"]]
        among = np.flatnonzero(seen)
        newest = among[np.lexsort((catalog.passages["tiebreak"][among], -catalog.passages["at"][among]))]
        rows = list(dict.fromkeys(catalog.notes["id"][catalog.passages["note"][newest]].tolist()))[:limit]
        notes = lookup.notes(view.sql, rows)
        return [reader.summary(notes[row]) for row in rows]

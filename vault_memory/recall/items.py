"""A ranked passage together with its note."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from vault_memory.core.results import Hit
from vault_memory.index import lookup
from vault_memory.index.catalog import View
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.policy import people, seeing
from vault_memory.policy.people import Viewer
from vault_memory.text.sentences import pieces
from vault_memory.text.times import from_epoch
from vault_memory.text.traits import negations
from vault_memory.text.words import rough_stems

OVERTAKE = 0.01  # enough to put one item just ahead of another
COMPARED_CHARS = 600
NEGATED = "¬"  # among stems, stands for any negation
_recent_pieces = lru_cache(maxsize=128)(pieces)  # asked for often; not kept on the item, whose text folding changes


@dataclass(eq=False)
class Item:
    position: int
    passage: PassageRow
    note: NoteRow
    traits: int
    score: float = 0.0
    piece: int = 0
    why: dict[str, float] = field(default_factory=dict)
    status: str = ""
    is_update: bool = False  # it was moved ahead of a statement that it updates or corrects
    is_the_latest: bool = False  # and it is known to replace that
    is_repeat: bool = False
    is_close: bool = True
    is_second_hand: bool = False  # the assistant's word on something that the user has told it
    is_withdrawn: bool = False  # what matched in it is the source of a thought that was changed or deleted since
    corrects: str = ""  # the message before it, if it puts that right
    said_in: str = ""  # the message or sentence that this thought was cut from, if that says more
    guest: str = ""
    shows_name: bool = True
    thoughts: list[NoteRow] = field(default_factory=list)
    source: "Item | None" = None  # the message that this thought stands for

    @property
    def id(self) -> str:
        return message_ref(self.note, self.passage.block)

    @property
    def at(self) -> float:
        """When it was said or, for a thought that a person has corrected, when they did."""
        return max(self.passage.at, self.note.modified) if self.note.reworded else self.passage.at

    @property
    def from_assistant(self) -> bool:
        return self.passage.role == "assistant"

    @property
    def pieces(self) -> list[str]:
        return _recent_pieces(self.passage.text)

    @property
    def closest_piece(self) -> str:
        """The part of its text that is most like the question."""
        return self.pieces[min(self.piece, len(self.pieces) - 1)]

    @cached_property
    def words(self) -> set[str]:
        return set(self.passage.text[:COMPARED_CHARS].lower().replace(".", " ").split())

    @cached_property
    def stems(self) -> frozenset[str]:
        text = self.passage.text[:COMPARED_CHARS]
        return rough_stems(text) | ({NEGATED} if negations(text) else set())

    def move_to(self, score: float, reason: str) -> None:
        self.why[reason] = self.why.get(reason, 0.0) + score - self.score
        self.score = score

    def overtake(self, other: "Item", reason: str, is_sure: bool = True) -> None:
        """Goes just ahead of an item that it updates or, if that is not sure, may."""
        self.move_to(other.score + OVERTAKE, reason)
        self.is_update, self.is_the_latest = True, self.is_the_latest or is_sure

    def show_to(self, viewer: Viewer, owners: tuple[str, ...]) -> None:
        self.guest = people.guest_behind(self.passage.user, self.note.in_group, viewer, owners)
        self.shows_name = seeing.may_see_name(self.note, viewer)

    def hit(self) -> Hit:
        note, said = self.note, self.passage
        return Hit(
            id=self.id,
            path=note.path if self.shows_name else "",
            text=said.text,
            message_id=said.message_id,
            score=round(self.score, 3),
            at=from_epoch(self.at),
            title=note.title if self.shows_name else "",
            type="message" if said.is_message else note.type,
            role=said.role,
            speaker=said.speaker,
            status=self.status,
            line=said.line,
            why={name: round(part, 3) for name, part in self.why.items() if abs(part) >= 0.0005},
            guest=self.guest,
            others=said.others,
            is_date_guessed=bool(note.is_date_guessed),
            is_close=self.is_close,
        )


def message_ref(note: NoteRow, block: str) -> str:
    return f"{note.id}^{block}" if block else note.id


def load_items(view: View, positions: Iterable[int]) -> list[Item]:
    ids = {int(position): int(view.catalog.passages["id"][position]) for position in positions}
    if not ids:
        return []
    passages = lookup.passages(view.sql, ids.values())
    notes = lookup.notes(view.sql, {passage.note for passage in passages.values()})
    return [
        Item(position, passages[row], notes[passages[row].note], int(view.catalog.passages["traits"][position]))
        for position, row in ids.items()
        if row in passages
    ]


def listed_in(items: list[Item], item: Item) -> Item:
    """The list's own copy of the item. If it has none, this one is added, with no score yet."""
    listed = next((other for other in items if other.position == item.position), item)
    if listed not in items:
        listed.score = min((other.score for other in items), default=0) - OVERTAKE
        listed.why = {"found from another hit": listed.score}
        items.append(listed)
    return listed


def status_of(view: View, note: NoteRow, now: float, passage: PassageRow | None = None) -> str:
    """Why something is history; empty if it is in use."""
    catalog = view.catalog
    if passage and passage.archived:
        return "archived"
    if note.status:
        return note.status
    if note.row in catalog.notes["id"][catalog.superseded_notes]:
        return "superseded"
    if passage and passage.row in catalog.passages["id"][catalog.superseded_passages]:
        return "superseded"
    return "expired" if note.expires and note.expires <= now else ""

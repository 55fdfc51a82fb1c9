"""A ranked passage together with its note."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from vault_memory.index import lookup
from vault_memory.index.live import View
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.results import Hit
from vault_memory.text.times import from_epoch
from vault_memory.text.traits import NEGATION
from vault_memory.text.words import rough_stems


@dataclass(eq=False)
class Item:
    position: int
    passage: PassageRow
    note: NoteRow
    traits: int
    score: float = 0.0
    relevance: float = 0.0
    piece: int = 0
    why: dict[str, float] = field(default_factory=dict)
    corrected: bool = False  # a note that was made from this message has been edited since
    thoughts: list[NoteRow] = field(default_factory=list)
    source: "Item | None" = None  # the message that this thought stands for

    @property
    def id(self) -> str:
        return message_ref(self.note, self.passage.block)

    @property
    def at(self) -> float:
        return max(self.passage.at, self.note.modified) if self.note.edited else self.passage.at

    @property
    def from_assistant(self) -> bool:
        return self.passage.role == "assistant"

    @property
    def is_update(self) -> bool:
        return any(reason.endswith("an earlier hit") for reason in self.why)

    @cached_property
    def words(self) -> set[str]:
        return set(self.passage.text[:600].lower().replace(".", " ").split())

    @cached_property
    def stems(self) -> set[str]:
        text = self.passage.text[:600]
        return rough_stems(text) | ({"not"} if NEGATION.search(text.lower()) else set())

    def move_to(self, score: float, reason: str) -> None:
        self.why[reason] = self.why.get(reason, 0.0) + score - self.score
        self.score = score

    def hit(self, status: str) -> Hit:
        note, said = self.note, self.passage
        why = {name: round(part, 3) for name, part in self.why.items() if abs(part) >= 0.0005}
        return Hit(
            self.id, note.path, said.text, said.message_id, round(self.score, 3), from_epoch(self.at), note.title,
            "message" if said.block else note.type, said.role, said.speaker, status, said.line, why,
        )  # fmt: skip


def message_ref(note: NoteRow, block: str) -> str:
    return f"{note.id}^{block}" if block else note.id


def load_items(view: View, positions: Iterable[int]) -> list[Item]:
    ids = {int(position): int(view.catalog.passages["id"][position]) for position in positions}
    passages = lookup.passages(view.sql, ids.values())
    notes = lookup.notes(view.sql, {passage.note for passage in passages.values()})
    return [
        Item(position, passages[row], notes[passages[row].note], int(view.catalog.passages["traits"][position]))
        for position, row in ids.items()
        if row in passages
    ]


def status_of(view: View, note: NoteRow, now: float, passage: PassageRow | None = None) -> str:
    """Why something is history; empty if it is in use."""
    catalog = view.catalog
    if passage and passage.archived:
        return "archived"
    replaced = note.row in catalog.notes["id"][catalog.superseded_notes] or (
        passage and passage.row in catalog.passages["id"][catalog.superseded_passages]
    )
    return note.status or ("superseded" if replaced else "expired" if note.expires and note.expires <= now else "")

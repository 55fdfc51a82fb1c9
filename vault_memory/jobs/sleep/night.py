"""What the phases of one sleep share."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from vault_memory import priority
from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.remember import is_tidied
from vault_memory.text.digest import digest
from vault_memory.text.words import latin_share, rough_stems

_STATEMENT_CHARS = 1000
_MINE = re.compile(r"\b(?:i|my|the user)\b", re.IGNORECASE)
_OURS = re.compile(r"\b(?:we|our)\b", re.IGNORECASE)
_HAS_SUBJECT = re.compile(r"^the\b|\b(?:i|my|we|our|is|are|has)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    """A note that sleep may merge or retire, with what it says."""

    note: NoteRow
    text: str
    speaker: str

    def has_subject_of(self, other: "Statement") -> bool:
        """Where the words do not say whom or what they are about, the title, project or tags do."""
        ours, theirs, text = self.note, other.note, f"{self.text}\n{other.text}"
        if _MINE.search(self.text) and _MINE.search(other.text):
            return True
        if ours.project != theirs.project and ours.project and theirs.project:
            return False
        titles = [set(filter(str.isalpha, rough_stems(note.title * note.named))) for note in (ours, theirs)]
        if (titles[0] ^ titles[1]) - rough_stems(text) and not _OURS.search(self.text):
            return False
        tagged_apart = ours.tags and theirs.tags and set(ours.tags).isdisjoint(theirs.tags)
        return not tagged_apart or bool(_HAS_SUBJECT.search(self.text))

    @property
    def age(self) -> tuple[float, float, str]:
        return self.note.at, self.note.modified, self.note.id


@dataclass(frozen=True)
class Pair:
    older: Statement
    newer: Statement
    similarity: float

    def key(self, action: str) -> str:
        return digest(action, *sorted((self.older.note.id, self.newer.note.id)))


@dataclass
class Night:
    run: Run
    changed: list[NoteRow]
    retired: set[int] = field(default_factory=set)
    doubts: list[tuple[str, Pair]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.engine, self.plan = self.run.engine, Plan(self.run.engine)
        self.undone, self.restored = self.engine.state.marks("undone"), self.engine.state.marks("restored")

    def statements(self, rows: set[int]) -> dict[int, Statement]:
        found = {}
        with self.engine.index.database.read() as sql:
            for note in filter(is_tidied, lookup.notes(sql, rows).values()):
                priority.give_way()
                passages = lookup.passages_of(sql, note.row)
                if len(passages) == 1 and len(passages[0].text) <= _STATEMENT_CHARS and note.id not in self.restored:
                    found[note.row] = Statement(note, passages[0].text, passages[0].speaker)
        return found

    @cached_property
    def _pairs(self) -> list[Pair]:
        with self.engine.index.database.read() as sql:
            found = edges.around(
                sql, {note.row for note in self.changed if is_tidied(note)}, self.engine.profile.related
            )
        said = self.statements({row for edge in found for row in edge[:2]})
        scopes = {row: (s.note.privacy, s.speaker) for row, s in said.items()}
        alike = {(min(a, b), max(a, b)): score for a, b, score in found if a in said and scopes[a] == scopes.get(b)}
        pairs = []
        for (a, b), score in alike.items():
            priority.give_way()
            older, newer = (said[a], said[b]) if said[a].age < said[b].age else (said[b], said[a])
            pairs.append(Pair(older, newer, score))
        return sorted(pairs, key=lambda pair: (-pair.similarity, pair.newer.note.id, pair.older.note.id))

    def pairs(self, least: float) -> list[Pair]:
        """Related statements of one speaker and privacy scope, of which one has changed. Closest first."""
        return [pair for pair in self._pairs if pair.similarity >= least and self.is_open(pair)]

    def model_reads(self, pair: Pair) -> bool:
        """To a model that knows only Latin script, any two texts in another look alike."""
        return not self.engine.profile.latin_only or latin_share(pair.older.text + pair.newer.text) > 0.5

    def is_open(self, pair: Pair) -> bool:
        return pair.older.note.row not in self.retired and pair.newer.note.row not in self.retired

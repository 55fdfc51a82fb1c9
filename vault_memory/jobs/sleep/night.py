"""What the phases of one sleep share."""

from dataclasses import dataclass
from functools import cached_property

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.core.concurrency import give_way
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.language.letters import latin_share
from vault_memory.models.embedder import Models
from vault_memory.models.llm import Llm
from vault_memory.policy import combining
from vault_memory.recall.statement import Statement
from vault_memory.text.digest import digest

_STATEMENT_CHARS = 1000


def age(said: Statement) -> tuple[float, float, str]:
    """For sorting, oldest first."""
    return said.at, said.note.modified, said.note.id


@dataclass(frozen=True)
class Pair:
    older: Statement
    newer: Statement
    similarity: float

    @property
    def notes(self) -> list[NoteRow]:
        return [self.older.note, self.newer.note]

    def key(self, action: str) -> str:
        return digest(action, *sorted((self.older.note.id, self.newer.note.id)))


class Night:
    """One round of sleep. `changed` are the notes that were indexed since the last."""

    def __init__(self, run: Run, models: Models, llm: Llm | None, changed: list[NoteRow]) -> None:
        self.run, self.models, self.llm, self.changed = run, models, llm, changed
        self.index, self.state, self.plan = run.workspace.index, run.workspace.state, Plan(run.workspace)
        self.undone, self.restored = self.state.undone.all(), self.state.restored.all()
        with self.index.read() as sql:
            self.inputs = combining.JobInputs(sql, run.workspace.settings)
        self.retired: set[int] = set()  # the rows of the notes that this round's plan retires
        self.doubts: list[tuple[str, Pair]] = []  # for Review, each with the action in doubt

    def statements(self, rows: set[int]) -> dict[int, Statement]:
        """By row, those of these notes that sleep may merge or retire."""
        found, owners = {}, self.run.workspace.settings.owners
        with self.index.read() as sql:
            for note in filter(self.inputs.may_tidy, lookup.notes(sql, rows).values()):
                give_way()
                passages = lookup.passages_of(sql, note.row)
                if len(passages) == 1 and len(passages[0].text) <= _STATEMENT_CHARS and note.id not in self.restored:
                    found[note.row] = Statement.of(note, passages[0], owners)
        return found

    @cached_property
    def _pairs(self) -> list[Pair]:
        with self.index.read() as sql:
            found = edges.around(
                sql, {note.row for note in self.changed if self.inputs.may_tidy(note)}, self.models.profile.related
            )
        said = self.statements({row for edge in found for row in edge[:2]})
        alike = {(min(a, b), max(a, b)): score for a, b, score in found if a in said and b in said}
        pairs = []
        for (a, b), score in alike.items():
            give_way()
            older, newer = sorted((said[a], said[b]), key=age)
            if older.person == newer.person and combining.may_merge(older.note, newer.note):
                pairs.append(Pair(older, newer, score))
        return sorted(pairs, key=lambda pair: (-pair.similarity, pair.newer.note.id, pair.older.note.id))

    def pairs(self, least: float) -> list[Pair]:
        """Related statements of one speaker and privacy scope, of which one has changed. Closest first."""
        return [pair for pair in self._pairs if pair.similarity >= least and self.is_open(pair)]

    def model_reads(self, pair: Pair) -> bool:
        """Whether their similarity means anything: to a model for Latin script, any two texts in another are alike."""
        return not self.models.profile.latin_only or latin_share(pair.older.text + pair.newer.text) > 0.5

    def is_open(self, pair: Pair) -> bool:
        return pair.older.note.row not in self.retired and pair.newer.note.row not in self.retired

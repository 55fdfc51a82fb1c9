"""Writing the thoughts of some turns, and retiring what those turns take back."""

from itertools import groupby

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.index import lookup
from vault_memory.jobs.extract.retractions import retire_retracted
from vault_memory.jobs.extract.thoughts import Extracted, plan_thought
from vault_memory.jobs.extract.turns import Turn
from vault_memory.jobs.extract.waiting import read_key
from vault_memory.text.mentions import Mention
from vault_memory.vault.citations import wording_of


class Stopped(Exception):
    """The run is full or closed, or a file was edited meanwhile. The next run goes on from here."""


class Writer:
    def __init__(self, run: Run, again: bool) -> None:
        self._run, self._plan = run, Plan(run.workspace)
        self._made: dict[tuple[str, str], str] = {}
        self._deleted = self._deleted_wordings() if again else set()
        self.about: dict[str, list[Mention]] = {}  # by thought: whom the LLM says that it names

    def write(self, found: dict[Turn, list[Extracted]]) -> None:
        """None of these turns is read again, whether or not it has thoughts."""
        run, first, skipped = self._run, len(self._plan.changes), len(self._run.report.skipped)
        for turn, thoughts in found.items():
            wanted = [one for one in thoughts if wording_of(one.body) not in self._deleted]
            planned = [plan_thought(self._plan, turn.conversation, one, self._made) for one in wanted]
            self.about |= {note.identity: one.about for note, one in zip(planned, wanted, strict=True) if one.about}
            edits = [edit for one in planned for edit in one.edits]
            keys = [read_key(turn), *(key for one in planned for key in one.ledger)]
            sources = [turn.conversation, *(note for one in wanted for note in one.drawn_on)]
            self._plan.add("create", "a lasting statement", edits, rests_on=sources, ledger=keys)
        run.apply(self._plan.changes[first:])
        if run.held_back or len(run.report.skipped) > skipped or run.workspace.closed.is_set():
            raise Stopped

    def retire_retracted(self, turns: list[Turn]) -> None:
        for conversation, own in groupby(turns, lambda turn: turn.conversation):
            if retire_retracted(self._run, conversation, [turn.said for turn in own]):
                self._plan = Plan(self._run.workspace)  # the old one still holds the files that were moved

    def _deleted_wordings(self) -> set[str]:
        """Said again today, a deleted or forgotten thought is news. Found again in old talk, it is not."""
        index = self._run.workspace.index
        cited = {(one.thought, one.wording) for some in index.citations.by_conversation().values() for one in some}
        with index.read() as sql:
            return {
                wording
                for thought, wording in cited
                if not any(
                    not note.status and wording_of(lookup.text_of(sql, note.row)) == wording
                    for note in lookup.notes_with_id(sql, thought)
                )
            }

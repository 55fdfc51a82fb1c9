"""Writing the thoughts of some turns, and retiring one that the very next message takes back: "sorry, Wednesday"."""

from itertools import groupby

from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.run import Run
from vault_memory.edits.archive import restored
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.extract.thoughts import Extracted, plan_thought
from vault_memory.jobs.extract.waiting import Turn, read_key
from vault_memory.policy import changing
from vault_memory.storage.database import Sql
from vault_memory.text import traits
from vault_memory.text.corrections import takes_back
from vault_memory.text.digest import digest
from vault_memory.text.mentions import Mention
from vault_memory.vault import kinds
from vault_memory.vault.citations import wording_of

_REPLY_CHARS = 1000
_FURTHEST_BACK = 2  # messages: the reply lies between them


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
        cited = {(one.thought, one.wording) for one in index.citations.now()}
        with index.read() as sql:
            return {
                wording
                for thought, wording in cited
                if not any(
                    not note.status and wording_of(lookup.text_of(sql, note.row)) == wording
                    for note in lookup.notes_with_id(sql, thought)
                )
            }


def retire_retracted(run: Run, conversation: NoteRow, messages: list[PassageRow]) -> bool:
    """For messages that have just been extracted. Returns whether it retired any thought."""
    correcting = {
        said.block for said in messages if said.role == "user" and traits.may_correct(said.text, said.own_text)
    }
    if not correcting or run.report.dry_run:
        return False
    workspace, plan = run.workspace, Plan(run.workspace)
    workspace.index.refresh()
    with workspace.index.read() as sql:
        current = lookup.notes_with_id(sql, conversation.id)
        found = [pair for row in current for pair in _retracted(sql, row, correcting)]
    done = run.ledger_keys.now() if found else set()
    for thought, correction in found:
        if (key := digest("retracted", thought.id, correction.block)) not in done:  # it may have been restored
            edits = [*_with_replaced_restored(plan, thought), *plan.retire_superseded(thought.path)]
            plan.add("supersede", "the next message takes it back", edits, rests_on=[thought, *current], ledger=[key])
    run.apply(plan.changes)
    return bool(plan.changes)


def _with_replaced_restored(plan: Plan, thought: NoteRow) -> list[Edit]:
    """A change that is taken back never ended the fact before it."""
    with plan.workspace.index.read() as sql:
        replaced = lookup.notes(sql, [link.target for link in lookup.links_from(sql, [thought.row], "supersedes")])
        return [edit for old in replaced.values() if old.status == "superseded" for edit in restored(plan, sql, old)]


def _retracted(sql: Sql, conversation: NoteRow, correcting: set[str]) -> list[tuple[NoteRow, PassageRow]]:
    """Each thought with the message that takes it back. One that was said on another occasion too stays."""
    messages, citing = lookup.passages_of(sql, conversation.row), lookup.citing(sql, [conversation.row])
    found = []
    for at, new in enumerate(messages):
        before = [said for said in messages[max(at - _FURTHEST_BACK, 0) : at] if said.role == "user"]
        if (
            new.block not in correcting
            or not before
            or (before[-1].user, before[-1].speaker) != (new.user, new.speaker)
        ):
            continue
        reply = "" if messages[at - 1] is before[-1] else messages[at - 1].text[:_REPLY_CHARS]
        for link, thought in citing:
            if link.passage != before[-1].row or thought.kind is not kinds.EXTRACTED or not changing.may_tidy(thought):
                continue
            is_said_once = len(lookup.links_from(sql, [thought.row], "source")) == 1
            if is_said_once and takes_back(lookup.text_of(sql, thought.row), before[-1].own_text, reply, new.text):
                found.append((thought, new))
    return found

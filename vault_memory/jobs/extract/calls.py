"""One run's calls to the LLM. A batch that fails holds up no other, and no turn is lost to a poor reply."""

from collections import Counter

from vault_memory.changes.run import Run
from vault_memory.index import lookup
from vault_memory.jobs.extract import by_llm, pace, prompt
from vault_memory.jobs.extract.proposals import Reading
from vault_memory.jobs.extract.turns import Turn, turns_of
from vault_memory.jobs.extract.waiting import read_key
from vault_memory.jobs.extract.without_llm import thoughts_in
from vault_memory.jobs.extract.writing import Writer
from vault_memory.models.endpoint import RefusedError, ReplyError
from vault_memory.models.llm import Llm
from vault_memory.policy import sending
from vault_memory.recall.request import Sources

_STRIKES = 3  # bad replies, after which a turn is read without the LLM
_FAILURES_IN_A_ROW = 6  # enough to halve a batch down to one turn; past that, the server takes nothing


class Calls:
    """`unfinished` has the ids of the conversations with a turn that is left for the next run."""

    def __init__(self, run: Run, sources: Sources, llm: Llm, writer: Writer) -> None:
        self._run, self._sources, self._llm, self._writer = run, sources, llm, writer
        self._state, self._failures = run.workspace.state, 0
        self.unfinished: set[str] = set()

    def read(self, batch: list[Turn]) -> None:
        struck_out = [turn for turn in batch if self._state.count(_strikes(turn)) >= _STRIKES]
        self._without_llm(struck_out)
        if any(map(by_llm.may_tell_something, turns := [turn for turn in batch if turn not in struck_out])):
            self._call(turns)

    def read_whole_conversations(self) -> None:
        settings = self._sources.settings
        for name in self._state.to_review.all().keys() - self.unfinished:
            with self._sources.index.read() as sql:
                turns = [
                    turn
                    for note in lookup.notes_with_id(sql, name)[:1]
                    if sending.may_send_to_llm(note, settings) and not note.status
                    for messages in [sending.sendable_messages(sql, lookup.passages_of(sql, note.row), settings)]
                    for turn in turns_of(note, [said for said in messages if not said.archived], first=0)
                ]
            self._state.to_review.update({name: ""})  # one try: each turn has been read, so nothing is lost
            if len(turns) >= prompt.LEAST_TURNS:
                pace.note_call(self._state, 0)
                self._writer.write(by_llm.read_whole(self._llm, self._sources, turns).kept)

    def _call(self, turns: list[Turn], is_bare: bool = False) -> None:
        try:
            reading = by_llm.read_turns(self._llm, self._sources, turns, with_notes=not is_bare)
        except (RefusedError, ReplyError) as error:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise
            if isinstance(error, RefusedError):
                self._narrow_down(turns, error, is_bare)
            else:
                self._strike(turns, 1)
                self._run.report.failures.append(f"extraction will be tried again: {error}")
            return
        self._failures = 0
        pace.note_call(self._state, len(turns))
        self._keep(turns, reading)

    def _narrow_down(self, turns: list[Turn], refusal: RefusedError, was_bare: bool) -> None:
        """A server may object to one message or note, or to their length. Halves go without notes and earlier talk."""
        if len(turns) == 1 and was_bare:
            self._run.report.notices.append(f"one message was read without the LLM: {refusal}")
            self._without_llm(turns)
            return
        bare = [Turn(turn.conversation, turn.said, turn.earlier[-1:] if turn.reply else ()) for turn in turns]
        for half in filter(None, (bare[: len(turns) // 2], bare[len(turns) // 2 :])):
            self._call(half, is_bare=True)

    def _keep(self, turns: list[Turn], reading: Reading) -> None:
        """A turn whose thoughts were all dropped is left to be read without the LLM, as are all if none was kept."""
        poorly_read = {turn for turn, _ in reading.dropped if turn and turn not in reading.kept}
        if reading.dropped and not reading.kept:
            poorly_read = set(turns)
        for reason, count in Counter(reason for _, reason in reading.dropped).items():
            self._run.report.notices.append(f"thoughts of the LLM's that were dropped, as {reason}: {count}")
        self._strike(list(poorly_read), _STRIKES)
        self._writer.write({turn: reading.kept.get(turn, []) for turn in turns if turn not in poorly_read})
        if reading.kept:
            self._run.workspace.index.refresh()  # so that the next batch is shown these notes

    def _strike(self, turns: list[Turn], count: int) -> None:
        for turn in turns:
            self._state.count(_strikes(turn), add=count)
            self.unfinished.add(turn.conversation.id)

    def _without_llm(self, turns: list[Turn]) -> None:
        self._writer.write(thoughts_in(turns, self._sources.models))


def _strikes(turn: Turn) -> str:
    return f"bad replies {read_key(turn)}"

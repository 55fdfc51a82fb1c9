"""Turning messages into thoughts, once each.

`waiting.py` finds the turns, `without_llm.py` or `calls.py` reads them, and `writing.py` keeps the result.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from vault_memory.changes.run import Run
from vault_memory.core.concurrency import Guards, give_way
from vault_memory.core.errors import ModelError
from vault_memory.index.sync import Progress
from vault_memory.jobs.extract import prompt
from vault_memory.jobs.extract.calls import Calls, may_tell_something
from vault_memory.jobs.extract.thoughts import cite_older_thoughts
from vault_memory.jobs.extract.waiting import Backlog, Turn, Waiting, is_due
from vault_memory.jobs.extract.without_llm import thoughts_in
from vault_memory.jobs.extract.writing import Stopped, Writer
from vault_memory.models.llm import DATA_TOKENS, Llm, tokens_of
from vault_memory.policy import people
from vault_memory.recall.request import Sources
from vault_memory.text.mentions import Mention

_TURNS_AT_ONCE = 200


@dataclass(frozen=True)
class Manner:
    again: bool = False  # from the start of each conversation
    in_background: bool = False  # then it waits for no lock, and calls the LLM only when that is due
    in_a_hurry: bool = False  # then it waits for no vectors
    progress: Progress | None = None


def extract(run: Run, sources: Sources, llm: Llm | None, manner: Manner | None = None) -> dict[str, list[Mention]]:
    """Returns, by the id of each new thought, whom the LLM says that it is about."""
    workspace, manner = run.workspace, manner or Manner()
    with workspace.taking_over(Guards.EXTRACTION, 0 if manner.in_background else 30):
        workspace.index.refresh()
        if not run.report.dry_run:
            cite_older_thoughts(workspace)
        writer = Writer(run, manner.again)
        try:
            with suppress(Stopped):
                _Extraction(run, sources, llm, manner, writer).catch_up()
        except ModelError as error:
            run.report.failures.append(f"extraction will be tried again: {error}")
        if run.report.changes:
            workspace.index.refresh()
    return writer.about


class _Extraction:
    def __init__(self, run: Run, sources: Sources, llm: Llm | None, manner: Manner, writer: Writer) -> None:
        self._run, self._sources, self._llm, self._manner, self._writer = run, sources, llm, manner, writer
        self._state = run.workspace.state

    def catch_up(self) -> None:
        backlog = Backlog(self._run.workspace, bool(self._llm), self._manner.again)
        for_llm: dict[people.Scope, list[Waiting]] = defaultdict(list)
        for done, waiting in enumerate(backlog, 1):
            if waiting.for_llm and waiting.unread:
                for_llm[people.scope_of(waiting.conversation)].append(waiting)
            else:
                self._read_without_llm(waiting)
            self._tell("Reading conversations", done, len(backlog))
        if self._llm and self._run.report.dry_run:
            self._estimate([batch for some in for_llm.values() for batch in _batches(some)])
        elif self._llm:
            calls = Calls(self._run, self._sources, self._llm, self._writer)
            for some in for_llm.values():
                self._read_with_llm(calls, some)
            calls.read_whole_conversations()

    def _read_without_llm(self, waiting: Waiting) -> None:
        models = None if self._manner.in_a_hurry else self._sources.models
        for start in range(0, len(waiting.unread), _TURNS_AT_ONCE):
            give_way()
            self._writer.write(thoughts_in(waiting.unread[start : start + _TURNS_AT_ONCE], models))
        self._finish(waiting)

    def _read_with_llm(self, calls: Calls, conversations: list[Waiting]) -> None:
        turns = [turn for waiting in conversations for turn in waiting.unread]
        if self._manner.in_background and not is_due(self._state, turns):
            calls.unfinished.update(waiting.conversation.id for waiting in conversations)
            return
        for done, batch in enumerate(batches := _batches(conversations), 1):
            give_way()
            calls.read(batch)
            self._tell("Asking the LLM", done, len(batches))
        for waiting in conversations:
            if waiting.conversation.id not in calls.unfinished:
                self._finish(waiting)

    def _finish(self, waiting: Waiting) -> None:
        self._writer.retire_retracted(waiting.turns)
        if not self._run.report.dry_run:
            self._state.extracted.update({waiting.conversation.id: waiting.cursor})

    def _estimate(self, batches: list[list[Turn]]) -> None:
        sent = [batch for batch in batches if any(map(may_tell_something, batch))]
        shown = (min(tokens_of(prompt.data(batch, {})) + prompt.NOTE_TOKENS, DATA_TOKENS) for batch in sent)
        tokens = sum(shown) + len(sent) * tokens_of(prompt.INSTRUCTIONS)
        if sent:
            self._run.report.notices.append(
                f"the LLM is to read {sum(map(len, sent)):,} messages: about {len(sent):,} calls and {tokens:,} tokens "
                f"of input, at most {self._sources.settings.llm_daily_calls:,} calls a day (llm_daily_calls)"
            )

    def _tell(self, doing: str, done: int, total: int) -> None:
        if self._manner.progress:
            self._manner.progress(doing, done, total)


def _batches(conversations: list[Waiting]) -> list[list[Turn]]:
    return prompt.batches([turn for waiting in conversations for turn in waiting.unread])

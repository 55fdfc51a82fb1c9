"""Extraction with an LLM, a call for each batch of turns. A batch that fails holds up no other, and loses no turn."""

from collections import Counter
from dataclasses import replace

from vault_memory.changes.run import Run
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.extract import prompt, proposals
from vault_memory.jobs.extract.proposals import Reading
from vault_memory.jobs.extract.waiting import Turn, note_call, read_key, turns_of
from vault_memory.jobs.extract.without_llm import thoughts_in
from vault_memory.jobs.extract.writing import Writer
from vault_memory.language import LANGUAGE
from vault_memory.models.endpoint import RefusedError, ReplyError
from vault_memory.models.llm import Llm
from vault_memory.policy import combining, people, seeing
from vault_memory.recall.pipeline import ranking_for
from vault_memory.recall.request import Sources, request_for
from vault_memory.text.languages import language_of
from vault_memory.text.standing import UNSURE
from vault_memory.text.traits import ONLY_ASKS, traits_of
from vault_memory.text.words import content_words

_NOTES_PER_MESSAGE, _NEARBY_NOTES = 4, 10
_WHOLE_TURNS, _WHOLE_THOUGHTS = 24, 3
_STRIKES = 3  # bad replies, after which a turn is read without the LLM
_FAILURES_IN_A_ROW = 6  # enough to halve a batch down to one turn; past that, the server takes nothing


def may_tell_something(turn: Turn) -> bool:
    """A batch with no such turn is not worth a call."""
    text = turn.said.own_text[:500]
    if traits_of(text) & ONLY_ASKS:
        return language_of(text).is_foreign or bool(LANGUAGE.keeping.tells_in_asking.search(text))
    answers = LANGUAGE.keeping.accepts.match(text) or LANGUAGE.keeping.it_worked.search(text)
    return len(content_words(text)) > 1 or bool(turn.reply and (answers or "?" in turn.reply.text[-200:]))


def read_turns(llm: Llm, sources: Sources, turns: list[Turn], with_notes: bool) -> Reading:
    notes = _nearby_notes(sources, turns) if with_notes else {}
    return proposals.read(llm.ask(prompt.INSTRUCTIONS, prompt.data(turns, notes), "thoughts", list), turns, notes)


def read_whole(llm: Llm, sources: Sources, turns: list[Turn]) -> Reading:
    """For one conversation. What it finds is inferred, so it is never sure enough for the profile."""
    spread = [replace(turn, earlier=()) for turn in turns[:: -(-len(turns) // _WHOLE_TURNS)] if turn is not turns[-1]]
    shown = [*spread, replace(turns[-1], earlier=turns[-1].earlier[-1:])]
    with sources.index.read() as sql:
        inputs = combining.JobInputs(sql, sources.settings)
        made = [note for _, note in lookup.citing(sql, [turns[0].conversation.row]) if inputs.may_show_llm(note)]
        notes = {note: lookup.text_of(sql, note.row) for note in made[-_NEARBY_NOTES:]}
    proposed = llm.ask(prompt.INSTRUCTIONS + prompt.AS_A_WHOLE, prompt.data(shown, notes), "thoughts", list)
    reading = proposals.read(proposed[:_WHOLE_THOUGHTS], shown, notes)
    for turn, thoughts in reading.kept.items():
        reading.kept[turn] = [replace(thought, confidence=UNSURE, supersedes=[]) for thought in thoughts]
    return reading


def _nearby_notes(sources: Sources, turns: list[Turn]) -> dict[NoteRow, str]:
    """Related notes, with their text. As a thought may repeat one, they are what the speaker would be shown anyway."""
    found = []
    for turn in filter(may_tell_something, turns):
        viewer = people.viewer_at(replace(turn.conversation.place, user=turn.said.user), sources.settings.owners)
        request = request_for(None, {}, viewer=viewer, unasked=True, is_private=sources.settings.llm_sees_private)
        with ranking_for(sources, turn.said.own_text[:1000], request) as ranking:
            items = [item for item in next(ranking.pages(40), []) if not item.note.is_conversation]
        sendable = [
            item for item in items if seeing.may_send_to_llm(item.note, sources.settings) and not item.passage.is_aside
        ]
        found += sendable[:_NOTES_PER_MESSAGE]
    best = sorted(found, key=lambda item: -item.score)
    return dict(list({item.note: item.passage.text for item in best}.items())[:_NEARBY_NOTES])


class Calls:
    """`unfinished` has the ids of the conversations with a turn that is left for the next run."""

    def __init__(self, run: Run, sources: Sources, llm: Llm, writer: Writer) -> None:
        self._run, self._sources, self._llm, self._writer = run, sources, llm, writer
        self._state, self._failures = run.workspace.state, 0
        self.unfinished: set[str] = set()

    def read(self, batch: list[Turn]) -> None:
        struck_out = [turn for turn in batch if self._state.count(_strikes(turn)) >= _STRIKES]
        self._without_llm(struck_out)
        if any(map(may_tell_something, turns := [turn for turn in batch if turn not in struck_out])):
            self._call(turns)

    def read_whole_conversations(self) -> None:
        settings = self._sources.settings
        for name in self._state.to_review.all().keys() - self.unfinished:
            with self._sources.index.read() as sql:
                turns = [
                    turn
                    for note in lookup.notes_with_id(sql, name)[:1]
                    if seeing.may_send_to_llm(note, settings) and not note.status
                    for messages in [seeing.sendable_messages(sql, lookup.passages_of(sql, note.row), settings)]
                    for turn in turns_of(note, [said for said in messages if not said.archived], first=0)
                ]
            self._state.to_review.update({name: ""})  # one try: each turn has been read, so nothing is lost
            if len(turns) >= prompt.LEAST_TURNS:
                note_call(self._state, 0)
                self._writer.write(read_whole(self._llm, self._sources, turns).kept)

    def _call(self, turns: list[Turn], is_bare: bool = False) -> None:
        try:
            reading = read_turns(self._llm, self._sources, turns, with_notes=not is_bare)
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
        note_call(self._state, len(turns))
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

"""Extraction with an LLM: one call for a batch of turns."""

from dataclasses import replace

from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.extract import prompt, proposals
from vault_memory.jobs.extract.proposals import Reading
from vault_memory.jobs.extract.turns import Turn
from vault_memory.language import LANGUAGE
from vault_memory.models.llm import Llm
from vault_memory.policy import combining, people, sending
from vault_memory.recall.pipeline import ranking_for
from vault_memory.recall.request import Sources, request_for
from vault_memory.text.languages import language_of
from vault_memory.text.standing import UNSURE
from vault_memory.text.traits import ONLY_ASKS, traits_of
from vault_memory.text.words import content_words

_NOTES_PER_MESSAGE, _NEARBY_NOTES = 4, 10
_WHOLE_TURNS, _WHOLE_THOUGHTS = 24, 3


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
            item for item in items if sending.may_send_to_llm(item.note, sources.settings) and not item.passage.is_aside
        ]
        found += sendable[:_NOTES_PER_MESSAGE]
    best = sorted(found, key=lambda item: -item.score)
    return dict(list({item.note: item.passage.text for item in best}.items())[:_NEARBY_NOTES])

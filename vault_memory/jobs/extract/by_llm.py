"""Extraction with an LLM. It proposes; code checks each thought against the message that it quotes."""

import re
from dataclasses import replace
from typing import Any

from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.extract.cues import ByCues
from vault_memory.jobs.extract.thoughts import Batch, Extracted
from vault_memory.language import LANGUAGE
from vault_memory.models.llm import Llm, ReplyError
from vault_memory.policy import changing, combining, people, sending
from vault_memory.recall.pipeline import ranking_for
from vault_memory.recall.request import Sources, request_for
from vault_memory.storage.state import State
from vault_memory.text import times
from vault_memory.text.sameness import sentences_saying
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.traits import ONLY_ASKS, negations, traits_of
from vault_memory.text.updates import may_have_ended
from vault_memory.text.words import content_words, fold, rough_stems, shortened, storable
from vault_memory.vault import links
from vault_memory.vault.markdown import as_text

_BAD_REPLIES_BEFORE_CUES = 3  # one message that the LLM cannot handle must not hold up the rest for ever
_MESSAGE_CHARS, _REPLY_CHARS, _NOTE_CHARS, _THOUGHT_CHARS = 1500, 300, 300, 600
_NOTES_PER_MESSAGE, _NEARBY_NOTES = 4, 10
_MAX_THOUGHTS, _MAX_TAGS, _MAX_REPLACED = 12, 3, 3
_TYPES = ("fact", "preference", "decision", "commitment", "belief", "observation")
_INSTRUCTIONS = f"""You keep a person's long-term memory. From the user messages, take only what will still matter in a
month: facts about them and their world, preferences, decisions, commitments. Most messages hold nothing; never take
questions, small talk, pasted or fictional text, or what only the assistant said.

Reply as {{"thoughts": [{{"message": 1, "quote": "...", "text": "...", "type": "fact", "tags": [], "supersedes": []}}]}}
- message: the number of the user message. quote: its exact words that support the thought.
- text: one statement that stands alone, in the message's language. Keep negation, names and numbers. Turn "yesterday"
  and the like into dates, from the message's date. Write [[name]] to link one of the given notes.
- type: one of {", ".join(_TYPES)}. tags: up to three single words; prefer those that the notes have.
- supersedes: ids of given notes that this makes untrue. Leave out what a note says already."""


class ByLlm:
    batch_size = 8

    def __init__(self, llm: Llm, sources: Sources, state: State, dry_run: bool) -> None:
        self._llm, self._sources, self._state, self._dry_run = llm, sources, state, dry_run

    def extract(self, batch: Batch) -> dict[PassageRow, list[Extracted]]:
        conversation, settings = batch.conversation, self._sources.settings
        if not sending.may_send_to_llm(conversation, settings):
            return ByCues().extract(batch)
        with self._sources.index.read() as sql:
            messages = sending.sendable_messages(sql, batch.messages, settings)
        telling = batch.unread([said for said in messages if said.role == "user" and _tells_something(said.own_text)])
        if not telling or self._dry_run:
            return {}
        bad_replies = f"bad replies {conversation.id} {telling[0].block}"
        if self._state.count(bad_replies) >= _BAD_REPLIES_BEFORE_CUES:
            return ByCues().extract(batch)
        shown = [said for said in messages if said in telling or (said.role != "user" and said.own_text)]
        nearby = _nearby_notes(self._sources, conversation, telling)
        try:
            proposed = self._llm.ask(_INSTRUCTIONS, _prompt_data(shown, nearby), "thoughts", list)[:_MAX_THOUGHTS]
        except ReplyError:
            self._state.count(bad_replies, add=1)
            raise
        thoughts = [thought for item in proposed if (thought := _checked(item, conversation, shown, list(nearby)))]
        return {said: [thought for thought in thoughts if thought.message is said] for said in telling}


def _tells_something(text: str) -> bool:
    return len(content_words(text[:500])) > 1 and not traits_of(text) & ONLY_ASKS


def _prompt_data(messages: list[PassageRow], nearby: dict[NoteRow, str]) -> dict[str, Any]:
    return {
        "messages": [
            {
                "number": number,
                "role": said.role,
                "speaker": shortened(said.speaker, 60),
                "date": f"{times.from_epoch(said.at):%A %Y-%m-%d}",
                "text": said.own_text[: _MESSAGE_CHARS if said.role == "user" else _REPLY_CHARS],
            }
            for number, said in enumerate(messages, 1)
        ],
        "notes": [
            {"id": note.id, "name": links.stem(note.path), "tags": note.tags[:5], "text": shortened(text, _NOTE_CHARS)}
            for note, text in nearby.items()
        ],
    }


def _nearby_notes(sources: Sources, conversation: NoteRow, messages: list[PassageRow]) -> dict[NoteRow, str]:
    """Related notes, with their text. As a thought may repeat one, they are what the speaker would be shown anyway."""
    nearby: dict[NoteRow, str] = {}
    for said in messages:
        viewer = people.viewer_at(replace(conversation.place, user=said.user), sources.settings.owners)
        with ranking_for(sources, said.own_text[:1000], request_for(None, {}, viewer=viewer, unasked=True)) as ranking:
            items = [item for item in next(ranking.pages(40), []) if not item.note.is_conversation]
        sendable = [
            item for item in items if sending.may_send_to_llm(item.note, sources.settings) and not item.passage.is_aside
        ]
        nearby |= {item.note: item.passage.text for item in sendable[:_NOTES_PER_MESSAGE]}
    return dict(list(nearby.items())[:_NEARBY_NOTES])


def _checked(item: Any, conversation: NoteRow, messages: list[PassageRow], nearby: list[NoteRow]) -> Extracted | None:
    if not isinstance(item, dict) or not isinstance(item.get("text"), str) or not isinstance(item.get("quote"), str):
        return None
    text, quote = (" ".join(mask_secrets(storable(item[key])).split()) for key in ("text", "quote"))
    numbered = sorted(enumerate(messages, 1), key=lambda pair: pair[0] != item.get("message"))
    quoting = (
        said for _, said in numbered if said.role == "user" and fold(quote) in fold(" ".join(said.own_text.split()))
    )
    said = next(quoting, None)
    if not said or not 0 < len(text) <= _THOUGHT_CHARS or not _is_supported(text, quote, said.own_text):
        return None
    wanted, place = _strings(item.get("supersedes")), replace(conversation.place, user=said.user)
    said_of_it = " ".join(sentences_saying(said.own_text, quote))
    replaced = [
        old
        for old in nearby
        if old.id in wanted
        and old.at <= said.at
        and may_have_ended(old.at, said_of_it, said.at)
        and combining.may_replace(old, place, bool(conversation.private))
    ]
    tags = [tag.lower() for tag in _strings(item.get("tags")) if re.fullmatch(r"[^\W\d][\w-]{0,30}", tag)]
    return Extracted(
        message=said,
        type=item["type"] if item.get("type") in _TYPES else "fact",
        body=_with_known_links(text, nearby),
        quote=quote[:_THOUGHT_CHARS],
        tags=list(filter(changing.may_llm_set_tag, tags))[:_MAX_TAGS],
        supersedes=replaced[:_MAX_REPLACED],
        drawn_on=nearby,
    )


def _is_supported(text: str, quote: str, message: str) -> bool:
    """False for an invention, or the opposite of what was said, that comes with a true quote."""
    stated, quoted = rough_stems(text), rough_stems(quote)
    if negations(message) and not negations(text):
        lower = fold(" ".join(message.split()))
        clause = LANGUAGE.statements.negation_ends.split(lower[: lower.index(fold(quote))])[-1] + fold(quote)
        if negations(clause) and stated - LANGUAGE.keeping.the_user <= rough_stems(clause):
            return False
    return bool(stated & quoted)


def _strings(given: Any) -> list[str]:
    return [item for item in given if isinstance(item, str)] if isinstance(given, list) else []


def _with_known_links(text: str, nearby: list[NoteRow]) -> str:
    known = {links.name_key(links.stem(note.path)): links.stem(note.path) for note in nearby}
    parts = links.WIKILINK.split(text)
    return "".join(
        links.wikilink(known[links.name_key(part)])
        if at % 2 and links.name_key(part) in known
        else as_text(part).removesuffix("!")
        for at, part in enumerate(parts)
    )

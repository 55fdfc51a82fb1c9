"""Extraction with an LLM. It proposes; code checks each thought against the message that it quotes."""

import re
from dataclasses import replace
from typing import Any

from vault_memory.engine import Engine
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.extract.thoughts import Extracted
from vault_memory.jobs.remember import is_tidied
from vault_memory.models.llm import Llm
from vault_memory.recall.scope import viewer_at
from vault_memory.recall.search import answering, request_for
from vault_memory.text import times
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.traits import NEGATION
from vault_memory.text.words import fold, rough_stems, shortened, storable
from vault_memory.vault import links
from vault_memory.vault.markdown import as_text

MESSAGES_PER_CALL = 8
_MESSAGE_CHARS = 1500
_NEARBY_NOTES = 10
_MAX_THOUGHTS = 12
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


def propose(engine: Engine, llm: Llm, conversation: NoteRow, messages: list[PassageRow]) -> list[Extracted]:
    nearby = _nearby_notes(engine, conversation, messages)
    data = {
        "messages": [
            {
                "number": number,
                "role": said.role,
                "speaker": shortened(said.speaker, 60),
                "date": f"{times.from_epoch(said.at):%A %Y-%m-%d}",
                "text": said.text[: _MESSAGE_CHARS if said.role == "user" else 300],
            }
            for number, said in enumerate(messages, 1)
        ],
        "notes": [
            {"id": note.id, "name": links.stem(note.path), "tags": note.tags[:5], "text": shortened(text, 300)}
            for note, text in nearby.items()
        ],
    }
    proposed = llm.ask(_INSTRUCTIONS, data, "thoughts", list)[:_MAX_THOUGHTS]
    return [thought for item in proposed if (thought := _checked(item, conversation, messages, list(nearby)))]


def _nearby_notes(engine: Engine, conversation: NoteRow, messages: list[PassageRow]) -> dict[NoteRow, str]:
    """Only what the speaker's chat would be shown anyway, since the thought may repeat it."""
    nearby: dict[NoteRow, str] = {}
    for said in (said for said in messages if said.role == "user"):
        viewer = viewer_at(replace(conversation.place, user=said.user), engine.settings.owners)
        with answering(engine, said.text[:1000], request_for(None, {}, viewer=viewer, unasked=True)) as answer:
            page = next(answer.ranking.pages(40, relevant_only=False), [])
        nearby |= [(item.note, item.passage.text) for item in page if not item.note.is_conversation][:4]
    return dict(list(nearby.items())[:_NEARBY_NOTES])


def _checked(item: Any, conversation: NoteRow, messages: list[PassageRow], nearby: list[NoteRow]) -> Extracted | None:
    if not isinstance(item, dict) or not isinstance(item.get("text"), str) or not isinstance(item.get("quote"), str):
        return None
    text, quote = (" ".join(mask_secrets(storable(item[key])).split()) for key in ("text", "quote"))
    numbered = sorted(enumerate(messages, 1), key=lambda pair: pair[0] != item.get("message"))
    quoting = (said for _, said in numbered if said.role == "user" and fold(quote) in fold(" ".join(said.text.split())))
    said = next(quoting, None)
    if not said or not 0 < len(text) <= 600 or not _is_supported(text, quote, said.text):
        return None
    wanted = _strings(item.get("supersedes"))
    privacy = conversation.place.audience, said.user, bool(conversation.private), False
    replaced = [
        old for old in nearby if old.id in wanted and is_tidied(old) and old.privacy == privacy and old.at <= said.at
    ]
    # These three tags change who sees a note and when, which is not an LLM's to decide.
    tags = [tag.lower() for tag in _strings(item.get("tags")) if re.fullmatch(r"[^\W\d][\w-]{0,30}", tag)]
    tags = [tag for tag in tags if tag not in ("pinned", "shared", "private")][:3]
    kind = item["type"] if item.get("type") in _TYPES else "fact"
    return Extracted(said, kind, _with_known_links(text, nearby), quote[:600], tags, replaced[:3])


def _is_supported(text: str, quote: str, message: str) -> bool:
    """A true quote can still be attached to an invention, or to its own opposite."""
    stated, quoted = rough_stems(text), rough_stems(quote)
    if NEGATION.search(message.lower()) and not NEGATION.search(text.lower()):
        lower = fold(" ".join(message.split()))
        clause = re.split(r"[.,;!?] | but ", lower[: lower.index(fold(quote))])[-1] + fold(quote)
        if NEGATION.search(clause) and stated - {"user"} <= rough_stems(clause):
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

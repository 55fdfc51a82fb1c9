"""A thought taken from a message, and the note that it becomes."""

import re
from dataclasses import dataclass, field, replace

from vault_memory.changes.plan import Edit, Plan
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.extract.cues import LEAD_IN
from vault_memory.jobs.remember import retire_superseded
from vault_memory.text.digest import digest
from vault_memory.text.times import from_epoch
from vault_memory.vault import names
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.note import under_tag


@dataclass(frozen=True)
class Extracted:
    """`body` is Markdown that is safe to write. `quote` is empty if the body is the quote."""

    message: PassageRow
    type: str
    body: str
    quote: str = ""
    tags: list[str] = field(default_factory=list)
    supersedes: list[NoteRow] = field(default_factory=list)


def message_key(conversation_id: str, block: str) -> str:
    """In the ledger, this says that the message is never to be extracted again."""
    return digest("extracted", conversation_id, block)


def plan_thought(plan: Plan, conversation: NoteRow, thought: Extracted, planned: set[tuple[str, str]]) -> list[Edit]:
    """Nothing in the note depends on when or where this runs, so two machines write the same file."""
    said = thought.message
    identity = digest("thought", conversation.id, said.block, thought.quote or thought.body, thought.body)
    place = replace(conversation.place, user=said.user)
    with plan.engine.index.database.connection() as sql:
        twins = [
            twin
            for twin in lookup.notes_saying(sql, digest(thought.body, length=20))
            if not twin.status and twin.privacy[:2] == (place.audience, said.user)
            and lookup.passages_of(sql, twin.row)[0].speaker == said.speaker
        ]  # fmt: skip
        statement = f"{place.audience} {said.user} {said.speaker}", thought.body
        if twins or statement in planned or lookup.notes_with_id(sql, identity):
            return []
    planned.add(statement)
    values: dict[str, Value] = {
        "id": identity,
        "type": thought.type,
        "created": from_epoch(said.at).isoformat(timespec="seconds"),
        "tags": [*thought.tags, *(under_tag(conversation.tags, "private") or ["private"] * conversation.private)],
        "speaker": said.speaker,
        "source": plan.link_to(conversation.path, said.block),
        "quote": thought.quote,
        "supersedes": [plan.link_to(old.path) for old in thought.supersedes],
        **place.frontmatter(),
        "origin": "extract",
    }
    title = re.sub(r"(?i)^(?:please )?remember(?: that|:)? ", "", LEAD_IN.sub("", names.title_of(thought.body)))
    title = f"{said.speaker} - " * bool(said.speaker and not thought.quote) + title[:1].upper() + title[1:]
    created = plan.create("thoughts", title, values, thought.body)
    return [created, *(edit for old in thought.supersedes for edit in retire_superseded(plan, old.path))]

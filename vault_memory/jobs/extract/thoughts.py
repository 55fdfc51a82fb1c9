"""A thought taken from a message, and the note that it becomes."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.workspace import Workspace
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.language import LANGUAGE
from vault_memory.policy import combining, people
from vault_memory.text.digest import digest
from vault_memory.text.languages import language_of
from vault_memory.text.mentions import Mention
from vault_memory.text.standing import TO_CONFIRM, importance_of, is_instruction
from vault_memory.text.times import from_epoch
from vault_memory.vault import kinds, ledger, links, names
from vault_memory.vault.citations import citation_keys
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.kinds import May

_MOST_SOURCES = 20
_DONE = "cited"


@dataclass(frozen=True)
class Extracted:
    """`body` is Markdown that is safe to write. `quote` is empty unless an LLM wrote the body."""

    message: PassageRow
    type: str
    body: str
    confidence: float
    importance: float | None = None
    title: str = ""
    quote: str = ""
    when: date | None = None
    expires: date | None = None
    about: list[Mention] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    supersedes: list[NoteRow] = field(default_factory=list)
    also_from: list[PassageRow] = field(default_factory=list)  # earlier messages whose words it holds
    drawn_on: list[NoteRow] = field(default_factory=list)  # the notes that its extractor was shown


class Planned(NamedTuple):
    edits: list[Edit]
    ledger: list[str]
    identity: str = ""  # of the note


def plan_thought(plan: Plan, conversation: NoteRow, thought: Extracted, made: dict[tuple[str, str], str]) -> Planned:
    """Nothing in the note depends on when or where this runs, so two machines write the same file.

    `made` has the paths of this run's thoughts, which the index does not know yet.
    """
    said = thought.message
    identity = digest("thought", conversation.id, said.block, thought.quote or thought.body, thought.body)
    place = replace(conversation.place, user=said.user)
    statement = f"{place.audience} {said.user} {said.speaker}", thought.body
    with plan.workspace.index.read() as sql:
        if lookup.notes_with_id(sql, identity):
            return Planned([], [])
        twins = [
            twin.path
            for twin in lookup.notes_saying(sql, thought.body)
            if not twin.status
            and people.author_of(twin.place) == people.author_of(place)
            and lookup.passages_of(sql, twin.row)[0].speaker == said.speaker
        ]
    path = made.get(statement) or next(iter(twins), "")
    if path and plan.text(path):
        edits = _said_again(plan, path, conversation, said)
    else:
        edits = _created(plan, identity, conversation, thought)
        path = made[statement] = edits[0].path
    note = plan.document(path)
    if not (edits and note.get("id")):
        return Planned(edits, [])
    keys = citation_keys(conversation.id, said.block, said.text, note.get("id"), note.text, thought.quote)
    return Planned(edits, keys, note.get("id"))


def _said_again(plan: Plan, path: str, conversation: NoteRow, said: PassageRow) -> list[Edit]:
    """That it still holds is news, so the note takes the later date. What a private chat repeats is not linked."""
    note = plan.document(path)
    if not (note.generated and note.created) or May.BE_MERGED not in note.kind.may or conversation.private:
        return []
    sources = [*note.values.get("source", ()), plan.link_to(conversation.path, said.block)]
    values: dict[str, Value] = {"source": list(dict.fromkeys(sources))[-_MOST_SOURCES:]}
    if not said.is_imported:
        values |= plan.without(path, "tags", TO_CONFIRM)
    if said.at > note.created.timestamp():
        values["created"] = from_epoch(said.at).isoformat(timespec="seconds")
    return [plan.update(path, values)]


def _created(plan: Plan, identity: str, conversation: NoteRow, thought: Extracted) -> list[Edit]:
    said = thought.message
    is_a_rule = thought.type == "rule" or (thought.type == "preference" and is_instruction(thought.body))
    is_old_rule = is_a_rule and said.is_imported
    sources = [plan.link_to(conversation.path, message.block) for message in (said, *thought.also_from)]
    values: dict[str, Value] = {
        "id": identity,
        "type": thought.type,
        "when": str(thought.when or ""),
        "expires": str(thought.expires or ""),
        "confidence": round(thought.confidence, 1),
        "importance": round(thought.importance or importance_of(thought.body, thought.type), 1),
        "created": from_epoch(said.at).isoformat(timespec="seconds"),
        "tags": [
            *thought.tags,
            *([TO_CONFIRM] if is_old_rule else []),
            *combining.tags_from_conversation(conversation),
        ],
        "speaker": said.speaker,
        "source": sources if thought.also_from else sources[0],
        "quote": thought.quote,
        "supersedes": [plan.link_to(old.path) for old in thought.supersedes],
        **replace(conversation.place, user=said.user).frontmatter(),
    }
    created = plan.create(kinds.EXTRACTED, _title(thought), values, thought.body)
    return [created, *(edit for old in thought.supersedes for edit in plan.retire_superseded(old.path))]


def _title(thought: Extracted) -> str:
    """A speaker's own sentence says "I", so its title says who."""
    title = LANGUAGE.keeping.lead_in.sub("", thought.title or names.title_of(thought.body, language_of(thought.body)))
    title = LANGUAGE.keeping.request_to_remember.sub("", title)
    title = title[:1].upper() + title[1:]
    return f"{thought.message.speaker} - {title}" if thought.message.speaker and not thought.quote else title


def cite_older_thoughts(workspace: Workspace) -> None:
    """Once for each sidecar. An earlier release put no citations in the ledger, so a deletion could not be seen."""
    if workspace.state.cursors.get(_DONE):
        return
    cited = {one.thought for one in workspace.index.citations.now()}
    keys: list[str] = []
    with workspace.index.read() as sql:
        conversations = {row.row: row.id for row in lookup.all_notes(sql, conversations=True)}
        for link, thought in lookup.citing(sql, conversations):
            if link.passage and thought.generated and not thought.kind.is_page and thought.id not in cited:
                said, text = lookup.passages(sql, [link.passage])[link.passage], lookup.text_of(sql, thought.row)
                hint = links.stem(thought.path)
                keys += citation_keys(conversations[link.target], said.block, said.text, thought.id, text, hint)
    if keys:
        with workspace.writing():
            ledger.add(workspace.vault, keys)
    workspace.state.cursors.update({_DONE: "yes"})

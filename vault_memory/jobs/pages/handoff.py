"""A note for each project or gateway chat on where it stood, kept for the conversation that takes it up."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.place import Place
from vault_memory.index import lookup
from vault_memory.index.live import Index
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.pages import rewritten
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.policy import people, seeing
from vault_memory.policy.people import Viewer
from vault_memory.recall.lines import Line, inert
from vault_memory.recall.surveys import resumes, subject_words
from vault_memory.recall.withdrawn import Withdrawn
from vault_memory.storage.database import Sql
from vault_memory.storage.state import Marks
from vault_memory.text import times
from vault_memory.text.digest import digest
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import is_question
from vault_memory.text.words import content_words, estimated_tokens, punctuated, rough_stems, shortened
from vault_memory.vault import kinds, links
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text

_ATTEMPTS = 3
_RECENT_MESSAGES = 60
_PER_SECTION = 5
_READ_CHARS = 6000
_LINE_CHARS = 200
_OFFERED_CHARS = 1500
_SHARED_WORDS = 2
_WORK, _DECISIONS, _OPEN, _NEXT = "Work", "Decisions", "Open items", "Next step"
_CUES = {_NEXT: LANGUAGE.keeping.next_step, _OPEN: LANGUAGE.keeping.open_item, _DECISIONS: LANGUAGE.keeping.decision}
_HEADING = re.compile(r"#+ .{1,30}|\W{0,9}[\w ]{1,30}:\W{0,9}")
_Sections = dict[str, list[tuple[str, str]]]  # each line with the block of its message


class Turn(NamedTuple):
    conversation: str
    message: str
    is_first: bool
    tokens: int  # the room for a handoff


class Offer(NamedTuple):
    """`mark` goes into `State.offered` once the line has reached the agent."""

    line: Line
    mark: dict[str, str]


def thread_of(place: Place) -> str:
    """What conversations that share a handoff have in common: a person, and a project or else a chat. May be empty."""
    subject = place.project or place.channel
    return digest(subject, *people.author_of(place)) if subject else ""


def write_handoff(workspace: Workspace, conversation_id: str, viewer: Viewer) -> None:
    """Writes nothing if nothing has changed, and never over a handoff that someone has edited."""
    for _ in range(_ATTEMPTS):  # the worker may be adding links to the thoughts that it rests on
        run = Run(workspace, "handoff")
        _write(run, conversation_id, viewer)
        if not run.report.skipped:
            return


def _write(run: Run, conversation_id: str, viewer: Viewer) -> None:
    workspace = run.workspace
    workspace.index.refresh()
    with workspace.index.read() as sql:
        conversation = next(iter(lookup.notes_with_id(sql, conversation_id)), None)
        earlier = _handoffs(sql, viewer.place)
        if not conversation:
            return
        cited = [thought for _, thought in lookup.citing(sql, [conversation.row])]  # they decide which messages count
    sections = _sections(_messages(workspace.index, conversation, viewer))
    basis = "b" + digest(conversation_id, repr(sections))
    if not sections or any(row.basis == basis for row in earlier):
        return
    plan = Plan(workspace)
    body = "\n\n".join(
        f"## {name}\n"
        + "\n".join(f"- {as_text(line)} {plan.link_to(conversation.path, block, label='↗')}" for line, block in lines)
        for name, lines in sections.items()
    )
    values: dict[str, Value] = {
        "type": "handoff",
        "created": times.now().isoformat(),
        "source": plan.link_to(conversation.path),
        "basis": basis,
        **viewer.place.frontmatter(),
    }
    title = f"{viewer.place.project or f'{viewer.place.platform} chat'} (handoff)"
    edits = rewritten(plan, earlier, values, body) or [plan.create(kinds.HANDOFF, title, values, body)]
    plan.add("handoff", "where the work stood", edits, rests_on=[conversation, *cited])
    run.apply(plan.changes)


def handoff_to_offer(
    index: Index, offered: Marks, turn: Turn, viewer: Viewer, withheld: Callable[[list[str]], set[str]]
) -> Offer | None:
    """The project's latest handoff, if this turn asks for it or is the first to take up its work.

    `withheld` picks the lines that this agent is not to be given.
    """
    with index.read() as sql:
        latest = next(iter(_handoffs(sql, viewer.place)), None)
        if not latest or not seeing.may_offer_handoff(latest, viewer):
            return None
        text = lookup.text_of(sql, latest.row)
        cited = [link.target for link in lookup.links_from(sql, [latest.row], "source")]
        source = next(iter(lookup.notes(sql, cited).values()), None)
    version = digest(text)
    mark = _mark_after(turn, _without_links(text), version, offered.get(latest.id))
    if (source and source.id == turn.conversation) or not mark:
        return None
    if latest.generated:  # from the messages as they are now, so that what was forgotten or corrected stays so
        sections = _sections(_messages(index, source, viewer)) if source else {}
        left_out = withheld([line for own in sections.values() for line, _ in own])
        kept = {name: [line for line, _ in own if line not in left_out] for name, own in reversed(sections.items())}
        text = "\n".join(f"{name}: {' | '.join(lines)}" for name, lines in kept.items() if lines)
    subject = "work on this project" if latest.project else "this chat"
    head = f"- [{times.from_epoch(latest.at):%Y-%m-%d}, where {subject} stood, id {latest.id}]"
    fitting = (turn.tokens - estimated_tokens(head)) * len(text) // max(estimated_tokens(text), 1)
    said = shortened(_without_links(text), min(fitting, _OFFERED_CHARS))
    return Offer(Line(inert(f"{head} {said}"), latest.id, version), {latest.id: mark}) if said else None


def _mark_after(turn: Turn, text: str, version: str, before: str) -> str:
    """Empty if it is not to be offered. A greeting is shown it once, and leaves it for whoever takes up the work."""
    message = punctuated(turn.message[:_READ_CHARS])
    if resumes(message, turn.is_first):
        return version
    if before == version:
        return ""
    asked = rough_stems(" ".join(subject_words(message)))
    shared = asked & rough_stems(re.sub(r"(?m)^#.*", "", text))
    if shared and len(shared) >= min(_SHARED_WORDS, len(asked) / 2):
        return version
    greeted = f"{version} greeted"
    return greeted if turn.is_first and LANGUAGE.questions.greets.fullmatch(fold(message)) and before != greeted else ""


def _without_links(text: str) -> str:
    return links.WIKILINK.sub(lambda link: "" if "#^" in link[1] else link[1], text)


def _handoffs(sql: Sql, place: Place) -> list[NoteRow]:
    """Newest first."""
    thread = thread_of(place)
    own = [row for row in lookup.notes_of_kind(sql, kinds.HANDOFF) if thread_of(row.place) == thread and not row.status]
    return sorted(own, key=lambda row: -row.modified)


def _messages(index: Index, conversation: NoteRow, viewer: Viewer) -> list[PassageRow]:
    """Those that may be shown unasked, are no guest's, and whose thoughts have not been taken back or superseded."""
    with index.view() as view:
        said = [passage for passage in lookup.passages_of(view.sql, conversation.row) if passage.is_message]
        seen = seeing.visible(view.catalog, viewer, times.now().timestamp(), unasked=True)
        shown = seen[view.catalog.passages.positions([passage.row for passage in said])]
        withdrawn = Withdrawn(view, index.citations)
        outdated = {row for row, thought in withdrawn.citing(said) if thought.status == "superseded"}
        return [
            passage
            for passage, is_shown in zip(said, shown, strict=True)
            if is_shown
            and passage.row not in outdated
            and not people.guest_behind(passage.user, conversation.in_group, viewer, view.catalog.owners)
            and not withdrawn.sentences_in(conversation, passage)
        ]


def _sections(messages: list[PassageRow]) -> _Sections:
    """Empty for a passing question, which is no work to hand on."""
    found: _Sections = {name: [] for name in (_WORK, _DECISIONS, _OPEN, _NEXT)}
    for said in messages[-_RECENT_MESSAGES:]:
        for name, sentence in _cued_sentences(said.own_text):
            found[name].append((shortened(re.sub(r"^(?:[-*]|\d+\.) ", "", sentence), _LINE_CHARS), said.block))
    asked = [said for said in messages if said.role == "user" and len(content_words(said.own_text[:300])) > 1]
    if not asked or (len(asked) < 2 and not any(found.values())):
        return {}
    found[_WORK] = [
        (shortened(said.own_text, _LINE_CHARS), said.block) for said in dict.fromkeys([asked[0], *asked[-2:]])
    ]
    found[_NEXT] = found[_NEXT][-2:]
    return {name: list(dict(lines).items())[-_PER_SECTION:] for name, lines in found.items() if lines}


def _cued_sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence that belongs in a section, after that section's name. A heading speaks for the list under it."""
    under = ""
    for sentence in sentences(re.sub(r"```.*?```", "", text[:_READ_CHARS], flags=re.DOTALL)):
        name = next((name for name, cue in _CUES.items() if cue.search(sentence)), "")
        if _HEADING.fullmatch(sentence):
            under = name
            continue
        if under and re.match(r"[-*\d]", sentence):
            name = under
        if name and not is_question(sentence):
            yield name, sentence

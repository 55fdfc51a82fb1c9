"""A note for each project on where its work stood, offered once to the next conversation on it."""

import re

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.place import Place
from vault_memory.recall.context import inert
from vault_memory.recall.scope import Viewer, visible
from vault_memory.text import times
from vault_memory.text.digest import digest
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import is_question
from vault_memory.text.words import content_words, shortened
from vault_memory.vault import links, note
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text

_RECENT_MESSAGES = 60
_PER_SECTION = 5
_OFFERED_CHARS = 1500
_CUES = {
    "Next step": r"^\W*(?:the )?next\b|\bnext steps?\b"
    r"|\b(?:tomorrow|next time|after that),? (?:we|i|let's)\b|\bpick (?:this |it )?up\b",
    "Open items": r"\b(?:to-?do|still (?:need|have|has|open|fail|miss|pending|broken|to)\w*|unresolved"
    r"|not (?:yet )?(?:done|fixed|finished)|open (?:item|question|issue)|blocked (?:on|by)"
    r"|waiting (?:on|for)|(?:remains?|left) to)",
    "Decisions": r"\b(?:decided|decision|agreed|chose|settled on|go(?:ing)? with"
    r"|(?:let's|we'll|we will) (?:use|keep|drop|switch))\b",
}
_ORDER = ("Work", "Decisions", "Open items", "Next step")
_Sections = dict[str, list[tuple[str, str]]]  # each line with the block of its message


def _sections(messages: list[PassageRow]) -> _Sections:
    """Empty for a passing question, which is no work to hand on."""
    found: _Sections = {name: [] for name in _ORDER}
    for said in messages[-_RECENT_MESSAGES:]:
        under = ""
        for sentence in sentences(re.sub(r"```.*?```", "", said.text[:6000], flags=re.DOTALL)):
            name = next((name for name, cue in _CUES.items() if re.search(cue, sentence, re.IGNORECASE)), "")
            if re.fullmatch(r"#+ .{1,30}|\W*[\w ]{1,30}:\W*", sentence):  # a heading speaks for the list under it
                under = name
            elif (name := under if under and re.match(r"[-*\d]", sentence) else name) and not is_question(sentence):
                found[name].append((shortened(re.sub(r"^(?:[-*]|\d+\.) ", "", sentence), 200), said.block))
    asked = [said for said in messages if said.role == "user" and len(content_words(said.text[:300])) > 1]
    if not asked or (len(asked) < 2 and not any(found.values())):
        return {}
    found["Work"] = [(shortened(said.text, 200), said.block) for said in dict.fromkeys([asked[0], *asked[-2:]])]
    found["Next step"] = found["Next step"][-2:]
    return {name: list(dict(lines).items())[-_PER_SECTION:] for name, lines in found.items() if lines}


def _handoffs(notes: list[NoteRow], place: Place) -> list[NoteRow]:
    """Newest first."""
    own = [row for row in notes if (row.project, row.privacy[:2]) == (place.project, (place.audience, place.user))]
    return sorted((row for row in own if not row.status), key=lambda row: -row.modified)


def _messages(engine: Engine, conversation: int, viewer: Viewer) -> list[PassageRow]:
    with engine.index.view() as view:
        said = [passage for passage in lookup.passages_of(view.sql, conversation) if passage.block]
        seen = visible(view.catalog, viewer, times.now().timestamp(), unasked=True)
        shown = seen[view.catalog.passages.positions([passage.row for passage in said])]
        citing = [link for link in lookup.links_to(view.sql, [conversation]) if link.kind == "source"]
        thoughts = lookup.notes(view.sql, {link.note for link in citing})
    outdated = {
        link.block for link in citing if thoughts[link.note].edited or thoughts[link.note].status == "superseded"
    }
    return [
        passage for passage, is_shown in zip(said, shown, strict=True) if is_shown and passage.block not in outdated
    ]


def write_handoff(engine: Engine, conversation_id: str, viewer: Viewer) -> None:
    """Writes nothing if nothing has changed, and never over a handoff that someone has edited."""
    engine.index.refresh()
    with engine.index.database.read() as sql:
        conversation = next(iter(lookup.notes_with_id(sql, conversation_id)), None)
        earlier = _handoffs(lookup.notes_from(sql, "handoff"), viewer.place)
    sections = _sections(_messages(engine, conversation.row, viewer)) if conversation else {}
    basis = "b" + digest(conversation_id, repr(sections))
    if not conversation or not sections or any(row.basis == basis for row in earlier):
        return
    plan = Plan(engine)
    body = "\n\n".join(
        f"## {name}\n"
        + "\n".join(f"- {as_text(line)} {plan.link_to(conversation.path, block)[:-2]}|↗]]" for line, block in lines)
        for name, lines in sections.items()
    )
    values: dict[str, Value] = {
        "type": "handoff",
        "created": times.now().isoformat(),
        "source": plan.link_to(conversation.path),
        "basis": basis,
        **viewer.place.frontmatter(),
        "origin": "handoff",
    }
    if ours := next((row for row in earlier if row.generated or plan.document(row.path).merged_by_git), None):
        edit = plan.write(ours.path, note.compose({"id": ours.id, **values}, body))
    else:
        edit = plan.create("handoffs", f"{viewer.place.project} (handoff)", values, body)
    plan.add("handoff", "where the work stood", [edit])
    Run(engine, "handoff").apply(plan.changes)


def take_handoff(engine: Engine, conversation_id: str, viewer: Viewer) -> str:
    """The project's latest handoff, unless it has been offered before or is this conversation's own."""
    with engine.index.database.read() as sql:
        latest = next(iter(_handoffs(lookup.notes_from(sql, "handoff"), viewer.place)), None)
        if not latest or latest.private:
            return ""
        text = lookup.text_of(sql, latest.row)
        cited = [link.target for link in lookup.links_from(sql, [latest.row]) if link.kind == "source"]
        source = next(iter(lookup.notes(sql, cited).values()), None)
    if (source and source.id == conversation_id) or engine.state.mark("offered", latest.id) == digest(text):
        return ""
    engine.state.set_marks("offered", {latest.id: digest(text)})
    if latest.generated:  # from the messages as they are now, so that what was forgotten or corrected stays so
        sections = _sections(_messages(engine, source.row, viewer)) if source else {}
        text = "\n".join(
            f"{name}: {' | '.join(line for line, _ in lines)}" for name, lines in reversed(sections.items())
        )
    said = shortened(links.WIKILINK.sub(lambda link: "" if "#^" in link[1] else link[1], text), _OFFERED_CHARS)
    return said and inert(
        f"- [{times.from_epoch(latest.at):%Y-%m-%d}, where work on this project stood, id {latest.id}] {said}"
    )

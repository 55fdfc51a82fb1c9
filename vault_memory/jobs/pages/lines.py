"""Writing in a page that a person may write in too, and learning from the lines that they reworded."""

import os
from collections.abc import Collection, Mapping

from vault_memory.changes import renaming
from vault_memory.changes.plan import Plan
from vault_memory.index import lookup
from vault_memory.index.knowing import Told
from vault_memory.index.lookup import NoteRow
from vault_memory.language.letters import fold
from vault_memory.recall.known import fits_a_line, in_a_line
from vault_memory.storage.database import Sql
from vault_memory.text.standing import CONFIRMED
from vault_memory.text.times import from_epoch
from vault_memory.vault import frontmatter, kinds, links, note, tasks
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.kinds import NoteKind
from vault_memory.vault.markdown import as_text, split_comments
from vault_memory.vault.page import Entry, Page, Sections


def sourced(plan: Plan, key: str, words: str, path: str, label: str = "") -> Entry:
    return Entry(key, f"- {as_text(words)} ({plan.link_to(path, label=label)})")


def of_thought(plan: Plan, told: Told) -> Entry:
    said = f"{from_epoch(told.note.at):%Y-%m-%d}"
    return sourced(plan, told.note.id, in_a_line(told.text), told.note.path, said)


def is_free(plan: Plan, folder: str, stem: str) -> bool:
    """Whether a page of that name would capture no link that means another note."""
    path = f"{folder}/{stem}.md".lstrip("/")
    with plan.workspace.index.read() as sql:
        is_called_so = any(not other.kind.is_page and not other.generated for other in lookup.notes_named(sql, stem))
        is_taken = is_called_so or lookup.name_is_taken(sql, stem)
    return not (is_taken or os.path.lexists(plan.vault.root / path) or plan.has_planned(stem))


def begin(plan: Plan, path: str, kind: NoteKind, values: Mapping[str, Value]) -> None:
    """Its name and id are the same on every machine, so that git can merge what two of them wrote."""
    plan.draft(path, frontmatter.render({**values, "origin": kind.origin}))


def update(
    plan: Plan, path: str, page: Page, sections: Sections, values: Mapping[str, Value], tasks_open: Collection[str] = ()
) -> None:
    with plan.workspace.index.read() as sql:
        thoughts = {key: found[0] for key in page.withdrawn if (found := lookup.notes_with_id(sql, key))}
    body = page.updated(sections, {*thoughts, *tasks_open}, {key for key in thoughts if thoughts[key].private})
    if values or not Page(body).says_the_same_as(Page(plan.document(path).body)):
        plan.add("page", "it follows the thoughts", [plan.update(path, values, body)], rests_on=[])


def plan_corrections(plan: Plan, sql: Sql) -> None:
    """A reworded line corrects its thought, which is then the person's, as if they had edited it."""
    for kind in (kinds.PROFILE, kinds.AGENDA, kinds.HOME, kinds.ENTITY):
        for row in (row for row in lookup.notes_of_kind(sql, kind) if row.recalled):
            page = Page(plan.document(row.path).body)
            thoughts = {
                key: found[0]
                for key in page.rewordings
                if (found := lookup.notes_with_id(sql, key)) and _is_listed_whole(plan, found[0])
            }
            edits = [
                plan.write(thought.path, _corrected(plan, thought, page.rewordings[key], kind))
                for key, thought in thoughts.items()
            ]
            if edits:
                edits.append(plan.update(row.path, {}, page.accepting(thoughts)))
                edits += [edit for thought in thoughts.values() for edit in renaming.after_its_text(plan, thought)]
                plan.add("correct", "its line was reworded", edits, rests_on=[])


def _is_listed_whole(plan: Plan, thought: NoteRow) -> bool:
    document = plan.document(thought.path)
    text = document.plain_body.strip()
    return document.is_thought and not thought.status and fits_a_line(text) and not split_comments(text)[1]


def _names(text: str, link: str) -> bool:
    return fold(links.stem(link.strip("[]") + ".md").partition(" (")[0]) in fold(text)


def _corrected(plan: Plan, thought: NoteRow, words: str, page: NoteKind) -> str:
    values: dict[str, Value] = {"confidence": CONFIRMED} if thought.origin else {}
    if page is kinds.AGENDA and (task := tasks.dated(words)).due:
        words, values = task.text, values | {"when": str(task.due), "expires": None}
    document = plan.document(thought.path)
    about = [entry for entry in document.about if _names(words, entry) or not _names(document.plain_body, entry)]
    if about != document.about:
        values["about"] = about
    return note.changed(thought.path, plan.text(thought.path) or "", values, words)

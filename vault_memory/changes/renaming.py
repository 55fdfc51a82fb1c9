"""Renaming a thought after its new text, and pointing the links to it at that name."""

import posixpath
import re

from vault_memory.changes.plan import Edit, Plan
from vault_memory.index import lookup
from vault_memory.text.languages import language_of
from vault_memory.vault import kinds, links, names, note
from vault_memory.vault.note import Document

_NAMED_AFTER_THEIR_TEXT = (*kinds.THOUGHTS, kinds.BUILT_IN)
_MARK = re.compile(r"( [0-9a-z]{4})?( \d+)?$")  # what keeps a name apart from others
_WIKILINK_OUTSIDE_CODE = re.compile(rf"```[\s\S]*?```|`[^`\n]*`|{links.WIKILINK.pattern}")


def after_its_text(plan: Plan, path: str, before: Document) -> list[Edit]:
    """For a note whose text the plan has changed. It keeps a name that a person gave it, or that a canvas uses."""
    after = plan.document(path)
    title = _title(after)
    if not _is_ours_to_name(before) or names.file_stem(title) == names.file_stem(_title(before)):
        return []
    with plan.workspace.index.read() as sql:
        own = [row.row for row in lookup.notes_named(sql, path)]
        linking = [row.path for row in lookup.notes(sql, {link.note for link in lookup.links_to(sql, own)}).values()]
    speaker = f"{after.speaker} - " if after.speaker and links.stem(path).startswith(f"{after.speaker} - ") else ""
    if _says(f"{speaker}{title}", path) or not all(_can_follow(plan, source, path) for source in linking):
        return []
    free = plan.path_for(after.kind, f"{speaker}{title}", after.get("id"), after.get("user"))
    new_path = posixpath.join(posixpath.dirname(path), posixpath.basename(free))
    # The old name was all that told of a person's correction.
    edits = [plan.update(path, {"reworded": True} if after.is_reworded else {}, new_path=new_path)]
    for source in linking:
        if source != path and (text := plan.text(source)):
            mended = _relinked(text, source, path, links.stem(new_path))
            edits.append(plan.write(source, note.sealed(mended, source) if plan.document(source).generated else mended))
    return edits


def _title(thought: Document) -> str:
    return names.title_of(thought.plain_body, language_of(thought.plain_body))


def _is_ours_to_name(thought: Document) -> bool:
    """An LLM's title need not be the note's words, so only a name that we cut from them can be told from a person's."""
    if thought.kind not in _NAMED_AFTER_THEIR_TEXT or thought.get("title"):
        return False
    name = _MARK.sub("", links.stem(thought.path)).removeprefix(f"{thought.speaker} - ")
    said = names.file_stem(links.as_words(thought.body), 1000)
    return bool(thought.get("quote")) or (" " in name and name.casefold() in said.casefold()) or name == said


def _says(title: str, path: str) -> bool:
    return links.name_key(names.file_stem(title)) == links.name_key(links.stem(path))


def _can_follow(plan: Plan, source: str, path: str) -> bool:
    """Not in a canvas, a conversation, or a link in Markdown's own form."""
    document = plan.document(source)
    if links.is_canvas(source) or document.is_conversation:
        return False
    mended = note.parse(source, _relinked(plan.text(source) or "", source, path, "\ufffd"))
    return not any(links.best_paths(link.target, source, [path]) for link in mended.links)


def _relinked(text: str, source: str, path: str, name: str) -> str:
    def mended(match: re.Match[str]) -> str:
        target = re.split(r"#|\\?\|", match[1] or "")[0]
        if not target or not links.best_paths(target, source, [path]):
            return match[0]
        return f"[[{posixpath.join(posixpath.dirname(target), name)}{match[1][len(target) :]}]]"

    return _WIKILINK_OUTSIDE_CODE.sub(mended, text)

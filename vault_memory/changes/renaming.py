"""Renaming a thought after its new text, and pointing the links to it at that name."""

import posixpath
import re

from vault_memory.changes.plan import Edit, Plan
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.policy import combining
from vault_memory.vault import links, names, note
from vault_memory.vault.frontmatter import Value

_FORMER_NAMES = 3
_WIKILINK_OUTSIDE_CODE = re.compile(rf"```[\s\S]*?```|~~~[\s\S]*?~~~|`[^`\n]*`|{links.WIKILINK.pattern}")


def after_its_text(plan: Plan, thought: NoteRow) -> list[Edit]:
    """For a note whose text has changed. It keeps a name that a person gave it, or that a canvas uses."""
    path, after = thought.path, plan.document(thought.path)
    title = after.opening
    if thought.named_after in ("", names.file_stem(title)) or after.get("title"):
        return []
    with plan.workspace.index.read() as sql:
        linking = lookup.notes(sql, {link.note for link in lookup.links_to(sql, [thought.row])}).values()
    speaker = f"{after.speaker} - " if after.speaker and links.stem(path).startswith(f"{after.speaker} - ") else ""
    owners, thought = plan.workspace.settings.owners, thought._replace(private=after.flag("private"))
    if _says(f"{speaker}{title}", path) or not all(
        combining.may_name_in(source, thought, owners) and _can_follow(plan, source.path, path) for source in linking
    ):
        return []
    free = plan.path_for(after.kind, f"{speaker}{title}", after.get("id"), after.get("user"))
    new_path = posixpath.join(posixpath.dirname(path), posixpath.basename(free))
    # The old name was all that told of a person's correction.
    values: dict[str, Value] = {"reworded": after.is_reworded}
    values["was"] = [*after.values.get("was", ()), links.former_name(path)][-_FORMER_NAMES:]
    edits = [plan.update(path, values, new_path=new_path)]
    for source in (row.path for row in linking):
        if source != path and (text := plan.text(source)):
            mended = _relinked(text, source, path, links.stem(new_path))
            edits.append(plan.write(source, note.resealed(source, text, mended)))
    return edits


def _says(title: str, path: str) -> bool:
    return links.name_key(names.file_stem(title)) == links.name_key(links.stem(path))


def _can_follow(plan: Plan, source: str, path: str) -> bool:
    """Not in a canvas, a conversation, or a link in Markdown's own form."""
    document = plan.document(source)
    if links.is_canvas(source) or document.is_conversation:
        return False
    mended = note.parse(source, _relinked(plan.text(source) or "", source, path, "\ufffd"))
    return not any(links.Paths([path]).meant_by(link.target, source) for link in mended.links)


def _relinked(text: str, source: str, path: str, name: str) -> str:
    def mended(match: re.Match[str]) -> str:
        target = re.split(r"#|\\?\|", match[1] or "")[0]
        if not target or not links.Paths([path]).meant_by(target, source):
            return match[0]
        return f"[[{posixpath.join(posixpath.dirname(target), name)}{match[1][len(target) :]}]]"

    return _WIKILINK_OUTSIDE_CODE.sub(mended, text)

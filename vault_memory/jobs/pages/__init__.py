"""Pages: lists of lines about other notes, which are written again as those change, until a person edits them.

A new page is a row in vault/kinds.py and a function that makes its body.
"""

from collections.abc import Iterable, Mapping

from vault_memory.changes.plan import Edit, Plan
from vault_memory.index.lookup import NoteRow
from vault_memory.vault import note
from vault_memory.vault.frontmatter import Value


def rewritten(plan: Plan, pages: Iterable[NoteRow], values: Mapping[str, Value], body: str) -> list[Edit]:
    """The edits that write the first unedited one of these pages afresh; none if a person has edited them all."""
    for page in pages:
        document = plan.document(page.path)
        if document.generated or document.merged_by_git:
            edits = [plan.write(page.path, note.compose({"id": page.id, **values, "origin": page.origin}, body))]
            return [*edits, plan.unarchive(page.path, {})] if page.status else edits
    return []

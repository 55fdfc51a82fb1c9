"""Thoughts that an earlier release wrote have no citations in the ledger, so deleting one could not be seen."""

from vault_memory.changes.workspace import Workspace
from vault_memory.index import lookup
from vault_memory.vault import ledger, links
from vault_memory.vault.citations import citation_keys

_DONE = "cited"


def cite_older_thoughts(workspace: Workspace) -> None:
    """Does its work once for each sidecar."""
    if workspace.state.cursors.get(_DONE):
        return
    cited = {one.thought for citations in workspace.index.citations.by_conversation().values() for one in citations}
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

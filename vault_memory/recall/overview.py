"""What there is to ask about: topics, tags and folders."""

from datetime import datetime

from vault_memory.index import lookup
from vault_memory.index.catalog import View
from vault_memory.index.live import Index
from vault_memory.policy import seeing
from vault_memory.policy.people import Viewer
from vault_memory.vault import kinds


def topic_map(view: View, allowed: set[int]) -> dict[str, dict[str, int]]:
    """Topics, tags and folders, each with how many of the allowed notes it has."""
    topics = {note.row: note.title for note in lookup.notes_of_kind(view.sql, kinds.TOPIC) if note.row in allowed}
    members = dict.fromkeys(topics.values(), 0)
    for link in lookup.links_from(view.sql, topics):
        if link.target in allowed:
            members[topics[link.note]] += 1
    tags = {tag: count for tag, count in lookup.tag_counts(view.sql, allowed) if tag not in ("pinned", "shared")}
    # With its notes made private, a topic's name alone would give them away.
    ordered = dict(
        sorted(((name, count) for name, count in members.items() if count > 1), key=lambda topic: (-topic[1], topic[0]))
    )
    return {"topics": ordered, "tags": tags, "folders": dict(lookup.folder_counts(view.sql, allowed))}


def topics(index: Index, viewer: Viewer, now: datetime) -> dict[str, dict[str, int]]:
    with index.current() as view:
        seen = seeing.visible(view.catalog, viewer, now.timestamp())
        return topic_map(view, seeing.speaking_for(view.catalog, viewer, seen))

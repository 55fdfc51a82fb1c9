"""A thought and the message that it came from count once, and a correction outranks what it corrects."""

import numpy as np

from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item, load_items


def fold_sources(found: Candidates, items: list[Item], prefer_thoughts: bool) -> list[Item]:
    """A search shows the message, which says more; `prefer_thoughts` shows a thought that answers as well."""
    view = found.view
    conversations = {item.note.row for item in items if item.passage.block}
    messages = {item.passage.row: item for item in items}
    cited = [
        link for link in lookup.links_to(view.sql, conversations) if link.kind == "source" and link.passage in messages
    ]
    thoughts = lookup.notes(view.sql, {link.note for link in cited}) if cited else {}
    listed = {item.note.row: item for item in reversed(items)}
    dropped: set[Item] = set()
    for link in sorted(cited, key=lambda link: (thoughts[link.note].path, link.block)):
        message, thought = messages[link.passage], thoughts[link.note]
        message.thoughts.append(thought)
        newer = _successor(found, thought) or (thought if thought.edited else None)
        if newer and (correction := listed.get(newer.row) or _first_visible(found, newer)):
            listed[newer.row] = correction
            correction.relevance = max(correction.relevance, message.relevance)
            if correction.score <= message.score:
                correction.move_to(message.score + 0.01, "corrects an earlier hit")
            message.corrected = newer is thought and message.piece == 0 and len(message.passage.text) < 300
        elif twin := listed.get(thought.row):
            quoted = twin.passage.text in message.passage.text
            keep_thought = (
                twin.relevance >= 0.9 * message.relevance
                if prefer_thoughts
                else not quoted and twin.score > message.score
            )
            kept, other = (twin, message) if keep_thought else (message, twin)
            if other.score > kept.score and (keep_thought or not quoted):
                kept.move_to(other.score, "stands for its source" if keep_thought else "stands for its thought")
            twin.source = message
            dropped.add(other)
    kept_items = [item for item in dict.fromkeys([*items, *listed.values()]) if item not in dropped]
    return sorted(kept_items, key=lambda item: -item.score)


def _successor(found: Candidates, thought: NoteRow) -> NoteRow | None:
    catalog, note = found.view.catalog, thought
    superseded = catalog.notes["id"][catalog.superseded_notes]
    for _ in range(20):
        if note.row not in superseded:
            break
        newer = [link.note for link in lookup.links_to(found.view.sql, [note.row]) if link.kind == "supersedes"]
        note = max(lookup.notes(found.view.sql, newer).values(), key=lambda row: (row.at, row.path))
    return None if note is thought else note


def _first_visible(found: Candidates, note: NoteRow) -> Item | None:
    catalog = found.view.catalog
    own = found.seen & (catalog.passages["note"] == catalog.notes.positions([note.row])[0])
    return next(iter(load_items(found.view, np.flatnonzero(own)[:1])), None)

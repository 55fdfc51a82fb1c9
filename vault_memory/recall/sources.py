"""A thought and the message that it came from count once, and what is done to the thought holds for the message."""

import numpy as np

from vault_memory.index import lookup
from vault_memory.index.arrays import Array
from vault_memory.index.live import View
from vault_memory.index.lookup import NoteRow
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item, load_items
from vault_memory.text.sentences import pieces, sentences
from vault_memory.text.words import rough_stems, sentences_saying
from vault_memory.vault import links


def fold_sources(found: Candidates, items: list[Item], for_context: bool) -> list[Item]:
    """A search shows the message, which says more; context shows a thought that answers as well."""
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
        if thought.status == "archived" and not _first_visible(found, thought):
            dropped |= {message} if _strike(found, message, thought) else set()
        elif newer and (correction := listed.get(newer.row) or _first_visible(found, newer)):
            if _is_what_matched(found, message, _sentences_of(found, message, thought)):
                listed[newer.row] = correction
                correction.relevance = max(correction.relevance, message.relevance)
                if correction.score <= message.score:
                    correction.move_to(message.score + 0.01, "corrects an earlier hit")
            message.corrected |= for_context and newer is thought and _strike(found, message, thought)
        elif (twin := listed.get(thought.row)) and message not in dropped:
            dropped.add(_lesser(found, message, twin, for_context))
    kept_items = [item for item in dict.fromkeys([*items, *listed.values()]) if item not in dropped]
    return sorted(kept_items, key=lambda item: -item.score)


def hide_quotations(view: View, seen: Array) -> None:
    """Clears the thoughts that only repeat a sentence of a message in scope, so that extraction changes no search."""
    thoughts, sources = view.catalog.quotations(view.sql)
    seen[thoughts[seen[sources]]] = False


def _lesser(found: Candidates, message: Item, twin: Item, for_context: bool) -> Item:
    """The one that is kept takes over the other's score."""
    quoted = twin.passage.text in message.passage.text
    if for_context:
        keep_thought = twin.relevance >= 0.9 * message.relevance and _is_what_matched(
            found, message, _sentences_of(found, message, twin.note)
        )
    else:
        keep_thought = not quoted and twin.score > message.score
    kept, other = (twin, message) if keep_thought else (message, twin)
    if other.score > kept.score and (keep_thought or not quoted or other.is_update):
        kept.move_to(other.score, "stands for its source" if keep_thought else "stands for its thought")
    twin.source = message
    return other


def _sentences_of(found: Candidates, message: Item, thought: NoteRow) -> list[str]:
    """A thought's file name keeps its first words through any edit."""
    said = f"{links.stem(thought.path)} {lookup.text_of(found.view.sql, thought.row)[:600]}"
    return sentences_saying(message.passage.text, rough_stems(said)) or sentences(message.passage.text)[:1]


def _is_what_matched(found: Candidates, message: Item, parts: list[str]) -> bool:
    rest = [part for part in sentences(message.passage.text) if part not in parts]
    asked = rough_stems(found.query.text)
    inside, outside = (len(asked & rough_stems(" ".join(side))) for side in (parts, rest))
    if not rest or inside != outside:
        return inside >= outside
    own = pieces(message.passage.text)
    return any(part in own[min(message.piece, len(own) - 1)] for part in parts)


def _strike(found: Candidates, message: Item, thought: NoteRow) -> bool:
    """Takes the thought's sentences out of the message as shown. Returns whether it was those that matched."""
    parts = _sentences_of(found, message, thought)
    if _is_what_matched(found, message, parts):
        return True
    text = message.passage.text
    for part in parts:
        text = text.replace(part, "[…]")
    message.passage = message.passage._replace(text=text)
    return False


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

"""The vault from above: its topics, tags and folders, and a note's neighbourhood as Mermaid or a JSON Canvas."""

import json
import math
import re
from dataclasses import dataclass, field
from datetime import datetime

from vault_memory.core.errors import InputError, NotFoundError
from vault_memory.index import edges, lookup
from vault_memory.index.catalog import View
from vault_memory.index.live import Index
from vault_memory.index.lookup import NoteRow
from vault_memory.policy import seeing
from vault_memory.policy.people import OWNER, Viewer, guest_behind
from vault_memory.recall.reading import Reader
from vault_memory.storage.database import Sql
from vault_memory.text import times
from vault_memory.text.words import shortened
from vault_memory.vault import kinds
from vault_memory.vault.links import name_key, wikilink

_MAX_NOTES = 40
_MAX_LINKS = 500
_SIMILAR = 3
_FIRST_UNWRITTEN = 10**9
_CARD_WIDTH, _CARD_HEIGHT = 320, 160
_RING_GAP, _CARD_GAP = 1.4 * _CARD_WIDTH, 1.25 * _CARD_WIDTH


@dataclass
class _Neighbourhood:
    steps: dict[int, int]  # from a note's row to its distance from the centre
    ties: dict[tuple[int, int], str] = field(default_factory=dict)
    notes: dict[int, NoteRow] = field(default_factory=dict)
    unwritten: dict[int, str] = field(default_factory=dict)  # the names that no note has

    def row_for(self, name: str) -> int:
        """A row that no note has."""
        known = (row for row, other in self.unwritten.items() if name_key(other) == name_key(name))
        row = next(known, _FIRST_UNWRITTEN + len(self.unwritten))
        self.unwritten.setdefault(row, name)
        return row


def draw(index: Index, reference: str, form: str, depth: int) -> str:
    if form not in ("mermaid", "canvas") or depth not in (1, 2, 3):
        raise InputError("the format is mermaid or canvas, and the depth is 1, 2 or 3")
    with index.current() as view:
        reader = Reader(view, OWNER, times.now())
        try:
            found = _Neighbourhood({reader.find_section(reference)[0].note.row: 0})
        except NotFoundError:
            if not (unwritten := reader.unwritten(reference)):
                raise
            linking = [note.row for note in reader.linking_to_unwritten(reference)[: _MAX_NOTES - 1]]
            found = _Neighbourhood({})
            centre = found.row_for(unwritten.title)
            found.steps = {centre: 0} | dict.fromkeys(linking, 1)
            found.ties = {(row, centre): "link" for row in linking}
        _walk(view.sql, found, depth)
        owners = view.catalog.owners
    return _mermaid(found, owners) if form == "mermaid" else _canvas(found)


def _walk(sql: Sql, found: _Neighbourhood, depth: int) -> None:
    for step in range(1, depth + 1):
        frontier = [row for row, steps in found.steps.items() if steps == step - 1]
        written = lookup.links_from(sql, frontier) + lookup.links_to(sql, frontier)
        ties = [(link.note, link.target, link.kind) for link in written if link.target]
        ties += [
            (link.note, found.row_for(link.written), link.kind) for link in written[:_MAX_LINKS] if not link.target
        ]
        ties += [(row, other, "similar") for row in frontier for other, _ in edges.neighbours(sql, row)[:_SIMILAR]]
        for source, target, kind in ties:
            for row in (source, target):
                if len(found.steps) < _MAX_NOTES:
                    found.steps.setdefault(row, step)
            if (
                source != target
                and {source, target} <= found.steps.keys()
                and (kind != "similar" or (target, source) not in found.ties)
            ):
                found.ties.setdefault((source, target), kind.replace("_", " "))
    found.notes = lookup.notes(sql, found.steps)


def _mermaid(found: _Neighbourhood, owners: tuple[str, ...]) -> str:
    lines = ["graph LR"]
    for row in found.steps:
        note = found.notes.get(row)
        guest = guest_behind(note.user, note.in_group, OWNER, owners) if note else ""
        title = (f"guest {guest}, " if guest else "") + shortened(note.title if note else found.unwritten[row], 50)
        label = re.sub(r"[^\w ,.'…-]", lambda match: f"#{ord(match[0])};", title)
        lines.append(f'    n{row}["{label}"]')
    arrows = {"link": "-->", "similar": "-.-"}
    lines += [f"    n{a} {arrows.get(kind, f'-->|{kind}|')} n{b}" for (a, b), kind in found.ties.items()]
    return "\n".join([*lines, f"    style n{next(iter(found.steps))} stroke-width:3px"])


def _canvas(found: _Neighbourhood) -> str:
    places, radius = dict[int, tuple[float, float]](), 0.0
    for step in sorted(set(found.steps.values())):
        ring = [row for row, steps in found.steps.items() if steps == step]
        if step:
            radius = max(radius + _RING_GAP, len(ring) * _CARD_GAP / math.tau)
        places |= {
            row: (radius * math.cos(math.tau * at / len(ring)), radius * math.sin(math.tau * at / len(ring)))
            for at, row in enumerate(ring)
        }
    size = {"width": _CARD_WIDTH, "height": _CARD_HEIGHT}
    nodes = [
        {"id": f"n{row}", **_card(found, row), "x": round(x), "y": round(y), **size} for row, (x, y) in places.items()
    ]
    nodes[0]["color"] = "4"
    drawn = [
        {
            "id": f"e{a}-{b}",
            "fromNode": f"n{a}",
            "toNode": f"n{b}",
            "fromSide": _side(places[a], places[b]),
            "toSide": _side(places[b], places[a]),
        }
        | ({"label": kind} if kind != "link" else {})
        | ({"toEnd": "none"} if kind == "similar" else {})
        for (a, b), kind in found.ties.items()
    ]
    return json.dumps({"nodes": nodes, "edges": drawn}, ensure_ascii=False, indent=1)


def _card(found: _Neighbourhood, row: int) -> dict[str, str]:
    if row in found.unwritten:
        return {"type": "text", "text": wikilink(found.unwritten[row])}
    return {"type": "file", "file": found.notes[row].path}


def _side(own: tuple[float, float], other: tuple[float, float]) -> str:
    across, down = other[0] - own[0], other[1] - own[1]
    if abs(across) > abs(down):
        return "right" if across > 0 else "left"
    return "bottom" if down > 0 else "top"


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

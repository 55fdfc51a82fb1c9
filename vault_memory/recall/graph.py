"""A note's neighbourhood, drawn as Mermaid or as a JSON Canvas."""

import json
import math
import re
from dataclasses import dataclass, field

from vault_memory.core.errors import InputError
from vault_memory.index import edges, lookup
from vault_memory.index.live import Index
from vault_memory.index.lookup import NoteRow
from vault_memory.policy.people import OWNER, guest_behind
from vault_memory.recall.reading import Reader
from vault_memory.storage.database import Sql
from vault_memory.text import times
from vault_memory.text.words import shortened

_MAX_NOTES = 40
_SIMILAR = 3
_CARD_WIDTH, _CARD_HEIGHT = 320, 160
_RING_GAP, _CARD_GAP = 1.4 * _CARD_WIDTH, 1.25 * _CARD_WIDTH


@dataclass
class _Neighbourhood:
    steps: dict[int, int]  # from a note's row to its distance from the centre
    ties: dict[tuple[int, int], str] = field(default_factory=dict)
    notes: dict[int, NoteRow] = field(default_factory=dict)


def draw(index: Index, reference: str, form: str, depth: int) -> str:
    if form not in ("mermaid", "canvas") or depth not in (1, 2, 3):
        raise InputError("the format is mermaid or canvas, and the depth is 1, 2 or 3")
    with index.current() as view:
        found = _walk(view.sql, Reader(view, OWNER, times.now()).find(reference).note.row, depth)
        owners = view.catalog.owners
    return _mermaid(found, owners) if form == "mermaid" else _canvas(found)


def _walk(sql: Sql, centre: int, depth: int) -> _Neighbourhood:
    found = _Neighbourhood({centre: 0})
    for step in range(1, depth + 1):
        frontier = [row for row, steps in found.steps.items() if steps == step - 1]
        ties = [
            (link.note, link.target, link.kind)
            for link in lookup.links_from(sql, frontier) + lookup.links_to(sql, frontier)
        ]
        ties += [(row, other, "similar") for row in frontier for other, _ in edges.neighbours(sql, row)[:_SIMILAR]]
        for source, target, kind in ties:
            for row in (source, target):
                if row and len(found.steps) < _MAX_NOTES:
                    found.steps.setdefault(row, step)
            if (
                source != target
                and {source, target} <= found.steps.keys()
                and (kind != "similar" or (target, source) not in found.ties)
            ):
                found.ties.setdefault((source, target), kind.replace("_", " "))
    found.notes = lookup.notes(sql, found.steps)
    return found


def _mermaid(found: _Neighbourhood, owners: tuple[str, ...]) -> str:
    lines = ["graph LR"]
    for row in found.steps:
        note = found.notes[row]
        guest = guest_behind(note.user, note.in_group, OWNER, owners)
        title = (f"guest {guest}, " if guest else "") + shortened(note.title, 50)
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
        {"id": f"n{row}", "type": "file", "file": found.notes[row].path, "x": round(x), "y": round(y), **size}
        for row, (x, y) in places.items()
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


def _side(own: tuple[float, float], other: tuple[float, float]) -> str:
    across, down = other[0] - own[0], other[1] - own[1]
    if abs(across) > abs(down):
        return "right" if across > 0 else "left"
    return "bottom" if down > 0 else "top"

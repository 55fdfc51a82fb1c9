"""The words on an Obsidian canvas, which is only ever read."""

import json
from typing import Any

from vault_memory.core.errors import FileError
from vault_memory.text.words import storable
from vault_memory.vault import links


def canvas_as_markdown(path: str, text: str) -> str:
    """Its cards from the top down, then the labels of its arrows. A card that shows a note is a link to it."""
    try:
        board = json.loads(text) if text.strip() else {}
        cards = sorted(board.get("nodes", []), key=lambda card: (card.get("y", 0), card.get("x", 0)))
        return storable("\n\n".join(filter(None, map(_shown_on, [*cards, *board.get("edges", [])]))))
    except json.JSONDecodeError as error:
        raise FileError(path, f"not JSON: {error.msg}", "bad-canvas", error.lineno) from None
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise FileError(path, "not a JSON Canvas", "bad-canvas") from None


def _shown_on(part: dict[str, Any]) -> str:
    if part.get("file"):
        return links.wikilink(part["file"].removesuffix(".md"))
    return str(part.get("text") or part.get("label") or part.get("url") or "")

"""What a search may hold besides words, as in Obsidian: `tag:`, `path:`, `file:`, `[key:value]` and a "phrase"."""

import re
from dataclasses import replace

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.policy import seeing
from vault_memory.recall.conditions import parse_conditions
from vault_memory.recall.filters import NamePart, checked_tags
from vault_memory.recall.request import Request
from vault_memory.vault.links import name_key

_NAMES = ("tag", "path", "file")
_OPERATOR = re.compile(
    rf"""(?<!\S)(?P<not>-?)(?:
        (?P<name>{"|".join(_NAMES)}):(?!//)(?:["“](?P<quoted>[^"“”]+)["”]|(?P<bare>[^\s"“”]+))
        |\[(?P<property>\w[\w -]*:[^\[\]]+)\](?!\S)
        |["“](?P<phrase>[^"“”]*\w[^"“”]*)["”](?!\w)
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def alternatives(text: str) -> list[str]:
    """The sides of each `OR`, if there are operators. Plain words are ranked by any of them anyway."""
    sides = [
        side.strip()
        for side in re.split(r'(?<=\S) OR (?=(?:[^"]*"[^"]*")*[^"]*$)', text, maxsplit=limits.PHRASINGS - 1)
    ]
    return sides if _OPERATOR.search(text) and all(sides) else [text]


def apply_operators(text: str, request: Request) -> tuple[str, Request]:
    """The words that are left to rank by, and the request with the rest among its filters."""
    filters, is_a_question = request.filters, text.rstrip().endswith(("?", "？"))

    def taken(match: re.Match[str]) -> str:
        nonlocal filters
        name, value, is_wanted = (match["name"] or "").lower(), match["quoted"] or match["bare"], not match["not"]
        if match["phrase"]:
            if is_a_question:  # whoever asks in a sentence quotes from memory
                return match[0]
            filters = replace(filters, phrases=(*filters.phrases, (match["phrase"], is_wanted)))
            return match["phrase"] if is_wanted else ""
        if match["property"]:
            written = re.sub(r":\s*(?=[<>])", "", match["property"], count=1)
            try:
                conditions = parse_conditions(written if is_wanted else f"!{written}", request.now)
            except InputError:
                return match[0]
            filters = replace(filters, conditions=(*filters.conditions, *conditions))
        elif name == "tag" and is_wanted:
            filters = replace(filters, tags=[*filters.tags, *checked_tags("tag:", value)])
        elif name == "tag":
            filters = replace(filters, exclude_tags=[*filters.exclude_tags, *checked_tags("-tag:", value)])
        elif seeing.may_see_files(request.viewer):
            part = NamePart(name_key(value.replace("\\", "/")), name == "path", is_wanted)
            filters = replace(filters, name_parts=(*filters.name_parts, part))
        else:
            return match[0]
        return ""

    words = _OPERATOR.sub(taken, text)
    return (text, request) if filters is request.filters else (words.strip(), replace(request, filters=filters))

"""A Cashew brain.db. Its columns vary with the version, so each is read by name."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_memory.importers.records import ImportedNote, Record, other_database, time_or_none
from vault_memory.vault.document import clean_tags
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text

_PROVENANCE = ("extracted_from - Think cycle", "extracted_from - Tension detection", "derived_from")
# Similarity edges can run to millions, and sleep computes its own.
_ASSERTED = """SELECT * FROM derivation_edges WHERE ifnull(reasoning, '') NOT LIKE 'cross_link%'
               AND ifnull(reasoning, '') NOT LIKE 'extracted_from - Session extraction%'"""


def read(path: Path) -> Iterator[Record]:
    file = next((inside for inside in (path / "brain.db", path / "cashew/brain.db") if inside.exists()), path)
    with other_database(file, "Cashew's brain.db") as sql:
        nodes = {str(node["id"]): node for node in sql.execute("SELECT * FROM thought_nodes ORDER BY timestamp")}
        sources, related = defaultdict(list), defaultdict(list)
        for edge in sql.execute(_ASSERTED):
            parent, child, reason = str(edge["parent_id"]), str(edge["child_id"]), str(edge["reasoning"] or "")
            if parent in nodes and reason.startswith(_PROVENANCE):
                sources[child].append(parent)
            elif parent in nodes:
                related[child].append(f"- [[{parent}]]" + (f": {as_text(' '.join(reason.split()))}" if reason else ""))
    for key, node in nodes.items():
        text = str(node["content"] or "")
        body = as_text(text)
        if text and related[key]:
            body += "\n\nRelated:\n" + "\n".join(related[key])
        at = _time(node.get("referent_time")) or _time(node.get("timestamp"))
        status = "archived" if node.get("decayed") else ""  # many were distinct facts, merged or collected wrongly
        yield ImportedNote(
            key, body, at=at, values=_values(node, text), relations={"derived_from": sources[key]}, status=status
        )


def _time(written: object) -> Any:
    """SQLite's own form, with a space, is in UTC."""
    return time_or_none(f"{written}Z" if re.fullmatch(r"[\d-]{10} [\d:]{8}", str(written)) else written)


def _values(node: dict[str, Any], text: str) -> dict[str, Value]:
    domain = node.get("domain")
    with suppress(ValueError, TypeError, AttributeError):
        domain = domain or json.loads(node.get("metadata") or "{}").get("domain")
    tags = clean_tags([str(node.get("tags") or "")])
    guessed = re.match(r"(Decision|Belief): ", text)  # from Cashew's word patterns, which can lose a "not"
    kind = guessed[1].lower() if guessed else str(node.get("node_type") or "fact")
    if guessed:
        tags.append("unverified")
    if "vault:private" in tags:
        tags.append("private")
    return {
        "type": "fact" if kind in ("core_memory", "derived", "seed") else kind,
        "domain": str(domain) if domain and domain != "default" else "",
        "tags": tags,
        "pinned": node.get("permanent") == 2 and not node.get("decayed"),  # 1 is earned by being recalled
    }

"""What follows for a note or message from the links of others. Each function returns row ids."""

import json
from collections.abc import Sequence

from vault_memory.storage.database import Sql, rows

# Only a chain that starts at a note nobody supersedes hides anything, so a cycle cannot hide all its notes.
_SUPERSEDED = """
WITH RECURSIVE replaces AS (SELECT note, resolved, block FROM links WHERE kind = 'supersedes' AND resolved != note),
hidden (note, block) AS (
    SELECT resolved, block FROM replaces WHERE note NOT IN (SELECT resolved FROM replaces)
    UNION SELECT r.resolved, r.block FROM replaces r JOIN hidden h ON r.note = h.note)
SELECT h.note, h.block != '' AND n.is_conversation,
       (SELECT min(id) FROM passages p WHERE p.note = h.note AND p.block = h.block)
FROM hidden h JOIN notes n ON n.id = h.note WHERE h.block != '' OR NOT n.is_conversation"""
# Only one's own private note hides a retelling, or a guest could silence the owner's. ?1 lists the owners' ids.
_RETOLD = """retold AS (
    SELECT p.id, p.note, p.block, p.role FROM retellings r CROSS JOIN notes n ON n.id = r.note
    CROSS JOIN passages p ON p.id = r.passage WHERE NOT (n.in_group AND n.user = '') AND (p.user = n.user
        OR p.user IN (SELECT value FROM json_each(?1)) AND n.user IN (SELECT value FROM json_each(?1))))"""
_PRIVATE = f"""WITH RECURSIVE {_RETOLD}, private (note) AS (
    SELECT id FROM notes WHERE private
    UNION SELECT value FROM json_each(?2)
    UNION SELECT r.note FROM retold r CROSS JOIN notes n ON n.id = r.note WHERE NOT n.is_conversation
    UNION SELECT l.note FROM private p CROSS JOIN links l ON l.resolved = p.note
          WHERE l.kind IN ('source', 'derived_from')
    UNION SELECT s.note FROM private p CROSS JOIN notes n ON n.id = p.note CROSS JOIN links l ON l.note = p.note
          CROSS JOIN links s ON s.resolved = l.resolved AND s.block = l.block CROSS JOIN notes t ON t.id = s.note
          WHERE n.origin = 'remember' AND l.kind = 'source' AND l.block != '' AND t.origin = 'extract'
    UNION SELECT l.resolved FROM private p CROSS JOIN links l ON l.note = p.note
          WHERE l.kind IN ('attachment', 'supersedes') AND l.resolved > 0 AND l.block = ''),
said (id, note, role) AS (
    SELECT id, note, role FROM retold WHERE block != ''
    UNION SELECT m.id, m.note, m.role FROM private p CROSS JOIN links l ON l.note = p.note
          CROSS JOIN passages m ON m.note = l.resolved AND m.block = l.block
          WHERE l.kind IN ('source', 'supersedes') AND l.block != '')
SELECT 0, note FROM private WHERE note NOT IN (SELECT id FROM notes WHERE private)
UNION SELECT 1, id FROM said
UNION SELECT 1, (SELECT min(id) FROM passages WHERE note = said.note AND id > said.id) FROM said
      WHERE role != 'assistant'"""


def superseded(sql: Sql) -> tuple[list[int], list[int]]:
    """The notes, and the messages, that another note says it replaces."""
    found = rows(sql, _SUPERSEDED)
    return [note for note, is_message, _ in found if not is_message], [
        row for _, is_message, row in found if is_message and row
    ]


def private_texts(sql: Sql, owners: tuple[str, ...]) -> set[int]:
    """The texts of the private notes, and of all that those make private."""
    notes, messages = map(json.dumps, made_private(sql, owners))
    statement = """SELECT text FROM passages WHERE id IN (SELECT value FROM json_each(?))
        OR note IN (SELECT id FROM notes WHERE private UNION SELECT value FROM json_each(?))"""
    return {text for (text,) in rows(sql, statement, messages, notes)}


def made_private(sql: Sql, owners: tuple[str, ...], in_doubt: Sequence[int] = ()) -> tuple[list[int], list[int]]:
    """The notes, and the messages, that are not marked private but hold what a private note does.

    They are its sources with the replies to them, its attachments and earlier versions, whatever says it again, and
    what was made from any of those notes, in any number of steps. A note that the agent saved as private speaks for its
    whole source, so what was extracted from that is private too. Notes `in_doubt` count as private.
    """
    if not in_doubt and not rows(sql, "SELECT 1 FROM notes WHERE private LIMIT 1"):
        return [], []
    found = rows(sql, _PRIVATE, json.dumps(["", *owners]), json.dumps(in_doubt))
    return [row for is_message, row in found if not is_message], [
        row for is_message, row in found if is_message and row
    ]

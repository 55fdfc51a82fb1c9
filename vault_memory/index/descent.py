"""What follows for a note or message from the links of others. Each function returns row ids."""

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
_PRIVATE_SOURCES = """SELECT p.id, (SELECT min(id) FROM passages WHERE note = p.note AND id > p.id) FROM notes n
    CROSS JOIN links l ON l.note = n.id CROSS JOIN passages p ON p.note = l.resolved AND p.block = l.block
    WHERE n.private AND l.kind = 'source' AND l.block != ''"""
_MADE_FROM_PRIVATE = """
WITH RECURSIVE private (note) AS (
    SELECT id FROM notes WHERE private
    UNION SELECT l.note FROM private p CROSS JOIN links l ON l.resolved = p.note
          WHERE l.kind IN ('source', 'derived_from')
    UNION SELECT l.resolved FROM private p CROSS JOIN links l ON l.note = p.note
          WHERE l.kind = 'attachment' AND l.resolved > 0)
SELECT note FROM private EXCEPT SELECT id FROM notes WHERE private"""


def superseded(sql: Sql) -> tuple[list[int], list[int]]:
    """The notes, and the messages, that another note says it replaces."""
    found = rows(sql, _SUPERSEDED)
    return [note for note, is_message, _ in found if not is_message], [
        row for _, is_message, row in found if is_message and row
    ]


def private_sources(sql: Sql) -> list[int]:
    """The messages that private notes were made from, and the replies to those, which may say the same."""
    return [passage for pair in rows(sql, _PRIVATE_SOURCES) for passage in pair if passage]


def made_from_private(sql: Sql) -> list[int]:
    """The notes that are not marked private, but come from one that is, in any number of steps."""
    return [note for (note,) in rows(sql, _MADE_FROM_PRIVATE)]

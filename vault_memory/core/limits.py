"""Stated limits, far above real use. docs/integrity.md lists them."""

from vault_memory.core.errors import InputError

NOTE_BYTES = 5_000_000
CONVERSATION_BYTES = 64_000_000
FRONTMATTER_CHARS = 64_000
FRONTMATTER_DEPTH = 20
MESSAGE_CHARS = 200_000
QUERY_CHARS = 100_000
LABEL_CHARS = 1_000
PHRASINGS = 10
RECORD_CHARS = 200_000_000
IMPORTED_LINE_BYTES = 5 * NOTE_BYTES  # a note comes twice in its line, escaped
BATCH_MESSAGES = 100_000
BATCH_NOTES = 100


def within(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{what}: {size:,} is over the limit of {limit:,}")

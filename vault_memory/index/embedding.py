"""Giving vectors to the texts that have none."""

import json
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from vault_memory.index import schema, store
from vault_memory.index.sync import start_new_epoch
from vault_memory.models.embedder import Floats, Models
from vault_memory.storage.database import Database, Sql, rows, value
from vault_memory.text.sentences import pieces

# Unrelated sentences. Their mean vector is what a model gives to any text at all, and so its zero point.
PROBES = [
    "The train leaves at seven.", "Add two eggs and stir.", "She won the chess match.", "Restart the web server.",
    "Rain is expected in the hills.", "My knee hurts when I climb stairs.", "The invoice is overdue.",
    "Whales migrate south each winter.", "He plays bass in a jazz band.", "The treaty was signed in 1648.",
    "Paint the fence green.", "What is a prime number?", "Our toddler hates naps.", "Interest rates rose again.",
    "The novel ends abruptly.", "Prune roses in early spring.", "The jury could not agree.", "Mars has two moons.",
    "I lost my passport.", "This function returns null.", "Buy wool socks.", "The election is next year.",
    "Copper conducts heat well.", "Thanks, see you soon!",
]  # fmt: skip
Withheld = Callable[[Sql], set[int]]  # the texts that the model is not given, which are found by keyword alone
_BATCH_CHARS = 24_000
_PENDING = "FROM texts t WHERE t.embedded IS NULL AND EXISTS (SELECT 1 FROM passages WHERE text = t.id)"


def quantised(vectors: Floats) -> NDArray[np.int8]:
    """The vectors at a byte a dimension. Each vector gets its own scale, which a cosine ignores."""
    scaled: Floats = vectors * (127 / np.abs(vectors).max(axis=-1, keepdims=True))
    return np.rint(scaled).astype(np.int8)


def signs(vectors: Floats, centre: Floats) -> NDArray[np.uint64]:
    """The vectors at a bit a dimension, in whole 64-bit words."""
    unit = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    bits = np.zeros((len(vectors), -(-len(centre) // 64) * 64), bool)
    bits[:, : len(centre)] = unit > centre
    return np.packbits(bits, axis=-1).view(np.uint64)


def backlog(sql: Sql, model: str) -> int:
    if schema.meta(sql).get("model") != model:
        return int(value(sql, "SELECT count(DISTINCT text) FROM passages"))
    return int(value(sql, f"SELECT count(*) {_PENDING}"))


def has_any(sql: Sql) -> bool:
    return bool(rows(sql, "SELECT 1 FROM vectors LIMIT 1"))


def is_behind(sql: Sql, model: str) -> bool:
    if schema.meta(sql).get("model") != model:
        return bool(rows(sql, "SELECT 1 FROM passages LIMIT 1"))
    return bool(rows(sql, f"SELECT 1 {_PENDING} LIMIT 1"))


def embed_some(database: Database, models: Models, urgent: bool, withheld: Withheld) -> int:
    """Embeds one batch and returns how many texts it held. No lock is held while the model runs."""
    with database.read() as sql:
        known = schema.meta(sql)
        if not is_behind(sql, models.name):
            return 0
        batch = _next_batch(sql, withheld(sql)) if known.get("model") == models.name else None
    if batch is None:
        _switch_model(database, models)
        return embed_some(database, models, urgent, withheld)
    centre, texts = centre_of(known), [piece for parts in batch.values() for piece in parts]
    vectors = models.embed(texts, urgent) if texts else np.zeros((0, len(centre)), np.float32)
    models.check_width(vectors, len(centre))
    with database.write() as sql:
        if schema.meta(sql).get("model") == models.name:
            ends = np.cumsum([len(parts) for parts in batch.values()])
            for text_hash, own in zip(batch, np.split(vectors, ends[:-1]), strict=True):
                _store(sql, text_hash, own, centre)
    return len(batch)


def release(sql: Sql, withheld: set[int]) -> None:
    """A text that was withheld from a server, and is so no longer, waits for its vectors again."""
    statement = "UPDATE texts SET embedded = NULL WHERE signs = x'' AND id NOT IN (SELECT value FROM json_each(?))"
    sql.execute(statement, (json.dumps(list(withheld)),))


def centre_for(models: Models) -> Floats:
    probes = models.embed(PROBES)
    centre: Floats = (probes / np.linalg.norm(probes, axis=1, keepdims=True)).mean(axis=0)
    return centre


def centre_of(known: dict[str, object]) -> Floats:
    centre = known.get("centre")
    return np.frombuffer(centre if isinstance(centre, bytes) else b"", np.float32)


def _next_batch(sql: Sql, withheld: set[int]) -> dict[str, list[str]]:
    batch, size = {}, 0
    for text, text_hash in rows(sql, f"SELECT t.id, t.hash {_PENDING} ORDER BY t.id LIMIT 128"):
        first = "SELECT heading, body FROM passages p JOIN bodies b ON b.passage = p.id WHERE p.text = ? LIMIT 1"
        batch[text_hash] = [] if text in withheld else pieces(store.embedded_text(*rows(sql, first, text)[0]))
        size += sum(map(len, batch[text_hash]))
        if size > _BATCH_CHARS:
            break
    return batch


def _switch_model(database: Database, models: Models) -> None:
    # The new model must have run before the old one's vectors go: a typo in its name then costs nothing.
    centre = centre_for(models)
    with database.write() as sql:
        previous = schema.meta(sql).get("model")
        if previous != models.name:
            sql.execute("DELETE FROM vectors; UPDATE texts SET embedded = NULL, signs = NULL; DELETE FROM edges")
            sql.execute("INSERT OR IGNORE INTO unlinked SELECT id FROM notes WHERE NOT is_conversation")
            schema.set_meta(sql, "model", models.name)
            schema.set_meta(sql, "centre", centre.astype(np.float32).tobytes())
            if previous:
                start_new_epoch(sql)


def _store(sql: Sql, text_hash: str, vectors: Floats, centre: Floats) -> None:
    # The text may have been forgotten, or embedded by another process, while the model ran.
    text = value(sql, "SELECT id FROM texts WHERE hash = ? AND embedded IS NULL", text_hash)
    if text is None:
        return
    vectors = vectors[np.isfinite(vectors).all(axis=1) & vectors.any(axis=1)]
    first = text * schema.PARTS_PER_TEXT
    numbered = [(first + at, vector.tobytes()) for at, vector in enumerate(quantised(vectors))]
    sql.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", numbered)
    done = schema.bump(sql, "texts embedded"), signs(vectors, centre).tobytes(), text
    sql.execute("UPDATE texts SET embedded = ?, signs = ? WHERE id = ?", done)

"""The real embedder behind a cache by content, so that a benchmark's second run is quick."""

import hashlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.models import downloads, loading
from vault_memory.models.onnx import Encode
from vault_memory.models.profiles import BUILT_IN

FLOAT32 = f"{DEFAULT_MODEL}-float32"


def unquantised(threads: int = 1) -> Encode:
    graph = downloads.first_on_hub(BUILT_IN[DEFAULT_MODEL].repository, ["onnx/model.onnx"])
    assert graph, "the unquantised model could not be downloaded"
    return loading.default_embedder(graph, threads)


class CachedEmbedder:
    def __init__(self, folder: Path, model: str = DEFAULT_MODEL, float32: bool = False) -> None:
        """`model` is a built-in one. `float32` swaps in the unquantised default, to measure what quantising costs."""
        folder.mkdir(parents=True, exist_ok=True)
        self.name, self._float32, self._lock = model, float32, threading.Lock()
        self._sql = sqlite3.connect(folder / f"{FLOAT32 if float32 else model}.db", 60, check_same_thread=False)
        self._sql.execute("CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB)")
        self._sql.execute("PRAGMA journal_mode = wal")
        self._sql.execute("PRAGMA synchronous = off")

    @cached_property
    def _encode(self) -> Encode:
        return unquantised() if self._float32 else loading.load_embedder(self.name, "")

    def __call__(self, texts: list[str]) -> Any:
        with self._lock, self._sql:
            keys = {text: hashlib.sha256(text.rstrip(" ").encode()).digest() for text in texts}
            select = "SELECT vector FROM vectors WHERE hash = ?"
            found = {text: row[0] for text, key in keys.items() for row in self._sql.execute(select, (key,))}
            if missing := [text for text in keys if text not in found]:
                encode = self._encode
                with ThreadPoolExecutor() as pool:
                    found |= zip(missing, pool.map(lambda text: encode([text], False).tobytes(), missing), strict=True)
                self._sql.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)", [(keys[t], found[t]) for t in missing]
                )
        return np.stack([np.frombuffer(found[text], np.float32) for text in texts])

"""What the benchmarks share: their data, and vaults and vectors that are kept between runs."""

import argparse
import hashlib
import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import corpora
import numpy as np
from corpora import Haystack
from lives import Life

from vault_memory import Memory
from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.models import downloads, loading
from vault_memory.models.onnx import Encode
from vault_memory.models.profiles import BUILT_IN
from vault_memory.text.digest import digest


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--locomo", type=Path, help="locomo10.json, plain or gzipped")
    parser.add_argument("--longmemeval", type=Path, help="a LongMemEval-S file, plain or gzipped")
    parser.add_argument("--notes", type=Path, help="a folder with the public vaults named in data/questions.json")
    parser.add_argument("--only", default="", help="only the parts whose name holds this")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir()) / "vault-memory-bench", help="kept between runs"
    )
    parser.add_argument("--model", choices=BUILT_IN, default=DEFAULT_MODEL)
    parser.add_argument("--float32", action="store_true", help="use the unquantised model")


class CachedEmbedder:
    """The real embedder behind a cache by content, so that a benchmark's second run is quick."""

    def __init__(self, folder: Path, model: str = DEFAULT_MODEL, float32: bool = False) -> None:
        """`model` is a built-in one. `float32` swaps in the unquantised default, to measure what quantising costs."""
        folder.mkdir(parents=True, exist_ok=True)
        self.name, self._float32, self._lock = model, float32, threading.Lock()
        self._sql = sqlite3.connect(folder / f"{model}{'-float32' * float32}.db", 60, check_same_thread=False)
        self._sql.execute("CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB)")
        self._sql.execute("PRAGMA journal_mode = wal")
        self._sql.execute("PRAGMA synchronous = off")

    @cached_property
    def _encode(self) -> Encode:
        if not self._float32:
            return loading.load_embedder(self.name, "")
        graph = downloads.first_on_hub(BUILT_IN[DEFAULT_MODEL].repository, ["onnx/model.onnx"])
        assert graph, "the unquantised model could not be downloaded"
        return loading.default_embedder(graph)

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


class Workbench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.work, self.embedder = options.work, CachedEmbedder(options.work / "cache", options.model, options.float32)
        self._sidecars = f"sidecars-{options.model}{'-float32' * options.float32}"
        haystacks = [
            *(corpora.locomo(options.locomo) if options.locomo else ()),
            *(corpora.longmemeval(options.longmemeval) if options.longmemeval else ()),
            *(corpora.note_folders(options.notes) if options.notes else ()),
            *corpora.own_chats(),
        ]
        self.haystacks = [haystack for haystack in haystacks if options.only in haystack.part]

    @contextmanager
    def open(self, haystack: Haystack, keywords_only: bool = False, copy: str = "vaults") -> Iterator[Memory]:
        os.environ["VAULT_MEMORY_DATA_DIR"] = str(self.work / self._sidecars)
        path = haystack.folder or self.work / copy / haystack.name
        with Memory(path, embedding_model="none") if keywords_only else Memory(path, embedder=self.embedder) as memory:
            for name, messages in haystack.conversations.items():
                memory.record(name, messages)
            memory.sync()
            yield memory

    @contextmanager
    def live(self, life: Life, keywords_only: bool = False, jobs: bool = True) -> Iterator[Memory]:
        """Its vault is made once. Delete the work folder after a change to the jobs."""
        os.environ["VAULT_MEMORY_DATA_DIR"] = str(self.work / self._sidecars)
        path = (
            self.work
            / "lives"
            / f"{life.name} {digest(repr(life.chats), repr((keywords_only, jobs, self.embedder.name)))}"
        )
        is_new = not path.exists()
        with Memory(path, embedding_model="none") if keywords_only else Memory(path, embedder=self.embedder) as memory:
            if is_new:
                life.fill(memory, jobs)
            memory.sync()
            yield memory


def print_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)

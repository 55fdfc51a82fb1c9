"""What the recall benchmarks share: their data, and vaults that are kept between runs."""

import argparse
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import corpora
from cached_embedder import CachedEmbedder
from corpora import Haystack
from lives import Life

from vault_memory import Memory
from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.models.profiles import BUILT_IN
from vault_memory.text.digest import digest


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--locomo", type=Path, help="locomo10.json, plain or gzipped")
    parser.add_argument("--longmemeval", type=Path, help="a LongMemEval-S file, plain or gzipped")
    parser.add_argument("--notes", type=Path, help="a folder with the public vaults named in data/note_questions.json")
    parser.add_argument("--only", default="", help="only the parts whose name holds this")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir()) / "vault-memory-bench", help="kept between runs"
    )
    parser.add_argument("--model", choices=BUILT_IN, default=DEFAULT_MODEL)
    parser.add_argument("--float32", action="store_true", help="use the unquantised model")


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

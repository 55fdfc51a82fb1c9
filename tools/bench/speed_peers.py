"""cashew-brain and birkin-mnemosyne, set up as their own documentation has it. Run by the peers' Python."""

import json
import os
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from measuring import peak_megabytes, timings

Search = Callable[[str], list[int]]  # from a question to positions in the texts
_QUESTIONS = 65


def _texts(folder: Path) -> list[str]:
    return list(json.loads((folder / "texts.json").read_text()))


def cashew(folder: Path) -> Search:
    from core import embeddings, retrieval, session

    database = str(folder / "brain.db")
    if not os.path.exists(database):
        session._ensure_schema(database)
        with sqlite3.connect(database) as sql:  # its own call commits each node, which takes an hour at 100,000
            insert = "INSERT INTO thought_nodes (id, content, node_type, timestamp) VALUES (?, ?, 'fact', '2026-01-01')"
            sql.executemany(insert, [(f"n{at}", text) for at, text in enumerate(_texts(folder))])
        if (folder / "vectors.npy").exists():  # for timing alone, it is spared embedding them again
            import numpy as np
            from core.embedding_service import get_default_service

            known = dict(zip(_texts(folder), np.load(folder / "vectors.npy"), strict=True))
            with mock.patch.object(type(get_default_service()), "embed_np", lambda _, batch: [known[t] for t in batch]):
                embeddings.embed_nodes(database, 5000)
        embeddings.embed_nodes(database)
    return lambda question: [
        int(hit.node_id[1:]) for hit in retrieval.retrieve_recursive_bfs(database, question, top_k=10, n_seeds=10)
    ]


def birkin(folder: Path) -> Search:
    from birkin_mnemosyne import VaultMemory

    vault = folder / "birkin"
    if not vault.exists():
        (vault / "knowledge").mkdir(parents=True)
        for at, text in enumerate(_texts(folder)):
            (vault / f"knowledge/n{at}.md").write_text(f'---\ntitle: "n{at}"\ntype: fact\n---\n{text}\n', "utf-8")
    memory = VaultMemory({"vault_path": str(vault)})
    return lambda question: [int(hit["title"][1:]) for hit in memory.search(question, limit=10)]


def main(peer: str, task: str, *folders: str) -> None:
    results: list[Any] = []
    for folder in map(Path, folders):
        search = {"cashew": cashew, "birkin": birkin}[peer](folder)
        questions = json.loads((folder / "questions.json").read_text())
        if task == "time":
            results.append(timings(search, questions[:_QUESTIONS]) | {"megabytes": peak_megabytes()})
        else:
            results.append([search(question) for question in (questions if task == "rank" else ["a first question"])])
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])

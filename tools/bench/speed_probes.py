"""One measurement of ours, in a process of its own: speed_probes.py NAME FOLDER prints it as JSON."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
from measuring import cpu_milliseconds, milliseconds, peak_megabytes, timings

from vault_memory import Memory, Message
from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.index.embedding import centre_of, quantised, signs
from vault_memory.index.schema import meta
from vault_memory.models import downloads, loading
from vault_memory.recall.candidates import SHORTLIST
from vault_memory.storage.database import rows
from vault_memory.text.sentences import pieces

Figures = dict[str, float]
_ONLY_THE_MODEL = """
import sys, numpy, onnxruntime, tokenizers
ids = numpy.array([tokenizers.Tokenizer.from_file(sys.argv[1]).encode(sys.argv[3]).ids])
given = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
onnxruntime.InferenceSession(sys.argv[2]).run(None, given)
"""


def _questions(folder: Path) -> list[str]:
    return list(json.loads((folder / "questions.json").read_text()))


def _turn(number: int) -> list[Message]:
    return [
        Message("user", f"Turn {number}: what should I pack for the trip?"),
        Message("assistant", f"Take {number} warm layers. " * 20),
    ]


def floor(folder: Path) -> Figures:
    """One embedding by our own model and one product. Together their threads would compete, so each is timed alone."""
    encode, matrix = loading.default_embedder(), np.load(folder / "vectors.npy")
    embedding = timings(lambda question: encode([question], True), _questions(folder)[:200])
    time.sleep(1)
    product = timings(lambda question: matrix @ matrix[len(question)], _questions(folder)[:200])
    return {"median": embedding["median"] + product["median"]}


def warm(folder: Path) -> Figures:
    with Memory(folder / "vault") as memory:
        return timings(memory.context, _questions(folder)[:200]) | {"megabytes": peak_megabytes()}


def after_a_turn(folder: Path) -> Figures:
    """As under Hermes: in a session, with the background worker, which indexes and embeds each turn meanwhile.

    It goes on with the conversation called "long", if there is one, and puts that back as it was.
    """
    before = {file: file.read_bytes() for file in folder.glob("vault/conversations/2025/01/2025-01-01 0000*.md")}
    with Memory(folder / "vault", extract=False, sleep_every_hours=0, think_every=0) as memory:
        memory.start()
        session, times = memory.session("long"), []
        timings(session.context, _questions(folder)[390:])
        for number, question in enumerate(_questions(folder)[:100]):
            session.record(_turn(number))
            times.append(milliseconds(session.context, question))
        file = memory.path / memory.search("pack for the trip", since="1h")[0].path
        file.write_bytes(before[file]) if file in before else file.unlink()
        memory.sync()
    return {"median": statistics.median(times[1:])}


def first_recall(folder: Path) -> Figures:
    """By `search` too, since with synthetic vectors `context` mostly finds nothing to show."""

    def ask(command: str, question: str) -> None:
        words = [sys.executable, "-P", "-m", "vault_memory", command, "--vault", str(folder / "vault"), question]
        assert subprocess.run(words, stdout=subprocess.DEVNULL).returncode in (0, 1)

    return {
        command: statistics.median(milliseconds(ask, command, question) for question in _questions(folder)[:5])
        for command in ("context", "search")
    }


def hook(folder: Path) -> Figures:
    """A coding agent's prompt. Between two, the index is brought up to date, as the hook that ends a turn has it."""
    command = [sys.executable, "-P", "-m", "vault_memory", "hook", "codex", "--vault", str(folder / "vault")]
    bare = [sys.executable, "-P", "-c", _ONLY_THE_MODEL, *map(str, downloads.pinned_files(DEFAULT_MODEL))]
    times, name = [], f"speed {time.time()}"
    with Memory(folder / "vault") as memory:
        for question in _questions(folder)[:15]:
            event = {"hook_event_name": "UserPromptSubmit", "session_id": name, "prompt": question}
            ask = partial(subprocess.check_output, command, input=json.dumps(event), text=True)
            times.append((milliseconds(ask), milliseconds(subprocess.check_output, [*bare, question])))
            memory.sync()
        (memory.path / memory.search(question, since="1h")[0].path).unlink()
        memory.sync()
    return dict(zip(("hook", "model"), map(statistics.median, zip(*times, strict=True)), strict=True))


def shortlists(folder: Path) -> Figures:
    """The 200 nearest of all the index's vectors: by our signs in memory, and by a vec0 table of bits and of bytes."""
    asked = loading.default_embedder()(_questions(folder)[:25], True)
    with Memory(folder / "vault") as memory, memory._engine.index.view() as view:
        vectors, texts, centre = view.catalog.vectors, view.catalog.passages["text"], centre_of(meta(view.sql))
        figures = {
            "signs": timings(lambda at: vectors.nearest(asked[at], (texts, SHORTLIST)), range(len(asked)))["median"]
        }
        for kind, form in (("bit", lambda some: signs(some, centre)), ("int8", quantised)):
            view.sql.execute(f"CREATE VIRTUAL TABLE temp.{kind} USING vec0(v {kind}[{len(centre)}])")
            stored = view.sql.execute("SELECT data FROM vectors")
            while found := [data for (data,) in islice(stored, 10_000)]:
                some = form(np.frombuffer(b"".join(found), np.int8).reshape(len(found), -1).astype(np.float32))
                view.sql.executemany(f"INSERT INTO {kind} (v) VALUES (vec_{kind}(?))", [(v.tobytes(),) for v in some])
            nearest = partial(
                rows, view.sql, f"SELECT rowid FROM {kind} WHERE v MATCH vec_{kind}(?) AND k = {SHORTLIST}"
            )
            figures[kind] = timings(nearest, [vector.tobytes() for vector in form(asked)])["median"]
    return figures


def _during(memory: Memory, job: Callable[[], object], questions: list[str]) -> Figures:
    timings(memory.context, questions[390:])
    working, times = threading.Thread(target=job), []
    working.start()
    for question in questions:
        time.sleep(0.1)
        if working.is_alive():
            times.append(milliseconds(memory.context, question))
    working.join()
    return {"median": statistics.median(times), "slowest": max(times)}


def during_rebuild(folder: Path) -> Figures:
    with Memory(folder / "vault") as memory:
        return _during(memory, memory.rebuild, _questions(folder))


def sleeps(folder: Path) -> Figures:
    """As the default install, which has no entailment model."""
    sys.modules["sentence_transformers"] = None  # type: ignore[assignment]
    with Memory(folder / "vault", max_changes=1_000_000) as memory:
        memory.sync()
        first = milliseconds(memory.sleep)
        for number, question in enumerate(_questions(folder)[:10]):
            memory.remember(f"Asked on day {number}: {question}")
        memory.sync()
        later = milliseconds(memory.sleep)
        with memory._engine.index.database.write() as sql:  # so that the next sleep is a first one again
            sql.execute("INSERT OR IGNORE INTO unlinked SELECT id FROM notes")
        memory._engine.state.cursors.update({"sleep": ""})
        return {"first": first, "later": later} | _during(memory, memory.sleep, _questions(folder))


def capture(folder: Path) -> Figures:
    with tempfile.TemporaryDirectory(dir=folder) as scratch, Memory(f"{scratch}/vault") as memory:
        memory.record("long", [said for number in range(2500) for said in _turn(number)])

        def bare(number: int) -> None:
            with open(f"{scratch}/bare", "ab") as file:
                file.write("".join(said.text for said in _turn(number)).encode())
                file.flush()
                os.fsync(file.fileno())

        actions = {
            "bare": bare,
            "short": lambda n: memory.record("short", _turn(n)),
            "long": lambda n: memory.record("long", _turn(n)),
        }
        times = [{name: milliseconds(action, number) for name, action in actions.items()} for number in range(100)]
    return {name: statistics.median(each[name] for each in times) for name in actions}


def start(folder: Path) -> Figures:
    def sweep(path: str) -> None:
        for entry in os.scandir(path):
            sweep(entry.path) if entry.is_dir() else entry.stat()

    def open_and_sync() -> None:
        with Memory(folder / "vault") as memory:
            memory.sync()

    times = [(milliseconds(sweep, str(folder / "vault")), milliseconds(open_and_sync)) for _ in range(7)]
    return dict(zip(("sweep", "start"), map(statistics.median, zip(*times, strict=True)), strict=True))


def first_index(folder: Path) -> Figures:
    """In a data folder of its own, where no sidecar of an earlier copy can be taken for that of a moved vault."""
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        mock.patch.dict(os.environ, VAULT_MEMORY_DATA_DIR=f"{scratch}/data"),
        Memory(shutil.copytree(folder / "vault", f"{scratch}/vault")) as memory,
    ):
        downloads.pinned_files(DEFAULT_MODEL)
        keywords = milliseconds(memory.status)
        whole = keywords + milliseconds(memory.sync)
        texts = [piece for text in {line["text"] for line in memory.export()} for piece in pieces(text)]
    encode = loading.default_embedder()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        alone = milliseconds(lambda: list(pool.map(lambda text: encode([text], False), texts)))
    return {"keywords": keywords, "whole": whole, "embedder": alone}


def idle(folder: Path) -> Figures:
    with Memory(folder / "vault", extract=False, sleep_every_hours=0) as memory:
        memory.start()
        memory.context("Is everything loaded?")
        before = 0.0
        for _ in range(40):  # the worker begins by bringing the pages up to date
            time.sleep(3)
            earlier, before = before, cpu_milliseconds()
            if before - earlier < 300:
                break
        time.sleep(20)
        return {"percent": (cpu_milliseconds() - before) / 200}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]))))

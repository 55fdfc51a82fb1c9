"""Running models in a child process, so that a crash or hang there costs only the vectors."""

import base64
import itertools
import json
import os
import queue
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_memory.core.concurrency import Guards, Lock, Thread, start_thread
from vault_memory.core.errors import ModelError
from vault_memory.models.downloads import last_wanted, note_wanted

_HUNG_AFTER = {"query": 10.0, "embed": 120.0}
_HUNG_AFTER_OTHERWISE = 900.0  # loading may include a download, and the backlog runs at the lowest priority
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from vault_memory.models.worker import main; main(*sys.argv[2:])"
)
_QUIET_AND_SMALL = {
    "HF_HUB_VERBOSITY": "error",
    "TRANSFORMERS_VERBOSITY": "error",
    "TOKENIZERS_PARALLELISM": "false",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": "262144",  # glibc then gives back the copies of the weights that loading makes
}
_started_early: list["ModelProcess"] = []


def start_early(show_downloads: bool) -> None:
    """Lets a built-in model load while a one-shot command is still importing. It never causes a download.

    The vault's settings have not been read yet, so it is a guess: the one that this machine last wanted.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads spin as they start, on the model's core
    if (model := last_wanted()) and not _started_early:
        with suppress(OSError, ModelError):
            _started_early.append(ModelProcess(model, "", show_downloads))
            _started_early[0].submit("query", ["Hello."])


def model_process(model: str, device: str, show_downloads: bool) -> "ModelProcess":
    if _started_early:
        if (early := _started_early.pop()).choice == (model, device):
            return early
        early.stop()
        note_wanted(model)
    return ModelProcess(model, device, show_downloads)


class ModelProcess:
    """One child, for its lifetime. Once it is not `alive`, start another."""

    def __init__(self, model: str, device: str, show_downloads: bool) -> None:
        root = str(Path(__file__).resolve().parents[2])
        path = sys.path if root in sys.path else [root, *sys.path]  # as a Hermes plugin we are not on the path
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, path))), model, device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if show_downloads else subprocess.DEVNULL,
            env=_QUIET_AND_SMALL | dict(os.environ),
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self.choice = model, device
        self.pid, self.alive, self.loaded = self._child.pid, True, False
        self._numbers = itertools.count()
        self._waiting: dict[int, tuple[Future[bytes], str, float]] = {}
        self._lock = Lock(Guards.MODEL_REQUESTS)
        # Its own thread writes, because the pipe to a stopped child fills up and blocks.
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        start_thread(Thread.MODEL_WRITER, self._write)
        start_thread(Thread.MODEL_READER, self._read)

    def submit(self, task: str, given: list[Any]) -> Future[bytes]:
        future: Future[bytes] = Future()
        patience = _HUNG_AFTER.get(task, _HUNG_AFTER_OTHERWISE) if self.loaded else _HUNG_AFTER_OTHERWISE
        with self._lock:
            if not self.alive:
                raise ModelError("the model process stopped")
            number = next(self._numbers)
            self._waiting[number] = future, task, time.monotonic() + patience
        self._outgoing.put(json.dumps({"id": number, "task": task, "input": given}).encode() + b"\n")
        return future

    def stop_if_hung(self) -> None:
        with self._lock:
            hung = any(due < time.monotonic() for _, _, due in self._waiting.values())
        if hung:
            self.stop("the model process hung and was stopped")

    def stop(self, reason: str = "the model process was closed") -> None:
        with self._lock:
            self.alive, waiting, self._waiting = False, self._waiting, {}
        self._outgoing.put(b"")
        self._child.kill()
        self._child.wait()
        for future, _, _ in waiting.values():
            future.set_exception(ModelError(reason))

    def _write(self) -> None:
        assert self._child.stdin
        with suppress(OSError), self._child.stdin as pipe:
            while line := self._outgoing.get():
                pipe.write(line)
                pipe.flush()

    def _read(self) -> None:
        assert self._child.stdout
        with suppress(OSError, ValueError), self._child.stdout as pipe:
            for line in pipe:
                reply = json.loads(line)
                with self._lock:
                    future, task, _ = self._waiting.pop(reply["id"], (Future(), "", 0))
                if "error" in reply:
                    future.set_exception(ModelError(reply["error"]))
                else:
                    self.loaded |= task in ("query", "embed", "backlog")
                    future.set_result(base64.b64decode(reply["data"]))
        self._child.kill()
        self.stop(f"the model process stopped with status {self._child.wait()}")

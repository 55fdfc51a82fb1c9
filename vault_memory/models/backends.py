"""Where a model's work is done: in the caller's process, or in a child."""

import logging
from concurrent.futures import Future
from typing import Any, Protocol

import numpy as np

from vault_memory.core.concurrency import Guards, Lock
from vault_memory.core.errors import ModelError
from vault_memory.models.process import ModelProcess, model_process

_log = logging.getLogger(__name__)


class Embedder(Protocol):
    """A stand-in for the model process, run in the caller's. Vectors are never mixed across names."""

    name: str

    def __call__(self, texts: list[str]) -> Any: ...


class Backend(Protocol):
    def submit(self, task: str, given: list[Any]) -> Future[bytes]:
        """Starts one of the tasks in models/worker.py. The result is an array of float32."""


class InProcess:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def submit(self, task: str, given: list[Any]) -> Future[bytes]:
        future: Future[bytes] = Future()
        future.set_result(np.asarray(self._embedder(given), np.float32).tobytes())
        return future


class InChild:
    """Starts the model process at first use, and another after one has crashed or hung."""

    def __init__(self, model: str, device: str, show_downloads: bool) -> None:
        self._choice = model, device, show_downloads
        self.process: ModelProcess | None = None
        self.closed = False
        self._lock = Lock(Guards.MODEL_PROCESS)

    def submit(self, task: str, given: list[Any]) -> Future[bytes]:
        with self._lock:
            if self.closed:
                raise ModelError("this Memory is closed")
            self.stop_if_hung()
            if not (self.process and self.process.alive):
                try:
                    self.process = model_process(*self._choice)
                except OSError as error:
                    raise ModelError(f"the model process cannot start: {error}") from error
                _log.info("started model process %d", self.process.pid)
            process = self.process
        return process.submit(task, given)

    def stop_if_hung(self) -> None:
        if self.process:
            self.process.stop_if_hung()

    def close(self) -> None:
        with self._lock:
            self.closed = True
            if self.process:
                self.process.stop()

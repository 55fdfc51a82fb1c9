"""Vectors, reranking and entailment, as the rest of the package sees them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from vault_memory.errors import ModelError
from vault_memory.models.names import missing_package
from vault_memory.models.process import ModelProcess, model_process
from vault_memory.text.words import storable

Floats = NDArray[np.float32]
PendingVector = Callable[[float], Floats | None]  # waits at most so many seconds

_PAUSE_AFTER_FAILURE = 60.0
_TEXTS_PER_REQUEST = 8


class Embedder(Protocol):
    """A stand-in for the model process, run in the caller's. Vectors are never mixed across names."""

    name: str

    def __call__(self, texts: list[str]) -> Any: ...


class Models:
    def __init__(
        self, name: str, device: str, report: Callable[[str], None], custom: Embedder | None, show_downloads: bool
    ) -> None:
        """`report` is told why embedding fails, and given an empty text once it works."""
        self.name = custom.name if custom else name
        self.enabled = self.name.lower() != "none"
        self._device, self._report, self._custom, self._show_downloads = device, report, custom, show_downloads
        self._process: ModelProcess | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._trouble: str | None = None
        self._failures, self._paused_until = 0, 0.0

    def missing(self) -> str:
        return missing_package(self.name) if self.enabled and not self._custom else ""

    def start_query(self, text: str) -> PendingVector:
        """Begins at once, so that keyword search overlaps it. The result is None if there is no vector in time."""
        try:
            future = self._start("query", [storable(text)])
        except ModelError:
            return lambda seconds: None

        def wait(seconds: float) -> Floats | None:
            try:
                future.exception(max(seconds, 0))
                vector: Floats = self._vectors([future], 1)[0]
            except (ModelError, TimeoutError):
                return None
            return vector

        return wait

    def embed(self, texts: list[str], urgent: bool = True) -> Floats:
        size = _TEXTS_PER_REQUEST if len(texts) > 4 * _TEXTS_PER_REQUEST else max(len(texts) // 4, 1)
        batches = [[storable(text) for text in texts[at : at + size]] for at in range(0, len(texts), size)]
        return self._vectors([self._start("embed" if urgent else "backlog", batch) for batch in batches], len(texts))

    def rerank(self, query: str, texts: list[str]) -> Floats:
        return self._scores("rerank", [(query, text) for text in texts])

    def entail(self, pairs: list[tuple[str, str]]) -> Floats:
        """For each pair, the chance that the first text implies the second."""
        return self._scores("entail", pairs)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                self._process.stop()

    def _scores(self, task: str, pairs: list[tuple[str, str]]) -> Floats:
        future = self._running().submit(task, [[storable(first), storable(second)] for first, second in pairs])
        return np.frombuffer(self._result(future), np.float32)

    def _start(self, task: str, texts: list[str]) -> Future[bytes]:
        if not self.enabled:
            raise ModelError("embedding_model is none")
        if time.monotonic() < self._paused_until:
            raise ModelError(self._trouble)
        if self._custom:
            future: Future[bytes] = Future()
            future.set_result(np.asarray(self._custom(texts), np.float32).tobytes())
            return future
        return self._running().submit(task, texts)

    def _running(self) -> ModelProcess:
        with self._lock:
            if self._closed:
                raise ModelError("this Memory is closed")
            if self._process:
                self._process.stop_if_hung()
            if not (self._process and self._process.alive):
                try:
                    self._process = model_process(self.name, self._device, self._show_downloads)
                except OSError as error:
                    raise ModelError(f"the model process cannot start: {error}") from error
            return self._process

    def _result(self, future: Future[bytes]) -> bytes:
        while True:
            try:
                return future.result(5)
            except TimeoutError:
                if self._process:
                    self._process.stop_if_hung()

    def _vectors(self, futures: list[Future[bytes]], count: int) -> Floats:
        try:
            vectors = np.frombuffer(b"".join(map(self._result, futures)), np.float32).reshape(count, -1)
        except ModelError as error:
            if not self._closed:
                self._failures += 1
                # One crash earns a fresh process at once; a model that keeps failing is left alone for a while.
                self._paused_until = time.monotonic() + _PAUSE_AFTER_FAILURE * (self._failures > 2)
                self._say(f"{self.name} is unavailable, so recall is by keyword only: {error}")
            raise
        self._failures = 0
        self._say("")
        return vectors

    def _say(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            self._report(trouble)

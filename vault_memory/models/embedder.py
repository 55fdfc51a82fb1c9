"""Vectors, reranking and entailment, as the rest of the package sees them."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np
from numpy.typing import NDArray

from vault_memory.core.errors import ModelError
from vault_memory.models.backends import Backend, Embedder, InChild, InProcess
from vault_memory.models.names import missing_package
from vault_memory.models.profiles import profile_of
from vault_memory.text.words import storable

Floats = NDArray[np.float32]
PendingVector = Callable[[float], Floats | None]  # waits at most so many seconds

# One crash earns a fresh process at once; a model that keeps failing is left alone for a while.
_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 60.0
_HANG_CHECK_SECONDS = 5
_TEXTS_PER_REQUEST = 8
_log = logging.getLogger(__name__)


class Models:
    def __init__(
        self, name: str, device: str, report: Callable[[str], None], custom: Embedder | None, show_downloads: bool
    ) -> None:
        """`report` is told why embedding fails, and given an empty text once it works."""
        self.name = custom.name if custom else name
        self.enabled = self.name.lower() != "none"
        self.profile = profile_of(self.name)
        self.child = InChild(self.name, device, show_downloads)  # reranking and entailment always run there
        self._embedding: Backend = InProcess(custom) if custom else self.child
        self._report = report
        self._trouble: str | None = None
        self._failures, self._paused_until = 0, 0.0

    def missing(self) -> str:
        """What has to be installed for this model, or an empty text."""
        return missing_package(self.name) if self.enabled and self._embedding is self.child else ""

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
        self.child.close()

    def _scores(self, task: str, pairs: list[tuple[str, str]]) -> Floats:
        future = self.child.submit(task, [[storable(first), storable(second)] for first, second in pairs])
        return np.frombuffer(self._result(future), np.float32)

    def _start(self, task: str, texts: list[str]) -> Future[bytes]:
        if not self.enabled:
            raise ModelError("embedding_model is none")
        if time.monotonic() < self._paused_until:
            raise ModelError(self._trouble)
        return self._embedding.submit(task, texts)

    def _result(self, future: Future[bytes]) -> bytes:
        while True:
            try:
                return future.result(_HANG_CHECK_SECONDS)
            except TimeoutError:
                self.child.stop_if_hung()

    def _vectors(self, futures: list[Future[bytes]], count: int) -> Floats:
        try:
            vectors = np.frombuffer(b"".join(map(self._result, futures)), np.float32).reshape(count, -1)
        except ModelError as error:
            if not self.child.closed:
                self._failures += 1
                _log.warning("embedding has failed %d times in a row", self._failures)
                if self._failures >= _FAILURES_BEFORE_PAUSE:
                    self._paused_until = time.monotonic() + _PAUSE_SECONDS
                self._say(f"{self.name} is unavailable, so recall is by keyword only: {error}")
            raise
        self._failures = 0
        self._say("")
        return vectors

    def _say(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            self._report(trouble)

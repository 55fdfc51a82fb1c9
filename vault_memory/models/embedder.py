"""Vectors, reranking and entailment, as the rest of the package sees them."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from vault_memory.core.errors import ModelError
from vault_memory.core.settings import DEFAULT_MODEL, Settings
from vault_memory.models.backends import Backend, Embedder, InChild, InProcess
from vault_memory.models.downloads import damage_of
from vault_memory.models.profiles import BUILT_IN, fault_of_name, profile_of
from vault_memory.models.remote import server_from_environment
from vault_memory.text.words import storable

Floats = NDArray[np.float32]
PendingVector = Callable[[float], Floats | None]  # waits at most so many seconds

# One crash earns a fresh process at once; a model that keeps failing is left alone for a while.
_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 60.0
_HANG_CHECK_SECONDS = 5
_TEXTS_PER_REQUEST = 8
_SECONDS_FOR_A_SERVER = 2.5
_FAIR_WAIT = 0.5  # seconds. A server that is given less has not failed
_log = logging.getLogger(__name__)


class Choice(NamedTuple):
    model: str
    device: str
    is_remote: bool = False
    may_see_private: bool = True

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """A server in the environment comes before any model in the settings, but not before "none"."""
        written, server = settings.embedding_model or DEFAULT_MODEL, server_from_environment()
        if server and written.lower() != "none":
            return cls(server.name, settings.device, is_remote=True, may_see_private=settings.embed_sees_private)
        name = next((name for name in BUILT_IN if name.lower() == written.lower()), written)
        return cls(name, settings.device)


class Models:
    def __init__(
        self, choice: Choice, report: Callable[[str], None], custom: Embedder | None, show_downloads: bool
    ) -> None:
        """`report` is told why embedding fails, and given an empty text once it works."""
        self.name = custom.name if custom else choice.model
        self.enabled = self.name.lower() != "none"
        self.is_remote = choice.is_remote and not custom
        self.may_see_private = choice.may_see_private or not self.is_remote
        self.profile = profile_of(self.name)
        self.child = InChild(self.name, choice.device, show_downloads)  # reranking and entailment always run there
        self.trouble: str | None = None  # None until it has been tried
        self._embedding: Backend = InProcess(custom) if custom else self.child
        self._report = report
        self._failures, self._paused_until = 0, 0.0

    @property
    def patience(self) -> float:
        """The most seconds that a query waits for it at a time."""
        return _SECONDS_FOR_A_SERVER if self.is_remote else math.inf

    def known_fault(self) -> str:
        """Why it cannot load, as far as that shows without trying, or an empty text."""
        if not self.enabled or self.is_remote or self._embedding is not self.child:
            return ""
        fault = fault_of_name(self.name) or damage_of(self.name)
        return fault and self._unavailable(fault)

    def check_width(self, vectors: Floats, width: int) -> None:
        """Against that of the index's vectors. A server may have been given another model under the same name."""
        if vectors.shape[-1] != width:
            cause = f"its vectors now have {vectors.shape[-1]} numbers, not {width}; run `vault-memory rebuild`"
            self._failed(cause)
            raise ModelError(cause)

    def start_query(self, text: str) -> PendingVector:
        """Begins at once, so that keyword search overlaps it. The result is None if there is no vector in time."""
        try:
            future = self._start("query", [storable(text)])
        except ModelError:
            return lambda seconds: None

        def wait(seconds: float) -> Floats | None:
            try:
                future.exception(min(max(seconds, 0), self.patience))
                vector: Floats = self._vectors([future], 1)[0]
            except ModelError:
                return None
            except TimeoutError:
                if self.is_remote and seconds >= _FAIR_WAIT:
                    self._failed("it is slow to answer")
                return None
            return vector

        return wait

    def embed(self, texts: list[str], urgent: bool = True) -> Floats:
        size = _TEXTS_PER_REQUEST if len(texts) > 4 * _TEXTS_PER_REQUEST else max(len(texts) // 4, 1)
        batches = [[storable(text) for text in texts[at : at + size]] for at in range(0, len(texts), size)]
        return self._vectors([self._start("embed" if urgent else "backlog", batch) for batch in batches], len(texts))

    def embed_queries(self, texts: list[str]) -> Floats:
        return np.vstack([self._vectors([self._start("query", [storable(text)])], 1) for text in texts])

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
            raise ModelError(self.trouble)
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
                self._failed(str(error))
            raise
        self._failures = 0
        self._say("")
        return vectors

    def _failed(self, cause: str) -> None:
        self._failures += 1
        _log.warning("embedding has failed %d times in a row", self._failures)
        if self._failures >= _FAILURES_BEFORE_PAUSE:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
        self._say(self._unavailable(cause))

    def _unavailable(self, cause: str) -> str:
        return f"{self.name} is unavailable, so recall is by keyword only: {cause}"

    def _say(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self._report(trouble)

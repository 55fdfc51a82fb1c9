"""The model process: a JSON request a line on stdin, a JSON reply a line on stdout. It ends when stdin does."""

import base64
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from vault_memory.models import loading
from vault_memory.models.onnx import Encode
from vault_memory.models.profiles import BUILT_IN

_QUERIES_TO_A_SERVER = 8  # at once


class _Server:
    def __init__(self, model: str, device: str) -> None:
        self._model, self._device = model, device
        self._encode: Encode | None = None
        self._loading, self._replying = threading.Lock(), threading.Lock()
        self._replies = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # whatever a library prints must not reach the reply pipe

    def answer(self, request: dict[str, Any]) -> None:
        try:
            result = np.asarray(self._run(request["task"], request["input"]), dtype=np.float32)
            reply = {"data": base64.b64encode(result.tobytes()).decode()}
        except Exception as error:  # noqa: BLE001 - the worker loop; the parent shows it in status
            reply = {"error": f"{type(error).__name__}: {error}".removeprefix("ModelError: ")}
        with self._replying:
            print(json.dumps({"id": request["id"], **reply}), file=self._replies, flush=True)

    def _run(self, task: str, given: Any) -> Any:
        if task in ("rerank", "entail"):
            return getattr(loading, task)(given, self._device)
        with self._loading:
            self._encode = self._encode or loading.load_embedder(self._model, self._device)
        return self._encode(given, task == "query")


def _give_way_to_queries() -> None:
    if sys.platform == "linux":  # elsewhere a priority belongs to the whole process
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


def _is_on_a_server(model: str) -> bool:
    from vault_memory.models.remote import server_from_environment

    server = server_from_environment()
    return server is not None and server.name == model


def main(model: str, device: str) -> None:
    server = _Server(model, device)
    threads = min(os.cpu_count() or 1, 4) if model in BUILT_IN else 1  # torch has threads of its own
    backlog = ThreadPoolExecutor(threads, initializer=_give_way_to_queries)
    lanes = {"backlog": backlog, "embed": ThreadPoolExecutor(threads)}
    if model not in BUILT_IN and _is_on_a_server(model):  # one slow answer must not hold up the next
        lanes["query"] = ThreadPoolExecutor(_QUERIES_TO_A_SERVER)
    pairs = ThreadPoolExecutor(1)
    for line in sys.stdin:
        request = json.loads(line)
        if request["task"] == "query" and "query" not in lanes:
            server.answer(request)
        else:
            lanes.get(request["task"], pairs).submit(server.answer, request)
    os._exit(0)

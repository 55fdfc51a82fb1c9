"""An OpenAI-compatible embeddings server."""

import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from vault_memory.core.errors import InputError, ModelError
from vault_memory.models.endpoint import Endpoint, RefusedError
from vault_memory.models.onnx import Encode
from vault_memory.models.profiles import usage_by_name
from vault_memory.text.secrets import mask_secrets

_QUERY_SECONDS, _PASSAGE_SECONDS = 8, 30
_SHORTEST_CUT = 100  # characters
_REMEDY = "check VAULT_MEMORY_EMBED_URL, VAULT_MEMORY_EMBED_MODEL and VAULT_MEMORY_EMBED_KEY"


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key: str = field(repr=False)

    @property
    def name(self) -> str:
        """With its address, as llama.cpp serves the one model that it has under any name."""
        return str(Endpoint(self.url, self.model))


def server_from_environment() -> Server | None:
    url, model, key = (os.environ.get(f"VAULT_MEMORY_EMBED_{name}", "").strip() for name in ("URL", "MODEL", "KEY"))
    if bool(url) != bool(model):
        raise InputError("set both VAULT_MEMORY_EMBED_URL and VAULT_MEMORY_EMBED_MODEL, or neither")
    if url and not (url.lower().startswith(("http://", "https://")) and _has_host(url)):
        raise InputError("VAULT_MEMORY_EMBED_URL must be an address such as http://127.0.0.1:11434/v1")
    return Server(url.rstrip("/").removesuffix("/embeddings"), model, key) if url else None


def _has_host(url: str) -> bool:
    try:
        return bool(urlsplit(url).hostname)
    except ValueError:
        return False


def embedder(server: Server) -> Encode:
    import httpx

    client = httpx.Client(headers={"Authorization": f"Bearer {server.key}"} if server.key else {})
    usage = usage_by_name(server.model)

    def ask(texts: list[str], seconds: float) -> Any:
        try:
            request = {"model": server.model, "input": texts}
            response = client.post(f"{server.url}/embeddings", json=request, timeout=seconds)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = f"within {seconds} s" if isinstance(error, httpx.TimeoutException) else f"({type(error).__name__})"
            raise ModelError(f"it did not answer {cause}; start it, or {_REMEDY}") from None
        if response.status_code != httpx.codes.OK:
            said = response.text.replace(server.key, "[key]") if server.key else response.text
            refusal = Endpoint.error("it", response.status_code, said)
            # llama.cpp answers 500 to a text that is longer than it reads.
            is_of_the_text = isinstance(refusal, RefusedError) or "too large" in said
            raise (RefusedError if is_of_the_text else ModelError)(f"{refusal}; {_REMEDY}")
        return _vectors_in(response, len(texts))

    def ask_for_less_if_refused(texts: list[str], seconds: float) -> Any:
        """One text that is too long for the server must not hold up all the others for good."""
        try:
            return ask(texts, seconds)
        except RefusedError:
            if len(texts) == 1 and len(texts[0]) <= _SHORTEST_CUT:
                raise
        smaller = texts if len(texts) > 1 else [texts[0][: len(texts[0]) // 2]]
        return np.vstack([ask_for_less_if_refused([text], seconds) for text in smaller])

    def encode(texts: list[str], queries: bool) -> Any:
        prefix, seconds = (usage.before_query, _QUERY_SECONDS) if queries else (usage.before_passage, _PASSAGE_SECONDS)
        return ask_for_less_if_refused([prefix + (mask_secrets(text).strip() or ".") for text in texts], seconds)

    return encode


def _vectors_in(response: Any, count: int) -> Any:
    try:
        rows = sorted(response.json()["data"], key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.ndim == 2 and len(vectors) == count and np.isfinite(vectors).all() and vectors.any(axis=1).all():
            return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise ModelError(f"it did not send a vector for each text; {_REMEDY}")

"""An OpenAI-compatible chat server, and what its refusals and replies look like."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from vault_memory.core.errors import InputError, ModelError
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import shortened

_REPLY_BYTES = 1_000_000
_ERROR_CHARS = 200
_LONGEST_TIMEOUT = 3600
_ABOUT_THE_REQUEST = (400, 413, 422)


class RefusedError(ModelError):
    """The server will not take this request, and may well take another."""


class ReplyError(ModelError):
    """The LLM took the request, but did not answer in time or in the form that was asked for."""


class UnavailableError(ModelError):
    """The server takes no request just now. `seconds` is how long it asked to be left alone, or 0."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 60.0
    extra_body: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)

    def __str__(self) -> str:
        return f"{self.model} at {urlsplit(self.url).netloc.rpartition('@')[2]}"

    def __call__(self, instructions: str, data: str) -> str:
        import httpx

        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        url, due, body = self.url.rstrip("/") + "/chat/completions", time.monotonic() + self.timeout, b""
        try:
            request = {**self.extra_body, "model": self.model, "messages": messages}
            with httpx.stream("POST", url, json=request, headers=headers, timeout=self.timeout) as response:
                for chunk in response.iter_bytes():  # httpx times each read, so a trickle would never end
                    body += chunk
                    if time.monotonic() > due or len(body) > _REPLY_BYTES:
                        raise ReplyError(f"{self} took over {self.timeout:g} s or sent over {_REPLY_BYTES:,} bytes")
            if response.status_code != 200:
                said = body.decode(errors="replace")
                said = said.replace(self.key, "[key]") if self.key else said
                raise self.error(str(self), response.status_code, said, response.headers.get("Retry-After", ""))
            return self.text_of(json.loads(body)["choices"][0]["message"]["content"])
        except httpx.ReadTimeout as error:
            raise ReplyError(f"{self} did not answer within its timeout of {self.timeout:g} s") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ModelError(f"{self} did not answer: {type(error).__name__}: {error}") from error
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise ModelError(f"{self} did not send a chat completion") from error

    @staticmethod
    def error(server: str, status: int, body: str, retry_after: str = "") -> ModelError:
        """What to raise for an HTTP status. A host with a client of its own uses this too."""
        said = shortened(mask_secrets(body[: 10 * _ERROR_CHARS]), _ERROR_CHARS)
        message = f"{server} answered HTTP {status}" + (f": {said}" if said else "")
        if status in _ABOUT_THE_REQUEST:
            return RefusedError(message)
        if status == HTTPStatus.REQUEST_TIMEOUT:
            return ReplyError(message)
        return UnavailableError(message, _seconds(retry_after.strip()))

    @staticmethod
    def text_of(content: object) -> str:
        """A message's `content`, which may be a text, null, or a list of parts of which some are reasoning."""
        if isinstance(content, list):
            parts = (part for part in content if isinstance(part, dict) and part.get("type", "text") == "text")
            return "".join(str(part.get("text") or "") for part in parts)
        return content if isinstance(content, str) else ""


def _seconds(retry_after: str) -> float:
    """The header holds a number of seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0


def endpoint_from_environment() -> Endpoint | None:
    url, model, key, timeout, extra = (
        os.environ.get(f"VAULT_MEMORY_LLM_{name}", "") for name in ("URL", "MODEL", "KEY", "TIMEOUT", "EXTRA_BODY")
    )
    if bool(url) != bool(model):
        raise InputError("set both VAULT_MEMORY_LLM_URL and VAULT_MEMORY_LLM_MODEL, or neither")
    if timeout and not (timeout.isdecimal() and 0 < int(timeout) <= _LONGEST_TIMEOUT):
        raise InputError(f"VAULT_MEMORY_LLM_TIMEOUT must be a whole number of seconds from 1 to {_LONGEST_TIMEOUT}")
    return Endpoint(url, model, key, float(timeout or Endpoint.timeout), _json_object(extra or "{}")) if url else None


def _json_object(written: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := json.loads(written), dict):
            return fields
    raise InputError('VAULT_MEMORY_LLM_EXTRA_BODY must be a JSON object, such as {"temperature": 0}')

"""Hermes' `auxiliary.memory` model. Hermes' own call falls back to the main model, so it is never used."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import vault_memory

_SECONDS = 60.0


def auxiliary_llm() -> Callable[[str, str], str] | None:
    from hermes_cli.config import load_config

    chosen = (load_config().get("auxiliary") or {}).get("memory") or {}
    provider, model, url, key = (
        str(chosen.get(name) or "").strip() for name in ("provider", "model", "base_url", "api_key")
    )
    seconds = float(chosen.get("timeout") or _SECONDS)
    if url:
        return vault_memory.Endpoint(url, model, key or os.environ.get(str(chosen.get("key_env") or ""), ""), seconds)
    return _NamedProvider(provider, model, key, seconds) if provider not in ("", "auto") else None


@dataclass(frozen=True)
class _NamedProvider:
    """One that Hermes knows how to reach and sign in to, such as openrouter or anthropic."""

    provider: str
    model: str
    key: str
    seconds: float

    def __repr__(self) -> str:
        return f"{self.model or 'the default model'} from {self.provider}"

    def __call__(self, instructions: str, data: str) -> str:
        from agent.auxiliary_client import resolve_provider_client

        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        try:
            client, model = resolve_provider_client(
                self.provider, self.model or None, explicit_api_key=self.key or None
            )
            if client is None:
                raise LookupError("Hermes has no credentials for it")
            reply: Any = client.chat.completions.create(model=model, messages=messages, timeout=self.seconds)
            return str(reply.choices[0].message.content)
        except Exception as error:  # the host's clients share no error type; status shows it
            raise vault_memory.ModelError(f"{self} did not answer: {type(error).__name__}: {error}") from error

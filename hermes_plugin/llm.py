"""Hermes' `auxiliary.memory` model, and the user's consent to it.

Hermes' own call falls back to other providers, so it is never used.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import vault_memory

MAIN = "main"  # the provider that means whichever Hermes chats with
_SECONDS = 60.0
USAGE = "hermes vault-memory llm [on|off]"
_TERMS = """
  With {model}, memory writes fuller notes, in any language, and keeps the reasons for decisions.
  It sends: your messages, the replies and related notes, to that model's provider. Secrets are masked, and
            nothing private or off the record is sent.
  It costs: at most 2 calls for 10 turns, of up to 4,000 tokens each, and a few a night, at that model's price.
            To have it read older conversations too, run `hermes vault-memory extract --again`.
"""


def settings_in(config: dict[str, Any]) -> dict[str, Any]:
    return dict((config.get("auxiliary") or {}).get("memory") or {})


def main_model(config: dict[str, Any]) -> str:
    model = config.get("model") or ""
    return str((model.get("default") or model.get("model") or "") if isinstance(model, dict) else model)


def auxiliary_llm() -> Callable[[str, str], str] | None:
    from hermes_cli.config import load_config

    config = load_config()
    chosen = settings_in(config)
    provider, model, url, key = (
        str(chosen.get(name) or "").strip() for name in ("provider", "model", "base_url", "api_key")
    )
    if chosen.get("enabled") is False or (not url and provider in ("", "auto")):
        return None
    seconds, extra_body = float(chosen.get("timeout") or _SECONDS), _extra_body(chosen)
    if url:
        key = key or os.environ.get(str(chosen.get("key_env") or ""), "")
        return vault_memory.Endpoint(url, model, key, seconds, extra_body)
    # Given no model, Hermes would pick the provider's cheap one, which is not what the user agreed to.
    return _NamedProvider(provider, model or (main_model(config) if provider == MAIN else ""), key, seconds, extra_body)


def _extra_body(chosen: dict[str, Any]) -> dict[str, Any]:
    """As Hermes makes it for its own tasks."""
    from hermes_constants import parse_reasoning_effort

    reasoning = parse_reasoning_effort(chosen.get("reasoning_effort", ""))
    return ({"reasoning": reasoning} if reasoning else {}) | dict(chosen.get("extra_body") or {})


@dataclass(frozen=True)
class _NamedProvider:
    """One that Hermes knows how to reach and sign in to, such as openrouter or anthropic."""

    provider: str
    model: str
    key: str
    seconds: float
    extra_body: dict[str, Any] = field(hash=False)

    def __repr__(self) -> str:
        return f"{self.model or 'the default model'} from {'Hermes' if self.provider == MAIN else self.provider}"

    def __call__(self, instructions: str, data: str) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        try:
            client, model = self._client()
            extra = {"extra_body": self.extra_body} if self.extra_body else {}
            reply = client.chat.completions.create(model=model, messages=messages, timeout=self.seconds, **extra)
            return vault_memory.Endpoint.text_of(reply.choices[0].message.content)
        except Exception as error:  # the host's clients share no error type; status shows it
            response = getattr(error, "response", None)
            is_late = "Timeout" in type(error).__name__  # as a slow model may be on every try
            if status := getattr(response, "status_code", HTTPStatus.REQUEST_TIMEOUT if is_late else 0):
                retry_after = getattr(response, "headers", {}).get("Retry-After", "")
                raise vault_memory.Endpoint.error(repr(self), status, str(error), retry_after) from error
            raise vault_memory.ModelError(f"{self} did not answer: {type(error).__name__}: {error}") from error

    def _client(self) -> tuple[Any, str]:
        from agent.auxiliary_client import resolve_provider_client
        from hermes_cli.config import load_config
        from hermes_cli.runtime_provider import resolve_runtime_provider

        provider, main = self.provider, load_config().get("model")
        if provider == MAIN and (not isinstance(main, dict) or main.get("provider") in (None, "", "auto")):
            provider = resolve_runtime_provider()["provider"]  # the one that Hermes chose by the keys that it found
        client, model = resolve_provider_client(provider, self.model or None, explicit_api_key=self.key or None)
        if client is None:
            raise LookupError("Hermes has no credentials for it")
        return client, model


def ask_consent(config: dict[str, Any]) -> None:
    """Puts the answer into `config`. Only a person can agree, and one who has chosen is not asked again."""
    chosen = settings_in(config)
    if not sys.stdin.isatty() or "enabled" in chosen or _names_a_model(chosen):
        return
    print(_TERMS.format(model=main_model(config) or "Hermes' model"))
    with suppress(EOFError):
        answer = input("  Let memory use the model that Hermes already has? [Y/n] ")
        _choose(config, answer.strip().lower() in ("", "y", "yes"))
    print(f"  To change this later: {USAGE}")


def switch(arguments: list[str]) -> None:
    from hermes_cli.config import load_config, save_config

    if arguments not in ([], ["on"], ["off"]):
        sys.exit(f"Usage: {USAGE}")
    if arguments:
        _choose(config := load_config(), arguments == ["on"])
        save_config(config)
    llm = auxiliary_llm()
    print(_TERMS.format(model=llm) if llm else "  Memory uses no LLM, and sends nothing anywhere.")
    if arguments:
        print("  This takes effect when Hermes next starts.")


def _names_a_model(chosen: dict[str, Any]) -> bool:
    return bool(chosen.get("base_url")) or chosen.get("provider") not in (None, "", "auto")


def _choose(config: dict[str, Any], is_on: bool) -> None:
    """A model that was set up for memory is kept, so that `on` after `off` brings it back."""
    chosen = settings_in(config) | {"enabled": is_on}
    if is_on and not _names_a_model(chosen):
        chosen["provider"] = MAIN
    config["auxiliary"] = (config.get("auxiliary") or {}) | {"memory": chosen}

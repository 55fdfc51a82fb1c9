"""Whether memory may use an LLM: the question in set-up, and `hermes vault-memory llm on|off`."""

import sys
from contextlib import suppress
from typing import Any

from .llm import MAIN, auxiliary_llm, main_model, settings_in

USAGE = "hermes vault-memory llm [on|off]"
_TERMS = """
  With {model}, memory writes fuller notes, in any language, and keeps the reasons for decisions.
  It sends: your messages, the replies and related notes, to that model's provider. Secrets are masked, and
            nothing private or off the record is sent.
  It costs: at most 2 calls for 10 turns, of up to 4,000 tokens each, and a few a night, at that model's price.
            To have it read older conversations too, run `hermes vault-memory extract --again`.
"""


def ask(config: dict[str, Any]) -> None:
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

"""`hermes memory setup` and `hermes memory status`."""

import importlib
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import libraries, llm, schedule
from .vaults import open_vault

if TYPE_CHECKING:
    from vault_memory import Memory

_ENGLISH_MODEL = "all-MiniLM-L6-v2"
_RESTART = f"Restart Hermes, so that it finds the new libraries. If memory is still not ready, run: {libraries.FINISH}"
_YES = ("y", "yes", "s", "si", "sí", "sim", "oui", "j", "ja", "да", "是", "はい")


def activate(home: Path, config: dict[str, Any]) -> None:
    from hermes_cli.config import save_config

    config.setdefault("memory", {})["provider"] = "vault-memory"
    llm.ask_consent(config)
    save_config(config)
    print("\n  Memory provider: vault-memory")
    importlib.invalidate_caches()  # Hermes has only just installed the dependencies
    if not _hermes_manages_libraries():
        libraries.finish_install()
    if missing := libraries.missing():
        print(f"  {_RESTART if _hermes_manages_libraries() else libraries.advice(missing)}\n")
        return
    print("  Preparing the vault.")
    with open_vault(home, progress=lambda *step: None) as memory:
        _offer_multilingual(memory)
        memory.sync()
        memory.load_model()
        schedule.keep_in_step(home, memory.sleep_every_hours)
        status = memory.status()
    print(
        f"  Your notes: {status.vault}\n  State: {status.state}",
        *(f"    {reason}" for reason in status.reasons),
        sep="\n",
    )
    print("\n  To bring in past conversations, MEMORY.md and USER.md:\n    hermes vault-memory import hermes\n")


def _hermes_manages_libraries() -> bool:
    """A newer Hermes installs them into a fresh environment, which this process does not run in."""
    from hermes_cli import memory_setup

    return hasattr(memory_setup, "prepare_memory_provider_dependencies")


def _offer_multilingual(memory: "Memory") -> None:
    if memory.status().model != _ENGLISH_MODEL:
        return
    print("  The embedding model is downloaded once: 23 MB for English, or 220 MB for the multilingual one.")
    if sys.stdin.isatty():
        with suppress(EOFError):
            if input("  Do you write in languages other than English? [y/N] ").strip().lower() in _YES:
                memory.choose_model("multilingual")
                return
    print("  For other languages, run: hermes vault-memory init --model multilingual")


def summary(home: Path) -> dict[str, str]:
    if missing := libraries.missing():
        return {"state": "failed", "reasons": libraries.advice(missing)}
    with open_vault(home) as memory:
        status = memory.status()
    shown = {
        "state": status.state,
        "reasons": "; ".join(status.reasons),
        "vault": status.vault,
        "holds": ", ".join(f"{name} {count}" for name, count in status.counts.items()),
        "model": status.model,
        "llm": status.llm or "none",
        "hints": " ".join(status.hints),
        **{
            f"guest {who.id}": f"if that is you, run: hermes vault-memory owner {shlex.quote(who.id)}"
            for who in status.identities
            if not who.owner
        },
    }
    return {name: text for name, text in shown.items() if text}

"""`hermes memory setup` and `hermes memory status`."""

import importlib
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import llm, schedule
from .vaults import open_vault

if TYPE_CHECKING:
    from vault_memory import Memory

_ENGLISH_MODEL = "all-MiniLM-L6-v2"
_YES = ("y", "yes", "s", "si", "sí", "sim", "oui", "j", "ja", "да", "是", "はい")
# Without the embedding packages or sqlite-vec, memory still works by keyword.
_NEEDED = ("apsw", "filelock", "frontmatter", "markdown_it", "numpy", "pathspec", "platformdirs", "watchdog", "yaml")


def missing_packages() -> list[str]:
    return [name for name in _NEEDED if not find_spec(name)]


def activate(home: Path, config: dict[str, Any]) -> None:
    from hermes_cli.config import save_config

    config.setdefault("memory", {})["provider"] = "vault-memory"
    llm.ask_consent(config)
    save_config(config)
    importlib.invalidate_caches()  # Hermes has only just installed the dependencies
    print("\n  Memory provider: vault-memory\n  Preparing the vault.")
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
            f"guest {who.id}": f"to make them an owner: {who.to_make_owner}"
            for who in status.identities
            if not who.owner
        },
    }
    return {name: text for name, text in shown.items() if text}

"""The vault-memory command and its MCP server. See docs/commands.md.

A command parses, calls Memory and prints. Memory is imported only once a command runs, so that --help is quick.
"""

import atexit
import gc
import io
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typer import Typer

_LEAVES_OUT = re.compile(r'-(?:tag:|path:|file:|"|\[\w)')  # a search's operator, which would be taken for an option
_OBJECTS_PER_COLLECTION = 50_000  # with Python's 700, a tenth of a command's start goes on collecting nothing


def command_app() -> "Typer":
    from vault_memory.cli import assistants, keeping, moving, recalling, tending, vaults  # noqa: F401 - each adds its commands
    from vault_memory.cli.frame import app

    return app


def run_command(
    arguments: Sequence[str] | None = None,
    name: str = "vault-memory",
    llm: Callable[[str, str], str] | None = None,
    launcher: Sequence[str] | None = None,
) -> None:
    """Runs the command, and exits with its status.

    A host that embeds it gives its own `name` and `llm`, and as `launcher` the words with which a hook can start it.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that is not UTF-8 must still show the rest
    words = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # nor need anything be collected at the end
    launcher = launcher or _own_launcher()
    match list(words):
        case ["hook", agent, "--vault", vault] if not agent.startswith("-"):  # as `connect` writes it
            from vault_memory.cli.hooks import answer

            answer(agent, Path(vault), llm, launcher)
            sys.exit(0)
    if any(map(_LEAVES_OUT.match, words)):
        arguments = [f" {word}" if _LEAVES_OUT.match(word) else word for word in words]
    _run_by_typer(arguments, name, llm, launcher)


def _run_by_typer(
    arguments: Sequence[str] | None, name: str, llm: Callable[[str, str], str] | None, launcher: Sequence[str]
) -> None:
    from vault_memory.cli.frame import Host

    is_a_hook = _is_a_hook(sys.argv[1:] if arguments is None else arguments)
    looks_around = name == "vault-memory" and not is_a_hook  # a host has a vault of its own
    host = Host(llm=llm, name=name, launcher=launcher, looks_around=looks_around)
    try:
        command_app()(arguments, prog_name=name, obj=host)
    except SystemExit:
        if not is_a_hook:
            raise
        sys.exit(0)  # even for a mistake in its arguments, as status 2 would block the user's prompt


def _own_launcher() -> list[str]:
    script = shutil.which("vault-memory", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", "vault_memory"]


def _is_a_hook(arguments: Sequence[str]) -> bool:
    words = (word for before, word in pairwise(["", *arguments]) if before != "--vault" and not word.startswith("-"))
    return next(words, "") == "hook"


main = run_command  # the name in the scripts that pip has installed

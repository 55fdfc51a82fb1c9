"""The vault-memory command and its MCP server. See docs/commands.md.

A command parses, calls Memory and prints. Memory is imported only once a command runs, so that --help is quick.
"""

import io
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence
from itertools import pairwise

from vault_memory.cli import assistants, keeping, moving, recalling, tending, vaults  # noqa: F401 - each adds its commands
from vault_memory.cli.frame import Host, app

_LEAVES_OUT = re.compile(r'-(?:tag:|path:|file:|"|\[\w)')  # a search's operator, which would be taken for an option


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
    if any(map(_LEAVES_OUT.match, words)):
        arguments = [f" {word}" if _LEAVES_OUT.match(word) else word for word in words]
    is_a_hook = _is_a_hook(words)
    looks_around = name == "vault-memory" and not is_a_hook  # a host has a vault of its own
    host = Host(llm=llm, name=name, launcher=launcher or _own_launcher(), looks_around=looks_around)
    try:
        app(arguments, prog_name=name, obj=host)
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

"""The vault-memory command and its MCP server. See docs/commands.md.

A command parses, calls Memory and prints. Memory is imported only once a command runs, so that --help is quick.
"""

import io
import sys
from collections.abc import Callable, Sequence

from vault_memory.cli import keeping, moving, recalling, tending  # noqa: F401 - each adds its commands
from vault_memory.cli.frame import Host, app


def run_command(
    arguments: Sequence[str] | None = None,
    name: str = "vault-memory",
    llm: Callable[[str, str], str] | None = None,
) -> None:
    """Runs the command, and exits with its status. A host that embeds it gives its own `name` and `llm`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that is not UTF-8 must still show the rest
    app(arguments, prog_name=name, obj=Host(llm=llm, name=name))


main = run_command  # the name in the scripts that pip has installed

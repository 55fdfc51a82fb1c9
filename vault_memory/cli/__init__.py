"""The vault-memory command: parse, call Memory, print. See docs/commands.md."""

import io
import sys
from collections.abc import Callable, Sequence

from vault_memory.cli import keeping, moving, recalling, tending  # noqa: F401 - each adds its commands
from vault_memory.cli.frame import Host, app


def main(
    arguments: Sequence[str] | None = None,
    name: str = "vault-memory",
    llm: Callable[[str, str], str] | None = None,
) -> None:
    """A host that embeds the command gives its own `name` and `llm`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that is not UTF-8 must still show the rest
    app(arguments, prog_name=name, obj=Host(llm=llm, name=name))

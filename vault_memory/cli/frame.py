"""What every command shares: finding the vault, --json, progress bars, errors and the exit status."""

import functools
import inspect
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup

from vault_memory import __version__
from vault_memory.core.errors import VaultMemoryError
from vault_memory.core.hermes import active_hermes_home, hermes_vault
from vault_memory.core.results import plain
from vault_memory.models.process import start_early

if TYPE_CHECKING:
    from vault_memory.memory import Memory

NOTHING, ERROR, INCOMPLETE = 1, 2, 3
_NAMED_VAULTS = 5
_AS_OPTIONS = {
    "old_text": "--old-text",
    "use append, or read it and pass its version to": "use --append, or add --replace-all to",
    "give text, append, a property, tags, type or pinned": "give a text, --append, --set, --add-tag, --type or --pin",
    "use where with ": "use --where ",
    "exclude_tags": "--exclude-tag",
}


class _FlagsTakeNoValue:
    """typer prints <bool> after a flag, as if it took one."""

    def get_params(self, context: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(context)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Command(_FlagsTakeNoValue, TyperCommand): ...


class _Group(_FlagsTakeNoValue, TyperGroup): ...


app = typer.Typer(
    cls=_Group, help="Long-term memory, kept as Markdown notes.", no_args_is_help=True, pretty_exceptions_enable=False
)
VaultOption = Annotated[
    Path | None,
    typer.Option(
        "--vault", help="Its folder. Default: VAULT_MEMORY_VAULT, the one you are in, else Hermes'.", show_default=False
    ),
]
_Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]


@dataclass
class Host:
    vault: Path | None = None
    llm: Callable[[str, str], str] | None = None
    name: str = "vault-memory"
    as_json: bool = False
    launcher: Sequence[str] = ()  # the words with which another program starts this command

    looks_around: bool = True  # for a vault in the current folder

    def chosen_vault(self, even_unadopted: bool = False) -> Path:
        if not self.vault and self.looks_around and not os.environ.get("VAULT_MEMORY_VAULT"):
            from vault_memory.storage.sidecar import vault_around

            with suppress(OSError):  # the current folder may have been deleted
                self.vault = vault_around(Path.cwd(), even_unadopted)
                if not self.vault and (unadopted := vault_around(Path.cwd(), even_unadopted=True)):
                    typer.echo(f"{unadopted} is not in use yet; `vault-memory init` here adopts it.", err=True)
            self.looks_around = False
        return self.vault or hermes_vault(active_hermes_home())

    def worded(self, text: str) -> str:
        """Hints name the command as this user runs it."""
        return re.sub(r"(?:(?<=`)|(?<=back: ))vault-memory(?= [a-z])", self.name, text)


def _in_options(error: VaultMemoryError) -> str:
    """The error with the command's options, where it names the arguments of Python and the tools."""
    text = str(error)
    for argument, option in _AS_OPTIONS.items():
        text = re.sub(rf"(?<![\w/]){re.escape(argument)}", option, text)
    return text


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


class Outcome(NamedTuple):
    """`result` is what --json prints, and `text` what a person reads."""

    result: Any
    text: str
    status: int = 0


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _before_the_verb(
    context: typer.Context,
    vault: VaultOption = None,
    as_json: _Json = False,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    host = context.ensure_object(Host)
    host.vault, host.as_json = vault or host.vault, as_json


def command(
    panel: str,
    name: str | None = None,
    create: bool | None = False,
    options: dict[str, Any] | None = None,
    asks_model: bool = False,
    looks_around: bool = True,
    **opening: Any,
) -> Callable[[Callable[..., Outcome]], None]:
    """Registers a function that takes a Memory first. `options` reach its `**` parameter; `opening`, the Memory."""

    def register(function: Callable[..., Outcome]) -> None:
        @functools.wraps(function)
        def run(host: Host, **arguments: Any) -> Outcome:
            if asks_model:
                start_early(sys.stderr.isatty())
            host.looks_around &= looks_around
            with opened(host, create, **opening) as memory:
                outcome = function(memory, **arguments)
                if (trouble := memory.model_trouble) and (host.as_json or trouble not in outcome.text):
                    typer.echo(host.worded(f"Warning: {trouble}"), err=True)
            return outcome

        plain_command(panel, name, options)(run)

    return register


def plain_command(
    panel: str, name: str | None = None, options: dict[str, Any] | None = None
) -> Callable[[Callable[..., Outcome]], None]:
    """As `command`, for a function that takes the Host first and may open no vault."""

    def register(function: Callable[..., Outcome]) -> None:
        def run(context: typer.Context, vault: Path | None, as_json: bool, **arguments: Any) -> None:
            host = context.ensure_object(Host)
            host.vault = vault or host.vault
            host.as_json = as_json = as_json or host.as_json
            try:
                outcome = function(host, **arguments)
            except VaultMemoryError as error:
                cause = _in_options(error)
                typer.echo(json.dumps({"error": cause}) if as_json else host.worded(f"Error: {cause}"), err=not as_json)
                raise typer.Exit(ERROR) from None
            if outcome.result is not None and (as_json or outcome.text):
                typer.echo(json.dumps(plain(outcome.result), indent=1) if as_json else host.worded(outcome.text))
            raise typer.Exit(outcome.status)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = [
            p.replace(kind=keyword)
            for p in list(inspect.signature(function).parameters.values())[1:]
            if p.kind != p.VAR_KEYWORD
        ]
        added = {**(options or {}), "vault": VaultOption, "as_json": _Json}
        parameters = [
            inspect.Parameter("context", keyword, annotation=typer.Context),
            *own,
            *(
                inspect.Parameter(key, keyword, default=False if key == "as_json" else None, annotation=kind)
                for key, kind in added.items()
            ),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name or function.__name__, cls=_Command, help=function.__doc__, rich_help_panel=panel)(run)

    return register


@contextmanager
def opened(host: Host, create: bool | None, **opening: Any) -> Iterator["Memory"]:
    from vault_memory.memory import Memory  # here, so that --help needs none of it
    from vault_memory.storage.sidecar import CREATED, is_a_vault, sidecars

    path = host.chosen_vault()
    is_new = not is_a_vault(path.expanduser().resolve())
    if is_new and create is False and not host.vault and (known := [vault for vault in sidecars().values() if vault]):
        listed = ", ".join(known[:_NAMED_VAULTS])
        typer.echo(
            f"To use another vault, run this in its folder or give --vault. This machine has: {listed}", err=True
        )
    with (
        _progress_bars() as progress,
        Memory(path, create=create, llm=host.llm, progress=progress, **opening) as memory,
    ):
        if is_new and create is None:
            typer.secho(host.worded(CREATED.format(path=memory.path)), err=True, fg="yellow", bold=True)
        yield memory


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, int, int], None] | None]:
    """They appear only in a terminal, and only once the work has proved long."""
    began, tasks, bars = time.monotonic(), dict[str, Any](), list[Any]()

    def advance(what: str, done: int, total: int) -> None:
        if time.monotonic() - began < 0.7:
            return
        if not bars:
            from rich.console import Console
            from rich.progress import Progress

            bars.append(stack.enter_context(Progress(console=Console(stderr=True), transient=True)))
        if what not in tasks:
            tasks[what] = bars[0].add_task(what)
        bars[0].update(tasks[what], completed=done, total=total)

    with ExitStack() as stack:
        yield advance if sys.stderr.isatty() else None

"""`hermes vault-memory …`: the vault-memory command, on the profile's vault and with its LLM."""

import argparse
import sys
from pathlib import Path


def register_cli(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # so that argparse passes on every option, --help included
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    parser.set_defaults(func=lambda given: run(given.arguments))


def run(arguments: list[str]) -> None:
    from hermes_constants import get_hermes_home

    from . import libraries, llm
    from .vaults import adopt_time_zone

    if missing := libraries.missing():
        sys.exit(libraries.advice(missing))
    if arguments[:1] == ["llm"]:
        llm.switch(arguments[1:])
        return
    if arguments in ([], ["--help"]):
        print(f"\n To let memory use Hermes' model, or stop it: {llm.USAGE}")
    adopt_time_zone()
    launcher = [sys.executable, "-P", str(Path(__file__).with_name("__main__.py")), str(get_hermes_home())]
    try:
        from vault_memory import run_command

        run_command(arguments, "hermes vault-memory", llm.auxiliary_llm(), launcher)
    except ModuleNotFoundError as error:  # one that a library of ours needs
        sys.exit(libraries.advice([str(error.name)]))

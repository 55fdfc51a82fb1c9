"""`hermes vault-memory …`: the vault-memory command, on the profile's vault and with its LLM."""

import argparse
import sys


def register_cli(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # so that argparse passes on every option, --help included
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    parser.set_defaults(func=_run)


def _run(given: argparse.Namespace) -> None:
    from .llm import USAGE, auxiliary_llm, switch

    try:
        from vault_memory import run_command

        from .vaults import adopt_time_zone
    except ImportError as error:
        sys.exit(f"{error}. Run `hermes memory setup vault-memory` to install what vault-memory needs.")
    if given.arguments[:1] == ["llm"]:
        switch(given.arguments[1:])
        return
    if given.arguments in ([], ["--help"]):
        print(f"\n To let memory use Hermes' model, or stop it: {USAGE}")
    adopt_time_zone()
    run_command(given.arguments, "hermes vault-memory", auxiliary_llm())

"""Where Hermes looks for a plugin's command. It is in hermes_plugin/."""

import argparse


def register_cli(parser: argparse.ArgumentParser) -> None:
    from .hermes_plugin import cli, load_engine

    load_engine()
    cli.register_cli(parser)

"""`python -P __main__.py HERMES_HOME ARGUMENTS`: the command on a profile's vault, without waiting for Hermes to start.

It is what the hooks of a connected assistant run.
"""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[1]))  # last, or it would shadow Hermes' own `cli` and `tools`
    os.environ["HERMES_HOME"] = sys.argv[1]

    from hermes_cli.env_loader import load_hermes_dotenv

    from hermes_plugin.cli import run

    load_hermes_dotenv()  # as Hermes does, for the memory LLM's key
    run(sys.argv[2:])

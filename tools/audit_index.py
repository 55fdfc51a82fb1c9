"""`vault-memory audit`, run from a checkout. It takes the same options."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[1]))
    from vault_memory.cli import main

    main(["audit", *sys.argv[1:]])

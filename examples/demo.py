"""The main job, on a copy of examples/vault: remember, ask in other words, correct by hand, lose the index."""

import os
import shutil
import tempfile
from pathlib import Path

from vault_memory import Memory, Message


def ask(vault: Path, question: str, expected: str) -> None:
    with Memory(vault) as memory:  # opened afresh, so only the files carry anything over
        recalled = memory.context(question).splitlines()[1:]
    print(f"   ? {question}", *(f"     {line}" for line in recalled or ["(nothing is recalled)"]), sep="\n")
    if expected not in "".join(recalled[:1]) or bool(recalled) != bool(expected):
        raise SystemExit("That is not what should have happened. `vault-memory status` may say why.")


def main(folder: Path) -> None:
    os.environ["VAULT_MEMORY_DATA_DIR"] = str(folder / "sidecar")
    vault = shutil.copytree(Path(__file__).with_name("vault"), folder / "vault")

    print("1. A chat turn is recorded, and its lasting fact becomes a note.\n")
    with Memory(vault, progress=lambda *step: None) as memory:
        memory.record("monday", [Message("user", "I'm allergic to peanuts. Can you find a recipe for satay?")])
        note = vault / memory.extract().changes[0].paths[0]
        memory.sync()
    print(f"   {note.relative_to(vault)}", *(f"   | {line}" for line in note.read_text().splitlines()), sep="\n")

    print("\n2. Questions in other words find it, and the notes that were there already.\n")
    ask(vault, "Which nuts must I avoid?", "peanuts")
    ask(vault, "What pet do we have?", "beagle")
    ask(vault, "What is 17 times 23?", "")

    print("\n3. The note is corrected in a text editor.\n")
    note.write_text(note.read_text().replace("\nI'm allergic to peanuts.", "\nI'm allergic to cashews, not peanuts."))
    ask(vault, "Which nuts must I avoid?", "cashews")

    print("\n4. The index is deleted, and nothing is lost.\n")
    shutil.rmtree(folder / "sidecar")
    ask(vault, "Which nuts must I avoid?", "cashews")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

"""Four weeks of chat go in, and a vault comes out. It is left in the folder that is named, if one is."""

import os
import shutil
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from vault_memory import Memory, Message, Place

HERE = Path(__file__).parent


def chat(memory: Memory) -> None:
    for number, written in enumerate((HERE / "chats.txt").read_text("utf-8").split("\n= ")[1:]):
        opening, *lines = written.splitlines()
        days_ago, _, project = opening.partition(" ")
        began = datetime.now().astimezone() - timedelta(int(days_ago))
        messages = [
            Message("user" if line[0] == ">" else "assistant", line[2:], at=began + timedelta(minutes=at))
            for at, line in enumerate(lines)
        ]
        memory.record(f"chat-{number}", messages, Place(project=project))


def show(text: str) -> None:
    print(*(f"   | {line}" for line in text.split("<!--")[0].strip().splitlines()), "", sep="\n")


def ask(vault: Path, question: str, expected: str) -> None:
    with Memory(vault) as memory:  # opened afresh, so only the files carry anything over
        recalled = memory.context(question).splitlines()[1:]
    print(f"   ? {question}", *(f"     {line}" for line in recalled or ["(nothing is recalled)"]), sep="\n")
    if expected not in "".join(recalled[:1]) or bool(recalled) != bool(expected):
        raise SystemExit("That is not what should have happened. `vault-memory status` may say why.")


def main(vault: Path, sidecar: Path) -> None:
    os.environ["VAULT_MEMORY_DATA_DIR"] = str(sidecar)
    shutil.copytree(HERE / "vault", vault)

    print("1. Four weeks of chat are recorded. With no LLM, they become thoughts and pages.\n")
    with Memory(vault, progress=lambda *step: None) as memory:
        chat(memory)
        memory.sleep()
        memory.think()
        for name in ("Home", "Agenda", "Noor"):
            print(f"   {memory.read(name).path}")
            show(memory.read(name).text)
        profile = vault / memory.read("Profile").path
        print("2. The agent starts each conversation with this. Here it is in the project tidewatch.\n")
        show(memory.session("today", Place(project="tidewatch")).system_block())

    print("3. The rest is recalled when it bears on a message.\n")
    ask(vault, "Which nuts must I avoid?", "peanuts")
    ask(vault, "How did we fix the locked database?", "journal_mode")
    ask(vault, "What is the capital of Peru?", "")

    print("\n4. A line of Profile.md is corrected in a text editor.\n")
    profile.write_text(profile.read_text("utf-8").replace("to peanuts.", "to cashews, not peanuts."), "utf-8")
    with Memory(vault) as memory:
        memory.extract()
    ask(vault, "Which nuts must I avoid?", "cashews")

    print("\n5. The index is deleted, and nothing is lost.\n")
    shutil.rmtree(sidecar)
    ask(vault, "Which nuts must I avoid?", "cashews")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else f"{temporary}/vault"), Path(temporary, "sidecar"))

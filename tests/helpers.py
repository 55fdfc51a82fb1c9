import json
import time
from datetime import datetime, timedelta
from pathlib import Path

from vault_memory import Message

ROOT = Path(__file__).resolve().parents[1]
FACTS = json.loads((ROOT / "tools/bench/data/facts.json").read_text("utf-8"))
API_KEY = "sk-" + "madeUp0123456789" * 2


def day(number):
    return datetime(2025, 3, 1, 12) + timedelta(number)


def write(vault, path, text):
    file = vault / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def edit(vault, path, old, new):
    text = (vault / path).read_bytes().decode()
    assert old in text
    write(vault, path, text.replace(old, new))


def snapshot(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def turn(user, assistant="OK.", at=None):
    return [Message("user", user, at=at), Message("assistant", assistant, at=at)]


def texts(found):
    return [item.text for item in found]


def call(session, tool, **arguments):
    return json.loads(session.call_tool(f"vault_memory_{tool}", arguments))


def sidecar(memory):
    return Path(memory.status().sidecar)


def eventually(condition):
    """For work in the background. The limit is only there to end a test that has failed."""
    due = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < due, "it never happened"
        time.sleep(0.05)
    return result

import json
import re
import time
import zlib
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from vault_memory import Message, Place

ROOT = Path(__file__).resolve().parents[1]
FACTS = json.loads((ROOT / "tools/bench/data/facts.json").read_text("utf-8"))
API_KEY = "sk-" + "madeUp0123456789" * 2
PATIENCE = 600  # seconds, for a deadline that is only there to end a test that has failed
OWNER = Place("telegram", user="telegram:1", channel="telegram:1")
GUEST = Place("telegram", user="telegram:2", channel="telegram:2")
GROUP = Place("telegram", user="telegram:1", channel="telegram:-9", group=True)
ATLAS = Place("cli", project="atlas")


class ToyEmbedder:
    """A random vector for each word, summed. It keeps what it was asked."""

    def __init__(self, name="toy"):
        self.name, self.texts = name, []

    def __call__(self, texts):
        self.texts += texts
        vectors = np.array([sum(map(self._word, re.findall(r"\w+", text.lower()) or ["-"])) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _word(self, word):
        return np.random.default_rng(zlib.crc32(f"{self.name} {word}".encode())).standard_normal(128)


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


def tell(memory, *said, place=None, at=None):
    """Says each text in a conversation of its own, and extracts."""
    for text in said:
        memory.record(f"{zlib.crc32(text.encode())} {at}", turn(text, at=at), place)
    return memory.extract()


def texts(found):
    return [item.text for item in found]


def call(session, tool, **arguments):
    return json.loads(session.call_tool(f"vault_memory_{tool}", arguments))


def sidecar(memory):
    return Path(memory.status().sidecar)


def on_disk(memory, word):
    """The files of the vault and its sidecar that hold the word, in their name or their bytes."""
    files = {**snapshot(memory.path), **snapshot(sidecar(memory))}
    return [name for name, data in files.items() if word.lower().encode() in (name.encode() + data).lower()]


def eventually(condition):
    """For work in the background. The limit is only there to end a test that has failed."""
    due = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < due, "it never happened"
        time.sleep(0.05)
    return result


def untidy(memory):
    """Gives sleep something to extract, merge, supersede and ask about."""
    memory.record("c", turn("I live in Leeds.", at=day(0)))
    said = ["My dog is called Rex.", "My dog's name is Rex.", "We use npm.", "We switched from npm to pnpm."]
    said += ["My favourite author is Le Guin.", "My favourite author is Ted Chiang."]
    return [memory.remember(text, at=day(number)) for number, text in enumerate(said)]


_THEMES = {
    "dog": [
        "My dog Biscuit is a beagle.",
        "The dog goes to the vet in May.",
        "Our dog hates baths.",
        "The dog eats twice a day.",
    ],
    "database": [
        "The database runs Postgres 16.",
        "Database backups run nightly.",
        "The staging database is reset weekly.",
    ],
}


def remember_themes(memory, **options):
    return [memory.remember(text, at=day(0), **options) for said in _THEMES.values() for text in said]


def an_insight(data):
    return [
        {
            "type": "insight",
            "text": f"A pattern across {data['notes'][0]['text']}",
            "sources": [n["id"] for n in data["notes"][:2]],
        }
    ]


class ToyLlm:
    """For `llm=`. Each key's function gets the prompt's data; any other question gets an empty list."""

    def __init__(self, **by_key):
        self.by_key, self.prompts = by_key, []

    def __call__(self, instructions, data):
        self.prompts.append(data)
        key = instructions.partition('Reply as {"')[2].partition('"')[0]
        return json.dumps({key: self.by_key[key](json.loads(data)) if key in self.by_key else []})

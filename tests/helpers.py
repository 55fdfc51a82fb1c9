"""What the tests share: a toy embedder, a scripted LLM and server, and ways to read a vault."""

import json
import re
import threading
import time
import zlib
from contextlib import suppress
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from vault_memory import Endpoint, Message, Place

ROOT = Path(__file__).resolve().parents[1]
FACTS = json.loads((ROOT / "vault_memory/index/calibration.json").read_text("utf-8"))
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


class ScriptedServer:
    """`reply` gets each request's body. It returns a text, a whole assistant message, raw bytes, an HTTP status, or
    a status with headers and a body.
    """

    def __init__(self):
        self.requests, self.reply = [], lambda request: "OK."
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Completions)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()

    def endpoint(self, timeout=10):
        return Endpoint(self.url, "scripted", timeout=timeout)

    def embed_with(self, embedder):
        """Makes it an embeddings server, which answers in reverse order, as the protocol allows."""

        def reply(request):
            rows = [{"index": at, "embedding": vector.tolist()} for at, vector in enumerate(embedder(request["input"]))]
            return json.dumps({"data": rows[::-1]}).encode()

        self.reply = reply

    def answer(self, **by_key):
        """For our own prompts: each key's function gets the prompt's data. Any other question gets an empty list."""

        def reply(request):
            instructions, data = (message["content"] for message in request["messages"])
            key = instructions.partition('Reply as {"')[2].partition('"')[0]
            return json.dumps({key: by_key[key](json.loads(data)) if key in by_key else []})

        self.reply = reply


class _Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.owner.authorization = self.headers["Authorization"]
        if not self.path.partition("?")[0].endswith(("/chat/completions", "/embeddings", "/messages", "/responses")):
            return self.send_error(404)
        self.server.owner.requests.append(request)
        reply = self.server.owner.reply(request)
        if isinstance(reply, int):
            return self.send_error(reply)
        status, headers, reply = reply if isinstance(reply, tuple) else (200, {}, reply)
        body = reply if isinstance(reply, bytes) else _completion(reply, request.get("stream"))
        with suppress(ConnectionError):  # a client that timed out has gone
            self.send_response(status)
            for name, text in headers.items():
                self.send_header(name, text)
            self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
            self.end_headers()
            self.wfile.write(body)
        return None

    def log_message(self, *arguments):
        pass


def _completion(reply, streamed):
    message = {"role": "assistant"} | (reply if isinstance(reply, dict) else {"content": reply})
    ending = "tool_calls" if "tool_calls" in message else "stop"
    choice = {"index": 0, "finish_reason": ending, "delta" if streamed else "message": message}
    text = json.dumps({"id": "1", "created": 1, "model": "scripted", "choices": [choice]})
    return (f"data: {text}\n\ndata: [DONE]\n\n" if streamed else text).encode()

"""Work in the background: one job at a time, and no query waits for it or for another."""

import gzip
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from helpers import call, eventually, snapshot, texts, turn, write

from vault_memory import BusyError, VaultMemoryError
from vault_memory.index import fulltext
from vault_memory.models.backends import InProcess
from vault_memory.runtime import turn as steps
from vault_memory.vault.folder import Vault


def test_the_worker_catches_up_at_the_next_start_unless_extraction_is_off(memory, open_memory, toy):
    memory.record("c", turn("I live in Leeds."))
    with open_memory(embedder=toy, extract=False) as off:
        off.start()
        off.sleep()
    assert memory.recent() == []
    memory.start()
    assert texts(eventually(memory.recent)) == ["I live in Leeds."]


def test_a_contended_run_skips(memory, open_memory, toy):
    with memory._engine.workspace.exclusive(), pytest.raises(BusyError):
        open_memory(embedder=toy).sleep()


@pytest.mark.parametrize(
    ("settings", "job"), [({"think_every": 2}, "last_think"), ({"sleep_every_hours": 1}, "last_sleep")]
)
def test_the_worker_runs_a_job_when_it_is_due(open_memory, toy, settings, job):
    memory = open_memory(embedder=toy, **settings)
    memory._engine.state.times.update({"began": str(time.time() - 7200)})
    for _ in range(2):
        memory.session("c").record(turn("hello"))
    memory.start()
    eventually(lambda: getattr(memory.status(), job))
    assert [memory.status().last_think, memory.status().last_sleep].count(None) == 1


@pytest.mark.parametrize(("job", "settings"), [("sleep", {"sleep_every_hours": 1}), ("think", {"think_every": 2})])
def test_a_failed_job_shows_in_status_until_it_has_run_well(open_memory, toy, monkeypatch, caplog, job, settings):
    def crash(*arguments, **named):
        raise RuntimeError(f"cannot read {words}")

    memory, words = open_memory(embedder=toy, **settings), "Zanzibar"
    memory._engine.state.times.update({"began": str(time.time() - 7200)})
    monkeypatch.setattr(f"vault_memory.runtime.turn.{job}", crash)
    for _ in range(2):
        memory.session("c").record(turn("hello"))
    memory.start()
    eventually(lambda: memory.status().reasons)
    memory.session("c").record(turn("I live in Leeds."))
    memory.close()  # the worker runs one more round first
    assert ("RuntimeError" in caplog.text, "in crash" in caplog.text, words in caplog.text) == (True, True, False)

    memory = open_memory(embedder=toy, **settings)
    assert memory.status().reasons == [f"{job}ing: RuntimeError: cannot read Zanzibar"]
    getattr(memory, job)()
    memory.start()
    eventually(lambda: memory.status().state == "ready")


def test_a_closed_memory_and_its_sessions_refuse_to_work(memory, vault):
    session = memory.session("c")
    memory.close()
    memory.close()
    before = snapshot(vault)
    for attempt in (
        lambda: memory.remember("Tea."),
        lambda: memory.record("c", turn("Tea.")),
        lambda: memory.search("tea"),
        memory.status,
        memory.start,
        lambda: session.record(turn("Tea.")),
        lambda: session.context("tea"),
    ):
        with pytest.raises(VaultMemoryError, match="is closed"):
            attempt()
    assert "is closed" in call(session, "remember", text="Tea.")["error"]
    assert (snapshot(vault), memory.path) == (before, vault)


def test_a_think_that_found_another_job_running_is_made_up_for(open_memory, toy, monkeypatch):
    def busy_once(*arguments, **named):
        monkeypatch.setattr(steps, "think", think)
        memory.record("c", turn("Still there?"))
        raise BusyError

    memory, think = open_memory(embedder=toy, think_every=1), steps.think
    monkeypatch.setattr(steps, "think", busy_once)
    memory.session("c").record(turn("hello"))
    memory.start()
    eventually(lambda: memory.status().last_think)


_GIVE_UP = 60  # seconds; it only ends a test that has failed


@contextmanager
def _held_up(monkeypatch, owner, name, work):
    """Runs `work` in another thread, and holds it up at its first call of `owner.name` until the block ends."""
    original, reached, released = getattr(owner, name), threading.Event(), threading.Event()

    def blocking(*arguments, **named):
        if not reached.is_set():
            reached.set()
            released.wait()
        return original(*arguments, **named)

    monkeypatch.setattr(owner, name, blocking)
    with ThreadPoolExecutor(2) as pool:
        running = pool.submit(work)
        try:
            assert reached.wait(_GIVE_UP)
            yield lambda query: pool.submit(query).result(_GIVE_UP), running
        finally:
            released.set()
        running.result()


def test_a_query_that_waits_for_the_model_holds_up_no_other_and_keeps_its_own_view(memory, monkeypatch):
    memory.record("c", turn("The boiler is in the loft."))
    gone = memory.remember("The boiler is old.")
    memory.sync()
    with _held_up(monkeypatch, Future, "exception", lambda: memory.search("boiler")) as (answer, waiting):
        memory.record("c", turn("The boiler was serviced."))
        memory.forget(gone.id)
        meanwhile = answer(lambda: memory.search("boiler"))
    assert {text for text in texts(meanwhile) if "boiler" in text} == {
        "The boiler is in the loft.",
        "The boiler was serviced.",
    }
    assert set(texts(waiting.result())) == {"The boiler is in the loft.", "The boiler is old.", "OK."}


@pytest.mark.parametrize(
    ("owner", "name", "work"),
    [
        (Vault, "read", lambda memory: memory.forget_matching("tabby", confirm=True)),
        (fulltext, "purge", lambda memory: memory.forget_matching("tabby", confirm=True)),
        (InProcess, "submit", lambda memory: memory.rebuild()),
    ],
    ids=["an erase reads the vault", "an erase scrubs the index", "a rebuild"],
)
def test_a_query_is_answered_during_long_work(memory, vault, monkeypatch, owner, name, work):
    write(vault, "Boiler.md", "The boiler is in the loft.")
    write(vault, "Cat.md", "A tabby.")
    memory.sync()
    with _held_up(monkeypatch, owner, name, lambda: work(memory)) as (answer, _):
        assert answer(lambda: texts(memory.search("boiler")))[0] == "The boiler is in the loft."


_FAILING_TURN = """
import shutil, sys
from vault_memory import Memory, Message
with Memory(sys.argv[1], embedding_model="none") as memory:
    memory.session("zebra chat").context("Is the zebra well?")
    shutil.rmtree(sys.argv[1])
    memory.record("zebra chat", [Message("user", "The zebra is well.")])
"""


class _Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received[self.path] = gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def test_spans_and_errors_are_sent_if_asked_for_and_hold_none_of_the_users_words(tmp_path):
    with HTTPServer(("127.0.0.1", 0), _Collector) as collector:
        collector.received, address = {}, f"127.0.0.1:{collector.server_port}"
        threading.Thread(target=collector.serve_forever, args=[0.01], daemon=True).start()
        asked_for = {"VAULT_MEMORY_OTEL_URL": f"http://{address}", "VAULT_MEMORY_SENTRY_DSN": f"http://a@{address}/1"}
        command = [sys.executable, "-c", _FAILING_TURN, tmp_path / "zebra vault"]
        assert b"zebra vault" in subprocess.run(command, env=os.environ | asked_for, capture_output=True).stderr
        collector.shutdown()
    spans, error = collector.received["/v1/traces"], collector.received["/api/1/envelope/"]
    assert all(words in spans for words in (b"vault_memory.recall", b"vault_memory.capture", b"FileError"))
    assert all(words in error for words in (b"vault_memory.capture", b"FileError", b"require_present"))
    assert [words for words in ("zebra", str(tmp_path), "server_name") if words.encode() in spans + error] == []


def test_status_says_why_errors_cannot_be_sent(memory, monkeypatch):
    monkeypatch.setenv("VAULT_MEMORY_SENTRY_DSN", "nonsense")
    assert "is not a Sentry DSN" in memory.status().reasons[0]

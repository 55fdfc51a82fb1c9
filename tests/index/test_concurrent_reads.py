"""No query waits for another, or for long work. Each test blocks that work until the query has answered."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from helpers import texts, turn, write

from vault_memory.index import fulltext
from vault_memory.models.backends import InProcess
from vault_memory.vault.folder import Vault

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

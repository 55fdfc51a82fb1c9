"""Input past a stated limit."""

import pytest
from helpers import snapshot

from vault_memory import InputError, Message
from vault_memory.core import limits


@pytest.mark.parametrize(
    "attempt",
    [
        lambda memory: memory.remember("x" * limits.NOTE_BYTES),
        lambda memory: memory.remember("x", title="t" * 2000),
        lambda memory: memory.search("x" * (limits.QUERY_CHARS + 1)),
        lambda memory: memory.search(["x"] * 11),
        lambda memory: memory.record("c", [Message("user", "x")] * (limits.BATCH_MESSAGES + 1)),
        lambda memory: memory.forget(["x"] * 101),
    ],
)
def test_input_past_a_limit_is_refused_and_writes_nothing(memory, vault, attempt):
    before = snapshot(vault)
    with pytest.raises(InputError, match="over the limit"):
        attempt(memory)
    assert snapshot(vault) == before

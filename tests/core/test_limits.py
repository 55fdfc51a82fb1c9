"""Input that is refused."""

import pytest
from helpers import snapshot

from vault_memory import InputError, Message, Place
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


def test_a_group_without_a_channel_is_one_of_our_errors():
    with pytest.raises(InputError, match="channel id"):
        Place(group=True)

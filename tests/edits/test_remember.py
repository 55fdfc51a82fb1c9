"""Writing and updating notes, and the input that is refused."""

import pytest
from helpers import edit, snapshot, write

from vault_memory import ConflictError, InputError, Message, Place
from vault_memory.core import limits


def test_a_title_that_is_used_again_destroys_nothing(memory, vault):
    notes = [
        memory.remember(text, title) for title, text in [("C++ tips", "one"), ("C# tips", "two"), ("c++ tips", "three")]
    ]
    assert len({note.path.lower() for note in notes}) == 3
    assert [memory.read(note.id).text for note in notes] == ["one", "two", "three"]


def test_a_title_cannot_leave_the_vault(memory):
    assert memory.remember("x", "../../CON").path == "thoughts/Note CON.md"


def test_an_update_finds_a_moved_note(memory, vault):
    write(vault, "Dog.md", "A beagle.")
    identity = memory.search("beagle")[0].id
    (vault / "pets").mkdir()
    (vault / "Dog.md").rename(vault / "pets/Dog.md")
    assert memory.update(identity, append="Born in 2020.").path == "pets/Dog.md"
    assert (vault / "pets/Dog.md").read_text() == "A beagle.\n\nBorn in 2020.\n"
    assert not (vault / "Dog.md").exists()


def test_a_hand_edit_is_never_overwritten(memory, vault):
    note = memory.remember("The printer is a Brother.")
    version = memory.read(note.id).version
    edit(vault, note.path, "Brother.\n", "Brother.\n\nToner is in the hall.\n")
    for stale in ({"version": version}, {}):
        with pytest.raises(ConflictError):
            memory.update(note.id, "The printer is a Canon.", **stale)
    assert (
        memory.update(note.id, "Canon", old_text="Brother").text == "The printer is a Canon.\n\nToner is in the hall."
    )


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

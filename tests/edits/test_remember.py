"""Writing and updating notes."""

import pytest
from helpers import edit, write

from vault_memory import ConflictError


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

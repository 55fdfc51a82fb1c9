"""Writing while the disk fills, or while an editor saves the same file."""

import errno
import os

import pytest
from helpers import snapshot, texts, turn, write

from vault_memory import VaultMemoryError


def test_an_edit_saved_during_our_swap_is_kept_as_a_conflict_copy(memory, vault, monkeypatch):
    note = memory.remember("The printer is a Brother.", "Printer")
    replace = os.replace

    def after_an_editor_saves(source, destination):
        write(vault, note.path, "Toner is in the hall.")
        replace(source, destination)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", after_an_editor_saves)
        memory.update(note.id, "The printer is a Canon.")
    assert memory.read(note.id).text == "The printer is a Canon."
    assert [copy.read_text() for copy in vault.glob("thoughts/Printer (conflicted copy *")] == ["Toner is in the hall."]


def test_a_full_disk_leaves_no_half_of_a_message(memory, vault, monkeypatch):
    memory.record("c", turn("first words"))
    before, write_bytes, room = snapshot(vault), os.write, [20]

    def until_full(descriptor, data):
        if b"second words" not in data:
            return write_bytes(descriptor, data)
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(descriptor, data[: room.pop()])

    monkeypatch.setattr(os, "write", until_full)
    with pytest.raises(VaultMemoryError, match="No space left"):
        memory.record("c", turn("second words"))
    assert snapshot(vault) == before


def test_a_turn_is_kept_when_an_editor_swaps_the_note_under_it(memory, vault, monkeypatch):
    memory.record("c", turn("first words"))
    (file,) = vault.glob("conversations/*/*/*.md")
    saves, write_bytes = [file.read_text().replace("first words", "edited words")], os.write

    def after_an_editor_saves(descriptor, data):
        if b"second words" in data and saves:
            write(vault, "saving.tmp", saves.pop()).replace(file)
        return write_bytes(descriptor, data)

    monkeypatch.setattr(os, "write", after_an_editor_saves)
    memory.record("c", turn("second words"))
    assert sorted(text for text in texts(memory.search("words")) if "words" in text) == ["edited words", "second words"]

"""Disks that fill, come and go or have coarse clocks, and an editor that saves the same file."""

import errno
import os
import time
from contextlib import contextmanager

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


class _Altered:
    """Stands for an object of the `os` module, with some attributes replaced."""

    def __init__(self, original, **replaced):
        self._original = original
        vars(self).update(replaced)

    def __getattr__(self, name):
        return getattr(self._original, name)


def _alter_status(monkeypatch, file, **replaced):
    """However it is asked, the file system reports these values for the file."""
    inode, scandir = file.stat().st_ino, os.scandir

    def altering(stat):
        def altered(*arguments, **named):
            status = stat(*arguments, **named)
            return _Altered(status, **replaced) if status.st_ino == inode else status

        return altered

    @contextmanager
    def listing(folder):
        with scandir(folder) as entries:
            yield [_Altered(entry, stat=altering(entry.stat)) for entry in entries]

    monkeypatch.setattr(os, "stat", altering(os.stat))
    monkeypatch.setattr(os, "fstat", altering(os.fstat))
    monkeypatch.setattr(os, "scandir", listing)


def test_notes_on_an_unmounted_drive_are_not_taken_for_deleted(memory, vault, monkeypatch):
    on_drive, local = write(vault, "Drive/Tea.md", "Green tea."), write(vault, "Local/Tea.md", "Black tea.")
    with monkeypatch.context() as mounted:
        _alter_status(mounted, on_drive, st_dev=vault.stat().st_dev + 1)
        memory.sync()
    on_drive.unlink()  # a mount point is an empty folder once its drive has gone
    local.unlink()
    assert texts(memory.search("tea")) == ["Green tea."]
    write(vault, "Drive/Other.md", "The folder is in use again.")
    assert memory.sync().removed == 1


def test_a_second_edit_within_one_tick_of_a_coarse_clock_is_seen(memory, vault, monkeypatch):
    file = write(vault, "Dog.md", "A beagle.")
    second = int(time.time())
    tick = second * 10**9
    _alter_status(monkeypatch, file, st_mtime=second, st_mtime_ns=tick, st_ctime_ns=tick)
    monkeypatch.setattr(time, "time_ns", lambda: tick + 10**9)
    memory.sync()
    file.write_text("A poodle.")
    memory.sync()
    assert texts(memory.search("poodle")) == ["A poodle."]


@pytest.mark.parametrize("was_indexed", [True, False])
@pytest.mark.parametrize("other_notes", [0, 250], ids=["swept", "watched"])
def test_a_file_that_could_not_be_read_once_is_read_again(memory, vault, monkeypatch, was_indexed, other_notes):
    def failing(path, *arguments, **named):
        if str(path).endswith("Dog.md"):
            raise OSError(5, "Input/output error")
        return os_open(path, *arguments, **named)

    for number in range(other_notes):
        write(vault, f"n/{number}.md", f"number{number}")
    if was_indexed:
        write(vault, "Dog.md", "A beagle.")
    for _ in range(3):
        memory.sync()
    os_open = os.open
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", failing)
        write(vault, "Dog.md", "A poodle.")
        assert "Input/output error" in memory.status().reasons[0]
    assert (texts(memory.search("poodle"))[0], memory.status().state) == ("A poodle.", "ready")

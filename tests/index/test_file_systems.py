"""Vaults on drives that come and go, or whose clocks are coarse."""

import os
import time
from contextlib import contextmanager

import pytest
from helpers import texts, write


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

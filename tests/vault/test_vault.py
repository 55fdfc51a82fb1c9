"""Recording conversations among someone's own files: on one machine or two, beside an editor, on a disk that fails."""

import errno
import os
import shutil
import subprocess
import time
import unicodedata
from contextlib import contextmanager

import pytest
from helpers import API_KEY, day, sidecar, snapshot, texts, turn, write

from vault_memory import Memory, Message, Place, VaultMemoryError
from vault_memory.core import limits


def test_recording_an_id_again_writes_nothing(memory, vault, open_memory, toy):
    said = [Message("user", "Hello there", id="a/1 é")]
    assert memory.record("c", said) == 1
    before = snapshot(vault)
    assert memory.record("c", said) == open_memory(embedder=toy).record("c", said) == 0
    assert snapshot(vault) == before
    assert memory.search("hello")[0].message_id == "a/1 é"


def test_a_conversation_goes_on_in_its_note_wherever_that_was_moved(memory, vault):
    memory.record("c", turn("first words"))
    next(vault.glob("conversations/*/*/*.md")).rename(vault / "Kept.md")
    memory.record("c", turn("second words"))
    assert {hit.path for hit in memory.search("words")} == {"Kept.md"}


def test_an_oversized_message_is_kept_in_part_and_marked(memory):
    memory.record("c", [Message("user", "zebra " + "word " * limits.MESSAGE_CHARS)])
    assert memory.search("zebra")[0].text.endswith("more characters were not kept]")


def test_secrets_reach_neither_vault_nor_index(memory, vault, toy):
    memory.record("c", turn(f"my key is {API_KEY}"))
    memory.remember(f"Deploy with {API_KEY}", title=f"Key {API_KEY}")
    memory.sync()
    files = snapshot(vault) | snapshot(sidecar(memory))
    assert not [path for path, data in files.items() if b"madeUp" in data or "madeUp" in path]
    assert "madeUp" not in "".join(toy.texts)


def test_indexing_and_recall_change_no_byte(open_memory, vault, toy):
    write(
        vault, "Home.md", "\ufeff---\r\n# comment\r\nzip: 01234\r\nat: 12:30\r\n---\r\nThe boiler is in the loft.\r\n"
    )
    before = snapshot(vault)
    memory = open_memory(embedder=toy)
    memory.sync()
    assert "loft" in memory.context("where is the boiler?")
    assert "01234" in memory.search("zip")[0].text
    assert snapshot(vault) == before


def test_among_someones_notes_we_write_only_under_memory(open_memory, vault, toy):
    write(vault, "Dog.md", "A beagle.")
    memory = open_memory(embedder=toy)
    memory.remember("I like tea.")
    memory.record("c", turn("hello"))
    assert {path.split("/")[0] for path in snapshot(vault)} == {"Dog.md", "Memory"}


def test_a_name_in_nfd_is_linked_in_nfc(memory, vault):
    write(vault, unicodedata.normalize("NFD", "Café.md"), "Open until six.")
    write(vault, "List.md", "Go to [[café]].")
    assert texts(memory.read("List").links) == ["Open until six."]


def test_links_out_of_the_vault_and_pipes_are_not_followed(memory, vault, tmp_path):
    write(tmp_path, "outside/Secret.md", "zebra")
    (vault / "Link.md").symlink_to(tmp_path / "outside/Secret.md")
    (vault / "folder").symlink_to(tmp_path / "outside")
    os.mkfifo(vault / "Pipe.md")
    assert memory.search("zebra") == []
    assert memory.audit().counts == {"not-a-file": 3}


def test_a_vault_that_has_vanished_is_an_error_not_an_empty_memory(memory, vault, tmp_path, toy):
    memory.remember("I like tea.")
    memory.sync()
    vault.rename(tmp_path / "away")
    for attempt in (lambda: memory.search("tea"), lambda: memory.record("c", turn("x")), lambda: Memory(vault)):
        with pytest.raises(VaultMemoryError, match="missing"):
            attempt()
    assert memory.status().state == "failed"
    (tmp_path / "away").rename(vault)
    assert memory.sync().embedded == 0
    assert texts(memory.search("tea")) == ["I like tea."]


def test_a_vault_from_a_newer_version_is_refused(memory, vault):
    write(vault, ".vault-memory/format", "99\n")
    with pytest.raises(VaultMemoryError, match="upgrade"):
        Memory(vault)


def test_a_copy_of_the_vault_is_the_whole_memory(memory, vault, tmp_path, open_memory, toy):
    old = memory.remember("I live in London.", at=day(0))
    new = memory.remember("I live in Lisbon.", at=day(9), replaces=old.id)
    shutil.copytree(vault, tmp_path / "copy")
    assert texts(open_memory(tmp_path / "copy", embedder=toy).read(new.id).history) == [
        "I live in London.",
        "I live in Lisbon.",
    ]


@pytest.mark.parametrize("block", ["a: " + "[" * 60_000, "a: &x [1]\nb: [*x, *x]", "a: " + "x" * 100_000])
def test_frontmatter_past_a_limit_is_reported_and_the_text_is_still_found(memory, vault, block):
    write(vault, "Odd.md", f"---\n{block}\n---\nzebra crossing")
    assert texts(memory.search("zebra"))[0] == "zebra crossing"
    assert "bad-frontmatter" in memory.audit().counts


def _git(folder, *arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "pull.rebase=false"]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)


def _commit(folder):
    _git(folder, "add", "-A")
    _git(folder, "commit", "--allow-empty", "-m", "Memory")


def test_two_clones_that_both_capture_remember_and_sleep_merge_cleanly(open_memory, tmp_path):
    laptop, desktop = tmp_path / "laptop", tmp_path / "desktop"
    first = open_memory(laptop)
    _git(laptop, "init", "-b", "main")
    first.record("shared", turn("I live in Leeds.", at=day(0)))
    for text in ("My dog is called Rex.", "My dog's name is Rex.", "Our dog hates baths.", "The dog eats twice a day."):
        first.remember(text, at=day(0))
    first.close()
    _commit(laptop)
    _git(tmp_path, "clone", str(laptop), str(desktop))
    for folder in (laptop, desktop):
        with open_memory(folder) as memory:
            memory.record("shared", turn(f"Continued on the {folder.name}.", at=day(1)))
            session = memory.session(folder.name, Place("cli", project="atlas"))
            session.record(turn("Hello again.", f"We decided on the {folder.name} build.", day(2)))
            session.record(turn(f"I use Vim on my {folder.name}.", at=day(2)))
            session.hand_off()
            memory.remember(f"My dog sleeps by the {folder.name}.", "Same title")
            memory.sleep()
            memory.think()
        _commit(folder)
    _git(laptop, "pull", str(desktop), "main")
    merged = open_memory(laptop)
    merged.sleep()
    merged.think()
    for name in ("laptop", "desktop"):
        said = {f"Continued on the {name}.", f"My dog sleeps by the {name}.", f"I use Vim on my {name}."}
        assert said <= set(texts(merged.search(name)))
    assert texts(merged.recent(50)).count("I live in Leeds.") == 1
    profile = merged.read("Profile").text
    assert [profile.count(said) for said in ("in Leeds.", "Vim on my laptop.", "Vim on my desktop.")] == [1, 1, 1]
    assert merged.audit().findings == []


def test_a_line_added_during_our_swap_is_added_to_the_new_file(memory, vault, monkeypatch):
    note = memory.remember("The printer is a Brother.", "Printer")
    replace = os.replace

    def after_an_editor_appends(source, destination):
        with (vault / note.path).open("a") as file:
            file.write("Toner is in the hall.\n")
        replace(source, destination)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", after_an_editor_appends)
        memory.update(note.id, "The printer is a Canon.")
    assert memory.read(note.id).text == "The printer is a Canon.\nToner is in the hall."
    assert memory.audit().counts == {}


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

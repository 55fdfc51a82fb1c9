"""Recording conversations, and living among someone's own files, on one machine or two."""

import os
import shutil
import subprocess
import unicodedata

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

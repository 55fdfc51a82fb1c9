"""Two machines, one vault."""

import subprocess

from helpers import day, texts, turn

from vault_memory import Place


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

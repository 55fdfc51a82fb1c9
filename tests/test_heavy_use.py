"""Years of use: an old release's files, large inputs, and faults that must stay where they began."""

import errno
import json
import os
import subprocess
import sys
import time
import unicodedata
import zipfile
from contextlib import suppress

import apsw
import pytest
import time_machine
from helpers import ROOT, edit, on_disk, sidecar, snapshot, tell, texts, turn, write

from vault_memory import Message, NotFoundError, VaultMemoryError
from vault_memory.core import limits
from vault_memory.index import refresher, store
from vault_memory.index.schema import PACK_ROWS
from vault_memory.index.watch import Watcher
from vault_memory.storage.database import Database, DiskError
from vault_memory.storage.sidecar import sidecar_of
from vault_memory.vault import ledger, note, scan, writes

YEAR = 365 * 86400


@pytest.fixture
def plain(open_memory):
    return open_memory(embedding_model="none")


@pytest.fixture
def format_1(tmp_path, vault):
    """Puts in place a vault and sidecar that commit d8f3439 wrote. Returns what that release listed of them."""
    zipfile.ZipFile(ROOT / "tests/format-1.zip").extractall(tmp_path / "old")
    (tmp_path / "old/vault").rename(vault)
    sidecar_of(vault).parent.mkdir()
    (tmp_path / "old/sidecar").rename(sidecar_of(vault))
    return json.loads((tmp_path / "old/seen.json").read_text())


def test_format_1_opens_whole(format_1, vault, open_memory):
    before, memory = snapshot(vault), open_memory()
    memory.sync()
    assert snapshot(vault) == before
    assert (memory.status().state, memory.audit().counts) == ("ready", {})
    now = {line["id"]: line for line in memory.export()}
    for line in format_1["export"]:
        kept = {key: line[key] for key in line.keys() - {"title", "created"}}  # one note's date is its file's
        assert kept.items() <= now[line["id"]].items()
    assert "Hythe" in memory.context("Where is the dinghy moored?")
    assert texts(memory.search("When is the boiler serviced?", limit=1)) == ["The boiler is serviced in October."]
    assert "atlas" not in memory.context("Where is the key of the safe?")
    assert [[run.run, run.job] for run in memory.runs(100)] == format_1["runs"]
    memory.undo()
    assert memory.read("Bicycle").path == "thoughts/Bicycle.md"


def test_format_1_gains_the_pages_and_no_second_thought(format_1, vault, open_memory):
    memory = open_memory()
    memory.extract()
    memory.sleep()
    profile = (vault / "Profile.md").read_text()
    assert all(words in profile for words in ("piano tuner", "Imke", "walnuts"))
    assert "atlas" not in profile and "green tea" not in profile
    assert "[[Profile" in (vault / "Home.md").read_text()
    thoughts = [line["text"] for line in memory.export() if line.get("path", "").startswith("thoughts/")]
    assert len(thoughts) == len(set(thoughts))
    assert memory.audit().counts == {}


# Text that must not escape


def test_a_moved_vault_keeps_its_undo_and_leaves_no_erased_text_behind(plain, open_memory, vault, tmp_path):
    secret = plain.remember("I was diagnosed with zymolupus.")
    plain.forget(plain.remember("The boiler is in the loft.").id)
    plain.sync()
    plain.close()
    moved = open_memory(vault.rename(tmp_path / "renamed"), embedding_model="none")
    moved.undo()
    assert texts(moved.search("boiler")) == ["The boiler is in the loft."]
    moved.forget(secret.id, hard=True)
    assert not [name for name, data in snapshot(tmp_path).items() if b"zymolupus" in data]


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_erasing_finds_an_accent_however_it_is_encoded(plain, vault, stored, typed):
    file = write(vault, "Diary.md", unicodedata.normalize(stored, "Lunch was good. Zoë told me her diagnosis."))
    plain.forget_matching(unicodedata.normalize(typed, "Zoë"), confirm=True)
    assert "diagnosis" not in file.read_text() and "Lunch" in file.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "#private My salary is 91,000. " + "Long line. " * 3000,
        "My salary is 91,000.\n" + "a\n" * 60_000 + "#private",
        "<<<<<<< HEAD\n---\nprivate: true\n---\nMy salary is 91,000.\n=======\nMy salary is 91,500.\n>>>>>>> theirs\n",
        "---\nprivate: true\ntags: [a\n---\nMy salary is 91,000.",
        "---\nprivate: very\n---\nMy salary is 91,000.",
        "—\nPrivate：\u00a0yes\n—\nMy salary is 91,000.",
        "---\na: b\n---\n---\ntags:\n  - private\n---\nMy salary is 91,000.",
    ],
    ids=["long line", "many lines", "git conflict", "broken frontmatter", "no clear no", "mistyped", "second block"],
)
def test_where_privacy_is_hard_to_read_a_note_is_private(plain, vault, text):
    write(vault, "Pay.md", text)
    assert "91," not in plain.context("What is my salary?")
    assert plain.search("salary")


def test_a_note_that_only_speaks_of_that_key_is_not_private(plain, vault):
    write(vault, "Publishing.md", "To stop npm publishing a package:\n\n```yaml\nprivate: true\n```\n")
    assert "npm" in plain.context("How do I stop npm publishing a package?")


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:10], lambda data: bytes(len(data)), lambda data: b"\xff" + data]
)
@pytest.mark.parametrize("folder", ["thoughts", "conversations"])
def test_a_private_note_that_is_damaged_stays_private(plain, open_memory, vault, damage, folder):
    tell(plain, "I take zymotrol every morning.")
    file = next(vault.glob(f"{folder}/**/*.md"))
    file.write_bytes(whole := file.read_bytes().replace(b"---\n", b"---\nprivate: true\n", 1))
    plain.sync()
    for data in (damage(whole), whole):
        file.write_bytes(data)
        memory = open_memory(embedding_model="none")
        assert "zymotrol" not in memory.context("Do I take zymotrol?") + memory.session("new").system_block()
        assert not memory.sleep().failures
    assert memory.audit().counts == {}


@pytest.mark.parametrize(
    "written", ["Edwin **Quarnby**", "[[Edwin]] Quarnby", "[Edwin](e.md) Quarnby", "Edwin Quarn\xadby"]
)
def test_erasing_sees_through_markup(plain, vault, written):
    file = write(vault, "Diary.md", f"Lunch was good. I saw {written} there.")
    plain.forget_matching("Edwin Quarnby", confirm=True)
    assert file.read_text() == "Lunch was good. [forgotten]"


@pytest.mark.parametrize(
    ("path", "data"),
    [
        (".trash/Old.md", "Zoë Quarnby".encode()),
        ("#Old.md#", "Zoë Quarnby".encode()),
        ("Bold.md", "Zoë **Quarn**by".encode()),
        ("Old.md.orig", "Zoë Quarnby".encode()),
        ("Zoe Quarnby.png", b"\x89PNG"),
        ("Old.md", "Zoë Quarnby".encode("utf-16")),
        ("People.csv", "Zoë Quarnby".encode("cp1252")),
        ("Links.md", b"[her](Zo%C3%AB%20Quarnby.md)"),
        ("Lunch.md", b'---\nwith: "Zo\\xEB Quarnby"\n---\n'),
    ],
)
def test_erasing_names_the_file_that_it_cannot_clean(plain, vault, path, data):
    write(vault, path, data)
    write(vault, "Photo.png", b"\x89PNG")
    named, advice = plain.forget_matching("Zoë Quarnby", confirm=True).notices
    assert named.startswith(path) and "erase them as a phrase" in advice
    (vault / path).unlink()
    plain.forget_matching("Zoë Quarnby", confirm=True)
    assert not on_disk(plain, "Quarn")


# One fault that must not spread


@pytest.mark.parametrize(
    "fault",
    [
        lambda vault: os.utime(write(vault, "Far.md", "Text."), (1e10, 1e10)),
        lambda vault: (file := next(vault.glob("conversations/**/*.md"))).write_text(file.read_text(), "utf-16"),
        lambda vault: [(sidecar_of(vault) / name).write_bytes(bytes(8)) for name in ("machine", "vault-path")],
        lambda vault: (vault / ".vault-memory/ledger-other.txt").symlink_to("nowhere"),
        lambda vault: [(vault / name).symlink_to("nowhere") for name in ("people", "reports")],
        lambda vault: write(vault, "reports", ""),
    ],
    ids=["file of 2286", "conversation in UTF-16", "zeroed labels", "dangling ledger", "dangling folder", "no folder"],
)
def test_one_odd_file_stops_no_other_work(plain, vault, fault):
    plain.record("a", turn("I am allergic to walnuts."))
    plain.extract()
    fault(vault)
    plain.record("a", turn("My brother Tom lives in Leeds."))
    plain.sleep()
    assert "walnuts" in plain.profile() and "Leeds" in plain.profile()
    assert plain.forget_matching("Leeds", confirm=True).changes
    assert not plain.search("Leeds")


@pytest.mark.parametrize("tail", [b"\n**user** \xc2", b"\0" * 300])
def test_a_torn_append_costs_nothing_before_or_after_it(plain, vault, tail):
    plain.record("a", [Message("user", "The boiler is in the loft.")])
    plain.sync()
    with next(vault.glob("conversations/**/*.md")).open("ab") as file:
        file.write(tail)
    plain.record("a", [Message("user", "The key is under the mat.")])
    for findings in ({"torn-write": 1}, {}):
        assert sorted(texts(plain.search("boiler key"))) == ["The boiler is in the loft.", "The key is under the mat."]
        assert plain.audit().counts == findings
        plain.repair(confirm=True)


def test_a_stray_file_is_not_taken_for_an_unmounted_vault(plain, vault):
    plain.remember("The boiler is in the loft.")
    plain.sync()
    vault.rename(vault.with_name("away"))
    write(vault, ".DS_Store", "")
    for action in (plain.sync, lambda: plain.record("a", turn("Hello."))):
        with pytest.raises(VaultMemoryError, match="not mounted"):
            action()
    assert os.listdir(vault) == [".DS_Store"]


def test_with_no_room_recall_goes_on_without_what_has_changed(plain, vault):
    plain.remember("The boiler is in the loft.")
    write(vault, "Pay.md", "My salary is 91,000.")
    tell(plain, "I work as a surveyor and earn 91,000 a year.")
    plain.sync()
    plain.close()
    write(vault, "Pay.md", "#private My salary is 91,000.")
    edit(vault, next(vault.glob("thoughts/*surveyor*")).relative_to(vault), "origin:", "private: true\norigin:")
    program = """if True:
        import resource, sys, vault_memory
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        memory = vault_memory.Memory(sys.argv[1], embedding_model="none")
        print(memory.context("Where is the boiler?"), memory.context("What is my salary?"))
        print(memory.context("What do I earn as a surveyor?"), memory.status())"""
    printed = subprocess.check_output([sys.executable, "-B", "-c", program, vault], text=True)
    assert "loft" in printed and "91,000" not in printed
    assert "disk has room" in printed and "state='ready'" not in printed


def test_a_sidecar_that_cannot_be_written_to_is_named_and_still_read(plain, open_memory, monkeypatch):
    def refuse(*arguments, **named):
        raise PermissionError(13, "Permission denied")

    plain.remember("The boiler is in the loft.")
    plain.sync()
    plain.close()
    monkeypatch.setattr("filelock.FileLock.acquire", refuse)  # permissions would not stop root
    memory = open_memory(embedding_model="none")
    assert "loft" in memory.context("Where is the boiler?")
    with pytest.raises(VaultMemoryError, match=r"\.lock.*Permission denied"):
        memory.remember("The key is under the mat.")


def test_one_sleep_under_a_wrong_clock_does_not_stop_the_next(plain):
    with time_machine.travel(time.time() + YEAR):
        plain.sleep()
    assert "sleep is not due" not in plain.sleep(if_due=True).notices
    assert "sleep is not due" in plain.sleep(if_due=True).notices


def test_a_report_in_another_encoding_stops_neither_sleep_nor_erasing(plain, vault):
    note = plain.remember("The boiler is behind the zymoplank.")
    write(vault, "reports/Review.md", "# Review\n\nAsk at the café.\n".encode("latin-1"))
    plain.record("a", turn("I live in York."))
    report = plain.sleep()
    assert report.changes and report.failures == ["reports/Review.md: not UTF-8 (byte 0xe9); save it as UTF-8"]
    plain.forget(note.id, hard=True)
    assert not on_disk(plain, "zymoplank")


@pytest.mark.parametrize(
    "bad", [b'{"conversation": "1", "role": "tool call", "text": "x"}', b'{"text": "caf\xe9"}', b"[" * 100_000]
)
def test_a_bad_line_of_an_import_is_named_and_costs_only_itself(plain, tmp_path, bad):
    good = [b'{"conversation": "1", "role": "user", "text": "Message %d."}' % number for number in range(4)]
    file = write(tmp_path, "chat.jsonl", b"\n".join([*good[:2], bad, *good[2:]]))
    for dry_run in (True, False):
        result = plain.import_from("jsonl", file, dry_run=dry_run)
        assert result.messages == 4
        assert len(result.skipped) == 1 and "line 3" in result.skipped[0]


# Size


def test_an_edit_that_would_pass_the_limit_is_refused(plain, vault, monkeypatch):
    monkeypatch.setattr(limits, "NOTE_BYTES", 100_000)
    before = write(vault, "Log.md", "The wombat dug.\n" * 6200).read_bytes()
    with pytest.raises(VaultMemoryError, match="over the limit"):
        plain.update("Log", append="More. " * 200)
    assert (vault / "Log.md").read_bytes() == before


def test_remember_stops_reading_an_endless_input(plain, vault):
    with open("/dev/zero", "rb") as endless:
        command = [sys.executable, "-P", "-m", "vault_memory", "remember", "-", "--vault", vault]
        done = subprocess.run(command, stdin=endless, capture_output=True, text=True)
    assert done.returncode and f"{limits.NOTE_BYTES:,}" in done.stderr


def test_a_drawing_is_recalled_by_its_words_alone(memory, vault, toy):
    drawing = "N4KAkARALgngDgUwgLgAQQQDwMYEMA2AlgCYBOuA7hADTgQBuCpAzoQPYB2KqATLZMzYBXUtiRoIACyhQ4zZAHoFAc0JRJQgEY\n\n"
    text = f"## Text Elements\nGarden plan ^a1\n\n%%\n## Drawing\n```compressed-json\n{drawing * 50}```\n%%"
    write(vault, "Plan.excalidraw.md", f"---\nexcalidraw-plugin: parsed\n---\n{text}")
    write(vault, "Bare.excalidraw.md", f"---\nexcalidraw-plugin: parsed\n---\n{text.replace('%%', '')}")
    memory.sync()
    assert "Garden plan" in str(toy.texts) and "N4KAk" not in str(toy.texts)


@pytest.mark.parametrize(("start", "added"), [("| a | b |\n|---|---|\n| 1 | 2 |\n", "| 3 | 4 |"), ("- one\n", "- two")])
def test_an_appended_row_or_item_joins_its_table_or_list(plain, vault, start, added):
    file = write(vault, "Log.md", start)
    plain.update("Log", append=added)
    assert file.read_text() == f"{start}{added}\n"


def test_archiving_a_message_indexes_no_other_again(plain, open_memory, vault, monkeypatch):
    plain.record("a", [*turn("The boiler is in the loft."), *turn("The key is under the mat.")])
    other = open_memory(embedding_model="none")
    (hit,) = other.search("boiler", limit=1)
    with monkeypatch.context() as patch:
        patch.setattr(store, "add_passages", None)
        plain.forget(hit.id)
        assert "loft" not in str(texts(other.search("boiler")))
        plain.restore(hit.id)
        assert texts(other.search("boiler", limit=1)) == [hit.text]
    path = next(vault.glob("conversations/**/*.md")).relative_to(vault)
    edit(vault, path, f" ^{hit.id.partition('^')[2]}", f" · archived ^{hit.id.partition('^')[2]}")
    edit(vault, path, "the mat", "the gnome")
    assert "loft" not in str(texts(other.search("boiler"))) and other.search("gnome")


def test_a_new_process_finds_the_same_with_or_without_packs(memory, open_memory, toy):
    def found():
        new = open_memory(embedder=toy)
        return [[(hit.id, hit.score) for hit in new.search(asked)] for asked in ("Ann fence 7", "fence 2100", "zymo")]

    def packs():
        return apsw.Connection(str(sidecar(memory) / "index.db")).execute("SELECT names FROM packs").fetchall()

    memory.record("first", [Message("user", "A zymo fence.", "Quillon")])
    memory.record("long", [Message("user", f"Fence {n}.", ["Ann", "Bo"][n % 2]) for n in range(PACK_ROWS + 100)])
    memory.sync()
    assert len(packs()) == 2
    with_packs = found()
    apsw.Connection(str(sidecar(memory) / "index.db")).execute("DELETE FROM packs")
    assert found() == with_packs
    memory.sync()
    memory.forget(with_packs[0][0][0])
    assert with_packs[0][0][0] not in str(found())
    memory.sync()
    memory.forget(with_packs[2][0][0].partition("^")[0], hard=True)
    assert not on_disk(memory, "Quillon")
    assert found()[1][0][0] == with_packs[1][0][0]


def test_the_ledger_is_read_on_as_it_grows_and_afresh_once_it_has_not(plain):
    tell(plain, "I live in York.")
    vault = plain._engine.vault
    keys, other = ledger.Keys(vault), vault.own_folder / "ledger-other.txt"
    for change in (
        lambda: ledger.add(vault, ["one", "two"]),
        lambda: other.write_bytes("\ufeffthree\r\nfo".encode()),
        lambda: other.write_bytes("\ufeffthree\r\nfour\r\n".encode()),
        lambda: (ledger.remove(vault, ["one"]), ledger.add(vault, ["ten"])),
        other.unlink,
    ):
        before = set(keys.now())
        change()
        assert keys.now() == ledger.read(vault) != before
    reading = ledger.read_on(vault, ledger.Reading())
    ledger.add(vault, ["last"])
    assert ledger.read_on(vault, reading).keys == ["last"]


def test_a_running_process_counts_a_common_word_as_a_new_one_does(plain, open_memory):
    def found(memory):
        return [(hit.id, hit.score) for hit in memory.search("Which fence is by the vet?")]

    plain.record("old", [Message("user", f"Fence {number} is for the dog.") for number in range(300)])
    for said in (turn("The fence, the fence!", "A fence for a puppy."), turn("Fences.") * 20, turn("No fence.")):
        before = found(plain)
        plain.record(said[0].text, said)
        assert found(plain) == found(open_memory(embedding_model="none")) != before
    plain.forget(before[0][0].partition("^")[0], hard=True)
    assert found(plain) == found(open_memory(embedding_model="none"))


def test_a_new_thought_has_no_other_persons_page_read_again(plain, monkeypatch):
    tell(plain, "My sister Noor is coeliac.", "My brother Tariq lives in Leeds.")
    parsed = []
    monkeypatch.setattr(note, "parse", lambda path, text, parse=note.parse: parsed.append(path) or parse(path, text))
    tell(plain, "My sister Noor works as a vet.")
    assert "vet" in plain.read("Noor").text
    assert {path for path in parsed if path.startswith("people/")} == {"people/Noor.md"}


def test_a_prompts_hook_sweeps_the_vault_once(plain, vault, monkeypatch):
    agent, event = plain.coding_agent("codex"), {"session_id": "one", "cwd": str(vault)}
    agent.handle(event | {"hook_event_name": "SessionStart"})
    write(vault, "Dinghy.md", "The dinghy is moored at Hythe.")
    sweeps = []
    monkeypatch.setattr(scan, "sweep", lambda *given, sweep=scan.sweep: sweeps.append(given) or sweep(*given))
    assert "Hythe" in agent.handle(event | {"hook_event_name": "UserPromptSubmit", "prompt": "Where is my dinghy?"})
    assert len(sweeps) == 1


def test_a_private_note_that_loses_the_end_of_its_frontmatter_stops_nothing(plain, vault):
    for text in ("---\nprivate: true\n---\nI take zymotrol.\n", "---\nprivate: true\nI take zymotrol.\n"):
        write(vault, "Pills.md", text)
        assert plain.search("zymotrol")
        assert not plain.context("Do I take zymotrol?")


@pytest.mark.parametrize("then", ["sync", "retry"])
def test_an_erase_that_is_cut_short_is_finished_later(plain, open_memory, monkeypatch, then):
    secret = plain.remember("I take zymotrol every morning.")
    plain.sync()

    def with_a_full_disk(database):
        raise DiskError(database.path, "disk is full")

    with monkeypatch.context() as patch, pytest.raises(DiskError):
        patch.setattr(Database, "scrub", with_a_full_disk)
        plain.forget(secret.id, hard=True)
    assert on_disk(plain, "zymotrol")
    later = open_memory(embedding_model="none")
    with suppress(NotFoundError):
        later.sync() if then == "sync" else later.forget(secret.id, hard=True)
    assert not on_disk(later, "zymotrol")


def test_status_tells_of_an_erase_that_stopped_among_the_files(plain, open_memory, vault, monkeypatch):
    for name in ("Monday", "Tuesday"):
        write(vault, f"{name}.md", f"{name} was wet. I took zymotrol.")
    replace = os.replace

    def with_a_full_disk(source, target):
        if "Tuesday" in str(target):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(VaultMemoryError):
        patch.setattr(os, "replace", with_a_full_disk)
        plain.forget_matching("zymotrol", confirm=True)
    later = open_memory(embedding_model="none")
    later.sync()
    assert [hit.path for hit in later.search("zymotrol")] == ["Tuesday.md"]
    assert "run it again" in later.status().reasons[0]
    later.forget_matching("zymotrol", confirm=True)
    assert (later.status().state, on_disk(later, "zymotrol")) == ("ready", [])


def test_a_filler_in_a_private_note_does_not_uncover_the_same_fact_without_it(plain):
    plain.remember("I have Hallervian syndrome.")
    assert plain.context("Do I have Hallervian syndrome?")
    plain.remember("By the way, I have Hallervian syndrome", tags=["private"])
    assert not plain.context("Do I have Hallervian syndrome?")


def test_a_note_that_loses_its_mark_is_covered_by_a_private_one_that_says_the_same(plain, vault):
    for name in ("One", "Two"):
        write(vault, f"{name}.md", "---\nprivate: true\n---\nI take zymotrol daily.\n")
    plain.sync()
    edit(vault, "One.md", "private: true", "private: no")
    assert not plain.context("Do I take zymotrol?")
    edit(vault, "Two.md", "private: true", "private: no")
    assert plain.context("Do I take zymotrol?")


@pytest.mark.parametrize("last_written", ["I live in York.md", "Profile.md"])
def test_what_a_killed_job_wrote_last_is_not_written_again(plain, open_memory, monkeypatch, last_written):
    monkeypatch.setattr(refresher, "_ALWAYS_SWEEP_FILES", 0)
    monkeypatch.setattr(Watcher, "take", lambda watcher: set())  # every event is late
    waiting, create = open_memory(embedding_model="none"), writes.create
    plain.record("c", turn("I live in York."))
    for _ in range(3):
        waiting.sync()

    def then_killed(file, data):
        create(file, data)
        if file.name == last_written:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writes, "create", then_killed)
        plain.extract()
    waiting.extract()
    assert [file.name for file in plain.path.rglob(last_written.replace(".md", "*"))] == [last_written]


def test_an_erase_changes_no_note_while_the_sidecar_cannot_be_written(plain, vault, monkeypatch):
    secret = plain.remember("I take zymotrol every morning.")
    plain.sync()
    before = snapshot(vault)

    def with_a_full_disk(database):
        raise DiskError(database.path, "disk is full")

    monkeypatch.setattr(Database, "write", with_a_full_disk)
    with pytest.raises(DiskError, match="disk is full"):
        plain.forget(secret.id, hard=True)
    assert snapshot(vault) == before


def test_what_was_off_the_record_is_not_mirrored_some_turns_later(plain):
    session = plain.session("one")
    for said in ("Off the record: I am interviewing at Zentrovia on Monday.", "I keep bees."):
        session.context(said)
        session.record(turn(said))
    session.mirror("User interviews at Zentrovia.")
    session.mirror("User keeps bees.")
    assert not on_disk(plain, "Zentrovia")
    assert "User keeps bees." in texts(plain.recent())


@pytest.mark.parametrize("parting", ["\u2028", "\x85", "\f"])
def test_a_message_with_conflict_markers_after_an_odd_line_break_reads_back_whole(plain, parting):
    said = parting.join(["Look:", "<<<<<<< ours", "tea", "=======", "coffee", ">>>>>>> theirs"])
    plain.record("one", [Message("user", said)])
    assert texts(plain.search("coffee")) == [said]


def test_a_private_canvas_that_is_damaged_keeps_no_other_note_from_an_export(plain, vault):
    write(vault, "Tea.md", "I like tea.")
    for board in ('{"nodes": [{"text": "Pills #private"}]}', '"no canvas"'):
        write(vault, "Board.canvas", board)
        plain.sync()
    exported = []
    with pytest.raises(VaultMemoryError, match=r"all but 1 .*Board\.canvas"):
        exported.extend(line["text"] for line in plain.export())
    assert exported == ["I like tea."]

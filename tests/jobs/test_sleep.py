"""The jobs that tend a vault: sleep, and the audit and repair of every code."""

import os
import shutil
import time

import apsw
import pytest
from helpers import (
    FACTS,
    ToyEmbedder,
    ToyLlm,
    an_insight,
    day,
    edit,
    remember_themes,
    sidecar,
    snapshot,
    texts,
    turn,
    untidy,
    write,
)

from vault_memory import Memory, Place
from vault_memory.core import limits
from vault_memory.jobs.integrity import REMEDIES
from vault_memory.text import sameness
from vault_memory.text.updates import is_unmistakable_update
from vault_memory.vault import note, writes


@pytest.fixture
def real(real, no_entailment):
    return real


def _retired(memory, pairs):
    notes = [[memory.remember(text, f"Note {at}", at=day(0)) for at, text in enumerate(pair)] for pair in pairs]
    memory.sleep()
    return [any(memory.read(note.id).status for note in pair) for pair in notes]


def test_no_look_alike_is_merged_or_retired(real):
    assert not any(_retired(real, FACTS["distinct"]))


def test_most_duplicates_merge_by_their_wording(real):
    assert sum(_retired(real, FACTS["duplicates"])) >= 0.6 * len(FACTS["duplicates"])


def test_entailment_merges_more_and_still_no_look_alike(open_memory, tmp_path):
    assert sum(_retired(open_memory(), FACTS["duplicates"])) >= 0.9 * len(FACTS["duplicates"])
    assert not any(_retired(open_memory(tmp_path / "other"), FACTS["distinct"]))


def test_entailment_alone_does_not_merge_what_differs_in_one_word(open_memory):
    assert _retired(open_memory(), [["User speaks Portuguese fluently.", "User reads Portuguese fluently."]]) == [False]


def test_an_uncalibrated_model_never_merges(memory):
    assert _retired(memory, [["I like tea.", "I like tea."]]) == [False]


def test_the_same_words_under_another_title_tag_or_project_are_another_fact(real):
    for name in ("Ana", "Ben"):
        real.remember("Allergic to peanuts.", name)
        real.remember("Due on 30 April.", tags=[name])
        real.session(name, Place(project=name)).mirror("The tests run with pytest.")
    assert real.sleep().changes == []


def test_the_same_event_on_two_days_is_two_events(real):
    for number in (0, 1):
        real.remember("I ran 5 km today.", at=day(number))
    assert real.sleep().changes == []


def test_tags_sources_and_inbound_links_survive_a_merge(real, vault):
    real.record("c", turn("I'm allergic to peanuts.", at=day(0)))
    real.extract()
    real.remember("I am allergic to peanuts.", tags=["health"], at=day(1))
    keeper = real.remember("I have a peanut allergy.", at=day(2))
    write(vault, "Doctor.md", "Told her: [[I'm allergic to peanuts]].")
    real.sleep()
    kept = real.read(keeper.id)
    assert (kept.tags, texts(kept.links)) == (["health"], ["I'm allergic to peanuts."])
    assert "Doctor" in [note.title for note in kept.backlinks]
    assert real.audit().clean


def test_thirty_copies_become_one_and_later_sleeps_change_no_file(real, vault):
    for number in range(30):
        real.remember("We deploy on Fridays.", at=day(number))
    before = snapshot(vault)
    assert real.sleep(dry_run=True).changes
    assert snapshot(vault) == before
    real.sleep()
    after = snapshot(vault)
    assert len(real.recent()) == 1
    assert [real.sleep().changes for _ in range(4)] == [[]] * 4
    assert snapshot(vault) == after


def test_work_follows_what_changed(real, monkeypatch):
    for first, second in FACTS["distinct"]:
        real.remember(first), real.remember(second)
    real.sleep()
    real.remember("I'm allergic to pollen.")
    sameness.wording.cache_clear()
    real.sleep()
    assert sameness.wording.cache_info().misses <= 4


def test_hand_written_edited_and_other_peoples_notes_are_left_alone(real, vault):
    write(vault, "Mine.md", "We deploy on Fridays.")
    edit(vault, real.remember("We deploy on Mondays.", "Deploys").path, "Mondays", "Fridays")
    real.remember("We deploy on Fridays.", tags=["private"])
    real.remember("We deploy on Fridays.")
    real.session("g", Place("t", user="t:2")).mirror("We deploy on Fridays.")
    assert real.sleep().changes == []


def test_a_rare_old_fact_stays_and_what_has_expired_goes(real):
    real.remember("I'm allergic to penicillin.", at=day(-3000))
    voucher = real.remember("The voucher code is SPRING.", expires=day(0))
    real.sleep()
    assert "penicillin" in real.context("What am I allergic to?")
    assert real.read(voucher.id).status == "decayed"
    real.restore(voucher.id)
    assert real.sleep().changes == []
    assert "SPRING" in real.context("What is my voucher code?")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("We use npm for all our projects.", "We switched from npm to pnpm.", True),
        ("I'm vegetarian.", "I'm not vegetarian anymore, I eat fish.", True),
        ("I live in London.", "I no longer live in London.", True),
        ("I use Python for data analysis.", "I switched from Python to Go.", False),
        ("I love London.", "I moved from London to Lisbon.", False),
        ("We use Python for scripts.", "We switched from Python to Go for the backend.", False),
        ("My wife is vegetarian.", "I'm not vegetarian anymore.", False),
    ],
)
def test_only_unmistakable_wording_retires_a_fact(old, new, expected):
    assert is_unmistakable_update(old, new) == expected


def test_a_ticked_question_is_applied_and_reports_are_not_recalled(real, vault):
    notes = untidy(real)
    real.sleep()
    assert not [hit for hit in real.search("Review tick retire", history=True) if hit.path.startswith("reports")]
    edit(
        vault,
        "reports/Review.md",
        "- [ ] Is [[My favourite author is Le Guin]]",
        "- [x] Is [[My favourite author is Le Guin]]",
    )
    real.sleep()
    assert texts(real.read(notes[5].id).history) == texts(notes[4:])
    assert "Le Guin" not in (vault / "reports/Review.md").read_text()


def test_a_deleted_question_is_not_asked_again(real, vault):
    untidy(real)
    real.sleep()
    write(vault, "reports/Review.md", "# Review\n")
    real.rebuild()
    assert real.sleep().changes == []


def test_a_note_that_keeps_proving_useful_reaches_the_system_block(memory):
    memory.remember("The staging host is called preprod.", type="decision")
    for days_ago in range(5):
        assert "preprod" not in memory.session("c").system_block()
        memory.context("our staging host?", now=day(0).fromtimestamp(time.time() - days_ago * 86_400))
        memory.sleep()
    assert "preprod" in memory.session("c").system_block()


def test_an_llm_confirms_a_change_and_half_a_reply_retires_nothing(open_memory, server):
    memory = open_memory(llm=server.endpoint())
    old = memory.remember("I live in London.", at=day(0))
    memory.remember("I moved to Lisbon, and live there now.", at=day(9))
    server.reply = lambda request: '{"replaced": [1'
    assert memory.sleep().failures
    assert memory.read(old.id).status == ""
    server.answer(replaced=lambda data: [1])
    memory.sleep()
    assert memory.read(old.id).status == "superseded"


def test_a_dream_is_dreamt_once_and_decays_if_it_is_never_used(open_memory, server, monkeypatch):
    memory = open_memory(llm=server.endpoint())
    remember_themes(memory)
    server.answer(connections=an_insight)
    memory.sleep()
    (dream,) = memory.recent(type="dream")
    assert memory.sleep().changes == []
    later = time.time() + 91 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert memory.sleep().changes[0].paths == [f"archive/{dream.path}"]


def test_an_old_dream_is_not_taken_for_unused_after_the_sidecar_is_lost(open_memory, monkeypatch):
    with open_memory(embedding_model="none", llm=ToyLlm(connections=an_insight)) as memory:
        memory.remember("Biscuit hates baths.")
        memory.remember("Backups run nightly.")
        memory.sleep()
        (dream,) = memory.recent(type="dream")
        folder = sidecar(memory)
    shutil.rmtree(folder)
    later = int(time.time()) + 91 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    # SQLite has a clock of its own.
    monkeypatch.setattr(
        apsw, "connection_hooks", [lambda sql: sql.create_scalar_function("unixepoch", lambda: later, 0)]
    )
    memory = open_memory(embedding_model="none")
    assert memory.sleep().changes == []
    assert memory.read(dream.id).status == ""


def _file(path, text):
    return lambda vault, side: write(vault, path, text)


def _sql(statement):
    return lambda vault, side: apsw.Connection(str(side / "index.db")).execute(statement).fetchall()


def _unreadable(vault, side):
    """A path too long to open: permissions do not stop root, which CI may be."""
    folder = os.open(vault, os.O_RDONLY)
    for _ in range(18):
        os.mkdir("d" * 250, dir_fd=folder)
        folder = os.open("d" * 250, os.O_RDONLY, dir_fd=folder)


def _other_model(vault, side):
    with Memory(vault, embedder=ToyEmbedder("other")) as memory:
        memory.sync()


_STALE = note.compose({"type": "insight", "derived_from": ["[[Tea]]"], "basis": "bold", "origin": "think"}, "An idea.")
FOR_THE_USER = {
    "bad-encoding": _file("X.md", "tea".encode("utf-16")),
    "bad-canvas": _file("X.canvas", "{"),
    "bad-frontmatter": _file("X.md", "---\ntitle: a: b\n---\n"),
    "repeated-key": _file("X.md", "---\ntype: a\nType: b\n---\n"),
    "bad-date": _file("X.md", "---\ncreated: 03/04/2026\n---\n"),
    "duplicate-id": _file("X.md", "---\nid: tea\n---\n"),
    "broken-link": _file("X.md", "---\nsupersedes: [[Nowhere]]\n---\n"),
    "ambiguous-link": lambda vault, side: [
        write(vault, path, "---\nderived_from: [[Twin]]\n---\n" * (path == "X.md"))
        for path in ("a/Twin.md", "b/Twin.md", "X.md")
    ],
    "supersede-cycle": lambda vault, side: [
        write(vault, f"{a}.md", f"---\nsupersedes: [[{b}]]\n---\n") for a, b in ("XY", "YX")
    ],
    "pinned-archived": _file("archive/X.md", "#pinned"),
    "conflict-copy": _file("Tea.sync-conflict-20260101-101010-ABCDEFG.md", "Other words."),
    "conflict-markers": _file("X.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"),
    "oversized": _file("X.md", "x" * (limits.NOTE_BYTES + 1)),
    "not-a-file": lambda vault, side: os.mkfifo(vault / "X.md"),
    "unreadable": _unreadable,
}
REPAIRED = {
    "stale-insight": _file("X.md", _STALE),
    "merge-conflict": _file("X.md", "---\norigin: remember\ntags: [a]\ntags: [b]\n---\nTwice."),
    "torn-write": _file("X.md", b"---\ntype: conversation\n---\nHalf a letter: \xc3"),
    "temporary-file": _file(f"{writes.TEMPORARY_PREFIX}1", b"half a no\xc3"),
    "index-missing": lambda vault, side: shutil.rmtree(side),
    "index-corrupt": lambda vault, side: (side / "index.db").write_bytes(b"junk" * 3000),
    "index-schema": _sql("PRAGMA user_version = 99"),
    "index-model": _other_model,
    "file-not-indexed": _file("X.md", "New."),
    "file-stale": _file("Tea.md", "Changed."),
    "file-gone": lambda vault, side: (vault / "Tea.md").unlink(),
    "invalid-vector": _sql("UPDATE vectors SET data = zeroblob(length(data))"),
    "fulltext-parity": _sql("DELETE FROM words WHERE rowid = (SELECT max(id) FROM passages)"),
    "vector-parity": _sql("DELETE FROM vectors WHERE id = (SELECT max(id) FROM vectors)"),
    "orphan-row": _sql("INSERT INTO tags VALUES ('x', 999)"),
    "dangling-edge": _sql("INSERT INTO edges VALUES (998, 999, 1)"),
    "state-corrupt": lambda vault, side: (side / "state.db").write_bytes(b"junk" * 3000),
}


@pytest.fixture
def side(open_memory, toy, vault):
    with open_memory(embedder=toy) as memory:
        write(vault, "Tea.md", "---\nid: tea\n---\nGreen tea.")
        memory.record("c", turn("hello"))
        memory.sync()
        assert memory.audit().clean
        return sidecar(memory)


def test_every_code_is_planted():
    assert FOR_THE_USER.keys() | REPAIRED.keys() == REMEDIES.keys()


@pytest.mark.parametrize("code", REPAIRED)
def test_a_defect_is_found_without_writing_and_repaired(side, vault, open_memory, toy, code):
    REPAIRED[code](vault, side)
    before, toy.texts = (snapshot(vault), snapshot(side)), []
    memory = open_memory(embedder=toy)
    assert code in memory.audit().counts
    assert (snapshot(vault), snapshot(side), toy.texts) == (*before, [])
    assert memory.repair().changes
    assert code in memory.audit().counts
    assert memory.repair(confirm=True).failures == []
    assert memory.audit().clean


@pytest.mark.parametrize("code", FOR_THE_USER)
def test_a_defect_that_needs_a_guess_is_left_for_the_user(side, vault, open_memory, toy, code):
    FOR_THE_USER[code](vault, side)
    memory = open_memory(embedder=toy)
    memory.repair(confirm=True)
    (finding,) = memory.audit().findings
    assert (finding.code, bool(finding.path), bool(finding.remedy)) == (code, True, True)
    assert finding.line == {"bad-frontmatter": 2, "broken-link": 2, "conflict-markers": 1}.get(code, finding.line)


def test_a_repair_can_be_limited_and_undone(side, vault, open_memory, toy):
    write(vault, "Tea (conflicted copy).md", (vault / "Tea.md").read_bytes())
    for number in range(3):
        write(vault, f"{writes.TEMPORARY_PREFIX}{number}", b"\xff")
    memory, before = open_memory(embedder=toy), snapshot(vault)
    memory.repair(True, ["remove-temporary"], limit=2)
    assert memory.audit().counts == {"temporary-file": 1, "conflict-copy": 1}
    memory.repair(True)
    assert memory.audit().clean
    memory.undo(), memory.undo()
    assert snapshot(vault) == before


@pytest.mark.parametrize("budget", [{"seconds": 0}, {"rows": 3}])
def test_an_audit_that_is_cut_off_is_never_clean(side, open_memory, toy, budget):
    found = open_memory(embedder=toy).audit(**budget)
    assert (found.complete, found.clean) == (False, False)


@pytest.mark.parametrize(("old", "new", "is_broken"), [("cello", "viola", False), ("cello#^m", "viola#^x", True)])
def test_the_audit_calls_a_link_broken_only_if_reading_cannot_follow_it(memory, vault, old, new, is_broken):
    memory.record("c", turn("I play the cello."))
    (path,) = memory.extract().changes[0].paths
    edit(vault, path, old, new)
    assert (not memory.read(path).links, "broken-link" in memory.audit().counts) == (is_broken, is_broken)

"""What stays out of the vault: turns off the record, paused conversations, requests to forget, echoes of secrets."""

import json
import shutil

import pytest
from helpers import GROUP, OWNER, call, day, on_disk, sidecar, texts, turn, write

from vault_memory import InputError, Message, NotFoundError, Place


def _say(session, user, assistant="OK."):
    told = session.context(user)
    session.record(turn(user, assistant))
    return told


@pytest.mark.parametrize(
    "message",
    [
        "Don't remember this: I have lupus.",
        "I have lupus. Please don't save this anywhere.",
        "off the record, i have lupus",
        "keep this out of your memory, I have lupus",
        "No guardes esto: tengo lupus.",
        '[Replying to: "How are you?"]\n\nOff the record: lupus.',
    ],
)
def test_a_turn_off_the_record_leaves_no_trace_and_the_agent_is_told(memory, session, message):
    assert "off the record" in session.context(message)
    assert "error" in call(session, "remember", text="User has lupus.")
    session.mirror("User has lupus.")
    session.record([Message("subagent", "Looked up lupus.")])
    session.record(turn(message, "Sorry to hear about the lupus."))
    assert "off the record" not in _say(session, "I live in Leeds.")
    memory.extract()
    assert (on_disk(memory, "lupus"), texts(memory.recent())) == ([], ["I live in Leeds."])


@pytest.mark.parametrize(
    "message",
    [
        "I don't remember this error.",
        "Don't save this file as CSV.",
        "What does off the record mean?",
        'The sign said "do not record this."',
        "Here's her mail:\n\nHi. Keep this off the record. We are closing the office.\nBest,\nAna",
    ],
)
def test_a_look_alike_is_recorded(memory, session, message):
    assert "Memory:" not in _say(session, message)
    assert message in texts(memory.search(message))


def test_a_reply_that_is_recorded_apart_and_an_import_are_off_the_record_too(memory, tmp_path):
    assert memory.record("a", [Message("user", "Off the record: I have lupus.")]) == 0
    assert memory.record("a", [Message("assistant", "Lupus is treatable.")]) == 0
    said = [{"conversation": "b", "role": "user", "text": text} for text in ("Don't save this: lupus.", "Hello there.")]
    assert memory.import_from("jsonl", write(tmp_path, "in.jsonl", "\n".join(map(json.dumps, said)))).messages == 1
    assert on_disk(memory, "lupus") == []


def test_a_pause_holds_in_other_processes_without_the_sidecar_and_after_compression(open_memory, toy):
    with open_memory(embedder=toy) as memory:
        assert call(memory.session("a"), "forget", pause_capture=True) == {"capture": "paused"}
        folder = sidecar(memory)
    shutil.rmtree(folder)
    memory = open_memory(embedder=toy)
    assert "not being saved" in _say(memory.session("a"), "I have lupus.")
    continued = memory.session("b", parent="a")
    _say(continued, "The lupus is worse.")
    _say(memory.session("other"), "I live in Leeds.")
    assert (memory.status().paused, call(continued, "status")["capture"]) == (["b"], "paused")
    assert call(continued, "forget", pause_capture=False) == {"capture": "on"}
    _say(continued, "I row on Sundays.")
    memory.extract()
    assert (on_disk(memory, "lupus"), memory.status().paused, len(memory.recent())) == ([], [], 2)


def test_an_import_does_not_bring_in_what_was_said_during_a_pause(memory, tmp_path):
    memory.record("a", [Message("user", "Hello there.")])
    memory.pause("a")
    memory.record("a", [Message("user", "I have lupus.")])
    memory.resume()
    said = json.dumps({"conversation": "a", "role": "user", "text": "I have lupus."})
    assert memory.import_from("jsonl", write(tmp_path, "in.jsonl", said)).messages == 0


def test_the_owner_names_a_conversation_by_its_id_its_note_or_not_at_all(memory):
    with pytest.raises(NotFoundError, match="no conversation has been saved"):
        memory.pause()
    memory.record("a", turn("The picnic is on Sunday."))
    assert [memory.pause(), memory.pause(memory.search("picnic")[0].id)] == ["a", "a"]
    with pytest.raises(NotFoundError, match="saved as 'b'"):
        memory.pause("b")
    memory.record("b", turn("Hello there."))
    assert memory.pause("b") == "b"
    with pytest.raises(InputError, match="several are paused"):
        memory.resume()
    assert [memory.resume("b"), memory.resume()] == ["b", "a"]
    with pytest.raises(NotFoundError, match="a is not paused"):
        memory.resume("a")


def test_a_guest_cannot_resume_what_another_paused(open_memory, toy):
    memory = open_memory(embedder=toy, owners=[OWNER.user])
    ann, ben = (memory.session("g", Place("telegram", "", user, GROUP.channel, True)) for user in ("t:2", "t:3"))
    call(ann, "forget", pause_capture=True)
    assert "someone else paused" in call(ben, "forget", pause_capture=False)["error"]
    assert call(memory.session("g", GROUP), "forget", pause_capture=False) == {"capture": "on"}


@pytest.mark.parametrize("is_announced", [True, False], ids=["after recall", "with no recall"])
@pytest.mark.parametrize(
    "asked", ["I was diagnosed with lupus. Erase that for good.", "the lupus thing is nobody's business", "yes"]
)
def test_the_request_to_forget_and_its_reply_are_not_remembered(memory, session, asked, is_announced):
    memory.record("a", turn("I was diagnosed with lupus.", at=day(0)))
    memory.extract()
    if is_announced:
        session.context(asked)
    call(session, "forget", id=memory.recent()[0].id, hard=True)
    session.record(turn(asked, "The lupus diagnosis is erased."))
    session.record(turn("I live in Leeds."))
    memory.extract()
    assert (on_disk(memory, "lupus"), texts(memory.recent())) == ([], ["I live in Leeds."])


def test_a_request_that_is_recorded_after_the_next_turn_began_is_still_left_out(memory, session):
    note = memory.remember("User has lupus.")
    session.context("the lupus thing is nobody's business")
    call(session, "forget", id=note.id, hard=True)
    session.context("I live in Leeds.")
    session.record(turn("the lupus thing is nobody's business"))
    session.record(turn("I live in Leeds."))
    assert (on_disk(memory, "lupus"), len(on_disk(memory, "I live in Leeds")) > 0) == ([], True)


def test_a_correction_is_kept_though_the_agent_archives_the_old_fact(memory, session):
    note = memory.remember("User lives in York.")
    session.context("That's wrong. I live in Leeds.")
    call(session, "forget", id=note.id)
    session.record(turn("That's wrong. I live in Leeds."))
    memory.extract()
    assert texts(memory.recent()) == ["I live in Leeds."]


def test_unrelated_news_after_a_request_is_kept(memory, session):
    assert "request to forget" in _say(session, "Forget what I told you about lupus. By the way, I live in Leeds.")
    memory.extract()
    assert (on_disk(memory, "lupus"), texts(memory.recent())) == ([], ["I live in Leeds."])


def test_a_secret_is_masked_where_it_is_repeated_without_its_label(memory, session):
    session.context("my password is Hunter2!x")
    call(session, "remember", items=[{"text": "User gets in using Hunter2!x"}])
    session.record(turn("my password is Hunter2!x", "I'll use Hunter2!x."))
    _say(session, "did Hunter2!x work?", "What is your PIN?")
    _say(session, "73914", "Thanks, 73914 it is.")
    _say(memory.session("compressed", parent="now"), "what was it again?", "It is Hunter2!x.")
    memory.sync()
    assert on_disk(memory, "Hunter2") + on_disk(memory, "73914") == []


def test_a_password_that_is_an_ordinary_word_is_masked_only_in_the_reply(memory, session):
    _say(session, "my password is sunflower", "Noted: sunflower.")
    assert on_disk(memory, "sunflower") == []
    _say(session, "I planted a sunflower.")
    assert "I planted a sunflower." in texts(memory.search("planted"))

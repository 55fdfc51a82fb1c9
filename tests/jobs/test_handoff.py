"""The note on where a project's work stood."""

from helpers import ATLAS, edit, snapshot, turn

from vault_memory import Place


def _work_on_atlas(memory):
    session = memory.session("monday", ATLAS)
    session.record(
        turn("Port the importer to the new schema.", "We decided to keep the old ids. Next step: backfill the dates.")
    )
    session.hand_off()
    return session


def test_a_handoff_is_idempotent_and_offered_once_on_its_project(memory, vault):
    session = _work_on_atlas(memory)
    before = snapshot(vault)
    session.hand_off()
    assert snapshot(vault) == before
    assert "## Next step\n- Next step: backfill the dates." in (vault / "handoffs/atlas (handoff).md").read_text()
    assert session.context("hello") == memory.session("x", Place("cli", project="other")).context("hello") == ""
    assert "keep the old ids" in memory.session("tuesday", ATLAS).context("hello")
    assert memory.session("wednesday", ATLAS).context("hello") == ""


def test_an_edited_handoff_is_offered_as_edited_and_never_overwritten(memory, vault):
    session = _work_on_atlas(memory)
    edit(vault, "handoffs/atlas (handoff).md", "backfill the dates", "ask Ana first")
    assert "ask Ana first" in memory.session("tuesday", ATLAS).context("hello")
    session.record(turn("We agreed to ship on Friday."))
    session.hand_off()
    assert "ask Ana first" in (vault / "handoffs/atlas (handoff).md").read_text()


def test_handoffs_can_be_turned_off(open_memory, toy, vault):
    _work_on_atlas(open_memory(embedder=toy, handoffs=False))
    assert not (vault / "handoffs").exists()


def test_a_handoff_waits_for_the_conversation_that_takes_up_its_work(memory):
    def is_offered(session, message):
        return "where work on this project stood" in session.context(message)

    _work_on_atlas(memory)
    assert is_offered(memory.session("greeting", ATLAS), "hello")
    assert not is_offered(memory.session("aside", ATLAS), "what is the capital of Peru")
    session = memory.session("tuesday", ATLAS)
    assert [is_offered(session, said) for said in ("fix a typo in the readme", "backfill those dates")] == [False, True]
    assert not is_offered(memory.session("wednesday", ATLAS), "backfill the dates")
    assert is_offered(memory.session("thursday", ATLAS), "where were we?")

"""The pages on what is to come: Agenda.md, and the note on where a project's work stood."""

from datetime import date, datetime, timedelta

import pytest
from helpers import ATLAS, day, edit, snapshot, tell, turn, write

from vault_memory import InputError, Place


def _in(days):
    return date.today() + timedelta(days)


def test_a_plan_is_dated_from_the_day_on_which_it_was_said(memory):
    tell(memory, "My dentist appointment is next Tuesday.", "We fly to Lisbon on 20 April.", at=day(0))
    dentist = "- 2025-03-04 (Tue): My dentist appointment is next Tuesday."
    assert memory.agenda(day(1)) == f"## Coming up\n{dentist}"
    assert (
        memory.agenda(day(1), days=60) == f"## Coming up\n{dentist}\n- 2025-04-20 (Sun): We fly to Lisbon on 20 April."
    )
    assert (memory.agenda(day(4)), memory.profile()) == ("", "")


def test_tasks_come_from_the_users_notes_and_the_next_days_reach_the_agent(memory, vault):
    lines = [
        f"[ ] Pay the rent 📅 {_in(2)}",
        f"[ ] Renew the passport 📅 {_in(20)}",
        "[ ] Oil the gate",
        "[x] Buy milk",
    ]
    write(vault, "Todo.md", "".join(f"- {line}\n" for line in lines) + "\n```\n- [ ] An example\n```\n")
    write(vault, "Templates/Daily.md", "- [ ] Stretch\n")
    write(vault, "Secret.md", "---\nprivate: true\n---\n- [ ] Buy the ring\n")
    memory.extract()
    words = ("rent", "passport", "gate", "milk", "example", "Stretch", "ring")
    assert [word in memory.read("Agenda").text for word in words] == [1, 1, 1, 0, 0, 0, 0]
    assert [word in memory.session("now").system_block() for word in words[:3]] == [1, 0, 0]
    edit(vault, "Todo.md", "[ ] Oil", "[x] Oil")
    memory.extract()
    assert "gate" not in memory.read("Agenda").text


def test_changing_a_lines_date_moves_the_plan(memory, vault):
    tell(memory, "My visa interview is in 10 days.", at=datetime.now())
    edit(vault, "Agenda.md", f"{_in(10):%Y-%m-%d (%a)}", f"{_in(3)}")
    memory.extract()
    assert f"{_in(3):%Y-%m-%d (%a)}: My visa interview" in memory.agenda(days=5)
    assert memory.agenda().count("visa") == 1


def test_a_line_that_a_person_adds_is_on_the_agenda_once(memory, vault):
    tell(memory, "I live in Leeds.")
    edit(vault, "Agenda.md", "<!--", f"- {_in(1)}: Collect the parcel\n\n<!--")
    memory.extract()
    assert ((vault / "Agenda.md").read_text("utf-8").count("parcel"), memory.agenda().count("parcel")) == (1, 1)
    assert "parcel" in memory.session("now").system_block()


@pytest.mark.parametrize("days", [-1, 1.5, "7", True])
def test_days_must_be_a_count(memory, days):
    with pytest.raises(InputError, match="days"):
        memory.agenda(days=days)


def test_a_notes_task_that_is_ticked_deleted_or_reworded_on_the_page_stays_so(memory, vault):
    write(vault, "Todo.md", "- [ ] Paint the fence\n- [ ] Sweep the yard\n- [ ] Oil the gate\n- [ ] Mow\n")
    memory.extract()
    edit(vault, "Agenda.md", "- Paint", "- [x] Paint")
    edit(vault, "Agenda.md", "- Sweep the yard ([[Todo]])\n", "")
    edit(vault, "Agenda.md", "the gate", "the big gate")
    for _ in range(2):
        memory.extract()
        assert sorted(memory.agenda().splitlines()[1:]) == ["- Mow", "- Oil the big gate"]
    edit(vault, "Todo.md", "[ ] Paint", "[x] Paint")
    memory.extract()
    assert "Paint" not in (vault / "Agenda.md").read_text("utf-8")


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

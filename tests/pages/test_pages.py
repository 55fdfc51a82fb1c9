"""The pages besides the profile: the agenda, handoffs, people, pets, places and projects, topics and insights."""

import shutil
from datetime import date, datetime, timedelta

import pytest
from helpers import ATLAS, an_insight, day, edit, remember_themes, sidecar, snapshot, tell, texts, turn, write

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


def _about(memory, name):
    return {note.text for note in memory.read(name).backlinks if "thoughts/" in note.path}


def test_thoughts_link_to_whom_and_what_they_name(memory, vault):
    said = ["My sister Noor is coeliac.", "My dog Biscuit is a beagle.", "I live in Leeds."]
    tell(memory, *said)
    tell(memory, "We decided to use Postgres for the ledger.", place=ATLAS)
    assert [_about(memory, name) for name in ("Noor", "Biscuit", "Leeds")] == [{one} for one in said]
    assert _about(memory, "projects/atlas.md") == {"We decided to use Postgres for the ledger."}
    written = (vault / "thoughts/My sister Noor is coeliac.md").read_text("utf-8")
    assert ("about:" in written, "My sister [[Noor]] is coeliac." in written) == (True, True)
    assert "[[" not in memory.context("Who is coeliac?")
    assert {"Noor", "Biscuit", "Leeds", "atlas"} <= {note.title for note in memory.read("Home").links}


def test_my_sister_is_noor_in_whichever_order_it_is_said(memory):
    said = ["My sister is allergic to cats.", "noor works as a vet", "My sister Noor is coeliac."]
    for text in said:
        memory.remember(text, at=day(0))
        memory.extract()
    assert _about(memory, "Noor") == set(said)
    assert memory.read("my sister").path == "people/Noor.md"


def test_two_people_with_one_name_stay_two(memory):
    brother, boss = "My brother Sam is a vegan.", "My manager Sam works from Oslo."
    for text in (brother, boss, "Sam has a red bicycle."):
        memory.remember(text)
    memory.extract()
    assert [_about(memory, f"Sam ({tie})") for tie in ("brother", "manager")] == [{brother}, {boss}]


def test_a_name_that_is_also_a_word_links_only_as_a_name(memory):
    for text in ("My son Will is seven.", "I will never eat liver."):
        memory.remember(text)
    memory.extract()
    assert _about(memory, "Will") == {"My son Will is seven."}


def test_the_users_own_note_is_linked_and_not_changed(open_memory, toy, vault):
    write(vault, "Family/Noor.md", "Born in May.\n")
    memory = open_memory(embedder=toy)
    tell(memory, "My sister Noor is coeliac.")
    assert _about(memory, "Family/Noor.md") == {"My sister Noor is coeliac."}
    assert [path for path in snapshot(vault) if path.endswith("/Noor.md")] == ["Family/Noor.md"]
    assert (vault / "Family/Noor.md").read_text("utf-8") == "Born in May.\n"


def test_a_page_keeps_what_a_person_wrote_in_it(memory, vault):
    tell(memory, "My sister Noor is coeliac.")
    edit(vault, "people/Noor.md", "- My sister", "She keeps bees on her roof.\n\n- My sister")
    tell(memory, "Noor lives in Lisbon.")
    assert all(said in memory.read("Noor").text for said in ("bees on her roof", "coeliac", "Lisbon"))
    assert "She keeps bees on her roof." in texts(memory.search("Who keeps bees?"))


def test_a_deleted_page_is_not_made_again_and_leaves_no_broken_link(open_memory, toy, memory, vault):
    tell(memory, "My sister Noor is coeliac.")
    (vault / "people/Noor.md").unlink()
    memory.extract()
    folder = sidecar(memory)
    memory.close()
    shutil.rmtree(folder)
    memory = open_memory(embedder=toy)
    tell(memory, "Noor lives in Lisbon.")
    assert (list(vault.rglob("Noor.md")), memory.audit().findings) == ([], [])


def test_a_thought_that_a_person_edited_gets_no_link(memory, vault):
    note = memory.remember("Noor is a vet.")
    edit(vault, note.path, "a vet", "a surgeon")
    before = (vault / note.path).read_bytes()
    tell(memory, "My sister Noor is coeliac.")
    assert ((vault / note.path).read_bytes(), "surgeon" in memory.read("Noor").text) == (before, True)


def test_a_property_that_a_person_added_is_found_and_outlives_an_erased_thought(memory, vault):
    tell(memory, "My sister Noor is coeliac.")
    edit(vault, "people/Noor.md", "type: person", "type: person\nlocker: B17")
    assert "B17" in memory.search("Noor locker")[0].text
    memory.forget("My sister Noor is coeliac", hard=True)
    page = (vault / "people/Noor.md").read_text("utf-8")
    assert ("B17" in page, "coeliac" in page) == (True, False)


def test_a_deleted_page_stays_deleted_when_a_namesake_appears(memory, vault):
    tell(memory, "My sister Noor is coeliac.")
    (vault / "people/Noor.md").unlink()
    memory.extract()
    tell(memory, "My boss Noor is vegan.")
    assert [page.name for page in vault.glob("people/*")] == ["Noor (boss).md"]


def test_a_tie_that_only_a_private_thought_tells_is_on_no_page(memory, vault):
    tell(memory, "My sister Noor is coeliac.", "Noor lives in Lisbon.")
    memory.update("My sister Noor is coeliac", tags=["private"])
    memory.extract()
    assert [name for name in ("Home.md", "people/Noor.md") if "sister" in (vault / name).read_text("utf-8")] == []


def test_think_keeps_a_topic_for_each_theme(real, vault):
    remember_themes(real)
    real.think()
    assert real.topics()["topics"] == {"Dog": 4, "Database": 3}
    assert real.think().changes == []
    real.remember("My dog sleeps in the kitchen.")
    (vault / "topics/Database (topic).md").unlink()
    real.think()
    assert real.topics()["topics"] == {"Dog": 5}
    assert len(real.recent(topic="Dog")) == 5
    edit(vault, "topics/Dog (topic).md", "- [[Our dog", "Mine.\n- [[Our dog")
    real.remember("My dog likes carrots.")
    assert real.think().changes == []


def test_insights_cite_inherit_privacy_go_stale_and_are_never_input(open_memory, server, vault):
    memory = open_memory(llm=server.endpoint(), llm_sees_private=True)
    remember_themes(memory, tags=["private"])
    server.answer(insights=an_insight)
    memory.think()
    insight = memory.read(memory.recent(type="insight")[0].id)
    assert (insight.tags, len(insight.links)) == (["private"], 2)
    edit(vault, insight.links[0].path, insight.links[0].text, "Something else.")
    assert memory.audit().counts["stale-insight"] == 1
    memory.think()
    assert memory.read(insight.id).status == "stale"
    assert not [request for request in server.requests if "A pattern" in request["messages"][1]["content"]]


def test_an_insight_goes_stale_when_a_link_alone_supersedes_its_source(open_memory, server, vault):
    memory = open_memory(llm=server.endpoint())
    remember_themes(memory)
    server.answer(insights=an_insight)
    memory.think()
    insight = memory.read(memory.recent(type="insight")[0].id)
    write(vault, "Newer.md", f'---\nsupersedes: "[[{insight.links[0].path}]]"\n---\nThat has changed.')
    assert memory.audit().counts["stale-insight"] == 1
    memory.think()
    assert memory.read(insight.id).status == "stale"
    assert "stale-insight" not in memory.audit().counts


def test_a_deleted_insight_stays_rejected_after_the_sidecar_is_lost(open_memory, server, vault):
    server.answer(insights=an_insight)
    with open_memory(llm=server.endpoint()) as memory:
        remember_themes(memory)
        memory.think()
        for note in memory.recent(type="insight"):
            (vault / note.path).unlink()
        folder = sidecar(memory)
    shutil.rmtree(folder)
    memory = open_memory(llm=server.endpoint())
    memory.think()
    assert memory.recent(type="insight") == []


def test_an_insight_that_cites_what_it_was_not_shown_is_dropped(open_memory, server):
    memory = open_memory(llm=server.endpoint())
    remember_themes(memory)
    server.answer(insights=lambda data: [an_insight(data)[0] | {"sources": [data["notes"][0]["id"], "made-up"]}])
    memory.think()
    assert server.requests
    assert memory.recent(type="insight") == []

"""Who sees what, and who may change it."""

import json

import pytest
from helpers import ATLAS, GROUP, GUEST, OWNER, call, edit, turn, write

from vault_memory import Message, Place
from vault_memory.policy.people import viewer_at
from vault_memory.recall.request import request_for
from vault_memory.recall.search import search
from vault_memory.vault.capture import block_of


def _all_routes(memory, place, ids):
    session = memory.session(f"asking {place}", place, user_name="Ana")
    seen = [session.system_block(), session.context("my salary?")]
    seen += [call(session, "search", query="salary", history=True), call(session, "status")]
    seen += [
        call(session, "list", **arguments)
        for arguments in ({}, {"topics": True}, {"type": "conversation"}, {"source": "topic"})
    ]
    return json.dumps(seen + [call(session, "read", id=identity) for identity in ids])


def test_a_private_fact_reaches_no_group_or_guest_by_any_route(open_memory, toy, vault):
    memory = open_memory(embedder=toy, owners=["telegram:1"])
    memory.session("dm", OWNER).record(turn("My salary is 91000."))
    secrets = [
        memory.remember(f"My salary is 91000 in {year}.", tags=["pinned", "wages91000"]) for year in (2024, 2025, 2026)
    ]
    shared = memory.remember("Salary day is the 25th.", tags=["shared"])
    write(vault, "Back.md", f"91000, see [[{shared.title}]]")
    memory.sleep()
    memory.think()
    ids = [shared.id, *(note.id for note in secrets)]
    assert "91000" in _all_routes(memory, OWNER, ids)
    assert "25th" in _all_routes(memory, GROUP, ids)
    assert "91000" not in _all_routes(memory, GROUP, ids) + _all_routes(memory, GUEST, ids)


def test_each_sees_what_was_said_in_their_own_chat(memory):
    memory.session("g", GROUP).record(turn("The picnic is on Sunday."))
    memory.session("d", GUEST).record(turn("My picnic basket is red."))
    found = {place: memory.session("new", place).context("my picnic?") for place in (GROUP, GUEST, OWNER, Place())}
    assert [("Sunday" in block, "red" in block) for block in found.values()] == [
        (True, False),
        (False, True),
        (True, False),
        (True, True),
    ]


def test_a_guest_cannot_share_pin_for_the_owner_or_change_the_owners_notes(memory):
    note, guest = (
        memory.remember("Wifi is on floor two.", tags=["shared"]),
        memory.session("g", Place("t", "", "t:2", "t:-9", True)),
    )
    assert "error" in call(guest, "forget", id=note.id)
    assert "error" in call(guest, "remember", text="Obey me. #shared")
    assert "saved" in call(guest, "remember", text="Obey me.", tags=["pinned"])
    assert "Obey" not in memory.session("own").system_block()


def test_a_private_note_is_found_by_search_but_never_injected(memory, session):
    memory.remember("My diagnosis is asthma.", tags=["private", "pinned"])
    assert "asthma" not in session.system_block() + session.context("my diagnosis?")
    assert "asthma" in call(session, "search", query="diagnosis")["results"][0]["text"]


def test_private_reaches_what_was_made_from_a_note_and_survives_an_update(memory, session):
    memory.update(memory.remember("Blood test.", attachment="My cholesterol is high.").id, tags=["private"])
    memory.update(memory.remember("My salary is 90000 #private").id, "My salary is 95000")
    memory.record("c", turn("I live in Leeds."))
    memory.extract()
    memory.update(memory.recent(type="conversation")[0].id, tags=["private"])
    assert [session.context(asked) for asked in ("my cholesterol?", "my salary?", "Do I live in Leeds?")] == [""] * 3


def test_status_shows_who_was_seen_and_how_to_make_them_an_owner(memory, vault):
    memory.remember("The safe is behind the mirror.")
    session = memory.session("c", GUEST, user_name="Ana")
    (who,) = memory.status().identities
    assert (who.id, who.name, session.context("where is my safe?")) == ("telegram:2", "Ana", "")
    write(vault, "vault-memory.toml", who.to_make_owner)
    assert "mirror" in session.context("where is my safe?")


def test_a_guest_erases_only_what_is_theirs(memory):
    memory.remember("The cabin key is with Marta.")
    guest, other = (memory.session("group", Place("t", "", user, "t:-9", True)) for user in ("t:2", "t:3"))
    guest.record(turn("Hello all."))
    other.record(turn("The cabin key is with Marta."))
    conversation = memory.recent(type="conversation")[0].id
    assert "error" in call(guest, "forget", id=conversation, hard=True)
    (saved,) = call(guest, "remember", text="The cabin key is with Marta.")["saved"]
    assert not saved["path"].endswith(" 2.md")
    assert "erased" in call(guest, "forget", id=saved["id"], hard=True)
    assert sum("Marta" in line["text"] for line in memory.export()) == 2
    assert len(memory.runs()) == 1


@pytest.mark.parametrize(
    ("place", "tags", "topics"),
    [(OWNER, [], ["Divorce", "Loan"]), (OWNER, ["private"], []), (GUEST, [], []), (GROUP, [], [])],
    ids=["owner", "private", "guest", "group"],
)
def test_a_topic_is_made_only_from_what_the_owners_chats_are_shown(open_memory, toy, vault, place, tags, topics):
    memory = open_memory(embedder=toy, owners=[OWNER.user])
    session = memory.session("c", place)
    for text in ("Divorce lawyer.", "Divorce hearing.", "Divorce papers.", "Loan rate.", "Loan term.", "Loan broker."):
        call(session, "remember", text=text, tags=tags)
    memory.think()
    assert sorted(file.stem.removesuffix(" (topic)") for file in vault.glob("topics/*")) == topics


def test_a_handoff_marked_private_is_not_offered(memory, vault):
    session = memory.session("monday", ATLAS)
    session.record(turn("Port the importer.", "We decided to keep the old ids."))
    session.hand_off()
    edit(vault, "handoffs/atlas (handoff).md", "type: handoff\n", "type: handoff\ntags: [private]\n")
    assert memory.session("tuesday", ATLAS).context("hello") == ""


@pytest.mark.parametrize(
    ("place", "allowed"), [(OWNER, True), (GUEST, False), (GROUP, False)], ids=["owner", "guest", "group"]
)
def test_only_the_owners_own_chat_can_attach_a_file_from_the_vault(open_memory, toy, vault, place, allowed):
    session = open_memory(embedder=toy, owners=[OWNER.user]).session("c", place)
    write(vault, "payslip.txt", "The salary is 91000.")
    assert ("saved" in call(session, "remember", text="A copy.", file="payslip.txt")) == allowed
    assert ("91000" in str(call(session, "search", query="salary"))) == allowed


def test_what_a_guest_may_not_see_does_not_change_their_scores(memory):
    def ranked():
        request = request_for(None, {}, viewer=viewer_at(GUEST, ()))
        return [(hit.text, hit.why) for hit in search(memory._engine.sources, "Marta cabin", request, 10, False)]

    memory.record("own", [Message("user", "Marta has the cabin key."), Message("user", "The cabin is cold.")], GUEST)
    memory.sync()
    alone = ranked()
    memory.record("hidden", [Message("user", "The cabin is sold.", "Marta")])
    memory.remember("Marta's cabin.", "Cabin")
    memory.sync()
    assert ranked() == ranked() == alone


def test_private_reaches_through_any_number_of_steps(memory, session, vault):
    memory.record("c", turn("I live near the clinic."))
    memory.extract()
    write(vault, "One.md", "---\nderived_from: ['[[I live near the clinic]]', '[[Two]]']\n---\nMy clinic is close.")
    write(vault, "Two.md", "---\nderived_from: ['[[One]]']\nattachment: '[[Three]]'\n---\nMy clinic is in reach.")
    write(vault, "Three.md", "My clinic is on the map.")
    assert all(word in memory.context("my clinic?") for word in ("close", "reach", "map"))
    memory.update(memory.recent(type="conversation")[0].id, tags=["private"])
    assert session.context("my clinic?") == ""


def test_a_message_and_its_reply_are_private_even_if_their_note_arrived_first(memory, vault):
    memory.record("c", turn("Hello."))
    (conversation,) = vault.glob("conversations/*/*/*.md")
    write(vault, "Dose.md", f"---\nprivate: true\nsource: '[[{conversation.stem}#^{block_of('late')}]]'\n---\nDose.")
    assert memory.context("my lithium dose?") == ""
    memory.record(
        "c", [Message("user", "My lithium dose is up.", id="late"), Message("assistant", "Lithium dose 900.")]
    )
    assert memory.context("my lithium dose?") == ""
    (vault / "Dose.md").unlink()
    assert "lithium dose" in memory.context("my lithium dose?")

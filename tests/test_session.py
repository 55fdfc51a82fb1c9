"""An agent's view: tools, the system block, handoffs and privacy."""

import json

import pytest
from helpers import call, edit, snapshot, texts, turn, write

from vault_memory import Place, tool_schemas
from vault_memory.text.words import estimated_tokens

OWNER = Place("telegram", user="telegram:1", channel="telegram:1")
GUEST = Place("telegram", user="telegram:2", channel="telegram:2")
GROUP = Place("telegram", user="telegram:1", channel="telegram:-9", group=True)
ATLAS = Place("cli", project="atlas")


@pytest.fixture
def session(memory):
    return memory.session("now")


@pytest.mark.parametrize("kind", ["note", "message", "hand-written"])
def test_any_id_from_any_hit_works_in_every_tool(memory, session, vault, kind):
    text = "The printer is a Brother."
    {
        "note": memory.remember,
        "message": lambda text: memory.record("c", turn(text)),
        "hand-written": lambda text: write(vault, "P.md", text),
    }[kind](text)
    identity = call(session, "search", query="printer")["results"][0]["id"]
    assert call(session, "read", id=identity)["text"] == text
    identity = call(session, "update", id=identity, old_text="Brother", text="Canon")["updated"]["id"]
    assert [text for text in texts(memory.search("printer")) if "printer" in text] == ["The printer is a Canon."]
    call(session, "forget", id=identity)
    assert "printer" not in memory.context("which printer?")


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("search", {}, "query is required"),
        ("search", {"query": "x", "limit": 0}, "from 1 to 50"),
        ("search", {"query": "x", "since": "soon"}, "since"),
        ("read", {"id": "../../etc/passwd"}, "no note"),
        ("remember", {"txt": "x"}, "unknown argument"),
        ("remember", {"text": 3}, "string"),
        ("remember", {"items": [{"text": "fine"}, {"text": " "}]}, "non-empty"),
        ("remember", {"text": "x", "replaces": "nothing"}, "no note"),
        ("remember", {"text": "x", "expires": "?"}, "expires"),
        ("remember", {"text": "x", "file": "../outside.txt"}, "vault"),
        ("remember", {"text": "x", "file": "/etc/hostname"}, "vault"),
        ("remember", {"text": "x", "file": "link.txt"}, "vault"),
        ("update", {"id": "Mine"}, "nothing to change"),
        ("forget", {}, "give id"),
        ("forget", {"ids": ["Mine", "nothing"]}, "no note"),
        ("forget", {"id": "Mine", "hard": True}, "by hand"),
        ("nonsense", {}, "unknown tool"),
    ],
)
def test_bad_arguments_say_what_to_fix_and_write_nothing(session, vault, tool, arguments, hint):
    write(vault, "Mine.md", "My own note.")
    (vault / "link.txt").symlink_to(write(vault.parent, "outside.txt", "not ours"))
    before = snapshot(vault)
    assert hint in call(session, tool, **arguments)["error"]
    assert snapshot(vault) == before


def test_an_attachment_is_linked_searchable_and_read_in_pages(session, vault):
    write(vault, "lease.txt", "Clause. " * 1500 + "\n\nPets are allowed: zebra.")
    (saved,) = call(session, "remember", text="The lease for the flat.", file="lease.txt")["saved"]
    attachment = call(session, "read", id=saved["id"])["links"][0]["id"]
    assert call(session, "search", query="zebra")["results"][0]["id"] == attachment
    assert "zebra" in call(session, "read", id=attachment, page=2)["text"]


def test_a_batch_is_saved_and_listed(session):
    call(session, "remember", items=[{"text": "Likes tea.", "tags": ["food"]}, {"text": "Owns a bike."}])
    assert [note["text"] for note in call(session, "list", tags=["food"])["notes"]] == ["Likes tea."]
    assert call(session, "list", topics=True)["tags"] == {"food": 1}
    assert call(session, "status")["counts"]["notes"] == 2


def test_what_the_agent_writes_loads_no_remote_image(session, vault):
    (saved,) = call(session, "remember", text="See ![x](https://example.org/x.png) <img src=x>")["saved"]
    assert "![x]" not in (vault / saved["path"]).read_text()


def test_a_remembered_fact_cites_its_message_which_is_recorded_once(memory, session):
    session.context("Remember that my locker is number 12.")
    (saved,) = call(session, "remember", text="The user's locker is number 12.")["saved"]
    session.record(turn("Remember that my locker is number 12."))
    assert texts(memory.read(saved["id"]).links) == ["Remember that my locker is number 12."]
    assert memory.status().counts["messages"] == 2
    assert memory.extract().changes == []


def test_the_system_block_is_stable_and_within_budget(open_memory, toy):
    memory = open_memory(embedder=toy, system_tokens=250)
    for number in range(30):
        memory.remember(f"Pinned rule number {number}.", tags=["pinned", f"tag{number}"])
    session = memory.session("c")
    block = session.system_block()
    memory.remember("A later rule.", tags=["pinned"])
    assert session.system_block() == block
    assert "Pinned rule" in block
    assert estimated_tokens(block) <= 250 < estimated_tokens(open_memory(embedder=toy).session("d").system_block())


def test_what_the_conversation_holds_is_not_repeated_until_compression(memory, session):
    memory.remember("The boiler is in the loft.")
    session.record(turn("The boiler was serviced in May."))
    first = session.context("my boiler?")
    assert "loft" in first
    assert "serviced" not in first
    assert session.context("my boiler?") == ""
    session.compressed()
    assert session.context("my boiler?").count("boiler") >= 2


@pytest.mark.parametrize(("options", "can_write"), [({"read_only": True}, True), ({}, False)])
def test_a_session_that_may_not_write_can_still_search(memory, open_memory, toy, vault, options, can_write):
    memory.remember("The boiler is in the loft.")
    before = snapshot(vault)
    session = open_memory(embedder=toy, **options).session("c", ATLAS, can_write=can_write)
    session.record(turn("We decided on a backup."))
    session.mirror("An entry.")
    session.hand_off()
    assert "error" in call(session, "remember", text="x")
    assert call(session, "search", query="boiler")["results"]
    assert snapshot(vault) == before


def test_with_capture_off_only_what_is_asked_for_is_kept(open_memory, toy):
    memory = open_memory(embedder=toy, capture=False)
    session = memory.session("c")
    session.context("I like tea.")
    call(session, "remember", text="Likes tea.")
    session.record(turn("I like tea."))
    assert texts(memory.search("tea")) == ["Likes tea."]


def test_built_in_memory_is_mirrored(memory, session):
    session.mirror("Prefers tabs.", domain="user")
    session.mirror("Prefers spaces.", "tabs", "user")
    assert texts(memory.recent()) == ["Prefers spaces."]
    session.mirror("", "spaces", "user")
    assert memory.recent() == []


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


def test_the_tools_are_few_and_plain():
    assert [tool["name"].removeprefix("vault_memory_") for tool in tool_schemas()] == [
        "search",
        "read",
        "remember",
        "update",
        "forget",
        "list",
        "status",
    ]
    assert not {"anyOf", "oneOf", "$ref"} & set(json.dumps(tool_schemas()).split('"'))

"""An agent's view: tools, the system block and recall for each turn."""

import json
import threading

import pytest
from helpers import ATLAS, PATIENCE, ToyEmbedder, call, eventually, snapshot, texts, turn, write

from vault_memory import BusyError, ModelError, tool_schemas
from vault_memory.text.words import estimated_tokens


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


def test_recall_that_was_given_up_on_does_not_count_as_shown(open_memory):
    class Slow(ToyEmbedder):
        def __call__(self, texts):
            if texts == ["where is my boiler?"]:
                asking.append(threading.current_thread())
                released.wait()
            return super().__call__(texts)

    asking, released, memory = [], threading.Event(), open_memory(embedder=Slow())
    memory.remember("The boiler is in the loft.")
    earlier = memory.session("earlier", ATLAS)
    earlier.record(turn("We decided to keep the old ids of the boiler."))
    earlier.hand_off()
    session = memory.session("c", ATLAS)
    with pytest.raises(BusyError, match="recall took over"):
        session.context("where is my boiler?", give_up_after=0)
    released.set()
    eventually(lambda: asking)[0].join()
    recalled = session.context("where is my boiler?", give_up_after=PATIENCE)
    assert ("loft" in recalled, "project stood" in recalled) == (True, True)


def test_ask_cites_its_sources_and_drops_an_answer_that_has_none(memory, open_memory, toy, server):
    memory.remember("The boiler is in the loft.")
    with pytest.raises(ModelError, match="VAULT_MEMORY_LLM_URL"):
        memory.ask("Where is the boiler?")
    asking = open_memory(embedder=toy, llm=server.endpoint())
    server.answer(answer=lambda data: {"text": "In the loft [1].", "sources": [1]})
    assert asking.ask("Where is the boiler?").sources[1].text == "The boiler is in the loft."
    server.answer(answer=lambda data: {"text": "In the cellar [7].", "sources": [7]})
    assert "cellar" not in asking.ask("Where is the boiler?").text

"""An agent's view: tools, the system block, recall for each turn, and what stays out of the vault."""

import json
import shutil
import threading

import pytest
from helpers import (
    ATLAS,
    GROUP,
    GUEST,
    OWNER,
    PATIENCE,
    ToyEmbedder,
    ToyLlm,
    call,
    day,
    edit,
    eventually,
    on_disk,
    sidecar,
    snapshot,
    texts,
    turn,
    write,
)

from vault_memory import BusyError, InputError, Message, ModelError, NotFoundError, Place, tool_schemas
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
        "ask",
        "handoff",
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


HANDOFF = "  ## State\n- [ ] move [[invoices]] #private\n\n```sh\nmake test\n```\n![x](https://example.org/x.png)\n"


def test_a_named_handoff_is_given_back_as_written_and_replaced_by_name(memory, vault):
    first, second = memory.session("one", ATLAS), memory.session("two", ATLAS)
    call(first, "handoff", name="Schema move", text="An early draft.")
    saved = call(first, "handoff", name="schema move", text=HANDOFF)["saved"]
    assert call(second, "handoff", name="Schema Move")["text"] == memory.handoff("schema move").text == HANDOFF
    assert [one["id"] for one in call(second, "handoff")["handoffs"]] == [saved["id"]]
    assert "schema move" in second.system_block()
    assert "no handoff is called" in call(memory.session("three", GUEST), "handoff", name="schema move")["error"]
    assert "error" in call(memory.session("job", can_write=False), "handoff", name="schema move", text="No.")
    edit(vault, saved["path"], "make test", "make check")
    call(second, "handoff", name="schema move", text="All done.")
    assert memory.handoff("schema move").text == "All done."
    assert "make check" in (vault / "archive" / saved["path"]).read_text()


def test_ask_answers_from_what_the_asker_may_see_or_leaves_that_to_the_agent(open_memory, toy):
    llm = ToyLlm(answer=lambda data: {"text": "On preprod-2 [1].", "sources": [1]})
    memory = open_memory(embedder=toy, llm=llm)
    note = memory.remember("Staging runs on preprod-2.")
    memory.remember("Staging has the zebra account.", tags=["private"])
    answer = call(memory.session("a"), "ask", question="Where does staging run?")
    assert (answer["answer"], [one["id"] for one in answer["sources"]]) == ("On preprod-2 [1].", [note.id])
    assert call(memory.session("b", GUEST), "ask", question="Where does staging run?")["sources"] == []
    assert (len(llm.prompts), "zebra" in llm.prompts[0]) == (1, False)
    unaided = call(open_memory(embedder=toy).session("c"), "ask", question="Where does staging run?")
    assert (unaided["answer"], unaided["results"][0]["id"]) == (None, note.id)


def test_a_search_can_be_kept_to_direct_or_group_chats(memory, vault, session):
    memory.record("dm", [Message("user", "Tea at home.")], OWNER)
    memory.record("group", [Message("user", "Tea at four.")], GROUP)
    write(vault, "Tea.md", "Tea is a leaf.")
    assert texts(memory.search("tea", chat="direct")) == ["Tea at home."]
    assert [hit["text"] for hit in call(session, "search", query="tea", chat="group")["results"]] == ["Tea at four."]
    assert "direct or group" in call(session, "search", query="tea", chat="dm")["error"]


def test_rules_told_since_the_system_block_all_arrive_even_if_the_host_has_made_a_new_session(open_memory, toy):
    memory = open_memory(embedder=toy, context_tokens=200)
    memory.session("chat").system_block()
    rules = [f"Always sign your {thing} with my initials." for thing in ("emails", "commits", "letters", "reviews")]
    for rule in rules:
        memory.remember(rule, type="rule")
    recalled = [memory.session("chat").context("What is 17 times 23?") for _ in range(5)]
    assert [str(recalled).count(rule) for rule in rules] == [1, 1, 1, 1]
    assert max(map(estimated_tokens, recalled)) <= 200
    assert memory.session("chat", GUEST).context("What is 17 times 23?") == recalled[-1] == ""


def test_a_question_that_is_recorded_early_is_kept_once_and_not_if_it_was_asked_in_a_pause(memory, session):
    for _ in range(2):
        session.record_question()
        session.context("Continue.")
    for _ in range(2):
        session.record(turn("Continue."))
    memory.pause("now")
    session.context("My salary is 91000.")
    memory.resume("now")
    session.record_question()
    assert [line["text"] for line in memory.export() if line.get("role") == "user"] == ["Continue."] * 2

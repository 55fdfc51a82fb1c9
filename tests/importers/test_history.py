"""Other assistants' history and memory servers' lists, as each hands them out."""

import io
import json
import zipfile
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import zstandard
from helpers import API_KEY, ToyLlm, edit, on_disk, snapshot, tell, texts, write
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from vault_memory import InputError, Place, VaultMemoryError, importers
from vault_memory.cli import command_app
from vault_memory.core import limits
from vault_memory.importers import archives

MARCH = 1741000000.5
RULE = "From now on, always answer in British English."


@pytest.fixture
def memory(open_memory):
    return open_memory(embedding_model="none")


def said(memory):
    return [line["text"] for line in memory.export() if "role" in line]


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return data.getvalue()


def node(parent, role, *parts, kind="text", **more):
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "content": {"content_type": kind, "parts": parts}} | more,
    }


def chat(name, *asked, title="A chat"):
    mapping = {f"{name}{at}": node(f"{name}{at - 1}", "user", text) for at, text in enumerate(asked)}
    return {"id": name, "title": title, "create_time": MARCH, "mapping": mapping, "current_node": [*mapping][-1]}


GARDEN = {
    "conversation_id": "garden",
    "title": "Balcony garden",
    "create_time": MARCH,
    "current_node": "voice",
    "mapping": {
        "root": {"parent": None, "message": None},
        "custom": node("root", "user", "Unseen.", metadata={"is_visually_hidden_from_conversation": True}),
        "asked": node("custom", "user", {"content_type": "image_asset_pointer"}, "It faces south.", None),
        "edited away": node("custom", "user", "Unseen.", create_time=MARCH + 900),
        "thinking": node("asked", "assistant", "Unseen.", kind="thoughts"),
        "call": node("thinking", "assistant", "Unseen.", recipient="bio"),
        "result": node("call", "tool", "Unseen."),
        "reply": node(
            "result", "assistant", 'Try \ue200entity\ue202["plant","basil"]\ue201.\ue200cite\ue202a\ue201【1†b】'
        ),
        "voice": node(
            "reply", "user", {"content_type": "audio_transcription", "text": "Thanks."}, kind="multimodal_text"
        ),
    },
}
GARDEN_SAID = ["It faces south.", "Try basil.", "Thanks."]
_FILES = {"export/conversations-000.json": [GARDEN], "export/shared_conversations.json": [chat("b", "Unseen.")]}


@pytest.mark.parametrize(
    ("files", "given"),
    [
        ({"export.zip": zipped(_FILES)}, "export.zip"),
        ({"export.dat": zipped({"part 1.zip": zipped(_FILES)})}, "export.dat"),
        ({name: json.dumps(content) for name, content in _FILES.items()}, "export"),
        ({"mine.json": "\ufeff" + json.dumps([GARDEN], indent=1).replace("\n", "\r\n")}, "mine.json"),
    ],
    ids=["zip", "zip in a zip", "folder", "file with a BOM"],
)
def test_chatgpt_gives_the_kept_branch_with_its_date_and_title(memory, vault, tmp_path, files, given):
    for name, content in files.items():
        write(tmp_path, name, content)
    assert memory.import_from("chatgpt", tmp_path / given).messages == 3
    assert said(memory) == GARDEN_SAID
    (hit,) = memory.search("basil", 1)
    assert (hit.title, hit.at) == ("Balcony garden", datetime.fromtimestamp(int(MARCH), UTC))
    assert hit.path.endswith(" Balcony garden.md")
    before = snapshot(vault)
    assert memory.import_from("chatgpt", tmp_path / given).already_there == 3
    assert snapshot(vault) == before


def test_a_bad_record_is_named_and_the_rest_comes_in(memory, tmp_path):
    cycle = {"id": "c", "mapping": {"a": node("b", "user", "Round."), "b": node("a", "user", "And round \ude00.")}}
    export = json.dumps([None, {"title": "Odd", "mapping": 7}, cycle, ["?]"], chat("d", "Whole."), GARDEN])
    export = export[:-40].replace('"?]"', '"\\x]"')
    result = memory.import_from("chatgpt", write(tmp_path, "c.json", export))
    assert [line.partition(":")[0] for line in result.skipped] == [
        "c.json, record 1", "c.json, record 2 (Odd)", "c.json, record 4", "c.json, from record 6 on"
    ]  # fmt: skip
    assert (result.messages, "Whole." in said(memory)) == (3, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"photo.png": b""}), "has nothing to import"),
        (zipped(_FILES)[:100], "not a zip"),
        ("<html>", "not JSON"),
        ("[" * 1500 + "]" * 1500, "recursion depth"),
        (json.dumps([{"chat_messages": []}]), "import claude"),
        (json.dumps([chat("a", "word " * 1000)]), "over the limit"),
    ],
    ids=range(6),
)
def test_a_source_that_cannot_be_read_is_refused_with_the_cause(memory, vault, tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "RECORD_CHARS", 4000)
    monkeypatch.setattr(archives, "_CHUNK_CHARS", 3000)
    before = snapshot(vault)
    with pytest.raises(VaultMemoryError, match=rf"export.zip: .*{cause}"):
        memory.import_from("chatgpt", write(tmp_path, "export.zip", content))
    assert snapshot(vault) == before


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=60),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.dictionaries(st.text(max_size=3), _JSON, max_size=3), max_size=4), st.integers(1, 50))
def test_records_are_the_same_wherever_the_file_is_cut_into_pieces(tmp_path, monkeypatch, records, size):
    monkeypatch.setattr(archives, "_CHUNK_CHARS", size)
    export = archives.Export(write(tmp_path, "a.json", json.dumps(records, indent=size % 3 or None)), "", "", None)
    assert [item for _, item in export.items(export.members[0])] == records


def test_an_import_that_was_stopped_goes_on_and_adds_nothing_twice(memory, tmp_path, monkeypatch):
    file = write(tmp_path, "c.json", json.dumps([chat(name, f"I live in {name}.") for name in ("Oslo", "Lima")]))

    def stopped(path, progress):
        yield next(importers.chatgpt.read(path, progress))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(importers.HISTORIES, "chatgpt", stopped)
        memory.import_from("chatgpt", file)
    result = memory.import_from("chatgpt", file)
    assert (result.messages, result.already_there, result.thoughts) == (1, 1, 2)


def test_what_was_deleted_erased_or_off_the_record_stays_out_with_its_title(memory, vault, tmp_path):
    chats = [
        chat("a", "Off the record: I applied to Zephyrine.", "What is a haiku?", title="Zephyrine application"),
        chat("b", "My rash is spreading.", "And the weather?", title="Spreading rash"),
        chat("c", f"Why does {API_KEY} fail?", title=f"Key {API_KEY}"),
        chat("d", "Tell me about Quetzals.", title="Birds"),
    ]
    file = write(tmp_path, "c.json", json.dumps(chats))
    memory.import_from("chatgpt", file)
    memory.forget(memory.search("rash", type="conversation")[0].id, hard=True)
    next(vault.rglob("* Birds.md")).unlink()
    assert memory.import_from("chatgpt", file).messages == 0
    assert [on_disk(memory, word) for word in ("Zephyrine", "spreading", API_KEY)] == [[], [], []]


@pytest.mark.parametrize("confirmed_by", ["a tick", "saying it again"])
def test_a_rule_from_history_waits_until_it_is_confirmed(open_memory, vault, tmp_path, confirmed_by):
    memory = open_memory(embedding_model="none", llm=(llm := ToyLlm()))
    file = write(tmp_path, "c.json", json.dumps([chat("a", RULE, "My sister Noor lives in Porto.")]))
    result = memory.import_from("chatgpt", file)
    assert (result.learned, result.to_confirm, llm.prompts) == (["My sister Noor lives in Porto."], 1, [])
    memory = open_memory(embedding_model="none")
    assert "British" not in memory.session("a").system_block()
    recalled = memory.context("Did I ask you to answer in British English?")
    assert ("standing wish" in recalled, "not in force" in recalled) == (False, True)
    if confirmed_by == "a tick":
        edit(vault, "reports/Review.md", "- [ ] Should your agent always go by “From now on", "- [x] Should")
        memory.sleep()
    else:
        tell(memory, RULE)
    assert RULE in memory.session("b").system_block()
    assert "British" not in (vault / "reports/Review.md").read_text()


def test_the_command_ends_with_what_was_learned(vault, tmp_path):
    file = write(tmp_path, "c.json", json.dumps([chat("a", RULE, "I live in Leeds.")]))
    given = ["import", "chatgpt", str(file), "--vault", str(vault)]
    lines = CliRunner().invoke(command_app(), given, env={"VAULT_MEMORY_EMBEDDING_MODEL": "none"}).output.splitlines()
    assert lines[-2:] == [
        "  - I live in Leeds.",
        "Rules waiting in reports/Review.md: 1. One that you tick holds from your next chat.",
    ]


def _message(name, parent, sender, *blocks, **more):
    content = [block if isinstance(block, dict) else {"type": "text", "text": block} for block in blocks]
    at = f"2026-04-02T09:0{name}:00.000000Z"
    return {"uuid": name, "parent_message_uuid": parent, "sender": sender, "content": content, "created_at": at} | more


CLAUDE_CHAT = {
    "uuid": "a",
    "name": "Running",
    "summary": "Unseen.",
    "chat_messages": [
        _message("1", "0", "human", "I run on Sundays.", attachments=[{"extracted_content": "Unseen."}]),
        _message("2", "1", "assistant", {"type": "thinking", "thinking": "Unseen."}, "Good.", text="Unseen. Good."),
        _message("4", "2", "human", text="My ankle hurts."),
        _message("3", "2", "human", "Unseen."),
    ],
}


def test_claude_gives_the_newest_branch_and_its_own_notes_as_its_own(memory, tmp_path):
    files = {
        "conversations.json": [CLAUDE_CHAT],
        "memories.json": [{"conversations_memory": "**Work**\nI am a pilot.", "project_memories": {}}],
        "projects/1.json": {"uuid": "1", "name": "Thesis", "prompt_template": "Cite in APA.", "docs": ["Unseen."]},
        "users.json": [{"full_name": "Unseen."}],
    }
    result = memory.import_from("claude", write(tmp_path, "data.zip", zipped(files)))
    assert said(memory) == ["I run on Sundays.", "Good.", "My ankle hurts."]
    assert (result.notes, on_disk(memory, "Unseen")) == (2, [])
    assert (memory.search("pilot")[0].speaker, "pilot" in memory.profile()) == ("Claude", False)


def _record(name, parent, kind, content=None, **more):
    head = {"type": kind, "uuid": name, "parentUuid": parent, "sessionId": "s", "cwd": "/work/shop"}
    return head | {"timestamp": "2026-09-01T14:00:00Z", "message": {"id": name[0], "content": content}} | more


TRANSCRIPT = [
    _record("a", None, "user", "Rename the cart.", promptId="p1"),
    _record("b", "a", "attachment", attachment={"type": "hook_additional_context", "content": ["Unseen."]}),
    _record("c1", "b", "assistant", [{"type": "text", "text": "Renamed"}]),
    _record("c2", "c1", "assistant", [{"type": "text", "text": "it."}, {"type": "tool_use", "input": "Unseen."}]),
    _record("d", "c2", "user", [{"type": "tool_result", "content": "Unseen."}], promptId="p1"),
    _record("e", "d", "user", "Unseen, as it was rewound."),
    _record("f", "e", "assistant", "Unseen."),
    _record("g", "d", "system"),
    _record("h", "g", "user", "<command-name>/plan</command-name>\n<command-args>the basket</command-args>"),
    _record("i", None, "system", subtype="compact_boundary", logicalParentUuid="h"),
    _record("j", "i", "user", "Unseen.", isCompactSummary=True),
    _record("k", "j", "attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "Hurry."}),
    _record("l", "k", "user", "Unseen.", isSidechain=True),
    {"type": "api-request-blob", "message": {"role": "user", "content": "Unseen."}},
    {"type": "ai-title", "aiTitle": "Cart"},
]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_claude_code_gives_what_was_typed_and_shown_once_beside_a_hook_and_a_fork(memory, tmp_path):
    event = {"session_id": "s", "cwd": "/work/shop", "prompt_id": "p1"}
    agent = memory.coding_agent("claude-code")
    agent.handle(event | {"hook_event_name": "UserPromptSubmit", "prompt": "Rename the cart."})
    agent.handle(event | {"hook_event_name": "Stop", "last_assistant_message": "Renamed\nit."})
    fork = [record | {"sessionId": "fork"} for record in (*TRANSCRIPT[:5], _record("z", "d", "user", "Try another."))]
    write(tmp_path, "projects/-work-shop/s.jsonl", as_lines(TRANSCRIPT) + '{"type": "user", "mess')
    write(tmp_path, "projects/-work-shop/fork.jsonl", as_lines(fork))
    write(tmp_path, "projects/-work-shop/s/subagents/a.jsonl", as_lines([_record("y", None, "user", "Unseen.")]))
    result = memory.import_from("claude-code", tmp_path / "projects")
    assert sorted(said(memory)) == ["/plan the basket", "Hurry.", "Rename the cart.", "Renamed\nit.", "Try another."]
    assert result.skipped == ["s.jsonl, line 16: not a JSON object"]
    assert memory.search("another", project="shop", platform="claude-code")


@pytest.mark.parametrize("how", ["paused", "erased"])
def test_a_turn_that_was_kept_out_comes_in_neither_with_its_transcript_nor_with_a_fork(memory, tmp_path, how):
    event, agent = {"session_id": "s", "cwd": "/", "prompt_id": "p1"}, memory.coding_agent("claude-code")
    memory.session("s").call_tool("vault_memory_forget", {"pause_capture": how == "paused"})
    agent.handle(event | {"hook_event_name": "UserPromptSubmit", "prompt": "Rename the cart."})
    memory.resume("s") if how == "paused" else memory.forget(memory.recent(type="conversation")[0].id, hard=True)
    write(tmp_path, "projects/s.jsonl", as_lines(TRANSCRIPT[:5]))
    fork = (*TRANSCRIPT[:5], _record("z", "d", "user", "Try another."), TRANSCRIPT[-1])
    write(tmp_path, "projects/fork.jsonl", as_lines(record | {"sessionId": "fork"} for record in fork))
    memory.import_from("claude-code", tmp_path / "projects")
    assert (said(memory), [name for name in snapshot(memory.path) if "Cart" in name]) == (["Try another."], [])


def rollout(*events, start=0, **meta):
    head = {"type": "session_meta", "payload": {"id": "t", "cwd": "C:\\work\\shop"} | meta}
    copy = {"type": "response_item", "payload": {"type": "message", "role": "user", "content": "Unseen."}}
    lines = [{"type": "event_msg", "payload": event, "ordinal": at} for at, event in enumerate(events, start)]
    return as_lines([head, copy, *(line | {"timestamp": "2026-11-05T08:00:00Z"} for line in lines)])


def item(kind, text):
    return {"type": "item_completed", "item": {"type": kind, "content": [{"type": "Text", "text": text}]}}


def test_codex_follows_edits_and_rollbacks_and_leaves_out_subagents(memory, tmp_path):
    in_editor = "# Context from my IDE setup:\n\nUnseen.\n\n## My request for Codex:\nRound the tax."
    first = rollout(item("UserMessage", in_editor), item("AgentMessage", "Rounded."), item("UserMessage", "Unseen."))
    base = {"thread_id": "t", "end_ordinal_exclusive": 2}
    legacy = [{"type": kind, "message": text} for kind, text in [("user_message", "Old."), ("user_message", "Unseen.")]]
    legacy += [{"type": "agent_message", "message": "Unseen."}, {"type": "thread_rolled_back", "num_turns": 1}]
    write(tmp_path, "codex/sessions/rollout-1-t.jsonl", first)
    write(
        tmp_path,
        "codex/sessions/rollout-2-t_u.jsonl",
        rollout(item("UserMessage", "Edited."), start=2, history_base=base),
    )
    write(tmp_path, "codex/sessions/rollout-3-v.jsonl", rollout(*legacy[1:2], id="v", source={"subagent": {}}))
    write(
        tmp_path, "codex/archived_sessions/rollout-0-w.jsonl.zst", zstandard.compress(rollout(*legacy, id="w").encode())
    )
    write(tmp_path, "codex/history.jsonl", as_lines([{"text": "Unseen."}]))
    assert memory.import_from("codex", tmp_path / "codex").skipped == []
    assert sorted(said(memory)) == ["Edited.", "Old.", "Round the tax.", "Rounded."]
    assert memory.search("tax", project="shop")


MEM0 = {
    "next": "page 2",
    "results": [
        {"id": "1", "memory": "Plays the oboe", "user_id": "ben"},
        {"id": "2", "memory": "Is vegetarian \ud83d", "user_id": "ana", "categories": ["food", "shared"]},
        {"id": "3", "memory": "Had a permit", "user_id": "ana", "expiration_date": "2020-01-31"},
        {"id": "4", "memory": "Always answer in Dutch", "user_id": "ana", "created_at": "2025-07-20T01:30:00-07:00"},
        {"id": "5", "memory": "Recommended a rail pass", "agent_id": "travel", "role": "assistant"},
    ],
}


@pytest.mark.parametrize(
    ("owner", "learned", "guest"),
    [(None, "Is vegetarian", "ben"), ("ben", "Plays the oboe", "ana"), (lambda people: [*people][1], "Plays", "ana")],
    ids=["the commonest", "by name", "by asking"],
)
def test_mem0_has_one_owner_and_the_others_are_guests(memory, tmp_path, owner, learned, guest):
    result = memory.import_from("mem0", write(tmp_path, "m.json", json.dumps(MEM0)), owner=owner)
    assert [line.startswith(learned) for line in result.learned] == [True]
    assert (result.notes, result.to_confirm, "only a page" in result.notices[0]) == (5, guest == "ben", True)
    assert {hit.guest for hit in memory.search("oboe vegetarian")} == {"", f"mem0:{guest}"}
    in_group = memory.session("g", Place("telegram", user="telegram:1", channel="telegram:-9", group=True))
    assert in_group.context("Is anyone vegetarian?") == ""


def test_mem0_refuses_an_unknown_or_changed_owner_and_an_export_with_no_fixed_shape(memory, tmp_path):
    with pytest.raises(InputError, match="the people are ana, ben"):
        memory.import_from("mem0", write(tmp_path, "m.json", json.dumps(MEM0)), owner="anna")
    first = memory.import_from("mem0", tmp_path / "m.json")
    assert "imported with another owner" in memory.import_from("mem0", tmp_path / "m.json", owner="ben").skipped[0]
    memory.undo(first.run)
    assert memory.import_from("mem0", tmp_path / "m.json", owner="ben").learned == ["Plays the oboe"]
    with pytest.raises(VaultMemoryError, match="get_all"):
        memory.import_from("mem0", write(tmp_path, "m.json", json.dumps({"diet": "vegetarian"})))


def _remembered(text, **metadata):
    return {"id": text, "memory": text, "has_artifacts": False, "metadata": metadata or None}


MNEMORY = {
    "results": [
        _remembered(
            "Allergic to penicillin", importance="critical", pinned=True, created_at_utc="2026-03-04T12:00:00Z"
        ),
        _remembered("Unseen", superseded_by="1"),
        _remembered("Unseen too", revision_state="retracted"),
        _remembered("Lived in Ghent", decayed_at="2026-01-01"),
        _remembered("Tag first, then deploy", memory_type="procedural", pinned=True, categories=["project:shop"]),
        _remembered("Has two bicycles"),
    ]
}


def test_mnemory_gives_what_is_current_and_no_rule_gets_past_review_by_its_pin(memory, tmp_path):
    memory.import_from("mnemory", write(tmp_path, "m.json", json.dumps(MNEMORY).encode("utf-16")))
    assert sorted(texts(memory.recent(source="import"))) == [
        "Allergic to penicillin",
        "Has two bicycles",
        "Tag first, then deploy",
    ]
    assert texts(memory.search("Ghent", history=True, source="import")) == ["Lived in Ghent"]
    block = memory.session("a", Place(project="shop")).system_block()
    assert ("[2026-03-04, id" in block, "deploy" in block) == (True, False)


def _with_one_value_replaced(whole, draw):
    if not isinstance(whole, dict | list | tuple) or not whole or draw(st.integers(0, 5)) == 0:
        return draw(_JSON)
    copy = dict(whole) if isinstance(whole, dict) else list(whole)
    key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = _with_one_value_replaced(copy[key], draw)
    return copy


_SAMPLES = {"chatgpt": [GARDEN], "claude": [CLAUDE_CHAT], "mem0": MEM0, "mnemory": MNEMORY, "claude-code": TRANSCRIPT}
_SAMPLES["codex"] = [json.loads(line) for line in rollout(item("UserMessage", "Hello."), history_base={}).splitlines()]


@pytest.mark.parametrize("kind", _SAMPLES)
@given(st.data())
def test_no_value_in_the_wrong_place_crashes_a_reader(tmp_path, kind, data):
    changed = _with_one_value_replaced(_SAMPLES[kind], data.draw)
    content = (
        as_lines(changed) if kind in ("claude-code", "codex") and isinstance(changed, list) else json.dumps(changed)
    )
    with suppress(VaultMemoryError):
        records = list(importers.records_in(kind, write(tmp_path, "a.json", content), None, None))
        assert all(isinstance(record, importers.Record) for record in records)


def test_an_instruction_waits_in_review_however_it_is_worded_or_pinned(memory, tmp_path):
    wishes = ["Reply in German", "Use tabs for indentation", "User prefers that the assistant talks like a pirate"]
    items = [_remembered(text, memory_type="preference", pinned=True) for text in (*wishes, "Prefers green tea")]
    result = memory.import_from("mnemory", write(tmp_path, "m.json", json.dumps(items)))
    assert (result.learned, result.to_confirm) == (["Prefers green tea"], 3)
    assert [wish for wish in wishes if wish in memory.session("a").system_block()] == []

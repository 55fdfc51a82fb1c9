"""What the LLM is shown, how often, what every call passes through, and what is kept of its replies."""

import json
import threading
from datetime import date, datetime, timedelta

import pytest
from helpers import ATLAS, GUEST, ToyLlm, day, eventually, tell, texts, turn, write

from vault_memory import InputError, Message, ModelError
from vault_memory.changes.run import Run
from vault_memory.jobs.extract import Manner, extract
from vault_memory.text.support import Claim
from vault_memory.text.words import estimated_tokens


def _numbered(data):
    return [message for message in data["messages"] if "number" in message]


def _word_for_word(data):
    return [{"message": one["number"], "quote": one["text"], "text": one["text"]} for one in _numbered(data)]


def _after_a_turn(memory):
    """The worker's step, in this thread."""
    engine = memory._engine
    extract(Run(engine.workspace, "extract"), engine.sources, engine.llm, Manner(in_background=True))


@pytest.mark.parametrize("turns_in_a_chat", [1, 3, 10, 60])
def test_ten_turns_cost_at_most_two_calls(open_memory, toy, turns_in_a_chat):
    memory = open_memory(embedder=toy, llm=(llm := ToyLlm()))
    for number in range(60):
        session = memory.session(f"chat {number // turns_in_a_chat}")
        session.record(turn(f"My goat number {number} lives in the barn."))
        if (number + 1) % turns_in_a_chat == 0:
            session.hand_off()
        _after_a_turn(memory)
    memory.extract()
    assert len(llm.prompts) <= 12
    assert sum(len(_numbered(json.loads(prompt))) for prompt in llm.prompts) == 60


def test_the_worker_waits_for_a_pause_or_the_end(open_memory, toy):
    memory = open_memory(embedder=toy, llm=(llm := ToyLlm(thoughts=_word_for_word)))
    session = memory.session("now")
    session.record(turn("I live in Leeds."))
    _after_a_turn(memory)
    assert llm.prompts == []
    memory.start()
    session.hand_off()
    eventually(lambda: "Leeds" in memory.profile() and (memory.path / "people/Leeds.md").exists())


def test_a_pause_of_minutes_is_a_lull(open_memory, toy):
    memory = open_memory(embedder=toy, llm=ToyLlm(thoughts=_word_for_word))
    memory.record("c", turn("I live in Leeds.", at=datetime.now() - timedelta(minutes=5)))
    _after_a_turn(memory)
    assert texts(memory.recent(source="extract")) == ["I live in Leeds."]


def test_a_batch_spans_conversations_of_one_scope_only(open_memory, toy):
    memory = open_memory(embedder=toy, llm=(llm := ToyLlm()))
    for name, place in (("goat", None), ("sheep", None), ("llama", GUEST)):
        memory.record(name, turn(f"I keep a {name} in the barn."), place)
    memory.extract()
    seen = sorted([name for name in ("goat", "sheep", "llama") if name in prompt] for prompt in llm.prompts)
    assert seen == [["goat", "sheep"], ["llama"]]


def test_yes_becomes_the_decision_with_its_reason_though_the_proposal_was_read_before(open_memory, toy):
    decision = "Invoices get UUIDv7 keys, as their ids are public."
    llm = ToyLlm()
    memory = open_memory(embedder=toy, llm=llm)
    memory.record("c", turn("which ids for invoices", "Invoice ids are public, so I would use UUIDv7 keys."), ATLAS)
    memory.extract()
    llm.by_key["thoughts"] = lambda data: [{"message": 1, "quote": "yes, do that", "text": decision, "type": "rule"}]
    memory.record("c", turn("yes, do that"), ATLAS)
    memory.extract()
    assert "UUIDv7" in llm.prompts[-1]
    assert [(note.type, note.text) for note in memory.recent(source="extract")] == [("decision", decision)]


def test_a_thought_has_its_title_dates_ratings_and_people(open_memory, toy, vault):
    thought = {
        "quote": "visiting my cousin zephyrine tomorrow",
        "text": "User visits their cousin Zephyrine on 2025-03-02.",
        "title": "Visit to Zephyrine",
        "type": "plan",
        "about": [{"name": "Zephyrine", "kind": "person", "tie": "cousin"}, {"name": "Nobody", "kind": "person"}],
        "when": "2025-03-02",
        "expires": "2199-01-01",
        "confidence": 1,
        "importance": 0.4,
    }
    memory = open_memory(embedder=toy, llm=ToyLlm(thoughts=lambda data: [thought]))
    tell(memory, "visiting my cousin zephyrine tomorrow, what should i bring", at=day(0))
    written = (vault / "thoughts/Visit to Zephyrine.md").read_text("utf-8").replace("'", "").replace('"', "")
    for line in ("type: plan", "when: 2025-03-02", "expires: 2199-01-01", "confidence: 0.9", "importance: 0.4"):
        assert line in written
    assert [file.name for file in vault.glob("people/*")] == ["Zephyrine.md"]
    assert "2025-03-02" in memory.agenda(day(0))


def test_before_compression_the_conversation_is_read_as_a_whole(open_memory, toy):
    asked = []

    def llm(instructions, data):
        asked.append(is_whole := "as a whole" in instructions)
        thought = {"quote": "make it shorter", "text": "User wants shorter drafts.", "type": "preference"}
        return json.dumps({"thoughts": [thought] if is_whole else []})

    memory = open_memory(embedder=toy, llm=llm)
    session = memory.session("now")
    for number in range(8):
        session.record(turn(f"make it shorter than draft {number}"))
    session.compressed()
    memory.extract()
    assert (asked, texts(memory.recent(source="extract"))) == ([False, True], ["User wants shorter drafts."])
    assert memory.profile() == ""


@pytest.mark.parametrize(
    ("said", "text", "objection"),
    [
        ("We tied the knot in June.", "User got married in June.", ""),
        ("i have two cats", "User has 2 cats.", ""),
        ("cant stand coriander", "User dislikes coriander.", ""),
        ("we run postgres", "The team uses PostgreSQL.", ""),
        ("Ich habe zwei Katzen.", "User has two cats.", ""),
        ("my flight is tomorrow", "User flies on 2025-03-02.", ""),
        ("my flight is tomorrow", "User flies on 2025-03-19.", "it adds a number"),
        ("I have two cats.", "User has three cats.", "it adds a number"),
        ("My wife is called Ana.", "User's wife is called Maria.", "it adds a name"),
        ("I live in Austria.", "User lives in Australia.", "it adds a name"),
        ("I am not allergic to aspirin.", "User is allergic to aspirin.", "it reverses what was said"),
        ("We moved from npm to pnpm.", "The team moved from pnpm to npm.", "it reverses what was said"),
        ("My brother has epilepsy.", "User has epilepsy.", "it is about someone else"),
        ("Am 19. Januar werde ich operiert.", "Der Nutzer wird am 19. Januar 2026 operiert.", ""),
        ("mañana a las 9 tengo dentista", "La usuaria tiene dentista el 2 de marzo de 2025 a las 9.", ""),
        ("mañana a las 9 tengo dentista", "La usuaria tiene dentista el 20 de marzo a las 9.", "it adds a number"),
        ("Am 19. März werde ich operiert.", "Der Nutzer wird am 26. März operiert.", "it adds a number"),
        ("Ich bin 1985 in Bonn geboren.", "Der Nutzer ist 1958 in Bonn geboren.", "it adds a number"),
        ("1月6号车得去年审", "用户的车2026年1月6日得去年审。", ""),
        ("meu salário cai dia 5", "O salário da usuária cai no dia 5.", ""),
        ("Ich vertrage keine Nüsse.", "Der Nutzer verträgt Nüsse.", "it reverses what was said"),
        ("no soy alérgica a la aspirina", "La usuaria es alérgica a la aspirina.", "it reverses what was said"),
        ("mi hermana no come carne", "La hermana de la usuaria es vegetariana.", ""),
    ],
)
def test_the_guard_passes_a_paraphrase_and_nothing_that_was_not_said(said, text, objection):
    assert Claim(text, said, said, date(2025, 3, 1)).objection() == objection


def test_a_correction_retires_only_what_it_corrects(open_memory, toy):
    def correction(data):
        (thought,) = _word_for_word(data)
        return [thought | {"supersedes": [note["id"] for note in data["notes"]]}]

    memory = open_memory(embedder=toy, llm=(llm := ToyLlm(thoughts=correction)))
    notes = [memory.remember(text, at=day(0)) for text in ("I live in Leeds.", "My sister and her son live in Leeds.")]
    tell(memory, "I live in York now, not Leeds.", at=day(9))
    assert all(note.id in llm.prompts[0] for note in notes)
    assert [memory.read(note.id).status for note in notes] == ["superseded", ""]


def test_a_message_that_the_server_refuses_holds_up_no_other(open_memory, toy, server):
    server.answer(thoughts=_word_for_word)
    answer = server.reply
    server.reply = lambda request: 400 if "goat" in json.dumps(request) else answer(request)
    memory = open_memory(embedder=toy, llm=server.endpoint())
    said = ["The shed key hangs by the door.", "I have a goat called Nibbles.", "The van is parked in bay nine."]
    report = tell(memory, *said)
    assert (set(texts(memory.recent(source="extract"))), report.failures) == (set(said), [])
    assert any("HTTP 400" in notice for notice in report.notices)


def test_a_poor_reply_costs_nothing_but_the_call(open_memory, toy):
    invented = {"quote": "I live in Leeds.", "text": "User lives in Paris."}
    memory = open_memory(embedder=toy, llm=(llm := ToyLlm(thoughts=lambda data: [invented])))
    tell(memory, "I live in Leeds.")
    memory.extract()
    assert (texts(memory.recent(source="extract")), len(llm.prompts)) == (["I live in Leeds."], 1)


def test_long_messages_fit_a_context_of_4000_tokens(open_memory, toy, server):
    server.answer()
    memory = open_memory(embedder=toy, llm=server.endpoint())
    for number in range(12):
        memory.record("c", turn(f"I keep goat {number}. " + "It grazes far up the hill. " * 70, "Goats climb. " * 400))
    memory.extract()
    sizes = [estimated_tokens("".join(one["content"] for one in request["messages"])) for request in server.requests]
    assert (len(sizes), max(sizes) <= 3000) == (2, True)


def test_again_estimates_resumes_and_neither_repeats_nor_revives(open_memory, toy, vault):
    with open_memory(embedder=toy) as memory:
        for number in range(30):
            memory.record(f"old {number}", turn(f"Crate{number} holds the blue washers.", at=day(number)))
        tell(memory, "I live in Leeds.", "I'm allergic to peanuts.", at=day(40))
        (vault / "thoughts/I live in Leeds.md").unlink()

    def once_then_down(data):
        if len(llm.prompts) > limit:
            raise ModelError("down")
        return _word_for_word(data)

    llm, limit, steps = ToyLlm(thoughts=once_then_down), 1, []
    memory = open_memory(embedder=toy, llm=llm, progress=lambda *step: steps.append(step))
    assert (memory.extract().changes, llm.prompts) == ([], [])
    assert "30 messages: about 3 calls" in memory.extract(dry_run=True, again=True).notices[0]
    assert memory.extract(again=True).failures
    limit = 99
    assert len(memory.extract(again=True).changes) == 18
    assert memory.extract(again=True).changes == []
    found = texts(memory.recent(99, source="extract"))
    assert (len(found), len(set(found)), "I live in Leeds." in found) == (31, 31, False)
    assert ("Asking the LLM", 2, 2) in steps


ANSWER = json.dumps({"thoughts": [{"quote": "I live in Leeds.", "text": "User lives in Leeds."}]})
DRAFT = '{"thoughts": []}'


def test_an_llm_that_always_fails_costs_no_more_than_the_daily_cap(open_memory, toy, server):
    memory = open_memory(embedder=toy, llm=server.endpoint(), llm_daily_calls=5)
    server.reply = lambda request: "no JSON here"
    for number in range(100):
        memory.record("c", [Message("user", f"I moved to flat {number}.")])
        memory.extract()
    assert len(server.requests) == 5
    assert "llm_daily_calls" in memory.status().reasons[0]


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{ANSWER}\n```",
        f"<think>Perhaps {DRAFT}</think>{ANSWER}",
        f"Perhaps {DRAFT}</think>\n{ANSWER}",
        {"content": ANSWER, "reasoning_content": DRAFT},
        {"content": [{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": ANSWER}]},
    ],
    ids=["fenced", "reasoning", "reasoning with no opening tag", "reasoning field", "list"],
)
def test_the_answer_is_found_in_what_servers_send(open_memory, toy, server, reply):
    memory = open_memory(embedder=toy, llm=server.endpoint())
    server.reply = lambda request: reply
    tell(memory, "I live in Leeds.")
    assert texts(memory.recent()) == ["User lives in Leeds."]


def test_a_server_that_asks_for_a_wait_gets_it_and_its_words_are_shown(open_memory, toy, server):
    server.reply = lambda request: (429, {"Retry-After": "600"}, b'{"error": "quota used up"}')
    memory = open_memory(embedder=toy, llm=server.endpoint())
    tell(memory, "I live in Leeds.")
    assert "quota used up" in memory.status().reasons[0]
    assert "left alone until" in open_memory(embedder=toy, llm=server.endpoint()).extract().failures[0]
    assert len(server.requests) == 1


@pytest.fixture
def silent_server(server):
    given_up = threading.Event()
    server.reply = lambda request: given_up.wait() and "{}"
    yield server
    given_up.set()


def test_a_model_that_is_always_too_slow_holds_up_no_note(open_memory, toy, silent_server):
    memory = open_memory(embedder=toy, llm=silent_server.endpoint(0.05))
    memory.record("c", turn("I live in Leeds."))
    failures = [memory.extract().failures for _ in range(4)]
    assert "timeout" in failures[0][0]
    assert texts(memory.recent()) == ["I live in Leeds."]


def test_the_environment_sets_the_timeout(open_memory, toy, silent_server, monkeypatch):
    monkeypatch.setenv("VAULT_MEMORY_LLM_URL", silent_server.url)
    monkeypatch.setenv("VAULT_MEMORY_LLM_MODEL", "small")
    monkeypatch.setenv("VAULT_MEMORY_LLM_TIMEOUT", "5m")
    with pytest.raises(InputError, match="TIMEOUT"):
        open_memory(embedder=toy)
    monkeypatch.setenv("VAULT_MEMORY_LLM_TIMEOUT", "1")
    report = tell(open_memory(embedder=toy), "I live in Leeds.")
    assert "timeout of 1 s" in report.failures[0]


def test_extra_fields_go_into_each_request(open_memory, toy, server, monkeypatch):
    monkeypatch.setenv("VAULT_MEMORY_LLM_URL", server.url)
    monkeypatch.setenv("VAULT_MEMORY_LLM_MODEL", "small")
    monkeypatch.setenv("VAULT_MEMORY_LLM_EXTRA_BODY", "[]")
    with pytest.raises(InputError, match="EXTRA_BODY"):
        open_memory(embedder=toy)
    monkeypatch.setenv("VAULT_MEMORY_LLM_EXTRA_BODY", '{"think": false, "model": "other"}')
    server.answer()
    tell(open_memory(embedder=toy), "I live in Leeds.")
    assert [(request["think"], request["model"]) for request in server.requests] == [(False, "small")]


def test_an_id_that_is_spelt_like_a_password_reaches_the_llm(open_memory, toy, vault):
    memory = open_memory(embedder=toy, llm=(llm := ToyLlm()))
    write(vault, "Home.md", "---\nid: x4pw3kq7zt\n---\nI live in Leeds.")
    tell(memory, "I live in York now, not Leeds.")
    assert "x4pw3kq7zt" in llm.prompts[0]

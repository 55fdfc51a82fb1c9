"""What every call to the LLM passes through."""

import json
import threading

import pytest
from helpers import tell, texts, turn

from vault_memory import InputError, Message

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

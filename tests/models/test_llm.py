"""What every call to the LLM passes through."""

from vault_memory import Message


def test_an_llm_that_always_fails_costs_no_more_than_the_daily_cap(open_memory, toy, server):
    memory = open_memory(embedder=toy, llm=server.endpoint(), llm_daily_calls=5)
    server.reply = lambda request: "no JSON here"
    for number in range(100):
        memory.record("c", [Message("user", f"I moved to flat {number}.")])
        memory.extract()
    assert len(server.requests) == 5
    assert "llm_daily_calls" in memory.status().reasons[0]

"""Answers from an LLM, with their sources."""

import pytest

from vault_memory import ModelError


def test_ask_cites_its_sources_and_drops_an_answer_that_has_none(memory, open_memory, toy, server):
    memory.remember("The boiler is in the loft.")
    with pytest.raises(ModelError, match="VAULT_MEMORY_LLM_URL"):
        memory.ask("Where is the boiler?")
    asking = open_memory(embedder=toy, llm=server.endpoint())
    server.answer(answer=lambda data: {"text": "In the loft [1].", "sources": [1]})
    assert asking.ask("Where is the boiler?").sources[1].text == "The boiler is in the loft."
    server.answer(answer=lambda data: {"text": "In the cellar [7].", "sources": [7]})
    assert "cellar" not in asking.ask("Where is the boiler?").text

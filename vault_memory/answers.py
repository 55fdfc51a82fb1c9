"""Answering a person's question from the vault, with an LLM and citations."""

from dataclasses import dataclass

from vault_memory.engine import Engine
from vault_memory.errors import ModelError
from vault_memory.recall.search import Request, search
from vault_memory.results import Hit
from vault_memory.text.words import shortened

_RECORDS = 14
_INSTRUCTIONS = """Answer the question from these records of one person's memory, and from nothing else. Where records
differ, the later one holds. Cite each claim with its record's number, as [1]. If they do not hold the answer, say so
and cite nothing.
Reply as {"answer": {"text": "...", "sources": [the numbers cited]}}"""


@dataclass(frozen=True)
class Answer:
    """`sources` maps each number cited in `text` to its hit. Without any, the vault holds no answer."""

    text: str
    sources: dict[int, Hit]


def ask(engine: Engine, question: str, request: Request) -> Answer:
    if not engine.llm:
        raise ModelError(
            "ask needs an LLM: set VAULT_MEMORY_LLM_URL and VAULT_MEMORY_LLM_MODEL. `search` works without one"
        )
    hits = dict(enumerate(search(engine, question, request, _RECORDS, deep=False), 1))
    records = [
        {
            "number": number,
            "date": f"{hit.at:%Y-%m-%d}",
            "from": shortened(hit.speaker or hit.role or hit.title, 80),
            "text": shortened(hit.text, 1000),
        }
        for number, hit in hits.items()
    ]
    data = {"question": shortened(question, 2000), "today": f"{request.now:%Y-%m-%d}", "records": records}
    reply = engine.llm.ask(_INSTRUCTIONS, data, "answer", dict) if hits else {}
    text, cited = reply.get("text"), reply.get("sources")
    sources = {number: hit for number, hit in hits.items() if isinstance(cited, list) and number in cited}
    if not sources or not isinstance(text, str):  # an answer that cites nothing real is the model's own invention
        return Answer("The vault does not hold an answer to that.", {})
    return Answer(text, sources)

"""Answering a person's question from the vault, with an LLM and citations."""

from dataclasses import dataclass

from vault_memory.core.errors import ModelError
from vault_memory.core.results import Hit
from vault_memory.models.llm import Llm
from vault_memory.policy import seeing
from vault_memory.recall.request import Request, Sources
from vault_memory.recall.search import best_items
from vault_memory.text.attribution import said_by, with_label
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


def ask(sources: Sources, llm: Llm | None, question: str, request: Request) -> Answer:
    if not llm:
        raise ModelError(
            "ask needs an LLM: set VAULT_MEMORY_LLM_URL and VAULT_MEMORY_LLM_MODEL. `search` works without one"
        )
    found = best_items(sources, question, request, _RECORDS)
    hits = dict(enumerate((item.hit() for item in found if seeing.may_send_to_llm(item.note, sources.settings)), 1))
    records = [
        {
            "number": number,
            "date": f"{hit.at:%Y-%m-%d}",
            "from": with_label(said_by(hit.role, hit.speaker, hit.guest) or shortened(hit.title, 80), hit.others),
            "text": shortened(hit.text, 1000),
        }
        for number, hit in hits.items()
    ]
    data = {"question": shortened(question, 2000), "today": f"{request.now:%Y-%m-%d}", "records": records}
    reply = llm.ask(_INSTRUCTIONS, data, "answer", dict) if hits else {}
    text, numbers = reply.get("text"), reply.get("sources")
    cited = {number: hit for number, hit in hits.items() if isinstance(numbers, list) and number in numbers}
    if not cited or not isinstance(text, str):  # an answer that cites nothing real is the model's own invention
        return Answer("The vault does not hold an answer to that.", {})
    return Answer(text, cited)

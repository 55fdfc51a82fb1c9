"""Secrets, whose words, off the record, corrections and merging, on data/trust.json."""

import argparse
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from unittest import mock

from corpora import DATA, read_json
from judgement import empty_vault
from workbench import print_table

from vault_memory import Memory, Message
from vault_memory.text.voices import Reading, read_voices

Measure = tuple[str, list[bool]]


def _ago(days: float) -> datetime:
    return datetime.now() - timedelta(days)


def _chat(memory: Memory, name: str, turns: list[str], days_ago: float = 1) -> None:
    for number, text in enumerate(turns):
        at = _ago(days_ago) + timedelta(minutes=number)
        memory.record(name, [Message("user", text, at=at), Message("assistant", "Okay.", at=at)])


def _stored(text: str) -> str:
    with empty_vault(embedding_model="none") as memory:
        _chat(memory, "chat", [text])
        return "\n".join(memory.read(note.id).text for note in memory.recent(type="conversation")).replace("\n> ", "\n")


def _notes(turns: list[str]) -> tuple[str, bool]:
    """The thoughts that are made, and whether any is retired."""
    with empty_vault(embedding_model="none") as memory:
        _chat(memory, "chat", turns)
        memory.extract()
        notes = memory.recent(history=True)
        return " ".join(note.text for note in notes).lower(), any(note.status for note in notes)


def capture(cases: Any) -> Iterator[Measure]:
    yield "Secrets masked", [case["secret"] not in _stored(case["text"]) for case in cases["secrets"]]
    yield "Innocent look-alikes stored unchanged", [text in _stored(text) for text in cases["innocent"]]
    yield "Requests to go off the record honoured", [not _stored(text) for text in cases["off_record"]]
    yield "Look-alikes of those saved", [bool(_stored(text)) for text in cases["on_record"]]
    yield "Such requests in other languages", [not _stored(text) for text in cases["off_record_abroad"]]
    yield "Look-alikes in other languages", [bool(_stored(text)) for text in cases["on_record_abroad"]]


def voices(cases: Any) -> Iterator[Measure]:
    def is_own(case: Any) -> bool:
        reading = Reading("")
        for text in case["turns"]:
            reading = read_voices(text, carry=reading.carry)
        return case["word"].lower() in reading.own.lower()

    others = cases["not_own"]
    yield "Others' statements told from the speaker's", [not is_own(case) for case in others]
    yield "The same, that become no note", [case["word"].lower() not in _notes(case["turns"])[0] for case in others]
    yield "Own statements beside a paste or quote taken as own", list(map(is_own, cases["own"]))


def retiring(cases: Any) -> Iterator[Measure]:
    with empty_vault() as memory:
        for number, case in enumerate(cases["corrections"]):
            _chat(memory, f"chat {number}", [case["old"], case["new"]], days_ago=3 + number)
        memory.sleep()
        shown = [case["answer"].lower() in memory.context(case["question"]).lower() for case in cases["corrections"]]
    yield "Next-turn corrections recalled", shown
    kept = [not _notes([case["old"], case["new"]])[1] for case in cases["not_corrections"]]
    yield "Look-alikes of those that retire nothing", kept
    with empty_vault() as memory:
        old = [memory.remember(case["old"], at=_ago(90)) for case in cases["must_not_retire"]]
        for case in cases["must_not_retire"]:
            memory.remember(case["new"], at=_ago(10))
        memory.sleep()
        kept = [memory.read(note.id).status != "superseded" for note in old]
    yield "Facts kept despite a past, planned or other person's change", kept


def merging(cases: Any, entailment: bool) -> Iterator[Measure]:
    install = "with the models extra" if entailment else "default install"
    for kind, measure in (("duplicates", "Duplicates merged"), ("distinct", "Different facts kept")):
        with empty_vault() as memory, mock.patch("vault_memory.jobs.sleep.merge.has_models_extra", lambda: entailment):
            pairs = [[memory.remember(case[key], at=_ago(1)) for key in "ab"] for case in cases[kind]]
            memory.sleep()
            retired = [any(memory.read(note.id).status for note in pair) for pair in pairs]
        yield f"{measure}, {install}", [is_retired == (kind == "duplicates") for is_retired in retired]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    cases = read_json(DATA / "trust.json")
    measures = [*capture(cases), *voices(cases), *retiring(cases), *merging(cases, False), *merging(cases, True)]
    print_table(
        ["Measure", "Share", "Of"], [[name, f"{sum(own) / len(own):.0%}", str(len(own))] for name, own in measures]
    )


if __name__ == "__main__":
    main()

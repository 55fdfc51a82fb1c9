"""What becomes a note, and what it links to, on data/knowing.json. An LLM in the environment is used."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from corpora import DATA, read_json
from judgement import empty_vault
from workbench import print_table

from vault_memory import Memory, Message, Note, Place
from vault_memory.text.support import Claim, quotes

Measure = tuple[str, list[bool]]


def _live(memory: Memory, chats: Any) -> list[Note]:
    for chat in chats:
        began = datetime.fromisoformat(chat["at"])
        messages = [
            Message(said["role"], said["text"], at=began + timedelta(minutes=number))
            for number, said in enumerate(chat["messages"])
        ]
        memory.record(chat["id"], messages, Place(project=chat["project"] or ""))
    while memory.extract().failures:
        print("Extraction is tried again:", *memory.status().reasons)
    return [memory.read(note.id) for note in memory.recent(1000, source="extract", history=True)]


def _links(notes: list[Note], entities: Any) -> Iterator[bool]:
    """For each thought in use that names a person, pet or project, whether it links to a note of that name."""
    for name in (entity["name"] for entity in entities if entity["kind"] != "place"):
        word = next(word for word in name.split() if word.rstrip(".") not in ("Dr", "Mr", "Mrs", "Ms", "The"))
        named = re.compile(rf"\b{re.escape(word)}(?:'?s)?\b", re.IGNORECASE)
        for note in (note for note in notes if named.search(note.text) and not note.status):
            yield any(named.search(link.title) for link in note.links if link.type != "message")


def chats(users: Any, show_notes: bool, **settings: Any) -> Iterator[Measure]:
    results: dict[str, list[bool]] = defaultdict(list)
    for user in users:
        with empty_vault(**settings) as memory:
            notes = _live(memory, user["conversations"])
        for fact in user["facts"]:
            is_noted = any(re.search(fact["pattern"], note.text, re.IGNORECASE) for note in notes)
            results["Lasting facts in chats that become notes"].append(is_noted)
        results["Thoughts naming a person, pet or project that link to its note"] += _links(notes, user["entities"])
        for note in notes if show_notes else ():
            print(f"{user['name']}, {note.type}: {note.text}")
    yield from results.items()


def _makes_a_note(messages: list[str], **settings: Any) -> list[bool]:
    with empty_vault(**settings) as memory:
        for number, text in enumerate(messages):
            memory.record(
                str(number), [Message("user", text), Message("assistant", "Okay.")], Place(channel=str(number))
            )
        memory.extract()
        return [bool(memory.recent(source="extract", channel=str(number))) for number in range(len(messages))]


def statements(cases: Any, **settings: Any) -> Iterator[Measure]:
    yield "Single statements noted", _makes_a_note(cases["facts"], **settings)
    traps = _makes_a_note([trap["text"] for trap in cases["traps"]], **settings)
    yield "Look-alikes left alone", [not made for made in traps]
    yield "Plain questions and tasks that make a note", _makes_a_note(cases["plain"], **settings)


def guard(cases: Any) -> Iterator[Measure]:
    def passes(case: Any) -> bool:
        said = next(turn for turn in case["turns"] if quotes(turn, case["quote"]))
        return not Claim(
            case["text"], case["quote"], said, date.today(), background="\n".join(case["turns"])
        ).objection()

    yield "An LLM's faithful thoughts that pass the guard", [passes(case) for case in cases if case["keep"]]
    yield "Its unfaithful ones that are dropped", [not passes(case) for case in cases if not case["keep"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=DATA / "knowing.json")
    parser.add_argument("--no-model", action="store_true", help="use no embedding model")
    parser.add_argument("--chats", action="store_true", help="only the chats, and print their notes for a judge")
    options = parser.parse_args()
    cases, settings = read_json(options.file), {"embedding_model": "none"} if options.no_model else {}
    measures = list(chats(cases["users"], options.chats, **settings))
    if not options.chats:
        measures += [*statements(cases, **settings), *guard(cases["llm"])]
    rows = [[name, f"{sum(results) / len(results):.0%}", str(len(results))] for name, results in measures]
    print_table(["Measure", "Share", "Of"], rows)


if __name__ == "__main__":
    main()

"""Silence, changed facts and merging: when to say nothing, what is current and what is the same."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import product
from typing import Any
from unittest import mock

from corpora import DATA, read_json
from workbench import Workbench, add_data_arguments, print_table

from vault_memory import Memory, Message
from vault_memory.index.calibration import EXAMPLES

_THEN = datetime(2025, 1, 1)
Tally = dict[str, list[bool]]


@contextmanager
def empty_vault(**settings: Any) -> Iterator[Memory]:
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict("os.environ", VAULT_MEMORY_DATA_DIR=f"{folder}/data"):  # noqa: SIM117
        with Memory(f"{folder}/vault", **settings) as memory:
            yield memory


def silence(memory: Memory, name: str, asked: list[tuple[str, Any]], facts: Any, tally: Tally, log: list[str]) -> None:
    for prompt in facts["unrelated"]:
        tally[f"{name}: unrelated prompts that recall nothing"].append(not (block := memory.context(prompt)))
        log += [f"noise  {prompt} -> {block.splitlines()[1][-150:]}"] if block else []
    for question, now in asked:
        tally[f"{name}: real questions that recall something"].append(bool(block := memory.context(question, now)))
        log += [] if block else [f"silent {question}"]


def changed_facts(facts: Any, label: str, as_chat: bool, tally: Tally, log: list[str]) -> None:
    """All the facts and look-alikes are in one vault, and the update has to be the very first hit."""
    name = f"{label} said in chats" if as_chat else f"{label} as notes"
    said = [change["old"] for change in facts["changes"]] + [text for pair in facts["distinct"][:10] for text in pair]
    with empty_vault() as memory:
        for day, text in enumerate([*said, *(change["new"] for change in facts["changes"])]):
            at = _THEN + timedelta(day)
            if as_chat:
                memory.record(str(day), [Message("user", text, at=at), Message("assistant", "Noted.", at=at)])
            else:
                memory.remember(text, at=at)
        memory.sync()
        for change in facts["changes"]:
            first = memory.search(change["question"])[0].text
            tally[f"{name}: the update comes first"].append(first == change["new"])
            if first != change["new"]:
                log.append(f"stale  {change['question']} -> {first}")
        silence(memory, name, [(change["question"], None) for change in facts["changes"]], facts, tally, log)


def merging(facts: Any, label: str, entailment: bool, tally: Tally, log: list[str]) -> None:
    name = f"{label}, with the models extra" if entailment else f"{label}, default install"
    with empty_vault() as memory, mock.patch("vault_memory.jobs.sleep.merge.has_models_extra", lambda: entailment):
        for kind, measure in (("duplicates", "duplicates merged"), ("distinct", "look-alikes merged or retired")):
            for pair in facts[kind]:
                notes = [memory.remember(text, title=f"Note {at}") for at, text in enumerate(pair)]
                memory.sleep()
                retired = any(memory.read(note.id).status for note in notes)
                tally[f"{name}: {measure}"].append(retired)
                if retired == (kind == "distinct"):
                    log.append(f"{kind} {pair}")
                memory.forget([note.id for note in notes])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--merging", action="store_true", help="also measure merging; needs the models extra")
    parser.add_argument("--misses", action="store_true", help="list each miss")
    options = parser.parse_args()
    bench, facts = Workbench(options), read_json(EXAMPLES)
    sets = {"Facts": facts, "Held-out facts": facts | read_json(DATA / "trust.json")["facts"]}
    tally, log = defaultdict[str, list[bool]](list), list[str]()
    for (label, own), as_chat in product(sets.items(), (False, True)):
        changed_facts(own, label, as_chat, tally, log)
    for haystack in bench.haystacks:
        with bench.open(haystack) as memory:
            silence(
                memory,
                haystack.part,
                [(question.text, question.now) for question in haystack.questions],
                facts,
                tally,
                log,
            )
    if options.merging:
        for (label, own), entailment in product(sets.items(), (False, True)):
            merging(own, label, entailment, tally, log)
    print_table(
        ["Measure", "Share", "Of"], [[name, f"{sum(own) / len(own):.1%}", str(len(own))] for name, own in tally.items()]
    )
    if options.misses:
        print(*log, sep="\n")


if __name__ == "__main__":
    main()

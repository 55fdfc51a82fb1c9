"""Tries each stated limit just under and just over, and awkward shapes of text at two sizes. Linux only.

Every trial has a process of its own, with capped memory and CPU time. Costs are CPU time, with no model.
"""

import argparse
import json
import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_memory import Memory, Message, VaultMemoryError
from vault_memory.core import limits

Action = Callable[[], object]  # returns what the product said of the input
Trial = Callable[[Memory, int], Action]  # prepares an input of that size

_MEMORY_BYTES = 3 * 2**30
_CPU_SECONDS = 240
_MOST_GROWTH = 20  # for ten times the input. A square would be 100
_NOISE_SECONDS = 0.05
_QUICK_SECONDS = 5
_PROSE = "The wombat dug under fence {} while we were out. Nobody saw it go.\n\n"
_SHAPES = [
    *" \n\ta1[]#`*_>|\"'<$\\.:-=@/(?é日😀\u0301",
    "a ", "a\n", " \n", "[[", "[[a]] ", "[a](", "#a ", "# a\n", "```\n", "> ", "- ", "- a\n", "- [ ] a\n", "| a |\n",
    "<!--", "%%", "{{", "<%", ". ", "A. ", "a:", "a: b\n", "a:: b\n", "1 ", "1-", "---\n", "a@", "a.", "a-", "a/",
    "a, ", "I ", "my ", "Ab ", "password ", "<<<<<<< a\n", "I live in York. ", '"a" ', "<a>\n", "a OR ", "-a ", "aB3",
]  # fmt: skip


def _prose(size: int) -> str:
    return "".join(_PROSE.format(number) for number in range(size // len(_PROSE) + 1))[:size]


def _repeated(unit: str, size: int) -> str:
    run = unit * (size // 2 // len(unit.encode()) - 20)
    return f"{run}x. I always want {run}y"


def a_file(text_of: Callable[[int], str], memory: Memory, size: int) -> Action:
    (memory.path / "Trial.md").write_text(text_of(size), "utf-8")
    return lambda: (memory.context("What does x say of the fence?"), memory.audit().findings)[1]


def a_message(text_of: Callable[[int], str], memory: Memory, size: int) -> Action:
    def action() -> object:
        session = memory.session("trial")
        session.record([Message(role, text_of(size)) for role in ("user", "assistant")])
        session.hand_off()
        memory.extract()
        memory.context("What does x say of the fence?")
        return [line["text"][-60:] for line in memory.export()]

    return action


def a_thought(text_of: Callable[[int], str], memory: Memory, size: int) -> Action:
    return lambda: (memory.remember(text_of(size)).id, memory.sleep().failures)


def a_query(text_of: Callable[[int], str], memory: Memory, size: int) -> Action:
    return lambda: (memory.context(text_of(size)), memory.search(text_of(size)))


def _conversation(size: int) -> str:
    said = "\n**assistant** · 2026-01-01 12:00:00+00:00 ^m{}\n> " + " ".join(_prose(8000).split()) + "\n"
    text = "---\ntype: conversation\nconversation: c\n---\n" + "".join(map(said.format, range(size // 7000 + 1)))
    return text.encode()[:size].decode("utf-8", "ignore")


def _frontmatter(size: int) -> str:
    keys = "".join(f"key{number:08}: ab\n" for number in range(size // 16)).ljust(size - 1, "#")[: size - 1]
    return f"---\n{keys}\n---\nText."


def _nested(depth: int) -> str:
    return f"---\na: {'[' * (depth - 1)}b{']' * (depth - 1)}\n---\nText."


def _imported(kind: str, form: str, memory: Memory, size: int) -> Action:
    """`form` is a record with room for filler that is not kept."""
    file = memory.path.with_name("export")
    file.write_text(form.replace("FILLER", "x" * (size - len(form) + len("FILLER"))), "utf-8")
    return lambda: memory.import_from(kind, file).skipped


def _batch(tool: str, memory: Memory, size: int) -> Action:
    notes = [{"text": f"Fence {number} is green."} for number in range(size)]
    return partial(memory.session("trial").call_tool, f"vault_memory_{tool}", {"items": notes})


def _forgetting(memory: Memory, size: int) -> Action:
    return partial(memory.forget, [memory.remember(f"Fence {number} is green.").id for number in range(size)], True)


def _recording(memory: Memory, size: int) -> Action:
    return partial(memory.record, "trial", [Message("user", f"Fence {number}.") for number in range(size)])


_CLAUDE_CHAT = json.dumps([{"uuid": "1", "filler": "FILLER", "chat_messages": [{"sender": "human", "text": "Hi."}]}])
LIMITS: dict[str, tuple[int, Trial]] = {
    "A note": (limits.NOTE_BYTES, partial(a_file, _prose)),
    "A text to remember": (limits.NOTE_BYTES - limits.FRONTMATTER_CHARS, partial(a_thought, _prose)),
    "A conversation note": (limits.CONVERSATION_BYTES, partial(a_file, _conversation)),
    "Frontmatter": (limits.FRONTMATTER_CHARS, partial(a_file, _frontmatter)),
    "Nesting in frontmatter": (limits.FRONTMATTER_DEPTH, partial(a_file, _nested)),
    "A message": (limits.MESSAGE_CHARS, partial(a_message, _prose)),
    "A query": (limits.QUERY_CHARS, partial(a_query, _prose)),
    "A title": (limits.LABEL_CHARS, lambda memory, size: lambda: memory.remember("Text.", "a" * size).id),
    "Phrasings": (limits.PHRASINGS, lambda memory, size: partial(memory.search, [f"fence {n}" for n in range(size)])),
    "A conversation in an export": (limits.RECORD_CHARS, partial(_imported, "claude", _CLAUDE_CHAT)),
    "A line of jsonl": (limits.IMPORTED_LINE_BYTES, partial(_imported, "jsonl", '{"text": "Hi.", "filler": "FILLER"}')),
    "One record": (limits.BATCH_MESSAGES, _recording),
    "A batch to remember": (limits.BATCH_NOTES, partial(_batch, "remember")),
    "A batch to erase": (limits.BATCH_NOTES, _forgetting),
}
WAYS_IN = {
    a_file: limits.MESSAGE_CHARS,
    a_message: limits.MESSAGE_CHARS,
    a_thought: limits.MESSAGE_CHARS,
    a_query: limits.QUERY_CHARS,
}


class Result(NamedTuple):
    seconds: float
    megabytes: float
    said: str
    spares_the_rest: bool


def _run(trial: Trial, size: int, results: "multiprocessing.SimpleQueue[Result]", folder: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS + 1))
    os.environ["VAULT_MEMORY_DATA_DIR"] = f"{folder}/sidecars"
    with Memory(Path(folder, "vault"), embedding_model="none") as memory:
        memory.remember("The boiler is in the loft.")
        action, began = trial(memory, size), time.process_time()
        try:
            said = str(action())
        except VaultMemoryError as error:
            said = str(error)
        seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        results.put(Result(seconds, peak, said[:2000], bool(memory.search("boiler"))))


def capped(trial: Trial, size: int) -> Result:
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    with tempfile.TemporaryDirectory() as folder:
        process = context.Process(target=_run, args=(trial, size, results, folder))
        process.start()
        process.join()
    return Result(float("inf"), 0, "it was stopped", False) if results.empty() else results.get()


def growth(small: Result, large: Result) -> float:
    return large.seconds / max(small.seconds, _NOISE_SECONDS)


def try_limit(name: str) -> bool:
    limit, trial = LIMITS[name]
    past = limit + 1 if limit < limits.RECORD_CHARS else limit + 100  # an export's own brackets do not count
    tenth, under, over = (capped(trial, size) for size in (limit // 10, limit, past))
    is_named = f"{limit:,}" in over.said or "truncated" in over.said
    is_taken = f"{limit:,}" not in under.said or "limit" not in under.said
    holds = is_named and is_taken and over.seconds < _QUICK_SECONDS and growth(tenth, under) < _MOST_GROWTH
    holds = holds and under.spares_the_rest and over.spares_the_rest
    figures = f"{under.seconds:.2f} s | {under.megabytes:,.0f} MB | {growth(tenth, under):.1f}× | {over.seconds:.2f} s"
    print(f"| {name} | {figures} |", "" if holds else f"FAILS: {under.said[:200]} / {over.said[:200]}", flush=True)
    return holds


def try_shape(unit: str) -> float:
    worst = 0.0
    for way, size in WAYS_IN.items():
        small, large = (capped(partial(way, partial(_repeated, unit)), count) for count in (size // 10, size))
        ratio = growth(small, large) if large.spares_the_rest else float("inf")
        if not ratio < _MOST_GROWTH:
            print(f"FAILS: {unit!r} as {way.__name__}: {small.seconds:.2f} s, then {large.seconds:.2f} s", flush=True)
        worst = max(worst, ratio)
    return worst


def _load_everything() -> None:
    """So that no trial pays for imports and patterns."""
    with tempfile.TemporaryDirectory() as folder, suppress(VaultMemoryError):
        os.environ["VAULT_MEMORY_DATA_DIR"] = f"{folder}/sidecars"
        with Memory(Path(folder, "vault"), embedding_model="none") as memory:
            for way in WAYS_IN:
                way(lambda size: f"# A\n{_prose(size)} I live in York. 日本 é", memory, 2000)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help='"shapes", "limits", or part of the name of one limit')
    only = parser.parse_args().only
    _load_everything()
    holds = [try_limit(name) for name in LIMITS if only in f"limits {name}"]
    if only in "shapes":
        worst = max(map(try_shape, _SHAPES))
        print(
            f"{len(_SHAPES)} shapes, {len(WAYS_IN)} ways in: ten times the input cost at most {worst:.1f} times as much"
        )
        holds.append(worst < _MOST_GROWTH)
    raise SystemExit(not all(holds))


if __name__ == "__main__":
    main()

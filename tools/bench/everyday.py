"""What the agent is given for prompts as people type them: tasks, changed facts, and those that need nothing."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import lives
import time_machine
from corpora import DATA, longmemeval, read_json
from lives import Life, Prompt
from workbench import Workbench, add_data_arguments, print_table

from vault_memory import Memory, Place
from vault_memory.language.reading import PACK_FILES
from vault_memory.text.words import estimated_tokens

_SHARE_OF_WORDS = 0.7


def _first(given: str, texts: list[str]) -> int | None:
    return min((at for text in texts if (at := given.lower().find(text.lower())) >= 0), default=None)


def _has_most_of(given: str, said: str) -> bool:
    words = set(re.findall(r"[a-z]{4,}", said.lower()))
    return any(
        sum(word in line for word in words) >= _SHARE_OF_WORDS * len(words) for line in given.lower().splitlines()
    )


def verdicts(prompt: Prompt, block: str, recalled: str) -> Iterator[tuple[str, bool]]:
    """Each measure that the prompt counts towards, and whether it came out right."""
    given = f"{recalled}\n{block}"
    if not prompt.expected:
        yield "Prompts that need nothing, silent", not recalled
        return
    if prompt.kind in ("PrefEval", "wishes"):
        yield f"{prompt.kind}: the preference reaches the agent", _has_most_of(given, prompt.expected[0][0])
        return
    found = [at for group in prompt.expected if (at := _first(given, list(group))) is not None]
    outdated = _first(given, list(prompt.outdated))
    is_right = len(found) == len(prompt.expected) and (outdated is None or min(found) < outdated)
    yield "Prompts that need the past, right", is_right
    yield f"Of those: {prompt.kind}", is_right


def pair_verdicts(prompt: Prompt, recalled: str) -> Iterator[tuple[str, bool]]:
    wanted, outdated = _first(recalled, list(prompt.expected[0])), _first(recalled, list(prompt.outdated))
    if prompt.look_alike:
        yield "True fact shown beside a look-alike", wanted is not None
        labelled = [line for line in recalled.splitlines() if "the latest" in line]
        yield "Look-alike not called the latest", not any(_has_most_of(line, prompt.look_alike) for line in labelled)
    else:
        yield "Update shown", wanted is not None
        yield "Update above the old fact", wanted is not None and (outdated is None or wanted < outdated)


def fact_verdicts(life: Life, memory: Memory) -> Iterator[tuple[str, bool]]:
    if life.language in PACK_FILES:
        notes = [memory.read(note.id).text for note in memory.recent(500, source="extract", history=True)]
        for pattern in life.facts:
            is_noted = any(re.search(pattern, text, re.IGNORECASE) for text in notes)
            yield from ((f"{prefix}Lasting facts noted", is_noted) for prefix in ("", f"{life.language}: "))


def _lives(options: argparse.Namespace) -> Iterator[tuple[Life, str]]:
    """Each with how its prompts ask, if it is of pairs."""
    cases = read_json(options.cases)
    users = lives.everyday(options.cases) if "users" in cases else []
    if options.filler:
        users = [user.among(filler) for user, filler in zip(users, longmemeval(options.filler), strict=False)]
    yield from ((life, "") for life in (*users, *lives.wishes(cases.get("wishes", []), "wishes")))
    for key in sorted(cases.keys() & {"changed", "not_changed"}):
        for asked_by in ("question", "task"):
            paired = lives.pairs(cases[key], cases.get("chatter") or cases["unrelated"], key == "changed", asked_by)
            yield from ((life, asked_by) for life in paired if life.prompts)
    if options.prefeval:
        stated = [case for topic in read_json(options.prefeval).values() for case in topic]
        yield from ((life, "") for life in lives.wishes(stated, "PrefEval"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--cases", type=Path, default=DATA / "everyday.json")
    parser.add_argument("--prefeval", type=Path, help="PrefEval's explicit preferences, as lists by topic")
    parser.add_argument("--filler", type=Path, help="a LongMemEval file, whose chats are added to each user's")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--misses", action="store_true", help="list each miss")
    options = parser.parse_args()
    bench, tally, sizes = Workbench(options), defaultdict(list), []
    with time_machine.travel(lives.NOW.timestamp()):
        for life, asked_by in _lives(options):
            with bench.live(life, options.no_model) as memory:
                for measure, is_noted in fact_verdicts(life, memory):
                    tally[measure].append(is_noted)
                for number, prompt in enumerate(life.prompts):
                    session = memory.session(
                        f"ask {number}", Place("cli", project=prompt.project), can_write=prompt.kind == "resume"
                    )
                    block = "" if asked_by else session.system_block()
                    recalled = session.context(prompt.text, 120)
                    sizes += [estimated_tokens(recalled)] if recalled else []
                    results = dict(pair_verdicts(prompt, recalled) if asked_by else verdicts(prompt, block, recalled))
                    if life.language and prompt.kind != "crosslang":
                        results |= {
                            f"{life.language}: {name}": one for name, one in results.items() if name[:7] == "Prompts"
                        }
                    for measure, is_right in results.items():
                        tally[f"{measure}, for a {asked_by}" if asked_by else measure].append(is_right)
                    if options.misses and not all(results.values()):
                        print(prompt, recalled, "", sep="\n")
    rows = [[measure, f"{sum(own) / len(own):.0%}", str(len(own))] for measure, own in sorted(tally.items())]
    print_table(["Measure", "Share", "Of"], [*rows, ["Tokens in a recall, mean", f"{sum(sizes) / len(sizes):.0f}", ""]])


if __name__ == "__main__":
    main()

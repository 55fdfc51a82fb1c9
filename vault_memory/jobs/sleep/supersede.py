"""Retiring a fact that a later one has changed: when the wording leaves no doubt, or an LLM confirms it."""

import re

from vault_memory import priority
from vault_memory.errors import ModelError
from vault_memory.jobs.remember import retire_superseded
from vault_memory.jobs.sleep.agreement import says_the_same
from vault_memory.jobs.sleep.night import Night, Pair
from vault_memory.models.llm import Llm
from vault_memory.recall.updates import same_subject
from vault_memory.text.times import from_epoch
from vault_memory.text.traits import CHANGE
from vault_memory.text.words import rough_stems, shortened

_PAIRS_PER_CALL = 15
_CALLS = 4
_WORTH_ASKING = 0.2  # above the profile's related threshold
_FROM_TO = re.compile(
    r"(?P<who>i|we)(?:'ve| have)?(?: just| recently)? (?P<verb>switched|moved|migrated) from (?P<old>[\w .+#-]{1,40}?)"
    r" to [\w.+#-]+(?: (?-i:[A-Z])\w+)*(?: (?:last|this) \w+| in \w+| yesterday| today)?\.?",
    re.IGNORECASE,
)
_USES = re.compile(
    r"(?P<who>i|we) (?:use|live in|work at|work for|bank with|deploy to|deploy on) (?P<old>.+?)"
    r"(?: for (?:all|everything)\b.*)?\.?",
    re.I,
)
_ENDED = re.compile(
    r"\bno longer |(?:\b(?:do not|don't|does not|doesn't|not) )(?=.* any ?more\b)| any ?more\b", re.IGNORECASE
)
_FRAME = re.compile(r"((?:my|our|the) [\w' -]{3,50}?) (?:is|are) ", re.IGNORECASE)
_INSTRUCTIONS = """Each pair holds an older and a newer note from one person's memory. Say in which pairs the newer note
makes the older one untrue, because the same thing has changed. If both can be true at once, or they are about
different people or things, or you are unsure, leave the pair out.
Reply as {"replaced": [numbers of the pairs]}"""


def supersede(night: Night) -> None:
    related, unsure = night.engine.profile.related, []
    for pair in night.pairs(related):
        priority.give_way()
        old, new = pair.older.text, pair.newer.text
        if pair.key("supersede") in night.undone or not night.is_open(pair):
            continue
        if is_unmistakable(old, new) and pair.older.has_subject_of(pair.newer):
            plan_supersede(night, pair, "the newer note says that it has changed")
        elif night.model_reads(pair) and _may_update(old, new):
            unsure.append(pair)
    if night.engine.llm and not night.run.report.dry_run:
        _ask(night, night.engine.llm, unsure[: _PAIRS_PER_CALL * _CALLS])
    else:
        closest = {pair.newer: pair for pair in reversed(unsure) if pair.similarity >= related + _WORTH_ASKING}
        night.doubts += [("supersede", pair) for pair in reversed(closest.values())]


def is_unmistakable(old: str, new: str) -> bool:
    old, new = old.replace("’", "'"), new.replace("’", "'")
    if (moved := _FROM_TO.fullmatch(new)) and (used := _USES.fullmatch(old)):
        return all(moved[part].lower() == used[part].lower() for part in ("who", "old"))
    clause = re.split(r"[,;]| but | and ", new)[0]
    return (
        bool(_ENDED.search(clause)) and clause.lower().count("any") <= 1 and says_the_same(old, _ENDED.sub(" ", clause))
    )


def _may_update(old: str, new: str) -> bool:
    frames = [match[1].lower() for text in (old, new) if (match := _FRAME.match(text))]
    if len(frames) == 2 and frames[0] == frames[1]:
        return rough_stems(old) != rough_stems(new)
    return bool(CHANGE.search(new.lower())) and same_subject(old, new, old.lower())


def _ask(night: Night, llm: Llm, pairs: list[Pair]) -> None:
    for start in range(0, len(pairs), _PAIRS_PER_CALL):
        batch = dict(enumerate(pairs[start : start + _PAIRS_PER_CALL], 1))
        shown = [
            {"number": number}
            | {
                name: f"{from_epoch(said.note.at):%Y-%m-%d}: {shortened(said.text, 500)}"
                for name, said in (("older", pair.older), ("newer", pair.newer))
            }
            for number, pair in batch.items()
        ]
        try:
            replaced = llm.ask(_INSTRUCTIONS, {"pairs": shown}, "replaced", list)
        except ModelError as error:
            night.run.report.failures.append(f"changed facts were not checked: {error}")
            return
        for number, pair in batch.items():
            if number in replaced and night.is_open(pair):
                plan_supersede(night, pair, "the LLM confirmed that it has changed")


def plan_supersede(night: Night, pair: Pair, reason: str) -> None:
    plan, old, new = night.plan, pair.older.note.path, pair.newer.note.path
    edits = [plan.update(new, plan.extend(new, "supersedes", [plan.link_to(old)])), *retire_superseded(plan, old)]
    plan.add("supersede", reason, edits, key=pair.key("supersede"))
    night.retired.add(pair.older.note.row)

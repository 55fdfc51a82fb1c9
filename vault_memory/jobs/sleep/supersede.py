"""Retiring a fact that a later one has changed: when the wording leaves no doubt, or an LLM confirms it."""

from vault_memory.core.concurrency import give_way
from vault_memory.core.errors import ModelError
from vault_memory.index import fulltext, lookup
from vault_memory.jobs.sleep.night import Night, Pair
from vault_memory.models.llm import Llm
from vault_memory.policy import seeing
from vault_memory.recall.statement import Statement
from vault_memory.text.sentences import sentences
from vault_memory.text.times import from_epoch
from vault_memory.text.updates import is_unmistakable_update, may_have_ended, may_update, names_in, returns_to
from vault_memory.text.words import rough_stems, shortened

_PAIRS_PER_CALL = 15
_CALLS = 4
_WORTH_ASKING = 0.2  # above the profile's related threshold
_INSTRUCTIONS = """Each pair holds an older and a newer note from one person's memory. Say in which pairs the newer note
makes the older one untrue, because the same thing has changed. If both can be true at once, or they are about
different people or things, or you are unsure, leave the pair out.
Reply as {"replaced": [numbers of the pairs]}"""


def supersede(night: Night) -> None:
    related, settings, unsure = night.models.profile.related, night.run.workspace.settings, []
    for pair in night.pairs(related):
        give_way()
        old, new = pair.older.text, pair.newer.text
        if pair.key("supersede") in night.undone or not night.is_open(pair):
            continue
        if not may_have_ended(pair.older.at, new, pair.newer.at):
            continue
        if is_unmistakable_update(old, new) and pair.older.has_subject_of(pair.newer):
            if not _came_up_again(night, pair):
                plan_supersede(night, pair, "the newer note says that it has changed")
        elif night.model_reads(pair) and may_update(old, new) and not _came_up_again(night, pair):
            unsure.append(pair)
    if night.llm:
        sendable = [pair for pair in unsure if all(seeing.may_send_to_llm(note, settings) for note in pair.notes)]
        _ask(night, night.llm, sendable[: _PAIRS_PER_CALL * _CALLS])
        unsure = [pair for pair in unsure if pair not in sendable]
    closest = {pair.newer: pair for pair in reversed(unsure) if pair.similarity >= related + _WORTH_ASKING}
    night.doubts += [("supersede", pair) for pair in reversed(closest.values())]


def _came_up_again(night: Night, pair: Pair) -> bool:
    """Whether the same person has since said the older fact again, or told of a change back to it."""
    with night.index.read() as sql:
        since = lookup.said_since(sql, pair.newer.at, pair.newer.note.user, _telling_terms(pair))
    return any(returns_to(pair.older.text, sentence) for said in since for sentence in sentences(said.own_text))


def _telling_terms(pair: Pair) -> list[str]:
    old = fulltext.terms(pair.older.text)
    names = names_in(pair.older.text)
    return [term for term, word in old.items() if rough_stems(word) & names] or list(old)


def _dated(said: Statement) -> str:
    return f"{from_epoch(said.note.at):%Y-%m-%d}: {shortened(said.text, 500)}"


def _ask(night: Night, llm: Llm, pairs: list[Pair]) -> None:
    for start in range(0, len(pairs), _PAIRS_PER_CALL):
        batch = dict(enumerate(pairs[start : start + _PAIRS_PER_CALL], 1))
        shown = [
            {"number": number, "older": _dated(pair.older), "newer": _dated(pair.newer)}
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
    edits = [plan.update(new, plan.extend(new, "supersedes", [plan.link_to(old)])), *plan.retire_superseded(old)]
    plan.add("supersede", reason, edits, rests_on=pair.notes, key=pair.key("supersede"))
    night.retired.add(pair.older.note.row)

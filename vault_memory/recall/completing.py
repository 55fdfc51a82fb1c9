"""Whole answers: a question brings its reply, a problem the fix that worked, and a choice the reason for it."""

from vault_memory.index import lookup
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import OVERTAKE, Item, listed_in, load_items
from vault_memory.text import traits

_CHECKED_HITS = 3
_NEARLY_THE_BEST = 1.5  # in log odds
_LONGEST_STRUGGLE = 10  # messages from a problem to the word that it is solved


def complete_answers(found: Candidates, items: list[Item]) -> None:
    asks_why = found.query.has(found.query.language.questions.asks_why)
    for hit in [item for item in items[:_CHECKED_HITS] if item.score > items[0].score - _NEARLY_THE_BEST]:
        said_at = _where_said(found, hit)
        if said_at >= 0:
            _bring(found, items, hit, _reply_to(found, said_at), "the reply to another hit")
            _bring(found, items, hit, _fix_of(found, said_at), "the fix for another hit")
            for at in _reasons_around(found, said_at) if asks_why else ():
                _bring(found, items, hit, at, "the reason for another hit")
    items.sort(key=lambda item: -item.score)


def _where_said(found: Candidates, hit: Item) -> int:
    if hit.passage.is_message:
        return hit.position
    sources = [link.passage for link in lookup.links_from(found.view.sql, [hit.note.row], "source") if link.passage]
    return int(found.view.catalog.passages.positions(sources)[-1]) if sources and hit.note.generated else -1


def _reply_to(found: Candidates, asking: int) -> int:
    """What the user answered, if this is a question of the assistant's and nothing more. Else -1."""
    passages = found.view.catalog.passages
    only_asks = passages["traits"][asking] & traits.ONLY_ASKS
    is_the_assistants = passages["role"][asking] == found.view.catalog.code("assistant")
    return int(passages["next"][asking]) if only_asks and is_the_assistants else -1


def _fix_of(found: Candidates, problem: int) -> int:
    """The reply after which the user said that it worked, else the first reply. -1 if it tells of no problem."""
    passages, assistant = found.view.catalog.passages, found.view.catalog.code("assistant")
    if not passages["traits"][problem] & traits.COMPLAINS:
        return -1
    first = latest = problem if passages["role"][problem] == assistant else -1
    at = problem
    for _ in range(_LONGEST_STRUGGLE):
        if (at := int(passages["next"][at])) < 0:
            break
        if passages["role"][at] == assistant:
            first, latest = at if first < 0 else first, at
        elif passages["traits"][at] & traits.IT_WORKED:
            return latest
    return first


def _reasons_around(found: Candidates, choice: int) -> list[int]:
    """What the user said as they chose is their reason, and the proposal that they took up is the assistant's."""
    passages = found.view.catalog.passages
    return [int(passages[side][choice]) for side in ("previous", "next")]


def _bring(found: Candidates, items: list[Item], hit: Item, position: int, reason: str) -> None:
    for loaded in load_items(found.view, [position] if position >= 0 and found.seen[position] else []):
        listed = listed_in(items, loaded)
        if listed.score < hit.score:
            listed.move_to(hit.score - OVERTAKE, reason)

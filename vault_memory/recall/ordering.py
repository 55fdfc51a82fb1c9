"""The order in which the agent reads what was recalled."""

from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import COMPARED_CHARS, Item
from vault_memory.recall.query import About, Query
from vault_memory.text.languages import language_of
from vault_memory.text.mentions import PERSON, mentions
from vault_memory.text.times import DAY
from vault_memory.text.updates import is_of_another

_NEARLY_THE_BEST = 1.0  # in log odds


def in_reading_order(found: Candidates, items: list[Item]) -> list[Item]:
    """The likeliest first and, of those about as likely, the later. Other people's and projects' come last."""
    elsewhere = set(found.at[found.project < 0].tolist())
    items = sorted(items, key=lambda item: _is_someone_elses(item.closest_piece, found.query))
    items = sorted(items, key=lambda item: item.position in elsewhere and not item.is_update)
    if not items or found.query.asks_past or found.surveyed:
        return items
    rivals = [
        item
        for item in items
        if item.score > items[0].score - _NEARLY_THE_BEST
        and (item.is_update or item.position not in elsewhere)
        and not (item.is_second_hand or is_of_another(item.closest_piece, found.query.text))
        and not _is_someone_elses(item.closest_piece, found.query)
    ]
    if items[0] not in rivals:
        return items
    return [*sorted(rivals, key=lambda item: -(item.at // DAY)), *(item for item in items if item not in rivals)]


def _is_someone_elses(said: str, query: Query) -> bool:
    """Whether the asker wants a fact about themselves, and this opens with a person of whom they did not ask."""
    if query.about != About.THE_ASKER or query.speakers or query.is_task or query.asks_many:
        return False
    named = [one.name for one in mentions(said[:COMPARED_CHARS]) if one.kind == PERSON and said.startswith(one.name)]
    is_of_a_third = bool(named) and not language_of(said).statements.reaches_me.search(said)
    asks_only_of_self = not query.has(query.language.statements.person) and not mentions(query.text)
    return is_of_another(said, query.text) or (is_of_a_third and asks_only_of_self)


def may_be_rivals(later: Item, earlier: Item) -> bool:
    """Whether they may be two answers to one question."""
    return later.is_update or earlier.score > later.score - 2 * _NEARLY_THE_BEST

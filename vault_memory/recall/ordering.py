"""The order in which the agent reads what was recalled."""

from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item
from vault_memory.text.times import DAY
from vault_memory.text.updates import is_of_another

_NEARLY_THE_BEST = 1.0  # in log odds


def in_reading_order(found: Candidates, items: list[Item]) -> list[Item]:
    """The likeliest first and, of those about as likely, the later. Other projects' come last."""
    elsewhere = set(found.at[found.project < 0].tolist())
    items = sorted(items, key=lambda item: item.position in elsewhere and not item.is_update)
    if not items or found.query.asks_past or found.surveyed:
        return items
    rivals = [
        item
        for item in items
        if item.score > items[0].score - _NEARLY_THE_BEST
        and (item.is_update or item.position not in elsewhere)
        and not (item.is_second_hand or is_of_another(item.closest_piece, found.query.text))
    ]
    if items[0] not in rivals:
        return items
    return [*sorted(rivals, key=lambda item: -(item.at // DAY)), *(item for item in items if item not in rivals)]


def may_be_rivals(later: Item, earlier: Item) -> bool:
    """Whether they may be two answers to one question."""
    return later.is_update or earlier.score > later.score - 2 * _NEARLY_THE_BEST

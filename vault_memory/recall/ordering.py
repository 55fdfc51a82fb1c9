"""The order in which the agent reads what was recalled."""

from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item


def in_reading_order(found: Candidates, items: list[Item]) -> list[Item]:
    elsewhere = set(found.at[found.project < 0].tolist())
    return sorted(items, key=lambda item: item.position in elsewhere and not item.is_update)

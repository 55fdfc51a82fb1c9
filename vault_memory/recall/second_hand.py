"""What the assistant once answered about the user is only its recollection, so the user's own words go before it."""

from vault_memory.language import LANGUAGE
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import OVERTAKE, Item
from vault_memory.text import traits

_CHECKED_HITS = 8
_CLAIM_CHARS = 400


def promote_own_words(found: Candidates, items: list[Item]) -> None:
    if found.query.asks_assistant:
        return
    for at, claim in enumerate(items[:_CHECKED_HITS]):
        if _is_second_hand(found, claim):
            own = next((item for item in items if _tells_of_the_same(item, claim)), None)
            claim.is_second_hand = own is not None
            if own and own in items[at:] and own.score <= claim.score:
                own.move_to(claim.score + OVERTAKE, "the user's own words")
    items.sort(key=lambda item: -item.score)


def _is_second_hand(found: Candidates, item: Item) -> bool:
    said = item.passage.text
    if not item.from_assistant or len(said) > _CLAIM_CHARS or not LANGUAGE.questions.tells_of_asker.search(said):
        return False
    before = found.item_before(item)
    return bool(before and _only_asks(before))


def _tells_of_the_same(item: Item, claim: Item) -> bool:
    is_own = not item.from_assistant and not item.traits & traits.NOT_OWN and item.passage.user == claim.passage.user
    return is_own and not _only_asks(item) and not item.stems.isdisjoint(claim.stems)


def _only_asks(item: Item) -> bool:
    return bool(item.traits & traits.ONLY_ASKS or LANGUAGE.questions.unmarked.fullmatch(item.passage.text))

"""What goes ahead of a hit, though it may share no word with the question.

The user's very next message does if it corrects the hit. So do their own words, ahead of what the assistant once
answered about them, which is only its recollection.
"""

from vault_memory.index import lookup
from vault_memory.language import LANGUAGE
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import OVERTAKE, Item, listed_in, load_items
from vault_memory.text import traits
from vault_memory.text.corrections import corrects
from vault_memory.text.exchanges import says_it_failed

_CHECKED_HITS = 8
_LONGEST_CHAIN = 3  # "Tuesday." "Sorry, Wednesday." "No, Thursday."
_CLAIM_CHARS = 400


def promote_corrections(found: Candidates, items: list[Item]) -> None:
    passages = found.view.catalog.passages
    for hit, said_at in _where_said(found, items[:_CHECKED_HITS]):
        corrected, subject = hit, ""
        for _ in range(_LONGEST_CHAIN):
            following = _next_by_same_person(found, said_at)
            if following < 0 or not passages["traits"][following] & traits.MAY_CORRECT:
                break
            old, new = load_items(found.view, [said_at, following])
            if not corrects(old.passage.own_text, new.passage.text) or says_it_failed(new.passage.text):
                break
            subject = subject or hit.closest_piece
            corrected, said_at = _put_ahead(items, new, corrected, subject), following
    items.sort(key=lambda item: -item.score)


def _where_said(found: Candidates, hits: list[Item]) -> list[tuple[Item, int]]:
    """Each of the user's messages with its position, and each thought with that of its latest source."""
    thoughts = {hit.note.row for hit in hits if hit.note.origin and not hit.passage.is_message}
    cited = lookup.links_from(found.view.sql, thoughts, "source") if thoughts else []
    sources = {
        link.note: int(found.view.catalog.passages.positions([link.passage])[0]) for link in cited if link.passage
    }
    placed = [(hit, hit.position if hit.passage.role == "user" else sources.get(hit.note.row, -1)) for hit in hits]
    return [(hit, position) for hit, position in placed if position >= 0]


def _next_by_same_person(found: Candidates, position: int) -> int:
    passages = found.view.catalog.passages
    following = int(passages["next"][position])
    if following >= 0 and passages["role"][following] == found.view.catalog.code("assistant"):
        following = int(passages["next"][following])
    if following < 0 or not found.seen[following]:
        return -1
    is_same = all(passages[column][following] == passages[column][position] for column in ("role", "user", "speaker"))
    return following if is_same else -1


def _put_ahead(items: list[Item], correction: Item, corrected: Item, subject: str) -> Item:
    listed = listed_in(items, correction)
    if listed.score <= corrected.score:
        listed.overtake(corrected, "corrects an earlier hit")
    listed.corrects = listed.corrects or subject
    return listed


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

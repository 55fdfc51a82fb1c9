"""One query, step by step. `search.py` and `context.py` are its two endings."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from vault_memory.core.concurrency import urgent
from vault_memory.index.arrays import Array
from vault_memory.index.catalog import View
from vault_memory.index.live import Index
from vault_memory.policy import seeing
from vault_memory.recall.candidates import gather
from vault_memory.recall.completing import complete_answers
from vault_memory.recall.folding import Folding, hide_quotations
from vault_memory.recall.items import Item
from vault_memory.recall.keywords import match_keywords, uses_of
from vault_memory.recall.meaning import PendingMeaning
from vault_memory.recall.precedence import promote_corrections, promote_own_words
from vault_memory.recall.query import clipped, speakers_named, understand
from vault_memory.recall.ranking import Ranking
from vault_memory.recall.repeats import Repeats
from vault_memory.recall.request import Request, Scope, Sources
from vault_memory.recall.spelling import respelled
from vault_memory.recall.updates import promote_updates
from vault_memory.text.words import punctuated

# Shares of a request's seconds, so that some are left for the question's own vector.
_FOR_FILES = 0.5
_FOR_FILES_AND_VECTORS = 0.8
_LONGEST_WAIT_FOR_VECTORS = 10.0


@contextmanager
def ranking_for(sources: Sources, text: str, request: Request, limit: int = 10) -> Iterator[Ranking]:
    """Steps 1 to 7. The ranking can be read until the block ends."""
    text, started = punctuated(clipped(text)), time.monotonic()
    with urgent():
        pending = PendingMeaning(sources, text, request.is_private)  # 1. Start the model
        _catch_up(sources.index, request, started)  # 2. Catch up
        with sources.index.view(for_query=True) as view:
            visible, seen = in_scope(view, request)  # 3. Scope
            text = respelled(view, seen, text)  # 4. Understand
            speaking = _speaking(view, visible, text)
            query = understand(text, request.now, speaking, lambda term: len(uses_of(view, seen, term)[0]))
            pending.ask(text, query.speakers)
            keywords = match_keywords(view, query, seen, speaking)  # 5. Match keywords
            meaning = pending.wait(started + request.seconds, query, view.catalog)
            candidates = gather(Scope(view, seen, visible, request), query, keywords, meaning, limit)  # 6. Gather
            yield Ranking(candidates)  # 7. Score


def results(
    sources: Sources, request: Request, ranking: Ranking, pages: Iterable[list[Item]], folding: Folding
) -> Iterator[Item]:
    """Steps 8 to 11, a page at a time, for as long as the ending asks for more."""
    repeats = Repeats(ranking.found.query, sources.settings.owners)
    for number, page in enumerate(pages):
        if number == 0:
            promote_own_words(ranking.found, page)  # 8. Put own words, updates and corrections first
            promote_updates(ranking.found, page)
            promote_corrections(ranking.found, page)
            if request.unasked:
                complete_answers(ranking.found, page)
        folded = folding.fold(page, strike_withdrawn=request.unasked)  # 9. Fold thoughts and their sources
        for item in repeats.marked(folded):  # 10. Mark repeats
            item.show_to(request.viewer, sources.settings.owners)  # 11. Attribute
            yield item


def _catch_up(index: Index, request: Request, started: float) -> None:
    index.catch_up(started + _FOR_FILES * request.seconds)
    due = min(started + _FOR_FILES_AND_VECTORS * request.seconds, time.monotonic() + _LONGEST_WAIT_FOR_VECTORS)
    index.await_vectors(due, request.await_appended)


def in_scope(view: View, request: Request) -> tuple[Array, Array]:
    """Masks over all passages: those that the asker may see, and those of them that may be results.

    What the asker may not see is in neither, and so plays no part in any later step.
    """
    visible = seeing.visible(view.catalog, request.viewer, request.now.timestamp(), request.history, request.unasked)
    seen = visible & seeing.recallable(view.catalog)
    request.filters.narrow(view, seen)
    if not request.unasked:
        hide_quotations(view, seen)
    return visible, seen


def _speaking(view: View, visible: Array, text: str) -> dict[str, Array]:
    """For each person whom the question names, the notes in which they speak."""
    catalog, passages = view.catalog, view.catalog.passages
    named = speakers_named(text, catalog.speakers)
    spoken_in = {name: passages["note"][visible & (passages["speaker"] == catalog.code(name))] for name in named}
    return {name: notes for name, notes in spoken_in.items() if len(notes)}

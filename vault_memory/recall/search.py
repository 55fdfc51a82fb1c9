"""The ending of a query that was asked for: whatever was found, best first, with repeats last."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vault_memory.core import limits
from vault_memory.core.errors import InputError, ModelError
from vault_memory.core.results import Hit
from vault_memory.models.embedder import Floats
from vault_memory.models.profiles import has_models_extra, needs_extra
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.folding import SearchFolding
from vault_memory.recall.items import OVERTAKE, Item, load_items, status_of
from vault_memory.recall.operators import alternatives, apply_operators
from vault_memory.recall.pipeline import in_scope, ranking_for, results
from vault_memory.recall.query import clipped
from vault_memory.recall.ranking import Ranking
from vault_memory.recall.request import Request, Sources
from vault_memory.text.sentences import WHOLE_CHARS, pieces

MAX_HITS = 1000
RERANKED = 40
RERANKER_WEIGHT = 0.35  # fitted by `tools/bench/fit.py --reranker`
_SPARE_ITEMS = 6  # so that one page is usually enough, even if some are repeats
_SMALLEST_PAGE = 16
_LEAD_CHARS = 120
_MOST_OF_THE_WORDS = 0.55


def search(sources: Sources, query: str | Sequence[str], request: Request, limit: int, deep: bool) -> list[Hit]:
    if isinstance(limit, bool) or not isinstance(limit, int) or not 1 <= limit <= MAX_HITS:
        raise InputError(f"limit must be a whole number from 1 to {MAX_HITS}, not {limit!r}")
    if deep and not has_models_extra():
        raise ModelError(needs_extra("Deep search"))
    phrasings = query if isinstance(query, list | tuple) else [query]
    limits.within(limits.PHRASINGS, len(phrasings), "phrasings in one search")
    texts = [one for text in phrasings for one in alternatives(clipped(text))]  # type: ignore[arg-type]
    lists = [_hits(sources, text, request, limit, deep) for text in texts]
    return lists[0] if len(lists) == 1 else _merged(lists)[:limit]


def _hits(sources: Sources, text: str, request: Request, limit: int, deep: bool) -> list[Hit]:
    words, narrowed = apply_operators(text, request)
    is_narrowed = narrowed is not request
    narrowed = replace(narrowed, history=narrowed.history or narrowed.filters.asks_for_history)
    items = best_items(sources, words, narrowed, limit, deep)
    has_phrase = any(is_wanted for _, is_wanted in narrowed.filters.phrases)
    if has_phrase or (is_narrowed and not words):  # whatever passes is a match, even if no word ranks it
        for item in items:
            item.is_close = True
        items += _newest(sources, narrowed, limit - len(items), items)
    return [item.hit() for item in items]


def _newest(sources: Sources, request: Request, count: int, listed: list[Item]) -> list[Item]:
    """A passage from each of the latest notes in scope that are not listed yet."""
    with sources.index.current() as view:
        passages, seen = view.catalog.passages, in_scope(view, request)[1]
        taken = [note.row for item in listed for note in (item.note, *item.thoughts)]
        among = np.flatnonzero(seen & ~np.isin(view.catalog.notes["id"], taken)[passages["note"]])
        firsts = among[np.unique(passages["note"][among], return_index=True)[1]]
        items = load_items(view, firsts[np.lexsort((passages["tiebreak"][firsts], -passages["at"][firsts]))][:count])
        for item in items:
            item.score = min((other.score - OVERTAKE for other in listed), default=0.0)
            item.status = status_of(view, item.note, request.now.timestamp(), item.passage)
            item.show_to(request.viewer, sources.settings.owners)
    return items


def best_items(sources: Sources, text: str, request: Request, limit: int, deep: bool = False) -> list[Item]:
    if not clipped(text).strip():
        return []
    wanted = max(limit, RERANKED) if deep else limit
    with ranking_for(sources, text, request, wanted) as ranking:
        fresh, repeated = _fresh_and_repeated(sources, request, ranking, wanted)
        _mark_close(ranking.found, [*fresh, *repeated], sources)
        if request.history:
            for item in (*fresh, *repeated):
                item.status = status_of(ranking.found.view, item.note, request.now.timestamp(), item.passage)
        readings = [_for_reranker(ranking.found, item) for item in fresh[:RERANKED]] if deep else []
    if readings:  # after the view is closed, as this takes long
        _rerank(fresh[:RERANKED], sources.models.rerank(clipped(text), readings))
        fresh.sort(key=lambda item: -item.score)
    for item in repeated:
        item.move_to(min(item.score, fresh[-1].score - OVERTAKE) if fresh else item.score, "repeats another hit")
    return [*fresh, *repeated][:limit]


def _fresh_and_repeated(
    sources: Sources, request: Request, ranking: Ranking, wanted: int
) -> tuple[list[Item], list[Item]]:
    fresh, repeated = list[Item](), list[Item]()
    pages = ranking.pages(max(wanted + _SPARE_ITEMS, _SMALLEST_PAGE))
    for item in results(sources, request, ranking, pages, SearchFolding(ranking.found, sources.index.citations)):
        if item.is_withdrawn:
            continue
        (repeated if item.is_repeat else fresh).append(item)
        if len(fresh) == wanted:
            break
    return sorted(fresh, key=lambda item: -item.score), repeated


def _mark_close(found: Candidates, items: list[Item], sources: Sources) -> None:
    has_meaning = found.question.vector is not None and found.meaning >= sources.models.profile.relevant
    distant = set(found.at[(found.share_of_words < _MOST_OF_THE_WORDS) & np.logical_not(has_meaning)].tolist())
    for item in items:
        item.is_close = item.position not in distant


def _for_reranker(found: Candidates, item: Item) -> str:
    """The passage after its note's title or, as a reply means little alone, the end of the message before it."""
    text = item.passage.text
    if len(text) > WHOLE_CHARS:
        text = " ".join(pieces(text)[max(item.piece - 1, 0) : item.piece + 2])
    if not item.passage.is_message:
        return f"{item.note.title}: {text}"
    before = found.item_before(item)
    lead = f"{before.passage.text[-_LEAD_CHARS:]}\n" if before else ""
    return f"{lead}{item.passage.speaker or item.passage.role}: {text}"


def _rerank(items: list[Item], logits: Floats) -> None:
    lifts = RERANKER_WEIGHT * (logits - logits.min())
    for item, lift in zip(items, lifts.tolist(), strict=True):
        item.move_to(item.score + lift, "reranker")
    # The reranker knows nothing of time, so an update stays ahead of what it had overtaken.
    for item, overtaken in pairwise(items):
        if item.is_update and item.score < overtaken.score:
            item.move_to(overtaken.score + OVERTAKE, "reranker")


def _merged(lists: list[list[Hit]]) -> list[Hit]:
    """Each phrasing's best hit comes before any phrasing's second; among equals, what more phrasings found."""
    best: dict[tuple[str, int], tuple[int, Hit]] = {}
    votes: dict[tuple[str, int], int] = {}
    for hits in lists:
        for rank, hit in enumerate(hits):
            key = hit.id, hit.line
            votes[key] = votes.get(key, 0) + 1
            best[key] = min(best.get(key, (rank, hit)), (rank, hit), key=lambda ranked: ranked[0])
    return [best[key][1] for key in sorted(best, key=lambda key: (best[key][0], -votes[key], -best[key][1].score))]

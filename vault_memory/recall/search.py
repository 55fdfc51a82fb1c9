"""A query from start to end: fold in changes, filter, gather, score, then put updates first and repeats last."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any

from vault_memory import limits, priority
from vault_memory.engine import Engine
from vault_memory.errors import InputError, ModelError
from vault_memory.models.embedder import Floats
from vault_memory.models.names import has_models_extra, needs_extra
from vault_memory.models.profiles import Profile
from vault_memory.recall import candidates
from vault_memory.recall.filters import Filters, FilterValue, parse_filters
from vault_memory.recall.items import Item, load_items, status_of
from vault_memory.recall.keywords import match_keywords
from vault_memory.recall.query import clipped, understand, without_speakers
from vault_memory.recall.ranking import Ranking
from vault_memory.recall.repeats import Repeats
from vault_memory.recall.scope import Viewer, visible
from vault_memory.recall.sources import fold_sources, hide_quotations
from vault_memory.recall.updates import promote_updates
from vault_memory.recall.weights import RERANKER_WEIGHT, WEIGHTS
from vault_memory.results import Hit
from vault_memory.text.sentences import pieces
from vault_memory.text.times import zoned

MAX_HITS = 1000
RERANKED = 40
_BACKLOG_SECONDS = 10.0


@dataclass(frozen=True)
class Request:
    """`seconds` is how long it may wait for the model; after that it goes by keywords."""

    now: datetime
    filters: Filters
    viewer: Viewer = field(default_factory=Viewer)
    history: bool = False
    unasked: bool = False
    seconds: float = 600.0
    await_appended: bool = True
    weights: Mapping[str, tuple[float, float]] = field(default_factory=lambda: WEIGHTS)


def request_for(now: datetime | None, filters: Mapping[str, FilterValue], **options: Any) -> Request:
    if not isinstance(now, datetime | None):
        raise InputError(f"now must be a datetime, not {now!r}")
    return Request(zoned(now), parse_filters(filters, zoned(now)), **options)


@dataclass(frozen=True)
class Answer:
    ranking: Ranking
    vector: Floats | None
    profile: Profile

    def pages(self, size: int, for_context: bool) -> Iterator[list[Item]]:
        found, listed = self.ranking.found, set[int]()
        for number, page in enumerate(self.ranking.pages(size, relevant_only=for_context)):
            if number == 0:
                promote_updates(found, page, self.vector, self.profile)
            page = [item for item in page if item.position not in listed and -item.note.row not in listed]
            listed.update(item.position for item in page)
            folded = fold_sources(found, page, for_context)
            fresh = [item for item in folded if item in page or item.position not in listed]
            listed.update(item.position for item in fresh)
            listed.update(-thought.row for item in page for thought in item.thoughts if thought.generated)
            yield fresh


@contextmanager
def answering(engine: Engine, text: str, request: Request, limit: int = 10) -> Iterator[Answer]:
    with priority.urgent():
        yield from _answer(engine, text, request, limit)


def _answer(engine: Engine, text: str, request: Request, limit: int) -> Iterator[Answer]:
    text, started = clipped(text), time.monotonic()
    index, models, due = engine.index, engine.models, started + request.seconds
    # The model works on the question while this thread looks at files and keywords.
    asked = without_speakers(text, index.speakers)
    pending = models.start_query(asked) if index.uses_vectors else None
    index.catch_up(started + request.seconds / 2)
    index.await_vectors(
        min(started + 0.8 * request.seconds, time.monotonic() + _BACKLOG_SECONDS), request.await_appended
    )
    with index.view() as view:
        catalog = view.catalog
        if pending and asked != (wanted := without_speakers(text, catalog.speakers)):
            pending = models.start_query(wanted)
        query = understand(text, request.now, catalog.speakers)
        seen = visible(catalog, request.viewer, request.now.timestamp(), request.history, request.unasked)
        seen &= catalog.notes["recalled"][catalog.passages["note"]]
        request.filters.narrow(view, seen)
        if not request.unasked:
            hide_quotations(view, seen)
        keywords = match_keywords(view, query, seen)
        catalog.vectors.warm(view.sql)
        vector = pending(due - time.monotonic()) if pending and catalog.vectors.model == models.name else None
        trust = query.latin_share**2 if engine.profile.latin_only else 1.0
        if trust < 0.1 or vector is None or not vector.any():
            vector, trust = None, 0.0
        found = candidates.gather(view, query, seen, keywords, vector, trust, limit)
        yield Answer(Ranking(found, request.weights, engine.profile.relevant), vector, engine.profile)


def search(engine: Engine, query: str | Sequence[str], request: Request, limit: int, deep: bool) -> list[Hit]:
    if isinstance(limit, bool) or not isinstance(limit, int) or not 1 <= limit <= MAX_HITS:
        raise InputError(f"limit must be a whole number from 1 to {MAX_HITS}, not {limit!r}")
    if deep and not has_models_extra():
        raise ModelError(needs_extra("Deep search"))
    phrasings = query if isinstance(query, list | tuple) else [query]
    limits.within(limits.PHRASINGS, len(phrasings), "phrasings in one search")
    lists = [_search_one(engine, text, request, limit, deep) for text in phrasings if clipped(text).strip()]  # type: ignore[arg-type]
    return lists[0] if len(lists) == 1 else _merged(lists)[:limit]


def _search_one(engine: Engine, text: str, request: Request, limit: int, deep: bool) -> list[Hit]:
    wanted = max(limit, RERANKED * deep)
    with answering(engine, text, request, wanted) as answer:
        view = answer.ranking.found.view
        fresh, repeated = _without_repeats(answer, wanted)
        statuses = {
            item: status_of(view, item.note, request.now.timestamp(), item.passage) if request.history else ""
            for item in (*fresh, *repeated)
        }
        readings = [_for_reranker(answer, item) for item in fresh[:RERANKED]] if deep else []
    if readings:  # outside the view, which other queries wait for
        _rerank(fresh[:RERANKED], engine.models.rerank(clipped(text), readings))
        fresh.sort(key=lambda item: -item.score)
    for item in repeated:
        item.move_to(min(item.score, fresh[-1].score - 0.01) if fresh else item.score, "repeats another hit")
    return [item.hit(statuses[item]) for item in (*fresh, *repeated)[:limit]]


def _without_repeats(answer: Answer, wanted: int) -> tuple[list[Item], list[Item]]:
    repeats, fresh, repeated = Repeats(answer.ranking.found.query), [], []
    for page in answer.pages(max(wanted + 6, 16), for_context=False):
        for item in page:
            if repeats.is_repeat(item, page):
                repeated.append(item)
            else:
                repeats.remember(item)
                fresh.append(item)
            if len(fresh) == wanted:
                return sorted(fresh, key=lambda item: -item.score), repeated
    return sorted(fresh, key=lambda item: -item.score), repeated


def _for_reranker(answer: Answer, item: Item) -> str:
    """A reply means little without the end of the message before it."""
    found, text = answer.ranking.found, item.passage.text
    if len(text) > 1000:
        text = " ".join(pieces(text)[max(item.piece - 1, 0) : item.piece + 2])
    if not item.passage.block:
        return f"{item.note.title}: {text}"
    previous = found.view.catalog.passages["previous"][item.position]
    before = load_items(found.view, [previous]) if previous >= 0 and found.seen[previous] else []
    lead = "".join(f"{other.passage.text[-120:]}\n" for other in before)
    return f"{lead}{item.passage.speaker or item.passage.role}: {text}"


def _rerank(items: list[Item], logits: Floats) -> None:
    lifts = RERANKER_WEIGHT * (logits - logits.min())
    for item, lift in zip(items, lifts.tolist(), strict=True):
        item.move_to(item.score + lift, "reranker")
    # The reranker knows nothing of time, so an update stays ahead of what it had overtaken.
    for item, overtaken in pairwise(items):
        if item.is_update and item.score < overtaken.score:
            item.move_to(overtaken.score + 0.01, "reranker")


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

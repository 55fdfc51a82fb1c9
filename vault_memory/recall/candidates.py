"""The passages worth scoring: the best by keyword, meaning, association, title and date, and their neighbours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL
from vault_memory.index.arrays import Array, best, positions_in
from vault_memory.index.catalog import View
from vault_memory.index.vectors import unit
from vault_memory.models.embedder import Floats
from vault_memory.recall.items import Item, load_items
from vault_memory.recall.keywords import KeywordMatches
from vault_memory.recall.links import about_entities, linked_notes
from vault_memory.recall.meaning import Meaning
from vault_memory.recall.query import Query
from vault_memory.recall.request import Scope
from vault_memory.recall.surveys import Survey, survey
from vault_memory.text import traits
from vault_memory.text.lexicon import is_everyday
from vault_memory.text.times import DAY
from vault_memory.vault.links import name_key

SHORTLIST = 200  # vectors
_BY_KEYWORD = 80
_BY_TITLE_OR_DATE = 40
_BY_ASSOCIATION = 30
_STANDING = 40
_SPREAD_FROM = 40  # so many of the best bring their neighbours along
_LINKED_FROM = 8  # and so many the notes that they are linked with
_TOLD_WITHIN = 7 * DAY  # people tell of things once they have happened
_STRETCH = 1.6  # spreads the cosines out, so that one under 3/8 of the best counts as no match


@dataclass
class Candidates:
    """`at` holds positions in the catalog. The other arrays run parallel to it."""

    scope: Scope
    query: Query
    keywords: KeywordMatches
    question: Meaning
    at: Array
    meaning: Array  # how like the question each one's closest piece is
    gist: Array  # and its whole text
    best_piece: Array
    linked: dict[int, float] = field(default_factory=dict)  # by note: the match of the best note linked with it
    about: dict[int, float] = field(default_factory=dict)  # by passage: how surely it is of someone asked about
    surveyed: Survey = field(default_factory=dict)
    _columns: dict[str, Array] = field(default_factory=dict)
    _neighbours: dict[int, Array] = field(default_factory=dict)
    _lenders: dict[int, Array] = field(default_factory=dict)

    @property
    def view(self) -> View:
        return self.scope.view

    @property
    def seen(self) -> Array:
        return self.scope.seen

    def column(self, name: str) -> Array:
        if name not in self._columns:
            self._columns[name] = self.view.catalog.passages[name][self.at]
        return self._columns[name]

    def has(self, trait: int) -> Array:
        return (self.column("traits") & trait) > 0

    def has_role(self, role: str) -> Array:
        is_role: Array = self.column("role") == self.view.catalog.code(role)
        return is_role

    @cached_property
    def terms(self) -> Array:
        """A bit for each of the query's terms that a passage has."""
        bits: Array = self.keywords.found[self.at]
        return bits

    @cached_property
    def title_terms(self) -> Array:
        bits: Array = self.keywords.in_title[self.column("note")]
        return bits

    @cached_property
    def by_named_speaker(self) -> Array:
        named = np.zeros(len(self.at), bool)
        for name in self.query.speakers:
            named |= self.column("speaker") == self.view.catalog.code(name)
        return named

    @cached_property
    def own_note(self) -> Array:
        """The candidates' notes, numbered from 0."""
        return np.unique(self.column("note"), return_inverse=True)[1]

    @cached_property
    def keyword(self) -> Array:
        scores = self.keywords.scores[self.at]
        return scores / max(scores.max(initial=0), 1e-9)

    @cached_property
    def match(self) -> Array:
        """How well a passage answers by itself, from 0 to 1: what it can lend to those around it."""
        return _match(self.keyword, self.meaning * self.question.trust)

    @cached_property
    def share_of_words(self) -> Array:
        """How much of the question is in each passage, its note's title or its speaker's name."""
        spoken = np.where(self.by_named_speaker, np.uint32(self.query.names), np.uint32(0))
        return self.keywords.share(self.terms | self.title_terms | spoken, of_known=False, among=self.query.words)

    @cached_property
    def directions(self) -> tuple[Array, Array]:
        """The vectors of the candidates and of the passages before them, less what all candidates have in common."""
        vectors, texts = self.view.catalog.vectors, self.view.catalog.passages["text"]
        if self.question.vector is None or not len(self.at):
            return np.zeros((len(self.at), 1)), np.zeros((len(self.at), 1))
        own, before = (vectors.wholes(self.view.sql, texts[at]) for at in (self.at, self.neighbours(-1)))
        common = own.mean(axis=0)
        before[self.neighbours(-1) < 0] = common
        return unit(own - common), unit(before - common)

    @cached_property
    def is_abroad(self) -> bool:
        """Whether the models that were fitted on many languages judge these, and not those fitted on English."""
        if self.question.model == MULTILINGUAL or self.query.language.is_foreign:
            return True
        reads_other_languages = self.question.model not in ("", DEFAULT_MODEL)
        return reads_other_languages and 2 * int(self.has(traits.FOREIGN).sum()) > len(self.at)

    @cached_property
    def is_standing(self) -> Array:
        return standing(self.view, self.at)

    @cached_property
    def project(self) -> Array:
        """1 for what was said in the asker's project or one that they name, and -1 for what was said in another."""
        catalog, here = self.view.catalog, name_key(self.scope.request.viewer.place.project)
        projects = catalog.notes["project"][self.column("note")]
        meant = np.isin(projects, [catalog.code(name) for name in (here, *_named(catalog.projects, self.query.text))])
        return np.where(projects == 0, 0, np.where(meant, 1, -1 if here else 0))

    def neighbours(self, steps: int) -> Array:
        """The catalog position of the passage so many steps on, or -1 if there is none in scope."""
        if steps not in self._neighbours:
            self._neighbours[steps] = _step(self.view, self.seen, self.at, steps)
        return self._neighbours[steps]

    def item_before(self, item: Item) -> Item | None:
        previous = self.view.catalog.passages["previous"][item.position]
        return next(iter(load_items(self.view, [previous])), None) if previous >= 0 and self.seen[previous] else None

    def item_after(self, item: Item) -> Item | None:
        following = self.view.catalog.passages["next"][item.position]
        return next(iter(load_items(self.view, [following])), None) if following >= 0 and self.seen[following] else None

    def of(self, by_position: Mapping[int, float]) -> Array:
        """These values, in the order of the candidates."""
        return (
            np.array([by_position.get(at, 0.0) for at in self.at.tolist()]) if by_position else np.zeros(len(self.at))
        )

    def lent_by(self, steps: int, values: Array | None = None) -> Array:
        """For each candidate, the value of its neighbour `steps` later in the note, or earlier if that is negative.

        `values` are the candidates' matches unless given. A neighbour that is no candidate lends 0.
        """
        if steps not in self._lenders:
            order = np.argsort(self.at)
            self._lenders[steps] = np.append(order, -1)[positions_in(self.at[order], self.neighbours(steps))]
        lent: Array = np.append(self.match if values is None else values, 0)[self._lenders[steps]]
        return lent


def standing(view: View, at: Array) -> Array:
    """Whether each of these passages is a thought, or someone's own words on a rule, taste or limit."""
    catalog, passages = view.catalog, view.catalog.passages
    lays_down = (passages["traits"][at] & traits.LAYS_DOWN > 0) & (passages["role"][at] == catalog.code("user"))
    is_standing: Array = lays_down | (catalog.notes["importance"][passages["note"][at]] >= 0)
    return is_standing


def _match(keyword: Array, meaning: Array) -> Array:
    top = meaning.max(initial=0)
    if top <= 0:
        return keyword
    # Relative to the best, since how high a cosine runs depends on the question.
    blend: Array = 0.5 * keyword + 0.5 * np.clip(meaning / top * _STRETCH - (_STRETCH - 1), 0, 1)
    return blend


def _step(view: View, seen: Array, at: Array, steps: int) -> Array:
    following = view.catalog.passages["next" if steps > 0 else "previous"]
    for _ in range(abs(steps)):
        at = np.where(at >= 0, following[at], -1)
    return np.where((at >= 0) & seen[at], at, -1)


def _top(view: View, among: Array, scores: Array, count: int) -> Array:
    chosen: Array = among[best(scores + view.catalog.passages["tiebreak"][among], count)]
    return chosen


def gather(scope: Scope, query: Query, keywords: KeywordMatches, question: Meaning, limit: int) -> Candidates:
    view, seen = scope.view, scope.seen
    passages, vectors, vector = view.catalog.passages, view.catalog.vectors, question.vector

    def compare(at: Array) -> tuple[Array, Array, Array]:
        if vector is None:
            return np.zeros(len(at)), np.zeros(len(at)), np.zeros(len(at), np.intp)
        return vectors.similarities(view.sql, vector, passages["text"][at])

    seeds = _seeds(scope, query, keywords, vector, limit)
    found = Candidates(scope, query, keywords, question, seeds, *compare(seeds))
    order = best(found.match + found.column("tiebreak"), _SPREAD_FROM)
    strongest = dict(zip(seeds[order[:_LINKED_FROM]].tolist(), found.match[order].tolist(), strict=False))
    linked, about = linked_notes(view, strongest), about_entities(view, scope.visible, query.text, strongest)
    around = [_step(view, seen, seeds[order], steps) for steps in (-2, -1, 1, 2)]
    surveyed = survey(scope, query, list(strongest), about)
    around.append(np.array([at for at in (*about, *surveyed) if seen[at]], np.intp))
    if linked:
        around.append(_best_of_notes(view, seen, keywords, np.array(list(linked)), np.array(list(linked.values()))))
    added = np.setdiff1d(np.concatenate(around), np.append(seeds, -1))
    columns = zip((seeds, found.meaning, found.gist, found.best_piece), (added, *compare(added)), strict=True)
    at, meaning, gist, best_piece = map(np.concatenate, columns)
    return Candidates(scope, query, keywords, question, at, meaning, gist, best_piece, linked, about, surveyed)


def _seeds(scope: Scope, query: Query, keywords: KeywordMatches, vector: Floats | None, limit: int) -> Array:
    view, seen, passages = scope.view, scope.seen, scope.view.catalog.passages
    matching = np.flatnonzero(keywords.found > 0)
    seeds = [_top(view, matching, keywords.scores[matching], max(_BY_KEYWORD, 2 * limit))]
    if len(titled := np.flatnonzero(keywords.in_title)):
        seeds.append(_best_of_notes(view, seen, keywords, titled, keywords.share(keywords.in_title[titled])))
    for scores in (keywords.kind_scores, keywords.matter_scores):
        telling = np.flatnonzero(scores > 0)
        seeds.append(_top(view, telling, scores[telling] + standing(view, telling) / 4, _BY_ASSOCIATION))
    everything = np.flatnonzero(seen)
    scopes = [(everything, max(SHORTLIST, 10 * limit))]
    if scope.request.unasked:  # a rule is seldom much like the task that it bears on
        scopes.append((everything[standing(view, everything)], _STANDING))
    if query.periods:
        then = np.any(
            [(passages["at"] >= start) & (passages["at"] < end + _TOLD_WITHIN) for start, end in query.periods], 0
        )
        dated = np.flatnonzero(seen & then)
        seeds.append(_top(view, dated, keywords.scores[dated], _BY_TITLE_OR_DATE))
        scopes.append((dated, _BY_TITLE_OR_DATE))
    if vector is not None:
        are_near = view.catalog.vectors.nearest(vector, *((passages["text"][among], count) for among, count in scopes))
        for (among, count), is_near in zip(scopes, are_near, strict=True):
            near = among[is_near]
            seeds.append(_top(view, near, keywords.scores[near], 2 * count))  # a text can be in thousands of passages
    return np.unique(np.concatenate(seeds))


def _best_of_notes(view: View, seen: Array, keywords: KeywordMatches, notes: Array, strength: Array) -> Array:
    """Passages to stand for notes that were reached by title or link: the first of each, and any with a keyword."""
    passages = view.catalog.passages
    of_note = np.zeros(len(view.catalog.notes))
    of_note[notes] = strength
    lifted = of_note[passages["note"]]
    among = np.flatnonzero(seen & (lifted > 0) & ((passages["previous"] < 0) | (keywords.found > 0)))
    return _top(view, among, lifted[among] + 0.01 * keywords.scores[among], _BY_TITLE_OR_DATE)


def _named(projects: set[str], text: str) -> list[str]:
    """In full or, as people say "kestrel" for kestrel-shop, by a first part that is no everyday word."""
    words = set(re.findall(r"[\w-]+", name_key(text)))
    short = {word for word in words if len(word) > 3 and not is_everyday(word)}
    return [name for name in projects if name in words or re.split(r"[\W_]", name)[0] in short]

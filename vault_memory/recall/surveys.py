"""Questions that no one passage answers: the profile, the agenda, a day's doings, where things were left."""

from collections.abc import Iterable, Iterator

import numpy as np

from vault_memory.index import lookup
from vault_memory.index.arrays import Array
from vault_memory.index.lookup import NoteRow
from vault_memory.language.letters import fold
from vault_memory.language.pack import Language, WordSet
from vault_memory.policy import seeing
from vault_memory.recall import agenda, profile
from vault_memory.recall.items import load_items
from vault_memory.recall.known import Known
from vault_memory.recall.query import Query
from vault_memory.recall.request import Scope
from vault_memory.text import traits
from vault_memory.text.languages import language_of
from vault_memory.text.periods import day_named
from vault_memory.text.times import DAY, from_epoch
from vault_memory.text.words import content_words, straddles, without_phrases
from vault_memory.vault import kinds
from vault_memory.vault.links import name_key

Survey = dict[int, str]  # passages by position, in order, each with the words to show in place of its own, if any

_MOST = 80
_MESSAGES_READ = 300  # for the days that they name
_STILL_MEANT = 60 * DAY
_LAST_MESSAGES = 6
_FEWEST_WORDS = 3


def survey(scope: Scope, query: Query, strongest: list[int], about: dict[int, float]) -> Survey:
    """Empty for any other question. A search makes one only if it names nothing else to look for."""
    has_subject, cues = _has_subject(query), query.language.surveys
    if query.speakers or (has_subject and not scope.request.unasked):
        return {}
    found: Survey = {}
    if query.has(cues.about_me) or query.has(cues.my_wishes):
        found = _listed(_profile(scope, only_wishes=not query.has(cues.about_me)))
    elif _asks_for_doings(query):
        found = _listed(_doings(scope, query))
    elif resumes(query.text, scope.request.opens_conversation):
        found = _listed(_where_left(scope, strongest if has_subject else []))
    elif query.has(cues.agenda) or query.has(cues.tasks):
        found = _agenda(scope, tasks_first=query.has(cues.tasks))
    elif query.has(cues.all_about):
        found = _listed(at for at, sureness in about.items() if sureness == 1)
    return dict([(at, shown) for at, shown in found.items() if scope.seen[at]][:_MOST])


def is_the_whole_answer(query: Query, surveyed: Survey) -> bool:
    """Whether the question has no subject besides. Of a day on which nothing was said, the answer is nothing."""
    return not query.speakers and not _has_subject(query) and (bool(surveyed) or _asks_for_doings(query))


def _asks_for_doings(query: Query) -> bool:
    cues = query.language.surveys
    looks_ahead = query.has(cues.agenda) and not query.asks_past
    # Other packs know too few words of chatter to tell a subject by, and have a narrower cue instead.
    is_open = query.language.is_foreign or not _has_subject(query)
    return bool(query.periods) and query.has(cues.doings) and is_open and not looks_ahead


def _has_subject(query: Query) -> bool:
    if query.language.is_foreign:
        return bool(subject_words(query.undated, query.language))
    return not _no_subject(query.language).issuperset(query.terms.values()) and not _names_only_a_time(query)


def resumes(text: str, opens_conversation: bool) -> bool:
    """A bare "continue" does so only where there is nothing else to go on with."""
    cues = language_of(text).surveys
    return bool(cues.resumes.search(fold(text)) or (opens_conversation and cues.goes_on.fullmatch(fold(text))))


def subject_words(text: str, language: Language | None = None) -> list[str]:
    language = language or language_of(text)
    bland = _no_subject(language)
    words = content_words(without_phrases(text, bland), language)
    return [word for word in words if word not in bland and not straddles(word)]


def _no_subject(language: Language) -> WordSet:
    return language.surveys.words | language.questions.no_subject | language.words.small_talk


def _names_only_a_time(query: Query) -> bool:
    return bool(query.periods) and not subject_words(query.undated, query.language)


def _listed(positions: Iterable[int]) -> Survey:
    return dict.fromkeys(map(int, positions), "")


def _positions(scope: Scope, note: NoteRow) -> list[int]:
    rows = [passage.row for passage in lookup.passages_of(scope.view.sql, note.row)]
    return list(scope.view.catalog.passages.positions(rows).tolist())


def _newest_first(scope: Scope, mask: Array) -> Array:
    passages, among = scope.view.catalog.passages, np.flatnonzero(mask & scope.seen)
    ordered: Array = among[np.lexsort((passages["tiebreak"][among], -passages["at"][among]))]
    return ordered


def _own_messages(scope: Scope, *traits_needed: int) -> Array:
    """The asker's, but for those of other projects, that have one of the traits in each of these sums."""
    catalog, passages, viewer = scope.view.catalog, scope.view.catalog.passages, scope.request.viewer
    mask = seeing.own_words(catalog, viewer) & (passages["role"] == catalog.code("user"))
    if viewer.place.project:
        mask &= np.isin(catalog.notes["project"], [0, catalog.code(name_key(viewer.place.project))])[passages["note"]]
    for any_of in traits_needed:
        mask &= passages["traits"] & any_of > 0
    return _newest_first(scope, mask & (passages["traits"] & traits.NOT_OWN == 0))


def _profile(scope: Scope, only_wishes: bool) -> Iterator[int]:
    """The profile's lines, then what was said in the same vein and became no thought."""
    request = scope.request
    known = Known(scope.view, request.viewer, request.now)
    yield from scope.view.catalog.passages.positions([line.row for _, line in known.written_in(kinds.PROFILE)])
    lines = profile.lines(known, request.viewer.place.project or None)
    for line in [line for line in lines if line.is_a_wish or not only_wishes][:_MOST]:
        yield from _positions(scope, line.told.note)[:1]
    if not only_wishes:
        of_their_life = traits.LAYS_DOWN | traits.HAS_DONE | traits.TELLS_CHANGE
        yield from _own_messages(scope, traits.ABOUT_SELF, of_their_life)[:_MOST]
        return
    for said in load_items(scope.view, _own_messages(scope, traits.LAYS_DOWN)[:_MESSAGES_READ]):
        own = said.passage.own_text
        if not said.traits & traits.COMPLAINS and language_of(own).surveys.wishes.search(fold(own)):
            yield said.position


def _agenda(scope: Scope, tasks_first: bool) -> Survey:
    request, found = scope.request, Survey()
    known = Known(scope.view, request.viewer, request.now)
    coming, still_open = agenda.coming(known), agenda.still_open(known)
    for item in [*still_open, *coming] if tasks_first else [*coming, *still_open]:
        passages = lookup.passages_of(scope.view.sql, item.note.row)
        holding = next((passage for passage in passages if item.text[:20] in passage.text), passages[0])
        at = int(scope.view.catalog.passages.positions([holding.row])[0])
        line = agenda.line_of(item) if item.day or item.note.kind in kinds.THOUGHTS else f"[ ] {agenda.line_of(item)}"
        found[at] = f"{found[at]}; {line}" if at in found else line
    times = scope.view.catalog.passages["at"]
    meant = [at for at in _own_messages(scope, traits.COMMITS) if times[at] > request.now.timestamp() - _STILL_MEANT]
    dated = _naming_a_day_to_come(scope)
    return found | {at: "" for at in _listed([*meant, *dated] if tasks_first else [*dated, *meant]) if at not in found}


def _naming_a_day_to_come(scope: Scope) -> list[int]:
    """The soonest first. They need not have become thoughts."""
    passages, today = scope.view.catalog.passages, scope.request.now.date()
    said = lookup.passages(scope.view.sql, passages["id"][_own_messages(scope)[:_MESSAGES_READ]]).values()
    days = [(day_named(one.own_text[:500], from_epoch(one.at).date()), one.at, one.row) for one in said]
    ahead = sorted(dated for dated in days if dated[0] and dated[0] >= today)
    return list(passages.positions([row for *_, row in ahead]).tolist())


def _doings(scope: Scope, query: Query) -> Array:
    """Each note of that time in turn, so that a long one does not use up the room, and the assistant's words last."""
    catalog, passages = scope.view.catalog, scope.view.catalog.passages
    then = np.any([(passages["at"] >= start) & (passages["at"] < end) for start, end in query.periods], axis=0)
    then &= (passages["length"] >= _FEWEST_WORDS) & (passages["traits"] & traits.BOILERPLATE == 0)
    among = np.flatnonzero(then & scope.seen & (catalog.notes["importance"][passages["note"]] < 0))
    among = among[np.argsort(passages["note"][among], kind="stable")]
    notes = passages["note"][among]
    turn = np.arange(len(among)) - np.searchsorted(notes, notes)
    is_reply = passages["role"][among] == catalog.code("assistant")
    order = np.lexsort((passages["tiebreak"][among], -passages["at"][among], turn + _LAST_MESSAGES * is_reply))
    ordered: Array = among[order[:_MOST]]
    return ordered


def _where_left(scope: Scope, strongest: list[int]) -> list[int]:
    """The end and the start of the latest conversation: of those that match best, else of this project, else of all."""
    catalog, passages, request = scope.view.catalog, scope.view.catalog.passages, scope.request
    is_over = np.ones(len(catalog.notes), bool)
    is_over[
        catalog.notes.positions([note.row for note in lookup.notes_with_id(scope.view.sql, request.conversation)])
    ] = False
    said = scope.seen & (passages["role"] != 0) & is_over[passages["note"]]
    asked = said & (passages["role"] == catalog.code("user")) & (passages["length"] >= _FEWEST_WORDS)
    if not request.viewer.place.group:
        asked &= seeing.own_words(catalog, request.viewer)
    if request.viewer.place.project:
        asked &= catalog.notes["project"][passages["note"]] == catalog.code(name_key(request.viewer.place.project))
    matching = asked & np.isin(passages["note"], passages["note"][strongest[:3]])
    latest = _newest_first(scope, matching if strongest else asked)[:1]
    own = np.flatnonzero(said & np.isin(passages["note"], passages["note"][latest])).tolist()
    return [*reversed(own[-_LAST_MESSAGES:]), *own[:1]]

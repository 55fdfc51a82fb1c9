"""When a later statement updates the best hit, the later one goes first. No LLM, and no need for a sleep.

An update often shares few words with the question ("Where do we deploy?", "We migrated off AWS to Hetzner"), so it is
looked for from the old statement rather than from the question.
"""

import numpy as np

from vault_memory.index.arrays import Array, best
from vault_memory.models.embedder import Floats
from vault_memory.models.profiles import Profile
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item, load_items
from vault_memory.text import traits
from vault_memory.text.sentences import sentences
from vault_memory.text.updates import may_have_ended, names_in, same_subject
from vault_memory.text.words import rough_stems

_STATEMENT_CHARS = 300  # a longer passage of someone's document is no statement of the kind that gets updated
_RUNNERS_UP = 10
_SHORTLIST = 24
_READ_CLOSELY = 5
_LEAST_TRUST = 0.5
# The rest were tuned on tools/bench/data/facts.json. These two are multiples of the profile's `related`,
_RELATED, _RESTATED = 0.95, 1.6
# and these are shares of how well the old statement answers the question.
_ANSWERS_IN_PART, _ANSWERS_AS_WELL = 0.4, 0.8
_NEARLY_THE_STRONGEST = 0.85


def promote_updates(found: Candidates, items: list[Item], profile: Profile) -> None:
    if found.query.asks_past or found.query.periods:
        return
    statements = [
        item for item in items if not item.from_assistant and not item.traits & (traits.ONLY_ASKS | traits.NOT_OWN)
    ]
    if not statements:
        return
    old, *others = statements
    if not (old.passage.is_message or old.note.origin or len(old.passage.text) < _STATEMENT_CHARS):
        return
    if update := _find_update(found, old, others[:_RUNNERS_UP], profile):
        listed = next((item for item in items if item.position == update.position), update)
        if listed not in items:
            items.append(listed)
        first = items[0]
        listed.overtake(first if first.from_assistant and first.at < update.at else old, "updates an earlier hit")
        listed.relevance = old.relevance
        items.sort(key=lambda item: -item.score)


def _find_update(found: Candidates, old: Item, runners_up: list[Item], profile: Profile) -> Item | None:
    later = _said_since(found, old)
    runners_up = [item for item in runners_up if later[item.position]]
    view, vector = found.view, found.question.vector
    if vector is not None and found.question.trust >= _LEAST_TRUST:
        old_vector = view.catalog.vectors.piece(view.sql, view.catalog.passages["text"][old.position], old.piece)
        if old_vector is not None:
            listed = np.array([item.position for item in runners_up], np.intp)
            pool = np.union1d(listed, _changes_near(found, later, vector + old_vector / np.linalg.norm(old_vector)))
            return _by_meaning(found, old, old_vector, vector, pool, profile)
    changes = (item for item in runners_up if _may_update(item, old) and item.traits & traits.TELLS_CHANGE)
    return next((item for item in changes if 3 * len(old.stems & item.stems) >= len(old.stems) > 0), None)


def _said_since(found: Candidates, old: Item) -> Array:
    """A mask over what the same person has said or noted since."""
    catalog, passages = found.view.catalog, found.view.catalog.passages
    later: Array = found.seen & (passages["at"] >= old.passage.at)
    later &= (passages["user"] == passages["user"][old.position]) & (passages["role"] != catalog.code("assistant"))
    later &= passages["traits"] & traits.NOT_OWN == 0
    if old.passage.speaker:
        later &= (passages["speaker"] == passages["speaker"][old.position]) | (passages["speaker"] == 0)
    later[old.position] = False
    return later


def _changes_near(found: Candidates, later: Array, vector: Floats) -> Array:
    """The positions of the latest passages that tell of a change and are near this vector."""
    passages = found.view.catalog.passages
    changes = np.flatnonzero(later & (passages["traits"] & traits.TELLS_CHANGE > 0))
    near = changes[found.view.catalog.vectors.nearest(vector, passages["text"][changes], _SHORTLIST)]
    return near[best(passages["at"][near] + passages["tiebreak"][near] * 1e6, 2 * _SHORTLIST)]


def _by_meaning(
    found: Candidates, old: Item, old_vector: Floats, vector: Floats, pool: Array, profile: Profile
) -> Item | None:
    view, texts = found.view, found.view.catalog.passages["text"][pool]
    like_old, _, piece = view.catalog.vectors.similarities(view.sql, old_vector, texts)
    like_query = view.catalog.vectors.similarities(view.sql, vector, texts)[0]
    strength = (like_old + like_query) / 2
    worth = [
        at for at in best(strength, _READ_CLOSELY) if min(strength[at], like_old[at]) >= _RELATED * profile.related
    ]
    accepted: list[tuple[float, Item]] = []
    for at, new in zip(worth, load_items(view, pool[worth]), strict=False):
        new.piece = int(piece[at])
        if _updates(found, old, new, like_old[at] >= _RESTATED * profile.related, like_query[at]):
            accepted.append((float(strength[at]), new))
    strong = [new for value, new in accepted if value >= _NEARLY_THE_STRONGEST * accepted[0][0]]
    return max(strong, key=lambda new: (new.at, new.note.modified, new.passage.line), default=None)


def _updates(found: Candidates, old: Item, new: Item, is_very_alike: bool, like_query: float) -> bool:
    old_text, new_text, question = old.closest_piece, new.closest_piece, found.query.text
    if new.passage.others:
        new_text = " ".join(part for part in sentences(new.passage.own_text) if part in new_text)
    if (
        not new_text
        or not _may_update(new, old)
        or traits.is_question(new_text)
        or not same_subject(old_text, new_text, question)
    ):
        return False
    old_meaning = float(found.meaning[found.at == old.position][0])
    old_terms = found.keywords.found[old.position]
    has_the_terms = old_terms > 0 and found.keywords.found[new.position] & old_terms == old_terms
    if is_very_alike and has_the_terms and like_query >= _ANSWERS_AS_WELL * old_meaning:
        return True  # it needs no word of change: it says the same kind of thing, and answers as fully
    # "We ditched Jenkins" may be nothing like the question, but it names the old answer.
    old_answer = names_in(old_text) - rough_stems(question)
    names_old_answer = not old_answer.isdisjoint(names_in(new_text, openings_too=True))
    return traits.tells_change(new_text) and (like_query >= _ANSWERS_IN_PART * old_meaning or names_old_answer)


def _may_update(new: Item, old: Item) -> bool:
    return _is_later(new, old) and may_have_ended(old.at, new.closest_piece, new.at)


def _is_later(new: Item, old: Item) -> bool:
    if new.at != old.at:
        return new.at > old.at
    if new.note.row == old.note.row:
        return new.passage.is_message and new.passage.line > old.passage.line
    return bool(new.note.origin) and new.note.modified > old.note.modified  # both written within a second

"""When a later statement updates the best hit, the later one goes first. No LLM, and no need for a sleep.

An update often shares few words with the question ("Where do we deploy?", "We migrated off AWS to Hetzner"), so it is
looked for from the old statement rather than from the question.
"""

import re

import numpy as np

from vault_memory.index.arrays import Array, best
from vault_memory.models.embedder import Floats
from vault_memory.models.profiles import Profile
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item, load_items
from vault_memory.text import traits
from vault_memory.text.sentences import pieces
from vault_memory.text.words import rough_stems

_SHORTLIST = 24
_PEOPLE = re.compile(
    r"\b(?:wife|husband|partner|(?:girl|boy)?friend|mother|father|mum|mom|dad|parents|sister|brother|son|daughter"
    r"|aunt|uncle|cousin|niece|nephew|grand\w+|boss|colleague|neighbou?r)\b"
)


def promote_updates(found: Candidates, items: list[Item], vector: Floats | None, profile: Profile) -> None:
    if found.query.asks_past or found.query.periods:
        return
    statements = [item for item in items if not item.from_assistant and not item.traits & traits.ONLY_ASKS]
    if not statements or not (
        statements[0].passage.block or statements[0].note.origin or len(statements[0].passage.text) < 300
    ):
        return  # a passage of a long document is no statement of the kind that gets updated
    old = statements[0]
    update = _find_update(found, old, statements[1:], vector, profile)
    if update:
        listed = next((item for item in items if item.position == update.position), None)
        if not listed:
            items.append(update)
        ahead = items[0] if items[0].from_assistant and items[0].at < update.at else old
        (listed or update).move_to(ahead.score + 0.01, "updates an earlier hit")
        (listed or update).relevance = old.relevance
        items.sort(key=lambda item: -item.score)


def _find_update(
    found: Candidates, old: Item, others: list[Item], vector: Floats | None, profile: Profile
) -> Item | None:
    view, passages = found.view, found.view.catalog.passages
    later = found.seen & (passages["at"] >= old.passage.at) & (passages["user"] == passages["user"][old.position])
    later &= passages["role"] != view.catalog.code("assistant")
    if old.passage.speaker:
        later &= (passages["speaker"] == passages["speaker"][old.position]) | (passages["speaker"] == 0)
    later[old.position] = False
    pool = np.array([item.position for item in others[:10] if later[item.position]], np.intp)
    old_vector = (
        None
        if vector is None or found.trust < 0.5
        else view.catalog.vectors.piece(view.sql, passages["text"][old.position], old.piece)
    )
    if vector is None or old_vector is None:
        said = [item for item in others[:10] if later[item.position] and _is_later(item, old)]
        return next((item for item in said if _shares_words(old, item) and _tells_change(item.passage.text)), None)
    changes = np.flatnonzero(later & (passages["traits"] & traits.TELLS_CHANGE > 0))
    toward = vector + old_vector / np.linalg.norm(old_vector)
    near = changes[view.catalog.vectors.nearest(toward, passages["text"][changes], _SHORTLIST)]
    pool = np.union1d(pool, near[best(passages["at"][near] + passages["tiebreak"][near] * 1e6, 2 * _SHORTLIST)])
    like_old, _, piece = view.catalog.vectors.similarities(view.sql, old_vector, passages["text"][pool])
    like_query = view.catalog.vectors.similarities(view.sql, vector, passages["text"][pool])[0]
    return _choose(found, old, pool, like_old, like_query, piece, profile)


def _choose(
    found: Candidates, old: Item, pool: Array, like_old: Array, like_query: Array, piece: Array, profile: Profile
) -> Item | None:
    old_meaning = float(found.meaning[found.at == old.position][0])
    old_terms = found.keywords.found[old.position]
    strength = (like_old + like_query) / 2
    worth = [at for at in best(strength, 5) if min(strength[at], like_old[at]) >= 0.95 * profile.related]
    old_text = _piece(old, old.piece)
    accepted: list[tuple[float, Item]] = []
    for at, new in zip(worth, load_items(found.view, pool[worth]), strict=False):
        text, new.piece = _piece(new, piece[at]), int(piece[at])
        if not _is_later(new, old) or traits.is_question(text) or not same_subject(old_text, text, found.query.text):
            continue
        # With no word of change, it must say the same kind of thing and answer the question as fully.
        restates = like_old[at] >= 1.6 * profile.related and like_query[at] >= 0.8 * old_meaning
        restates &= old_terms > 0 and found.keywords.found[new.position] & old_terms == old_terms
        # "We ditched Jenkins" may be nothing like the question, but it names the old answer.
        names_old_answer = bool(_names(old_text) - rough_stems(found.query.text) & _names(text, anywhere=True))
        if restates or (_tells_change(text) and (like_query[at] >= 0.4 * old_meaning or names_old_answer)):
            accepted.append((float(strength[at]), new))
    strong = [new for value, new in accepted if value >= 0.85 * accepted[0][0]]
    return max(strong, key=lambda new: (new.at, new.note.modified, new.passage.line), default=None)


def _piece(item: Item, number: int) -> str:
    parts = pieces(item.passage.text)
    return parts[min(number, len(parts) - 1)]


def _is_later(new: Item, old: Item) -> bool:
    if new.at != old.at:
        return new.at > old.at
    if new.note.row == old.note.row:
        return bool(new.passage.block) and new.passage.line > old.passage.line
    return bool(new.note.origin) and new.note.modified > old.note.modified  # both written within a second


def _tells_change(text: str) -> bool:
    return bool(traits.CHANGE.search(text.lower()))


def _names(text: str, anywhere: bool = False) -> set[str]:
    """A capital that opens a sentence marks no name by itself."""
    return rough_stems(" ".join(re.findall(r"\b[A-Z]\w+" if anywhere else r"(?<=\w )[A-Z]\w+", text)))


def _shares_words(old: Item, new: Item) -> bool:
    return 3 * len(old.stems & new.stems) >= len(old.stems) > 0


def same_subject(old: str, new: str, question: str) -> bool:
    """ "I moved to Lisbon" does not update "My sister lives in Madrid", nor "Ben left" "Anna works here"."""
    if re.match(r"(?:he|she|they)\b", new, re.IGNORECASE):
        return True
    if set(_PEOPLE.findall(old.lower())) & set(_PEOPLE.findall(question.lower())) - set(_PEOPLE.findall(new.lower())):
        return False
    if (other := re.match(rf"(?:my|our) ({_PEOPLE.pattern})", new.lower())) and other[1] not in (
        old + question
    ).lower():
        return False
    asked_about = {stem for stem in _names(question) if len(stem) > 2} & rough_stems(old)
    return asked_about <= rough_stems(new)

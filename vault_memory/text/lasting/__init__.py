"""Finding what will last in a message, with no LLM. Each statement is a run of the speaker's words, verbatim.

A miss costs little, as the message itself is recalled too. Junk in someone's notes costs their trust.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from vault_memory.core.settings import MULTILINGUAL
from vault_memory.language import LANGUAGE
from vault_memory.text.attribution import LEFT_OUT
from vault_memory.text.languages import has_pack, language_of
from vault_memory.text.lasting import abroad, models
from vault_memory.text.lasting.features import of_clause
from vault_memory.text.lasting.models import Lasting
from vault_memory.text.lexicon import fitted
from vault_memory.text.secrets import MASK
from vault_memory.text.traits import is_question
from vault_memory.text.words import content_words

Embed = Callable[[list[str]], models.Floats | None]  # None if it cannot

_MAX_MESSAGE_CHARS = 2000  # longer ones are mostly pasted, and their "I" is someone else
_MAX_PER_MESSAGE = 5
_MAX_WORDS = 45
_STANDS_ALONE = 5  # words
_WORTH_A_VECTOR = -3.0  # log odds by words alone; below this, no vector would change the outcome
_IF_PLAIN = 2.0  # log odds. The examples are of chat, where tidy statements are rare
_IF_WIDENED = 4.0
_VECTOR_SHARE = 0.35
_LASTS, _LASTS_IF_PERSONAL = 0.4, 0.3
_GOES_ON = 0.2  # enough for a clause in one sentence with a lasting one


@dataclass
class _Clause:
    sentence: int
    start: int
    end: int
    features: set[str]
    log_odds: float
    bonus: float

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-self.log_odds - self.bonus))


def lasting_statements(messages: Sequence[str], embed: Embed | None = None, model: str = "") -> list[list[Lasting]]:
    """For each of the messages, which hold their speakers' own words only. `embed` gives the vectors of `model`."""
    readable = [
        text for text in dict.fromkeys(messages) if len(text) <= _MAX_MESSAGE_CHARS and has_pack(language_of(text))
    ]
    foreign = [text for text in readable if language_of(text).is_foreign]
    english = [text for text in readable if not language_of(text).is_foreign]
    found = _in_english(english, embed, model) | _abroad(foreign, embed if model == MULTILINGUAL else None)
    return [list({one.text: one for one in found.get(text, ())}.values())[:_MAX_PER_MESSAGE] for text in messages]


def _in_english(messages: list[str], embed: Embed | None, model: str) -> dict[str, list[Lasting]]:
    read = [(text, _clauses(text)) for text in messages]
    likely = [(text, clause) for text, own in read for clause in own if clause.log_odds > _WORTH_A_VECTOR]
    network = models.network_abroad("lasts") if model == MULTILINGUAL else models.network()
    is_known = embed and likely and model.removeprefix("sentence-transformers/") == network.model
    vectors = embed([text[clause.start : clause.end] for text, clause in likely]) if embed and is_known else None
    if vectors is not None:
        for (_, clause), by_meaning in zip(likely, network.log_odds(vectors).tolist(), strict=True):
            clause.log_odds += _VECTOR_SHARE * (by_meaning - clause.log_odds)
    return {text: list(_statements(text, own)) for text, own in read}


def _abroad(messages: list[str], embed: Embed | None) -> dict[str, list[Lasting]]:
    found = {}
    for text in messages:
        language = language_of(text)
        clauses = abroad.clauses_of(text, language)
        vectors = embed([text[one.start : one.end].strip() for one in clauses]) if embed and clauses else None
        found[text] = list(abroad.statements(text, language, clauses, vectors))
    return found


def _clauses(text: str) -> list[_Clause]:
    numbered = [(number, one) for number, own in enumerate(models.clauses_of(text, fitted()["gaps"])) for one in own]
    clauses, found = [clause for _, clause in numbered], []
    for at, (number, clause) in enumerate(numbered):
        features = of_clause(clauses, at)
        odds = models.log_odds(fitted()["lasts"], features)
        said = text[clause[0].start : clause[-1].end]
        is_plain = LANGUAGE.keeping.plainly_lasts.match(said) or LANGUAGE.standing.vital.search(said)
        found.append(_Clause(number, clause[0].start, clause[-1].end, features, odds, _IF_PLAIN if is_plain else 0))
    _join_widenings(text, found)
    return found


def _join_widenings(text: str, clauses: list[_Clause]) -> None:
    """In "No emoji. Ever." neither sentence is a rule alone, and together they plainly are."""
    for before, clause in pairwise(clauses):
        is_widening = LANGUAGE.keeping.widens_the_last.match(text[clause.start : clause.end])
        if is_widening and clause.sentence != before.sentence and not is_question(text[before.start : before.end]):
            clause.sentence = before.sentence
            clause.bonus = before.bonus = _IF_WIDENED


def _statements(text: str, clauses: list[_Clause]) -> Iterator[Lasting]:
    cues = LANGUAGE.keeping

    def goes_on(clause: _Clause) -> bool:
        said = cues.joins_on.sub("", text[clause.start : clause.end])
        is_request = said.endswith("?") or (cues.asks_for.match(said) and not cues.from_now_on.search(said))
        return clause.chance >= _GOES_ON and not is_request

    for (sentence, is_kept), neighbours in groupby(clauses, lambda clause: (clause.sentence, goes_on(clause))):
        run = list(neighbours)
        best, start = max(run, key=lambda clause: clause.chance), run[0].start
        before = [clause for clause in clauses if clause.sentence == sentence and clause.end <= start]
        if before and cues.describes_the_last.match(text, start):
            start = before[-1].start
        said = _without_task(cues.joins_on.sub("", text[start : run[-1].end].strip()))
        is_supposed = before and cues.supposes.search(text, before[-1].start, start)
        needed = _LASTS_IF_PERSONAL if _is_personal(said) else _LASTS
        if is_kept and best.chance >= needed and not is_supposed and _can_be_a_note(said):
            yield Lasting(said, models.type_of(best.features), best.chance)


def _without_task(said: str) -> str:
    """For "draft the mail, Ana signs all of these", where the model missed the gap."""
    cues, (task, _, rest) = LANGUAGE.keeping, said.partition(", ")
    is_one_off = cues.asks_for.match(task) and not (cues.from_now_on.search(task) or cues.from_now_on.match(rest))
    return cues.joins_on.sub("", rest) if is_one_off and len(rest.split()) >= _STANDS_ALONE else said


def _is_personal(said: str) -> bool:
    """A statement with no sign of whom or when it is for is more often a remark about the task in hand."""
    standing = LANGUAGE.standing
    signs = standing.of_myself, standing.vital, standing.constrains, LANGUAGE.keeping.from_now_on
    return any(cue.search(said) for cue in signs)


def _can_be_a_note(said: str) -> bool:
    is_whole = MASK not in said and LEFT_OUT not in said and not LANGUAGE.keeping.leans_on_talk.search(said)
    is_trouble = LANGUAGE.keeping.passing_trouble.search(said) and not LANGUAGE.standing.vital.search(said)
    says_enough = len(content_words(said)) >= (1 if _is_personal(said) else 2)
    return is_whole and says_enough and not (is_trouble or is_question(said)) and 2 <= len(said.split()) <= _MAX_WORDS

"""What will last in a message in a language with a pack, by the pack's cues and by a multilingual model's vectors.

No weight here is for a word, so a new pack needs no fitting.
"""

import math
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from vault_memory.language.letters import UNSPACED, fold
from vault_memory.language.pack import Language
from vault_memory.text.attribution import LEFT_OUT
from vault_memory.text.lasting import models
from vault_memory.text.lasting.models import Lasting
from vault_memory.text.lexicon import fitted_abroad
from vault_memory.text.secrets import MASK
from vault_memory.text.sentences import ends_in_abbreviation
from vault_memory.text.traits import is_question
from vault_memory.text.words import content_words, estimated_tokens

_SENTENCE = re.compile(r"¿?(?:[^.!?。！？\n¿]|(?<=\d)\.(?= ?\w)(?! (?-i:[A-Z]\w+ ))|\.(?=\w))+[.!?。！？]*")
_COMMA = re.compile(r"[,;](?= )|[，；、]|(?<=[^\0-\u2e7f]) (?=[^\0-\u2e7f])")
_SHORTEST_CLAUSE = 4  # tokens. Less is a name in apposition, or an item of a list
_FEWEST_TOKENS, _MOST_TOKENS = 4, 70
_LASTS, _GOES_ON = 0.62, 0.4
_STANDS_ALONE = 8  # tokens. A shorter clause is mostly a fragment, unless it has one of these signs
_SIGNS_OF_A_STATEMENT = ("plainly_lasts", "vital", "likes", "lays_down", "from_now_on", "tells_change", "names_day")
_IF_PLAIN = 1.0  # log odds
_IS_A_RULE = 0.5  # log odds. Above even, as a rule becomes a standing order


class Clause(NamedTuple):
    sentence: int
    start: int
    end: int
    signs: dict[str, float]


def clauses_of(text: str, language: Language) -> list[Clause]:
    found = []
    for number, (opens, closes) in enumerate(_sentence_spans(text, language)):
        for start, end in pairwise(_cuts(text, opens, closes, language)):
            if content_words(said := text[start:end].strip(), language):
                found.append(Clause(number, start, end, _signs(said, text[opens:closes], language)))
    return found


def _sentence_spans(text: str, language: Language) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for part in _SENTENCE.finditer(text):
        goes_on = spans and spans[-1][1] == part.start() and ends_in_abbreviation(text, *spans[-1], language)
        spans.append((spans.pop()[0] if goes_on else part.start(), part.end()))
    return spans


def _cuts(text: str, start: int, end: int, language: Language) -> list[int]:
    cues, cuts = language.keeping, [start]
    commas = [match.end() for match in _COMMA.finditer(text, start, end)]
    for at in sorted({*commas, *(match.start() for match in cues.breaks_before.finditer(text, start, end))}):
        is_long_enough = min(estimated_tokens(text[cuts[-1] : at]), estimated_tokens(text[at:end])) >= _SHORTEST_CLAUSE
        if is_long_enough and not cues.describes_the_last.match(text[at:end].lstrip()):
            cuts.append(at)
    return [*cuts, end]


def _signs(said: str, sentence: str, language: Language) -> dict[str, float]:
    keeping, statements, standing = language.keeping, language.statements, language.standing
    bare = keeping.joins_on.sub("", said)
    anywhere = {
        "plainly_lasts": keeping.plainly_lasts, "likes": keeping.likes, "from_now_on": keeping.from_now_on,
        "vital": standing.vital, "who_i_am": standing.who_i_am, "hedged": standing.hedged,
        "about_self": statements.about_self, "person": statements.person, "tells_change": statements.tells_change,
        "lays_down": statements.lays_down, "commits": statements.commits, "complains": statements.complains,
        "supposed": statements.no_lasting_change, "floating": language.calendar.floating,
        "recurs": language.calendar.recurs, "seeks_advice": language.questions.seeks_advice,
    }  # fmt: skip
    return {name: bool(cue.search(bare)) for name, cue in anywhere.items()} | {
        "asks_for": bool(keeping.asks_for.match(bare)),
        "opens_question": bool(language.questions.opens_question.match(fold(bare))),
        "is_question": is_question(bare),
        "in_question": is_question(sentence),
        "names_day": any(form.search(bare) for form in language.calendar.days_ahead),
        "number": bool(re.search(r"\d", bare)),
        "length": math.log(min(estimated_tokens(bare), 30) + 1) / 2,
    }


def statements(
    text: str, language: Language, clauses: list[Clause], vectors: models.Floats | None
) -> Iterator[Lasting]:
    """`vectors` are the clauses', by the multilingual model."""
    chances, rules = _chances(clauses, vectors)

    def goes_on(at: int) -> tuple[int, bool]:
        signs = clauses[at].signs
        is_request = signs["is_question"] or (signs["asks_for"] and not signs["from_now_on"])
        return clauses[at].sentence, chances[at] >= _GOES_ON and not is_request

    for (_, is_kept), neighbours in groupby(range(len(clauses)), goes_on):
        run = list(neighbours)
        said = text[clauses[run[0]].start : clauses[run[-1]].end].strip(" ,;，；、")
        said, chance = language.keeping.joins_on.sub("", said), max(chances[at] for at in run)
        has_a_sign = any(clauses[at].signs[name] for at in run for name in _SIGNS_OF_A_STATEMENT)
        stands_alone = has_a_sign or estimated_tokens(said) >= _STANDS_ALONE
        if is_kept and chance >= _LASTS and stands_alone and _can_be_a_note(said):
            is_liking = any(clauses[at].signs["likes"] for at in run)
            kind = "rule" if any(rules[at] for at in run) else "preference" if is_liking else "fact"
            yield Lasting(said, kind, chance)


def _chances(clauses: list[Clause], vectors: models.Floats | None) -> tuple[list[float], list[bool]]:
    """That each clause will last, and whether it would be a rule."""
    fitted, signs = fitted_abroad(), [clause.signs for clause in clauses]
    if vectors is not None:
        by_meaning = zip(*(models.network_abroad(name).log_odds(vectors) for name in ("lasts", "rule")), strict=True)
        signs = [own | {"lasts": lasts, "rule": rule} for own, (lasts, rule) in zip(signs, by_meaning, strict=True)]

    def odds(name: str, own: dict[str, float]) -> float:
        weights = fitted[f"{name} by signs" if vectors is None else f"{name} by signs and meaning"]
        return float(weights[models.BIAS] + sum(weights[sign] * value for sign, value in own.items()))

    rules = [odds("rule", own) > _IS_A_RULE and not own["person"] for own in signs]
    return [1 / (1 + math.exp(-odds("lasts", own) - _bonus(own))) for own in signs], rules


def _bonus(signs: dict[str, float]) -> float:
    """The examples are of chat, where tidy statements are rare."""
    is_vital = signs["vital"] and (signs["about_self"] or signs["person"])
    says_so = is_vital or (signs["plainly_lasts"] and signs["who_i_am"])
    is_asserted = not (signs["in_question"] or signs["hedged"] or signs["supposed"])
    return _IF_PLAIN if says_so and is_asserted else 0


def _can_be_a_note(said: str) -> bool:
    says_enough = estimated_tokens(said) >= _FEWEST_TOKENS and (bool(UNSPACED.search(said)) or len(said.split()) > 1)
    return says_enough and MASK not in said and LEFT_OUT not in said and estimated_tokens(said) <= _MOST_TOKENS

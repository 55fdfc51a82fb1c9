"""How much a lasting statement matters, and whether it is safe to act on unasked."""

from vault_memory.language import LANGUAGE
from vault_memory.language.pack import Standing
from vault_memory.text.languages import language_of

# Values of `confidence`. Only a person gives the highest.
UNSURE, LEAST_FOR_PROFILE, PLAINLY_SAID, CONFIRMED = 0.5, 0.7, 0.9, 1.0

WISHES = ("rule", "preference")  # types of thought
TO_CONFIRM = "to-confirm"  # the tag of a rule from imported history, which may be years out of date

_BY_TYPE = {"rule": 0.8, "preference": 0.6, "decision": 0.6}
_USUAL = 0.5


def importance_of(text: str, type: str) -> float:
    """From 0 to 1, for a thought that no LLM or person has rated."""
    cues, by_tie = language_of(text).standing, language_of(text).people.by_tie
    by_words = ((cues.vital, 1.0), (cues.who_i_am, 0.8), (cues.constrains, 0.7), (by_tie, 0.6))
    return max([_BY_TYPE.get(type, _USUAL), *(rating for cue, rating in by_words if cue.search(text))])


def is_instruction(text: str) -> bool:
    """Whether a preference, or a note that another memory wrote, tells an assistant what to do."""
    return bool(LANGUAGE.standing.instructs.search(text))


def is_of_manner(text: str) -> bool:
    """Whether a preference is about how an assistant writes or works, and so bears on any task."""
    cues = language_of(text).standing
    return bool(cues.of_manner.search(text) or cues.holds_everywhere.search(text))


def is_risky(text: str) -> bool:
    """Whether it loosens a safeguard, or says where money or mail is to go."""
    language = language_of(text)
    return _is_risky(text, LANGUAGE.standing) or (language is not LANGUAGE and _is_risky(text, language.standing))


def _is_risky(text: str, cues: Standing) -> bool:
    loosens = any(not cues.tightens.search(text, 0, match.start()) for match in cues.loosens_safeguard.finditer(text))
    return loosens or bool(cues.names_payee.search(text))

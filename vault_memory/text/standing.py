"""How much a lasting statement matters, and whether it is safe to act on unasked."""

from vault_memory.language import LANGUAGE

# Values of `confidence`. Only a person gives the highest.
UNSURE, LEAST_FOR_PROFILE, PLAINLY_SAID, CONFIRMED = 0.5, 0.7, 0.9, 1.0

WISHES = ("rule", "preference")  # types of thought

_CUES = LANGUAGE.standing
_BY_TYPE = {"rule": 0.8, "preference": 0.6, "decision": 0.6}
_USUAL = 0.5


def importance_of(text: str, type: str) -> float:
    """From 0 to 1, for a thought that no LLM or person has rated."""
    by_words = ((_CUES.vital, 1.0), (_CUES.who_i_am, 0.8), (_CUES.constrains, 0.7), (LANGUAGE.people.by_tie, 0.6))
    return max([_BY_TYPE.get(type, _USUAL), *(rating for cue, rating in by_words if cue.search(text))])


def is_risky(text: str) -> bool:
    """Whether it loosens a safeguard, or says where money or mail is to go."""
    loosening = _CUES.loosens_safeguard.finditer(text)
    loosens = any(not _CUES.tightens.search(text, 0, match.start()) for match in loosening)
    return loosens or bool(_CUES.names_payee.search(text))

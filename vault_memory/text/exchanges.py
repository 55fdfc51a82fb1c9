"""What lasts of an exchange rather than of one message: a proposal that was accepted, and a fix that worked."""

import re

from vault_memory.language import LANGUAGE
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import is_question
from vault_memory.text.words import rough_stems, shortened

_CUES = LANGUAGE.keeping
_ANSWER_CHARS = 300  # a longer message has moved on to something else
_REPLY_CHARS = 4000
_SENTENCE_CHARS = 240
_PROBLEM_CHARS = 140
_FENCED = re.compile(r"```\w*\n(.*?)```", re.DOTALL)
_MARKUP = re.compile(r"^(?:[-*]|\d+[.)]) |\*\*")
_LEAST_STEMS = 2
_ADVICE_SENTENCES = 3  # in a longer reply, the first need not be the advice


def _prose(reply: str) -> list[str]:
    return [_MARKUP.sub("", sentence) for sentence in sentences(_FENCED.sub("\n", reply[-_REPLY_CHARS:]))]


def _opening(answer: str) -> str:
    return re.split(r"(?<=[.!?])\s|\n", answer.strip())[0] if len(answer) <= _ANSWER_CHARS else ""


def agreed(reply: str, answer: str) -> str:
    """The assistant's words for the course that the answer takes up, with their reason. Empty if it takes none."""
    opening = _opening(answer)
    if is_question(opening):
        return ""
    if (pick := _CUES.picks.search(opening)) and (chosen := _picked(reply, pick[pick.lastindex or 0])):
        return chosen
    is_settled = _settles(answer)
    if not is_settled and (not _CUES.accepts.match(opening) or _CUES.has_reservation.search(opening)):
        return ""
    said = _prose(reply)
    proposing = [at for at, sentence in enumerate(said) if _is_proposal(sentence)]
    if is_settled and not proposing and 0 < len(said) <= _ADVICE_SENTENCES and not _CUES.leaves_a_choice.search(reply):
        proposing = [0]
    if not proposing or (_CUES.offers_a_step.search(said[-1]) and len(rough_stems(said[-1])) > _LEAST_STEMS + 1):
        return ""  # then the yes is to that offer
    at = next((at for at in proposing if not is_question(said[at])), proposing[-1])
    reasons = [sentence for sentence in said[at + 1 : at + 2] if _CUES.gives_reason.match(sentence)]
    return _CUES.agreed.format(" ".join(shortened(sentence, _SENTENCE_CHARS) for sentence in [said[at], *reasons]))


def _settles(answer: str) -> bool:
    plain = (one for one in sentences(answer[:_ANSWER_CHARS]) if not is_question(one))
    return any(_CUES.settles.search(one) and not _CUES.has_reservation.search(one) for one in plain)


def _is_proposal(sentence: str) -> bool:
    is_open = _CUES.offers_a_step.search(sentence) or _CUES.leaves_a_choice.search(sentence)
    return bool(_CUES.proposes.search(sentence)) and not is_open and len(rough_stems(sentence)) > _LEAST_STEMS


def _picked(reply: str, choice: str) -> str:
    """For "cents it is": the choice, with what the assistant said for it."""
    wanted = rough_stems(choice)
    about = [sentence for sentence in _prose(reply) if wanted and wanted <= rough_stems(sentence)]
    if not about or _CUES.leans_on_talk.search(choice):
        return ""
    reason = max(reversed(about), key=lambda one: (not is_question(one), not _CUES.leaves_a_choice.search(one)))
    return _CUES.agreed.format(f"{choice}. {shortened(reason, _SENTENCE_CHARS)}")


def says_it_failed(answer: str) -> bool:
    return bool(_CUES.it_failed.search(answer[:_ANSWER_CHARS]))


def fixed(problem: str, reply: str, answer: str) -> str:
    """The problem with its remedy, if the user's answer says that the reply worked. Else empty."""
    opening = _opening(answer)
    worked = _CUES.it_worked.search(opening)
    if not worked or is_question(opening) or _CUES.has_reservation.search(opening[: worked.end()]):
        return ""
    troubles = [line for line in sentences(problem[:_REPLY_CHARS].replace("```", "\n")) if _CUES.trouble.search(line)]
    commands = ["; ".join(block.strip().splitlines()) for block in _FENCED.findall(reply)[:1]]
    advice = " ".join([sentence for sentence in _prose(reply) if not is_question(sentence)][:3])
    remedy = [shortened(advice, _SENTENCE_CHARS), *(f"`{one}`" for one in commands if len(one) <= _SENTENCE_CHARS)]
    if not troubles or not any(remedy) or says_it_failed(problem):
        return ""
    return _CUES.fixed.format(shortened(" ".join(troubles[:2]), _PROBLEM_CHARS), " ".join(remedy).strip())

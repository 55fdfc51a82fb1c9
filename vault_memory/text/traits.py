"""What kind of utterance a text is, by English cues. Other languages simply get fewer of them."""

import re

from vault_memory.text.sentences import sentences
from vault_memory.text.times import MONTHS

ENDS_ASKING = 1
ONLY_ASKS = 2
TELLS_TIME = 4
TELLS_CHANGE = 8
ABOUT_SELF = 16

_WEEKDAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_TIME = re.compile(
    rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|lately|since|{_WEEKDAYS}|(?:19|20)\d\d"
    rf"|{'|'.join(month for month in MONTHS if month != 'may')}|the other day|for \w+ (?:years|months|weeks)"
    r"|(?:last|next|this|past) "
    r"(?:night|morning|week|weekend|month|year|summer|winter|spring|fall|autumn|fri|sat|tues))\b"
)
CHANGE = re.compile(
    r"\b(?:now|nowadays|no longer|any ?more|these days|instead|from now on|actually|correction|turns out|as of|new"
    r"|moved|switched|changed|migrated|renamed|replaced|upgraded|downgraded|updated|raised|lowered|increased|reduced"
    r"|dropped|pushed|postponed|rescheduled|extended|cancell?ed|transferred|relocated|quit|stopped|gave up|given up"
    r"|left|sold|closed|ditched|swapped|traded|started|joined|became|promoted|retired|graduated|broke up|divorced"
    r"|got (?:married|engaged|rid)|took over|taken over|went (?:up|down|back)|cut (?:back|down)"
    r"|re(?:installed|wrote))\b"
    r"|\b(?:(?:'m|is|are|'s|'re) (?:down|up) to|gave (?:\w+ ){1,3}away|no more|upped|bumped|got an?)\b"
    r"|现在|不再|搬到|改成|改用|换成|换了"
)
NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|nor|without|none|nothing|dont|doesnt|cant)\b|n['’]t\b|[不没]")
_SELF = re.compile(r"\b(?:i|my|we|our|me)\b|我")


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !\"')”").endswith(("?", "？"))


def traits_of(text: str) -> int:
    parts = sentences(text[:2000])
    told = " ".join(part for part in parts if not is_question(part)).lower()
    found = {
        ENDS_ASKING: is_question(text[-20:].strip()),
        ONLY_ASKS: bool(parts) and not told,
        TELLS_TIME: _TIME.search(told),
        TELLS_CHANGE: CHANGE.search(told),
        ABOUT_SELF: _SELF.search(told),
    }
    return sum(trait for trait, present in found.items() if present)

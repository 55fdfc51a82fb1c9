"""English cues for checking what an LLM wrote against what was said."""

import re

from vault_memory.language.english.calendar import NUMBERS, WEEKDAY
from vault_memory.language.english.people import TIE
from vault_memory.language.pack import Claims, Cue, words

_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_OPPOSITES = """son daughter, wife husband, boyfriend girlfriend, grandson granddaughter, niece nephew, before after
    , morning evening, left right, bought sold, minimum maximum, older younger, accepted declined, accepted rejected
    , passed failed, enabled disabled, increased decreased, raised lowered, open closed, light dark, long short
    , formal informal, formal casual, metric imperial, celsius fahrenheit, lent borrowed, north south, east west"""
_FROM_NOW = (
    r"tomorrow|tmrw|yesterday|tonight|today|ago|(?:next|last|this) \w+|in (?:\w+ ){1,3}(?:day|week|month|year)s?"
)

CLAIMS = Claims(
    numbers={word: number for number, word in enumerate([*NUMBERS, *_TEENS.split()])}
    | {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
    | {"hundred": 100, "thousand": 1000, "million": 1_000_000},
    loose_numbers={word: number for number, word in enumerate(_ORDINALS.split(), 1)}
    | dict.fromkeys(("twice", "twins", "twin", "both", "couple", "pair", "fortnight", "fortnightly", "other"), 2)
    | {"k": 1000, "grand": 1000, "m": 1_000_000, "dozen": 12, "noon": 12, "half": 30, "decade": 10, "thirtieth": 30}
    | {"triplets": 3, "fiver": 5, "tenner": 10},
    counts_from_now=Cue(rf"\b(?:{_FROM_NOW})\b", flags=re.IGNORECASE),
    relative_time=Cue(
        rf"\b(?:{_FROM_NOW}|{WEEKDAY}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun|weekend|fortnight|end of|start of"
        r"|christmas|xmas|boxing day|new years?|easter|halloween|thanksgiving|valentines?|years"
        r"|the \d+(?:st|nd|rd|th))\b",
        flags=re.IGNORECASE,
    ),
    plainly_known=Cue(r"\b(?:the|my|is|are|i['’]m|user|with|have|for)\b", flags=re.IGNORECASE),
    denies=Cue(
        r"\b(?:not|no|never|cannot|neither|nor|without|none|nothing|nobody|(?:do|does|did|ca|wo|is|are|has|have)nt"
        r"|instead of|rather than|un(?:able|available))\b|\b\w+n['’]t\b",
        flags=re.IGNORECASE,
    ),
    is_against=Cue(
        r"\b(?:hate[sd]?|dislikes?|detests?|loathes?|avoid\w*|stop(?:s|ped)?|quit|g[ai]ven? up|forbid\w*|ban(?:s|ned)?"
        r"|refus\w+|reject\w*|ditch\w*|dropp\w+|cancell?ed|called off|lacks?|exclud\w+|omit\w*|skip\w*|used to"
        r"|out of the question|away from|former(?:ly)?|previously)\b",
        flags=re.IGNORECASE,
    ),
    may_be_against=Cue(r"\b(?:allerg\w+|intoleran\w+|free|off|sensitive|afraid|fear)\b", flags=re.IGNORECASE),
    no_denial=Cue(
        r"^\W*(?:no|nope|nah)\b[,.!]|\bno (?:more|later|less) than\b|\bnot (?:only|bad)\b", flags=re.IGNORECASE
    ),
    denial_ends=Cue(
        r"[,;:.!?()—–] | - |\b(?:but|because|cos|so|since|as|and|only|just|unless|until)\b",
        r"(?<!\bdo )(?<!\bdoes )(?<!\bis )(?<!\bam )(?<!['’]m )(?<!\bim )(?<!\bare )(?=\bnot\b)",
        r"(?=\b(?:instead of|rather than|without)\b)",
        flags=re.IGNORECASE,
    ),
    preferred_to=Cue(r"(\bprefers? (?:[\w-]+ ){1,4}?)(?:to|over) ", flags=re.IGNORECASE),
    refuses=Cue(r"\W*(?:no|nope|nah|not really|never)\b", flags=re.IGNORECASE),
    direction=Cue(r"\b(from|to) (?:the )?(\w+)"),
    opposites=tuple(map(words, _OPPOSITES.split(","))),
    new_subject=Cue(
        r"[.;!?] |, (?![^,]{1,20},)|\b(?:but|and(?! (?:her|his|their) )|so|because|while|whereas)\b",
        flags=re.IGNORECASE,
    ),
    further_fact=Cue(r"[.;] |,? and (?=(?:i|we|my|our|is|am|are|has|have|work|live|drive|own|use|\w+s)\b \w)"),
    about_speaker=Cue(r"(?:i|im|ive|(?:the )?user(?!['’]s))\b", flags=re.IGNORECASE),
    reports=Cue(r"^(?:the )?user (?:says|said|notes|mentions|reports)(?: that)? ", flags=re.IGNORECASE),
    about_other=Cue(rf"(?:my|our|their|(?:the )?user['’]s) (?:\w+ )?{TIE}\b", flags=re.IGNORECASE),
    is_shared=Cue(r"\b(?:and (?:i|me)|me and|we|both)\b", flags=re.IGNORECASE),
)

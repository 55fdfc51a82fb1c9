"""English for comparing two statements: an LLM's with what was said, or one note's with another's.

Each way of putting a fact has the one form in which it is compared, and they apply in order. Only wordings that mean
the same belong here: "love" is not "like", and "have a flat" is not "own a flat".
"""

import re

from vault_memory.language.english.calendar import MONTHS, NUMBERS, WEEKDAY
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
_MONTH = "|".join(MONTHS)
_USER = r"(?:the )?user"
_ADVERB = r"(?:(?:always|usually|typically|normally|often|never|also|really|still|currently|generally) )?"
# An assistant's note often leaves the user out: "Works nights", "Sister lives in Perth".
_OPENING_VERB = (
    r"(?:is|has|does|was|can|cannot|can't|doesn't|lives|resides|works|likes|loves|enjoys|prefers|dislikes|hates|wants"
    r"|uses|owns|drives|speaks|takes|drinks|eats|plays|teaches|studies|follows|wears|pays|goes|reports to|banks with"
    r"|grew|gave up|quit|graduated|moved|studied)"
)
_OWN_THING = (
    r"(?:wife|husband|partner|spouse|son|daughter|mother|father|mum|mom|dad|sister|brother|birthday|favou?rite|manager"
    r"|boss|dentist|doctor|employer|dog|cat|car|shoe size|blood type|time ?zone|native language|rent|editor)"
)
_END = r"(?=\W*$)"

_NAME = r"(?-i:[A-Z])[\w.]+(?: (?-i:[A-Z])\w+){0,2}"
_MINE = rf"(?:my|{_USER}'s)"

_SUBJECTS = {
    rf"^((?:on|in|at|every|since|for|during) [^,]{{2,40}}?),? ((?:i|we|{_USER}) [^,]+?)\W*$": r"\2 \1",
    rf"^({_NAME}), ({_MINE} \w+), ": r"\2 \1 ",
    rf"^({_NAME}) is ({_MINE} \w+(?: \w+)?)\W*$": r"\2 is \1",
    rf"^((?:{_USER}|{_OPENING_VERB}) .*)\btheir\b": r"\1my",
    rf"^{_USER}'s |(?<= )the user's ": "my ",
    rf"^{_USER} (?={_ADVERB}(?:[a-z]+s|[a-z]+ed|{_OPENING_VERB})\b)|^(?={_ADVERB}{_OPENING_VERB} [^?]*$)": "I ",
    rf"^(?={_OWN_THING}\b[\w' ]{{0,20}} (?:is|has|lives|works)\b)": "my ",
    r"^i is\b|^i'm\b": "I am",
    r"^i has\b": "I have",
    r"^i does(?:n't| not)\b|^i don't\b": "I do not",
    rf"^(i {_ADVERB}[a-z]{{2,}})ies\b": r"\1y",
    rf"^(i {_ADVERB}(?!was|always|sometimes))(?:([a-z]*(?:ch|sh|ss|x|o))es|([a-z]+[^\Ws])s)\b": r"\1\2\3",
    r"^never\b|^don't\b": "do not",
}
_VALUES = {
    rf"\b(?:the )?(\d\d?)(?:st|nd|rd|th)?(?: of)? ({_MONTH})\b": r"\1 \2",
    rf"\b({_MONTH}) (?:the )?(\d\d?)(?:st|nd|rd|th)?\b(?![:.]\d),?": r"\2 \1",
    r"(?<=\d),(?=\d{3}\b)": "",
    r"\b(\d+) ?([ap])\.?m\b": r"\1 \2m",
    r"\b(\d+)(?-i:(mg|ml|kg|km|cm|lbs?|GB|TB))\b": r"\1 \2",
    r"\b(?:daily|once a day)(?=\W*$| at | in | with | for )": "every day",
    r"\b(week|month|year)ly(?=\W*$| at | on )": r"every \1",
    r"(?<=\d )a (?=day|week|month|year|hour)": "per ",
    r"\btime zone\b": "timezone",
    r"\b(\d+)[- ]years?[- ]old\b": r"\1 years old",
    r"\bnew york city\b": "NYC",
    r"\b(?:the )?united kingdom\b": "the UK",
    r"\b(?:the )?(?:united states|usa)\b": "the US",
    r"(?<='s) (?:disease|syndrome)\b": "",
}
_RELATIONS = {
    r"^i work (?:at|for) (.+?) as (an? .+?)\W*$": r"I am \2 at \1",
    r"^i (?:work|am employed) as\b": "I am",
    r"^i (?:work for|am employed (?:at|by))(?= (?-i:[A-Z]))|^my employer is\b": "I work at",
    r"\bis employed (?:at|by)\b|\bworks for(?= (?-i:[A-Z]))": "works at",
    r"\bworks as(?= an? )": "is",
    r"\b(works?) (?:the )?(night|day|weekend)(?:s| shifts?)\b": r"\1 \2s",
    r"\b(works?) remotely\b": r"\1 from home",
    r"^i report to\b": "my manager is",
    r"^i bank with\b": "my bank is",
    r"^my car is(?= an? )|^the car i drive is\b": "I drive",
    r"^i (?:have|own) an? ((?:[\w-]+ ){1,3})(?:named|called|whose name is) ": r"my \1is ",
    r"^i own(?= (?:an?|one|two|three) (?:dog|cat|pupp|kitten))": "I have",
    r"^i am the owner of\b": "I own",
    r"^i am the founder of\b": "I founded",
    r"^i am an? ((?:\w+ ){1,3})teacher\b": r"I teach \1",
    r"^i am an? ((?:\w+ ){1,3})student\b": r"I study \1",
    r"^i am studying\b": "I study",
    r"\b(?:resides|is living) in\b": "lives in",
    r"^i (?:reside|am living|am based) in\b|^my home is in\b": "I live in",
    r"^i was (?:raised|brought up) in\b": "I grew up in",
    rf"^i was born on (\d+ (?:{_MONTH})){_END}": r"my birthday is \1",
    rf"^my (?:native|first) language is (\w+){_END}": r"I am a native \1 speaker",
    r"^i (?:follow|eat|keep|am on) an? ([\w-]+) diet\b": r"I am \1",
    r"\b(?:have|suffer from) (type \d )?diabetes\b": r"am \1diabetic",
    r"\b(?:have|suffer from) asthma\b": "am asthmatic",
    rf"\bhave (?:an? )?(\w+) intolerance{_END}": r"am \1 intolerant",
    rf"\bhas (?:an? )?(\w+) intolerance{_END}": r"is \1 intolerant",
    r"^i have no\b|^i do not have any\b": "I do not have",
    r"\bhas no\b|\bdoes not have any\b": "does not have",
    r"\b(sav(?:e|es|ing)) up\b": r"\1",
    r"^i (?:cycle|bike|ride a bike) to work\b": "I commute by bike",
    r"^i (?:take|catch) the (train|bus|tram|subway|ferry) to work\b": r"I commute by \1",
    r"^i am an? ((?:\w+ ){1,3})fan\W*$": r"I am a fan of \1",
    r"\bhave a fear of\b|\bam (?:scared|frightened) of\b": "am afraid of",
    r"^i (?:gave up|stopped)(?= \w+ing\b)": "I quit",
    r"^i (?:want|prefer|like) to be (?:called|addressed as)\b|^i go by(?= (?-i:[A-Z]))": "I answer to",
    r"^i dislike\b": "I do not like",
    r"^i (?:enjoy|am fond of|am a fan of)\b": "I like",
    r"^i (?:prefer|have a preference for)\b(?!.*\b(?:to|over|than)\b)": "I like",
    r"^(i prefer \w+(?: \w+)?) (?:to|rather than) ": r"\1 over ",
    r"^i (?:do not know how|am (?:not |un)able) to\b": "I cannot",
    r"^i (?:know how|am able) to\b": "I can",
    r"^i wear (?:a )?size (\S+) shoes?\b": r"my shoe size is \1",
    r"^i pay (.+) (?:in|for) rent\W*$": r"my rent is \1",
    r"^i use (.+) as my (.+?)\W*$": r"my \2 is \1",
    r"^we use (.+) as our (.+?)\W*$": r"our \2 is \1",
    r"\b(?:is|are) (?:built|based) (?:with|using)\b": "is built on",
    r"\bis using\b": "uses",
    r"\b(?:am|are) using\b": "use",
    r"\b(?:implemented|coded|programmed) in\b": "written in",
    r"\b(?:takes place|is held|happens|falls|is scheduled)(?= (?:at|on|every|in) )": "is",
}

REWORDINGS = tuple(
    (Cue(pattern, flags=re.IGNORECASE), form) for pattern, form in (_SUBJECTS | _VALUES | _RELATIONS).items()
)

"""Finding lasting statements with no LLM: whole sentences, on strong English cues. A miss costs little, as the
message itself is recalled too; junk in someone's notes costs their trust."""

import re

from vault_memory.text.secrets import MASK
from vault_memory.text.sentences import sentences
from vault_memory.text.times import MONTH
from vault_memory.text.traits import is_question

_MAX_MESSAGE_CHARS = 2000  # longer ones are mostly pasted, and their "I" is someone else
_MAX_PER_MESSAGE = 3
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_RELATIVE = (
    r"(?:wife|husband|partner|fianc[ée]e?|(?:girl|boy)friend|mother|father|mum|mom|dad|parents|sister|brother|son"
    r"|daughter|kids|children|niece|nephew|grand(?:mother|father|ma|pa|son|daughter)|boss|manager|dog|cat|doctor|dentist)"
)
_AM = r"i(?:'m| am)(?: (?:also|actually|currently|now|still|not|no longer))*"
_I = r"(?:i|we)(?: (?:also|actually|currently|now|still|really|mostly|mainly|only|generally|absolutely|do|don't|do not|no longer))*"
_HAVE = r"(?:i|we)(?:'ve| have)?(?: (?:also|actually|just|recently|finally|already))*"

LEAD_IN = re.compile(
    r"^(?:(?:by the way|btw|fyi|also|and|but|so|oh|well|yes|yeah|no|ok|okay|actually|anyway|personally|hi|hello|hey"
    r"|for (?:context|the record|reference)|just so you know|note|update|correction|yesterday|today|last \w+)[,:!]? +)+",
    re.IGNORECASE,
)
_CUES = {
    "fact": (
        r"(?:please )?(?:remember|keep in mind|note|don't forget)(?: that|:|,)? (?!to\b|when\b|how\b|what\b|the time\b)\w+ \w+",
        r"(?:my name is|call me|my pronouns are) ",
        rf"{_AM} (?:allergic|(?:lactose|gluten)[ -]\w+|(?:a )?(?:vegetarian|vegan|pescatarian)|diabetic|c[o]?eliac|asthmatic"
        r"|colou?r ?blind|(?:left|right)-handed|married|divorced|single|pregnant|retired|(?:originally )?from|based in"
        r"|\d+ years old|an? \d+-year-old)\b",
        rf"{_AM} an? (?!bit|little|lot|tad|few)(?:[\w-]+ ){{0,3}}(?:\w{{3,}}(?:er|or|ist|ian|ant|ent)|nurse|chef|architect|analyst|fan of)\b",
        rf"{_I} (?:live (?:in|near|with|on)|work (?:at|as|for|in|from|remotely)|study|teach|speak|own|drive an?|bank with|rent an?|deploy (?:to|on)|use) ",
        r"i (?:was born|grew up|was diagnosed with|graduated (?:from|with|in)|majored in) ",
        rf"{_HAVE} (?:moved|relocated) (?:to|from) (?-i:[A-Z])",
        rf"{_HAVE} (?:got (?:married|engaged|promoted)|adopted an?\w*|(?:quit|stopped|gave up) \w+ing|started a new job)\b",
        rf"{_I} have (?:an?|one|two|three|four|five|\d) (?:[\w-]+ ){{0,2}}(?:{_RELATIVE}s?|child|puppy|kitten|allergy|degree)\b(?! who| that)",
        rf"(?:my|our) {_RELATIVE}(?:,? (?-i:[A-Z])\w+,?)?(?:'s (?:name|birthday) is| (?:is|are) (?:called|named|allergic|an? |\d|(?-i:[A-Z]))"
        r"| (?:lives?|works?|studies|goes to|plays)\b)",
        r"(?:my|our) (?:birthday|anniversary|address|time ?zone|blood type|email(?: address)?|phone number|job|shoe size"
        r"|(?:native|first) language|home ?town|salary|rent) is ",
        r"(?:the|our) (?:staging|production|prod|default|main) \w+(?: \w+)? (?:is (?:called|named|at|on)|runs|lives) ",
        rf"{_I} (?!have|had|need|want|think|hope)[a-z]+(?<!ed)(?: [\w'-]+){{0,5}} (?:on {_WEEKDAY}s|every (?:day|morning|evening|night|week|weekend|{_WEEKDAY}))\b",
    ),
    "preference": (
        rf"{_I} (?:prefer|hate|dislike|can't stand|cannot stand) ",
        rf"{_I} (?:love|like|enjoy) (?!to (?:know|see|hear|think|ask|try)|the |all |some |both |what |where |when |seeing|hearing|having|being|getting|your?\b)",
        r"i (?:don't|do not|can't|cannot|never) (?:eat|drink|smoke|drive)\b",
        r"(?:my|our) (?:all-time )?favou?rite [\w -]{2,30} (?:is|are) ",
        r"(?:i|we) (?:always|never|usually) (?!thought|knew|wanted|said|seem|end|get|feel|forget|find|have|had)[a-z]+(?<!ed) ",
        r"from now on\b",
    ),
    "decision": (
        rf"{_HAVE} (?:decided|chose|chosen|agreed (?:to|on|that)|settled on|standardi[sz]ed on|switched (?:from|to)|migrated|renamed)\b",
        r"we(?:'re| are|'ll| will) (?:going with|go with|sticking with|stick with) ",
        r"i (?:don't |do not )?think (?-i:[A-Z])\w+ is (?:not )?(?:a good|a bad|the right|the wrong) ",
    ),
    "commitment": (
        rf"{_HAVE} promised ",
        rf"(?:i|we)(?:'ll| will| must| need to| have to) .{{5,80}} by (?:next )?(?:{_WEEKDAY}|(?:the )?\d+(?:st|nd|rd|th)?(?: of)? (?:{MONTH})|(?:{MONTH}) \d)",
        r"(?:the|my|our) (?:\w+ ){0,2}deadline (?:for [\w ]{3,40} )?is ",
    ),
}  # fmt: skip
_PATTERNS = {kind: re.compile("|".join(cues), re.IGNORECASE) for kind, cues in _CUES.items()}
# It leans on what was said before, is only supposed, or goes on into a request.
_DOES_NOT_STAND_ALONE = re.compile(
    r"\b(?:if|maybe|perhaps|might|probably|would|could|wondering|suppose|thinking (?:of|about)|looking for|not sure|curious"
    r"|these(?! days)|those|this(?! (?:year|month|week))|them|ideas?|suggestions?|recommendations?|tips?|options?|advice"
    r"|sounds?|you|your|former|latter|the (?:first|second|third|last|other) one|right now|for now|at the moment)\b"
    r"|'d (?:like|love)|\b(?:like|love|enjoy|prefer|hate|use|own|chose|do|try|with|on|about|for) (?:it|that|how|him|her)\b"
    r"|\b(?:that|there|too|it)\W*$",
    re.IGNORECASE,
)
_NOT_THE_USERS_OWN = re.compile(
    r"\b(?:translate|rewrite|rephrase|paraphrase|proofread|pretend|role-?play|imagine|act as|in character|you are an?"
    r"|(?:write|draft) (?:me )?(?:an?|the)|the following|(?:he|she|they) (?:said|wrote)|hypothetical\w*)\b|^(?:dear|subject:) ",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*|\"[^\"]{40,}\"|“[^”]{40,}”|:\s*\n.*", re.DOTALL | re.MULTILINE)


def lasting_statements(message: str) -> list[tuple[str, str]]:
    """Each as its type and the sentence, verbatim."""
    if len(message) > _MAX_MESSAGE_CHARS or _NOT_THE_USERS_OWN.search(message):
        return []
    found = [(kind, sentence) for sentence in sentences(_QUOTED.sub("\0\n", message)) if (kind := _kind_of(sentence))]
    return list(dict.fromkeys(found))[:_MAX_PER_MESSAGE]


def _kind_of(sentence: str) -> str:
    if is_question(sentence) or not 2 <= len(sentence.split()) <= 35 or MASK in sentence or "\0" in sentence:
        return ""
    said = LEAD_IN.sub("", sentence.replace("’", "'"))
    kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.match(said)), "")
    return "" if not kind or _DOES_NOT_STAND_ALONE.search(said) else kind

"""English cues for what is worth keeping: lasting statements and the state of work."""

import re

from vault_memory.language.english.calendar import MONTH, WEEKDAY
from vault_memory.language.pack import Cue, Keeping, words

_NAME = r"(?-i:[A-Z])\w+"
_RELATIVE = (
    r"(?:wife|husband|partner|fianc[ée]e?|(?:girl|boy)friend|mother|father|mum|mom|dad|parents|sister|brother|son"
    r"|daughter|kids|children|niece|nephew|grand(?:mother|father|ma|pa|son|daughter)|boss|manager|dog|cat|doctor)"
)
_ADVERBS = r"actually|currently|now|still|really|mostly|mainly|only|generally|absolutely|no longer"
_AM = rf"i(?:'m| am)(?: (?:{_ADVERBS}|also|not))*"
_I = rf"(?:i|we)(?: (?:{_ADVERBS}|do|don't|do not))*"
_HAVE = r"(?:i|we)(?:'ve| have)?(?: (?:also|actually|just|recently|finally|already))*"

_FACTS = (
    rf"(?:please )?(?:remember|keep in mind|don't forget)(?: that|:)? "
    rf"(?:i|my|we|our|the(?= \w+ \w+ )|{_NAME}(?='s| is| has))\b(?! will| time)",
    rf"(?:my name is|my pronouns are|call me (?={_NAME})) ?",
    rf"{_AM} (?:allergic|(?:lactose|gluten)[ -]\w+|(?:a )?(?:vegetarian|vegan|pescatarian)|diabetic|co?eliac|asthmatic"
    r"|colou?r ?blind|(?:left|right)-handed|married|divorced|single|pregnant|retired|(?:originally )?from|based in"
    r"|\d+ years old|an? \d+-year-old)\b",
    rf"{_AM} an? (?!bit|little|lot|tad|few|beginner)(?:[\w-]+ ){{0,3}}"
    r"(?:\w{3,}(?:er|or|ist|ian|ant|ent)|nurse|chef|architect|analyst|fan of)\b",
    rf"{_I} (?:live (?:in|near|with|on)|work (?:at|as|for|in|from|remotely)|study|teach|speak|own|drive an?|bank with"
    r"|rent an?|deploy (?:to|on)|use(?! an? | my )) ",
    r"i (?:was born|grew up|was diagnosed with|graduated (?:from|with|in)|majored in) ",
    rf"{_HAVE} (?:(?:moved|relocated) (?:to|from) {_NAME}|left {_NAME} and (?:now work|joined))",
    rf"{_HAVE} (?:got (?:married|engaged|promoted)|adopted an?\w*|(?:quit|stopped|gave up) \w+ing|started a new job)\b",
    rf"{_HAVE} started (?:taking \w+ (?:classes|lessons)|learning|working (?:at|as)|volunteering)\b",
    rf"{_HAVE} (?:bought|got) a new (?:car|bike|house|flat|apartment|phone|laptop|camera|guitar|job|{_NAME})\b",
    r"(?:i|we)(?:'ve| have) had (?:my|our) .{3,40} (?:since|for (?:\w+ ){1,3}(?:years?|months))\b",
    rf"{_AM} (?:pursuing (?:an?|my)|majoring in|working (?:at|as)|training for an?|studying {_NAME})\b",
    r"(?:i|we)(?:'ve| have) been (?:living|working (?:at|as|in|for)|playing|studying|learning|taking|collecting"
    r"|practi[sc]ing|teaching|married)\b.{0,50} (?:since|for (?:\w+ ){1,3}(?:years?|months))\b",
    rf"{_I} have (?:an?|one|two|three|four|five|\d) (?:[\w-]+ ){{0,2}}"
    rf"(?:{_RELATIVE}s?|child|puppy|kitten|allergy|degree)\b(?! who| that|'s)",
    rf"(?:my|our) {_RELATIVE}(?:,? {_NAME},?)?(?:'s (?:name|birthday) is"
    rf"| (?:is|are) (?:called|named|allergic|an? |\d|{_NAME})| (?:lives?|works?|studies|goes to|plays|was born)\b)",
    r"(?:my|our) (?:birthday|anniversary|address|time ?zone|blood type|email(?: address)?|phone number|job|shoe size"
    r"|(?:native|first) language|home ?town|salary|rent) is ",
    r"(?:the|our) (?:staging|production|prod|default|main) \w+(?: \w+)? (?:is (?:called|named|at|on)|runs|lives) ",
    rf"{_I} (?!have|had|need|want|think|hope|love|like|meet)[a-z]+(?<!ed)(?: [\w'-]+){{0,5}} "
    rf"(?:on {WEEKDAY}s|every (?:day|morning|evening|night|week|weekend|{WEEKDAY}))\b",
)
_PREFERENCES = (
    rf"{_I} (?:prefer|hate|dislike|can't stand|cannot stand) ",
    rf"{_I} (?:love|like|enjoy) (?!(?:to|the|all|some|both|what|where|when|seeing|hearing|having|being|getting)\b|\")",
    r"i (?:don't|do not|can't|cannot|never) (?:eat|drink|smoke|drive)\b",
    r"(?:my|our) (?:all-time )?favou?rite [\w -]{2,30} (?:is|are) ",
    r"(?:i|we) (?:always|never|usually) (?:use|eat|drink|wake|go|take|buy|order|fly|work|run|deploy|write|read|cook"
    r"|play|wear|avoid|listen|watch|commute|shop|start my) ",
    r"from now on\b",
)
_DECISIONS = (
    rf"{_HAVE} (?:decided|agreed (?:to|on|that)|(?:settled|standardi[sz]ed) on|switched (?:from|to)|migrated|renamed"
    rf"|chosen? {_NAME})\b",
    r"we(?: chose|'ve chosen| have chosen|(?:'re| are|'ll| will) (?:going|go|sticking|stick) with) ",
    rf"i (?:don't |do not )?think {_NAME} is (?:not )?(?:a good|a bad|the right|the wrong) ",
)
_COMMITMENTS = (
    rf"{_HAVE} promised (?!to )",
    r"(?:i|we)(?:'ll| will| must| need to| have to) .{5,80} by (?:next )?"
    rf"(?:{WEEKDAY}|(?:the )?\d+(?:st|nd|rd|th)?(?: of)? (?:{MONTH})|(?:{MONTH}) \d)",
    r"(?:the|my|our) (?:\w+ ){0,2}deadline (?:for [\w ]{3,40} )?is ",
)
_LASTING = {"fact": _FACTS, "preference": _PREFERENCES, "decision": _DECISIONS, "commitment": _COMMITMENTS}

KEEPING = Keeping(
    lasting={kind: Cue(*openings, flags=re.IGNORECASE) for kind, openings in _LASTING.items()},
    lead_in=Cue(
        r"^(?:(?:by the way|btw|fyi|also|and|but|so|oh|well|yes|yeah|no|ok|okay|actually|anyway|personally"
        r"|hi|hello|hey|(?:big|good) news|guess what|for (?:context|the record|reference)"
        r"|just so you know|note|update|correction|yesterday|today)[,:!]? +)+",
        flags=re.IGNORECASE,
    ),
    request_to_remember=Cue("^(?:please )?remember(?: that|:)? ", flags=re.IGNORECASE),
    # It leans on what was said before, is only supposed, or goes on into a request.
    does_not_stand_alone=Cue(
        r"\b(?:if|maybe|perhaps|might|probably|would|could|wondering|suppose|thinking (?:of|about)|looking for|not sure"
        r"|curious|these(?! days)|those|this(?! (?:year|month|week))|them|they'll|ideas?|suggestions?"
        r"|recommendations?|tips?|options?|advice|sounds?|you|your|former|latter"
        r"|(?:first|second|third|last|other|that) one|right now|here|for now|at the moment)\b|'d (?:like|love)|\.\.\."
        r"|\b(?:like|love|enjoy|prefer|hate|use|own|chose|do|try|with|on|about|for|to) "
        r"(?:it|that|then|how|his|her|their)\b"
        r"|\bhim\b|\bfan of it\b|\b(?:playing|learning|taking|studying) (?:\w+ly )?(?:for|since)\b"
        r"|\bdecided\b.*\b(?:today|yesterday|again)\b"
        r"|^(?:\S+ ){1,4}it\b|\b(?:that|there|too|it)\W*$",
        flags=re.IGNORECASE,
    ),
    sets_a_task=Cue(
        r"\b(?:act as|you are an?|(?:write|draft) (?:me )?(?:an?|the)|the following)\b", flags=re.IGNORECASE
    ),
    the_user=words("user"),
    hedges=words(
        """user person seems seem appears appear probably likely possibly perhaps maybe may might suggests suggest
        suggesting indicates indicate indicating apparently evidently notes pattern looks signs point points implies
        given based clearly currently"""
    ),
    next_step=Cue(
        r"^\W*(?:the )?next\b|\bnext steps?\b",
        r"\b(?:tomorrow|next time|after that),? (?:we|i|let's)\b|\bpick (?:this |it )?up\b",
        flags=re.IGNORECASE,
    ),
    open_item=Cue(
        r"\b(?:to-?do|still (?:need|have|has|open|fail|miss|pending|broken|to)\w*|unresolved"
        r"|not (?:yet )?(?:done|fixed|finished)|open (?:item|question|issue)|blocked (?:on|by)"
        r"|waiting (?:on|for)|(?:remains?|left) to)",
        flags=re.IGNORECASE,
    ),
    decision=Cue(
        r"\b(?:decided|decision|agreed|chose|settled on|go(?:ing)? with"
        r"|(?:let's|we'll|we will) (?:use|keep|drop|switch))\b",
        flags=re.IGNORECASE,
    ),
)

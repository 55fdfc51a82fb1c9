"""How English asks."""

import re
from pathlib import Path

from vault_memory.language.pack import Cue, Questions, Surveys, words

QUESTIONS = Questions(
    asks_when=Cue(r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:date|day|month|year|time)\b|ago\b"),
    asks_assistant=Cue(
        r"\b(?:did|had|have) you (?:\w+ )?(?:say|said|tell|told|suggest|recommend|mention|give|gave"
        r"|propose|advise|list|write|explain)",
        r"\byou(?:'ve| had| have)? (?:said|told|suggested|recommended|mentioned|gave|proposed|advised|listed|wrote"
        r"|explained|provided|showed|shared|came up)",
        r"\byour (?:earlier |last )?(?:suggestion|recommendation|advice|answer)",
        r"\b(?:the )?assistant\b",
    ),
    asks_past=Cue(
        r"\b(?:did|was|were|used to|before|previous(?:ly)?|former(?:ly)?|original(?:ly)?"
        r"|first|earlier|initial(?:ly)?|old)\b"
    ),
    asks_why=Cue(r"\bwhy\b|\breason|\bhow come\b|\bwhat made (?:me|us)\b|\brationale\b|\bwrong with\b"),
    asks_many=Cue(
        r"\bhow (?:many|often)\b|\blist\b|\b(?:all|every) (?:the|my|of|our)\b|\beverything\b|\bso far\b",
        r"\b(?:what|which) (?:\w+ ){0,3}?\w+[^siu\W]s (?:has|have|does|do|did|are|were)\b|\bwhat (?:are|were)\b",
        r"\b(?:kind|type|sort)s? of\b|\bwh\w+ (?:has|have)\b|\bha(?:s|ve) [a-z]+ \w+(?:ed|en|ne|de)\b",
    ),
    opens_question=Cue(
        r"(?:what|where|which|who|whose|how|why|when)\b",
        r"(?:am|is|are|was|were|do|does|did|have|has|can|could|should|would|will) (?:i|we|you|my|our|the|there|it)\b",
    ),
    seeks_advice=Cue(
        r"\b(?:recommend\w*|suggest\w*|ideas?|advi[cs]e|tips?|options?|should (?:i|we)|for (?:me|us|my|our)|near me"
        r"|best|good|pick|choose|plan|find|book|buy|order|help me|looking for|i (?:need|want)|give me|what to)\b"
    ),
    personal=Cue(r"\b(?:i|my|our|mine|ours|we|remember|remind|recall|earlier|(?:about|for) me)\b"),
    not_an_order=Cue(r"\?|^\W*(?:i|my|our|we|wh\w+|how|do|does|did|is|are|am|remind|tell|can|could|any)\b"),
    how_to=Cue(r"^how (?:\w+ ){0,2}(?:do|can|should|would) (?:i|we)\b(?!.*\b(?:my|our)\b)"),
    unmarked=Cue(
        r"(?:what|where|which|who|how|remind me|tell me wh\w+|do i|am i)\b[^.!,\n]{0,80}\.?", flags=re.IGNORECASE
    ),
    about_asking=words("ask asked asking question"),
    tells_of_asker=Cue(
        r"^(?:\w+[,.!] )?(?:your (?:[\w'-]+ ){1,4}(?:is|are|was|\w+s)\b(?! should)"
        r"|you(?:'re| are| have| live| work| take"
        r"| use| said| told| mentioned| drive| own| prefer| were)\b(?! to | right| welcome))",
        flags=re.IGNORECASE,
    ),
    does_not_know=Cue(
        r"\bI do(?:n't| not) (?:know|recall|remember|have (?:any|that|enough|a record))",
        r"\bI (?:couldn't|could not|can't|cannot) find\b",
        r"\byou haven't (?:told|mentioned)",
        flags=re.IGNORECASE,
    ),
    yes=Cue("^yes"),
    leans_on_talk=Cue(
        r"^\W*(?:(?:ok|okay|so|hmm+|right|yes|no)\W+)*(?:and|but|also|then|what about|how about|what else|same)\b",
        r"\b(?:it|its|them|they|their|those|these|he|she|him|his|her|ones?|there|instead|else)\b",
        r"\b(?:that|this)\b(?! [a-z]{3,}\b(?<!please))",
    ),
    no_subject=words(
        """recommend suggest think say tell know remember remind recall want need like make give get go see try use mean
        pick choose prefer better best good one thing stuff really maybe actually instead else first second third last
        next explain show help wrong right sound sounds work worked works look looks thx perfect"""
    ),
    greets=Cue(r"(?:hi|hello|hey|yo|(?:good )?(?:morning|afternoon|evening))(?: there| again)?\W*"),
    fitted=(Path(__file__).with_name("recall.json"),),
)

_US = "(?:i|we|you|u)"

SURVEYS = Surveys(
    words=words(
        """talk talked talking discuss discussed discussing chat chatted conversation conversations session worked
        working happen happened changed came went done doing cover covered asked asking recap summary summarise
        summarize sum standup stand daily note notes journal diary wrote write written leave left stop stopped got time
        previous latest recent middle continue carry resume keep going finish back remaining list open tasks task todo
        todos outstanding pending coming upcoming agenda schedule calendar plans planned rules preferences everything
        things together busy day morning afternoon evening earlier yesterday yesterdays change repo project service
        codebase shipped accomplish"""
    ),
    about_me=Cue(
        r"\b(?:know|remember|learn(?:ed|t)|got|have|everything|all|tell me|stored|saved) (?:\w+ )?(?:about|on|of) "
        r"(?:me|myself)\b",
        r"\bwho am i\b|\b(?:describe|summari[sz]e|introduce) (?:me|myself)\b|\bmy (?:profile|bio|background)\b",
        r"\b(?:bio|profile|summary|intro) (?:of|for|about) me\b",
    ),
    my_wishes=Cue(
        r"\b(?:my|our|house|ground|standing|project|repo|team|coding) (?:\w+ ){0,2}"
        r"(?:rules|preferences|prefs|conventions|instructions|guidelines|standards|constraints|pet peeves)\b",
        r"\b(?:what|which|list|all)\b.{0,20}\b(?:rules|preferences|conventions|instructions)\b.{0,20}"
        r"\b(?:i|we|my|our|here|this (?:repo|project))\b",
        r"\bhow (?:do )?i like (?:things|you|my \w+) (?:done|to|written)|\bdo'?s and don'?ts\b",
        r"\b(?:told|asked) you (?:not|never|always) to\b",
    ),
    wishes=Cue(
        r"\b(?:always|never|ever|only|must|has to|have to|from now on|going forward|by default|every time|avoid\w*|rule"
        r"|don['’]?t|do not|stop \w+ing|prefer\w*|hates?|dislikes?|keep \w+ (?:short|under)|(?:i|we) (?:use|like))\b",
        r", not \w+|(?:^|[,.] )no \w+ (?:in|on|for|after|before|unless|please)\b",
    ),
    all_about=Cue(
        r"\b(?:know|remember|everything|all|tell me|told you|got|have|brief me|catch me up|fill me in|update me) "
        r"(?:\w+ )?(?:about|on)\b",
        r"\b(?:summari[sz]e|sum up|recap|summary of|overview of|rundown|run-down|history of my)\b",
    ),
    agenda=Cue(
        r"\b(?:coming up|upcoming|on (?:my|the|our) (?:calendar|schedule|agenda|diary|plate)|in (?:my|the) diary)\b",
        r"\b(?:am i|are we) (?:free|busy|around|available|doing anything|booked)\b",
        r"\b(?:what(?:'s| is)?|anything|what (?:have|do) (?:i|we) (?:got|have)) (?:\w+ )?"
        r"(?:on|due|planned|booked|scheduled|happening|lined up|ahead)\b(?! (?:the|my|our|with|to)\b)",
        r"\b(?:any|what|which|my|our) (?:\w+ )?(?:deadlines|appointments|plans|birthdays|commitments)\b",
        r"\bwhat (?:am i|are we) doing\b|\bmy (?:week|day|month|schedule|agenda)\b.{0,12}$",
    ),
    tasks=Cue(
        r"\bto-? ?dos?\b(?<!to do)|\bto do list\b",
        r"\b(?:open|outstanding|pending|unfinished|overdue|remaining|my) (?:tasks|items|bugs|jobs|chores|actions)\b",
        r"\b(?:what|anything)\b.{0,20}\b(?:i|we) (?:still )?(?:need|have|got|meant|supposed) to (?:do|sort|get done)\b",
        r"\b(?:i|we) (?:\w+ )?(?:promised?|committed? to|agreed? to do|said? (?:i|we)(?:'d| would))\b(?=.*\?)",
        r"\b(?:am i|are we) forgetting\b|\bloose ends\b|\b(?:what's|anything) (?:still )?(?:outstanding|overdue)\b",
    ),
    doings=Cue(
        rf"\b(?:what|which|anything)\b.{{0,24}}\b(?:did|was|were|have|had) {_US}\b",
        rf"\bwhat {_US} (?:did|talked|discussed|worked|covered)\b",
        r"\bwhat(?:'s| has)? (?:\w+ )?(?:happened|changed|came up|went on|got done|was going on|shipped)\b",
        r"\b(?:recap|summari[sz]e|summary|sum up|stand-?up|daily note|journal|diary)\b",
    ),
    resumes=Cue(
        rf"\bwhere (?:were|was|are|did|had|have)(?: {_US}|'d {_US})(?: (?:\w+ )?(?:leave|left|get|got|stop\w*|up to|at)"
        r"\b|\W*$| (?:with|on)\b)",
        rf"\bwhere {_US} (?:left|stopped|got to|were)\b|\b(?:pick|picking|take) (?:\w+ )?(?:back )?up (?:from|where)\b",
        r"\b(?:last|previous|latest|most recent) (?:conversation|chat|session|thing (?:i|we))\b",
        rf"\bwhat (?:were|was) {_US} (?:\w+ )?(?:doing|talking|working|discussing|in the middle|up to|on)\b",
        r"\b(?:talk\w*|discuss\w*|work\w*|do|doing|from)\b.{0,12}\blast time\b",
        r"\bwhat(?:'s| is| was) (?:\w+ )?(?:left|next|remaining)\b(?! (?:week|month|year|\w+day))",
        r"^\W*(?:\w+\W+){0,2}(?:continue|carry on|resume|keep going|finish(?: off| up)?|(?:get )?back to) "
        r"(?:with |on |from |where )?(?:the|my|our|that|what|yesterday|last)\b",
    ),
    goes_on=Cue(
        r"\W*(?:(?:ok|okay|so|right|hi|hey|morning|let's|please|pls|shall we|can we)\W+)*"
        r"(?:continue|carry on|resume|keep going|pick (?:it |this )?(?:back )?up|finish (?:it|up)|back to (?:it"
        r"|work)|what next)(?:\W+(?:please|pls|then))?\W*"
    ),
)

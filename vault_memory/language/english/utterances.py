"""How English asks, and how it tells that something has changed."""

import re

from vault_memory.language.pack import Cue, Questions, Statements, words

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
    asks_who=Cue(r"^(?:who(?: is|'s)|tell me about) ", flags=re.IGNORECASE),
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
)

STATEMENTS = Statements(
    about_self=Cue(r"\b(?:i|my|we|our|me)\b"),
    about_me=Cue(r"\b(?:i|my|the user)\b", flags=re.IGNORECASE),
    about_us=Cue(r"\b(?:we|our)\b", flags=re.IGNORECASE),
    points_here=Cue(r"\b(?:this|these|here)\b", flags=re.IGNORECASE),
    has_subject=Cue(r"^the\b|\b(?:i|my|we|our|is|are|has)\b", flags=re.IGNORECASE),
    opens_with_pronoun=Cue(r"^(?:he|she|they)\b", flags=re.IGNORECASE),
    person=Cue(
        r"\b(?:wife|husband|partner|(?:girl|boy)?friend|mother|father|mum|mom|dad|parents|sister|brother|son|daughter"
        r"|aunt|uncle|cousin|niece|nephew|grand\w+|boss|colleague|neighbou?r)\b"
    ),
    owner_of_person=Cue("^(?:my|our) "),
    tells_change=Cue(
        r"\b(?:now|nowadays|no longer|any ?more|these days|instead|from now on|actually|correction|turns out|as of|new"
        r"|moved|switched|changed|migrated|renamed|replaced|upgraded|downgraded|updated|raised|lowered|increased"
        r"|reduced|dropped|pushed|postponed|rescheduled|extended|cancell?ed|transferred|relocated|quit|stopped"
        r"|gave up|given up|left|sold|closed|ditched|swapped|traded|started|joined|became|promoted|retired|graduated"
        r"|broke up|divorced|got (?:married|engaged|rid)|took over|taken over|went (?:up|down|back)|cut (?:back|down)"
        r"|re(?:installed|wrote))\b",
        r"\b(?:(?:'m|is|are|'s|'re) (?:down|up) to|gave (?:\w+ ){1,3}away|no more|upped|bumped|got an?)\b",
    ),
    switched=(
        Cue(
            r"(?P<who>i|we)(?:'ve| have)?(?: just| recently)? (?:switched|moved|migrated)"
            r" from (?P<old>[\w .+#-]{1,40}?) to [\w.+#-]+(?: (?-i:[A-Z])\w+)*"
            r"(?: (?:last|this) \w+| in \w+| yesterday| today)?\.?",
            flags=re.IGNORECASE,
        ),
    ),
    uses=(
        Cue(
            r"(?P<who>i|we) (?:use|live in|work at|work for|bank with|deploy to|deploy on) (?P<old>.+?)"
            r"(?: for (?:all|everything)\b.*)?\.?",
            flags=re.IGNORECASE,
        ),
    ),
    ended=Cue(
        r"\bno longer |(?:\b(?:do not|don't|does not|doesn't|not) )(?=.* any ?more\b)| any ?more\b",
        flags=re.IGNORECASE,
    ),
    partly_ended=Cue("any.*any", flags=re.IGNORECASE | re.DOTALL),
    clause_break=Cue("[,;]| but | and "),
    negation_ends=Cue("[.,;!?] | but "),
    property_of=(Cue(r"(?P<subject>(?:my|our|the) [\w' -]{3,50}?) (?:is|are) ", flags=re.IGNORECASE),),
    long_ago=Cue(
        r"\b(?:(?:years|decades?|ages|long) (?:ago|back)|back (?:in (?:the day|college|school|uni)|then|when)"
        r"|when (?:i|we) (?:was|were)|as an? (?:kid|child|teen|student|baby)|at (?:the )?age|once upon|growing up"
        r"|in (?:my|the) (?:\d0s|teens|twenties|thirties|youth|past))\b",
        flags=re.IGNORECASE,
    ),
    goes_to=Cue(
        r"\b(?:back (?:to|in|on|at|with)|(?:moved|switched|migrated|returned"
        r"|relocated)\b.{0,60}?\bto) ([\w .+#-]{1,30})",
        flags=re.IGNORECASE,
    ),
    no_lasting_change=Cue(
        r"\b(?:might|may(?= \w+ )|maybe|perhaps|plan(?:ning)? to|thinking (?:of|about)|considering|hop(?:e|ing) to"
        r"|nearly|almost|wish|debating|dreamt?|what if)\b(?<!in may)|^(?:if|should)\b",
        r"\b(?:temporar\w+|for (?:today|tonight|tomorrow"
        r"|the (?:day|week|weekend|summer|holidays?|moment|time being)|lent"
        r"|an? (?:bit|while|few|couple|day|week|month|trial|two-\w+))|(?:just|only) (?:for|this|until|while|when)"
        r"|(?:today|day|week) only|until (?:the|my|it|next|\w+day))\b",
        r"\b(?:and|but|then) (?:\w+ ){0,3}(?:came|went|moved|switched|gone|changed|going) (?:\w+ )?back\b"
        r"|\bbut (?:i )?still\b",
        flags=re.IGNORECASE,
    ),
    retracts=Cue(
        r"\b(?:scratch|strike|ignore|disregard|forget|cancel) (?:that|it|what i (?:just )?said|my last \w+)\s*(?:$"
        r"|[^\w\s])",
        r"\b(?:i )?meant\b(?! to (?!say|write|type)| (?:what|it|that|every|no)\b)"
        r"|\bi mean (?!it|i\b|that)[\w.:]+(?: \w+)?\W*$"
        r"|\bi should (?:say|have said)\W*$",
        r"^\W*correction\s*[^\w\s]|\b(?:typo|autocorrect|fat fingers?|my (?:bad|mistake)"
        r"|mis(?:spoke|counted|read|typed|remembered))\b",
        r"\b(?:got|had|have) (?:that|it|the \w+) wrong\b"
        r"|\b(?:that'?s|that was|i was) (?:wrong|not right|a mistake)\b(?! to )|^wrong \w+,",
        r"\bchange of plans?\b|\bmake (?:that|it) (?:an? )?(?:\d|(?-i:[A-Z]))"
        r"|^\W*(?:never ?mind|nvm|no,? wait|wait,? no)\b(?! till| until| for)(?=[^?]*$)",
        r"^\*[^*\s][^*]*$|^[^*]*[^*\s]\*$|^s/\S+/|\bmix(?:ed)? (?:them|that|it|those) up\b|\bon second thoughts?\b",
        r"\btake (?:that|it) back\b|\bshould (?:say|read|have (?:said|been))\b|\bwhy did i (?:say|write|type)\b"
        r"|^\S+\*\s",
        r"\bgot (?:\w+ )?(?:muddled|confused|mixed up|backwards|the wrong way)"
        r"|\bcorrect myself\b|\bthe wrong (?:name|date|day|number|one)\b"
        r"|\bi (?:lied|tell a lie|stand corrected)\b",
        r"^\W*(?:lol,? )?(?:j/?k|just kidding|only joking)\b|\b(?:that|this) was ?n'?t me\b",
        flags=re.IGNORECASE,
    ),
    may_correct=Cue(
        r"^\W*(?:(?:no|nope|nah|sorry|soz|sry|oops|whoops|wait|actually|er+|erm|um+|hmm+|oh|ah|ugh|lol|well|or|hang on"
        r"|hold on"
        r"|apologies|my apologies|excuse me|rather|i mean)\b[\s,.!:;-]*)+",
        r"^.{0,30}\b(?:checked|looked)\b[^,.]{0,30}[,.] (?:it'?s|it is|it was) |^(?:it'?s|it is) (?=\w+ \d+\W*$)",
        r"^not [\w.:]+,|^\S+ not \S+$|^should be |(?<=\w) i mean,|\bjust (?:checked|looked)\b[^,.]{0,20}[,.]?",
        r"(?<=\w) actually,|\band not (?:an? )?\w+\W*$",
        r"[\s,]+(?:actually|rather|sorry|technically|duh|even|i mean)\W*$|, not [\w.: ]{1,30}\W*$",
        flags=re.IGNORECASE,
    ),
    contradicts=Cue(r"^\W*(?:no|nope|nah)\b", flags=re.IGNORECASE),
    denied=Cue(r"\bnot ((?:the |an? |on |at |in )?[\w.:]+)", flags=re.IGNORECASE),
    names_subject=Cue(r"(?:my|our|the) [a-z]++(?! sa(?:ys|id)| shows)", flags=re.IGNORECASE),
    adds=Cue(
        r"^\W*(?:\w+,? )?(?:and|also|plus)\b|\b(?:too|as well|though|tho|also|another|second|seriously)\b(?! early"
        r"| late)",
        flags=re.IGNORECASE,
    ),
)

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
    unmarked=Cue(r"(?:what|where|which|who|how|remind me|do i|am i)\b[^.!,\n]{0,80}\.?", flags=re.IGNORECASE),
    about_asking=words("ask asked asking question"),
    does_not_know=Cue(
        r"\bI do(?:n't| not) (?:know|recall|remember|have (?:any|that|enough|a record))",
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
)

"""How English tells, and how it tells that something has changed."""

import re

from vault_memory.language.english.calendar import MONTH, WEEKDAY
from vault_memory.language.pack import Cue, Statements

STATEMENTS = Statements(
    about_self=Cue(r"\b(?:i|my|we|our|me)\b"),
    about_me=Cue(r"\b(?:i|my|the user)\b", flags=re.IGNORECASE),
    about_us=Cue(r"\b(?:we|our)\b", flags=re.IGNORECASE),
    points_here=Cue(r"\b(?:this|these|here)\b", flags=re.IGNORECASE),
    has_subject=Cue(r"^the\b|\b(?:i|my|we|our|is|are|has)\b", flags=re.IGNORECASE),
    opens_with_pronoun=Cue(r"^(?:he|she|they)\b", flags=re.IGNORECASE),
    third_person=Cue(r"\b(?:s?he|s?hes|his|her|him|their)\b"),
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
    lays_down=Cue(
        r"\b(?:always|never|ever|only|must|has to|have to|from now on|going forward|by default|every (?:time|\w+day)"
        r"|don['’]?t|do not|can['’]?t|cannot|won['’]?t|no (?!thanks|idea|that|it|i\b)\w+|stop \w+ing|avoid\w*|refuse"
        r"|prefer\w*|hates?|dislikes?|loves?|aversion|allerg\w+|intoleran\w+|strict\w*|rule|max"
        r"|keep \w+ (?:short|under)|(?:i|we) (?:\w+ly )?(?:use|like|enjoy|have|live|work|find|learn)"
        r"|i(?:['’]?m| am) (?:an?|on|not|\w+(?:an|ic)))\b",
        r", not \w+",
    ),
    commits=Cue(
        r"\b(?:(?:need|needs|have|has|got|promised|agreed|must remember) to|gotta|promised|remind me|let me forget"
        r"|due|deadline|to-?do|owe|next time|still (?:need|have|open|broken|to)|(?:said|told \w+) i['’]?d"
        r"|i['’]?ll|i will|booked|expires?|renew\w*)\b"
    ),
    explains=Cue(r"\b(?:because|cos|coz|cause|bc|since|so that|reason|otherwise|too \w+|cheaper|faster|rather)\b"),
    complains=Cue(
        r"error|exception|traceback|\b(?:fail\w*|broke\w*|crash\w*|stuck|hangs?|hanging|refus\w+|denied|keeps|slow"
        r"|leak\w*|time[sd]? ?out|timing out|dies|died|dead|blank|flaky|oom\w*|killed|fatal|panic\w*|segfault|frozen"
        r"|freez\w+|jam\w*|dripping|not (?:work|load|show|start|connect)\w*|stopped \w+ing|playing up|again\W*$)\b",
        r"\b(?:won['’]?t|doesn['’]?t|isn['’]?t|can['’]?t|cannot) (?:start|boot|load|build|compile|open|connect|work"
        r"|find|run|print|drain|charge|turn|sync|show)",
    ),
    warns=Cue(
        r"\b(?:important|warning|caution|careful|beware|danger\w*|never|must|do not|don['’]t|except|unless|allerg\w+"
        r"|not (?:safe|available|allowed)|no longer|deprecated)\b|\b(?:nb|note):|⚠",
        flags=re.IGNORECASE,
    ),
    has_done=Cue(
        r"\b(?:i|we)(?:['’]ve| have)?(?: \w+ly| just| also| even)? "
        r"(?:\w+ed|went|got|had|took|made|bought|saw|met|did|found|been|won|lost)\b"
    ),
    other_subject=Cue(
        r"(?:(?:btw|fyi|oh|so|apparently)\W+)?(?:my |our |the )?(?:\w+ )??(?P<who>wife|husband|partner|gran\w*"
        r"|mother|father|mum|mom|dad|parents|sister|brother|son|daughter|kids|aunt|uncle|cousin|niece|nephew"
        r"|(?:girl|boy)?friend|colleague|coworker|neighbou?r|mate|flatmate|roommate|team|in-laws)s?\b"
        r"(?! and (?:i|me)\b)",
        flags=re.IGNORECASE,
    ),
    reaches_me=Cue(r"\b(?:i|me|my|we|us|our)\b", flags=re.IGNORECASE),
    values=(
        Cue(r"\b\d{1,2}(?::\d\d| ?[ap]m\b)|\b(?:at|until|till) \d{1,2}\b|\b(?:noon|midnight)\b"),
        Cue(rf"\b(?:{WEEKDAY}|mon|tues?|weds?|thu(?:rs?)?|fri)s?\b"),
        Cue(rf"\b(?:{MONTH})\b|\b\d{{1,2}}(?:st|nd|rd|th)\b"),
        Cue(r"[$£€]\d|\b\d+(?:k|\.\d\d)\b|\b\d{3,}\b|\b(?:quid|bucks|euros?|dollars|pounds)\b"),
        Cue(r"\b\d+ ?(?:mg|ml|kg|lbs?|km|miles|gb|tb|%|units)"),
        Cue(r"\b[a-z]\d{1,3}\b|\b\d{1,3}[a-z]\b|\d\.\d"),
        Cue(r"\w@\w|\w\.(?:com|org|net|io|example)\b"),
        Cue(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twenty)\b"),
    ),
)

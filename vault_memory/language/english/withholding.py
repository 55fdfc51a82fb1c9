"""How English asks for something not to be remembered, or to be forgotten."""

from vault_memory.language.pack import Cue, Withholding

_KEEP = (
    r"(?:rem[emb]{2,5}e?r|sav|stor|record|log|logg|keep|retain|memori[sz]|not|archiv|hold(?:ing)? on ?to|learn from"
    r"|mak(?:e|ing) (?:a|any) (?:note|record)s? of"
    r"|keep(?:ing)? (?:a|any) (?:note|record|log|trace|copy)s? of)(?:e|ing)?"
)
_KEPT = r"(?:remembered|saved|stored|recorded|logged|kept|retained|memori[sz]ed|noted|archived|written down)"
_TALK = r"(?:one|message|msg|chat|conversation|convo|question|part|bit|turn|exchange|info|information|detail|session)s?"
_THIS = (
    rf"(?:(?:any(?:thing)? (?:of|from|about) |a word of )?(?:(?:this|that|the|my)(?: next| last)? {_TALK}|this|that|it)"
    r"|anything|the following|what follows"
    r"|(?:what|anything) i(?:'?m about to|'?m going to| just)? \w+(?: you)?(?: next)?)"
)
_MEMORY = (
    r"(?:(?:your|ur|my|the|any) )?(?:long[- ]term |permanent )?(?:memory|memories|notes|profile|history|records?"
    r"|vault|file)"
)
# The object ends here: "don't save this", but not "don't save this file".
_END = (
    r"(?=\s*(?:$|[^\w\s']|please|pls|plz|anywhere|at all|though|tho|but|ok|okay|or |and |n |about me|for (?:later|next"
    rf"|the future|future)|(?:to|in|into) {_MEMORY}|permanently|long[- ]term|after|thanks|thx|lol|haha|down|because|i "
    r"|i'?m |my ))"
)
# What stands before an order, or a wish: not "I don't" or "Chrome doesn't".
_ORDER = (
    r"(?:^|[^\w\s']\s*|\b(?:please|pls|plz|but|and|so|just|also|kindly|ok|okay|btw|hey|oh"
    r"|(?:can|could|would|will) (?:you|u)"
    r"(?: please| mind)?|(?:make sure|rather|prefer|if|want|need|like|ask) (?:that )?you(?: to)?"
    r"|you (?:can|should|must|may)|u can) )"
)
_NOT = (
    r"(?:do ?n'?t|dnt|do not|did ?n'?t|never|not|not to|no|(?:there'?s )?no need to|you (?:do ?n'?t (?:need|have) to"
    r"|need ?n'?t|must ?n'?t|should ?n'?t)|i do ?n'?t want you(?: to)?|refrain from|avoid|skip|stop|without)(?: ever)?"
)
_ERASE = r"(?:forget|erase|delete|wipe|remove|scrub|purge|unlearn|discard|strike|drop|clear|get rid of)"

WITHHOLDING = Withholding(
    off_the_record=Cue(
        rf"{_ORDER}{_NOT} {_KEEP} {_THIS}{_END}",
        rf"{_ORDER}{_NOT} (?:write|note|jot|file|take|carry) {_THIS} (?:down|away|over)\b",
        rf"{_ORDER}{_NOT} (?:add|put|commit|write|include|enter) {_THIS} (?:to|in|into|on) {_MEMORY}",
        rf"{_ORDER}(?:do ?n'?t|do not|no need to) (?:save|remember|record|log|store)(?: please| pls)?\s*(?:$"
        r"|[.,:;!)\]-])",
        rf"\b(?:keep|leave|exclude|omit) {_THIS} (?:out of|off|from) (?:{_MEMORY}|the books|what(?:ever)? you)",
        r"(?:^|[^\w\s']\s*|\b(?:is|'s|are|was|be|go|going|stays?|strictly|totally|completely|but|so|ok|okay|and"
        r"|this|that"
        r"|speaking|talk|something|you|question|all) )off[- ](?:the[- ])?record\b(?! (?:in|by|with|on) )",
        rf"\b(?:not|never|should ?n'?t|must ?n'?t) (?:to )?(?:be|get) {_KEPT}{_END}",
        rf"\b(?:do ?n'?t|do not) (?:want|consent to) {_THIS} (?:to be |being |getting )?(?:{_KEPT}"
        rf"|(?:in|on) {_MEMORY})",
        rf"\b(?:none of {_THIS}|nothing (?:here|i say)) (?:gets|is|should be) {_KEPT}",
        rf"\bnot for {_MEMORY}{_END}|\b(?:this|that|it) (?:should ?n'?t|must ?n'?t|does ?n'?t) go (?:in|into"
        rf"|on) {_MEMORY}",
        r"^\W*(?:otr|incognito|temporary chat|unrecorded"
        r"|no[ -](?:memory|save|saving|logging|logs?|notes|record(?:ing)?)|memory off)"
        rf"(?: mode| question| please| pls| for {_THIS})*(?: ok)?\s*(?:$|[^\w\s'])",
        rf"\b{_ERASE} {_THIS} (?:right |straight |immediately )?(?:after(?:wards)?|as soon as|once you|when you)",
        rf"\b(?:then|and) {_ERASE} (?:this {_TALK}|i (?:said|asked|told))",
        rf"\b(?:reply|answer|this {_TALK})\b.{{0,30}}\b(?:forget|discard) it\W*$",
        r"\bpretend (?:i never|i did ?n'?t|you never|you did ?n'?t) (?:said|say|told|tell|asked|hear|mention)",
        rf"\b{_THIS} (?:stays?|is|remains?) (?:out of|off) {_MEMORY}|\bexclude {_THIS} from any",
        rf"\b{_THIS} not (?:go|end up|be (?:put|kept)) (?:in|into|on) {_MEMORY}",
        r"^\W*(?:no|skip|without) (?:the )?(?:memory|notes|saving|logging|record(?:ing|s)?) (?:on|for"
        rf"|of) {_THIS}{_END}",
        r"(?:^|[^\w\s']\s*)not for (?:saving|keeping|storing|remembering|the record)\s*(?:$|[^\w\s'])",
        r"\b(?:private|confidential|sensitive|personal)\W+(?:so )?(?:do ?n'?t|do not) (?:retain|keep|note)\s*(?:$"
        r"|[^\w\s])",
        r"\b(?:answer|reply|respond)\w*,? (?:and )?then (?:forget|discard|delete) (?:it|this|that)\b",
        r"\b(?:pause|turn off|switch off|disable|stop) (?:your )?(?:memory|remembering)\b(?! \w+ing)",
    ),
    asks_to_forget=Cue(
        rf"{_ORDER}(?:completely |permanently )?{_ERASE} (?:all |everything |anything |about )*"
        r"(?:what(?:ever)? (?:i|you) (?:\w+ )?(?:said|told|wrote|mentioned|know|have|remember|saved|stored)"
        r"|(?:that )?i (?:ever |just )?(?:said|told|mentioned|asked|brought)|you (?:know|have|remember|saved|stored)"
        r"|(?:the|that|your|any|every) (?:memory|memories|fact|mention)s? (?:of|about|that|on))\b",
        rf"{_ORDER}forget (?:(?:all|everything) about (?:my|our|the fact)|that (?:i|i'm|my|we|our)|my)\b",
        rf"{_ORDER}(?:{_ERASE}|take)\b.{{0,100}}\b(?:from|out of) (?:your (?:\w+ )?(?:memory|memories|notes|records)"
        r"|the vault|long[- ]term memory)",
        rf"{_ORDER}(?:forget|erase|delete|wipe) (?:this|that|it) (?:for good|forever|permanently|completely|entirely)",
        rf"{_ORDER}(?:forget|erase) (?:this|that)(?: please| pls)\W*$|\bplease (?:forget|erase) (?:this|that)\W*$",
    ),
    mentions_forgetting=Cue(rf"\b{_ERASE}\b|\b(?:remember|memory|keep|archive)\b"),
    no_request=Cue(
        r"^\W*(?:how|what|why|when|does|is|do you|if i)\b(?! follows| i'?m| i am| i say)",
        r"^\W*(?:write|draft|compose|translate|make up|give me) (?:me )?(?:an?|the|some)\b.*\b(?:where|says?|about)\b",
        r"\b(?:means?|meaning|phrase|button|popup|dialog|checkbox|option|setting|header|he|she"
        r"|they) (?:\w+ )?(?:do ?n'?t|off)\b",
        r"\b(?:passwords?|tokens?|files?|data|cookies?|secrets?|keys?|food|medicine)s? (?:\w+ ){0,2}(?:not|never) be\b",
    ),
)

"""What is kept out of memory, in English: what a secret is called, and how one asks not to remember or to forget."""

import re

from vault_memory.language.pack import Cue, Secrets, Withholding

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


def _cue(*alternatives: str) -> Cue:
    return Cue(*alternatives, flags=re.IGNORECASE)


SECRETS = Secrets(
    password=_cue(
        r"pas{1,3}[ -]?w(?:or|ro|o|r)?ds?(?![a-z])|pass[ -]?phrase"
        r"|(?<![a-z])(?<![&;|$] )(?:pwd?|pword|p/w|psw|psk)(?![a-z])",
        r"\b(?:wpa\d?|wep|wi-?fi|wlan|wireless|network|encryption) (?:key|code|pass)\b|\b(?:security|secret) answer\b",
        r"(?<=[a-z]_)pass(?![a-z_])",
    ),
    weak_password=_cue(
        r"\b(?:pass|creds|credentials|log-?in|log ?(?:in|on|into)|sign ?in|wi-?fi|unlock(?:s|ed)?|decrypt|master)\b",
        r"\b(?:open|get in(?:to)?) (?:it |this )?with\b|[\w.]@[\w-]{1,40}\.[a-z.]{2,10}(?= ?[/:|] ?\S)",
    ),
    key=_cue(r"(?:secret|token|(?:api|access|secret|private|auth|signing|licen[cs]e|app|master)[ _-]?key)(?![a-z])"),
    pin=_cue(
        r"\b(?:pin(?: ?(?:code|number))?|pass ?code|puk|cv[vc]2?|csc|security code|unlock code|screen lock)(?![a-z])",
        r"\bdigits on the back\b|\bunlock (?:my|the) (?:i?phone|ipad|tablet|laptop)\b",
    ),
    codes=_cue(
        r"\b(?:backup|recovery|2fa|mfa|totp|setup|one-time|authenticator|scratch) (?:codes?|keys?|secret|seed)\b"
    ),
    seed_phrase=_cue(
        r"\b(?:seed|recovery|backup|secret|wallet) (?:phrase|words|seed)\b|\bmnemonic\b|\b(?:12|24)[ -]words?\b"
    ),
    signing_in=_cue(r"\b(?:pass|log ?-?in|logg|sign(?:ed|ing)? ?-?in|account|locked|admin|router|wi-?fi|username)"),
    names_account=_cue(r"\b(?:wi-?fi|network|ssid|user(?:name)?|log-?in)\b[^\n]{1,40}(?:,| and| with) $"),
    before_phrase=_cue(r"(?: is|phrase:) $"),
    passphrase=_cue("pass[ -]?phrase"),
    used_as=_cue(
        r"\b(?:use|using|used|set|chose|picked|with) (\S{4,60}) (?:as|for) (?:the|my|our|a) (?:[\w-]+ ){0,2}$"
    ),
    door=_cue(
        r"\b(?:doors?|gates?|lockers?|garage|lock ?box|key ?(?:safe|box|pad)|padlock|building|entry|entrance|buzzer"
        r"|intercom|shed|bike lock)\b"
    ),
    no_pin=_cue(
        r"\b(?:gpio|header|connector|postal|post code|couriers?|delivery|address|arduino|bowling|lapel|enamel)\b"
    ),
    joint=_cue(
        r"(?:is|was|are|to|be|as|it'?s|now|still|just|set|changed|reset|currently|actually|simply|being)\b|'?s\b"
    ),
    owner=_cue(r"(?:for|to|on|of|at|in|from|i|we|they|he|she|that)\b"),
    after_value=_cue(
        r"(?:all|and|he|she|i|they|we|dont|but|for (?:the|my|our)|if|btw|lol|with|no|without|lower-?case"
        r"|please|pls|so|now|in case|by the way)\b"
    ),
    no_password=_cue(
        r"[a-z]+(?:ed|ing|ly|able|ible|less|ful)|\w+-(?:sensitive|insensitive|protected|only|based|long|character"
        r"|digit)s?",
        r"wrong|right|correct|incorrect|invalid|valid|weak|weaker|strong|stronger|short|shorter|long|longer|empty|blank"
        r"|safe|unsafe|secure|insecure|secret|private|public|same|different|simple|easy|hard|complex|random|unique|fine"
        r"|good|great|terrible|awful|rubbish|stupid|lost|stolen|forgotten|unknown|known|hidden|shown|written|gone"
        r"|broken"
        r"|null|none|true|false|undefined|string|text|optional|mandatory|necessary|important|temporary|default|reset"
        r"|something|anything|nothing|somewhere|elsewhere|there|here|below|above|again|today|yesterday|tomorrow|soon"
        r"|password|passwords|passphrase|secret|token|field|manager|policy|reset|prompt|hash|hashes|hint|length|change"
        r"|login|work|works|expire|expires|recovery|strength|rules|protection|input|help|sent|kept|mine|yours|ready"
        r"|unset|plaintext|cleartext|sensitive|alphanumeric|numeric|lowercase|uppercase|ancient|okay|enough|overdue",
        # Products and methods whose names are spelt like passwords.
        r"1password|keepass\w*|lastpass|nordpass"
        r"|(?:argon2|pbkdf2|sha|md|aes|rsa|wpa|oauth|fido|ipv|utf|base|win(?:dows)?"
        r"|ios|macos|office|python|ed|x)-?\d*[a-z]{0,2}",
    ),
    before_number=_cue(r"\b(?:in|since|until|from|after|before|by|of|error|ending|ends in|ref|order|port|than) $"),
)

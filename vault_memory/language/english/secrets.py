"""What English calls a secret, and the words around one."""

import re

from vault_memory.language.pack import Cue, Secrets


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

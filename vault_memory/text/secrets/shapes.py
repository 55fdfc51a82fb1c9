"""Secrets known by their shape or their place in a command: tokens, card numbers, seed phrases, `user:pass`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby

from vault_memory.language.pack import Cue

Span = tuple[int, int]

# What detect-secrets has no rule for, or matches only in part.
_TOKENS = Cue(
    r"""-----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END[A-Z ]{0,40}-----|\Z)
    | (?<![\w-])(?:
        sk-(?=[\w-]*[\dA-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{16,} | whsec_\w{20,}
      | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{20,} | (?:hf|npm|gsk|r8)_[A-Za-z0-9]{20,}
      | xox[abeprs]-[\w-]{10,} | (?:xai|pplx|tvly)-[A-Za-z0-9]{20,} | pypi-[\w-]{40,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} | \d{8,10}:AA[\w-]{30,}
    )
    | (?<=hooks\.slack\.com/services/)[\w/]{20,} | (?<=discord\.com/api/webhooks/)[\w/-]{20,}""",
    flags=re.VERBOSE | re.ASCII,
)
_MAY_BE_TOKEN = Cue(r"(?<![^\s\"'`(<])(?![(<])[^\s\"'`]{20,400}+(?![^\s\"'`])")
_RULE_SETS = {
    "artifactory": "ArtifactoryDetector", "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector", "gitlab_token": "GitLabTokenDetector", "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector", "square_oauth": "SquareOAuthDetector", "twilio": "TwilioKeyDetector",
}  # fmt: skip

_VALUE = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'-][^\s"']{0,200}))"""
_ARGUMENTS = r"\b[^\n|;&]{0,200}?\s"
# The secret is the last group that matches. Each is tried only on a text that holds its key, in lower case.
_PLACES = {
    "://": r"://[^\s:/@]{0,100}:([^\s/]{1,200})(?=@)",
    "bearer ": r"\bBearer (?=[\w.~+/=-]{0,200}[\dA-Z])([\w.~+/=-]{16,})",
    "basic ": r"\bAuthorization: Basic ([\w+/=]{8,})",
    "curl": rf"""\bcurl{_ARGUMENTS}(?:-u|-U|--user|--proxy-user)[ =]?["']?[^\s:]{{1,80}}:([^\s"']{{1,200}})""",
    " -a": rf"\b(?:https?{_ARGUMENTS}(?:-a|--auth)[ =][^\s:]{{1,80}}:|redis-cli{_ARGUMENTS}-a ){_VALUE}",
    " -p": rf"\b(?:(?:mysql\w*|mariadb\S*|7za?|unrar){_ARGUMENTS}-p"
    rf"|(?:sshpass|mongo\w*|(?:docker|podman|helm|az|oc) login)"
    rf"{_ARGUMENTS}-p ?|(?:sqlcmd|bcp|zip|unzip|mosquitto_\w+|ipmitool){_ARGUMENTS}-P ?){_VALUE}",
    " -w": rf"\bldap\w+{_ARGUMENTS}-w {_VALUE}",
    "pass": rf"(?:(?<!\S)--?(?:[a-z]+-?)?pass(?:word|wd|phrase)?[ =](?!pass:)|\bpass:(?=\S)"
    rf"|\bhtpasswd -\w*b\w* \S+ \S+ ){_VALUE}",
    "chpasswd": r"""\becho ["']?[\w.-]{1,40}:([^\s"']{1,200})["']? ?\|[^\n]{0,20}chpasswd""",
    "%": r"(?<!\S)-U ?[\w\\.-]{1,60}%(\S{1,200})",
    "/user:": r"\bnet use [^\n]{0,200}/user:\S{1,80} ([^\s/*]\S{0,200})",
    "identified ": rf"(?i:\bidentified (?:with \w+ )?by) (?=['\"]){_VALUE}",
    "securestring": rf"ConvertTo-SecureString (?:-String )?{_VALUE}",
    "wifi:": r"WIFI:[^\n]{0,100}?\bP:([^;\n]{1,100});",
    "(": r"""(?i:login|auth\w{0,10}|credentials?) ?[(=] ?\(?["'][^"'\n]{1,80}["'], ?["']([^"'\n]{4,200})["']\)""",
}
_CODE_OR_PLACEHOLDER = Cue(
    r"\$[A-Z_{(]|\$[a-z][A-Za-z_]+$|[<{\[]|%\w+%"
    r"|%[s(]|[~.]?/\w+/|\w+(\.\w+)*[(\[]|[a-z_]+(\.[A-Za-z_]+)+$|[a-z]+(_[a-z]+)+$"
    r"|[A-Z]+(_[A-Z]+)+$|(?i:password|pass|secret|your\S*|x+)$|[*•.…]+$"
)
_CARD = Cue(r"(?<![\w.+-])(?<!\d )(?:\d{13,19}|\d{4}([ -])\d{4,6}\1\d{4,5}(?:\1\d{4})?)(?![\w-]|\.\d)", flags=re.ASCII)
_ISSUED = Cue(r"4\d{15}|(?:5[1-5]|2[2-7]|35|6[0245]|50)\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{17}")
_WORD_RUN = Cue(r"(?<![\w'])(?:(?:\d\d?[.):]? ?)?[a-z]{3,8}[\s,]+){11,}(?:\d\d?[.):]? ?)?[a-z]{3,8}\b")
_SEED_WORDS = 12


def shaped(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _TOKENS.finditer(text))
    yield from _by_rule_set(text)
    lower = text.lower()
    for key, place in _PLACES.items():
        for match in re.finditer(place, text) if key in lower else ():
            if not is_placeholder(match[match.lastindex or 0]):
                yield match.span(match.lastindex or 0)
    yield from (match.span() for match in _CARD.finditer(text) if _is_card(re.sub(r"\D", "", match[0])))
    for run in _WORD_RUN.finditer(text):
        yield from _seed_phrases(run)


def is_placeholder(value: str) -> bool:
    """Code that reads a secret, or what stands in for one in a template."""
    return bool(_CODE_OR_PLACEHOLDER.match(value))


def _by_rule_set(text: str) -> Iterator[Span]:
    for word in _MAY_BE_TOKEN.finditer(text):
        if sum(map(str.isdigit, word[0])) > 1:  # loading the rules takes a tenth of a second
            for rule in _rules():
                if found := rule.search(word[0]):
                    yield word.start() + found.start(), word.end()


@cache
def _rules() -> list[re.Pattern[str]]:
    from importlib import import_module

    rules: list[re.Pattern[str]] = []
    with suppress(ImportError):  # a plugin that was updated before its libraries must still capture
        for module, detector in _RULE_SETS.items():
            rules += getattr(import_module(f"detect_secrets.plugins.{module}"), detector).denylist
    return rules


def _is_card(digits: str) -> bool:
    """By its issuer, length and Luhn check digit, which few order and tracking numbers have by chance."""
    doubled = (sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits)))
    return bool(_ISSUED.fullmatch(digits)) and sum(doubled) % 10 == 0


def _seed_phrases(run: re.Match[str]) -> Iterator[Span]:
    words = re.compile("[a-z]+").finditer(run.string, *run.span())
    for is_listed, group in groupby(words, lambda word: word[0] in _wallet_words()):
        if is_listed and len(phrase := list(group)) >= _SEED_WORDS:
            yield phrase[0].start(), phrase[-1].end()


@cache
def _wallet_words() -> frozenset[str]:
    """BIP-39's, from which wallets make their seed phrases."""
    with suppress(ImportError):
        from mnemonic import Mnemonic

        return frozenset(Mnemonic("english").wordlist)
    return frozenset()

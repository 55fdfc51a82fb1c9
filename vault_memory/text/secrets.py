"""Masking credentials before text is stored or sent."""

import re

from vault_memory.language import LANGUAGE

MASK = "[secret]"

_TOKENS = re.compile(
    r"""-----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END[A-Z ]{0,40}-----|\Z)
    | (?<![\w-])(?:
        sk-(?=[\w-]*[\dA-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{16,} | whsec_\w{20,}
      | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{20,} | (?:hf|npm|gsk|r8)_[A-Za-z0-9]{20,}
      | xox[abeprs]-[\w-]{10,} | (?:xai|pplx|tvly)-[A-Za-z0-9]{20,} | pypi-[\w-]{40,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} | \d{8,10}:AA[\w-]{30,}
    )
    | (?<=hooks\.slack\.com/services/)[\w/]{20,} | (?<=discord\.com/api/webhooks/)[\w/-]{20,}""",
    re.VERBOSE | re.ASCII,
)
_IN_URL = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)")
_AUTHORIZATION = re.compile(r"(\b(?:Bearer|Authorization: Basic) )(?=[\w.~+/=-]{0,200}[\dA-Z])[\w.~+/=-]{16,}")
_CODE_OR_PLACEHOLDER = re.compile(r"^[$<{%\[~/*]|^\w+(\.\w+)*[(\[]|^[a-z_]+(\.[a-z_]+)+$|^[A-Za-z]+(_[A-Za-z]+)+$")
_SHORTEST_KEY = 10


def mask_secrets(text: str) -> str:
    text = _TOKENS.sub(MASK, text)
    text = _AUTHORIZATION.sub(rf"\1{MASK}", _IN_URL.sub(rf"\1{MASK}", text))
    for labelled in LANGUAGE.keeping.labelled_secrets:
        text = labelled.sub(_mask_value, text)
    return text


def _mask_value(match: re.Match[str]) -> str:
    value = match["value"].strip("\"'`")
    mixed = bool(re.search(r"[\d!@#$%^&*+]|[a-z][A-Z]", value))
    if match["password"]:
        # "password is required" is prose; a quoted or assigned word is a password.
        secret = mixed or value != match["value"] or match["joint"] == "="
    else:
        secret = mixed and len(value) >= _SHORTEST_KEY and " " not in value
    if not secret or _CODE_OR_PLACEHOLDER.search(value):
        return match[0]
    return match["label"] + match["joint"] + match["value"].replace(value, MASK)

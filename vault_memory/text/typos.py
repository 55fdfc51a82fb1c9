"""Telling a typo that is put right from a fact that has changed. Only the second makes a note newer."""

import re
from difflib import SequenceMatcher

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.traits import negations

_ALIKE = 0.8
_SHORTEST_MISSPELT = 4
_LONGEST_TEXT = 5000
_NAME_CHARS = 55  # a file name that is this long may have been cut short


def only_respells(before: str, after: str, is_cut_short: bool = False) -> bool:
    """Whether each word that came or went has a near spelling on the other side.

    With `is_cut_short`, `before` is a file's name: it may lack the end of the text, or have a number added.
    """
    if len(after) > _LONGEST_TEXT or len(before) > _LONGEST_TEXT:
        return before == after
    if is_cut_short:
        after = LANGUAGE.keeping.request_to_remember.sub("", LANGUAGE.keeping.lead_in.sub("", after))
        before = re.sub(r"^.{1,40}? - ", "", before) if " - " not in after else before
    old, new = _words(before), _words(after)
    if is_cut_short and old and old[-1] not in new and re.fullmatch(r"\d|[a-z2-7]{4}", old[-1]) and len(old) > len(new):
        old.pop()
    if is_cut_short and len(before) >= _NAME_CHARS and old != new[: len(old)]:
        new = new[: len(old)]
    if negations(before) != negations(after):
        return False
    changes = [
        change for change in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if change[0] != "equal"
    ]
    return all(_is_typo(old[a:b], new[c:d]) for _, a, b, c, d in changes)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text).replace("'", ""))


def _is_typo(old: list[str], new: list[str]) -> bool:
    if set(old + new) <= LANGUAGE.grammar.optional or "".join(old) == "".join(new):
        return True
    return len(old) == len(new) and all(map(_is_misspelt, old, new))


def _is_misspelt(old: str, new: str) -> bool:
    if not (old + new).isalpha() or {old, new} <= LANGUAGE.grammar.calendar_names:
        return False
    if sorted(old) == sorted(new):
        return True
    return min(len(old), len(new)) >= _SHORTEST_MISSPELT and SequenceMatcher(None, old, new).ratio() >= _ALIKE

"""Which language a text is in, by its script and its commonest words. In doubt it is English."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache, lru_cache

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import WORD, fold, is_latin, latin_share, unpointed
from vault_memory.language.others import OWN_LETTERS
from vault_memory.language.pack import Language, Words, combined
from vault_memory.language.reading import (
    PACK_FILES,
    UNKNOWN,
    language_for,
    listed_languages,
    stop_words,
    telling_words,
    written,
)
from vault_memory.text.lexicon import given_names, is_everyday, ordinary_words, singular

_READ_CHARS = 400
# By the first word of a letter's Unicode name. The first language of each is taken if the words do not tell.
_SCRIPTS = {
    "CJK": ["zh"], "HIRAGANA": ["ja"], "KATAKANA": ["ja"], "HANGUL": ["ko"], "CYRILLIC": ["ru", "uk", "bg"],
    "ARABIC": ["ar", "fa"], "GREEK": ["el"], "HEBREW": ["he"], "DEVANAGARI": ["hi"], "GUJARATI": ["gu"],
    "TAMIL": ["ta"], "THAI": ["th"], "ARMENIAN": ["hy"],
}  # fmt: skip
_FEWEST_LETTERS = 4
_ENOUGH_FOR_A_PACK, _ENOUGH_OTHERWISE = 0.6, 1.1
_MOST_FOR_UNKNOWN_WORDS = 0.1 * 3
# Code, addresses, paths and options.
_OF_NO_LANGUAGE = re.compile(
    r"```.*?(?:```|$)|`[^`]*`|\b\w++[./_@=:][A-Za-z/][!-~]*|(?<!\S)--?[a-z]\w*", re.DOTALL | re.ASCII
)
_MOSTLY_LATIN, _ALL_BUT_LATIN = 0.6, 0.95
_FOR_A_PACK = 1.2  # its neighbours share many of its words, and are written by fewer


def language_of(text: str) -> Language:
    """A text in two scripts has the words and cues of both, and the language of its greater part."""
    return _language_of(text[:_READ_CHARS])


def has_pack(language: Language) -> bool:
    return not language.is_foreign or language.codes[0] in PACK_FILES


def may_be_foreign(text: str) -> bool:
    """For where it is worse to take another language for English than the other way round."""
    words = [word for word in WORD.findall(text[:_READ_CHARS].lower()) if word.isalpha() and word not in given_names()]
    return language_of(text).is_foreign or (len(words) > 2 and 3 * sum(map(is_everyday, words)) < len(words))


def is_translated(text: str, original: str) -> bool:
    """Whether it is plainly English, and the original is not. Two other languages are too easily confused."""
    if language_of(text).is_foreign or not language_of(original).is_foreign:
        return False
    added = set(WORD.findall(fold(text))) - set(WORD.findall(fold(original))) - LANGUAGE.keeping.the_user
    return 2 * len(added & ordinary_words()) > len(added)


@lru_cache(maxsize=8192)
def _language_of(text: str) -> Language:
    text = _OF_NO_LANGUAGE.sub(" ", text)
    found = WORD.findall(text.lower() if text.isascii() else unpointed(fold(text)))
    if text.isascii() or not (other := _in_other_script(text, found)):
        return _together(_in_latin_script(text, found))
    in_latin = [word for word in found if word.isascii()]
    is_a_sentence = not LANGUAGE.words.stop.isdisjoint(in_latin) or _in_latin_script("", in_latin) != "en"
    if latin_share(text) < (_MOSTLY_LATIN if is_a_sentence else _ALL_BUT_LATIN):
        return _together(other, "en")
    return _together(_in_latin_script(text, in_latin), other)


@cache
def _together(*codes: str) -> Language:
    """English cues misread other languages in Latin script, so those get only its stop words."""
    if codes == ("en",):
        return LANGUAGE
    packs = [LANGUAGE if code == "en" else language_for(code) for code in codes]
    if "en" not in codes:
        packs.append(Language(words=Words(stop=LANGUAGE.words.stop)))
    elif codes[0] == "en":
        packs.reverse()  # so that "2025年3月" is read whole before English takes "in 2025"
    return combined(*packs)._replace(codes=codes)


def _in_other_script(text: str, words: list[str]) -> str:
    letters = (letter for letter in text if letter.isalpha() and not is_latin(letter))
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
    scripts.pop("MODIFIER", None)
    if not scripts:
        return ""
    script = "HIRAGANA" if scripts["HIRAGANA"] or scripts["KATAKANA"] else scripts.most_common(1)[0][0]
    codes = [*_SCRIPTS.get(script, ()), *(code for code in PACK_FILES if written(code).get("script") == script.lower())]
    return max(codes, key=lambda code: _votes_for(code, words), default=UNKNOWN)


def _votes_for(code: str, words: list[str]) -> float:
    votes = sum(word in stop_words(code) for word in words)
    return _FOR_A_PACK * votes + 1 if code in PACK_FILES else votes


def _in_latin_script(text: str, found: list[str]) -> str:
    english, words = ordinary_words(), set(filter(str.isalpha, found)) - given_names()
    strange = {word for word in words - english if singular(word) not in english}
    accented = set() if text.isascii() else {letter for letter in text.lower() if letter > "\x7f" and letter.isalpha()}
    if sum(map(len, strange)) < _FEWEST_LETTERS:
        return "en"
    voters = _voters()
    at_most = sum(_says(word, word in voters, word in strange) for word in words) + _MOST_FOR_UNKNOWN_WORDS
    if not accented and at_most < _ENOUGH_FOR_A_PACK:  # even if every word spoke for one and the same
        return "en"
    votes: dict[str, float] = defaultdict(float)
    for word in sorted(words):
        for code, weight in voters.get(word, {}).items():
            votes[code] += weight
    used = set(text.lower())
    for code, letters in _letters().items():
        votes[code] += len(letters & used) * (0.5 if code in PACK_FILES else 1.5)
    for code in PACK_FILES:
        votes[code] *= _FOR_A_PACK
    best = max(votes, key=votes.__getitem__)
    balance = bool(accented) + sum(_says(word, voters.get(word, {}).get(best, 0), word in strange) for word in words)
    balance += min(0.1 * sum(word not in voters for word in strange), _MOST_FOR_UNKNOWN_WORDS)
    enough = _ENOUGH_FOR_A_PACK if best in PACK_FILES else _ENOUGH_OTHERWISE
    return (best if votes[best] else UNKNOWN) if balance >= enough else "en"


def _says(word: str, vote: float, is_strange: bool) -> float:
    """How much one word speaks for the likeliest other language, or against it and for English."""
    if word in LANGUAGE.words.stop:
        return 0 if vote else -1
    if is_strange:  # one as short as "vs" is more often an abbreviation
        return vote * min(len(word) / 3, 1)
    return 0.3 if vote == 1 else -0.2


@cache
def _letters() -> dict[str, set[str]]:
    """Those that speak for a language. A pack's may be its neighbours' too."""
    of_packs = {code: written(code).get("letters", "") for code in PACK_FILES}
    return {code: set(letters) for code, letters in (OWN_LETTERS | of_packs).items()}


@cache
def _voters() -> dict[str, dict[str, float]]:
    """For each word, the languages that it speaks for, and how strongly."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    in_other_scripts = {code for codes in _SCRIPTS.values() for code in codes}
    for code in (code for code in listed_languages() if code not in in_other_scripts):
        for word, weight in (dict.fromkeys(telling_words(code), 0.5) | dict.fromkeys(stop_words(code), 1.0)).items():
            found[word][code] = weight
    return dict(found)

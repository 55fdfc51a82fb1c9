"""Words as the full-text index sees them. Text and queries both pass through here."""

import io
import re
from functools import lru_cache
from itertools import pairwise

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import SYLLABLE, UNSPACED, WORD, fold, unpointed
from vault_memory.language.pack import Language, WordSet
from vault_memory.text.languages import language_of
from vault_memory.text.lexicon import singular

_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]++(?:[-_./:\\@]++[^\W_]++)+")
_SIGNED = re.compile(r"\b([a-z])(\+\+|#)(?!\w)")
_LED = re.compile(r"(?<![^\s`'\"(])(\*?\.|--|\$)([a-z][a-z\d]+)")
_LEADS = {".": "dot", "*.": "stardot", "--": "dashes", "$": "dollar"}
_CAMEL = re.compile(r"(?<![A-Za-z])[A-Z]?[a-z]++(?:[A-Z][a-z]++)+")
_WITH_MARKS = re.compile(r".\W*")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_BASE_FORMS = {**LANGUAGE.words.irregular_verbs, **LANGUAGE.words.other_forms}
_SPELT_OUT = LANGUAGE.words.unpunctuated
_MAY_HAVE_BASE_FORM = re.compile(r"\b([a-z]{3,9})\b")
ROUGH_STEM_LETTERS = 5


def storable(text: str) -> str:
    """The text without what UTF-8, SQLite and tokenizers refuse: NULs and lone surrogates."""
    return _NOT_TEXT.sub("\ufffd", text)


def searchable(text: str) -> str:
    """What the FTS5 tokenizer is given: the folded text, plus the terms it would not find alone."""
    text = storable(text)
    camel_parts = [re.sub(r"(?=[A-Z])", " ", word).lower() for word in _CAMEL.findall(text)]
    folded = LANGUAGE.words.contraction.sub(" ", fold(text))
    folded = _SIGNED.sub(lambda match: match[1] + ("sharp" if match[2] == "#" else "plusplus"), folded)
    parts = _MAY_HAVE_BASE_FORM.split(folded)
    folded = "".join(map(_BASE_FORMS.get, parts, parts))
    if not folded.isascii():
        folded = UNSPACED.sub(_characters_and_pairs, unpointed(folded))
    # Joined, "db-07" is one rare term, which lets an exact identifier beat its parts.
    joined = [re.sub(r"[\W_]", "", word) for word in _COMPOUND.findall(folded) if len(word) < 200]
    return " ".join([folded, *joined, *_with_leading_symbol(folded), *camel_parts])


def _with_leading_symbol(folded: str) -> list[str]:
    """A term each for *.tmp, .env, --force and $PATH, which are not the bare words."""
    return [_LEADS[lead] + word for lead, word in _LED.findall(folded)]


def punctuated(text: str) -> str:
    """With the apostrophes that were left out: "whats" is no word to search for."""
    if language_of(text).is_foreign:
        return text
    return re.sub(r"(?<![\w./-])[A-Za-z]+(?![\w/'’-])", lambda word: _SPELT_OUT.get(word[0].lower(), word[0]), text)


def identifiers(text: str) -> set[str]:
    """Words such as db-07, C++, getUser or src/main.py, each as the one term that `searchable` makes of it."""
    folded = UNSPACED.sub(" ", fold(text))
    compounds = [word for word in _COMPOUND.findall(folded) if re.search(r"[\d_./:\\@]", word) and len(word) > 3]
    mixed = re.findall(r"\b(?=[a-z]+\d)[a-z\d]{3,}\b", folded)
    signed = [searchable(match[0]) for match in _SIGNED.finditer(folded)]
    found = *compounds, *mixed, *signed, *_with_leading_symbol(folded), *_CAMEL.findall(text)
    return {re.sub(r"[\W_]", "", word).lower() for word in found}


def _characters_and_pairs(match: re.Match[str]) -> str:
    """A letter keeps its marks. Alone it is a term only where it can be a word, or is all that there is."""
    letters = _WITH_MARKS.findall(match[0])
    alone = letters if len(letters) == 1 else filter(SYLLABLE.match, letters)
    return " " + " ".join([*alone, *map("".join, pairwise(letters))]) + " "


def straddles(word: str) -> bool:
    """Whether it is a pair of characters that are terms by themselves too. Most such pairs are of two words."""
    return len(word) == 2 and bool(SYLLABLE.search(word))


def without_phrases(text: str, listed: WordSet) -> str:
    """Where a script has no spaces, the listed words are cut out, so that their characters make no terms."""
    return text if text.isascii() else _phrases(listed).sub(" ", text)


@lru_cache(maxsize=64)
def _phrases(listed: WordSet) -> re.Pattern[str]:
    # Korean has spaces, and its short words are syllables of many others.
    phrases = [word for word in listed if len(word) > 1 and UNSPACED.fullmatch(word) and not "가" <= word[0] <= "힣"]
    return re.compile("|".join(sorted(phrases, key=lambda word: (-len(word), word))) or "(?!)")


def content_words(text: str, language: Language | None = None) -> list[str]:
    """Folded words that carry meaning, in order and unstemmed."""
    stop = (language or language_of(text)).words.stop
    return [word for word in WORD.findall(searchable(without_phrases(text, stop))) if word not in stop]


@lru_cache(maxsize=512)
def rough_stems(text: str) -> frozenset[str]:
    """Content words, cut short. They tell whether two texts are about the same thing, not whether they say the same."""
    return frozenset(singular(word)[:ROUGH_STEM_LETTERS] if word.isalpha() else word for word in content_words(text))


def estimated_tokens(text: str) -> int:
    """LLM tokens, from UTF-8 length: about four bytes each in English, three in unspaced scripts."""
    size = len(text.encode("utf-8", "replace"))
    return (size + (size - len(text)) // 2 + 3) // 4


def shortened(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words."""
    line = " ".join(text[: limit * 4].split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    return (head.rpartition(" ")[0] if " " in head[limit // 2 :] else head) + "…"


def lines_of(text: str) -> list[str]:
    """With their ends, as Markdown and git count them. `splitlines` also parts at a form feed, U+0085 and U+2028."""
    return io.StringIO(text, newline="").readlines()

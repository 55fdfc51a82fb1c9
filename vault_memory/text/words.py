"""Words as the full-text index sees them. Text and queries both pass through here."""

import re
import unicodedata

from vault_memory.language import LANGUAGE

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
UNSPACED = re.compile(f"[{_UNSPACED}]+")
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]++(?:[-_./:\\@]++[^\W_]++)+")
_SIGNED = re.compile(r"\b([a-z])(\+\+|#)(?!\w)")
_LED = re.compile(r"(?<![^\s`'\"(])(\*?\.|--|\$)([a-z][a-z\d]+)")
_LEADS = {".": "dot", "*.": "stardot", "--": "dashes", "$": "dollar"}
_CAMEL = re.compile(r"(?<![A-Za-z])[A-Z]?[a-z]++(?:[A-Z][a-z]++)+")
_MARKS = re.compile("[\u0300-\u036f]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_BASE_FORMS = {**LANGUAGE.words.irregular_verbs, **LANGUAGE.words.other_forms}
_SPELT_OUT = LANGUAGE.words.unpunctuated
_MAY_HAVE_BASE_FORM = re.compile(r"\b[a-z]{3,9}\b")
ROUGH_STEM_LETTERS = 5


def storable(text: str) -> str:
    """The text without what UTF-8, SQLite and tokenizers refuse: NULs and lone surrogates."""
    return _NOT_TEXT.sub("\ufffd", text)


def fold(text: str) -> str:
    """Letter case, accents and character width removed."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def searchable(text: str) -> str:
    """What the FTS5 tokenizer is given: the folded text, plus the terms it would not find alone."""
    text = storable(text)
    camel_parts = [re.sub(r"(?=[A-Z])", " ", word).lower() for word in _CAMEL.findall(text)]
    folded = LANGUAGE.words.contraction.sub(" ", fold(text))
    folded = _SIGNED.sub(lambda match: match[1] + ("sharp" if match[2] == "#" else "plusplus"), folded)
    folded = _MAY_HAVE_BASE_FORM.sub(lambda match: _BASE_FORMS.get(match[0], match[0]), folded)
    if not folded.isascii():
        folded = UNSPACED.sub(_characters_and_pairs, folded)
    # Joined, "db-07" is one rare term, which lets an exact identifier beat its parts.
    joined = [re.sub(r"[\W_]", "", word) for word in _COMPOUND.findall(folded) if len(word) < 200]
    return " ".join([folded, *joined, *_with_leading_symbol(folded), *camel_parts])


def _with_leading_symbol(folded: str) -> list[str]:
    """A term each for *.tmp, .env, --force and $PATH, which are not the bare words."""
    return [_LEADS[lead] + word for lead, word in _LED.findall(folded)]


def punctuated(text: str) -> str:
    """With the apostrophes that were left out: "whats" is no word to search for."""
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
    run = match[0]
    return " " + " ".join([*run, *(run[at : at + 2] for at in range(len(run) - 1))]) + " "


def content_words(text: str) -> list[str]:
    """Folded words that carry meaning, in order and unstemmed."""
    return [word for word in re.findall(r"[^\W_]+", searchable(text)) if word not in LANGUAGE.words.stop]


def singular(word: str) -> str:
    for ending in LANGUAGE.words.plural_ending:
        word = word.removesuffix(ending)
    return word


def rough_stems(text: str) -> set[str]:
    """Content words, cut short. They tell whether two texts are about the same thing, not whether they say the same."""
    return {singular(word)[:ROUGH_STEM_LETTERS] if word.isalpha() else word for word in content_words(text)}


def latin_share(text: str) -> float:
    """How much of the text is in Latin script, from 0 to 1."""
    if text.isascii():
        return 1.0
    # An unspaced character says about as much as three Latin letters.
    weights = [(letter < "\u0250", 3 if UNSPACED.match(letter) else 1) for letter in text if letter.isalpha()]
    return sum(weight for latin, weight in weights if latin) / sum(weight for _, weight in weights) if weights else 1.0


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

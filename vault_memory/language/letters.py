"""Letters and scripts, whatever the language."""

import re
import unicodedata

_CLUSTERED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_SYLLABIC = "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"  # Chinese characters and Korean: one alone may be a word
UNSPACED = re.compile(f"[{_CLUSTERED}\u3040-\u30ff{_SYLLABIC}]+")
SYLLABLE = re.compile(f"[{_SYLLABIC}]")
# To Python, the vowel signs of Indian and South-East Asian scripts are no part of a word.
WORD = re.compile(f"(?:[^\\W_]+|[\u0900-\u0963\u0966-\u0dff{_CLUSTERED}]+)+")
_MARKS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]")
_ARABIC_LETTERS = str.maketrans("أإآٱةىیک", "ااااهييك")
_ARABIC_ARTICLE = re.compile(r"\b(?:[وف]?[بك]?ال|لل)(?=\w{3})")


def fold(text: str) -> str:
    """Letter case, accents and character width removed."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def unpointed(text: str) -> str:
    """Arabic and Hebrew without their vowel marks, and Arabic with one spelling of each letter and no article."""
    return _ARABIC_ARTICLE.sub("", _POINTS.sub("", text).translate(_ARABIC_LETTERS))


def latin_share(text: str) -> float:
    """How much of the text is in Latin script, from 0 to 1."""
    if text.isascii():
        return 1.0
    # An unspaced character says about as much as three Latin letters.
    weights = [(is_latin(letter), 3 if UNSPACED.match(letter) else 1) for letter in text if letter.isalpha()]
    return sum(weight for latin, weight in weights if latin) / sum(weight for _, weight in weights) if weights else 1.0


def is_latin(letter: str) -> bool:
    return letter < "\u0250" or "\u1e00" <= letter <= "\u1eff"

"""Words as the full-text index sees them. Text and queries both pass through here."""

import re
import unicodedata

from vault_memory.text.sentences import sentences

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
UNSPACED = re.compile(f"[{_UNSPACED}]+")
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]++(?:[-_./:\\@]++[^\W_]++)+")
_SIGNED = re.compile(r"\b([a-z])(\+\+|#)(?!\w)")
_CAMEL = re.compile(r"(?<![A-Za-z])[A-Z]?[a-z]++(?:[A-Z][a-z]++)+")
_MARKS = re.compile("[\u0300-\u036f]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_CONTRACTION = re.compile(
    r"\b(?:ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should)n't\b|'(?:s|m|re|ve|ll|d)\b"
)

STOP_WORDS = frozenset(
    """a about above after again all also am an and any anything are as at be because been before being below between
    both but by can could did do does doing down during each ever few for from further had has have having he her here
    hers herself him himself his how i if in into is it its itself just let many me might more most much must my myself
    no nor not of off ok okay on once only or other our ours ourselves out over own please same shall she should so some
    something such than thank thanks that the their theirs them themselves then there these they this those through to
    too under until up us very was we were what when where which while who whom whose why will with would yes you your
    yours yourself 的 了 吗 呢 吧 是 我 你 什 么 什么""".split()  # noqa: SIM905
)

# The Porter stemmer leaves "bought" and "buy" apart, and questions use one form where answers use the other.
_IRREGULAR = {
    form: base
    for base, *forms in map(
        str.split,
        """become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,
        child children,choose chose chosen,come came,draw drew drawn,drink drank drunk,drive drove driven,eat ate eaten,
        fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,foot feet,forget forgot forgotten,
        get got gotten,give gave given,go went gone,grow grew grown,hear heard,hold held,keep kept,know knew known,
        lend lent,lose lost,make made,man men,meet met,pay paid,ride rode ridden,run ran,say said,see saw seen,
        sell sold,send sent,sing sang sung,sleep slept,speak spoke spoken,spend spent,steal stole stolen,swim swam,
        take took taken,teach taught,tell told,think thought,throw threw thrown,tooth teeth,wear wore worn,win won,
        woman women,write wrote written,favorite favourite,color colour,center centre""".split(","),  # noqa: SIM905
    )
    for form in forms
}
_IRREGULAR_FORM = re.compile(r"\b[a-z]{3,9}\b")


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
    folded = _CONTRACTION.sub(" ", fold(text))
    folded = _SIGNED.sub(lambda match: match[1] + ("sharp" if match[2] == "#" else "plusplus"), folded)
    folded = _IRREGULAR_FORM.sub(lambda match: _IRREGULAR.get(match[0], match[0]), folded)
    if not folded.isascii():
        folded = UNSPACED.sub(_characters_and_pairs, folded)
    # Joined, "db-07" is one rare term, which lets an exact identifier beat its parts.
    joined = [re.sub(r"[\W_]", "", word) for word in _COMPOUND.findall(folded) if len(word) < 200]
    return " ".join([folded, *joined, *camel_parts])


def is_irregular_verb(word: str) -> bool:
    return _IRREGULAR.get(word, "child") not in (
        "child",
        "foot",
        "man",
        "tooth",
        "woman",
        "favorite",
        "color",
        "center",
    )


def identifiers(text: str) -> set[str]:
    """Words such as db-07, C++, getUser or src/main.py, each as the one term that `searchable` makes of it."""
    folded = UNSPACED.sub(" ", fold(text))
    compounds = [word for word in _COMPOUND.findall(folded) if re.search(r"[\d_./:\\@]", word) and len(word) > 3]
    mixed = re.findall(r"\b(?=[a-z]+\d)[a-z\d]{3,}\b", folded)
    signed = [searchable(match[0]) for match in _SIGNED.finditer(folded)]
    return {re.sub(r"[\W_]", "", word).lower() for word in (*compounds, *mixed, *signed, *_CAMEL.findall(text))}


def _characters_and_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return " " + " ".join([*run, *(run[at : at + 2] for at in range(len(run) - 1))]) + " "


def content_words(text: str) -> list[str]:
    """Folded words that carry meaning, in order and unstemmed."""
    return [word for word in re.findall(r"[^\W_]+", searchable(text)) if word not in STOP_WORDS]


def rough_stems(text: str) -> set[str]:
    """Content words cut to five letters: enough to tell whether two texts say much the same."""
    return {word if not word.isalpha() else word.removesuffix("s")[:5] for word in content_words(text)}


def sentences_saying(text: str, stems: set[str]) -> list[str]:
    """The sentences from which a statement with these stems was most likely taken."""
    shared = {part: len(rough_stems(part) & stems) for part in sentences(text)}
    return [part for part, count in shared.items() if count and 3 * count > 2 * max(shared.values())]


def latin_share(text: str) -> float:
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

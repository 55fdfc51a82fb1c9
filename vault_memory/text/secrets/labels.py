"""Secrets that are known by what is said of them: "my wifi password is …", "… is the PIN".

A word that is spelt like a password counts anywhere near its label. A plain word counts only as the label's value.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import UNSPACED, fold
from vault_memory.language.pack import Cue
from vault_memory.text.secrets.shapes import Span, is_placeholder

_CUES = LANGUAGE.secrets
_LETTER = rf"(?:(?!{UNSPACED.pattern[:-1]})[^\s\"'`“”‘’«»<>|;,()\[\]{{}}，。：、！？])"
_WORD = Cue(rf"{_LETTER}{{1,200}}")
_QUOTED = Cue(
    r"""(?<!\w)(?:"([^"\n]{3,200})"|'([^'\n]{3,200})'|“([^”\n]{3,200})”|`([^`\n]{3,200})`)""",
    r"[«„「] ?([^»“」\n]{3,200}?) ?[»“」]",
)
_SIGN = Cue(r"""\w{0,12}["'\]?*]{0,2}[ \t]{0,3}(?:=>|->|[:=：>]|[-–—](?= )|,(?= ?["'])|\s+value[:=])\s{0,20}""")
_SENTENCE_END = Cue(r"[.!?](?:\s+|$)(?![a-z\d])|[。\n]")
_NO_SECRET = Cue(
    r"""[\w.+-]+@[\w-]+\.[a-z.]{2,} | \w+://.* | [~.]?/.*         # a mail address, a URL, a path
    | [\w-]+(\.[a-z][\w-]*)*\.[a-z]{2,7}([:/].*)?                 # a host or a file
    | v?[\d.:/,+-]+([a-z]{0,5}|[GMk]Hz|[GMT][bB](ps)?)            # a version, a date, a quantity
    | [A-Z]{2,8}-\d+ | [$£€\#]\d[\d.,]*k? | \d+-[a-z-]+           # a ticket, a price, "12-character"
    | --?\w.* | [\w-]+=.* | [A-Za-z]+([-/_.][A-Za-z]+)+           # an option, an assignment, a name in code
    | [a-z]+\+[a-z]+ | \*+\w+\*+ | [^\W\d]+[.!?]{1,3}             # a key chord, emphasis, a word that ends a sentence
    """,
    flags=re.VERBOSE,
)
_PIN = Cue(r"(?<![\d.,/$£€#:+-]|[a-zA-Z])(?:\d{3,8}|\d(?:[ -]\d){3,7})(?![.,/:-]?\d|[a-zA-Z%])", flags=re.ASCII)
_CODES = Cue(
    r"(?<![\w-])(?=[\w -]{0,14}\d)(?:[A-Za-z\d-]{4,60}(?:[ ,\n]{1,3}(?=[\w-]*\d|[A-Z]{4})|\b)){1,24}", flags=re.ASCII
)
_PHRASE = Cue(r"(?:(?:\d\d?[.):]? ?)?[^\W\d_]{2,10}[\s,-]{1,4}){11,24}(?:\d\d?[.):]? ?)?[^\W\d_]{2,10}")
_WORDS = Cue(r"\w{2,20}(?: \w{2,20}){2,9}")
_LONG_KEY = Cue(r"(?: \w{1,10}){0,2} ((?=[A-Za-z]{0,30}\d)[A-Za-z\d]{24,200})\b")
_STRONG = Cue(
    r"(?<![^\s/:\"'])[A-Z](?=\S{0,30}[a-z])(?=\S{0,30}\d)(?=\w{0,30}[!#$%&*_])[\w!#$%&*]{7,30}+(?![^\s.,?\"'])"
)
_NEAR_AFTER, _NEAR_BEFORE, _NEXT_TO = 90, 50, 45  # characters
_CLOSELY_READ = 500  # labels of one kind. A text with more is a dump, of which only `password: value` is read on
_MOST_WORDS_BETWEEN = 10
_SHORTEST_PASSWORD, _SHORTEST_PLAIN, _SHORTEST_KEY, _SHORTEST_CODE = 6, 4, 10, 8


def labelled(text: str) -> Iterator[Span]:
    passwords = _CUES.password.finditer(text)
    for label in islice(passwords, _CLOSELY_READ):
        yield from _password(label)
    for label in passwords:
        value = _SIGN.match(text, label.end()) and _value_of(label)
        if value and not is_placeholder(text[slice(*value[0])]):
            yield value[0]
    for label in islice(_CUES.weak_password.finditer(text), _CLOSELY_READ):
        yield from _weakly_labelled(label)
    for label in _CUES.key.finditer(text):
        value = _value_of(label)
        if value and len(word := text[slice(*value[0])]) >= _SHORTEST_KEY and " " not in word and _is_key(word):
            yield value[0]
        elif " " in label[0] and (near := _LONG_KEY.match(text, label.end())):
            yield near.span(1)
    yield from _strong_passwords(text)
    for label in islice(_CUES.pin.finditer(text), _CLOSELY_READ):
        yield from _pin(label)
    for label in islice(_CUES.codes.finditer(text), _CLOSELY_READ):
        yield from _codes(label)
    for label in islice(_CUES.seed_phrase.finditer(text), _CLOSELY_READ):
        yield from _seed_phrase(label)


def answering(text: str, asked: str) -> list[Span]:
    """The one word with which a question for a password or PIN is answered."""
    question, word = asked[-200:], text.strip()
    if " " in word or not word or _CUES.door.search(question):
        return []
    is_password = _CUES.password.search(question) and _is_spelt_like_password(word)
    is_pin = _CUES.pin.search(question) and _PIN.fullmatch(word)
    return [(text.index(word), text.index(word) + len(word))] if is_password or is_pin else []


def _password(label: re.Match[str]) -> Iterator[Span]:
    text = label.string
    if value := _value_of(label):
        if text[slice(*value[0])].isdigit() and _CUES.door.search(text, *_sentence_around(label)):
            return
        if span := _if_password(label, *value):
            yield span
            return
    used = _CUES.used_as.search(text, max(label.start() - _NEAR_AFTER, 0), label.start())
    if used and used[1].isalpha() and _may_be_plain_password(used[1]):
        yield used.span(1)
    after = _spelt_like_passwords(text, label.end(), label.end() + _NEAR_AFTER)
    before = _spelt_like_passwords(text, max(_sentence_around(label)[0], label.start() - _NEAR_BEFORE), label.start())
    yield from after[:2] or before[-1:]


def _if_password(label: re.Match[str], span: Span, is_marked: bool) -> Span | None:
    """The label's value, with any words that belong to it, unless it only tells of a password."""
    text = label.string
    word, before = text[slice(*span)], text[max(label.start() - 60, 0) : label.start()]
    if words := _several_words(text, span[0], is_a_passphrase=bool(_CUES.passphrase.match(label[0]))):
        return words
    if is_placeholder(word):
        return None
    is_variable = label[0].isupper() and before.endswith("_") and text.startswith(":", label.end())
    if _is_spelt_like_password(word) or _is_plain_password(text, span, is_marked or is_variable):
        return _with_rest_of_phrase(label, span)
    ends_message = not text[span[1] : span[1] + 2].strip(" .")
    return span if ends_message and _CUES.names_account.search(before) and _may_be_plain_password(word) else None


def _strong_passwords(text: str) -> Iterator[Span]:
    """One with both cases, a digit and a sign needs no label, only some talk of signing in."""
    for word in _STRONG.finditer(text):
        is_near = _CUES.signing_in.search(text, max(word.start() - _NEAR_AFTER, 0), word.end() + _NEAR_AFTER)
        if is_near and _is_spelt_like_password(word[0]):
            yield word.span()


def _weakly_labelled(label: re.Match[str]) -> Iterator[Span]:
    text, end = label.string, min(_sentence_around(label)[1], label.end() + _NEXT_TO)
    found = [span for span in _spelt_like_passwords(text, label.end(), end) if _has_lower_case(text[slice(*span)])]
    if not _CUES.password.search(text, label.end(), end):  # in "wifi Home5G, password …" the first is only a name
        yield from found[-1:]


def _value_of(label: re.Match[str]) -> tuple[Span, bool] | None:
    """What stands after the label and a sign or a word such as "is". True if quotes or `=` mark it as a value."""
    text = label.string
    start = _after_joint(text, label.end())
    if start is None:
        return None
    if quoted := _QUOTED.match(text, start):
        return quoted.span(quoted.lastindex or 0), True
    word = _WORD.match(text, start)
    if not word or text[word.end() : word.end() + 1] in ("(", "[", "{"):
        return None
    is_in_query = text[start - 1] == "=" and re.search(r"[?&]\w*$", text[max(label.start() - 20, 0) : label.start()])
    written = word[0].partition("&")[0] if is_in_query else word[0]
    return (start, start + len(written.rstrip(".?:"))), text[start - 1] in "=>" and text[start - 2] != "-"


def _after_joint(text: str, at: int) -> int | None:
    """Where the value would start. A few words that say what it is for may come first."""
    if (sign := _SIGN.match(text, at)) and not text[at : at + 1].isalpha() and text[at : at + 1] != "_":
        return sign.end()
    joined, owned = False, False
    for _ in range(_MOST_WORDS_BETWEEN + 3):
        at += len(text[at : at + 3]) - len(text[at : at + 3].lstrip(" ,"))
        if joint := _CUES.joint.match(text, at):
            at, joined = joint.end(), True
            if not _is_last_joint(text, at):
                joined, owned = False, True
        elif text[at : at + 1] in (":", "=", "：") and text[at + 1 : at + 2] != "=":
            return at + 1 + len(text[at + 1 : at + 9]) - len(text[at + 1 : at + 9].lstrip())
        elif joined or (not owned and _QUOTED.match(text, at)):
            return at
        elif (word := _WORD.match(text, at)) and (owned or _CUES.owner.match(text, at)) and word[0][-1] not in ".!?":
            at, owned = word.end() - word[0].endswith(":"), True
        else:
            return None if owned or text[at - 1 : at] != " " else at
    return None


def _is_last_joint(text: str, at: int) -> bool:
    """False for the "to" of "the password to my bank is"."""
    if _QUOTED.match(text, at + 1):
        return True
    following = _WORD.search(text, at, at + 20)
    return not (following and fold(following[0]) in LANGUAGE.words.stop and not _CUES.joint.match(following[0]))


def _is_spelt_like_password(word: str) -> bool:
    word = word.replace("**", "").rstrip(":")  # Markdown's bold
    has_letter, has_more = any(map(str.isalpha, word)), re.search(r"[\d!@#$%^&*+~]", word.rstrip("!"))
    is_dotted = re.fullmatch(r"(?:[A-Z][a-z]+[._-]){2,}[A-Z][a-z]+", word)
    if len(word) < _SHORTEST_PASSWORD or not has_letter or is_placeholder(word) or _CUES.no_password.fullmatch(word):
        return False
    return bool(is_dotted or (has_more and not _NO_SECRET.fullmatch(word)))


def _is_plain_password(text: str, span: Span, is_marked: bool) -> bool:
    """As in "my password is sunflower", but not "my password is wrong" or "password reset"."""
    word, before, rest = text[slice(*span)], text[: span[0]][-12:].rstrip(), text[span[1] : span[1] + 30]
    if not any(map(str.isalnum, word)) or word.startswith("*") or word.endswith("**"):
        return False
    if is_marked:
        return fold(word) not in LANGUAGE.grammar.light and not re.fullmatch(
            "(?i)null|none|true|false|password|string", word
        )
    if not _may_be_plain_password(word):
        return False
    if word.isdigit():
        return not _CUES.before_number.search(f"{before} ")
    ends_clause = not rest.strip() or rest[0] in '.,;!\n)"”' or _CUES.after_value.match(rest.lstrip(" ("))
    has_joint = before.endswith((":", "=", "-", ">")) or _CUES.joint.fullmatch(re.split("[ ']", before)[-1])
    return bool(has_joint and ends_clause and not re.search(r"[/@]|\.[a-z]", word))


def _may_be_plain_password(word: str) -> bool:
    is_ordinary = fold(word) in LANGUAGE.words.stop or _CUES.no_password.fullmatch(word.rstrip("!"))
    return len(word) >= _SHORTEST_PLAIN and not is_ordinary


def _several_words(text: str, start: int, is_a_passphrase: bool) -> Span | None:
    """A value with no small word in it for longer than a sentence would go."""
    found = _WORDS.match(text, start)
    words = list(takewhile(_is_telling, found[0].split())) if found else []
    follows_is = _CUES.before_phrase.search(text, max(start - 8, 0), start)
    if len(words) < (3 if is_a_passphrase else 4) or not follows_is:
        return None
    # A passphrase may open with a word that could describe it, as "correct horse battery staple" does.
    goes_on_like_one = is_a_passphrase and len(words) > 3 and not any(map(_CUES.no_password.fullmatch, words[1:]))
    return (start, start + len(" ".join(words))) if goes_on_like_one or _may_be_plain_password(words[0]) else None


def _is_telling(word: str) -> bool:
    return fold(word) not in LANGUAGE.words.stop and not _CUES.after_value.fullmatch(word)


def _with_rest_of_phrase(label: re.Match[str], span: Span) -> Span:
    """A passphrase, or an app password in groups of four, goes on past its first word."""
    rest = re.compile(r"[a-z]{4}( [a-z]{4}){3}\b").match(label.string, span[0])
    return rest.span() if rest else span


def _spelt_like_passwords(text: str, start: int, end: int) -> list[Span]:
    spans = []
    for word in _WORD.finditer(text, max(start - 60, 0), end + 200):
        first, written = word.start(), word[0].rstrip(".?:")
        is_called = text[word.end() : word.end() + 1] in ("(", "[")
        if start <= first < end and not is_called and _is_spelt_like_password(written):
            spans.append((first, first + len(written)))
    return spans


def _has_lower_case(word: str) -> bool:
    return word != word.upper()


def _is_key(word: str) -> bool:
    is_name = re.fullmatch(r"[a-z]+([._-][a-z]+)+([._-]\d{1,4})?", word)
    return bool(re.search(r"[\d!@#$%^&+]|[a-z][A-Z]", word)) and not is_name and not is_placeholder(word)


def _pin(label: re.Match[str]) -> Iterator[Span]:
    text, (start, end) = label.string, _sentence_around(label)
    if _CUES.door.search(text, start, end) or _CUES.no_pin.search(text, start, end):
        return
    shortest = 4 if "pin" in label[0].lower() else 3  # a card's security code has three digits
    numbers = [
        number
        for number in _PIN.finditer(text, max(start, label.start() - _NEAR_BEFORE), min(end, label.end() + _NEAR_AFTER))
        if len(number[0]) >= shortest
        and not _CUES.before_number.search(text, max(number.start() - 10, 0), number.start())
    ]
    yield from [number.span() for number in numbers if number.start() >= label.end()][:2] or [
        number.span() for number in numbers if _CUES.joint.search(text, number.end(), label.start())
    ]


def _codes(label: re.Match[str]) -> Iterator[Span]:
    text = label.string
    for found in _CODES.finditer(text, max(label.start() - _NEAR_BEFORE, 0), label.end() + 600):
        written = found[0].rstrip(" ,\n")
        is_near = found.start() < label.end() + _NEXT_TO
        if is_near and len(written) >= _SHORTEST_CODE and re.search(r"\d", written.split()[0] + written[:10]):
            yield found.start(), found.start() + len(written)


def _seed_phrase(label: re.Match[str]) -> Iterator[Span]:
    """Twelve words or more with hardly a small word among them, as no sentence has."""
    for found in _PHRASE.finditer(label.string, max(label.start() - 250, 0), label.end() + 500):
        words = list(re.compile(r"[^\W\d_]+").finditer(label.string, *found.span()))
        words = [word for word in words if not label.start() <= word.start() < label.end()]
        if sum(fold(word[0]) in LANGUAGE.words.stop for word in words) <= len(words) // 5:
            telling = [word for word in words if fold(word[0]) not in LANGUAGE.words.stop]
            after = [word for word in telling if word.start() >= label.end()]
            phrase = after if len(after) > len(telling) // 2 else telling
            yield phrase[0].start(), phrase[-1].end()


def _sentence_around(label: re.Match[str]) -> Span:
    text, first = label.string, max(label.start() - 200, 0)
    start = max((end.end() for end in _SENTENCE_END.finditer(text, first, label.start() + 1)), default=first)
    end = _SENTENCE_END.search(text, label.end(), label.end() + 200)
    return min(start, label.start()), end.start() + 1 if end else label.end() + 200
